//! The forms of an output file.

use std::{borrow::Cow, fmt::Write};

use spvd_client::Emit;
use spvd_queries::Module;

const WORDS_PER_LINE: usize = 8;

pub fn render<'a>(module: &'a Module, form: Emit, name: &str) -> Cow<'a, [u8]> {
    let text = match form {
        Emit::Asm => module.disassemble().trim_end().to_owned() + "\n",
        Emit::C => {
            let (symbol, words) = (symbol(name), words(module));
            format!("#pragma once\n#include <stdint.h>\n\nstatic const uint32_t {symbol}[] = {{\n{words}}};\n")
        }
        Emit::Rust => format!("pub static {}: &[u32] = &[\n{}];\n", symbol(name).to_uppercase(), words(module)),
        _ => return module.bytes().into(),
    };
    text.into_bytes().into()
}

/// An identifier of both C and Rust. The suffix keeps it from being a keyword.
fn symbol(name: &str) -> String {
    let prefix = if name.starts_with(|first: char| first.is_ascii_alphabetic()) { "" } else { "module_" };
    format!("{prefix}{}_spv", name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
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
