//! A constant has at most 65,532 members, so a variable holds a longer array in pieces of the same layout.
//!
//! Nothing else needs to know: each use casts the variable's address to the type that it wants.

use spvd_ir::{Compound, ConstantKind, Pool, Type, Value};

use crate::Code;

const MAX_LENGTH: u64 = Code::MAX_INSTRUCTION as u64 - 3;
const PIECE: u64 = 1 << 15;

fn is_long(pool: &Pool, ty: Type) -> bool {
    matches!(pool.compound(ty), Some(&Compound::Array { length, .. }) if length > MAX_LENGTH)
}

/// A long array becomes a struct of its whole pieces and, if there is one, the rest.
pub(super) fn split_type(pool: &Pool, ty: Type) -> Type {
    match pool.compound(ty) {
        _ if !pool.contains(ty, &|ty| is_long(pool, ty)) => ty,
        Some(&Compound::Array { element, length }) if length > MAX_LENGTH => {
            let element = split_type(pool, element);
            let pieces = pool.array(pool.array(element, PIECE), length / PIECE);
            let rest = (length % PIECE != 0).then(|| pool.array(element, length % PIECE));
            pool.structure([pieces].into_iter().chain(rest).collect::<Vec<_>>(), false)
        }
        Some(&Compound::Array { element, length }) => pool.array(split_type(pool, element), length),
        Some(Compound::Struct { fields, packed }) => {
            pool.structure(fields.iter().map(|&field| split_type(pool, field)).collect::<Vec<_>>(), *packed)
        }
        _ => ty,
    }
}

pub(super) fn split_constant(pool: &Pool, value: Value) -> Value {
    let whole = pool.constant_type(value);
    let ty = split_type(pool, whole);
    let members = match pool.constant_kind(value) {
        _ if ty == whole => return value,
        Some(ConstantKind::Aggregate(members)) => members,
        _ => return Value::Zero(ty),
    };
    let members: Vec<Value> = members.iter().map(|&member| split_constant(pool, member)).collect();
    if !is_long(pool, whole) {
        return pool.aggregate(ty, members);
    }
    let array =
        |members: &[Value]| pool.aggregate(pool.array(pool.constant_type(members[0]), members.len() as u64), members);
    let (pieces, rest) = members.as_chunks::<{ PIECE as usize }>();
    let pieces: Vec<Value> = pieces.iter().map(|piece| array(piece)).collect();
    pool.aggregate(ty, [array(&pieces)].into_iter().chain((!rest.is_empty()).then(|| array(rest))).collect::<Vec<_>>())
}
