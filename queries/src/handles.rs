//! The queries that tell which handles a file keeps in its global variables.
//!
//! Each is a firewall for the next: an edit reaches a function that reads a resource only if it rebinds that resource.
//! Each is asked without a link first, so that modules share its answer unless it depends on another file.

use spvd_ir::{Layout, NeedsLink};
use spvd_passes::{Held, HeldHandles};
use spvd_syntax::Namespace;

use crate::{
    database::Db,
    items,
    lowering::{TargetId, World},
    module::link::Link,
    sources::{File, Item},
};

#[salsa::tracked(returns(copy))]
fn stores_handles<'db>(
    db: &'db dyn Db,
    target: TargetId<'db>,
    item: Item,
    link: Option<Link<'db>>,
) -> Result<bool, NeedsLink> {
    let layout = Layout::new(db.pool(), &target.target(db).data_layout);
    Ok(items::signature(db, item).as_ref().is_ok_and(|it| it.header.defined && it.header.function().is_some())
        && spvd_passes::stores_handles(&World::new(db, None, link), &layout, item.symbol(db))?)
}

#[salsa::tracked]
fn held_in_file<'db>(
    db: &'db dyn Db,
    target: TargetId<'db>,
    file: File,
    link: Option<Link<'db>>,
) -> Result<HeldHandles, NeedsLink> {
    let mut writers = Vec::new();
    for (_, symbol) in db.inputs().outline(file).filter(|(kind, _)| kind.namespace() == Some(Namespace::Global)) {
        let item = db.inputs().item(symbol);
        if stores_handles(db, target, item, None).or_else(|NeedsLink| stores_handles(db, target, item, link))? {
            writers.push(symbol);
        }
    }
    HeldHandles::new(&World::new(db, None, link), &Layout::new(db.pool(), &target.target(db).data_layout), &writers)
}

/// The handles that the file of a variable stores in it.
#[salsa::tracked]
pub(crate) fn held_by<'db>(
    db: &'db dyn Db,
    target: TargetId<'db>,
    variable: Item,
    link: Option<Link<'db>>,
) -> Result<Vec<Held>, NeedsLink> {
    let symbol = variable.symbol(db);
    let in_file = |link| held_in_file(db, target, db.inputs().file_of(symbol), link).as_ref();
    Ok(in_file(None).or_else(|_| in_file(link)).map_err(|&unanswered| unanswered)?.of(symbol).to_vec())
}
