//! Which pointers are device addresses.
//!
//! Front ends give them no address space of their own, so their origin tells: one is made from a 64-bit integer, or is
//! loaded from memory that can hold no other pointer. A pointer into a variable is never kept in memory.

use spvd_ir::{CastOp, Function, Inst, InstId, Layout, Op, Type, Value};

use crate::{address::keeps_address, spaces};

pub(super) struct Addresses {
    /// By instruction.
    is_address: Vec<bool>,
    /// By `alloca`: whether a device address is stored in it.
    keeps_one: Vec<bool>,
}

/// The pointer from which `pointer` is reached by offsets and casts.
fn root(function: &Function, mut pointer: Value) -> Value {
    while let Some(inst) =
        function.definition(pointer).filter(|inst| matches!(inst.op, Op::Gep(_)) || keeps_address(inst))
    {
        pointer = inst.args[0];
    }
    pointer
}

impl Addresses {
    /// Nothing if the function has none.
    pub fn find(layout: &Layout, function: &Function) -> Option<Self> {
        let pool = layout.pool;
        let may_start = |(_, inst): (InstId, &Inst)| match inst.op {
            Op::Cast(CastOp::IntToPtr) | Op::CmpXchg(..) => true,
            Op::Load(_) | Op::AtomicRmw(..) => inst.ty.is_ptr(),
            _ => inst.ty == Type::Ptr(spaces::DEVICE_ADDRESS),
        };
        if !function.placed().any(may_start) {
            return None;
        }
        let none = vec![false; function.insts.len()];
        let mut found = Self { is_address: none.clone(), keeps_one: none };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (id, inst) in function.placed() {
                let pointer = inst.args.first().map(|&first| root(function, first));
                let is_host_memory = || {
                    let space = pointer.map(|root| function.type_of(pool, root));
                    matches!(space, Some(Type::Ptr(spaces::BUFFER | spaces::UNIFORM | spaces::PUSH_CONSTANT)))
                };
                let variable = || pointer?.as_inst().filter(|&root| matches!(function[root].op, Op::Alloca(..)));
                let reads_one = || {
                    found.has(inst.args[0]) || is_host_memory() || variable().is_some_and(|it| found.are_kept_in(it))
                };
                let is_address = match (inst.op, inst.ty) {
                    (_, Type::Ptr(spaces::DEVICE_ADDRESS)) => true,
                    (Op::Cast(CastOp::IntToPtr), Type::Ptr(_)) => {
                        function.type_of(pool, inst.args[0]).lane_bits() >= 64
                    }
                    (Op::Load(_) | Op::AtomicRmw(..), Type::Ptr(_)) => reads_one(),
                    (Op::CmpXchg(..), _) => function.type_of(pool, inst.args[1]).is_ptr() && reads_one(),
                    (Op::Gep(_) | Op::Cast(_) | Op::Freeze | Op::Phi | Op::Select | Op::Extract(_), Type::Ptr(_)) => {
                        inst.args.iter().any(|&arg| found.has(arg))
                    }
                    _ => false,
                };
                changed |= is_address && !std::mem::replace(&mut found.is_address[id.index()], true);
                if matches!(inst.op, Op::Store(_))
                    && found.has(inst.args[1])
                    && let Some(variable) = variable()
                {
                    changed |= !std::mem::replace(&mut found.keeps_one[variable.index()], true);
                }
            }
        }
        found.is_address.contains(&true).then_some(found)
    }

    pub fn has(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|id| self.is_address.get(id.index()) == Some(&true))
    }

    pub fn are_kept_in(&self, alloca: InstId) -> bool {
        self.keeps_one[alloca.index()]
    }
}
