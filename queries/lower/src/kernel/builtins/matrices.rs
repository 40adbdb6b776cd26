//! The instructions of `SPV_KHR_cooperative_matrix`, on values of the type `spirv.CooperativeMatrixKHR`.

use rspirv::spirv::{CooperativeMatrixLayout, CooperativeMatrixOperands, MemoryAccess, Op as Spv};
use spvd_ir::{Refusal, Slot, Type, Value, refuse};
use spvd_passes::no_overload;

use super::{call::Call, signature::require};
use crate::{
    Global, Key, Word,
    code::words,
    kernel::types::MatrixType,
    writer::{Operands, Writer, Written},
};

/// A constant mask of the `known` bits. An empty one is left out.
fn mask(argument: Option<&Value>, known: u32) -> Result<Option<Word>, Refusal> {
    match argument.map_or(Some(0), |argument| argument.as_unsigned()) {
        Some(bits) if bits & !u64::from(known) == 0 => Ok((bits != 0).then_some(Word::Literal(bits as u32))),
        _ => refuse!("its last argument must be a constant mask within {known:#x}"),
    }
}

impl Writer<'_> {
    fn matrix_type(&self, ty: Type) -> Result<MatrixType, Refusal> {
        MatrixType::of(self.cx.pool, ty).ok_or_else(no_overload)
    }

    pub(super) fn matrix_instruction(&mut self, op: Spv, call: &Call) -> Written {
        match (op, call.values) {
            (Spv::CooperativeMatrixLoadKHR, [pointer, placement @ ..]) => {
                let mut operands = self.matrix_address(Slot::Reads(&Slot::Same), *pointer, call.result)?;
                operands.extend(self.placement(placement)?);
                self.compute(op, call.result, operands).map(Some)
            }
            (Spv::CooperativeMatrixStoreKHR, [pointer, matrix, placement @ ..]) if call.result == Type::Void => {
                let mut operands = self.matrix_address(Slot::Writes(&Slot::Same), *pointer, self.type_of(*matrix))?;
                operands.push(self.value(*matrix)?.id);
                operands.extend(self.placement(placement)?);
                self.statement(op, operands);
                Ok(None)
            }
            (Spv::CooperativeMatrixMulAddKHR, [left, right, sum, rest @ ..]) if rest.len() <= 1 => {
                let shape = |&matrix: &Value| self.matrix_type(self.type_of(matrix));
                require(self.matrix_type(call.result)?.is_sum_of_product(shape(left)?, shape(right)?, shape(sum)?))?;
                let mut operands = self.ids(&call.values[..3])?;
                operands.extend(mask(rest.first(), CooperativeMatrixOperands::all().bits())?);
                self.compute(op, call.result, operands).map(Some)
            }
            (Spv::CooperativeMatrixLengthKHR, &[matrix]) => {
                let ty = self.matrix_type(self.type_of(matrix)).and_then(|_| self.cx.ty(self.type_of(matrix)))?;
                let length = self.compute(op, Type::I32, words![ty])?;
                self.resize(length, Type::I32, call.result).map(Some)
            }
            (Spv::CompositeConstruct, &[element])
                if self.matrix_type(call.result)?.element == self.type_of(element) =>
            {
                self.direct(op, call.result, &[element]).map(Some)
            }
            (Spv::AccessChain, &[matrix, index]) => self.matrix_element(matrix, index, call.result),
            _ => Err(no_overload()),
        }
    }

    /// The stride counts in what the pointer points to, which is taken to be the matrix's element.
    fn matrix_address(&mut self, slot: Slot, pointer: Value, matrix: Type) -> Result<Operands, Refusal> {
        let element = self.matrix_type(matrix)?.element;
        Ok(Operands::from_iter([self.operand(slot, element, super::Arg::Given(pointer))?]))
    }

    /// The layout, the stride, and perhaps a memory access mask.
    fn placement(&mut self, arguments: &[Value]) -> Result<Operands, Refusal> {
        let (&[Value::Int(32, layout), stride] | &[Value::Int(32, layout), stride, _]) = arguments else {
            refuse!("it needs a constant layout and a stride");
        };
        if layout > CooperativeMatrixLayout::ColumnMajorKHR as u64 {
            refuse!("the layout {layout} needs `SPV_INTEL_joint_matrix`, an extension that spvd does not support");
        }
        require(matches!(self.type_of(stride), Type::Int(8..)))?;
        let mut operands = self.ids(&arguments[..2])?;
        operands.extend(mask(arguments.get(2), (MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL).bits())?);
        Ok(operands)
    }

    /// A pointer to one of the elements that this invocation holds. No argument names the matrix's type, so it is
    /// what the pointer already has: the matrix, or a struct that starts with it.
    fn matrix_element(&mut self, matrix: Value, index: Value, result: Type) -> Written {
        require(self.type_of(matrix) == result && matches!(self.type_of(index), Type::Int(8..)))?;
        let pointer = self.value(matrix)?;
        let &Global::Pointer { class, pointee } = self.cx.global(pointer.ty) else { return Err(no_overload()) };
        let first_member = |&ty: &Key| match self.cx.global(ty) {
            Global::Struct { members, .. } => members.first().copied(),
            _ => None,
        };
        let innermost = std::iter::successors(Some(pointee), first_member).last().unwrap_or(pointee);
        let Global::Other { op: Spv::TypeCooperativeMatrixKHR, operands, .. } = self.cx.global(innermost) else {
            refuse!("its pointer is not known to lead to a cooperative matrix");
        };
        let Word::Global(element) = operands[0] else { unreachable!("a matrix's first operand is a type") };
        let (base, index) = (self.pointer_to(matrix, innermost)?, self.value(index)?);
        Ok(Some(self.op(Spv::AccessChain, self.cx.pointer_type(class, element), words![base, index])))
    }
}
