//! Chooses among the overloads of a function as DXC does: by the sum of what each argument's conversion costs. Clang
//! follows C++, and gives up unless one overload is at least as good in every argument.

use std::rc::Rc;

use crate::{scopes::Signature, types::Type};

// Each outweighs any number of the one before.
const WIDER: u64 = 1;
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

/// `None` if some type is not known, if there is a template among the candidates, or if two are as good.
pub(super) fn best<'s, 'a>(candidates: &[&'s Rc<Signature<'a>>], arguments: &[&Type]) -> Option<&'s Signature<'a>> {
    let types =
        || candidates.iter().flat_map(|it| &it.parameters).map(|it| &it.member.ty).chain(arguments.iter().copied());
    if candidates.iter().any(|it| it.is_template) || types().any(|ty| *ty.without_arrays().0 == Type::Unknown) {
        return None;
    }
    let total = |signature: &Signature| {
        arguments.iter().zip(&signature.parameters).map(|(from, to)| cost(from, &to.member.ty)).sum::<Option<u64>>()
    };
    let viable = || candidates.iter().filter_map(|&candidate| Some((total(candidate)?, &**candidate)));
    let (least, best) = viable().min_by_key(|&(total, _)| total)?;
    viable().all(|(total, other)| total > least || other.has_parameters_of(best)).then_some(best)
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
