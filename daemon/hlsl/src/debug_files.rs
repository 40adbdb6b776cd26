//! The user's files in the IR's debug information.
//!
//! Clang sees only the adapted text, so it cannot embed them. `#line` names each by a placeholder, which is replaced.

use crate::{
    DebugInfo,
    diagnostic::{SourceFile, Sources},
};

const PLACEHOLDER: &str = "spvd.source.";

/// The fields of a file's `!DIFile`.
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct NamedFile(String);

/// What `#line` calls the file of this index.
pub(crate) fn placeholder(file: u32) -> String {
    format!("{PLACEHOLDER}{file}")
}

pub(crate) fn describe(sources: &Sources, debug_info: DebugInfo) -> Vec<NamedFile> {
    let describe = |SourceFile { name, text, .. }: &SourceFile| {
        let mut fields = format!("filename: {}, directory: \"\"", quoted(name));
        if debug_info == DebugInfo::Full {
            fields += &format!(", source: {}", quoted(&text.replace("\r\n", "\n").replace('\r', "\n")));
        }
        NamedFile(fields)
    };
    sources.0.iter().filter(|_| debug_info != DebugInfo::None).map(describe).collect()
}

/// A string of LLVM's IR.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\0'..' ' => quoted += &format!("\\{:02X}", letter as u8),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

/// Replaces each `!DIFile` that has a placeholder. Every line of the IR keeps its number.
pub(crate) fn name_files(ir: Vec<u8>, files: &[NamedFile]) -> Vec<u8> {
    if files.is_empty() {
        return ir;
    }
    let named = |line: &str| {
        let (node, name) = line.split_once(" = !DIFile(filename: \"")?;
        let index: usize = name.strip_prefix(PLACEHOLDER)?.split_once('"')?.0.parse().ok()?;
        Some(format!("{node} = !DIFile({})\n", files.get(index)?.0))
    };
    let mut renamed = Vec::with_capacity(ir.len());
    for line in ir.split_inclusive(|&byte| byte == b'\n') {
        let replacement = str::from_utf8(line).ok().filter(|line| line.starts_with('!')).and_then(named);
        renamed.extend(replacement.as_ref().map_or(line, String::as_bytes));
    }
    renamed
}
