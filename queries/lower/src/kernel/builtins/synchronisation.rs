//! Barriers, fences and both families of atomic functions.

use rspirv::spirv::{MemorySemantics, Op as Spv, Scope};
use spvd_ir::{Ordering, Refusal, Slot, Type, refuse};
use spvd_passes::{is_own_variable, no_overload};

use super::{
    call::Call,
    signature::{Arg, Args, require},
};
use crate::{
    code::words,
    writer::{Writer, Written},
};

/// By `memory_scope`.
const SCOPES: [Scope; 5] = [Scope::Invocation, Scope::Workgroup, Scope::Device, Scope::CrossDevice, Scope::Subgroup];
const WORK_GROUP: u32 = 1;
const DEVICE: u32 = 2;
const SUB_GROUP: u32 = 4;

/// The values of `memory_order`. Each but the first is one more than the place of its bit in the semantics.
const RELAXED: u32 = 0;
const ACQUIRE: u32 = 2;
const RELEASE: u32 = 3;
const ACQ_REL: u32 = 4;
const SEQ_CST: u32 = 5;

/// `CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE`.
const BUFFER_FENCES: u32 = 3;
const IMAGE_FENCE: u32 = 4;

impl Writer<'_> {
    pub(super) fn barrier(&mut self, call: &Call, group: Scope) -> Written {
        let group = if group == Scope::Subgroup { SUB_GROUP } else { WORK_GROUP };
        let [flags, scope] = call.arguments().or_else(|_| call.arguments().map(|[flags]| [flags, group.into()]))?;
        let (execution, memory) = (self.memory_scope(group.into())?, self.memory_scope(scope)?);
        let semantics = self.memory_semantics(SEQ_CST.into(), flags)?;
        self.checked(Spv::ControlBarrier, call.result, &[execution, memory, semantics])
    }

    pub(super) fn fence(&mut self, call: &Call, ordering: Option<Ordering>) -> Written {
        let order = ordering.map(|ordering| match ordering {
            _ if self.cx.target.opencl == Some(1) => SEQ_CST,
            Ordering::Acquire => ACQUIRE,
            Ordering::Release => RELEASE,
            _ => ACQ_REL,
        });
        let args = call.before(order.into_iter().flat_map(|order| [order.into(), WORK_GROUP.into()]));
        let [flags, order, scope] = args[..] else { return Err(no_overload()) };
        let operands = [self.memory_scope(scope)?, self.memory_semantics(order, flags)?];
        self.checked(Spv::MemoryBarrier, call.result, &operands)
    }

    /// An operation on two words, done now if both are known.
    fn combine(&mut self, op: Spv, left: Arg, right: Arg) -> Result<Arg, Refusal> {
        Ok(match (op, left.constant().zip(right.constant())) {
            (Spv::BitwiseAnd, Some((left, right))) => (left & right).into(),
            (Spv::BitwiseOr, Some((left, right))) => (left | right).into(),
            (Spv::ShiftLeftLogical, Some((left, right))) => left.unbounded_shl(right).into(),
            (Spv::ShiftRightLogical, Some((left, right))) => left.unbounded_shr(right).into(),
            _ => self.step(op, Type::I32, &[left, right])?,
        })
    }

    /// `(word & mask) << places`.
    fn move_bits(&mut self, word: Arg, mask: u32, places: u32) -> Result<Arg, Refusal> {
        let bits = self.combine(Spv::BitwiseAnd, word, mask.into())?;
        self.combine(Spv::ShiftLeftLogical, bits, places.into())
    }

    /// Looks a scope up in a word that holds the whole table, so that it need not be constant.
    fn memory_scope(&mut self, scope: Arg) -> Result<Arg, Refusal> {
        if let Some(unknown) = scope.constant().filter(|&scope| scope as usize >= SCOPES.len()) {
            refuse!("OpenCL has no memory scope {unknown}");
        }
        let table = SCOPES.iter().rev().fold(0, |table, &scope| table << 4 | scope as u32);
        let place = self.combine(Spv::ShiftLeftLogical, scope, 2.into())?;
        let shifted = self.combine(Spv::ShiftRightLogical, table.into(), place)?;
        self.combine(Spv::BitwiseAnd, shifted, 0xF.into())
    }

    fn memory_semantics(&mut self, order: Arg, fences: Arg) -> Result<Arg, Refusal> {
        let order = match order.constant() {
            Some(RELAXED) => return Ok(MemorySemantics::RELAXED.bits().into()),
            // C's `memory_order_consume`, which OpenCL lacks.
            Some(1) => ACQUIRE.into(),
            Some(unknown) if unknown > SEQ_CST => refuse!("OpenCL has no memory order {unknown}"),
            _ => order,
        };
        let doubled = self.combine(Spv::ShiftLeftLogical, 1.into(), order)?;
        let ordering = self.combine(Spv::ShiftRightLogical, doubled, 1.into())?;
        let (buffers, images) = (self.move_bits(fences, BUFFER_FENCES, 8)?, self.move_bits(fences, IMAGE_FENCE, 9)?);
        let memories = self.combine(Spv::BitwiseOr, buffers, images)?;
        self.combine(Spv::BitwiseOr, ordering, memories)
    }

    /// An order for an instruction that only loads or only stores loses its other half.
    fn atomic_semantics(&mut self, op: Spv, order: Arg) -> Result<Arg, Refusal> {
        let order = match (op, order.constant()) {
            (Spv::AtomicLoad, Some(RELEASE)) | (Spv::AtomicStore | Spv::AtomicFlagClear, Some(1 | ACQUIRE)) => {
                RELAXED.into()
            }
            (Spv::AtomicLoad, Some(ACQ_REL)) => ACQUIRE.into(),
            (Spv::AtomicStore | Spv::AtomicFlagClear, Some(ACQ_REL)) => RELEASE.into(),
            _ => order,
        };
        self.memory_semantics(order, BUFFER_FENCES.into())
    }

    /// Floats are subtracted by adding.
    fn atomic_arguments(&mut self, call: &Call, negates: bool) -> Result<Args, Refusal> {
        let mut args = call.args.clone();
        if let Some(value) = args.get_mut(1).filter(|_| negates) {
            *value = self.step(Spv::FNegate, call.result, &[*value])?;
        }
        Ok(args)
    }

    /// The functions of OpenCL C 1.x order nothing, and are atomic among all who can reach the memory.
    pub(super) fn legacy_atomic(&mut self, op: Spv, call: &Call, negates: bool) -> Written {
        let args = self.atomic_arguments(call, negates)?;
        let (&object, values) = args.split_first().ok_or_else(no_overload)?;
        let scope = if self.arg_type(object) == Type::Ptr(3) { Scope::Workgroup } else { Scope::Device };
        let relaxed = Arg::from(MemorySemantics::RELAXED.bits());
        let mut operands = Args::from_iter([object, (scope as u32).into(), relaxed]);
        operands.extend((op == Spv::AtomicCompareExchange).then_some(relaxed));
        // `cmpxchg` has the comparator first, and its instruction has it last.
        operands.extend(values.iter().rev().copied());
        self.checked(op, call.result, &operands)
    }

    pub(super) fn ordered_atomic(&mut self, op: Spv, call: &Call, negates: bool, values: usize) -> Written {
        let args = self.atomic_arguments(call, negates)?;
        let (given, rest) = args.split_at_checked(1 + values).ok_or_else(no_overload)?;
        let [order, scope] = with_defaults(rest, [SEQ_CST, DEVICE])?;
        let mut operands = Args::from_iter([given[0], self.memory_scope(scope)?, self.atomic_semantics(op, order)?]);
        operands.extend(given[1..].iter().copied());
        self.checked(op, call.result, &operands)
    }

    pub(super) fn initialize_atomic(&mut self, call: &Call) -> Written {
        const INIT: &[Slot] = &[Slot::Is(Type::Void), Slot::Writes(&Slot::Numbers), Slot::Numbers];
        let bound = self.bind(INIT, call.result, &call.args)?;
        self.statement(Spv::Store, bound.operands);
        Ok(None)
    }

    /// Compares bits, so floats go as integers.
    pub(super) fn compare_exchange_function(&mut self, call: &Call) -> Written {
        let (&[object, expected, mut desired], rest) = call.args.split_first_chunk().ok_or_else(no_overload)?;
        let [success, failure, scope] = with_defaults(rest, [SEQ_CST, SEQ_CST, DEVICE])?;
        let held = self.arg_type(desired);
        let ty = Type::Int(held.lane_bits());
        require(matches!(held, Type::I32 | Type::I64 | Type::F32 | Type::F64))?;
        if held != ty {
            let float = self.arg(desired)?;
            desired = Arg::Computed(ty, self.compute(Spv::Bitcast, ty, words![float])?);
        }
        let is_unshared = matches!(expected, Arg::Given(pointer) if is_own_variable(self.function, pointer));
        let expected = self.operand(Slot::Writes(&Slot::Ints), ty, expected)?;
        let comparator = Arg::Computed(ty, self.compute(Spv::Load, ty, [expected])?);
        let (scope, op) = (self.memory_scope(scope)?, Spv::AtomicCompareExchange);
        let (success, failure) =
            (self.atomic_semantics(op, success)?, self.atomic_semantics(Spv::AtomicLoad, failure)?);
        let mut operands = [object, scope, success, failure, desired, comparator];
        fit_orders(&mut operands);
        let old = self.step(op, ty, &operands)?;
        let (found, wanted) = (self.arg(old)?, self.arg(comparator)?);
        if is_unshared {
            self.statement(Spv::Store, words![expected, found]);
        } else {
            // Success may have published `expected`, so only failure writes it. A copy of no bytes needs no branch.
            let (kept, size) = (self.variable(found.ty, None), Type::Int(self.cx.target.pointer_bits));
            self.statement(Spv::Store, words![kept, found]);
            let failed = self.compute(Spv::INotEqual, Type::BOOL, words![found, wanted])?;
            let [all, none] = [ty.lane_bits() / 8, 0].map(|bytes| self.value(self.cx.pool.int(size, bytes.into())));
            let bytes = self.compute(Spv::Select, size, words![failed, all?, none?])?;
            self.statement(Spv::CopyMemorySized, words![expected, kept, bytes]);
        }
        self.checked(Spv::IEqual, call.result, &[old, comparator])
    }
}

/// SPIR-V demands that a compare-exchange releases nothing on failure, and visibly orders no less on success.
pub(super) fn fit_orders(args: &mut [Arg]) {
    const IN_ORDER: u32 = MemorySemantics::SEQUENTIALLY_CONSISTENT.bits();
    const BOTH: u32 = MemorySemantics::ACQUIRE_RELEASE.bits();
    const ACQUIRES: u32 = MemorySemantics::ACQUIRE.bits() | BOTH | IN_ORDER;
    const RELEASES: u32 = MemorySemantics::RELEASE.bits() | BOTH;
    const BUFFERS: u32 = BUFFER_FENCES << 8;
    let [_, _, success, failure, ..] = args else { return };
    if let Some(bits) = failure.constant().filter(|bits| bits & RELEASES != 0) {
        *failure = if bits & BOTH == 0 { 0 } else { bits & !RELEASES | MemorySemantics::ACQUIRE.bits() }.into();
    }
    let strength = |order: &Arg| order.constant().map_or(0, |bits| bits & ACQUIRES);
    if strength(success) < strength(failure) {
        *success = (IN_ORDER | BUFFERS).into();
    }
}

fn with_defaults<const N: usize>(given: &[Arg], defaults: [u32; N]) -> Result<[Arg; N], Refusal> {
    require(given.len() <= N)?;
    Ok(std::array::from_fn(|index| given.get(index).copied().unwrap_or(defaults[index].into())))
}
