//! Gives each resource its set and binding, by DXC's rules.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::{Global, GlobalId, Role};
use crate::{
    RegisterShift,
    adapt::RegisterClass,
    diagnostic::{Result, fail},
    types::{Counter, ResourceClass, Type},
};

#[derive(Clone, Copy, Default)]
pub(super) struct Binding {
    pub set: u32,
    pub number: u32,
    pub counter: Option<u32>,
}

impl Global<'_> {
    fn has_binding(&self) -> bool {
        matches!(self.role, Role::Resource | Role::Block { .. } | Role::Unsupported)
            && !self.member.qualifiers.is_push_constant
    }

    fn counter(&self) -> Counter {
        match self.member.ty.without_arrays().0 {
            Type::Resource(resource, _) if let ResourceClass::Structured(counter) = resource.class => counter,
            _ => Counter::Never,
        }
    }
}

/// Those that have a binding, in the order in which their declarations end. A cbuffer without members has none.
fn in_order<'g, 'a>(globals: &'g [Global<'a>]) -> Vec<(usize, &'g Global<'a>)> {
    let block_of = |global: &Global| if let Role::Member(block) = global.role { Some(block.0) } else { None };
    let filled: FxHashSet<usize> = globals.iter().filter_map(block_of).collect();
    let is_empty = |index, global: &Global| matches!(global.role, Role::Block { .. }) && !filled.contains(&index);
    let mut bound: Vec<_> = globals
        .iter()
        .enumerate()
        .filter(|&(index, global)| global.has_binding() && !is_empty(index, global))
        .collect();
    bound.sort_by_key(|&(index, global)| (index + global.enclosed, Reverse(index)));
    bound
}

/// A binding for each of `globals`, which is zero for one that has none. `counted` are the buffers whose counters are used.
///
/// What names no binding takes the lowest that is free in its set, in order of declaration, whether or not it is used.
pub(super) fn assign(globals: &[Global], counted: &[GlobalId], shift: RegisterShift) -> Result<Vec<Binding>> {
    let (mut bindings, mut taken, mut implicit) =
        (vec![Binding::default(); globals.len()], FxHashSet::default(), Vec::new());
    for (index, global) in in_order(globals) {
        let qualifiers = &global.member.qualifiers;
        let from_register = match qualifiers.register.slot {
            None => None,
            Some((class, number)) => {
                let added = match class {
                    RegisterClass::B => shift.b,
                    RegisterClass::T => shift.t,
                    RegisterClass::S if qualifiers.is_combined => shift.t,
                    RegisterClass::S => shift.s,
                    RegisterClass::U => shift.u,
                    RegisterClass::C => 0,
                };
                let Some(shifted) = number.checked_add(added) else {
                    fail!(global.member.at, "this register's shift is too large")
                };
                Some(shifted)
            }
        };
        let set = if qualifiers.binding.is_some() { qualifiers.set.unwrap_or(0) } else { qualifiers.register.space };
        let (number, counter) = (qualifiers.binding.or(from_register), qualifiers.counter_binding);
        taken.extend(number.into_iter().chain(counter).map(|number| (set, number)));
        bindings[index] = Binding { set, number: number.unwrap_or(0), counter };
        implicit.extend(number.is_none().then_some((index, false)));
        implicit.extend((global.counter() == Counter::Always).then_some((index, true)));
    }
    implicit.extend(counted.iter().filter(|id| globals[id.0].counter() != Counter::Never).map(|id| (id.0, true)));

    let mut lowest = rustc_hash::FxHashMap::<u32, u32>::default();
    for (index, is_counter) in implicit {
        let binding = &mut bindings[index];
        if is_counter && binding.counter.is_some() {
            continue;
        }
        let number = lowest.entry(binding.set).or_default();
        while !taken.insert((binding.set, *number)) {
            *number += 1;
        }
        if is_counter { binding.counter = Some(*number) } else { binding.number = *number }
    }
    Ok(bindings)
}
