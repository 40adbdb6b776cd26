//! Which handles a module keeps in its global variables.
//!
//! With this one fact about the module, a function that reads a global resource needs nothing of the function that
//! binds it, and neither has to be inlined. A variable that can hold different handles gets a code for each instead.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spvd_ir::{Function, Layout, Op, Program, Symbol, Type, Value};

use super::{
    Binding, Shapes,
    offset::Offset,
    trace::{Place, Root, Tracer},
};
use crate::{
    address::{holds_address, is_handle},
    flatten,
    inline::must_inline,
};

/// A handle that a variable can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Held {
    /// It lies at `offset` plus some multiple of `step`.
    offset: i64,
    step: i64,
    pub binding: Binding,
    /// The index into an array of resources, if that is a constant.
    pub(super) index: Option<u32>,
}

impl Held {
    pub(super) fn new(at: &Offset, handle: &Place) -> Option<Self> {
        let Root::Resource(binding, _) = handle.root else { return None };
        let (at, index) = (at.joined(at), handle.index.as_unsigned().map(|index| index as u32));
        Some(Self { offset: at.constant, step: at.step(), binding, index })
    }

    /// Whether a load of type `ty` from `offset` can give it.
    pub(super) fn is_at(&self, offset: &Offset, ty: Type) -> bool {
        self.binding.ty == ty && Offset::stepped(self.offset, Value::i32(0), self.step).may_equal(offset)
    }
}

/// Whether the function `symbol` can store a handle in a global variable, by itself or in what it inlines.
pub fn stores_handles(program: &dyn Program, layout: &Layout, symbol: Symbol) -> bool {
    let pool = program.pool();
    let holds_handles = |arg: &Value| match *arg {
        Value::Global(global, _) => program.header(global).variable().is_some_and(|it| holds_address(pool, it.ty)),
        _ => false,
    };
    let mentions_them = |function: &Function| {
        function.placed().any(|(_, inst)| matches!(inst.op, Op::Call(_)) || inst.args.iter().any(holds_handles))
    };
    if must_inline(pool, program.header(symbol)) || !program.body(symbol).is_some_and(mentions_them) {
        return false;
    }
    flattened(program, layout, symbol).is_some_and(|function| {
        let mut insts = function.placed().map(|(_, inst)| inst);
        insts.any(|inst| matches!(inst.op, Op::Store(_)) && is_handle(pool, function.type_of(pool, inst.args[1])))
    })
}

/// A function that is refused has no say here: its own lowering reports that.
fn flattened<'p>(program: &'p dyn Program, layout: &Layout, symbol: Symbol) -> Option<Cow<'p, Function>> {
    let mut function = Cow::Borrowed(program.body(symbol)?);
    flatten(program, layout, &mut function).ok().map(|()| function)
}

/// The handles that each global variable can hold, in the order of the stores.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct HeldHandles(FxHashMap<Symbol, Vec<Held>>);

impl HeldHandles {
    /// `writers` are the module's functions for which [`stores_handles`] holds, in source order.
    pub fn new(program: &dyn Program, layout: &Layout, writers: impl IntoIterator<Item = Symbol>) -> Self {
        let writers: Vec<_> = writers.into_iter().filter_map(|symbol| flattened(program, layout, symbol)).collect();
        let (shapes, mut handles) = (Shapes::new(layout), Self::default());
        // One variable may be set from another.
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for function in &writers {
                let known = |symbol| handles.of(symbol).to_vec();
                let mut tracer = Tracer::new(program, &shapes, &known, function);
                tracer.solve(function);
                for (symbol, held) in tracer.stored {
                    handles.0.entry(symbol).or_default().push(held);
                    changed = true;
                }
            }
        }
        handles
    }

    pub fn of(&self, variable: Symbol) -> &[Held] {
        self.0.get(&variable).map_or(&[], |held| held)
    }
}
