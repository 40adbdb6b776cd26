//! What front ends for SPIR write that SPIR-V cannot take as it is, and what they say of a kernel in metadata.

mod arguments;
mod constants;
mod handles;
mod parameters;
mod variadics;

pub use self::{
    arguments::{Arguments, nodes_about},
    constants::{constant_data, is_own_variable},
    handles::Signatures,
};
pub(crate) use self::{
    constants::copy_private_constants,
    handles::{evident_signature, type_handles},
};
pub(crate) use self::{constants::root, parameters::wrap_kernel_parameters, variadics::pass_variadics_in_memory};
