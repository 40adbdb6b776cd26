//! `!spirv.Decorations`: decorations that a front end asks for by number.

use rspirv::{
    grammar::OperandKind,
    spirv::{self, Capability},
};
use spvd_ir::{BinaryOp, CastOp, Inst, Metadata, Op, Refusal, Type, refuse};

use crate::{Decoration, Version, context::Context, string_words};

/// Decorations from this number on belong to extensions.
const FIRST_EXTENDED: u32 = 4096;

/// The version that brought in each decoration, where that is not 1.0.
const INTRODUCED: [(spirv::Decoration, Version); 4] = [
    (spirv::Decoration::MaxByteOffset, Version(1)),
    (spirv::Decoration::NoSignedWrap, Version(4)),
    (spirv::Decoration::NoUnsignedWrap, Version(4)),
    (spirv::Decoration::UserSemantic, Version(4)),
];

/// Parts of the names of the capabilities whose decorations only tune the code, and are left out.
const HINTS: [&str; 7] =
    ["FPGA", "CacheControls", "MemoryAccessAliasing", "RuntimeAligned", "LoopFuse", "FPMaxError", "UniformDecoration"];

/// Promises that a kernel can do without, and decorations that mean nothing to OpenCL.
const IDLE_IN_KERNELS: [spirv::Decoration; 6] = {
    use spirv::Decoration::*;
    [AlignmentId, MaxByteOffsetId, RelaxedPrecision, Binding, DescriptorSet, Location]
};

/// What carries a list of decorations.
#[derive(Clone, Copy)]
pub(crate) enum Decorated<'a> {
    Variable,
    Parameter(Type),
    Result(&'a Inst),
}

impl Decorated<'_> {
    fn admits_in_kernel(self, kind: spirv::Decoration) -> bool {
        use spirv::Decoration::*;
        let (ty, op) = match self {
            Self::Variable => (Type::Ptr(0), None),
            Self::Parameter(ty) => (ty, None),
            Self::Result(inst) => (inst.ty, Some(inst.op)),
        };
        let is_memory = ty.is_ptr() && matches!(op, None | Some(Op::Alloca(..)));
        let from_float = matches!(op, Some(Op::Cast(CastOp::FpToSi | CastOp::FpToUi)));
        match kind {
            UserSemantic => true,
            Alignment | MaxByteOffset => ty.is_ptr(),
            Restrict | Aliased | Volatile | Coherent | NonWritable | NonReadable => is_memory,
            Constant | LinkageAttributes | BuiltIn => matches!(self, Self::Variable),
            FuncParamAttr => matches!(self, Self::Parameter(_)),
            FPFastMathMode => op.is_some() && (ty.is_float() || ty.is_bool()),
            FPRoundingMode => {
                from_float || ty.is_float() && matches!(op, Some(Op::Cast(cast)) if cast != CastOp::Bitcast)
            }
            SaturatedConversion => {
                from_float || matches!(op, Some(Op::Cast(CastOp::Trunc | CastOp::ZExt | CastOp::SExt)))
            }
            NoSignedWrap | NoUnsignedWrap => {
                !ty.is_bool()
                    && matches!(op, Some(Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl)))
            }
            _ => false,
        }
    }
}

fn is_hint(kind: spirv::Decoration) -> bool {
    let capabilities = format!("{:?}", rspirv::dr::Operand::Decoration(kind).required_capabilities());
    HINTS.iter().any(|hint| capabilities.contains(hint))
}

impl Context<'_> {
    /// Reads a list of nodes, each a decoration's number and then its operands.
    pub fn decorations(&mut self, list: &Metadata, target: Decorated) -> Result<Vec<Decoration>, Refusal> {
        let mut decorations = Vec::new();
        for node in list.operands() {
            let number = node.operands().first().and_then(Metadata::as_u32);
            let Some(kind) = number.and_then(spirv::Decoration::from_u32) else {
                refuse!("`!spirv.Decorations` has a node that starts with no known decoration");
            };
            if is_hint(kind) || self.target.is_kernel() && IDLE_IN_KERNELS.contains(&kind) {
                continue;
            }
            match INTRODUCED.iter().find(|row| row.0 == kind) {
                Some(&(_, version)) => self.needs.version(version),
                None if kind as u32 >= FIRST_EXTENDED => refuse!("the decoration {kind:?} needs a vendor extension"),
                None => {}
            }
            let mut decoration = Decoration::new(kind, []);
            for operand in &node.operands()[1..] {
                match (operand.as_u32(), operand.as_text()) {
                    (Some(number), _) => decoration.operands.push(number),
                    (_, Some(text)) => decoration.operands.extend(string_words(&self.pool[text])),
                    _ => refuse!("an operand of the decoration {kind:?} is neither a number nor a string"),
                }
            }
            self.check_decoration(&decoration)?;
            if self.target.is_kernel() && !target.admits_in_kernel(kind) {
                refuse!("this cannot have the decoration {kind:?}");
            }
            decorations.push(decoration);
        }
        Ok(decorations)
    }

    fn check_decoration(&mut self, decoration: &Decoration) -> Result<(), Refusal> {
        let (kind, operand) = (decoration.kind, rspirv::dr::Operand::Decoration(decoration.kind));
        let expected = operand.additional_operands();
        let fits = match expected.iter().any(|operand| operand.kind == OperandKind::LiteralString) {
            true => decoration.operands.len() >= expected.len(),
            false => decoration.operands.len() == expected.len(),
        };
        // The later bits of a fast-math mask need an extension.
        let is_known_mask =
            kind != spirv::Decoration::FPFastMathMode || decoration.operands.iter().all(|&mask| mask < 32);
        if !fits
            || !is_known_mask
            || expected.iter().any(|operand| matches!(operand.kind, OperandKind::IdRef | OperandKind::IdScope))
        {
            refuse!("the decoration {kind:?} cannot have these operands");
        }
        let enabling = operand.required_capabilities();
        let own = if self.target.is_kernel() { Capability::Kernel } else { Capability::Shader };
        match enabling.first() {
            _ if enabling.contains(&own) => {}
            Some(Capability::Kernel | Capability::Shader) => {
                refuse!("a {own:?} module cannot have the decoration {kind:?}")
            }
            Some(&capability) => self.needs.capability(capability),
            None => {}
        }
        Ok(())
    }
}
