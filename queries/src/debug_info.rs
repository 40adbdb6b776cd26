//! The queries of `--debug-info`. No other build runs any of them.
//!
//! Only [`body_with_records`] comes before lowering, and it holds no position. The rest feeds [`annotated`].

use std::sync::Arc;

use spvd_ir::{DebugInfo, DebugVariable, Failure, Function, Symbol};
use spvd_lower::{DebugSources, Fragment, SourceText};

use crate::{
    database::Db,
    items::FileView,
    lowering::{self, Instance, TargetId, World},
    sources::Item,
};

/// A checked body, read again with its debug records. If those are malformed there is none, and the plain one serves.
#[salsa::tracked]
pub(crate) fn body_with_records<'db>(db: &'db dyn Db, item: Item, target: TargetId<'db>) -> Option<Function> {
    let symbol = item.symbol(db);
    let (mut function, operands) = spvd_syntax::read_body_with_records(&FileView::new(db, symbol), symbol).ok()?;
    spvd_passes::attach_debug_records(db.pool(), target.target(db).api, &mut function, &operands);
    Some(function)
}

#[salsa::tracked(no_eq)]
fn function_info(db: &dyn Db, item: Item) -> DebugInfo {
    spvd_syntax::read_debug_info(&FileView::new(db, item.symbol(db)), item.symbol(db))
}

#[salsa::tracked(no_eq)]
fn variable_info(db: &dyn Db, item: Item) -> Option<Arc<DebugVariable>> {
    spvd_syntax::read_debug_variable(&FileView::new(db, item.symbol(db)), item.symbol(db))
}

#[salsa::tracked]
fn source_text(db: &dyn Db, node: Item) -> Option<SourceText> {
    let text = spvd_syntax::read_source_text(&FileView::new(db, node.symbol(db)), node.symbol(db))?;
    Some(SourceText::new(db.pool(), &text))
}

/// A lowered function with its debug information, if it has any.
#[salsa::tracked]
pub(crate) fn annotated<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Result<Option<Fragment>, Failure> {
    let fragment = lowering::lower(db, instance).as_ref().map_err(Failure::clone)?;
    let (world, target) = (World::new(db, None, None), instance.target(db).target(db));
    Ok(spvd_lower::annotate(&world, &Queries(db), target, instance.symbol(db), fragment)?)
}

struct Queries<'db>(&'db dyn Db);

impl DebugSources for Queries<'_> {
    fn function(&self, symbol: Symbol) -> &DebugInfo {
        function_info(self.0, self.0.inputs().item(symbol))
    }

    fn variable(&self, symbol: Symbol) -> Option<&Arc<DebugVariable>> {
        variable_info(self.0, self.0.inputs().item(symbol)).as_ref()
    }

    fn text(&self, node: Symbol) -> Option<&SourceText> {
        source_text(self.0, self.0.inputs().item(node)).as_ref()
    }
}
