//! Keeping a daemon that runs for weeks as small as one that has just started.

use std::{
    cmp::Reverse,
    time::{Duration, Instant},
};

use super::Daemon;
use crate::{build::Attempt, plan::Recipe, watch::Trigger};

const INTERVAL: Duration = Duration::from_secs(5);
/// Sources that nothing watches are kept for the next explicit build: the newest, up to this much text and this age.
const KEPT_BYTES: usize = 64 << 20;
const KEPT_FOR: Duration = Duration::from_secs(3600);
/// What a source is reckoned to cost beyond its text.
const OVERHEAD_BYTES: usize = 4 << 10;
const MAX_LOG_BYTES: u64 = 8 << 20;

impl Daemon {
    /// Follows work, and has no timer of its own: a daemon at rest does nothing.
    pub(super) fn tidy(&mut self, is_quiet: impl Fn() -> bool) {
        if self.last_tidied.elapsed() >= INTERVAL {
            self.evict();
            if let Some(log) = self.log.as_ref().filter(|log| log.metadata().is_ok_and(|it| it.len() > MAX_LOG_BYTES)) {
                let _ = log.set_len(0);
            }
        }
        if self.running.is_empty() && self.builder.sources.compiler.collect_garbage() {
            tracing::debug!("collected garbage");
            // Warm the compiler again now, so that the next save need not.
            let sources = &mut self.builder.sources;
            let recipes = self.hub.watches().flat_map(|watch| watch.recipes());
            let is_sound = |recipe: &&Recipe| sources.are_ready(recipe) && sources.failures(recipe).is_empty();
            let requests: Vec<_> = recipes.filter(is_sound).map(Recipe::request).collect();
            self.alarm.guard(Trigger::Anything, |cancellation| {
                if is_quiet() {
                    sources.compiler.build_many(&requests, cancellation, drop);
                }
            });
        }
    }

    /// Ends the watches that no one wants, and their front ends.
    pub(super) fn prune(&mut self) {
        if self.hub.prune() {
            self.evict();
        }
    }

    fn evict(&mut self) {
        self.last_tidied = Instant::now();
        let sources = &mut self.builder.sources;
        let in_jobs: rustc_hash::FxHashSet<&str> =
            self.running.iter().flat_map(|order| order.job.inputs()).map(|input| input.name.as_str()).collect();
        let is_needed = |name| in_jobs.contains(name) || self.hub.watches().any(|watch| watch.uses(name));
        let mut spare: Vec<_> = sources.usage().filter(|(name, ..)| !is_needed(name)).collect();
        spare.sort_by_key(|(.., used)| Reverse(*used));
        let (mut newer_bytes, mut evicted) = (0, Vec::new());
        for (name, length, used) in spare {
            if newer_bytes > KEPT_BYTES || used.elapsed() > KEPT_FOR || sources.is_translating(name) {
                evicted.push(name.to_owned());
            }
            newer_bytes += length + OVERHEAD_BYTES;
        }
        evicted.iter().for_each(|name| sources.remove(name));
        // An output that nothing watches goes with its source, or with the newest build of it.
        let is_live = |last: &Attempt| {
            let name = &last.recipe.sources[0].name;
            let output = last.recipe.output.path();
            let is_watched = || self.hub.watches().any(|watch| watch.uses(name) || watch.writes(output));
            sources.version(name).is_some_and(|version| version == last.inputs[0].0)
                || is_watched()
                || in_jobs.contains(&**name)
        };
        self.builder.records.retain(|_, record| record.lock().last.as_ref().is_some_and(is_live));
    }
}
