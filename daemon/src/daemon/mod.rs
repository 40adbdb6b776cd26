//! The daemon: one loop that owns all state, and builds on its own thread so that a save crosses only one other.

mod explain;
mod hub;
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

use crossbeam_channel::{Receiver, Sender, select};
use hub::{Hub, WatchId};
use parking_lot::Mutex;
use server::Message;
use spvd_client::{Status, protocol::Reply};
pub use start::{ServeArguments, serve, watch};

use crate::{
    build::{Builder, Job, Meter, Report},
    frontend::Finished,
    watch::{Alarm, Trigger},
};

struct Daemon {
    builder: Builder,
    hub: Hub,
    alarm: Arc<Alarm>,
    /// Builds whose inputs are not read yet.
    queued: VecDeque<Order>,
    running: Vec<Order>,
    awaiting_first_round: Vec<(WatchId, Sender<Reply>)>,
    watches_made: WatchId,
    status: Arc<Mutex<Status>>,
    log: Option<Arc<File>>,
    /// The number of threads for work that names none.
    threads: Option<NonZeroUsize>,
    idle_timeout: Option<Duration>,
    last_wanted: Instant,
    last_tidied: Instant,
}

/// A client's explicit build.
struct Order {
    job: Job,
    replies: Sender<Reply>,
}

impl Daemon {
    /// Runs until it is told to stop, or has been idle for too long.
    fn run(&mut self, woken: &Receiver<()>, messages: &Receiver<Message>) {
        let translations = self.builder.sources.runner.finished();
        while !self.alarm.is_stopping() && !self.hub.is_cut_off {
            translations.try_iter().for_each(|finished| self.accept(finished));
            // Taking no more than are there leaves time for building, however fast they come.
            messages.try_iter().take(messages.len()).for_each(|message| self.receive(message));
            self.build_watched();
            self.build_ordered();
            self.tidy(|| woken.is_empty() && messages.is_empty());
            let idle_deadline = self.idle_deadline();
            let deadline = self.hub.watches().filter_map(|watch| watch.deadline()).chain(idle_deadline).min();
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
        let is_idle = self.hub.watches.is_empty() && self.hub.subscribers.is_empty() && self.running.is_empty();
        self.last_wanted.checked_add(self.idle_timeout.filter(|_| is_idle)?)
    }

    fn accept(&mut self, finished: Finished) {
        if let Some(name) = self.builder.sources.accept(finished) {
            self.hub.watches.values_mut().for_each(|entry| entry.watch.translated(&name, &mut self.builder));
        }
    }

    fn build_watched(&mut self) {
        let (mut owners, mut tasks, mut jobs) = (Vec::new(), Vec::new(), None);
        for (id, entry) in &mut self.hub.watches {
            entry.watch.catch_up(&mut self.builder);
            for task in entry.watch.tasks(&self.builder.sources) {
                jobs = jobs.or(entry.watch.plan.jobs);
                owners.push(*id);
                tasks.push(task);
            }
        }
        self.publish_status();
        self.hub.announce_notices();
        if !tasks.is_empty() {
            self.set_threads(jobs);
            let files = tasks.iter().flat_map(|task| task.recipe.files()).map(|file| file.path.clone()).collect();
            let (hub, mut meter) = (&mut self.hub, Meter::new(tasks.len()));
            let hear = |at: usize, report| {
                let progress = meter.advance(&report);
                if let Report::Finished(notice) = report {
                    hub.announce_build(&tasks[at].recipe, &notice);
                    hub.watches.entry(owners[at]).and_modify(|entry| entry.watch.built(&tasks[at].recipe));
                }
                if let (Some((done, total)), Some(console)) = (progress, &mut hub.console) {
                    console.show_progress(done, total);
                }
            };
            self.alarm.guard(Trigger::Saves(files), |cancellation| self.builder.run(&tasks, cancellation, hear));
        }
        self.hub.watches.values_mut().for_each(|entry| entry.watch.conclude(&self.builder.sources));
        self.hub.announce_notices();
        self.confirm_watches();
    }

    /// Builds for all waiting clients at once. No save cancels this, or a busy editor could starve them.
    fn build_ordered(&mut self) {
        loop {
            self.admit();
            let sources = &self.builder.sources;
            let each = self.running.iter().enumerate().flat_map(|(order, Order { job, .. })| {
                job.tasks(sources).map(move |(number, task)| ((order, number), task))
            });
            let (owners, tasks): (Vec<_>, Vec<_>) = each.unzip();
            if !tasks.is_empty() {
                self.set_threads(self.running.iter().filter_map(|order| order.job.plan.jobs).min());
                let hear = |at: usize, report| {
                    if let Report::Finished(notice) = &report {
                        self.hub.announce_build(&tasks[at].recipe, notice);
                    }
                    let Order { job, replies } = &mut self.running[owners[at].0];
                    job.hear(owners[at].1, report, |reply| drop(replies.send(reply)));
                };
                let trigger = Trigger::Saves(Default::default());
                self.alarm.guard(trigger, |cancellation| self.builder.run(&tasks, cancellation, hear));
            }
            let before = self.running.len();
            for Order { job, replies } in self.running.extract_if(.., |order| order.job.is_reported()) {
                requests::conclude(&replies, job.finish(&self.builder.sources, |reply| drop(replies.send(reply))));
                self.last_wanted = Instant::now();
            }
            if self.queued.is_empty() || self.running.len() == before {
                return;
            }
        }
    }

    /// Reads the inputs of queued builds. Two texts from memory under one name must take turns.
    fn admit(&mut self) {
        for mut order in std::mem::take(&mut self.queued) {
            let name = order.job.memory_name();
            if name.is_some() && self.running.iter().any(|other| other.job.memory_name() == name) {
                self.queued.push_back(order);
            } else {
                self.builder.sources.runner.limit = order.job.plan.jobs.or(self.threads);
                order.job.load(&mut self.builder.sources);
                self.running.push(order);
            }
        }
    }

    fn set_threads(&mut self, asked: Option<NonZeroUsize>) {
        if let Some(threads) = asked.or(self.threads) {
            self.builder.sources.compiler.set_threads(threads);
        }
    }

    fn publish_status(&self) {
        let mut status = self.status.lock();
        status.subscribers = self.hub.subscribers.len();
        status.watches = self.hub.watches().map(|watch| watch.status()).collect();
    }
}
