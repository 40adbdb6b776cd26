//! The watches, and everyone who listens to them.

use std::{collections::BTreeMap, path::Path, sync::Arc};

use spvd_client::{Event, cli::Console, protocol::Mailbox};
use spvd_queries::Module;

use crate::{build::Notice, plan::Recipe, watch::Watch};

pub type WatchId = u64;
pub type Outbox = Arc<Mailbox<Option<Module>>>;

#[derive(Default)]
pub struct Hub {
    pub watches: BTreeMap<WatchId, Entry>,
    pub subscribers: Vec<Subscriber>,
    /// The terminal of `spvd watch`.
    pub console: Option<Console>,
    /// No one reads the terminal's output any more.
    pub is_cut_off: bool,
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
    /// `None` to hear of everything.
    pub watch: Option<WatchId>,
}

impl Hub {
    pub fn watches(&self) -> impl Iterator<Item = &Watch> {
        self.watches.values().map(|entry| &entry.watch)
    }

    /// Adds a subscriber, who first hears how things stand.
    pub fn subscribe(&mut self, subscriber: Subscriber) {
        let heard = self.watches.iter().filter(|(id, _)| subscriber.watch.is_none_or(|only| only == **id));
        let heard: Vec<&Watch> = heard.map(|(_, entry)| &entry.watch).collect();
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
        ended.inspect(|(_, entry)| tracing::info!(path = %entry.watch.plan.root.display(), "unwatched")).count() > 0
    }

    /// Announces a build, to the subscribers of whichever watches have its output.
    pub fn announce_build(&mut self, recipe: &Recipe, notice: &Notice) {
        let (mut owners, mut local) = (Vec::new(), None);
        for (id, entry) in &mut self.watches {
            if let Some(own) = entry.watch.remember(recipe.output.path(), notice) {
                owners.push(*id);
                if entry.is_foreground {
                    local = Some(own.localise(notice.event.clone(), &entry.watch.plan.caller.directory));
                }
            }
        }
        self.announce(notice, local.as_ref().unwrap_or(&notice.event), &owners);
    }

    /// Announces what the watches have to say by themselves.
    pub fn announce_notices(&mut self) {
        let mut waiting = Vec::new();
        for (id, Entry { watch, is_foreground, .. }) in &mut self.watches {
            let notices = watch.take_notices();
            let directory = if *is_foreground { &watch.plan.caller.directory } else { Path::new("") };
            waiting.extend(notices.into_iter().map(|notice| (*id, shortened(&notice.event, directory), notice)));
        }
        for (id, local, notice) in waiting {
            self.announce(&notice, &local, &[id]);
        }
    }

    fn announce(&mut self, notice: &Notice, local: &Event, owners: &[WatchId]) {
        if let Some(console) = &mut self.console {
            self.is_cut_off |= if notice.is_routine { console.show(local) } else { console.narrate(local) }.is_err();
        }
        for subscriber in self.subscribers.iter().filter(|it| it.watch.is_none_or(|only| owners.contains(&only))) {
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
