//! What must hold of a function between passes.

use std::fmt;

use crate::{BlockId, Cfg, Dominators, Function, Inst, InstId, Op, Pool, Type, Value};

/// A broken rule, and where. Blocks are numbered as they are printed.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    pub block: BlockId,
    pub op: Option<Op>,
    pub rule: &'static str,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "in b{}, {}", self.block.0, self.rule)?;
        self.op.iter().try_for_each(|op| write!(f, " ({op:?})"))
    }
}

fn require(holds: bool, block: BlockId, inst: Option<&Inst>, rule: &'static str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault { block, op: inst.map(|inst| inst.op), rule }) }
}

impl Function {
    /// Checks blocks, phis, dominance and types, and with `signatures` the calls of intrinsics too.
    pub fn verify(&self, pool: &Pool, signatures: bool) -> Result<(), Fault> {
        self.verify_blocks()?;
        let cfg = Cfg::new(self);
        for block in self.block_ids() {
            for inst in self[block].insts.iter().map(|&id| &self[id]) {
                require(self.is_well_typed(pool, inst, signatures), block, Some(inst), "the types must fit")?;
            }
            for phi in self.phis(block).map(|phi| &self[phi]) {
                let mut sources: Vec<BlockId> = phi.targets().collect();
                sources.sort_unstable();
                require(sources == cfg.predecessors(block), block, Some(phi), "a phi needs each predecessor once")?;
            }
        }
        // Structured blocks stand in the order of their constructs, and nothing may reach a merge block.
        if self.blocks.iter().any(|block| block.merge.is_some()) {
            let mut sorted = self.clone();
            let cfg = sorted.sort_blocks();
            return sorted.verify_dominance(&cfg);
        }
        self.verify_dominance(&cfg)
    }

    fn verify_blocks(&self) -> Result<(), Fault> {
        let mut is_placed = vec![false; self.insts.len()];
        for block in self.block_ids() {
            let (insts, phis) = (&self[block].insts, self.phis(block).count());
            require(!insts.is_empty(), block, None, "a block must end in a terminator")?;
            for (position, &id) in insts.iter().enumerate() {
                let inst = &self[id];
                let check = |holds, rule| require(holds, block, Some(inst), rule);
                let ends = matches!(inst.op, Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable);
                let may_end = matches!(inst.op, Op::Unsupported(_));
                check(!std::mem::replace(&mut is_placed[id.index()], true), "an instruction stands only once")?;
                check(may_end || ends == (position + 1 == insts.len()), "a block has one terminator, at its end")?;
                check(!inst.is_phi() || position < phis, "phis come first")?;
                check(inst.targets().all(|to| to.index() < self.blocks.len()), "a named block must exist")?;
            }
        }
        Ok(())
    }

    fn verify_dominance(&self, cfg: &Cfg) -> Result<(), Fault> {
        for block in self.block_ids() {
            let is_entered = cfg.predecessors(block).first().map(|&from| from < block);
            require(is_entered == (block != BlockId::ENTRY).then_some(true), block, None, "blocks must be sorted")?;
        }
        let dominators = Dominators::new(self, cfg);
        let mut homes: Vec<Option<(BlockId, usize)>> = vec![None; self.insts.len()];
        for block in self.block_ids() {
            self[block].insts.iter().enumerate().for_each(|(position, id)| homes[id.index()] = Some((block, position)));
        }
        // A variable is hoisted when it is written, so it may stand anywhere.
        let reaches = |used: InstId, block, position| {
            homes[used.index()].is_some_and(|(home, defined_at)| match self[used].op {
                Op::Alloca(..) => true,
                _ if home == block => defined_at < position,
                _ => dominators.dominates(home, block),
            })
        };
        for block in self.block_ids() {
            for (position, inst) in self[block].insts.iter().map(|&id| &self[id]).enumerate() {
                let is_dominated = match inst.is_phi() {
                    true => {
                        inst.pairs().all(|(arg, from)| arg.as_inst().is_none_or(|it| reaches(it, from, usize::MAX)))
                    }
                    false => inst.args.iter().filter_map(|arg| arg.as_inst()).all(|it| reaches(it, block, position)),
                };
                require(is_dominated, block, Some(inst), "a definition must dominate its uses")?;
            }
        }
        Ok(())
    }

    fn is_well_typed(&self, pool: &Pool, inst: &Inst, signatures: bool) -> bool {
        let ty = |value: Value| self.type_of(pool, value);
        // A plain value that could not be typed as the handle that it meets is refused when it is written.
        let is = |value: Value, wanted: Type| {
            ty(value) == wanted || pool.target(wanted).is_some() != pool.target(ty(value)).is_some()
        };
        let is_member = |value: Value, whole: Type, index: u64| {
            Some(index) < pool.member_count(whole) && pool.member(whole, index).is_some_and(|member| is(value, member))
        };
        match (inst.op, &inst.args[..]) {
            (Op::Binary(op), &[left, right]) => {
                is(left, inst.ty)
                    && is(right, inst.ty)
                    && if op.is_float() { inst.ty.is_float() } else { inst.ty.is_int() }
            }
            (Op::FNeg | Op::Freeze, &[value]) => is(value, inst.ty),
            (Op::ICmp(_) | Op::FCmp(_), &[left, right]) => {
                is(right, ty(left)) && inst.ty == ty(left).with_lane(Type::BOOL)
            }
            (Op::Cast(_), [_]) | (Op::Shuffle, [_, _, _]) => true,
            (Op::Select, &[condition, if_true, if_false]) => {
                ty(condition).is_bool() && is(if_true, inst.ty) && is(if_false, inst.ty)
            }
            (Op::Phi, _) => inst.pairs().all(|(value, _)| is(value, inst.ty)),
            (Op::Extract(index), &[whole]) => is_member(Value::Undef(inst.ty), ty(whole), index.into()),
            (Op::Insert(index), &[whole, member]) => is(whole, inst.ty) && is_member(member, inst.ty, index.into()),
            (Op::Construct, members) => {
                pool.member_count(inst.ty) == Some(members.len() as u64)
                    && members.iter().zip(0..).all(|(&member, index)| is_member(member, inst.ty, index))
            }
            (Op::ExtractElement, &[vector, index]) => ty(vector).lane() == inst.ty && ty(index).is_int(),
            (Op::InsertElement, &[vector, lane, index]) => {
                is(vector, inst.ty) && is(lane, inst.ty.lane()) && ty(index).is_int()
            }
            (Op::Alloca(..), &[count]) => inst.ty.is_ptr() && ty(count).is_int(),
            (Op::Load(_), &[pointer]) | (Op::Store(_), &[pointer, _]) => ty(pointer).is_ptr(),
            (Op::AtomicRmw(..), &[pointer, value]) => ty(pointer).is_ptr() && is(value, inst.ty),
            (Op::CmpXchg(..), &[pointer, expected, new]) => ty(pointer).is_ptr() && is(new, ty(expected)),
            (Op::Gep(_) | Op::Chain(_), [_, indices @ ..]) => {
                inst.ty.is_ptr() && indices.iter().all(|&index| ty(index).is_int())
            }
            (Op::Resource(binding, _), &[index]) => inst.ty == pool[binding].ty && ty(index) == Type::I32,
            (Op::Intrinsic(intrinsic), _) => {
                !signatures || intrinsic.signatures().iter().any(|signature| self.fits(pool, inst, signature))
            }
            (Op::Call(_) | Op::Builtin(_) | Op::Constrained(_) | Op::UnknownIntrinsic(_) | Op::Unsupported(_), _) => {
                true
            }
            (Op::DebugValue { .. }, [] | [_]) => true,
            (Op::Converge, [_]) | (Op::Fence(_) | Op::Unreachable, []) | (Op::Jump, [Value::Block(_)]) => true,
            (Op::Branch, &[condition, Value::Block(_), Value::Block(_)]) => ty(condition) == Type::BOOL,
            (Op::Switch, &[selector, Value::Block(_), ..]) => inst.pairs().all(|(case, _)| is(case, ty(selector))),
            (Op::Return, []) => self.result == Type::Void,
            (Op::Return, &[result]) => is(result, self.result),
            _ => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{BinaryOp, Builder, Intrinsic, Origin, Symbol};

    /// The rule that a function of one `i32` breaks, if `build` writes its body.
    fn broken_rule(build: impl FnOnce(&mut Builder, Value)) -> Option<&'static str> {
        let (pool, mut function) = (Pool::default(), Function { params: vec![Type::I32], ..Function::default() });
        let (block, origin) = (function.add_block(), Origin { function: Symbol(0), index: 0, inlined_at: None });
        let mut b = Builder { pool: &pool, function: &mut function, block, origin };
        build(&mut b, Value::Param(0));
        b.emit(Op::Return, Type::Void, []);
        function.verify(&pool, true).err().map(|fault| fault.rule)
    }

    /// Builds `if x == 0 { x + 1 } else { x }`, and gives the sum and the phi.
    fn diamond(b: &mut Builder, x: Value) -> (Value, Value) {
        let (is_zero, mut sum) = (b.icmp(crate::IntPredicate::Eq, x, Value::i32(0)), x);
        let phi = b.if_else(is_zero, Type::I32, |b, taken| {
            sum = if taken { b.add(x, Value::i32(1)) } else { sum };
            Ok::<_, ()>(if taken { sum } else { x })
        });
        (sum, phi.unwrap())
    }

    #[test]
    fn each_kind_of_fault_is_found() {
        assert_eq!(broken_rule(|b, x| _ = diamond(b, x)), None);
        let uses_arm = broken_rule(|b, x| {
            let (sum, _) = diamond(b, x);
            b.add(sum, x);
        });
        assert_eq!(uses_arm, Some("a definition must dominate its uses"));
        let lacks_edge = broken_rule(|b, x| {
            let (_, phi) = diamond(b, x);
            b.function[phi.as_inst().unwrap()].args.truncate(2);
        });
        assert_eq!(lacks_edge, Some("a phi needs each predecessor once"));
        assert_eq!(broken_rule(|b, x| _ = b.binary(BinaryOp::FAdd, x, x)), Some("the types must fit"));
        assert_eq!(broken_rule(|b, x| _ = b.intrinsic(Intrinsic::Sqrt, Type::I32, [x])), Some("the types must fit"));
        let ends_twice = broken_rule(|b, _| _ = b.emit(Op::Unreachable, Type::Void, []));
        assert_eq!(ends_twice, Some("a block has one terminator, at its end"));
    }
}
