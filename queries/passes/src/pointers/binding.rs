//! Where a resource is bound, and how the pointer pass hands one to lowering.

use spvd_ir::{Builder, Inst, Name, Op, Pool, Symbol, Type, Value};

use super::Uniformity;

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
}

impl Binding {
    pub fn is_array(&self) -> bool {
        self.count != 1
    }

    /// Whether it is a buffer or an image that a shader can write.
    pub fn is_writable(&self, pool: &Pool) -> bool {
        matches!(pool.target(self.ty), Some(("spirv.Image" | "spirv.SignedImage", _, [_, _, _, _, 2, ..])))
            || BufferType::of(pool, self.ty).is_some_and(|buffer| buffer.writable)
    }

    /// A number that tells it from other bindings in every function, for a handle in memory.
    pub(super) fn code(&self) -> Option<u32> {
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
    pub const INTRINSIC: &str = "spvd.resource";
    /// handle, coordinate: all four channels of a texel
    pub const LOAD_TEXEL: &str = "spvd.texel.load";
    /// handle, coordinate, all four channels
    pub const STORE_TEXEL: &str = "spvd.texel.store";
    /// handle, coordinate: a pointer for an atomic operation
    pub const TEXEL_POINTER: &str = "spvd.texel.pointer";
    /// handle: the number of elements in a storage buffer
    pub const LENGTH: &str = "spvd.buffer.length";

    pub(super) fn emit(self, b: &mut Builder) -> Value {
        let Binding { ty, set, number, implicit, counter, count, name, holder } = self.binding;
        let holder = holder.map_or(Value::FALSE, |holder| Value::Global(holder, 0));
        let flags = [implicit, counter].map(|flag| Value::Int(1, flag.into()));
        let args = [self.index, Value::Text(name), holder]
            .into_iter()
            .chain([set, number, count].map(Value::i32))
            .chain(flags)
            .chain([Value::i32(self.uniformity as u32)]);
        b.intrinsic(Self::INTRINSIC, ty, args)
    }

    /// The resource that `inst` stands for, if it stands for one.
    pub fn read(pool: &Pool, inst: &Inst) -> Option<Self> {
        let (
            Op::Intrinsic(intrinsic),
            &[index, Value::Text(name), holder, set, number, count, implicit, counter, uniformity],
        ) = (inst.op, &inst.args[..])
        else {
            return None;
        };
        let [set, number, count] = [set, number, count].map(|value| value.as_unsigned().unwrap_or(0) as u32);
        let [implicit, counter] = [implicit, counter].map(|flag| flag == Value::TRUE);
        let uniformity = [Uniformity::Unknown, Uniformity::NonUniform]
            .into_iter()
            .find(|&it| uniformity == Value::i32(it as u32) && !index.is_constant())
            .unwrap_or(Uniformity::Uniform);
        let holder = if let Value::Global(holder, _) = holder { Some(holder) } else { None };
        let binding = Binding { ty: inst.ty, set, number, implicit, counter, count, name, holder };
        (&pool[intrinsic] == Self::INTRINSIC).then_some(Self { binding, index, uniformity })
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

    pub(super) fn handle(self, pool: &Pool) -> Type {
        let class = if self.uniform { Self::UNIFORM } else { Self::STORAGE_BUFFER };
        let (types, ints) = ([self.contents].into(), [class, self.writable.into()].into());
        pool.compound_type(spvd_ir::Compound::Target { name: pool.name(Self::NAME), types, ints })
    }
}
