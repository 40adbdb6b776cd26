//! Make's dependency files, written and read.

use std::path::{Path, PathBuf, is_separator};

use spvd_client::protocol::platform::path_from_bytes;

/// A rule that makes `target` depend on `sources` and `headers`. Each header gets an empty rule of its own,
/// so that Make goes on when one is deleted.
pub fn rule(target: &Path, sources: &[&Path], headers: &[&Path]) -> Result<String, String> {
    let mut text = escape(target, true)? + ":";
    for path in sources.iter().chain(headers) {
        text += &format!(" {}", escape(path, false)?);
    }
    text.push('\n');
    // Make needs a target's `%` escaped, and Ninja would take that spelling for an output that was never declared.
    for header in headers.iter().filter(|header| !header.to_string_lossy().contains('%')) {
        text += &format!("{}:\n", escape(header, true)?);
    }
    Ok(text)
}

/// Whether Make would read a name as a command, an assignment, a group of targets or a member of an archive, with no
/// escape that Ninja reads too.
fn is_syntax(name: &str) -> bool {
    // CMake and Ninja use absolute paths and can read a `=`, and their users may not be free to rename a directory.
    let own = name.rsplit(is_separator).next().filter(|_| Path::new(name).is_absolute()).unwrap_or(name);
    name.contains(['\n', '\r', '\t', ';', '|'])
        || name.contains("!=")
        || own.contains('=')
        || name.ends_with(['\\', '&', ' '])
        || name.ends_with(')') && name.contains('(')
}

fn escape(path: &Path, is_target: bool) -> Result<String, String> {
    let name = path.to_str().filter(|name| !is_syntax(name));
    let name = name.ok_or_else(|| format!("Make has no way to spell the name {path:?}"))?;
    let mut escaped = String::new();
    for (at, letter) in name.char_indices() {
        match letter {
            ':' if cfg!(windows) && at == 1 => {}
            '%' if !is_target => {}
            ' ' | '#' | ':' | '%' => {
                let backslashes = name[..at].bytes().rev().take_while(|byte| *byte == b'\\').count();
                escaped.push_str(&"\\".repeat(backslashes + 1));
            }
            '$' => escaped.push('$'),
            _ => {}
        }
        escaped.push(letter);
    }
    Ok(escaped)
}

/// The prerequisites of every rule. Names need not be UTF-8.
pub fn prerequisites(text: impl AsRef<[u8]>) -> Vec<PathBuf> {
    // As Latin-1, each byte is a letter of its own.
    let text: String = text.as_ref().iter().map(|byte| char::from(*byte)).collect();
    let text = text.replace("\r\n", "\n").replace("\\\n", " ");
    let path = |word: String| path_from_bytes(word.chars().map(|letter| letter as u8).collect());
    text.lines().flat_map(after_targets).map(path).collect()
}

/// Clang does not escape a colon in a name, so one that ends a word goes before any other.
fn after_targets(line: &str) -> Vec<String> {
    let mut all = words(line);
    match all.iter().position(|word| word.ends_with(':')) {
        Some(last_target) => all.split_off(last_target + 1),
        None => line.split_once(':').map_or_else(Vec::new, |(_, rest)| words(rest)),
    }
}

fn words(line: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut letters = line.chars().peekable();
    while let (Some(letter), Some(word)) = (letters.next(), words.last_mut()) {
        match letter {
            ' ' | '\t' => words.push(String::new()),
            '\\' => {
                let run = 1 + std::iter::from_fn(|| letters.next_if_eq(&'\\')).count();
                let escapes = matches!(letters.peek(), Some(' ' | '#' | ':'));
                word.push_str(&"\\".repeat(if escapes { run / 2 } else { run }));
                word.extend(letters.next_if(|_| escapes && run % 2 == 1));
            }
            '$' => word.push(letters.next_if_eq(&'$').unwrap_or('$')),
            _ => word.push(letter),
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn awkward_names_survive_a_round_trip() {
        let names = ["a b.ll", "$x#1.ll", "back\\ slash", "c:d", "e\\f"].map(Path::new);
        let text = rule(Path::new("out put.spv"), &names[..2], &names[2..]).unwrap();
        assert!(text.starts_with("out\\ put.spv: a\\ b.ll $$x\\#1.ll back\\\\\\ slash c\\:d e\\f\n"), "{text}");
        assert_eq!(prerequisites(&text), names);
    }

    #[test]
    fn continued_lines_and_drive_letters_are_read() {
        assert_eq!(prerequisites("C:\\o.ll : a.h \\\r\n  C:\\b.h\r\na.h:\r\n"), ["a.h", "C:\\b.h"].map(Path::new));
    }

    #[test]
    fn a_colon_needs_no_space() {
        assert_eq!(prerequisites("out:a.h b.h\n"), ["a.h", "b.h"].map(Path::new));
    }

    #[test]
    fn a_name_that_would_become_a_command_is_refused() {
        assert!(rule(Path::new("o"), &[Path::new("a; rm b")], &[]).is_err());
        assert!(rule(Path::new("o"), &[Path::new("a\n\trm b")], &[]).is_err());
        assert!(rule(Path::new("o"), &[Path::new("/a!=b/c")], &[]).is_err());
        assert_eq!(rule(Path::new("o"), &[Path::new("/os=linux/c")], &[]).as_deref(), Ok("o: /os=linux/c\n"));
    }
}
