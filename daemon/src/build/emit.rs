//! The forms of an output file.

use std::{borrow::Cow, fmt::Write};

use spvd_client::Emit;

use super::Module;
use crate::plan::naming::symbol;

const WORDS_PER_LINE: usize = 8;
/// How each header that spvd writes begins.
pub const C_OPENING: &str = "#pragma once\n#include <stdint.h>\n\nstatic const uint32_t ";

pub fn render<'a>(module: &'a Module, form: Emit, name: &str) -> Cow<'a, [u8]> {
    let text = match (form, symbol(name, form)) {
        (Emit::Asm, _) => spvd_queries::disassemble(module.words()).trim_end().to_owned() + "\n",
        (Emit::C, Some(symbol)) => format!("{C_OPENING}{symbol}[] = {{\n{}}};\n", words(module)),
        (Emit::Rust, Some(symbol)) => format!("pub static {symbol}: &[u32] = &[\n{}];\n", words(module)),
        _ => return module.bytes().into(),
    };
    text.into_bytes().into()
}

fn words(module: &Module) -> String {
    let mut text = String::new();
    for line in module.words().chunks(WORDS_PER_LINE) {
        text.push_str("   ");
        for word in line {
            let _ = write!(text, " {word:#010x},");
        }
        text.push('\n');
    }
    text
}
