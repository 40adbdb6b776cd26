//! As much of the Itanium C++ name mangling as overloaded builtins need.

use smallvec::SmallVec;
use spvd_ir::Type;

/// A function's name and its mangled parameters, if `symbol` is mangled and belongs to no namespace or class.
pub(crate) fn demangle(symbol: &str) -> Option<(&str, &str)> {
    source_name(symbol.strip_prefix("_Z")?)
}

fn number(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((digits.parse().ok()?, rest))
}

/// A length, and a name of that length.
fn source_name(text: &str) -> Option<(&str, &str)> {
    let (length, rest) = number(text)?;
    rest.split_at_checked(length)
}

/// What a parameter is, or what it points to, without qualifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Parameter<'a> {
    /// A scalar or a vector.
    Number {
        ty: Type,
        signed: bool,
    },
    /// A class or an enumeration, such as `ocl_image2d_ro`.
    Named(&'a str),
    /// A pointer to a handle.
    Handles,
    Void,
}

/// OpenCL's `char` is signed, and its `long` has 64 bits.
const SCALARS: [(&str, Type, bool); 16] = [
    ("i", Type::I32, true),
    ("j", Type::I32, false),
    ("f", Type::F32, true),
    ("d", Type::F64, true),
    ("c", Type::I8, true),
    ("a", Type::I8, true),
    ("h", Type::I8, false),
    ("s", Type::I16, true),
    ("t", Type::I16, false),
    ("l", Type::I64, true),
    ("m", Type::I64, false),
    ("x", Type::I64, true),
    ("y", Type::I64, false),
    ("b", Type::BOOL, false),
    ("Dh", Type::F16, true),
    ("DF16_", Type::F16, true),
];

/// Reads parameters in turn, and stops at the first that it cannot read.
pub(crate) struct Parameters<'a> {
    rest: &'a str,
    /// What `S_`, `S0_` and so on stand for.
    substitutions: SmallVec<[Parameter<'a>; 8]>,
    /// What `T_`, `T0_` and so on stand for.
    template_arguments: SmallVec<[Parameter<'a>; 4]>,
}

impl<'a> Parameters<'a> {
    pub fn new(mangled: &'a str) -> Self {
        Self { rest: mangled, substitutions: SmallVec::new(), template_arguments: SmallVec::new() }
    }

    /// Whether reading has stopped at a type of some namespace.
    pub fn is_at_nested_name(&self) -> bool {
        self.rest.starts_with('N')
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn name(&mut self) -> Option<&'a str> {
        let name;
        (name, self.rest) = source_name(self.rest)?;
        Some(name)
    }

    /// Passes over pointers and qualifiers, and counts the substitutable types that they form.
    fn wrappers(&mut self) -> Option<usize> {
        let (mut count, mut in_qualifiers) = (0, false);
        loop {
            let is_qualifier = if self.eat("P") || self.eat("R") || self.eat("U7_Atomic") {
                false
            } else if self.eat("K") || self.eat("V") || self.eat("r") {
                true
            } else if self.eat("U") {
                self.name().map(|_| true)?
            } else {
                return Some(count);
            };
            count += usize::from(!(is_qualifier && in_qualifiers));
            in_qualifiers = is_qualifier;
        }
    }

    fn scalar(&mut self) -> Option<(Type, bool)> {
        SCALARS.iter().find(|row| self.eat(row.0)).map(|&(_, ty, signed)| (ty, signed))
    }

    /// The number of a substitution or a template argument.
    fn index(&mut self) -> Option<usize> {
        let digits;
        (digits, self.rest) = self.rest.split_once('_')?;
        if digits.is_empty() { Some(0) } else { usize::from_str_radix(digits, 36).ok()?.checked_add(1) }
    }

    /// A type without wrappers, and whether it can be substituted later.
    fn core(&mut self) -> Option<(Parameter<'a>, bool)> {
        if self.eat("Dv") {
            let (length, rest) = number(self.rest)?;
            self.rest = rest.strip_prefix('_')?;
            let (lane, signed) = self.scalar()?;
            Some((Parameter::Number { ty: lane.repeated(length.try_into().ok()?), signed }, true))
        } else if self.eat("S") {
            self.index().and_then(|index| Some((*self.substitutions.get(index)?, false)))
        } else if self.eat("T") {
            self.index().and_then(|index| Some((*self.template_arguments.get(index)?, true)))
        } else if self.eat("v") {
            Some((Parameter::Void, false))
        } else if let Some((ty, signed)) = self.scalar() {
            Some((Parameter::Number { ty, signed }, false))
        } else {
            Some((Parameter::Named(self.name()?), true))
        }
    }

    fn parameter(&mut self) -> Option<Parameter<'a>> {
        let wrappers = self.wrappers()?;
        let (core, is_new) = self.core()?;
        let whole = match core {
            Parameter::Named(name) if wrappers > 0 && name.starts_with("ocl_") => Parameter::Handles,
            core => core,
        };
        self.substitutions.extend(is_new.then_some(core).into_iter().chain(std::iter::repeat_n(whole, wrappers)));
        Some(whole)
    }
}

impl<'a> Iterator for Parameters<'a> {
    type Item = Parameter<'a>;

    fn next(&mut self) -> Option<Parameter<'a>> {
        // A template's name is the first substitution. Its arguments and result type come before its parameters.
        if self.eat("I") {
            self.substitutions.push(Parameter::Void);
            while !self.eat("E") {
                let argument = self.parameter()?;
                self.template_arguments.push(argument);
            }
            self.parameter()?;
        }
        self.parameter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parameters(symbol: &str) -> Vec<Parameter<'_>> {
        Parameters::new(demangle(symbol).unwrap().1).collect()
    }

    #[test]
    fn substitutions_count_vectors_qualified_types_and_pointers() {
        let shorts = Parameter::Number { ty: Type::I16.repeated(4), signed: false };
        let size = Parameter::Number { ty: Type::I64, signed: false };
        assert_eq!(
            parameters("_Z21async_work_group_copyPU3AS3Dv4_tPU3AS1KS_m9ocl_eventS4_"),
            [shorts, shorts, size, Parameter::Named("ocl_event"), Parameter::Named("ocl_event")]
        );
    }

    #[test]
    fn an_atomic_has_the_signedness_of_its_value() {
        let expected = [Parameter::Number { ty: Type::I32, signed: false }];
        assert_eq!(parameters("_Z11atomic_loadPU3AS4VU7_Atomicj"), expected);
    }

    #[test]
    fn broken_names_are_not_read() {
        for symbol in ["sin", "_Z", "_Z9sin", "_ZN2ns3sinEf", "_Z99999999999999999999999x", "_Z1é"] {
            assert_eq!(demangle(symbol), None, "{symbol}");
        }
        for symbol in ["_Z3absS_", "_Z3absDv", "_Z3absPU9", "_Z3absIi", "_Z3absDv99999_i"] {
            assert_eq!(parameters(symbol), [], "{symbol}");
        }
    }
}
