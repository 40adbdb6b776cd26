//! IR constants as keys.

use rspirv::spirv::Op;
use spvd_ir::{ConstantKind, Refusal, Type, Value, refuse};

use crate::{Code, Global, Key, Word, context::Context};

impl Context<'_> {
    pub fn u32(&mut self, value: u32) -> Key {
        let ty = self.ty(Type::I32).expect("every target has 32-bit integers");
        self.key(Global::Scalar { ty, bits: value.into() })
    }

    /// A constant whose type is legal, and the SPIR-V type that it has by nature.
    pub fn constant(&mut self, value: Value) -> Result<(Key, Key), Refusal> {
        if let Value::Int(_, bits) | Value::Float(_, bits) = value {
            let ty = self.ty(self.pool.constant_type(value))?;
            return Ok((self.key(Global::Scalar { ty, bits }), ty));
        }
        if matches!(value, Value::Global(..))
            || matches!(self.pool.constant_kind(value), Some(ConstantKind::Literal { .. } | ConstantKind::Expr(..)))
        {
            return self.address(value);
        }
        let ty = self.ty(self.pool.constant_type(value))?;
        Ok((self.constant_as(value, ty)?, ty))
    }

    /// A global, a literal or a constant expression, and its type.
    fn address(&mut self, value: Value) -> Result<(Key, Key), Refusal> {
        if let Some(&known) = self.addresses.get(&value) {
            return Ok(known);
        }
        let address = if self.target.is_opencl() { self.kernel_address(value) } else { self.shader_address(value) }?;
        self.addresses.insert(value, address);
        Ok(address)
    }

    /// A constant of the SPIR-V type `ty`, which may differ from its natural one in pointees and layout.
    pub fn constant_as(&mut self, value: Value, ty: Key) -> Result<Key, Refusal> {
        let global = match (value, self.pool.constant_kind(value)) {
            (Value::Int(_, bits) | Value::Float(_, bits), _) => Global::Scalar { ty, bits },
            // A fixed value is one that `undef` may take, and it leaves `freeze` nothing to do.
            (Value::Zero(_) | Value::Undef(_), _) if self.has_null(ty) => Global::Null(ty),
            (Value::Zero(_) | Value::Undef(_), _) => Global::Undef(ty),
            (_, Some(ConstantKind::Aggregate(members))) => self.composite(members, ty)?,
            (Value::Global(..), _) | (_, Some(ConstantKind::Literal { .. } | ConstantKind::Expr(..))) => {
                let (key, natural) = self.constant(value)?;
                return if natural == ty { Ok(key) } else { self.cast_constant_pointer(key, natural, ty) };
            }
            _ => refuse!("SPIR-V has no value of type `{}`", self.pool.show(self.pool.constant_type(value))),
        };
        Ok(self.key(global))
    }

    fn has_null(&self, ty: Key) -> bool {
        match self.global(ty) {
            Global::Array { element, .. } => self.has_null(*element),
            Global::Struct { members, .. } => members.iter().all(|&member| self.has_null(member)),
            Global::Other { op, .. } => {
                matches!(op, Op::TypeEvent | Op::TypeDeviceEvent | Op::TypeReserveId | Op::TypeQueue)
            }
            _ => true,
        }
    }

    fn composite(&mut self, values: &[Value], ty: Key) -> Result<Global, Refusal> {
        const MAX_MEMBERS: usize = Code::MAX_INSTRUCTION - 3;
        if values.len() > MAX_MEMBERS {
            refuse!("a constant has {} members, and SPIR-V's limit is {MAX_MEMBERS}", values.len());
        }
        let (mut members, mut last) = (Vec::with_capacity(values.len()), None);
        for (index, &value) in values.iter().enumerate() {
            let ty = self.member_type(ty, index).ok_or_else(|| Refusal::new("a constant does not fit its type"))?;
            let member = match last {
                Some((same, member)) if same == (ty, value) => member,
                _ => self.constant_as(value, ty)?,
            };
            last = Some(((ty, value), member));
            members.push(member);
        }
        let members = members.into_boxed_slice();
        let is_fixed = |&member: &Key| {
            matches!(
                self.global(member),
                Global::Scalar { .. } | Global::Null(_) | Global::Undef(_) | Global::Composite { .. }
            )
        };
        Ok(if members.iter().all(is_fixed) {
            Global::Composite { ty, members }
        } else {
            Global::SpecComposite { ty, members }
        })
    }

    /// An `OpSpecConstantOp`.
    pub fn computed(&self, op: Op, ty: Key, operands: impl IntoIterator<Item = Key>) -> Key {
        let operands =
            std::iter::once(Word::Literal(op as u32)).chain(operands.into_iter().map(Word::Global)).collect();
        self.key(Global::Other { op: Op::SpecConstantOp, ty: Some(ty), operands, decorations: [].into() })
    }
}
