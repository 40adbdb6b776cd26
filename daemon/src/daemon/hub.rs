//! The watches, and everyone who listens to them.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use spvd_client::{Event, protocol::Mailbox};

use super::printer::{Presentation, Printer};
use crate::{
    build::{Audience, Module, Notice, Sources, Task},
    watch::Watch,
};

pub type WatchId = u64;
pub type Outbox = Arc<Mailbox<Option<Arc<Module>>>>;

#[derive(Default)]
pub struct Hub {
    pub watches: BTreeMap<WatchId, Entry>,
    pub subscribers: Vec<Subscriber>,
    /// The terminal of `spvd watch`.
    pub printer: Option<Printer>,
}

pub struct Entry {
    pub watch: Watch,
    /// Asked for by a command, so that it needs no subscriber to stay.
    pub is_pinned: bool,
    /// Asked for by `spvd watch` itself, so that the terminal shows its paths as they were typed.
    pub is_foreground: bool,
}

pub struct Subscriber {
    pub outbox: Outbox,
    /// `None` to hear of every output.
    pub watch: Option<WatchId>,
}

impl Hub {
    pub fn watches(&self) -> impl Iterator<Item = &Watch> {
        self.watches.values().map(|entry| &entry.watch)
    }

    /// Adds a subscriber, who first hears how things stand.
    pub fn subscribe(&mut self, subscriber: Subscriber) {
        let is_heard =
            |id, watch: &Watch| subscriber.watch.map_or(watch.audience == Audience::Everyone, |only| only == id);
        let heard: Vec<&Watch> =
            self.watches.iter().filter(|(id, entry)| is_heard(**id, &entry.watch)).map(|(_, it)| &it.watch).collect();
        for notice in heard.iter().flat_map(|watch| watch.state()) {
            subscriber.outbox.push(notice.event, notice.module);
        }
        if !heard.is_empty() && heard.iter().all(|watch| watch.is_ready) {
            subscriber.outbox.push(Event::Ready, None);
        }
        self.subscribers.push(subscriber);
    }

    /// Ends the watches that no one wants, and returns whether there were any.
    pub fn prune(&mut self) -> bool {
        let is_wanted = |id, entry: &Entry| entry.is_pinned || self.subscribers.iter().any(|it| it.watch == Some(id));
        let ended = self.watches.extract_if(.., |id, entry| !is_wanted(*id, entry));
        let any =
            ended.inspect(|(_, entry)| tracing::info!(path = %entry.watch.plan.root.display(), "unwatched")).count()
                > 0;
        self.appoint_writers();
        any
    }

    /// Of the watches that differ only in their options, one writes the outputs: a command's, or else the oldest.
    pub fn appoint_writers(&mut self) {
        let writer = |watch: &Watch| {
            let rivals = self.watches.iter().filter(|(_, other)| other.watch.has_outputs_of(&watch.plan));
            rivals.min_by_key(|(id, other)| (!other.is_pinned, **id)).map(|(id, _)| *id)
        };
        let writers: Vec<_> = self.watches().map(writer).collect();
        for ((id, entry), writer) in self.watches.iter_mut().zip(writers) {
            entry.watch.set_audience(if writer == Some(*id) { Audience::Everyone } else { Audience::Subscribers(*id) });
        }
    }

    /// Announces a build, to the subscribers of whichever watches would have built the same.
    pub fn announce_build(&mut self, task: &Task, notice: &Notice) {
        let (mut owners, mut local) = (Vec::new(), None);
        for (id, entry) in self.watches.iter_mut().filter(|(_, entry)| entry.watch.audience == task.audience) {
            if let Some(own) = entry.watch.remember(&task.recipe, notice) {
                owners.push(*id);
                if entry.is_foreground {
                    local = Some(own.localise(notice.event.clone(), &entry.watch.plan.caller.directory));
                }
            }
        }
        if let (Some(printer), Audience::Everyone) = (&mut self.printer, task.audience) {
            let presentation = Presentation { is_routine: notice.is_routine, ..Presentation::default() };
            printer.show(local.as_ref().unwrap_or(&notice.event), presentation);
        }
        self.tell_subscribers(notice, task.audience, &owners);
    }

    /// Announces what the watches have to say by themselves.
    pub fn announce_notices(&mut self, sources: &Sources) {
        let mut waiting = Vec::new();
        for (id, Entry { watch, is_foreground, .. }) in &mut self.watches {
            for notice in watch.take_notices() {
                if let (Some(printer), Audience::Everyone) = (&mut self.printer, watch.audience) {
                    let directory = if *is_foreground { &watch.plan.caller.directory } else { Path::new("") };
                    let warnings = if notice.event == Event::Ready { watch.warnings(sources) } else { Vec::new() };
                    printer.show(
                        &shortened(&notice.event, directory),
                        Presentation { warnings, ..Presentation::default() },
                    );
                }
                waiting.push((*id, watch.audience, notice));
            }
        }
        for (id, audience, notice) in waiting {
            self.tell_subscribers(&notice, audience, &[id]);
        }
    }

    fn tell_subscribers(&self, notice: &Notice, audience: Audience, owners: &[WatchId]) {
        let hears = |it: &&Subscriber| it.watch.map_or(audience == Audience::Everyone, |only| owners.contains(&only));
        for subscriber in self.subscribers.iter().filter(hears) {
            subscriber.outbox.push(notice.event.clone(), notice.module.clone());
        }
        match &notice.event {
            Event::Failed(_) => tracing::info!("{}", notice.event.to_json()),
            event => tracing::debug!("{}", event.to_json()),
        }
    }
}

fn shortened(event: &Event, directory: &Path) -> Event {
    let mut event = event.clone();
    if let Event::Failed(failure) = &mut event {
        failure.diagnostics.iter_mut().for_each(|diagnostic| crate::diagnostic::shorten(diagnostic, directory));
    }
    event
}
