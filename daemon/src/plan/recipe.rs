//! All that it takes to build one module.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use spvd_client::{Diagnostic, Emit, Event, Failure, Permutation};
use spvd_queries::Request;

use super::naming;
use crate::{diagnostic, files, frontend::Frontend};

/// A path, with the way that its user wrote it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UserPath {
    pub path: PathBuf,
    pub shown: PathBuf,
}

impl UserPath {
    pub fn typed(directory: &Path, typed: &Path) -> Self {
        Self { path: files::absolute(directory, typed), shown: typed.to_owned() }
    }

    pub fn found(directory: &Path, path: PathBuf) -> Self {
        Self { shown: files::shorten(directory, &path).to_owned(), path }
    }

    pub fn join(&self, below: &Path) -> Self {
        Self { path: self.path.join(below), shown: self.shown.join(below) }
    }
}

/// One text of IR, or one module that another compiler makes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// Its name in the compiler, which is the same for every caller.
    pub name: Arc<str>,
    /// Its source's name, as this caller gave it.
    pub typed: String,
    /// `None` for a text from memory.
    pub file: Option<UserPath>,
    pub frontend: Option<Arc<Frontend>>,
    /// Whether its module is known by the contents of its inputs, as one with a front end is.
    pub needs_digest: bool,
}

impl Input {
    pub fn file(file: UserPath, frontend: Option<Arc<Frontend>>) -> Self {
        let name = file.path.to_str().map_or_else(|| format!("{:?}", file.path), str::to_owned);
        Self::new(name, file.shown.to_string_lossy().into_owned(), Some(file), frontend)
    }

    pub fn memory(directory: &Path, typed: &str, frontend: Option<Arc<Frontend>>) -> Self {
        Self::new(format!("<memory {:016x}>{typed}", files::hash(directory)), typed.to_owned(), None, frontend)
    }

    fn new(mut name: String, typed: String, file: Option<UserPath>, frontend: Option<Arc<Frontend>>) -> Self {
        if let Some(frontend) = &frontend {
            // Two rules, or two sets of macros, make two texts of one file.
            name += &format!("<IR {:016x}>", files::hash(frontend));
        }
        Self { name: name.into(), typed, file, frontend, needs_digest: false }
    }

    /// Its name in this caller's diagnostics.
    fn shown(&self) -> String {
        format!("{}{}", self.typed, if self.frontend.is_some() { "<IR>" } else { "" })
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.file.as_ref().is_some_and(|file| file.path == path)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Destination {
    File(UserPath),
    Stdout,
    Nowhere,
}

impl Destination {
    pub fn typed(directory: &Path, typed: &Path) -> Self {
        if typed == "-" { Self::Stdout } else { Self::File(UserPath::typed(directory, typed)) }
    }

    pub fn file(&self) -> Option<&UserPath> {
        if let Self::File(file) = self { Some(file) } else { None }
    }

    /// Empty unless it is a file.
    pub fn path(&self) -> &Path {
        self.file().map_or(Path::new(""), |file| &file.path)
    }

    pub fn shown(&self) -> &Path {
        match self {
            Self::File(file) => &file.shown,
            Self::Stdout => Path::new("-"),
            Self::Nowhere => Path::new(""),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub options: spvd_queries::Options,
    pub emit: Emit,
    pub validate: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recipe {
    pub name: String,
    /// `name` without the permutation.
    pub shader: String,
    pub permutation: Permutation,
    /// At least one.
    pub sources: Vec<Input>,
    pub libraries: Vec<Input>,
    pub output: Destination,
    pub settings: Settings,
    /// Whether only a pattern found its source, whose name tells no stage.
    pub may_be_header: bool,
}

impl Recipe {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.sources.iter().chain(&self.libraries)
    }

    /// The inputs that are files.
    pub fn files(&self) -> impl Iterator<Item = &UserPath> {
        self.inputs().filter_map(|input| input.file.as_ref())
    }

    /// The file that stands for the module.
    pub fn source(&self) -> &Path {
        self.sources[0].file.as_ref().map_or(Path::new(&*self.sources[0].name), |file| &file.path)
    }

    /// What its output defines, if that is source code.
    pub fn symbol(&self) -> Option<String> {
        naming::symbol(&self.name, self.settings.emit)
    }

    /// Whether the two make the same module of the same files, whoever asked and however they spelled the paths.
    pub fn is_like(&self, other: &Self) -> bool {
        fn parts(input: &Input) -> impl PartialEq {
            let frontend = input.frontend.as_ref().map(|frontend| (&frontend.translator, &frontend.options));
            (input.file.as_ref().map(|file| &file.path), frontend)
        }
        (&self.settings.options, self.settings.emit) == (&other.settings.options, other.settings.emit)
            && self.inputs().map(parts).eq(other.inputs().map(parts))
    }

    pub fn request(&self) -> Request {
        let mut request = Request::new(self.sources.iter().map(|source| &*source.name));
        request.libraries = self.libraries.iter().map(|library| library.name.to_string()).collect();
        request.options = self.settings.options.clone();
        request
    }

    pub fn failure(&self, diagnostics: Vec<Diagnostic>) -> Event {
        let mut failure = Failure::default();
        (failure.module, failure.output) = (self.name.clone(), self.output.path().to_owned());
        failure.diagnostics = diagnostics;
        Event::Failed(failure)
    }

    /// The event with its paths as the caller in `directory` wrote them.
    pub fn localise(&self, mut event: Event, directory: &Path) -> Event {
        match &mut event {
            Event::Built(update) => {
                update.output = self.output.shown().to_owned();
                update.warnings.iter_mut().for_each(|warning| self.localise_diagnostic(warning, directory));
            }
            Event::Failed(failure) => {
                failure.output = self.output.shown().to_owned();
                failure.diagnostics.iter_mut().for_each(|diagnostic| self.localise_diagnostic(diagnostic, directory));
            }
            _ => {}
        }
        event
    }

    fn localise_diagnostic(&self, diagnostic: &mut Diagnostic, directory: &Path) {
        self.inputs().for_each(|input| diagnostic::rename(diagnostic, &input.name, &input.shown()));
        let files = || self.files().chain(self.output.file());
        files().for_each(|file| {
            diagnostic::rename(diagnostic, &file.path.to_string_lossy(), &file.shown.to_string_lossy());
        });
        // What is left are files that only a front end knows.
        if files().all(|file| file.shown.is_relative()) {
            diagnostic::shorten(diagnostic, directory);
        }
    }
}
