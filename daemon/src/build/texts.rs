//! The compiler, and which texts it holds.
//!
//! Its memos take some thirty times the room of their text. So of the thousands of permutations that pass through, it
//! keeps only the latest: the others are given to it again if they are ever needed.

use std::sync::Arc;

use hashlink::LinkedHashMap;
use rustc_hash::FxHashMap;
use spvd_queries::Compiler;

use crate::plan::Recipe;

/// The passing texts are dropped, oldest first, while there are more than both of these.
const PASSING_COUNT: usize = 16;
const PASSING_BYTES: usize = 4 << 20;

#[derive(Default)]
pub struct Texts {
    pub compiler: Compiler,
    /// The length of each text that stays until it is removed.
    lasting: FxHashMap<Arc<str>, usize>,
    passing: LinkedHashMap<Arc<str>, usize>,
    passing_bytes: usize,
    /// The length of the texts that are gone, but whose memos are not.
    pub dropped_bytes: usize,
    /// Whether the memos were dropped since this was last cleared.
    pub is_cold: bool,
}

impl Texts {
    /// Returns whether the text changed.
    pub fn set(&mut self, name: &Arc<str>, text: Vec<u8>) -> bool {
        self.lasting.insert(name.clone(), text.len());
        self.compiler.set_source(name, text)
    }

    /// Sets a text that its owner keeps too. One that `is_passing` may be dropped before any later build.
    pub fn lend(&mut self, name: &Arc<str>, text: &[u8], is_passing: bool) {
        self.compiler.set_source(name, text);
        if is_passing && !self.lasting.contains_key(name) {
            self.passing_bytes += text.len();
            self.passing_bytes -= self.passing.insert(name.clone(), text.len()).unwrap_or(0);
        } else {
            self.passing_bytes -= self.passing.remove(name).unwrap_or(0);
            self.lasting.insert(name.clone(), text.len());
        }
    }

    pub fn remove(&mut self, name: &str) {
        let passing = self.passing.remove(name).unwrap_or(0);
        self.passing_bytes -= passing;
        self.dropped_bytes += passing + self.lasting.remove(name).unwrap_or(0);
        self.compiler.remove_source(name);
    }

    /// Whether the compiler has some text of each of the recipe's inputs.
    pub fn cover(&self, recipe: &Recipe) -> bool {
        recipe.inputs().all(|input| self.lasting.contains_key(&input.name) || self.passing.contains_key(&input.name))
    }

    /// Drops the oldest passing texts, and the memos once most of them are of texts that are gone.
    pub fn make_room(&mut self) {
        let before = self.dropped_bytes;
        while self.passing.len() > PASSING_COUNT
            && self.passing_bytes > PASSING_BYTES
            && let Some(oldest) = self.passing.front().map(|(name, _)| name.clone())
        {
            self.remove(&oldest);
        }
        let held = || self.passing_bytes + self.lasting.values().sum::<usize>();
        if self.dropped_bytes > before && self.dropped_bytes > held() {
            self.forget_memos();
        }
    }

    pub fn forget_memos(&mut self) {
        self.compiler.forget();
        (self.dropped_bytes, self.is_cold) = (0, true);
    }

    pub fn collect_garbage(&mut self) {
        if self.compiler.collect_garbage() {
            (self.dropped_bytes, self.is_cold) = (0, true);
        }
    }
}
