//! `spvd build` and `spvd reflect`: one build, in this process.

use std::{mem, process::ExitCode, sync::Arc};

use crossbeam_channel::{Receiver, bounded, select};
use spvd_client::{
    Error, Project,
    cli::{self, Console},
    protocol::Caller,
};
use spvd_queries::Cancellation;

use crate::{
    build::{Builder, Job, Occasion},
    plan::{self, Destination, Plan},
    platform,
};

pub fn build(project: &Project, json: bool) -> Result<ExitCode, Error> {
    let console = Console::for_build(project, json)?;
    run(Plan::new(project, caller()?)?, project, console)
}

pub fn reflect(project: &Project) -> Result<ExitCode, Error> {
    if let Some(directory) = project.inputs.iter().find(|input| input.is_dir()) {
        let reason = "is a directory; `spvd build DIR -o OUTDIR --reflect FILE` describes many modules";
        return Err(plan::usage(format!("{} {reason}", directory.display())));
    }
    let mut plan = Plan::new(project, caller()?)?;
    (plan.output, plan.reflect) = (Destination::Nowhere, Destination::Stdout);
    run(plan, project, Console::new(false))
}

pub fn caller() -> Result<Arc<Caller>, Error> {
    Caller::local().map(Arc::new).map_err(|error| plan::usage(format!("cannot find the working directory: {error}")))
}

fn run(plan: Plan, project: &Project, mut console: Console) -> Result<ExitCode, Error> {
    let (detail, text) = (console.detail(), cli::read_stdin(project)?);
    let mut job = Job::new(plan, text, detail, Occasion::Once)?;
    let mut builder = Builder::new(std::env::temp_dir());
    builder.sources.runner.limit = project.jobs;
    if let Some(threads) = project.jobs {
        builder.sources.compiler.set_threads(threads);
    }
    let cancellation = Cancellation::default();
    let has_frontends = job.inputs().any(|input| input.frontend.is_some());
    let interrupted = if has_frontends { interruptions(cancellation.clone())? } else { crossbeam_channel::never() };
    let translated = builder.sources.runner.finished();
    job.load(&mut builder.sources);
    loop {
        let (numbers, tasks): (Vec<_>, Vec<_>) = job.tasks(&builder.sources).unzip();
        builder.run(&tasks, &cancellation, |at, report| job.hear(numbers[at], report, |reply| console.hear(reply)));
        if job.is_reported() {
            break;
        }
        select! {
            recv(translated) -> first => for finished in first.into_iter().chain(translated.try_iter()) {
                builder.sources.accept(finished);
            },
            // Dropping the builder kills the front ends.
            recv(interrupted) -> _ => return Ok(ExitCode::from(130)),
        }
    }
    let outcome = job.finish(&builder.sources, |reply| console.hear(reply));
    // The process is about to end, which frees everything faster.
    mem::forget((builder, job));
    Ok(console.finish(outcome))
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
