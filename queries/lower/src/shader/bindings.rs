//! What only a whole module tells of its resources: implicit bindings, unused ones, aliases and coherence.

use rspirv::spirv;
use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{Binding, BufferType, Name, Pool};

use super::images::ImageType;
use crate::{Decoration, Needs, Target, Version};

/// A resource that a module declares, with the id of its variable if it has one.
pub type Variable = (Binding, Option<u32>);

/// What the variables of one resource share, though they may see it through different types.
fn identity(binding: &Binding) -> (u32, u32, bool, Name) {
    (binding.set, binding.number, binding.implicit, binding.name)
}

/// The positions of the bindings that stay in a module that keeps its unused resources: the first of each resource.
pub fn preserved_resources(bindings: impl Iterator<Item = Binding>) -> Vec<usize> {
    let mut present = FxHashSet::default();
    bindings.enumerate().filter(|(_, binding)| present.insert(identity(binding))).map(|(at, _)| at).collect()
}

/// The decorations that `variables` get from being in one module, each with its target.
pub fn resource_decorations(
    pool: &Pool,
    target: &Target,
    needs: &Needs,
    variables: &[Variable],
) -> Vec<(u32, Decoration)> {
    let plain = |kind| move |id| (id, Decoration::new(kind, []));
    let mut decorations: Vec<_> = aliases(pool, variables).into_iter().map(plain(spirv::Decoration::Aliased)).collect();
    // In the GLSL450 memory model, barriers and orderings cover plain accesses only to `Coherent` variables.
    let is_ordered = |binding: &Binding| needs.orders_resources && !binding.counter && binding.is_writable(pool);
    let coherent = variables.iter().filter(|(binding, _)| binding.coherent || is_ordered(binding));
    decorations.extend(coherent.filter_map(|&(_, id)| id).map(plain(spirv::Decoration::Coherent)));
    for &(binding, id) in variables {
        decorations.extend(
            id.into_iter()
                .flat_map(|id| unused_accesses(pool, target, needs, &binding).map(move |kind| plain(kind)(id))),
        );
    }
    decorations.extend(implicit_bindings(variables));
    decorations
}

/// What the module never does with a storage image. A device that can write images without a format may be unable to
/// read them, and before Vulkan 1.3 it goes by these decorations and not by the code.
fn unused_accesses(
    pool: &Pool,
    target: &Target,
    needs: &Needs,
    binding: &Binding,
) -> impl Iterator<Item = spirv::Decoration> + use<> {
    let is_among = |images: &[Binding]| images.iter().any(|image| identity(image) == identity(binding));
    let (is_read, is_written) = (is_among(&needs.read_images), is_among(&needs.written_images));
    let is_strict = !target.has(Version(6))
        && ImageType::of(pool, binding.ty)
            .is_some_and(|image| image.is_storage && image.format == spirv::ImageFormat::Unknown);
    let unread = (!is_read && (is_written || is_strict)).then_some(spirv::Decoration::NonReadable);
    unread.into_iter().chain((!is_written && is_strict).then_some(spirv::Decoration::NonWritable))
}

/// A buffer that is accessed with several types has a variable for each, and drivers must be told that they overlap.
fn aliases(pool: &Pool, variables: &[Variable]) -> Vec<u32> {
    let buffers = variables.iter().filter_map(|&(binding, id)| {
        BufferType::of(pool, binding.ty).filter(|buffer| !buffer.uniform)?;
        // Each linked file counts its implicit bindings from zero.
        let name = binding.implicit.then(|| &pool[binding.name]);
        Some(((binding.set, binding.number, name), id?))
    });
    let mut buffers: Vec<_> = buffers.collect();
    buffers.sort_unstable();
    buffers.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).flatten().map(|&(_, id)| id).collect()
}

/// As in LLVM, implicit bindings take the lowest free numbers of their sets, in the order that the front end gives.
/// A resource that is declared but not used holds its number too, so using it moves no other.
fn implicit_bindings(variables: &[Variable]) -> Vec<(u32, Decoration)> {
    let (mut implicit, explicit): (Vec<&Variable>, Vec<_>) =
        variables.iter().partition(|(binding, _)| binding.implicit);
    let taken: FxHashSet<(u32, u32)> = explicit.iter().map(|(binding, _)| (binding.set, binding.number)).collect();
    implicit.sort_by_key(|(binding, _)| binding.number);
    let (mut numbers, mut next_free) = (FxHashMap::default(), FxHashMap::<u32, u32>::default());
    let mut decorations = Vec::new();
    for (binding, id) in implicit {
        let number = *numbers.entry(identity(binding)).or_insert_with(|| {
            let next = next_free.entry(binding.set).or_default();
            while taken.contains(&(binding.set, *next)) {
                *next += 1;
            }
            std::mem::replace(next, *next + 1)
        });
        decorations.extend(id.map(|id| (id, Decoration::new(spirv::Decoration::Binding, [number]))));
    }
    decorations
}
