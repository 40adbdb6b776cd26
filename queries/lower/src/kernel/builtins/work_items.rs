//! Work-item functions, which read built-in variables.

use rspirv::spirv::{BuiltIn, Capability, Op as Spv, StorageClass};
use spvd_ir::{Intrinsic, Refusal, Type, refuse};

use super::{
    Call,
    signature::{Arg, is_integers, mismatch, require},
};
use crate::{
    Global, Key,
    code::words,
    context::Context,
    writer::{Typed, Writer, Written},
};

#[derive(Clone, Copy)]
enum Extent {
    /// A `size_t` for each dimension, and what those past the third give.
    Axes(u64),
    Size,
    Count,
    /// A bit for each work-item of the sub-group.
    Mask,
}

use Extent::*;

/// Each variable with its function in OpenCL C, less `get_`, and its intrinsic.
#[rustfmt::skip]
const VARIABLES: [(BuiltIn, Extent, &str, Option<Intrinsic>); 22] = [
    (BuiltIn::GlobalInvocationId, Axes(0), "global_id", Some(Intrinsic::ThreadId)),
    (BuiltIn::LocalInvocationId, Axes(0), "local_id", Some(Intrinsic::ThreadIdInGroup)),
    (BuiltIn::WorkgroupId, Axes(0), "group_id", Some(Intrinsic::GroupId)),
    (BuiltIn::GlobalSize, Axes(1), "global_size", Some(Intrinsic::GlobalSize)),
    (BuiltIn::WorkgroupSize, Axes(1), "local_size", Some(Intrinsic::WorkgroupSize)),
    (BuiltIn::NumWorkgroups, Axes(1), "num_groups", Some(Intrinsic::NumWorkgroups)),
    (BuiltIn::GlobalOffset, Axes(0), "global_offset", Some(Intrinsic::GlobalOffset)),
    (BuiltIn::EnqueuedWorkgroupSize, Axes(1), "enqueued_local_size", None),
    (BuiltIn::WorkDim, Count, "work_dim", None),
    (BuiltIn::GlobalLinearId, Size, "global_linear_id", None),
    (BuiltIn::LocalInvocationIndex, Size, "local_linear_id", Some(Intrinsic::FlattenedThreadIdInGroup)),
    (BuiltIn::SubgroupSize, Count, "sub_group_size", Some(Intrinsic::SubgroupSize)),
    (BuiltIn::SubgroupMaxSize, Count, "max_sub_group_size", Some(Intrinsic::SubgroupMaxSize)),
    (BuiltIn::NumSubgroups, Count, "num_sub_groups", Some(Intrinsic::NumSubgroups)),
    (BuiltIn::NumEnqueuedSubgroups, Count, "enqueued_num_sub_groups", None),
    (BuiltIn::SubgroupId, Count, "sub_group_id", Some(Intrinsic::SubgroupId)),
    (BuiltIn::SubgroupLocalInvocationId, Count, "sub_group_local_id", Some(Intrinsic::SubgroupInvocationId)),
    (BuiltIn::SubgroupEqMask, Mask, "sub_group_eq_mask", None),
    (BuiltIn::SubgroupGeMask, Mask, "sub_group_ge_mask", None),
    (BuiltIn::SubgroupGtMask, Mask, "sub_group_gt_mask", None),
    (BuiltIn::SubgroupLeMask, Mask, "sub_group_le_mask", None),
    (BuiltIn::SubgroupLtMask, Mask, "sub_group_lt_mask", None),
];

/// A built-in variable that kernels have.
#[derive(Clone, Copy)]
pub(super) struct Variable(BuiltIn, Extent);

impl Variable {
    /// The variable that SPIR-V's grammar calls `name`.
    pub fn named(name: &str) -> Option<Self> {
        let builtin: BuiltIn = name.parse().ok()?;
        VARIABLES.iter().find(|row| row.0 == builtin).map(|row| Self(row.0, row.1))
    }
}

impl Context<'_> {
    /// The variable that is declared as `@__spirv_BuiltInNAME`, and its pointer type.
    pub(in crate::kernel) fn declared_builtin(&mut self, name: &str, declared: Type) -> Result<(Key, Key), Refusal> {
        let Some(variable) = Variable::named(name) else { refuse!("kernels have no built-in variable `{name}`") };
        let (mut key, mut held) = self.builtin_variable(variable)?;
        // Its uses count on the width that it is declared with.
        if matches!(declared.lane(), Type::I32 | Type::I64) && declared.lanes() == held.lanes() {
            let ty = self.ty(declared)?;
            (key, held) = (self.key(Global::BuiltIn { builtin: variable.0, ty }), declared);
        }
        let ty = self.ty(held)?;
        Ok((key, self.pointer_type(StorageClass::Input, ty)))
    }

    /// A built-in variable, and the type that it holds.
    fn builtin_variable(&mut self, variable: Variable) -> Result<(Key, Type), Refusal> {
        let (Variable(builtin, shape), size) = (variable, Type::Int(self.target.pointer_bits));
        let held = match shape {
            Axes(_) => size.repeated(3),
            Size => size,
            Count => Type::I32,
            Mask => {
                self.needs.capability(Capability::GroupNonUniformBallot);
                Type::I32.repeated(4)
            }
        };
        let ty = self.ty(held)?;
        Ok((self.key(Global::BuiltIn { builtin, ty }), held))
    }
}

impl Writer<'_> {
    pub(super) fn work_item_function(&mut self, call: &Call) -> Option<Written> {
        let name = call.name.strip_prefix("get_")?;
        let row = VARIABLES.iter().find(|row| row.2 == name)?;
        Some(self.read_variable(Variable(row.0, row.1), call.result, &call.args))
    }

    pub(super) fn work_item_intrinsic(&mut self, intrinsic: Intrinsic, call: &Call) -> Option<Written> {
        let row = VARIABLES.iter().find(|row| row.3 == Some(intrinsic))?;
        Some(self.read_variable(Variable(row.0, row.1), call.result, &call.args))
    }

    /// The whole variable, or with an argument one dimension of it, as integers of the width of `result`.
    pub(super) fn read_variable(&mut self, variable: Variable, result: Type, args: &[Arg]) -> Written {
        let (key, held) = self.cx.builtin_variable(variable)?;
        let (value, ty) = match (variable.1, args) {
            (_, []) => (self.compute(Spv::Load, held, words![key])?, held),
            (Axes(beyond), &[axis]) => (self.read_axis(key, held, axis, beyond)?, held.lane()),
            _ => return Err(mismatch()),
        };
        self.resize(value, ty, result).map(Some)
    }

    fn read_axis(&mut self, variable: Key, held: Type, axis: Arg, beyond: u64) -> Result<Typed, Refusal> {
        let (pool, axis_type) = (self.cx.pool, self.arg_type(axis));
        require(is_integers(axis_type) && !axis_type.is_vector())?;
        let beyond = pool.int(held.lane(), beyond);
        if axis.constant().is_some_and(|axis| axis >= 3) {
            return self.value(beyond);
        }
        let all = self.compute(Spv::Load, held, words![variable])?;
        if let Some(axis) = axis.constant() {
            return self.member(all, axis);
        }
        let (axis, limits) = (self.arg(axis)?, self.ids(&[pool.int(axis_type, 0), pool.int(axis_type, 3), beyond])?);
        let exists = self.compute(Spv::ULessThan, Type::BOOL, words![axis, limits[1]])?;
        let index = self.op(Spv::Select, axis.ty, words![exists, axis, limits[0]]);
        let read = self.compute(Spv::VectorExtractDynamic, held.lane(), words![all, index])?;
        Ok(self.op(Spv::Select, read.ty, words![exists, read, limits[2]]))
    }
}
