//! Which definition each name means when several files make a module, by LLVM's rules.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use spvd_ir::{Compound, Header, HeaderKind, Linkage, Param, ParamFlags, Pool, Symbol, Type, Value};
use spvd_lower::{Global, Role};
use spvd_passes::{Dialect, Target};

use crate::{
    database::Db,
    diagnostic::{Location, Problem},
    items::{self, Visible},
    sources::File,
};

#[salsa::interned(revisions = usize::MAX)]
pub(crate) struct Link<'db> {
    pub sources: Vec<File>,
    libraries: Vec<File>,
}

impl<'db> Link<'db> {
    pub fn files(self, db: &'db dyn Db) -> impl Iterator<Item = File> {
        self.sources(db).iter().chain(self.libraries(db)).copied()
    }
}

#[derive(Default, PartialEq)]
pub(crate) struct Resolution {
    /// For each symbol that yields to another of its name, that other.
    replaced: FxHashMap<Symbol, Symbol>,
    /// The aliases whose names stand for something else in the other files.
    hidden_aliases: Vec<Symbol>,
    pub problems: Vec<Problem>,
}

impl Resolution {
    pub fn resolve(&self, symbol: Symbol) -> Symbol {
        self.replaced.get(&symbol).copied().unwrap_or(symbol)
    }
}

const STRONGEST: u8 = 5;

/// Of the globals that share a name, the first of the strongest is linked.
fn strength(global: &Visible) -> u8 {
    match global.linkage {
        Linkage::Weak if !global.defined => 0,
        _ if !global.defined => 1,
        Linkage::AvailableExternally => 2,
        Linkage::LinkOnce => 3,
        Linkage::Weak => 4,
        _ => STRONGEST,
    }
}

#[salsa::tracked]
pub(crate) fn resolution<'db>(db: &'db dyn Db, link: Link<'db>) -> Resolution {
    let mut resolution = Resolution::default();
    if link.files(db).count() == 1 {
        return resolution;
    }
    let name = |global: &Visible| db.inputs().name(global.symbol);
    let globals =
        || link.files(db).flat_map(|file| items::visible(db, file)).filter(|global| !name(global).starts_with("llvm."));
    let mut report = |global: &Visible, other: &Visible, what: &str| {
        let problem = Problem::new(Location::Item(global.symbol), format!("`@{}` {what}", name(global)));
        resolution.problems.push(problem.against(Location::Item(other.symbol)));
    };

    let mut chosen: FxHashMap<&str, &Visible> = FxHashMap::default();
    for global in globals() {
        match chosen.entry(name(global)) {
            Entry::Vacant(slot) => _ = slot.insert(global),
            Entry::Occupied(known) if strength(global).min(strength(known.get())) == STRONGEST => {
                report(global, known.get(), "is defined twice");
            }
            Entry::Occupied(mut known) if strength(global) > strength(known.get()) => _ = known.insert(global),
            Entry::Occupied(_) => {}
        }
    }
    let header = |symbol| items::signature(db, db.inputs().item(symbol)).as_ref().ok().map(|it| &it.header);
    let (mut replaced, mut hidden_aliases) = (FxHashMap::default(), Vec::new());
    for global in globals() {
        let winner = chosen[name(global)];
        let target = match (global.alias_of, winner.alias_of) {
            _ if winner.symbol == global.symbol || strength(global) == STRONGEST => continue,
            // An internal entry point takes its name in the module, but defines it for no other file.
            _ if winner.linkage == Linkage::Internal && !global.defined => continue,
            (None, None) if global.defined && global.entry_point != winner.entry_point => {
                report(global, winner, "is an entry point in only one of two linked files");
                continue;
            }
            // The reader has replaced its uses already, which is right only if the winner is as good as any other.
            (Some(_), _) if strength(winner) == STRONGEST => {
                report(global, winner, "is an alias, which another file cannot override");
                continue;
            }
            (Some(_), _) => {
                hidden_aliases.push(global.symbol);
                continue;
            }
            (None, None) => winner.symbol,
            (None, Some(Value::Global(target, _))) => target,
            (None, Some(_)) => {
                report(global, winner, "is an alias of an expression, which only its own file can use");
                continue;
            }
        };
        replaced.insert(global.symbol, target);
        if header(global.symbol).zip(header(target)).is_some_and(|(a, b)| !can_link(db.pool(), a, b)) {
            report(global, winner, "has different types in two linked files");
        }
    }
    // An alias's target may itself yield.
    let settle = |(&symbol, target): (&Symbol, &Symbol)| (symbol, *replaced.get(target).unwrap_or(target));
    Resolution { replaced: replaced.iter().map(settle).collect(), hidden_aliases, ..resolution }
}

fn can_link(pool: &Pool, user: &Header, owner: &Header) -> bool {
    let passed =
        |param: &Param| (pool.erase(param.ty), param.pointee.filter(|_| param.flags.contains(ParamFlags::BYVAL)));
    match (&user.kind, &owner.kind) {
        (HeaderKind::Function(a), HeaderKind::Function(b)) => {
            a.variadic == b.variadic
                && passed(&a.result) == passed(&b.result)
                && a.params.iter().map(passed).eq(b.params.iter().map(passed))
        }
        (HeaderKind::Variable(used), HeaderKind::Variable(owned)) => {
            // C declares an array without its length, and Clang defines one as a struct if its initializer is short.
            let is_struct = |ty| matches!(pool.compound(ty), Some(Compound::Struct { .. }));
            // Rust defines every static as bytes.
            let is_bytes = |ty| matches!(pool.compound(ty), Some(Compound::Array { element: Type::I8, .. }));
            let is_view = match pool.compound(used.ty) {
                _ if spvd_passes::source_name(&owner.name) != *owner.name
                    && (is_bytes(owned.ty) || is_struct(owned.ty)) =>
                {
                    true
                }
                Some(Compound::Array { length: 0, .. }) => true,
                Some(Compound::Array { .. } | Compound::Struct { .. }) => pool.contains(owned.ty, &is_struct),
                _ => false,
            };
            user.space == owner.space && (is_view || pool.erase(used.ty) == pool.erase(owned.ty))
        }
        _ => false,
    }
}

/// The firewall between the resolution of all names and a function that inlines one of them.
#[salsa::tracked(returns(copy))]
pub(crate) fn definition<'db>(db: &'db dyn Db, link: Link<'db>, symbol: Symbol) -> Symbol {
    resolution(db, link).resolve(symbol)
}

/// What a module holds even if nothing in it uses it: its entry points and, unless it is a shader, its exports.
pub(crate) fn roots<'db>(db: &'db dyn Db, link: Link<'db>, target: &Target) -> impl Iterator<Item = Global> {
    let has_exports = target.is_opencl();
    let dialect = if target.dialect == Dialect::Host { Dialect::Hlsl } else { target.dialect };
    link.sources(db).iter().flat_map(move |&file| items::visible(db, file)).filter_map(move |global| {
        let is_exported = has_exports && global.defined && matches!(global.linkage, Linkage::External | Linkage::Weak);
        match global.is_function {
            true if global.entry_point == Some(dialect) => Some(Global::Function(global.symbol, Role::Entry)),
            true => is_exported.then_some(Global::Function(global.symbol, Role::Callee)),
            false => (is_exported && global.alias_of.is_none()).then_some(Global::Variable(global.symbol)),
        }
    })
}

/// The public aliases of a kernel module that stand for a whole function or variable, each with that.
pub(crate) fn exported_aliases<'db>(
    db: &'db dyn Db,
    link: Link<'db>,
    target: &Target,
) -> impl Iterator<Item = (Symbol, Symbol)> + use<'db> {
    let (files, hidden) =
        (if target.is_opencl() { &link.sources(db)[..] } else { &[] }, &resolution(db, link).hidden_aliases);
    files.iter().flat_map(move |&file| items::visible(db, file)).filter_map(move |global| {
        let Value::Global(aliasee, _) = global.alias_of? else { return None };
        let is_public = matches!(global.linkage, Linkage::External | Linkage::Weak) && !hidden.contains(&global.symbol);
        is_public.then_some((global.symbol, aliasee))
    })
}
