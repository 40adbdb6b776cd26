//! A function's body: blocks, local names, and recovery from errors.

mod calls;
mod debug_records;
mod instructions;
mod locals;
mod memory;
mod terminators;
mod verify;

use rustc_hash::{FxBuildHasher, FxHashMap};
use spvd_ir::{
    Args, BlockId, ConstantKind, Flags, Function, Inst, InstId, Metadata, Note, Op, Origin, Pool, RecordOperand,
    Symbol, Type, Value,
};

pub(crate) use self::debug_records::RecordSite;
use self::{calls::Callee, debug_records::RecordKind, locals::Locals};
use crate::{
    Error, File, Span,
    error::{Parsed, Stop, quote},
    header::Purpose,
    lexer::Kind,
    parser::Parser,
};

/// Reading a function stops after this many errors.
const MAX_ERRORS: usize = 20;

/// Where an instruction stands. [`Origin::index`] counts these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Site {
    pub span: Span,
    /// The operand of its `!dbg`.
    pub location: Option<Span>,
}

/// Reads and checks a function definition.
pub fn read_body(file: &dyn File, symbol: Symbol) -> Result<Function, Vec<Error>> {
    let mut body = Body::new(file, symbol);
    body.read()?;
    // The arena was sized by lines, of which debug records and comments may be most.
    if body.function.insts.capacity() > 2 * body.function.insts.len() {
        body.function.insts.shrink_to_fit();
    }
    verify::verify(body.function, &body.sites)
}

/// Reads a function again for the places of its instructions, which [`read_body`] leaves out.
pub fn read_sites(file: &dyn File, symbol: Symbol) -> Vec<Site> {
    let mut body = Body::new(file, symbol);
    _ = body.read();
    body.sites
}

/// As [`read_body`], with an [`Op::DebugValue`] for each debug record. Their operands come apart.
pub fn read_body_with_records(file: &dyn File, symbol: Symbol) -> Result<(Function, Vec<RecordOperand>), Vec<Error>> {
    let mut body = Body { records: Some(Vec::new()), ..Body::new(file, symbol) };
    body.read()?;
    let operands = body.records.iter().flatten().map(|record| record.operand).collect();
    Ok((verify::verify(body.function, &body.sites)?, operands))
}

/// As [`read_sites`], and the places of the debug records too.
pub(crate) fn read_debug_sites(file: &dyn File, symbol: Symbol) -> (Vec<Site>, Vec<RecordSite>) {
    let mut body = Body { records: Some(Vec::new()), ..Body::new(file, symbol) };
    match body.read() {
        Ok(()) => (body.sites, body.records.unwrap_or_default()),
        Err(_) => (read_sites(file, symbol), Vec::new()),
    }
}

struct Body<'a> {
    parser: Parser<'a>,
    symbol: Symbol,
    function: Function,
    locals: Locals<'a>,
    /// The block being filled; none after a terminator.
    block: Option<BlockId>,
    sites: Vec<Site>,
    /// Constant expressions, as instructions for the top of the entry block.
    prologue: Vec<InstId>,
    expanded: FxHashMap<Value, Value>,
    callees: FxHashMap<&'a [u8], Callee<'a>>,
    /// The notes of the instruction being read.
    notes: Vec<Note>,
    /// None if debug records are skipped.
    records: Option<Vec<RecordSite>>,
}

impl<'a> Body<'a> {
    fn new(file: &'a dyn File, symbol: Symbol) -> Self {
        let text = file.text(symbol);
        // Front ends write one instruction a line, and growing the arena would copy and double it.
        let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count().min(text.len() / 16);
        // A label takes a line, and a blank one before it.
        let labels = memchr::memchr_iter(b':', text.as_bytes()).count().min(lines / 4);
        let expected = lines + 2 - 2 * labels;
        Self {
            parser: Parser::new(file, text),
            symbol,
            function: Function {
                params: Vec::new(),
                result: Type::Void,
                insts: Vec::with_capacity(expected),
                blocks: Vec::with_capacity(labels + 1),
            },
            locals: Locals::new(lines),
            block: None,
            sites: Vec::with_capacity(expected),
            prologue: Vec::new(),
            expanded: FxHashMap::default(),
            callees: FxHashMap::with_capacity_and_hasher(14, FxBuildHasher),
            notes: Vec::new(),
            records: None,
        }
    }

    fn read(&mut self) -> Result<(), Vec<Error>> {
        self.header()?;
        let mut stops = Vec::new();
        while !self.parser.at(b'}') && self.parser.token.kind != Kind::End && stops.len() < MAX_ERRORS {
            let start = self.parser.token.span;
            if let Err(stop) = self.statement(stops.is_empty()) {
                stops.push(stop);
                self.recover(start);
            }
        }
        if stops.is_empty() {
            stops.extend(self.close().err());
            let undefined = |span| Stop::new(span, format!("{} is not defined", quote(self.parser.slice(span))));
            stops.extend(self.locals.undefined().map(undefined).take(MAX_ERRORS));
        }
        if !stops.is_empty() {
            return Err(stops.into_iter().flat_map(Vec::from).collect());
        }
        self.function[BlockId::ENTRY].insts.splice(0..0, self.prologue.drain(..));
        Ok(())
    }

    fn header(&mut self) -> Parsed<()> {
        let mut params = Vec::new();
        let header = self.parser.function_header(Purpose::Body, |ty, name| params.push((ty, name)));
        let header = header.map_err(|_| Stop::REPORTED_ELSEWHERE)?;
        self.function.result =
            header.function().map_or(Type::Void, |function| self.parser.pool.erase(function.result.ty));
        for ((ty, name), index) in params.into_iter().zip(0..) {
            self.function.params.push(ty);
            self.define_param(name, index)?;
        }
        self.parser.expect(b'{')
    }

    fn close(&mut self) -> Parsed<()> {
        if self.block.is_some() || self.function.blocks.is_empty() {
            return Err(self.missing_terminator());
        }
        self.parser.expect(b'}')?;
        self.parser.expect_end()
    }

    fn missing_terminator(&self) -> Stop {
        self.parser.unexpected("a terminator such as `br` or `ret` to end the block")
    }

    /// Moves to the next line that could start a statement.
    fn recover(&mut self, failed: Span) {
        loop {
            let parser = &mut self.parser;
            let resumes = match parser.token.kind {
                Kind::End => return,
                Kind::Label | Kind::Punct(b'}') => true,
                Kind::Local => parser.peek().kind == Kind::Punct(b'='),
                _ => instructions::is_opcode(parser.word()),
            };
            if resumes && parser.token.span != failed && parser.starts_line() {
                return;
            }
            parser.bump();
        }
    }

    /// A label, an instruction or a debug record. After an error, a terminator may only seem to be missing.
    fn statement(&mut self, sound_so_far: bool) -> Parsed<()> {
        match self.parser.token.kind {
            Kind::Label if self.block.is_some() && sound_so_far => Err(self.missing_terminator()),
            Kind::Label => {
                let label = self.parser.bump();
                self.start_block(Some(label))
            }
            Kind::Hash if let Some(kind) = self.parser.text().strip_prefix("#dbg_") => {
                self.parser.bump();
                self.debug_record(RecordKind::of(kind))
            }
            Kind::Word if self.parser.at_word("uselistorder") => {
                while !self.parser.at(b'{') && self.parser.token.kind != Kind::End {
                    self.parser.skip()?;
                }
                self.parser.skip()
            }
            _ => self.assignment(),
        }
    }

    fn assignment(&mut self) -> Parsed<()> {
        if self.block.is_none() {
            self.start_block(None)?;
        }
        let start = self.parser.token.span;
        let name = (self.parser.token.kind == Kind::Local).then(|| self.parser.bump());
        self.notes.clear();
        let read = name.map_or(Ok(()), |_| self.parser.expect(b'=')).and_then(|()| self.instruction());
        let inst = read.inspect_err(|_| self.define_broken(name))?;
        let Some(inst) = inst else { return self.locate_debug_intrinsic() };
        let mut site = Site { span: self.parser.since(start), location: None };
        if self.parser.at(b',') {
            site.location = self.attachments(Some(inst)).inspect_err(|_| self.define_broken(name))?;
        }
        if !self.notes.is_empty() {
            self.function[inst].notes = self.parser.pool.intern_notes(std::mem::take(&mut self.notes));
        }
        self.sites.push(site);
        let ends_block = terminators::ends_block(self.parser.pool, &self.function[inst]);
        let inst = self.define_inst(name, inst)?;
        self.place(inst);
        if ends_block {
            self.block = None;
        }
        Ok(())
    }

    /// Reads `, !kind !N`, as often as it comes, and gives the operand of `!dbg`.
    fn attachments(&mut self, inst: Option<InstId>) -> Parsed<Option<Span>> {
        let (parser, mut location) = (&mut self.parser, None);
        while parser.eat(b',') {
            let kind = parser.text();
            if !parser.eat_kind(Kind::Metadata) {
                return Err(parser.unexpected("a metadata attachment"));
            }
            let start = parser.token.span;
            let kept = match kind {
                "!spirv.Decorations" | "!hlsl.controlflow.hint" => Some(parser.metadata()?),
                "!llvm.loop" => loop_hints(parser.pool, &parser.metadata()?),
                _ => parser.skip_metadata().map(|()| None)?,
            };
            self.notes.extend(kept.map(|node| Note::Metadata(parser.pool.name(&kind[1..]), node)));
            match kind {
                "!dbg" => location = Some(parser.since(start)),
                "!nontemporal" if let Some(inst) = inst => self.function[inst].flags |= Flags::NONTEMPORAL,
                _ => {}
            }
        }
        Ok(location)
    }

    /// Adds an instruction to the arena, but to no block.
    #[inline]
    fn inst<const N: usize>(&mut self, op: Op, ty: Type, args: [Value; N]) -> InstId {
        self.inst_of(op, ty, Args::from_slice(&args))
    }

    #[inline]
    fn inst_of(&mut self, op: Op, ty: Type, args: Args) -> InstId {
        let origin = Origin { function: self.symbol, index: self.sites.len() as u32, inlined_at: None };
        self.function.add_inst(Inst { op, ty, args, flags: Flags::empty(), notes: None, origin })
    }

    fn place(&mut self, id: InstId) {
        if let Some(block) = self.block {
            self.function[block].insts.push(id);
        }
    }

    /// Adds one of several instructions that a single source instruction becomes.
    fn push<const N: usize>(&mut self, op: Op, ty: Type, args: [Value; N]) -> Value {
        let id = self.inst(op, ty, args);
        self.place(id);
        Value::Inst(id)
    }

    fn typed_value(&mut self) -> Parsed<(Type, Value)> {
        let ty = self.parser.value_type()?;
        Ok((ty, self.value(ty)?))
    }

    /// A typed value whose type must pass `test`.
    fn operand(&mut self, needed: &str, test: impl FnOnce(Type) -> bool) -> Parsed<(Type, Value)> {
        let start = self.parser.token.span;
        let ty = self.parser.value_type()?;
        self.parser.require(test(ty), needed, ty, self.parser.since(start))?;
        Ok((ty, self.value(ty)?))
    }

    /// A typed value whose type must be `needed`.
    fn operand_of(&mut self, needed: Type) -> Parsed<Value> {
        let start = self.parser.token.span;
        let ty = self.parser.value_type()?;
        self.parser.require_same(needed, ty, self.parser.since(start))?;
        self.value(ty)
    }

    #[inline]
    fn value(&mut self, ty: Type) -> Parsed<Value> {
        if self.parser.token.kind == Kind::Local && !matches!(ty, Type::Label | Type::Void) {
            self.local(ty)
        } else {
            self.constant(ty)
        }
    }

    fn constant(&mut self, ty: Type) -> Parsed<Value> {
        self.parser.require(self.parser.token.kind != Kind::Local, "a value", ty, self.parser.token.span)?;
        let constant = self.parser.constant(ty)?;
        Ok(if let Value::Const(_) = constant { self.expand(constant) } else { constant })
    }

    /// Turns constant expressions, and aggregates that hold addresses, into instructions.
    fn expand(&mut self, constant: Value) -> Value {
        let pool = self.parser.pool;
        let (op, operands) = match pool.constant_kind(constant) {
            Some(ConstantKind::Expr(op, operands)) => (*op, operands),
            Some(ConstantKind::Aggregate(members)) if members.iter().any(|&member| is_computed(pool, member)) => {
                (Op::Construct, members)
            }
            _ => return constant,
        };
        if let Some(&known) = self.expanded.get(&constant) {
            return known;
        }
        let args: Args = operands.iter().map(|&operand| self.expand(operand)).collect();
        let id = self.inst_of(op, pool.constant_type(constant), args);
        self.prologue.push(id);
        self.expanded.insert(constant, Value::Inst(id));
        Value::Inst(id)
    }
}

/// Whether a constant is or holds an address or an expression.
fn is_computed(pool: &Pool, constant: Value) -> bool {
    match pool.constant_kind(constant) {
        Some(ConstantKind::Aggregate(members)) => members.iter().any(|&member| is_computed(pool, member)),
        Some(ConstantKind::Expr(..) | ConstantKind::Literal { .. }) => true,
        Some(ConstantKind::WideInt(_)) => false,
        None => matches!(constant, Value::Global(..)),
    }
}

/// An `!llvm.loop` node without its self-reference, locations and `mustprogress`, if anything is left.
fn loop_hints(pool: &Pool, node: &Metadata) -> Option<Metadata> {
    let is_hint = |hint: &&Metadata| {
        hint.operands().first().and_then(Metadata::as_text).is_some_and(|name| pool[name] != *"llvm.loop.mustprogress")
    };
    let hints: Vec<Metadata> = node.operands().iter().filter(is_hint).cloned().collect();
    (!hints.is_empty()).then(|| Metadata::Node(hints.into()))
}
