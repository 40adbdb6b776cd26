//! The flags and typing rules that instructions share with constant expressions.

use std::fmt::Display;

use spvd_ir::{BinaryOp, CastOp, Compound, Flags, FloatPredicate, IntPredicate, Op, Pool, Type, Value};

use crate::{
    Span,
    error::{Parsed, Stop},
    lexer::Kind,
    parser::Parser,
};

/// An empty flag is a promise that lowering has no use for.
const FLAGS: [(&str, Flags); 16] = [
    ("nsw", Flags::NSW),
    ("nuw", Flags::NUW),
    ("inbounds", Flags::INBOUNDS),
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
    ("fast", Flags::FAST),
    ("disjoint", Flags::DISJOINT),
    ("exact", Flags::empty()),
    ("nneg", Flags::empty()),
    ("nusw", Flags::empty()),
    ("samesign", Flags::empty()),
];

/// `ptrtoaddr` differs from `ptrtoint` only in what it lets an optimiser assume.
pub(crate) fn cast_op(word: &str) -> Option<CastOp> {
    CastOp::from_keyword(word).or((word == "ptrtoaddr").then_some(CastOp::PtrToInt))
}

impl Parser<'_> {
    #[inline]
    pub fn flags(&mut self) -> Parsed<Flags> {
        if self.token.kind == Kind::Word && !self.at_usual_type() { self.worded_flags() } else { Ok(Flags::empty()) }
    }

    fn worded_flags(&mut self) -> Parsed<Flags> {
        let (start, last) = (self.token.span.start, self.last_flags);
        let mut flags = match last {
            Some((spelling, flags)) if self.eat_spelling(spelling) => flags,
            _ => Flags::empty(),
        };
        while self.token.kind == Kind::Word {
            let word = self.bytes();
            match FLAGS.iter().find(|row| row.0.as_bytes() == word) {
                Some(&(_, flag)) => flags |= flag,
                None if word == b"inrange" => {
                    self.skip_word()?;
                    continue;
                }
                None => break,
            }
            self.bump();
        }
        if flags.contains(Flags::NNAN | Flags::NINF) {
            let spelling = self.slice(Span { start, end: self.token.span.start });
            self.last_flags = spelling.ends_with(' ').then_some((spelling, flags));
        }
        Ok(flags)
    }

    /// The predicate after `icmp` or `fcmp`.
    pub fn comparison(&mut self, opcode: &str) -> Parsed<Op> {
        self.keyword("a comparison", |word| match opcode {
            "icmp" => IntPredicate::from_keyword(word).map(Op::ICmp),
            _ => FloatPredicate::from_keyword(word).map(Op::FCmp),
        })
    }

    /// Fails unless `holds`, saying what was needed of the operand of type `found`.
    #[inline]
    pub fn require(&self, holds: bool, needed: &str, found: Type, span: Span) -> Parsed<()> {
        if holds { Ok(()) } else { Err(self.mismatch(&needed, found, span)) }
    }

    #[inline]
    pub fn require_same(&self, needed: Type, found: Type, span: Span) -> Parsed<()> {
        if needed == found {
            Ok(())
        } else {
            Err(self.mismatch(&format_args!("`{}`", self.pool.show(needed)), found, span))
        }
    }

    #[cold]
    fn mismatch(&self, needed: &dyn Display, found: Type, span: Span) -> Stop {
        Stop::new(span, format!("expected {needed}, found `{}`", self.pool.show(found)))
    }

    /// The result of a binary operation or comparison whose operands have type `ty`.
    pub fn binary_type(&self, op: Op, ty: Type, span: Span) -> Parsed<Type> {
        match op {
            Op::Binary(op) if !BinaryOp::is_float(op) => self.require(ty.is_int(), "integers", ty, span)?,
            Op::ICmp(_) => self.require(ty.is_int() || ty.is_ptr(), "integers or pointers", ty, span)?,
            _ => self.require(ty.is_float(), "floats", ty, span)?,
        }
        Ok(if matches!(op, Op::Binary(_)) { ty } else { ty.with_lane(Type::BOOL) })
    }

    pub fn check_cast(&self, op: CastOp, from: Type, to: Type, span: Span) -> Parsed<()> {
        if is_valid_cast(self.pool, op, from, to) {
            return Ok(());
        }
        let (from, to) = (self.pool.show(from), self.pool.show(to));
        Err(Stop::new(span, format!("`{}` cannot turn `{from}` into `{to}`", op.keyword())))
    }

    /// The result of a `getelementptr` over `source`, given its operands with their types.
    pub fn gep_type(&self, source: Type, operands: &mut [(Type, Value)], span: Span) -> Parsed<Type> {
        let base = operands[0].0;
        self.require(base.is_ptr(), "a pointer", base, span)?;
        let shape = operands.iter().map(|operand| operand.0).find(|ty| ty.is_vector()).unwrap_or(base);
        let mut reached = source;
        for (position, (ty, index)) in operands.iter_mut().enumerate().skip(1) {
            let fits = ty.is_int() && (!ty.is_vector() || ty.lanes() == shape.lanes());
            self.require(fits, "an integer index", *ty, span)?;
            if position == 1 {
                continue;
            }
            let mut member = Some(0);
            if let Some(Compound::Struct { .. }) = self.pool.compound(reached) {
                *index = self.pool.constant_member(*index, 0).unwrap_or(*index);
                member = if let Value::Int(32, field) = *index { Some(field) } else { None };
            }
            reached = member.and_then(|member| self.pool.member(reached, member)).ok_or_else(|| {
                Stop::new(span, format!("index {position} names no member of `{}`", self.pool.show(reached)))
            })?;
        }
        Ok(shape.with_lane(base.lane()))
    }
}

fn is_valid_cast(pool: &Pool, op: CastOp, from: Type, to: Type) -> bool {
    use CastOp::*;
    let same_shape = from.is_vector() == to.is_vector() && from.lanes() == to.lanes();
    let (from_bits, to_bits) = (from.lane_bits(), to.lane_bits());
    // With typed pointers a handle was a pointer, and could be cast like one.
    let is_address = |ty: Type| ty.is_ptr() || pool.target(ty).is_some();
    let lanes_fit = match op {
        Trunc => from.is_int() && to.is_int() && from_bits > to_bits,
        ZExt | SExt => from.is_int() && to.is_int() && from_bits < to_bits,
        FpTrunc => from.is_float() && to.is_float() && from_bits > to_bits,
        FpExt => from.is_float() && to.is_float() && from_bits < to_bits,
        FpToUi | FpToSi => from.is_float() && to.is_int(),
        UiToFp | SiToFp => from.is_int() && to.is_float(),
        PtrToInt => is_address(from) && to.is_int(),
        IntToPtr => from.is_int() && is_address(to),
        AddrSpace => is_address(from) && is_address(to),
        Bitcast if from.is_ptr() && to.is_ptr() => from == to,
        Bitcast if is_address(from) || is_address(to) => is_address(from) && is_address(to),
        Bitcast => {
            let bits = |ty: Type| u32::from(ty.lane_bits()) * u32::from(ty.lanes());
            return bits(from) != 0 && bits(from) == bits(to);
        }
    };
    lanes_fit && same_shape
}
