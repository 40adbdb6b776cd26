//! Which 64-bit integers never need their upper half, as most of a CPU's indices and counters do not.

use rustc_hash::FxHashMap;
use spvd_ir::{
    BinaryOp::*, BlockId, CastOp, Cfg, Dominators, Flags, Function, Inst, InstId, IntPredicate, Intrinsic, Op, Pool,
    Type, Value,
};

/// For each instruction that gives an `i64`, how many of its low bits can be set.
pub(super) struct Magnitudes(Vec<u32>);

/// For a value: the blocks that are reached only if it is below another value, with that one.
type Limits = FxHashMap<Value, Vec<(BlockId, Value)>>;

impl Magnitudes {
    /// Starts from the best case, and raises each magnitude until all of them hold.
    pub fn new(pool: &Pool, function: &Function) -> Self {
        let cfg = Cfg::new(function);
        let (dominators, limits) = (Dominators::new(function, &cfg), limits(function, &cfg));
        let mut known = Self(vec![0; function.insts.len()]);
        let (mut changed, mut is_first) = (true, true);
        while std::mem::take(&mut changed) {
            for block in function.block_ids() {
                for &id in function[block].insts.iter().filter(|&&id| function[id].ty == Type::I64) {
                    let limits_of = |value| {
                        let all = limits.get(&value).into_iter().flatten();
                        all.filter(|limit| dominators.dominates(limit.0, block)).map(|limit| known.of(limit.1)).min()
                    };
                    let bits = known.compute(pool, function, &function[id], &limits_of).min(64);
                    if bits > known.0[id.index()] {
                        // A counter would otherwise gain one bit in each round.
                        let is_growing = !is_first && function[id].is_phi();
                        (known.0[id.index()], changed) =
                            (if is_growing { bits.next_multiple_of(32) } else { bits }, true);
                    }
                }
            }
            is_first = false;
        }
        known
    }

    pub fn fits_word(&self, id: InstId) -> bool {
        self.0[id.index()] <= 32
    }

    fn of(&self, value: Value) -> u32 {
        match value {
            Value::Inst(id) => self.0[id.index()],
            Value::Int(_, number) => u64::BITS - number.leading_zeros(),
            Value::Undef(_) => 0,
            _ => 64,
        }
    }

    /// `limit` gives the magnitude of something that a value is below where `inst` stands.
    fn compute(&self, pool: &Pool, function: &Function, inst: &Inst, limit: &dyn Fn(Value) -> Option<u32>) -> u32 {
        let of = |value| self.of(value).min(limit(value).unwrap_or(64));
        match (inst.op, &inst.args[..]) {
            (Op::Cast(CastOp::ZExt), &[value]) => function.type_of(pool, value).lane_bits().into(),
            (Op::Binary(Add), &[value, Value::Int(_, 1)]) if let Some(bits) = limit(value) => bits.min(of(value) + 1),
            (Op::Binary(Add), &[value, step]) if let Some(bound) = stepping_bound(function, value, step) => {
                of(value).max(of(bound))
            }
            (Op::Binary(Add), &[left, right]) => of(left).max(of(right)) + 1,
            (Op::Binary(Sub), &[left, _]) if inst.flags.contains(Flags::NUW) => of(left),
            (Op::Binary(Mul), &[left, right]) => of(left) + of(right),
            (Op::Binary(Shl), &[value, Value::Int(_, shift @ ..64)]) => of(value) + shift as u32,
            (Op::Binary(LShr), &[value, shift]) => {
                of(value).saturating_sub(shift.as_unsigned().unwrap_or(0).min(64) as u32)
            }
            (Op::Binary(UDiv), &[value, _]) | (Op::Freeze, &[value]) => of(value),
            (Op::Binary(And | URem) | Op::Intrinsic(Intrinsic::UMin), &[left, right]) => of(left).min(of(right)),
            (Op::Binary(Or | Xor) | Op::Intrinsic(Intrinsic::UMax), &[left, right])
            | (Op::Select, &[_, left, right]) => of(left).max(of(right)),
            // What limits a value in this block may be of the next turn's.
            (Op::Phi, _) => inst.pairs().map(|(value, _)| self.of(value)).max().unwrap_or(0),
            _ => 64,
        }
    }
}

/// `bound`, if `step` is 1 while `value` is below that and else 0.
fn stepping_bound(function: &Function, value: Value, step: Value) -> Option<Value> {
    let test = function.definition(function.definition(step).filter(|it| it.op == Op::Cast(CastOp::ZExt))?.args[0])?;
    (test.op == Op::ICmp(IntPredicate::Ult) && test.args[0] == value).then(|| test.args[1])
}

fn limits(function: &Function, cfg: &Cfg) -> Limits {
    let mut limits = Limits::default();
    for branch in function.block_ids().map(|block| &function[function.terminator(block)]) {
        let (Op::Branch, &[condition, Value::Block(if_true), Value::Block(if_false)]) = (branch.op, &branch.args[..])
        else {
            continue;
        };
        let Some(Inst { op: Op::ICmp(predicate), args, .. }) = function.definition(condition) else { continue };
        let (below, above, block) = match predicate {
            IntPredicate::Ult => (args[0], args[1], if_true),
            IntPredicate::Ugt => (args[1], args[0], if_true),
            IntPredicate::Uge => (args[0], args[1], if_false),
            IntPredicate::Ule => (args[1], args[0], if_false),
            _ => continue,
        };
        if if_true != if_false && cfg.predecessors(block).len() == 1 {
            limits.entry(below).or_default().push((block, above));
        }
    }
    limits
}
