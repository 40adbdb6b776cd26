//! What a build recomputed, and why. Each thread keeps its own journal, so modules built at once do not mix.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::Symbol;
use spvd_lower::{Global, Key};

use crate::{
    database::{Database, Db},
    sources::File,
};

/// How much a build had to compute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Executed {
    /// Items parsed.
    pub parse: u32,
    /// Functions lowered.
    pub lower: u32,
    /// Types, constants and variables declared.
    pub global: u32,
    /// Section layouts computed.
    pub layout: u32,
}

/// A query that ran, and the edits behind it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Recomputed {
    /// `parse`, `lower`, `global` or `layout`.
    pub query: &'static str,
    /// Such as `@blur`.
    pub subject: String,
    /// The changed items that it depends on, such as `@noise in lib.ll`. Empty for work done for the first time.
    pub causes: Vec<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Query {
    Parse,
    Lower,
    Global,
    Layout,
}

#[derive(Clone, Copy)]
pub(crate) enum Subject {
    Item(Symbol),
    Key(Key),
    Module,
}

/// No more causes than this are named for one query.
const MAX_CAUSES: usize = 8;

#[derive(Default)]
pub(crate) struct Journal {
    /// Whether `runs` and `reads` are kept.
    explaining: bool,
    /// By [`Query`].
    counts: [u32; 4],
    /// How many keys there were before the build.
    old_keys: usize,
    runs: Vec<(Query, Subject)>,
    /// A query about the first item read the second.
    reads: Vec<(Symbol, Symbol)>,
}

thread_local! {
    static JOURNAL: RefCell<Journal> = RefCell::default();
}

pub(crate) fn note_run(query: Query, subject: Subject) {
    JOURNAL.with_borrow_mut(|journal| journal.count(query, subject));
}

/// A number has no query, and counts as declared by the build that first had it.
pub(crate) fn note_number(key: Key) {
    JOURNAL.with_borrow_mut(|journal| {
        if key.index() >= journal.old_keys {
            journal.count(Query::Global, Subject::Key(key));
        }
    });
}

pub(crate) fn note_read(reader: Symbol, read: Symbol) {
    JOURNAL.with_borrow_mut(|journal| {
        journal.reads.extend((journal.explaining && reader != read).then_some((reader, read)))
    });
}

impl Journal {
    /// Starts this thread's journal afresh.
    pub fn begin(db: &Database, explaining: bool) {
        JOURNAL.set(Self { explaining, old_keys: db.keys().count(), ..Self::default() });
    }

    pub fn is_explaining() -> bool {
        JOURNAL.with_borrow(|journal| journal.explaining)
    }

    pub fn take() -> Self {
        JOURNAL.take()
    }

    /// Adds a worker's journal to this thread's.
    pub fn adopt(self) {
        JOURNAL.with_borrow_mut(|journal| {
            journal.counts.iter_mut().zip(self.counts).for_each(|(total, count)| *total += count);
            journal.runs.extend(self.runs);
            journal.reads.extend(self.reads);
        });
    }

    fn count(&mut self, query: Query, subject: Subject) {
        self.counts[query as usize] += 1;
        self.runs.extend(self.explaining.then_some((query, subject)));
    }

    pub fn executed(&self) -> Executed {
        let [parse, lower, global, layout] = self.counts;
        Executed { parse, lower, global, layout }
    }

    /// Traces each run back to the items of `files` that were edited after the clock read `since`.
    pub fn explain(&self, db: &Database, files: &[File], since: Option<u64>) -> Vec<Recomputed> {
        let sources = &db.sources;
        let is_edited = |symbol: &Symbol| since.is_some_and(|since| sources.state(*symbol).edited_at > since);
        let mut reads: FxHashMap<Symbol, Vec<Symbol>> = FxHashMap::default();
        self.reads
            .iter()
            .filter(|_| since.is_some())
            .for_each(|&(reader, read)| reads.entry(reader).or_default().push(read));
        let describe = |edited: &mut dyn Iterator<Item = Symbol>| {
            let mut causes: Vec<_> =
                edited.map(|symbol| format!("{} in {}", sources.spelling(symbol), sources.home(symbol).name)).collect();
            causes.sort();
            causes.truncate(MAX_CAUSES);
            causes
        };
        let causes_of = |symbol: Symbol| {
            // An edited item is its own cause. What it reads is followed only if it is not.
            let (mut seen, mut pending) = (FxHashSet::default(), vec![symbol]);
            while let Some(symbol) = pending.pop() {
                if seen.insert(symbol) && !is_edited(&symbol) {
                    pending.extend(reads.get(&symbol).into_iter().flatten());
                }
            }
            describe(&mut seen.into_iter().filter(is_edited))
        };
        let all_causes = std::cell::LazyCell::new(|| {
            describe(&mut files.iter().flat_map(|&file| sources.all_symbols(db, file)).filter(is_edited))
        });

        let explain = |&(query, subject): &(Query, Subject)| {
            let (subject, causes) = match subject {
                Subject::Item(symbol) => (sources.spelling(symbol), causes_of(symbol)),
                Subject::Key(key) => match &db.keys()[key] {
                    &Global::Variable(symbol) => (sources.spelling(symbol), causes_of(symbol)),
                    Global::Scalar { bits, .. } => (format!("the constant {bits:#x}"), Vec::new()),
                    _ => ("a type or constant".to_owned(), Vec::new()),
                },
                Subject::Module => ("the module".to_owned(), all_causes.clone()),
            };
            Recomputed { query: ["parse", "lower", "global", "layout"][query as usize], subject, causes }
        };
        self.runs.iter().map(explain).collect()
    }
}
