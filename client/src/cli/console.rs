//! Showing replies, to people or as JSON.

use std::{
    collections::HashSet,
    fmt::Display,
    io::{self, Read, Write},
    path::Path,
    process::ExitCode,
    time::Duration,
};

use indicatif::{ProgressBar, ProgressStyle};

use crate::{
    Diagnostic, Error, Event, Executed, Project, Update,
    protocol::{Detail, Reply},
};

/// The compiler's limit on a source.
pub const MAX_STDIN_BYTES: usize = 1 << 30;

/// Prints the replies to one command.
pub struct Console {
    json: bool,
    bar: Option<ProgressBar>,
    /// The diagnostics that were just shown, so that a header or library is reported once, not for each user.
    shown: HashSet<String>,
    /// The modules that have had an event since then.
    narrated: HashSet<String>,
    /// Held back until the command is known to be done, since a pipe cannot be rewound.
    output: Vec<u8>,
    failed: bool,
}

impl Console {
    pub fn new(json: bool) -> Self {
        Self { json, bar: None, shown: HashSet::new(), narrated: HashSet::new(), output: Vec::new(), failed: false }
    }

    /// A console for `build`, whose standard output can hold only one thing.
    pub fn for_build(project: &Project, json: bool) -> Result<Self, Error> {
        let is_stream = |path: &Path| path == "-";
        let module = project.output.as_ref().or(project.inputs.first());
        let streams =
            [module, project.reflect.as_ref(), project.depfile.as_ref(), project.pack.as_ref()].into_iter().flatten();
        if streams.filter(|path| is_stream(path)).count() + usize::from(json) > 1 {
            let reason = "only one of the module, --reflect, --depfile, --pack and --json can go to standard output";
            return Err(Error::Usage(reason.to_owned()));
        }
        Ok(Self::new(json))
    }

    pub fn detail(&self) -> Detail {
        if self.json { Detail::Events } else { Detail::Failures }
    }

    /// Shows one reply to a command that ends.
    pub fn hear(&mut self, reply: Reply) {
        match reply {
            // A reader that has left does not stop a build.
            Reply::Event(event) => drop(self.show(&event)),
            Reply::Progress { done, total } => self.show_progress(done, total),
            Reply::Warning(warning) => self.show_fresh(&[warning]),
            Reply::Output(bytes) => self.output = bytes.into_vec(),
            _ => {}
        }
    }

    /// Ends a command, and gives its exit status.
    pub fn finish(mut self, outcome: Result<(), Error>) -> ExitCode {
        self.clear_progress();
        if outcome.is_err() {
            return exit_status(outcome);
        }
        let mut stdout = io::stdout().lock();
        if let Err(error) = stdout.write_all(&self.output).and_then(|()| stdout.flush()) {
            complain(format_args!("cannot write to standard output: {error}"));
            return ExitCode::FAILURE;
        }
        if self.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS }
    }

    /// Prints an event on standard output, and any diagnostics on standard error.
    pub fn show(&mut self, event: &Event) -> io::Result<()> {
        self.clear_progress();
        self.failed |= matches!(event, Event::Failed(_));
        self.show_fresh(event.diagnostics());
        if self.json { io::stdout().write_all((event.to_json() + "\n").as_bytes()) } else { Ok(()) }
    }

    /// Like `show`, for a stream with no end: people get a line for each event.
    pub fn narrate(&mut self, event: &Event) -> io::Result<()> {
        // A module's second event follows another save, which deserves its own answer.
        let is_new_round = event.subject().is_none_or(|(module, _)| !self.narrated.insert(module.to_owned()));
        if is_new_round {
            self.shown.clear();
            self.narrated = event.subject().map(|(module, _)| module.to_owned()).into_iter().collect();
        }
        self.show(event)?;
        if self.json {
            return Ok(());
        }
        let line = match event {
            Event::Built(update) => describe(update),
            Event::Failed(failure) => format!("failed {}; its last good output stays", failure.module),
            Event::Removed(removal) => format!("removed {}; its last output stays", removal.module),
            Event::Ready => "ready: watching for changes".to_owned(),
        };
        writeln!(io::stdout(), "{line}")
    }

    fn show_fresh(&mut self, diagnostics: &[Diagnostic]) {
        show_diagnostics(diagnostics.iter().filter(|diagnostic| self.shown.insert(diagnostic.rendered.clone())));
    }

    /// The bar draws itself only on a terminal.
    pub fn show_progress(&mut self, done: u64, total: u64) {
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("building [{wide_bar}] {percent:>3}%");
            ProgressBar::new(total).with_style(style.expect("the template is valid").progress_chars("=> "))
        });
        bar.set_length(total);
        bar.set_position(done);
    }

    pub fn clear_progress(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

fn describe(update: &Update) -> String {
    let Executed { parse, lower, global, layout } = update.executed;
    let counts = [(parse, "parsed", "item"), (lower, "lowered", "function"), (global, "built", "declaration")];
    let mut work: Vec<String> = (counts.iter().filter(|(count, ..)| *count > 0))
        .map(|(count, verb, noun)| format!("{verb} {count} {noun}{}", if *count == 1 { "" } else { "s" }))
        .collect();
    work.extend((layout > 0).then(|| "laid out the module".to_owned()));
    let work = if work.is_empty() { "recomputed nothing".to_owned() } else { work.join(", ") };
    let effect = match (update.changed, update.interface_changed) {
        (false, _) => " (unchanged)",
        (true, true) if update.generation > 1 => " (new interface)",
        (true, _) => "",
    };
    format!("built {}{effect} in {:.1?}: {work}", update.module, Duration::from_micros(update.micros))
}

fn show_diagnostics<'a>(diagnostics: impl IntoIterator<Item = &'a Diagnostic>) {
    for diagnostic in diagnostics {
        let _ = writeln!(anstream::stderr(), "{}\n", diagnostic.coloured);
    }
}

pub fn complain(reason: impl Display) {
    let _ = writeln!(io::stderr(), "error: {reason}");
}

/// Reports any error. The status is 2 for wrong usage, and 1 for every other failure.
pub fn exit_status(outcome: Result<(), Error>) -> ExitCode {
    match &outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Error::Refused(diagnostics)) => show_diagnostics(diagnostics),
        Err(error) => complain(error),
    }
    ExitCode::from(if matches!(outcome, Err(Error::Usage(_))) { 2 } else { 1 })
}

/// Standard input, if the project names it. Reading stops just past the compiler's limit, which then refuses it.
pub fn read_stdin(project: &Project) -> Result<Option<Vec<u8>>, Error> {
    if !project.inputs.iter().any(|input| input == Path::new("-")) {
        return Ok(None);
    }
    let mut bytes = Vec::new();
    let read = io::stdin().take(MAX_STDIN_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| Error::Usage(format!("cannot read standard input: {error}")))?;
    Ok(Some(bytes))
}
