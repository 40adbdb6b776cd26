//! The salsa database, and the tables that live beside its storage.

use std::sync::Arc;

use spvd_ir::Pool;
use spvd_lower::Keys;

use crate::sources::{Inputs, Sources};

#[salsa::db]
pub(crate) trait Db: salsa::Database {
    /// All that a query can know of the sources. Their text and positions are only in a [`Database`].
    fn inputs(&self) -> Inputs<'_>;
    fn pool(&self) -> &Pool;
    fn keys(&self) -> &Keys;
}

/// A clone is another thread's handle to the same data.
#[salsa::db]
#[derive(Clone, Default)]
pub(crate) struct Database {
    storage: salsa::Storage<Self>,
    pub sources: Arc<Sources>,
    /// Both only grow and are read by content, so a query that uses them stays a pure function.
    pool: Arc<Pool>,
    keys: Arc<Keys>,
}

impl Database {
    /// Gives `edit` the sources, and the database to tell of what it changes in them.
    pub fn edit<T>(&mut self, edit: impl FnOnce(&mut Sources, &mut dyn Db) -> T) -> T {
        let mut sources = std::mem::take(&mut self.sources);
        let result = edit(Arc::get_mut(&mut sources).expect("no clone outlives a build"), self);
        self.sources = sources;
        result
    }

    /// How many things it holds that it can never free.
    pub fn size(&self) -> usize {
        self.pool.count() + self.keys.count() + self.sources.symbol_count()
    }
}

#[salsa::db]
impl salsa::Database for Database {}

#[salsa::db]
impl Db for Database {
    fn inputs(&self) -> Inputs<'_> {
        Inputs::new(self, &self.sources)
    }

    fn pool(&self) -> &Pool {
        &self.pool
    }

    fn keys(&self) -> &Keys {
        &self.keys
    }
}
