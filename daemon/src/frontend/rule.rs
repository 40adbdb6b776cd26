//! A project's `[frontend.EXT]` rule: running its command, and finding out what that read.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::{OsStr, OsString},
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::{Command, ExitStatus, Stdio},
    time::{Duration, SystemTime},
};

use serde::Deserialize;
use spvd_client::{Diagnostic, ShaderStage, SourceOptions, protocol::platform::create_private_directory};

use super::{
    Bench, Order, Product, Reading, Translation, includes, messages,
    recall::{History, Relative},
};
use crate::{
    cache::Cache,
    depfile,
    diagnostic::{self, Severity},
    digest::Digest,
    disk::Version,
    environment, files,
    platform::{self, Stamp},
    process,
};

/// How often a command is run while its files keep changing under it.
const MAX_ATTEMPTS: usize = 3;
/// A larger file that a command names is taken for a program, and known by its stamp.
const MAX_SCRIPT_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    command: Vec<String>,
    /// Its manifest's, where it runs.
    directory: PathBuf,
    pub timeout: Duration,
    pub produces: Produces,
    pub is_cached: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Produces {
    #[default]
    Ir,
    Spirv,
}

impl Rule {
    pub fn new(command: Vec<String>, directory: &Path) -> Self {
        let (directory, timeout) = (directory.to_owned(), process::DEFAULT_TIMEOUT);
        Self { command, directory, timeout, produces: Produces::Ir, is_cached: false }
    }

    /// A rule that is cached promises this, even with no depfile.
    pub fn lists_its_inputs(&self) -> bool {
        self.is_cached || self.mentions("{depfile}")
    }

    fn mentions(&self, placeholder: &str) -> bool {
        self.command.iter().any(|argument| find_placeholder(argument, placeholder).is_some())
    }

    /// The first option that was meant for this rule and that its command has no place for.
    fn unheeded(&self, options: &SourceOptions) -> Option<&'static str> {
        let faults = [
            (options.stage.is_some() && !self.mentions("{stage}"), "has no `{stage}` to pass the stage in"),
            (!options.entries.is_empty() && !self.mentions("{entry}"), "has no `{entry}` to pass the entry point in"),
            (options.entries.len() > 1, "takes one entry point at a time"),
            (
                !options.register_shift.is_empty() || options.hlsl_layout.is_some() || options.hlsl_16bit_types,
                "is not told of register shifts, a layout or 16-bit types: put its own options in its command",
            ),
        ];
        faults.into_iter().find_map(|(is_found, reason)| is_found.then_some(reason))
    }

    pub(super) fn translate(&self, order: &Order, bench: &Bench) -> Translation {
        let run = Run { rule: self, order, bench, directory: &self.directory };
        let fault = match (&order.text, self.unheeded(&order.frontend.options)) {
            (Some(_), _) => Some(diagnostic::about(&order.input, "a manifest's front end can only read a file")),
            (_, Some(reason)) => Some(diagnostic::about(&order.input, format!("the manifest's front end {reason}"))),
            _ => order.input.metadata().err().map(|error| diagnostic::unreadable(&order.input, &error)),
        };
        match fault {
            Some(fault) => Translation::failure(vec![fault], order.previous.afresh(&order.input, &bench.workshop.disk)),
            None => run.translate(),
        }
    }
}

struct Run<'a> {
    rule: &'a Rule,
    order: &'a Order,
    bench: &'a Bench<'a>,
    directory: &'a Path,
}

/// What one execution of the command left.
struct Outcome {
    product: Result<Vec<u8>, Vec<Diagnostic>>,
    log: String,
    /// By its depfile or, since a failed run lists little, by its messages.
    listed: BTreeSet<PathBuf>,
    /// What its depfile lists by a relative path. `None` if it wrote no depfile.
    relative: Option<BTreeSet<PathBuf>>,
}

/// The files that a run was expected to read or miss, as they were before it started.
struct Before {
    started: SystemTime,
    files: BTreeMap<PathBuf, Option<Version>>,
}

impl Run<'_> {
    fn translate(&self) -> Translation {
        let (scripts, tools) = self.named_files();
        let cache = Cache::of(&self.order.caller).filter(|_| self.rule.is_cached);
        let history = |cache| self.history(cache, &scripts, &tools, self.version(&self.order.input)?.digest);
        let (product, reading) = match cache.as_ref().and_then(history).and_then(|it| it.recall(self.bench.workshop)) {
            Some((product, reading)) => (product, Reading { tools, ..reading }),
            None => {
                let (Outcome { product, log, relative, .. }, reading) = self.execute_until_settled(&scripts);
                let reading = Reading { tools, ..reading };
                let bytes = match product {
                    Ok(bytes) => bytes,
                    Err(diagnostics) => return Translation::failure(diagnostics, reading),
                };
                let cache = cache.as_ref().filter(|_| reading.is_complete);
                let key = Digest::of_value(("product", Digest::of(&bytes), &log));
                let product = self.bench.workshop.products.keep(Product::new(key, bytes, log), cache);
                if let Some(cache) = cache {
                    self.record(cache, &scripts, &relative.unwrap_or_default(), &reading, &product);
                }
                (product, reading)
            }
        };
        let warnings = self.messages(&product.log, Severity::Warning);
        Translation::success(product, warnings, reading)
    }

    fn history<'a>(
        &'a self,
        cache: &'a Cache,
        scripts: &BTreeSet<PathBuf>,
        tools: &[(PathBuf, Option<Stamp>)],
        source: Digest,
    ) -> Option<History<'a>> {
        let programs = tools.iter().filter(|(_, stamp)| stamp.is_some()).map(|(path, _)| cache.program(path));
        let programs: Vec<Digest> = programs.collect::<Option<_>>()?;
        let scripts: Vec<_> = scripts.iter().map(|script| Relative::new(self.directory, script)).collect();
        let variables = includes::VARIABLES.map(|name| environment::variable(&self.order.caller, name));
        let arguments = self.arguments("{output}".as_ref(), "{depfile}".as_ref());
        Some(History::new(cache, self.directory, (arguments, self.rule.produces, programs, scripts, variables, source)))
    }

    fn record(
        &self,
        cache: &Cache,
        scripts: &BTreeSet<PathBuf>,
        relative: &BTreeSet<PathBuf>,
        reading: &Reading,
        product: &Product,
    ) -> Option<()> {
        let is_same_tool = |(path, stamp): &(PathBuf, Option<Stamp>)| Stamp::of(path) == *stamp;
        let source = (*reading.files.get(&self.order.input)?).filter(|_| reading.tools.iter().all(is_same_tool))?;
        let history = self.history(cache, scripts, &reading.tools, source.digest)?;
        let words = self.rule.command.iter().flat_map(|argument| argument.split_whitespace());
        let named = includes::named_directories(words).into_iter().map(Path::to_owned);
        let included = self.order.frontend.options.include.iter().map(|directory| self.spell_directory(directory));
        let moving: Vec<PathBuf> =
            named.chain(included).filter(|it| it.is_relative()).map(|it| self.locate(&it)).collect();
        let moves = |path: &Path| relative.contains(path) || moving.iter().any(|directory| path.starts_with(directory));
        history.record(reading, product, moves);
        cache.trim();
        Some(())
    }

    /// Runs the command again if a file changed under it, since there is then no knowing which version it read.
    fn execute_until_settled(&self, scripts: &BTreeSet<PathBuf>) -> (Outcome, Reading) {
        let previous = &self.order.previous;
        let mut known: BTreeSet<PathBuf> = previous.files.keys().chain(scripts).cloned().collect();
        known.insert(self.order.input.clone());
        let mut attempts = 0;
        loop {
            let files = known.iter().map(|path| (path.clone(), self.version(path))).collect();
            let before = Before { files, started: platform::file_clock() };
            attempts += 1;
            let outcome = match self.execute() {
                Ok(outcome) => outcome,
                Err(error) => {
                    let product = Err(vec![diagnostic::about(&self.order.input, error)]);
                    let reading = Reading { files: before.files, scripts: scripts.clone(), ..Reading::default() };
                    return (Outcome { product, log: String::new(), listed: BTreeSet::new(), relative: None }, reading);
                }
            };
            let reading = self.reading(&outcome, scripts, &before);
            if attempts == MAX_ATTEMPTS || reading.rewritten.is_subset(&previous.rewritten) {
                return (outcome, reading);
            }
            known.extend(reading.files.into_keys().chain(reading.rewritten));
        }
    }

    fn execute(&self) -> io::Result<Outcome> {
        let scratch = &self.bench.workshop.scratch;
        create_private_directory(scratch)?;
        let workspace = tempfile::Builder::new().prefix("spvd-").tempdir_in(scratch)?;
        let output = if self.rule.produces == Produces::Spirv { "output.spv" } else { "output.ll" };
        let [output, depfile, log] = [output, "output.d", "log"].map(|name| workspace.path().join(name));
        // Files, unlike pipes, cannot be held open by a child that the front end leaves behind.
        let stderr = File::create(&log)?;
        let stdout = if self.rule.mentions("{output}") { stderr.try_clone()? } else { File::create(&output)? };
        let mut command = self.command(&output, &depfile);
        let status = process::run(command.stdout(stdout).stderr(stderr), self.rule.timeout, self.bench.superseded);
        let status = status.map_err(|error| io::Error::other(error.describe(self.program())))?;

        let read = |path| files::read_regular(path).map(|contents| contents.bytes);
        let log = String::from_utf8_lossy(&read(&log).unwrap_or_default()).into_owned();
        let named = read(&depfile).ok().map(depfile::prerequisites);
        let relative =
            named.as_ref().map(|named| named.iter().filter(|it| it.is_relative()).map(|it| self.locate(it)).collect());
        let mut listed: BTreeSet<PathBuf> = named.iter().flatten().map(|path| self.locate(path)).collect();
        listed.insert(self.order.input.clone());
        if status.success() {
            let silent =
                |_| io::Error::other(format!("`{}` succeeded, but wrote nothing to {{output}}", self.program()));
            return Ok(Outcome { product: Ok(read(&output).map_err(silent)?), log, listed, relative });
        }
        let diagnostics = self.errors(&log, status);
        let includers = messages::includers(&log).map(|file| self.locate(Path::new(file)));
        let blamed = diagnostics.iter().map(|found| PathBuf::from(&found.file));
        listed.extend(blamed.chain(includers).filter(|file| file.is_file()));
        let previous = &self.order.previous;
        listed.extend(previous.files.keys().filter(|path| !previous.scripts.contains(*path)).cloned());
        Ok(Outcome { product: Err(diagnostics), log, listed, relative })
    }

    /// What a run read and missed. Its `rewritten` are the files that changed meanwhile.
    fn reading(&self, outcome: &Outcome, scripts: &BTreeSet<PathBuf>, before: &Before) -> Reading {
        let lacks_depfile = self.rule.mentions("{depfile}") && outcome.relative.is_none();
        let is_complete = self.rule.lists_its_inputs() && !lacks_depfile;
        let mut reading = Reading { is_complete, ..Reading::default() };
        let mut missing: BTreeSet<PathBuf> = messages::missing_headers(&outcome.log).iter().map(Into::into).collect();
        let (mut read, mut walked) = (BTreeSet::new(), BTreeSet::new());
        for path in outcome.listed.union(scripts) {
            let (now, text) = self.bench.workshop.disk.read(path).ok().unzip();
            let is_script = !outcome.listed.contains(path);
            if before.differs(path, now) || now.is_some() && self.was_moved(path, before, &mut walked) {
                reading.rewritten.insert(path.clone());
                if is_script {
                    continue;
                }
            }
            reading.is_complete &= now.is_some();
            reading.files.insert(path.clone(), now);
            match text {
                _ if is_script => _ = reading.scripts.insert(path.clone()),
                Some(text) => {
                    missing.extend(includes::tested_headers(&text));
                    read.insert(path.clone());
                }
                None => {}
            }
        }
        let searched = self.searched_directories(scripts);
        for place in includes::rival_places(self.directory, &searched, &read, &self.order.input, missing) {
            match self.version(&place) {
                None => _ = reading.files.insert(place, None),
                // One that was there all along comes later in the search, or is no rival at all.
                now if before.differs(&place, now) => _ = reading.rewritten.insert(place),
                Some(_) => {}
            }
        }
        // A script that is not there, or no longer, may be why it failed.
        for path in self.named_paths().into_iter().filter(|path| outcome.product.is_err() && !path.exists()) {
            reading.files.insert(path, None);
        }
        reading.is_complete &= reading.rewritten.is_empty();
        reading
    }

    /// Whether a link or a directory on the way to a file was put there during the run. That leaves no mark on the file.
    fn was_moved(&self, file: &Path, before: &Before, walked: &mut BTreeSet<PathBuf>) -> bool {
        let is_fresh = |path: &Path| Stamp::of(path).is_some_and(|stamp| stamp.changed_since(before.started));
        let real = file.canonicalize().ok().filter(|real| real != file);
        let steps = file.ancestors().chain(real.iter().flat_map(|real| real.ancestors()));
        steps.filter(|step| walked.insert(step.to_path_buf())).any(|step| {
            let Some(found) = step.symlink_metadata().ok().filter(|found| !found.is_file()) else { return false };
            let stamp = Stamp::from(&found);
            // A new entry renews both of a directory's times and a move only one, unless an entry follows the move.
            let may_be_both = || {
                !before.files.contains_key(file)
                    && !self.order.input.starts_with(step)
                    && step.parent().is_some_and(is_fresh)
            };
            stamp.changed_since(before.started)
                && (found.is_symlink() || stamp.changed != stamp.modified || may_be_both())
        })
    }

    /// The files that the command names: scripts and the like, and programs with the places where `PATH` was searched.
    fn named_files(&self) -> (BTreeSet<PathBuf>, Vec<(PathBuf, Option<Stamp>)>) {
        let (mut scripts, mut tools) = (BTreeSet::new(), Vec::new());
        let is_searched = !self.program().contains(std::path::is_separator);
        let search = environment::variable(&self.order.caller, "PATH").filter(|_| is_searched);
        for place in search.iter().flat_map(env::split_paths).map(|folder| self.locate(&folder.join(self.program()))) {
            let is_found = place.is_file();
            tools.push((place.clone(), Stamp::of(&place)));
            if is_found {
                break;
            }
        }
        for path in self.named_paths() {
            match path.metadata().ok().filter(|found| found.is_file()) {
                Some(found) if found.len() > MAX_SCRIPT_BYTES => tools.push((path, Some(Stamp::from(&found)))),
                Some(_) => _ = scripts.insert(path),
                None => {}
            }
        }
        (scripts, tools)
    }

    /// What may be a file's name in the command, as in `@options.txt`, `--config=a.cfg` and `sh -c "sh 'gen.sh' $0"`.
    fn named_paths(&self) -> BTreeSet<PathBuf> {
        let is_searched = !self.program().contains(std::path::is_separator);
        let arguments = self.rule.command[usize::from(is_searched)..].iter().map(String::as_str);
        let is_break = |letter: char| letter.is_whitespace() || "'\";&|()<".contains(letter);
        let words = arguments.flat_map(|argument| argument.split(is_break).chain([argument]));
        let names = words.flat_map(|word| [Some(word.trim_start_matches('@')), word.rsplit('=').next()]).flatten();
        names.filter(|name| !name.is_empty()).map(|name| self.locate(Path::new(name))).collect()
    }

    /// The directories that the command, its scripts or the environment name.
    fn searched_directories(&self, scripts: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
        let arguments = || self.rule.command.iter().map(String::as_str);
        let texts: Vec<_> = scripts.iter().filter_map(|script| self.bench.workshop.disk.read(script).ok()).collect();
        let texts = texts.iter().filter_map(|(_, text)| str::from_utf8(text).ok());
        let mut named = includes::named_directories(arguments());
        named.extend(includes::named_directories(arguments().chain(texts).flat_map(str::split_whitespace)));
        named.extend(arguments().map(Path::new).filter(|path| self.locate(path).is_dir()));
        let variables = includes::VARIABLES.iter().filter_map(|name| environment::variable(&self.order.caller, name));
        let mut more: Vec<PathBuf> = variables.flat_map(|list| env::split_paths(&list).collect::<Vec<_>>()).collect();
        more.extend_from_slice(&self.order.frontend.options.include);
        named.into_iter().chain(more.iter().map(PathBuf::as_path)).map(|path| self.locate(path)).collect()
    }

    fn version(&self, path: &Path) -> Option<Version> {
        self.bench.workshop.disk.version(path)
    }

    fn program(&self) -> &str {
        &self.rule.command[0]
    }

    fn locate(&self, path: &Path) -> PathBuf {
        files::absolute(self.directory, path)
    }

    /// A relative path keeps the checkout's location out of the product. `./` keeps a name from being an option.
    fn spell(&self, path: &Path) -> PathBuf {
        match files::shorten(self.directory, path) {
            _ if path == self.directory => ".".into(),
            short if short.to_string_lossy().starts_with(['-', '@', '+']) => Path::new(".").join(short),
            short => short.to_owned(),
        }
    }

    /// One that lies beside the manifest's is taken to be a part of the checkout too.
    fn spell_directory(&self, path: &Path) -> PathBuf {
        let relative = Relative::new(self.directory, path);
        if relative.is_nearby(self.directory) && !path.starts_with(self.directory) {
            relative.spelling()
        } else {
            self.spell(path)
        }
    }

    fn arguments(&self, output: &Path, depfile: &Path) -> Vec<OsString> {
        let options = &self.order.frontend.options;
        let stage = match options.stage {
            Some(ShaderStage::Vertex) => "vertex",
            Some(ShaderStage::Fragment) => "fragment",
            Some(ShaderStage::Compute) => "compute",
            _ => "",
        };
        let (input, entry) = (self.spell(&self.order.input), options.entries.first().map_or("main", String::as_str));
        let values: [(&str, &OsStr); 5] = [
            ("{input}", input.as_ref()),
            ("{output}", output.as_ref()),
            ("{depfile}", depfile.as_ref()),
            ("{entry}", entry.as_ref()),
            ("{stage}", stage.as_ref()),
        ];
        let defines = options.defines.iter().map(|(name, value)| format!("-D{name}={value}").into());
        let include = options
            .include
            .iter()
            .map(|path| OsString::from_iter(["-I".as_ref(), self.spell_directory(path).as_os_str()]));
        let mut lists: [(&str, Vec<OsString>); 2] =
            [("{defines}", defines.collect()), ("{include}", include.collect())];
        let mut arguments = vec![substitute(self.program(), &values)];
        for argument in &self.rule.command[1..] {
            match lists.iter_mut().find(|(placeholder, _)| placeholder == argument) {
                Some((_, list)) => arguments.append(list),
                None => arguments.push(substitute(argument, &values)),
            }
        }
        arguments.extend(lists.into_iter().flat_map(|(_, unplaced)| unplaced));
        arguments
    }

    fn command(&self, output: &Path, depfile: &Path) -> Command {
        let mut arguments = self.arguments(output, depfile);
        let mut program = PathBuf::from(arguments.remove(0));
        if program.components().count() > 1 {
            program = self.directory.join(program);
        }
        let mut command = environment::tool(program, &self.order.caller);
        command.args(arguments).current_dir(self.directory).stdin(Stdio::null());
        command
    }

    fn messages(&self, log: &str, severity: Severity) -> Vec<Diagnostic> {
        messages::diagnostics(log, severity, |file| fs::canonicalize(self.locate(file)).unwrap_or(file.to_owned()))
    }

    fn errors(&self, log: &str, status: ExitStatus) -> Vec<Diagnostic> {
        let mut found = self.messages(log, Severity::Error);
        if found.is_empty() {
            let message = format!("`{}` failed with {status}\n{}", self.program(), messages::excerpt(log));
            found.push(diagnostic::about(&self.order.input, message.trim_end()));
        }
        found
    }
}

impl Before {
    /// Whether a file, which is now as `now` says, may have been otherwise at some time during the run.
    fn differs(&self, path: &Path, now: Option<Version>) -> bool {
        let marks = |version: Option<Version>| version.map(|version| (version.digest, version.stamp));
        match self.files.get(path) {
            Some(before) => marks(*before) != marks(now),
            None => now.is_none_or(|now| now.stamp.changed_since(self.started)),
        }
    }
}

/// `${stage}` and `${entry}` are a shell's variables, which commands had before these were placeholders.
fn find_placeholder(argument: &str, placeholder: &str) -> Option<usize> {
    let may_be_variable = matches!(placeholder, "{stage}" | "{entry}");
    let mut found = argument.match_indices(placeholder).map(|(at, _)| at);
    found.find(|&at| !(may_be_variable && argument[..at].ends_with('$')))
}

/// Fills in the placeholders in one pass, so that a value is never taken for one.
fn substitute(argument: &str, values: &[(&str, &OsStr)]) -> OsString {
    let (mut result, mut rest) = (OsString::new(), argument);
    while let Some((at, (name, value))) =
        values.iter().filter_map(|pair| Some((find_placeholder(rest, pair.0)?, pair))).min()
    {
        result.push(&rest[..at]);
        result.push(value);
        rest = &rest[at + name.len()..];
    }
    result.push(rest);
    result
}
