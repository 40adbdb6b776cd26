//! Where a function or a variable is known only at run time: a test for each that it can be.

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{
    BinaryOp, Builder, CastOp, Cfg, Dominators, Function, Inst, InstId, IntPredicate, Intrinsic, Op, Pool, Program,
    Refusal, Rewrite, Step, Symbol, Type, Value, refuse, rewrite,
};

use super::points_to::{PointsTo, Target};
use crate::{Input, expansion::Built, pointers::offset_bits, spaces};

/// Turns indirect calls into direct ones. Inlining those can show more targets, so each stays as the last choice for now.
#[derive(Default)]
pub(super) struct Dispatcher {
    /// The functions that each indirect call is known not to reach, because they are tested for before it.
    tested: FxHashMap<InstId, Vec<Symbol>>,
}

fn is_indirect(inst: &Inst) -> bool {
    inst.op == Op::Intrinsic(Intrinsic::CallIndirect)
}

impl Dispatcher {
    /// Gives whether it made any direct call.
    pub fn add_targets(
        &mut self,
        program: &dyn Program,
        points_to: &PointsTo,
        function: &mut Function,
    ) -> Result<bool, Refusal> {
        if !function.placed().any(|(_, inst)| is_indirect(inst)) {
            return Ok(false);
        }
        let mut changed = false;
        rewrite(program.pool(), function, |b, Step { id, inst }| {
            if !is_indirect(inst) {
                return Ok(Rewrite::Keep);
            }
            let tested = self.tested.get(id).cloned().unwrap_or_default();
            let targets = points_to.of(b.function[*id].args[0]);
            let functions = targets
                .iter()
                .filter_map(|target| if let Value::Global(it, _) = target.root { Some(it) } else { None });
            let new: Vec<_> =
                functions.filter(|callee| !tested.contains(callee) && fits(b, program, inst, *callee)).collect();
            if new.is_empty() {
                return Ok(Rewrite::Keep);
            }
            changed = true;
            self.dispatch(b, inst, &new, &[tested, new.clone()].concat()).map(Rewrite::Replace)
        })?;
        Ok(changed)
    }

    fn dispatch(&mut self, b: &mut Builder, call: &Inst, callees: &[Symbol], all: &[Symbol]) -> Built {
        let Some((&callee, others)) = callees.split_first() else {
            let last = b.push(call.clone());
            self.tested.extend(last.as_inst().map(|id| (id, all.to_vec())));
            return Ok(last);
        };
        let direct = Inst { op: Op::Call(callee), args: call.args[1..].into(), ..call.clone() };
        if call.args[0] == Value::Global(callee, 0) {
            return Ok(b.push(direct));
        }
        let is_it = b.icmp(IntPredicate::Eq, call.args[0], Value::Global(callee, 0));
        b.if_else(
            is_it,
            call.ty,
            |b, taken| if taken { Ok(b.push(direct.clone())) } else { self.dispatch(b, call, others, all) },
        )
    }

    /// Removes the indirect calls, none of which can be reached any more.
    pub fn finish(&self, pool: &Pool, function: &mut Function) -> Result<(), Refusal> {
        rewrite(pool, function, |_, Step { id, inst }| match is_indirect(inst) {
            false => Ok(Rewrite::Keep),
            true if self.tested.contains_key(id) => Ok(Rewrite::Replace(Value::Undef(inst.ty))),
            true => {
                refuse!("a shader can call through a pointer only if its own code shows which functions that can be")
            }
        })
    }
}

fn fits(b: &Builder, program: &dyn Program, call: &Inst, callee: Symbol) -> bool {
    program.header(callee).function().is_some_and(|function| {
        let params = function.params.iter().map(|param| b.pool.erase(param.ty));
        b.pool.erase(function.result.ty) == call.ty && params.eq(call.args[1..].iter().map(|&arg| b.type_of(arg)))
    })
}

/// Keeps each pointer that is still in local memory as an integer, and makes a pointer of one by testing its root.
///
/// What has no root in the function is left to be a device address.
pub(super) fn encode_pointers(input: &Input, function: &mut Function) -> Result<(), Refusal> {
    let pool = input.layout.pool;
    let moves_pointer = |function: &Function, inst: &Inst| match inst.op {
        Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => !inst.ty.is_vector(),
        Op::Load(_) => inst.ty == Type::Ptr(0),
        Op::Store(_) => function.type_of(pool, inst.args[1]) == Type::Ptr(0),
        _ => false,
    };
    if !function.placed().any(|(_, inst)| moves_pointer(function, inst)) {
        return Ok(());
    }
    let points_to = PointsTo::new(input.program, input.layout, function);
    let dominators = Dominators::new(function, &Cfg::new(function));
    let homes: FxHashMap<InstId, _> = (function.block_ids())
        .flat_map(|block| function[block].insts.iter().enumerate().map(move |(position, &id)| (id, (block, position))))
        .collect();
    let address = Type::Int(input.layout.rules.pointer_bits(0) as u16);
    let roots = |value: Value| -> Vec<Target> {
        points_to.of(value).into_iter().filter(|target| !target.is_handle && !target.root.is_zero()).collect()
    };
    let is_local = |function: &Function, pointer: Value| {
        let is_alloca = |root: Value| function.definition(root).is_some_and(|root| matches!(root.op, Op::Alloca(..)));
        !points_to.of(pointer).is_empty() && roots(pointer).iter().all(|target| is_alloca(target.root))
    };
    let device = device_addresses(pool, function, &|value| !roots(value).is_empty(), &|it| is_local(function, it));
    rewrite(pool, function, |b, Step { id, inst }| {
        if !moves_pointer(b.function, inst) {
            return Ok(Rewrite::Keep);
        }
        let old = b.function[*id].args.clone();
        let decode = |b: &mut Builder, bits: Value| {
            let (targets, (block, position)) = (roots(Value::Inst(*id)), homes[id]);
            let comes_first = |root: InstId| {
                let (home, at) = homes[&root];
                if home == block { at < position } else { dominators.dominates(home, block) }
            };
            if !targets.iter().filter_map(|target| target.root.as_inst()).all(comes_first) {
                refuse!("this pointer was kept in memory, and may lead into a buffer that only some paths have chosen");
            }
            Ok(match device.contains(&Value::Inst(*id)) {
                true => b.cast(CastOp::IntToPtr, bits, inst.ty),
                false => decode(b, &targets, bits),
            })
        };
        let encode = |b: &mut Builder, position: usize| match inst.args[position] {
            Value::Zero(_) | Value::Undef(_) => Value::zero(address),
            pointer if device.contains(&old[position]) => b.cast(CastOp::PtrToInt, pointer, address),
            pointer => b.intrinsic(Intrinsic::AddressBits, address, [pointer]),
        };
        let is_static = roots(old[0]).iter().any(|it| matches!(it.root, Value::Global(_, 0 | spaces::WORKGROUP)));
        Ok(Rewrite::Replace(match inst.op {
            Op::Cast(CastOp::PtrToInt) => {
                let bits = encode(b, 0);
                b.resize(bits, inst.ty, false)
            }
            Op::Cast(_) => {
                let bits = b.resize(inst.args[0], address, false);
                decode(b, bits)?
            }
            _ if is_static => refuse!("a shader cannot keep a pointer in a static variable that can change"),
            _ if !is_local(b.function, old[0]) => return Ok(Rewrite::Keep),
            Op::Load(access) => {
                let bits = b.load(address, inst.args[0], access);
                decode(b, bits)?
            }
            store => {
                let bits = encode(b, 1);
                b.emit(store, Type::Void, [inst.args[0], bits])
            }
        }))
    })
}

/// The pointers that are made of bits which are no variable's address, and those that follow from them.
///
/// Bits that meet a variable's address, or that the function made up, are only what lies in the room of a `None`.
fn device_addresses(
    pool: &Pool,
    function: &Function,
    has_roots: &dyn Fn(Value) -> bool,
    is_local: &dyn Fn(Value) -> bool,
) -> FxHashSet<Value> {
    let is_origin = |inst: &Inst| inst.ty.is_ptr() && matches!(inst.op, Op::Cast(CastOp::IntToPtr) | Op::Load(_));
    let mut neighbours = FxHashMap::<Value, Vec<Value>>::default();
    for (id, inst) in
        function.placed().filter(|(_, it)| !is_origin(it) && (it.ty.is_ptr() || matches!(it.op, Op::ICmp(_))))
    {
        for &arg in
            inst.args.iter().filter(|&&arg| function.type_of(pool, arg).is_ptr() && !arg.is_zero() && !arg.is_undef())
        {
            neighbours.entry(arg).or_default().push(Value::Inst(id));
            neighbours.entry(Value::Inst(id)).or_default().push(arg);
        }
    }
    let (mut device, mut seen) = (FxHashSet::default(), FxHashSet::default());
    for (origin, _) in function.placed().filter(|(_, inst)| is_origin(inst)) {
        let (mut group, mut next) = (Vec::from_iter(Some(Value::Inst(origin)).filter(|&it| seen.insert(it))), 0);
        while let Some(value) = group.get(next) {
            group.extend(neighbours.get(value).into_iter().flatten().filter(|&&it| seen.insert(it)));
            next += 1;
        }
        if !group.iter().any(|&value| has_roots(value)) && comes_from_outside(function, &group, is_local) {
            device.extend(group);
        }
    }
    device
}

/// Whether a parameter, a call or memory may have given the bits of any of `pointers`.
fn comes_from_outside(function: &Function, pointers: &[Value], is_local: &dyn Fn(Value) -> bool) -> bool {
    let is_pointer = |value: &Value| function.definition(*value).is_none_or(|inst| inst.ty.is_ptr());
    let (mut pending, mut seen) = (Vec::from_iter(pointers.iter().copied().filter(is_pointer)), FxHashSet::default());
    while let Some(value) = pending.pop() {
        let sources = match function.definition(value) {
            None if matches!(value, Value::Param(_)) => return true,
            None => continue,
            Some(inst) => match inst.op {
                Op::Load(_) if inst.ty.is_ptr() || inst.ty == Type::I64 || !is_local(inst.args[0]) => return true,
                Op::Call(_) | Op::Intrinsic(_) => return true,
                Op::Load(_) => continue,
                Op::Gep(_) => &inst.args[..1],
                Op::Select => &inst.args[1..],
                _ => &inst.args[..],
            },
        };
        pending.extend(sources.iter().filter(|&&source| seen.insert(source)));
    }
    false
}

fn decode(b: &mut Builder, targets: &[Target], bits: Value) -> Value {
    let ty = b.type_of(bits);
    let shift = offset_bits(ty);
    let (tag, offset) =
        (b.binary_with(BinaryOp::LShr, bits, shift), b.binary_with(BinaryOp::And, bits, (1 << shift) - 1));
    let offset = b.resize(offset, Type::I32, false);
    let nowhere = b.offset(Value::Zero(Type::Ptr(0)), offset);
    targets.iter().fold(nowhere, |other, target| {
        let base = b.intrinsic(Intrinsic::AddressBits, ty, [target.root]);
        let root_tag = b.binary_with(BinaryOp::LShr, base, shift);
        let is_it = b.icmp(IntPredicate::Eq, tag, root_tag);
        let root = b.cast(CastOp::AddrSpace, target.root, Type::Ptr(0));
        let pointer = b.offset(root, target.exact_offset().map_or(offset, |exact| Value::i32(exact as u32)));
        b.select(is_it, pointer, other)
    })
}
