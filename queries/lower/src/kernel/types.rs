//! A kernel's pointer and handle types.

use rspirv::{
    grammar::{INSTRUCTION_TABLE, Instruction},
    spirv::{Op, Scope, StorageClass},
};
use spvd_ir::{Compound, Pointee, Pool, Refusal, Space, Type, refuse};

use crate::{Global, Key, Target, Word, context::Context, needs::unsupported, string_words};

/// The values of an access qualifier.
const ACCESS: &[u32] = &[0, 1, 2];
const EITHER: &[u32] = &[0, 1];

/// Each target type's opcode, and what each literal operand after its sampled type may be.
const HANDLES: [(&str, Op, &[&[u32]]); 9] = [
    // Dimension, depth, arrayed, multisampled, sampled and format.
    ("spirv.Image", Op::TypeImage, &[&[0, 1, 2, 5], &[0, 1, 2], EITHER, EITHER, EITHER, &[0], ACCESS]),
    ("spirv.Sampler", Op::TypeSampler, &[]),
    ("spirv.Event", Op::TypeEvent, &[]),
    ("spirv.DeviceEvent", Op::TypeDeviceEvent, &[]),
    ("spirv.Queue", Op::TypeQueue, &[]),
    ("spirv.ReserveId", Op::TypeReserveId, &[]),
    ("spirv.Pipe", Op::TypePipe, &[ACCESS]),
    ("spirv.PipeStorage", Op::TypePipeStorage, &[]),
    ("spirv.NamedBarrier", Op::TypeNamedBarrier, &[]),
];

/// `target("spirv.CooperativeMatrixKHR", element, scope, rows, columns, use)`
#[derive(Clone, Copy, PartialEq)]
pub(super) struct MatrixType {
    pub element: Type,
    scope: u32,
    rows: u32,
    columns: u32,
    /// 0 for the left factor, 1 for the right, and 2 for a sum.
    usage: u32,
}

impl MatrixType {
    pub fn of(pool: &Pool, ty: Type) -> Option<Self> {
        let ("spirv.CooperativeMatrixKHR", &[element], &[scope, rows, columns, usage]) = pool.target(ty)? else {
            return None;
        };
        let is_number =
            matches!(element, Type::I8 | Type::I16 | Type::I32 | Type::I64 | Type::F16 | Type::F32 | Type::F64);
        let is_sound = is_number && scope == Scope::Subgroup as u32 && rows > 0 && columns > 0 && usage <= 2;
        is_sound.then_some(Self { element, scope, rows, columns, usage })
    }

    /// Whether `left * right + sum` has this type's shape.
    pub fn is_sum_of_product(self, left: Self, right: Self, sum: Self) -> bool {
        let shape = |matrix: Self| (matrix.rows, matrix.columns, matrix.usage);
        let (rows, inner, columns) = (self.rows, left.columns, self.columns);
        [left, right, sum, self].map(shape)
            == [(rows, inner, 0), (inner, columns, 1), (rows, columns, 2), (rows, columns, 2)]
    }
}

pub(super) fn storage_class(target: &Target, space: Space) -> Result<StorageClass, Refusal> {
    Ok(match space {
        0 => StorageClass::Function,
        // 5 and 6 are SYCL's device and host parts of global memory.
        1 | 5 | 6 => StorageClass::CrossWorkgroup,
        2 if target.constants_are_global => StorageClass::CrossWorkgroup,
        2 => StorageClass::UniformConstant,
        3 => StorageClass::Workgroup,
        4 => StorageClass::Generic,
        7 => StorageClass::Input,
        _ => refuse!("OpenCL has no address space {space}"),
    })
}

impl Context<'_> {
    /// A pointer, handle or opaque type. A pointer whose pointee is unknown points to bytes.
    pub fn kernel_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        match (ty, self.pool.compound(ty)) {
            (Type::Ptr(space), _) => self.kernel_pointer_type(space, Type::I8),
            (_, Some(&Compound::TypedPtr { space, pointee: Pointee::Type(pointee) })) => {
                self.kernel_pointer_type(space, pointee)
            }
            (_, Some(&Compound::TypedPtr { space, pointee: Pointee::Named(pointee) })) => {
                Ok(self.key(Global::PointerToNamed { class: storage_class(self.target, space)?, pointee }))
            }
            (_, Some(Compound::Opaque(name))) => {
                Ok(self.spelled_type(Op::TypeOpaque, string_words(&self.pool[*name]).map(Word::Literal)))
            }
            _ => self.handle_type(ty),
        }
    }

    pub fn kernel_pointer_type(&mut self, space: Space, pointee: Type) -> Result<Key, Refusal> {
        let pointee = self.pointee_type(pointee)?;
        Ok(self.pointer_type(storage_class(self.target, space)?, pointee))
    }

    /// What a pointer to memory that holds a `ty` points to.
    pub fn pointee_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        let has_size = !matches!(self.pool.compound(ty), Some(Compound::Function { .. }))
            && !matches!(ty, Type::Void | Type::Label | Type::Token | Type::Metadata);
        self.ty(if has_size { self.storage_type(ty) } else { Type::I8 })
    }

    fn handle_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        let unknown = || Refusal::new(format!("a kernel has no type like `{}`", self.pool.show(ty)));
        if let Some(MatrixType { element, scope, rows, columns, usage }) = MatrixType::of(self.pool, ty) {
            let (element, word) = (self.ty(element)?, self.ty(Type::I32)?);
            let sizes =
                [scope, rows, columns, usage].map(|size| self.key(Global::Scalar { ty: word, bits: size.into() }));
            return Ok(
                self.spelled_type(Op::TypeCooperativeMatrixKHR, [element].into_iter().chain(sizes).map(Word::Global))
            );
        }
        let (name, types, ints) = self.pool.target(ty).ok_or_else(unknown)?;
        let is_sampled = name == "spirv.SampledImage";
        let name = if is_sampled { "spirv.Image" } else { name };
        let Some(&(_, op, allowed)) = HANDLES.iter().find(|row| row.0 == name) else {
            let declares_it = |it: &&Instruction| it.opname.strip_prefix("Type") == name.strip_prefix("spirv.");
            let grammar = INSTRUCTION_TABLE
                .iter()
                .find(declares_it)
                .filter(|it| it.opcode != Op::TypeCooperativeMatrixKHR && it.opname.starts_with("Type"));
            let what = format_args!("the type `{name}`");
            return Err(grammar.map_or_else(unknown, |grammar| unsupported(what, grammar.capabilities)));
        };
        // OpenCL's own images have no sampled type.
        let may_have_type = self.target.opencl.is_none();
        let is_number = |ty: &Type| *ty == Type::Void || may_have_type && matches!(ty, Type::Int(8..) | Type::Float(_));
        let ints_fit =
            allowed.len() == ints.len() && allowed.iter().zip(ints).all(|(allowed, int)| allowed.contains(int));
        if !ints_fit || !types.iter().all(is_number) {
            return Err(unknown());
        }
        let sampled_type =
            (op == Op::TypeImage).then(|| self.ty(types.first().copied().unwrap_or(Type::Void))).transpose()?;
        let operands = sampled_type.map(Word::Global).into_iter().chain(ints.iter().copied().map(Word::Literal));
        let handle = self.spelled_type(op, operands);
        Ok(if is_sampled { self.spelled_type(Op::TypeSampledImage, [handle.into()]) } else { handle })
    }

    pub fn spelled_type(&self, op: Op, operands: impl IntoIterator<Item = Word>) -> Key {
        self.key(Global::Other { op, ty: None, operands: operands.into_iter().collect(), decorations: [].into() })
    }
}
