//! The IR of a module's functions between two passes, as text.

use std::{fmt, fmt::Write, str::FromStr};

use spvd_ir::{Failure, Symbol};
use spvd_lower::{Role, Target, run_passes};
use spvd_passes::PASSES;

use crate::{
    database::Db,
    items::{self, Content},
    lowering::World,
    module::link::Link,
};

/// A point in the compiler's pipeline, by the name of the pass that leads to it: `"legalize".parse()`.
///
/// The names and the text printed are for people, and may change in any release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pass {
    /// How many of [`PASSES`] have run.
    done: usize,
}

impl Pass {
    /// Every name that parses, in the order of the pipeline. The first is the reader's.
    pub fn names() -> impl Iterator<Item = &'static str> {
        ["read"].into_iter().chain(PASSES.iter().map(|pass| pass.name))
    }
}

impl FromStr for Pass {
    type Err = UnknownPass;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let done = Self::names().position(|known| known == name);
        done.map(|done| Self { done }).ok_or_else(|| UnknownPass(name.to_owned()))
    }
}

/// A name that is no pass.
#[derive(Debug)]
pub struct UnknownPass(String);

impl fmt::Display for UnknownPass {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "unknown pass `{}`; the passes are {}", self.0, Pass::names().collect::<Vec<_>>().join(", "))
    }
}

impl std::error::Error for UnknownPass {}

/// The functions that the linked sources define, whether or not the module uses them. This is no query, so that a
/// build keeps no IR but the reader's.
pub(crate) fn print_after(db: &dyn Db, link: Link, target: &Target, pass: Pass) -> String {
    let (world, mut text, mut functions) = (World::new(db, None, Some(link)), String::new(), Vec::new());
    for item in link.sources(db).iter().flat_map(|&file| items::checked_items(db, file)) {
        let Ok(Content::Body(body)) = items::parse(db, item) else { continue };
        let Ok(header) = items::header(db, item) else { continue };
        let role = if target.dialect.is_entry_point(header) { Role::Entry } else { Role::Callee };
        let symbol: Symbol = item.symbol(db);
        match run_passes(&world, target, (symbol, role), header, body, &PASSES[..pass.done]) {
            Ok(prepared) => functions.push((symbol, prepared.function)),
            Err(Failure::Refused(refusal)) => {
                let comment = format!("; @{} does not get this far by itself: {}", header.name, refusal.message);
                _ = writeln!(text, "{}", comment.replace(char::is_control, " "));
            }
            Err(Failure::NeedsLink) => unreachable!("a function that has a link does not ask for one"),
        }
    }
    let functions: Vec<_> = functions.iter().map(|(symbol, function)| (*symbol, &**function)).collect();
    text + &spvd_ir::print(&world, &functions)
}
