//! `spvd build` and `spvd reflect`: one build, in this process.

use std::{
    io::{self, Write},
    mem,
    process::ExitCode,
    sync::Arc,
};

use crossbeam_channel::{Receiver, bounded, select};
use spvd_client::{
    Error, Project,
    cli::{self, Console},
    protocol::Caller,
};
use spvd_queries::{Cancellation, Pass};

use crate::{
    build::{Builder, Job, Occasion, Sources, guard::Inputs},
    cache::Cache,
    plan::{self, Destination, Plan},
    platform,
};

pub fn build(project: &Project, json: bool, print_after: Option<Pass>) -> Result<ExitCode, Error> {
    let console = Console::for_build(project, json)?;
    run(Plan::new(project, caller()?)?, project, console, print_after)
}

pub fn reflect(project: &Project) -> Result<ExitCode, Error> {
    if let Some(directory) = project.inputs.iter().find(|input| input.is_dir()) {
        let reason = "is a directory; `spvd build DIR -o OUTDIR --reflect FILE` describes many modules";
        return Err(plan::usage(format!("{} {reason}", directory.display())));
    }
    let mut plan = Plan::new(project, caller()?)?;
    (plan.output, plan.reflect) = (Destination::Nowhere, Destination::Stdout);
    run(plan, project, Console::new(false), None)
}

pub fn caller() -> Result<Arc<Caller>, Error> {
    Caller::local().map(Arc::new).map_err(|error| plan::usage(format!("cannot find the working directory: {error}")))
}

fn run(plan: Plan, project: &Project, mut console: Console, print_after: Option<Pass>) -> Result<ExitCode, Error> {
    let (detail, text) = (console.detail(), cli::read_stdin(project)?);
    let mut job = Job::new(plan, text, detail, Occasion::Once, |reply| console.hear(reply))?;
    let mut builder = Builder::new(std::env::temp_dir());
    builder.set_threads(project.jobs);
    let cancellation = Cancellation::default();
    let has_frontends = job.all().any(|input| input.frontend.is_some());
    let interrupted = if has_frontends { interruptions(cancellation.clone())? } else { crossbeam_channel::never() };
    let translated = builder.sources.runner.finished();
    while job.unreported > 0 {
        let mut first = None;
        if !job.has_work() {
            select! {
                recv(translated) -> finished => first = finished.ok(),
                recv(interrupted) -> _ => {}
            }
        }
        if cancellation.is_cancelled() {
            // Dropping the builder kills the front ends.
            return Ok(ExitCode::from(130));
        }
        for finished in first.into_iter().chain(translated.try_iter()) {
            if let Some(name) = builder.sources.accept(finished) {
                job.translated(&name, &builder.sources);
            }
        }
        job.load(&mut builder.sources);
        let (numbers, tasks): (Vec<_>, Vec<_>) = job.tasks(&builder).into_iter().unzip();
        builder.run(&tasks, &cancellation, |at, report| job.hear(numbers[at], report, |reply| console.hear(reply)));
    }
    let outcome = job.finish(&builder.sources, |reply| console.hear(reply));
    if let Some(pass) = print_after {
        print_ir(&job, &mut builder.sources, pass);
    }
    if has_frontends {
        builder.sources.runner.kill_all();
        Cache::of(&job.plan.caller).inspect(Cache::trim);
    }
    // The process is about to end, which frees everything faster.
    mem::forget((builder, job));
    Ok(console.finish(outcome))
}

/// A module whose sources are no valid IR has had its diagnostics already.
fn print_ir(job: &Job, sources: &mut Sources, pass: Pass) {
    for recipe in job.recipes() {
        sources.supply(recipe);
        if let Ok(text) = sources.texts.compiler.print_after(&sources.texts.request(recipe), pass) {
            let _ = writeln!(io::stderr(), "; {}\n{text}", recipe.name);
        }
    }
}

/// Front ends lead their own process groups, so a terminal's Ctrl-C does not reach them.
fn interruptions(cancellation: Cancellation) -> Result<Receiver<()>, Error> {
    let (interrupt, interrupted) = bounded(1);
    platform::on_termination(move || {
        cancellation.cancel();
        let _ = interrupt.try_send(());
    })?;
    Ok(interrupted)
}
