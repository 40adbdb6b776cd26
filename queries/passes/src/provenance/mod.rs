//! Where each logical pointer and handle comes from. This is analysis alone: it changes no function.

mod held;
mod offset;
mod stores;
mod trace;
mod uniformity;

pub use self::{
    held::{Held, HeldBy},
    stores::{HeldHandles, only_binds_resources, stores_handles},
    uniformity::non_uniform_escapes,
};
pub(crate) use self::{
    offset::{Offset, Term, gcd, to_i32},
    trace::{Place, Pointer, Root, Tracer, is_merge},
};
