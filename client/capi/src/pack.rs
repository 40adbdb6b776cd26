//! Reading a pack, with no daemon.

use std::{ffi::c_char, io, io::Cursor, slice};

use spvd_client::{Error, Event, pack::Pack};

use crate::{
    SpvdEvent,
    arguments::{SpvdMacro, not_null, reference, text},
    boundary::guard,
};

/// A file that `--pack` wrote: a project's modules and their reflection.
pub struct SpvdPack(Pack);

/// Opens a pack. It needs no daemon and no client.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_pack_open(path: *const c_char) -> *mut SpvdPack {
    // SAFETY: the caller passes a string.
    guard(|| opened(Pack::open(unsafe { text(path, "path") }?)))
}

/// Opens a pack from a copy of `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_pack_open_memory(bytes: *const u8, size: usize) -> *mut SpvdPack {
    // SAFETY: the caller passes `size` readable bytes.
    guard(|| opened(Pack::new(Cursor::new(unsafe { slice::from_raw_parts(not_null(bytes, "bytes")?, size) }.to_vec()))))
}

/// Frees a pack. The events that were loaded from it stay valid. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_pack_close(pack: *mut SpvdPack) {
    if !pack.is_null() {
        // SAFETY: the caller gives back what `spvd_pack_open` returned.
        drop(unsafe { Box::from_raw(pack) });
    }
}

/// A shader's permutation, with its macros in any order; or with none, the module of that name. It comes as a BUILT
/// event, as from a watch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_pack_load(
    pack: *const SpvdPack,
    name: *const c_char,
    permutation: *const SpvdMacro,
    macro_count: usize,
) -> *mut SpvdEvent {
    // SAFETY: the caller passes a live pack, a string, and that many macros.
    guard(|| unsafe {
        let permutation = SpvdMacro::read(permutation, macro_count, "permutation")?;
        load(&reference(pack, "pack")?.0, text(name, "name")?, &permutation)
    })
}

/// How many modules a pack has.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_pack_count(pack: *const SpvdPack) -> usize {
    // SAFETY: the caller passes a live pack.
    guard(|| Ok(unsafe { reference(pack, "pack") }?.0.entries().len()))
}

/// A module by its place in the order of their names, as a BUILT event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_pack_load_at(pack: *const SpvdPack, index: usize) -> *mut SpvdEvent {
    guard(|| {
        // SAFETY: the caller passes a live pack.
        let pack = &unsafe { reference(pack, "pack") }?.0;
        let entry = pack.entries().get(index).ok_or_else(|| Error::Usage(format!("the pack has no module {index}")))?;
        load(pack, &entry.module, &[])
    })
}

fn opened(pack: io::Result<Pack>) -> Result<*mut SpvdPack, Error> {
    let pack = pack.map_err(|error| Error::Usage(format!("cannot open the pack: {error}")))?;
    Ok(Box::into_raw(Box::new(SpvdPack(pack))))
}

fn load(pack: &Pack, name: &str, permutation: &[(&str, &str)]) -> Result<*mut SpvdEvent, Error> {
    let update = pack.load(name, permutation).map_err(|error| Error::Usage(error.to_string()))?;
    Ok(SpvdEvent::list([Event::Built(update)]))
}
