//! Tells builtins from other callees.

use rspirv::spirv::Capability;
use spvd_ir::{Inst, Refusal, Symbol, Type, refuse};

use crate::{
    Global, Key,
    writer::{Writer, Written},
};

impl Writer<'_> {
    pub fn kernel_call(&mut self, callee: Symbol, inst: &Inst) -> Written {
        let header = self.cx.env.header(callee);
        if !header.defined {
            if !self.cx.env.is_linked(callee)
                && let Some(written) = self.builtin(header, inst)
            {
                return written;
            }
            if !self.cx.retyped.contains_key(&callee) && self.cx.evident_handles(callee, header).is_some() {
                refuse!("`@{}` takes an image or another handle, and this call gives it none", header.name);
            }
        }
        self.call(callee, inst)
    }

    /// Asks for what the whole function needs, and gives its [`Outline::retyped`](crate::Outline::retyped).
    pub fn finish_kernel(&mut self, own_type: Key) -> Result<Vec<(Key, Key)>, Refusal> {
        if self.cx.types.contains(Type::F16) && self.computes_with_halves() {
            self.cx.needs.capability(Capability::Float16);
        }
        let mut retyped = Vec::new();
        for position in 0..if self.cx.retyped.is_empty() { 0 } else { self.used_keys().len() } {
            let key = self.used_keys()[position];
            if let Global::Function(symbol, _) = self.cx.global(key)
                && let Some(signature) = self.cx.retyped.get(symbol).cloned().flatten()
            {
                let (result, params) = self.cx.signature(&signature)?;
                let ty = self.cx.key(Global::FunctionType { result, params: params.into() });
                retyped.push((key, if position == 0 { own_type } else { ty }));
            }
        }
        Ok(retyped)
    }

    fn computes_with_halves(&self) -> bool {
        let has_halves = |ty| self.cx.pool.contains(ty, &|ty| ty.lane() == Type::F16);
        let mut insts = self.function.placed().map(|(_, inst)| inst);
        self.function.params.iter().any(|&param| has_halves(param))
            || insts.any(|inst| has_halves(inst.ty) || inst.args.iter().any(|&arg| has_halves(self.type_of(arg))))
    }
}
