//! Where a shader's resource is bound, and the instruction that names one.

use crate::{Builder, Compound, Inst, Name, Op, Pool, Symbol, Type, Value};

/// Whether invocations may differ in a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Uniformity {
    Uniform,
    /// It comes from a parameter, a call or a variable, so it is non-uniform if any such value escapes its function.
    Unknown,
    NonUniform,
}

/// A resource, or an array of them, in a descriptor set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    /// The type of its handles.
    pub ty: Type,
    pub set: u32,
    /// The binding number or, if `implicit`, its turn among those that the compiler numbers.
    pub number: u32,
    pub implicit: bool,
    /// Whether it is the counter of a structured buffer.
    pub counter: bool,
    /// 1 for a lone resource, and 0 for an unbounded array.
    pub count: u32,
    pub name: Name,
    /// For a cbuffer, the variable under which `!hlsl.cbs` lists its members.
    pub holder: Option<Symbol>,
    /// Whether it says that other workgroups must see its writes.
    pub coherent: bool,
    /// The input attachment that it reads.
    pub attachment: Option<u32>,
}

impl Binding {
    pub fn is_array(&self) -> bool {
        self.count != 1
    }

    /// Whether it is a buffer or an image that a shader can write.
    pub fn is_writable(&self, pool: &Pool) -> bool {
        let is_storage =
            matches!(pool.target(self.ty), Some(("spirv.Image" | "spirv.SignedImage", _, [_, _, _, _, 2, ..])));
        is_storage && self.attachment.is_none() || BufferType::of(pool, self.ty).is_some_and(|buffer| buffer.writable)
    }

    /// A number that tells it from other bindings in every function, for a handle in memory.
    pub fn code(&self) -> Option<u32> {
        (self.set < 1 << 10 && self.number < 1 << 21)
            .then(|| u32::from(self.implicit) << 31 | self.set << 21 | self.number)
    }
}

/// One resource of a binding. After the pointer pass, each handle is one of these, made in the block that uses it.
#[derive(Clone, Copy, Debug)]
pub struct Resource {
    pub binding: Binding,
    /// The `i32` index into an array of resources.
    pub index: Value,
    /// That of `index`.
    pub uniformity: Uniformity,
}

impl Resource {
    /// Appends an [`Op::Resource`].
    pub fn emit(self, b: &mut Builder) -> Value {
        b.emit(Op::Resource(b.pool.binding(self.binding), self.uniformity), self.binding.ty, [self.index])
    }

    /// The resource that `inst` stands for, if it stands for one.
    pub fn of(pool: &Pool, inst: &Inst) -> Option<Self> {
        let (Op::Resource(binding, uniformity), &[index]) = (inst.op, &inst.args[..]) else { return None };
        let uniformity = if index.is_constant() { Uniformity::Uniform } else { uniformity };
        Some(Self { binding: pool[binding], index, uniformity })
    }
}

/// The parameters of `target("spirv.VulkanBuffer", contents, storage class, writable)`.
#[derive(Clone, Copy, Debug)]
pub struct BufferType {
    pub contents: Type,
    /// Whether it is a uniform buffer, rather than a storage buffer.
    pub uniform: bool,
    pub writable: bool,
}

impl BufferType {
    const NAME: &str = "spirv.VulkanBuffer";
    const UNIFORM: u32 = 2;
    const STORAGE_BUFFER: u32 = 12;

    pub fn of(pool: &Pool, handle: Type) -> Option<Self> {
        match pool.target(handle)? {
            (Self::NAME, &[contents], &[class @ (Self::UNIFORM | Self::STORAGE_BUFFER), writable]) => {
                let uniform = class == Self::UNIFORM;
                Some(Self { contents, uniform, writable: writable != 0 && !uniform })
            }
            _ => None,
        }
    }

    pub fn handle(self, pool: &Pool) -> Type {
        let class = if self.uniform { Self::UNIFORM } else { Self::STORAGE_BUFFER };
        let (types, ints) = ([self.contents].into(), [class, self.writable.into()].into());
        pool.compound_type(Compound::Target { name: pool.name(Self::NAME), types, ints })
    }
}
