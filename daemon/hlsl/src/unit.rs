//! A shader that is ready for Clang, and the way back from Clang's lines to the user's.

use std::{fmt::Write, hash::Hash};

use crate::{
    DebugInfo, Diagnostic, Options, Output, Severity,
    adapt::Adapted,
    clang::{self, Flags, messages},
    debug_files::{self, NamedFile},
    diagnostic::{Fault, Position, Sources},
    prelude,
};

/// Where a token of the text came from.
struct Mark {
    line: u32,
    column: u32,
    from: Position,
}

pub struct Unit {
    /// It starts with a comment that lists `flags`.
    pub(crate) text: String,
    pub(crate) flags: Flags,
    /// What the IR is to say of each of `sources`. There are none without debug information.
    files: Vec<NamedFile>,
    /// In order. The prelude has none.
    marks: Vec<Mark>,
    prelude_lines: u32,
    symbols: Vec<(String, Position)>,
    /// That of the last entry point.
    home: Position,
    sources: Sources,
    warnings: Vec<Fault>,
}

/// Puts each line of the shader on a line of its own, so that comments and blank lines change nothing.
struct Printer<'a> {
    text: String,
    marks: Vec<Mark>,
    lines: u32,
    line_start: usize,
    /// Given if the IR is to name the user's lines.
    named_files: Option<&'a Sources>,
}

impl Printer<'_> {
    fn start_line(&mut self, from: Position) {
        if self.named_files.is_some() {
            _ = write!(self.text, "\n#line {} \"{}\"", from.line, debug_files::placeholder(from.file));
            self.lines += 1;
        }
        self.text.push('\n');
        (self.lines, self.line_start) = (self.lines + 1, self.text.len());
    }

    /// Moves to the user's own column, so that the IR names it. If edits have passed it, that takes another line.
    fn align(&mut self, from: Position) {
        /// Padding a longer line would be quadratic.
        const MAX_COLUMN: usize = 256;
        let Some(sources) = self.named_files else { return };
        let before = &sources.0[from.file as usize].text.as_bytes()[..from.offset as usize];
        let column = before.iter().rev().take(MAX_COLUMN).take_while(|byte| !b"\r\n".contains(byte)).count();
        if column < MAX_COLUMN {
            if self.text.len() - self.line_start > column {
                self.start_line(from);
            }
            self.text.extend(std::iter::repeat_n(' ', self.line_start + column - self.text.len()));
        }
    }

    fn print(&mut self, from: Position, parts: &[&str]) {
        self.marks.push(Mark { line: self.lines, column: (self.text.len() - self.line_start) as u32 + 1, from });
        parts.iter().for_each(|part| self.text += part);
    }
}

impl Unit {
    pub(crate) fn new(adapted: &Adapted, sources: Sources, warnings: Vec<Fault>, options: &Options) -> Self {
        let named_files = (options.debug_info != DebugInfo::None).then_some(&sources);
        let mut printer = Printer { text: String::new(), marks: Vec::new(), lines: 0, line_start: 0, named_files };
        let mut previous = None;
        for piece in adapted.edits.pieces() {
            if previous.replace((piece.at.file, piece.at.line)) != Some((piece.at.file, piece.at.line)) {
                printer.start_line(piece.at);
            } else if !piece.is_joined {
                printer.text.push(' ');
            }
            if !piece.is_joined {
                printer.align(piece.at);
            }
            printer.print(piece.at, &[piece.before, piece.text, piece.after]);
        }
        for (at, line) in &adapted.generated.lines {
            printer.start_line(*at);
            printer.print(*at, &[line]);
        }

        let flags = Flags { native_16bit_types: options.native_16bit_types, debug_info: options.debug_info };
        let prelude = prelude::select(&printer.text, &adapted.needs, options.native_16bit_types);
        let head = format!("// {}\n{prelude}", clang::arguments(flags).join(" "));
        let symbols = adapted.generated.symbols.clone();
        Self {
            prelude_lines: head.matches('\n').count() as u32 + 1,
            text: head + &printer.text + "\n",
            flags,
            marks: printer.marks,
            files: debug_files::describe(&sources, options.debug_info),
            home: symbols.last().map(|symbol| symbol.1).unwrap_or_default(),
            symbols,
            sources,
            warnings,
        }
    }

    /// With [`Clang::identity`](crate::Clang::identity), this wholly decides the [`Output`]. It does not depend on
    /// where the files are. Nor does it on comments, or on macros that change nothing, unless the source is embedded.
    pub fn key(&self) -> impl Hash + Eq {
        (&self.text, &self.files)
    }

    /// Clang's output, with the user's files in its debug information.
    pub(crate) fn complete(&self, output: Output) -> Output {
        Output { ir: output.ir.map(|ir| debug_files::name_files(ir, &self.files)), ..output }
    }

    /// The warnings and errors of preparing and compiling it. There is an error if the output has no IR.
    pub fn diagnostics(&self, output: &Output) -> Vec<Diagnostic> {
        let own = self.warnings.iter().map(|warning| self.sources.diagnose(Severity::Warning, warning));
        let clangs = messages::read(output).into_iter().map(|message| {
            let at = message.places.iter().find_map(|&(line, column)| self.position(line, column));
            self.sources.diagnose(message.severity, &Fault::new(at.unwrap_or(self.home), message.text))
        });
        let mut diagnostics: Vec<_> = own.chain(clangs).collect();
        // An operand that an edit repeats is warned of twice.
        diagnostics.dedup();
        diagnostics
    }

    /// An error of the compiler's at `line` of this unit's IR, at the HLSL that gave that line.
    pub fn locate(&self, ir: &[u8], line: u32, message: &str) -> Diagnostic {
        let ir = String::from_utf8_lossy(ir);
        let text = ir.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
        let mut places = messages::debug_locations(&ir, text);
        let of_instruction = match self.flags.debug_info {
            DebugInfo::None => places.find_map(|(line, column)| self.position(line, column)),
            _ => places.find_map(|(line, column)| self.named_position(line, column)),
        };
        let names = |symbol: &str| {
            [format!("@{symbol} "), format!("@{symbol}("), format!("@\"{symbol}\"")].iter().any(|it| text.contains(it))
        };
        let at = of_instruction.or_else(|| Some(self.symbols.iter().find(|symbol| names(&symbol.0))?.1));
        self.sources.diagnose(Severity::Error, &Fault::new(at.unwrap_or(self.home), message))
    }

    /// `None` for a place in the prelude.
    fn position(&self, line: u32, column: u32) -> Option<Position> {
        let line = line.checked_sub(self.prelude_lines)?;
        let after = self.marks.partition_point(|mark| (mark.line, mark.column) <= (line, column.max(1)));
        self.marks[..after].last().map(|mark| mark.from)
    }

    /// As `position`, where `#line` has made `line` the user's.
    fn named_position(&self, line: u32, column: u32) -> Option<Position> {
        let on_line = self.marks.iter().filter(|mark| mark.from.line == line);
        on_line.min_by_key(|mark| mark.column.abs_diff(column)).map(|mark| mark.from)
    }
}
