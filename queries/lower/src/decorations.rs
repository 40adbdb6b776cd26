//! `!spirv.Decorations`: decorations that a front end asks for by number.

use rspirv::{
    grammar::OperandKind,
    spirv::{self, Capability},
};
use spvd_ir::{Metadata, Refusal, refuse};

use crate::{Decoration, Version, context::Context, string_words};

/// Decorations from this number on belong to extensions.
const FIRST_EXTENDED: u32 = 4096;

/// The version that brought in each decoration, where that is not 1.0.
const INTRODUCED: [(spirv::Decoration, Version); 4] = [
    (spirv::Decoration::MaxByteOffset, Version(1)),
    (spirv::Decoration::NoSignedWrap, Version(4)),
    (spirv::Decoration::NoUnsignedWrap, Version(4)),
    (spirv::Decoration::UserSemantic, Version(4)),
];

impl Context<'_> {
    /// Reads a list of nodes, each a decoration's number and then its operands.
    pub fn decorations(&mut self, list: &Metadata) -> Result<Vec<Decoration>, Refusal> {
        let mut decorations = Vec::new();
        for node in list.operands() {
            let number = node.operands().first().and_then(Metadata::as_u32);
            let Some(kind) = number.and_then(spirv::Decoration::from_u32) else {
                refuse!("`!spirv.Decorations` has a node that starts with no known decoration");
            };
            match INTRODUCED.iter().find(|row| row.0 == kind) {
                Some(&(_, version)) => self.needs.version(version),
                None if kind as u32 >= FIRST_EXTENDED => refuse!("the decoration {kind:?} needs a vendor extension"),
                None => {}
            }
            let mut decoration = Decoration::new(kind, []);
            for operand in &node.operands()[1..] {
                match (operand.as_u32(), operand.as_text()) {
                    (Some(number), _) => decoration.operands.push(number),
                    (_, Some(text)) => decoration.operands.extend(string_words(&self.pool[text])),
                    _ => refuse!("an operand of the decoration {kind:?} is neither a number nor a string"),
                }
            }
            self.check_decoration(&decoration)?;
            decorations.push(decoration);
        }
        Ok(decorations)
    }

    fn check_decoration(&mut self, decoration: &Decoration) -> Result<(), Refusal> {
        let (kind, operand) = (decoration.kind, rspirv::dr::Operand::Decoration(decoration.kind));
        let expected = operand.additional_operands();
        let fits = match expected.iter().any(|operand| operand.kind == OperandKind::LiteralString) {
            true => decoration.operands.len() >= expected.len(),
            false => decoration.operands.len() == expected.len(),
        };
        if !fits || expected.iter().any(|operand| matches!(operand.kind, OperandKind::IdRef | OperandKind::IdScope)) {
            refuse!("the decoration {kind:?} cannot have these operands");
        }
        let enabling = operand.required_capabilities();
        let own = if self.target.is_kernel() { Capability::Kernel } else { Capability::Shader };
        match enabling.first() {
            _ if enabling.contains(&own) => {}
            Some(Capability::Kernel | Capability::Shader) => {
                refuse!("a {own:?} module cannot have the decoration {kind:?}")
            }
            Some(&capability) => self.needs.capability(capability),
            None => {}
        }
        Ok(())
    }
}
