//! Where a function or a variable is known only at run time: a test for each that it can be.

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{
    BinaryOp, Builder, CastOp, Cfg, Dominators, Function, Inst, InstId, IntPredicate, Intrinsic, Op, Pool, Program,
    Refusal, Rewrite, Step, Symbol, Type, Value, refuse, rewrite,
};

use super::points_to::{PointsTo, Relation, Target};
use crate::{
    Input,
    expansion::Built,
    pointers::{ROOT_OFFSET, offset_bits},
    spaces,
};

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

const POINTER_IN_STATIC: &str = "a shader cannot keep a pointer in a static variable that can change";

/// Keeps each pointer that is still in local memory as an integer, and makes a pointer of one by testing its root.
///
/// What has no root in the function is left to be a device address.
pub(super) fn encode_pointers(input: &Input, function: &mut Function) -> Result<(), Refusal> {
    let pool = input.layout.pool;
    let moves_pointer = |function: &Function, inst: &Inst| match inst.op {
        Op::Cast(CastOp::PtrToInt | CastOp::IntToPtr) => !inst.ty.is_vector(),
        // It is how Rust makes a pointer of an integer.
        Op::Gep(Type::I8) => {
            matches!(inst.args[..], [Value::Zero(Type::Ptr(0)), offset] if !matches!(offset, Value::Int(_, ..0x1_0000)))
                && !inst.ty.is_vector()
        }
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
        points_to
            .of(value)
            .into_iter()
            .filter(|target| target.relation != Relation::Handle && !target.root.is_zero())
            .collect()
    };
    let is_local = |function: &Function, pointer: Value| {
        let is_alloca = |root: Value| function.definition(root).is_some_and(|root| matches!(root.op, Op::Alloca(..)));
        !points_to.of(pointer).is_empty() && roots(pointer).iter().all(|target| is_alloca(target.root))
    };
    let is_address = |value: Value| !roots(value).iter().all(Target::is_distance);
    let is_static = |pointer: Value| {
        roots(pointer).iter().any(|it| !it.is_distance() && matches!(it.root, Value::Global(_, 0 | spaces::WORKGROUP)))
    };
    // Another function could not tell such bits from a device address.
    let leaks_address = |inst: &&Inst| match (inst.op, &inst.args[..]) {
        (Op::Store(_), &[to, value]) => is_static(to) && is_address(value),
        (Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove), &[to, from, length, ..]) => {
            let length = length.as_unsigned().unwrap_or(u64::MAX).min(i32::MAX as u64);
            is_static(to) && roots(from).iter().any(|source| points_to.holds_address(source, length))
        }
        _ => false,
    };
    if let Some(leak) = function.placed().map(|(_, inst)| inst).find(leaks_address) {
        return Err(Refusal::new(POINTER_IN_STATIC).at(leak.origin));
    }
    let mut device = device_addresses(pool, function, &is_address, &|it| is_local(function, it));
    // Narrower bits cannot be a device address, which matters only if they are followed.
    let follows_one = |(_, inst): (InstId, &Inst)| match inst.op {
        Op::Store(_) => device.contains(&inst.args[0]),
        op => (matches!(op, Op::Load(_)) || !op.is_pure()) && inst.args.iter().any(|arg| device.contains(arg)),
    };
    if address != Type::I64 && !function.placed().any(follows_one) {
        device.clear();
    }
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
        Ok(Rewrite::Replace(match inst.op {
            Op::Cast(CastOp::PtrToInt) => {
                let bits = encode(b, 0);
                b.resize(bits, inst.ty, false)
            }
            Op::Cast(_) => {
                let bits = b.resize(inst.args[0], address, false);
                decode(b, bits)?
            }
            Op::Gep(_) => {
                let bits = b.resize(inst.args[1], address, true);
                dangling(b, bits)
            }
            _ if is_static(old[0]) => refuse!("{POINTER_IN_STATIC}"),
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

/// The part of an address that tells its root, and the rest as a word.
fn split_address(b: &mut Builder, bits: Value) -> (Value, Value) {
    let shift = offset_bits(b.type_of(bits));
    let (tag, offset) =
        (b.binary_with(BinaryOp::LShr, bits, shift), b.binary_with(BinaryOp::And, bits, (1 << shift) - 1));
    (tag, b.resize(offset, Type::I32, false))
}

/// A pointer that leads nowhere. It keeps all its bits, since they may be those of a number in a union or an enum.
fn dangling(b: &mut Builder, bits: Value) -> Value {
    let (tag, offset) = split_address(b, bits);
    let tag = b.resize(tag, Type::I32, false);
    let base = b.intrinsic(Intrinsic::Dangling, Type::Ptr(0), [tag]);
    b.offset(base, offset)
}

fn decode(b: &mut Builder, targets: &[Target], bits: Value) -> Value {
    let (ty, (tag, offset)) = (b.type_of(bits), split_address(b, bits));
    let offset = b.sub(offset, Value::i32(ROOT_OFFSET));
    targets.iter().fold(dangling(b, bits), |other, target| {
        let root = b.cast(CastOp::AddrSpace, target.root, Type::Ptr(0));
        let exact = target.exact_offset().map(|exact| b.offset(root, Value::i32(exact as u32)));
        let known = b.intrinsic(Intrinsic::AddressBits, ty, [exact.unwrap_or(root)]);
        let (is_it, pointer) = match exact {
            Some(pointer) => (b.icmp(IntPredicate::Eq, bits, known), pointer),
            None => {
                let (root_tag, _) = split_address(b, known);
                (b.icmp(IntPredicate::Eq, tag, root_tag), b.offset(root, offset))
            }
        };
        b.select(is_it, pointer, other)
    })
}
