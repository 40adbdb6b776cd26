//! A lowered function.

use std::{borrow::Cow, sync::Arc};

use rspirv::spirv::{ExecutionModel, LinkageType};
use spvd_ir::{Failure, Function, Header, Linkage, Refusal, Symbol};

use crate::{
    Api, Code, Environment, Key, Mode, Needs, Stage, Target, context::Context, kernel, pipeline, shader, writer::Writer,
};

/// SPIR-V forbids calling an entry point, so a function that is both is lowered once for each role.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Entry,
    Callee,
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
}

/// Lowers the function `symbol`. Without a body, it becomes an import.
pub fn lower(
    env: &dyn Environment,
    target: &Target,
    (symbol, role): (Symbol, Role),
    header: &Header,
    body: Option<&Function>,
) -> Result<Fragment, Failure> {
    let (mut context, function) = (Context::new(env, target), (symbol, role));
    if !target.is_opencl() {
        return write(context, function, header, body);
    }
    let plain = match context.evident_handles(symbol, header) {
        Some(signature) => {
            context.retyped.insert(symbol, Some(signature));
            None
        }
        None => match write(Context::new(env, target), function, header, body) {
            Ok(fragment) => return Ok(fragment),
            Err(Failure::NeedsLink) => return Err(Failure::NeedsLink),
            Err(refusal) => Some(refusal),
        },
    };
    match (body.map(|body| context.repair(function, header, body)).transpose()?.flatten(), plain) {
        (None, Some(refusal)) => Err(refusal),
        (repaired, _) => write(context, function, header, repaired.as_ref().or(body)),
    }
}

fn write(
    mut context: Context,
    (symbol, role): (Symbol, Role),
    header: &Header,
    body: Option<&Function>,
) -> Result<Fragment, Failure> {
    let (target, retyped) = (context.target, context.retyped.get(&symbol).cloned().flatten());
    let Some(signature) = retyped.as_ref().or(header.function()) else {
        return Err(Refusal::new(format!("`@{}` is called, but is no function", header.name)).into());
    };
    let (function, linkage) = match body {
        Some(body) => {
            let is_exported = matches!(header.linkage, Linkage::External | Linkage::Weak) && !signature.kernel;
            let linkage = (is_exported && target.is_opencl()).then_some(LinkageType::Export);
            (pipeline::prepare(&mut context, body)?, linkage)
        }
        None if target.is_opencl() => {
            let empty =
                Function { params: Vec::new(), result: signature.result.ty, insts: Vec::new(), blocks: Vec::new() };
            (Cow::Owned(empty), Some(LinkageType::Import))
        }
        None => {
            let message =
                format!("`@{}` is defined in no linked file, and Vulkan cannot import functions", header.name);
            return Err(Refusal::new(message).into());
        }
    };
    let entry_point = match (role, target.api) {
        (Role::Callee, _) => None,
        (Role::Entry, Api::OpenCl) => Some(kernel::entry_point(&mut context, symbol, header)?),
        (Role::Entry, Api::Vulkan) => Some(shader::entry_point(&mut context, header)?),
    };
    let declared = std::mem::take(&mut context.declared);
    // Some drivers find a kernel by its debug name, so its callable copy must not share that.
    let is_copy = role == Role::Callee && target.dialect.is_entry_point(header);
    let name = if is_copy { format!("{}.called", header.name).into() } else { header.name.clone() };
    let mut writer = Writer::new(context, &function, (symbol, role));
    let ty = writer.write(header, signature)?;
    let retyped = if target.is_opencl() { writer.finish_kernel(ty)? } else { Vec::new() };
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
