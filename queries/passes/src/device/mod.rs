//! Buffer device addresses: a shader's pointers that are numbers.
//!
//! Such a pointer becomes an `i64`, so that arithmetic, choices and comparisons need nothing more. Only an access makes
//! a pointer of it again, in [`spaces::DEVICE_ADDRESS`], just before it is used and to one scalar or vector. So no type
//! needs a layout, and linked structures need no recursive types.

mod access;
mod infer;

use std::borrow::Cow;

use spvd_ir::{
    Builder, CastOp, Compound, Function, Inst, Intrinsic, Layout, Op, Pool, Refusal, Rewrite, Step, Type, Value,
    refuse, rewrite,
};

use self::infer::Addresses;
use crate::{
    expansion::{Built, NOTHING, check_growth},
    memory::{Overlap, byte_offset, expand_bulk},
    spaces,
};

pub(crate) fn lower_device_addresses(layout: &Layout, function: &mut Cow<Function>) -> Result<(), Refusal> {
    for (_, inst) in function.placed() {
        if inst.args.iter().any(|arg| matches!(arg, Value::Global(_, spaces::DEVICE_ADDRESS))) {
            return Err(Refusal::new("no variable can lie in the address space of device addresses").at(inst.origin));
        }
    }
    let Some(mut addresses) = Addresses::find(layout, function) else { return Ok(()) };
    let (pool, function) = (layout.pool, function.to_mut());
    let is_bulk =
        |inst: &Inst| matches!(inst.op, Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset));
    if function.placed().any(|(_, inst)| is_bulk(inst) && inst.args.iter().any(|&arg| addresses.has(arg))) {
        rewrite(pool, function, |b, Step { inst, .. }| {
            if !is_bulk(inst) || !inst.args.iter().any(|&arg| addresses.has(arg)) {
                return Ok(Rewrite::Keep);
            }
            expand_bulk(b, layout, inst, overlap(b, &addresses, inst)?).map(|()| Rewrite::Remove)
        })?;
        addresses = Addresses::find(layout, function).expect("the addresses are still there");
    }
    // One that nothing uses must not cost the module a capability.
    function.remove_unused(|inst| inst.op.is_pure());
    rewrite(pool, function, |b, step| {
        let old = b.function[step.id].args.clone();
        if let Op::Alloca(ty, align) = step.inst.op
            && addresses.are_kept_in(step.id)
        {
            return Ok(Rewrite::Replace(
                b.push(Inst { op: Op::Alloca(with_integers(pool, ty), align), ..step.inst.clone() }),
            ));
        }
        if !addresses.has(Value::Inst(step.id)) && !old.iter().any(|&arg| addresses.has(arg)) {
            return Ok(Rewrite::Keep);
        }
        if layout.rules.pointer_bits(0) != 64 {
            refuse!("a device address needs a target whose pointers have 64 bits");
        }
        let value = Lowering { b, layout, addresses: &addresses, old: &old, inst: &step.inst }.lower()?;
        check_growth(b)?;
        Ok(Rewrite::Replace(value))
    })
}

/// Whether the two sides of a copy, of which one at least is a device address, can share bytes.
fn overlap(b: &Builder, addresses: &Addresses, call: &Inst) -> Result<Overlap, Refusal> {
    match call.args[..2].iter().find(|&&side| !addresses.has(side)).map(|&other| b.type_of(other)) {
        _ if call.op != Op::Intrinsic(Intrinsic::Memmove) => Ok(Overlap::Never),
        None => Ok(Overlap::Within(Type::Ptr(spaces::DEVICE_ADDRESS))),
        Some(Type::Ptr(spaces::BUFFER)) => {
            refuse!("a shader cannot tell whether a device address overlaps a bound buffer, which `memmove` must know")
        }
        Some(_) => Ok(Overlap::Never),
    }
}

/// `ty` with `i64` in place of each pointer.
fn with_integers(pool: &Pool, ty: Type) -> Type {
    match (pool.erase(ty), pool.compound(ty)) {
        (Type::Ptr(_), _) => Type::I64,
        _ if !pool.contains(ty, &Type::is_ptr) => ty,
        (_, Some(&Compound::Array { element, length })) => pool.array(with_integers(pool, element), length),
        (_, Some(Compound::Struct { fields, packed })) => {
            pool.structure(fields.iter().map(|&field| with_integers(pool, field)).collect::<Vec<_>>(), *packed)
        }
        _ => ty,
    }
}

/// An instruction that gives or takes a device address.
struct Lowering<'a, 'b> {
    b: &'a mut Builder<'b>,
    layout: &'a Layout<'a>,
    addresses: &'a Addresses,
    /// Its arguments, before addresses were replaced by integers.
    old: &'a [Value],
    inst: &'a Inst,
}

impl Lowering<'_, '_> {
    /// An argument, as an integer if it is a pointer.
    fn operand(&self, position: usize) -> Built {
        match (self.inst.args[position], self.b.type_of(self.old[position])) {
            (arg, ty) if self.addresses.has(self.old[position]) || !ty.is_ptr() => Ok(arg),
            (Value::Zero(_) | Value::Undef(_), Type::Ptr(_)) => Ok(Value::Int(64, 0)),
            _ => refuse!(
                "a variable or a bound resource has no device address, so a pointer to one cannot stand for one"
            ),
        }
    }

    /// The instruction on integers, with `first` before its operands from there on.
    fn rebuild(&mut self, first: Option<Value>) -> Built {
        let rest = (usize::from(first.is_some())..self.old.len()).map(|position| self.operand(position));
        let args = first.map(Ok).into_iter().chain(rest).collect::<Result<_, _>>()?;
        Ok(self.b.push(Inst { args, ty: with_integers(self.b.pool, self.inst.ty), ..self.inst.clone() }))
    }

    fn lower(mut self) -> Built {
        let Inst { op, ty, ref args, .. } = *self.inst;
        let is_through_address = self.old.first().is_some_and(|&first| self.addresses.has(first));
        match op {
            _ if ty.is_vector() && ty.is_ptr() => refuse!("a shader cannot have a vector of device addresses"),
            Op::Cast(CastOp::IntToPtr) => Ok(self.b.resize(args[0], Type::I64, false)),
            Op::Cast(CastOp::PtrToInt) => Ok(self.b.resize(args[0], ty, false)),
            Op::Cast(_) if ty.is_ptr() => self.operand(0),
            Op::Gep(source) => {
                let (base, bytes) = (self.operand(0)?, byte_offset(self.b, self.layout, source, Type::I64, &args[1..]));
                Ok(self.b.add(base, bytes))
            }
            Op::Phi | Op::Select | Op::Freeze | Op::ICmp(_) | Op::Extract(_) => self.rebuild(None),
            Op::Load(how) if is_through_address && !how.is_atomic() => {
                access::load(self.b, self.layout, args[0], with_integers(self.layout.pool, ty), how)
            }
            Op::Store(how) if is_through_address && !how.is_atomic() => {
                let value = self.operand(1)?;
                access::store(self.b, self.layout, args[0], value, how).map(|()| NOTHING)
            }
            Op::Load(_) | Op::Store(_) | Op::AtomicRmw(..) | Op::CmpXchg(..) => {
                let pointer = if is_through_address { access::pointer(self.b, args[0]) } else { args[0] };
                self.rebuild(Some(pointer))
            }
            Op::Call(_) => refuse!("this passes a device address as a pointer, so a shader needs the callee's body"),
            _ => refuse!("a shader cannot do this with a device address; `ptrtoint` gives an integer that it can use"),
        }
    }
}
