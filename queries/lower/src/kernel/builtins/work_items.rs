//! Built-in variables, and broadcasts from the work-item that has a given id.

use rspirv::spirv::{BuiltIn, Capability, Op as Spv, Scope, StorageClass};
use spvd_ir::{Intrinsic, Refusal, Slot, Type, refuse};
use spvd_passes::no_overload;

use super::{
    call::Call,
    signature::{Arg, is_integers, require},
};
use crate::{
    Global, Key,
    code::words,
    context::Context,
    writer::{Operands, Typed, Writer, Written},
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

/// Each variable with its intrinsic.
#[rustfmt::skip]
const VARIABLES: [(BuiltIn, Extent, Option<Intrinsic>); 22] = [
    (BuiltIn::GlobalInvocationId, Axes(0), Some(Intrinsic::ThreadId)),
    (BuiltIn::LocalInvocationId, Axes(0), Some(Intrinsic::ThreadIdInGroup)),
    (BuiltIn::WorkgroupId, Axes(0), Some(Intrinsic::GroupId)),
    (BuiltIn::GlobalSize, Axes(1), Some(Intrinsic::GlobalSize)),
    (BuiltIn::WorkgroupSize, Axes(1), Some(Intrinsic::WorkgroupSize)),
    (BuiltIn::NumWorkgroups, Axes(1), Some(Intrinsic::NumWorkgroups)),
    (BuiltIn::GlobalOffset, Axes(0), Some(Intrinsic::GlobalOffset)),
    (BuiltIn::EnqueuedWorkgroupSize, Axes(1), None),
    (BuiltIn::WorkDim, Count, None),
    (BuiltIn::GlobalLinearId, Size, None),
    (BuiltIn::LocalInvocationIndex, Size, Some(Intrinsic::FlattenedThreadIdInGroup)),
    (BuiltIn::SubgroupSize, Count, Some(Intrinsic::SubgroupSize)),
    (BuiltIn::SubgroupMaxSize, Count, Some(Intrinsic::SubgroupMaxSize)),
    (BuiltIn::NumSubgroups, Count, Some(Intrinsic::NumSubgroups)),
    (BuiltIn::NumEnqueuedSubgroups, Count, None),
    (BuiltIn::SubgroupId, Count, Some(Intrinsic::SubgroupId)),
    (BuiltIn::SubgroupLocalInvocationId, Count, Some(Intrinsic::SubgroupInvocationId)),
    (BuiltIn::SubgroupEqMask, Mask, None),
    (BuiltIn::SubgroupGeMask, Mask, None),
    (BuiltIn::SubgroupGtMask, Mask, None),
    (BuiltIn::SubgroupLeMask, Mask, None),
    (BuiltIn::SubgroupLtMask, Mask, None),
];

fn extent_of(variable: BuiltIn) -> Option<Extent> {
    VARIABLES.iter().find(|row| row.0 == variable).map(|row| row.1)
}

impl Context<'_> {
    /// The variable that is declared as `@__spirv_BuiltInNAME`, and its pointer type.
    pub(in crate::kernel) fn declared_builtin(&mut self, name: &str, declared: Type) -> Result<(Key, Key), Refusal> {
        let known = name.parse().ok().and_then(|builtin| Some((builtin, extent_of(builtin)?)));
        let Some((builtin, extent)) = known else { refuse!("kernels have no built-in variable `{name}`") };
        let (mut key, mut held) = self.builtin_variable(builtin, extent)?;
        // Its uses count on the width that it is declared with.
        if matches!(declared.lane(), Type::I32 | Type::I64) && declared.lanes() == held.lanes() {
            let ty = self.ty(declared)?;
            (key, held) = (self.key(Global::BuiltIn { builtin, ty }), declared);
        }
        let ty = self.ty(held)?;
        Ok((key, self.pointer_type(StorageClass::Input, ty)))
    }

    /// A built-in variable, and the type that it holds.
    fn builtin_variable(&mut self, builtin: BuiltIn, extent: Extent) -> Result<(Key, Type), Refusal> {
        let size = Type::Int(self.target.pointer_bits);
        let held = match extent {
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
    /// An id in two or three dimensions comes as that many arguments.
    pub(super) fn broadcast(&mut self, call: &Call, scope: Scope) -> Written {
        let mut args = call.after([(scope as u32).into()]);
        if let 4 | 5 = args.len() {
            let ty = self.size_type().repeated(args.len() as u16 - 2);
            let axes = args.drain(2..).map(|axis| self.operand(Slot::Size, ty, axis));
            let axes: Operands = axes.collect::<Result<_, _>>()?;
            args.push(Arg::Computed(ty, self.compute(Spv::CompositeConstruct, ty, axes)?));
        }
        self.checked(Spv::GroupBroadcast, call.result, &args)
    }

    pub(super) fn work_item_intrinsic(&mut self, intrinsic: Intrinsic, call: &Call) -> Option<Written> {
        let row = VARIABLES.iter().find(|row| row.2 == Some(intrinsic))?;
        Some(self.read_variable(row.0, call.result, &call.args))
    }

    /// The whole variable, or with an argument one dimension of it, as integers of the width of `result`.
    pub(super) fn read_variable(&mut self, variable: BuiltIn, result: Type, args: &[Arg]) -> Written {
        let Some(extent) = extent_of(variable) else { refuse!("kernels have no such variable") };
        let (key, held) = self.cx.builtin_variable(variable, extent)?;
        let (value, ty) = match (extent, args) {
            (_, []) => (self.compute(Spv::Load, held, words![key])?, held),
            (Axes(beyond), &[axis]) => (self.read_axis(key, held, axis, beyond)?, held.lane()),
            _ => return Err(no_overload()),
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
