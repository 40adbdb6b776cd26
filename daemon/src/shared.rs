//! Finding a value by its key for as long as anyone holds it.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::digest::Digest;

pub struct Shared<T>(Mutex<FxHashMap<Digest, Weak<T>>>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Shared<T> {
    pub fn get(&self, key: Digest) -> Option<Arc<T>> {
        self.0.lock().get(&key)?.upgrade()
    }

    pub fn insert(&self, key: Digest, value: Arc<T>) -> Arc<T> {
        let mut values = self.0.lock();
        if values.len() == values.capacity() {
            values.retain(|_, value| value.strong_count() > 0);
            let live = values.len();
            values.reserve(live);
        }
        values.insert(key, Arc::downgrade(&value));
        value
    }
}
