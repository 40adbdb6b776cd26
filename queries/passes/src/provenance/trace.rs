//! Follows each pointer and handle back to its roots. Nothing is emitted here.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spvd_ir::{
    Binding, BufferType, Builder, CastOp, Compound, ConstantKind, Function, Inst, InstId, Intrinsic, Name, NeedsLink,
    Op, Pool, Program, Refusal, Resource, Symbol, Type, Uniformity, Value, interface, refuse,
};

use super::{
    Held,
    held::HeldBy,
    offset::{Offset, Term, to_i32},
    uniformity::{self},
};
use crate::{
    Shapes,
    address::{VariableIndex, holds_address, is_address, is_handle, keeps_address, walk_indices},
    spaces,
};

/// How many roots one pointer or handle may have. Each access through it is made once for each.
const MAX_ROOTS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Root {
    Null,
    /// An `alloca`, a global variable or a literal.
    Variable(Value),
    /// A resource, or the member of a cbuffer at this position.
    Resource(Binding, Option<u32>),
}

/// Where a pointer or handle leads, if it has this root.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Place {
    pub root: Root,
    pub offset: Offset,
    /// The index into an array of resources. With no root, it is the high bits of the address.
    pub index: Value,
    pub uniformity: Uniformity,
    /// The texel, for a pointer into an image.
    pub coordinate: Option<Value>,
}

impl Place {
    fn at(root: Root) -> Self {
        Self {
            root,
            offset: Offset::default(),
            index: Value::i32(0),
            uniformity: Uniformity::Uniform,
            coordinate: None,
        }
    }

    /// The resource that it is in.
    pub fn resource(&self, b: &mut Builder) -> Option<Resource> {
        let Root::Resource(binding, _) = self.root else { return None };
        Some(Resource { binding, index: to_i32(b, self.index), uniformity: self.uniformity })
    }
}

/// A pointer or handle. One that is undefined has no places.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Pointer {
    pub places: SmallVec<[Place; 1]>,
    /// With several places: the tag of the root that it has at run time.
    pub tag: Option<Value>,
}

impl Pointer {
    fn to(place: Place) -> Self {
        Self { places: [place].into(), tag: None }
    }

    /// Widens it to cover `place` too. What differs between the two is left without a value.
    fn join(&mut self, place: &Place) {
        let Some(known) = self.places.iter_mut().find(|known| known.root == place.root) else {
            if self.places.len() <= MAX_ROOTS {
                self.places.push(Place { offset: place.offset.joined(&place.offset), ..place.clone() });
            }
            return;
        };
        known.offset = known.offset.joined(&place.offset);
        known.uniformity = known.uniformity.max(place.uniformity);
        if known.index != place.index {
            // Invocations may come different ways, whatever each index is by itself.
            (known.index, known.uniformity) = (Value::Undef(Type::I32), Uniformity::NonUniform);
        }
    }

    pub fn checked(self) -> Result<Self, Refusal> {
        if self.places.len() > MAX_ROOTS {
            refuse!("this can lead to more than the limit of {MAX_ROOTS} variables or resources");
        }
        Ok(self)
    }
}

pub(crate) struct Tracer<'a> {
    pub program: &'a dyn Program,
    pub shapes: &'a Shapes<'a>,
    pub pointers: Vec<Option<Box<Pointer>>>,
    held: FxHashMap<Value, Rc<Vec<Held>>>,
    cbuffer_members: FxHashMap<Symbol, Result<Place, Refusal>>,
    uniformities: Vec<Uniformity>,
    /// The handles that the function stores in global variables.
    pub stored: Vec<(Symbol, Held)>,
}

impl<'a> Tracer<'a> {
    /// Finds the roots of every phi, select and load of an address, and the handles that each variable can hold.
    ///
    /// What cannot be followed gets no roots here, and is refused when it is rewritten.
    pub fn solve(
        program: &'a dyn Program,
        shapes: &'a Shapes<'a>,
        held_by: &HeldBy,
        function: &Function,
    ) -> Result<Self, NeedsLink> {
        let mut tracer = Self {
            program,
            shapes,
            pointers: vec![None; function.insts.len()],
            held: FxHashMap::default(),
            cbuffer_members: FxHashMap::default(),
            uniformities: uniformity::of_handles(program.pool(), function),
            stored: Vec::new(),
        };
        tracer.look_up_globals(held_by, function)?;
        tracer.propagate(function);
        Ok(tracer)
    }

    /// Asks the rest of the program all that tracing needs of it.
    fn look_up_globals(&mut self, held_by: &HeldBy, function: &Function) -> Result<(), NeedsLink> {
        let pool = self.pool();
        let moves_handles = function.placed().any(|(_, inst)| match inst.op {
            Op::Load(_) => is_handle(pool, inst.ty),
            Op::Store(_) => is_handle(pool, function.type_of(pool, inst.args[1])),
            _ => false,
        });
        for &arg in function.placed().flat_map(|(_, inst)| &inst.args) {
            match arg {
                Value::Global(member, spaces::UNIFORM) if !self.cbuffer_members.contains_key(&member) => {
                    let place = self.cbuffer_member(held_by, member)?;
                    self.cbuffer_members.insert(member, place);
                }
                Value::Global(symbol, _) if moves_handles && !self.held.contains_key(&arg) => {
                    // Inputs are declared too, and must not make a function depend on its link.
                    let header = self.program.header(symbol);
                    let may_hold = header.variable().is_some_and(|it| header.defined || holds_address(pool, it.ty));
                    self.held.insert(arg, Rc::new(if may_hold { held_by(symbol)? } else { Vec::new() }));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn pool(&self) -> &'a Pool {
        self.shapes.layout.pool
    }

    fn propagate(&mut self, function: &Function) {
        let pool = self.pool();
        let is_relevant = |(_, inst): &(InstId, &Inst)| match inst.op {
            Op::Store(_) => is_handle(pool, function.type_of(pool, inst.args[1])),
            _ => is_address(pool, inst.ty),
        };
        let insts: Vec<_> = function.placed().filter(is_relevant).collect();
        let mut changed = insts.iter().any(|(_, inst)| is_merge(inst) || matches!(inst.op, Op::Store(_)));
        while std::mem::take(&mut changed) {
            for &(id, inst) in &insts {
                if let Op::Store(_) = inst.op {
                    changed |= self.record_store(inst.args[0], inst.args[1]);
                    continue;
                }
                let mut pointer = match is_merge(inst) {
                    true => self.merge(id, inst),
                    false => self.derive(function, id, inst).unwrap_or_default(),
                };
                for place in pointer.places.iter_mut().filter(|place| place.offset.terms.len() > 1) {
                    place.offset = place.offset.joined(&place.offset);
                }
                changed |= is_merge(inst) && self.pointers[id.index()].as_deref() != Some(&pointer);
                self.pointers[id.index()] = Some(Box::new(pointer));
            }
        }
    }

    fn merge(&mut self, id: InstId, inst: &Inst) -> Pointer {
        let mut merged = self.pointers[id.index()].as_deref().cloned().unwrap_or_default();
        if let Op::Load(_) = inst.op {
            for from in self.pointer(inst.args[0]).unwrap_or_default().places {
                let Root::Variable(variable) = from.root else { continue };
                for held in self.held(variable).iter().filter(|held| held.is_at(&from.offset, inst.ty)) {
                    merged.join(&held.place());
                }
            }
            return merged;
        }
        let (first, step) = if inst.is_phi() { (0, 2) } else { (1, 1) };
        for &incoming in inst.args[first..].iter().step_by(step) {
            self.pointer(incoming).unwrap_or_default().places.iter().for_each(|place| merged.join(place));
        }
        merged
    }

    /// The handles that `variable` can hold.
    pub fn held(&self, variable: Value) -> Rc<Vec<Held>> {
        self.held.get(&variable).cloned().unwrap_or_default()
    }

    /// Gives whether a variable can now hold more.
    fn record_store(&mut self, pointer: Value, handle: Value) -> bool {
        let (handle, mut changed) = (self.pointer(handle).unwrap_or_default(), false);
        for to in self.pointer(pointer).unwrap_or_default().places {
            let Root::Variable(variable) = to.root else { continue };
            for place in &handle.places {
                let Root::Resource(binding, _) = place.root else { continue };
                let held = Held::new(&to.offset, binding, place.index);
                if !self.held(variable).contains(&held) {
                    Rc::make_mut(self.held.entry(variable).or_default()).push(held);
                    changed = true;
                    if let Value::Global(symbol, _) = variable {
                        self.stored.push((symbol, held));
                    }
                }
            }
        }
        changed
    }

    pub fn pointer(&self, value: Value) -> Result<Pointer, Refusal> {
        Ok(match value {
            Value::Inst(id) => self.pointers.get(id.index()).and_then(Option::as_deref).cloned().unwrap_or_default(),
            Value::Zero(Type::Ptr(_)) => Pointer::to(Place::at(Root::Null)),
            Value::Undef(_) | Value::Zero(_) => Pointer::default(),
            Value::Global(symbol, spaces::UNIFORM) => Pointer::to(self.cbuffer_members[&symbol].clone()?),
            Value::Global(..) | Value::Const(_) => Pointer::to(Place::at(Root::Variable(value))),
            _ => refuse!("a shader's entry point cannot take a pointer or a resource handle"),
        })
    }

    /// Finds a member's cbuffer in `!hlsl.cbs`, whose entries list a variable for the handle and then the members.
    fn cbuffer_member(&self, held_by: &HeldBy, member: Symbol) -> Result<Result<Place, Refusal>, NeedsLink> {
        let found = self.program.named_metadata(member, "hlsl.cbs").iter().find_map(|entry| {
            let (handle, members) = entry.operands().split_first()?;
            let is_member =
                |operand: &spvd_ir::Metadata| operand.as_value() == Some(Value::Global(member, spaces::UNIFORM));
            let Value::Global(holder, _) = handle.as_value()? else { return None };
            Some((holder, members.iter().position(is_member)?))
        });
        let name = &self.program.header(member).name;
        let Some((holder, position)) = found else {
            return Ok(Err(Refusal::new(format!("`@{name}` is in no cbuffer that `!hlsl.cbs` lists"))));
        };
        Ok(match held_by(holder)?[..] {
            [held] if held.index.is_some() => Ok(Place {
                root: Root::Resource(Binding { holder: Some(holder), ..held.binding }, Some(position as u32)),
                ..held.place()
            }),
            _ => Err(Refusal::new(format!("the cbuffer of `@{name}` must be given exactly one binding"))),
        })
    }

    /// The result of an instruction that makes an address from at most one other.
    pub fn derive(&self, function: &Function, id: InstId, inst: &Inst) -> Result<Pointer, Refusal> {
        let pool = self.pool();
        match inst.op {
            Op::Alloca(..) => Ok(Pointer::to(Place::at(Root::Variable(Value::Inst(id))))),
            Op::Gep(ty) => {
                let (mut pointer, mut added) = (self.pointer(inst.args[0])?, Offset::default());
                let is_unsigned = inst.flags.contains(spvd_ir::Flags::NUW);
                let add = |index| added.add_index(pool, function, index, is_unsigned);
                let constant = walk_indices(self.shapes.layout, ty, &inst.args[1..], add);
                pointer.places.iter_mut().for_each(|place| place.offset = place.offset.plus(&added).moved(constant));
                Ok(pointer)
            }
            _ if keeps_address(inst) && is_address(pool, function.type_of(pool, inst.args[0])) => {
                self.pointer(inst.args[0])
            }
            _ if let Some(Resource { binding, index, uniformity }) = Resource::of(pool, inst) => {
                let traced = self.uniformities.get(id.index()).filter(|_| !index.is_constant());
                let uniformity = traced.map_or(uniformity, |&traced| traced.max(uniformity));
                Ok(Pointer::to(Place { index, uniformity, ..Place::at(Root::Resource(binding, None)) }))
            }
            Op::Cast(CastOp::IntToPtr) => refuse!("a shader's `inttoptr` needs a device address, which has 64 bits"),
            Op::Intrinsic(intrinsic) => match (intrinsic, &inst.args[..]) {
                (Intrinsic::Dangling, &[index]) => Ok(Pointer::to(Place { index, ..Place::at(Root::Null) })),
                (Intrinsic::GetBasePointer, &[handle]) => self.pointer(handle),
                (Intrinsic::GetPointer, &[handle, index]) => {
                    let mut pointer = self.pointer(handle)?;
                    pointer.places.iter_mut().try_for_each(|place| self.element(function, place, index))?;
                    Ok(pointer)
                }
                (Intrinsic::HandleFromBinding | Intrinsic::HandleFromImplicitBinding, [_, _, _, _, ..]) => {
                    self.bind(id, inst, intrinsic == Intrinsic::HandleFromImplicitBinding).map(Pointer::to)
                }
                (Intrinsic::CounterFromBinding | Intrinsic::CounterFromImplicitBinding, &[buffer, number, set]) => {
                    let mut pointer = self.pointer(buffer)?;
                    let [Place { root: Root::Resource(binding, _), .. }] = &mut pointer.places[..] else {
                        refuse!("a counter must belong to exactly one buffer");
                    };
                    let (name, implicit) = (
                        format!("{}.counter", &pool[binding.name]),
                        intrinsic == Intrinsic::CounterFromImplicitBinding,
                    );
                    let (set, number, name) = (constant(set)?, constant(number)?, pool.name(&name));
                    *binding = Binding { ty: inst.ty, set, number, implicit, counter: true, name, ..*binding };
                    Ok(pointer)
                }
                _ => refuse!("a shader cannot use the pointer or handle that `{intrinsic}` gives"),
            },
            Op::Call(callee) => {
                refuse!(
                    "`@{}` gives a pointer or a handle, so a shader needs its body",
                    self.program.header(callee).name
                )
            }
            _ => refuse!("a shader cannot take a pointer or a resource handle out of another value"),
        }
    }

    /// set and binding (or order and set), count, index, and then a name, a non-uniform flag or both
    fn bind(&self, id: InstId, inst: &Inst, implicit: bool) -> Result<Place, Refusal> {
        let [first, second, count] = [constant(inst.args[0])?, constant(inst.args[1])?, constant(inst.args[2])?];
        let (set, number) = if implicit { (second, first) } else { (first, second) };
        let name = self.text(inst.args[inst.args.len() - 1]);
        let count = if count == u32::MAX { 0 } else { count };
        let binding = Binding {
            ty: inst.ty,
            set,
            number,
            implicit,
            counter: false,
            count,
            name,
            holder: None,
            coherent: false,
            attachment: None,
        };
        let index = if binding.is_array() { inst.args[3] } else { Value::i32(0) };
        let uniformity = match inst.args.get(4) {
            _ if index.is_constant() => Uniformity::Uniform,
            Some(&Value::TRUE) => Uniformity::NonUniform,
            _ => self.uniformities.get(id.index()).copied().unwrap_or(Uniformity::Unknown),
        };
        Ok(Place { index, uniformity, ..Place::at(Root::Resource(binding, None)) })
    }

    fn text(&self, pointer: Value) -> Name {
        let pool = self.pool();
        let data = match (pointer, pool.constant_kind(pointer)) {
            (_, Some(ConstantKind::Literal { data, .. })) => Some(*data),
            (Value::Global(symbol, _), _) => self.program.initializer(symbol),
            _ => None,
        };
        pool.name(&data.and_then(|data| pool.c_string(data)).unwrap_or_default())
    }

    /// Moves a handle's place to the element, member or texel that `getpointer` names.
    fn element(&self, function: &Function, place: &mut Place, index: Value) -> Result<(), Refusal> {
        let (pool, layout) = (self.pool(), self.shapes.layout);
        let Root::Resource(binding, member) = &mut place.root else { refuse!("`getpointer` needs a resource handle") };
        let Some(buffer) = BufferType::of(pool, binding.ty) else {
            place.coordinate = Some(index);
            return Ok(());
        };
        if !matches!(function.type_of(pool, index), Type::Int(_)) {
            refuse!("a buffer's index must be an integer");
        }
        match pool.compound(buffer.contents) {
            Some(Compound::Array { element: Type::I8, .. }) => {
                place.offset.add_index(pool, function, VariableIndex { value: index, stride: 1, length: None }, true);
            }
            Some(&Compound::Array { element, length }) => {
                let stride = if length == 0 { self.shapes.element_stride(element) } else { layout.size(element) };
                place.offset.terms.push(element_index(index, stride));
            }
            Some(Compound::Described(contents)) => {
                let interface::Type::Array { stride, source_stride, .. } = **contents else {
                    refuse!("only a buffer that is an array has elements");
                };
                place.offset.terms.push(element_index(index, source_stride.unwrap_or(stride).into()));
            }
            Some(Compound::Struct { fields, .. }) => {
                let before = fields.iter().take(constant(index)? as usize);
                *member = Some(before.filter(|&&field| layout.padding(field).is_none()).count() as u32);
            }
            _ => *member = Some(constant(index)?),
        }
        Ok(())
    }
}

impl Held {
    fn place(&self) -> Place {
        let (index, uniformity) = match self.index {
            Some(index) => (Value::i32(index), Uniformity::Uniform),
            None => (Value::Undef(Type::I32), Uniformity::NonUniform),
        };
        Place { index, uniformity, ..Place::at(Root::Resource(self.binding, None)) }
    }
}

fn element_index(index: Value, stride: u64) -> Term {
    let term = Term::new(index, stride.clamp(1, i32::MAX as u64) as i64);
    Term { signed: false, is_index: true, range: (0, term.range.1), ..term }
}

/// Whether the address that `inst` gives can be one of several.
pub(crate) fn is_merge(inst: &Inst) -> bool {
    matches!(inst.op, Op::Phi | Op::Select | Op::Load(_))
}

fn constant(value: Value) -> Result<u32, Refusal> {
    match value.as_unsigned() {
        Some(value) => Ok(value as u32),
        None => refuse!("a resource's set, binding, count and member must be constants"),
    }
}
