//! Device enqueue: ranges, events, and blocks as kernels.

use rspirv::spirv::{
    Capability,
    Op::{self as Spv, *},
};
use spvd_ir::{Refusal, Slot, Type, Value, refuse};
use spvd_passes::no_overload;

use super::{
    call::Call,
    signature::{Arg, I32, require},
};
use crate::{
    Global, Role, Word,
    code::words,
    writer::{Operands, Typed, Writer, Written},
};

const EVENTS: Slot = Slot::GenericTo(&Slot::Handle(TypeDeviceEvent));
const BYTES: Slot = Slot::GenericTo(&Slot::Is(Type::I8));

/// More than a function can have parameters.
const MAX_LOCAL_SIZES: u32 = 255;

impl Writer<'_> {
    pub(super) fn opencl_range(&mut self, call: &Call, dimensions: u64) -> Written {
        match call.args[..] {
            [out, global] => self.build_range(call, dimensions, out, [Some(global), None, None]),
            [out, global, local] => self.build_range(call, dimensions, out, [Some(global), Some(local), None]),
            [out, offset, global, local] => self.build_range(call, dimensions, out, [global, local, offset].map(Some)),
            _ => Err(no_overload()),
        }
    }

    fn range_type(&self) -> Type {
        let sizes = self.cx.pool.array(self.size_type(), 3);
        self.cx.pool.structure([Type::I32, sizes, sizes, sizes], false)
    }

    /// Stores a range at `out`. `parts` are its global size, local size and offset: numbers, or pointers to several.
    pub(super) fn build_range(&mut self, call: &Call, dimensions: u64, out: Arg, parts: [Option<Arg>; 3]) -> Written {
        require(call.result == Type::Void)?;
        let size = self.size_type();
        let ty = if dimensions == 1 { size } else { self.cx.pool.array(size, dimensions) };
        let mut operands = Operands::new();
        for part in parts {
            operands.push(match part {
                None => self.value(Value::zero(ty))?.id,
                Some(part) if dimensions == 1 => self.operand(Slot::Size, ty, part)?,
                Some(part) if self.arg_type(part) == ty => self.arg(part)?.id,
                Some(part) => {
                    let pointer = self.operand(Slot::Reads(&Slot::Numbers), ty, part)?;
                    self.compute(Load, ty, [pointer])?.id
                }
            });
        }
        self.cx.needs.capability(Capability::DeviceEnqueue);
        let range = self.compute(BuildNDRange, self.range_type(), operands)?;
        self.store_result(out, range)
    }

    /// Drivers take a range by its address.
    fn range(&mut self, pointer: Arg) -> Result<Word, Refusal> {
        self.operand(Slot::Reads(&Slot::Numbers), self.range_type(), pointer)
    }

    pub(super) fn enqueue_kernel(&mut self, call: &Call, has_events: bool) -> Written {
        let null = Arg::Given(Value::Zero(Type::Ptr(4)));
        let (&[queue, flags, range], rest) = call.args.split_first_chunk().ok_or_else(no_overload)?;
        let (events, rest) = match rest.split_first_chunk() {
            Some((&events, rest)) if has_events => (events, rest),
            _ => ([0.into(), null, null], rest),
        };
        let (&[invoke, block], local_sizes) = rest.split_first_chunk().ok_or_else(no_overload)?;
        let (head, tail) = (&[I32, Slot::Handle(TypeQueue), I32], &[I32, I32, EVENTS, EVENTS]);
        let mut operands = self.bind(head, call.result, &[queue, flags])?.operands;
        operands.push(self.range(range)?);
        operands.extend(self.bind(tail, call.result, &events)?.operands);
        operands.extend(self.block(invoke, block)?);
        match *local_sizes {
            [] => {}
            [count, sizes] => operands.extend(self.local_sizes(count, sizes)?),
            _ => return Err(no_overload()),
        }
        self.compute(EnqueueKernel, Type::I32, operands).map(Some)
    }

    /// Drivers take these by their addresses too.
    fn local_sizes(&mut self, count: Arg, sizes: Arg) -> Result<Operands, Refusal> {
        let count = count.constant().filter(|count| (1..=MAX_LOCAL_SIZES).contains(count)).ok_or_else(no_overload)?;
        let (array, size) = (self.cx.pool.array(self.size_type(), count.into()), self.cx.ty(self.size_type())?);
        let class = self.arg(sizes).map(|sizes| self.cx.class_of(sizes.ty))?.ok_or_else(no_overload)?;
        let (sizes, ty) = (self.operand(Slot::Reads(&Slot::Numbers), array, sizes)?, self.cx.pointer_type(class, size));
        let element = |index| {
            let (first, index) = (self.cx.u32(0), self.cx.u32(index));
            self.op(PtrAccessChain, ty, words![sizes, first, index]).id
        };
        Ok((0..count).map(element).collect())
    }

    pub(super) fn query_kernel(&mut self, call: &Call, op: Spv, takes_range: bool) -> Written {
        let mut operands = Operands::new();
        match call.args[..] {
            [range, _, _] if takes_range => operands.push(self.range(range)?),
            [_, _] if !takes_range => {}
            _ => return Err(no_overload()),
        }
        require(call.result == Type::I32)?;
        operands.extend(self.block(call.args[operands.len()], call.args[operands.len() + 1])?);
        self.compute(op, Type::I32, operands).map(Some)
    }

    /// A block's function, and the address, size and alignment of its literal, which starts with those two.
    fn block(&mut self, invoke: Arg, literal: Arg) -> Result<[Word; 4], Refusal> {
        let Arg::Given(invoke) = invoke else { return Err(no_overload()) };
        let Value::Global(symbol, _) = self.without_casts(invoke) else { refuse!("its block must be a known one") };
        let function = self.cx.env.header(symbol);
        let role = if self.cx.target.dialect.is_entry_point(function) { Role::Entry } else { Role::Callee };
        require(function.function().is_some_and(|function| function.result.ty == Type::Void))?;
        self.cx.needs.capability(Capability::DeviceEnqueue);

        let pair = self.cx.pool.structure([Type::I32; 2], false);
        let start = self.operand(Slot::Reads(&Slot::Numbers), pair, literal)?;
        let start = self.compute(Load, pair, [start])?;
        let (size, align) = (self.member(start, 0)?, self.member(start, 1)?);
        Ok(words![self.cx.key(Global::Function(symbol, role)), self.operand(BYTES, pair, literal)?, size, align])
    }

    /// Returns a struct as C does, through a pointer.
    pub(super) fn store_result(&mut self, out: Arg, result: Typed) -> Written {
        let Arg::Given(out) = out else { return Err(no_overload()) };
        require(matches!(self.type_of(out), Type::Ptr(space) if space != 2))?;
        let out = self.pointer_to(out, result.ty)?;
        self.statement(Store, words![out, result]);
        Ok(None)
    }
}
