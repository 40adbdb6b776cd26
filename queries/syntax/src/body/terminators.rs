//! Instructions that end a block, and the exception handling that is read only to be refused when used.

use rustc_hash::FxHashSet;
use smallvec::smallvec;
use spvd_ir::{Args, Inst, InstId, Op, Pool, Type};

use super::Body;
use crate::error::{Parsed, Stop};

const RESUME: &str = "exception handling (`resume`)";
const INDIRECT_BRANCH: &str = "an indirect branch";

pub(super) fn ends_block(pool: &Pool, inst: &Inst) -> bool {
    match inst.op {
        Op::Jump | Op::Branch | Op::Switch | Op::Return | Op::Unreachable => true,
        Op::Unsupported(what) => matches!(&pool[what], RESUME | INDIRECT_BRANCH) || inst.targets().next().is_some(),
        _ => false,
    }
}

impl Body<'_> {
    pub(super) fn unsupported(&mut self, what: &str, ty: Type, args: Args) -> InstId {
        self.inst_of(Op::Unsupported(self.parser.pool.name(what)), ty, args)
    }

    pub(super) fn ret(&mut self) -> Parsed<InstId> {
        let start = self.parser.token.span;
        let ty = self.parser.value_type()?;
        self.parser.require_same(self.function.result, ty, self.parser.since(start))?;
        let args: Args = if ty == Type::Void { smallvec![] } else { smallvec![self.value(ty)?] };
        Ok(self.inst_of(Op::Return, Type::Void, args))
    }

    pub(super) fn branch(&mut self) -> Parsed<InstId> {
        if self.parser.at_word("label") {
            let target = self.label()?;
            return Ok(self.inst(Op::Jump, Type::Void, [target]));
        }
        let condition = self.operand_of(Type::BOOL)?;
        self.parser.expect(b',')?;
        let if_true = self.label()?;
        self.parser.expect(b',')?;
        let if_false = self.label()?;
        // SPIR-V 1.6 forbids a conditional branch whose targets are the same.
        Ok(match if_true == if_false {
            true => self.inst(Op::Jump, Type::Void, [if_true]),
            false => self.inst(Op::Branch, Type::Void, [condition, if_true, if_false]),
        })
    }

    pub(super) fn switch(&mut self) -> Parsed<InstId> {
        let (ty, selector) = self.operand("an integer", |ty| matches!(ty, Type::Int(_)))?;
        self.parser.expect(b',')?;
        let mut args: Args = smallvec![selector, self.label()?];
        let mut cases = FxHashSet::default();
        self.parser.expect(b'[')?;
        while !self.parser.eat(b']') {
            let start = self.parser.token.span;
            let case = self.operand_of(ty)?;
            if !case.is_constant() || case.is_undef() || !cases.insert(case) {
                return Err(Stop::new(self.parser.since(start), "each case must be a different integer constant"));
            }
            self.parser.expect(b',')?;
            args.extend([case, self.label()?]);
        }
        Ok(self.inst_of(Op::Switch, Type::Void, args))
    }

    /// `[label %a, label %b]`
    pub(super) fn labels(&mut self, targets: &mut Args) -> Parsed<()> {
        self.parser.expect(b'[')?;
        while !self.parser.eat(b']') {
            targets.push(self.label()?);
            self.parser.eat(b',');
        }
        Ok(())
    }

    pub(super) fn indirect_branch(&mut self) -> Parsed<InstId> {
        self.typed_value()?;
        self.parser.expect(b',')?;
        let mut targets = Args::new();
        self.labels(&mut targets)?;
        Ok(self.unsupported(INDIRECT_BRANCH, Type::Void, targets))
    }

    pub(super) fn resume(&mut self) -> Parsed<InstId> {
        self.typed_value()?;
        Ok(self.unsupported(RESUME, Type::Void, Args::new()))
    }

    pub(super) fn landing_pad(&mut self) -> Parsed<InstId> {
        let ty = self.parser.value_type()?;
        loop {
            if ["catch", "filter", "personality"].iter().any(|clause| self.parser.eat_word(clause)) {
                self.typed_value()?;
            } else if !self.parser.eat_word("cleanup") {
                return Ok(self.unsupported("exception handling (`landingpad`)", ty, Args::new()));
            }
        }
    }
}
