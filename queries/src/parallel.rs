//! Spreads queries over threads. They only warm salsa's memos, so no result depends on who ran what.

use std::{
    hint::black_box,
    panic::{AssertUnwindSafe, catch_unwind, resume_unwind},
    sync::{Condvar, Mutex, PoisonError, mpsc},
    thread::{self, ScopedJoinHandle},
};

use crate::{Cancellation, database::Database, journal::Journal};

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

/// Waits for about a millisecond at most. Waking a sleeping core takes as long as lowering a function.
fn spin_while(condition: impl Fn() -> bool) {
    (0..1000).take_while(|_| condition()).for_each(|_| thread::yield_now());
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
        spin_while(|| self.lock().must_wait());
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

/// Runs every job, on this thread and `threads - 1` others, or until `cancellation`.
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
    let (explaining, home) = (Journal::is_explaining(), (threads > 1).then(cores::current));
    // Joining a worker for its outcome would wait until the system has torn it down.
    let (finished, outcomes) = mpsc::channel();
    thread::scope(|scope| {
        let spawn = |_| {
            let (db, finished) = (db.clone(), finished.clone());
            let worker = move || {
                home.into_iter().for_each(cores::leave);
                // A thread's first allocation is slow. Inside a query, it would put those that wait for it to sleep.
                drop(black_box(Box::new(0)));
                Journal::begin(explaining);
                _ = finished.send(catch_unwind(AssertUnwindSafe(|| drain(&db))).map(|()| Journal::take()));
            };
            // Without another thread, this one does all the work.
            thread::Builder::new().spawn_scoped(scope, worker).ok()
        };
        let workers: Vec<_> = (1..threads).filter_map(spawn).collect();
        // A worker that was put on this core must run for a moment to leave it.
        workers.iter().for_each(|_| thread::yield_now());
        drain(db);
        spin_while(|| !workers.iter().all(ScopedJoinHandle::is_finished));
    });
    outcomes.try_iter().for_each(|outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)).adopt());
}

/// A scheduler may start a thread on its parent's core and spread them only after 10 ms, when most builds are over.
#[cfg(target_os = "linux")]
mod cores {
    pub use rustix::thread::sched_getcpu as current;
    use rustix::thread::{sched_getaffinity, sched_setaffinity};

    /// Moves this thread to another allowed core if it is on `core`, and leaves it free to move again.
    pub fn leave(core: usize) {
        if let Some(allowed) = sched_getaffinity(None).ok().filter(|_| current() == core) {
            let mut others = allowed;
            others.unset(core);
            _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod cores {
    pub fn current() {}

    pub fn leave((): ()) {}
}
