//! Settles each floating-point operation's fast-math flags, and what those that lack some need of a Vulkan device.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{
    BinaryOp, CastOp, Flags, FloatKind, Function, Header, Inst, InstId, Intrinsic, Op, Pool, Program, Symbol, Type,
};

use crate::{Api, Dialect, Target};

/// The attribute of a function whose source language leaves precision and special values to the device.
const DEVICE_FLOATS: &str = "spvd.device-floats";

/// What a Vulkan driver assumes of every operation, rearranging aside.
const DEVICE_FLAGS: Flags = Flags::ORDINARY_VALUES.union(Flags::ARCP).union(Flags::AFN);

/// Something that Vulkan promises only to an entry point that asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatControl {
    /// NaNs, infinities and the signs of zeros.
    SpecialValues,
    RoundToNearest,
}

fn is_arithmetic(inst: &Inst) -> bool {
    matches!(inst.op, Op::Binary(op) if op.is_float())
}

/// Whether the result depends on how the device treats floats.
fn computes_with_floats(inst: &Inst) -> bool {
    match inst.op {
        Op::FNeg | Op::FCmp(_) | Op::Constrained(_) => true,
        Op::Cast(op) => op.is_float(),
        Op::Intrinsic(intrinsic) => intrinsic.is_float_arithmetic() || inst.ty.is_float() && is_matrix_product(inst),
        // Its uses must agree on whether it is a NaN.
        Op::Freeze => inst.ty.is_float(),
        Op::AtomicRmw(op, _) => op.is_float(),
        _ => is_arithmetic(inst),
    }
}

fn takes_flags(inst: &Inst) -> bool {
    !matches!(inst.op, Op::Freeze | Op::Cast(CastOp::FpToSi | CastOp::FpToUi | CastOp::SiToFp | CastOp::UiToFp))
}

fn is_matrix_product(inst: &Inst) -> bool {
    inst.op == Op::Intrinsic(Intrinsic::MatrixMultiply)
}

/// How a function of the source was compiled.
enum Mode {
    Strict,
    FastMath,
    /// It has the attribute [`DEVICE_FLOATS`].
    DeviceFloats,
}

/// The operations that came from one function of the source.
#[derive(Default)]
struct Operations {
    /// The flags that any has.
    flags: Flags,
    has_arithmetic: bool,
    /// Whether one lacks the flags that Clang would have given it.
    has_strict_operation: bool,
}

impl Operations {
    /// Clang leaves flags off some conversions and calls, and its optimiser drops others. A function that it compiled
    /// with fast math, as it does HLSL, shows that by its attribute and by the flags that are left.
    fn mode(&self, header: &Header) -> Mode {
        if header.attribute(DEVICE_FLOATS).is_some() {
            return Mode::DeviceFloats;
        }
        let looks_fast =
            self.flags.contains(Flags::NNAN | Flags::NINF) || self.flags.is_empty() && !self.has_arithmetic;
        let was_fast = match header.attribute("no-signed-zeros-fp-math") {
            Some("true") => true,
            // It is so once a function without the attribute, such as a constructor of Clang's own, is inlined.
            Some("false") => !self.has_strict_operation,
            _ => false,
        };
        if looks_fast && was_fast { Mode::FastMath } else { Mode::Strict }
    }
}

/// `(x + big) - big`, which is how code for a CPU rounds. A driver that may rearrange it would give `x`.
fn rounding_pair(function: &Function, (second, inst): (InstId, &Inst)) -> Option<[InstId; 2]> {
    let first = inst.args.first()?.as_inst().filter(|&first| function[first].op == Op::Binary(BinaryOp::FAdd))?;
    let is_undone = match inst.op {
        Op::Binary(BinaryOp::FSub) => function[first].args.contains(&inst.args[1]),
        // LLVM subtracts a constant by adding its negation.
        Op::Binary(BinaryOp::FAdd) => inst.args[1].is_constant() && function[first].args[1].is_constant(),
        _ => false,
    };
    is_undone.then_some([first, second])
}

/// Adds the flags that the options imply, or the function that an operation came from.
pub(crate) fn complete_flags(program: &dyn Program, target: &Target, function: &mut Cow<Function>) {
    if !target.fast_math && target.api != Api::Vulkan {
        return;
    }
    let mut operations = Vec::with_capacity(function.insts.len());
    operations.extend(function.placed().filter(|(_, inst)| computes_with_floats(inst)));
    let runs = || operations.chunk_by(|(_, first), (_, second)| first.origin.function == second.origin.function);
    let mut sources = FxHashMap::<Symbol, Operations>::default();
    for run in runs().filter(|_| !target.fast_math) {
        let source = sources.entry(run[0].1.origin.function).or_default();
        for (_, inst) in run {
            source.flags |= inst.flags & Flags::FAST;
            source.has_arithmetic |= is_arithmetic(inst);
            source.has_strict_operation |= takes_flags(inst) && !inst.flags.intersects(Flags::FAST);
        }
    }
    let modes: FxHashMap<Symbol, Mode> =
        sources.iter().map(|(&symbol, source)| (symbol, source.mode(program.header(symbol)))).collect();

    let is_host_code = target.fast_math && target.dialect == Dialect::Host;
    let pairs = operations.iter().take_while(|_| is_host_code).filter_map(|&it| rounding_pair(function, it));
    let rounding: FxHashSet<InstId> = pairs.flatten().collect();
    let implied = |mode: Option<&Mode>, id: InstId, inst: &Inst| match mode {
        _ if rounding.contains(&id) => DEVICE_FLAGS,
        _ if target.fast_math => Flags::FAST,
        None | Some(Mode::Strict) => Flags::empty(),
        _ if !inst.flags.intersects(Flags::FAST) && !is_arithmetic(inst) => Flags::FAST,
        // Such a language leaves rearranging to the driver too, though it keeps LLVM's optimiser from it.
        Some(Mode::DeviceFloats) if inst.flags.contains(Flags::CONTRACT) => Flags::FAST,
        // The lack of these flags is meant: it is what HLSL's `precise` comes to.
        _ => DEVICE_FLAGS,
    };
    let mut changes = Vec::new();
    for run in runs() {
        let mode = modes.get(&run[0].1.origin.function);
        let change =
            |&(id, inst): &(_, &Inst)| Some((id, implied(mode, id, inst))).filter(|it| !inst.flags.contains(it.1));
        changes.extend(run.iter().filter_map(change));
    }
    for (id, flags) in changes {
        function.to_mut()[id].flags |= flags;
    }
}

pub(crate) fn float_controls(pool: &Pool, function: &Function) -> Vec<(FloatControl, u16)> {
    let mut controls = Vec::new();
    for (_, inst) in function.placed().filter(|(_, inst)| computes_with_floats(inst)) {
        let is_exact = matches!(inst.op, Op::FNeg | Op::FCmp(_) | Op::Freeze | Op::Cast(CastOp::FpExt));
        let rounds = inst.ty.is_float() && !is_exact && !inst.flags.intersects(Flags::AFN | Flags::REASSOC);
        let needed = [
            (!inst.flags.contains(Flags::ORDINARY_VALUES)).then_some(FloatControl::SpecialValues),
            rounds.then_some(FloatControl::RoundToNearest),
        ];
        if needed == [None, None] {
            continue;
        }
        // Functions of narrow floats are computed in 32 bits.
        let inner = matches!(inst.op, Op::Intrinsic(_) | Op::Constrained(_)).then_some(Type::F32);
        let types = inst.args.iter().map(|&arg| function.type_of(pool, arg)).chain([inst.ty]).chain(inner);
        for bits in types.filter_map(width_on_device) {
            for control in needed.into_iter().flatten() {
                if !controls.contains(&(control, bits)) {
                    controls.push((control, bits));
                }
            }
        }
    }
    controls
}

fn width_on_device(ty: Type) -> Option<u16> {
    match ty.lane() {
        Type::Float(FloatKind::BFloat) => Some(32),
        Type::Float(kind) => Some(kind.bits()),
        _ => None,
    }
}
