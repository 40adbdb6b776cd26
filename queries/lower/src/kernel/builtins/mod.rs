//! Writes each [`Builtin`] as instructions, whose signatures check its types.

mod call;
mod conversions;
mod enqueue;
mod images;
mod instructions;
mod intrinsics;
mod maths;
mod matrices;
mod memory;
mod relational;
mod signature;
mod spirv;
mod synchronisation;
mod work_items;

use spvd_ir::{Builtin, BuiltinCall, Inst};
use spvd_passes::refuse_builtin;

use self::{call::Call, signature::Arg};
use crate::writer::{Writer, Written};

impl Writer<'_> {
    pub fn builtin(&mut self, BuiltinCall { callee, builtin, pointee }: BuiltinCall, inst: &Inst) -> Written {
        let written = self.write_builtin(builtin, &Call::new(inst, pointee));
        written.map_err(|refusal| refuse_builtin(self.cx.env.header(callee), &refusal))
    }

    fn write_builtin(&mut self, builtin: Builtin, call: &Call) -> Written {
        match builtin {
            Builtin::Instruction { op, scope: None, operation: None } => self.spirv_instruction(op, call),
            Builtin::Instruction { op, scope, operation } => {
                let first = [scope.map(|scope| scope as u32), operation.map(|operation| operation as u32)];
                self.checked(op, call.result, &call.after(first.into_iter().flatten().map(Arg::from)))
            }
            Builtin::Extended { op, literal } => self.opencl_std(op, call, &call.before(literal.map(Arg::from))),
            Builtin::Variable { variable, axis } => {
                self.read_variable(variable, call.result, &call.after(axis.map(Arg::from)))
            }
            Builtin::Convert { op, modifiers } => self.convert(op, call, modifiers),
            Builtin::IntegerDot(signed) => self.integer_dot(call, &call.args, signed),
            Builtin::TestSigns(op) => self.test_signs(op, call),
            Builtin::Broadcast(scope) => self.broadcast(call, scope),

            Builtin::Barrier(group) => self.barrier(call, group),
            Builtin::Fence(ordering) => self.fence(call, ordering),
            Builtin::FenceOf => self.fence_of_pointer(call),
            Builtin::LegacyAtomic { op, negates } => self.legacy_atomic(op, call, negates),
            Builtin::Atomic { op, negates, values } => self.ordered_atomic(op, call, negates, values),
            Builtin::AtomicInit => self.initialize_atomic(call),
            Builtin::CompareExchange => self.compare_exchange_function(call),
            Builtin::AsyncCopy { strided } => self.work_group_copy(call, strided),

            Builtin::ReadImage(extension) => self.read_image(call, extension),
            Builtin::WriteImage(extension) => self.write_image(call, extension),
            Builtin::Image(op, extension) => self.image_instruction(op, call, extension),
            Builtin::ImageExtent(extent) => self.image_extent(extent, call).map(Some),
            Builtin::ImageProperty { op, first } => self.image_property(op, first, call),
            Builtin::ConstantSampler => self.constant_sampler(call),

            Builtin::Range(dimensions) => self.opencl_range(call, dimensions),
            Builtin::BuildRange(dimensions) => {
                let [out, global, local, offset] = call.arguments()?;
                self.build_range(call, dimensions, out, [global, local, offset].map(Some))
            }
            Builtin::EnqueueKernel { has_events } => self.enqueue_kernel(call, has_events),
            Builtin::QueryKernel { op, takes_range } => self.query_kernel(call, op, takes_range),
        }
    }
}
