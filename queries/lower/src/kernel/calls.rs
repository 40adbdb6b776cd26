//! Tells builtins from other callees.

use spvd_ir::{Inst, Symbol, refuse};

use crate::writer::{Writer, Written};

impl Writer<'_> {
    pub fn kernel_call(&mut self, callee: Symbol, inst: &Inst) -> Written {
        let header = self.cx.env.header(callee);
        let builtin = if header.defined { None } else { self.builtin(&header.name, inst) };
        builtin.unwrap_or_else(|| self.call(callee, inst))
    }

    pub fn kernel_intrinsic(&mut self, name: &str, inst: &Inst) -> Written {
        match name {
            "memcpy" | "memcpy.inline" => self.copy_memory(inst),
            _ => match name.strip_prefix("spv.").and_then(|name| self.target_intrinsic(name, inst)) {
                Some(written) => written,
                None => refuse!("`llvm.{name}` is not supported in kernels"),
            },
        }
    }
}
