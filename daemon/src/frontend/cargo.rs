//! The built-in front end for Rust: `spvd-rust`, with what makes its builds safe to share and to trust.

use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::Arc,
    time::Duration,
};

use crossbeam_channel::Receiver;
use spvd_client::Diagnostic;
use spvd_rust::{
    Fault, Place, Program,
    cargo::{Artifact, Build, DebugInfo, Message, Report},
    probe, rustc,
};

use super::{Bench, Order, Product, Reading, Translation, Workshop};
use crate::{
    cache::Cache,
    diagnostic::{self, Severity},
    digest::Digest,
    disk::Version,
    environment, files, platform,
    platform::Stamp,
    process,
};

pub const MANIFEST: &str = "Cargo.toml";
/// A first build downloads and checks every dependency.
const TIMEOUT: Duration = Duration::from_secs(900);
/// How often Cargo is run while files keep changing under it.
const MAX_RUNS: usize = 4;
/// Beside the crate's manifest or above it, each of these can change the build.
const SETTINGS: [&str; 5] = [MANIFEST, ".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain"];

type Failure = Vec<Diagnostic>;

pub fn debug_info(options: &spvd_queries::Options) -> DebugInfo {
    match (options.debug_info, options.debug_lines) {
        (true, _) => DebugInfo::Full,
        (_, true) => DebugInfo::Lines,
        _ => DebugInfo::None,
    }
}

/// A workspace's build directory, held by one run.
struct Session<'a> {
    order: &'a Order,
    workshop: &'a Workshop,
    superseded: &'a Receiver<()>,
    root: PathBuf,
    directory: PathBuf,
    reading: Reading,
    warnings: Vec<Diagnostic>,
}

/// `None` if another run has the workspace, and this one may not wait for it.
pub fn translate(order: &Order, debug_info: DebugInfo, bench: &Bench) -> Option<Translation> {
    let mut session = Session::new(order, bench.workshop, bench.superseded);
    let product = match session.lock(bench.may_wait) {
        Ok(None) => return None,
        Ok(Some(_lock)) => session.product(debug_info),
        Err(failure) => Err(failure),
    };
    let Session { mut reading, warnings, .. } = session;
    Some(match product {
        Ok(product) => Translation::success(product, warnings, reading),
        Err(errors) => {
            // Cargo stops at the first crate with errors, and says nothing of those that depend on it.
            for (path, version) in order.previous.afresh(&order.input, &bench.workshop.disk).files {
                reading.files.entry(path).or_insert(version);
            }
            Translation::failure(errors, reading)
        }
    })
}

/// Moves a diagnostic in the linked file `part` to the Rust that it came from, and adds the calls that lead there.
pub fn trace(
    order: &Order,
    debug_info: DebugInfo,
    (product, part): (&Product, &str),
    fault: &spvd_queries::Diagnostic,
    workshop: &Workshop,
) -> Option<Diagnostic> {
    let never = crossbeam_channel::never();
    let (mut session, found) = (Session::new(order, workshop, &never), Fault::new(&product.bytes, part, fault.line)?);
    let _lock = session.lock(true).ok()??;
    let report = session.check(if debug_info == DebugInfo::None { DebugInfo::Lines } else { debug_info }).ok()?;
    let mut frames = Program::read(&report).ok()?.frames(&session.directory, &found);
    let library = report.artifacts.iter().find(|it| it.is_library())?.manifest_path.parent()?;
    let is_users = |place: &Place| {
        let path = session.resolve(&place.file);
        session.reading.files.contains_key(&path) && !path.starts_with(library)
    };
    frames.retain(|frame| is_users(&frame.place));
    // The wrapper of an entry point stands at its name.
    if frames.len() > 1 {
        frames.pop_if(|frame| frame.function == "__spvd_entry");
    }
    let chain: Vec<&str> = frames.iter().rev().map(|frame| &*frame.function).collect();
    let message =
        if chain.len() > 1 { format!("{} (in {})", fault.message, chain.join(" > ")) } else { fault.message.clone() };
    let mut traced = session.quote(&frames.first()?.place, &message);
    for caller in &frames[1..] {
        let Place { file, line, column } = &caller.place;
        let note =
            format!("\nnote: called by `{}` at {}:{line}:{column}", caller.function, session.resolve(file).display());
        traced.rendered += &note;
        traced.coloured += &note;
    }
    Some(traced)
}

impl<'a> Session<'a> {
    fn new(order: &'a Order, workshop: &'a Workshop, superseded: &'a Receiver<()>) -> Self {
        let (root, directory, reading, warnings) = Default::default();
        Self { order, workshop, superseded, root, directory, reading, warnings }
    }

    fn fail(&self, message: impl std::fmt::Display) -> Failure {
        vec![diagnostic::about(&self.order.input, message)]
    }

    fn cannot_write(&self, error: io::Error) -> Failure {
        self.fail(format_args!("cannot build in {}: {error}", self.directory.display()))
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        files::absolute(&self.root, path)
    }

    fn note(&mut self, path: &Path) -> Option<Version> {
        let (path, disk) = (self.resolve(path), &self.workshop.disk);
        *self.reading.files.entry(path).or_insert_with_key(|path| disk.version(path))
    }

    fn note_settings(&mut self) -> Vec<Option<Digest>> {
        let paths =
            self.order.input.ancestors().skip(1).flat_map(|directory| SETTINGS.map(|name| directory.join(name)));
        paths.map(|path| self.note(&path).map(|version| version.digest)).collect()
    }

    /// Finds the workspace, and takes its directory. Cargo would confuse two workspaces' packages in a shared one.
    fn lock(&mut self, may_wait: bool) -> Result<Option<File>, Failure> {
        let (cache, settings) = (Cache::of(&self.order.caller), self.note_settings());
        let base = cache.as_ref().map_or_else(|| self.passing_directory(), |cache| Ok(cache.builds()));
        let base = base.map_err(|error| self.fail(format_args!("cannot make a directory to build in: {error}")))?;
        let key = Digest::of_value(("workspace", &self.order.input, settings));
        self.directory.clone_from(&base);
        fs::create_dir_all(&base).map_err(|error| self.cannot_write(error))?;
        self.root = match cache.as_ref().and_then(|cache| cache.get(key)) {
            Some(root) => root,
            None => {
                let mut cargo = self.tool(self.cargo());
                cargo
                    .args(["locate-project", "--workspace", "--message-format=plain", "--manifest-path"])
                    .arg(&self.order.input);
                let root = Path::new(self.run(&mut cargo)?.map_err(|(_, errors)| self.fail(errors))?.trim_end())
                    .with_file_name("");
                cache.as_ref().inspect(|cache| cache.put(key, &root));
                root
            }
        };
        self.directory =
            base.join(&Digest::of_value((&self.root, env!("CARGO_PKG_VERSION"), rustc::FLAGS)).to_hex()[..16]);
        if let Some(cache) = cache.filter(|_| !self.directory.exists()) {
            cache.trim_builds();
        }
        let take = || {
            fs::create_dir_all(&self.directory)?;
            let lock = File::create(self.directory.join(Cache::BUILD_LOCK))?;
            if may_wait { lock.lock().map(|()| Some(lock)) } else { Ok(lock.try_lock().is_ok().then_some(lock)) }
        };
        take().map_err(|error| self.cannot_write(error))
    }

    fn passing_directory(&self) -> io::Result<PathBuf> {
        let mut held = self.workshop.crates.lock();
        let directory = held
            .take()
            .map_or_else(|| tempfile::Builder::new().prefix("spvd-").tempdir_in(&self.workshop.scratch), Ok)?;
        Ok(held.insert(directory).path().to_owned())
    }

    fn cargo(&self) -> PathBuf {
        environment::variable(&self.order.caller, "CARGO").unwrap_or("cargo".into()).into()
    }

    /// In the crate's directory, which decides the toolchain and Cargo's configuration.
    fn tool(&self, program: PathBuf) -> Command {
        let mut command = environment::tool(program, &self.order.caller);
        command.current_dir(self.order.input.with_file_name("")).stdin(Stdio::null());
        command
    }

    /// What a program printed, and if it failed its errors too.
    fn run(&self, command: &mut Command) -> Result<Result<String, (String, String)>, Failure> {
        let capture = || tempfile::tempfile_in(&self.directory).and_then(|file| Ok((file.try_clone()?, file)));
        let ((output, printed), (errors, complaints)) =
            capture().and_then(|first| Ok((first, capture()?))).map_err(|error| self.cannot_write(error))?;
        let status = process::run(command.stdout(output).stderr(errors), TIMEOUT, self.superseded);
        let status = status.map_err(|reason| self.fail(reason.describe(&command.get_program().to_string_lossy())))?;
        let read =
            |mut file: File| io::Seek::rewind(&mut file).and_then(|()| io::read_to_string(file)).unwrap_or_default();
        let errors = || read(complaints).trim().trim_start_matches("error: ").to_owned();
        Ok(if status.success() { Ok(read(printed)) } else { Err((read(printed), errors())) })
    }

    fn build(&self, debug_info: DebugInfo) -> Build<'_> {
        Build {
            manifest: &self.order.input,
            directory: &self.directory,
            defines: &self.order.frontend.options.defines,
            debug_info,
        }
    }

    /// Runs Cargo until its artifacts are those of the files as `reading` has them.
    fn check(&mut self, debug_info: DebugInfo) -> Result<Report, Failure> {
        let wrapper =
            env::current_exe().map_err(|error| self.fail(format_args!("cannot find spvd's own program: {error}")))?;
        self.reading.files.extend(self.order.previous.afresh(&self.order.input, &self.workshop.disk).files);
        let mut runs = 0;
        loop {
            let (before, start) = (std::mem::take(&mut self.reading.files), platform::file_clock());
            let mut cargo = self.tool(self.cargo());
            self.build(debug_info).configure(&mut cargo, &wrapper);
            let outcome = self.run(&mut cargo)?;
            let (Ok(output) | Err((output, _))) = &outcome;
            let report = Report::parse(output);
            self.note_inputs(&report, debug_info);
            // Cargo writes the lock file, and build scripts write sources.
            let is_input = |path: &Path| !path.ends_with("Cargo.lock");
            let has_changed = |(path, now): (&PathBuf, &Option<Version>)| match before.get(path) {
                Some(then) => then.map(|it| it.digest) != now.map(|it| it.digest),
                None => now.is_some_and(|now| now.stamp.changed_since(start)),
            };
            let is_settled = !self.reading.files.iter().filter(|file| is_input(file.0)).any(has_changed);
            let local = report.artifacts.iter().filter(|artifact| artifact.is_local());
            let outdated = local.filter(|artifact| !self.vouch(artifact, debug_info, is_settled)).count();
            runs += 1;
            match outcome {
                _ if (outdated > 0 || !is_settled) && runs < MAX_RUNS => {}
                Err((_, errors)) => {
                    let messages: Vec<_> =
                        report.messages.iter().filter(|it| it.is_error()).map(|it| self.render(it)).collect();
                    return Err(if messages.is_empty() { self.fail(errors) } else { messages });
                }
                Ok(_) if runs == MAX_RUNS => return Err(self.fail("the crate's files keep changing while it is built")),
                Ok(_) => return Ok(report),
            }
        }
    }

    fn note_inputs(&mut self, report: &Report, debug_info: DebugInfo) {
        let local = report.artifacts.iter().filter(|artifact| artifact.is_local());
        let mut paths: Vec<PathBuf> =
            local.flat_map(|it| it.sources().into_iter().chain([it.manifest_path.clone()])).collect();
        paths.extend(self.build(debug_info).attempted_files().into_iter().chain(report.script_inputs()));
        paths.extend(
            report.messages.iter().flat_map(Message::missing_files).chain([MANIFEST, "Cargo.lock"].map(PathBuf::from)),
        );
        for path in paths.iter().filter(|path| !path.starts_with(&self.directory)).collect::<Vec<_>>() {
            self.note(path);
        }
        self.note_settings();
    }

    /// Whether an artifact is of its files as they are. Cargo goes by their times, and so misses a file that is put back.
    /// If it is not, it is removed, so that Cargo makes it again.
    fn vouch(&self, artifact: &Artifact, debug_info: DebugInfo, is_settled: bool) -> bool {
        let Some(receipt) = artifact.filenames.first().map(|output| rustc::receipt(output)) else { return true };
        let digest =
            |path: PathBuf| self.reading.files.get(&self.resolve(&path)).copied().flatten().map(|it| it.digest);
        let sources: BTreeMap<_, _> = artifact.sources().into_iter().map(|path| (path.clone(), digest(path))).collect();
        let debug_info = artifact.metadata().filter(|_| !artifact.is_library()).map(|_| debug_info);
        let made_from = Digest::of_value((sources, debug_info)).to_hex();
        let holds = match artifact.fresh {
            true => fs::read_to_string(&receipt).is_ok_and(|known| known == *made_from),
            false => is_settled && fs::write(&receipt, &*made_from).is_ok(),
        };
        if !holds {
            artifact.filenames.iter().for_each(|output| _ = fs::remove_file(output));
        }
        holds
    }

    fn product(&mut self, debug_info: DebugInfo) -> Result<Arc<Product>, Failure> {
        let report = self.check(debug_info)?;
        self.warnings = report.messages.iter().filter(|it| it.is_warning()).map(|it| self.render(it)).collect();
        let program = Program::read(&report).map_err(|error| self.report(error))?;
        if !program.has_entry_points() {
            return Err(self.fail(
                "the crate has no entry point; mark a function with `#[spirv(fragment)]` or another stage, and take \
                 `spirv-std` from the package `spvd-std`",
            ));
        }
        let compiler = self.build(debug_info).rustc();
        self.reading.tools = vec![(compiler.clone(), Stamp::of(&compiler))];
        let mut rustc = self.tool(compiler);
        probe::configure(&mut rustc, &self.directory, &report, &program).map_err(|error| self.cannot_write(error))?;
        self.run(&mut rustc)?
            .map_err(|(_, errors)| self.fail(format_args!("cannot read the types of the entry points: {errors}")))?;
        let sources_root = (debug_info == DebugInfo::Full).then_some(&*self.root);
        let linked = program.link(&self.directory, &self.order.frontend.options.entries, sources_root);
        let linked = linked.map_err(|error| self.report(error))?.into_bytes();
        self.reading.is_complete = true;
        // Cargo's directory is its cache.
        Ok(Arc::new(Product::new(Digest::default(), linked, String::new())))
    }

    fn report(&self, spvd_rust::Error { place, message }: spvd_rust::Error) -> Failure {
        place.map_or_else(|| self.fail(&message), |place| vec![self.quote(&place, &message)])
    }

    fn quote(&self, Place { file, line, column }: &Place, message: &str) -> Diagnostic {
        let path = self.resolve(file);
        let text = fs::read_to_string(&path).unwrap_or_default();
        Severity::Error.quoting(
            &path,
            *line,
            *column,
            message,
            text.lines().nth((*line as usize).saturating_sub(1)).unwrap_or(""),
        )
    }

    /// As rustc shows it.
    fn render(&self, message: &Message) -> Diagnostic {
        let severity = if message.is_error() { Severity::Error } else { Severity::Warning };
        let Place { file, line, column } =
            message.place().unwrap_or(Place { file: self.order.input.clone(), line: 1, column: 1 });
        let mut made = severity.at(self.resolve(&file), line, column, &message.message);
        if let Some(coloured) = &message.rendered {
            made.coloured = coloured.trim_end().to_owned();
            made.rendered = anstream::adapter::strip_str(&made.coloured).to_string();
            if file.is_relative() {
                let path = made.file.clone();
                diagnostic::rename(&mut made, &file.to_string_lossy(), &path);
            }
        }
        made
    }
}
