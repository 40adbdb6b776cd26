//! Inlines the functions that pass pointers or handles, which a shader cannot call. All others stay functions.

use std::borrow::Cow;

use spvd_ir::{
    BlockId, Builder, Failure, Function, Header, Inst, InstId, Intrinsic, Layout, NeedsLink, Op, ParamFlags, Pool,
    Program, Refusal, Symbol, Type, Value, refuse,
};

use crate::{address::holds_address, allocas::check_allocas, expansion::take_token};

/// How many instructions inlining may add to one function.
const MAX_INLINED_INSTRUCTIONS: usize = 1 << 20;

/// Whether a function exists in a shader only as copies inside its callers.
pub(crate) fn must_inline(pool: &Pool, header: &Header) -> bool {
    header.function().is_some_and(|function| {
        function.params.iter().chain([&function.result]).any(|param| holds_address(pool, param.ty))
    })
}

pub(crate) fn inline(program: &dyn Program, layout: &Layout, function: &mut Cow<Function>) -> Result<(), Failure> {
    // The call's own types tell, so no other callee is asked for.
    inline_where(program, layout, function, &|caller, call, _| {
        let (pool, call) = (program.pool(), &caller[call]);
        Ok(call.args.iter().map(|&arg| caller.type_of(pool, arg)).chain([call.ty]).any(|ty| holds_address(pool, ty)))
    })
}

/// Whether to inline a call, given its function and its callee.
type Choice<'a> = dyn Fn(&Function, InstId, Symbol) -> Result<bool, NeedsLink> + 'a;

/// Inlines each call that `is_chosen`, also in what it has inlined.
pub(crate) fn inline_where(
    program: &dyn Program,
    layout: &Layout,
    function: &mut Cow<Function>,
    is_chosen: &Choice,
) -> Result<(), Failure> {
    let mut callees =
        function.placed().filter_map(|(id, _)| inlined_callee(program, function, id, is_chosen).transpose());
    let first = callees.next().transpose()?;
    drop(callees);
    if first.is_none() {
        return Ok(());
    }
    let function = function.to_mut();
    let mut inliner = Inliner {
        program,
        layout,
        is_chosen,
        limit: function.insts.len() + MAX_INLINED_INSTRUCTIONS,
        sites: Vec::new(),
        pending: function.block_ids().rev().map(|block| (block, None)).collect(),
    };
    // The block that now holds each split block's terminator.
    let mut exits = Vec::new();
    while let Some((block, site)) = inliner.pending.pop() {
        let exit = inliner.inline_calls(function, block, site)?;
        exits.resize(function.blocks.len(), None);
        exits[block.index()] = Some(exit);
    }
    let phis: Vec<InstId> = function.block_ids().flat_map(|block| function.phis(block)).collect();
    for phi in phis {
        for arg in &mut function[phi].args {
            if let Value::Block(from) = arg {
                *from = exits[from.index()].unwrap_or(*from);
            }
        }
    }
    function.sort_blocks();
    Ok(())
}

/// The function that `call` calls, if it is to be inlined.
fn inlined_callee<'p>(
    program: &'p dyn Program,
    caller: &Function,
    call: InstId,
    is_chosen: &Choice,
) -> Result<Option<(Symbol, &'p Function)>, NeedsLink> {
    let Op::Call(callee) = caller[call].op else { return Ok(None) };
    let body = if is_chosen(caller, call, callee)? { program.body(callee)? } else { None };
    Ok(body.map(|body| (callee, body)))
}

/// One inlined call.
struct Site {
    callee: Symbol,
    /// The site whose copy held the call.
    parent: Option<usize>,
}

struct Inliner<'a> {
    program: &'a dyn Program,
    layout: &'a Layout<'a>,
    is_chosen: &'a Choice<'a>,
    limit: usize,
    sites: Vec<Site>,
    /// Blocks that may still hold calls, each with the site that it was copied for.
    pending: Vec<(BlockId, Option<usize>)>,
}

impl Inliner<'_> {
    /// Splits `block` at each call, and gives the block in which it ends.
    fn inline_calls(
        &mut self,
        function: &mut Function,
        block: BlockId,
        site: Option<usize>,
    ) -> Result<BlockId, Failure> {
        let origin = function[function.terminator(block)].origin;
        let insts = std::mem::take(&mut function[block].insts);
        let mut b = Builder { pool: self.program.pool(), function, block, origin };
        for id in insts {
            match inlined_callee(self.program, b.function, id, self.is_chosen)? {
                Some((callee, body)) => {
                    b.origin = b.function[id].origin;
                    self.sites.push(Site { callee, parent: site });
                    self.check(&b, id, body).map_err(|refusal| refusal.at(b.origin))?;
                    self.inline_call(&mut b, id, callee, body);
                }
                None => b.function[b.block].insts.push(id),
            }
        }
        Ok(b.block)
    }

    fn check(&self, b: &Builder, call: InstId, body: &Function) -> Result<(), Refusal> {
        let parent = |site: &&Site| site.parent.map(|parent| &self.sites[parent]);
        let mut callees = std::iter::successors(self.sites.last(), parent).map(|site| site.callee);
        let callee = callees.next().expect("the call's own site is the last");
        let name = || &self.program.header(callee).name;
        if callees.any(|outer| outer == callee) {
            refuse!("`@{}` is recursive, and a shader cannot recurse", name());
        }
        if b.function.insts.len() + body.insts.len() > self.limit {
            refuse!("inlining `@{}` passes the limit of {MAX_INLINED_INSTRUCTIONS} inlined instructions", name());
        }
        let call = &b.function[call];
        if call.ty != body.result || !call.args.iter().map(|&arg| b.type_of(arg)).eq(body.params.iter().copied()) {
            refuse!("this call does not match the definition of `@{}`", name());
        }
        check_allocas(body)
    }

    /// Appends a copy of `body`, and leaves the builder in a new block where `call` is a phi of its results.
    fn inline_call(&mut self, b: &mut Builder, call: InstId, callee: Symbol, body: &Function) {
        let token = take_token(b);
        let args = self.pass_arguments(b, call, callee);
        let is_entry = |&id: &InstId| body[id].op == Op::Intrinsic(Intrinsic::ConvergenceEntry);
        let entry = body[BlockId::ENTRY].insts.iter().copied().find(is_entry);

        let (first_inst, first_block) = (b.function.insts.len() as u32, b.function.blocks.len() as u32);
        let copy_of = |id: InstId| InstId(first_inst + id.0);
        let inlined_at = Some(b.pool.inlined_call(b.origin));
        b.function.insts.extend(body.insts.iter().cloned().map(|mut inst| {
            inst.origin.inlined_at = inlined_at;
            for arg in &mut inst.args {
                *arg = match (*arg, token) {
                    (Value::Inst(id), Some(token)) if Some(id) == entry => token,
                    (Value::Inst(id), _) => Value::Inst(copy_of(id)),
                    (Value::Param(index), _) => args[index as usize],
                    (Value::Block(block), _) => Value::Block(BlockId(first_block + block.0)),
                    (constant, _) => constant,
                };
            }
            inst
        }));
        if let Some(entry) = entry {
            // This stays only if the call had no token, which leaves open who runs it together.
            b.function[copy_of(entry)].op = Op::Intrinsic(Intrinsic::ConvergenceAnchor);
        }

        let after = BlockId(first_block + body.blocks.len() as u32);
        let mut results = Vec::new();
        for block in &body.blocks {
            let copy = b.function.add_block();
            let kept = block.insts.iter().filter(|&&id| token.is_none() || Some(id) != entry);
            b.function[copy].insts = kept.map(|&id| copy_of(id)).collect();
            self.pending.push((copy, Some(self.sites.len() - 1)));
            let terminator = b.function.terminator(copy);
            let terminator = &mut b.function[terminator];
            if terminator.op == Op::Return {
                results.extend(terminator.args.first().into_iter().flat_map(|&result| [result, Value::Block(copy)]));
                *terminator = Inst::new(Op::Jump, Type::Void, [Value::Block(after)], terminator.origin);
            }
        }
        b.jump(BlockId(first_block));
        b.block = b.function.add_block();
        if body.result != Type::Void {
            b.function[call] = Inst::new(Op::Phi, body.result, results, b.origin);
            b.function[after].insts.push(call);
        }
    }

    /// The call's arguments, with a fresh copy in place of each that is `byval`.
    fn pass_arguments(&self, b: &mut Builder, call: InstId, callee: Symbol) -> Vec<Value> {
        let mut args = b.function[call].args.to_vec();
        let params = self.program.header(callee).function().into_iter().flat_map(|header| &header.params);
        for (arg, param) in args.iter_mut().zip(params) {
            if let Some(ty) = param.pointee.filter(|_| param.flags.contains(ParamFlags::BYVAL)) {
                let copy = b.emit(Op::Alloca(ty, param.align), b.type_of(*arg), [Value::i32(1)]);
                b.intrinsic(
                    Intrinsic::Memcpy,
                    Type::Void,
                    [copy, *arg, Value::Int(64, self.layout.size(ty)), Value::FALSE],
                );
                *arg = copy;
            }
        }
        args
    }
}
