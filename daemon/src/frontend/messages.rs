//! Reading what a front end printed, in the form that Clang, GCC and DXC share.

use std::path::{Path, PathBuf};

use spvd_client::Diagnostic;

use crate::diagnostic;

const MAX_ERRORS: usize = 50;
const MAX_LINES: usize = 40;

/// One diagnostic for each `FILE:LINE:COLUMN: error: MESSAGE`, with the excerpt and notes that follow it.
pub fn errors(log: &str, locate: impl Fn(&Path) -> PathBuf) -> Vec<Diagnostic> {
    let lines: Vec<&str> = log.lines().collect();
    let located = lines.iter().enumerate().filter_map(|(at, line)| Some((at, header(line)?)));
    let build = |(at, (file, line, column, message)): (usize, (&str, u32, u32, &str))| {
        let mut found = diagnostic::at(locate(Path::new(file)), line, column, message);
        let belongs = |line: &&&str| header(line).is_none() && !line.contains(": warning: ");
        let is_chatter = |line: &&&str| line.ends_with(" generated.") || line.starts_with("In file included from ");
        for context in lines[at + 1..].iter().take_while(belongs).filter(|line| !is_chatter(line)).take(MAX_LINES) {
            found.rendered += &format!("\n{context}");
            found.coloured += &format!("\n{context}");
        }
        found
    };
    located.take(MAX_ERRORS).map(build).collect()
}

fn header(line: &str) -> Option<(&str, u32, u32, &str)> {
    let (place, message) = line.split_once(": error: ").or_else(|| line.split_once(": fatal error: "))?;
    location(place).map(|(file, line, column)| (file, line, column, message))
}

/// `FILE:LINE:COLUMN` or `FILE:LINE`.
fn location(place: &str) -> Option<(&str, u32, u32)> {
    let number = |text| str::rsplit_once(text, ':').and_then(|(rest, last)| Some((rest, last.parse().ok()?)));
    let (rest, last) = number(place)?;
    Some(number(rest).map_or((rest, last, 1), |(file, line)| (file, line, last)))
}

/// The names in `'NAME' file not found`.
pub fn missing_headers(log: &str) -> Vec<&str> {
    let messages = log.lines().filter_map(header).map(|(.., message)| message);
    messages.filter_map(|message| Some(message.strip_prefix('\'')?.split_once("' file not found")?.0)).collect()
}

/// The files in `In file included from FILE:LINE:`, which GCC continues with lines of `from FILE:LINE:`.
pub fn includers(log: &str) -> impl Iterator<Item = &str> {
    log.lines().filter_map(|line| {
        let place = line.strip_prefix("In file included").unwrap_or(line).trim_start().strip_prefix("from ")?;
        Some(location(place.strip_suffix([':', ','])?)?.0)
    })
}

pub fn excerpt(log: &str) -> String {
    log.lines().take(MAX_LINES).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    const LOG: &str = "a.hlsl:2:1: warning: unused\n\
        In file included from a.hlsl:1:\n\
        C:/b.h:3:10: fatal error: 'c.h' file not found\n    3 | #include \"c.h\"\n\
        d.cl:7: error: no column\n\
        clang: error: no place\n\
        2 errors generated.\n";

    #[test]
    fn errors_keep_their_place_and_excerpt() {
        let found = errors(LOG, Path::to_owned);
        let places: Vec<_> = found.iter().map(|error| (&*error.file, error.line, error.column)).collect();
        assert_eq!(places, [("C:/b.h", 3, 10), ("d.cl", 7, 1)]);
        assert_eq!(found[0].rendered, "error: 'c.h' file not found\n --> C:/b.h:3:10\n    3 | #include \"c.h\"");
        assert_eq!(missing_headers(LOG), ["c.h"]);
    }

    #[test]
    fn includers_are_read_as_clang_and_gcc_print_them() {
        let gcc = "In file included from c d.h:2:5,\n                 from b.h:1:\n";
        assert_eq!(includers(&format!("{LOG}{gcc}")).collect::<Vec<_>>(), ["a.hlsl", "c d.h", "b.h"]);
    }
}
