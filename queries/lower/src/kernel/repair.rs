//! A second try at a function that was refused. Few need it, so the others do not pay for the search.

use rustc_hash::FxHashMap;
use spvd_ir::{Access, BlockId, Builder, ConstantKind, Function, Header, Op, Symbol, Type, Value};

use crate::{Role, context::Context};

impl Context<'_> {
    /// `body` with its handles typed and its private constants copied, if either changes it or a callee.
    pub fn repair(&mut self, (symbol, role): (Symbol, Role), header: &Header, body: &Function) -> Option<Function> {
        let mut repaired = body.clone();
        self.type_handles(symbol, header, &mut repaired);
        if role == Role::Entry || !self.may_leak_pointers(&repaired) {
            self.copy_private_constants(&mut repaired);
        }
        (repaired != *body).then_some(repaired)
    }

    /// Whether a private pointer may outlive the function: by its result, or in memory that is not its own.
    fn may_leak_pointers(&self, function: &Function) -> bool {
        let holds_pointer = |ty| self.pool.contains(ty, &|ty| matches!(ty.lane(), Type::Ptr(0 | 4)));
        let is_own = |mut pointer| loop {
            match function.definition(pointer) {
                Some(inst) if matches!(inst.op, Op::Gep(_) | Op::Cast(_)) => pointer = inst.args[0],
                inst => break inst.is_some_and(|inst| matches!(inst.op, Op::Alloca(..))),
            }
        };
        holds_pointer(function.result)
            || function.placed().any(|(_, inst)| {
                matches!(inst.op, Op::Store(_))
                    && holds_pointer(function.type_of(self.pool, inst.args[1]))
                    && !is_own(inst.args[0])
            })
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
