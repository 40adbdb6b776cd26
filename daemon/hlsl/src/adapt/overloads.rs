//! Chooses among the overloads of a function as DXC does: by the sum of what each argument's conversion costs. Clang
//! follows C++, and gives up unless one overload is at least as good in every argument.

use std::rc::Rc;

use super::{Direction, expressions::Expression};
use crate::{
    scopes::{Member, Scopes, Signature},
    types::{Scalar, Type},
};

/// What a conversion can involve, the cheapest first. One of a kind outweighs any number of those before it.
#[derive(Clone, Copy)]
enum Step {
    /// Any change of type. DXC does not count this, and so finds some calls ambiguous that have an obvious choice.
    Change,
    Splat,
    Promotion,
    ToSigned,
    ToUnsigned,
    /// To a type that an operator would convert from, such as `float` to `int`.
    Demotion,
    /// To a type that an operator would convert to, such as `int` to `float`.
    Conversion,
    Truncation,
}

/// How many of each [`Step`], in 16 bits each.
type Cost = u128;

impl Step {
    fn cost(self) -> Cost {
        1 << (16 * self as u32)
    }
}

impl Signature<'_> {
    pub(super) fn takes(&self, count: usize) -> bool {
        count <= self.parameters.len() && self.parameters[count..].iter().all(|parameter| parameter.has_default)
    }

    /// Whether the two declare one function.
    pub(super) fn has_parameters_of(&self, other: &Self) -> bool {
        self.parameters.iter().map(|it| &it.member.ty).eq(other.parameters.iter().map(|it| &it.member.ty))
    }
}

/// A name for an overload that Clang would confuse with an earlier one, since it knows some types as others: a `min16int`
/// as an `int`, and an `out bool` as an `out uint`.
pub(super) fn alias(scopes: &Scopes, name: &str, new: &Signature, earlier: &[Rc<Signature>]) -> Option<String> {
    if let Some(same) = earlier.iter().find(|other| other.has_parameters_of(new)) {
        return same.alias.clone();
    }
    let spelled =
        |it: &Signature| it.parameters.iter().map(|it| scopes.spell(&it.member.ty)).collect::<Option<Vec<_>>>();
    let has_words =
        |it: &Signature| it.parameters.iter().any(|it| it.member.qualifiers.words_for(&it.member.ty).is_some());
    let own = spelled(new).filter(|_| name != "operator" && !new.is_template)?;
    let is_confused = |other: &Signature| {
        spelled(other).is_some_and(|other| other == own)
            || (has_words(new) || has_words(other)) && other.parameters.len() == own.len()
    };
    earlier.iter().any(|other| is_confused(other)).then(|| format!("{name}__{}", earlier.len()))
}

/// `None` if some type is not known, if a template may be better, or if two are as good.
pub(super) fn best<'s, 'a>(candidates: &[&'s Rc<Signature<'a>>], given: &[Expression]) -> Option<&'s Signature<'a>> {
    let arguments: Vec<&Type> = given.iter().map(|argument| &argument.ty).collect();
    let types =
        || candidates.iter().flat_map(|it| &it.parameters).map(|it| &it.member.ty).chain(arguments.iter().copied());
    let is_exact = |it: &&&Rc<Signature>| {
        !it.is_template && it.parameters.iter().map(|it| &it.member.ty).eq(arguments.iter().copied())
    };
    if let Some(exact) = candidates.iter().find(is_exact).filter(|_| !arguments.contains(&&Type::Unknown)) {
        return Some(exact);
    }
    if candidates.iter().any(|it| it.is_template) || types().any(|ty| *ty.without_arrays().0 == Type::Unknown) {
        return None;
    }
    let total = |signature: &Signature| {
        given.iter().zip(&signature.parameters).map(|(from, to)| cost_of(from, &to.member)).sum::<Option<Cost>>()
    };
    let viable = || candidates.iter().filter_map(|&candidate| Some((total(candidate)?, &**candidate)));
    let (least, best) = viable().min_by_key(|&(total, _)| total)?;
    viable().all(|(total, other)| total > least || other.has_parameters_of(best)).then_some(best)
}

/// An argument is converted in each direction in which it is passed. `None` if it cannot be.
fn cost_of(argument: &Expression, parameter: &Member) -> Option<Cost> {
    let (from, to) = (&argument.ty, &parameter.ty);
    match parameter.qualifiers.direction.unwrap_or_default() {
        Direction::In => cost(from, to, argument.is_literal),
        Direction::Out => cost(to, from, false),
        Direction::InOut => Some(cost(from, to, false)? + cost(to, from, false)?),
    }
}

fn cost(from: &Type, to: &Type, is_literal: bool) -> Option<Cost> {
    if from == to {
        return Some(0);
    }
    let (source, target) = (from.scalar()?, to.scalar()?);
    let size = |ty: &Type| match *ty {
        Type::Vector(_, lanes) => (1, lanes),
        Type::Matrix(matrix) => (matrix.rows, matrix.columns),
        _ => (1, 1),
    };
    let ((rows, columns), wanted) = (size(from), size(to));
    let of_shape = match wanted {
        _ if matches!(to, Type::Enum(..)) => return None,
        _ if wanted == (rows, columns) => None,
        _ if (rows, columns) == (1, 1) => Some(Step::Splat),
        _ if wanted.0 <= rows && wanted.1 <= columns => Some(Step::Truncation),
        _ => return None,
    };
    let change = (source != target || of_shape.is_none()).then_some(Step::Change);
    Some([change, of_shape, scalar_step(source, target, is_literal)].into_iter().flatten().map(Step::cost).sum())
}

fn scalar_step(source: Scalar, target: Scalar, is_literal: bool) -> Option<Step> {
    use Scalar::*;
    let is_same_kind = source.is_float() == target.is_float() && source != Bool && target != Bool;
    Some(match (source, target) {
        // A literal becomes any number of its kind.
        _ if source == target || is_literal && is_same_kind => return None,
        (Uint16, Int16) | (Uint, Int) | (Uint64, Int64) => Step::ToSigned,
        (Int16, Uint16) | (Int, Uint) | (Int64, Uint64) => Step::ToUnsigned,
        _ if target < source => Step::Demotion,
        (MinInt, MinUint | Uint | Uint64) | (MinUint, Int | Int64) => Step::Conversion,
        _ if is_same_kind => Step::Promotion,
        _ => Step::Conversion,
    })
}
