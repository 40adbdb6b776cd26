//! Computes with 32-bit words where a CPU's code has integers of 8, 16 or 64 bits, each of which needs a capability.
//!
//! Every such value becomes a low and a high word, with zeros above its own bits. That is exact, and a high word that is
//! always zero or never read goes away. An instruction with no form on words gets real integers, and needs the capability.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spvd_ir::{
    BinaryOp::{self, *},
    Builder, CastOp, FloatPredicate, Function, Inst, InstId, IntPredicate, Intrinsic, Op, Pool, Refusal, Rewrite, Step,
    Type, Value, rewrite,
};

use super::magnitude::Magnitudes;
use crate::expansion::{check_growth, do_while, emit_like, multiply_high};

/// The low word and the high one.
type Pair = [Value; 2];

const ZERO: Value = Value::Int(32, 0);
const WORDS: Type = Type::Vector(spvd_ir::Scalar::Int(32), 2);

fn is_narrowed(ty: Type) -> bool {
    matches!(ty, Type::I8 | Type::I16 | Type::I64)
}

/// Whether the function's 8- and 16-bit integers are only an optimiser's way to compute, which nothing outside it sees.
/// One that has 64-bit integers too means them.
pub(crate) fn has_only_local_narrow_integers(pool: &Pool, function: &Function) -> bool {
    let is_small = |ty: Type| matches!(ty, Type::I8 | Type::I16);
    let has_small_constant = |inst: &Inst| inst.args.iter().any(|arg| matches!(arg, Value::Int(8 | 16, _)));
    let has_small = function.params.iter().copied().any(is_small)
        || function.insts.iter().any(|inst| is_small(inst.ty) || has_small_constant(inst));
    if !has_small {
        return false;
    }
    let has_type = |inst: &Inst, test: fn(Type) -> bool| {
        test(inst.ty) || inst.args.iter().any(|&arg| test(function.type_of(pool, arg)))
    };
    let mut users = function.placed().map(|(_, inst)| inst).filter(|inst| has_type(inst, is_narrowed)).peekable();
    let is_local = |inst: &Inst| {
        let is_arithmetic = match inst.op {
            Op::Intrinsic(intrinsic) => intrinsic == Intrinsic::Abs || intrinsic.find_in(&EXTREMES).is_some(),
            op => op.is_pure() && op != Op::Cast(CastOp::Bitcast) || matches!(op, Op::Switch | Op::DebugValue { .. }),
        };
        is_arithmetic && !has_type(inst, |ty| ty == Type::I64)
    };
    users.peek().is_some() && users.all(is_local)
}

pub(crate) fn narrow_integers(pool: &Pool, function: &mut Cow<Function>) -> Result<(), Refusal> {
    if function.placed().any(|(_, inst)| inst.ty.lane() == Type::I64) {
        unwrap_wide_integers(pool, function.to_mut())?;
    }
    let touches = |function: &Function, inst: &Inst| {
        is_narrowed(inst.ty) || inst.args.iter().any(|&arg| is_narrowed(function.type_of(pool, arg)))
    };
    if !function.placed().any(|(_, inst)| touches(function, inst)) || function.params.iter().copied().any(is_narrowed) {
        return Ok(());
    }
    let function = function.to_mut();
    let magnitudes = Magnitudes::new(pool, function);
    let mut narrower = Narrower { pairs: FxHashMap::default(), pending: FxHashMap::default() };
    rewrite(pool, function, |b, Step { id, inst }| {
        if !touches(b.function, inst) {
            return Ok(Rewrite::Keep);
        }
        check_growth(b)?;
        if !is_narrowed(inst.ty) {
            return Ok(narrower.consume(b, inst).map_or(Rewrite::Remove, Rewrite::Replace));
        }
        let has_high = inst.ty == Type::I64 && !magnitudes.fits_word(*id);
        let [low, high] = narrower.produce(b, inst, has_high)?;
        narrower.pairs.insert(*id, [low, if has_high { high } else { ZERO }]);
        Ok(Rewrite::Remove)
    })?;
    function.map_args(|arg| narrower.pending.get(&arg).map_or(arg, |&(value, half)| narrower.pair(value)[half]));
    function.remove_unused(|inst| inst.op.is_pure());
    Ok(())
}

/// Takes them out of the structs that checked arithmetic gives, and out of the vectors in which SSE masks floats.
fn unwrap_wide_integers(pool: &Pool, function: &mut Function) -> Result<(), Refusal> {
    const MASK: Type = Type::Vector(spvd_ir::Scalar::Int(64), 2);
    const LANES: Type = Type::Vector(spvd_ir::Scalar::Int(32), 4);
    let recast = |b: &mut Builder, value: Value, ty: Type| {
        let source = match b.function.definition(value) {
            Some(cast) if cast.op == Op::Cast(CastOp::Bitcast) => cast.args[0],
            None if value.is_constant() => {
                let halves = |member: Value| [0, 32].map(|by| Value::int(32, member.as_unsigned().unwrap_or(0) >> by));
                let members = b.members(value);
                b.construct(LANES, members.into_iter().flat_map(halves))
            }
            _ => value,
        };
        b.bitcast(source, ty)
    };
    rewrite(pool, function, |b, Step { inst, .. }| {
        let value = match (inst.op, &inst.args[..]) {
            (Op::Extract(_), _) => b.fold(inst),
            (Op::Binary(op @ (And | Or | Xor)), &[left, right]) if inst.ty == MASK => {
                let (left, right) = (recast(b, left, LANES), recast(b, right, LANES));
                let result = b.binary(op, left, right);
                Some(b.bitcast(result, MASK))
            }
            (Op::Cast(CastOp::Bitcast), &[value]) if b.type_of(value) == MASK => Some(recast(b, value, inst.ty)),
            _ => None,
        };
        Ok::<_, Refusal>(value.map_or(Rewrite::Keep, Rewrite::Replace))
    })?;
    function.remove_unused(|inst| inst.op.is_pure());
    Ok(())
}

struct Narrower {
    pairs: FxHashMap<InstId, Pair>,
    /// What stands in a phi for a half of a value that may not have been visited yet.
    pending: FxHashMap<Value, (Value, usize)>,
}

impl Narrower {
    fn pair(&self, value: Value) -> Pair {
        match value {
            Value::Inst(id) => self.pairs[&id],
            Value::Int(_, bits) => [bits, bits >> 32].map(|half| Value::int(32, half)),
            _ => [ZERO; 2],
        }
    }

    /// With the sign in all the bits above its own, if `signed`.
    fn extended(&self, b: &mut Builder, value: Value, signed: bool) -> Pair {
        let ([low, high], bits) = (self.pair(value), b.type_of(value).lane_bits());
        if !signed || bits == 64 {
            return [low, high];
        }
        let raised = b.binary_with(Shl, low, (32 - bits).into());
        [b.binary_with(AShr, raised, (32 - bits).into()), b.binary_with(AShr, raised, 31)]
    }

    /// `inst` as it is, on real integers.
    fn unchanged(&self, b: &mut Builder, inst: &Inst) -> Value {
        let real = |&arg: &Value| match b.type_of(arg) {
            _ if arg.as_inst().is_none() => arg,
            Type::I64 => {
                let words = b.construct(WORDS, self.pair(arg));
                b.bitcast(words, Type::I64)
            }
            ty @ (Type::I8 | Type::I16) => b.resize(self.pair(arg)[0], ty, false),
            _ => arg,
        };
        let args = inst.args.iter().map(real).collect();
        b.push(Inst { args, ..inst.clone() })
    }

    /// An instruction that gives an integer of one of these widths.
    fn produce(&mut self, b: &mut Builder, inst: &Inst, has_high: bool) -> Result<Pair, Refusal> {
        let (bits, from) = (inst.ty.lane_bits(), inst.args.first().map_or(Type::Void, |&arg| b.type_of(arg)));
        let [low, high] = match (inst.op, &inst.args[..]) {
            (Op::Phi, _) => return Ok([self.phi(b, inst, 0), if has_high { self.phi(b, inst, 1) } else { ZERO }]),
            (Op::Select, &[condition, if_true, if_false]) => {
                return Ok(select(b, condition, self.pair(if_true), self.pair(if_false)));
            }
            (Op::Freeze, &[value]) => self
                .pair(value)
                .map(|word| if word.is_constant() { word } else { b.emit(Op::Freeze, Type::I32, [word]) }),
            (Op::Binary(op), &[left, right]) if bits < 64 => {
                let (left, right) = (
                    self.extended(b, left, matches!(op, SDiv | SRem | AShr)),
                    self.extended(b, right, matches!(op, SDiv | SRem)),
                );
                let result = b.binary(op, left[0], right[0]);
                if matches!(op, And | Or | Xor | LShr | UDiv | URem) {
                    return Ok([result, ZERO]);
                }
                [result, ZERO]
            }
            (Op::Binary(op), &[left, right]) => binary(b, op, self.pair(left), self.pair(right))?,
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), &[value]) => match from {
                _ if is_narrowed(from) => self.extended(b, value, op == CastOp::SExt),
                Type::BOOL => {
                    let word = b.select(value, Value::i32(if op == CastOp::SExt { u32::MAX } else { 1 }), ZERO);
                    [word, if op == CastOp::SExt { word } else { ZERO }]
                }
                _ => [value, if op == CastOp::SExt { b.binary_with(AShr, value, 31) } else { ZERO }],
            },
            (Op::Cast(CastOp::Bitcast), &[value]) if bits == 64 => split(b, value),
            (Op::Cast(CastOp::FpToUi | CastOp::FpToSi), &[value]) if bits < 64 => {
                [emit_like(b, inst, Type::I32, [value]), ZERO]
            }
            (Op::Cast(op @ (CastOp::FpToUi | CastOp::FpToSi)), &[value]) if from != Type::F16 => {
                from_float(b, value, op == CastOp::FpToSi)
            }
            (Op::Intrinsic(intrinsic), &[left, right]) if let Some(predicate) = intrinsic.find_in(&EXTREMES) => {
                let is_left = self.compare(b, predicate, left, right);
                return Ok(select(b, is_left, self.pair(left), self.pair(right)));
            }
            (Op::Intrinsic(Intrinsic::Abs), &[value, ..]) => {
                let value = self.extended(b, value, true);
                let is_negative = b.icmp(IntPredicate::Slt, value[1], ZERO);
                negate_if(b, is_negative, value)
            }
            _ => {
                let real = self.unchanged(b, inst);
                return Ok(if bits == 64 { split(b, real) } else { [b.resize(real, Type::I32, false), ZERO] });
            }
        };
        Ok([if bits < 64 { b.and(low, Value::i32((1 << bits) - 1)) } else { low }, high])
    }

    fn phi(&mut self, b: &mut Builder, phi: &Inst, half: usize) -> Value {
        let stand_in = |(value, from)| {
            let stand_in = Value::Inst(b.function.add_inst(Inst::new(Op::Freeze, Type::I32, [], phi.origin)));
            self.pending.insert(stand_in, (value, half));
            (stand_in, from)
        };
        let incoming: Vec<_> = phi.pairs().map(stand_in).collect();
        b.phi(Type::I32, incoming)
    }

    /// An instruction that only takes such integers. One that is for a debugger is dropped.
    fn consume(&self, b: &mut Builder, inst: &Inst) -> Option<Value> {
        let from = b.type_of(inst.args[0]);
        Some(match (inst.op, &inst.args[..]) {
            (Op::DebugValue { .. }, _) => return None,
            (Op::ICmp(predicate), &[left, right]) => self.compare(b, predicate, left, right),
            (Op::Cast(op @ (CastOp::Trunc | CastOp::ZExt | CastOp::SExt)), &[value]) if inst.ty == Type::I32 => {
                self.extended(b, value, op == CastOp::SExt)[0]
            }
            (Op::Cast(CastOp::Bitcast), &[value]) if from == Type::I64 => {
                let words = b.construct(WORDS, self.pair(value));
                b.bitcast(words, inst.ty)
            }
            (Op::Cast(op @ (CastOp::UiToFp | CastOp::SiToFp)), &[value])
                if from != Type::I64 || self.pair(value)[1] == ZERO =>
            {
                let [low, _] = self.extended(b, value, op == CastOp::SiToFp);
                let op = Op::Cast(if from == Type::I64 { CastOp::UiToFp } else { op });
                emit_like(b, &Inst { op, ..inst.clone() }, inst.ty, [low])
            }
            (Op::Cast(op @ (CastOp::UiToFp | CastOp::SiToFp)), &[value]) if inst.ty != Type::F16 => {
                to_float(b, self.pair(value), op == CastOp::SiToFp, inst.ty)
            }
            (Op::ExtractElement | Op::InsertElement, [others @ .., index]) if !is_narrowed(inst.ty.lane()) => {
                b.emit(inst.op, inst.ty, others.iter().copied().chain([self.pair(*index)[0]]))
            }
            (Op::Switch, _) => self.switch(b, inst),
            _ => self.unchanged(b, inst),
        })
    }

    fn switch(&self, b: &mut Builder, inst: &Inst) -> Value {
        let [low, high] = self.pair(inst.args[0]);
        let mut args = inst.args.clone();
        if inst.pairs().all(|(case, _)| case.as_unsigned().is_some_and(|case| case < u32::MAX.into())) {
            let fits = b.icmp(IntPredicate::Eq, high, ZERO);
            args[0] = b.select(fits, low, Value::i32(u32::MAX));
            args.iter_mut().skip(2).step_by(2).for_each(|case| *case = self.pair(*case)[0]);
        } else {
            // The cases are numbered instead.
            args[0] = ZERO;
            for (position, number) in (2..args.len()).step_by(2).zip(1..) {
                let is_it = self.compare(b, IntPredicate::Eq, inst.args[0], inst.args[position]);
                (args[0], args[position]) = (b.select(is_it, Value::i32(number), args[0]), Value::i32(number));
            }
        }
        b.push(Inst { args, ..inst.clone() })
    }

    fn compare(&self, b: &mut Builder, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let is_wide = b.type_of(left) == Type::I64;
        let [left, right] = [left, right].map(|side| self.extended(b, side, predicate.is_signed()));
        if is_wide { compare(b, predicate, left, right) } else { b.icmp(predicate, left[0], right[0]) }
    }
}

const EXTREMES: [(Intrinsic, IntPredicate); 4] = [
    (Intrinsic::UMin, IntPredicate::Ult),
    (Intrinsic::UMax, IntPredicate::Ugt),
    (Intrinsic::SMin, IntPredicate::Slt),
    (Intrinsic::SMax, IntPredicate::Sgt),
];

fn split(b: &mut Builder, value: Value) -> Pair {
    let words = b.bitcast(value, WORDS);
    [0, 1].map(|half| b.extract(words, half))
}

fn select(b: &mut Builder, condition: Value, if_true: Pair, if_false: Pair) -> Pair {
    [0, 1].map(|half| b.select(condition, if_true[half], if_false[half]))
}

fn as_word(b: &mut Builder, truth: Value) -> Value {
    b.select(truth, Value::i32(1), ZERO)
}

fn compare(b: &mut Builder, predicate: IntPredicate, left: Pair, right: Pair) -> Value {
    use IntPredicate::*;
    let unsigned = [(Sgt, Ugt), (Sge, Uge), (Slt, Ult), (Sle, Ule)].into_iter().find(|pair| pair.0 == predicate);
    let by_low = b.icmp(unsigned.map_or(predicate, |pair| pair.1), left[0], right[0]);
    let (by_high, is_tie) = (b.icmp(predicate, left[1], right[1]), b.icmp(Eq, left[1], right[1]));
    b.select(is_tie, by_low, by_high)
}

fn subtract(b: &mut Builder, left: Pair, right: Pair) -> Pair {
    let borrows = b.icmp(IntPredicate::Ult, left[0], right[0]);
    let (borrow, high) = (as_word(b, borrows), b.sub(left[1], right[1]));
    [b.sub(left[0], right[0]), b.sub(high, borrow)]
}

fn negate_if(b: &mut Builder, condition: Value, value: Pair) -> Pair {
    let negated = subtract(b, [ZERO; 2], value);
    select(b, condition, negated, value)
}

fn binary(b: &mut Builder, op: BinaryOp, left: Pair, right: Pair) -> Result<Pair, Refusal> {
    Ok(match op {
        Add => {
            let (low, high) = (b.add(left[0], right[0]), b.add(left[1], right[1]));
            let carries = if left[0] == ZERO || right[0] == ZERO {
                Value::FALSE
            } else {
                b.icmp(IntPredicate::Ult, low, left[0])
            };
            let carry = as_word(b, carries);
            [low, b.add(high, carry)]
        }
        Sub => subtract(b, left, right),
        Mul => {
            let parts = [multiply_high(b, left[0], right[0]), b.mul(left[0], right[1]), b.mul(left[1], right[0])];
            [b.mul(left[0], right[0]), parts.into_iter().fold(ZERO, |sum, part| b.add(sum, part))]
        }
        Shl | LShr | AShr => shift(b, op, left, right[0]),
        UDiv | URem => divide(b, op, left, right)?,
        SDiv | SRem => {
            let signs = [left, right].map(|side| b.icmp(IntPredicate::Slt, side[1], ZERO));
            let (left, right) = (negate_if(b, signs[0], left), negate_if(b, signs[1], right));
            let result = divide(b, if op == SDiv { UDiv } else { URem }, left, right)?;
            let is_negative = if op == SDiv { b.icmp(IntPredicate::Ne, signs[0], signs[1]) } else { signs[0] };
            negate_if(b, is_negative, result)
        }
        _ => [0, 1].map(|half| b.binary(op, left[half], right[half])),
    })
}

fn shift(b: &mut Builder, op: BinaryOp, [low, high]: Pair, amount: Value) -> Pair {
    // Bits leave the first word for the second.
    let (first, second, onward, back) = if op == Shl { (low, high, Shl, LShr) } else { (high, low, LShr, Shl) };
    let (within, whole) = (b.binary_with(And, amount, 31), b.binary_with(And, amount, 32));
    let rest = b.binary_with(Xor, within, 31);
    let crossing = match rest.as_unsigned() {
        Some(31) => ZERO,
        Some(rest) => b.binary_with(back, first, rest + 1),
        // In two steps, because a shift by 32 is undefined.
        None => {
            let step = b.binary_with(back, first, 1);
            b.binary(back, step, rest)
        }
    };
    let (first_moved, second_moved) = (b.binary(op, first, within), b.binary(onward, second, within));
    let (second_moved, fill) =
        (b.or(second_moved, crossing), if op == AShr { b.binary_with(AShr, high, 31) } else { ZERO });
    let is_far = b.icmp(IntPredicate::Ne, whole, ZERO);
    let [first, second] = select(b, is_far, [fill, first_moved], [first_moved, second_moved]);
    if op == Shl { [first, second] } else { [second, first] }
}

/// One instruction if both fit a word, and else long division.
fn divide(b: &mut Builder, op: BinaryOp, left: Pair, right: Pair) -> Result<Pair, Refusal> {
    let highs = b.or(left[1], right[1]);
    if highs == ZERO {
        return Ok([b.binary(op, left[0], right[0]), ZERO]);
    }
    let is_short = b.icmp(IntPredicate::Eq, highs, ZERO);
    let words = b.if_else(is_short, WORDS, |b, is_short| {
        let result =
            if is_short { [b.binary(op, left[0], right[0]), ZERO] } else { long_division(b, op, left, right)? };
        Ok::<_, Refusal>(b.construct(WORDS, result))
    })?;
    Ok(split(b, words))
}

/// The dividend's bits move up into the remainder, and the quotient's come in behind them.
fn long_division(b: &mut Builder, op: BinaryOp, left: Pair, right: Pair) -> Result<Pair, Refusal> {
    let start = [left[0], left[1], ZERO, ZERO, Value::i32(64)];
    let [low, high, rest_low, rest_high, _] = do_while(b, start, |b, [low, high, rest_low, rest_high, turns]| {
        let (top, overflows) = (b.binary_with(LShr, high, 31), b.icmp(IntPredicate::Slt, rest_high, ZERO));
        let [quotient, mut rest] = [[low, high], [rest_low, rest_high]].map(|it| shift(b, Shl, it, Value::i32(1)));
        rest[0] = b.or(rest[0], top);
        let reaches = compare(b, IntPredicate::Uge, rest, right);
        let (goes, reduced) = (b.select(overflows, Value::TRUE, reaches), subtract(b, rest, right));
        let (rest, digit, turns) = (select(b, goes, reduced, rest), as_word(b, goes), b.binary_with(Sub, turns, 1));
        Ok(([b.or(quotient[0], digit), quotient[1], rest[0], rest[1], turns], b.icmp(IntPredicate::Ne, turns, ZERO)))
    })?;
    Ok(if op == UDiv { [low, high] } else { [rest_low, rest_high] })
}

fn from_float(b: &mut Builder, value: Value, signed: bool) -> Pair {
    let ty = b.type_of(value);
    let size = b.intrinsic(Intrinsic::FAbs, ty, [value]);
    let scaled = b.binary(FMul, size, b.pool.float(ty, 2f64.powi(-32)));
    let upper = b.intrinsic(Intrinsic::Trunc, ty, [scaled]);
    let taken = b.binary(FMul, upper, b.pool.float(ty, 2f64.powi(32)));
    let lower = b.binary(FSub, size, taken);
    let words = [lower, upper].map(|part| b.cast(CastOp::FpToUi, part, Type::I32));
    let is_negative = if signed { b.fcmp(FloatPredicate::Olt, value, Value::zero(ty)) } else { Value::FALSE };
    negate_if(b, is_negative, words)
}

/// Rounds once: a double holds each word exactly, and for a float the bits that do not fit a word become one.
fn to_float(b: &mut Builder, value: Pair, signed: bool, ty: Type) -> Value {
    let is_negative = if signed { b.icmp(IntPredicate::Slt, value[1], ZERO) } else { Value::FALSE };
    let [low, high] = negate_if(b, is_negative, value);
    let size = if ty == Type::F64 {
        let [low, high] = [low, high].map(|word| b.cast(CastOp::UiToFp, word, ty));
        let high = b.binary(FMul, high, b.pool.float(ty, 2f64.powi(32)));
        b.binary(FAdd, high, low)
    } else {
        let top = b.intrinsic(Intrinsic::FirstBitUHigh, Type::I32, [high]);
        let excess = b.binary_with(Add, top, 1);
        let [kept, _] = shift(b, LShr, [low, high], excess);
        let [restored, _] = shift(b, Shl, [kept, ZERO], excess);
        let is_inexact = b.icmp(IntPredicate::Ne, restored, low);
        let (sticky, exponent) = (as_word(b, is_inexact), b.binary_with(Add, excess, 127));
        let (kept, scale) = (b.or(kept, sticky), b.binary_with(Shl, exponent, 23));
        let (kept, scale) = (b.cast(CastOp::UiToFp, kept, ty), b.bitcast(scale, ty));
        b.binary(FMul, kept, scale)
    };
    let negated = b.emit(Op::FNeg, ty, [size]);
    b.select(is_negative, negated, size)
}
