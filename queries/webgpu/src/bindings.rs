//! WebGPU gives each resource a binding of its own, and has no texture that brings its sampler along.

use rspirv::{
    dr::{Instruction, Operand},
    spirv::{Decoration, Op, StorageClass},
};
use rustc_hash::FxHashMap;

use crate::{
    Refusal,
    editor::{Editor, Id, id_at},
    images,
};

const RESOURCES: [StorageClass; 3] =
    [StorageClass::UniformConstant, StorageClass::Uniform, StorageClass::StorageBuffer];

/// HLSL's classes of register. Of resources that share a binding, the first class keeps it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Class {
    Uniform,
    ReadOnly,
    Writable,
    Sampler,
}

/// How far apart the classes move. wgpu allows bindings below 1,000.
const CLASS_DISTANCE: u32 = 100;

/// Each combined image sampler becomes an image and a sampler, for now at the same binding.
pub fn split_combined_samplers(editor: &mut Editor) -> Result<(), Refusal> {
    // The sampler, or the pointer to it, that goes with each image.
    let mut samplers = FxHashMap::default();
    for (variable, class, ty) in editor.variables(&[StorageClass::UniformConstant]) {
        let Some(combined) = editor.declared_as(editor.element_of(ty), Op::TypeSampledImage) else { continue };
        let parts = [id_at(combined, 0), editor.declare(Op::TypeSampler, None, Vec::new())];
        let [image, sampler] = parts.map(|part| editor.with_element(ty, part));
        editor.retype(variable, class, image);
        let sampler = editor.variable(variable, class, sampler);
        editor.copy_decorations(variable, sampler);
        editor.set_name(sampler, format!("{}_sampler", editor.name(variable)));
        samplers.insert(variable, sampler);
    }
    editor.rewrite(|editor, inst| {
        let first = inst.operands.first().and_then(Operand::id_ref_any);
        let Some((image, &sampler)) = first.and_then(|image| Some((image, samplers.get(&image)?))) else {
            return editor.keep(inst);
        };
        let pointee = |editor: &Editor, pointer| editor.element_of(editor.target_of(pointer).expect("a pointer").1);
        if inst.class.opcode == Op::Load {
            let parts = [image, sampler].map(|part| editor.emit(Op::Load, pointee(editor, part), [part]));
            return editor.keep(Instruction::new(
                Op::SampledImage,
                inst.result_type,
                inst.result_id,
                parts.map(Operand::IdRef).into(),
            ));
        }
        let [image_type, sampler_type] =
            [image, sampler].map(|part| editor.pointer(StorageClass::UniformConstant, pointee(editor, part)));
        let operands = [Operand::IdRef(sampler)].into_iter().chain(inst.operands[1..].iter().cloned()).collect();
        let element = editor.emit_operands(inst.class.opcode, sampler_type, operands);
        samplers.extend(inst.result_id.map(|image| (image, element)));
        editor.keep(Instruction { result_type: Some(image_type), ..inst })
    })
}

/// Moves each resource that shares its binding with one of an earlier class.
pub fn separate(editor: &mut Editor) -> Result<(), Refusal> {
    for group in sharing(editor) {
        let classes: Vec<Class> = group.iter().map(|variable| class_of_resource(editor, *variable, &group)).collect();
        let first = classes.iter().min().copied();
        for (variable, class) in group.into_iter().zip(classes).filter(|(_, class)| Some(*class) > first) {
            let binding = editor.number(variable, None, Decoration::Binding);
            let moved = binding.map(|binding| binding.saturating_add(CLASS_DISTANCE * class as u32));
            editor.decorate(variable, Decoration::Binding, moved);
        }
    }
    // Buffers of one class that are left are views of one buffer.
    for group in sharing(editor) {
        let classes = || group.iter().filter_map(|variable| editor.target_of(*variable)).map(|target| target.0);
        if classes().any(|class| class == StorageClass::UniformConstant || Some(class) != classes().next()) {
            let reason = format!("`{}` and `{}` share a binding", editor.name(group[0]), editor.name(group[1]));
            return editor.refuse_variable(group[1], &reason);
        }
    }
    Ok(())
}

/// The groups of resources that have one binding, where some entry point uses several of them.
pub fn sharing(editor: &Editor) -> Vec<Vec<Id>> {
    let uses = editor.uses();
    // One that is only preserved is part of every entry point's layout.
    let users = |variable: Id| uses.iter().filter(move |used| used.contains(&variable));
    let meet = |a: Id, b: Id| users(a).any(|used| used.contains(&b)) || users(a).count().min(users(b).count()) == 0;
    let mut groups: Vec<([Option<u32>; 2], Vec<Id>)> = Vec::new();
    for (variable, ..) in editor.variables(&RESOURCES) {
        let place = [Decoration::DescriptorSet, Decoration::Binding].map(|kind| editor.number(variable, None, kind));
        let met = groups.extract_if(.., |group| group.0 == place && group.1.iter().any(|other| meet(variable, *other)));
        let joined = met.flat_map(|group| group.1).chain([variable]).collect();
        groups.push((place, joined));
    }
    groups.into_iter().map(|group| group.1).filter(|group| group.len() > 1).collect()
}

/// The views of a buffer have one name, and move together.
fn class_of_resource(editor: &Editor, variable: Id, group: &[Id]) -> Class {
    let storage = |variable| editor.target_of(variable).map(|target| target.0);
    let is_view = |other: &&Id| {
        storage(variable) == Some(StorageClass::StorageBuffer)
            && (storage(**other), editor.name(**other)) == (storage(variable), editor.name(variable))
    };
    group.iter().filter(is_view).fold(class_of(editor, variable), |class, view| class.max(class_of(editor, *view)))
}

fn class_of(editor: &Editor, variable: Id) -> Class {
    let (storage, ty) = editor.target_of(variable).expect("a variable is a pointer");
    let ty = editor.element_of(ty);
    match storage {
        StorageClass::Uniform => Class::Uniform,
        StorageClass::StorageBuffer if is_read_only(editor, variable) => Class::ReadOnly,
        _ if editor.declared_as(ty, Op::TypeSampler).is_some() => Class::Sampler,
        StorageClass::UniformConstant if !images::is_storage(editor, ty) => Class::ReadOnly,
        _ => Class::Writable,
    }
}

/// Of a storage buffer.
pub fn is_read_only(editor: &Editor, variable: Id) -> bool {
    let block = editor.target_of(variable).map(|(_, ty)| editor.element_of(ty)).expect("a variable is a pointer");
    let mut members = 0..editor.global(block).map_or(0, |block| block.operands.len() as u32);
    editor.has(variable, Decoration::NonWritable)
        || members.all(|member| editor.decoration(block, Some(member), Decoration::NonWritable).is_some())
}
