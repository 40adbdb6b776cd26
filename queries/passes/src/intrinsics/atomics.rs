//! The atomic operations that SPIR-V lacks, as compare-exchange loops.

use spvd_ir::{
    Access, BinaryOp, Builder, CastOp, Function, Inst, IntPredicate, Intrinsic, Op, Ordering, Pool, Refusal, RmwOp,
    Type, Value, refuse,
};

use super::call;
use crate::{
    Api,
    expansion::{Built, do_while, zero_like},
    spir::root,
};

pub(super) fn is_missing(pool: &Pool, api: Api, function: &Function, inst: &Inst) -> bool {
    use RmwOp::*;
    match inst.op {
        _ if is_on_private_memory(pool, function, inst) => true,
        // A shader's float in memory cannot be exchanged as an integer, so it takes the extensions' float atomics.
        Op::AtomicRmw(FAdd | FMax | FMin, _) => api == Api::OpenCl,
        Op::AtomicRmw(Xchg | Add | Sub | And | Or | Xor | Max | Min | UMax | UMin, access)
        | Op::CmpXchg(access, _)
        | Op::Load(access)
        | Op::Store(access) => {
            access.is_atomic() && api == Api::OpenCl && matches!(bits(accessed(pool, function, inst)), 8 | 16)
        }
        Op::AtomicRmw(..) => true,
        _ => false,
    }
}

/// OpenCL leaves such an operation undefined, and Vulkan has none.
fn is_on_private_memory(pool: &Pool, function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::AtomicRmw(..) | Op::CmpXchg(..) => {}
        Op::Load(access) | Op::Store(access) if access.is_atomic() => {}
        _ => return false,
    }
    // A global of address space 0 is shared, but its address is never passed on as a private pointer.
    let root = root(function, inst.args[0]);
    match function.definition(root).map(|inst| inst.op) {
        Some(Op::Alloca(..)) => true,
        _ => matches!(root, Value::Param(_)) && function.type_of(pool, root) == Type::Ptr(0),
    }
}

/// Does an atomic operation by plain accesses: `access` loads when it is given no value, and else stores that.
pub(crate) fn unshared(
    b: &mut Builder,
    api: Api,
    inst: &Inst,
    mut access: impl FnMut(&mut Builder, Type, Option<Value>) -> Built,
) -> Built {
    let ty = accessed(b.pool, b.function, inst);
    match (inst.op, &inst.args[..]) {
        (Op::AtomicRmw(op, _), &[_, operand]) => {
            check_operand(b.pool, op, ty)?;
            let old = access(b, ty, None)?;
            let new = updated_value(b, api, op, old, operand)?;
            access(b, ty, Some(new)).map(|_| old)
        }
        (Op::CmpXchg(..), &[_, expected, new]) => {
            let old = access(b, ty, None)?;
            let is_expected = b.icmp(IntPredicate::Eq, old, expected);
            let new = b.select(is_expected, new, old);
            access(b, ty, Some(new))?;
            Ok(b.construct(inst.ty, [old, is_expected]))
        }
        _ => access(b, ty, inst.args.get(1).copied()),
    }
}

fn check_operand(pool: &Pool, op: RmwOp, ty: Type) -> Result<(), Refusal> {
    if op != RmwOp::Xchg && !(if op.is_float() { ty.is_float() } else { ty.is_int() }) {
        refuse!("`atomicrmw {}` is not supported on `{}`", op.keyword(), pool.show(ty));
    }
    Ok(())
}

fn accessed(pool: &Pool, function: &Function, inst: &Inst) -> Type {
    inst.args.get(1).map_or(inst.ty, |&value| function.type_of(pool, value))
}

fn bits(ty: Type) -> u32 {
    u32::from(ty.lane_bits()) * u32::from(ty.lanes())
}

pub(super) fn expand(b: &mut Builder, api: Api, inst: &Inst) -> Built {
    let ty = accessed(b.pool, b.function, inst);
    let cell = |b: &mut Builder, access| Cell::new(b, api, inst.args[0], ty, access);
    match inst.op {
        _ if is_on_private_memory(b.pool, b.function, inst) => unshared(b, api, inst, |b, ty, stored| {
            Ok(match stored {
                Some(value) => b.emit(Op::Store(Access::PLAIN), Type::Void, [inst.args[0], value]),
                None => b.load(ty, inst.args[0], Access::PLAIN),
            })
        }),
        Op::AtomicRmw(RmwOp::FSub, access) if api == Api::Vulkan => {
            let negated = b.emit(Op::FNeg, ty, [inst.args[1]]);
            Ok(b.emit(Op::AtomicRmw(RmwOp::FAdd, access), ty, [inst.args[0], negated]))
        }
        Op::AtomicRmw(op, access) => {
            check_operand(b.pool, op, ty)?;
            cell(b, access)?.update(b, |b, old| updated_value(b, api, op, old, inst.args[1]))
        }
        Op::Store(access) => cell(b, access)?.update(b, |_, _| Ok(inst.args[1])),
        Op::Load(access) => {
            let cell = cell(b, access)?;
            let word = b.load(cell.word, cell.pointer, cell.access);
            Ok(cell.extract(b, word))
        }
        Op::CmpXchg(access, on_failure) => {
            // A failure writes the old value back, so one exchange serves both outcomes and needs both orderings.
            let ordering = match on_failure {
                Ordering::Acquire if access.ordering != Ordering::SeqCst => Ordering::AcqRel,
                Ordering::SeqCst => Ordering::SeqCst,
                _ => access.ordering,
            };
            let is_expected = |b: &mut Builder, old| b.icmp(IntPredicate::Eq, old, inst.args[1]);
            let old = cell(b, Access { ordering, ..access })?.update(b, |b, old| {
                let expected = is_expected(b, old);
                Ok(b.select(expected, inst.args[2], old))
            })?;
            let members = [old, is_expected(b, old)];
            Ok(b.construct(inst.ty, members))
        }
        _ => unreachable!("{:?} is not atomic", inst.op),
    }
}

/// A value in memory, as part of a word that SPIR-V can exchange.
struct Cell {
    ty: Type,
    word: Type,
    /// The word's address.
    pointer: Value,
    /// How many bits of the word lie below the value.
    shift: Value,
    access: Access,
}

impl Cell {
    fn new(b: &mut Builder, api: Api, pointer: Value, ty: Type, access: Access) -> Result<Self, Refusal> {
        match bits(ty) {
            bits @ (32 | 64) => {
                let word = Type::Int(bits as u16);
                Ok(Self { ty, word, pointer, shift: Value::zero(word), access })
            }
            8 | 16 if api == Api::OpenCl => {
                let address = b.cast(CastOp::PtrToInt, pointer, Type::I32);
                let within = b.binary_with(BinaryOp::And, address, 3);
                let (back, shift) = (b.sub(Value::i32(0), within), b.binary_with(BinaryOp::Shl, within, 3));
                let pointer = b.offset(pointer, back);
                Ok(Self { ty, word: Type::I32, pointer, shift, access: Access { align: 4, ..access } })
            }
            _ => refuse!("SPIR-V has no atomic operations on `{}`", b.pool.show(ty)),
        }
    }

    fn int(&self) -> Type {
        Type::Int(bits(self.ty) as u16)
    }

    fn extract(&self, b: &mut Builder, word: Value) -> Value {
        let lowered = b.lshr(word, self.shift);
        let bits = b.resize(lowered, self.int(), false);
        b.bitcast(bits, self.ty)
    }

    fn insert(&self, b: &mut Builder, word: Value, value: Value) -> Value {
        let [place, value] = [b.pool.ones(self.int()), b.bitcast(value, self.int())].map(|bits| {
            let widened = b.resize(bits, self.word, false);
            b.shl(widened, self.shift)
        });
        let elsewhere = b.not(place);
        let neighbours = b.and(word, elsewhere);
        b.or(neighbours, value)
    }

    /// Replaces the value by what `change` makes of it, and gives the old one.
    fn update(&self, b: &mut Builder, change: impl FnOnce(&mut Builder, Value) -> Built) -> Built {
        let first = b.load(self.word, self.pointer, Access { ordering: Ordering::Monotonic, ..self.access });
        let [seen] = do_while(b, [first], |b, [expected]| {
            let old = self.extract(b, expected);
            let new = change(b, old)?;
            let (new, pair) = (self.insert(b, expected, new), b.pool.structure([self.word, Type::BOOL], false));
            let outcome = b.emit(Op::CmpXchg(self.access, Ordering::Monotonic), pair, [self.pointer, expected, new]);
            let (seen, exchanged) = (b.extract(outcome, 0), b.extract(outcome, 1));
            Ok(([seen], b.not(exchanged)))
        })?;
        Ok(self.extract(b, seen))
    }
}

const BY_INTRINSIC: [(RmwOp, Intrinsic); 11] = [
    (RmwOp::Max, Intrinsic::SMax),
    (RmwOp::Min, Intrinsic::SMin),
    (RmwOp::UMax, Intrinsic::UMax),
    (RmwOp::UMin, Intrinsic::UMin),
    (RmwOp::USubSat, Intrinsic::USubSat),
    (RmwOp::FMax, Intrinsic::MaxNum),
    (RmwOp::FMin, Intrinsic::MinNum),
    (RmwOp::FMaximum, Intrinsic::Maximum),
    (RmwOp::FMinimum, Intrinsic::Minimum),
    (RmwOp::FMaximumNum, Intrinsic::MaximumNum),
    (RmwOp::FMinimumNum, Intrinsic::MinimumNum),
];

/// The value that the operation leaves in memory.
pub(crate) fn updated_value(b: &mut Builder, api: Api, op: RmwOp, old: Value, operand: Value) -> Built {
    let ty = b.type_of(old);
    if let Some(&(_, intrinsic)) = BY_INTRINSIC.iter().find(|row| row.0 == op) {
        return call(b, api, intrinsic, ty, [old, operand]);
    }
    if let Some(op) = BinaryOp::from_keyword(op.keyword()) {
        return Ok(b.binary(op, old, operand));
    }
    Ok(match op {
        RmwOp::Xchg => operand,
        RmwOp::Nand => {
            let both = b.and(old, operand);
            b.not(both)
        }
        RmwOp::UIncWrap => {
            let (wraps, next) = (b.icmp(IntPredicate::Uge, old, operand), b.binary_with(BinaryOp::Add, old, 1));
            b.select(wraps, zero_like(b, old), next)
        }
        // Zero wraps around, and so exceeds the operand too.
        RmwOp::UDecWrap => {
            let previous = b.binary_with(BinaryOp::Sub, old, 1);
            call(b, api, Intrinsic::UMin, ty, [previous, operand])?
        }
        RmwOp::USubCond => {
            let (enough, difference) = (b.icmp(IntPredicate::Uge, old, operand), b.sub(old, operand));
            b.select(enough, difference, old)
        }
        _ => unreachable!("`{}` is an instruction or an intrinsic", op.keyword()),
    })
}
