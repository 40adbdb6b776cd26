//! A handle that is kept in a variable.

use spvd_ir::{Binding, NeedsLink, Symbol, Type, Value};

use super::offset::Offset;

/// Gives the handles that a global variable can hold.
pub type HeldBy<'a> = dyn Fn(Symbol) -> Result<Vec<Held>, NeedsLink> + 'a;

/// A handle that a variable can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    /// It lies at `offset` plus some multiple of `step`.
    offset: i64,
    step: i64,
    pub binding: Binding,
    /// The index into an array of resources, if that is a constant.
    pub(crate) index: Option<u32>,
}

impl Held {
    pub(super) fn new(at: &Offset, binding: Binding, index: Value) -> Self {
        let (at, index) = (at.joined(at), index.as_unsigned().map(|index| index as u32));
        Self { offset: at.constant, step: at.step(), binding, index }
    }

    /// Whether some place in a variable that holds `all` has one handle at one time, and another later.
    pub(super) fn may_alternate(all: &[Self]) -> bool {
        let meets = |one: &Self, other: &Self| {
            one.is_at(&Offset::stepped(other.offset, Value::i32(0), other.step), other.binding.ty)
        };
        all.iter()
            .enumerate()
            .any(|(position, one)| one.index.is_none() || all[..position].iter().any(|other| meets(one, other)))
    }

    /// Whether a load of type `ty` from `offset` can give it.
    pub(super) fn is_at(&self, offset: &Offset, ty: Type) -> bool {
        self.binding.ty == ty && Offset::stepped(self.offset, Value::i32(0), self.step).may_equal(offset)
    }
}
