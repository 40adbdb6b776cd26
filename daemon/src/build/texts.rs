//! The compiler, and which texts it holds.
//!
//! Its memos take some thirty times the room of their text. So of the thousands of permutations that pass through, it
//! keeps only the latest: the others are given to it again if they are ever needed.

use std::sync::Arc;

use hashlink::LinkedHashMap;
use rustc_hash::FxHashMap;
use spvd_queries::{Compiler, Request};

use crate::plan::Recipe;

/// The passing texts are dropped, oldest first, while there are more than both of these.
const PASSING_COUNT: usize = 16;
const PASSING_BYTES: usize = 4 << 20;
const PART_SEPARATOR: char = '#';

#[derive(Default)]
pub struct Texts {
    pub compiler: Compiler,
    /// The length of each text that stays until it is removed.
    lasting: FxHashMap<Arc<str>, usize>,
    passing: LinkedHashMap<Arc<str>, usize>,
    passing_bytes: usize,
    /// For each input that is several linked files, their names.
    parts: FxHashMap<Arc<str>, Vec<Arc<str>>>,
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

    /// Sets the linked files that one input stands for, each with a name of its own.
    pub fn lend_parts(&mut self, name: &Arc<str>, parts: &[(&str, &[u8])]) {
        let names: Vec<Arc<str>> =
            parts.iter().map(|(part, _)| format!("{name}{PART_SEPARATOR}{part}").into()).collect();
        names.iter().zip(parts).for_each(|(name, (_, text))| self.lend(name, text, false));
        let before = self.parts.insert(name.clone(), names.clone()).unwrap_or_default();
        before.iter().filter(|old| !names.contains(old)).for_each(|old| self.remove(old));
    }

    /// The input that one of the compiler's files is, or is a part of, and the part's name.
    pub fn owner<'a>(&self, file: &'a str) -> (&'a str, Option<&'a str>) {
        let split = file.rsplit_once(PART_SEPARATOR).filter(|(input, _)| self.parts.contains_key(*input));
        split.map_or((file, None), |(input, part)| (input, Some(part)))
    }

    /// What the compiler is asked for a recipe, once it has its texts.
    pub fn request(&self, recipe: &Recipe) -> Request {
        let mut request = recipe.request();
        for names in [&mut request.sources, &mut request.libraries] {
            let parts_of = |name: String| {
                self.parts.get(&*name).map_or(vec![name], |parts| parts.iter().map(Arc::to_string).collect())
            };
            *names = names.drain(..).flat_map(parts_of).collect();
        }
        request
    }

    pub fn remove(&mut self, name: &str) {
        self.parts.remove(name).into_iter().flatten().for_each(|part| self.remove(&part));
        let passing = self.passing.remove(name).unwrap_or(0);
        self.passing_bytes -= passing;
        self.dropped_bytes += passing + self.lasting.remove(name).unwrap_or(0);
        self.compiler.remove_source(name);
    }

    /// Whether the compiler has some text of each of the recipe's inputs.
    pub fn cover(&self, recipe: &Recipe) -> bool {
        let has =
            |name| self.lasting.contains_key(name) || self.passing.contains_key(name) || self.parts.contains_key(name);
        recipe.inputs().all(|input| has(&input.name))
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
