//! The tiny crate that tells what entry points take. `spvd-std`'s module `entry` has the other half.

use std::{collections::BTreeSet, ffi::OsString, fs, io, path::Path, process::Command};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use spvd_interface::EntryPoint;

use crate::{
    Error, Place, Program,
    cargo::Report,
    debug_info::Nodes,
    describe::Entry,
    ir::{self, Role},
    layout::Layout,
};

/// In the build's directory.
const SOURCE: &str = "probe.rs";
const OUTPUT: &str = "probe.ll";

/// Writes the crate, and completes the `rustc` command that compiles it.
pub fn configure(rustc: &mut Command, directory: &Path, report: &Report, program: &Program) -> io::Result<()> {
    let option = |start: &str, path: &Path| [OsString::from(start), path.into()].join("".as_ref() as &std::ffi::OsStr);
    let mut source = String::from("#![no_std]\nuse spirv_std::__private::{Entry, Probe, id};\n");
    for (number, (metadata, paths)) in program.entry_paths().into_iter().enumerate() {
        rustc.arg(option(&format!("--extern=crate_{number}="), metadata));
        source += &format!("extern crate crate_{number};\n#[no_mangle]\npub fn probe_{number}() {{\n");
        source.extend(paths.iter().map(|path| format!("    <Entry<{{ id({path:?}) }}> as Probe<_>>::describe();\n")));
        source += "}\n";
    }
    let library =
        report.artifacts.iter().filter(|artifact| artifact.is_library()).find_map(|library| library.metadata());
    let directories: BTreeSet<&Path> =
        report.artifacts.iter().flat_map(|it| &it.filenames).filter_map(|it| it.parent()).collect();
    rustc.args(library.map(|metadata| option("--extern=spirv_std=", metadata)));
    rustc.args(directories.into_iter().map(|directory| option("-Ldependency=", directory)));
    rustc.args([
        "--edition=2021",
        "--crate-type=lib",
        "-Cpanic=abort",
        "-Cdebuginfo=2",
        "-Ccodegen-units=1",
        "-Cno-prepopulate-passes",
    ]);
    rustc
        .arg(option("--emit=llvm-ir=", &directory.join(OUTPUT)))
        .arg(option("--out-dir=", directory))
        .arg(directory.join(SOURCE));
    fs::write(directory.join(SOURCE), source)
}

#[derive(Deserialize)]
struct Head {
    entry: EntryPoint,
    place: Place,
}

/// Each entry point has a call of `note` for itself, and then one for each parameter.
pub(crate) fn read(directory: &Path) -> Result<Vec<Entry>, Error> {
    let text = fs::read_to_string(directory.join(OUTPUT))
        .map_err(|error| format!("cannot read the types of the entry points: {error}"))?;
    let nodes = Nodes::new(&text);
    let items = ir::lines(&text)
        .filter_map(|line| ir::item(line).filter(|item| item.0 != Role::Declares).map(|item| (item.1, line)));
    let items: FxHashMap<&str, &str> = items.collect();
    let mut entries: Vec<Entry> = Vec::new();
    for line in ir::lines(&text).filter(|line| line.starts_with("  call ")) {
        let mut named = ir::globals(line).map(|name| items.get(name).copied());
        let (Some(Some(callee)), Some(Some(about))) = (named.next(), named.next()) else { continue };
        let note = ir::attachment(callee).and_then(|reference| nodes.get(reference));
        let ty = note.and_then(|note| note.children("templateParams").next()?.child("type"));
        let (Some(ty), Some(about)) = (ty, about.split('"').nth(1).map(ir::unquote)) else { continue };
        let mismatch = |error| format!("this `spvd-std` is not of the same release as spvd: {error}");
        match entries.last_mut().filter(|_| about.starts_with('{')) {
            Some(entry) => {
                entry.parameters.push((serde_json::from_str(&about).map_err(mismatch)?, Layout::of_pointee(ty)))
            }
            None => {
                let (path, head) = about.split_once(' ').unwrap_or_default();
                let Head { entry: mut description, place } = serde_json::from_str(head).map_err(mismatch)?;
                if description.name.is_empty() {
                    description.name = path.split_once("::").map_or(path, |(_, within)| within).replace("r#", "");
                }
                entries.push(Entry { path: path.to_owned(), description, place, parameters: Vec::new() });
            }
        }
    }
    Ok(entries)
}
