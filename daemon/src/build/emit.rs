//! The forms of an output file.

use std::{borrow::Cow, fmt::Write};

use spvd_client::Emit;

use super::Module;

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

/// The identifier of a module's words, in the forms that have one. The suffix keeps it from being a keyword.
pub fn symbol(name: &str, form: Emit) -> Option<String> {
    if !matches!(form, Emit::C | Emit::Rust) {
        return None;
    }
    let mut symbol =
        if name.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "module_" }.to_owned();
    for letter in name.chars() {
        match letter {
            _ if letter.is_ascii_alphanumeric() => symbol.push(letter),
            _ if letter.is_ascii() => symbol.push('_'),
            _ => symbol += &format!("u{:04x}", u32::from(letter)),
        }
    }
    symbol += "_spv";
    Some(if form == Emit::Rust { symbol.to_uppercase() } else { symbol })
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
