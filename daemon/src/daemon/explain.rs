//! `spvctl explain`: which change caused which recomputation.

use std::{fmt::Write, path::Path, time::Duration};

use spvd_client::{Error, Event};

use crate::{
    build::{Attempt, Audience, Builder},
    diagnostic, files, plan,
};

/// `wanted` is an output as seen from `directory`, or a module's name.
pub fn explain(builder: &Builder, directory: &Path, wanted: &Path) -> Result<String, Error> {
    let is_named = |attempt: &Attempt| Path::new(&attempt.recipe.name) == wanted;
    let found: Vec<_> = match builder.records.get(&(Audience::Everyone, files::absolute(directory, wanted))) {
        Some(record) => vec![record],
        None => builder.records.values().filter(|record| record.lock().last.as_ref().is_some_and(is_named)).collect(),
    };
    let mut texts: Vec<String> =
        found.iter().filter_map(|record| Some(describe(record.lock().last.as_ref()?, directory))).collect();
    if texts.is_empty() {
        return Err(plan::refused(diagnostic::about(wanted, "this daemon has built no such module")));
    }
    texts.sort();
    Ok(texts.join("\n"))
}

fn describe(attempt: &Attempt, directory: &Path) -> String {
    let recipe = &attempt.recipe;
    let mut text = recipe.name.clone();
    if let Some(output) = recipe.output.file() {
        let _ = write!(text, " -> {}", files::shorten(directory, &output.path).display());
    }
    let _ = match &attempt.event {
        Event::Built(update) => {
            let effect = if update.changed { "changed" } else { "unchanged" };
            writeln!(text, ": generation {}, {effect}, {:.1?}", update.generation, Duration::from_micros(update.micros))
        }
        _ => writeln!(text, ": failed"),
    };
    let shown = |input: &plan::Input| {
        input
            .file
            .as_ref()
            .map_or(input.typed.clone(), |file| files::shorten(directory, &file.path).display().to_string())
    };
    for (input, _) in recipe.inputs().zip(&attempt.inputs).filter(|(_, (_, is_new))| *is_new) {
        let _ = writeln!(text, "  read    {}", shown(input));
    }
    for step in &attempt.recomputed {
        let reason = match &step.causes[..] {
            [] => "for the first time".to_owned(),
            causes => format!("because of {}", causes.join(", ")),
        };
        let line = format!("  {:<7} {}, {reason}\n", step.query, step.subject);
        text += &recipe.inputs().fold(line, |line, input| line.replace(&*input.name, &shown(input)));
    }
    if attempt.recomputed.is_empty() {
        text += "  nothing was recomputed\n";
    }
    text
}
