//! Instructions that are called by their own names, some of which need more than their operands checked.

use rspirv::spirv::{
    self, MemoryAccess,
    Op::{self as Spv, *},
    OpenclStd100Op as Cl,
};
use spvd_ir::{Slot, Type, Value, refuse};
use spvd_passes::no_overload;

use super::{
    call::Call,
    signature::{Arg, is_integers, require},
    synchronisation::fit_orders,
};
use crate::{
    Decoration, Global, Version, Word,
    code::words,
    writer::{Operands, Typed, Writer, Written},
};

impl Writer<'_> {
    pub(super) fn spirv_instruction(&mut self, op: Spv, call: &Call) -> Written {
        match (op, &call.args[..]) {
            (Any | All, &[truths]) => self.fold_truths(op, call.result, truths).map(Some),
            (Dot, _) => self.float_dot(call),
            (SDot | UDot | SUDot | SDotAccSat | UDotAccSat | SUDotAccSat, args) => {
                // A last argument may say how a word is packed, and there is only one way.
                let count = if matches!(op, SDot | UDot | SUDot) { 2 } else { 3 };
                let signed = [!matches!(op, UDot | UDotAccSat), matches!(op, SDot | SDotAccSat)];
                self.integer_dot(call, args.get(..count).ok_or_else(no_overload)?, signed)
            }
            (IAddCarry | ISubBorrow | UMulExtended | SMulExtended, _) => self.with_high_part(op, call),
            (LessOrGreater, args) => self.checked(FOrdNotEqual, call.result, args),
            (AtomicCompareExchange | AtomicCompareExchangeWeak, _) => {
                let mut args = call.args.clone();
                fit_orders(&mut args);
                self.checked(AtomicCompareExchange, call.result, &args)
            }
            // A version from before the core's shuffles leaves only the vendor's.
            (SubgroupShuffleINTEL | SubgroupShuffleXorINTEL, _) if self.cx.target.may_need(Version(3)) => {
                let core = if op == SubgroupShuffleINTEL { GroupNonUniformShuffle } else { GroupNonUniformShuffleXor };
                self.checked(core, call.result, &call.after([(spirv::Scope::Subgroup as u32).into()]))
            }
            (CompositeConstruct, _) if self.cx.pool.target(call.result).is_some() => self.matrix_instruction(op, call),
            (
                CooperativeMatrixLoadKHR
                | CooperativeMatrixStoreKHR
                | CooperativeMatrixMulAddKHR
                | CooperativeMatrixLengthKHR
                | AccessChain,
                _,
            ) => self.matrix_instruction(op, call),
            (SpecConstant, _) => self.specialization_constant(call),
            (SpecConstantComposite | CompositeConstruct, _) => self.composite_of(call),
            (Bitcast | ConvertPtrToU | ConvertUToPtr | PtrCastToGeneric, &[value]) => {
                self.reinterpret(value, call.result)
            }
            (GenericCastToPtr | GenericCastToPtrExplicit, _) => self.cast_from_generic(op, call),
            (PtrEqual | PtrNotEqual | PtrDiff, _) => self.compare_pointers(op, call),
            (Load | Store, _) => self.access_memory(op, call),
            (GroupAsyncCopy, _) => self.async_copy(call, call.arguments()?),
            (_, args) => self.checked(op, call.result, args),
        }
    }

    /// An operation that gives a struct of two integers, as its result or through its first argument.
    /// It is spelled out, because not every driver has the instructions.
    fn with_high_part(&mut self, op: Spv, call: &Call) -> Written {
        let (out, args) = call.args.split_last_chunk::<2>().ok_or_else(no_overload)?;
        let ty = self.arg_type(args[0]);
        let low = self.step(
            match op {
                IAddCarry => IAdd,
                ISubBorrow => ISub,
                _ => IMul,
            },
            ty,
            args,
        )?;
        let high = if let IAddCarry | ISubBorrow = op {
            let compared = if op == IAddCarry { [low, args[0]] } else { *args };
            let wraps = self.step(ULessThan, ty.with_lane(Type::BOOL), &compared)?;
            let [one, zero] = [1, 0].map(|bit| Arg::Given(self.cx.pool.int(ty, bit)));
            self.step(Select, ty, &[wraps, one, zero]).and_then(|high| self.arg(high))?
        } else {
            let (key, operands) = (self.cx.ty(ty)?, self.bind(&[Slot::Ints; 3], ty, args)?.operands);
            self.extended(if op == SMulExtended { Cl::s_mul_hi } else { Cl::u_mul_hi } as u32, key, operands)
        };
        let (pair, low) = (self.cx.pool.structure([ty; 2], false), self.arg(low)?);
        let result = self.compute(CompositeConstruct, pair, words![low, high])?;
        match *out {
            [] if call.result == pair => Ok(Some(result)),
            [out] if call.result == Type::Void => self.store_result(out, result),
            _ => Err(no_overload()),
        }
    }

    fn specialization_constant(&mut self, call: &Call) -> Written {
        let (id, bits) = match *call.values {
            [Value::Int(_, id), Value::Int(_, bits) | Value::Float(_, bits)] => (id as u32, bits),
            _ => refuse!("its id and its default must be constant scalars"),
        };
        // A boolean's default may come as a byte.
        require(call.result == Type::BOOL || call.result == self.type_of(call.values[1]))?;
        let (op, operands): (_, &[Word]) = match call.result.lane_bits() {
            1 => (if bits == 0 { SpecConstantFalse } else { SpecConstantTrue }, &[]),
            64 => (SpecConstant, &words![bits as u32, (bits >> 32) as u32]),
            _ => (SpecConstant, &words![bits as u32]),
        };
        let (ty, decorations) = (self.cx.ty(call.result)?, [Decoration::new(spirv::Decoration::SpecId, [id])].into());
        let key = self.cx.key(Global::Other { op, ty: Some(ty), operands: operands.into(), decorations });
        Ok(Some(Typed { id: key.into(), ty }))
    }

    /// The members' values are specialized, so the whole need not be.
    fn composite_of(&mut self, call: &Call) -> Written {
        let pool = self.cx.pool;
        let (out, members, ty) = match call.values {
            [out, members @ ..] if call.result == Type::Void => {
                let types: Vec<Type> = members.iter().map(|&member| self.type_of(member)).collect();
                (Some(*out), members, call.pointee.map_or_else(|| pool.structure(types, false), |ty| pool.erase(ty)))
            }
            members => (None, members, call.result),
        };
        let is_member = |(index, &member)| pool.member(ty, index) == Some(self.type_of(member));
        require(pool.member_count(ty) == Some(members.len() as u64) && (0..).zip(members).all(is_member))?;
        require(!pool.contains(ty, &Type::is_ptr) && (out.is_none() || self.cx.storage_type(ty) == ty))?;
        let composite = self.direct(CompositeConstruct, ty, members)?;
        out.map_or(Ok(Some(composite)), |out| self.store_result(Arg::Given(out), composite))
    }

    fn reinterpret(&mut self, value: Arg, to: Type) -> Written {
        let (from, value) = (self.arg_type(value), self.arg(value)?);
        let bits = |ty: Type| (ty.is_float() || is_integers(ty)).then(|| ty.lane_bits() * ty.lanes());
        let op = match (from, to) {
            (Type::Ptr(_), Type::Ptr(_)) => return self.cx.ty(to).and_then(|to| self.coerce(value, to)).map(Some),
            (Type::Ptr(_), Type::Int(8..)) => ConvertPtrToU,
            (Type::Int(8..), Type::Ptr(_)) => ConvertUToPtr,
            _ if from == to => return Ok(Some(value)),
            _ if bits(from).is_some() && bits(from) == bits(to) => Bitcast,
            _ => return Err(no_overload()),
        };
        self.compute(op, to, words![value]).map(Some)
    }

    fn compare_pointers(&mut self, op: Spv, call: &Call) -> Written {
        let [left, right] = call.arguments()?;
        require(matches!(self.arg_type(left), Type::Ptr(_)) && self.arg_type(left) == self.arg_type(right))?;
        if op != PtrDiff {
            let mut address = |pointer| self.address_bits(pointer).map(|bits| Arg::Computed(self.size_type(), bits));
            let addresses = [address(call.values[0])?, address(call.values[1])?];
            return self.checked(if op == PtrEqual { IEqual } else { INotEqual }, call.result, &addresses);
        }
        require(matches!(call.result, Type::Int(8..)))?;
        let left = match call.pointee {
            Some(element) => self.cx.ty(element).and_then(|element| self.pointer_to(call.values[0], element))?,
            None => self.arg(left)?,
        };
        let right = self.value_as(call.values[1], left.ty)?;
        self.cx.needs.version(Version(4));
        self.compute(PtrDiff, call.result, words![left, right]).map(Some)
    }

    /// `OpLoad` or `OpStore`, perhaps with a memory access mask and an alignment.
    fn access_memory(&mut self, op: Spv, call: &Call) -> Written {
        let signature: &[Slot] = match op {
            Load => &[Slot::Numbers, Slot::Reads(&Slot::Numbers)],
            _ => &[Slot::Is(Type::Void), Slot::Writes(&Slot::Numbers), Slot::Numbers],
        };
        let (args, rest) = call.args.split_at_checked(signature.len() - 1).ok_or_else(no_overload)?;
        let literals: Vec<u32> =
            rest.iter().map(|arg| arg.constant()).collect::<Option<_>>().ok_or_else(no_overload)?;
        let unaligned = |mask| mask & !(MemoryAccess::VOLATILE | MemoryAccess::NONTEMPORAL).bits();
        require(match literals[..] {
            [] => true,
            [mask] => unaligned(mask) == 0,
            [mask, align] => unaligned(mask) == MemoryAccess::ALIGNED.bits() && align.is_power_of_two(),
            _ => false,
        })?;
        let mut operands: Operands = self.bind(signature, call.result, args)?.operands;
        operands.extend(literals.into_iter().map(Word::Literal));
        if op == Load {
            return self.compute(Load, call.result, operands).map(Some);
        }
        self.statement(Store, operands);
        Ok(None)
    }
}
