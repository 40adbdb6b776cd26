//! The id of each key in one module.

use spvd_lower::Key;

const PAGE: usize = 256;

/// A table by key number, in pages. A function's keys were mostly interned together, so this stays in the cache
/// where a hash map would not, and a small module of a large project touches few pages.
#[derive(Default)]
pub(super) struct Ids {
    /// No id is 0.
    pages: Vec<Option<Box<[u32; PAGE]>>>,
}

impl Ids {
    pub fn get(&self, key: Key) -> Option<u32> {
        let page = self.pages.get(key.index() / PAGE)?.as_ref()?;
        Some(page[key.index() % PAGE]).filter(|&id| id != 0)
    }

    pub fn of(&self, key: Key) -> u32 {
        self.get(key).expect("a key has an id before anything names it")
    }

    pub fn insert(&mut self, key: Key, id: u32) {
        let page = key.index() / PAGE;
        if page >= self.pages.len() {
            self.pages.resize(page + 1, None);
        }
        self.pages[page].get_or_insert_with(|| Box::new([0; PAGE]))[key.index() % PAGE] = id;
    }
}
