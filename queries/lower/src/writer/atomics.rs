//! Atomic instructions and fences.

use rspirv::spirv::{self, Capability, MemorySemantics, Op as Spv, StorageClass};
use spvd_ir::{Access, Inst, Op, Ordering, Refusal, RmwOp, Scope, StageUse, Type, Value, refuse};

use super::{Typed, Writer, Written};
use crate::{Global, Key, code::words};

const INTEGER_OPERATIONS: [(RmwOp, Spv); 10] = [
    (RmwOp::Xchg, Spv::AtomicExchange),
    (RmwOp::Add, Spv::AtomicIAdd),
    (RmwOp::Sub, Spv::AtomicISub),
    (RmwOp::And, Spv::AtomicAnd),
    (RmwOp::Or, Spv::AtomicOr),
    (RmwOp::Xor, Spv::AtomicXor),
    (RmwOp::Max, Spv::AtomicSMax),
    (RmwOp::Min, Spv::AtomicSMin),
    (RmwOp::UMax, Spv::AtomicUMax),
    (RmwOp::UMin, Spv::AtomicUMin),
];

impl Writer<'_> {
    pub(super) fn atomic(&mut self, inst: &Inst, access: Access) -> Written {
        let scope = self.scope(access.scope);
        if let Op::Fence(_) = inst.op {
            let semantics = self.semantics(access.ordering, true, true);
            return self.scoped(Spv::MemoryBarrier, None, words![scope, semantics]);
        }
        let accessed = inst.args.get(1).map_or(inst.ty, |&value| self.type_of(value));
        let mut ty = self.atomic_type(accessed)?;
        let given = self.value(inst.args[0])?;
        if let Global::Pointer { pointee, .. } = *self.cx.global(given.ty)
            && self.cx.is_signed(pointee)
        {
            ty = pointee;
        }
        let pointer = self.pointer_to(inst.args[0], ty)?;
        self.check_writable(pointer)?;
        if !self.cx.target.is_opencl()
            && matches!(self.cx.class_of(pointer.ty), Some(StorageClass::Function | StorageClass::Private))
        {
            refuse!("Vulkan has no atomic operations on memory that belongs to one invocation");
        }
        let semantics =
            self.semantics(access.ordering, !matches!(inst.op, Op::Store(_)), !matches!(inst.op, Op::Load(_)));
        let head = words![pointer, scope, semantics].into_iter();
        let old = match inst.op {
            Op::Load(_) => self.scoped(Spv::AtomicLoad, Some(ty), head)?,
            Op::Store(_) => {
                let value = self.atomic_operand(inst.args[1], ty)?;
                self.scoped(Spv::AtomicStore, None, head.chain([value.id]))?
            }
            Op::AtomicRmw(op, _) => {
                let opcode = match INTEGER_OPERATIONS.iter().find(|row| row.0 == op) {
                    Some(&(_, opcode)) if op == RmwOp::Xchg || accessed.is_int() => opcode,
                    _ => self.float_atomic(op, accessed)?,
                };
                let value = self.atomic_operand(inst.args[1], ty)?;
                self.scoped(opcode, Some(ty), head.chain([value.id]))?
            }
            Op::CmpXchg(_, on_failure) => {
                return self.compare_exchange(inst, (pointer, ty), scope, [access.ordering, on_failure]).map(Some);
            }
            _ => unreachable!("{:?} is not atomic", inst.op),
        };
        old.map(|old| self.atomic_result(old, accessed)).transpose()
    }

    /// The instruction of an extension, which it asks for.
    fn float_atomic(&mut self, op: RmwOp, ty: Type) -> Result<Spv, Refusal> {
        use Capability::*;
        let adding = [AtomicFloat16AddEXT, AtomicFloat32AddEXT, AtomicFloat64AddEXT];
        let ordering = [AtomicFloat16MinMaxEXT, AtomicFloat32MinMaxEXT, AtomicFloat64MinMaxEXT];
        let (opcode, by_width) = match op {
            RmwOp::FAdd if ty.is_float() => (Spv::AtomicFAddEXT, adding),
            RmwOp::FMin if ty.is_float() => (Spv::AtomicFMinEXT, ordering),
            RmwOp::FMax if ty.is_float() => (Spv::AtomicFMaxEXT, ordering),
            _ => refuse!("SPIR-V has no `atomicrmw {}` on `{}`", op.keyword(), self.cx.pool.show(ty)),
        };
        if op == RmwOp::FAdd {
            self.cx.needs.extension("SPV_EXT_shader_atomic_float_add");
        }
        self.cx.needs.extended_capability(by_width[usize::from(ty.lane_bits() / 32)]);
        Ok(opcode)
    }

    fn compare_exchange(
        &mut self,
        inst: &Inst,
        (pointer, ty): (Typed, Key),
        scope: Key,
        [success, failure]: [Ordering; 2],
    ) -> Result<Typed, Refusal> {
        // LLVM lets failure be the stronger of the two, and SPIR-V does not.
        let success = match (success, failure) {
            (_, Ordering::SeqCst) => Ordering::SeqCst,
            (Ordering::Monotonic, Ordering::Acquire) => Ordering::Acquire,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            _ => success,
        };
        let (success, failure) = (self.semantics(success, true, true), self.semantics(failure, true, false));
        let (expected, new) = (self.atomic_operand(inst.args[1], ty)?, self.atomic_operand(inst.args[2], ty)?);
        let operands = words![pointer, scope, success, failure, new, expected];
        let mut old = self.scoped(Spv::AtomicCompareExchange, Some(new.ty), operands)?.expect("it has a result");
        self.cx.needs.compares_and_exchanges |= !self.cx.target.is_opencl();
        if self.cx.env.facts().runs_in_helpers {
            // A helper's atomic operation does nothing and gives any value, so a loop around it might never end.
            let is_helper = self.load_input(spirv::BuiltIn::HelperInvocation, Type::BOOL)?;
            old = self.op(Spv::Select, old.ty, words![is_helper, expected, old]);
        }
        let (boolean, pair) = (self.cx.ty(Type::BOOL)?, self.cx.ty(inst.ty)?);
        let exchanged = self.op(Spv::IEqual, boolean, words![old, expected]);
        let old = self.atomic_result(old, self.type_of(inst.args[1]))?;
        let old = self.coerce(old, self.cx.member_type(pair, 0).unwrap_or(old.ty))?;
        Ok(self.op(Spv::CompositeConstruct, pair, words![old, exchanged]))
    }

    /// The type that memory of type `accessed` is operated on as. Pointers go as integers.
    pub fn atomic_type(&mut self, accessed: Type) -> Result<Key, Refusal> {
        let ty = if accessed.is_ptr() { Type::Int(self.cx.target.pointer_bits) } else { accessed };
        match ty {
            Type::F16 | Type::F64 if !self.cx.target.is_opencl() => {}
            Type::I64 | Type::F64 => self.cx.needs.capability(Capability::Int64Atomics),
            Type::I32 | Type::F32 => {}
            _ => refuse!("SPIR-V has no atomic operations on `{}`", self.cx.pool.show(accessed)),
        }
        self.cx.ty(ty)
    }

    fn atomic_operand(&mut self, value: Value, ty: Key) -> Result<Typed, Refusal> {
        let value = if self.type_of(value).is_ptr() { self.address_bits(value) } else { self.value(value) }?;
        Ok(if value.ty == ty { value } else { self.op(Spv::Bitcast, ty, words![value]) })
    }

    fn atomic_result(&mut self, old: Typed, accessed: Type) -> Result<Typed, Refusal> {
        let ty = self.cx.ty(accessed)?;
        let conversion = if accessed.is_ptr() { Spv::ConvertUToPtr } else { Spv::Bitcast };
        Ok(if old.ty == ty { old } else { self.op(conversion, ty, words![old]) })
    }

    pub fn scope(&mut self, scope: Scope) -> Key {
        let scope = match scope {
            // Vulkan has nothing wider than the device, and allows no ordering at the narrowest scope.
            Scope::System if self.cx.target.is_opencl() => spirv::Scope::CrossDevice,
            Scope::Invocation if self.cx.target.is_opencl() => spirv::Scope::Invocation,
            Scope::Subgroup if self.cx.target.is_opencl() => spirv::Scope::Subgroup,
            Scope::Workgroup => spirv::Scope::Workgroup,
            _ => spirv::Scope::Device,
        };
        if scope == spirv::Scope::Workgroup && !self.cx.target.is_opencl() {
            self.cx.needs.stage_use(StageUse::Workgroup);
        }
        self.cx.u32(scope as u32)
    }

    /// The semantics of an operation that reads, writes or does both. LLVM orders all memory alike.
    pub fn semantics(&mut self, ordering: Ordering, reads: bool, writes: bool) -> Key {
        let kernel = self.cx.target.is_opencl();
        let acquires = reads && matches!(ordering, Ordering::Acquire | Ordering::AcqRel | Ordering::SeqCst);
        let releases = writes && matches!(ordering, Ordering::Release | Ordering::AcqRel | Ordering::SeqCst);
        let order = match (acquires, releases) {
            _ if ordering == Ordering::SeqCst && kernel => MemorySemantics::SEQUENTIALLY_CONSISTENT,
            (true, true) => MemorySemantics::ACQUIRE_RELEASE,
            (true, false) => MemorySemantics::ACQUIRE,
            (false, true) => MemorySemantics::RELEASE,
            (false, false) => return self.cx.u32(MemorySemantics::RELAXED.bits()),
        };
        self.cx.needs.orders_resources |= !kernel;
        let device_memory = match kernel {
            true => MemorySemantics::CROSS_WORKGROUP_MEMORY,
            false => MemorySemantics::UNIFORM_MEMORY | MemorySemantics::IMAGE_MEMORY,
        };
        self.cx.u32((order | device_memory | MemorySemantics::WORKGROUP_MEMORY).bits())
    }
}
