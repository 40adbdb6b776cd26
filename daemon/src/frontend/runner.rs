//! Running front ends side by side, away from the thread that asked, and fairly among those who ask.

use std::{
    cmp::Reverse,
    collections::BTreeMap,
    num::NonZeroUsize,
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::SystemTime,
};

use crossbeam_channel::{Receiver, Sender, TryRecvError, bounded, unbounded};
use parking_lot::{Condvar, Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::{Bench, Order, STACK_BYTES, Translation, Workshop};

/// The orders of one build or one watch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lane {
    number: u64,
    /// How many may run at once; `None` for one on each core.
    limit: Option<NonZeroUsize>,
}

impl Lane {
    pub fn new(limit: Option<NonZeroUsize>) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self { number: MADE.fetch_add(1, Relaxed), limit }
    }
}

/// The end of one run. Give it back to `Runner::accept`.
pub struct Finished {
    run: Arc<Run>,
    translation: Translation,
}

struct Run {
    number: u64,
    source: Arc<str>,
    order: Order,
    superseded: Receiver<()>,
    has_started: AtomicBool,
}

/// Holds at most one order for each source. Dropping it kills what still runs.
pub struct Runner {
    pub workshop: Arc<Workshop>,
    /// Dropping a run's sender ends it.
    wanted: FxHashMap<Arc<str>, (Arc<Run>, Sender<()>)>,
    /// Orders are handed over in batches, so that the most wanted of a batch goes first.
    staged: Vec<Arc<Run>>,
    runs: u64,
    pool: Arc<Pool>,
    finished: Receiver<Finished>,
}

struct Pool {
    workshop: Arc<Workshop>,
    queues: Mutex<Queues>,
    has_work: Condvar,
    has_drained: Condvar,
    finished: Sender<Finished>,
}

#[derive(Default)]
struct Queues {
    lanes: BTreeMap<Lane, Queue>,
    running: usize,
    /// The threads that wait for work, or are about to.
    idle: usize,
    cores: Option<NonZeroUsize>,
}

#[derive(Default)]
struct Queue {
    waiting: BTreeMap<Rank, Arc<Run>>,
    running: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    has_given_way: bool,
    wanted: Reverse<SystemTime>,
    number: u64,
}

impl Runner {
    pub fn new(scratch: PathBuf) -> Self {
        let (workshop, (announce, finished)) = (Arc::new(Workshop::new(scratch)), unbounded());
        let (queues, has_work, has_drained) = Default::default();
        let pool = Arc::new(Pool { workshop: workshop.clone(), queues, has_work, has_drained, finished: announce });
        Self { workshop, wanted: FxHashMap::default(), staged: Vec::new(), runs: 0, pool, finished }
    }

    pub fn finished(&self) -> Receiver<Finished> {
        self.finished.clone()
    }

    /// Orders a run, in place of any earlier one for this source. It can start after `dispatch`.
    pub fn order(&mut self, source: &Arc<str>, order: Order) {
        self.runs += 1;
        let ((wanted, superseded), has_started) = (bounded(0), AtomicBool::new(false));
        let run = Arc::new(Run { number: self.runs, source: source.clone(), order, superseded, has_started });
        self.staged.push(run.clone());
        self.wanted.insert(source.clone(), (run, wanted));
    }

    pub fn dispatch(&mut self) {
        if self.staged.is_empty() {
            return;
        }
        let mut queues = self.pool.queues.lock();
        for run in self.staged.drain(..).filter(|run| run.is_wanted()) {
            let rank = Rank { has_given_way: false, wanted: Reverse(run.order.wanted), number: run.number };
            queues.lanes.entry(run.order.lane).or_default().waiting.insert(rank, run);
        }
        self.pool.rouse(&mut queues);
    }

    pub fn cancel(&mut self, source: &str) {
        self.wanted.remove(source);
    }

    /// Whether the source's run may have read a file already.
    pub fn has_started(&self, source: &str) -> bool {
        self.wanted.get(source).is_some_and(|(run, _)| run.has_started.load(Relaxed))
    }

    /// The source with its order and its translation, unless the run was superseded.
    pub fn accept(&mut self, Finished { run, translation }: Finished) -> Option<(Arc<str>, Order, Translation)> {
        self.wanted.get(&run.source).filter(|(wanted, _)| wanted.number == run.number)?;
        self.wanted.remove(&run.source);
        Some((run.source.clone(), run.order.clone(), translation))
    }

    /// Returns once every front end is gone, and its files with it.
    pub fn kill_all(&mut self) {
        self.wanted.clear();
        let mut queues = self.pool.queues.lock();
        queues.lanes.values_mut().for_each(|queue| queue.waiting.clear());
        self.pool.has_drained.wait_while(&mut queues, |queues| queues.running > 0);
        self.workshop.clear();
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        self.kill_all();
    }
}

impl Run {
    fn is_wanted(&self) -> bool {
        self.superseded.try_recv() != Err(TryRecvError::Disconnected)
    }
}

impl Pool {
    /// Has one more thread come for work, if any can start.
    fn rouse(self: &Arc<Self>, queues: &mut Queues) {
        if queues.next_lane().is_none() {
            return;
        }
        if queues.idle == 0 {
            let pool = self.clone();
            let spawned =
                thread::Builder::new().name("frontend".to_owned()).stack_size(STACK_BYTES).spawn(|| pool.work());
            assert!(spawned.is_ok() || queues.running > 0, "no thread can be started: {spawned:?}");
            queues.idle += usize::from(spawned.is_ok());
        }
        self.has_work.notify_one();
    }

    fn work(self: Arc<Self>) {
        let mut queues = self.queues.lock();
        loop {
            let Some((mut rank, run)) = queues.start_next() else {
                self.has_work.wait(&mut queues);
                continue;
            };
            queues.idle -= 1;
            self.rouse(&mut queues);
            let is_over = MutexGuard::unlocked(&mut queues, || self.perform(&run, rank.has_given_way));
            let lane = run.order.lane;
            let queue = queues.lanes.entry(lane).or_default();
            queue.running -= 1;
            if !is_over {
                rank.has_given_way = true;
                queue.waiting.insert(rank, run);
            } else if queue.running == 0 && queue.waiting.is_empty() {
                queues.lanes.remove(&lane);
            }
            (queues.running, queues.idle) = (queues.running - 1, queues.idle + 1);
            self.has_drained.notify_all();
        }
    }

    /// False if the run gave way.
    fn perform(&self, run: &Arc<Run>, may_wait: bool) -> bool {
        if !run.is_wanted() {
            return true;
        }
        run.has_started.store(true, Relaxed);
        let bench = Bench { workshop: &self.workshop, superseded: &run.superseded, may_wait };
        let Some(translation) = run.order.run(&bench) else { return false };
        let _ = self.finished.send(Finished { run: run.clone(), translation });
        true
    }
}

impl Queues {
    /// A lane with nothing running may have one run beyond the limit, so that no one waits for another's backlog.
    fn next_lane(&mut self) -> Option<Lane> {
        let cores = *self.cores.get_or_insert_with(|| thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));
        let may_start = |(lane, queue): &(&Lane, &Queue)| {
            let limit = lane.limit.unwrap_or(cores).get();
            let shared_limit = limit.max(cores.get()) + usize::from(queue.running == 0);
            !queue.waiting.is_empty() && queue.running < limit && self.running < shared_limit
        };
        let startable = self.lanes.iter().filter(may_start);
        startable.min_by_key(|(_, queue)| (queue.running, queue.waiting.len())).map(|(lane, _)| *lane)
    }

    fn start_next(&mut self) -> Option<(Rank, Arc<Run>)> {
        let lane = self.next_lane()?;
        let queue = self.lanes.get_mut(&lane)?;
        queue.running += 1;
        self.running += 1;
        queue.waiting.pop_first()
    }
}
