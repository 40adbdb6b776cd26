//! The few facts of rustc's IR that are read from its lines. The compiler reads the rest.

use std::{borrow::Cow, fmt::Write};

/// How the symbols of `spvd-std`'s wrappers and of their variables start. The entry point's path follows.
pub const ENTRY: &str = "__spvd_entry ";
pub const VARIABLE: &str = "__spvd_variable ";

/// Each global that `text` names, as it is spelled after the `@`.
pub fn globals(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| {
        let rest = &text[at + 1..];
        let length = match rest.strip_prefix('"') {
            Some(quoted) => quoted.find('"')? + 2,
            None => rest
                .find(|letter: char| !letter.is_ascii_alphanumeric() && !"$._-".contains(letter))
                .unwrap_or(rest.len()),
        };
        Some(&rest[..length])
    })
}

/// What a line says of a global.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Declares,
    Defines,
    /// It defines one that no other file can name.
    Hides,
}

pub fn item(line: &str) -> Option<(Role, &str)> {
    let linkage = match line.as_bytes().first()? {
        b'd' if line.starts_with("declare ") => "external ",
        b'd' => line.strip_prefix("define ")?,
        b'@' => line.split_once(" = ")?.1,
        _ => return None,
    };
    let role = match linkage.split(' ').next()? {
        "external" | "extern_weak" => Role::Declares,
        "internal" | "private" => Role::Hides,
        _ => Role::Defines,
    };
    Some((role, globals(line).next()?))
}

/// Each line with its line break. It is much faster than `str::lines` on short ones.
pub fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let line;
        (line, text) = text.split_at(memchr::memchr(b'\n', text.as_bytes()).map_or(text.len(), |end| end + 1));
        (!line.is_empty()).then_some(line)
    })
}

/// A name or a string, without its quotes and escapes.
pub fn unquote(spelled: &str) -> Cow<'_, str> {
    let text = spelled.trim_matches('"');
    if !text.contains('\\') {
        return text.into();
    }
    let (mut bytes, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let escaped = after.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(before.bytes().chain([escaped.unwrap_or(b'\\')]));
        rest = after.get(1 + usize::from(escaped.is_some())..).unwrap_or("");
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned().into()
}

pub fn quote(text: &[u8]) -> String {
    let mut spelled = String::from('"');
    for &byte in text {
        match byte {
            b' '..=b'~' if !b"\"\\".contains(&byte) => spelled.push(byte.into()),
            _ => _ = write!(spelled, "\\{byte:02X}"),
        }
    }
    spelled + "\""
}

/// The node that a line's `!dbg` names.
pub fn attachment(line: &str) -> Option<&str> {
    line.rsplit_once("!dbg ")?.1.split([',', ' ', '\n']).next()
}
