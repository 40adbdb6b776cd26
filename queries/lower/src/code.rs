//! Instructions whose ids are filled in when the module is written.

use std::hint::select_unpredictable;

use rspirv::spirv::Op;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::Key;

/// One operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Word {
    Literal(u32),
    /// An id within the function, counted from zero.
    Local(u32),
    Global(Key),
}

impl From<u32> for Word {
    fn from(literal: u32) -> Self {
        Self::Literal(literal)
    }
}

impl From<Key> for Word {
    fn from(key: Key) -> Self {
        Self::Global(key)
    }
}

/// An array of operands from ids, keys and `u32` literals.
macro_rules! words {
    ($($word:expr),* $(,)?) => { [$($crate::Word::from($word)),*] };
}
pub(crate) use words;

/// A string operand: UTF-8, ended and padded by zeros. A zero inside it would end it early, so it is left out.
pub fn string_words(text: &str) -> impl Iterator<Item = u32> + use<> {
    let mut bytes: Vec<u8> = text.bytes().filter(|&byte| byte != 0).collect();
    bytes.resize(bytes.len() / 4 * 4 + 4, 0);
    (0..bytes.len() / 4).map(move |word| u32::from_le_bytes(bytes.as_chunks().0[word]))
}

/// Marks an id as an index into the function's keys rather than a local id.
const GLOBAL: u32 = 1 << 31;

/// The keys that one function uses, in order of first use.
pub(crate) struct Slots {
    pub keys: Vec<Key>,
    indices: FxHashMap<Key, u32>,
    /// The last slot of any key with these low bits. Most operands are one of a few types.
    recent: [u32; 64],
}

impl Slots {
    pub fn with_capacity(keys: usize) -> Self {
        let indices = FxHashMap::with_capacity_and_hasher(keys, FxBuildHasher);
        Self { keys: Vec::with_capacity(keys), indices, recent: [0; _] }
    }

    #[inline]
    pub fn slot(&mut self, key: Key) -> u32 {
        let recent = self.recent[key.index() % self.recent.len()];
        if self.keys.get(recent as usize) == Some(&key) { recent } else { self.find_or_add(key) }
    }

    #[inline(never)]
    fn find_or_add(&mut self, key: Key) -> u32 {
        let slot = *self.indices.entry(key).or_insert_with(|| {
            self.keys.push(key);
            self.keys.len() as u32 - 1
        });
        self.recent[key.index() % self.recent.len()] = slot;
        slot
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Code {
    words: Vec<u32>,
    /// Which of the words are ids.
    ids: Vec<u32>,
}

impl Code {
    /// The most words that one instruction can have.
    pub const MAX_INSTRUCTION: usize = 0xFFFF;
    /// SPIR-V's limit on the ids of a whole module.
    pub const MAX_BOUND: u32 = 0x3F_FFFF;

    pub(crate) fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), ids: Vec::with_capacity(words) }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// Appends an instruction and gives its length, which the caller holds to [`Self::MAX_INSTRUCTION`].
    pub(crate) fn push(&mut self, slots: &mut Slots, op: Op, operands: impl IntoIterator<Item = Word>) -> usize {
        let start = self.words.len();
        self.words.push(0);
        self.finish(slots, op, start, operands)
    }

    /// As [`Self::push`], for an instruction with a result.
    #[inline]
    pub(crate) fn push_typed(
        &mut self,
        slots: &mut Slots,
        op: Op,
        (ty, result): (Key, u32),
        operands: impl IntoIterator<Item = Word>,
    ) -> usize {
        let start = self.words.len();
        self.words.extend([0, GLOBAL | slots.slot(ty), result]);
        self.ids.extend([start as u32 + 1, start as u32 + 2]);
        self.finish(slots, op, start, operands)
    }

    #[inline(always)]
    fn finish(&mut self, slots: &mut Slots, op: Op, start: usize, operands: impl IntoIterator<Item = Word>) -> usize {
        operands.into_iter().for_each(|operand| {
            let word = self.encode(slots, self.words.len(), operand);
            self.words.push(word);
        });
        let length = self.words.len() - start;
        self.words[start] = (length as u32) << 16 | op as u32;
        length
    }

    /// Sets a word that was a literal until now.
    pub(crate) fn fill(&mut self, slots: &mut Slots, position: usize, word: Word) {
        self.words[position] = self.encode(slots, position, word);
    }

    #[inline]
    fn encode(&mut self, slots: &mut Slots, position: usize, word: Word) -> u32 {
        let id = match word {
            Word::Literal(literal) => return literal,
            Word::Local(local) => local,
            Word::Global(key) => GLOBAL | slots.slot(key),
        };
        self.ids.push(position as u32);
        id
    }

    /// Joins pieces into one that has no spare room.
    pub(crate) fn concat(pieces: &[&Self]) -> Self {
        let mut joined = Self {
            words: Vec::with_capacity(pieces.iter().map(|piece| piece.words.len()).sum()),
            ids: Vec::with_capacity(pieces.iter().map(|piece| piece.ids.len()).sum()),
        };
        for piece in pieces {
            let offset = joined.words.len() as u32;
            joined.ids.extend(piece.ids.iter().map(|position| position + offset));
            joined.words.extend(&piece.words);
        }
        joined
    }

    /// This code with `extra` cut up and put into it. Each cut is a position here, and how much of `extra` precedes it.
    pub(crate) fn interleave(&self, extra: &Self, cuts: &[(usize, usize)]) -> Self {
        let (mut words, mut done) = (Vec::with_capacity(self.len() + extra.len()), (0, 0));
        for &(own, added) in cuts.iter().chain([&(self.len(), extra.len())]) {
            words.extend(&self.words[done.0..own]);
            words.extend(&extra.words[done.1..added]);
            done = (own, added);
        }
        let own = self.ids.iter().map(|&position| {
            let passed = &cuts[..cuts.partition_point(|cut| cut.0 <= position as usize)];
            position + passed.last().map_or(0, |cut| cut.1 as u32)
        });
        let added = (extra.ids.iter())
            .map(|&position| position + cuts[cuts.partition_point(|cut| cut.1 <= position as usize)].0 as u32);
        Self { words, ids: own.chain(added).collect() }
    }

    /// Copies the words to `out`, with local ids counted from `first_local` and `globals` as the ids of the keys,
    /// of which the function itself is always one.
    pub fn write(&self, out: &mut Vec<u32>, first_local: u32, globals: &[u32]) {
        let start = out.len();
        out.extend(&self.words);
        let copy = &mut out[start..];
        for &position in &self.ids {
            let id = &mut copy[position as usize];
            // The two kinds come in no pattern, so a branch would often be mispredicted.
            let is_global = *id & GLOBAL != 0;
            let global = globals[select_unpredictable(is_global, *id & !GLOBAL, 0) as usize];
            *id = select_unpredictable(is_global, global, first_local.wrapping_add(*id));
        }
    }
}
