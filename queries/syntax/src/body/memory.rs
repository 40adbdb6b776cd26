//! Instructions that touch or address memory.

use smallvec::{SmallVec, smallvec};
use spvd_ir::{Access, InstId, Op, Ordering, RmwOp, Scope, Type, Value};

use super::Body;
use crate::error::Parsed;

/// Other spellings of scopes. An unknown one is read as the widest, which is always right.
const SCOPES: [(&str, Scope); 4] = [
    ("work_item", Scope::Invocation),
    ("sub_group", Scope::Subgroup),
    ("work_group", Scope::Workgroup),
    ("agent", Scope::Device),
];

impl Body<'_> {
    fn pointer(&mut self) -> Parsed<Value> {
        Ok(self.operand("a pointer", |ty| matches!(ty, Type::Ptr(_)))?.1)
    }

    /// An optional `, align N`.
    fn alignment(&mut self) -> Parsed<u32> {
        let parser = &mut self.parser;
        if !(parser.at(b',') && parser.slice(parser.peek().span) == "align") {
            return Ok(0);
        }
        parser.bump();
        parser.bump();
        parser.alignment()
    }

    fn ordering(&mut self) -> Parsed<Ordering> {
        self.parser.keyword("an atomic ordering", Ordering::from_keyword)
    }

    /// The scope and ordering of an atomic access.
    fn synchronisation(&mut self, volatile: bool) -> Parsed<Access> {
        let mut scope = if self.parser.eat_word("singlethread") { Scope::Invocation } else { Scope::System };
        if self.parser.eat_word("syncscope") {
            self.parser.expect(b'(')?;
            let name = self.parser.string()?;
            self.parser.expect(b')')?;
            let other_spelling = || SCOPES.iter().find(|row| row.0 == name).map(|row| row.1);
            scope = Scope::from_keyword(&name).or_else(other_spelling).unwrap_or(Scope::System);
        }
        Ok(Access { align: 0, volatile, ordering: self.ordering()?, scope })
    }

    /// What follows the operands of a load, store or `atomicrmw`.
    fn access(&mut self, atomic: bool, volatile: bool) -> Parsed<Access> {
        let access = if atomic { self.synchronisation(volatile)? } else { Access { volatile, ..Access::PLAIN } };
        Ok(Access { align: self.alignment()?, ..access })
    }

    pub(super) fn alloca(&mut self) -> Parsed<InstId> {
        while self.parser.eat_word("inalloca") || self.parser.eat_word("swifterror") {}
        let ty = self.parser.sized_type().map(|ty| self.parser.pool.erase(ty))?;
        let count = match self.parser.eat_operand_comma() {
            true => self.operand("an integer", |ty| matches!(ty, Type::Int(_)))?.1,
            false => Value::i32(1),
        };
        let align = self.alignment()?;
        let has_space = self.parser.slice(self.parser.peek().span) == "addrspace" && self.parser.eat(b',');
        let space = if has_space { self.parser.address_space()? } else { 0 };
        Ok(self.inst(Op::Alloca(ty, align), Type::Ptr(space), [count]))
    }

    pub(super) fn load(&mut self) -> Parsed<InstId> {
        let (atomic, volatile) = (self.parser.eat_word("atomic"), self.parser.eat_word("volatile"));
        let start = self.parser.token.span;
        let (ty, pointer_type) = self.parser.accessed_and_pointer_types()?;
        self.parser.require(
            matches!(pointer_type, Type::Ptr(_)),
            "a pointer",
            pointer_type,
            self.parser.since(start),
        )?;
        let pointer = self.value(pointer_type)?;
        let access = self.access(atomic, volatile)?;
        Ok(self.inst(Op::Load(access), ty, [pointer]))
    }

    pub(super) fn store(&mut self) -> Parsed<InstId> {
        let (atomic, volatile) = (self.parser.eat_word("atomic"), self.parser.eat_word("volatile"));
        let ty = self.parser.sized_type().map(|ty| self.parser.pool.erase(ty))?;
        let value = self.value(ty)?;
        self.parser.expect(b',')?;
        let pointer = self.pointer()?;
        let access = self.access(atomic, volatile)?;
        Ok(self.inst(Op::Store(access), Type::Void, [pointer, value]))
    }

    pub(super) fn gep(&mut self) -> Parsed<InstId> {
        let start = self.parser.token.span;
        let (source, base) = self.parser.accessed_and_pointer_types()?;
        let mut operands: SmallVec<[_; 4]> = smallvec![(base, self.value(base)?)];
        while self.parser.eat_operand_comma() {
            operands.push(self.typed_value()?);
        }
        let ty = self.parser.gep_type(source, &mut operands, self.parser.since(start))?;
        Ok(self.inst_of(Op::Gep(source), ty, operands.iter().map(|operand| operand.1).collect()))
    }

    pub(super) fn fence(&mut self) -> Parsed<InstId> {
        let access = self.synchronisation(false)?;
        Ok(self.inst(Op::Fence(access), Type::Void, []))
    }

    pub(super) fn compare_exchange(&mut self) -> Parsed<InstId> {
        // A strong exchange is one of the things that a weak one may do.
        self.parser.eat_word("weak");
        let volatile = self.parser.eat_word("volatile");
        let pointer = self.pointer()?;
        self.parser.expect(b',')?;
        let (ty, expected) = self.operand("an integer or a pointer", |ty| matches!(ty, Type::Int(_) | Type::Ptr(_)))?;
        self.parser.expect(b',')?;
        let new = self.operand_of(ty)?;
        let access = self.synchronisation(volatile)?;
        let (pair, args) = (self.parser.pool.structure([ty, Type::BOOL], false), [pointer, expected, new]);
        if self.parser.word().is_empty() || Ordering::from_keyword(self.parser.word()).is_none() {
            // Before LLVM 3.5 there was one ordering, and the result was the old value alone.
            let exchanged = self.push(Op::CmpXchg(access, Ordering::Monotonic), pair, args);
            return Ok(self.inst(Op::Extract(0), ty, [exchanged]));
        }
        let on_failure = self.ordering()?;
        let access = Access { align: self.alignment()?, ..access };
        Ok(self.inst(Op::CmpXchg(access, on_failure), pair, args))
    }

    pub(super) fn atomic_rmw(&mut self) -> Parsed<InstId> {
        let volatile = self.parser.eat_word("volatile");
        let op = self.parser.keyword("an atomic operation", RmwOp::from_keyword)?;
        let pointer = self.pointer()?;
        self.parser.expect(b',')?;
        let (ty, value) = match op {
            RmwOp::Xchg => self.operand("a scalar", |ty| ty.scalar().is_some() && !ty.is_vector())?,
            _ if op.keyword().starts_with('f') => self.operand("floats", Type::is_float)?,
            _ => self.operand("an integer", |ty| matches!(ty, Type::Int(_)))?,
        };
        let access = self.access(true, volatile)?;
        Ok(self.inst(Op::AtomicRmw(op, access), ty, [pointer, value]))
    }
}
