//! Reductions, rearrangements of lanes, and matrices, which are flat vectors in column-major order.

use spvd_ir::{BinaryOp, Builder, Inst, Intrinsic, Op, Pool, Refusal, Type, Value, refuse};

use super::Call;
use crate::expansion::{Built, build_lanes, check_growth};

/// An operation with the fast-math flags of the call that it is part of.
fn combine(b: &mut Builder, call: &Call, op: BinaryOp, left: Value, right: Value) -> Value {
    b.push(Inst { flags: call.inst.flags, ..Inst::new(Op::Binary(op), b.type_of(left), [left, right], b.origin) })
}

/// What each reduction does with two lanes.
pub(super) const REDUCTIONS: [(Intrinsic, Op); 15] = [
    (Intrinsic::ReduceAdd, Op::Binary(BinaryOp::Add)),
    (Intrinsic::ReduceMul, Op::Binary(BinaryOp::Mul)),
    (Intrinsic::ReduceAnd, Op::Binary(BinaryOp::And)),
    (Intrinsic::ReduceOr, Op::Binary(BinaryOp::Or)),
    (Intrinsic::ReduceXor, Op::Binary(BinaryOp::Xor)),
    (Intrinsic::ReduceFAdd, Op::Binary(BinaryOp::FAdd)),
    (Intrinsic::ReduceFMul, Op::Binary(BinaryOp::FMul)),
    (Intrinsic::ReduceSMin, Op::Intrinsic(Intrinsic::SMin)),
    (Intrinsic::ReduceSMax, Op::Intrinsic(Intrinsic::SMax)),
    (Intrinsic::ReduceUMin, Op::Intrinsic(Intrinsic::UMin)),
    (Intrinsic::ReduceUMax, Op::Intrinsic(Intrinsic::UMax)),
    (Intrinsic::ReduceFMin, Op::Intrinsic(Intrinsic::MinNum)),
    (Intrinsic::ReduceFMax, Op::Intrinsic(Intrinsic::MaxNum)),
    (Intrinsic::ReduceFMinimum, Op::Intrinsic(Intrinsic::Minimum)),
    (Intrinsic::ReduceFMaximum, Op::Intrinsic(Intrinsic::Maximum)),
];

/// Combines the lanes in order, which is right for floats too.
pub(super) fn reduce(b: &mut Builder, call: &Call) -> Built {
    let step = call.intrinsic.find_in(&REDUCTIONS);
    let lanes: Vec<Value> = call.inst.args.iter().flat_map(|&arg| b.members(arg)).collect();
    lanes[1..].iter().try_fold(lanes[0], |total, &lane| match step {
        Some(Op::Binary(op)) => Ok(combine(b, call, op, total, lane)),
        Some(Op::Intrinsic(intrinsic)) => call.other(b, intrinsic, call.inst.ty, [total, lane]),
        _ => unreachable!("`{}` is no reduction", call.intrinsic),
    })
}

/// A vector whose lanes `source` picks from those of all the call's vectors, put end to end.
fn pick(b: &mut Builder, call: &Call, ty: Type, source: impl Fn(u64) -> u64) -> Built {
    let vectors: Vec<Value> = call.inst.args.iter().copied().filter(|&arg| b.type_of(arg).is_vector()).collect();
    let lanes: Vec<Value> = vectors.into_iter().flat_map(|vector| b.members(vector)).collect();
    build_lanes(b, ty, |_, index| match lanes.get(source(index.into()) as usize) {
        Some(&lane) => Ok(lane),
        None => refuse!("`{}` reaches past the end of its vector", call.intrinsic),
    })
}

fn length(b: &Builder, call: &Call, position: usize) -> u64 {
    b.type_of(call.inst.args[position]).lanes().into()
}

pub(super) fn insert(b: &mut Builder, call: &Call) -> Built {
    let (outer, inner, start) = (length(b, call, 0), length(b, call, 1), call.constant(2));
    pick(b, call, call.inst.ty, |index| match index.checked_sub(start) {
        Some(within) if within < inner => outer + within,
        _ => index,
    })
}

pub(super) fn extract(b: &mut Builder, call: &Call) -> Built {
    pick(b, call, call.inst.ty, |index| index.saturating_add(call.constant(1)))
}

pub(super) fn reverse(b: &mut Builder, call: &Call) -> Built {
    let last = length(b, call, 0) - 1;
    pick(b, call, call.inst.ty, |index| last - index)
}

/// A negative offset, or one to the right, counts back from the end of the first vector.
pub(super) fn splice(b: &mut Builder, call: &Call) -> Built {
    let offset = call.inst.args[2].as_signed().expect("the signature was checked");
    let start = match offset {
        _ if call.intrinsic == Intrinsic::SpliceRight => length(b, call, 0).wrapping_sub(offset as u64),
        ..0 => length(b, call, 0).wrapping_add_signed(offset),
        _ => offset as u64,
    };
    pick(b, call, call.inst.ty, |index| index.saturating_add(start))
}

pub(super) fn interleave(b: &mut Builder, call: &Call) -> Built {
    let (count, each) = (call.inst.args.len() as u64, length(b, call, 0));
    if call.inst.args.iter().any(|&arg| b.type_of(arg) != b.type_of(call.inst.args[0])) {
        refuse!("`{}` takes vectors of one type", call.intrinsic);
    }
    pick(b, call, call.inst.ty, |index| index % count * each + index / count)
}

pub(super) fn deinterleave(b: &mut Builder, call: &Call) -> Built {
    let (whole, count) = (b.type_of(call.inst.args[0]), b.pool.member_count(call.inst.ty).unwrap_or(0).clamp(2, 8));
    let part = Type::Vector(whole.scalar().expect("the signature was checked"), whole.lanes() / count as u16);
    if call.inst.ty != b.pool.structure(vec![part; count as usize], false) {
        refuse!("`{}` must return vectors that share out the length", call.intrinsic);
    }
    let members = (0..count).map(|first| pick(b, call, part, |index| count * index + first));
    let members: Vec<Value> = members.collect::<Result<_, _>>()?;
    Ok(b.construct(call.inst.ty, members))
}

/// Adds a longer vector to a shorter one, which may take its lanes in any order.
pub(super) fn reduce_partly(b: &mut Builder, call: &Call) -> Built {
    let ([sums, addends], ty) = (call.args(), call.inst.ty);
    let (mut sums, plus) = (b.members(sums), if ty.is_float() { BinaryOp::FAdd } else { BinaryOp::Add });
    for (addend, lane) in b.members(addends).into_iter().zip((0..sums.len()).cycle()) {
        sums[lane] = combine(b, call, plus, sums[lane], addend);
    }
    build_lanes(b, ty, |_, lane| Ok(sums[lane as usize]))
}

pub(super) fn steps(b: &mut Builder, call: &Call) -> Built {
    build_lanes(b, call.inst.ty, |_, index| Ok(Value::int(call.inst.ty.lane_bits(), index.into())))
}

pub(super) fn check_matrix(pool: &Pool, ty: Type, rows: u64, columns: u64) -> Result<(), Refusal> {
    if rows.checked_mul(columns) != Some(ty.lanes().into()) || ty.is_ptr() {
        refuse!("`{}` is no matrix of {rows} rows and {columns} columns", pool.show(ty));
    }
    Ok(())
}

pub(super) fn transpose(b: &mut Builder, call: &Call) -> Built {
    let (rows, columns) = (call.constant(1), call.constant(2));
    check_matrix(b.pool, call.inst.ty, rows, columns)?;
    pick(b, call, call.inst.ty, |index| index % columns * rows + index / columns)
}

pub(super) fn multiply(b: &mut Builder, call: &Call) -> Built {
    let ([left, right], ty) = (call.args(), call.inst.ty);
    let [rows, inner, columns] = [2, 3, 4].map(|position| call.constant(position));
    check_matrix(b.pool, b.type_of(left), rows, inner)?;
    check_matrix(b.pool, b.type_of(right), inner, columns)?;
    check_matrix(b.pool, ty, rows, columns)?;
    let (times, plus) = if ty.is_float() { (BinaryOp::FMul, BinaryOp::FAdd) } else { (BinaryOp::Mul, BinaryOp::Add) };
    let (left, right, rows) = (b.members(left), b.members(right), rows as usize);

    // Each column of the product is a sum of the left columns, scaled. Whole columns keep the code short.
    let column_type = ty.repeated(rows as u16);
    let left: Vec<Value> = left
        .chunks(rows)
        .map(|lanes| if rows == 1 { lanes[0] } else { b.construct(column_type, lanes.to_vec()) })
        .collect();
    let mut product = Vec::new();
    for factors in right.chunks(inner as usize) {
        let mut sum = None;
        for (&column, &factor) in left.iter().zip(factors) {
            let factor = b.splat(column_type, factor);
            let term = combine(b, call, times, column, factor);
            sum = Some(sum.map_or(term, |sum| combine(b, call, plus, sum, term)));
        }
        product.extend(b.members(sum.expect("a matrix has a column")));
        check_growth(b)?;
    }
    Ok(b.construct(ty, product))
}
