//! The queries that tell which handles a file keeps in its global variables.
//!
//! Each is a firewall for the next: an edit reaches a function that reads a resource only if it rebinds that resource.

use spvd_ir::{Layout, Symbol};
use spvd_passes::{Held, HeldHandles};
use spvd_syntax::Namespace;

use crate::{
    database::Db,
    items,
    lowering::{TargetId, World},
    sources::{File, Item},
};

#[salsa::tracked(returns(copy))]
fn stores_handles<'db>(db: &'db dyn Db, target: TargetId<'db>, item: Item) -> bool {
    let layout = Layout::new(db.pool(), &target.target(db).data_layout);
    items::signature(db, item).as_ref().is_ok_and(|it| it.header.defined && it.header.function().is_some())
        && spvd_passes::stores_handles(&World::new(db, None, None), &layout, item.symbol(db))
}

#[salsa::tracked]
fn held_in_file<'db>(db: &'db dyn Db, target: TargetId<'db>, file: File) -> HeldHandles {
    let is_writer = |&(kind, symbol): &(spvd_syntax::ItemKind, Symbol)| {
        kind.namespace() == Some(Namespace::Global) && stores_handles(db, target, db.sources().item(symbol))
    };
    let writers = db.sources().outline(db, file).filter(is_writer).map(|(_, symbol)| symbol);
    HeldHandles::new(&World::new(db, None, None), &Layout::new(db.pool(), &target.target(db).data_layout), writers)
}

/// The handles that the file of a variable stores in it.
#[salsa::tracked]
pub(crate) fn held_by<'db>(db: &'db dyn Db, target: TargetId<'db>, variable: Item) -> Vec<Held> {
    let symbol = variable.symbol(db);
    held_in_file(db, target, db.sources().home(symbol).file).of(symbol).to_vec()
}
