//! A subscription that outlives daemons: a thread that reads events, and subscribes again when it is cut off.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    mem,
    path::PathBuf,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use crate::{
    Config, Error, Event, Failure, Reflection, Removal, Update,
    connect::{Connection, Shared},
    protocol::{Mailbox, Reply, Request},
};

const FIRST_RETRY: Duration = Duration::from_millis(20);
const LONGEST_RETRY: Duration = Duration::from_secs(1);

/// Dropping it ends the subscription.
pub(crate) struct Feed(Arc<Link>);

struct Link {
    /// `None` once the feed is dropped.
    stream: Mutex<Option<Shared>>,
    dropped: Condvar,
}

impl Feed {
    pub(crate) fn open(config: Config, request: Request, mailbox: Arc<Mailbox<()>>) -> Result<Self, Error> {
        let connection = subscribe(&config, &request)?;
        let link = Arc::new(Link { stream: Mutex::new(Some(connection.shared())), dropped: Condvar::new() });
        let (seen, unconfirmed) = Default::default();
        let subscription = Subscription { config, request, mailbox, link: link.clone(), seen, unconfirmed };
        thread::Builder::new().name("spvd-client".to_owned()).spawn(|| subscription.run(connection))?;
        Ok(Self(link))
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        if let Some(stream) = self.0.stream.lock().take() {
            stream.unsubscribe();
        }
        self.0.dropped.notify_one();
    }
}

fn subscribe(config: &Config, request: &Request) -> Result<Connection, Error> {
    let mut connection = config.connect()?;
    connection.call(request, drop)?;
    Ok(connection)
}

struct Subscription {
    config: Config,
    request: Request,
    mailbox: Arc<Mailbox<()>>,
    link: Arc<Link>,
    seen: HashMap<String, Seen>,
    /// The output of each module that the last daemon had, until this one speaks of it.
    unconfirmed: BTreeMap<String, PathBuf>,
}

/// What the reader has of one module, which can have several outputs, at once or in turn.
#[derive(Default)]
struct Seen {
    generation: u64,
    /// The outputs for which the reader has had the words that the daemon's `changed` is measured from.
    current: BTreeSet<PathBuf>,
    words_hash: u64,
    reflection: Arc<Reflection>,
}

impl Seen {
    fn measure(&mut self, update: &mut Update) {
        let is_first = self.current.insert(update.output.clone());
        let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&update.words);
        let differs = mem::replace(&mut self.words_hash, hash) != hash;
        let before = mem::replace(&mut self.reflection, update.reflection.clone());
        // A new daemon counts from 1 again.
        self.generation = update.generation.max(self.generation + 1);
        update.generation = self.generation;
        update.changed |= is_first || differs;
        update.interface_changed |= is_first || differs && !before.same_interface(&update.reflection);
    }
}

impl Subscription {
    fn run(mut self, mut connection: Connection) -> Option<()> {
        let is_watch = matches!(self.request, Request::Subscribe { project: Some(_), .. });
        loop {
            while let Ok(Reply::Event(event)) = connection.receive() {
                self.deliver(event)?;
            }
            for (module, seen) in &mut self.seen {
                let output = mem::take(&mut seen.current).pop_first().filter(|_| is_watch);
                self.unconfirmed.extend(output.map(|output| (module.clone(), output)));
            }
            connection = self.reconnect()?;
        }
    }

    /// `None` once the feed is dropped.
    fn deliver(&mut self, mut event: Event) -> Option<()> {
        if let Some((module, _)) = event.subject() {
            self.unconfirmed.remove(module);
        }
        match &mut event {
            Event::Built(update) => self.seen.entry(update.module.clone()).or_default().measure(update),
            Event::Removed(removal) => self.seen.entry(removal.module.clone()).or_default().current.clear(),
            Event::Ready => {
                for (module, output) in mem::take(&mut self.unconfirmed) {
                    self.deliver(Event::Removed(Removal { module, output }))?;
                }
            }
            Event::Failed(_) => {}
        }
        self.link.stream.lock().as_ref().map(|_| self.mailbox.push(event, ()))
    }

    /// `None` once the feed is dropped.
    fn reconnect(&mut self) -> Option<Connection> {
        let (mut delay, mut reported) = (FIRST_RETRY, Vec::new());
        loop {
            let mut stream = self.link.stream.lock();
            self.link.dropped.wait_while_until(&mut stream, |stream| stream.is_some(), Instant::now() + delay);
            stream.as_ref()?;
            drop(stream);
            match subscribe(&self.config, &self.request) {
                Ok(connection) => {
                    *self.link.stream.lock().as_mut()? = connection.shared();
                    return Some(connection);
                }
                Err(Error::Refused(diagnostics)) if diagnostics != reported => {
                    let module = diagnostics.first().map(|first| first.file.clone()).unwrap_or_default();
                    reported.clone_from(&diagnostics);
                    self.deliver(Event::Failed(Failure { module, diagnostics, ..Failure::default() }))?;
                }
                Err(_) => {}
            }
            delay = LONGEST_RETRY.min(delay * 2);
        }
    }
}
