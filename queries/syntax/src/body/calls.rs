//! Calls, with their attributes and operand bundles.

use spvd_ir::{Args, Compound, Header, InstId, Intrinsic, Note, Op, Param, Pointee, Symbol, Type, Value};

use super::{Body, debug_records::RecordKind, instructions::is_opcode};
use crate::{
    Namespace,
    error::{Parsed, quote},
    lexer::Kind,
    types::is_type_word,
};

/// Keywords that follow a call's arguments even across a line break. Any other word there must stand
/// on the call's line, or a misspelt instruction could pass for an attribute and vanish.
const CALL_ATTRIBUTES: [&str; 8] =
    ["nounwind", "readnone", "readonly", "convergent", "noreturn", "nobuiltin", "builtin", "memory"];

#[derive(Clone, Copy)]
pub(super) enum Callee<'a> {
    /// With its header, unless that has errors.
    Function(Symbol, Option<&'a Header>),
    Intrinsic(Op),
    /// One that is declared, so that it can be imported.
    UnknownIntrinsic(Op, Symbol, &'a Header),
    Indirect(Value),
    DebugIntrinsic(RecordKind),
    Unsupported(&'static str),
}

impl<'a> Body<'a> {
    /// What follows `call` and its flags.
    pub(super) fn call(&mut self) -> Parsed<Option<InstId>> {
        let start = self.parser.token.span;
        let mut element = self.parser.param_attributes(Type::Void)?.pointee;
        let result = self.call_result()?;
        // Only a host's pointers to functions are followed, and those have no address space.
        let callee = match self.parser.token.kind {
            Kind::Local if !self.parser.slice(self.parser.since(start)).contains("addrspace") => {
                Callee::Indirect(self.value(Type::Ptr(0))?)
            }
            _ => self.callee()?,
        };
        let mut args = Args::new();
        if let Callee::DebugIntrinsic(kind) = callee {
            self.debug_record(kind)?;
        } else {
            element = element.or(self.arguments(&mut args, matches!(callee, Callee::Intrinsic(_)))?);
        }
        self.call_attributes()?;
        if self.parser.eat(b'[') {
            self.bundles()?;
        }
        Ok(match callee {
            Callee::DebugIntrinsic(_) => None,
            Callee::UnknownIntrinsic(op, symbol, header) => {
                self.notes.extend(self.fits(header, result, &args).then_some(Note::Callee(symbol)));
                Some(self.inst_of(op, result, args))
            }
            Callee::Intrinsic(op @ Op::Intrinsic(Intrinsic::StructuredGep | Intrinsic::StructuredAlloca)) => {
                let (op, args) =
                    element.and_then(|element| self.structured(op, element, result, &args)).unwrap_or((op, args));
                Some(self.inst_of(op, result, args))
            }
            Callee::Intrinsic(op) => {
                self.take_alignment_argument(op, &mut args);
                Some(self.inst_of(op, result, args))
            }
            Callee::Function(symbol, header) => Some(self.direct_call((symbol, header), result, args)),
            Callee::Indirect(pointer) => {
                args.insert(0, pointer);
                Some(self.inst_of(Op::Intrinsic(Intrinsic::CallIndirect), result, args))
            }
            Callee::Unsupported(what) => Some(self.unsupported(what, result, Args::new())),
        })
    }

    /// The `alloca` or `getelementptr` that a well-formed `llvm.structured.*` comes to, since every type has a layout.
    fn structured(&self, op: Op, element: Type, result: Type, args: &[Value]) -> Option<(Op, Args)> {
        let pool = self.parser.pool;
        let is_sized = element.scalar().is_some() || pool.is_aggregate(element) || pool.target(element).is_some();
        (is_sized && matches!(result, Type::Ptr(_))).then_some(())?;
        let Some((&base, indices)) = args.split_first() else {
            return (op == Op::Intrinsic(Intrinsic::StructuredAlloca))
                .then(|| (Op::Alloca(element, 0), Args::from_iter([Value::i32(1)])));
        };
        let member = |ty: Type, index: &Value| match (pool.compound(ty), self.function.type_of(pool, *index)) {
            (Some(Compound::Struct { .. }), _) => pool.member(ty, index.as_unsigned()?),
            (_, Type::Int(_)) => pool.member(ty, 0),
            _ => None,
        };
        indices.iter().try_fold(element, member).filter(|_| self.function.type_of(pool, base) == result)?;
        Some((Op::Gep(element), [base, Value::i32(0)].into_iter().chain(indices.iter().copied()).collect()))
    }

    /// Before LLVM 7, the memory intrinsics had an argument for what is now an attribute of their pointers.
    fn take_alignment_argument(&mut self, op: Op, args: &mut Args) {
        if let [_, _, _, Value::Int(32, align), _] = args[..]
            && matches!(op, Op::Intrinsic(Intrinsic::Memcpy | Intrinsic::Memmove | Intrinsic::Memset))
        {
            args.remove(3);
            let align = if align.is_power_of_two() { align as u32 } else { 1 };
            self.notes.extend([0, 1].map(|arg| Note::ArgAlign { arg, align }));
        }
    }

    /// The result type, which may be given alone, in the callee's type, or in a pointer to that.
    fn call_result(&mut self) -> Parsed<Type> {
        let (mut ty, pool) = (self.parser.declared_type()?, self.parser.pool);
        if let Some(&Compound::TypedPtr { pointee: Pointee::Type(pointee), .. }) = pool.compound(ty)
            && let Some(Compound::Function { .. }) = pool.compound(pointee)
        {
            ty = pointee;
        }
        Ok(if let Some(Compound::Function { result, .. }) = pool.compound(ty) { *result } else { pool.erase(ty) })
    }

    /// Most calls are of a function that the body has called before.
    fn callee(&mut self) -> Parsed<Callee<'a>> {
        if self.parser.token.kind != Kind::Global {
            return self.new_callee();
        }
        let spelling = self.parser.bytes();
        if let Some(&known) = self.callees.get(spelling) {
            self.parser.bump();
            return Ok(known);
        }
        self.new_callee().inspect(|&callee| _ = self.callees.insert(spelling, callee))
    }

    fn new_callee(&mut self) -> Parsed<Callee<'a>> {
        let parser = &mut self.parser;
        if parser.token.kind == Kind::Global
            && let Some(name) = parser.name().strip_prefix("llvm.")
        {
            // As in LLVM 20 and later, an intrinsic needs no declaration.
            parser.bump();
            if let Some(kind) = name.strip_prefix("dbg.") {
                return Ok(Callee::DebugIntrinsic(RecordKind::of(kind)));
            }
            let (op, file) = (Op::of_intrinsic(parser.pool, name), parser.file);
            if let Op::UnknownIntrinsic(_) = op
                && let Some(symbol) = file.find(Namespace::Global, &format!("llvm.{name}"))
                && let Some((header, _)) = file.global(symbol)
            {
                return Ok(Callee::UnknownIntrinsic(op, symbol, header));
            }
            return Ok(Callee::Intrinsic(op));
        }
        if parser.token.kind == Kind::Global
            && let Some(op) = Op::of_operation(parser.pool, &parser.name())
        {
            parser.bump();
            return Ok(Callee::Intrinsic(op));
        }
        if parser.eat_word("asm") {
            while matches!(parser.token.kind, Kind::Word | Kind::String | Kind::Punct(b',')) {
                parser.bump();
            }
            return Ok(Callee::Unsupported("inline assembly"));
        }
        let address = match parser.token.kind {
            Kind::Global => parser.global()?,
            Kind::Word if parser.peek().kind == Kind::Punct(b'(') && is_opcode(parser.word()) => parser.expression()?,
            Kind::Local | Kind::Word => parser.skip().map(|()| Value::Undef(Type::Ptr(0)))?,
            _ => return Err(parser.unexpected("a function")),
        };
        Ok(if let Value::Global(symbol, _) = address {
            Callee::Function(symbol, parser.file.global(symbol).map(|(header, _)| header))
        } else {
            Callee::Unsupported("an indirect call")
        })
    }

    /// Whether a call has the types of its callee.
    fn fits(&self, header: &Header, result: Type, args: &[Value]) -> bool {
        let pool = self.parser.pool;
        header.function().is_some_and(|function| {
            let (given, declared) = (args.len(), function.params.len());
            pool.erase(function.result.ty) == result
                && (given == declared || function.variadic && given > declared)
                && function
                    .params
                    .iter()
                    .zip(args)
                    .all(|(param, &arg)| pool.erase(param.ty) == self.function.type_of(pool, arg))
        })
    }

    fn direct_call(&mut self, (callee, header): (Symbol, Option<&Header>), result: Type, args: Args) -> InstId {
        if header.is_some_and(|header| self.fits(header, result, &args)) {
            return self.inst_of(Op::Call(callee), result, args);
        }
        // LLVM accepts such a call, and leaves it undefined.
        let name = quote(&format!("@{}", header.map_or("", |header| &header.name)));
        self.unsupported(&format!("a call that does not match the type of {name}"), result, Args::new())
    }

    /// Gives the first `elementtype` among them, or the like.
    fn arguments(&mut self, args: &mut Args, keep_alignments: bool) -> Parsed<Option<Type>> {
        self.parser.expect(b'(')?;
        let mut element = None;
        let mut more = !self.parser.at(b')');
        while more && !self.parser.eat_word("...") {
            let ty = self.parser.value_type()?;
            let Param { align, pointee, .. } =
                if ty == Type::Metadata { Param::of(ty) } else { self.parser.param_attributes(ty)? };
            element = element.or(pointee);
            if keep_alignments && align != 0 {
                self.notes.push(Note::ArgAlign { arg: args.len() as u32, align });
            }
            self.parser.require(ty != Type::Label && ty != Type::Void, "a value", ty, self.parser.token.span)?;
            args.push(if ty == Type::Metadata { self.metadata_argument()? } else { self.value(ty)? });
            more = self.parser.eat(b',');
        }
        self.parser.expect(b')').map(|()| element)
    }

    fn metadata_argument(&mut self) -> Parsed<Value> {
        if self.parser.at(b'!') && self.parser.peek().kind == Kind::String {
            self.parser.bump();
            return Ok(Value::Text(self.parser.pool.name(&self.parser.string()?)));
        }
        match self.parser.token.kind {
            Kind::Metadata | Kind::Punct(b'!') => self.parser.skip_metadata()?,
            _ => _ = self.typed_value()?,
        }
        Ok(Value::Undef(Type::Metadata))
    }

    fn call_attributes(&mut self) -> Parsed<()> {
        let parser = &mut self.parser;
        loop {
            let word = parser.word();
            match parser.token.kind {
                Kind::Hash if !parser.bytes().starts_with(b"#dbg_") => _ = parser.bump(),
                Kind::String => _ = parser.function_attribute()?,
                Kind::Word if is_opcode(word) || is_type_word(word) || matches!(word, "to" | "uselistorder") => {
                    return Ok(());
                }
                Kind::Word if CALL_ATTRIBUTES.contains(&word) || !parser.starts_line() => parser.skip_word()?,
                _ => return Ok(()),
            }
        }
    }

    /// `"tag"(operands), ...]`. Only convergence control has a meaning in SPIR-V.
    fn bundles(&mut self) -> Parsed<()> {
        loop {
            let tag = self.parser.string()?;
            let mut operands = Args::new();
            self.arguments(&mut operands, false)?;
            if let ("convergencectrl", [token @ Value::Inst(_)]) = (&*tag, &operands[..]) {
                self.push(Op::Converge, Type::Void, [*token]);
            }
            if !self.parser.eat(b',') {
                return self.parser.expect(b']');
            }
        }
    }

    /// `invoke` or `callbr`.
    pub(super) fn branching_call(&mut self, opcode: &str) -> Parsed<InstId> {
        let ty = self.call()?.map_or(Type::Void, |call| self.function[call].ty);
        self.parser.expect_word("to")?;
        let mut targets = Args::from_iter([self.label()?]);
        if opcode == "callbr" {
            self.labels(&mut targets)?;
            return Ok(self.unsupported("inline assembly (`callbr`)", ty, targets));
        }
        self.parser.expect_word("unwind")?;
        targets.push(self.label()?);
        Ok(self.unsupported("exception handling (`invoke`)", ty, targets))
    }

    pub(super) fn va_arg(&mut self) -> Parsed<InstId> {
        let ty = self.parser.value_type()?;
        let list = self.value(ty)?;
        self.parser.expect(b',')?;
        let ty = self.parser.value_type()?;
        Ok(self.inst_of(Op::Intrinsic(Intrinsic::VaArg), ty, Args::from_iter([list])))
    }
}
