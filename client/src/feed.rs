//! A subscription that outlives daemons: a thread that reads events, and subscribes again when it is cut off.

use std::{
    collections::HashMap,
    path::PathBuf,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use crate::{
    Config, Error, Event, Failure,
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
        let reader = Reader { config, request, mailbox, link: link.clone(), seen: HashMap::new() };
        thread::Builder::new().name("spvd-client".to_owned()).spawn(|| reader.run(connection))?;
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

struct Reader {
    config: Config,
    request: Request,
    mailbox: Arc<Mailbox<()>>,
    link: Arc<Link>,
    /// By module and output.
    seen: HashMap<(String, PathBuf), Seen>,
}

#[derive(Default)]
struct Seen {
    generation: u64,
    /// Whether the reader has the words that the daemon's `changed` is measured from.
    is_current: bool,
}

impl Reader {
    fn run(mut self, mut connection: Connection) -> Option<()> {
        loop {
            while let Ok(Reply::Event(event)) = connection.receive() {
                self.deliver(event)?;
            }
            self.seen.values_mut().for_each(|seen| seen.is_current = false);
            connection = self.reconnect()?;
        }
    }

    /// `None` once the feed is dropped.
    fn deliver(&mut self, mut event: Event) -> Option<()> {
        if let Some((module, output)) = event.subject() {
            let seen = self.seen.entry((module.to_owned(), output.to_owned())).or_default();
            match &mut event {
                Event::Built(update) => {
                    // A new daemon counts from 1 again.
                    update.generation = update.generation.max(seen.generation + 1);
                    update.changed |= !seen.is_current;
                    update.interface_changed |= !seen.is_current;
                    *seen = Seen { generation: update.generation, is_current: true };
                }
                Event::Removed(_) => seen.is_current = false,
                _ => {}
            }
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
