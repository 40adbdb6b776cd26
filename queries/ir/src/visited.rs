//! Keeps a search of shared structure linear. A type that holds another twice can double at each level.

use std::hash::Hash;

use rustc_hash::FxHashSet;

/// Most searches end sooner than this, and should not allocate.
const UNRECORDED: u32 = 16;

pub struct Visited<T> {
    visits: u32,
    recorded: FxHashSet<T>,
}

impl<T> Default for Visited<T> {
    fn default() -> Self {
        Self { visits: 0, recorded: FxHashSet::default() }
    }
}

impl<T: Hash + Eq> Visited<T> {
    /// False only for what has been visited already.
    pub fn is_new(&mut self, node: T) -> bool {
        self.visits = self.visits.saturating_add(1);
        self.visits <= UNRECORDED || self.recorded.insert(node)
    }
}
