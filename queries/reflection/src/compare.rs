//! Which differences between two modules the host has to act on.

use crate::{Reflection, Type};

impl Reflection {
    /// Whether a new pipeline is all that it takes to go from one module to the other.
    ///
    /// Entry points (by name, in any order), workgroup sizes, stage variables, kernel arguments, bindings, layouts,
    /// push constants and specialization constants count. Other names, builtins, capabilities and requirements do not.
    /// A reflection that holds [`Type::Elided`] is the same as none, since a change could hide there.
    pub fn same_interface(&self, other: &Self) -> bool {
        self.essentials().is_some_and(|essentials| Some(essentials) == other.essentials())
    }

    fn essentials(&self) -> Option<Self> {
        let mut kept = Self { capabilities: Vec::new(), extensions: Vec::new(), vulkan: None, ..self.clone() };
        kept.entry_points.sort_by(|a, b| (&a.name, a.stage as u8).cmp(&(&b.name, b.stage as u8)));
        for entry in &mut kept.entry_points {
            entry.builtins.clear();
            entry.inputs.iter_mut().chain(&mut entry.outputs).try_for_each(|v| anonymize(&mut v.name, &mut v.ty))?;
            entry.arguments.iter_mut().try_for_each(|argument| anonymize(&mut argument.name, &mut argument.ty))?;
        }
        kept.bindings.iter_mut().try_for_each(|binding| anonymize(&mut binding.name, &mut binding.ty))?;
        kept.push_constants.iter_mut().try_for_each(|block| anonymize(&mut block.name, &mut block.ty))?;
        kept.specialization_constants.iter_mut().for_each(|constant| constant.name = None);
        Some(kept)
    }
}

/// Erases a name and every name in its type. Gives up at an elided type.
fn anonymize(name: &mut Option<String>, ty: &mut Type) -> Option<()> {
    *name = None;
    match ty {
        Type::Array { element, .. } => anonymize(name, element),
        Type::Struct { name, members } => {
            *name = None;
            members.iter_mut().try_for_each(|member| anonymize(&mut member.name, &mut member.ty))
        }
        Type::Elided => None,
        _ => Some(()),
    }
}
