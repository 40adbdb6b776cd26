//! Turns the resources that IR describes (docs/interface.md) into the handles that the pointer pass follows.
//!
//! Any front end can spell such a handle, because it is only an `i32` that is loaded from the resource's variable. That
//! variable is not real: here each address in it, and each load from that, becomes a *code*, made of a tag for the variable
//! and an index into it. Where an intrinsic takes a code, [`origins`] tells which variables it can have come from.

mod bindings;
mod origins;

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spvd_ir::{
    Access, BinaryOp, Binding, Builder, ConstantKind, Function, Inst, InstId, IntPredicate, Intrinsic, Layout, Op,
    Program, Refusal, Rewrite, Slot, Step, Symbol, Type, Uniformity, Value, interface, refuse, rewrite,
};

pub(crate) use self::bindings::scalar_type;
use self::origins::Origins;
use crate::{
    address::{keeps_address, walk_indices},
    spaces,
};

/// The low bits of a code are the index.
const INDEX_BITS: u32 = 20;
const MAX_VARIABLES: usize = (1 << (32 - INDEX_BITS)) - 1;
/// How many handles one load or `memcpy` may take.
const MAX_COPIED: u64 = 4096;

fn resource(program: &dyn Program, value: Value) -> Option<(Symbol, &interface::Resource)> {
    let Value::Global(symbol, _) = value else { return None };
    match program.header(symbol).description()? {
        interface::Variable::Resource(resource) => Some((symbol, resource)),
        _ => None,
    }
}

/// The positions of the arguments that are codes where an intrinsic takes handles.
fn coded_arguments<'f>(
    program: &'f dyn Program,
    function: &'f Function,
    inst: &'f Inst,
) -> impl Iterator<Item = usize> {
    let slots = if let Op::Intrinsic(intrinsic) = inst.op { &intrinsic.signatures()[0][1..] } else { &[] };
    let is_code = move |(slot, &arg): (&Slot, &Value)| {
        *slot == Slot::AnyHandle && function.type_of(program.pool(), arg) == Type::I32
    };
    slots.iter().zip(&inst.args).enumerate().filter(move |&(_, pair)| is_code(pair)).map(|(position, _)| position)
}

/// `is_entry` says whether the function is an entry point, which is all that may keep a code in a global variable.
pub(crate) fn bind_described(
    program: &dyn Program,
    layout: &Layout,
    is_entry: bool,
    function: &mut Cow<Function>,
) -> Result<(), Refusal> {
    // Only a pointer in this address space can be one, and asking for a header makes a dependency.
    let is_variable =
        |&arg: &Value| matches!(arg, Value::Global(_, spaces::BUFFER)) && resource(program, arg).is_some();
    let has_work = |(_, inst): (InstId, &Inst)| match inst.op {
        Op::Intrinsic(Intrinsic::Declare | Intrinsic::Printf | Intrinsic::NamedSpecConstant) => true,
        Op::Intrinsic(_) if coded_arguments(program, function, inst).next().is_some() => true,
        _ => inst.args.iter().any(is_variable),
    };
    if !function.placed().any(has_work) {
        return Ok(());
    }
    let function = function.to_mut();
    let mut tags = FxHashMap::default();
    for &arg in function.placed().flat_map(|(_, inst)| &inst.args).filter(|arg| is_variable(arg)) {
        let next = tags.len() as u32 + 1;
        tags.entry(arg).or_insert(next);
    }
    if tags.len() > MAX_VARIABLES {
        refuse!("a function uses more resources than the limit of {MAX_VARIABLES}");
    }
    let origins = Origins::find(program, layout, function, &tags, is_entry)?;
    let binder = Binder { program, layout, tags, origins };
    rewrite(layout.pool, function, |b, step| binder.visit(b, step))?;
    function.remove_unused(|inst| inst.op.is_pure());
    Ok(())
}

struct Binder<'a> {
    program: &'a dyn Program,
    layout: &'a Layout<'a>,
    /// For each variable of handles. None is 0, which a handle has before it is set.
    tags: FxHashMap<Value, u32>,
    origins: Origins,
}

impl Binder<'_> {
    /// The code of a variable's first handle, and any other value as it is.
    fn code(&self, value: Value) -> Value {
        match self.tags.get(&value) {
            Some(tag) => Value::i32(tag << INDEX_BITS),
            None if value.is_undef() || value.is_zero() => Value::i32(0),
            None => value,
        }
    }

    fn visit(&self, b: &mut Builder, Step { id, inst }: &Step) -> Result<Rewrite, Refusal> {
        let old_args = b.function[*id].args.clone();
        let is_address = |position: usize| old_args.get(position).is_some_and(|&arg| self.origins.is_address(arg));
        let replacement = match inst.op {
            _ if self.origins.is_address(Value::Inst(*id)) => self.address(b, inst)?,
            Op::Load(_) if is_address(0) => self.load(b, self.code(inst.args[0]), inst.ty)?,
            Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove)
                if is_address(1) && !is_address(0) && inst.args.len() > 2 =>
            {
                let Some(count @ ..=MAX_COPIED) = inst.args[2].as_unsigned().map(|bytes| bytes / 4) else {
                    refuse!("a copy of resources needs a constant length, of at most {MAX_COPIED}");
                };
                for index in 0..count as u32 {
                    let (to, code) = (
                        b.offset(inst.args[0], Value::i32(4 * index)),
                        b.add(self.code(inst.args[1]), Value::i32(index)),
                    );
                    b.store(to, code, Access::aligned(4));
                }
                return Ok(Rewrite::Remove);
            }
            Op::Intrinsic(Intrinsic::Declare) => {
                self.declare(b, old_args.first().copied());
                return Ok(Rewrite::Remove);
            }
            _ if (0..old_args.len()).any(is_address) => {
                refuse!("a resource can only be read: it cannot be assigned to")
            }
            Op::Intrinsic(intrinsic) => return self.intrinsic(b, intrinsic, *id, inst),
            _ => return Ok(Rewrite::Keep),
        };
        Ok(Rewrite::Replace(replacement))
    }

    /// The code for an instruction that gives an address in a variable of handles.
    fn address(&self, b: &mut Builder, inst: &Inst) -> Result<Value, Refusal> {
        let code = |b: &Builder, value: Value| {
            let code = self.code(value);
            // What comes along a back edge has not been replaced yet.
            if b.type_of(code) != Type::I32 && !self.origins.is_address(code) {
                refuse!("this chooses between a resource and something that is none");
            }
            Ok(code)
        };
        match inst.op {
            Op::Gep(ty) => {
                let (mut terms, mut result) = (Vec::new(), code(b, inst.args[0])?);
                let bytes = walk_indices(self.layout, ty, &inst.args[1..], |term| terms.push(term));
                result = b.add(result, Value::i32((bytes / 4) as u32));
                for term in terms {
                    let index =
                        match b.function.definition(term.value).map(|made| (made.op, made.args.first().copied())) {
                            Some((Op::Cast(_), Some(narrow)))
                                if b.type_of(narrow) == Type::I32 && b.type_of(term.value) == Type::I64 =>
                            {
                                narrow
                            }
                            _ => b.resize(term.value, Type::I32, true),
                        };
                    let handles = match term.stride % 4 {
                        0 => b.binary_with(BinaryOp::Mul, index, u64::from((term.stride / 4) as u32)),
                        _ => {
                            let bytes = b.binary_with(BinaryOp::Mul, index, u64::from(term.stride as u32));
                            b.binary_with(BinaryOp::AShr, bytes, 2)
                        }
                    };
                    result = b.add(handles, result);
                }
                Ok(result)
            }
            Op::Select => {
                let (chosen, otherwise) = (code(b, inst.args[1])?, code(b, inst.args[2])?);
                Ok(b.select(inst.args[0], chosen, otherwise))
            }
            Op::Phi => {
                let incoming = inst
                    .pairs()
                    .map(|(value, from)| Ok((code(b, value)?, from)))
                    .collect::<Result<Vec<_>, Refusal>>()?;
                Ok(b.phi(Type::I32, incoming))
            }
            _ => code(b, inst.args[0]),
        }
    }

    /// An optimiser may load neighbouring handles as one wider value.
    fn load(&self, b: &mut Builder, first: Value, ty: Type) -> Result<Value, Refusal> {
        let bits = self.layout.bits(ty);
        if !ty.is_int() || !bits.is_multiple_of(32) || bits / 32 > MAX_COPIED {
            refuse!("the handle of a resource is an `i32`, and cannot be loaded as `{}`", b.pool.show(ty));
        }
        let codes: Vec<_> = (0..bits as u32 / 32).map(|index| b.add(first, Value::i32(index))).collect();
        let all =
            if let [only] = codes[..] { only } else { b.construct(Type::I32.repeated(codes.len() as u16), codes) };
        Ok(b.bitcast(all, ty))
    }

    /// Makes a resource or an input part of the interface though nothing uses it. Push constants need only be in the file.
    fn declare(&self, b: &mut Builder, pointer: Option<Value>) {
        let Some(variable) = pointer.map(|pointer| origins::place(self.layout, b.function, pointer).object) else {
            return;
        };
        match (resource(self.program, variable), variable) {
            (Some((_, resource)), _) => {
                _ = handle(b, bindings::binding(b.pool, resource), Value::i32(0), Uniformity::Uniform)
            }
            (None, Value::Global(symbol, spaces::INPUT))
                if let Some(input) = self.program.header(symbol).variable() =>
            {
                b.load(input.ty, variable, Access { volatile: true, ..Access::PLAIN });
            }
            _ => {}
        }
    }

    fn intrinsic(&self, b: &mut Builder, intrinsic: Intrinsic, id: InstId, inst: &Inst) -> Result<Rewrite, Refusal> {
        let mut call = inst.clone();
        let text_at = match intrinsic {
            Intrinsic::Printf => Some(0),
            Intrinsic::NamedSpecConstant => Some(2),
            _ => None,
        };
        if let Some(text) =
            text_at.and_then(|position| call.args.get_mut(position)).filter(|it| !matches!(it, Value::Text(_)))
        {
            *text = self.text(b, *text)?;
        }
        let positions: Vec<usize> = coded_arguments(self.program, b.function, inst).collect();
        if positions.is_empty() && text_at.is_none() {
            return Ok(Rewrite::Keep);
        }
        let token = crate::expansion::take_token(b);
        for position in positions {
            let (code, origin) = (inst.args[position], self.origins.of_argument(id, position));
            let mut chosen = None;
            for &variable in &origin.variables {
                let (_, resource) = resource(self.program, variable).expect("an origin is a variable of handles");
                let index = self.index(b, code, variable);
                let value = self.stand_in(b, intrinsic, resource, index, origin.is_direct)?;
                chosen = Some(chosen.map_or(value, |other| self.choose(b, code, variable, value, other)));
            }
            let Some(chosen) = chosen else {
                refuse!("this resource is never set, or comes from a function that is not inlined");
            };
            call.args[position] = chosen;
        }
        match intrinsic {
            Intrinsic::BufferStride if inst.ty == Type::I32 && call.args.len() == 1 => {
                return Ok(Rewrite::Replace(call.args[0]));
            }
            Intrinsic::BufferCounter => call.op = Op::Intrinsic(Intrinsic::GetBasePointer),
            _ => {}
        }
        token.map(|token| b.emit(Op::Converge, Type::Void, [token]));
        Ok(Rewrite::Replace(b.push(call)))
    }

    /// The index in `code`, if it is one of `variable`.
    fn index(&self, b: &mut Builder, code: Value, variable: Value) -> Value {
        let first = self.code(variable);
        match b.function.definition(code).map(|made| (made.op, &made.args[..])) {
            Some((Op::Binary(BinaryOp::Add), &[index, base @ Value::Int(..)])) => {
                let skipped = b.sub(base, first);
                b.add(index, skipped)
            }
            _ => b.sub(code, first),
        }
    }

    /// What `intrinsic` takes in place of a code that is of `resource`.
    fn stand_in(
        &self,
        b: &mut Builder,
        intrinsic: Intrinsic,
        resource: &interface::Resource,
        index: Value,
        is_direct: bool,
    ) -> Result<Value, Refusal> {
        // Invocations may come different ways to a choice, whatever each index is by itself.
        let uniformity = if is_direct { Uniformity::Uniform } else { Uniformity::NonUniform };
        Ok(match intrinsic {
            Intrinsic::BufferStride => Value::i32(bindings::stride(resource)?),
            Intrinsic::BufferCounter => handle(b, bindings::counter(b.pool, resource)?, index, uniformity),
            _ => handle(b, bindings::binding(b.pool, resource), index, uniformity),
        })
    }

    /// `value` if `code` is of `variable`, and else `other`.
    fn choose(&self, b: &mut Builder, code: Value, variable: Value, value: Value, other: Value) -> Value {
        let tag = b.binary_with(BinaryOp::LShr, code, INDEX_BITS.into());
        let is_it = b.icmp(IntPredicate::Eq, tag, Value::i32(self.tags[&variable]));
        // Buffers of different layouts have handles of different types, and the pointer pass goes by their roots.
        let value = b.bitcast(value, b.type_of(other));
        b.select(is_it, value, other)
    }

    fn text(&self, b: &Builder, pointer: Value) -> Result<Value, Refusal> {
        let mut pointer = pointer;
        while let Some(cast) = b.function.definition(pointer).filter(|inst| keeps_address(inst)) {
            pointer = cast.args[0];
        }
        let data = match (pointer, b.pool.constant_kind(pointer)) {
            (_, Some(ConstantKind::Literal { data, .. })) => Some(*data),
            (Value::Global(symbol, _), _) => self.program.initializer(symbol),
            _ => None,
        };
        match data.and_then(|data| b.pool.c_string(data)) {
            Some(text) => Ok(Value::Text(b.pool.name(&text))),
            None => refuse!("this needs a string that is a constant"),
        }
    }
}

fn handle(b: &mut Builder, binding: Binding, index: Value, uniformity: Uniformity) -> Value {
    let index = if binding.is_array() { index } else { Value::i32(0) };
    spvd_ir::Resource { binding, index, uniformity }.emit(b)
}
