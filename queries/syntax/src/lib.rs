//! The LLVM IR reader of the spvd compiler.
