//! Makes a shader's function of one that was compiled for a CPU.
//!
//! | The host has | The shader gets | In |
//! |---|---|---|
//! | A reference to a small value | The words that the callee reads and writes, as arguments and results | [`calls`] |
//! | Any other pointer argument | The callee inlined | [`convention`] |
//! | A panic | A return from every caller | [`library`], [`calls`] |
//! | libm, SSE and NEON | Intrinsics | [`library`], [`simd`] |
//! | Locals that are copied as bytes | SSA values | [`split`] |
//! | Constants that hold pointers | Locals | [`constants`] |
//! | Indirect calls, and pointers in memory | A choice among what [`points_to`] finds | [`choices`] |
//! | Integers of 8, 16 and 64 bits | Words | [`narrow`] |

mod apply;
mod calls;
mod choices;
mod constants;
mod convention;
mod library;
mod magnitude;
mod maths;
mod names;
mod narrow;
mod points_to;
mod simd;
mod split;

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use spvd_ir::{
    BlockId, Builder, CastOp, Failure, Function, Inst, InstId, Intrinsic, NeedsLink, Op, Refusal, Rewrite, Step,
    Symbol, Type, Value, rewrite,
};

pub(crate) use self::narrow::{has_only_local_narrow_integers, narrow_integers};
use self::{choices::Dispatcher, constants::LastingCopies, points_to::PointsTo};
pub use self::{
    convention::{Convention, ConventionOf, Facts},
    names::source_name,
};
use crate::{Input, Prepared, inline::inline_where, promote};

/// Each round inlines at least one level of calls.
const MAX_ROUNDS: usize = 256;

pub(crate) fn adapt(input: &Input, prepared: &mut Prepared) -> Result<(), Failure> {
    let (function, signatures) = (&mut prepared.function, &mut prepared.signatures);
    let own = if input.is_entry { Convention::Inlined } else { (input.convention_of)(input.symbol)? };
    if let Convention::ByValue(passing) = &own {
        signatures.insert(input.symbol, calls::receive(input, passing, function.to_mut())?);
    }
    let mut dispatcher = Dispatcher::default();
    inline_to_fixed_point(input, &mut dispatcher, function)?;
    library::refuse_undefined(input.program, function)?;
    dispatcher.finish(input.layout.pool, function.to_mut())?;
    calls::pass_by_value(input, function.to_mut(), signatures)?;
    tidy(input, function)?;
    choices::encode_pointers(input, function.to_mut())?;
    untype_allocas(input, function.to_mut());
    if matches!(own, Convention::ByValue(passing) if passing.may_end) {
        calls::return_from_traps(input.layout.pool, function.to_mut())?;
    }
    Ok(())
}

/// Afterwards, each call that is left can pass its arguments by value.
fn inline_to_fixed_point(
    input: &Input,
    dispatcher: &mut Dispatcher,
    function: &mut Cow<Function>,
) -> Result<(), Failure> {
    let (mut chosen, mut copies) = (FxHashSet::default(), LastingCopies::default());
    for _ in 0..MAX_ROUNDS {
        inline_where(input.program, input.layout, function, &|_, call, callee| {
            Ok(chosen.contains(&call) || (input.convention_of)(callee)? == Convention::Inlined)
        })?;
        replace_host_operations(input, &mut copies, function.to_mut())?;
        tidy(input, function)?;
        let points_to = PointsTo::new(input.program, input.layout, function);
        chosen = calls_to_inline(input, &points_to, function.to_mut())?;
        if !dispatcher.add_targets(input.program, &points_to, function.to_mut())? && chosen.is_empty() {
            copies.release(function.to_mut());
            return Ok(());
        }
    }
    Err(Refusal::new(format!("calls that pass pointers are nested deeper than the limit of {MAX_ROUNDS}")).into())
}

fn calls_to_inline(input: &Input, points_to: &PointsTo, function: &mut Function) -> Result<FxHashSet<InstId>, Failure> {
    let callee = |(id, inst): (InstId, &Inst)| if let Op::Call(callee) = inst.op { Some((id, callee)) } else { None };
    let mut chosen = FxHashSet::default();
    for (id, callee) in function.placed().filter_map(callee).collect::<Vec<_>>() {
        match (input.convention_of)(callee)? {
            Convention::Library => continue,
            Convention::ByValue(passing) if calls::can_pass(input, points_to, function, &function[id], &passing) => {
                continue;
            }
            Convention::Recursive if let Some(other) = library::without_recursion(input.program, callee)? => {
                function[id].op = Op::Call(other);
            }
            Convention::Recursive => refuse_recursion(input, &function[id], callee)?,
            _ => {}
        }
        chosen.insert(id);
    }
    Ok(chosen)
}

fn refuse_recursion(input: &Input, call: &Inst, callee: Symbol) -> Result<(), Refusal> {
    let mut callers = std::iter::successors(Some(call.origin), |origin| Some(input.layout.pool[origin.inlined_at?]));
    if callers.any(|origin| origin.function == callee) {
        let name = source_name(&input.program.header(callee).name);
        return Err(Refusal::new(format!("`{name}` is recursive, and a shader cannot recurse")).at(call.origin));
    }
    Ok(())
}

/// Replaces what only a CPU and its libraries have.
fn replace_host_operations(input: &Input, copies: &mut LastingCopies, function: &mut Function) -> Result<(), Failure> {
    link_symbols(input, function)?;
    let mut panics = Vec::new();
    for block in function.block_ids() {
        panics.extend(library::panic_in(input.program, function, block)?.map(|tail| (block, tail)));
    }
    for (block, tail) in panics {
        library::end_invocation(input, function, block, tail)?;
    }
    rewrite(input.layout.pool, function, |b, Step { inst, .. }| {
        let value = match (inst.op, &inst.args[..]) {
            (Op::Intrinsic(Intrinsic::DoNothing | Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => {
                return Ok(Rewrite::Remove);
            }
            (Op::Intrinsic(Intrinsic::Apply), _) => Some(apply::expand(b, input.program, inst)?),
            (Op::Intrinsic(Intrinsic::LoadRelative), &[table, offset]) => {
                Some(constants::load_relative(b, input.program, table, offset)?)
            }
            (Op::Call(callee), _) => library::expand(b, input.program.header(callee), inst)?,
            (Op::Intrinsic(intrinsic), _) => simd::expand(b, intrinsic, inst),
            _ => None,
        };
        Ok(value.map_or(Rewrite::Keep, Rewrite::Replace))
    })?;
    link_symbols(input, function)?;
    function.remove_unused(|inst| inst.op.is_pure());
    constants::copy_to_locals(input, copies, function)?;
    hoist_allocas(function);
    Ok(())
}

/// Names each function and variable by its definition, whose type and contents the other files do not know.
fn link_symbols(input: &Input, function: &mut Function) -> Result<(), NeedsLink> {
    for id in function.blocks.iter().flat_map(|block| &block.insts) {
        let inst = &mut function.insts[id.index()];
        if let Op::Call(callee) = &mut inst.op {
            *callee = input.program.definition(*callee)?;
        }
        for arg in &mut inst.args {
            if let Value::Global(symbol, 0) = arg {
                *symbol = input.program.definition(*symbol)?;
            }
        }
    }
    Ok(())
}

/// Then every variable's address is known wherever a pointer is made from its bits.
fn hoist_allocas(function: &mut Function) {
    let is_fixed = |inst: &Inst| matches!(inst.op, Op::Alloca(..)) && inst.args[0].is_constant();
    let mut allocas = Vec::new();
    for block in &mut function.blocks {
        allocas.extend(block.insts.extract_if(.., |id| is_fixed(&function.insts[id.index()])));
    }
    function[BlockId::ENTRY].insts.splice(0..0, allocas);
}

/// Makes bytes of each variable that is left with a type for which a shader has no room, or needs a capability.
fn untype_allocas(input: &Input, function: &mut Function) {
    let layout = input.layout;
    let is_foreign = |ty: Type| matches!(ty, Type::Ptr(_) | Type::I8 | Type::I16 | Type::I64);
    for inst in &mut function.insts {
        if let Op::Alloca(ty, _) = &mut inst.op
            && layout.pool.contains(*ty, &is_foreign)
        {
            *ty = layout.pool.array(Type::I8, layout.size(*ty));
        }
    }
}

/// Turns into values as much memory as can be, and folds what that shows to be constant.
fn tidy(input: &Input, function: &mut Cow<Function>) -> Result<(), Failure> {
    let pool = input.layout.pool;
    promote::simplify(pool, function.to_mut())?;
    loop {
        promote::promote(input.program, input.layout, function)?;
        let was_split = split::split_locals(input.layout, function.to_mut())?;
        let was_folded = constants::fold_loads(input.program, input.layout, function.to_mut())?;
        if !(fold_casts(input, function.to_mut())? || was_split || was_folded) {
            return Ok(());
        }
        promote::simplify(pool, function.to_mut())?;
    }
}

/// Undoes a pointer's round trip through an integer, and makes a small address an offset from null.
fn fold_casts(input: &Input, function: &mut Function) -> Result<bool, Refusal> {
    let bits = input.layout.rules.pointer_bits(0) as u16;
    let folded = |b: &mut Builder, inst: &Inst| match (inst.args[0], b.function.definition(inst.args[0])) {
        (address @ Value::Int(_, ..0x1_0000), _) => Some(b.offset(Value::Zero(inst.ty), address)),
        (_, Some(cast)) if cast.op == Op::Cast(CastOp::PtrToInt) && cast.ty == Type::Int(bits) => {
            Some(cast.args[0]).filter(|&pointer| b.type_of(pointer) == inst.ty)
        }
        _ => None,
    };
    let is_cast = |inst: &Inst| (inst.op, inst.ty) == (Op::Cast(CastOp::IntToPtr), Type::Ptr(0));
    let mut changed = false;
    if function.placed().any(|(_, inst)| is_cast(inst)) {
        rewrite(input.layout.pool, function, |b, Step { inst, .. }| {
            let pointer = is_cast(inst).then(|| folded(b, inst)).flatten();
            changed |= pointer.is_some();
            Ok(pointer.map_or(Rewrite::Keep, Rewrite::Replace))
        })?;
    }
    Ok(changed)
}

/// Builds instructions for the start of the function, and gives them for the caller to place. They may not branch.
fn prologue<R>(input: &Input, function: &mut Function, build: impl FnOnce(&mut Builder) -> R) -> (Vec<InstId>, R) {
    let (block, pool) = (BlockId::ENTRY, input.layout.pool);
    let origin = function[function[block].insts[0]].origin;
    let rest = std::mem::take(&mut function[block].insts);
    let result = build(&mut Builder { pool, function, block, origin });
    (std::mem::replace(&mut function[block].insts, rest), result)
}
