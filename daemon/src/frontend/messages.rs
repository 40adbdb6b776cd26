//! Reading what a front end printed, in the form that Clang, GCC, glslc and DXC share, or in slangc's.

use std::path::{Path, PathBuf};

use spvd_client::Diagnostic;

use crate::diagnostic::Severity;

const MAX_DIAGNOSTICS: usize = 50;
const MAX_LINES: usize = 40;
const LABELS: [(&str, Severity); 3] =
    [(": error", Severity::Error), (": fatal error", Severity::Error), (": warning", Severity::Warning)];

/// `FILE:LINE:COLUMN: error: MESSAGE`.
struct Header<'a> {
    severity: Severity,
    place: (&'a str, u32, u32),
    message: &'a str,
}

/// The diagnostics of one severity, each with the excerpt and notes that follow it.
pub fn diagnostics(log: &str, severity: Severity, locate: impl Fn(&Path) -> PathBuf) -> Vec<Diagnostic> {
    let lines: Vec<&str> = log.lines().collect();
    let headers = lines.iter().enumerate().filter_map(|(at, line)| Some((at, header(line)?)));
    let build = |(at, Header { place: (file, line, column), message, .. })| {
        let mut found = severity.at(locate(Path::new(file)), line, column, message);
        let after: &[&str] = &lines[at + 1..];
        let is_chatter = |line: &&&str| line.ends_with(" generated.") || line.starts_with("In file included from ");
        let context = after.iter().take_while(|line| header(line).is_none()).filter(|line| !is_chatter(line));
        for line in context.take(MAX_LINES) {
            found.rendered += &format!("\n{line}");
            found.coloured += &format!("\n{line}");
        }
        found
    };
    headers.filter(|(_, header)| header.severity == severity).take(MAX_DIAGNOSTICS).map(build).collect()
}

fn header(line: &str) -> Option<Header<'_>> {
    let labelled = LABELS.iter().filter_map(|(label, severity)| Some((line.split_once(label)?, *severity)));
    let ((place, rest), severity) = labelled.min_by_key(|((place, _), _)| place.len())?;
    let message =
        rest.trim_start_matches(|letter: char| letter == ' ' || letter.is_ascii_digit()).strip_prefix(": ")?;
    Some(Header { severity, place: location(place)?, message })
}

/// `FILE:LINE:COLUMN`, `FILE:LINE` or `FILE(LINE)`.
fn location(place: &str) -> Option<(&str, u32, u32)> {
    if let Some((file, line)) = place.strip_suffix(')').and_then(|place| place.rsplit_once('(')) {
        return Some((file, line.parse().ok()?, 1));
    }
    let number = |text| str::rsplit_once(text, ':').and_then(|(rest, last)| Some((rest, last.parse().ok()?)));
    let (rest, last) = number(place)?;
    Some(number(rest).map_or((rest, last, 1), |(file, line)| (file, line, last)))
}

/// The headers that Clang, GCC, glslc or slangc says it did not find.
pub fn missing_headers(log: &str) -> Vec<&str> {
    const FORMS: [(&str, &str); 4] = [
        ("'", "' file not found"),
        ("", ": No such file or directory"),
        ("'#include' : Cannot find or open include file. for header name: ", ""),
        ("failed to find include file '", "'"),
    ];
    let name = |Header { message, .. }| {
        FORMS.iter().find_map(|(before, after)| match (message.strip_prefix(before)?, *after) {
            (rest, "") => Some(rest),
            (rest, after) => Some(rest.split_once(after)?.0),
        })
    };
    log.lines().filter_map(header).filter_map(name).collect()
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
        e.slang(4): error 30015: undefined\n\
        clang: error: no place\n\
        2 errors generated.\n";

    #[test]
    fn errors_keep_their_place_and_excerpt() {
        let found = diagnostics(LOG, Severity::Error, Path::to_owned);
        let places: Vec<_> = found.iter().map(|error| (&*error.file, error.line, error.column)).collect();
        assert_eq!(places, [("C:/b.h", 3, 10), ("d.cl", 7, 1), ("e.slang", 4, 1)]);
        assert_eq!(diagnostics(LOG, Severity::Warning, Path::to_owned)[0].rendered, "warning: unused\n --> a.hlsl:2:1");
        assert_eq!(found[0].rendered, "error: 'c.h' file not found\n --> C:/b.h:3:10\n    3 | #include \"c.h\"");
        assert_eq!(missing_headers(LOG), ["c.h"]);
    }

    #[test]
    fn includers_are_read_as_clang_and_gcc_print_them() {
        let gcc = "In file included from c d.h:2:5,\n                 from b.h:1:\n";
        assert_eq!(includers(&format!("{LOG}{gcc}")).collect::<Vec<_>>(), ["a.hlsl", "c d.h", "b.h"]);
    }
}
