//! Operands and constants.

use half::{bf16, f16};

use crate::{BlockId, FloatKind, Handle, InstId, Name, Op, Pool, Space, Symbol, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    Inst(InstId),
    Param(u32),
    Block(BlockId),
    /// An integer of any width whose value fits 64 bits, zero-extended.
    Int(u16, u64),
    /// A float's bit pattern.
    Float(FloatKind, u64),
    /// A null pointer, or an all-zero vector, aggregate or target type. Never an integer or a float.
    Zero(Type),
    /// `undef` or `poison`.
    Undef(Type),
    /// The address of a variable or function.
    Global(Symbol, Space),
    Const(Handle<Constant>),
    /// A metadata string given as an argument.
    Text(Name),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Type,
    pub kind: ConstantKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ConstantKind {
    /// A vector, array or struct. In a function body it holds no address and no expression.
    Aggregate(Box<[Value]>),
    /// An integer too large for [`Value::Int`], in 64-bit limbs, lowest first.
    WideInt(Box<[u64]>),
    /// A constant expression. Only initializers hold these: in a body they are instructions.
    Expr(Op, Box<[Value]>),
    /// The address of private, unnamed, constant data such as `@.str.4`, which is known by its content alone.
    Literal { data: Value, align: u32 },
}

impl Value {
    pub const TRUE: Self = Self::Int(1, 1);
    pub const FALSE: Self = Self::Int(1, 0);

    /// An integer of `bits` bits, from the low bits of `value`.
    pub fn int(bits: u16, value: u64) -> Self {
        Self::Int(bits, if bits < 64 { value & ((1 << bits) - 1) } else { value })
    }

    pub fn i32(value: u32) -> Self {
        Self::Int(32, value.into())
    }

    /// The float of that kind nearest to `value`. Kinds wider than a double hold a double's bits.
    pub fn float(kind: FloatKind, value: f64) -> Self {
        let bits = match kind {
            FloatKind::Half => f16::from_f64(value).to_bits().into(),
            FloatKind::BFloat => bf16::from_f64(value).to_bits().into(),
            FloatKind::Float => (value as f32).to_bits().into(),
            _ => value.to_bits(),
        };
        Self::Float(kind, bits)
    }

    pub fn zero(ty: Type) -> Self {
        match ty {
            Type::Int(bits) => Self::Int(bits, 0),
            Type::Float(kind) => Self::Float(kind, 0),
            _ => Self::Zero(ty),
        }
    }

    pub fn is_zero(self) -> bool {
        matches!(self, Self::Int(_, 0) | Self::Float(_, 0) | Self::Zero(_))
    }

    pub fn is_undef(self) -> bool {
        matches!(self, Self::Undef(_))
    }

    pub fn is_constant(self) -> bool {
        !matches!(self, Self::Inst(_) | Self::Param(_) | Self::Block(_))
    }

    pub fn as_unsigned(self) -> Option<u64> {
        if let Self::Int(_, value) = self { Some(value) } else { None }
    }

    pub fn as_signed(self) -> Option<i64> {
        match self {
            Self::Int(bits @ ..=64, value) => Some((value << (64 - bits)) as i64 >> (64 - bits)),
            Self::Int(_, value) => value.try_into().ok(),
            _ => None,
        }
    }

    pub fn as_inst(self) -> Option<InstId> {
        if let Self::Inst(inst) = self { Some(inst) } else { None }
    }

    pub fn as_block(self) -> Option<BlockId> {
        if let Self::Block(block) = self { Some(block) } else { None }
    }
}

impl Pool {
    /// The type of anything but an instruction's result or a parameter.
    #[inline]
    pub fn constant_type(&self, value: Value) -> Type {
        match value {
            Value::Int(bits, _) => Type::Int(bits),
            Value::Float(kind, _) => Type::Float(kind),
            Value::Zero(ty) | Value::Undef(ty) => ty,
            Value::Global(_, space) => Type::Ptr(space),
            Value::Const(constant) => self[constant].ty,
            Value::Text(_) => Type::Metadata,
            Value::Block(_) => Type::Label,
            Value::Inst(_) | Value::Param(_) => unreachable!("only its function knows the type of {value:?}"),
        }
    }

    pub fn constant_kind(&self, value: Value) -> Option<&ConstantKind> {
        if let Value::Const(constant) = value { Some(&self[constant].kind) } else { None }
    }

    /// A constant vector, array or struct, in its one canonical form.
    pub fn aggregate(&self, ty: Type, members: impl Into<Box<[Value]>>) -> Value {
        let members = members.into();
        if members.iter().all(|member| member.is_zero()) {
            Value::Zero(ty)
        } else if members.iter().all(|member| member.is_undef()) {
            Value::Undef(ty)
        } else {
            self.constant(ty, ConstantKind::Aggregate(members))
        }
    }

    /// The scalar constant `lane` in every lane of `ty`, which may be a scalar too.
    pub fn splat(&self, ty: Type, lane: Value) -> Value {
        if ty.is_vector() { self.aggregate(ty, vec![lane; ty.lanes().into()]) } else { lane }
    }

    /// `value`, zero-extended or cut, in every lane of the integer type `ty`.
    pub fn int(&self, ty: Type, value: u64) -> Value {
        self.splat(ty, Value::int(ty.lane_bits(), value))
    }

    /// `value`, rounded, in every lane of the float type `ty`.
    pub fn float(&self, ty: Type, value: f64) -> Value {
        let Type::Float(kind) = ty.lane() else { unreachable!("{ty:?} is no float type") };
        self.splat(ty, Value::float(kind, value))
    }

    /// All bits set, in every lane of the integer type `ty`.
    pub fn ones(&self, ty: Type) -> Value {
        self.splat(ty, self.wide_int(ty.lane_bits(), std::iter::repeat(u64::MAX)))
    }

    /// An integer of any width from its limbs, lowest first. Missing limbs are zero and excess bits are cut.
    pub fn wide_int(&self, bits: u16, limbs: impl IntoIterator<Item = u64>) -> Value {
        let count = bits.div_ceil(64).into();
        let mut limbs: Vec<u64> = limbs.into_iter().chain(std::iter::repeat(0)).take(count).collect();
        limbs[count - 1] &= u64::MAX >> (count * 64 - usize::from(bits));
        match limbs[1..].iter().all(|&limb| limb == 0) {
            true => Value::Int(bits, limbs[0]),
            false => self.constant(Type::Int(bits), ConstantKind::WideInt(limbs.into())),
        }
    }

    /// A member of a constant vector, array or struct.
    pub fn constant_member(&self, value: Value, index: u64) -> Option<Value> {
        match value {
            Value::Zero(ty) => self.member(ty, index).map(Value::zero),
            Value::Undef(ty) => self.member(ty, index).map(Value::Undef),
            _ => match self.constant_kind(value)? {
                ConstantKind::Aggregate(members) => members.get(index as usize).copied(),
                _ => None,
            },
        }
    }

    /// The bytes of a constant `i8` array, up to its first zero.
    pub fn c_string(&self, data: Value) -> Option<String> {
        let length = self.member_count(self.constant_type(data))?;
        let bytes = (0..length).map(|index| match self.constant_member(data, index) {
            Some(Value::Int(8, byte)) => Some(byte as u8),
            _ => None,
        });
        let bytes: Vec<u8> = bytes.take_while(|&byte| byte != Some(0)).collect::<Option<_>>()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
