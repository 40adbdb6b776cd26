//! An incremental LLVM IR to SPIR-V compiler daemon.
