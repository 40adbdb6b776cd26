//! A kernel's pointer and handle types.

use rspirv::spirv::{Op, StorageClass};
use spvd_ir::{Compound, Pointee, Refusal, Space, Type, refuse};

use crate::{Global, Key, Word, context::Context, string_words};

/// Each target type's opcode, and how many literal operands follow its sampled type, if it has one.
const HANDLES: [(&str, Op, usize); 9] = [
    ("spirv.Image", Op::TypeImage, 7),
    ("spirv.Sampler", Op::TypeSampler, 0),
    ("spirv.Event", Op::TypeEvent, 0),
    ("spirv.DeviceEvent", Op::TypeDeviceEvent, 0),
    ("spirv.Queue", Op::TypeQueue, 0),
    ("spirv.ReserveId", Op::TypeReserveId, 0),
    ("spirv.Pipe", Op::TypePipe, 1),
    ("spirv.PipeStorage", Op::TypePipeStorage, 0),
    ("spirv.NamedBarrier", Op::TypeNamedBarrier, 0),
];

pub(super) fn storage_class(space: Space) -> Result<StorageClass, Refusal> {
    Ok(match space {
        0 => StorageClass::Function,
        // 5 and 6 are SYCL's device and host parts of global memory.
        1 | 5 | 6 => StorageClass::CrossWorkgroup,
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
                Ok(self.key(Global::PointerToNamed { class: storage_class(space)?, pointee }))
            }
            (_, Some(Compound::Opaque(name))) => {
                Ok(self.spelled_type(Op::TypeOpaque, string_words(&self.pool[*name]).map(Word::Literal)))
            }
            _ => self.handle_type(ty),
        }
    }

    pub fn kernel_pointer_type(&mut self, space: Space, pointee: Type) -> Result<Key, Refusal> {
        let pointee = self.pointee_type(pointee)?;
        Ok(self.pointer_type(storage_class(space)?, pointee))
    }

    /// What a pointer to memory that holds a `ty` points to.
    pub fn pointee_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        let has_size = !matches!(self.pool.compound(ty), Some(Compound::Function { .. }))
            && !matches!(ty, Type::Void | Type::Label | Type::Token | Type::Metadata);
        self.ty(if has_size { self.storage_type(ty) } else { Type::I8 })
    }

    fn handle_type(&mut self, ty: Type) -> Result<Key, Refusal> {
        let unknown = || Refusal::new(format!("a kernel has no type like `{}`", self.pool.show(ty)));
        let (name, types, ints) = self.pool.target(ty).ok_or_else(unknown)?;
        let is_sampled = name == "spirv.SampledImage";
        let name = if is_sampled { "spirv.Image" } else { name };
        let &(_, op, _) = HANDLES.iter().find(|row| row.0 == name && row.2 == ints.len()).ok_or_else(unknown)?;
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
