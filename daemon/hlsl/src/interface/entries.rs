//! Finds the entry points and their stages.

use std::path::Path;

use crate::{
    Options, Stage,
    adapt::Function,
    diagnostic::{Fault, Position, Result, fail},
    scopes::{Member, Scopes},
    stage::Named,
    types::Type,
};
use rustc_hash::FxHashSet;

pub(crate) const WAY_ROUND: &str = "to keep such a shader in the project, compile it with DXC or glslc through a `[frontend]` rule with `produces = \"spirv\"`";

pub(crate) struct Entry {
    /// Its index among the functions.
    pub function: usize,
    pub stage: Stage,
}

/// There are none in a library.
pub(crate) fn choose_entries(
    functions: &[Function],
    scopes: &Scopes,
    path: &Path,
    options: &Options,
) -> Result<Vec<Entry>> {
    if options.is_library {
        return Ok(Vec::new());
    }
    let candidates =
        || functions.iter().enumerate().filter(|(_, it)| it.is_defined && !it.is_method && !it.signature.is_template);
    let named = |name: &str| {
        let mut found = candidates().filter(|(_, it)| it.head.name == name);
        match (found.next(), found.next()) {
            (_, Some((_, second))) => {
                fail!(second.head.at, "an entry point cannot have overloads, and this is a second `{name}`")
            }
            (first, None) => Ok(first.map(|(index, _)| index)),
        }
    };
    let mut chosen = Vec::new();
    for name in &options.entries {
        match named(name)? {
            Some(index) if chosen.contains(&index) => {}
            Some(index) => chosen.push(index),
            None => return Err(missing(name, functions, path)),
        }
    }
    if chosen.is_empty() {
        chosen.extend(named("main")?);
    }
    if chosen.is_empty() {
        let is_wanted = |stage: Named| options.stage.is_none_or(|wanted| stage == Named::Supported(wanted));
        chosen.extend(
            candidates().filter(|(_, it)| it.head.qualifiers.stage.is_some_and(is_wanted)).map(|(index, _)| index),
        );
    }
    if chosen.is_empty() && !functions.iter().any(|function| function.head.qualifiers.is_export) {
        return Err(missing("main", functions, path));
    }
    let is_alone = chosen.len() == 1;
    let entry =
        |function: usize| Ok(Entry { function, stage: stage(&functions[function], is_alone, scopes, path, options)? });
    chosen.into_iter().map(entry).collect()
}

fn missing(name: &str, functions: &[Function], path: &Path) -> Fault {
    let has_interface = |function: &&Function| {
        let mut members =
            function.signature.parameters.iter().map(|parameter| &parameter.member).chain([&function.head]);
        function.head.qualifiers.threads.is_some() || members.any(|member| member.qualifiers.semantic.is_some())
    };
    let likely: Vec<_> =
        functions.iter().filter(has_interface).map(|function| format!("`{}`", function.head.name)).collect();
    let advice = if likely.is_empty() { String::new() } else { format!(", such as {}", likely.join(" or ")) };
    let message = format!("there is no entry point `{name}`; name one with --entry or `entry`{advice}");
    let is_header = name == "main" && likely.is_empty() && Named::from_path(path).is_none();
    Fault { is_header, ..Fault::new(Position::default(), message) }
}

fn stage(function: &Function, is_alone: bool, scopes: &Scopes, path: &Path, options: &Options) -> Result<Stage> {
    let Member { name, at, qualifiers, .. } = &function.head;
    let (given, by_name) = (options.stage.map(Named::Supported), Named::from_path(path));
    let by_outputs = || implied_stage(function, scopes).map(Named::Supported);
    let by_threads = qualifiers.threads.map(|_| Named::Supported(Stage::Compute));
    let found = match qualifiers.stage {
        Some(Named::Supported(own)) if let Some(given) = options.stage.filter(|&given| is_alone && given != own) => {
            fail!(*at, "`{name}` is marked as a {own} shader, but is being built as a {given} shader");
        }
        Some(own) => Some(own),
        None if !is_alone => by_threads.or_else(by_outputs).or(given).or(by_name),
        None if matches!(by_name, Some(Named::Unsupported(_))) => given.or(by_name),
        None => given.or(by_threads).or(by_name).or_else(by_outputs),
    };
    match (found, function.lack()) {
        (Some(Named::Supported(stage)), _) => Ok(stage),
        (Some(Named::Unsupported(stage)), _) => fail!(*at, "Clang cannot compile {stage} shaders; {WAY_ROUND}"),
        (None, Some(lack)) => Err(lack.clone()),
        (None, None) => fail!(
            *at,
            "the stage of `{name}` is not known: give --stage or `stage`, mark it as in `[shader(\"pixel\")]`, or name the file as in `a.frag.hlsl`"
        ),
    }
}

/// Only a vertex shader writes a position, and only a pixel shader a colour or a depth.
fn implied_stage(function: &Function, scopes: &Scopes) -> Option<Stage> {
    const OUTPUTS: [(&str, Stage); 3] =
        [("sv_position", Stage::Vertex), ("sv_target", Stage::Fragment), ("sv_depth", Stage::Fragment)];
    let parameters = function.signature.parameters.iter().map(|parameter| &parameter.member);
    let outputs = parameters.filter(|member| member.qualifiers.is_written());
    let (mut members, mut seen): (Vec<_>, _) = (outputs.chain([&function.head]).collect(), FxHashSet::default());
    let mut types: Vec<&Type> = members.iter().map(|member| &member.ty).collect();
    while let Some(ty) = types.pop() {
        if let Type::Struct(id) = *ty.without_arrays().0
            && seen.insert(id)
        {
            members.extend(&scopes[id].fields);
            types.extend(scopes[id].fields.iter().map(|field| &field.ty).chain(&scopes[id].bases));
        }
    }
    let mut semantics = members.iter().filter_map(|member| Some(member.qualifiers.semantic?.0.to_ascii_lowercase()));
    semantics.find_map(|semantic| Some(OUTPUTS.iter().find(|row| semantic.starts_with(row.0))?.1))
}
