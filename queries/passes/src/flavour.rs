//! Which value types each flavour of SPIR-V has.

use spvd_ir::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Flavour {
    /// OpenCL: physical pointers and any control flow.
    Kernel,
    /// Vulkan: logical pointers and structured control flow.
    Shader,
}

impl Flavour {
    /// Whether a scalar or vector type exists. Any other type passes: its members are not looked at.
    #[inline]
    pub fn has(self, ty: Type) -> bool {
        match ty {
            Type::Vector(Scalar::Ptr(_), _) => false,
            Type::Vector(_, length) if !self.has_length(length) => false,
            Type::Int(bits) | Type::Vector(Scalar::Int(bits), _) => bits == 1 || is_machine_width(bits),
            _ => true,
        }
    }

    fn has_length(self, length: u16) -> bool {
        matches!(length, 2..=4) || self == Self::Kernel && matches!(length, 8 | 16)
    }

    /// The width that holds an integer of up to 64 bits.
    ///
    /// A shader gets no 8- or 16-bit type that it did not ask for, since each needs a capability.
    pub(crate) fn widened(self, bits: u16) -> u16 {
        match self {
            _ if is_machine_width(bits) => bits,
            Self::Kernel => bits.next_power_of_two().max(8),
            Self::Shader => bits.next_power_of_two().max(32),
        }
    }
}

/// Whether SPIR-V has integers of this width.
pub(crate) fn is_machine_width(bits: u16) -> bool {
    matches!(bits, 8 | 16 | 32 | 64)
}
