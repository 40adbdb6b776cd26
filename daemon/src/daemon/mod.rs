//! The daemon: one loop that owns all state, and builds on its own thread so that a save crosses only one other.

mod explain;
mod hub;
mod printer;
mod requests;
mod server;
mod start;
mod tidy;

use std::{
    collections::VecDeque,
    fs::File,
    num::NonZeroUsize,
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, select};
use hub::{Hub, WatchId};
use parking_lot::Mutex;
use server::{Client, Message};
use spvd_client::Status;
pub use start::{ServeArguments, serve, watch};
use tidy::Housekeeping;

use crate::{
    build::{Builder, Job, Meter, Report, Task},
    frontend::Finished,
    watch::{Alarm, Trigger},
};

/// How long a batch of builds goes on once other work is waiting. It always finishes one module.
const TURN: Duration = Duration::from_millis(10);
/// An explicit build with no more modules left than this takes no turns.
const FEW_MODULES: usize = 4;

struct Daemon {
    builder: Builder,
    hub: Hub,
    alarm: Arc<Alarm>,
    messages: Receiver<Message>,
    /// Builds whose inputs are not read yet.
    queued: VecDeque<Order>,
    running: Vec<Order>,
    awaiting_first_round: Vec<(WatchId, Client)>,
    watches_made: WatchId,
    /// Of the watched builds since there were last none to do.
    meter: Option<Meter>,
    status: Arc<Mutex<Status>>,
    log: Option<Arc<File>>,
    /// The number of threads for work that names none.
    threads: Option<NonZeroUsize>,
    idle_timeout: Option<Duration>,
    last_wanted: Instant,
    housekeeping: Housekeeping,
}

/// A client's explicit build.
struct Order {
    job: Job,
    client: Client,
}

impl Daemon {
    /// Runs until it is told to stop, or has been idle for too long.
    fn run(&mut self, woken: &Receiver<()>) {
        let (translations, messages) = (self.builder.sources.runner.finished(), self.messages.clone());
        while !self.alarm.is_stopping() {
            // Taking no more than are there leaves time for building, however fast they come.
            translations.try_iter().take(translations.len()).for_each(|finished| self.accept(finished));
            messages.try_iter().take(messages.len()).for_each(|message| self.receive(message));
            self.build_ordered(|job| job.unreported <= FEW_MODULES);
            self.build_watched();
            self.build_ordered(|job| job.unreported > FEW_MODULES);
            self.tidy(|| woken.is_empty() && messages.is_empty());
            let (idle_deadline, now) = (self.idle_deadline(), self.has_ordered_work().then(Instant::now));
            let deadline =
                self.hub.watches().filter_map(|watch| watch.deadline()).chain(idle_deadline).chain(now).min();
            select! {
                recv(woken) -> _ => {}
                recv(messages) -> message => message.into_iter().for_each(|message| self.receive(message)),
                recv(translations) -> finished => finished.into_iter().for_each(|finished| self.accept(finished)),
                recv(deadline.map_or_else(crossbeam_channel::never, crossbeam_channel::at)) -> _ => {
                    if idle_deadline.is_some() {
                        tracing::info!("idle");
                        self.alarm.stop();
                    }
                }
            }
        }
    }

    fn idle_deadline(&self) -> Option<Instant> {
        let is_idle = self.hub.watches.is_empty() && self.hub.subscribers.is_empty() && self.orders().next().is_none();
        self.last_wanted.checked_add(self.idle_timeout.filter(|_| is_idle)?)
    }

    fn orders(&self) -> impl Iterator<Item = &Order> {
        self.running.iter().chain(&self.queued)
    }

    fn has_ordered_work(&self) -> bool {
        self.running.iter().any(|order| order.job.has_work() || order.job.unreported == 0)
            || self.queued.iter().any(|order| self.may_admit(order))
    }

    fn accept(&mut self, finished: Finished) {
        if let Some(name) = self.builder.sources.accept(finished) {
            self.hub.watches.values_mut().for_each(|entry| entry.watch.translated(&name, &self.builder.sources));
            self.running.iter_mut().for_each(|order| order.job.translated(&name, &self.builder.sources));
        }
    }

    /// Builds one batch for the watches.
    fn build_watched(&mut self) {
        let (mut owners, mut tasks, mut jobs) = (Vec::new(), Vec::new(), None);
        for (id, entry) in &mut self.hub.watches {
            entry.watch.catch_up(&mut self.builder);
            self.builder.sources.runner.dispatch();
            for task in entry.watch.tasks(&self.builder) {
                jobs = jobs.or(entry.watch.plan.jobs);
                owners.push(*id);
                tasks.push(task);
            }
        }
        self.publish_status();
        self.hub.announce_notices(&self.builder.sources);
        let backlog = self.hub.watches().map(|watch| watch.backlog()).sum();
        self.meter = (backlog > 0).then(|| self.meter.take().unwrap_or_else(|| Meter::new(backlog)));
        if let Some(meter) = self.meter.as_mut().filter(|_| !tasks.is_empty()) {
            meter.set_remaining(backlog);
            self.builder.set_threads(jobs.or(self.threads));
            let files = tasks.iter().flat_map(|task| task.recipe.files()).map(|file| file.path.clone()).collect();
            let is_contended = !self.running.is_empty() || !self.messages.is_empty();
            let hub = &mut self.hub;
            take_turn(
                &mut self.builder,
                &self.alarm,
                Trigger::Saves(files),
                Some(is_contended),
                &tasks,
                |at, report| {
                    let progress = meter.advance(&report);
                    if let Report::Finished(notice) = &report {
                        hub.announce_build(&tasks[at], notice);
                    }
                    if !matches!(report, Report::Lowered { .. }) {
                        let is_header = matches!(report, Report::Skipped);
                        hub.watches
                            .entry(owners[at])
                            .and_modify(|entry| entry.watch.built(&tasks[at].recipe, is_header));
                    }
                    if let (Some((done, total)), Some(printer)) = (progress, &mut hub.printer) {
                        printer.show_progress(done, total);
                    }
                },
            );
            self.meter.take_if(|meter| meter.is_finished());
        }
        self.hub.watches.values_mut().for_each(|entry| entry.watch.conclude(&self.builder.sources));
        self.hub.announce_notices(&self.builder.sources);
        self.confirm_watches();
    }

    /// Builds one batch for the chosen clients together. No save cancels it, or a busy editor could starve them.
    fn build_ordered(&mut self, is_chosen: impl Fn(&Job) -> bool) {
        if self.orders().any(|order| !order.client.is_present()) {
            self.prune();
        }
        self.admit();
        let (mut owners, mut tasks) = (Vec::new(), Vec::new());
        for (at, Order { job, .. }) in self.running.iter_mut().enumerate().filter(|(_, order)| is_chosen(&order.job)) {
            job.load(&mut self.builder.sources);
            for (number, task) in job.tasks(&self.builder) {
                owners.push((at, number));
                tasks.push(task);
            }
        }
        if let Some(&(first, _)) = owners.first() {
            let jobs = owners.iter().filter_map(|(order, _)| self.running[*order].job.plan.jobs).min();
            self.builder.set_threads(jobs.or(self.threads));
            let is_contended =
                self.running.len() > 1 || !self.messages.is_empty() || self.hub.watches().any(|watch| watch.is_busy());
            let is_contended = (self.running[first].job.unreported > FEW_MODULES).then_some(is_contended);
            let trigger = Trigger::Saves(Default::default());
            take_turn(&mut self.builder, &self.alarm, trigger, is_contended, &tasks, |at, report| {
                if let Report::Finished(notice) = &report {
                    self.hub.announce_build(&tasks[at], notice);
                }
                let Order { job, client } = &mut self.running[owners[at].0];
                job.hear(owners[at].1, report, |reply| client.send(reply));
            });
            // Another large build goes first the next time.
            self.running[first..].rotate_left(1);
        }
        for Order { job, client } in self.running.extract_if(.., |order| order.job.unreported == 0) {
            client.conclude(job.finish(&self.builder.sources, |reply| client.send(reply)));
            (self.last_wanted, self.housekeeping.has_grown) = (Instant::now(), true);
        }
    }

    /// Two texts from memory under one name must take turns.
    fn may_admit(&self, order: &Order) -> bool {
        let name = order.job.memory_name();
        name.is_none() || self.running.iter().all(|other| other.job.memory_name() != name)
    }

    fn admit(&mut self) {
        for order in std::mem::take(&mut self.queued) {
            if self.may_admit(&order) { self.running.push(order) } else { self.queued.push_back(order) }
        }
    }

    fn publish_status(&self) {
        let mut status = self.status.lock();
        status.subscribers = self.hub.subscribers.len();
        status.watches = self.hub.watches().map(|watch| watch.status()).collect();
    }
}

/// Builds a batch until `trigger`, or until its turn is over and other work waits. `is_contended` says whether some
/// already does, and is `None` for a batch that takes no turns.
fn take_turn(
    builder: &mut Builder,
    alarm: &Alarm,
    trigger: Trigger,
    is_contended: Option<bool>,
    tasks: &[Task],
    mut hear: impl FnMut(usize, Report) + Send,
) {
    let end = Instant::now() + TURN;
    alarm.guard(trigger, |cancellation| {
        builder.run(tasks, cancellation, |at, report| {
            let is_progress = !matches!(report, Report::Lowered { .. });
            hear(at, report);
            if is_progress && is_contended.is_some_and(|already| already || alarm.has_rung()) && Instant::now() >= end {
                cancellation.cancel();
            }
        });
    });
}
