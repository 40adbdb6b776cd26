//! Keeping a daemon that runs for weeks as small as one that has just started.

use std::{
    cmp::Reverse,
    fs::File,
    sync::Arc,
    time::{Duration, Instant},
};

use rustc_hash::FxHashSet;

use crate::{
    build::{Attempt, Builder, Job, Sources, guard::Inputs},
    environment::Size,
    plan::Recipe,
    platform,
    watch::{Alarm, Trigger, Watch},
};

const INTERVAL: Duration = Duration::from_secs(5);
/// Sources that nothing watches are kept for the next explicit build, for this long.
const KEPT_FOR: Duration = Duration::from_secs(3600);
/// What a source is reckoned to cost beyond its text.
const OVERHEAD_BYTES: usize = 512;
/// Memory for each byte of text, where the system does not say what the process holds.
const ASSUMED_GROWTH: u64 = 32;
/// Of the memory allowed, the part that the text of the newest sources may keep when the limit is reached.
const KEPT_FRACTION: u64 = 16;
const MAX_LOG_BYTES: u64 = 8 << 20;

pub struct Housekeeping {
    /// For the work that no watch needs.
    limit: Size,
    /// What the process held before it did any work.
    resident_at_start: u64,
    log: Option<Arc<File>>,
    last_tidied: Instant,
    /// Whether more work may have become spare since memory was last measured.
    pub has_grown: bool,
}

/// Everything that still needs sources.
pub struct Users<'a> {
    pub watches: Vec<&'a Watch>,
    pub jobs: Vec<&'a Job>,
}

/// A source that no watch or build needs.
struct Spare {
    name: Arc<str>,
    bytes: usize,
    used: Instant,
}

impl Housekeeping {
    pub fn new(limit: Size, log: Option<Arc<File>>) -> Self {
        let resident_at_start = platform::resident_bytes().unwrap_or(0);
        Self { limit, resident_at_start, log, last_tidied: Instant::now(), has_grown: false }
    }

    /// Follows work, and has no timer of its own: a daemon at rest does nothing.
    pub fn tidy(&mut self, builder: &mut Builder, users: &Users, alarm: &Alarm, is_quiet: impl Fn() -> bool) {
        if self.last_tidied.elapsed() >= INTERVAL {
            self.evict(builder, users, usize::MAX);
            if let Some(log) = self.log.as_ref().filter(|log| log.metadata().is_ok_and(|it| it.len() > MAX_LOG_BYTES)) {
                let _ = log.set_len(0);
            }
        }
        if std::mem::take(&mut self.has_grown) {
            self.limit_memory(builder, users);
        }
        if !users.jobs.is_empty() || users.watches.iter().any(|watch| watch.is_busy()) {
            return;
        }
        let sources = &mut builder.sources;
        sources.texts.collect_garbage();
        if std::mem::take(&mut sources.texts.is_cold) {
            tracing::debug!("collected garbage");
            // Warm the compiler again now, so that the next save need not.
            let recipes = users.watches.iter().flat_map(|watch| watch.recipes());
            let is_sound = |recipe: &&Recipe| sources.texts.cover(recipe) && sources.failures(recipe).is_empty();
            let requests: Vec<_> = recipes.filter(is_sound).map(|recipe| sources.texts.request(recipe)).collect();
            alarm.guard(Trigger::Anything, |cancellation| {
                if is_quiet() {
                    sources.texts.compiler.build_many(&requests, cancellation, drop);
                }
            });
        }
    }

    /// Ends the front ends of a watch or a build that has just gone.
    pub fn release(&mut self, builder: &mut Builder, users: &Users) {
        self.evict(builder, users, usize::MAX);
        self.has_grown = true;
    }

    /// Measures the process, and charges spare work for its share of all the text that the compiler has memos of.
    fn limit_memory(&mut self, builder: &mut Builder, users: &Users) {
        let (Size(limit), sources) = (self.limit, &builder.sources);
        let text = || {
            sources.usage().map(|(_, length, _)| length + OVERHEAD_BYTES).sum::<usize>() + sources.texts.dropped_bytes
        };
        let resident = platform::resident_bytes().map(|bytes| bytes.saturating_sub(self.resident_at_start));
        let resident = resident.unwrap_or_else(|| text() as u64 * ASSUMED_GROWTH);
        if resident <= limit {
            return;
        }
        let spare = users.spare(sources).iter().map(|spare| spare.bytes).sum::<usize>() + sources.texts.dropped_bytes;
        if resident as f64 * spare as f64 > limit as f64 * text() as f64 {
            tracing::debug!(resident, "unwatched work is over its limit");
            self.evict(builder, users, (spare / 4).min((limit / KEPT_FRACTION) as usize));
            builder.sources.texts.forget_memos();
            mimalloc::collect(true);
        }
    }

    /// Drops the spare sources that are old, unfinished, or beyond the newest `kept_bytes`.
    fn evict(&mut self, builder: &mut Builder, users: &Users, kept_bytes: usize) {
        self.last_tidied = Instant::now();
        let mut newer_bytes = 0;
        for Spare { name, bytes, used } in users.spare(&builder.sources) {
            newer_bytes += bytes;
            if newer_bytes > kept_bytes || used.elapsed() > KEPT_FOR || builder.sources.is_translating(&name) {
                builder.sources.remove(&name);
            }
        }
        // An output that nothing watches goes with its source, or with the newest build of it.
        let sources = &builder.sources;
        let is_live = |last: &Attempt| {
            let (name, output) = (&last.recipe.sources[0].name, last.recipe.output.path());
            sources.version(name).map_or(sources.is_translating(name), |version| version == last.inputs[0].0)
                || users.watches.iter().any(|watch| watch.uses(name) || watch.writes(output))
        };
        builder.records.retain(|_, record| record.lock().last.as_ref().is_some_and(is_live));
    }
}

impl Users<'_> {
    /// The sources that none of them needs, the newest first.
    fn spare(&self, sources: &Sources) -> Vec<Spare> {
        let in_jobs: FxHashSet<&str> = self.jobs.iter().flat_map(|job| job.all()).map(|input| &*input.name).collect();
        let is_needed = |name| in_jobs.contains(name) || self.watches.iter().any(|watch| watch.uses(name));
        let mut spare: Vec<_> = (sources.usage().filter(|(name, ..)| !is_needed(name)))
            .map(|(name, length, used)| Spare { name: name.clone(), bytes: length + OVERHEAD_BYTES, used })
            .collect();
        spare.sort_by_key(|spare| Reverse(spare.used));
        spare
    }
}
