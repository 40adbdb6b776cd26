//! `--reflect`, `--depfile` and `--pack`: one file each about all the modules of a plan.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    path::Path,
};

use spvd_client::{
    Diagnostic, Update,
    pack::{Pack, Packed, Writer},
};

use super::{
    Module, Sources,
    guard::{Guard, Inputs},
};
use crate::{
    depfile, diagnostic, files,
    plan::{Destination, Plan, Recipe},
};

/// Writes the summaries that the plan asks for, and gives what is meant for standard output. The pack keeps what
/// it has of the `failed` modules.
pub fn write(
    plan: &Plan,
    modules: &[(&Recipe, &Module)],
    failed: &[&Recipe],
    inputs: &impl Inputs,
    sources: &Sources,
) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let (mut stdout, guard) = (Vec::new(), Guard::new(plan, inputs, sources));
    let mut deliver = |destination: &Destination, make: &dyn Fn() -> Result<Vec<u8>, String>| {
        let shown = destination.shown().to_string_lossy();
        let fault = |reason| vec![diagnostic::about(&*shown, format_args!("cannot write {shown}: {reason}"))];
        let bytes = || diagnostic::contain(&shown, || make().map_err(fault));
        match destination {
            Destination::Nowhere => Ok(()),
            Destination::Stdout => bytes().map(|bytes| stdout.extend(bytes)),
            Destination::File(file) => {
                guard.check(&file.path).map_err(fault)?;
                files::replace(&file.path, &bytes()?, plan.caller.umask).map_err(|error| fault(error.to_string()))
            }
        }
    };
    let rules = || modules.iter().map(|(recipe, _)| rule(plan, recipe, sources)).collect::<Result<String, _>>();
    deliver(&plan.reflect, &|| reflection(plan, modules).map(String::into_bytes))?;
    deliver(&plan.depfile, &|| rules().map(String::into_bytes))?;
    deliver(&plan.pack, &|| pack(plan.pack.path(), modules, failed).map_err(|error| error.to_string()))?;
    Ok(stdout)
}

fn pack(path: &Path, modules: &[(&Recipe, &Module)], failed: &[&Recipe]) -> io::Result<Vec<u8>> {
    let old = (!failed.is_empty() && path.is_file()).then(|| Pack::open(path).ok()).flatten();
    let kept: Vec<_> = failed.iter().filter_map(|recipe| old.as_ref()?.load(&recipe.name, &[]).ok()).collect();
    let mut writer = Writer::default();
    for Update { module, shader, permutation, digest, words, reflection, .. } in &kept {
        let (digest, reflection) = (digest.clone().unwrap_or_default(), reflection.clone());
        writer.add(module, Packed { shader, permutation, digest, words, reflection })?;
    }
    for (Recipe { name, shader, permutation, .. }, module) in modules {
        let (digest, words, reflection) = (module.digest().to_hex(), module.words(), module.reflection());
        writer.add(name, Packed { shader, permutation, digest, words, reflection })?;
    }
    writer.finish()
}

fn reflection(plan: &Plan, modules: &[(&Recipe, &Module)]) -> Result<String, String> {
    let (mut all, mut shared) = (BTreeMap::new(), BTreeSet::new());
    for (recipe, module) in modules {
        if all.insert(recipe.name.clone(), module.reflection()).is_some() {
            shared.insert(&recipe.name);
        }
    }
    // Modules in different forms can share a name. No name begins with `./`.
    for (recipe, module) in modules.iter().filter(|(recipe, _)| shared.contains(&recipe.name)) {
        let file = recipe.output.path().file_name().unwrap_or_default();
        all.insert(format!("./{}", file.display()), module.reflection());
    }
    let json = match all.values().next() {
        Some(only) if plan.is_single() => serde_json::to_string_pretty(only),
        _ => serde_json::to_string_pretty(&all),
    };
    json.map(|json| json + "\n").map_err(|error| error.to_string())
}

fn rule(plan: &Plan, recipe: &Recipe, sources: &Sources) -> Result<String, String> {
    let (named, mut headers) = sources.prerequisites(plan, recipe);
    let named: Vec<&Path> = named.iter().map(|file| file.shown.as_path()).collect();
    if named.iter().all(|path| path.is_relative()) {
        headers.iter_mut().for_each(|path| *path = files::shorten(&plan.caller.directory, path));
    }
    depfile::rule(recipe.output.shown(), &named, &headers)
}
