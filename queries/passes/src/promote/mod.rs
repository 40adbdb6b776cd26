//! Turns local variables into SSA values, so that the pointers, handles and constants in them can be followed.

mod choices;
mod simplify;
mod split;
mod ssa;

use std::borrow::Cow;

use spvd_ir::{CastOp, Failure, Function, Inst, InstId, Intrinsic, Layout, Op, Pool, Program, Type, Value};

pub(crate) use self::simplify::simplify;
use self::ssa::Slots;
use crate::{
    address::{holds_address, keeps_address, walk_indices},
    debug_records::record_stores,
    inline::inline,
};

/// Each round frees the variables whose addresses were held in the last round's: one for each level of indirection.
const MAX_ROUNDS: usize = 32;

/// Inlines what a shader cannot call, promotes its local variables, and simplifies what that changed.
pub fn inline_and_promote(program: &dyn Program, layout: &Layout, function: &mut Cow<Function>) -> Result<(), Failure> {
    let (pool, size) = (program.pool(), function.insts.len());
    inline(program, layout, function)?;
    if function.insts.len() != size {
        simplify(pool, function.to_mut())?;
    }
    promote(program, layout, function)
}

pub(crate) fn promote(program: &dyn Program, layout: &Layout, function: &mut Cow<Function>) -> Result<(), Failure> {
    let pool = program.pool();
    for round in 0..MAX_ROUNDS {
        if !function.placed().any(|(_, inst)| may_change(pool, function, inst)) {
            break;
        }
        let was_split = round == 0 && choices::split_choices(layout, function)?;
        let was_split = split::split_addresses(program, layout, function)? || was_split;
        let slots = find_slots(layout, function);
        if !was_split && slots.types.is_empty() {
            break;
        }
        let function = function.to_mut();
        record_stores(pool, function, &slots.noted_stores);
        ssa::promote(function, &slots);
        simplify(pool, function)?;
    }
    Ok(())
}

fn may_change(pool: &Pool, function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::Alloca(..) => true,
        Op::Load(_) if inst.ty == Type::I64 => true,
        Op::Phi | Op::Select | Op::Insert(_) => choices::is_wanted(pool, inst),
        Op::Intrinsic(_) => split::is_copy(inst),
        _ => accessed_type(pool, function, inst).is_some_and(|ty| pool.is_aggregate(ty) && holds_address(pool, ty)),
    }
}

/// The type that `inst` loads or stores.
fn accessed_type(pool: &Pool, function: &Function, inst: &Inst) -> Option<Type> {
    match inst.op {
        Op::Load(_) => Some(inst.ty),
        Op::Store(_) => Some(function.type_of(pool, inst.args[1])),
        _ => None,
    }
}

/// The pointers that lie a constant number of bytes into a local or global variable.
pub(crate) struct Addresses(Vec<Option<(Value, i64)>>);

impl Addresses {
    /// Unless `is_exact`, an index that is known only at run time counts as 0, which leads to a part of the same type.
    pub fn new(layout: &Layout, function: &Function, is_exact: bool) -> Self {
        let mut addresses = Self(vec![None; function.insts.len()]);
        for (id, inst) in function.placed().filter(|(_, inst)| matches!(inst.ty, Type::Ptr(_))) {
            addresses.0[id.index()] = match inst.op {
                Op::Alloca(..) => Some((Value::Inst(id), 0)),
                Op::Gep(ty) => addresses.get(inst.args[0]).and_then(|(variable, offset)| {
                    let mut is_constant = true;
                    let added = walk_indices(layout, ty, &inst.args[1..], |_| is_constant = !is_exact);
                    is_constant.then_some((variable, offset.wrapping_add(added)))
                }),
                _ if keeps_address(inst) => addresses.get(inst.args[0]),
                _ => None,
            };
        }
        addresses
    }

    pub fn get(&self, pointer: Value) -> Option<(Value, i64)> {
        match pointer {
            Value::Inst(id) => *self.0.get(id.index())?,
            Value::Global(..) => Some((pointer, 0)),
            _ => None,
        }
    }

    pub fn local(&self, pointer: Value) -> Option<(InstId, i64)> {
        self.get(pointer).and_then(|(variable, offset)| Some((variable.as_inst()?, offset)))
    }
}

/// A load or store of part of a local variable.
struct Slice {
    variable: InstId,
    offset: i64,
    ty: Type,
    access: InstId,
}

/// Cuts each variable that is only loaded and stored, in parts that never overlap, into one slot for each part.
fn find_slots(layout: &Layout, function: &Function) -> Slots {
    let (pool, addresses) = (layout.pool, Addresses::new(layout, function, true));
    let mut stays = vec![false; function.insts.len()];
    let (mut slices, mut markers) = (Vec::new(), Vec::new());
    for (id, inst) in function.placed() {
        for (position, &arg) in inst.args.iter().enumerate() {
            let Some((variable, offset)) = addresses.local(arg) else { continue };
            match (inst.op, accessed_type(pool, function, inst)) {
                (_, Some(ty)) if position == 0 => slices.push(Slice { variable, offset, ty, access: id }),
                (Op::Intrinsic(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd), _) => markers.push((variable, id)),
                (Op::Gep(_) | Op::Cast(CastOp::AddrSpace | CastOp::Bitcast) | Op::Freeze, _)
                    if addresses.0[id.index()].is_some() => {}
                _ => stays[variable.index()] = true,
            }
        }
    }
    slices.sort_by_key(|slice| (slice.variable, slice.offset));
    let same_part = |a: &Slice, b: &Slice| (a.variable, a.offset, a.ty) == (b.variable, b.offset, b.ty);
    for pair in slices.windows(2).filter(|pair| pair[0].variable == pair[1].variable) {
        let overlaps = pair[0].offset.abs_diff(pair[1].offset) < layout.store_size(pair[0].ty).max(1);
        stays[pair[0].variable.index()] |= overlaps && !same_part(&pair[0], &pair[1]);
    }

    let mut slots = Slots {
        types: Vec::new(),
        of_access: vec![None; function.insts.len()],
        markers: Vec::new(),
        noted_stores: Vec::new(),
    };
    for part in slices.chunk_by(same_part).filter(|part| !stays[part[0].variable.index()]) {
        part.iter().for_each(|slice| slots.of_access[slice.access.index()] = Some(slots.types.len() as u32));
        slots.types.push(part[0].ty);
        let is_noted =
            |it: &&Slice| function[it.variable].notes.is_some() && matches!(function[it.access].op, Op::Store(_));
        slots.noted_stores.extend(part.iter().filter(is_noted).map(|it| (it.access, it.variable, it.offset)));
    }
    slots.markers.extend(markers.into_iter().filter(|(variable, _)| !stays[variable.index()]).map(|(_, id)| id));
    slots
}
