//! Spreads queries over threads. They only warm salsa's memos, so no result depends on who ran what.

use std::{
    num::NonZeroUsize,
    panic::resume_unwind,
    sync::{Condvar, Mutex, PoisonError},
    thread::{self},
};

use crate::{Cancellation, database::Database, journal::Journal};

/// How many threads may be used. Without a number, it is one for each core.
#[derive(Clone, Copy, Default)]
pub(crate) struct Threads(pub Option<NonZeroUsize>);

impl Threads {
    /// As many as it pays to start for compiling so many bytes.
    pub fn for_text(self, bytes: usize) -> usize {
        const BYTES_PER_THREAD: usize = 64 << 10;
        match bytes / BYTES_PER_THREAD {
            0 | 1 => 1,
            worthwhile => {
                worthwhile.min(self.0.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get))
            }
        }
    }
}

/// Jobs, which may add more jobs.
pub(crate) struct Queue<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    /// The next job is last.
    jobs: Vec<T>,
    /// Jobs that are running, and so may still add others.
    running: usize,
    /// Threads that wait for those.
    idle: usize,
}

impl<T> State<T> {
    fn must_wait(&self) -> bool {
        self.jobs.is_empty() && self.running > 0
    }
}

impl<T> Queue<T> {
    fn lock(&self) -> std::sync::MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds jobs that come next, in their order.
    pub fn extend(&self, jobs: impl DoubleEndedIterator<Item = T>) {
        let mut state = self.lock();
        state.jobs.extend(jobs.rev());
        if state.idle > 0 {
            self.changed.notify_all();
        }
    }

    fn next(&self) -> Option<(T, Running<'_, T>)> {
        let mut state = self.lock();
        while state.must_wait() {
            state.idle += 1;
            state = self.changed.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.idle -= 1;
        }
        let job = state.jobs.pop()?;
        state.running += 1;
        Some((job, Running(self)))
    }
}

/// Ends a job even if it panics.
struct Running<'a, T>(&'a Queue<T>);

impl<T> Drop for Running<'_, T> {
    fn drop(&mut self) {
        let mut state = self.0.lock();
        state.running -= 1;
        if state.running == 0 && state.idle > 0 {
            self.0.changed.notify_all();
        }
    }
}

/// Runs every job, or until `cancellation`: on this thread if `threads` is 1, or else on that many others.
pub(crate) fn run<T: Send>(
    db: &Database,
    threads: usize,
    cancellation: &Cancellation,
    mut jobs: Vec<T>,
    work: impl Fn(&Database, T, &Queue<T>) + Sync,
) {
    jobs.reverse();
    let queue = Queue { state: Mutex::new(State { jobs, running: 0, idle: 0 }), changed: Condvar::new() };
    let drain = |db: &Database| {
        while let Some((job, _running)) = queue.next().filter(|_| !cancellation.is_cancelled()) {
            work(db, job, &queue);
        }
    };
    let explaining = Journal::is_explaining();
    thread::scope(|scope| {
        let spawn = |_| {
            let db = db.clone();
            let worker = move || {
                Journal::begin(&db, explaining);
                drain(&db);
                Journal::take()
            };
            thread::Builder::new().spawn_scoped(scope, worker).ok()
        };
        // A new thread may have to wait for its parent's core, so a parent that has workers leaves all to them.
        let workers: Vec<_> = (0..threads).filter(|_| threads > 1).filter_map(spawn).collect();
        if workers.is_empty() {
            drain(db);
        }
        for worker in workers {
            worker.join().unwrap_or_else(|panic| resume_unwind(panic)).adopt();
        }
    });
}
