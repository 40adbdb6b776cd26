//! Running front ends side by side, away from the thread that asked.

use std::{
    collections::{HashMap, VecDeque},
    num::NonZeroUsize,
    path::PathBuf,
    thread::{self, JoinHandle},
};

use crossbeam_channel::{Receiver, Sender, bounded, unbounded};

use super::{Order, Translation};
use crate::diagnostic;

/// The end of one run. Give it back to `Runner::accept`.
pub struct Finished {
    run: u64,
    translation: Translation,
}

/// Holds at most one order for each source. Dropping it kills what still runs.
pub struct Runner {
    /// How many may run at once; `None` for one on each core.
    pub limit: Option<NonZeroUsize>,
    scratch: PathBuf,
    queue: VecDeque<String>,
    queued: HashMap<String, Order>,
    running: Vec<Run>,
    runs: u64,
    finished: (Sender<Finished>, Receiver<Finished>),
}

struct Run {
    number: u64,
    source: String,
    /// Dropping this kills the front end.
    wanted: Option<Sender<()>>,
    thread: JoinHandle<()>,
}

impl Runner {
    pub fn new(scratch: PathBuf) -> Self {
        let (queue, queued, running) = Default::default();
        Self { limit: None, scratch, queue, queued, running, runs: 0, finished: unbounded() }
    }

    pub fn finished(&self) -> Receiver<Finished> {
        self.finished.1.clone()
    }

    /// Orders a run, in place of any earlier one for this source.
    pub fn order(&mut self, source: &str, order: Order) {
        self.cancel(source);
        self.queued.insert(source.to_owned(), order);
        self.queue.push_back(source.to_owned());
        self.start_some();
    }

    pub fn cancel(&mut self, source: &str) {
        self.queued.remove(source);
        self.running.iter_mut().filter(|run| run.source == source).for_each(|run| run.wanted = None);
    }

    /// The source and its translation, unless the run was superseded.
    pub fn accept(&mut self, finished: Finished) -> Option<(String, Translation)> {
        let run = self.running.extract_if(.., |run| run.number == finished.run).next()?;
        self.start_some();
        run.wanted.map(|_| (run.source, finished.translation))
    }

    /// Returns once every front end is gone, and its files with it.
    pub fn kill_all(&mut self) {
        self.running.iter_mut().for_each(|run| run.wanted = None);
        self.running.drain(..).for_each(|run| drop(run.thread.join()));
    }

    fn start_some(&mut self) {
        let cores = || thread::available_parallelism().unwrap_or(NonZeroUsize::MIN);
        while !self.queue.is_empty()
            && self.running.len() < self.limit.get_or_insert_with(cores).get()
            && let Some(source) = self.queue.pop_front()
        {
            let Some(order) = self.queued.remove(&source) else { continue };
            self.runs += 1;
            let (run, scratch, announce) = (self.runs, self.scratch.clone(), self.finished.0.clone());
            let (wanted, superseded) = bounded(0);
            let thread = thread::spawn(move || {
                let translation =
                    diagnostic::contain(&order.input.to_string_lossy(), || Ok(order.run(&scratch, &superseded)));
                let translation = translation.unwrap_or_else(|mut panic| order.failure(panic.remove(0)));
                let _ = announce.send(Finished { run, translation });
            });
            self.running.push(Run { number: run, source, wanted: Some(wanted), thread });
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.kill_all();
    }
}
