//! The queries that make SPIR-V: one for each function, and one for each type, constant and variable.

use std::{cell::Cell, sync::Arc};

use rustc_hash::FxHashSet;
use spvd_ir::{
    Failure, Function, Header, HeaderKind, Linkage, Metadata, Name, NeedsLink, Op, Origin, Pool, Program, Refusal,
    Symbol, Type, Value,
};
use spvd_lower::{Declaration, Environment, Fragment, Global, Key, Keys, Outline, Role, Target};
use spvd_passes::{Convention, Held, ModuleFacts};

use crate::{
    conventions,
    database::Db,
    debug_info, handles,
    items::{self, Content},
    journal::{self, Query, Subject},
    module::link::{self, Link},
};

#[salsa::interned(revisions = usize::MAX)]
pub(crate) struct TargetId<'db> {
    pub target: Target,
}

/// A function as lowered for one target. All modules share it, unless it had to look into other files.
#[salsa::interned(revisions = usize::MAX)]
pub(crate) struct Instance<'db> {
    #[returns(copy)]
    pub symbol: Symbol,
    #[returns(copy)]
    pub role: Role,
    #[returns(copy)]
    pub target: TargetId<'db>,
    #[returns(copy)]
    link: Option<Link<'db>>,
    facts: ModuleFacts,
}

#[salsa::tracked]
pub(crate) fn lower<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Result<Fragment, Failure> {
    let symbol = instance.symbol(db);
    journal::note_run(Query::Lower, Subject::Item(symbol));
    let item = db.inputs().item(symbol);
    let (Ok(header), Ok(_)) = (items::header(db, item), items::parse(db, item)) else {
        return Err(Failure::Refused(Refusal::new("this function has errors")));
    };
    let target = instance.target(db);
    let debugged = Some(target).filter(|target| target.target(db).debug_info.is_some());
    let world = World { debugged, facts: instance.facts(db), ..World::new(db, Some(symbol), instance.link(db)) };
    let (target, role) = (target.target(db), instance.role(db));
    match items::signature(db, item) {
        _ if matches!(role, Role::Initializer | Role::Finalizer) => {
            spvd_lower::lower_start_up(&world, target, (symbol, role))
        }
        &Ok(items::Signature { address: Value::Global(aliasee, _), .. }) if header.kind == HeaderKind::Alias => {
            spvd_lower::lower_alias(&world, target, symbol, aliasee)
        }
        _ => spvd_lower::lower(&world, target, (symbol, role), header, world.own_body(item)),
    }
}

/// A function as it goes into a module: lowered, and with its debug information if the target has any.
pub(crate) fn finished<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Result<&'db Fragment, &'db Failure> {
    if instance.target(db).target(db).debug_info.is_some()
        && let Some(annotated) = debug_info::annotated(db, instance).as_ref()?
    {
        return Ok(annotated);
    }
    lower(db, instance).as_ref()
}

/// What the layout reads of a function: the firewall between its words and the module's layout.
#[salsa::tracked]
fn uses<'db>(db: &'db dyn Db, instance: Instance<'db>) -> Result<Arc<Outline>, Failure> {
    finished(db, instance).map(|fragment| fragment.outline.clone()).map_err(Failure::clone)
}

/// Lowers a function of a module, sharing the work with other modules if it can.
pub(crate) fn instantiate<'db>(
    db: &'db dyn Db,
    (symbol, role): (Symbol, Role),
    mut target: TargetId<'db>,
    link: Link<'db>,
    facts: &ModuleFacts,
) -> Result<(Instance<'db>, &'db Outline), &'db Refusal> {
    let asked = target.target(db);
    if (asked.debug_lines || asked.debug_info.is_some()) && is_generated(db, (symbol, role)) {
        target = TargetId::new(db, Target { debug_lines: false, debug_info: None, ..asked.clone() });
    }
    let mut instance = Instance::new(db, symbol, role, target, None, facts);
    let is_linking = target.target(db).is_opencl() && link.files(db).nth(1).is_some();
    if matches!(uses(db, instance), Err(Failure::NeedsLink)) || is_linking && hides_linked_callee(db, instance, link) {
        instance = Instance::new(db, symbol, role, target, Some(link), facts);
    }
    match uses(db, instance) {
        Ok(outline) => Ok((instance, outline)),
        Err(Failure::Refused(refusal)) => Err(refusal),
        Err(Failure::NeedsLink) => unreachable!("a function that has a link does not ask for one"),
    }
}

/// Whether the function has no text of its own for a debugger to show.
fn is_generated(db: &dyn Db, (symbol, role): (Symbol, Role)) -> bool {
    matches!(role, Role::Initializer | Role::Finalizer)
        || World::new(db, None, None).header(symbol).kind == HeaderKind::Alias
}

/// Whether a function that was lowered alone may have taken for a builtin what another file defines.
#[salsa::tracked(returns(copy))]
fn hides_linked_callee<'db>(db: &'db dyn Db, instance: Instance<'db>, link: Link<'db>) -> bool {
    let world = World::new(db, None, Some(link));
    let Some(Content::Body(body)) = world.content(instance.symbol(db)) else { return false };
    let kept: FxHashSet<Key> = uses(db, instance).iter().flat_map(|outline| &outline.keys).copied().collect();
    let is_kept = |callee| kept.contains(&db.keys().intern(Global::Function(callee, Role::Callee)));
    body.placed().any(|(_, inst)| {
        matches!(inst.op, Op::Call(callee) if !world.header(callee).defined && world.is_linked(callee) && !is_kept(callee))
    })
}

/// Two plain arguments would be interned reclaimably, and each use of a type would then need revalidating.
#[salsa::interned(revisions = usize::MAX)]
struct Declared<'db> {
    #[returns(copy)]
    target: TargetId<'db>,
    #[returns(copy)]
    key: Key,
}

pub(crate) fn declared<'db>(db: &'db dyn Db, target: TargetId<'db>, key: Key) -> &'db Result<Declaration, Refusal> {
    declaration(db, Declared::new(db, target, key))
}

/// A type, constant or variable. The result lists its dependencies and does not follow them.
#[salsa::tracked]
fn declaration<'db>(db: &'db dyn Db, declared: Declared<'db>) -> Result<Declaration, Refusal> {
    let (target, key) = (declared.target(db), declared.key(db));
    journal::note_run(Query::Global, Subject::Key(key));
    let subject = if let Global::Variable(symbol) = db.keys()[key] { Some(symbol) } else { None };
    spvd_lower::declare(&World::new(db, subject, None), target.target(db), key)
}

/// The program as lowering sees it. Every answer comes from a query.
pub(crate) struct World<'db> {
    db: &'db dyn Db,
    /// Who is asking.
    subject: Option<Symbol>,
    link: Option<Link<'db>>,
    /// The target, if bodies come with their debug records.
    debugged: Option<TargetId<'db>>,
    facts: &'db ModuleFacts,
    /// The last header asked for among symbols with these low bits, since calls tend to repeat a few.
    recent: [Cell<Option<(Symbol, &'db Header)>>; 16],
}

impl<'db> World<'db> {
    pub fn new(db: &'db dyn Db, subject: Option<Symbol>, link: Option<Link<'db>>) -> Self {
        Self { db, subject, link, debugged: None, facts: ModuleFacts::NONE, recent: Default::default() }
    }

    fn item(&self, symbol: Symbol) -> crate::sources::Item {
        if let Some(subject) = self.subject {
            journal::note_read(subject, symbol);
        }
        self.db.inputs().item(symbol)
    }

    fn own_body(&self, item: crate::sources::Item) -> Option<&'db Function> {
        let Ok(Content::Body(plain)) = items::parse(self.db, item) else { return None };
        self.debugged.and_then(|target| debug_info::body_with_records(self.db, item, target).as_ref()).or(Some(plain))
    }

    fn content(&self, symbol: Symbol) -> Option<&'db Content> {
        items::parse(self.db, self.item(symbol)).as_ref().ok()
    }
}

impl Program for World<'_> {
    fn pool(&self) -> &Pool {
        self.db.pool()
    }

    fn header(&self, symbol: Symbol) -> &Header {
        let recent = &self.recent[symbol.0 as usize % self.recent.len()];
        if let Some((_, header)) = recent.get().filter(|known| known.0 == symbol) {
            return header;
        }
        let signature = items::signature(self.db, self.item(symbol)).as_ref();
        let header = &signature.expect("only checked items are mentioned").header;
        recent.set(Some((symbol, header)));
        header
    }

    fn body(&self, mut symbol: Symbol) -> Result<Option<&Function>, NeedsLink> {
        let header = self.header(symbol);
        if !header.defined || header.is_interposable() {
            symbol = link::definition(self.db, self.link.ok_or(NeedsLink)?, symbol);
        }
        Ok(self.own_body(self.item(symbol)))
    }

    fn is_linked(&self, declared: Symbol) -> bool {
        self.link.is_some_and(|link| self.header(link::definition(self.db, link, declared)).defined)
    }

    fn definition(&self, symbol: Symbol) -> Result<Symbol, NeedsLink> {
        let header = self.header(symbol);
        let is_final = header.defined && matches!(header.linkage, Linkage::Internal | Linkage::External);
        Ok(if is_final { symbol } else { link::definition(self.db, self.link.ok_or(NeedsLink)?, symbol) })
    }

    fn initializer(&self, symbol: Symbol) -> Option<Value> {
        if let Content::Initializer(value) = self.content(symbol)? { Some(*value) } else { None }
    }

    fn named_type(&self, symbol: Symbol) -> Option<Type> {
        items::named_type(self.db, self.item(symbol)).as_ref().ok().copied()
    }

    fn named_metadata(&self, near: Symbol, name: &'static str) -> &[Metadata] {
        let symbol = *items::find_named_metadata(self.db, self.db.inputs().file_of(near), name);
        let node = symbol.and_then(|symbol| items::named_metadata(self.db, self.item(symbol)).as_ref().ok());
        node.map_or(&[], Metadata::operands)
    }
}

impl Environment for World<'_> {
    fn keys(&self) -> &Keys {
        self.db.keys()
    }

    fn convention(&self, target: &Target, function: Symbol) -> Result<Convention, NeedsLink> {
        let (link, item) = (self.link.ok_or(NeedsLink)?, self.item(self.definition(function)?));
        Ok(conventions::convention(self.db, TargetId::new(self.db, target.clone()), item, link).clone())
    }

    fn facts(&self) -> &ModuleFacts {
        self.facts
    }

    fn held_by(&self, target: &Target, mut variable: Symbol) -> Result<Vec<Held>, NeedsLink> {
        if !self.header(variable).defined || self.header(variable).is_interposable() {
            variable = link::definition(self.db, self.link.ok_or(NeedsLink)?, variable);
        }
        handles::held_by(self.db, TargetId::new(self.db, target.clone()), self.item(variable), self.link).clone()
    }

    fn source_line(&self, origin: Origin) -> Option<(Name, u32, u32)> {
        *items::source_lines(self.db, self.item(origin.function)).get(origin.index as usize)?
    }
}
