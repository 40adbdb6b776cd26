//! The SPIR-V back end of the spvd compiler.
