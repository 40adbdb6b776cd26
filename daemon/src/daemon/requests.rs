//! What the loop does for each request.

use std::{path::Path, sync::Arc, time::Instant};

use crossbeam_channel::Sender;
use spvd_client::{
    Error, Event, Project,
    protocol::{Caller, Detail, Reply, Request},
};

use super::{
    Daemon, Order,
    explain::explain,
    hub::{Entry, Outbox, Subscriber, WatchId},
    server::Message,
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
            Message::Request { request, replies, outbox } => {
                let outcome = self.answer(*request, &replies, outbox).transpose();
                self.publish_status();
                outcome.into_iter().for_each(|outcome| conclude(&replies, outcome));
            }
            Message::Left(outbox) => {
                self.hub.subscribers.retain(|subscriber| !Arc::ptr_eq(&subscriber.outbox, &outbox));
                self.prune();
            }
        }
    }

    /// `None` if the last reply is to come later.
    fn answer(&mut self, request: Request, replies: &Sender<Reply>, outbox: Outbox) -> Result<Option<()>, Error> {
        let mut enqueue = |plan, text, detail| {
            let job = Job::new(plan, text, detail, Occasion::Asked)?;
            self.queued.push_back(Order { job, replies: replies.clone() });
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
                let (id, entry) = self.watch(project, Arc::new(caller), Asker::Command)?;
                entry.is_pinned = true;
                self.awaiting_first_round.push((id, replies.clone()));
                return Ok(None);
            }
            Request::Unwatch { directory, path } => self.unwatch(&directory, path.as_deref())?,
            Request::Subscribe { project, .. } => {
                let watch = project.map(|(caller, project)| {
                    self.watch(project, Arc::new(caller), Asker::Subscriber).map(|(id, _)| id)
                });
                self.hub.subscribe(Subscriber { outbox, watch: watch.transpose()? });
            }
            Request::Explain { directory, output } => {
                let _ = replies.send(Reply::Output(explain(&self.builder, &directory, &output)?.into_bytes().into()));
            }
            Request::Status => {}
        }
        Ok(Some(()))
    }

    /// Finds or makes the watch of a project. If it is watched with other options, the new ones take over.
    pub(super) fn watch(
        &mut self,
        project: Project,
        caller: Arc<Caller>,
        asker: Asker,
    ) -> Result<(WatchId, &mut Entry), Error> {
        let plan = Plan::new(&project, caller)?;
        let is_same = |old: &Plan| {
            old.root == plan.root && (project.inputs.is_empty() || old.output.path() == plan.output.path())
        };
        let known = self.hub.watches.iter().find(|(_, entry)| is_same(&entry.watch.plan));
        let id = known.map_or(self.watches_made, |(id, _)| *id);
        let will_do = |watch: &Watch| {
            watch.does_the_same(&project, &plan) && !(asker == Asker::Command && watch.runs_tools_unlike(&plan.caller))
        };
        if known.is_none_or(|(_, entry)| !will_do(&entry.watch)) {
            tracing::info!(path = %plan.root.display(), "watching");
            self.builder.sources.runner.limit = plan.jobs.or(self.threads);
            let watch = Watch::new(project, plan, self.alarm.clone(), &mut self.builder)?;
            let old = self.hub.watches.remove(&id);
            let (is_pinned, is_foreground) = old.map(|old| (old.is_pinned, old.is_foreground)).unwrap_or_default();
            self.hub.watches.insert(id, Entry { watch, is_pinned, is_foreground });
            self.watches_made += 1;
        } else if asker == Asker::Command {
            self.hub.watches.entry(id).and_modify(|entry| entry.watch.retry(&mut self.builder));
        }
        Ok((id, self.hub.watches.get_mut(&id).expect("it was found or has just been made")))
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

    /// Lets `spvctl watch` return, with the failures of the first round of builds.
    pub(super) fn confirm_watches(&mut self) {
        for (id, replies) in self.awaiting_first_round.drain(..) {
            let state = self.hub.watches.get(&id).into_iter().flat_map(|entry| entry.watch.state());
            for notice in state.filter(|notice| matches!(notice.event, Event::Failed(_))) {
                let _ = replies.send(Reply::Event(notice.event));
            }
            conclude(&replies, Ok(()));
        }
    }
}

/// Sends the last reply to a request. A client that has left needs none.
pub fn conclude(replies: &Sender<Reply>, outcome: Result<(), Error>) {
    let _ = replies.send(match outcome {
        Ok(()) => Reply::Done,
        Err(Error::Refused(diagnostics)) => Reply::Refused(diagnostics),
        Err(error) => Reply::Usage(error.to_string()),
    });
}
