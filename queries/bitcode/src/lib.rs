//! The LLVM bitcode reader of the spvd compiler, for LLVM 7 to 23.
//!
//! [`disassemble`] spells a module as textual IR, so that one reader decides what IR means and whether it is sound.
//! The text leaves out what only an optimiser reads: most attributes, alias analysis, comdats and the names of
//! instructions. This crate is internal to spvd and has no stable interface.

mod attributes;
mod bitstream;
mod constants;
mod debug_info;
mod error;
mod function;
mod globals;
mod instructions;
mod metadata;
mod module;
mod operators;
mod text;
mod types;
mod values;

pub use error::Error;

use bitstream::{Block, BlockKind, Stream};
use error::Result;

const MAGIC: &[u8] = b"BC\xC0\xDE";
/// Apple's targets put a header in front.
const WRAPPER_MAGIC: &[u8] = b"\xDE\xC0\x17\x0B";

/// Bitcode names a type or constant by number where text spells it out, so a small file can stand for a huge text.
/// Real modules grow less than 30 times.
const MAX_GROWTH: usize = 512;
/// Text that any file may grow to, however small it is.
const FREE_BYTES: usize = 16 << 20;

/// Whether these are the first bytes of bitcode.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) || bytes.starts_with(WRAPPER_MAGIC)
}

/// The text of a module, which may have at most `max_bytes`. That must be under 4 GiB.
/// It is the same with any number of threads.
pub fn disassemble(bytes: &[u8], max_bytes: usize, threads: usize) -> Result<String> {
    let limit = bytes.len().saturating_mul(MAX_GROWTH).saturating_add(FREE_BYTES).min(max_bytes);
    let body = unwrap(bytes)?.strip_prefix(MAGIC).ok_or(Error::Damaged("its wrapper holds no bitcode"))?;
    let mut module: Option<Block> = None;
    for block in bitstream::top_level(body) {
        let block = block?;
        match (block.kind, module) {
            (BlockKind::MODULE, Some(_)) => return Err(Error::SeveralModules),
            (BlockKind::MODULE, None) => module = Some(block),
            (BlockKind::STRING_TABLE, Some(module)) => {
                let table = Stream::default().read(block)?;
                let names = table.records().next().map_or(&[][..], |record| record.blob);
                return module::disassemble(module, Some(names), limit, threads);
            }
            _ => {}
        }
    }
    module::disassemble(module.ok_or(Error::Truncated)?, None, limit, threads)
}

/// What a wrapper holds, if there is one.
fn unwrap(bytes: &[u8]) -> Result<&[u8]> {
    if !bytes.starts_with(WRAPPER_MAGIC) {
        return Ok(bytes);
    }
    let &[_magic, _version, offset, size, ..] = bytes.as_chunks::<4>().0 else { return Err(Error::Truncated) };
    let [offset, size] = [offset, size].map(|word| u32::from_le_bytes(word) as usize);
    bytes.get(offset..).and_then(|rest| rest.get(..size)).ok_or(Error::Truncated)
}
