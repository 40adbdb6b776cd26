//! `#dbg_value` and its kin, and the intrinsics that came before them. They are skipped unless they are asked for.

use spvd_ir::{Op, RecordOperand, Type, Value};

use super::Body;
use crate::{Span, error::Parsed, lexer::Kind};

/// What a record's first operand is.
#[derive(Clone, Copy)]
pub(super) enum RecordKind {
    Value,
    Address,
}

impl RecordKind {
    /// `name` is what follows `#dbg_` or `llvm.dbg.`.
    pub fn of(name: &str) -> Self {
        if matches!(name, "declare" | "addr") { Self::Address } else { Self::Value }
    }
}

pub(crate) struct RecordSite {
    pub operand: RecordOperand,
    /// With the brackets.
    pub operands: Span,
    /// The operand of an intrinsic's `!dbg`.
    pub location: Option<Span>,
}

impl Body<'_> {
    /// Reads the operands of a record, and places an [`Op::DebugValue`] without any.
    /// LLVM lets a record name a value that does not reach it, so the operand must not be checked as a use.
    pub(super) fn debug_record(&mut self, kind: RecordKind) -> Parsed<()> {
        if !self.parser.at(b'(') {
            return Err(self.parser.unexpected("`(`"));
        }
        let Some(record) = self.records.as_ref().map(|records| records.len() as u32) else { return self.parser.skip() };
        let start = self.parser.token.span;
        self.parser.bump();
        let operand = match (self.record_operand()?, kind) {
            (Some(address), RecordKind::Address) => RecordOperand::Address(address),
            (Some(value), RecordKind::Value) => RecordOperand::Value(value),
            (None, _) => RecordOperand::Unknown,
        };
        while !self.parser.at(b')') && self.parser.token.kind != Kind::End {
            self.parser.skip()?;
        }
        self.parser.expect(b')')?;
        let site = RecordSite { operand, operands: self.parser.since(start), location: None };
        self.records.get_or_insert_default().push(site);
        if self.block.is_none() {
            self.start_block(None)?;
        }
        self.push(Op::DebugValue { record, offset: 0 }, Type::Void, []);
        Ok(())
    }

    /// Reads the attachments of a debug intrinsic's call.
    pub(super) fn locate_debug_intrinsic(&mut self) -> Parsed<()> {
        let location = self.attachments(None)?;
        if let Some(record) = self.records.as_mut().and_then(|records| records.last_mut()) {
            record.location = location;
        }
        Ok(())
    }

    fn record_operand(&mut self) -> Parsed<Option<Value>> {
        self.parser.eat_word("metadata");
        if matches!(self.parser.token.kind, Kind::Metadata | Kind::Punct(b'!')) {
            return Ok(None);
        }
        let ty = self.parser.sized_type().map(|ty| self.parser.pool.erase(ty))?;
        match self.parser.token.kind {
            Kind::Local => self.local(ty).map(Some),
            _ => Ok(self.parser.constant(ty).ok().filter(|&value| !super::is_computed(self.parser.pool, value))),
        }
    }
}
