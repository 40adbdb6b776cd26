//! Chooses among the overloads of a function as DXC does: by the sum of what each argument's conversion costs. Clang
//! follows C++, and gives up unless one overload is at least as good in every argument.

use std::rc::Rc;

use super::expressions::Expression;
use crate::{
    scopes::{Scopes, Signature},
    types::{Scalar, Type},
};

// Each outweighs any number of the one before.
const FITTED_LITERAL: u64 = 1;
const WIDER: u64 = 1 << 5;
const OTHER_KIND: u64 = 1 << 10;
const SPLAT: u64 = 1 << 20;
const NARROWER: u64 = 1 << 30;
const TRUNCATION: u64 = 1 << 40;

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
        given.iter().zip(&signature.parameters).map(|(from, to)| cost_of(from, &to.member.ty)).sum::<Option<u64>>()
    };
    let viable = || candidates.iter().filter_map(|&candidate| Some((total(candidate)?, &**candidate)));
    let (least, best) = viable().min_by_key(|&(total, _)| total)?;
    viable().all(|(total, other)| total > least || other.has_parameters_of(best)).then_some(best)
}

/// A literal becomes any number of its kind at hardly any cost.
fn cost_of(argument: &Expression, to: &Type) -> Option<u64> {
    let is_of_its_kind = |scalar: &Scalar| {
        *scalar != Scalar::Bool && argument.ty.scalar().is_some_and(|own| own.is_float() == scalar.is_float())
    };
    match to.scalar().filter(|scalar| argument.is_literal && argument.ty.is_scalar() && is_of_its_kind(scalar)) {
        Some(scalar) => {
            Some(cost(&Type::Scalar(scalar), to)? + FITTED_LITERAL * u64::from(argument.ty != Type::Scalar(scalar)))
        }
        None => cost(&argument.ty, to),
    }
}

/// `None` if the one cannot become the other.
fn cost(from: &Type, to: &Type) -> Option<u64> {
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
        _ if wanted == (rows, columns) => WIDER * u64::from(from.with_scalar(target) != *to),
        _ if (rows, columns) == (1, 1) => SPLAT,
        _ if wanted.0 <= rows && wanted.1 <= columns => TRUNCATION,
        _ => return None,
    };
    let of_scalar = match source.is_float() == target.is_float()
        && source.stored().is_signed_integer() == target.stored().is_signed_integer()
    {
        _ if source == target => 0,
        true if source < target => WIDER,
        _ if source < target || source.stored().bytes() == target.stored().bytes() && !source.is_float() => OTHER_KIND,
        _ => NARROWER,
    };
    Some(of_shape + of_scalar)
}
