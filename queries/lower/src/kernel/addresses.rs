//! The addresses of variables, and the constant expressions that initializers build from them.

use rspirv::spirv::{Op as Spv, StorageClass};
use spvd_ir::{CastOp, ConstantKind, Op, Refusal, Space, Symbol, Type, Value, refuse};

use super::{pointers::class_cast, types::storage_class, variables::variable_class};
use crate::{
    Declaration, Global, Key,
    code::words,
    context::Context,
    writer::{binary_opcode, cast_opcode},
};

impl Context<'_> {
    pub fn kernel_address(&mut self, value: Value) -> Result<(Key, Key), Refusal> {
        match (value, self.pool.constant_type(value), self.pool.constant_kind(value)) {
            (Value::Global(symbol, space), ..) => {
                let header = self.env.header(symbol);
                let Some(variable) = header.variable() else { return self.function_address(symbol, space) };
                if let Some(name) = header.name.strip_prefix("__spirv_BuiltIn").filter(|_| !header.defined) {
                    return self.declared_builtin(name, variable.ty);
                }
                let (class, ty) = self.variable_type(space, variable)?;
                Ok((self.key(Global::Variable(symbol)), self.pointer_type(class, ty)))
            }
            (_, Type::Ptr(space), Some(&ConstantKind::Literal { data, align })) => {
                let align = self.storage_alignment(self.pool.constant_type(data), align);
                let (class, data) = (variable_class(self.target, space, true)?, self.initial_value(data)?);
                let (data, ty) = self.constant(data)?;
                Ok((self.key(Global::Literal { class, ty, data, align }), self.pointer_type(class, ty)))
            }
            (_, ty, Some(ConstantKind::Expr(op, operands))) => self.expression(*op, ty, operands),
            _ => self.constant(value),
        }
    }

    fn function_address(&mut self, symbol: Symbol, space: Space) -> Result<(Key, Key), Refusal> {
        let header = self.env.header(symbol);
        // Clang calls blocks directly, so nothing reads the copy of this address in a block's literal.
        let suffix = header.name.rsplit_once("_block_invoke").map(|(_, suffix)| suffix);
        if suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with(['_', '.'])) {
            return self.constant(Value::Zero(Type::Ptr(space)));
        }
        let ty = self.ty(Type::Ptr(space))?;
        Ok((self.key(Global::FunctionAddress { function: symbol, ty, number: None }), ty))
    }

    /// No call is indirect, so an address has only to differ from null and from the others.
    pub fn declare_function_address(&mut self, function: Symbol, ty: Key, number: u32) -> Result<Declaration, Refusal> {
        self.needs.addressed_function = Some(function);
        // C++ keeps flags in the low bits of a pointer to a member function.
        let number = u64::from(number) << 5 | 16;
        let (number, _) = self.constant(Value::int(self.target.pointer_bits, number))?;
        Ok(Declaration::new(Spv::SpecConstantOp, Some(ty), words![Spv::ConvertUToPtr as u32, number]))
    }

    fn expression(&mut self, op: Op, result: Type, operands: &[Value]) -> Result<(Key, Key), Refusal> {
        let opcode = match (op, result) {
            (Op::Gep(source), Type::Ptr(_)) => return self.constant_offset(source, operands),
            (Op::Cast(CastOp::AddrSpace), Type::Ptr(space))
                if let Value::Global(symbol, _) = operands[0]
                    && self.env.header(symbol).function().is_some() =>
            {
                return self.function_address(symbol, space);
            }
            (Op::Cast(CastOp::AddrSpace), Type::Ptr(space)) => {
                let (pointer, from) = self.constant(operands[0])?;
                let to = self.with_class(from, storage_class(self.target, space)?)?;
                return Ok((self.cast_constant_pointer(pointer, from, to)?, to));
            }
            (Op::Cast(cast), _) if !result.is_bool() && !self.pool.constant_type(operands[0]).is_bool() => {
                cast_opcode(cast)
            }
            (Op::Binary(binary), _) if !result.is_bool() => binary_opcode(binary, false),
            _ => refuse!("this kind of constant expression cannot stand in an initializer in SPIR-V"),
        };
        let ty = self.ty(result)?;
        let operands: Vec<Key> =
            operands.iter().map(|&operand| Ok(self.constant(operand)?.0)).collect::<Result<_, _>>()?;
        Ok((self.computed(opcode, ty, operands), ty))
    }

    /// A `getelementptr`: an access chain where the types allow it, or else a number of bytes.
    fn constant_offset(&mut self, source: Type, operands: &[Value]) -> Result<(Key, Key), Refusal> {
        let (base, base_type) = self.constant(operands[0])?;
        let Some(class) = self.class_of(base_type) else { refuse!("a constant `getelementptr` needs a pointer") };
        let in_bytes;
        let (source, indices) = match self.storage_type(source) == source {
            true => (source, &operands[1..]),
            false => {
                in_bytes = [Value::int(self.target.pointer_bits, self.byte_offset(source, &operands[1..])?)];
                (Type::I8, &in_bytes[..])
            }
        };
        let source = self.ty(source)?;
        let mut chain = vec![self.cast_constant_pointer(base, base_type, self.pointer_type(class, source))?];
        let reached =
            self.walk(source, indices, |context, index| context.constant(index).map(|(key, _)| chain.push(key)))?;
        let ty = self.pointer_type(class, reached);
        Ok((if indices.is_empty() { chain[0] } else { self.computed(Spv::PtrAccessChain, ty, chain) }, ty))
    }

    fn byte_offset(&self, source: Type, indices: &[Value]) -> Result<u64, Refusal> {
        let (mut ty, mut offset) = (self.pool.array(source, 0), 0u64);
        for index in indices {
            let Some(index) = index.as_signed() else { refuse!("this index cannot stand in an initializer in SPIR-V") };
            offset = offset.wrapping_add(self.layout.offset(ty, index as u64));
            ty = self.pool.member(ty, index as u64).unwrap_or(ty);
        }
        Ok(offset)
    }

    /// Follows the indices of a `getelementptr` from `source` to the type that it reaches, showing each to `visit`.
    pub(super) fn walk(
        &mut self,
        source: Key,
        indices: &[Value],
        mut visit: impl FnMut(&mut Self, Value) -> Result<(), Refusal>,
    ) -> Result<Key, Refusal> {
        let mut reached = source;
        for (position, &index) in indices.iter().enumerate() {
            let (is_field, member) =
                (matches!(self.global(reached), Global::Struct { .. }), index.as_unsigned().unwrap_or(0));
            visit(self, if position > 0 && is_field { Value::int(32, member) } else { index })?;
            if position > 0 {
                reached = self
                    .member_type(reached, member as usize)
                    .ok_or_else(|| Refusal::new("an index names no member"))?;
            }
        }
        Ok(reached)
    }

    /// A pointer type with another storage class.
    pub(super) fn with_class(&self, pointer: Key, class: StorageClass) -> Result<Key, Refusal> {
        match *self.global(pointer) {
            Global::Pointer { pointee, .. } => Ok(self.pointer_type(class, pointee)),
            Global::PointerToNamed { pointee, .. } => Ok(self.key(Global::PointerToNamed { class, pointee })),
            _ => refuse!("SPIR-V cannot cast between a pointer and a handle"),
        }
    }

    /// The steps that turn a pointer of type `from` into one of type `to`.
    pub(super) fn pointer_casts(&mut self, from: Key, to: Key) -> Result<Vec<(Spv, Key)>, Refusal> {
        let (Some(from_class), Some(to_class)) = (self.class_of(from), self.class_of(to)) else {
            refuse!("SPIR-V cannot cast between these two types");
        };
        let mut steps = Vec::new();
        let mut reached = from;
        if from_class != to_class {
            // A cast between classes must keep the very same pointee, which a pointer to a named type does not promise.
            if let Global::PointerToNamed { .. } = self.global(from) {
                let bytes = self.ty(Type::I8)?;
                reached = self.pointer_type(from_class, bytes);
                steps.push((Spv::Bitcast, reached));
            }
            reached = self.with_class(reached, to_class)?;
            let cast = if self.may_make_constants_global(from_class, to_class) {
                self.needs.casts_constants = true;
                Spv::Bitcast
            } else {
                class_cast(from_class, to_class)?
            };
            steps.push((cast, reached));
        }
        steps.extend((reached != to).then_some((Spv::Bitcast, to)));
        Ok(steps)
    }

    /// Whether a cast that SPIR-V lacks would be none, or a legal one, with the module's constants in global memory.
    fn may_make_constants_global(&self, from: StorageClass, to: StorageClass) -> bool {
        use StorageClass::{CrossWorkgroup, Generic, UniformConstant};
        matches!((from, to), (UniformConstant, Generic | CrossWorkgroup) | (Generic | CrossWorkgroup, UniformConstant))
            && !self.target.constants_are_global
            && self.target.opencl != Some(1)
    }

    pub fn cast_constant_pointer(&mut self, pointer: Key, from: Key, to: Key) -> Result<Key, Refusal> {
        if let (Global::Null(_), Some(_)) = (self.global(pointer), self.class_of(to)) {
            return Ok(self.key(Global::Null(to)));
        }
        Ok(self
            .pointer_casts(from, to)?
            .into_iter()
            .fold(pointer, |pointer, (op, ty)| self.computed(op, ty, [pointer])))
    }
}
