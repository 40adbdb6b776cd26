//! The codegen units of a crate and of all that it depends on, and those of them that make a module.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rustc_hash::FxHashMap;

use crate::{
    Error, Fault, Frame,
    cargo::Report,
    describe::Entry,
    ir::{self, ENTRY, Role, VARIABLE},
    probe, rustc, trace,
};

/// Starts each of the linked files, which are kept as one text. The file's name follows.
const HEADING: &str = "; ModuleID = ";

pub struct Program {
    /// In an order that depends only on their names.
    units: Vec<Unit>,
}

pub(crate) struct Unit {
    /// Of its crate.
    metadata: PathBuf,
    pub text: String,
}

impl Program {
    pub fn read(report: &Report) -> Result<Self, Error> {
        let mut units = Vec::new();
        for metadata in report.artifacts.iter().filter_map(|artifact| artifact.metadata()) {
            let read = || {
                let files = fs::read_dir(rustc::ir_directory(metadata))?.map(|file| file.map(|file| file.path()));
                let is_ir = |path: &std::io::Result<PathBuf>| {
                    path.as_ref().map_or(true, |path| path.extension().is_some_and(|it| it == "ll"))
                };
                files.filter(is_ir).map(|path| fs::read_to_string(path?)).collect::<std::io::Result<Vec<String>>>()
            };
            let mut texts =
                read().map_err(|error| format!("cannot read the IR beside {}: {error}", metadata.display()))?;
            // Each starts with its name.
            texts.sort_unstable();
            units.extend(texts.into_iter().map(|text| Unit { metadata: metadata.to_owned(), text }));
        }
        Ok(Self { units })
    }

    /// The metadata of each crate that has entry points, with the paths of their functions.
    pub(crate) fn entry_paths(&self) -> Vec<(&Path, Vec<String>)> {
        let finder = memchr::memmem::Finder::new(ENTRY);
        let paths_in = |unit: &Unit| {
            let symbols = finder.find_iter(unit.text.as_bytes()).filter(|&at| unit.text[..at].ends_with("@\""));
            symbols
                .filter_map(|at| unit.text[at + ENTRY.len()..].split('"').next())
                .map(|path| ir::unquote(path).into_owned())
                .collect::<Vec<_>>()
        };
        let crates = self.units.chunk_by(|a, b| a.metadata == b.metadata);
        let found = crates.map(|units| (&*units[0].metadata, units.iter().flat_map(paths_in).collect::<Vec<_>>()));
        found.filter(|(_, paths)| !paths.is_empty()).collect()
    }

    pub fn has_entry_points(&self) -> bool {
        !self.entry_paths().is_empty()
    }

    /// The files for the entry points that are `wanted`, or for all if none is. [`probe`] has run in `directory`.
    ///
    /// If `sources_root` is given, the debug information gets the text of the sources under it.
    pub fn link(&self, directory: &Path, wanted: &[String], sources_root: Option<&Path>) -> Result<String, Error> {
        let mut replacements = FxHashMap::default();
        for entry in choose(probe::read(directory)?, wanted)? {
            for variable in entry.variables()? {
                let section = ir::quote(variable.section.as_bytes());
                let symbol = ir::quote(format!("{VARIABLE}{} {}", entry.path, variable.number).as_bytes());
                replacements.insert(symbol, format!("external global {}, section {section}", variable.ty));
            }
            let section = ir::quote(entry.description.to_section().as_bytes());
            replacements.insert(ir::quote(format!("{ENTRY}{}", entry.path).as_bytes()), format!(" section {section}"));
        }
        let units = self.needed(replacements.keys().map(String::as_str));
        let mut linked = String::with_capacity(units.iter().map(|unit| unit.text.len() + 4096).sum());
        // rustc declares it with two types, and nothing unwinds.
        let is_personality = |line: &str| line.starts_with("declare ") && line.contains(" @rust_eh_personality(");
        for line in units.into_iter().flat_map(|unit| ir::lines(&unit.text)).filter(|line| !is_personality(line)) {
            match ir::item(line).and_then(|(role, symbol)| Some((role, symbol, replacements.get(symbol)?))) {
                Some((Role::Declares, symbol, declaration)) => linked.extend(["@", symbol, " = ", declaration, "\n"]),
                Some((_, _, section)) => {
                    let end =
                        [" personality ", " !", " {"].iter().find_map(|next| line.find(next)).unwrap_or(line.len());
                    linked.extend([&line[..end], section, &line[end..]]);
                }
                None => {
                    linked += &sources_root
                        .and_then(|root| with_source(line, root))
                        .map_or(line.into(), std::borrow::Cow::from)
                }
            }
        }
        Ok(linked)
    }

    /// The units that define `roots`, and those that they need in turn, as a linker takes them from an archive.
    fn needed<'a>(&'a self, roots: impl Iterator<Item = &'a str>) -> Vec<&'a Unit> {
        let (mut homes, mut imports) = (FxHashMap::default(), vec![Vec::new(); self.units.len()]);
        for (position, unit) in self.units.iter().enumerate() {
            for (role, symbol) in ir::lines(&unit.text).filter_map(ir::item) {
                match role {
                    Role::Declares => imports[position].push(symbol),
                    Role::Defines => _ = homes.entry(symbol).or_insert(position),
                    Role::Hides => {}
                }
            }
        }
        let (mut is_needed, mut pending): (_, Vec<&str>) = (vec![false; self.units.len()], roots.collect());
        while let Some(symbol) = pending.pop() {
            if let Some(&home) = homes.get(symbol) {
                is_needed[home] = true;
                pending.append(&mut imports[home]);
            }
        }
        self.units.iter().zip(is_needed).filter_map(|(unit, is_needed)| is_needed.then_some(unit)).collect()
    }

    /// The calls that lead to a fault, from the fault's own place out to an entry point. It needs debug information.
    pub fn frames(&self, directory: &Path, fault: &Fault) -> Vec<Frame> {
        let mut frames = trace::frames(&self.needed(fault.entries.iter().map(String::as_str)), fault);
        // The debug information puts an entry point's wrapper in the library's macro.
        let is_at_fault = |entry: &Entry| ir::quote(format!("{ENTRY}{}", entry.path).as_bytes()) == fault.symbol;
        let entry = probe::read(directory).into_iter().flatten().find(is_at_fault);
        frames.extend(entry.map(|entry| Frame { function: ENTRY.trim_end().into(), place: entry.place }));
        frames
    }
}

fn choose(mut entries: Vec<Entry>, wanted: &[String]) -> Result<Vec<Entry>, Error> {
    if let Some(missing) = wanted.iter().find(|name| entries.iter().all(|entry| entry.description.name != **name)) {
        let mut names: Vec<_> = entries.iter().map(|entry| format!("`{}`", entry.description.name)).collect();
        names.sort();
        return Err(format!("there is no entry point `{missing}`; the crate has {}", names.join(", ")).into());
    }
    entries.retain(|entry| wanted.is_empty() || wanted.contains(&entry.description.name));
    entries.sort_by(|a, b| a.path.cmp(&b.path));
    let mut taken = FxHashMap::default();
    for Entry { path, description, place, .. } in &entries {
        if let Some(other) = taken.insert((&description.name, description.stage), path) {
            let message =
                format!("`{other}` is an entry point of the same stage and name; give one an `entry_point_name`");
            return Err(Error { place: Some(place.clone()), message });
        }
    }
    Ok(entries)
}

/// A `!DIFile` of the workspace, with its text. Stable rustc embeds none.
fn with_source(line: &str, root: &Path) -> Option<String> {
    let name = line.strip_prefix('!')?.split_once(" = !DIFile(filename: ")?.1.split('"').nth(1)?;
    let text = fs::read(root.join(Some(Path::new(&*ir::unquote(name))).filter(|path| path.is_relative())?)).ok()?;
    Some(format!("{}, source: {})\n", line.trim_end().strip_suffix(')')?, ir::quote(&text)))
}

/// The name and the text of each file in what [`Program::link`] gives.
pub fn files_of(linked: &[u8]) -> Vec<(&str, &[u8])> {
    let is_line_start = |&at: &usize| at == 0 || linked[at - 1] == b'\n';
    let starts: Vec<usize> =
        memchr::memmem::find_iter(linked, HEADING).filter(is_line_start).chain([linked.len()]).collect();
    let file = |&[start, end]: &[usize; 2]| {
        let name = linked[start..end].split(|&byte| byte == b'\'').nth(1).and_then(|name| str::from_utf8(name).ok());
        (name.unwrap_or(""), &linked[start..end])
    };
    starts.array_windows().map(file).collect()
}
