//! From a command's arguments and its manifest to the recipe of each module.

mod group;
pub mod manifest;
pub mod naming;
mod overwrite;
mod pattern;
mod recipe;
mod scan;

use std::{
    collections::BTreeMap,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use group::{Group, HLSL_EXTENSIONS, IR_EXTENSIONS, Layout, Origin};
use manifest::Manifest;
pub use overwrite::Identity;
use pattern::Pattern;
pub use recipe::{Destination, Input, Recipe, Settings, UserPath};
pub use scan::{Obstacles, clash};
use spvd_client::{Diagnostic, Error, Options, Project, protocol::Caller};

use crate::{
    diagnostic::{self, Severity},
    frontend::Rule,
};

const STDIN: &str = "<stdin>";

/// Knows, for any path, whether it is a module and how to build it.
pub struct Plan {
    pub caller: Arc<Caller>,
    /// The manifest that was read, if only for its front ends.
    pub manifest: Option<UserPath>,
    /// What the user named: the directory, the manifest or the first file.
    pub root: PathBuf,
    /// The one output, or the directory of outputs.
    pub output: Destination,
    pub reflect: Destination,
    pub depfile: Destination,
    pub pack: Destination,
    pub jobs: Option<NonZeroUsize>,
    /// By extension.
    rules: BTreeMap<String, Arc<Rule>>,
    /// The hash of the caller's variables, for built-in front ends and for rules.
    environments: [OnceLock<u64>; 2],
    groups: Vec<Group>,
    /// The groups of each source that is named outright. A generated manifest may name thousands.
    named: BTreeMap<PathBuf, Vec<usize>>,
    patterns: Vec<(Pattern, usize)>,
}

impl Plan {
    pub fn new(project: &Project, caller: Arc<Caller>) -> Result<Self, Error> {
        let mut plan = Self::empty(project, caller);
        let directory = plan.caller.directory.clone();
        let inputs: Vec<UserPath> = project.inputs.iter().map(|input| UserPath::typed(&directory, input)).collect();
        let is_directory = |input: &UserPath| input.shown != Path::new("-") && input.path.is_dir();
        match &inputs[..] {
            [] => plan.add_manifest(project)?,
            [input] if is_directory(input) => plan.add_directory(project, input.clone())?,
            _ if inputs.iter().any(is_directory) => return Err(usage("a directory must be the only input")),
            _ => plan.add_files(project, inputs)?,
        }
        Ok(plan)
    }

    /// One module from a text that the caller supplies.
    pub fn memory(name: &str, options: &Options, caller: Arc<Caller>) -> Result<Self, Error> {
        let mut plan = Self::empty(&Project::default(), caller);
        let group = plan.group(Layout::Linked(vec![Origin::Memory(name.to_owned())]), options)?;
        plan.add_group(vec![plan.root.clone()], Vec::new(), group);
        Ok(plan)
    }

    fn empty(project: &Project, caller: Arc<Caller>) -> Self {
        let typed = |path: &Option<PathBuf>| {
            path.as_ref().map_or(Destination::Nowhere, |path| Destination::typed(&caller.directory, path))
        };
        Self {
            manifest: project.manifest.as_ref().map(|path| UserPath::typed(&caller.directory, path)),
            root: PathBuf::new(),
            output: typed(&project.output),
            reflect: typed(&project.reflect),
            depfile: typed(&project.depfile),
            pack: typed(&project.pack),
            jobs: project.jobs,
            rules: BTreeMap::new(),
            environments: Default::default(),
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
        if let Some(file) = self.manifest.as_ref().filter(|_| manifest.tables.is_empty() && self.rules.is_empty()) {
            return Err(refused(diagnostic::about(&file.shown, "the manifest has no `[[module]]`")));
        }
        let directory = self.caller.directory.clone();
        let found = |path| UserPath::found(&directory, path);
        self.root = self.manifest.iter().map(|manifest| &manifest.path).collect();
        self.output = Destination::File(found(manifest.out_dir));
        if let (Destination::Nowhere, Some(pack)) = (&self.pack, manifest.pack) {
            self.pack = Destination::File(found(pack));
        }
        for manifest::Table { files, patterns, exclude, link, options, mut axes, name } in manifest.tables {
            // A macro that the command line defines keeps that one value.
            for (name, value) in &project.options.source.defines {
                axes.entry(name.clone()).and_modify(|values| *values = vec![value.clone()]);
            }
            let group = Group::new(Layout::Listed, &project.options, &directory, &options)?;
            let name = group.name.clone().or(name);
            self.add_group(
                files,
                patterns,
                Group { libraries: link.into_iter().map(found).collect(), exclude, axes, name, ..group },
            );
        }
        Ok(())
    }

    fn add_directory(&mut self, project: &Project, directory: UserPath) -> Result<(), Error> {
        if self.output.file().is_none() {
            return Err(usage("a directory needs -o OUTDIR"));
        }
        self.read_manifest()?;
        self.root = directory.path.clone();
        let (own, advice) = match project.options.source.language {
            Some(_) => (&HLSL_EXTENSIONS[..], ""),
            None => (&IR_EXTENSIONS[..], "; for HLSL, add `-x hlsl`"),
        };
        let ruled = self.rules.keys().map(String::as_str).filter(|extension| !IR_EXTENSIONS.contains(extension));
        let extensions: Vec<String> = own.iter().copied().chain(ruled).map(str::to_owned).collect();
        let message = format!("no file here ends in .{}{advice}", extensions.join(" or ."));
        let pattern =
            Pattern::tree(directory.path.clone(), extensions, Severity::Warning.at(&directory.shown, 1, 1, message));
        let group = self.group(Layout::Mirrored(directory), &project.options)?;
        self.add_group(Vec::new(), vec![pattern], group);
        Ok(())
    }

    fn add_files(&mut self, project: &Project, files: Vec<UserPath>) -> Result<(), Error> {
        let origin = |file: &UserPath| match file.shown == Path::new("-") {
            true => Origin::Memory(STDIN.to_owned()),
            false => Origin::File(file.clone()),
        };
        let group = self.group(Layout::Linked(files.iter().map(origin).collect()), &project.options)?;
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
            let is_piped = files[0].shown == Path::new("-");
            self.output = if is_piped { Destination::Stdout } else { self.default_output(&group, &files[0]) };
        }
        self.root = files[0].path.clone();
        self.add_group(vec![self.root.clone()], Vec::new(), group);
        Ok(())
    }

    fn group(&self, layout: Layout, options: &Options) -> Result<Group, Error> {
        Group::new(layout, options, &self.caller.directory, &Options::default())
    }

    fn add_group(&mut self, files: Vec<PathBuf>, patterns: Vec<Pattern>, group: Group) {
        let number = self.groups.len();
        files.into_iter().for_each(|file| self.named.entry(file).or_default().push(number));
        self.patterns.extend(patterns.into_iter().map(|pattern| (pattern, number)));
        self.groups.push(group);
    }

    fn find_manifest(&mut self) {
        let directory = &self.caller.directory;
        let nearest = || manifest::nearest(directory).map(|path| UserPath::found(directory, path));
        self.manifest = self.manifest.take().or_else(nearest);
    }

    /// Takes the manifest's rules, and gives the rest of it.
    fn read_manifest(&mut self) -> Result<Option<Manifest>, Error> {
        let mut manifest = self.manifest.as_ref().map(Manifest::read).transpose().map_err(refused)?;
        let rules = manifest.iter_mut().flat_map(|manifest| manifest.rules.drain(..));
        for (extension, rule) in rules {
            self.rules.insert(extension, Arc::new(rule));
        }
        Ok(manifest)
    }

    /// Whether the plan is of files that make one module, whatever else comes to exist.
    pub fn is_single(&self) -> bool {
        matches!(self.groups[..], [Group { layout: Layout::Linked(_), .. }])
    }

    /// The files that are about all the modules.
    pub fn summaries(&self) -> [&Destination; 3] {
        [&self.reflect, &self.depfile, &self.pack]
    }

    pub fn has_summaries(&self) -> bool {
        self.summaries() != [&Destination::Nowhere; 3]
    }
}

pub fn usage(reason: impl Into<String>) -> Error {
    Error::Usage(reason.into())
}

pub fn refused(diagnostic: Diagnostic) -> Error {
    Error::Refused(vec![diagnostic])
}
