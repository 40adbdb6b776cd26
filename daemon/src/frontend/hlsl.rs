//! The built-in front end for HLSL.

use std::ffi::OsString;

use spvd_client::{Diagnostic, protocol::Caller};

use super::{Bench, Order, Product, Translation, Workshop};
use crate::{diagnostic, environment};

/// What the compiler's own options ask of the front end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Purpose {
    pub preserve_bindings: bool,
    pub debug_lines: bool,
    pub is_linked: bool,
}

#[derive(Default)]
pub struct Clangs {}

impl Clangs {
    pub fn dismiss(&self) {}
}

pub fn environment(caller: &Caller) -> [Option<OsString>; 2] {
    ["SPVD_CLANG", "PATH"].map(|name| environment::variable(caller, name))
}

pub fn translate(order: &Order, _: Purpose, bench: &Bench) -> Option<Translation> {
    let _claim = bench.workshop.products.claim(Default::default(), bench.may_wait)?;
    let fault = diagnostic::about(&order.input, "HLSL needs a [frontend.hlsl] rule in a manifest");
    Some(Translation::failure(vec![fault], order.previous.afresh(&order.input, &bench.workshop.disk)))
}

pub fn trace(_: &Order, _: Purpose, _: &Product, _: &spvd_queries::Diagnostic, _: &Workshop) -> Option<Diagnostic> {
    None
}
