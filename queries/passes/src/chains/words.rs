//! Scalars as 32-bit words, the common currency of punned accesses. No type is used that the scalar does not need.

use spvd_ir::{BinaryOp, Builder, CastOp, IntPredicate, Type, Value};

/// The words of a scalar, lowest first. One that is narrower than a word is zero-extended.
pub(crate) fn to_words(b: &mut Builder, value: Value) -> Vec<Value> {
    let ty = b.type_of(value);
    let word = match (ty, ty.lane_bits()) {
        (Type::BOOL, _) => b.select(value, Value::i32(1), Value::i32(0)),
        (Type::Int(_), ..=32) => b.resize(value, Type::I32, false),
        (Type::Float(_), 16) => {
            let pair = b.construct(ty.repeated(2), [value, Value::zero(ty)]);
            b.bitcast(pair, Type::I32)
        }
        (_, 32) => b.bitcast(value, Type::I32),
        (_, bits) if bits.is_multiple_of(32) => {
            let words = b.bitcast(value, Type::I32.repeated(bits / 32));
            return b.members(words);
        }
        (_, bits) => {
            let integer = b.bitcast(value, Type::Int(bits));
            let shifted = (0..bits).step_by(32).map(|shift| {
                let low = b.binary_with(BinaryOp::LShr, integer, shift.into());
                b.resize(low, Type::I32, false)
            });
            return shifted.collect();
        }
    };
    vec![word]
}

/// The scalar in the low bits of `words`.
pub(crate) fn from_words(b: &mut Builder, words: &[Value], ty: Type) -> Value {
    match (ty, ty.lane_bits()) {
        (Type::BOOL, _) => {
            let bit = b.and(words[0], Value::i32(1));
            b.icmp(IntPredicate::Ne, bit, Value::i32(0))
        }
        (Type::Int(_), ..=32) => b.resize(words[0], ty, false),
        (Type::Float(_), 16) => {
            let pair = b.bitcast(words[0], ty.repeated(2));
            b.extract(pair, 0)
        }
        (_, 32) => b.bitcast(words[0], ty),
        (_, bits) if bits.is_multiple_of(32) => {
            let words = b.construct(Type::I32.repeated(bits / 32), words.iter().copied());
            b.bitcast(words, ty)
        }
        (_, bits) => {
            let integer = words.iter().zip((0..).step_by(32)).fold(Value::Int(bits, 0), |integer, (&word, shift)| {
                let wide = b.cast(CastOp::ZExt, word, Type::Int(bits));
                let placed = b.binary_with(BinaryOp::Shl, wide, shift);
                b.or(integer, placed)
            });
            b.bitcast(integer, ty)
        }
    }
}

/// A word whose low `bytes` bytes are all ones.
pub(crate) fn mask(bytes: u64) -> Value {
    Value::i32(u32::MAX >> (32 - 8 * bytes))
}
