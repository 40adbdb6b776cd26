//! Guesses that an index stays in its array, and their test at run time.
//!
//! LLVM lets any index lead anywhere in its root, and following that exactly takes a branch for each member. So a
//! descent goes straight to the array that the index seems meant for, and takes the exact way only if it was wrong.

use smallvec::SmallVec;
use spvd_ir::{Builder, IntPredicate, Value};

use crate::{Shape, ShapeKind, provenance::Offset};

/// Each is an offset, and the most that it may be. None may be negative.
#[derive(Default)]
pub(crate) struct Guesses(SmallVec<[(Offset, i64); 1]>);

impl Guesses {
    /// Guesses that `offset` lies in `0..=last`, and gives whether it can.
    pub fn add(&mut self, offset: Offset, last: i64) -> bool {
        let is_possible = offset.constant.rem_euclid(offset.step()) <= last;
        if is_possible {
            // The same run-time values in a member of the last guess's member: this guess implies that one.
            if self.0.last().is_some_and(|(outer, _)| outer.terms == offset.terms) {
                self.0.pop();
            }
            self.0.push((offset, last.min(i32::MAX.into())));
        }
        is_possible
    }

    /// Whether all of them hold, if there are any.
    pub fn test(&self, b: &mut Builder) -> Option<Value> {
        self.0.iter().fold(None, |others, (offset, last)| {
            let (step, steps) = (offset.step(), offset.in_units(b, offset.step()));
            let last_step = (last - offset.constant.rem_euclid(step)) / step;
            let holds = b.icmp(IntPredicate::Ule, steps, Value::i32(last_step as u32));
            Some(others.map_or(holds, |others| b.and(others, holds)))
        })
    }
}

/// Whether `shape` is or holds an array or vector that some run-time part of `offset` could be an index of.
pub(crate) fn is_indexed_array_in(shape: &Shape, offset: &Offset) -> bool {
    shape.contains(&|shape| match shape.kind {
        ShapeKind::Sequence { stride, .. } => (offset.terms.iter().map(|term| term.stride.unsigned_abs()))
            .any(|step| step.is_multiple_of(stride) && step <= shape.size.max(stride)),
        _ => false,
    })
}
