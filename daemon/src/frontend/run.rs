//! One run of a front end.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::{OsStr, OsString},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    sync::Arc,
    thread,
};

use crossbeam_channel::{Receiver, bounded, select};
use spvd_client::{Diagnostic, protocol::Caller};

use super::{Frontend, messages};
use crate::{
    depfile, diagnostic, files,
    platform::{self, Stamp},
};

/// The fingerprint of each file that a run read, or looked for in vain.
pub type Reading = BTreeMap<PathBuf, Option<u64>>;

pub struct Order {
    pub frontend: Arc<Frontend>,
    pub caller: Arc<Caller>,
    pub input: PathBuf,
    /// The files that it is expected to read, as they were before it started.
    pub expected: Reading,
}

pub struct Translation {
    pub ir: Result<Vec<u8>, Vec<Diagnostic>>,
    pub reading: Reading,
    /// What [`Order::surroundings`] gave, unless the run failed.
    pub surroundings: Option<Surroundings>,
}

/// What no depfile lists: each file that the command names, and each that could hide a header that was read.
#[derive(PartialEq, Eq)]
pub struct Surroundings {
    tools: Vec<Option<Stamp>>,
    namesakes: Vec<PathBuf>,
}

impl Order {
    /// Runs the front end until it ends, its time is up, or the other end of `superseded` is dropped.
    pub fn run(&self, scratch: &Path, superseded: &Receiver<()>) -> Translation {
        self.attempt(scratch, superseded).unwrap_or_else(|error| self.failure(diagnostic::about(&self.input, error)))
    }

    pub fn failure(&self, diagnostic: Diagnostic) -> Translation {
        Translation { ir: Err(vec![diagnostic]), reading: self.expected.clone(), surroundings: None }
    }

    fn attempt(&self, scratch: &Path, superseded: &Receiver<()>) -> io::Result<Translation> {
        let workspace = tempfile::Builder::new().prefix("spvd-").tempdir_in(scratch)?;
        let [output, depfile, log] = ["output.ll", "output.d", "log"].map(|name| workspace.path().join(name));
        // Files, unlike pipes, cannot be held open by a child that the front end leaves behind.
        let stderr = File::create(&log)?;
        let started = Stamp::from(&stderr.metadata()?).changed;
        let stdout = if self.frontend.mentions("{output}") { stderr.try_clone()? } else { File::create(&output)? };
        let tools = self.tools();
        let status = self.supervise(self.command(&output, &depfile).stdout(stdout).stderr(stderr), superseded)?;

        let text = |path| String::from_utf8_lossy(&files::read(path).unwrap_or_default()).into_owned();
        let mut read: Vec<PathBuf> =
            depfile::prerequisites(&text(&depfile)).iter().map(|path| self.locate(path)).collect();
        let ir = if status.success() {
            let silent = |_| format!("`{}` succeeded, but wrote nothing to {{output}}", self.program());
            Ok(files::read(&output).map_err(silent).map_err(io::Error::other)?)
        } else {
            let log = text(&log);
            let diagnostics = self.diagnostics(&log, status);
            // A failed run lists little, so any file that it might have read may mend it.
            read.extend(self.expected.keys().cloned());
            read.extend(diagnostics.iter().map(|found| PathBuf::from(&found.file)).filter(|file| file.is_file()));
            let includers = messages::includers(&log).map(|file| self.locate(Path::new(file)));
            read.extend(includers.filter(|file| file.is_file()));
            read.extend(self.places_for(&messages::missing_headers(&log), &read));
            Err(diagnostics)
        };
        let fingerprint = |path: &Path| match self.expected.get(path) {
            Some(before) => *before,
            // If it changed during the run, there is no knowing which version was read.
            None => files::fingerprint(path).filter(|_| Stamp::of(path).is_some_and(|now| now.changed < started)),
        };
        let read = read.into_iter().chain([self.input.clone()]);
        let reading = read.map(|path| (path.clone(), fingerprint(&path))).collect();
        let surroundings = ir.is_ok().then(|| Surroundings { tools, namesakes: self.namesakes(&reading) });
        Ok(Translation { ir, reading, surroundings })
    }

    /// As they are now, for a run that read what this one is expected to.
    pub fn surroundings(&self) -> Surroundings {
        Surroundings { tools: self.tools(), namesakes: self.namesakes(&self.expected) }
    }

    /// The program wherever `PATH` could find it, and each argument that is a file, such as a script.
    fn tools(&self) -> Vec<Option<Stamp>> {
        let search = super::environment(&self.caller).remove(OsStr::new("PATH")).unwrap_or_default();
        let programs = env::split_paths(&search).map(|folder| folder.join(self.program()));
        let named = programs.chain(self.frontend.command.iter().map(PathBuf::from)).map(|path| self.locate(&path));
        named.filter(|path| path.is_file()).map(|path| Stamp::of(&path)).collect()
    }

    fn namesakes(&self, reading: &Reading) -> Vec<PathBuf> {
        let headers: Vec<_> = reading.keys().filter_map(|path| path.file_name()).collect();
        let read: Vec<_> = reading.keys().cloned().collect();
        self.places_for(&headers, &read).into_iter().filter(|path| path.exists()).collect()
    }

    fn program(&self) -> &str {
        &self.frontend.command[0]
    }

    fn directory(&self) -> &Path {
        self.frontend.directory.as_deref().or(self.input.parent()).unwrap_or(&self.input)
    }

    fn locate(&self, path: &Path) -> PathBuf {
        files::absolute(self.directory(), path)
    }

    fn command(&self, output: &Path, depfile: &Path) -> Command {
        // A relative path keeps the checkout's location out of the IR. `./` keeps a name from being an option.
        let mut input = files::shorten(self.directory(), &self.input).to_owned();
        if input.to_string_lossy().starts_with(['-', '@', '+']) {
            input = Path::new(".").join(input);
        }
        let values = [("{input}", input.as_path()), ("{output}", output), ("{depfile}", depfile)];
        let mut program = PathBuf::from(substitute(self.program(), &values));
        if program.components().count() > 1 {
            program = self.directory().join(program);
        }
        let mut command = super::tool(program, &self.caller);
        command.args(self.frontend.command[1..].iter().map(|argument| substitute(argument, &values)));
        command.current_dir(self.directory()).stdin(Stdio::null());
        platform::lead_family(&mut command);
        command
    }

    fn supervise(&self, command: &mut Command, superseded: &Receiver<()>) -> io::Result<ExitStatus> {
        let mut child = command.spawn().map_err(|error| {
            let advice = match self.frontend.directory {
                None => "; bitcode is read through LLVM's llvm-dis, so put it on PATH or add a [frontend.bc] rule",
                Some(_) => "",
            };
            io::Error::other(format!("cannot run `{}`: {error}{advice}", self.program()))
        })?;
        let (leader, timeout) = (child.id(), self.frontend.timeout);
        let (announce, ended) = bounded(1);
        thread::scope(|scope| {
            scope.spawn(move || announce.send(child.wait()));
            let reason = select! {
                recv(ended) -> status => return status.map_err(io::Error::other)?,
                recv(superseded) -> _ => "was superseded".to_owned(),
                default(timeout) => format!("timed out after {timeout:?}"),
            };
            platform::kill_family(leader);
            Err(io::Error::other(format!("`{}` {reason}", self.program())))
        })
    }

    fn diagnostics(&self, log: &str, status: ExitStatus) -> Vec<Diagnostic> {
        let mut found = messages::errors(log, |file| fs::canonicalize(self.locate(file)).unwrap_or(file.to_owned()));
        if found.is_empty() {
            let message = format!("`{}` failed with {status}\n{}", self.program(), messages::excerpt(log));
            found.push(diagnostic::about(&self.input, message.trim_end()));
        }
        found
    }

    /// Where headers could come to be: beside a file that was read, or in a directory given with `-I`.
    fn places_for(&self, headers: &[impl AsRef<Path>], read: &[PathBuf]) -> Vec<PathBuf> {
        let searched = self.frontend.command.iter().map(|argument| argument.strip_prefix("-I").unwrap_or(argument));
        let searched = searched.map(|argument| self.locate(Path::new(argument))).filter(|path| path.is_dir());
        let beside = read.iter().filter(|file| file.is_file()).filter_map(|file| Some(file.parent()?.to_owned()));
        let directories: BTreeSet<PathBuf> = searched.chain(beside).collect();
        directories.iter().flat_map(|directory| headers.iter().map(|header| directory.join(header))).collect()
    }
}

/// Fills in the placeholders in one pass, so that a value is never taken for one.
fn substitute(argument: &str, values: &[(&str, &Path)]) -> OsString {
    let (mut result, mut rest) = (OsString::new(), argument);
    while let Some((at, (name, value))) = values.iter().filter_map(|pair| Some((rest.find(pair.0)?, pair))).min() {
        result.push(&rest[..at]);
        result.push(value);
        rest = &rest[at + name.len()..];
    }
    result.push(rest);
    result
}
