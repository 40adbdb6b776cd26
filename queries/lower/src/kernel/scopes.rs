//! Keeps the scopes and orders of atomic operations and barriers to those that OpenCL's versions allow.
//!
//! | | Atomic operations | Barriers and fences |
//! |---|---|---|
//! | Any version | Not of one work-item | Of one work-item only for images |
//! | Before 2.1 | Not of a sub-group | Not of a sub-group |
//! | 1.2 | Relaxed, at the device's scope | Sequentially consistent, at the work-group's scope |

use rspirv::spirv::{MemorySemantics, Op as Spv, Scope};
use spvd_ir::{Refusal, refuse};

use crate::{
    Global, Key, Word,
    code::words,
    writer::{Operands, Writer, Written},
};

const ORDERS: MemorySemantics = MemorySemantics::ACQUIRE
    .union(MemorySemantics::RELEASE)
    .union(MemorySemantics::ACQUIRE_RELEASE)
    .union(MemorySemantics::SEQUENTIALLY_CONSISTENT);

const NEEDS_OPENCL_2: &str = "OpenCL 1.2 orders memory only within a work-group; `opencl2.0` has wider scopes";

/// Whether an instruction's operands start with a pointer, a scope and memory semantics.
fn is_atomic(op: Spv) -> bool {
    (Spv::AtomicLoad as u32..=Spv::AtomicXor as u32).contains(&(op as u32))
        || matches!(
            op,
            Spv::AtomicFlagTestAndSet
                | Spv::AtomicFlagClear
                | Spv::AtomicFAddEXT
                | Spv::AtomicFMinEXT
                | Spv::AtomicFMaxEXT
        )
}

impl Writer<'_> {
    /// Writes an instruction, with a result if it has a type, with the scope and orders that the target allows.
    pub fn scoped(&mut self, op: Spv, ty: Option<Key>, operands: impl IntoIterator<Item = Word>) -> Written {
        let mut operands = Operands::from_iter(operands);
        let mut is_fenced = false;
        match (op, &mut operands[..]) {
            _ if !self.cx.target.is_opencl() => {}
            (Spv::ControlBarrier, [execution, ..])
                if self.is_opencl_1() && self.scope_of(*execution) != Some(Scope::Workgroup) =>
            {
                refuse!("OpenCL 1.2 has barriers only for a work-group")
            }
            (Spv::ControlBarrier, [_, scope, semantics]) | (Spv::MemoryBarrier, [scope, semantics]) => {
                self.fit_fence(scope, semantics)?;
            }
            (Spv::AtomicCompareExchange, [_, scope, semantics @ .., _, _]) => {
                is_fenced = self.fit_atomic(scope, semantics)?
            }
            (_, [_, scope, rest @ ..]) if is_atomic(op) => is_fenced = self.fit_atomic(scope, &mut rest[..1])?,
            _ => {}
        }
        is_fenced.then(|| self.work_group_fence());
        let result = match ty {
            Some(ty) => Some(self.op(op, ty, operands)),
            None => {
                self.statement(op, operands);
                None
            }
        };
        is_fenced.then(|| self.work_group_fence());
        Ok(result)
    }

    fn is_opencl_1(&self) -> bool {
        self.cx.target.opencl == Some(1)
    }

    fn constant_word(&self, word: Word) -> Option<u32> {
        let Word::Global(key) = word else { return None };
        if let Global::Scalar { bits, .. } = *self.cx.global(key) { Some(bits as u32) } else { None }
    }

    fn scope_of(&self, word: Word) -> Option<Scope> {
        Scope::from_u32(self.constant_word(word)?)
    }

    /// Widens a scope that the target lacks to the work-group, and tells whether it is then that.
    fn widen(&mut self, scope: &mut Word) -> bool {
        match self.scope_of(*scope) {
            Some(Scope::Invocation | Scope::Workgroup) => {}
            // The target does not tell 2.0 from 2.1.
            Some(Scope::Subgroup) if self.cx.target.opencl.is_some_and(|major| major < 3) => {}
            _ => return false,
        }
        *scope = self.cx.u32(Scope::Workgroup as u32).into();
        true
    }

    fn fit_fence(&mut self, scope: &mut Word, semantics: &mut Word) -> Result<(), Refusal> {
        let bits = self.constant_word(*semantics).map(MemorySemantics::from_bits_retain);
        let is_for_images = bits.is_some_and(|bits| bits - ORDERS == MemorySemantics::IMAGE_MEMORY);
        if !self.is_opencl_1() {
            (!is_for_images).then(|| self.widen(scope));
            return Ok(());
        }
        if !self.widen(scope) {
            refuse!("{NEEDS_OPENCL_2}");
        }
        // Only the fence flags of OpenCL C 1.2 can be computed.
        if let Some(bits) = bits {
            *semantics = self.cx.u32(((bits - ORDERS) | MemorySemantics::SEQUENTIALLY_CONSISTENT).bits()).into();
        }
        Ok(())
    }

    /// Tells whether fences must stand in for its orders.
    fn fit_atomic(&mut self, scope: &mut Word, semantics: &mut [Word]) -> Result<bool, Refusal> {
        let is_within_group = self.widen(scope);
        if !self.is_opencl_1() {
            return Ok(false);
        }
        let orders =
            semantics.iter().any(|&word| self.constant_word(word).is_none_or(|bits| bits & ORDERS.bits() != 0));
        if orders && !is_within_group {
            refuse!("{NEEDS_OPENCL_2}");
        }
        *scope = self.cx.u32(Scope::Device as u32).into();
        semantics.fill(self.cx.u32(MemorySemantics::RELAXED.bits()).into());
        Ok(orders)
    }

    fn work_group_fence(&mut self) {
        let memory = MemorySemantics::WORKGROUP_MEMORY | MemorySemantics::CROSS_WORKGROUP_MEMORY;
        let semantics = self.cx.u32((MemorySemantics::SEQUENTIALLY_CONSISTENT | memory).bits());
        let scope = self.cx.u32(Scope::Workgroup as u32);
        self.statement(Spv::MemoryBarrier, words![scope, semantics]);
    }
}
