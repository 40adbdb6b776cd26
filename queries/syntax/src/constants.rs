//! Constants and constant expressions.

use spvd_ir::{BinaryOp, CastOp, Compound, ConstantKind, Op, Type, Value};

use crate::{
    Namespace, Span,
    error::{Parsed, Stop, quote},
    lexer::{Kind, unescape},
    numbers,
    operations::cast_op,
    parser::{Globals, Parser},
};

const VALUE_WORDS: [&str; 20] = [
    "true",
    "false",
    "null",
    "none",
    "undef",
    "poison",
    "zeroinitializer",
    "c",
    "splat",
    "getelementptr",
    "icmp",
    "fcmp",
    "select",
    "extractelement",
    "insertelement",
    "shufflevector",
    "blockaddress",
    "dso_local_equivalent",
    "no_cfi",
    "asm",
];

fn is_number_word(word: &str) -> bool {
    matches!(word.as_bytes(), [b'f' | b'u' | b's', b'0', b'x', ..])
}

/// Whether a word starts a value, and so is no attribute.
pub(crate) fn is_value_word(word: &str) -> bool {
    VALUE_WORDS.contains(&word)
        || is_number_word(word)
        || cast_op(word).is_some()
        || BinaryOp::from_keyword(word).is_some()
}

impl Parser<'_> {
    pub fn typed_constant(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.value_type()?;
        Ok((ty, self.constant(ty)?))
    }

    pub fn constant(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.token.span;
        let value = match self.token.kind {
            Kind::Number => return self.number(ty),
            Kind::Global => self.global()?,
            Kind::Punct(b'[' | b'{' | b'<') => return self.nested(|parser| parser.aggregate(ty)),
            Kind::Word => self.nested(|parser| parser.worded_constant(ty))?,
            _ => return Err(self.unexpected("a value")),
        };
        self.require_same(ty, self.pool.constant_type(value), self.since(start))?;
        Ok(value)
    }

    pub fn global(&mut self) -> Parsed<Value> {
        let span = self.token.span;
        if self.globals == Globals::Forbidden {
            return Err(Stop::new(span, "a global cannot be named here"));
        }
        let symbol = self.mention(Namespace::Global)?;
        match self.globals {
            Globals::AskFile => Ok(self.file.global(symbol).ok_or(Stop::REPORTED_ELSEWHERE)?.1),
            _ => {
                // Whoever meets its address will ask for its header, which must be sound.
                self.visit(symbol, span, Self::header)?;
                self.visit_nested((symbol, span), |parser| &mut parser.large_aliases, |parser| parser.address(symbol))
            }
        }
    }

    fn number(&mut self, ty: Type) -> Parsed<Value> {
        let (text, span) = (self.text(), self.bump());
        let value = match ty {
            Type::Int(bits) => numbers::integer(self.pool, text, bits),
            Type::Float(kind) => numbers::float(text, kind, self.nan_payload(text)?),
            _ => None,
        };
        value.ok_or_else(|| Stop::new(span, format!("{} is not a value of type `{}`", quote(text), self.pool.show(ty))))
    }

    fn nan_payload(&mut self, number: &str) -> Parsed<Option<u64>> {
        if !(number.ends_with("nan") && self.eat(b'(')) {
            return Ok(None);
        }
        let payload = self.text().strip_prefix("0x").and_then(|digits| u64::from_str_radix(digits, 16).ok());
        let payload = payload.ok_or_else(|| self.unexpected("a hexadecimal payload"))?;
        self.bump();
        self.expect(b')')?;
        Ok(Some(payload))
    }

    fn worded_constant(&mut self, ty: Type) -> Parsed<Value> {
        let word = self.text();
        if is_number_word(word) {
            return self.number(ty);
        }
        let simple = match word {
            "true" => Value::TRUE,
            "false" => Value::FALSE,
            "undef" | "poison" if ty != Type::Label && ty != Type::Void => Value::Undef(ty),
            "zeroinitializer" => Value::zero(self.require_sized(ty, self.token.span)?),
            "null" if matches!(ty, Type::Ptr(_)) || self.pool.target(ty).is_some() => Value::Zero(ty),
            "none" => Value::Zero(Type::Token),
            "c" => return self.byte_string(ty),
            "splat" => return self.splat(ty),
            "dso_local_equivalent" | "no_cfi" => {
                self.bump();
                return self.constant(ty);
            }
            _ => return self.expression(),
        };
        self.bump();
        Ok(simple)
    }

    fn byte_string(&mut self, ty: Type) -> Parsed<Value> {
        self.bump();
        let (text, span) = (self.text(), self.token.span);
        self.string()?;
        let bytes = unescape(&text.as_bytes()[1..text.len() - 1]);
        if self.pool.member_count(ty) != Some(bytes.len() as u64) && text.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Stop::new(
                span,
                "this string has bytes that are not UTF-8; write each as an escape, such as `\\E9`",
            ));
        }
        let members: Box<[Value]> = bytes.iter().map(|&byte| Value::Int(8, byte.into())).collect();
        Ok(self.pool.aggregate(self.pool.array(Type::I8, bytes.len() as u64), members))
    }

    fn splat(&mut self, ty: Type) -> Parsed<Value> {
        let span = self.bump();
        self.require(ty.is_vector(), "a vector type for `splat`", ty, span)?;
        self.expect(b'(')?;
        let lane = self.member(ty.lane())?;
        self.expect(b')')?;
        Ok(self.pool.splat(ty, lane))
    }

    /// A typed constant that must have the type `needed`.
    fn member(&mut self, needed: Type) -> Parsed<Value> {
        let start = self.token.span;
        let ty = self.value_type()?;
        self.require_same(needed, ty, self.since(start))?;
        self.constant(ty)
    }

    /// Takes a member that is spelled exactly so.
    fn eat_member(&mut self, spelling: &str) -> bool {
        let after = self.source().as_bytes().get(self.token.span.start as usize + spelling.len());
        matches!(after, Some(b',' | b'>' | b']')) && self.eat_spelling(spelling)
    }

    fn aggregate(&mut self, ty: Type) -> Parsed<Value> {
        let start = self.token.span;
        let (opening, closing): (&[u8], &[u8]) = match self.pool.compound(ty) {
            None if ty.is_vector() => (b"<", b">"),
            Some(Compound::Array { .. }) => (b"[", b"]"),
            Some(Compound::Struct { packed: false, .. }) => (b"{", b"}"),
            Some(Compound::Struct { packed: true, .. }) => (b"<{", b"}>"),
            _ => return Err(self.unexpected(&format!("a value of type `{}`", self.pool.show(ty)))),
        };
        opening.iter().try_for_each(|&punct| self.expect(punct))?;
        let count = self.pool.member_count(ty).unwrap_or(0);
        let wrong_count =
            |parser: &Self, span| Stop::new(span, format!("`{}` has {count} members", parser.pool.show(ty)));
        let mut members = Vec::with_capacity(count.min(16) as usize);
        // The last member's type and spelling, since LLVM before 20 writes a splat in full.
        let mut last = None;
        self.list(closing[0], |parser| {
            let index = members.len() as u64;
            let needed = parser.pool.member(ty, index).filter(|_| index < count);
            let needed = needed.ok_or_else(|| wrong_count(parser, parser.token.span))?;
            match last {
                Some((ty, spelling, member)) if ty == needed && parser.eat_member(spelling) => members.push(member),
                _ => {
                    let (start, member) = (parser.token.span, parser.member(needed)?);
                    last = Some((needed, parser.slice(parser.since(start)), member));
                    members.push(member);
                }
            }
            Ok(())
        })?;
        closing[1..].iter().try_for_each(|&punct| self.expect(punct))?;
        if members.len() as u64 != count {
            return Err(wrong_count(self, self.since(start)));
        }
        Ok(self.pool.aggregate(ty, members))
    }

    /// A constant expression, which tells its own type.
    pub fn expression(&mut self) -> Parsed<Value> {
        let (word, start) = (self.word(), self.token.span);
        if word == "blockaddress" {
            return Err(Stop::new(start, "SPIR-V cannot take the address of a block"));
        }
        if let Some(op) = cast_op(word) {
            return self.cast_expression(op);
        }
        let binary = BinaryOp::from_keyword(word).map(Op::Binary);
        if binary.is_none()
            && !matches!(
                word,
                "getelementptr" | "icmp" | "fcmp" | "select" | "extractelement" | "insertelement" | "shufflevector"
            )
        {
            return Err(self.unexpected("a value"));
        }
        self.bump();
        self.flags()?;
        let comparison = if word.ends_with("cmp") { Some(self.comparison(word)?) } else { None };
        self.expect(b'(')?;
        if word == "getelementptr" {
            return self.gep_expression(start);
        }
        let mut operands = Vec::new();
        self.list(b')', |parser| parser.typed_constant().map(|operand| operands.push(operand)))?;
        let span = self.since(start);
        let types: Vec<Type> = operands.iter().map(|operand| operand.0).collect();
        let (op, ty) = match (binary.or(comparison), word, &types[..]) {
            (Some(op), _, &[left, right]) if left == right => (op, self.binary_type(op, left, span)?),
            (_, "select", &[condition, a, b])
                if a == b && (condition == Type::BOOL || condition == a.with_lane(Type::BOOL)) =>
            {
                (Op::Select, a)
            }
            (_, "extractelement", &[Type::Vector(lane, _), Type::Int(_)]) => (Op::ExtractElement, lane.into()),
            (_, "insertelement", &[vector @ Type::Vector(..), lane, Type::Int(_)]) if vector.lane() == lane => {
                (Op::InsertElement, vector)
            }
            (_, "shufflevector", &[a @ Type::Vector(lane, _), b, _]) if a == b => {
                (Op::Shuffle, Type::Vector(lane, self.check_mask(operands[2].1, a, span)?))
            }
            _ => return Err(Stop::new(span, format!("these are not the operands of `{word}`"))),
        };
        Ok(self.pool.constant(ty, ConstantKind::Expr(op, operands.iter().map(|operand| operand.1).collect())))
    }

    /// Checks the mask of a shuffle of two `input` vectors, and gives its length.
    pub fn check_mask(&self, mask: Value, input: Type, span: Span) -> Parsed<u16> {
        let ty = self.pool.constant_type(mask);
        let picks_a_lane = |lane| match self.pool.constant_member(mask, u64::from(lane)) {
            Some(Value::Int(32, picked)) => picked < 2 * u64::from(input.lanes()),
            other => other.is_some_and(Value::is_undef),
        };
        match ty.is_vector() && (0..ty.lanes()).all(picks_a_lane) {
            true => Ok(ty.lanes()),
            false => Err(Stop::new(span, "a shuffle mask must be a constant vector of `i32` lane numbers")),
        }
    }

    fn cast_expression(&mut self, op: CastOp) -> Parsed<Value> {
        let start = self.bump();
        self.flags()?;
        self.expect(b'(')?;
        let (from, value) = self.typed_constant()?;
        self.expect_word("to")?;
        let to = self.value_type()?;
        self.expect(b')')?;
        self.check_cast(op, from, to, self.since(start))?;
        Ok(if from == to { value } else { self.pool.constant(to, ConstantKind::Expr(Op::Cast(op), [value].into())) })
    }

    fn gep_expression(&mut self, start: Span) -> Parsed<Value> {
        let (source, base) = self.accessed_and_pointer_types()?;
        let mut operands = vec![(base, self.constant(base)?)];
        while self.eat(b',') {
            self.eat_word("inrange");
            operands.push(self.typed_constant()?);
        }
        self.expect(b')')?;
        let ty = self.gep_type(source, &mut operands, self.since(start))?;
        Ok(self
            .pool
            .constant(ty, ConstantKind::Expr(Op::Gep(source), operands.iter().map(|operand| operand.1).collect())))
    }

    /// The `T, ptr` that starts a `load` or `getelementptr`, or the `T*` that did before LLVM 3.7.
    pub fn accessed_and_pointer_types(&mut self) -> Parsed<(Type, Type)> {
        let start = self.token.span;
        let first = self.sized_type()?;
        let (accessed, pointer) = match self.eat(b',') {
            true => (first, self.declared_type()?),
            false => (self.pointee(first, self.since(start))?, first),
        };
        Ok((self.pool.erase(accessed), self.pool.erase(pointer)))
    }
}
