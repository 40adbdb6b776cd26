//! Modules that are built alike, and the recipe of each.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use spvd_client::{Emit, Error, Language, Options, Permutation, SourceOptions};
use spvd_queries::TargetEnv;

use super::{
    Destination, Input, Plan, Recipe, STDIN, Settings, UserPath,
    naming::{self, Facts, Template},
    pattern::Exclusions,
    usage,
};
use crate::{
    files,
    frontend::{Frontend, Produces, Purpose, Role, Translator},
};

/// The extensions that a directory gives with `-x hlsl`.
pub const HLSL_EXTENSIONS: [&str; 4] = ["hlsl", "vert", "frag", "comp"];
/// No front end is needed for these, whatever the language.
pub const IR_EXTENSIONS: [&str; 2] = ["ll", "bc"];

pub struct Group {
    pub layout: Layout,
    pub exclude: Exclusions,
    pub libraries: Vec<UserPath>,
    pub settings: Settings,
    /// With absolute paths.
    pub source: SourceOptions,
    /// The values that each macro takes in turn.
    pub axes: BTreeMap<String, Vec<String>>,
    pub name: Option<Template>,
}

pub enum Layout {
    /// These make one module.
    Linked(Vec<Origin>),
    /// Each file under this directory is a module.
    Mirrored(UserPath),
    /// Each file that a manifest's table names or matches is a module.
    Listed,
}

#[derive(Clone)]
pub enum Origin {
    File(UserPath),
    /// With the name that the caller gave it.
    Memory(String),
}

/// A group's hold on a file.
#[derive(Clone, Copy)]
pub struct Claim<'a> {
    pub group: usize,
    /// The file's path under the directory of the pattern that matched it.
    pub below: &'a Path,
}

impl Group {
    /// The command line's options, whose paths start at `directory`, go over the manifest's.
    pub fn new(layout: Layout, given: &Options, directory: &Path, manifest: &Options) -> Result<Self, Error> {
        let mut options = spvd_queries::Options::default();
        let name = given.target_env.as_deref().or(manifest.target_env.as_deref());
        options.target_env = name.map(target_env).transpose().map_err(Error::Usage)?;
        options.strip = given.strip || manifest.strip;
        options.debug_lines = given.debug_lines || manifest.debug_lines;
        options.preserve_bindings = given.preserve_bindings || manifest.preserve_bindings;
        options.debug_info = given.debug_info || manifest.debug_info;
        options.fast_math = given.fast_math || manifest.fast_math;
        options.report_panics = given.report_panics || manifest.report_panics;
        let mut lists = manifest.spirv_ext.iter().chain(&given.spirv_ext);
        lists.try_for_each(|list| options.extensions.apply(list)).map_err(|error| usage(error.to_string()))?;
        let emit = given.emit.or(manifest.emit).unwrap_or_default();
        let settings = Settings { options, emit, validate: given.validate || manifest.validate };

        let name = given.name.as_ref().map(|name| Template::parse(name, |_| false)).transpose();
        let name = name.map_err(|reason| usage(format!("--name: {reason}")))?;

        let (given, mut source) = (&given.source, manifest.source.clone());
        given.defines.iter().try_for_each(|(name, value)| check_macro(name, value)).map_err(usage)?;
        (source.language, source.stage) = (given.language.or(source.language), given.stage.or(source.stage));
        if !given.entries.is_empty() {
            source.entries.clone_from(&given.entries);
        }
        source.defines.extend(given.defines.clone());
        source.include.splice(..0, given.include.iter().map(|path| files::absolute(directory, path)));
        source.register_shift.extend(&given.register_shift);
        source.hlsl_layout = given.hlsl_layout.or(source.hlsl_layout);
        source.hlsl_16bit_types |= given.hlsl_16bit_types;
        Ok(Self {
            layout,
            exclude: Exclusions::default(),
            libraries: Vec::new(),
            settings,
            source,
            axes: BTreeMap::new(),
            name,
        })
    }

    /// Every combination of the axes' values. With no axes, there is one, which is empty.
    fn permutations(&self) -> Vec<Permutation> {
        let mut all = vec![Permutation::new()];
        for (name, values) in &self.axes {
            let with = |partial: &Permutation, value: &String| {
                partial.clone().into_iter().chain([(name.clone(), value.clone())]).collect()
            };
            all = all.iter().flat_map(|partial| values.iter().map(|value| with(partial, value))).collect();
        }
        all
    }
}

impl Plan {
    /// The modules that `file` is the source of: one for each permutation in each group that has it.
    pub fn recipes_for(&self, file: &Path) -> Vec<Recipe> {
        let mut claims: Vec<Claim> = self.claims(file).collect();
        claims.sort_by_key(|claim| claim.group);
        claims.dedup_by_key(|claim| claim.group);
        // Where outputs lie among sources, a pattern such as `*` must not find them.
        let is_source_kind = |extension: &str| IR_EXTENSIONS.contains(&extension) || self.rules.contains_key(extension);
        let is_summary = self.summaries().iter().any(|summary| summary.path() == file)
            && !self.named.contains_key(file)
            && file.extension().is_none_or(|it| it != "hlsl" && !is_source_kind(&it.to_string_lossy()));
        let is_output = |claim: &Claim| {
            is_summary || file.extension() == Some(extension(self.groups[claim.group].settings.emit).as_ref())
        };
        let mut recipes = Vec::new();
        for claim in claims.iter().filter(|claim| self.is_single() || !is_output(claim)) {
            let group = &self.groups[claim.group];
            let rivals: Vec<&Group> = (claims.iter().filter(|other| other.group != claim.group))
                .map(|other| &self.groups[other.group])
                .filter(|other| other.settings.emit == group.settings.emit && other.name.is_none())
                .collect();
            let recipe = |permutation| self.recipe(group, file, claim.below, &rivals, permutation);
            recipes.extend(group.permutations().into_iter().map(recipe));
        }
        recipes
    }

    /// `rivals` are the other groups that would give the file's module the same name.
    fn recipe(&self, group: &Group, file: &Path, below: &Path, rivals: &[&Group], permutation: Permutation) -> Recipe {
        let origins = match &group.layout {
            Layout::Linked(origins) => origins.clone(),
            Layout::Mirrored(directory) => vec![Origin::File(directory.join(below))],
            Layout::Listed => vec![Origin::File(UserPath::found(&self.caller.directory, file.to_owned()))],
        };
        let input =
            |(at, origin)| self.input(origin, group, &permutation, if at == 0 { Role::First } else { Role::Further });
        let mut sources: Vec<Input> = origins.into_iter().enumerate().map(input).collect();
        let libraries = group.libraries.iter().filter(|library| library.path != file);
        let mut libraries: Vec<Input> = libraries
            .map(|library| self.input(Origin::File(library.clone()), group, &permutation, Role::Library))
            .collect();
        if sources.iter().chain(&libraries).any(|input| input.frontend.is_some()) {
            sources.iter_mut().chain(&mut libraries).for_each(|input| input.needs_digest = true);
        }

        let [named, shader] = [&permutation, &Permutation::new()].map(|it| name(group, &sources[0], below, rivals, it));
        let file_name = named.with_added_extension(extension(group.settings.emit));
        let output = match (&group.layout, &self.output) {
            (Layout::Listed | Layout::Mirrored(_), Destination::File(directory)) => {
                Destination::File(directory.join(&file_name))
            }
            (_, output) => output.clone(),
        };
        let [name, shader] = [named, shader].map(|name| naming::as_text(name.as_os_str()));
        let is_built_in = sources[0].frontend.as_ref().is_some_and(|frontend| frontend.translator.rule().is_none());
        let may_be_header = is_built_in && !self.named.contains_key(file) && naming::split(file).1.is_empty();
        Recipe {
            may_be_header,
            name,
            shader,
            permutation,
            sources,
            libraries,
            output,
            settings: group.settings.clone(),
        }
    }

    /// Where a module goes if no output is named: beside its first file.
    pub(super) fn default_output(&self, group: &Group, first: &UserPath) -> Destination {
        let input = self.input(Origin::File(first.clone()), group, &Permutation::new(), Role::First);
        let file_name = Path::new(first.shown.file_name().unwrap_or_default());
        let name = name(group, &input, file_name, &[], &Permutation::new());
        let output = first.shown.with_file_name(name).with_added_extension(extension(group.settings.emit));
        Destination::typed(&self.caller.directory, &output)
    }

    fn input(&self, origin: Origin, group: &Group, permutation: &Permutation, role: Role) -> Input {
        let extension = match &origin {
            Origin::File(file) => file.path.extension().unwrap_or_default().to_string_lossy(),
            Origin::Memory(_) => "".into(),
        };
        let own_rule = self.rules.get(&*extension);
        let is_hlsl = extension == "hlsl"
            || group.source.language == Some(Language::Hlsl)
                && (HLSL_EXTENSIONS.contains(&&*extension)
                    || own_rule.is_none() && !IR_EXTENSIONS.contains(&&*extension));
        let translator = match if is_hlsl { self.rules.get("hlsl") } else { own_rule } {
            Some(rule) => Some(Translator::Rule(rule.clone())),
            None if let Origin::File(file) = &origin
                && let Some(cargo) = Translator::for_crate(&file.path, &group.settings.options) =>
            {
                Some(cargo)
            }
            None => is_hlsl.then_some(Translator::Hlsl(Purpose::new(&group.settings.options, role))),
        };
        let frontend = translator.map(|translator| {
            let mut options = group.source.clone();
            options.defines.extend(permutation.clone());
            options.language = None;
            if role != Role::First {
                (options.stage, options.entries) = (None, Vec::new());
            }
            if !is_hlsl {
                (options.register_shift, options.hlsl_layout, options.hlsl_16bit_types) = Default::default();
            }
            let known = &self.environments[usize::from(!matches!(translator, Translator::Hlsl(_)))];
            let environment = *known.get_or_init(|| translator.environment(&self.caller));
            Arc::new(Frontend { translator, options, environment })
        });
        match origin {
            Origin::File(file) => Input::file(file, frontend),
            Origin::Memory(shown) => Input::memory(&self.caller.directory, &shown, frontend),
        }
    }
}

/// A module's name, which is its output's path under the directory of outputs, less the extension.
fn name(group: &Group, source: &Input, below: &Path, rivals: &[&Group], permutation: &Permutation) -> PathBuf {
    let typed = source.typed.replace(STDIN, "stdin");
    if source.file.is_none() && group.name.is_none() {
        return typed.into();
    }
    let below = if source.file.is_some() { below } else { Path::new(&typed) };
    let translator = source.frontend.as_ref().map(|frontend| &frontend.translator);
    // A crate is named after its directory.
    let directory = source.file.as_ref().and_then(|file| Some(Path::new(file.path.parent()?.file_name()?)));
    let directory = below.parent().filter(|parent| parent.file_name().is_some()).or(directory);
    let of_crate =
        directory.filter(|_| matches!(translator, Some(Translator::Cargo(_)))).map(|it| it.with_added_extension("rs"));
    let below = of_crate.as_deref().unwrap_or(below);
    let is_shader_source = translator.is_some_and(|it| it.rule().is_none() || it.produces() == Produces::Spirv);
    let is_varied = !group.axes.is_empty() || group.source.language.is_some() || !group.source.entries.is_empty();
    if group.name.is_none() && !is_shader_source && !is_varied {
        let is_flat = matches!(group.layout, Layout::Listed);
        return Path::new(if is_flat { below.file_name().unwrap_or_default() } else { below.as_os_str() })
            .with_extension("");
    }
    // By default, a table's stage and entry points show only where they tell its modules from another table's.
    let has_rival_entries = rivals.iter().any(|rival| rival.source.entries != group.source.entries);
    let has_rival_stage = !has_rival_entries && rivals.iter().any(|rival| rival.source.stage != group.source.stage);
    let entry = match &group.source.entries[..] {
        _ if group.name.is_none() && !has_rival_entries => String::new(),
        [] => "main".to_owned(),
        entries => entries.join("+"),
    };
    let (stem, mut stage) = naming::split(below);
    if stage.is_empty() && (group.name.is_some() || has_rival_stage) {
        stage = naming::stage_extension(group.source.stage);
    }
    let facts = Facts { dir: below.parent().unwrap_or(below), stem, stage, entry: &entry, permutation };
    group.name.as_ref().unwrap_or(&naming::DEFAULT).fill(facts).into()
}

fn extension(emit: Emit) -> &'static str {
    match emit {
        Emit::Asm => "spvasm",
        Emit::C => "h",
        Emit::Rust => "rs",
        _ => "spv",
    }
}

pub fn target_env(name: &str) -> Result<TargetEnv, String> {
    name.parse().map_err(|error: spvd_queries::UnknownTargetEnv| error.to_string())
}

/// A macro becomes one line of source or one argument, and must not be able to become more.
pub fn check_macro(name: &str, value: &str) -> Result<(), String> {
    let identifier = name.split_once('(').filter(|_| name.ends_with(')')).map_or(name, |(before, _)| before);
    let is_identifier = identifier.starts_with(|first: char| !first.is_ascii_digit())
        && identifier.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if !is_identifier || name.contains(char::is_control) {
        return Err(format!("{name:?} is not the name of a macro"));
    }
    if value.contains(['\n', '\r', '\0']) {
        return Err(format!("the value of the macro `{name}` has more than one line"));
    }
    Ok(())
}
