//! A call of what may be a builtin, with what its symbol says of its parameters.

use spvd_ir::{Builtin, Refusal, Type, refuse};

use super::mangling::{Parameter, Parameters};

/// Nothing if the name is no builtin's, and a refusal if the call fits none of that name's overloads.
pub(super) type Recognised = Option<Result<Builtin, Refusal>>;

pub(super) struct Call<'a> {
    pub name: &'a str,
    /// The parameter types as the symbol spells them, if it is mangled.
    pub mangled: &'a str,
    pub result: Type,
    pub args: &'a [Type],
}

/// The refusal of a call that fits no overload of its builtin.
pub fn no_overload() -> Refusal {
    Refusal::new("it has no overload with these argument and result types")
}

impl<'a> Call<'a> {
    pub fn parameter(&self, position: usize) -> Option<Parameter<'a>> {
        Parameters::new(self.mangled).nth(position)
    }

    /// Whether a parameter is, or points to, signed integers. IR types do not tell.
    pub fn is_signed(&self, position: usize) -> Result<bool, Refusal> {
        match self.parameter(position) {
            Some(Parameter::Number { signed, .. }) => Ok(signed),
            _ => refuse!("its name does not tell whether its arguments are signed"),
        }
    }

    /// Picks from what is meant for signed integers, unsigned integers and floats, by the result.
    pub fn overload<T: PartialEq>(&self, [signed, unsigned, float]: [T; 3]) -> Result<T, Refusal> {
        Ok(match self.result.is_float() {
            true => float,
            false if signed == unsigned || self.is_signed(0)? => signed,
            false => unsigned,
        })
    }

    /// What a parameter points to. With opaque pointers only the mangled name tells.
    pub fn pointee(&self, position: usize) -> Option<Type> {
        match self.parameter(position)? {
            Parameter::Number { ty, .. } if !ty.is_bool() => Some(ty),
            Parameter::Number { .. } | Parameter::Void => Some(Type::I8),
            Parameter::Named(_) | Parameter::Handles => None,
        }
    }

    /// Whether a parameter has a class that OpenCL C lacks, as in a C++ library's `min(Interval, Interval)`.
    pub fn is_users_overload(&self) -> bool {
        let is_own = |name: &str| ["ocl_", "memory_", "ndrange_t", "clk_"].iter().any(|start| name.starts_with(start));
        let mut parameters = Parameters::new(self.mangled);
        parameters.any(|parameter| matches!(parameter, Parameter::Named(name) if !is_own(name)))
            || parameters.is_at_nested_name()
    }
}
