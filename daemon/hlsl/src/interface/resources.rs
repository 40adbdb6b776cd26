//! Declares the host's variables anew.

use std::fmt::Write;

use rustc_hash::FxHashSet;
use spvd_interface::{self as described, Descriptor, Dim, ImageFormat, Variable};

use super::{
    Generated, Global, GlobalId, Globals, Role, Space,
    bindings::{self, Binding},
    external,
    layout::{InIr, Placed, Placer, Rules, Triples},
    section,
};
use crate::{
    DebugInfo, Layout, Options,
    adapt::Edits,
    diagnostic::{Result, fail},
    scopes::{Member, Scopes},
    types::{Length, ResourceClass, ResourceType, Scalar, Type},
};

/// The format that DXC gives an image of one, two and four channels of each type.
const FORMATS: [(&[Scalar], [ImageFormat; 3]); 8] = {
    use ImageFormat::*;
    [
        (&[Scalar::Float], [R32f, Rg32f, Rgba32f]),
        (&[Scalar::Int], [R32i, Rg32i, Rgba32i]),
        (&[Scalar::Uint], [R32ui, Rg32ui, Rgba32ui]),
        (&[Scalar::Float16, Scalar::MinFloat, Scalar::Half], [R16f, Rg16f, Rgba16f]),
        (&[Scalar::Int16, Scalar::MinInt], [R16i, Rg16i, Rgba16i]),
        (&[Scalar::Uint16, Scalar::MinUint], [R16ui, Rg16ui, Rgba16ui]),
        (&[Scalar::Int64], [R64i, Unknown, Unknown]),
        (&[Scalar::Uint64], [R64ui, Unknown, Unknown]),
    ]
};

impl<'a> Globals<'a> {
    /// `counted` are the buffers whose counters are used.
    pub fn generate(
        &self,
        scopes: &Scopes<'a>,
        counted: &[GlobalId],
        options: &Options,
        edits: &mut Edits,
    ) -> Result<Generated> {
        let bindings = bindings::assign(&self.all, counted, options.register_shift)?;
        let mut generator = Generator {
            scopes,
            options,
            generated: Generated { hides_wrappers: options.debug_info == DebugInfo::Full, ..Generated::default() },
            symbols: FxHashSet::default(),
        };
        for (index, (global, binding)) in self.all.iter().zip(bindings).enumerate() {
            let is_preserved = matches!(global.role, Role::Resource | Role::Block { .. } | Role::PushConstants);
            if !(global.is_used || is_preserved && options.preserve_bindings) {
                continue;
            }
            let Member { name, at, ty, .. } = &global.member;
            let declaration = match &global.role {
                Role::Unsupported => continue,
                &Role::Block { is_stored } => {
                    let members =
                        self.all.iter().filter(|it| matches!(it.role, Role::Member(block) if block.0 == index));
                    generator.block(global, binding, is_stored, &members.collect::<Vec<_>>())?;
                    continue;
                }
                Role::Member(_) => format!("inline __hlsl::Ref< {} > {name}();", generator.spell(&global.member, ty)?),
                Role::Resource => generator.resource(global, binding)?,
                Role::PushConstants => generator.push_constants(global)?,
                Role::Groupshared => generator.groupshared(global)?,
                Role::SpecializationConstant { id, default } => {
                    let (Some(scalar), Some(default)) = (ty.scalar().filter(|_| ty.is_scalar()), default) else {
                        fail!(*at, "a specialization constant must be a scalar, with a default value");
                    };
                    let ty = generator.spell(&global.member, ty)?;
                    format!(
                        "inline {ty} {name}() {{ return ({ty})__hlsl::specialized<{scalar}>({id}, {default}, {name:?}); }}"
                    )
                }
            };
            edits.after(global.anchor.expect("its declaration has ended"), &format!(" {declaration}"));
        }
        Ok(generator.generated)
    }
}

struct Generator<'s, 'a> {
    scopes: &'s Scopes<'a>,
    options: &'s Options,
    generated: Generated,
    symbols: FxHashSet<String>,
}

/// A description that depends on the layout of the IR.
type Describe<'d> = dyn Fn(Triples) -> Result<(Variable, InIr)> + 'd;

impl Generator<'_, '_> {
    fn spell(&self, member: &Member, ty: &Type) -> Result<String> {
        match (self.scopes.spell(ty), ty.without_arrays().0) {
            (Some(spelling), _) => Ok(spelling),
            (None, Type::Unknown | Type::Resource(..)) => {
                fail!(member.at, "the type of `{}` is not declared", member.name)
            }
            (None, _) => {
                fail!(member.at, "the length of `{}` must be a number or a `static const` variable", member.name)
            }
        }
    }

    /// Push constants are laid out as plain bytes are.
    fn rules(&self, class: ResourceClass) -> Rules {
        match (self.options.layout, class) {
            (Layout::Dxc, ResourceClass::Constants) => Rules::Std140,
            (Layout::Dxc, _) => Rules::Std430,
            (Layout::Packed, ResourceClass::Constants | ResourceClass::StoredConstants) => Rules::PackedRows,
            (Layout::Packed, _) => Rules::Scalar,
        }
    }

    /// A name for it in the IR, and another in C++. Cbuffers may share a name with anything.
    fn names(&mut self, global: &Global) -> (String, String) {
        let mut symbol = global.member.name.to_owned();
        // An entry point's name must stay free.
        if !matches!(global.role, Role::Groupshared) {
            symbol.insert_str(0, "hlsl.");
        }
        if !self.symbols.insert(symbol.clone()) {
            symbol += &format!(".{}", self.generated.symbols.len());
        }
        self.generated.symbols.push((symbol.clone(), global.member.at));
        (symbol, format!("__hlsl_global{}", self.generated.symbols.len()))
    }

    /// Declares a described variable, and gives that text with the variable's name. If it lays out `contents`, Clang
    /// checks that it agrees on their size.
    fn described(
        &mut self,
        global: &Global,
        space: Space,
        contents: Option<&str>,
        describe: &Describe,
    ) -> Result<(String, String)> {
        let by_version = |newer: String, older: String| {
            if newer == older { newer } else { format!("__HLSL_BY_VERSION({newer}, {older})") }
        };
        let ((newer, in_ir), (older, older_ir)) = (describe(Triples::Packed)?, describe(Triples::Padded)?);
        let (section, (symbol, name)) = (by_version(section(&newer), section(&older)), self.names(global));
        let mut text = match newer {
            Variable::Resource(resource) => {
                let length = resource
                    .count
                    .map_or("1".into(), |count| if count == 0 { String::new() } else { count.to_string() });
                external("const unsigned int", space, &format!("{name}[{length}]"), &symbol, Some(&section))
            }
            _ => external(contents.unwrap_or_default(), space, &name, &symbol, Some(&section)),
        };
        if let Some(contents) = contents.filter(|_| in_ir.size != 0) {
            let size = by_version(in_ir.size.to_string(), older_ir.size.to_string());
            _ = write!(
                text,
                " _Static_assert(sizeof({contents}) == {size}, \"spvd cannot lay out this type in a buffer\");"
            );
        }
        if in_ir.has_booleans {
            text += " __HLSL_HAS_BOOLEANS";
        }
        if self.options.preserve_bindings {
            let used = if let Space::Descriptor = space { "[0]" } else { "" };
            _ = write!(
                self.generated.preserving,
                "__hlsl::declare(__builtin_addressof({}::{name}{used})); ",
                global.path
            );
        }
        Ok((text, name))
    }

    fn block(&mut self, block: &Global, binding: Binding, is_stored: bool, members: &[&Global]) -> Result<()> {
        if members.is_empty() {
            return Ok(());
        }
        let ty = format!("__hlsl_block{}", self.generated.symbols.len());
        let mut text = format!("struct {ty} {{");
        for (index, Global { member, .. }) in members.iter().enumerate() {
            _ = write!(text, " {} m{index};", self.spell(member, &member.ty)?);
        }
        let is_pushed = block.member.qualifiers.is_push_constant;
        let class = match (is_pushed, is_stored) {
            (true, _) => ResourceClass::Bytes,
            (false, true) => ResourceClass::StoredConstants,
            (false, false) => ResourceClass::Constants,
        };
        let (scopes, rules) = (self.scopes, self.rules(class));
        let fields: Vec<_> = members.iter().map(|global| &global.member).collect();
        let space = if is_pushed { Space::PushConstant } else { Space::Descriptor };
        let (declaration, name) = self.described(block, space, Some(&ty), &|triples| {
            let placed =
                Placer::new(scopes, rules, triples).structure(&format!("type.{}", block.member.name), &fields)?;
            let variable = match is_pushed {
                true => Variable::PushConstants(described::PushConstants {
                    name: block.member.name.into(),
                    contents: placed.ty,
                }),
                false => resource(&block.member, binding, None, constants(placed.ty, is_stored)),
            };
            Ok((variable, placed.in_ir))
        })?;
        self.generated.lines.push((block.member.at, format!("{text} }}; {declaration}")));
        let whole = if is_pushed {
            format!("((__hlsl::Ref<{ty}>){name})")
        } else {
            format!("__hlsl::contents<{ty}>({name}[0])")
        };
        for (index, Global { member, path, .. }) in members.iter().enumerate().filter(|(_, global)| global.is_used) {
            let (ty, name) = (self.spell(member, &member.ty)?, format!("{path}::{}", member.name));
            let accessor = format!("inline __hlsl::Ref< {ty} > {}() {{ return {whole}.m{index}; }}", &name[2..]);
            self.generated.lines.push((member.at, accessor));
        }
        Ok(())
    }

    /// The function that gives a variable in another address space as one in the default space.
    fn accessor(global: &Global, ty: &str, variable: &str) -> String {
        format!("inline __hlsl::Ref< {ty} > {}() {{ return (__hlsl::Ref< {ty} >){variable}; }}", global.member.name)
    }

    /// Clang can neither call a method of a groupshared struct nor, before 23, declare one.
    fn groupshared(&mut self, global: &Global) -> Result<String> {
        let (ty, (symbol, name)) = (self.spell(&global.member, &global.member.ty)?, self.names(global));
        Ok(format!("{} {}", external(&ty, Space::Workgroup, &name, &symbol, None), Self::accessor(global, &ty, &name)))
    }

    fn push_constants(&mut self, global: &Global) -> Result<String> {
        let Member { name, at, ty, .. } = &global.member;
        let contents = match ty {
            Type::Resource(resource, contents) if resource.is_transparent() => contents,
            other => other,
        };
        let (ty, scopes, rules) =
            (self.spell(&global.member, contents)?, self.scopes, self.rules(ResourceClass::Bytes));
        if !matches!(contents, Type::Struct(_)) {
            fail!(*at, "push constants must be one struct, or a `ConstantBuffer` of one");
        }
        let (declaration, variable) = self.described(global, Space::PushConstant, Some(&ty), &|triples| {
            let Placed { ty: contents, in_ir, .. } = Placer::new(scopes, rules, triples).place(contents, *at)?;
            Ok((Variable::PushConstants(described::PushConstants { name: (*name).into(), contents }), in_ir))
        })?;
        Ok(format!("{declaration} {}", Self::accessor(global, &ty, &variable)))
    }

    fn resource(&mut self, global: &Global, binding: Binding) -> Result<String> {
        let member @ Member { name, at, .. } = &global.member;
        let (one @ Type::Resource(kind, element), lengths) = member.ty.without_arrays() else {
            unreachable!("it is a resource")
        };
        let count = |length: &Length| match *length {
            Length::Fixed(count) => Some(count),
            Length::Open => Some(0),
            Length::Unknown => None,
        };
        let Some(count) = lengths.iter().try_fold(1u32, |product, length| product.checked_mul(count(length)?)) else {
            fail!(*at, "the length of `{name}` must be a number or a `static const` variable");
        };
        let count = (!lengths.is_empty()).then_some(count);
        let is_laid_out = kind.is_transparent() || matches!(kind.class, ResourceClass::Structured(_));
        let contents = is_laid_out.then(|| self.spell(member, element)).transpose()?;
        let (scopes, rules) = (self.scopes, self.rules(kind.class));
        let (declaration, handles) = self.described(global, Space::Descriptor, contents.as_deref(), &|triples| {
            let (descriptor, in_ir) = descriptor(member, kind, element, binding, &Placer::new(scopes, rules, triples))?;
            Ok((resource(member, binding, count, descriptor), in_ir))
        })?;

        let (result, value) = match (&member.ty, contents.filter(|_| kind.is_transparent())) {
            (Type::Resource(..), Some(ty)) => {
                (format!("__hlsl::Ref< {ty} >"), format!("__hlsl::contents< {ty} >({handles}[0])"))
            }
            (_, Some(ty)) if lengths.len() == 1 => {
                let reference = format!("__hlsl::Ref<const __hlsl::Buffers< {ty} > >");
                (reference.clone(), format!("({reference}){handles}"))
            }
            (_, Some(_)) => fail!(*at, "an array of `{}`s can have only one dimension", kind.name),
            (Type::Array(inner, Length::Open), None) => {
                let pointer = format!("__hlsl::Pointer<const {} >", self.spell(member, inner)?);
                (pointer.clone(), format!("({pointer})__builtin_addressof({handles}[0])"))
            }
            (Type::Array(..), None) => {
                let reference = format!("__hlsl::Ref<const {} >", self.spell(member, &member.ty)?);
                (reference.clone(), format!("({reference}){handles}"))
            }
            (_, None) => (self.spell(member, one)?, format!("{{ {handles}[0] }}")),
        };
        Ok(format!("{declaration} inline {result} {name}() {{ return {value}; }}"))
    }
}

fn resource(member: &Member, binding: Binding, count: Option<u32>, descriptor: Descriptor) -> Variable {
    let (name, coherent) = (member.name.into(), member.qualifiers.is_coherent);
    Variable::Resource(described::Resource {
        name,
        set: binding.set,
        binding: binding.number,
        count,
        coherent,
        descriptor,
    })
}

fn constants(contents: described::Type, is_stored: bool) -> Descriptor {
    if is_stored {
        Descriptor::StorageBuffer { contents, writable: false, counter: None }
    } else {
        Descriptor::UniformBuffer(contents)
    }
}

fn descriptor(
    member: &Member,
    kind: &ResourceType,
    element: &Type,
    binding: Binding,
    placer: &Placer,
) -> Result<(Descriptor, InIr)> {
    let buffer = |element: &Type| {
        let Placed { ty: contents, in_ir, .. } = placer.array(placer.place(element, member.at)?, None, member.at)?;
        Ok((Descriptor::StorageBuffer { contents, writable: kind.is_writable, counter: binding.counter }, in_ir))
    };
    match kind.class {
        ResourceClass::Sampler => Ok((Descriptor::Sampler, InIr::default())),
        ResourceClass::Bytes => buffer(&Type::Scalar(Scalar::Uint)),
        ResourceClass::Structured(_) => buffer(element),
        ResourceClass::Constants | ResourceClass::StoredConstants => {
            let placed = placer.place(element, member.at)?;
            Ok((constants(placed.ty, kind.class == ResourceClass::StoredConstants), placed.in_ir))
        }
        ResourceClass::Image { dim, arrayed, multisampled } => {
            let (scalar, channels) = match *element {
                Type::Scalar(scalar) if scalar != Scalar::Double => (scalar, 1),
                Type::Vector(scalar, channels) if scalar != Scalar::Double => (scalar, channels),
                _ => fail!(member.at, "the texels of `{}` must be scalars or vectors, and not of doubles", member.name),
            };
            let attachment = member.qualifiers.attachment.filter(|_| dim == Dim::DimSubpassData);
            if dim == Dim::DimSubpassData && attachment.is_none() {
                fail!(member.at, "a subpass input needs `[[vk::input_attachment_index(N)]]`");
            }
            let formats = FORMATS.iter().find(|row| row.0.contains(&scalar)).filter(|_| channels != 3);
            let guess = formats.map(|row| row.1[usize::from(channels / 2)]);
            let format = member.qualifiers.image_format.or(guess).filter(|_| kind.is_writable || dim == Dim::DimBuffer);
            let (channel, storage) = (scalar.stored(), kind.is_writable);
            Ok((
                Descriptor::Image(described::Image {
                    depth: None,
                    dim,
                    channel,
                    arrayed,
                    multisampled,
                    storage,
                    format,
                    attachment,
                }),
                InIr::default(),
            ))
        }
    }
}
