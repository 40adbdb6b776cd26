//! A weak function or variable that no linked file defines is null.

use std::borrow::Cow;

use spvd_ir::{Failure, Function, Linkage, Program, Type, Value};

use crate::promote::simplify;

/// The code that a test of such an address guards goes away, and with it the calls that nothing could satisfy.
pub(crate) fn resolve_weak_symbols(program: &dyn Program, function: &mut Cow<Function>) -> Result<(), Failure> {
    let mut missing = Vec::new();
    for &arg in function.placed().flat_map(|(_, inst)| &inst.args) {
        if let Value::Global(symbol, _) = arg
            && program.header(symbol).linkage == Linkage::Weak
            && !missing.contains(&symbol)
            && !program.is_defined(symbol)?
            && program.header(program.definition(symbol)?).linkage == Linkage::Weak
        {
            missing.push(symbol);
        }
    }
    if missing.is_empty() {
        return Ok(());
    }
    function.to_mut().map_args(|arg| match arg {
        Value::Global(symbol, space) if missing.contains(&symbol) => Value::Zero(Type::Ptr(space)),
        _ => arg,
    });
    Ok(simplify(program.pool(), function.to_mut())?)
}
