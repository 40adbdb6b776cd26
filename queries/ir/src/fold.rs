//! Constant folding and the identities that keep generated code short. Floats are never computed with.

use crate::{BinaryOp, Builder, CastOp, ConstantKind, Inst, IntPredicate, Op, Type, Value};

impl Builder<'_> {
    /// The constant or existing value that `inst` computes, if that is plain to see.
    pub fn fold(&self, inst: &Inst) -> Option<Value> {
        match (inst.op, &inst.args[..]) {
            (Op::Binary(op), &[left, right]) => fold_binary(op, left, right),
            (Op::ICmp(predicate), &[left, right]) => fold_comparison(predicate, left, right),
            (Op::Cast(op), &[value]) => self.fold_cast(op, value, inst.ty),
            (Op::Select, &[Value::TRUE, chosen, _] | &[Value::FALSE, _, chosen]) => Some(chosen),
            (Op::Select, &[_, if_true, if_false]) => (if_true == if_false).then_some(if_true),
            (Op::Extract(index), &[composite]) => self.known_member(composite, index),
            (Op::Construct, members) => self.fold_construct(inst.ty, members),
            (Op::Gep(_), [base, indices @ ..]) => {
                (indices.iter().all(|index| index.is_zero()) && !inst.ty.is_vector()).then_some(*base)
            }
            _ => None,
        }
    }

    fn fold_cast(&self, op: CastOp, value: Value, ty: Type) -> Option<Value> {
        if self.type_of(value) == ty {
            return Some(value);
        }
        match (op, value, ty) {
            (CastOp::Trunc | CastOp::Bitcast, Value::Undef(_), _) => Some(Value::Undef(ty)),
            (CastOp::Trunc | CastOp::ZExt, Value::Int(_, bits), Type::Int(width)) => Some(Value::int(width, bits)),
            (CastOp::SExt, Value::Int(..), Type::Int(width @ ..=64)) => {
                Some(Value::int(width, value.as_signed()? as u64))
            }
            (CastOp::Bitcast, Value::Int(_, bits), Type::Float(kind)) => Some(Value::Float(kind, bits)),
            (CastOp::Bitcast, Value::Float(_, bits), Type::Int(width @ ..=64)) => Some(Value::Int(width, bits)),
            (CastOp::Bitcast, ..) if value.is_zero() => Some(Value::zero(ty)),
            _ => {
                let inner = self.function.definition(value)?;
                let undoes = matches!(
                    (inner.op, op),
                    (Op::Cast(CastOp::Bitcast), CastOp::Bitcast)
                        | (Op::Cast(CastOp::ZExt | CastOp::SExt), CastOp::Trunc)
                );
                (undoes && self.type_of(inner.args[0]) == ty).then(|| inner.args[0])
            }
        }
    }

    fn known_member(&self, mut composite: Value, index: u32) -> Option<Value> {
        // A bound on the walk keeps long chains of inserts linear.
        for _ in 0..64 {
            let Some(inst) = self.function.definition(composite) else {
                return self.pool.constant_member(composite, index.into());
            };
            match inst.op {
                Op::Construct => return inst.args.get(index as usize).copied(),
                Op::Insert(inserted) if inserted == index => return Some(inst.args[1]),
                Op::Insert(_) => composite = inst.args[0],
                _ => break,
            }
        }
        None
    }

    fn fold_construct(&self, ty: Type, members: &[Value]) -> Option<Value> {
        let is_plain_constant = |&member: &Value| match member {
            Value::Global(..) => false,
            _ => member.is_constant() && !matches!(self.pool.constant_kind(member), Some(ConstantKind::Literal { .. })),
        };
        if members.iter().all(is_plain_constant) {
            return Some(self.pool.aggregate(ty, members));
        }
        let whole = *self.function.definition(members[0])?.args.first()?;
        let is_member = |(member, index)| {
            self.function.definition(member).is_some_and(|inst| inst.op == Op::Extract(index) && inst.args[0] == whole)
        };
        (members.iter().copied().zip(0..).all(is_member) && self.type_of(whole) == ty).then_some(whole)
    }
}

fn fold_binary(op: BinaryOp, left: Value, right: Value) -> Option<Value> {
    use BinaryOp::*;
    if let (Value::Int(width @ ..=64, a), Value::Int(_, b)) = (left, right) {
        let (signed_a, signed_b) = (left.as_signed()?, right.as_signed()?);
        let shift = (b < width.into()).then_some(b);
        let bits = match op {
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Mul => a.wrapping_mul(b),
            UDiv => a.checked_div(b)?,
            URem => a.checked_rem(b)?,
            SDiv => signed_a.checked_div(signed_b)? as u64,
            SRem => signed_a.checked_rem(signed_b)? as u64,
            Shl => a << shift?,
            LShr => a >> shift?,
            AShr => (signed_a >> shift?) as u64,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            FAdd | FSub | FMul | FDiv | FRem => return None,
        };
        return Some(Value::int(width, bits));
    }
    match op {
        Add | Sub | Or | Xor | Shl | LShr | AShr if right.is_zero() => Some(left),
        Add | Or | Xor if left.is_zero() => Some(right),
        Mul | And if right.is_zero() => Some(right),
        Mul | And | Shl | LShr | AShr if left.is_zero() => Some(left),
        Mul | UDiv if right.as_unsigned() == Some(1) => Some(left),
        And if right.as_signed() == Some(-1) => Some(left),
        And if left.as_signed() == Some(-1) => Some(right),
        _ => None,
    }
}

fn fold_comparison(predicate: IntPredicate, left: Value, right: Value) -> Option<Value> {
    use IntPredicate::*;
    let order = match predicate.is_signed() {
        _ if matches!((left, right), (Value::Zero(Type::Ptr(_)), Value::Zero(_))) => std::cmp::Ordering::Equal,
        true => left.as_signed()?.cmp(&right.as_signed()?),
        false => left.as_unsigned()?.cmp(&right.as_unsigned()?),
    };
    let holds = match predicate {
        Eq => order.is_eq(),
        Ne => order.is_ne(),
        Ugt | Sgt => order.is_gt(),
        Uge | Sge => order.is_ge(),
        Ult | Slt => order.is_lt(),
        Ule | Sle => order.is_le(),
    };
    Some(Value::Int(1, holds.into()))
}
