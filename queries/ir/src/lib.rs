//! The intermediate representation of the spvd compiler.
