//! Hands each intrinsic to its family.

use spvd_ir::{Inst, Intrinsic, Type, refuse};

use super::{cooperation, directives, ids, maths, primitives, resources, textures, traps, waves};
use crate::writer::{Writer, Written};

/// Writes an intrinsic, if it is of the family.
type Family = fn(&mut Writer, Intrinsic, &Inst) -> Option<Written>;
const FAMILIES: [Family; 9] = [
    maths::write,
    ids::write,
    waves::write,
    cooperation::write,
    textures::write,
    resources::write,
    directives::write,
    primitives::write,
    traps::write,
];

impl Writer<'_> {
    pub fn shader_intrinsic(&mut self, intrinsic: Intrinsic, inst: &Inst) -> Written {
        if let Some(used) = intrinsic.stage_use() {
            self.cx.needs.stage_use(used);
        }
        self.note_image_use(intrinsic, inst);
        match FAMILIES.iter().find_map(|write| write(self, intrinsic, inst)) {
            Some(written) => written,
            None if inst.ty.lane() == Type::F64 => refuse!("Vulkan has no `{intrinsic}` on doubles"),
            None => refuse!("`{intrinsic}` is not supported in shaders"),
        }
    }
}
