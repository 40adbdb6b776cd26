//! `--reflect` and `--depfile`: one file each about all the modules of a plan.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use spvd_client::Diagnostic;
use spvd_queries::Module;

use super::Sources;
use crate::{
    depfile, diagnostic, files,
    plan::{Destination, Plan, Recipe},
};

/// Writes the summaries that the plan asks for, and gives what is meant for standard output.
pub fn write(plan: &Plan, modules: &[(&Recipe, &Module)], sources: &Sources) -> Result<Vec<u8>, Vec<Diagnostic>> {
    let mut stdout = Vec::new();
    let mut deliver = |destination: &Destination, make: &dyn Fn() -> Result<String, String>| {
        let shown = destination.shown().to_string_lossy();
        let fault = |reason| vec![diagnostic::about(&*shown, format_args!("cannot write {shown}: {reason}"))];
        let text = || diagnostic::contain(&shown, || make().map_err(fault));
        match destination {
            Destination::Nowhere => Ok(()),
            Destination::Stdout => text().map(|text| stdout.extend(text.bytes())),
            Destination::File(file) => files::replace(&file.path, text()?.as_bytes()).map_err(|e| fault(e.to_string())),
        }
    };
    deliver(&plan.reflect, &|| reflection(plan, modules))?;
    deliver(&plan.depfile, &|| modules.iter().map(|(recipe, _)| rule(plan, recipe, sources)).collect())?;
    Ok(stdout)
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
