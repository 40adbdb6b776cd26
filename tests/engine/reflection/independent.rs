//! spvd's reflection of the game shaders, against what spirq reads from the same words.

use std::collections::BTreeSet;

use spirq::{
    ReflectConfig,
    constant::{Constant, ConstantValue},
    spirv::{ExecutionMode, ExecutionModel},
    ty::{AccessType, DescriptorType, ScalarType, Type as TheirType},
    var::Variable,
};
use spvd_reflection::{DescriptorKind, Reflection, Scalar, Stage, Type};

use crate::game::{Build, SHADERS};

/// Both readers' findings are put in the same words.
type Facts = BTreeSet<String>;

fn our_type(ty: &Type, in_buffer: bool) -> String {
    let scalar = |scalar: &Scalar| format!("{scalar:?}").to_lowercase();
    match ty {
        Type::Scalar(element) => scalar(element),
        Type::Vector { element, count, .. } => format!("{}x{count}", scalar(element)),
        Type::Array { element, length, stride, .. } => {
            format!("[{}; {length:?} by {:?}]", our_type(element, in_buffer), in_buffer.then_some(stride))
        }
        Type::Struct { members, .. } => {
            let members =
                members.iter().map(|m| format!("{:?} at {}: {}", m.name, m.offset, our_type(&m.ty, in_buffer)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        Type::Image(image) => format!("image {:?} {}", image.element.as_ref().map(scalar), image.arrayed),
        Type::Sampler => "sampler".to_owned(),
        other => panic!("no game shader has a {other:?}"),
    }
}

fn their_type(ty: &TheirType) -> String {
    let scalar = |scalar: &ScalarType| scalar.to_string();
    match ty {
        TheirType::Scalar(element) => scalar(element),
        TheirType::Vector(vector) => format!("{}x{}", scalar(&vector.scalar_ty), vector.nscalar),
        TheirType::Array(array) => {
            format!("[{}; {:?} by {:?}]", their_type(&array.element_ty), array.nelement, array.stride)
        }
        TheirType::Struct(structure) => {
            let members = structure.members.iter();
            let members = members.map(|m| format!("{:?} at {}: {}", m.name, m.offset.unwrap(), their_type(&m.ty)));
            format!("{{{}}}", members.collect::<Vec<_>>().join(", "))
        }
        TheirType::SampledImage(image) => format!("image {:?} {}", Some(scalar(&image.scalar_ty)), image.is_array),
        TheirType::Sampler(_) => "sampler".to_owned(),
        other => panic!("no game shader has a {other:?}"),
    }
}

fn our_facts(reflection: &Reflection) -> Facts {
    let [entry] = &reflection.entry_points[..] else { panic!("each shader has one entry point") };
    let mut facts = Facts::from([format!("{:?} {} {:?}", entry.stage, entry.name, entry.workgroup_size)]);
    for (side, variables) in [("in", &entry.inputs), ("out", &entry.outputs)] {
        facts.extend(
            variables.iter().map(|v| format!("{side} {} {:?}: {}", v.location, v.name, our_type(&v.ty, false))),
        );
    }
    facts.extend(reflection.bindings.iter().map(|b| {
        let (count, ty) = (b.count.unwrap_or(0), our_type(&b.ty, true));
        format!("({}, {}) {:?} {:?} {count}: {ty}", b.set, b.binding, b.name, (b.kind, b.read_only))
    }));
    facts.extend(reflection.push_constants.iter().map(|p| format!("push {} bytes: {}", p.size, our_type(&p.ty, true))));
    let constants = reflection.specialization_constants.iter();
    facts.extend(constants.map(|c| format!("constant {}: {}", c.id, our_type(&Type::Scalar(c.ty), false))));
    facts
}

fn their_facts(words: &[u32]) -> Facts {
    let entry = ReflectConfig::new().spv(words).ref_all_rscs(true).reflect().unwrap().remove(0);
    let stage = match entry.exec_model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::GLCompute => Stage::Compute,
        other => panic!("no game shader is a {other:?}"),
    };
    let extent = |constant: &Constant| match constant.value {
        ConstantValue::U32(extent) => extent,
        ref other => panic!("{other:?} is no size"),
    };
    let size = entry.exec_modes.iter().find(|mode| mode.exec_mode == ExecutionMode::LocalSize);
    let size = size.map(|mode| mode.operands.iter().map(extent).collect::<Vec<_>>());
    let variables = entry.vars.iter().map(|variable| match variable {
        Variable::Input { name, location, ty } => format!("in {} {name:?}: {}", location.loc(), their_type(ty)),
        Variable::Output { name, location, ty } => format!("out {} {name:?}: {}", location.loc(), their_type(ty)),
        Variable::Descriptor { name, desc_bind, desc_ty, ty, nbind } => {
            let kind = match desc_ty {
                DescriptorType::Sampler() => (DescriptorKind::Sampler, true),
                DescriptorType::SampledImage() => (DescriptorKind::SampledImage, true),
                DescriptorType::UniformBuffer() => (DescriptorKind::UniformBuffer, true),
                DescriptorType::StorageBuffer(access) => {
                    (DescriptorKind::StorageBuffer, *access == AccessType::ReadOnly)
                }
                other => panic!("no game shader has a {other:?}"),
            };
            format!("{:?} {name:?} {kind:?} {nbind}: {}", desc_bind.into_inner(), their_type(ty))
        }
        Variable::PushConstant { ty, .. } => format!("push {} bytes: {}", ty.nbyte().unwrap(), their_type(ty)),
        Variable::SpecConstant { spec_id, ty, .. } => format!("constant {spec_id}: {}", their_type(ty)),
    });
    variables.chain([format!("{stage:?} {} {size:?}", entry.name)]).collect()
}

#[test]
fn reflection_agrees_with_spirq() {
    for (shader, build) in SHADERS.into_iter().flat_map(|shader| Build::all().map(move |build| (shader, build))) {
        let module = build.compile(shader);
        let facts = our_facts(&module.reflection());
        assert!(facts.len() >= 2, "{shader}: {facts:#?}");
        assert_eq!(facts, their_facts(module.words()), "{shader}, {build:?}");
    }
}

#[test]
fn the_interface_does_not_depend_on_the_target_or_on_optimisation() {
    for shader in SHADERS {
        let usual = Build::USUAL.compile(shader).reflection();
        for build in Build::all() {
            let other = build.compile(shader).reflection();
            assert!(other.same_interface(&usual), "{shader}, {build:?}: {other:#?} is not {usual:#?}");
        }
    }
}
