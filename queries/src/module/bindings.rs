//! What only a whole module tells of its resources: implicit bindings, unused ones, aliases and coherence.

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{Program, Symbol};
use spvd_lower::{Decoration, Global, Key, spirv};
use spvd_passes::{Binding, BufferType, spaces};

use super::layout::Builder;
use crate::{items, lowering::World};

impl Builder<'_> {
    /// As in LLVM, implicit bindings take the lowest free numbers of their sets, in the order that the front end gives.
    /// A resource that is declared but not used holds its number too, so using it moves no other.
    pub fn bind_resources(&mut self) {
        if self.target.is_kernel() {
            return;
        }
        let keys = self.db.keys();
        let binding = |key: Key| if let Global::Resource(binding) = keys[key] { Some(binding) } else { None };
        let (mut resources, mut seen): (Vec<(Key, Binding, Symbol)>, _) = (Vec::new(), FxHashSet::default());
        let used = self.functions.iter().map(|function| (function.symbol, &function.outline.keys));
        let declared = self.functions.iter().map(|function| (function.symbol, &function.outline.declared));
        for (user, list) in used.chain(declared) {
            let found = list.iter().filter_map(|&key| Some((key, binding(key)?, user)));
            resources.extend(found.filter(|&(key, ..)| seen.insert(key)));
        }

        let identity = |it: &Binding| (it.set, it.number, it.implicit, it.name);
        if self.target.preserve_bindings {
            let mut present = FxHashSet::default();
            for &(key, binding, user) in &resources {
                if present.insert(identity(&binding)) {
                    self.declare(key, user);
                }
            }
            self.keep_push_constants();
        }

        self.mark_aliases(&resources);
        if self.needs.orders_resources {
            self.mark_coherent(&resources);
        }

        let explicit = resources.iter().filter(|(_, binding, _)| !binding.implicit);
        let taken: FxHashSet<(u32, u32)> = explicit.map(|(_, binding, _)| (binding.set, binding.number)).collect();
        resources.retain(|(_, binding, _)| binding.implicit);
        resources.sort_by_key(|(_, binding, _)| binding.number);
        let (mut numbers, mut next_free) = (FxHashMap::default(), FxHashMap::<u32, u32>::default());
        for (key, binding, _) in resources {
            let number = *numbers.entry(identity(&binding)).or_insert_with(|| {
                let next = next_free.entry(binding.set).or_default();
                while taken.contains(&(binding.set, *next)) {
                    *next += 1;
                }
                std::mem::replace(next, *next + 1)
            });
            if let Some(id) = self.ids.get(key) {
                self.sections.decorate(id, &Decoration::new(spirv::Decoration::Binding, [number]));
            }
        }
    }

    /// They are part of a pipeline's layout too.
    fn keep_push_constants(&mut self) {
        let world = World::new(self.db, None, None);
        for global in self.link.sources(self.db).iter().flat_map(|&file| items::visible(self.db, file)) {
            let header = world.header(global.symbol);
            if header.variable().is_some() && header.space == spaces::PUSH_CONSTANT {
                self.declare(self.db.keys().intern(Global::Variable(global.symbol)), global.symbol);
            }
        }
    }

    /// A buffer that is accessed with several types has a variable for each, and drivers must be told that they overlap.
    fn mark_aliases(&mut self, resources: &[(Key, Binding, Symbol)]) {
        let buffers = resources.iter().filter_map(|(key, binding, _)| {
            BufferType::of(self.db.pool(), binding.ty).filter(|buffer| !buffer.uniform)?;
            // Each linked file counts its implicit bindings from zero.
            let name = binding.implicit.then(|| &self.db.pool()[binding.name]);
            Some(((binding.set, binding.number, name), self.ids.get(*key)?))
        });
        let mut buffers: Vec<_> = buffers.collect();
        buffers.sort_unstable();
        for &(_, id) in buffers.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).flatten() {
            self.sections.decorate(id, &Decoration::new(spirv::Decoration::Aliased, []));
        }
    }

    /// In the GLSL450 memory model, barriers and orderings cover plain accesses only to `Coherent` variables.
    fn mark_coherent(&mut self, resources: &[(Key, Binding, Symbol)]) {
        let writable =
            resources.iter().filter(|(_, binding, _)| !binding.counter && binding.is_writable(self.db.pool()));
        for id in writable.filter_map(|&(key, ..)| self.ids.get(key)) {
            self.sections.decorate(id, &Decoration::new(spirv::Decoration::Coherent, []));
        }
    }
}
