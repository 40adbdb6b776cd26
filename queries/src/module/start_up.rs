//! What runs when a kernel module is loaded and unloaded: constructors, destructors, and the filling of variables.

use spvd_ir::{ConstantKind, Layout, Linkage, Metadata, Op, Program, Refusal, Symbol, Value};
use spvd_lower::{Environment, Global, Role, spirv::ExecutionMode};
use spvd_passes::{Dialect, nodes_about, only_binds_resources};

use super::layout::ModuleBuilder;
use crate::{items, lowering::World, sources::File};

/// The steps of a module's initializer and finalizer.
#[derive(Default)]
pub(super) struct StartUp {
    pub initializer: Vec<Symbol>,
    pub finalizer: Vec<Symbol>,
}

impl ModuleBuilder<'_> {
    pub fn declare_start_up(&mut self) {
        let initializer =
            [self.target.late_variables.clone(), self.listed("llvm.global_ctors", ExecutionMode::Initializer)].concat();
        let finalizer = self.listed("llvm.global_dtors", ExecutionMode::Finalizer).into_iter().rev().collect();
        self.start_up = StartUp { initializer, finalizer };
        let firsts = [
            (self.start_up.initializer.first().copied(), Role::Initializer),
            (self.start_up.finalizer.first().copied(), Role::Finalizer),
        ];
        for (first, role) in firsts {
            first.map(|symbol| self.declare(self.db.keys().intern(Global::Function(symbol, role)), symbol));
        }
    }

    /// The functions in the lists of this name, by rising priority, but for kernels that have `mode` themselves.
    fn listed(&mut self, name: &str, mode: ExecutionMode) -> Vec<Symbol> {
        let (world, mut functions) = (World::new(self.db, None, None), Vec::new());
        let globals = self.link.files(self.db).flat_map(|file| items::visible(self.db, file));
        for list in globals.filter(|it| it.linkage == Linkage::Appending && self.db.inputs().name(it.symbol) == name) {
            let entries = match world.initializer(list.symbol).and_then(|value| world.pool().constant_kind(value)) {
                Some(ConstantKind::Aggregate(entries)) => entries,
                _ => continue,
            };
            match entries
                .iter()
                .filter(|entry| !entry.is_zero())
                .map(|&entry| function_of(&world, entry))
                .collect::<Option<Vec<_>>>()
            {
                Some(listed)
                    if !self.target.is_opencl() && listed.iter().all(|&(_, it)| self.is_needless(it, mode)) => {}
                _ if !self.target.is_opencl() => {
                    self.refuse(
                        list.symbol,
                        &Refusal::new(
                            "a shader has no global constructors or destructors; call them from its entry point",
                        ),
                    );
                }
                Some(listed) => functions.extend(listed),
                None => self.refuse(list.symbol, &Refusal::new("each entry must hold a priority and a function")),
            }
        }
        let has_mode = |node: &[Metadata]| node.first().and_then(Metadata::as_u32) == Some(mode as u32);
        functions.retain(|&(_, function)| !nodes_about(&world, function, "spirv.ExecutionMode").any(has_mode));
        functions.sort_by_key(|&(priority, _)| priority);
        functions.into_iter().map(|(_, function)| function).collect()
    }

    /// Whether a shader does without a constructor. Clang lists one for each file of HLSL that has a resource, though
    /// the entry points of that file call it too.
    fn is_needless(&self, function: Symbol, mode: ExecutionMode) -> bool {
        let (world, home) = (World::new(self.db, None, Some(self.link)), self.db.inputs().file_of(function));
        let has_shader = |&&file: &&File| items::visible(self.db, file).iter().any(|it| it.entry_point.is_some());
        let is_called = self.target.dialect == Dialect::Hlsl
            && mode == ExecutionMode::Initializer
            && world.header(function).name.starts_with("_GLOBAL__sub_I_")
            && self.link.sources(self.db).iter().filter(has_shader).eq([&home]);
        let (layout, held_by) =
            (Layout::new(world.pool(), &self.target.data_layout), |it| world.held_by(self.target, it));
        is_called || only_binds_resources(&world, &layout, &held_by, function) == Ok(true)
    }
}

/// The priority and the function of a list's entry.
fn function_of(world: &World, entry: Value) -> Option<(u64, Symbol)> {
    let pool = world.pool();
    let (priority, mut address) = (pool.constant_member(entry, 0)?.as_unsigned()?, pool.constant_member(entry, 1)?);
    while let Some(ConstantKind::Expr(Op::Cast(_), operands)) = pool.constant_kind(address) {
        address = operands[0];
    }
    let Value::Global(function, _) = address else { return None };
    world.header(function).function().map(|_| (priority, function))
}
