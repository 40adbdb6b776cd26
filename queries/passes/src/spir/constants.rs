//! A constant of address space 0 lives in constant memory, which no private pointer can reach. Where its address has
//! to be a private pointer, a copy takes its place.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{
    Access, Builder, Builtin, CastOp, ConstantKind, Failure, Function, Inst, Intrinsic, Layout, NeedsLink, Op, Pool,
    Program, Refusal, Symbol, Type, Value, refuse,
};

use crate::expansion::prepend;

/// The copy ends with the function, so one whose address may outlive it is left to be refused when it is written.
pub(crate) fn copy_private_constants(
    program: &dyn Program,
    layout: &Layout,
    (symbol, is_entry): (Symbol, bool),
    function: &mut Cow<Function>,
) -> Result<(), Failure> {
    let constants = Constants { program, layout, pool: program.pool() };
    let is_private = |&arg: &Value| {
        matches!(arg, Value::Global(_, 0) | Value::Const(_)) && constants.private_constant(arg).is_some()
    };
    if !function.placed().any(|(_, inst)| inst.args.iter().any(is_private)) {
        return Ok(());
    }
    for (_, inst) in function.placed() {
        constants.check_comparison(function, inst).map_err(|refusal| refusal.at(inst.origin))?;
    }
    if constants.need_copies(function) && (is_entry || !constants.may_leak_pointers(symbol, function)?) {
        constants.copy(function.to_mut());
    }
    Ok(())
}

struct Constants<'a> {
    program: &'a dyn Program,
    layout: &'a Layout<'a>,
    pool: &'a Pool,
}

impl Constants<'_> {
    /// Whether some constant's address is put to a use that a pointer to constant memory cannot have.
    fn need_copies(&self, function: &Function) -> bool {
        let mut is_derived = vec![false; function.insts.len()];
        let leads_to_one = |is_derived: &[bool], value: Value| match value {
            Value::Inst(id) => is_derived[id.index()],
            _ => self.private_constant(value).is_some(),
        };
        // A choice stays in the memory of its first value.
        for (id, inst) in function.placed() {
            is_derived[id.index()] = match inst.op {
                Op::Gep(_) | Op::Cast(CastOp::Bitcast | CastOp::AddrSpace) | Op::Freeze => {
                    leads_to_one(&is_derived, inst.args[0])
                }
                Op::Select => leads_to_one(&is_derived, inst.args[1]),
                Op::Phi => inst.pairs().min_by_key(|pair| pair.1).is_some_and(|pair| leads_to_one(&is_derived, pair.0)),
                _ => false,
            };
        }
        function.placed().any(|(id, inst)| {
            let any_of = |args: &[Value]| args.iter().any(|&arg| leads_to_one(&is_derived, arg));
            match inst.op {
                Op::Gep(_) | Op::Cast(_) | Op::Freeze | Op::ICmp(_) => false,
                Op::Load(access) if !access.is_atomic() => false,
                Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove) => inst.args.get(..1).is_some_and(any_of),
                Op::Intrinsic(_) => false,
                Op::Builtin(call) if matches!(self.pool[call].builtin, Builtin::Extended { .. }) => false,
                Op::Phi | Op::Select if is_derived[id.index()] => inst.args.iter().any(|&arg| {
                    let is_elsewhere = !leads_to_one(&is_derived, arg) && !arg.is_zero() && !arg.is_undef();
                    is_elsewhere && function.type_of(self.pool, arg).is_ptr()
                }),
                _ => any_of(&inst.args),
            }
        })
    }

    /// Refuses to compare a private constant's address with one from elsewhere, which may be that of a copy.
    fn check_comparison(&self, function: &Function, inst: &Inst) -> Result<(), Refusal> {
        let (Op::ICmp(_), &[left, right]) = (inst.op, &inst.args[..]) else { return Ok(()) };
        let is_named = |root| matches!(root, Value::Global(..)) && self.private_constant(root).is_some();
        let is_foreign = |root| match function.definition(root) {
            Some(inst) => matches!(inst.op, Op::Load(_) | Op::Call(_) | Op::Builtin(_) | Op::Extract(_)),
            None => matches!(root, Value::Param(_)),
        };
        let [left, right] = [left, right].map(|pointer| root(function, pointer));
        if is_named(left) && is_foreign(right) || is_named(right) && is_foreign(left) {
            refuse!("a constant of address space 0 has no single address to compare; declare it in address space 2");
        }
        Ok(())
    }

    /// Whether a private pointer may outlive the function: by its result, or by a write there or in a callee.
    fn may_leak_pointers(&self, symbol: Symbol, function: &Function) -> Result<bool, NeedsLink> {
        let (mut seen, mut pending) = (FxHashSet::from_iter([symbol]), vec![function]);
        // Otherwise a callee reaches no private memory that outlives this function.
        let takes_pointers = function.params.iter().any(|&param| self.holds_private_pointer(param));
        let (mut stores_pointer, mut copies_out) = (false, false);
        while let Some(body) = pending.pop() {
            let is_pointer = |&arg: &Value| self.holds_private_pointer(body.type_of(self.pool, arg));
            let outlives = |target: Value| {
                let may_be_callers = takes_pointers || std::ptr::eq(body, function);
                !is_own_variable(body, target)
                    && (may_be_callers || !is_pointer(&target) || root(body, target).is_constant())
            };
            for (_, inst) in body.placed() {
                match inst.op {
                    Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) if inst.args.last().is_some_and(is_pointer) => {
                        if outlives(inst.args[0]) {
                            return Ok(true);
                        }
                        stores_pointer = true;
                    }
                    Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove) => {
                        let [target, source, ..] = inst.args[..] else { continue };
                        copies_out |= outlives(target) && self.may_lead_to_pointer(body, source);
                    }
                    Op::Call(callee) if inst.args.iter().any(is_pointer) && seen.insert(callee) => {
                        pending.extend(self.program.body(callee)?);
                    }
                    _ => {}
                }
            }
        }
        Ok(stores_pointer && copies_out || self.holds_private_pointer(function.result))
    }

    fn may_lead_to_pointer(&self, function: &Function, pointer: Value) -> bool {
        let root = root(function, pointer);
        match function.definition(root).map(|inst| inst.op) {
            Some(Op::Alloca(ty, _)) => self.holds_private_pointer(ty) || self.pool.member(ty, 0) == Some(Type::I8),
            _ => !root.is_constant(),
        }
    }

    fn holds_private_pointer(&self, ty: Type) -> bool {
        self.pool.contains(ty, &|ty| matches!(ty.lane(), Type::Ptr(0 | 4)))
    }

    /// The type and alignment of a constant of address space 0.
    fn private_constant(&self, address: Value) -> Option<(Type, u32)> {
        match (address, self.pool.constant_kind(address)) {
            (Value::Global(symbol, 0), _) => {
                let header = self.program.header(symbol);
                // One that is declared without its size cannot be copied.
                let is_whole = |ty| header.defined || self.layout.size(ty) > 0;
                let variable = header.variable().filter(|variable| variable.constant && is_whole(variable.ty))?;
                Some((self.pool.erase(variable.ty), variable.align))
            }
            (_, Some(&ConstantKind::Literal { data, align })) if self.pool.constant_type(address) == Type::Ptr(0) => {
                Some((self.pool.constant_type(data), align))
            }
            _ => None,
        }
    }

    fn copy(&self, function: &mut Function) {
        let args = function.placed().flat_map(|(_, inst)| &inst.args);
        let constants: Vec<_> = args.filter_map(|&arg| Some((arg, self.private_constant(arg)?))).collect();
        let copy_all = |b: &mut Builder| {
            let mut copies = FxHashMap::default();
            for (address, (ty, align)) in constants {
                copies.entry(address).or_insert_with(|| {
                    let copy = b.emit(Op::Alloca(ty, align), Type::Ptr(0), [Value::i32(1)]);
                    let content = b.load(ty, address, Access::aligned(align));
                    b.store(copy, content, Access::aligned(align));
                    copy
                });
            }
            copies
        };
        prepend(self.pool, function, copy_all, |copies, arg| copies.get(&arg).copied().unwrap_or(arg));
    }
}

/// The pointer from which `pointer` is reached by offsets and casts.
pub(crate) fn root(function: &Function, mut pointer: Value) -> Value {
    while let Some(inst) = function.definition(pointer).filter(|inst| matches!(inst.op, Op::Gep(_) | Op::Cast(_))) {
        pointer = inst.args[0];
    }
    pointer
}

/// The content of the constant that has this address.
pub fn constant_data(program: &dyn Program, address: Value) -> Option<Value> {
    match (address, program.pool().constant_kind(address)) {
        (Value::Global(symbol, _), _) => {
            let header = program.header(symbol);
            (header.defined && !header.is_interposable() && header.variable()?.constant)
                .then(|| program.initializer(symbol))?
        }
        (_, Some(ConstantKind::Literal { data, .. })) => Some(*data),
        _ => None,
    }
}

/// Whether `pointer` leads into one of the function's own variables.
pub fn is_own_variable(function: &Function, pointer: Value) -> bool {
    function.definition(root(function, pointer)).is_some_and(|inst| matches!(inst.op, Op::Alloca(..)))
}
