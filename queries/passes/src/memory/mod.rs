//! Makes a kernel's memory operations independent of how OpenCL lays types out.
//!
//! A driver gives SPIR-V types the layout of OpenCL C. Where LLVM's differs, or the type does not exist, memory is
//! declared with a stand-in and reached by byte offsets.

mod access;
mod blocks;
mod storage;

use std::borrow::Cow;

use spvd_ir::{BinaryOp, Builder, Compound, Function, Inst, Intrinsic, Layout, Op, Refusal, Type, Value};

use self::storage::Storage;
use crate::expansion::{NOTHING, build_lanes, expand_where, lane_of};

pub(crate) use self::blocks::{Overlap, expand_bulk};

pub fn lay_out_memory(layout: &Layout, function: &mut Cow<Function>) -> Result<(), Refusal> {
    let (pool, storage) = (layout.pool, Storage::new(layout));
    let wanted = |function: &Function, inst: &Inst| match inst.op {
        Op::Alloca(ty, _) | Op::Gep(ty) => !storage.is_plain(ty),
        Op::Load(access) => !storage.is_plain(inst.ty) && !access.is_atomic(),
        Op::Store(access) => !storage.is_plain(function.type_of(pool, inst.args[1])) && !access.is_atomic(),
        Op::Intrinsic(Intrinsic::Memset | Intrinsic::Memmove) => true,
        _ => false,
    };
    expand_where(pool, function, wanted, |b, inst| match inst.op {
        Op::Alloca(ty, align) => {
            let op = Op::Alloca(storage.ty(ty), align.max(layout.align(ty) as u32));
            Ok(b.push(Inst { op, ..inst.clone() }))
        }
        Op::Gep(ty) => build_lanes(b, inst.ty, |b, index| {
            let args: Vec<Value> = inst.args.iter().map(|&arg| lane_of(b, arg, index)).collect();
            let bytes = byte_offset(b, layout, ty, address_type(layout, b.type_of(args[0])), &args[1..]);
            Ok(b.offset(args[0], bytes))
        }),
        Op::Load(how) => access::load(b, &storage, inst.ty, inst.args[0], how),
        Op::Store(how) => access::store(b, &storage, inst.args[1], inst.args[0], how).map(|()| NOTHING),
        Op::Intrinsic(_) => blocks::expand(b, layout, inst).map(|()| NOTHING),
        _ => unreachable!("only memory operations are wanted"),
    })
}

/// The type with which to declare memory that holds a `ty`. It has the same size, but may need less alignment.
pub fn storage_type(layout: &Layout, ty: Type) -> Type {
    Storage::new(layout).ty(ty)
}

/// The bytes of a constant, in its [`storage_type`].
pub fn storage_constant(layout: &Layout, value: Value) -> Result<Value, Refusal> {
    Storage::new(layout).constant(value)
}

/// The integer type of a pointer's width.
fn address_type(layout: &Layout, pointer: Type) -> Type {
    Type::Int(layout.bits(pointer.lane()) as u16)
}

/// The bytes that the indices of a `getelementptr` over `pointee` add, as an `int`.
pub(crate) fn byte_offset(b: &mut Builder, layout: &Layout, pointee: Type, int: Type, indices: &[Value]) -> Value {
    // The first index steps over whole objects, as if through an array of them.
    let mut ty = b.pool.array(pointee, 0);
    let (mut variable, mut constant) = (Value::zero(int), Value::zero(int));
    for &index in indices {
        let position = index.as_unsigned().unwrap_or(0);
        let member = b.pool.member(ty, position).expect("the reader checks indices");
        let bytes = if let Some(Compound::Struct { .. }) = b.pool.compound(ty) {
            b.pool.int(int, layout.offset(ty, position))
        } else {
            let index = b.resize(index, int, true);
            b.binary_with(BinaryOp::Mul, index, layout.size(member))
        };
        let sum = if bytes.is_constant() { &mut constant } else { &mut variable };
        *sum = b.add(*sum, bytes);
        ty = member;
    }
    b.add(variable, constant)
}
