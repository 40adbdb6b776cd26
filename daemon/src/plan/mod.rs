//! From a command's arguments and its manifest to the recipe of each module.

pub mod manifest;
mod overwrite;
mod pattern;
mod recipe;
mod scan;

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
};

use manifest::Manifest;
use pattern::Pattern;
pub use recipe::{Destination, Input, Place, Recipe, Settings};
pub use scan::{Obstacles, clash};
use spvd_client::{Diagnostic, Emit, Error, Options, Project, protocol::Caller};
use spvd_queries::TargetEnv;

use crate::{diagnostic, frontend::Frontend};

const STDIN: &str = "<stdin>";

/// Knows, for any path, whether it is a module and how to build it.
pub struct Plan {
    pub caller: Arc<Caller>,
    /// The manifest that was read, if only for its front ends.
    pub manifest: Option<Place>,
    /// What the user named: the directory, the manifest or the first file.
    pub root: PathBuf,
    /// The one output, or the directory of outputs.
    pub output: Destination,
    pub reflect: Destination,
    pub depfile: Destination,
    pub jobs: Option<NonZeroUsize>,
    frontends: BTreeMap<String, Arc<Frontend>>,
    groups: Vec<Group>,
    /// The groups of each source that is named outright. A generated manifest may name thousands.
    named: BTreeMap<PathBuf, Vec<usize>>,
    patterns: Vec<(Pattern, usize)>,
}

/// Modules that are built alike.
struct Group {
    layout: Layout,
    libraries: Vec<Input>,
    settings: Settings,
}

enum Layout {
    /// These files make one module.
    Linked(Vec<Input>),
    /// Each match is named by its path under this directory.
    Mirrored(Place),
    /// Each match is named after its file.
    Flat,
}

impl Plan {
    pub fn new(project: &Project, caller: Arc<Caller>) -> Result<Self, Error> {
        let mut plan = Self::empty(project, caller);
        let directory = plan.caller.directory.clone();
        let inputs: Vec<Place> = project.inputs.iter().map(|input| Place::typed(&directory, input)).collect();
        let is_directory = |input: &Place| input.shown != Path::new("-") && input.path.is_dir();
        match &inputs[..] {
            [] => plan.add_manifest(project)?,
            [input] if is_directory(input) => plan.add_directory(project, input.clone())?,
            _ if inputs.iter().any(is_directory) => return Err(usage("a directory must be the only input")),
            _ => plan.add_files(project, inputs)?,
        }
        Ok(plan)
    }

    /// One module from IR that the caller supplies.
    pub fn memory(name: &str, options: &Options, caller: Arc<Caller>) -> Result<Self, Error> {
        let mut plan = Self::empty(&Project::default(), caller);
        plan.add_linked(vec![Input::memory(&plan.caller.directory, name)], settings(options, &Options::default())?);
        Ok(plan)
    }

    fn empty(project: &Project, caller: Arc<Caller>) -> Self {
        let typed = |path: &Option<PathBuf>| {
            path.as_ref().map_or(Destination::Nowhere, |path| Destination::typed(&caller.directory, path))
        };
        Self {
            manifest: project.manifest.as_ref().map(|path| Place::typed(&caller.directory, path)),
            root: PathBuf::new(),
            output: typed(&project.output),
            reflect: typed(&project.reflect),
            depfile: typed(&project.depfile),
            jobs: project.jobs,
            frontends: BTreeMap::new(),
            groups: Vec::new(),
            named: BTreeMap::new(),
            patterns: Vec::new(),
            caller,
        }
    }

    /// The same project with its manifest as it is now.
    pub fn reloaded(&self, project: &Project) -> Result<Self, Error> {
        let mut project = project.clone();
        project.manifest = self.manifest.as_ref().map(|manifest| manifest.shown.clone());
        Self::new(&project, self.caller.clone())
    }

    fn add_manifest(&mut self, project: &Project) -> Result<(), Error> {
        if project.output.is_some() {
            return Err(usage("-o needs an input; a manifest has its own `out-dir`"));
        }
        self.find_manifest();
        let manifest = (self.read_manifest()?)
            .ok_or_else(|| usage("no input is named, and there is no spvd.toml in this directory or above it"))?;
        self.root = self.manifest.iter().map(|manifest| &manifest.path).collect();
        self.output = Destination::File(Place::found(&self.caller.directory, manifest.out_dir));
        for manifest::Group { files, patterns, link, options } in manifest.groups {
            let libraries = link.into_iter().map(|path| self.input(Place::found(&self.caller.directory, path)));
            let (libraries, settings) = (libraries.collect(), settings(&project.options, &options)?);
            self.add_group(files, patterns, Group { layout: Layout::Flat, libraries, settings });
        }
        Ok(())
    }

    fn add_directory(&mut self, project: &Project, directory: Place) -> Result<(), Error> {
        if self.output.place().is_none() {
            return Err(usage("a directory needs -o OUTDIR"));
        }
        self.read_manifest()?;
        self.root = directory.path.clone();
        let extensions = self.frontends.keys().cloned().chain(["ll".to_owned()]).collect();
        let patterns = vec![Pattern::tree(directory.path.clone(), extensions)];
        let settings = settings(&project.options, &Options::default())?;
        self.add_group(
            Vec::new(),
            patterns,
            Group { layout: Layout::Mirrored(directory), libraries: Vec::new(), settings },
        );
        Ok(())
    }

    fn add_files(&mut self, project: &Project, files: Vec<Place>) -> Result<(), Error> {
        let settings = settings(&project.options, &Options::default())?;
        if let Some(twice) =
            files.iter().enumerate().find(|(at, file)| files[..*at].iter().any(|f| f.path == file.path))
        {
            return Err(usage(format!("{} is named twice", twice.1.shown.display())));
        }
        if files.iter().any(|file| file.path.extension().is_some_and(|extension| extension != "ll")) {
            self.find_manifest();
        }
        self.read_manifest()?;
        if self.output == Destination::Nowhere {
            self.output = match &files[0].shown {
                first if first == "-" => Destination::Stdout,
                first => Destination::typed(&self.caller.directory, &first.with_extension(extension(settings.emit))),
            };
        }
        self.root = files[0].path.clone();
        let input = |file: Place| match file.shown == Path::new("-") {
            true => Input::memory(&self.caller.directory, STDIN),
            false => self.input(file),
        };
        self.add_linked(files.into_iter().map(input).collect(), settings);
        Ok(())
    }

    fn add_linked(&mut self, sources: Vec<Input>, settings: Settings) {
        let group = Group { layout: Layout::Linked(sources), libraries: Vec::new(), settings };
        self.add_group(vec![self.root.clone()], Vec::new(), group);
    }

    fn add_group(&mut self, files: Vec<PathBuf>, patterns: Vec<Pattern>, group: Group) {
        let number = self.groups.len();
        files.into_iter().for_each(|file| self.named.entry(file).or_default().push(number));
        self.patterns.extend(patterns.into_iter().map(|pattern| (pattern, number)));
        self.groups.push(group);
    }

    fn find_manifest(&mut self) {
        let directory = &self.caller.directory;
        let nearest = || manifest::nearest(directory).map(|path| Place::found(directory, path));
        self.manifest = self.manifest.take().or_else(nearest);
    }

    /// Takes the manifest's front ends, over the one for bitcode, and gives the rest of it.
    fn read_manifest(&mut self) -> Result<Option<Manifest>, Error> {
        let mut manifest = self.manifest.as_ref().map(Manifest::read).transpose().map_err(refused)?;
        let rules = manifest.iter_mut().flat_map(|manifest| manifest.frontends.drain(..));
        for (extension, mut frontend) in [("bc".to_owned(), Frontend::llvm_dis())].into_iter().chain(rules) {
            frontend.take_environment(&self.caller);
            self.frontends.insert(extension, Arc::new(frontend));
        }
        Ok(manifest)
    }

    fn input(&self, file: Place) -> Input {
        let frontend = file.path.extension().and_then(|extension| self.frontends.get(extension.to_str()?)).cloned();
        Input::file(file, frontend)
    }

    /// Whether the plan is of files that make one module, whatever else comes to exist.
    pub fn is_single(&self) -> bool {
        matches!(self.groups[..], [Group { layout: Layout::Linked(_), .. }])
    }

    pub fn has_summaries(&self) -> bool {
        self.reflect != Destination::Nowhere || self.depfile != Destination::Nowhere
    }

    /// The modules that `file` is the source of. There is one for each group that has it.
    pub fn recipes_for(&self, file: &Path) -> impl Iterator<Item = Recipe> {
        let groups: BTreeSet<usize> = self.claims(file).collect();
        // Where outputs lie among sources, a pattern such as `*` must not find them.
        let is_summary = [&self.reflect, &self.depfile].iter().any(|summary| summary.path() == file)
            && !self.named.contains_key(file)
            && file.extension().is_none_or(|it| it != "ll" && !self.frontends.contains_key(&*it.to_string_lossy()));
        (groups.into_iter().map(|group| self.recipe(&self.groups[group], file))).filter(move |recipe| {
            self.is_single() || !is_summary && recipe.output.path().extension() != file.extension()
        })
    }

    fn recipe(&self, group: &Group, file: &Path) -> Recipe {
        let file_name = |path: &Path| PathBuf::from(path.file_name().unwrap_or_default());
        let (sources, named_after) = match &group.layout {
            Layout::Linked(sources) => (sources.clone(), file_name(file)),
            Layout::Flat => (vec![self.input(Place::found(&self.caller.directory, file.to_owned()))], file_name(file)),
            Layout::Mirrored(directory) => {
                let below = file.strip_prefix(&directory.path).unwrap_or(file);
                (vec![self.input(directory.join(below))], below.to_owned())
            }
        };
        let output = match (&group.layout, &self.output) {
            (Layout::Flat | Layout::Mirrored(_), Destination::File(directory)) => {
                Destination::File(directory.join(&named_after.with_extension(extension(group.settings.emit))))
            }
            (_, output) => output.clone(),
        };
        let name = match &sources[0] {
            Input { file: None, shown, .. } => (if shown == STDIN { "stdin" } else { shown }).to_owned(),
            _ => named_after.with_extension("").to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        };
        let libraries = group.libraries.iter().filter(|library| library.name != sources[0].name).cloned().collect();
        Recipe { name, sources, libraries, output, settings: group.settings.clone() }
    }
}

fn extension(emit: Emit) -> &'static str {
    match emit {
        Emit::Asm => "spvasm",
        Emit::C => "h",
        Emit::Rust => "rs",
        _ => "spv",
    }
}

/// The command line's options, over the manifest's.
fn settings(given: &Options, manifest: &Options) -> Result<Settings, Error> {
    let mut options = spvd_queries::Options::default();
    let name = given.target_env.as_deref().or(manifest.target_env.as_deref());
    options.target_env = name.map(target_env).transpose().map_err(Error::Usage)?;
    options.strip = given.strip || manifest.strip;
    options.debug_lines = given.debug_lines || manifest.debug_lines;
    options.preserve_bindings = given.preserve_bindings || manifest.preserve_bindings;
    let emit = given.emit.or(manifest.emit).unwrap_or_default();
    Ok(Settings { options, emit, validate: given.validate || manifest.validate })
}

fn target_env(name: &str) -> Result<TargetEnv, String> {
    let known = || TargetEnv::names().collect::<Vec<_>>().join(", ");
    name.parse().map_err(|_| format!("unknown target environment `{name}`; the known ones are {}", known()))
}

pub fn usage(reason: impl Into<String>) -> Error {
    Error::Usage(reason.into())
}

pub fn refused(diagnostic: Diagnostic) -> Error {
    Error::Refused(vec![diagnostic])
}

pub fn unreadable(path: &Path, error: &std::io::Error) -> Diagnostic {
    diagnostic::about(path, format_args!("cannot read {}: {error}", path.display()))
}
