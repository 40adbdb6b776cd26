//! A kernel may point to halves on a device that cannot compute with them.

use rspirv::spirv::Capability;
use spvd_ir::Type;

use crate::writer::Writer;

impl Writer<'_> {
    /// Asks for `Float16` if the function, now written, needs it.
    pub fn allow_half_arithmetic(&mut self) {
        if self.cx.types.contains(Type::F16) && self.computes_with_halves() {
            self.cx.needs.capability(Capability::Float16);
        }
    }

    fn computes_with_halves(&self) -> bool {
        let has_halves = |ty| self.cx.pool.contains(ty, &|ty| ty.lane() == Type::F16);
        let mut insts = self.function.placed().map(|(_, inst)| inst);
        self.function.params.iter().any(|&param| has_halves(param))
            || insts.any(|inst| has_halves(inst.ty) || inst.args.iter().any(|&arg| has_halves(self.type_of(arg))))
    }
}
