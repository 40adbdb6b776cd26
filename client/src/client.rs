//! The handle that an engine holds.

use std::{
    fmt, io,
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::{
    Config, Error, Event, Options, Project, Status, Update,
    feed::Feed,
    protocol::{ByteBuf, Caller, Detail, Mailbox, Reply, Request},
};

/// A handle to the daemon. It is `Send` and `Sync`, and survives the daemon's restarts.
///
/// Events wait in the client until they are polled. Only the newest of each module are kept: its last good build,
/// and any failure or removal after that. Dropping the client ends its watches.
pub struct Client {
    config: Config,
    mailbox: Arc<Mailbox<()>>,
    /// The project of each subscription; `None` for all of them.
    feeds: Mutex<Vec<(Option<Project>, Feed)>>,
}

impl Client {
    /// Connects to the user's daemon, starting it if need be.
    pub fn connect() -> Result<Self, Error> {
        Self::connect_with(Config::default())
    }

    /// Connects to the daemon that `config` names.
    pub fn connect_with(config: Config) -> Result<Self, Error> {
        config.connect()?;
        Ok(Self { config, mailbox: Arc::default(), feeds: Mutex::default() })
    }

    /// Builds a project now and writes its outputs. Gives a `Built` or `Failed` event for each module.
    pub fn build(&self, project: &Project) -> Result<Vec<Event>, Error> {
        let caller = Caller::remote()?;
        self.events_of(&Request::Build { caller, project: project.clone(), stdin: None, detail: Detail::Modules })
    }

    /// Compiles IR from memory, or the language that `options` name, and writes no file. Later calls with the same `name` redo only what changed.
    pub fn compile(&self, name: &str, ir: impl AsRef<[u8]>, options: &Options) -> Result<Update, Error> {
        let (name, ir) = (name.to_owned(), ByteBuf::from(ir.as_ref()));
        let request = Request::Compile { caller: Caller::remote()?, name, ir, options: options.clone() };
        match self.events_of(&request)?.pop() {
            Some(Event::Built(update)) => Ok(update),
            Some(Event::Failed(failure)) => Err(Error::Refused(failure.diagnostics)),
            _ => Err(unanswered()),
        }
    }

    /// Has the daemon watch a project. [`poll`](Self::poll) then gives the current state of each of its modules,
    /// `Ready`, and every later change. If the daemon restarts, the watch is restored and that begins again.
    pub fn watch(&self, project: &Project) -> Result<(), Error> {
        self.open_feed(Some(project))
    }

    /// Ends a watch that was begun with an equal project, and returns whether there was one.
    pub fn unwatch(&self, project: &Project) -> bool {
        self.feeds.lock().extract_if(.., |(watched, _)| watched.as_ref() == Some(project)).count() > 0
    }

    /// Like [`watch`](Self::watch), but for everything that the daemon builds for anyone. It adds no watch.
    pub fn subscribe(&self) -> Result<(), Error> {
        self.open_feed(None)
    }

    /// The next event, if there is one. It never waits for the daemon, so a frame loop may call it.
    pub fn poll(&self) -> Option<Event> {
        self.wait(Duration::ZERO)
    }

    /// The next event, or `None` if there is none in time.
    pub fn wait(&self, timeout: Duration) -> Option<Event> {
        self.mailbox.pop(Instant::now().checked_add(timeout)).map(|(event, ())| event)
    }

    /// What the last rebuild of an output recomputed and why, for people to read.
    pub fn explain(&self, output: impl AsRef<Path>) -> Result<String, Error> {
        let request = Request::Explain { directory: std::env::current_dir()?, output: output.as_ref().to_owned() };
        match self.replies_to(&request)?.pop() {
            Some(Reply::Output(text)) => Ok(String::from_utf8_lossy(&text).into_owned()),
            _ => Err(unanswered()),
        }
    }

    /// What the daemon says about itself.
    pub fn status(&self) -> Result<Status, Error> {
        match self.replies_to(&Request::Status)?.pop() {
            Some(Reply::Status(status)) => Ok(status),
            _ => Err(unanswered()),
        }
    }

    /// Ends this client's watches and stops the daemon. Returns once it is gone.
    pub fn stop(&self) -> Result<(), Error> {
        self.feeds.lock().clear();
        self.config.stop_daemon()
    }

    fn replies_to(&self, request: &Request) -> Result<Vec<Reply>, Error> {
        let mut replies = Vec::new();
        self.config.connect()?.call(request, |reply| replies.push(reply))?;
        Ok(replies)
    }

    fn events_of(&self, request: &Request) -> Result<Vec<Event>, Error> {
        let event = |reply| if let Reply::Event(event) = reply { Some(event) } else { None };
        Ok(self.replies_to(request)?.into_iter().filter_map(event).collect())
    }

    fn open_feed(&self, project: Option<&Project>) -> Result<(), Error> {
        let mut feeds = self.feeds.lock();
        if feeds.iter().all(|(watched, _)| watched.as_ref() != project) {
            let caller = Caller::remote()?;
            let request = Request::Subscribe {
                project: project.map(|project| (caller, project.clone())),
                detail: Detail::Modules,
            };
            feeds.push((project.cloned(), Feed::open(self.config.clone(), request, self.mailbox.clone())?));
        }
        Ok(())
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Client").field("config", &self.config).finish_non_exhaustive()
    }
}

fn unanswered() -> Error {
    io::Error::new(io::ErrorKind::InvalidData, "its reply does not answer the request").into()
}
