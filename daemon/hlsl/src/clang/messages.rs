//! Reads the places that Clang names, in its messages and in its IR.

use memchr::memmem;

use super::Output;
use crate::Severity;

/// A line and a column of the unit's text.
pub(crate) type Place = (u32, u32);

pub(crate) struct Message {
    pub severity: Severity,
    pub text: String,
    /// Its own, and then those of the calls that led into the template where it is.
    pub places: Vec<Place>,
}

/// What the log calls the unit's text, however Clang was given it.
pub(super) const INPUT: &str = "<shader>";

/// How a line of the log starts that adds to the first error.
pub(super) const HELP: &str = "help: ";

/// How the adapter's and the prelude's names are said in HLSL.
const SPELLINGS: [(&str, &str); 7] = [
    ("__hlsl::vk_", "vk::"),
    ("__hlsl::", ""),
    ("hlsl::", ""),
    ("unsigned int", "uint"),
    ("unsigned long", "uint64_t"),
    ("unsigned short", "uint16_t"),
    ("const Texture", "Texture"),
];

pub(crate) fn read(output: &Output) -> Vec<Message> {
    let mut messages: Vec<Message> = Vec::new();
    for (place, kind, text) in output.log.lines().filter_map(split) {
        match kind {
            "note" if text.starts_with("in instantiation") || text.starts_with("while substituting") => {
                messages.last_mut().into_iter().for_each(|last| last.places.extend(place));
            }
            "error" | "warning" => {
                let severity = if kind == "error" { Severity::Error } else { Severity::Warning };
                messages.push(Message { severity, text: in_hlsl(text), places: place.into_iter().collect() });
            }
            "help" if let Some(first) = messages.iter_mut().find(|it| it.severity == Severity::Error) => {
                first.text += &format!(" ({text})");
            }
            _ => {}
        }
    }
    if output.ir.is_none() && messages.iter().all(|message| message.severity != Severity::Error) {
        let text = format!("Clang failed: {}", output.log.lines().next().unwrap_or("it gave no reason"));
        messages.push(Message { severity: Severity::Error, text, places: Vec::new() });
    }
    messages
}

/// The log of a Clang that crashed, with an error at the places that its stack names. `None` if it was killed.
pub(super) fn with_crash(log: &str) -> Option<String> {
    let (before, stack) = log.split_once("Stack dump:")?;
    let frames = stack
        .lines()
        .filter_map(|line| line.split_once(".\t")?.1.split_once(": "))
        .filter(|it| it.0.starts_with(INPUT));
    // The parser's own place is the most exact, and then the innermost frame's.
    let (parsed, others): (Vec<_>, Vec<_>) = frames.partition(|frame| frame.1.starts_with("current parser token"));
    let places = parsed.into_iter().chain(others.into_iter().rev());
    let places = places.filter_map(|(place, _)| place.split(" <Spelling").next());
    let notes: String = places.map(|place| format!("{place}: note: in instantiation\n")).collect();
    Some(format!(
        "{before}error: Clang crashed near here, which is its own fault; try saying this another way\n{notes}"
    ))
}

/// Makes an error of IR in which the optimiser has left nothing of a function.
pub(super) fn refuse_if_deleted(output: Output) -> Output {
    const ERROR: &str = "error: this shader always does something undefined, such as dividing by zero or converting a \
        float that does not fit its integer, so Clang has deleted its code\n";
    match &output.ir {
        Some(ir) if memmem::find(ir, b"{\n  unreachable").is_some() => Output { ir: None, log: output.log + ERROR },
        _ => output,
    }
}

/// The place, the kind and the text of `<shader>:3:7: error: text`.
fn split(line: &str) -> Option<(Option<Place>, &str, &str)> {
    let (place, rest) = match line.strip_prefix(INPUT).and_then(|rest| rest.strip_prefix(':')?.split_once(": ")) {
        Some((place, rest)) => {
            (place.split_once(':').and_then(|(line, column)| line.parse().ok().zip(column.parse().ok())), rest)
        }
        None => (None, line),
    };
    let (kind, text) = rest.split_once(": ")?;
    Some((place, kind, text))
}

fn in_hlsl(text: &str) -> String {
    let mut text = SPELLINGS.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    for aside in [" (aka '", " (vector of "] {
        while let Some(start) = text.find(aside)
            && let Some(length) = text[start..].find(')')
        {
            text.replace_range(start..=start + length, "");
        }
    }
    text
}

/// The place of a line of `ir`, and then those of the calls that it was inlined at.
pub(crate) fn debug_locations<'a>(ir: &'a str, line: &'a str) -> impl Iterator<Item = Place> + 'a {
    let field = |text: &str, name: &str| {
        let digits = text.split_once(name)?.1.split(|letter: char| !letter.is_ascii_digit()).next()?;
        digits.parse::<u32>().ok()
    };
    let node = move |number: u32| ir.split_once(&format!("\n!{number} = "))?.1.lines().next();
    let nodes =
        std::iter::successors(field(line, "!dbg !").and_then(node), move |text| node(field(text, "inlinedAt: !")?));
    nodes.filter_map(move |text| Some((field(text, "line: ")?, field(text, "column: ").unwrap_or(1))))
}
