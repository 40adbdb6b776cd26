//! Tells builtins from other callees.

use spvd_ir::{Inst, Symbol, refuse};

use crate::writer::{Writer, Written};

impl Writer<'_> {
    pub fn shader_call(&mut self, callee: Symbol, inst: &Inst) -> Written {
        self.call(callee, inst)
    }

    pub fn shader_intrinsic(&mut self, name: &str, _inst: &Inst) -> Written {
        refuse!("`llvm.{name}` is not supported in shaders")
    }
}
