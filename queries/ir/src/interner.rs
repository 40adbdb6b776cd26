//! An append-only set that threads share.

use std::{
    cell::Cell,
    fmt,
    hash::{BuildHasher, Hash, Hasher},
    marker::PhantomData,
    num::NonZeroU32,
    ops::Index,
};

use hashbrown::HashTable;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

/// Names one value of an [`Interner`].
///
/// Its number depends on edit history and thread timing. It has no order, and no hash map keyed by
/// it may be iterated, so that neither can reach the output.
pub struct Handle<T>(NonZeroU32, PhantomData<fn() -> T>);

impl<T> Handle<T> {
    /// It keeps zero free, so that an optional handle is no larger.
    fn new(index: u32) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index), PhantomData)
    }

    /// A dense index for side tables.
    pub fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Eq for Handle<T> {}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", self.index())
    }
}

const SHARDS: usize = 16;
const RECENT_SLOTS: usize = 512;

thread_local! {
    /// The hashes and indices that this thread found last, in any interner. Each is only a guess, which spares a
    /// lock if the value at that index is the wanted one.
    static RECENT: [Cell<(u32, u32)>; RECENT_SLOTS] = const { [const { Cell::new((0, 0)) }; _] };
}

/// Gives equal values equal handles. Reading a value takes no lock.
pub struct Interner<T> {
    values: boxcar::Vec<T>,
    shards: [Shard; SHARDS],
}

/// Each value's hash and index. Keeping the hash lets a table grow without visiting the values.
/// No two share a cache line, which threads would take from each other.
#[derive(Default)]
#[repr(align(64))]
struct Shard(Mutex<HashTable<(u32, u32)>>);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { values: boxcar::Vec::new(), shards: Default::default() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn intern(&self, value: T) -> Handle<T> {
        self.intern_with(value, |value, known| value == known, |value| value)
    }

    /// Interns a borrowed form of a value, which must hash as the value does.
    pub fn intern_with<K: Hash>(&self, key: K, is: impl Fn(&K, &T) -> bool, own: impl FnOnce(K) -> T) -> Handle<T> {
        let hash = FxBuildHasher.hash_one(&key);
        let (shard, hash) = (&self.shards[(hash >> 32) as usize % SHARDS], hash as u32);
        let is_key = |known: &(u32, u32)| {
            known.0 == hash && self.values.get(known.1 as usize).is_some_and(|value| is(&key, value))
        };
        let slot = hash as usize % RECENT_SLOTS;
        if let Some((_, index)) = Some(RECENT.with(|recent| recent[slot].get())).filter(is_key) {
            return Handle::new(index);
        }
        let (mut shard, widen) = (shard.0.lock(), |hash: u32| u64::from(hash) << 32 | u64::from(hash));
        let entry = shard.entry(widen(hash), is_key, |known| widen(known.0));
        let found = *entry.or_insert_with(|| (hash, self.values.push(own(key)) as u32)).get();
        RECENT.with(|recent| recent[slot].set(found));
        Handle::new(found.1)
    }

    pub fn count(&self) -> usize {
        self.values.count()
    }
}

impl<T> Index<Handle<T>> for Interner<T> {
    type Output = T;

    fn index(&self, handle: Handle<T>) -> &T {
        &self.values[handle.index()]
    }
}
