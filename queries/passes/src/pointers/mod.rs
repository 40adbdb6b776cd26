//! Logical pointers: every access becomes an access chain straight from a variable or a resource.
//!
//! A pointer or handle is not computed. [`provenance`](crate::provenance) traces it to its roots, each with an offset,
//! and only an access emits code, which [`chains`](crate::chains) builds from the root's [`Shape`](crate::Shape). A phi
//! or select becomes one of offsets, with a tag if the roots differ. Afterwards, a pointer or handle is made just
//! before its only use.

mod access;
mod atomics;
mod bulk;
mod calls;
mod merge;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spvd_ir::{
    Binding, BlockId, Builder, CastOp, Failure, Function, Inst, InstId, Intrinsic, Op, Pool, Program, Refusal, Rewrite,
    Step, Type, Value, refuse, rewrite,
};

pub(crate) use self::merge::{ROOT_OFFSET, offset_bits};
use crate::{
    Dialect, HeldBy, Shapes,
    address::{holds_address, is_address, is_handle},
    chains::Datum,
    expansion::take_token,
    provenance::{Place, Pointer, Root, Tracer, is_merge},
    spaces,
};

const ESCAPES: &str =
    "a shader cannot keep a pointer in memory, unless in a local variable that is never indexed at run time";

/// Rewrites an inlined and promoted function, and gives the bindings that it declares, used or not, counters aside.
pub fn logical_pointers(
    program: &dyn Program,
    shapes: &Shapes,
    held_by: &HeldBy,
    dialect: Dialect,
    function: &mut Cow<Function>,
) -> Result<Vec<Binding>, Failure> {
    let pool = program.pool();
    if !function.placed().any(|(_, inst)| touches_address(pool, function, inst)) {
        return Ok(Vec::new());
    }
    let function = function.to_mut();
    function.remove_unused(|inst| inst.op.is_pure());
    let tracer = Tracer::solve(program, shapes, held_by, function)?;
    Ok(rewrite_pointers(tracer, dialect, function)?)
}

fn rewrite_pointers(tracer: Tracer, dialect: Dialect, function: &mut Function) -> Result<Vec<Binding>, Refusal> {
    let Tracer { program, shapes, .. } = tracer;
    let pool = program.pool();
    if let Some(&(variable, _)) = tracer.stored.first() {
        // Those who read the variable would not know of this handle.
        refuse!("only the file that defines `@{}` can store a resource handle in it", program.header(variable).name);
    }
    let mut rewriter = Rewriter {
        tracer,
        may_have_dead_accesses: dialect == Dialect::Host,
        tags: FxHashMap::default(),
        phis: FxHashMap::default(),
        allocas: Vec::new(),
        declared: Vec::new(),
    };
    let edges = rewriter.prepare_phis(function)?;
    rewrite(pool, function, |b, step| match edges.get(&step.id) {
        Some(edges) => rewriter.feed_phis(b, edges).map(|()| Rewrite::Keep),
        None if touches_address(pool, b.function, &step.inst) => rewriter.visit(b, step),
        None => Ok(Rewrite::Keep),
    })?;

    // In the entry block, a variable dominates its uses however control flow is structured.
    for &id in &rewriter.allocas {
        let shape = shapes.variable(allocated_type(pool, &function[id])?);
        let variable = Inst::new(Op::Alloca(shape.ty, 0), Type::Ptr(0), [Value::i32(1)], function[id].origin);
        function[id] = Inst { notes: function[id].notes, ..variable };
    }
    function[BlockId::ENTRY].insts.splice(0..0, rewriter.allocas);
    function.remove_unused(|inst| inst.op.is_pure() || matches!(inst.op, Op::Resource(..)));
    Ok(rewriter.declared)
}

fn touches_address(pool: &Pool, function: &Function, inst: &Inst) -> bool {
    let is_address = |ty: Type| matches!(ty.lane(), Type::Ptr(_) | Type::Compound(_)) && holds_address(pool, ty);
    let is_physical = |value| function.type_of(pool, value) == Type::Ptr(spaces::DEVICE_ADDRESS);
    match inst.op {
        Op::Cast(CastOp::IntToPtr) if is_physical(Value::Undef(inst.ty)) => false,
        Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) if is_physical(inst.args[0]) => false,
        Op::Binary(_) | Op::FNeg | Op::FCmp(_) | Op::Jump | Op::Branch | Op::Switch | Op::Unsupported(_) => false,
        Op::Phi | Op::Select | Op::Shuffle => is_address(inst.ty),
        _ => is_address(inst.ty) || inst.args.iter().any(|&arg| is_address(function.type_of(pool, arg))),
    }
}

fn allocated_type(pool: &Pool, alloca: &Inst) -> Result<Type, Refusal> {
    match (alloca.op, alloca.args[0].as_unsigned()) {
        (Op::Alloca(ty, _), Some(0 | 1)) => Ok(ty),
        (Op::Alloca(ty, _), Some(count)) => Ok(pool.array(ty, count)),
        _ => refuse!("a shader's local variable must have a constant size"),
    }
}

/// An edge into a phi of pointers or handles.
struct Edge {
    phi: InstId,
    value: Value,
    from: BlockId,
}

struct Rewriter<'a> {
    tracer: Tracer<'a>,
    /// Whether an access through null is taken to be guarded, as that to the contents of Rust's `None` is.
    may_have_dead_accesses: bool,
    tags: FxHashMap<Root, u32>,
    /// For each phi of addresses: what covers all its values, and the phis of integers that replace it.
    phis: FxHashMap<InstId, (Pointer, Vec<InstId>)>,
    allocas: Vec<InstId>,
    declared: Vec<Binding>,
}

impl Rewriter<'_> {
    /// Makes the phis of integers, still empty, and gives the edges that feed them by the terminator that they leave.
    fn prepare_phis(&mut self, function: &mut Function) -> Result<FxHashMap<InstId, Vec<Edge>>, Refusal> {
        let (pool, mut edges) = (self.tracer.program.pool(), FxHashMap::<InstId, Vec<Edge>>::default());
        let phis = function.block_ids().flat_map(|block| function.phis(block));
        for phi in phis.filter(|&phi| is_address(pool, function[phi].ty)).collect::<Vec<_>>() {
            for (value, from) in function[phi].pairs() {
                edges.entry(function.terminator(from)).or_default().push(Edge { phi, value, from });
            }
            let origin = function[phi].origin;
            let merged = self.tracer.pointer(Value::Inst(phi))?.checked().map_err(|refusal| refusal.at(origin))?;
            let types = self.part_types(&mut Builder { pool, function, block: BlockId::ENTRY, origin }, &merged)?;
            let parts = types.into_iter().map(|ty| function.add_inst(Inst::new(Op::Phi, ty, [], origin))).collect();
            self.phis.insert(phi, (merged, parts));
        }
        Ok(edges)
    }

    fn feed_phis(&mut self, b: &mut Builder, edges: &[Edge]) -> Result<(), Refusal> {
        for edge in edges {
            let ((merged, phis), pointer) = (self.phis[&edge.phi].clone(), self.tracer.pointer(edge.value)?);
            for (phi, part) in phis.into_iter().zip(self.take_apart(b, &pointer, &merged)?) {
                b.add_incoming(Value::Inst(phi), part, edge.from);
            }
        }
        Ok(())
    }

    fn visit(&mut self, b: &mut Builder, step: &Step) -> Result<Rewrite, Refusal> {
        let (pool, Step { id, inst }) = (b.pool, step);
        // What is built here would part the instruction from its token.
        let token = take_token(b);
        if is_address(pool, inst.ty) {
            let pointer = self.address(b, step)?;
            self.tracer.pointers[id.index()] = Some(Box::new(pointer));
            return Ok(Rewrite::Remove);
        }
        let result = match (inst.op, &inst.args[..]) {
            (Op::Load(_), _) if holds_address(pool, inst.ty) => refuse!("{ESCAPES}"),
            (Op::Store(_), &[to, handle]) if is_handle(pool, b.type_of(handle)) => self.store_handle(b, to, handle)?,
            (Op::Store(access), &[to, Value::Zero(null @ Type::Ptr(_))]) if !access.is_atomic() => {
                // A null pointer leads nowhere, so it is only its bytes.
                let length = Value::Int(64, self.tracer.shapes.layout.size(null));
                let args = [to, Value::Int(8, 0), length, Value::Int(1, access.volatile.into())];
                self.intrinsic(b, Intrinsic::Memset, &Inst::new(inst.op, Type::Void, args, inst.origin), None)?
            }
            (Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..), &[.., value])
                if holds_address(pool, b.type_of(value)) =>
            {
                refuse!("{ESCAPES}")
            }
            (Op::Load(access), &[from]) if !access.is_atomic() || self.is_private(from)? => {
                let from = self.tracer.pointer(from)?;
                self.load(b, &from, Datum::Typed(inst.ty), access)?
            }
            (Op::Store(access), &[to, value]) if !access.is_atomic() || self.is_private(to)? => {
                let to = self.tracer.pointer(to)?;
                self.store(b, &to, Datum::Typed(b.type_of(value)), value, access)?
            }
            (Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..), _) => self.atomic(b, inst, token)?,
            (Op::ICmp(predicate), args) if inst.ty == Type::BOOL => self.compare(b, predicate, args)?,
            (Op::Intrinsic(intrinsic), _) if !holds_address(pool, inst.ty) => {
                self.intrinsic(b, intrinsic, inst, token)?
            }
            (Op::Call(callee), _) => self.call(b, callee, inst)?,
            (Op::Cast(CastOp::PtrToInt), _) => refuse!("a shader cannot turn a pointer into an integer (`ptrtoint`)"),
            _ => refuse!(
                "a shader cannot return a pointer or a resource handle, or put one in a vector, array or struct"
            ),
        };
        Ok(if inst.ty == Type::Void { Rewrite::Remove } else { Rewrite::Replace(result) })
    }

    /// The pointer or handle that an instruction gives.
    fn address(&mut self, b: &mut Builder, Step { id, inst }: &Step) -> Result<Pointer, Refusal> {
        if is_merge(inst) {
            let merged = self.tracer.pointer(Value::Inst(*id))?.checked()?;
            return match inst.op {
                Op::Phi => {
                    let parts = &self.phis[id].1;
                    b.function[b.block].insts.extend(parts);
                    Ok(Self::put_together(merged, parts.iter().copied().map(Value::Inst)))
                }
                Op::Select => self.select(b, &inst.args, merged),
                _ if inst.ty.is_ptr() => refuse!("{ESCAPES}"),
                _ => self.load_handle(b, inst.args[0], merged),
            };
        }
        let mut pointer = self.tracer.derive(b.function, *id, inst)?;
        Self::shorten(b, &mut pointer);
        match (inst.op, &pointer.places[..]) {
            (Op::Alloca(..), _) => {
                allocated_type(b.pool, inst)?;
                b.function[*id].args[0] = inst.args[0];
                self.allocas.push(*id);
            }
            (Op::Intrinsic(_) | Op::Resource(..), &[Place { root: Root::Resource(binding, _), .. }])
                if inst.ty == binding.ty && !binding.counter && self.declared.last() != Some(&binding) =>
            {
                self.declared.push(binding);
            }
            _ => {}
        }
        Ok(pointer)
    }

    /// Whether no other invocation can see what `pointer` leads to.
    fn is_private(&self, pointer: Value) -> Result<bool, Refusal> {
        let is_private = |place: &Place| matches!(place.root, Root::Variable(variable) if !matches!(variable, Value::Global(_, spaces::WORKGROUP | spaces::TASK_PAYLOAD)));
        Ok(self.tracer.pointer(pointer)?.places.iter().all(is_private))
    }
}
