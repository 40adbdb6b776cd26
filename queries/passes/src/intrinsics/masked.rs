//! Loads and stores that touch each lane by itself: masked ones, and matrices with a stride.

use spvd_ir::{Access, BinaryOp, Builder, Intrinsic, Op, Refusal, Type, Value, refuse};

use super::{Call, vectors::check_matrix};
use crate::expansion::{Built, NOTHING, alignment_at, argument_alignment, build_lanes};

/// Where the lanes lie.
struct Lanes {
    /// The first lane's address, or a vector of all addresses.
    base: Value,
    lane: Type,
    access: Access,
    /// Whether only the enabled lanes take up room.
    compressed: bool,
    next: Value,
}

impl Lanes {
    fn new(b: &Builder, call: &Call, vector: Type, position: usize) -> Result<Self, Refusal> {
        let (base, lane) = (call.inst.args[position], vector.lane());
        let lane_bits = if lane.is_ptr() { 32 } else { lane.lane_bits() };
        let compressed = matches!(call.intrinsic, Intrinsic::ExpandLoad | Intrinsic::CompressStore);
        let is_matrix = matches!(call.intrinsic, Intrinsic::MatrixLoad | Intrinsic::MatrixStore);
        let mut align = match call.inst.args[position + 1] {
            Value::Int(32, align) if !is_matrix => align as u32,
            _ => argument_alignment(b.pool, call.inst, position),
        };
        if !b.type_of(base).is_vector() {
            if lane_bits < 8 || !lane_bits.is_power_of_two() {
                refuse!("`{}` is not supported on lanes of type `{}`", call.intrinsic, b.pool.show(lane));
            }
            align = alignment_at(align, (lane_bits / 8).into());
        }
        Ok(Self { base, lane, access: Access::aligned(align), compressed, next: Value::i32(0) })
    }

    fn at(&self, b: &mut Builder, index: Value) -> Value {
        b.emit(Op::Gep(self.lane), b.type_of(self.base), [self.base, index])
    }

    /// Builds `touch` on the address of a lane, to run only if `mask` enables it. Lanes must come in order.
    fn guarded(
        &mut self,
        b: &mut Builder,
        mask: Value,
        index: u32,
        otherwise: Value,
        touch: impl Fn(&mut Builder, Value, Access) -> Value,
    ) -> Built {
        let enabled = b.extract(mask, index);
        let arm = |b: &mut Builder, taken: bool| {
            if !taken {
                return Ok::<_, Refusal>(otherwise);
            }
            let scattered = b.type_of(self.base).is_vector();
            let address = if scattered { b.extract(self.base, index) } else { self.at(b, self.next) };
            Ok(touch(b, address, self.access))
        };
        let result = match enabled.is_constant() {
            true => arm(b, enabled == Value::TRUE)?,
            false => b.if_else(enabled, b.type_of(otherwise), |b, taken| arm(b, taken))?,
        };
        let step = if self.compressed { b.resize(enabled, Type::I32, false) } else { Value::i32(1) };
        self.next = b.add(self.next, step);
        Ok(result)
    }
}

pub(super) fn load(b: &mut Builder, call: &Call) -> Built {
    let (&[mask, disabled], ty) = (call.inst.args.last_chunk().expect("the signature was checked"), call.inst.ty);
    let mut lanes = Lanes::new(b, call, ty, 0)?;
    build_lanes(b, ty, |b, index| {
        let otherwise = b.extract(disabled, index);
        lanes.guarded(b, mask, index, otherwise, |b, address, access| b.load(ty.lane(), address, access))
    })
}

pub(super) fn store(b: &mut Builder, call: &Call) -> Built {
    let ([vector], mask) = (call.args(), call.inst.args[call.inst.args.len() - 1]);
    let mut lanes = Lanes::new(b, call, b.type_of(vector), 1)?;
    for (value, index) in b.members(vector).into_iter().zip(0..) {
        lanes.guarded(b, mask, index, NOTHING, |b, address, access| {
            b.store(address, value, access);
            NOTHING
        })?;
    }
    Ok(NOTHING)
}

/// The address of each element of a matrix. The pointer's position is followed by stride, volatility, rows and columns.
fn matrix_addresses(b: &mut Builder, call: &Call, ty: Type, position: usize) -> Result<(Vec<Value>, Access), Refusal> {
    let [volatile, rows, columns] = [2, 3, 4].map(|further| call.constant(position + further));
    check_matrix(b.pool, ty, rows, columns)?;
    let lanes = Lanes::new(b, call, ty, position)?;
    let addresses = (0..rows * columns).map(|element| {
        let column = b.binary_with(BinaryOp::Mul, call.inst.args[position + 1], element / rows);
        let index = b.binary_with(BinaryOp::Add, column, element % rows);
        lanes.at(b, index)
    });
    Ok((addresses.collect(), Access { volatile: volatile != 0, ..lanes.access }))
}

pub(super) fn load_matrix(b: &mut Builder, call: &Call) -> Built {
    let ty = call.inst.ty;
    let (addresses, access) = matrix_addresses(b, call, ty, 0)?;
    build_lanes(b, ty, |b, index| Ok(b.load(ty.lane(), addresses[index as usize], access)))
}

pub(super) fn store_matrix(b: &mut Builder, call: &Call) -> Built {
    let [matrix] = call.args();
    let (addresses, access) = matrix_addresses(b, call, b.type_of(matrix), 1)?;
    for (address, element) in addresses.into_iter().zip(b.members(matrix)) {
        b.store(address, element, access);
    }
    Ok(NOTHING)
}

/// `memset.pattern`.
pub(super) fn fill(b: &mut Builder, call: &Call) -> Built {
    let [start, pattern, count] = call.args();
    // Without the data layout, only the pattern's lanes tell how far each is from the last.
    let lane_bytes = b.type_of(pattern).lane_bits().div_ceil(8).max(1);
    let align = alignment_at(argument_alignment(b.pool, call.inst, 0), lane_bytes.into());
    b.repeat(count, |b, index| {
        let address = b.emit(Op::Gep(b.type_of(pattern)), b.type_of(start), [start, index]);
        b.store(address, pattern, Access { volatile: call.constant(3) != 0, ..Access::aligned(align) });
        Ok::<_, Refusal>(())
    })?;
    Ok(NOTHING)
}
