//! `spvd init`: looking at a folder of shaders, and writing a manifest that builds them.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
};

use spvd_client::Error;

use crate::{
    diagnostic, files,
    plan::{self, manifest::FILE_NAME, naming},
};

const OUT_DIR: &str = "build/shaders";
/// Where builds and packages put their own copies of sources.
const SKIPPED_DIRECTORIES: [&str; 3] = ["build", "target", "node_modules"];
const OWN_STAGES: [&str; 3] = ["vert", "frag", "comp"];
/// What an entry point is called, in lower case and with no `_` and no `main`.
const ENTRY_NAMES: [(&str, &[&str]); 3] = [
    ("vertex", &["vs", "vert", "vertex", "vertexshader"]),
    ("fragment", &["ps", "fs", "frag", "fragment", "pixel", "pixelshader"]),
    ("compute", &["cs", "comp", "compute", "computeshader"]),
];
const FILES: &str = r#""{input}", "-o", "{output}", "-MD", "-MF", "{depfile}""#;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Hlsl,
    /// Of a stage that only another compiler builds.
    OtherHlsl,
    Glsl,
    OpenCl,
    Ir,
}

struct Source {
    /// Under the folder.
    path: PathBuf,
    extension: String,
    kind: Kind,
    /// With their stages, if it has no `main` and marks none with `[shader]`.
    entries: BTreeSet<(String, &'static str)>,
}

pub fn run(folder: &Path) -> Result<(), Error> {
    let path = folder.join(FILE_NAME);
    let refuse = |about: &Path, reason: String| plan::refused(diagnostic::about(about, reason));
    let mut paths = BTreeSet::new();
    list(folder, Path::new(""), &mut paths).map_err(|error| plan::refused(diagnostic::unreadable(folder, &error)))?;
    let (mut sources, mut include) = (Vec::new(), BTreeSet::new());
    for file in &paths {
        let extension = file.extension().unwrap_or_default().to_string_lossy().into_owned();
        if kind(&extension, "").is_none() {
            continue;
        }
        let bytes = files::read_regular(&folder.join(file)).map(|contents| contents.bytes).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        if let Some(kind) = kind(&extension, &text) {
            include.extend(search_directories(folder, file, &paths));
            let entries = if kind == Kind::Hlsl { entries(&text) } else { BTreeSet::new() };
            sources.push(Source { path: file.clone(), extension, kind, entries });
        }
    }
    if sources.is_empty() {
        return Err(refuse(folder, "there is no HLSL, GLSL, OpenCL C or LLVM IR here".to_owned()));
    }
    let written = File::create_new(&path).and_then(|mut file| file.write_all(manifest(&sources, &include).as_bytes()));
    written.map_err(|error| refuse(&path, format!("cannot write {}: {error}", path.display())))?;
    let (shown, count) = (path.strip_prefix(".").unwrap_or(&path).display(), sources.len());
    let plural = if count == 1 { "" } else { "s" };
    let _ = writeln!(
        io::stdout(),
        "wrote {shown} for {count} file{plural}; `spvd build` or `spvd watch` there builds them"
    );
    Ok(())
}

/// A manifest is text, so it cannot name a file whose name is not.
fn list(folder: &Path, below: &Path, found: &mut BTreeSet<PathBuf>) -> io::Result<()> {
    for entry in fs::read_dir(folder.join(below))?.flatten() {
        let name = entry.file_name();
        if name.to_str().is_none_or(|name| SKIPPED_DIRECTORIES.contains(&name)) || files::is_temporary(&name) {
            continue;
        }
        if entry.file_type()?.is_dir() {
            list(folder, &below.join(name), found)?;
        } else {
            found.insert(below.join(name));
        }
    }
    Ok(())
}

fn kind(extension: &str, text: &str) -> Option<Kind> {
    let is_stage = naming::STAGE_EXTENSIONS.contains(&extension);
    Some(match extension {
        "ll" | "bc" => Kind::Ir,
        "cl" => Kind::OpenCl,
        _ if is_stage && directives(text, "version").next().is_some() => Kind::Glsl,
        _ if extension == "hlsl" || OWN_STAGES.contains(&extension) => Kind::Hlsl,
        _ if is_stage => Kind::OtherHlsl,
        _ => return None,
    })
}

/// What follows `#NAME`, on each line that has it.
fn directives<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = &'a str> {
    let lines = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim_start());
    lines.filter_map(move |line| line.strip_prefix('#')?.trim_start().strip_prefix(name))
}

/// The directories that must be searched for the headers of a source, and for theirs.
fn search_directories(folder: &Path, source: &Path, paths: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let (mut directories, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![source.to_owned()]);
    while let Some(file) = pending.pop() {
        let Ok(contents) = files::read_regular(&folder.join(&file)) else { continue };
        let text = String::from_utf8_lossy(&contents.bytes);
        for line in directives(&text, "include") {
            let Some(name) = line.split(['"', '<', '>']).nth(1).map(|name| name.replace('\\', "/")) else { continue };
            let beside = files::absolute(file.parent().unwrap_or(&file), Path::new(&name));
            let header = match paths.get(&beside) {
                Some(header) if line.contains('"') => header,
                _ => {
                    let Some(header) = paths.iter().find(|path| path.ends_with(&name)) else { continue };
                    directories
                        .extend(header.ancestors().nth(Path::new(&name).components().count()).map(Path::to_owned));
                    header
                }
            };
            pending.extend(seen.insert(header).then(|| header.clone()));
        }
    }
    directories
}

fn entries(text: &str) -> BTreeSet<(String, &'static str)> {
    let code: String = text.lines().flat_map(|line| [line.split("//").next().unwrap_or_default(), "\n"]).collect();
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let called: Vec<&str> =
        code.split('(').filter_map(|before| before.trim_end().rsplit(is_separator).next()).collect();
    if called.contains(&"main") || called.contains(&"shader") {
        return BTreeSet::new();
    }
    let entry = |name: &&str| {
        let bare = name.to_lowercase().replace('_', "").replace("main", "");
        let (stage, _) = ENTRY_NAMES.iter().find(|(_, names)| names.contains(&&*bare))?;
        Some(((*name).to_owned(), *stage))
    };
    called.iter().filter_map(entry).collect()
}

fn manifest(sources: &[Source], include: &BTreeSet<PathBuf>) -> String {
    let include = match include.is_empty() {
        true => String::new(),
        false => format!("include = {}\n", array(include.iter().map(|path| spell(&Path::new(".").join(path))))),
    };
    let mut text = format!("out-dir = {}\n", quoted(OUT_DIR));
    let mut rules = BTreeMap::new();
    for kind in sources.iter().map(|source| source.kind).collect::<BTreeSet<_>>() {
        let is_own = |source: &Source| source.kind == kind && source.entries.is_empty();
        let own: Vec<&Source> = sources.iter().filter(|source| is_own(source)).collect();
        let extensions: BTreeSet<&str> = own.iter().map(|source| &*source.extension).collect();
        if own.is_empty() {
            continue;
        }
        let base = common_directory(&own);
        let patterns = extensions.iter().map(|extension| spell(&base.join(format!("**/*.{extension}"))));
        text += &format!("\n[[module]]\nsources = {}\n", array(patterns));
        let strays =
            sources.iter().filter(|it| !is_own(it) && it.path.starts_with(base) && extensions.contains(&*it.extension));
        let mut excluded: Vec<String> = strays.map(|source| literal(&source.path)).collect();
        excluded.extend(base.as_os_str().is_empty().then(|| format!("{{{}}}/**", SKIPPED_DIRECTORIES.join(","))));
        if !excluded.is_empty() {
            text += &format!("exclude = {}\n", array(excluded));
        }
        text += match kind {
            Kind::Hlsl => "language = \"hlsl\"\n",
            Kind::OpenCl | Kind::Ir => "name = \"{dir}/{stem}.{stage}\"\n",
            Kind::OtherHlsl | Kind::Glsl => "",
        };
        text += if kind == Kind::Ir { "" } else { &include };
        rules.extend(extensions.into_iter().filter_map(|extension| Some((extension, rule(kind)?))));
    }
    for source in sources {
        let directory = spell(source.path.parent().unwrap_or(&source.path)).replace(['{', '}'], "_");
        for (entry, stage) in &source.entries {
            let name = quoted(format!("{directory}/{{stem}}.{{entry}}").trim_start_matches('/'));
            let path = array([literal(&source.path)]);
            text += &format!("\n[[module]]\nsources = {path}\nlanguage = \"hlsl\"\n{include}");
            text += &format!("entry = {}\nstage = \"{stage}\"\nname = {name}\n", quoted(entry));
        }
    }
    rules.into_iter().fold(text, |text, (extension, rule)| format!("{text}\n[frontend.{extension}]\n{rule}"))
}

fn rule(kind: Kind) -> Option<String> {
    let (program, produces) = match kind {
        Kind::Hlsl | Kind::Ir => return None,
        Kind::OtherHlsl => (r#""glslc", "-x", "hlsl", "--target-env=vulkan1.3""#, "spirv"),
        Kind::Glsl => (r#""glslc", "--target-env=vulkan1.3""#, "spirv"),
        Kind::OpenCl => (r#""clang", "-target", "spirv64", "-O2", "-S", "-emit-llvm""#, "ir"),
    };
    Some(format!("command = [{program}, {FILES}]\nproduces = \"{produces}\"\ncache = true\n"))
}

/// The deepest directory that holds them all, and whose name is no pattern.
fn common_directory<'a>(sources: &[&'a Source]) -> &'a Path {
    let holds_all = |directory: &&Path| sources.iter().all(|source| source.path.starts_with(directory));
    let mut directories =
        sources[0].path.ancestors().skip(1).filter(|directory| literal(directory) == spell(directory));
    directories.find(holds_all).unwrap_or(Path::new(""))
}

fn spell(path: &Path) -> String {
    let parts: Vec<_> = path.components().map(|part| part.as_os_str().to_string_lossy()).collect();
    let joined = parts.join("/");
    joined.strip_prefix("./").unwrap_or(&joined).to_owned()
}

/// A pattern that matches only this path.
fn literal(path: &Path) -> String {
    globset::escape(&spell(path))
}

/// TOML's basic strings have JSON's escapes.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn array(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().map(|item| quoted(&item)).collect();
    match items.join(", ") {
        line if line.len() <= 100 => format!("[{line}]"),
        _ => format!("[\n    {},\n]", items.join(",\n    ")),
    }
}
