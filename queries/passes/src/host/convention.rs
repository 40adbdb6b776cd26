//! How each function is called.
//!
//! SPIR-V cannot pass a pointer into the middle of a variable, and a CPU's conventions pass nearly everything so. But if
//! a callee touches only a few words behind each pointer, those can go in as arguments and come back as results. The
//! function is then lowered once, whatever its callers' pointers lead to.
//!
//! [`Facts`] come from one body, and a [`Convention`] from the facts of all that a function calls. Both are far smaller
//! than a body, so most edits stop at them.

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{
    BinaryOp, CastOp, Function, Header, Inst, Intrinsic, Layout, NeedsLink, Op, Param, ParamFlags, Program, Symbol,
    Type, Value,
};

use super::{calls, constants, library, names};
use crate::address::{keeps_address, walk_indices};

/// How many words are passed for a reference whose uses cannot be followed. More would make a copy of a table.
const MAX_WHOLE_WORDS: u64 = 32;
/// Of SPIR-V's 255 parameters.
const MAX_PARAMS: usize = 192;
/// A longer chain of calls is taken for recursion, which is followed one call at a time.
const MAX_DEPTH: usize = 200;

pub type ConventionOf<'a> = dyn Fn(Symbol) -> Result<Convention, NeedsLink> + 'a;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Convention {
    /// It has no body, or the compiler has its own.
    Library,
    Inlined,
    /// It may lead to recursion, so it is inlined only where it is sure to be reached.
    Recursive,
    ByValue(Passing),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passing {
    /// For each parameter. One that is no pointer has none.
    pub(super) words: Vec<Words>,
    /// Whether it can end the invocation, which its last result then tells its caller.
    pub(super) may_end: bool,
}

/// Sets of the 32-bit words behind a pointer, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Words {
    pub read: u128,
    pub written: u128,
    /// Those that are passed as floats, which spares casts.
    pub floats: u128,
    /// Whether the address itself may matter.
    pub is_opaque: bool,
    /// Whether the parameter's attributes say that all of them exist.
    pub are_promised: bool,
}

impl Words {
    fn span(offset: i64, size: u64) -> Option<u128> {
        let start = u64::try_from(offset).ok()?;
        let (first, end) = (start / 4, start.checked_add(size)?.div_ceil(4));
        (end <= u128::BITS.into()).then(|| (first..end).fold(0, |set, word| set | 1 << word))
    }

    fn union(self, other: Self) -> Self {
        Self {
            read: self.read | other.read,
            written: self.written | other.written,
            floats: self.floats | other.floats,
            is_opaque: self.is_opaque || other.is_opaque,
            are_promised: false,
        }
    }

    fn moved(self, bytes: i64) -> Option<Self> {
        let (shift, used) = (u32::try_from(bytes / 4).ok()?, self.read | self.written);
        let moved = |set: u128| set.unbounded_shl(shift);
        (used == 0 || bytes % 4 == 0 && shift <= used.leading_zeros()).then(|| Self {
            read: moved(self.read),
            written: moved(self.written),
            floats: moved(self.floats),
            ..self
        })
    }
}

/// What one body does with a pointer parameter.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
struct Reference {
    /// `None` if it is used in a way that is not followed.
    words: Option<Words>,
    /// All that its attributes let the function touch.
    whole: Option<Words>,
    /// The words that its attributes say exist.
    promised: u128,
    /// The words that hold nothing yet, because it is where the result goes.
    undefined: u128,
    /// The callee, the position of the argument, and the argument's offset.
    passed: Vec<(Symbol, usize, i64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    references: Vec<Reference>,
    callees: Vec<Symbol>,
    may_end: bool,
    /// Whether it may put a pointer or a handle in memory or in an integer.
    hides_addresses: bool,
    /// Whether it may tell two addresses apart.
    compares_addresses: bool,
    /// Whether its result could carry an address.
    returns_bits: bool,
    /// How many arguments its other parameters take, unless its signature rules out passing by value.
    plain_params: Option<usize>,
}

impl Facts {
    /// `None` for a function of the library. `header` has all its attributes.
    pub fn of(
        program: &dyn Program,
        layout: &Layout,
        symbol: Symbol,
        header: &Header,
    ) -> Result<Option<Self>, NeedsLink> {
        let (Some(body), Some(signature)) = (program.body(symbol)?, header.function()) else { return Ok(None) };
        if library::is_replaced(header) {
            return Ok(None);
        }
        let (pool, is_rust) = (layout.pool, names::is_rust(&header.name));
        let plain_size = |param: &Param| match pool.erase(param.ty) {
            _ if param.flags.contains(ParamFlags::BYVAL) => None,
            Type::Ptr(0) => Some(0),
            ty => calls::leaves(pool, ty).map(|leaves| leaves.len()),
        };
        let can_return = !signature.variadic && calls::leaves(pool, body.result).is_some();
        let mut facts = Self {
            references: signature.params.iter().map(|param| Reference::new(layout, param, is_rust)).collect(),
            returns_bits: pool.contains(body.result, &|ty| ty.is_int() && !ty.is_bool()),
            plain_params: signature.params.iter().map(plain_size).sum::<Option<usize>>().filter(|_| can_return),
            ..Self::default()
        };
        facts.read_body(program, layout, body)?;
        Ok(Some(facts))
    }

    fn read_body(&mut self, program: &dyn Program, layout: &Layout, body: &Function) -> Result<(), NeedsLink> {
        let mut derived: FxHashMap<Value, (usize, i64)> = FxHashMap::default();
        let pointers = body.params.iter().zip(0..).filter(|(ty, _)| ty.is_ptr());
        derived.extend(pointers.map(|(_, index)| (Value::Param(index), (index as usize, 0))));
        let (mut phis, mut seen) = (Vec::new(), FxHashSet::default());
        for block in body.block_ids() {
            let panic = library::panic_in(program, body, block)?;
            self.may_end |= panic.is_some();
            for (position, &id) in body[block].insts.iter().enumerate() {
                let inst = &body[id];
                if panic.as_ref().is_some_and(|panic| panic.drops(body, position, inst)) {
                    continue;
                }
                let callee = if let Op::Call(callee) = inst.op { Some(program.definition(callee)?) } else { None };
                self.callees.extend(callee.filter(|&callee| seen.insert(callee)));
                self.may_end |= callee.is_some_and(|callee| library::is_abort(program.header(callee)));
                self.may_end |= matches!(inst.op, Op::Intrinsic(Intrinsic::Trap | Intrinsic::CallIndirect));
                self.hides_addresses |= hides_address(program, body, inst)?;
                self.compares_addresses |= matches!(inst.op, Op::ICmp(_) | Op::Cast(CastOp::PtrToInt))
                    && body.type_of(layout.pool, inst.args[0]).is_ptr();
                if inst.is_phi() {
                    phis.push(inst);
                    continue;
                }
                for (position, arg) in inst.args.iter().enumerate() {
                    let Some(&(param, offset)) = derived.get(arg) else { continue };
                    let reference = &mut self.references[param];
                    match (moved_by(layout, inst), callee) {
                        (Some(bytes), _) => _ = derived.insert(Value::Inst(id), (param, offset.wrapping_add(bytes))),
                        (_, Some(callee)) => reference.passed.push((callee, position, offset)),
                        _ => reference.add(touched(layout, body, inst, position, offset)),
                    }
                }
            }
        }
        for (param, _) in phis.iter().flat_map(|phi| &phi.args).filter_map(|arg| derived.get(arg)) {
            self.references[*param].add(None);
        }
        Ok(())
    }
}

impl Reference {
    fn new(layout: &Layout, param: &Param, is_rust: bool) -> Self {
        let result = param.pointee.filter(|_| param.flags.contains(ParamFlags::SRET)).map(|ty| layout.size(ty));
        // C and C++ may reach past what a parameter is promised to have.
        let is_bounded = is_rust && param.flags.contains(ParamFlags::NOALIAS) && param.dereferenceable != 0;
        let size = result.or(is_bounded.then_some(param.dereferenceable));
        let all = size.filter(|&size| size <= 4 * MAX_WHOLE_WORDS).and_then(|size| Words::span(0, size));
        let written = |all| if param.flags.contains(ParamFlags::READONLY) { 0 } else { all };
        Self {
            words: Some(Words::default()),
            whole: all.map(|all| Words { read: all, written: written(all), ..Words::default() }),
            promised: Words::span(0, result.unwrap_or(param.dereferenceable).min(4 * u64::from(u128::BITS)))
                .unwrap_or(0),
            undefined: result.and_then(|size| Words::span(0, size & !3)).unwrap_or(0),
            passed: Vec::new(),
        }
    }

    fn add(&mut self, more: Option<Words>) {
        self.words = self.words.zip(more).map(|(known, more)| known.union(more));
    }
}

/// How far the pointer that `inst` gives lies from its first argument, if that is a constant.
fn moved_by(layout: &Layout, inst: &Inst) -> Option<i64> {
    let Op::Gep(ty) = inst.op else { return (inst.ty.is_ptr() && keeps_address(inst)).then_some(0) };
    let mut is_constant = true;
    let bytes = walk_indices(layout, ty, &inst.args[1..], |_| is_constant = false);
    is_constant.then_some(bytes)
}

/// What `inst` does through its argument at `position`, which is `offset` bytes into a reference.
fn touched(layout: &Layout, body: &Function, inst: &Inst, position: usize, offset: i64) -> Option<Words> {
    let length = || inst.args.get(2)?.as_unsigned();
    let (ty, size, writes) = match (inst.op, position) {
        (Op::Load(access) | Op::Store(access), 0) if !access.volatile && !access.is_atomic() => {
            let ty = inst.args.get(1).map_or(inst.ty, |&stored| body.type_of(layout.pool, stored));
            (ty, layout.store_size(ty), inst.args.len() > 1)
        }
        (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset), _) => {
            (Type::Void, length()?, position == 0)
        }
        (Op::DebugValue { .. } | Op::Intrinsic(Intrinsic::DoNothing), _) => return Some(Words::default()),
        _ => return None,
    };
    let span = Words::span(offset, size)?;
    let only_if = |holds: bool| if holds { span } else { 0 };
    // A word that is written on some paths, or in part, must come back as it went in.
    Some(Words { read: span, written: only_if(writes), floats: only_if(ty.lane() == Type::F32), ..Words::default() })
}

fn hides_address(program: &dyn Program, body: &Function, inst: &Inst) -> Result<bool, NeedsLink> {
    let pool = program.pool();
    let is_distance = matches!(inst.op, Op::Binary(BinaryOp::Sub) | Op::ICmp(_));
    for &arg in &inst.args {
        let is_hidden = match arg {
            Value::Global(symbol, space) => {
                space == crate::spaces::BUFFER
                    || constants::with_pointers(program, program.definition(symbol)?).is_some()
            }
            _ => !is_distance && body.definition(arg).is_some_and(|made| made.op == Op::Cast(CastOp::PtrToInt)),
        };
        if is_hidden {
            return Ok(true);
        }
    }
    Ok(match inst.op {
        Op::Store(_) => pool.contains(body.type_of(pool, inst.args[1]), &Type::is_ptr),
        op => op == Op::Intrinsic(Intrinsic::CallIndirect),
    })
}

/// A function together with all that it calls.
#[derive(Clone, Default)]
struct Summary {
    words: Vec<Option<Words>>,
    may_end: bool,
    hides_addresses: bool,
    compares_addresses: bool,
    is_recursive: bool,
}

struct Walk<'a, 'f> {
    facts_of: &'a dyn Fn(Symbol) -> Option<&'f Facts>,
    /// `None` while its callees are being visited.
    known: FxHashMap<Symbol, Option<Summary>>,
}

impl Convention {
    /// `symbol` is a definition, and `facts_of` gives what [`Facts::of`] does.
    pub fn of<'f>(symbol: Symbol, facts_of: &dyn Fn(Symbol) -> Option<&'f Facts>) -> Self {
        let Some(facts) = facts_of(symbol) else { return Self::Library };
        let summary = Walk { facts_of, known: FxHashMap::default() }.summary(symbol, 0);
        if summary.is_recursive {
            return Self::Recursive;
        }
        let (Some(words), Some(plain)) = (summary.words.into_iter().collect::<Option<Vec<_>>>(), facts.plain_params)
        else {
            return Self::Inlined;
        };
        let params = plain + words.iter().map(|words| words.read.count_ones() as usize).sum::<usize>();
        let has_outputs = facts.returns_bits || words.iter().any(|words| words.written != 0);
        match params > MAX_PARAMS || summary.hides_addresses && has_outputs {
            true => Self::Inlined,
            false => Self::ByValue(Passing { words, may_end: summary.may_end }),
        }
    }
}

impl Walk<'_, '_> {
    fn summary(&mut self, symbol: Symbol, depth: usize) -> Summary {
        let recursive = || Summary { is_recursive: true, ..Summary::default() };
        let facts = match (self.known.get(&symbol), (self.facts_of)(symbol)) {
            (Some(known), _) => return known.clone().unwrap_or_else(recursive),
            (_, None) => return Summary::default(),
            _ if depth == MAX_DEPTH => return recursive(),
            (_, Some(facts)) => facts,
        };
        self.known.insert(symbol, None);
        let &Facts { may_end, hides_addresses, compares_addresses, .. } = facts;
        let mut summary = Summary { may_end, hides_addresses, compares_addresses, ..Summary::default() };
        for &callee in &facts.callees {
            let inner = self.summary(callee, depth + 1);
            summary.may_end |= inner.may_end;
            summary.hides_addresses |= inner.hides_addresses;
            summary.compares_addresses |= inner.compares_addresses;
            summary.is_recursive |= inner.is_recursive;
        }
        for reference in &facts.references {
            let in_callee = |&(callee, position, offset): &(Symbol, usize, i64)| {
                self.known.get(&callee)?.as_ref()?.words.get(position).copied()??.moved(offset)
            };
            let followed = reference.words.and_then(|own| {
                reference.passed.iter().try_fold(own, |words, passed| Some(words.union(in_callee(passed)?)))
            });
            let words =
                followed.or(reference.whole.map(|whole| Words { is_opaque: summary.compares_addresses, ..whole }));
            summary.words.push(words.map(|words| {
                let used = words.read | words.written;
                Words { read: used & !reference.undefined, are_promised: used & !reference.promised == 0, ..words }
            }));
        }
        self.known.insert(symbol, Some(summary.clone()));
        summary
    }
}
