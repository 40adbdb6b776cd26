//! Where a function or a variable is known only at run time: a test for each that it can be.

use rustc_hash::FxHashMap;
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
    rewrite(pool, function, |b, Step { id, inst }| {
        if !moves_pointer(b.function, inst) {
            return Ok(Rewrite::Keep);
        }
        let old = b.function[*id].args.clone();
        let roots = |value: Value| -> Vec<Target> {
            points_to.of(value).into_iter().filter(|target| !target.is_handle && !target.root.is_zero()).collect()
        };
        let decode = |b: &mut Builder, bits: Value| {
            let (targets, (block, position)) = (roots(Value::Inst(*id)), homes[id]);
            let comes_first = |root: InstId| {
                let (home, at) = homes[&root];
                if home == block { at < position } else { dominators.dominates(home, block) }
            };
            if !targets.iter().filter_map(|target| target.root.as_inst()).all(comes_first) {
                refuse!(
                    "this pointer was kept in memory, and may lead into a buffer that is chosen on only some paths"
                );
            }
            Ok(decode(b, &targets, bits))
        };
        let encode = |b: &mut Builder, position: usize| match points_to.of(old[position]).is_empty() {
            true => b.cast(CastOp::PtrToInt, inst.args[position], address),
            false => b.intrinsic(Intrinsic::AddressBits, address, [inst.args[position]]),
        };
        let memory = roots(old[0]);
        let is_local =
            |it: &Target| b.function.definition(it.root).is_some_and(|root| matches!(root.op, Op::Alloca(..)));
        let is_local = !memory.is_empty() && memory.iter().all(is_local);
        let is_static = memory.iter().any(|it| matches!(it.root, Value::Global(_, 0 | spaces::WORKGROUP)));
        Ok(Rewrite::Replace(match inst.op {
            Op::Cast(CastOp::PtrToInt) if !memory.is_empty() => {
                let bits = encode(b, 0);
                b.resize(bits, inst.ty, false)
            }
            Op::Cast(CastOp::IntToPtr) if !memory.is_empty() => {
                let bits = b.resize(inst.args[0], address, false);
                decode(b, bits)?
            }
            Op::Load(_) | Op::Store(_) if is_static => {
                refuse!("a shader cannot keep a pointer in a mutable static variable")
            }
            Op::Load(access) if is_local => {
                let bits = b.load(address, inst.args[0], access);
                decode(b, bits)?
            }
            Op::Store(access) if is_local => {
                let bits = encode(b, 1);
                b.emit(Op::Store(access), Type::Void, [inst.args[0], bits])
            }
            _ => return Ok(Rewrite::Keep),
        }))
    })
}

fn decode(b: &mut Builder, targets: &[Target], bits: Value) -> Value {
    if targets.is_empty() {
        return b.cast(CastOp::IntToPtr, bits, Type::Ptr(0));
    }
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
