//! The one loop that owns all state. It builds on its own thread, so that a save crosses only one other.

use std::{
    collections::VecDeque,
    num::NonZeroUsize,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, select};
use parking_lot::Mutex;
use spvd_client::{
    Error, Project, Status,
    protocol::{Caller, Detail, Reply, Request},
};

use super::{
    explain::explain,
    housekeeping::{Housekeeping, Users},
    hub::{Entry, Hub, Outbox, Subscriber, WatchId},
    printer::Printer,
    server::{Client, Message},
};
use crate::{
    build::{Builder, Job, Meter, Occasion, Report, Task},
    diagnostic, files,
    frontend::Finished,
    plan::{self, Plan, manifest},
    watch::{Alarm, Deletions, Trigger, Watch},
};

/// How long a batch of builds goes on once other work is waiting. It always finishes one module.
const TURN: Duration = Duration::from_millis(10);
/// An explicit build with no more modules left than this takes no turns.
const FEW_MODULES: usize = 4;

pub struct Daemon {
    builder: Builder,
    hub: Hub,
    alarm: Arc<Alarm>,
    deletions: Deletions,
    messages: Receiver<Message>,
    /// Builds whose inputs are not read yet.
    queued: VecDeque<ClientBuild>,
    running: Vec<ClientBuild>,
    awaiting_first_round: Vec<(WatchId, Client)>,
    watches_made: WatchId,
    /// Of the watched builds since there were last none to do.
    meter: Option<Meter>,
    status: Arc<Mutex<Status>>,
    /// The number of threads for work that names none.
    threads: Option<NonZeroUsize>,
    pub idle_timeout: Option<Duration>,
    last_wanted: Instant,
    housekeeping: Housekeeping,
}

/// A client's explicit build.
struct ClientBuild {
    job: Job,
    client: Client,
}

/// Who wants a project watched.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Asker {
    /// A user, who may have mended something since the watch began.
    Command,
    /// A program that joins the watch as it is. Its environment need not find the user's tools.
    Subscriber,
}

impl Daemon {
    pub fn new(
        builder: Builder,
        alarm: Arc<Alarm>,
        messages: Receiver<Message>,
        status: Arc<Mutex<Status>>,
        threads: Option<NonZeroUsize>,
        housekeeping: Housekeeping,
    ) -> Self {
        Self {
            builder,
            hub: Hub::default(),
            deletions: Deletions::new(alarm.clone()),
            alarm,
            messages,
            queued: VecDeque::new(),
            running: Vec::new(),
            awaiting_first_round: Vec::new(),
            watches_made: 0,
            meter: None,
            status,
            threads,
            idle_timeout: None,
            last_wanted: Instant::now(),
            housekeeping,
        }
    }

    /// Watches a project for `spvd watch`, and prints its events.
    pub fn watch_in_foreground(&mut self, project: Project, caller: Arc<Caller>, json: bool) -> Result<(), Error> {
        self.hub.printer = Some(Printer::new(json, self.alarm.clone())?);
        let id = self.watch(project, caller, Asker::Command)?;
        self.hub.watches.entry(id).and_modify(|entry| entry.is_foreground = true);
        Ok(())
    }

    /// Ends the front ends, and gives the terminal. The rest is left for the process's end, which frees it faster.
    pub fn shut_down(mut self) -> Option<Printer> {
        self.builder.sources.runner.kill_all();
        let printer = self.hub.printer.take();
        std::mem::forget(self);
        printer
    }

    /// Runs until it is told to stop, or has been idle for too long.
    pub fn run(&mut self, woken: &Receiver<()>) {
        let (translations, messages) = (self.builder.sources.runner.finished(), self.messages.clone());
        while !self.alarm.is_stopping() {
            // Taking no more than are there leaves time for building, however fast they come.
            translations.try_iter().take(translations.len()).for_each(|finished| self.accept(finished));
            messages.try_iter().take(messages.len()).for_each(|message| self.receive(message));
            self.build_ordered(|job| job.unreported <= FEW_MODULES);
            self.build_watched();
            self.build_ordered(|job| job.unreported > FEW_MODULES);
            let users = users(&self.hub, &self.running);
            self.housekeeping.tidy(&mut self.builder, &users, &self.alarm, || woken.is_empty() && messages.is_empty());
            let (idle_deadline, now) = (self.idle_deadline(), self.has_ordered_work().then(Instant::now));
            let others = [idle_deadline, now, self.deletions.deadline()];
            let deadline = self.hub.watches().map(|watch| watch.deadline()).chain(others).flatten().min();
            select! {
                recv(woken) -> _ => {}
                recv(messages) -> message => message.into_iter().for_each(|message| self.receive(message)),
                recv(translations) -> finished => finished.into_iter().for_each(|finished| self.accept(finished)),
                recv(deadline.map_or_else(crossbeam_channel::never, crossbeam_channel::at)) -> _ => {
                    if idle_deadline.is_some_and(|idle| idle <= Instant::now()) {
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

    fn orders(&self) -> impl Iterator<Item = &ClientBuild> {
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
        if self.deletions.take_due(self.hub.watches().flat_map(Watch::written_files)) {
            self.hub.watches.values_mut().for_each(|entry| entry.watch.restore_outputs(&mut self.builder));
        }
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
            tasks.iter().for_each(|task| self.deletions.follow(task.recipe.output.path()));
        }
        self.hub.watches.values_mut().for_each(|entry| entry.watch.conclude(&self.builder.sources));
        self.hub.announce_notices(&self.builder.sources);
        self.hub.watches().flat_map(Watch::summary_files).for_each(|file| self.deletions.follow(file));
        self.confirm_watches();
    }

    /// Builds one batch for the chosen clients together. No save cancels it, or a busy editor could starve them.
    fn build_ordered(&mut self, is_chosen: impl Fn(&Job) -> bool) {
        if self.orders().any(|order| !order.client.is_present()) {
            self.prune();
        }
        self.admit();
        let (mut owners, mut tasks) = (Vec::new(), Vec::new());
        for (at, ClientBuild { job, .. }) in
            self.running.iter_mut().enumerate().filter(|(_, order)| is_chosen(&order.job))
        {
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
                let ClientBuild { job, client } = &mut self.running[owners[at].0];
                job.hear(owners[at].1, report, |reply| client.send(reply));
            });
            // Another large build goes first the next time.
            self.running[first..].rotate_left(1);
        }
        for ClientBuild { job, client } in self.running.extract_if(.., |order| order.job.unreported == 0) {
            client.conclude(job.finish(&self.builder.sources, |reply| client.send(reply)));
            (self.last_wanted, self.housekeeping.has_grown) = (Instant::now(), true);
        }
    }

    /// Two texts from memory under one name must take turns.
    fn may_admit(&self, order: &ClientBuild) -> bool {
        let name = order.job.memory_name();
        name.is_none() || self.running.iter().all(|other| other.job.memory_name() != name)
    }

    fn admit(&mut self) {
        for order in std::mem::take(&mut self.queued) {
            if self.may_admit(&order) { self.running.push(order) } else { self.queued.push_back(order) }
        }
    }

    /// Ends the watches and builds that no one wants any more, and their front ends.
    fn prune(&mut self) {
        let orders = self.running.len();
        self.queued.retain(|order| order.client.is_present());
        self.running.retain(|order| order.client.is_present());
        if self.hub.prune() || self.running.len() < orders {
            self.housekeeping.release(&mut self.builder, &users(&self.hub, &self.running));
        }
    }

    fn publish_status(&self) {
        let mut status = self.status.lock();
        status.subscribers = self.hub.subscribers.len();
        status.watches = self.hub.watches().map(|watch| watch.status()).collect();
    }
}

/// What the loop does for each request.
impl Daemon {
    fn receive(&mut self, message: Message) {
        self.last_wanted = Instant::now();
        match message {
            Message::Request { request, client, outbox } => {
                let outcome = self.answer(*request, &client, outbox).transpose();
                self.publish_status();
                outcome.into_iter().for_each(|outcome| client.conclude(outcome));
            }
            Message::Left(outbox) => {
                self.hub.subscribers.retain(|subscriber| !Arc::ptr_eq(&subscriber.outbox, &outbox));
                self.prune();
            }
        }
    }

    /// `None` if the last reply is to come later.
    fn answer(&mut self, request: Request, client: &Client, outbox: Outbox) -> Result<Option<()>, Error> {
        let mut enqueue = |mut plan: Plan, text, detail| {
            plan.jobs = plan.jobs.or(self.threads);
            let job = Job::new(plan, text, detail, Occasion::Asked, |reply| client.send(reply))?;
            self.queued.push_back(ClientBuild { job, client: client.clone() });
            Ok(None)
        };
        match request {
            Request::Build { caller, project, stdin, detail } => {
                return enqueue(Plan::new(&project, Arc::new(caller))?, stdin.map(|text| text.into_vec()), detail);
            }
            Request::Compile { caller, name, ir, options } => {
                return enqueue(Plan::memory(&name, &options, Arc::new(caller))?, Some(ir.into_vec()), Detail::Modules);
            }
            Request::Watch { caller, project } => {
                let id = self.watch(project, Arc::new(caller), Asker::Command)?;
                self.awaiting_first_round.push((id, client.clone()));
                return Ok(None);
            }
            Request::Unwatch { directory, path } => self.unwatch(&directory, path.as_deref())?,
            Request::Subscribe { project, .. } => {
                let watch = project.map(|(caller, project)| self.watch(project, Arc::new(caller), Asker::Subscriber));
                self.hub.subscribe(Subscriber { outbox, watch: watch.transpose()? });
            }
            Request::Explain { directory, output } => {
                client.send(Reply::Output(explain(&self.builder, &directory, &output)?.into_bytes().into()));
            }
            Request::Status => {}
        }
        Ok(Some(()))
    }

    /// Finds or makes the watch of a project with these options.
    fn watch(&mut self, mut project: Project, caller: Arc<Caller>, asker: Asker) -> Result<WatchId, Error> {
        project.jobs = project.jobs.or(self.threads);
        let plan = Plan::new(&project, caller)?;
        let rivals = || self.hub.watches.iter().filter(|(_, entry)| entry.watch.has_outputs_of(&plan));
        let same = rivals().find(|(_, entry)| entry.watch.does_the_same(&project, &plan)).map(|(id, _)| *id);
        let is_terminals =
            |(id, entry): (&WatchId, &Entry)| entry.is_foreground && entry.is_pinned && Some(*id) != same;
        if asker == Asker::Command && rivals().any(is_terminals) {
            let reason = "is being watched with other options by `spvd watch`; stop that, or name another output";
            return Err(plan::usage(format!("{} {reason}", plan.root.display())));
        }
        let rivals: Vec<WatchId> = rivals().map(|(id, _)| *id).collect();
        let id = same.unwrap_or(self.watches_made);
        match self.hub.watches.get_mut(&id) {
            Some(Entry { watch, .. }) if asker == Asker::Subscriber => watch.restore_outputs(&mut self.builder),
            Some(Entry { watch, .. }) if !watch.runs_tools_unlike(&plan.caller) => watch.retry(&mut self.builder),
            _ => {
                tracing::info!(path = %plan.root.display(), "watching");
                let watch = Watch::new(project, plan, self.alarm.clone(), &mut self.builder)?;
                let old = self.hub.watches.remove(&id);
                let (is_pinned, is_foreground) = old.map(|old| (old.is_pinned, old.is_foreground)).unwrap_or_default();
                self.hub.watches.insert(id, Entry { watch, is_pinned, is_foreground });
                self.watches_made += 1;
            }
        }
        if asker == Asker::Subscriber {
            self.hub.appoint_writers();
            return Ok(id);
        }
        // A command's options take over the outputs. A watch with others lives on only for its subscribers.
        for other in rivals.into_iter().chain([id]) {
            self.hub.watches.entry(other).and_modify(|entry| entry.is_pinned = other == id);
        }
        self.prune();
        Ok(id)
    }

    fn unwatch(&mut self, directory: &Path, path: Option<&Path>) -> Result<(), Error> {
        let wanted = path.map(|path| files::absolute(directory, path)).or_else(|| manifest::nearest(directory));
        let is_watched = |path: &Path| self.hub.watches().any(|watch| watch.plan.root == path);
        let wanted = wanted.filter(|wanted| path.is_some() || is_watched(wanted));
        let is_wanted = |root: &Path| match &wanted {
            Some(wanted) => root == wanted || root == wanted.join(manifest::FILE_NAME),
            None => root.starts_with(directory),
        };
        let ended = self.hub.watches.values_mut().filter(|entry| is_wanted(&entry.watch.plan.root));
        if ended.map(|entry| entry.is_pinned = false).count() == 0 {
            return Err(plan::refused(diagnostic::about(path.unwrap_or(directory), "this is not being watched")));
        }
        self.prune();
        Ok(())
    }

    /// Lets `spvctl watch` return, with the errors and warnings of the first round of builds.
    fn confirm_watches(&mut self) {
        let watch = |id: &WatchId| self.hub.watches.get(id).map(|entry| &entry.watch);
        let is_over = |(id, _): &mut (WatchId, Client)| watch(id).is_none_or(Watch::has_had_first_round);
        for (id, client) in self.awaiting_first_round.extract_if(.., is_over) {
            watch(&id)
                .into_iter()
                .flat_map(|watch| watch.warnings(&self.builder.sources))
                .for_each(|warning| client.send(Reply::Warning(warning)));
            let events = watch(&id).into_iter().flat_map(Watch::state).map(|notice| notice.event);
            events.filter(|event| !event.diagnostics().is_empty()).for_each(|event| client.send(Reply::Event(event)));
            client.conclude(Ok(()));
        }
    }
}

fn users<'a>(hub: &'a Hub, running: &'a [ClientBuild]) -> Users<'a> {
    Users { watches: hub.watches().collect(), jobs: running.iter().map(|order| &order.job).collect() }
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
