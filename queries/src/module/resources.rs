//! Gathers a module's resources, and applies what Vulkan's rules make of them together.

use rustc_hash::FxHashSet;
use spvd_ir::{Binding, Program, Symbol};
use spvd_lower::{Global, Key, device_block_decoration, preserved_resources, resource_decorations};
use spvd_passes::spaces;

use super::layout::ModuleBuilder;
use crate::{items, lowering::World};

impl ModuleBuilder<'_> {
    pub fn bind_resources(&mut self) {
        if self.target.is_opencl() {
            return;
        }
        let resources = self.resources();
        if self.target.preserve_bindings {
            for position in preserved_resources(resources.iter().map(|&(_, binding, _)| binding)) {
                let (key, _, user) = resources[position];
                self.declare(key, user);
            }
            self.keep_push_constants();
        }
        let variables: Vec<_> = resources.iter().map(|&(key, binding, _)| (binding, self.ids.get(key))).collect();
        for (id, decoration) in resource_decorations(self.db.pool(), self.target, &self.needs, &variables) {
            self.sections.decorate(id, &decoration);
        }
        let mut decorated = FxHashSet::default();
        for &key in self.functions.iter().flat_map(|function| &function.outline.keys) {
            if let Some((block, decoration)) = device_block_decoration(self.db.keys(), &self.needs, key)
                && decorated.insert(block)
            {
                self.sections.decorate(self.ids.of(block), &decoration);
            }
        }
    }

    /// Those that are used and then those that are only declared, each with the first function that names it.
    fn resources(&self) -> Vec<(Key, Binding, Symbol)> {
        let keys = self.db.keys();
        let binding = |key: Key| if let Global::Resource(binding) = keys[key] { Some(binding) } else { None };
        let (mut resources, mut seen) = (Vec::new(), FxHashSet::default());
        let used = self.functions.iter().map(|function| (function.symbol, &function.outline.keys));
        let declared = self.functions.iter().map(|function| (function.symbol, &function.outline.declared));
        for (user, list) in used.chain(declared) {
            let found = list.iter().filter_map(|&key| Some((key, binding(key)?, user)));
            resources.extend(found.filter(|&(key, ..)| seen.insert(key)));
        }
        resources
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
}
