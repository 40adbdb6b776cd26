//! Tells builtins from other callees.

use spvd_ir::{Inst, Symbol, refuse};

use crate::writer::{Writer, Written};

impl Writer<'_> {
    pub fn kernel_call(&mut self, callee: Symbol, inst: &Inst) -> Written {
        self.call(callee, inst)
    }

    pub fn kernel_intrinsic(&mut self, name: &str, inst: &Inst) -> Written {
        match name {
            "memcpy" | "memcpy.inline" => self.copy_memory(inst),
            _ => refuse!("`llvm.{name}` is not supported in kernels"),
        }
    }
}
