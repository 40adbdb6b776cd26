//! A lowered function.

use std::sync::Arc;

use rspirv::spirv::{ExecutionModel, LinkageType};
use spvd_ir::{Failure, Function, Header, Layout, Linkage, Refusal, Symbol, refuse};
use spvd_passes::{Input, PASSES, Pass, Prepared, prepare};

use crate::{
    Api, Code, Environment, Global, Key, Mode, Needs, Stage, Target, context::Context, debug::Mark, kernel, shader,
    writer::Writer,
};

/// SPIR-V forbids calling an entry point, so a function that is both is lowered once for each role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Entry,
    Callee,
    /// The kernel that runs before all others. It has no symbol of its own, and borrows that of its first step.
    Initializer,
    /// The same, after all others.
    Finalizer,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EntryPoint {
    /// A kernel has none.
    pub stage: Option<Stage>,
    pub modes: Vec<Mode>,
}

impl EntryPoint {
    pub fn model(&self) -> ExecutionModel {
        self.stage.map_or(ExecutionModel::Kernel, Stage::model)
    }
}

/// All that a module's layout needs of a function. An edit that leaves this alone moves no global id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    pub name: Box<str>,
    pub linkage: Option<LinkageType>,
    pub entry_point: Option<EntryPoint>,
    /// Its `OpTypeFunction`.
    pub ty: Key,
    /// What it uses, in order of first use, starting with itself.
    pub keys: Vec<Key>,
    /// The resources that it binds, whether or not anything uses them.
    pub declared: Vec<Key>,
    /// The type of each of its functions that takes handles where the header has plain values. Only a body
    /// may show that, so the layout checks that a function and its callers agree.
    pub retyped: Vec<(Key, Key)>,
    pub needs: Needs,
    /// Its local ids, rounded down so far that few edits change this. It shows early that a module has too many.
    pub least_ids: u32,
}

/// A function's words. It holds no final id, so it survives any change of layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fragment {
    pub outline: Arc<Outline>,
    /// How many local ids it uses.
    pub locals: u32,
    pub names: Code,
    pub annotations: Code,
    /// More annotations, for a module that has [`Needs::non_uniform_escapes`].
    pub if_non_uniform: Code,
    pub body: Code,
    /// Where debug instructions may go, if the target has any.
    pub(crate) marks: Vec<Mark>,
}

/// Lowers the function `symbol`. Without a body, it becomes an import.
pub fn lower(
    env: &dyn Environment,
    target: &Target,
    (symbol, role): (Symbol, Role),
    header: &Header,
    body: Option<&Function>,
) -> Result<Fragment, Failure> {
    let prepared = match body {
        Some(body) => run_passes(env, target, (symbol, role), header, body, PASSES)?,
        None => Prepared::import(env, symbol, header),
    };
    Ok(write(Context::new(env, target), (symbol, role), header, &prepared)?)
}

/// Takes a body through `passes`, as [`lower`] does through all of them.
pub fn run_passes<'f>(
    env: &dyn Environment,
    target: &Target,
    (symbol, role): (Symbol, Role),
    header: &Header,
    body: &'f Function,
    passes: &[Pass],
) -> Result<Prepared<'f>, Failure> {
    let (layout, held_by) = (&Layout::new(env.pool(), &target.data_layout), &|variable| env.held_by(target, variable));
    let convention_of = &|function| env.convention(target, function);
    prepare(
        &Input {
            program: env,
            target,
            layout,
            held_by,
            convention_of,
            facts: env.facts(),
            symbol,
            header,
            is_entry: role != Role::Callee,
        },
        body,
        passes,
    )
}

fn write(
    mut context: Context,
    (symbol, role): (Symbol, Role),
    header: &Header,
    prepared: &Prepared,
) -> Result<Fragment, Refusal> {
    let target = context.target;
    let Some(signature) = prepared.entry_signature.as_ref().or(prepared.signatures.get(&symbol)).or(header.function())
    else {
        refuse!("`@{}` is called, but is no function", header.name);
    };
    let is_exported = matches!(header.linkage, Linkage::External | Linkage::Weak) && !signature.kernel;
    let linkage = match (target.api, header.defined) {
        (Api::OpenCl, true) => is_exported.then_some(LinkageType::Export),
        (Api::OpenCl, false) => Some(LinkageType::Import),
        (Api::Vulkan, true) => None,
        (Api::Vulkan, false) => {
            refuse!("`@{}` is defined in no linked file, and Vulkan cannot import functions", header.name)
        }
    };
    let entry_point = match (role, target.api) {
        (Role::Callee, _) => None,
        (Role::Initializer | Role::Finalizer, _) => Some(kernel::start_up_entry_point(&mut context, role)?),
        (Role::Entry, Api::OpenCl) => Some(kernel::entry_point(&mut context, symbol, header)?),
        (Role::Entry, Api::Vulkan) => Some(shader::entry_point(&mut context, header)?),
    };
    let declared = prepared.declared.iter().map(|&binding| context.key(Global::Resource(binding))).collect();
    context.needs.non_uniform_escapes = prepared.non_uniform_escapes;
    context.needs.traps = prepared.traps;
    prepared.float_controls.iter().for_each(|&(control, bits)| context.ask_for_float_control(control, bits));
    // Some drivers find a kernel by its debug name, so its callable copy must not share that.
    let is_copy = role == Role::Callee && target.dialect.is_entry_point(header);
    let name = match header.entry_point().filter(|entry| !entry.name.is_empty()) {
        _ if is_copy => format!("{}.called", header.name).into(),
        Some(entry) => entry.name.as_str().into(),
        None => target.name_of(header),
    };
    let mut writer = Writer::new(context, prepared, (symbol, role));
    let ty = writer.write(header, signature)?;
    let retyped = writer.retyped_functions(ty)?;
    if target.is_opencl() {
        writer.allow_half_arithmetic();
        writer.keep_vector_compute(header)?;
    }
    Ok(writer.finish(|keys, needs, least_ids| Outline {
        name,
        linkage,
        entry_point,
        ty,
        keys,
        declared,
        retyped,
        needs,
        least_ids,
    }))
}
