//! Walks from a root down to the innermost member that holds a whole access.

use std::sync::Arc;

use smallvec::SmallVec;
use spvd_ir::{BinaryOp, Builder, IntPredicate, Refusal, Type, Value};

use super::guess::{Guesses, is_indexed_array_in};
use crate::{
    Shape, ShapeKind,
    expansion::check_growth,
    provenance::{Offset, Term, gcd},
    shapes::UNBOUNDED,
};

/// A position in memory: a member, the indices that lead to it, and an offset into it.
#[derive(Clone)]
pub(crate) struct Cursor {
    pub shape: Arc<Shape>,
    pub indices: SmallVec<[Value; 4]>,
    pub offset: Offset,
    /// The bytes that the offset stays within: the member's size, or a root's with the padding at its end.
    pub extent: u64,
    pub route: Route,
}

/// How sure it is that a position is ever reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Route {
    Direct,
    /// A run-time offset chose among members on the way.
    Forked,
    /// An index has left its array, which no source language allows. Nothing is refused for the sake of this route.
    Stray,
}

enum Descent {
    Inside(Cursor),
    /// A run-time offset decides between members and padding. Each but the first starts at the given offset.
    Fork {
        offset: Offset,
        arms: Vec<(i64, Option<Cursor>)>,
    },
    Padding,
    /// The access does not lie in one member.
    Stuck,
}

/// A member that a descent can enter.
#[derive(Clone, Copy)]
struct Member<'a> {
    shape: &'a Arc<Shape>,
    start: i64,
    /// `None` for a root within its own padding.
    index: Option<Value>,
}

impl Member<'_> {
    fn end(&self) -> i64 {
        self.start + self.shape.size as i64
    }
}

/// What to do at the end of a descent, which is `None` in padding.
pub(crate) type Action<'a> = dyn FnMut(&mut Builder, Option<&Cursor>) -> Result<Value, Refusal> + 'a;

impl Cursor {
    /// A position in a root whose offsets stay within `extent` bytes.
    pub fn new(shape: Arc<Shape>, extent: u64, offset: Offset) -> Self {
        Self { shape, indices: SmallVec::new(), offset, extent, route: Route::Direct }
    }

    /// The start of a member, which `index` names.
    pub fn member(&self, shape: &Arc<Shape>, index: Option<Value>) -> Self {
        let indices = self.indices.iter().copied().chain(index).collect();
        Self { shape: shape.clone(), indices, offset: Offset::default(), extent: shape.size, route: self.route }
    }

    fn by(&self, route: Route) -> Self {
        Self { route: self.route.max(route), ..self.clone() }
    }

    pub fn moved(&self, offset: &Offset) -> Self {
        Self { offset: self.offset.plus(offset), ..self.clone() }
    }

    /// Descends with an access of `size` bytes, until `stop` holds at the start of a member or none holds the access.
    /// There it runs `action`, which gives a value of type `ty`.
    pub fn reach(
        &self,
        b: &mut Builder,
        (size, ty): (u64, Type),
        stop: &dyn Fn(&Shape) -> bool,
        action: &mut Action,
    ) -> Result<Value, Refusal> {
        check_growth(b)?;
        let (mut cursor, mut guesses) = (self.clone(), Guesses::default());
        let end = loop {
            if cursor.offset.is_zero() && stop(&cursor.shape) {
                break Descent::Stuck;
            }
            match cursor.descend(b, size.min(i32::MAX as u64) as i64, &mut guesses) {
                Descent::Inside(inner) => cursor = inner,
                end => break end,
            }
        };
        let mut go_on = |b: &mut Builder, guessed_right: bool| match &end {
            _ if !guessed_right => self.by(Route::Stray).reach(b, (size, ty), stop, action),
            Descent::Inside(_) | Descent::Stuck => action(b, Some(&cursor)),
            Descent::Padding => action(b, None),
            Descent::Fork { offset, arms } => {
                let bytes = offset.in_units(b, 1);
                let passed = arms[1..].iter().fold(Value::i32(0), |passed, &(start, _)| {
                    let is_past = b.icmp(IntPredicate::Uge, bytes, Value::i32(start as u32));
                    let one = b.select(is_past, Value::i32(1), Value::i32(0));
                    b.add(passed, one)
                });
                let cases: Vec<u32> = (0..arms.len() as u32).collect();
                b.switch(passed, &cases, ty, &mut |b, arm| match &arms[arm].1 {
                    Some(inner) => inner.by(Route::Forked).reach(b, (size, ty), stop, action),
                    None => action(b, None),
                })
            }
        };
        match guesses.test(b) {
            Some(all_hold) => b.if_else(all_hold, ty, go_on),
            None => go_on(b, true),
        }
    }

    fn may_guess(&self, offset: &Offset) -> bool {
        self.route != Route::Stray && offset.is_indexed()
    }

    fn descend(&self, b: &mut Builder, size: i64, guesses: &mut Guesses) -> Descent {
        let (start, extent) = (self.offset.constant, self.shape.size as i64);
        if self.offset.terms.is_empty() && (start >= extent || start + size <= 0) {
            return Descent::Padding;
        }
        if self.extent > self.shape.size && !self.offset.terms.is_empty() {
            let whole = Member { shape: &self.shape, start: 0, index: None };
            return self.choose(&[whole], self.extent.min(UNBOUNDED) as i64, (&self.offset, size), guesses);
        }
        match &self.shape.kind {
            ShapeKind::Scalar | ShapeKind::Address => Descent::Stuck,
            ShapeKind::Sequence { element, length, stride, .. } => {
                let stride = *stride as i64;
                let (index, offset) = self.split_at_element(b, (element, stride), size, guesses);
                // An element that a constant index misses altogether must not be named in an access chain.
                if index.as_unsigned().is_some_and(|index| *length != 0 && index >= *length) {
                    return if offset.constant + size > stride { Descent::Stuck } else { Descent::Padding };
                }
                let element = Member { shape: element, start: 0, index: Some(index) };
                self.choose(&[element], stride, (&offset, size), guesses)
            }
            ShapeKind::Struct(fields) => {
                let (low, high) = self.offset.range();
                let first = fields.partition_point(|field| ((field.offset + field.shape.size) as i64) <= low);
                let near = fields[first..].iter().take_while(|field| (field.offset as i64) < high.saturating_add(size));
                let members = near.zip(first as u32..).map(|(field, index)| Member {
                    shape: &field.shape,
                    start: field.offset as i64,
                    index: Some(Value::i32(index)),
                });
                self.choose(&members.collect::<SmallVec<[_; 2]>>(), extent, (&self.offset, size), guesses)
            }
        }
    }

    /// Picks among members that lie in a span of `extent` bytes.
    fn choose(
        &self,
        members: &[Member],
        extent: i64,
        (offset, size): (&Offset, i64),
        guesses: &mut Guesses,
    ) -> Descent {
        let (step, (low, high)) = (offset.step(), offset.range());
        let (low, high) = (low.clamp(0, extent), high.min(extent - 1));
        let first_start = |from: i64| from.max(low) + (offset.constant - from.max(low)).rem_euclid(step.max(1));
        // Whether the access can start in `from..to`.
        let can_start = |from: i64, to: i64| match step {
            0 => (from..to).contains(&offset.constant),
            _ => first_start(from) < to.min(high + 1),
        };
        let enter = |member: &Member| {
            let first = first_start(member.start);
            let has_one_start = step != 0 && first + step + size > member.end();
            let offset = if has_one_start { Offset::constant(first) } else { offset.clone() }.moved(-member.start);
            Cursor { offset, ..self.member(member.shape, member.index) }
        };
        let touched: SmallVec<[Member; 2]> =
            members.iter().copied().filter(|member| can_start(member.start - size + 1, member.end())).collect();
        let mut edges = touched.iter().flat_map(|member| [member.start, member.end()]).chain([extent]);
        let can_straddle = edges.any(|edge| can_start(edge - size + 1, edge));
        let (mut arms, mut free) = (Vec::new(), 0);
        for member in touched.iter().map(Some).chain([None]) {
            if can_start(free, member.map_or(extent, |member| member.start)) {
                arms.push((free, None));
            }
            arms.extend(member.map(|member| (member.start, Some(enter(member)))));
            free = member.map_or(extent, Member::end);
        }
        if arms.len() <= 1 && !can_straddle {
            return arms.pop().and_then(|(_, inner)| inner).map_or(Descent::Padding, Descent::Inside);
        }

        // The optimiser folds the constant part of `a[i - 1]` into the offset, which may then lie before the array.
        let mut arrays = touched.iter().filter(|member| is_indexed_array_in(member.shape, offset));
        let likeliest = arrays.clone().find(|member| offset.constant < member.end()).or_else(|| arrays.next_back());
        match likeliest.filter(|_| self.may_guess(offset)) {
            Some(member) if guesses.add(offset.moved(-member.start), member.shape.size as i64 - size) => {
                Descent::Inside(enter(member))
            }
            _ if can_straddle => Descent::Stuck,
            _ => Descent::Fork { offset: offset.clone(), arms },
        }
    }

    /// Divides an offset into an array into the index of an element and an offset into that.
    fn split_at_element(
        &self,
        b: &mut Builder,
        (element, stride): (&Shape, i64),
        size: i64,
        guesses: &mut Guesses,
    ) -> (Value, Offset) {
        let within = self.offset.constant.rem_euclid(stride);
        let (whole, rest) = self.offset.terms.iter().copied().partition(|term| term.stride % stride == 0);
        let mut whole = Offset { constant: self.offset.constant - within, terms: whole };
        let mut rest = Offset { constant: within, terms: rest };
        let (low, high) = rest.range();
        // A division would mix up the indices of the arrays in a struct. It is exact for nested arrays alone.
        let is_indexed_struct =
            |shape: &Shape| matches!(shape.kind, ShapeKind::Struct(_)) && is_indexed_array_in(shape, &rest);
        if (low >= 0 && high < stride)
            || self.may_guess(&rest) && element.contains(&is_indexed_struct) && guesses.add(rest.clone(), stride - size)
        {
            return (whole.in_units(b, stride), rest);
        }
        if low < 0 {
            // Only the whole sum is sure to be positive.
            (whole, rest) = (Offset::default(), self.offset.clone());
        }
        let unit = gcd(rest.step(), stride);
        let (units, per_element) = (rest.in_units(b, unit), (stride / unit) as u64);
        let (more, left) = match per_element.is_power_of_two() {
            true => ((BinaryOp::LShr, per_element.trailing_zeros().into()), (BinaryOp::And, per_element - 1)),
            false => ((BinaryOp::UDiv, per_element), (BinaryOp::URem, per_element)),
        };
        let (index, more, left) =
            (whole.in_units(b, stride), b.binary_with(more.0, units, more.1), b.binary_with(left.0, units, left.1));
        let term = Term { range: (0, per_element as i64 - 1), ..Term::new(left, unit) };
        (b.add(index, more), Offset { constant: rest.constant.rem_euclid(unit), terms: [term].into() })
    }
}
