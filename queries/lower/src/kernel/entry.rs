//! Kernels as entry points, with their execution modes.

use rspirv::{
    dr::Operand,
    spirv::{Capability, ExecutionMode, FunctionControl},
};
use spvd_ir::{Header, Metadata, Refusal, Symbol, Type, refuse};
use spvd_passes::{Arguments, nodes_about};

use crate::{EntryPoint, Mode, Role, Version, context::Context, needs::unsupported};

/// The attachments that are an execution mode's operands.
const ATTACHED: [(&str, ExecutionMode); 4] = [
    ("reqd_work_group_size", ExecutionMode::LocalSize),
    ("work_group_size_hint", ExecutionMode::LocalSizeHint),
    ("intel_reqd_sub_group_size", ExecutionMode::SubgroupSize),
    ("reqd_sub_group_size", ExecutionMode::SubgroupSize),
];

/// Each mode that a kernel can have, with how many operands it has and what it needs.
const MODES: [(ExecutionMode, usize, Version, Capability); 13] = [
    (ExecutionMode::LocalSize, 3, Version(0), Capability::Kernel),
    (ExecutionMode::LocalSizeHint, 3, Version(0), Capability::Kernel),
    (ExecutionMode::VecTypeHint, 1, Version(0), Capability::Kernel),
    (ExecutionMode::ContractionOff, 0, Version(0), Capability::Kernel),
    (ExecutionMode::Initializer, 0, Version(1), Capability::Kernel),
    (ExecutionMode::Finalizer, 0, Version(1), Capability::Kernel),
    (ExecutionMode::SubgroupSize, 1, Version(1), Capability::SubgroupDispatch),
    (ExecutionMode::SubgroupsPerWorkgroup, 1, Version(1), Capability::SubgroupDispatch),
    (ExecutionMode::DenormPreserve, 1, Version(4), Capability::DenormPreserve),
    (ExecutionMode::DenormFlushToZero, 1, Version(4), Capability::DenormFlushToZero),
    (ExecutionMode::SignedZeroInfNanPreserve, 1, Version(4), Capability::SignedZeroInfNanPreserve),
    (ExecutionMode::RoundingModeRTE, 1, Version(4), Capability::RoundingModeRTE),
    (ExecutionMode::RoundingModeRTZ, 1, Version(4), Capability::RoundingModeRTZ),
];

/// Vendors' modes that only tune the code, and are left out.
const HINTS: [ExecutionMode; 9] = [
    ExecutionMode::MaxWorkgroupSizeINTEL,
    ExecutionMode::MaxWorkDimINTEL,
    ExecutionMode::NoGlobalOffsetINTEL,
    ExecutionMode::NumSIMDWorkitemsINTEL,
    ExecutionMode::SchedulerTargetFmaxMhzINTEL,
    ExecutionMode::RegisterMapInterfaceINTEL,
    ExecutionMode::MaximumRegistersINTEL,
    ExecutionMode::MaximumRegistersIdINTEL,
    ExecutionMode::NamedMaximumRegistersINTEL,
];

/// The lane types of `VecTypeHint`, by their numbers.
const HINTED_LANES: [Type; 7] = [Type::I8, Type::I16, Type::I32, Type::I64, Type::F16, Type::F32, Type::F64];

pub(crate) fn entry_point(context: &mut Context, symbol: Symbol, header: &Header) -> Result<EntryPoint, Refusal> {
    if header.function().is_some_and(|function| function.result.ty != Type::Void) {
        refuse!("a kernel must return `void`");
    }
    let (arguments, mut modes) = (Arguments::of(context.env, symbol, header), Vec::new());
    for (kind, mode) in ATTACHED {
        let Some(operands) = arguments.node(kind) else { continue };
        // A size may leave out its last dimensions.
        let count = if mode == ExecutionMode::SubgroupSize { 1 } else { 3 };
        let operands = (0..count).map(|index| operands.get(index).map_or(Some(1), Metadata::as_u32));
        add_mode(context, &mut modes, mode, operands.collect())?;
    }
    if let Some(hinted) = arguments.node("vec_type_hint").and_then(|node| node.first()?.as_value()) {
        let ty = context.pool.constant_type(hinted);
        if let Some(lane) = HINTED_LANES.iter().position(|&lane| lane == ty.lane()) {
            let length = if ty.is_vector() { u32::from(ty.lanes()) } else { 0 };
            add_mode(context, &mut modes, ExecutionMode::VecTypeHint, Some(vec![length << 16 | lane as u32]))?;
        }
    }
    for node in nodes_about(context.env, symbol, "spirv.ExecutionMode") {
        let Some(mode) = node.first().and_then(Metadata::as_u32).and_then(ExecutionMode::from_u32) else {
            refuse!("`!spirv.ExecutionMode` gives this kernel an unknown mode");
        };
        // Metadata can only give constants where a mode takes ids.
        let mode = match mode {
            ExecutionMode::LocalSizeId => ExecutionMode::LocalSize,
            ExecutionMode::LocalSizeHintId => ExecutionMode::LocalSizeHint,
            ExecutionMode::SubgroupsPerWorkgroupId => ExecutionMode::SubgroupsPerWorkgroup,
            mode => mode,
        };
        if !HINTS.contains(&mode) {
            add_mode(context, &mut modes, mode, node[1..].iter().map(Metadata::as_u32).collect())?;
        }
    }
    if context.target.contraction_off {
        add_mode(context, &mut modes, ExecutionMode::ContractionOff, Some(Vec::new()))?;
    }
    Ok(EntryPoint { stage: None, modes })
}

/// `OptNone`, for an unoptimised kernel that sets the size of its sub-groups. DPC++ has the driver build such a
/// kernel with `-cl-opt-disable`, and Intel's then keeps to that size only if the kernel says that it is unoptimised.
pub(crate) fn entry_control(context: &mut Context, symbol: Symbol, header: &Header) -> FunctionControl {
    let sets_size = || {
        let arguments = Arguments::of(context.env, symbol, header);
        ATTACHED.iter().any(|&(kind, mode)| mode == ExecutionMode::SubgroupSize && arguments.node(kind).is_some())
    };
    let allowed = ["SPV_INTEL_optnone", "SPV_EXT_optnone"].into_iter().find(|it| context.target.extensions.allows(it));
    let Some(extension) = allowed.filter(|_| header.attribute("optnone").is_some() && sets_size()) else {
        return FunctionControl::NONE;
    };
    context.needs.capability(Capability::OptNoneEXT);
    context.needs.extension(extension);
    FunctionControl::OPT_NONE_EXT
}

/// The entry point of a module's initializer or finalizer, which one work-item runs.
pub(crate) fn start_up_entry_point(context: &mut Context, role: Role) -> Result<EntryPoint, Refusal> {
    let (kind, mut modes) =
        (if role == Role::Initializer { ExecutionMode::Initializer } else { ExecutionMode::Finalizer }, Vec::new());
    add_mode(context, &mut modes, kind, Some(Vec::new()))?;
    add_mode(context, &mut modes, ExecutionMode::LocalSize, Some(vec![1; 3]))?;
    Ok(EntryPoint { stage: None, modes })
}

fn add_mode(
    context: &mut Context,
    modes: &mut Vec<Mode>,
    kind: ExecutionMode,
    operands: Option<Vec<u32>>,
) -> Result<(), Refusal> {
    let Some(&(_, count, version, capability)) = MODES.iter().find(|row| row.0 == kind) else {
        let capabilities = Operand::ExecutionMode(kind).required_capabilities();
        return Err(unsupported(format_args!("the execution mode {kind:?}"), &capabilities));
    };
    let fits =
        |operands: &Vec<u32>| operands.len() == count && (kind != ExecutionMode::LocalSize || !operands.contains(&0));
    let Some(operands) = operands.filter(fits) else {
        refuse!("the execution mode {kind:?} cannot have these operands")
    };
    let mode = Mode(kind, operands.into());
    // The floating-point controls come once for each width.
    let is_per_width = version == Version(4);
    match modes.iter().find(|known| known.0 == kind && (!is_per_width || **known == mode)) {
        Some(known) if *known != mode => refuse!("this kernel has two different values for {kind:?}"),
        Some(_) => {}
        None => modes.push(mode),
    }
    context.needs.version(version);
    context.needs.capability(capability);
    Ok(())
}
