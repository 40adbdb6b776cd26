//! The terminal of `spvd watch`. Its reader may stop reading, and must not stop the loop.

use std::{
    io,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, bounded};
use parking_lot::Mutex;
use spvd_client::{
    Diagnostic, Event,
    cli::Console,
    protocol::{Mailbox, Reply},
};

use crate::{platform, watch::Alarm};

/// How long an ending daemon waits for its reader to take the last events.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(1);

/// How an event is shown.
#[derive(Default)]
pub struct Presentation {
    /// People need no line for it.
    pub is_routine: bool,
    /// About the project, to show first.
    pub warnings: Vec<Diagnostic>,
}

/// Events that cannot be printed at once wait for a thread, as a slow subscriber's do: the newest of each module.
pub struct Printer {
    shared: Arc<Shared>,
    has_bar: bool,
    ended: Receiver<()>,
}

struct Shared {
    console: Mutex<Console>,
    backlog: Mailbox<Presentation>,
    alarm: Arc<Alarm>,
}

impl Printer {
    pub fn new(json: bool, alarm: Arc<Alarm>) -> io::Result<Self> {
        let shared = Arc::new(Shared { console: Mutex::new(Console::new(json)), backlog: Mailbox::default(), alarm });
        let ((alive, ended), theirs) = (bounded(0), shared.clone());
        thread::Builder::new().name("printer".to_owned()).spawn(move || {
            while theirs.backlog.wait() {
                // Locked first, so that the loop never finds the backlog empty while an older event is unprinted.
                let mut console = theirs.console.lock();
                while let Some((event, presentation)) = theirs.backlog.pop(Some(Instant::now())) {
                    theirs.print(&mut console, &event, presentation);
                }
            }
            drop(alive);
        })?;
        Ok(Self { shared, has_bar: false, ended })
    }

    pub fn show(&mut self, event: &Event, presentation: Presentation) {
        // One short line goes out from here, which saves a save the time of waking a thread.
        let is_one_line =
            !std::mem::take(&mut self.has_bar) && event.diagnostics().is_empty() && presentation.warnings.is_empty();
        match self.shared.console.try_lock() {
            Some(mut console) if is_one_line && self.shared.backlog.is_empty() && platform::has_room(io::stdout()) => {
                self.shared.print(&mut console, event, presentation);
            }
            _ => self.shared.backlog.push(event.clone(), presentation),
        }
    }

    pub fn show_progress(&mut self, done: u64, total: u64) {
        if let Some(mut console) = self.shared.console.try_lock().filter(|_| platform::has_room(io::stderr())) {
            console.show_progress(done, total);
            self.has_bar = true;
        }
    }

    pub fn finish(&self) {
        self.shared.backlog.close();
        let _ = self.ended.recv_timeout(FLUSH_TIMEOUT);
    }
}

impl Shared {
    fn print(&self, console: &mut Console, event: &Event, presentation: Presentation) {
        presentation.warnings.into_iter().for_each(|warning| console.hear(Reply::Warning(warning)));
        let printed = if presentation.is_routine { console.show(event) } else { console.narrate(event) };
        // No one reads the output any more.
        if printed.is_err() {
            self.alarm.stop();
        }
    }
}
