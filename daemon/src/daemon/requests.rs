//! What the loop does for each request.

use std::{path::Path, sync::Arc, time::Instant};

use spvd_client::{
    Error, Project,
    protocol::{Caller, Detail, Reply, Request},
};

use super::{
    Daemon, Order,
    explain::explain,
    hub::{Entry, Outbox, Subscriber, WatchId},
    server::{Client, Message},
};
use crate::{
    build::{Job, Occasion},
    diagnostic, files,
    plan::{self, Plan, manifest},
    watch::Watch,
};

/// Who wants a project watched.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    /// A user, who may have mended something since the watch began.
    Command,
    /// A program that joins the watch as it is. Its environment need not find the user's tools.
    Subscriber,
}

impl Daemon {
    pub(super) fn receive(&mut self, message: Message) {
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
            self.queued.push_back(Order { job, client: client.clone() });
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
    pub(super) fn watch(&mut self, mut project: Project, caller: Arc<Caller>, asker: Asker) -> Result<WatchId, Error> {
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
    pub(super) fn confirm_watches(&mut self) {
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
