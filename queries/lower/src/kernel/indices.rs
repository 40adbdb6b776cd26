//! Keeps `nsw` on the arithmetic of indices before SPIR-V 1.4. There it lets a driver see that accesses are contiguous.
//! Elsewhere it is not worth asking anything of the device for.

use spvd_ir::{CastOp, Flags, Function, Inst, InstId, Op};

use crate::{Target, Version, writer::Writer};

/// For each instruction, whether it has `nsw` and computes an integer that is narrower than the address that it goes
/// into. It is empty where the target keeps every `nsw`, or has no addresses.
pub(crate) fn signed_indices(function: &Function, target: &Target) -> Vec<bool> {
    let is_candidate = |inst: &Inst| inst.flags.contains(Flags::NSW) && inst.ty.lane_bits() < target.pointer_bits;
    if !target.is_opencl() || target.has(Version(4)) || !function.insts.iter().any(is_candidate) {
        return Vec::new();
    }
    let addresses = function.placed().filter(|(_, inst)| matches!(inst.op, Op::Gep(_)));
    let mut pending: Vec<InstId> =
        addresses.flat_map(|(_, gep)| &gep.args[1..]).filter_map(|arg| arg.as_inst()).collect();
    let mut is_seen = vec![false; function.insts.len()];
    while let Some(id) = pending.pop() {
        let is_integer_step =
            matches!(function[id].op, Op::Binary(_) | Op::Phi | Op::Cast(CastOp::SExt | CastOp::ZExt));
        if is_integer_step && !std::mem::replace(&mut is_seen[id.index()], true) {
            pending.extend(function[id].args.iter().filter_map(|arg| arg.as_inst()));
        }
    }
    is_seen.into_iter().zip(&function.insts).map(|(is_seen, inst)| is_seen && is_candidate(inst)).collect()
}

impl Writer<'_> {
    /// Asks for the decorations before SPIR-V 1.4, unless a version of OpenCL is named, of which none promises them.
    pub fn allow_wrap_decorations(&mut self) -> bool {
        const EXTENSION: &str = "SPV_KHR_no_integer_wrap_decoration";
        match self.cx.target {
            Target { opencl: Some(_), .. } => return false,
            target if target.extensions.allows(EXTENSION) => self.cx.needs.extension(EXTENSION),
            target if target.may_need(Version(4)) => self.cx.needs.version(Version(4)),
            _ => return false,
        }
        true
    }
}
