//! The layout query: which functions and globals a module has, in which order, and with which ids.
//!
//! Everything is ordered by first use, starting from the roots in source order. That is what makes a warm
//! build equal a clean one: no hash order and no interned number takes part.

use std::{ops::Range, sync::Arc};

use rustc_hash::FxHashMap;
use spvd_ir::{Linkage, Program, Refusal, Symbol};
use spvd_lower::{
    Code, Declaration, Decoration, Global, Key, Keys, Needs, Outline, Role, Target,
    spirv::{AddressingModel, Capability, LinkageType, MemoryModel, Op},
    string_words,
};

use super::{
    Unit,
    findings::Findings,
    ids::Ids,
    link::{self, Link, Resolution},
    sections::Sections,
    start_up::StartUp,
    target,
};
use crate::{
    database::Db,
    diagnostic::{Location, Problem},
    items,
    journal::{self, Query, Subject},
    lowering::{self, Instance, TargetId, World},
};

/// SPIR-V's universal limit.
const MAX_VARIABLES: usize = 65535;

#[derive(salsa::SalsaValue)]
pub(crate) struct ModuleLayout<'db> {
    pub sections: Arc<Sections>,
    /// Imports first, as SPIR-V demands.
    pub functions: Vec<Placed<'db>>,
    /// The id of each key of each function.
    pub ids: Vec<u32>,
    /// Local ids start here.
    pub first_local: u32,
    /// Whether it has no entry point and exports nothing.
    pub is_empty: bool,
    /// Whether indices of unknown uniformity count as non-uniform.
    pub non_uniform_escapes: bool,
}

#[derive(salsa::SalsaValue)]
pub(crate) struct Placed<'db> {
    pub instance: Instance<'db>,
    /// Its part of [`ModuleLayout::ids`].
    pub ids: Range<usize>,
}

#[salsa::tracked(no_eq)]
pub(crate) fn layout<'db>(db: &'db dyn Db, unit: Unit<'db>) -> Result<ModuleLayout<'db>, Vec<Problem>> {
    journal::note_run(Query::Layout, Subject::Module);
    let link = unit.link(db);
    let target_id = target::target(db, unit).as_ref().map_err(|problem| vec![problem.clone()])?.id;
    let resolution = link::resolution(db, link);
    if !resolution.problems.is_empty() {
        return Err(resolution.problems.clone());
    }
    let mut findings = Findings::default();
    loop {
        let target_id = findings.target(db, target_id);
        let mut builder = ModuleBuilder {
            db,
            keys: db.keys(),
            link,
            target_id,
            target: target_id.target(db),
            resolution,
            findings,
            start_up: StartUp::default(),
            ids: Ids::default(),
            nodes: vec![Node::Unusable],
            pending_functions: Vec::new(),
            addressed: FxHashMap::default(),
            functions: Vec::new(),
            function_ids: Vec::new(),
            needs: Needs::default(),
            sections: Sections::default(),
            problems: Vec::new(),
        };
        let is_empty = builder.place_everything()?;
        if !builder.find_more() {
            return builder.finish(is_empty);
        }
        findings = builder.findings;
    }
}

pub(super) fn check_bound(ids: u64) -> Result<(), Vec<Problem>> {
    if ids > Code::MAX_BOUND.into() {
        let message = format!("this module needs over {} ids, SPIR-V's limit", Code::MAX_BOUND);
        return Err(vec![Problem::new(Location::Module, message)]);
    }
    Ok(())
}

/// What a global id stands for.
#[derive(Clone, Copy)]
pub(super) enum Node<'db> {
    /// Id 0, and anything that was refused.
    Unusable,
    /// With its position among the functions, once it is lowered.
    Function(Option<usize>),
    /// A number or a vector of them, which is written as soon as it is met.
    Number,
    Declaration {
        declaration: &'db Declaration,
        state: super::declarations::State,
    },
}

pub(super) struct PlacedFunction<'db> {
    pub id: u32,
    pub symbol: Symbol,
    pub outline: &'db Outline,
    pub placed: Placed<'db>,
}

pub(super) struct ModuleBuilder<'db> {
    pub db: &'db dyn Db,
    pub keys: &'db Keys,
    pub link: Link<'db>,
    pub target_id: TargetId<'db>,
    pub target: &'db Target,
    pub resolution: &'db Resolution,
    pub findings: Findings,
    pub start_up: StartUp,
    pub ids: Ids,
    /// By id.
    pub nodes: Vec<Node<'db>>,
    pending_functions: Vec<(u32, Symbol, Role)>,
    /// The number of each function whose address is taken.
    addressed: FxHashMap<Symbol, u32>,
    pub functions: Vec<PlacedFunction<'db>>,
    pub function_ids: Vec<u32>,
    pub needs: Needs,
    pub sections: Sections,
    pub problems: Vec<Problem>,
}

impl<'db> ModuleBuilder<'db> {
    /// Gives every function and global its id, and tells whether there are none.
    fn place_everything(&mut self) -> Result<bool, Vec<Problem>> {
        for root in link::roots(self.db, self.link, self.target) {
            let (Global::Function(symbol, _) | Global::Variable(symbol)) = root else { continue };
            self.declare(self.keys.intern(root), symbol);
        }
        self.export_aliases();
        self.declare_start_up();
        let is_empty = self.nodes.len() == 1;
        let (mut next, mut least_ids) = (0, 0);
        while let Some(&(id, symbol, role)) = self.pending_functions.get(next) {
            least_ids += u64::from(self.place_function(id, symbol, role).map_or(0, |outline| outline.least_ids));
            check_bound(least_ids)?;
            next += 1;
        }
        Ok(is_empty)
    }

    fn finish(&mut self, is_empty: bool) -> Result<ModuleLayout<'db>, Vec<Problem>> {
        if self.problems.is_empty() {
            self.refuse_recursion();
            self.check_function_addresses();
            self.bind_resources();
            self.check_retyped();
            self.write_header();
            self.check_limits();
        }
        if !self.problems.is_empty() {
            return Err(std::mem::take(&mut self.problems));
        }
        self.functions.sort_by_key(|function| function.outline.linkage != Some(LinkageType::Import));
        Ok(ModuleLayout {
            sections: Arc::new(std::mem::take(&mut self.sections)),
            functions: self.functions.drain(..).map(|function| function.placed).collect(),
            ids: std::mem::take(&mut self.function_ids),
            first_local: self.nodes.len() as u32,
            is_empty,
            non_uniform_escapes: self.needs.non_uniform_escapes,
        })
    }

    /// A function is exported under an alias by a wrapper. A variable can have only one name that is exported.
    fn export_aliases(&mut self) {
        let (world, mut renamed) = (World::new(self.db, None, None), Vec::new());
        for (alias, aliasee) in link::exported_aliases(self.db, self.link, self.target) {
            let header = world.header(aliasee);
            if header.function().is_some_and(|function| !function.variadic) {
                self.declare(self.keys.intern(Global::Function(alias, Role::Callee)), alias);
            } else if header.variable().is_some() && header.linkage == Linkage::Internal && !renamed.contains(&aliasee)
            {
                let id = self.declare(self.keys.intern(Global::Variable(aliasee)), alias);
                self.needs.capability(Capability::Linkage);
                self.sections.decorate(id, &Decoration::linkage(&world.header(alias).name, LinkageType::Export));
                renamed.push(aliasee);
            }
        }
    }

    /// A function's address is only a number, which is enough unless code that is not here calls through it.
    fn check_function_addresses(&mut self) {
        let mut imports =
            self.functions.iter().filter(|function| function.outline.linkage == Some(LinkageType::Import));
        if let Some((addressed, import)) = self.needs.addressed_function.zip(imports.next()) {
            let message = format!(
                "the address of this function cannot be expressed in SPIR-V, and the imported `@{}` might call it",
                import.outline.name
            );
            self.refuse(addressed, &Refusal::new(message));
        }
    }

    pub fn refuse(&mut self, user: Symbol, refusal: &Refusal) {
        self.problems
            .push(Problem::new(refusal.origin.map_or(Location::Item(user), Location::Instruction), &refusal.message));
    }

    /// The id of a key. One that is new is not yet written: `declare` and `place_function` do that.
    #[inline]
    pub fn id(&mut self, key: Key, user: Symbol) -> u32 {
        self.ids.get(key).unwrap_or_else(|| self.new_id(key, user))
    }

    fn new_id(&mut self, key: Key, user: Symbol) -> u32 {
        let id = match self.linked(key) {
            Some(linked) => self.id(linked, user),
            None => {
                let node = self.new_node(key, user);
                self.nodes.push(node);
                self.nodes.len() as u32 - 1
            }
        };
        self.ids.insert(key, id);
        id
    }

    fn new_node(&mut self, key: Key, user: Symbol) -> Node<'db> {
        let culprit = match self.keys[key] {
            Global::Function(symbol, role) => {
                self.pending_functions.push((self.nodes.len() as u32, symbol, role));
                return Node::Function(None);
            }
            Global::Variable(symbol) => symbol,
            _ => user,
        };
        match lowering::declared(self.db, self.target_id, key) {
            Ok(declaration) => Node::Declaration { declaration, state: Default::default() },
            Err(refusal) => {
                self.refuse(culprit, refusal);
                Node::Unusable
            }
        }
    }

    /// What stands for a function or variable that yields to one of another file, or is weak and defined in none.
    fn linked(&mut self, key: Key) -> Option<Key> {
        let (symbol, role) = match self.keys[key] {
            Global::Function(symbol, role) => (symbol, Some(role)),
            Global::Variable(symbol) => (symbol, None),
            Global::FunctionAddress { function, ty, number: None } => {
                if self.is_missing(function) {
                    return Some(self.keys.intern(Global::Null(ty)));
                }
                let (function, next) = (self.resolution.resolve(function), self.addressed.len() as u32);
                let number = Some(*self.addressed.entry(function).or_insert(next));
                return Some(self.keys.intern(Global::FunctionAddress { function, ty, number }));
            }
            _ => return None,
        };
        let linked = self.resolution.resolve(symbol);
        if linked == symbol {
            let is_null = role.is_none() && self.is_missing(symbol);
            return is_null.then(|| spvd_lower::null_key(&World::new(self.db, None, None), self.target, symbol))?;
        }
        let key = spvd_lower::linked_key(&World::new(self.db, None, None), self.target, (symbol, role), linked);
        if key.is_none() {
            let message = format!("`@{}` has different types in two linked files", self.db.inputs().name(symbol));
            self.problems.push(Problem::new(Location::Item(symbol), message).against(Location::Item(linked)));
        }
        key
    }

    /// Whether a symbol is weak, and defined in no file.
    fn is_missing(&self, symbol: Symbol) -> bool {
        let world = World::new(self.db, None, None);
        let header = world.header(self.resolution.resolve(symbol));
        header.linkage == Linkage::Weak && !header.defined
    }

    fn place_function(&mut self, id: u32, symbol: Symbol, role: Role) -> Option<&'db Outline> {
        let (instance, outline) = match self.instantiate((symbol, role)) {
            Ok(lowered) => lowered,
            Err(refusal) => {
                self.refuse(symbol, refusal);
                return None;
            }
        };
        outline.keys.iter().for_each(|&key| self.declare_if_number(key, symbol));
        let start = self.function_ids.len();
        for &key in &outline.keys {
            let id = self.declare(key, symbol);
            self.function_ids.push(id);
        }
        self.needs.include(&outline.needs);
        self.sections.name(id, &outline.name);
        if let Some(linkage) = outline.linkage {
            self.needs.capability(Capability::Linkage);
            self.sections.decorate(id, &Decoration::linkage(&outline.name, linkage));
        }
        self.nodes[id as usize] = Node::Function(Some(self.functions.len()));
        self.functions.push(PlacedFunction {
            id,
            symbol,
            outline,
            placed: Placed { instance, ids: start..self.function_ids.len() },
        });
        Some(outline)
    }

    fn write_header(&mut self) {
        let has_entry_point = self.functions.iter().any(|function| function.outline.entry_point.is_some());
        let (capabilities, addressing, memory): (&[_], _, _) = match (self.target.is_opencl(), self.target.pointer_bits)
        {
            (false, _) if self.needs.capabilities.contains(&Capability::PhysicalStorageBufferAddresses) => {
                (&[Capability::Shader], AddressingModel::PhysicalStorageBuffer64, MemoryModel::GLSL450)
            }
            (false, _) => (&[Capability::Shader], AddressingModel::Logical, MemoryModel::GLSL450),
            (true, 32) => {
                (&[Capability::Addresses, Capability::Kernel], AddressingModel::Physical32, MemoryModel::OpenCL)
            }
            (true, _) => {
                (&[Capability::Addresses, Capability::Kernel], AddressingModel::Physical64, MemoryModel::OpenCL)
            }
        };
        capabilities.iter().for_each(|&capability| self.needs.capability(capability));
        match (has_entry_point, self.target.is_opencl()) {
            (true, _) => {}
            (false, true) => self.needs.capability(Capability::Linkage),
            (false, false) => {
                self.refuse_module("a Vulkan module needs an entry point: a function with \"hlsl.shader\"")
            }
        }
        self.sections.version = self.target.version.unwrap_or(self.needs.version);
        self.sections.entry_points.push(Op::MemoryModel, [addressing as u32, memory as u32]);
        self.write_entry_points();
        if self.target.is_opencl() {
            self.write_source_language();
        }

        self.needs.settle_uniformity(self.target);
        if let Err(refusal) = self.needs.check_extensions(self.target) {
            self.refuse_module(&refusal.message);
        }
        self.needs.capabilities.sort();
        self.needs.extensions.sort();
        for &capability in &self.needs.capabilities {
            self.sections.requirements.push(Op::Capability, [capability as u32]);
        }
        for extension in &self.needs.extensions {
            self.sections.requirements.push(Op::Extension, string_words(extension));
        }
    }

    /// The latest among the linked files.
    fn write_source_language(&mut self) {
        let world = World::new(self.db, None, None);
        let firsts = self.link.files(self.db).filter_map(|file| items::visible(self.db, file).first());
        let unstated = spvd_lower::unstated_language(&self.needs);
        if let Some((version, language)) =
            firsts.map(|first| spvd_lower::source_language(&world, first.symbol).unwrap_or(unstated)).max()
        {
            self.sections.strings.push(Op::Source, [language as u32, version]);
        }
    }

    /// A function whose body shows that it takes handles must be called with handles.
    fn check_retyped(&mut self) {
        if self.functions.iter().all(|function| function.outline.retyped.is_empty()) {
            return;
        }
        let assumed = |outline: &Outline, key| outline.retyped.iter().find(|row| row.0 == key).map(|row| row.1);
        for position in 0..self.functions.len() {
            let PlacedFunction { symbol, outline, .. } = self.functions[position];
            for &key in &outline.keys {
                let Node::Function(Some(callee)) = self.nodes[self.ids.of(key) as usize] else { continue };
                let callee = self.functions[callee].outline;
                if assumed(outline, key) != assumed(callee, callee.keys[0]) {
                    let message =
                        format!("cannot tell which arguments of `@{}` are images or other handles", callee.name);
                    self.refuse(symbol, &Refusal::new(message));
                }
            }
        }
    }

    fn check_limits(&mut self) {
        let is_variable =
            |node: &&Node| matches!(node, Node::Declaration { declaration, .. } if declaration.op == Op::Variable);
        if self.nodes.iter().filter(is_variable).count() > MAX_VARIABLES {
            self.refuse_module(&format!("this module has over {MAX_VARIABLES} global variables, SPIR-V's limit"));
        }
        if self.sections.all().any(|section| section.overflowed) {
            self.refuse_module(&format!(
                "a name or an interface needs over {} words, SPIR-V's limit",
                Code::MAX_INSTRUCTION
            ));
        }
    }

    fn refuse_module(&mut self, message: &str) {
        self.problems.push(Problem::new(Location::Module, message));
    }
}
