//! The inputs: each file's text, split into items.
//!
//! salsa holds no text, only a version number for each item. An edit compares the whole text, but rescans
//! just what changed, and bumps the versions of only the items whose text differs.
//! Queries see only [`Inputs`], which reads the version before it hands out what that guards.

mod update;

use std::ops::Range;

use rustc_hash::FxHashMap;
use salsa::Durability;
use spvd_ir::Symbol;
use spvd_syntax::{ItemKind, Namespace};

use crate::database::Db;

/// The most bytes that one source may have.
pub const MAX_SOURCE_BYTES: usize = 1 << 30;

#[salsa::input]
pub(crate) struct File {
    #[returns(copy)]
    index: usize,
    /// Changes when an item is added, removed or moved.
    outline_version: u32,
}

/// A name in a file. It outlives the name's removal, so that a symbol always means the same thing.
#[salsa::input]
pub(crate) struct Item {
    #[returns(copy)]
    pub symbol: Symbol,
    /// Changes with its text.
    version: u32,
    /// Whether the file defines it now.
    #[returns(copy)]
    present: bool,
}

#[derive(Default)]
pub(crate) struct Sources {
    by_name: FxHashMap<String, File>,
    files: Vec<Source>,
    /// By symbol.
    items: Vec<ItemState>,
    /// Counts edits.
    pub clock: u64,
}

pub(crate) struct Source {
    pub file: File,
    pub name: String,
    pub text: String,
    pub format: Format,
    /// Why the file has no text, if it has none.
    pub unreadable: Option<String>,
    /// The sum of the lengths of all items ever edited, as an estimate of work to do.
    pub edited_bytes: usize,
    pub entries: Vec<Entry>,
    /// Which entries are wrong in themselves: stray text, assembly, and second definitions.
    pub flawed: Vec<usize>,
    symbols: [FxHashMap<Box<str>, Symbol>; Namespace::COUNT],
}

/// What a source was given as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Text,
    /// Its text is a disassembly that the user has never seen, so a line of it is no place to report.
    Bitcode,
}

#[derive(Clone)]
pub(crate) struct Entry {
    pub kind: ItemKind,
    pub range: Range<u32>,
    pub symbol: Option<Symbol>,
}

pub(crate) struct ItemState {
    pub item: Item,
    source: usize,
    pub namespace: Namespace,
    pub name: Box<str>,
    /// Its definition among the file's entries; none while it is removed.
    entry: Option<usize>,
    /// The clock at its last change.
    pub edited_at: u64,
}

impl Entry {
    pub fn range(&self) -> Range<usize> {
        self.range.start as usize..self.range.end as usize
    }
}

/// Reads that record no dependency, for positions and names in messages.
impl Sources {
    pub fn file(&self, name: &str) -> Option<File> {
        self.by_name.get(name).copied()
    }

    pub fn source(&self, db: &dyn Db, file: File) -> &Source {
        &self.files[file.index(db)]
    }

    pub fn state(&self, symbol: Symbol) -> &ItemState {
        &self.items[symbol.0 as usize]
    }

    pub fn home(&self, symbol: Symbol) -> &Source {
        &self.files[self.state(symbol).source]
    }

    pub fn entry(&self, symbol: Symbol) -> Option<&Entry> {
        Some(&self.home(symbol).entries[self.state(symbol).entry?])
    }

    /// `@name`, as the source would spell it but for quotes.
    pub fn spelling(&self, symbol: Symbol) -> String {
        let state = self.state(symbol);
        format!("{}{}", state.namespace.sigil(), state.name)
    }

    pub fn symbol_count(&self) -> usize {
        self.items.len()
    }

    /// Every symbol that a file has or had.
    pub fn all_symbols(&self, db: &dyn Db, file: File) -> impl Iterator<Item = Symbol> {
        self.source(db, file).symbols.iter().flat_map(|names| names.values().copied())
    }

    pub fn into_files(self) -> impl Iterator<Item = Source> {
        self.files.into_iter()
    }

    fn add_file(&mut self, db: &dyn Db, name: &str) -> File {
        let file = File::builder(self.files.len(), 0).index_durability(Durability::NEVER_CHANGE).new(db);
        self.by_name.insert(name.to_owned(), file);
        self.files.push(Source {
            file,
            name: name.to_owned(),
            text: String::new(),
            format: Format::Text,
            unreadable: None,
            edited_bytes: 0,
            entries: Vec::new(),
            flawed: Vec::new(),
            symbols: Default::default(),
        });
        file
    }
}

/// The sources as queries see them. Each answer either records its dependency or never changes.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'db> {
    db: &'db dyn Db,
    sources: &'db Sources,
}

impl<'db> Inputs<'db> {
    pub fn new(db: &'db dyn Db, sources: &'db Sources) -> Self {
        Self { db, sources }
    }

    pub fn item(self, symbol: Symbol) -> Item {
        self.sources.state(symbol).item
    }

    /// Without sigil or quotes.
    pub fn name(self, symbol: Symbol) -> &'db str {
        &self.sources.state(symbol).name
    }

    pub fn file_of(self, symbol: Symbol) -> File {
        self.sources.home(symbol).file
    }

    /// An item's kind and text, unless it is removed.
    pub fn read(self, symbol: Symbol) -> Option<(ItemKind, &'db str)> {
        self.item(symbol).version(self.db);
        self.sources.entry(symbol).map(|entry| (entry.kind, &self.sources.home(symbol).text[entry.range()]))
    }

    /// The items of a file, in order.
    pub fn outline(self, file: File) -> impl Iterator<Item = (ItemKind, Symbol)> {
        file.outline_version(self.db);
        self.sources.source(self.db, file).entries.iter().filter_map(|entry| Some((entry.kind, entry.symbol?)))
    }

    /// Looks a name up in the file that holds `near`.
    pub fn find_near(self, near: Symbol, namespace: Namespace, name: &str) -> Option<Symbol> {
        self.find_in(self.sources.home(near), namespace, name)
    }

    pub fn find(self, file: File, namespace: Namespace, name: &str) -> Option<Symbol> {
        self.find_in(self.sources.source(self.db, file), namespace, name)
    }

    /// Only a name that the file has never had makes this depend on the whole outline.
    fn find_in(self, source: &Source, namespace: Namespace, name: &str) -> Option<Symbol> {
        let Some(&symbol) = source.symbols[namespace as usize].get(name) else {
            source.file.outline_version(self.db);
            return None;
        };
        self.item(symbol).present(self.db).then_some(symbol)
    }
}
