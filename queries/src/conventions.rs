//! The queries that tell how a function of the host's is called.
//!
//! Each is a firewall: an edit lowers a caller again only if it changes what the callee is passed.

use spvd_ir::Layout;
use spvd_passes::{Convention, Facts};

use crate::{
    database::Db,
    items,
    lowering::{TargetId, World},
    module::link::Link,
    sources::Item,
};

#[salsa::tracked]
fn facts<'db>(db: &'db dyn Db, target: TargetId<'db>, function: Item, link: Link<'db>) -> Option<Facts> {
    let (world, layout) = (World::new(db, None, Some(link)), Layout::new(db.pool(), &target.target(db).data_layout));
    Facts::of(&world, &layout, function.symbol(db), items::header(db, function).as_ref().ok()?).ok()?
}

/// It walks the callees itself, because they may form a cycle.
#[salsa::tracked]
pub(crate) fn convention<'db>(db: &'db dyn Db, target: TargetId<'db>, function: Item, link: Link<'db>) -> Convention {
    Convention::of(function.symbol(db), &|symbol| facts(db, target, db.inputs().item(symbol), link).as_ref())
}
