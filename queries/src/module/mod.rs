//! The queries that put a module together.

mod declarations;
pub(crate) mod emit;
mod entry_points;
mod findings;
mod ids;
pub(crate) mod layout;
pub(crate) mod link;
mod reach;
mod recursion;
mod resources;
mod sections;
mod start_up;
pub(crate) mod target;

use self::link::Link;
use crate::Options;

/// A request, as the key of these queries.
#[salsa::interned(revisions = usize::MAX)]
pub(crate) struct Unit<'db> {
    #[returns(copy)]
    pub link: Link<'db>,
    pub options: Options,
}
