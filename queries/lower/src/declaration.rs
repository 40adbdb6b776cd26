//! One type, constant or variable as its instruction. Its operands name other keys, and are not followed.

use rspirv::spirv::{self, Capability, Dim, Op, StorageClass};
use smallvec::SmallVec;
use spvd_ir::{Refusal, Type, refuse};

use crate::{
    Code, Decoration, Environment, Global, Key, Needs, Target, Word, code::words, context::Context, string_words,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub op: Op,
    /// The result type.
    pub ty: Option<Key>,
    /// What follows the result id.
    pub operands: SmallVec<[Word; 2]>,
    /// Most declarations have none.
    pub details: Option<Box<Details>>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    pub name: Option<Box<str>>,
    pub member_names: Vec<(u32, Box<str>)>,
    pub decorations: Vec<Decoration>,
    pub needs: Needs,
}

impl Declaration {
    pub(crate) fn new(op: Op, ty: Option<Key>, operands: impl IntoIterator<Item = Word>) -> Self {
        Self { op, ty, operands: operands.into_iter().collect(), details: None }
    }

    pub(crate) fn variable(pointer: Key, class: StorageClass, initializer: Option<Key>) -> Self {
        Self::new(Op::Variable, Some(pointer), words![class as u32].into_iter().chain(initializer.map(Word::Global)))
    }

    pub(crate) fn details_mut(&mut self) -> &mut Details {
        self.details.get_or_insert_default()
    }

    /// Adds decorations, each kind at most once on one target.
    pub(crate) fn decorated(mut self, decorations: impl IntoIterator<Item = Decoration>) -> Self {
        for decoration in decorations {
            let known = &mut self.details_mut().decorations;
            let mut same_target = known.iter().rev().take_while(|known| known.member == decoration.member);
            if !same_target.any(|known| known.kind == decoration.kind) {
                known.push(decoration);
            }
        }
        self
    }

    /// The keys that must be declared first.
    pub fn dependencies(&self) -> impl Iterator<Item = Key> {
        let key = |word: &Word| if let Word::Global(key) = word { Some(*key) } else { None };
        self.ty.into_iter().chain(self.operands.iter().filter_map(key))
    }

    /// The operand at `position`, counting the result type, and its key if it is one. It lets a walk pause and resume.
    pub fn dependency(&self, position: usize) -> Option<Option<Key>> {
        let Some(operand) = position.checked_sub(1) else { return Some(self.ty) };
        self.operands.get(operand).map(|word| if let Word::Global(key) = word { Some(*key) } else { None })
    }

    /// The storage class of a variable or a pointer type.
    pub fn class(&self) -> Option<StorageClass> {
        match (self.op, self.operands.first()) {
            (Op::Variable | Op::TypePointer, Some(&Word::Literal(class))) => StorageClass::from_u32(class),
            _ => None,
        }
    }
}

/// The instruction for a [`Global::Scalar`] of type `ty`, and the words that follow its result.
#[inline]
pub fn scalar_constant(ty: &Global, bits: u64) -> (Op, impl Iterator<Item = u32> + use<>) {
    let (op, words) = match ty {
        Global::Bool => (if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, 0),
        Global::Int { bits: 64, .. } | Global::Float { bits: 64 } => (Op::Constant, 2),
        _ => (Op::Constant, 1),
    };
    (op, (0..words).map(move |word: u32| (bits >> (32 * word)) as u32))
}

/// Declares any key but a function.
pub fn declare(env: &dyn Environment, target: &Target, key: Key) -> Result<Declaration, Refusal> {
    let mut context = Context::new(env, target);
    let mut declaration = context.declaration(key)?;
    // `OpUndef` is no initializer, and says the same as none.
    if let (Op::Variable, &[_, Word::Global(initializer)]) = (declaration.op, &declaration.operands[..])
        && matches!(context.global(initializer), Global::Undef(_))
    {
        declaration.operands.pop();
    }
    if declaration.operands.len() + 3 > Code::MAX_INSTRUCTION {
        refuse!("a declaration needs over {} words, SPIR-V's limit", Code::MAX_INSTRUCTION);
    }
    context.needs.check(target)?;
    if context.needs != Needs::default() {
        declaration.details_mut().needs = context.needs;
    }
    Ok(declaration)
}

impl Context<'_> {
    fn declaration(&mut self, key: Key) -> Result<Declaration, Refusal> {
        let keys = |keys: &'_ [Key]| keys.iter().copied().map(Word::Global).collect::<SmallVec<[Word; 4]>>();
        let string = |op, text: &str| Declaration::new(op, None, string_words(text).map(Word::Literal));
        let (global, kernel) = (self.global(key), self.target.is_opencl());
        if let Some(capability) = capability(global, kernel) {
            self.needs.capability(capability);
        }
        Ok(match *global {
            Global::Void => Declaration::new(Op::TypeVoid, None, []),
            Global::Bool => Declaration::new(Op::TypeBool, None, []),
            Global::Int { bits, signed } => {
                Declaration::new(Op::TypeInt, None, words![u32::from(bits), u32::from(signed)])
            }
            Global::Float { bits } => Declaration::new(Op::TypeFloat, None, words![u32::from(bits)]),
            Global::Vector { lane, length } => Declaration::new(Op::TypeVector, None, words![lane, u32::from(length)]),
            Global::Array { element, length, stride } => self
                .array(element, length)?
                .decorated(stride.map(|stride| Decoration::new(spirv::Decoration::ArrayStride, [stride]))),
            Global::Struct { ref members, ref decorations } => {
                Declaration::new(Op::TypeStruct, None, keys(members)).decorated(decorations.iter().cloned())
            }
            Global::Block { ref members, ref decorations, name, ref names } => {
                let mut block =
                    Declaration::new(Op::TypeStruct, None, keys(members)).decorated(decorations.iter().cloned());
                let named = (0..).zip(names).filter_map(|(member, name)| Some((member, self.pool[(*name)?].into())));
                block.details_mut().name = name.map(|name| self.pool[name].into());
                block.details_mut().member_names.extend(named);
                block
            }
            Global::Pointer { class, pointee } => {
                Declaration::new(Op::TypePointer, None, words![class as u32, pointee])
            }
            Global::PointerToNamed { class, pointee } => {
                let pointee = self.pointee_type(self.env.named_type(pointee).unwrap_or(Type::I8))?;
                Declaration::new(Op::TypePointer, None, words![class as u32, pointee])
            }
            Global::FunctionType { result, ref params } => {
                Declaration::new(Op::TypeFunction, None, words![result].into_iter().chain(keys(params)))
            }
            Global::Scalar { ty, bits } => self.scalar(ty, bits),
            Global::SpecConstant { ty, id, bits, name } => {
                let mut constant = self.scalar(ty, bits).decorated([Decoration::new(spirv::Decoration::SpecId, [id])]);
                constant.op = match constant.op {
                    Op::ConstantTrue => Op::SpecConstantTrue,
                    Op::ConstantFalse => Op::SpecConstantFalse,
                    _ => Op::SpecConstant,
                };
                constant.details_mut().name = name.map(|name| self.pool[name].into());
                constant
            }
            Global::Null(ty) => Declaration::new(Op::ConstantNull, Some(ty), []),
            Global::Undef(ty) => Declaration::new(Op::Undef, Some(ty), []),
            Global::Composite { ty, ref members } => Declaration::new(Op::ConstantComposite, Some(ty), keys(members)),
            Global::SpecComposite { ty, ref members } => {
                Declaration::new(Op::SpecConstantComposite, Some(ty), keys(members))
            }
            Global::Other { op, ty, ref operands, ref decorations } => {
                self.note_needs_of(op, operands);
                Declaration::new(op, ty, operands.iter().copied()).decorated(decorations.iter().cloned())
            }
            Global::Variable(symbol) if kernel => self.kernel_variable(symbol)?,
            Global::Variable(symbol) => self.shader_variable(symbol)?,
            Global::Resource(binding) => self.resource_variable(binding)?,
            Global::Literal { class, ty, data, align } => {
                let variable = Declaration::variable(self.pointer_type(class, ty), class, Some(data));
                variable.decorated(kernel.then(|| crate::kernel::memory_decorations(true, align)).into_iter().flatten())
            }
            Global::BuiltIn { builtin, ty } => {
                let constant = kernel.then(|| Decoration::new(spirv::Decoration::Constant, []));
                Declaration::variable(self.pointer_type(StorageClass::Input, ty), StorageClass::Input, None)
                    .decorated([Decoration::new(spirv::Decoration::BuiltIn, [builtin as u32])])
                    .decorated(constant)
            }
            Global::FunctionAddress { function, ty, number } => {
                self.declare_function_address(function, ty, number.expect("the layout has numbered it"))?
            }
            Global::Trapped => {
                let ty = self.ty(Type::BOOL)?;
                Declaration::variable(
                    self.pointer_type(StorageClass::Private, ty),
                    StorageClass::Private,
                    Some(self.key(Global::Scalar { ty, bits: 0 })),
                )
            }
            Global::Maths => string(Op::ExtInstImport, if kernel { "OpenCL.std" } else { "GLSL.std.450" }),
            Global::String(text) => string(Op::String, &self.pool[text]),
            Global::SourceContinued { set, text, .. } => {
                let operands = words![set, spirv::NonsemanticShaderDebuginfo100Op::DebugSourceContinued as u32, text];
                Declaration::new(Op::ExtInst, Some(self.key(Global::Void)), operands)
            }
            Global::Function(..) => unreachable!("functions are lowered, not declared"),
        })
    }

    fn array(&mut self, element: Key, length: Option<u64>) -> Result<Declaration, Refusal> {
        let Some(length) = length else { return Ok(Declaration::new(Op::TypeRuntimeArray, None, words![element])) };
        let ty = self.ty(if length > i32::MAX as u64 { Type::I64 } else { Type::I32 })?;
        Ok(Declaration::new(Op::TypeArray, None, words![element, self.key(Global::Scalar { ty, bits: length })]))
    }

    fn scalar(&self, ty: Key, bits: u64) -> Declaration {
        let (op, words) = scalar_constant(self.global(ty), bits);
        Declaration::new(op, Some(ty), words.map(Word::Literal))
    }

    /// The capabilities of the types that are spelled out.
    fn note_needs_of(&mut self, op: Op, operands: &[Word]) {
        match (op, operands) {
            (Op::TypeImage, &[_, Word::Literal(dimension), ..]) if self.target.is_opencl() => {
                self.needs.capability(Capability::ImageBasic);
                match Dim::from_u32(dimension) {
                    Some(Dim::Dim1D) => self.needs.capability(Capability::Sampled1D),
                    Some(Dim::DimBuffer) => self.needs.capability(Capability::SampledBuffer),
                    _ => {}
                }
                if operands.get(7) == Some(&Word::Literal(spirv::AccessQualifier::ReadWrite as u32)) {
                    self.needs.capability(Capability::ImageReadWrite);
                }
            }
            (Op::TypeCooperativeMatrixKHR, _) => self.needs.extended_capability(Capability::CooperativeMatrixKHR),
            (Op::ConstantSampler, _) => self.needs.capability(Capability::LiteralSampler),
            (Op::TypePipeStorage, _) => self.needs.capability(Capability::PipeStorage),
            (Op::TypeNamedBarrier, _) => self.needs.capability(Capability::NamedBarrier),
            (Op::TypePipe | Op::TypeReserveId, _) => self.needs.capability(Capability::Pipes),
            (Op::TypeQueue | Op::TypeDeviceEvent, _) => self.needs.capability(Capability::DeviceEnqueue),
            _ => {}
        }
    }
}

fn capability(global: &Global, kernel: bool) -> Option<Capability> {
    Some(match global {
        Global::Int { bits: 8, .. } => Capability::Int8,
        Global::Int { bits: 16, .. } => Capability::Int16,
        Global::Int { bits: 64, .. } => Capability::Int64,
        // A kernel may point to halves on a device that cannot compute with them. Functions that do ask for more.
        Global::Float { bits: 16 } if kernel => Capability::Float16Buffer,
        Global::Float { bits: 16 } => Capability::Float16,
        Global::Float { bits: 64 } => Capability::Float64,
        Global::Vector { length: 8 | 16, .. } => Capability::Vector16,
        Global::Pointer { class: StorageClass::Generic, .. }
        | Global::PointerToNamed { class: StorageClass::Generic, .. } => Capability::GenericPointer,
        _ => return None,
    })
}
