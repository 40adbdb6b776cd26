//! Walks from a root down to the innermost member that holds a whole access.

use std::rc::Rc;

use smallvec::SmallVec;
use spvd_ir::{BinaryOp, Builder, IntPredicate, Op, Refusal, Type, Value};

use super::{
    Shape, ShapeKind,
    offset::{Offset, Term, gcd},
    shape::UNBOUNDED,
};
use crate::expansion::check_growth;

/// A position in memory: a member, the indices that lead to it, and an offset into it.
#[derive(Clone)]
pub(super) struct Cursor {
    pub shape: Rc<Shape>,
    pub indices: SmallVec<[Value; 4]>,
    pub offset: Offset,
    /// The bytes that the offset stays within: the member's size, or a root's with the padding at its end.
    pub extent: u64,
    /// Whether a run-time offset chose among members on the way, so that this one may never be reached.
    pub has_forked: bool,
}

enum Descent {
    Inside(Cursor),
    /// A run-time offset decides between members and padding. Each but the first starts at the given offset.
    Fork {
        bytes: Value,
        arms: Vec<(i64, Option<Cursor>)>,
    },
    Padding,
    /// The access does not lie in one member.
    Stuck,
}

/// A member that a descent can enter.
#[derive(Clone, Copy)]
struct Member<'a> {
    shape: &'a Rc<Shape>,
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
pub(super) type Action<'a> = dyn FnMut(&mut Builder, Option<&Cursor>) -> Result<Value, Refusal> + 'a;

impl Cursor {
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
        let mut cursor = self.clone();
        while !(cursor.offset.is_zero() && stop(&cursor.shape)) {
            match cursor.descend(b, size.min(i32::MAX as u64) as i64) {
                Descent::Inside(inner) => cursor = inner,
                Descent::Stuck => break,
                Descent::Padding => return action(b, None),
                Descent::Fork { bytes, arms } => {
                    let passed = arms[1..].iter().fold(Value::i32(0), |passed, &(start, _)| {
                        let is_past = b.icmp(IntPredicate::Uge, bytes, Value::i32(start as u32));
                        let one = b.select(is_past, Value::i32(1), Value::i32(0));
                        b.add(passed, one)
                    });
                    let cases: Vec<u32> = (0..arms.len() as u32).collect();
                    return dispatch(b, passed, &cases, ty, &mut |b, arm| match &arms[arm].1 {
                        Some(inner) => Cursor { has_forked: true, ..inner.clone() }.reach(b, (size, ty), stop, action),
                        None => action(b, None),
                    });
                }
            }
        }
        action(b, Some(&cursor))
    }

    fn descend(&self, b: &mut Builder, size: i64) -> Descent {
        let (start, extent) = (self.offset.constant, self.shape.size as i64);
        if self.offset.terms.is_empty() && (start >= extent || start + size <= 0) {
            return Descent::Padding;
        }
        if self.extent > self.shape.size && !self.offset.terms.is_empty() {
            let whole = Member { shape: &self.shape, start: 0, index: None };
            return self.choose(b, &[whole], self.extent.min(UNBOUNDED) as i64, &self.offset, size);
        }
        match &self.shape.kind {
            ShapeKind::Scalar | ShapeKind::Address => Descent::Stuck,
            ShapeKind::Sequence { element, length, stride, .. } => {
                let (index, offset) = split_at_element(b, &self.offset, element, *stride as i64, *length == 0);
                // An element that a constant index misses altogether must not be named in an access chain.
                if index.as_unsigned().is_some_and(|index| *length != 0 && index >= *length) {
                    return if offset.constant + size > *stride as i64 { Descent::Stuck } else { Descent::Padding };
                }
                self.choose(
                    b,
                    &[Member { shape: element, start: 0, index: Some(index) }],
                    *stride as i64,
                    &offset,
                    size,
                )
            }
            ShapeKind::Struct(fields) => {
                let (low, high) = self.offset.range(true);
                let first = fields.partition_point(|field| ((field.offset + field.shape.size) as i64) <= low);
                let near = fields[first..].iter().take_while(|field| (field.offset as i64) < high.saturating_add(size));
                let members = near.zip(first as u32..).map(|(field, index)| Member {
                    shape: &field.shape,
                    start: field.offset as i64,
                    index: Some(Value::i32(index)),
                });
                self.choose(b, &members.collect::<SmallVec<[_; 2]>>(), extent, &self.offset, size)
            }
        }
    }

    /// Picks among members that lie in a span of `extent` bytes.
    fn choose(&self, b: &mut Builder, members: &[Member], extent: i64, offset: &Offset, size: i64) -> Descent {
        let (step, (low, high)) = (offset.step(), offset.range(true));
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
            let indices = self.indices.iter().copied().chain(member.index).collect();
            Cursor {
                shape: member.shape.clone(),
                indices,
                offset,
                extent: member.shape.size,
                has_forked: self.has_forked,
            }
        };
        let mut touched: SmallVec<[Member; 2]> =
            members.iter().copied().filter(|member| can_start(member.start - size + 1, member.end())).collect();
        let is_stepped = |member: &Member| {
            member.shape.contains(
                &|shape| matches!(shape.kind, ShapeKind::Sequence { stride, .. } if step % stride as i64 == 0),
            )
        };
        let stays_in_array = offset.is_indexed() && touched.iter().any(is_stepped);
        if stays_in_array {
            touched.retain(|member| is_stepped(member) || (member.start..member.end()).contains(&offset.constant));
        }

        let mut edges = touched.iter().flat_map(|member| [member.start, member.end()]).chain([extent]);
        if edges.any(|edge| can_start(edge - size + 1, edge)) {
            return Descent::Stuck;
        }
        let (mut arms, mut free) = (Vec::new(), 0);
        for member in touched.iter().map(Some).chain([None]) {
            if !stays_in_array && can_start(free, member.map_or(extent, |member| member.start)) {
                arms.push((free, None));
            }
            arms.extend(member.map(|member| (member.start, Some(enter(member)))));
            free = member.map_or(extent, Member::end);
        }
        match arms.len() {
            0 | 1 => arms.pop().and_then(|(_, inner)| inner).map_or(Descent::Padding, Descent::Inside),
            _ => Descent::Fork { bytes: offset.in_units(b, 1), arms },
        }
    }
}

/// Divides an offset into an array into the index of an element and an offset into that.
fn split_at_element(
    b: &mut Builder,
    offset: &Offset,
    element: &Shape,
    stride: i64,
    is_buffer: bool,
) -> (Value, Offset) {
    let (whole, rest) = offset.terms.iter().copied().partition(|term| term.stride % stride == 0);
    let mut whole = Offset { constant: 0, terms: whole };
    let mut rest = Offset { constant: offset.constant, terms: rest };
    let holds_structs = element.contains(&|shape| matches!(shape.kind, ShapeKind::Struct(_)));
    let holds_arrays = || element.contains(&|shape| matches!(shape.kind, ShapeKind::Sequence { .. }));
    // A structured buffer's element was named by `getpointer`, and an index within it stays there.
    if is_buffer && (0..stride).contains(&rest.constant) && holds_structs && rest.is_indexed() && holds_arrays() {
        return (whole.in_units(b, stride), rest);
    }
    (whole.constant, rest.constant) =
        (offset.constant - offset.constant.rem_euclid(stride), offset.constant.rem_euclid(stride));
    let (low, high) = rest.range(holds_structs);
    if low >= 0 && high < stride {
        return (whole.in_units(b, stride), rest);
    }
    if low < 0 {
        // Only the whole sum is sure to be positive.
        (whole, rest) = (Offset::default(), offset.clone());
    }
    let unit = gcd(rest.step(), stride);
    let (units, per_element) = (rest.in_units(b, unit), (stride / unit) as u64);
    let (more, left) = match per_element.is_power_of_two() {
        true => ((BinaryOp::LShr, per_element.trailing_zeros().into()), (BinaryOp::And, per_element - 1)),
        false => ((BinaryOp::UDiv, per_element), (BinaryOp::URem, per_element)),
    };
    let (index, more, left) =
        (whole.in_units(b, stride), b.binary_with(more.0, units, more.1), b.binary_with(left.0, units, left.1));
    let is_index = rest.is_indexed();
    let term = Term {
        is_index,
        range: (0, if is_index { i32::MAX.into() } else { per_element as i64 - 1 }),
        ..Term::new(left, unit)
    };
    (b.add(index, more), Offset { constant: rest.constant.rem_euclid(unit), terms: [term].into() })
}

/// Builds a switch that runs `arm(n)` when `selector` is `cases[n]`, and gives the arms' result of type `ty`.
pub(super) fn dispatch(
    b: &mut Builder,
    selector: Value,
    cases: &[u32],
    ty: Type,
    arm: &mut dyn FnMut(&mut Builder, usize) -> Result<Value, Refusal>,
) -> Result<Value, Refusal> {
    match cases {
        [_] => return arm(b, 0),
        &[first, _] => {
            let is_first = b.icmp(IntPredicate::Eq, selector, Value::i32(first));
            return b.if_else(is_first, ty, |b, taken| arm(b, usize::from(!taken)));
        }
        _ => {}
    }
    let blocks: Vec<_> = cases.iter().map(|_| b.function.add_block()).collect();
    let after = b.function.add_block();
    let pairs = cases.iter().zip(&blocks).skip(1).flat_map(|(&case, &block)| [Value::i32(case), Value::Block(block)]);
    b.emit(Op::Switch, Type::Void, [selector, Value::Block(blocks[0])].into_iter().chain(pairs));
    let mut incoming = Vec::new();
    for (index, block) in blocks.into_iter().enumerate() {
        b.block = block;
        incoming.push((arm(b, index)?, b.block));
        b.jump(after);
    }
    b.block = after;
    Ok(if ty == Type::Void { Value::Undef(ty) } else { b.phi(ty, incoming) })
}
