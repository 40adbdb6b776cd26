//! A second try at a function that was refused. Few need it, so the others do not pay for the search.

use rustc_hash::{FxHashMap, FxHashSet};
use spvd_ir::{Access, BlockId, Builder, ConstantKind, Function, Header, Op, Symbol, Type, Value};

use crate::{Role, context::Context};

impl Context<'_> {
    /// `body` with its handles typed and its private constants copied, if either changes it or a callee.
    pub fn repair(&mut self, (symbol, role): (Symbol, Role), header: &Header, body: &Function) -> Option<Function> {
        let mut repaired = body.clone();
        self.type_handles(symbol, header, &mut repaired);
        if role == Role::Entry || !self.may_leak_pointers(symbol, &repaired) {
            self.copy_private_constants(&mut repaired);
        }
        (repaired != *body).then_some(repaired)
    }

    /// Whether a private pointer may outlive the function: by its result, or by a store there or in a callee.
    fn may_leak_pointers(&self, symbol: Symbol, function: &Function) -> bool {
        let (mut seen, mut pending) = (FxHashSet::from_iter([symbol]), vec![function]);
        // Otherwise a callee reaches no private memory that outlives this function.
        let takes_pointers = function.params.iter().any(|&param| self.holds_private_pointer(param));
        while let Some(body) = pending.pop() {
            for (_, inst) in body.placed() {
                let is_pointer = |&arg: &Value| self.holds_private_pointer(body.type_of(self.pool, arg));
                match inst.op {
                    Op::Store(_) if is_pointer(&inst.args[1]) && !is_own(body, inst.args[0]) => return true,
                    Op::Call(callee) if takes_pointers && inst.args.iter().any(is_pointer) && seen.insert(callee) => {
                        pending.extend(self.env.body(callee));
                    }
                    _ => {}
                }
            }
        }
        self.holds_private_pointer(function.result)
    }

    fn holds_private_pointer(&self, ty: Type) -> bool {
        self.pool.contains(ty, &|ty| matches!(ty.lane(), Type::Ptr(0 | 4)))
    }

    /// The type and alignment of a constant of address space 0.
    fn private_constant(&self, address: Value) -> Option<(Type, u32)> {
        match (address, self.pool.constant_kind(address)) {
            (Value::Global(symbol, 0), _) => {
                let variable = self.env.header(symbol).variable().filter(|variable| variable.constant)?;
                Some((self.pool.erase(variable.ty), variable.align))
            }
            (_, Some(&ConstantKind::Literal { data, align })) if self.pool.constant_type(address) == Type::Ptr(0) => {
                Some((self.pool.constant_type(data), align))
            }
            _ => None,
        }
    }

    /// Such a constant lives in constant memory, which no private pointer can reach. A copy can take its place.
    fn copy_private_constants(&self, function: &mut Function) {
        let args = function.placed().flat_map(|(_, inst)| &inst.args);
        let constants: Vec<_> = args.filter_map(|&arg| Some((arg, self.private_constant(arg)?))).collect();
        let origin = function[function.terminator(BlockId::ENTRY)].origin;
        let (start, mut copies) = (function.add_block(), FxHashMap::default());
        let mut builder = Builder { pool: self.pool, function, block: start, origin };
        for (address, (ty, align)) in constants {
            copies.entry(address).or_insert_with(|| {
                let copy = builder.emit(Op::Alloca(ty, align), Type::Ptr(0), [Value::i32(1)]);
                let content = builder.load(ty, address, Access::aligned(align));
                builder.store(copy, content, Access::aligned(align));
                copy
            });
        }
        let copying = function.blocks.pop().expect("it was added above").insts;
        function.map_args(|arg| copies.get(&arg).copied().unwrap_or(arg));
        function[BlockId::ENTRY].insts.splice(0..0, copying);
    }
}

/// Whether `pointer` leads into one of the function's own variables.
fn is_own(function: &Function, mut pointer: Value) -> bool {
    loop {
        match function.definition(pointer) {
            Some(inst) if matches!(inst.op, Op::Gep(_) | Op::Cast(_)) => pointer = inst.args[0],
            inst => return inst.is_some_and(|inst| matches!(inst.op, Op::Alloca(..))),
        }
    }
}
