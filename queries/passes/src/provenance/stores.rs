//! Which handles a file keeps in its global variables.
//!
//! With this one fact about the file, a function that reads a global resource needs nothing of the function that
//! binds it, and neither has to be inlined. A variable that can hold different handles gets a code for each instead.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{Failure, Function, Layout, NeedsLink, Op, Program, Symbol, Type, Value};

use super::{
    held::{Held, HeldBy},
    trace::Tracer,
};
use crate::{
    Shapes,
    address::{holds_address, is_handle},
    inline::must_inline,
    promote::inline_and_promote,
};

/// Whether the function `symbol` can store a handle in a global variable, by itself or in what it inlines.
pub fn stores_handles(program: &dyn Program, layout: &Layout, symbol: Symbol) -> Result<bool, NeedsLink> {
    let pool = program.pool();
    let holds_handles = |arg: &Value| match *arg {
        Value::Global(global, _) => program.header(global).variable().is_some_and(|it| holds_address(pool, it.ty)),
        _ => false,
    };
    let mentions_them = |function: &Function| {
        function.placed().any(|(_, inst)| matches!(inst.op, Op::Call(_)) || inst.args.iter().any(holds_handles))
    };
    if must_inline(pool, program.header(symbol)) || !program.body(symbol)?.is_some_and(mentions_them) {
        return Ok(false);
    }
    Ok(promoted(program, layout, symbol)?.is_some_and(|function| {
        let mut insts = function.placed().map(|(_, inst)| inst);
        insts.any(|inst| matches!(inst.op, Op::Store(_)) && is_handle(pool, function.type_of(pool, inst.args[1])))
    }))
}

/// Whether running `symbol` does nothing but give variables the only handles that they ever hold, and so can be left out.
pub fn only_binds_resources(
    program: &dyn Program,
    layout: &Layout,
    held_by: &HeldBy,
    symbol: Symbol,
) -> Result<bool, NeedsLink> {
    let (mut pending, mut seen) = (vec![symbol], FxHashSet::from_iter([symbol]));
    while let Some(symbol) = pending.pop() {
        let Some(function) = promoted(program, layout, symbol)? else { return Ok(false) };
        for (_, inst) in function.placed() {
            let is_idle = match inst.op {
                Op::Call(callee) => {
                    pending.extend(seen.insert(callee).then_some(callee));
                    true
                }
                Op::Store(_) => is_handle(layout.pool, function.type_of(layout.pool, inst.args[1])),
                Op::Intrinsic(_) => inst.ty == Type::Token || is_handle(layout.pool, inst.ty),
                op => op.is_pure() || matches!(op, Op::Converge | Op::Jump | Op::Return),
            };
            if !is_idle {
                return Ok(false);
            }
            for &arg in &inst.args {
                if let Value::Global(variable, _) = arg
                    && program.header(variable).variable().is_some()
                    && Held::may_alternate(&held_by(variable)?)
                {
                    return Ok(false);
                }
            }
        }
    }
    Ok(true)
}

fn promoted<'p>(
    program: &'p dyn Program,
    layout: &Layout,
    symbol: Symbol,
) -> Result<Option<Cow<'p, Function>>, NeedsLink> {
    let Some(mut function) = program.body(symbol)?.map(Cow::Borrowed) else { return Ok(None) };
    match inline_and_promote(program, layout, &mut function) {
        Ok(()) => Ok(Some(function)),
        // It has no say here: its own lowering reports that.
        Err(Failure::Refused(_)) => Ok(None),
        Err(Failure::NeedsLink) => Err(NeedsLink),
    }
}

/// The handles that each global variable can hold, in the order of the stores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HeldHandles(FxHashMap<Symbol, Vec<Held>>);

impl HeldHandles {
    /// `writers` are the file's functions for which [`stores_handles`] holds, in source order.
    pub fn new(program: &dyn Program, layout: &Layout, writers: &[Symbol]) -> Result<Self, NeedsLink> {
        let writers = writers.iter().filter_map(|&symbol| promoted(program, layout, symbol).transpose());
        let writers: Vec<_> = writers.collect::<Result<_, _>>()?;
        let (shapes, mut handles) = (Shapes::new(layout), Self::default());
        // One variable may be set from another.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for function in &writers {
                let tracer = Tracer::solve(program, &shapes, &|symbol| Ok(handles.of(symbol).to_vec()), function)?;
                for (symbol, held) in tracer.stored {
                    handles.0.entry(symbol).or_default().push(held);
                    changed = true;
                }
            }
        }
        Ok(handles)
    }

    pub fn of(&self, variable: Symbol) -> &[Held] {
        self.0.get(&variable).map_or(&[], |held| held)
    }
}
