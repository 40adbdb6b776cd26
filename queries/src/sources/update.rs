//! Turns a file's new bytes into changes of items.

use std::{borrow::Cow, ops::Range};

use salsa::{Durability, Setter};
use spvd_ir::Symbol;
use spvd_syntax::{ItemKind, scan};

use super::{Entry, Format, Item, ItemState, MAX_SOURCE_BYTES, Source, Sources};
use crate::{database::Db, parallel::Threads};

const REMOVED: &str = "there is no source of this name";

/// Files that get mistaken for textual IR, by their first bytes.
const BINARY_FORMATS: [(&[u8], &str); 3] = [
    (b"\x03\x02\x23\x07", "this is a SPIR-V binary, not LLVM IR"),
    (b"\x07\x23\x02\x03", "this is a SPIR-V binary, not LLVM IR"),
    (b"\x7FELF", "this is an ELF object file, not LLVM IR"),
];

impl Sources {
    /// Sets a file's content, and says whether that changed it.
    pub fn set(
        &mut self,
        db: &mut dyn Db,
        name: &str,
        bytes: impl AsRef<[u8]> + Into<Vec<u8>>,
        threads: Threads,
    ) -> bool {
        if bytes.as_ref().len() > MAX_SOURCE_BYTES {
            return self.set_unreadable(db, name, &format!("this file is over {MAX_SOURCE_BYTES} bytes, the limit"));
        }
        if let Some((_, format)) = BINARY_FORMATS.iter().find(|row| bytes.as_ref().starts_with(row.0)) {
            return self.set_unreadable(db, name, format);
        }
        if !spvd_bitcode::is_bitcode(bytes.as_ref()) {
            return self.set_text(db, name, bytes, Format::Text);
        }
        // Spelling out bitcode is about as much work as compiling a text of twice its size.
        match spvd_bitcode::disassemble(bytes.as_ref(), MAX_SOURCE_BYTES, threads.for_text(2 * bytes.as_ref().len())) {
            Ok(text) => self.set_text(db, name, text, Format::Bitcode),
            Err(error) => self.set_unreadable(db, name, &error.to_string()),
        }
    }

    /// As [`Self::set`], for a file that is text or has been turned into it.
    pub fn set_text(
        &mut self,
        db: &mut dyn Db,
        name: &str,
        bytes: impl AsRef<[u8]> + Into<Vec<u8>>,
        format: Format,
    ) -> bool {
        let is_new = self.file(name).is_none();
        let index = self.index_of(db, name);
        self.files[index].format = format;
        let was_unreadable = self.files[index].unreadable.take().is_some();
        let (text, ..) = encoding_rs::UTF_8.decode(bytes.as_ref());
        let Some(change) = self.update_items(db, index, &text) else { return is_new || was_unreadable };
        let stored = &mut self.files[index].text;
        if stored.is_empty() && matches!(text, Cow::Borrowed(all) if all.len() == bytes.as_ref().len()) {
            // A large file's first copy costs more than checking it again.
            *stored = String::from_utf8(bytes.into()).expect("the bytes are the text");
        } else {
            stored.replace_range(change.old, &text[change.new]);
        }
        true
    }

    pub fn remove(&mut self, db: &mut dyn Db, name: &str) {
        if self.file(name).is_some() {
            self.set_unreadable(db, name, REMOVED);
        }
    }

    /// Makes a file empty, with a reason for builds to give.
    pub fn set_unreadable(&mut self, db: &mut dyn Db, name: &str, reason: &str) -> bool {
        let index = self.index_of(db, name);
        self.update_items(db, index, "");
        let source = &mut self.files[index];
        source.text = String::new();
        source.unreadable.replace(reason.to_owned()).as_deref() != Some(reason)
    }

    /// The file of a name that a request gives, which is unreadable if it was never set.
    pub fn require(&mut self, db: &mut dyn Db, name: &str) {
        if self.file(name).is_none() {
            self.set_unreadable(db, name, REMOVED);
        }
    }

    fn index_of(&mut self, db: &dyn Db, name: &str) -> usize {
        self.file(name).unwrap_or_else(|| self.add_file(db, name)).index(db)
    }

    /// Makes a file's entries describe `text`, and gives where that differs from the stored text.
    fn update_items(&mut self, db: &mut dyn Db, index: usize, text: &str) -> Option<Change> {
        let change = Change::between(&self.files[index].text, text)?;
        self.clock += 1;
        // salsa dates a result by what it read. A query that finds a new item must read something newer
        // than its last result, in which that item was missing.
        db.synthetic_write(Durability::LOW);
        let (replaced, found) = rescan(&self.files[index].entries, text, &change);
        let fresh: Vec<Entry> = found.into_iter().map(|item| self.new_entry(db, index, item)).collect();

        let source = &mut self.files[index];
        let later = replaced.start + fresh.len();
        let old: Vec<Entry> = source.entries.splice(replaced.clone(), fresh).collect();
        let shift = (change.new.end as u32).wrapping_sub(change.old.end as u32);
        for entry in &mut source.entries[later..] {
            entry.range = entry.range.start.wrapping_add(shift)..entry.range.end.wrapping_add(shift);
        }
        let fresh = source.entries[replaced.start..later].to_vec();
        let is_same_item = |(old, new): (&Entry, &Entry)| (old.kind, old.symbol) == (new.kind, new.symbol);
        if old.len() != fresh.len() || !old.iter().zip(&fresh).all(is_same_item) {
            self.reindex(db, index, &old, &fresh);
        }
        self.bump_edited(db, index, text, &old, &fresh);
        Some(change)
    }

    fn new_entry(&mut self, db: &dyn Db, source: usize, item: spvd_syntax::Item) -> Entry {
        let symbol = item.kind.namespace().map(|namespace| {
            let names = &mut self.files[source].symbols[namespace as usize];
            names.get(&*item.name).copied().unwrap_or_else(|| {
                let (symbol, name) = (Symbol(self.items.len() as u32), Box::<str>::from(item.name));
                let item = Item::builder(symbol, 0, true).symbol_durability(Durability::NEVER_CHANGE).new(db);
                names.insert(name.clone(), symbol);
                self.items.push(ItemState { item, source, namespace, name, entry: None, edited_at: self.clock });
                symbol
            })
        });
        Entry { kind: item.kind, range: item.range.start as u32..item.range.end as u32, symbol }
    }

    /// After items have come, gone or moved, finds each one's entry again.
    fn reindex(&mut self, db: &mut dyn Db, index: usize, replaced: &[Entry], fresh: &[Entry]) {
        let Source { entries, flawed, file, .. } = &mut self.files[index];
        for symbol in replaced.iter().chain(&*entries).filter_map(|entry| entry.symbol) {
            self.items[symbol.0 as usize].entry = None;
        }
        flawed.clear();
        for (position, entry) in entries.iter().enumerate() {
            let is_flawed = match entry.symbol.map(|symbol| &mut self.items[symbol.0 as usize].entry) {
                // As in LLVM, a later `target` setting overrides an earlier one.
                Some(slot) if slot.is_none() || entry.kind == ItemKind::Target => {
                    *slot = Some(position);
                    false
                }
                Some(_) => true,
                None => entry.kind != ItemKind::Ignored,
            };
            if is_flawed {
                flawed.push(position);
            }
        }
        file.set_outline_version(db).to(self.clock as u32);
        for symbol in replaced.iter().chain(fresh).filter_map(|entry| entry.symbol) {
            let ItemState { item, entry, .. } = self.items[symbol.0 as usize];
            if item.present(db) != entry.is_some() {
                item.set_present(db).to(entry.is_some());
            }
        }
    }

    /// Bumps each rescanned item, unless it is defined once before and after, with the same text.
    fn bump_edited(&mut self, db: &mut dyn Db, index: usize, text: &str, old: &[Entry], fresh: &[Entry]) {
        let source = &mut self.files[index];
        let mut old_texts = rustc_hash::FxHashMap::default();
        let mut edited = Vec::new();
        for entry in old {
            let repeated = |&symbol: &Symbol| old_texts.insert(symbol, &source.text[entry.range()]).is_some();
            edited.extend(entry.symbol.filter(repeated));
        }
        for entry in fresh {
            if let Some(symbol) = entry.symbol.filter(|symbol| old_texts.remove(symbol) != Some(&text[entry.range()])) {
                source.edited_bytes += entry.range.len();
                edited.push(symbol);
            }
        }
        for symbol in edited.into_iter().chain(old_texts.into_keys()) {
            let state = &mut self.items[symbol.0 as usize];
            // An item that is new in this edit has no reader yet.
            if std::mem::replace(&mut state.edited_at, self.clock) != self.clock {
                state.item.set_version(db).to(self.clock as u32);
            }
        }
    }
}

impl Source {
    pub fn is_removed(&self) -> bool {
        self.unreadable.as_deref() == Some(REMOVED)
    }
}

/// The part of a text that lies between an unchanged start and an unchanged end, before and after.
struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

impl Change {
    fn between(old: &str, new: &str) -> Option<Self> {
        const CHUNK: usize = 256;
        /// Whole chunks go through `memcmp`; stopping at a chunk's edge only widens the change a little.
        fn shared<'a>(pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>) -> usize {
            pairs.take_while(|(old, new)| old == new).map(|(old, _)| old.len()).sum()
        }
        let start = shared(old.as_bytes().chunks(CHUNK).zip(new.as_bytes().chunks(CHUNK)));
        if start == old.len() && start == new.len() {
            return None;
        }
        let tail = shared(old.as_bytes()[start..].rchunks(CHUNK).zip(new.as_bytes()[start..].rchunks(CHUNK)));
        let (start, tail) = (old.floor_char_boundary(start), old.len() - old.ceil_char_boundary(old.len() - tail));
        Some(Self { old: start..old.len() - tail, new: start..new.len() - tail })
    }
}

/// Scans from before the change until an item starts where an old one did. Gives the entries
/// that were passed over, and the items that take their place.
fn rescan<'a>(entries: &[Entry], text: &'a str, change: &Change) -> (Range<usize>, Vec<spvd_syntax::Item<'a>>) {
    // Where an item ends depends on how the next one starts, so go back one more than the one that changed.
    let first = entries.partition_point(|entry| entry.range().start < change.old.start).saturating_sub(2);
    let start = if first == 0 { 0 } else { entries[first].range().start };
    let mut found = Vec::new();
    for item in scan(text, start) {
        if let Some(past_change) = item.range.start.checked_sub(change.new.end)
            && let Ok(rejoined) =
                entries.binary_search_by_key(&(change.old.end + past_change), |entry| entry.range().start)
        {
            return (first..rejoined, found);
        }
        found.push(item);
    }
    (first..entries.len(), found)
}
