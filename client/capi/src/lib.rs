//! The C API. Its documentation becomes `include/spvd.h`.
#![allow(unsafe_code, reason = "this is the C boundary")]
#![allow(clippy::missing_safety_doc, reason = "the header's opening states one contract for every function")]

mod arguments;
mod boundary;
mod event;
mod pack;

use std::{
    ffi::c_char,
    panic::{self, AssertUnwindSafe},
    ptr, slice,
    time::Duration,
};

pub use arguments::{SpvdProject, SpvdSourceOptions};
use arguments::{optional_text, options, reference, text};
use boundary::guard;
pub use event::SpvdEvent;
use spvd_client::{Client, Config, Error, Event, Failure};

/// A connection to the daemon, which survives the daemon's restarts.
pub struct SpvdClient(Client);

/// Connects to the daemon, starting it if need be. `socket` may be NULL for `SPVD_SOCKET` or else the user's own.
/// `daemon` may be NULL for the `spvd` beside this program or else the one on `PATH`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_connect(socket: *const c_char, daemon: *const c_char) -> *mut SpvdClient {
    // SAFETY: the caller passes strings or NULL.
    guard(|| unsafe {
        let mut config = Config::default();
        config.socket = optional_text(socket, "socket")?.map(Into::into);
        config.daemon = optional_text(daemon, "daemon")?.map(Into::into);
        Ok(Box::into_raw(Box::new(SpvdClient(Client::connect_with(config)?))))
    })
}

/// Ends the client's watches and frees it. Its events stay valid. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_disconnect(client: *mut SpvdClient) {
    if !client.is_null() {
        // SAFETY: the caller gives back what `spvd_connect` returned.
        _ = panic::catch_unwind(AssertUnwindSafe(|| drop(unsafe { Box::from_raw(client) })));
    }
}

/// Has the daemon watch a project. `spvd_poll` then gives the current state of each module, a READY event, and
/// every later change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_watch(client: *const SpvdClient, project: *const SpvdProject) -> bool {
    // SAFETY: the contract is the same.
    unsafe { spvd_watch_with(client, project, ptr::null()) }
}

/// `spvd_watch`, with options for the front end. `source` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_watch_with(
    client: *const SpvdClient,
    project: *const SpvdProject,
    source: *const SpvdSourceOptions,
) -> bool {
    // SAFETY: the caller passes a live client and a filled-in project.
    guard(|| unsafe { reference(client, "client")?.0.watch(&SpvdProject::read(project, source)?).map(|()| true) })
}

/// Ends the watch that was begun with an equal project.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_unwatch(client: *const SpvdClient, project: *const SpvdProject) -> bool {
    // SAFETY: the contract is the same.
    unsafe { spvd_unwatch_with(client, project, ptr::null()) }
}

/// `spvd_unwatch`, with options for the front end. `source` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_unwatch_with(
    client: *const SpvdClient,
    project: *const SpvdProject,
    source: *const SpvdSourceOptions,
) -> bool {
    // SAFETY: the caller passes a live client and a filled-in project.
    guard(|| unsafe {
        let ended = reference(client, "client")?.0.unwatch(&SpvdProject::read(project, source)?);
        ended.then_some(true).ok_or_else(|| Error::Usage("this client does not watch that project".to_owned()))
    })
}

/// The next event, or NULL if there is none. It never waits, so a frame loop may call it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_poll(client: *const SpvdClient) -> *mut SpvdEvent {
    // SAFETY: the contract is the same.
    unsafe { spvd_wait(client, 0) }
}

/// The next event, or NULL if there is none in time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_wait(client: *const SpvdClient, milliseconds: u32) -> *mut SpvdEvent {
    let timeout = Duration::from_millis(milliseconds.into());
    // SAFETY: the caller passes a live client.
    guard(|| Ok(SpvdEvent::list(unsafe { reference(client, "client") }?.0.wait(timeout))))
}

/// Builds a project now and writes its outputs. Returns a list, linked by `next`: a BUILT or FAILED event for each
/// module, then READY.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_build(client: *const SpvdClient, project: *const SpvdProject) -> *mut SpvdEvent {
    // SAFETY: the contract is the same.
    unsafe { spvd_build_with(client, project, ptr::null()) }
}

/// `spvd_build`, with options for the front end. `source` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_build_with(
    client: *const SpvdClient,
    project: *const SpvdProject,
    source: *const SpvdSourceOptions,
) -> *mut SpvdEvent {
    guard(|| {
        // SAFETY: the caller passes a live client and a filled-in project.
        let events = unsafe { reference(client, "client")?.0.build(&SpvdProject::read(project, source)?) }?;
        Ok(SpvdEvent::list(events.into_iter().chain([Event::Ready])))
    })
}

/// Compiles `size` bytes from memory: IR, or HLSL with `SPVD_HLSL`. Returns a BUILT or FAILED event. Later calls with
/// the same `name` redo only what changed. `target_env` and `flags` are as in `SpvdProject`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_compile(
    client: *const SpvdClient,
    name: *const c_char,
    ir: *const c_char,
    size: usize,
    target_env: *const c_char,
    flags: u32,
) -> *mut SpvdEvent {
    // SAFETY: the contract is the same.
    unsafe { spvd_compile_with(client, name, ir, size, target_env, flags, ptr::null()) }
}

/// `spvd_compile`, with options for the front end. `source` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_compile_with(
    client: *const SpvdClient,
    name: *const c_char,
    ir: *const c_char,
    size: usize,
    target_env: *const c_char,
    flags: u32,
    source: *const SpvdSourceOptions,
) -> *mut SpvdEvent {
    // SAFETY: the caller passes a live client, strings, and `size` readable bytes.
    guard(|| unsafe {
        let (client, name) = (reference(client, "client")?, text(name, "name")?);
        let ir = slice::from_raw_parts(arguments::not_null(ir, "ir")?.cast::<u8>(), size);
        let event = match client.0.compile(name, ir, &options(target_env, flags, source)?) {
            Err(Error::Refused(diagnostics)) => {
                let mut failure = Failure::default();
                (failure.module, failure.diagnostics) = (name.to_owned(), diagnostics);
                Event::Failed(failure)
            }
            outcome => Event::Built(outcome?),
        };
        Ok(SpvdEvent::list([event]))
    })
}

/// Ends this client's watches and stops the daemon. The client must still be disconnected.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_stop(client: *const SpvdClient) -> bool {
    // SAFETY: the caller passes a live client.
    guard(|| unsafe { reference(client, "client") }?.0.stop().map(|()| true))
}

/// Frees an event that a call returned, with all that it points to, the rest of its list too. NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn spvd_event_free(event: *mut SpvdEvent) {
    // SAFETY: the caller gives back what `SpvdEvent::list` made.
    unsafe { SpvdEvent::free(event) }
}

/// Why this thread's last call failed, or NULL if it did not. Valid until this thread's next call that can fail.
#[unsafe(no_mangle)]
pub extern "C" fn spvd_last_error() -> *const c_char {
    boundary::last_error()
}
