//! The headers of functions, variables and aliases, and variables' initializers.

use spvd_ir::{
    CastOp, ConstantKind, FunctionHeader, Header, HeaderKind, Linkage, Op, Param, Symbol, Type, Value, VariableHeader,
    interface,
};

use crate::{
    Error, File, Span,
    attributes::AttributeParts,
    constants::is_value_word,
    error::{Parsed, Stop},
    lexer::Kind,
    parser::{Globals, Parser},
    types::is_type_word,
};

const LINKAGES: [(&str, Linkage); 12] = [
    ("private", Linkage::Internal),
    ("internal", Linkage::Internal),
    ("linker_private", Linkage::Internal),
    ("external", Linkage::External),
    ("weak", Linkage::Weak),
    ("weak_odr", Linkage::Weak),
    ("common", Linkage::Weak),
    ("extern_weak", Linkage::Weak),
    ("linkonce", Linkage::LinkOnce),
    ("linkonce_odr", Linkage::LinkOnce),
    ("available_externally", Linkage::AvailableExternally),
    ("appending", Linkage::Appending),
];

/// The other words that may precede `global`. An unknown one may be a misspelt linkage or address space.
const VARIABLE_KEYWORDS: [&str; 13] = [
    "dso_local",
    "dso_preemptable",
    "default",
    "protected",
    "dllimport",
    "dllexport",
    "thread_local",
    "unnamed_addr",
    "local_unnamed_addr",
    "externally_initialized",
    "linker_private_weak",
    "linker_private_weak_def_auto",
    "linkonce_odr_auto_hide",
];

/// Attachments that cannot change the output.
const IGNORED_ATTACHMENTS: [&str; 4] = ["!dbg", "!prof", "!type", "!srcloc"];

/// Why a header is being read.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    Header,
    /// Only to reach the body. The header has been checked, so the nodes that it refers to are not read again.
    Body,
}

/// Reads a function, variable or alias, apart from its body, initializer or target.
pub fn read_header(file: &dyn File, symbol: Symbol) -> Result<Header, Vec<Error>> {
    Ok(Parser::new(file, file.text(symbol)).header()?)
}

/// Reads the initializer of a variable that has one.
pub fn read_initializer(file: &dyn File, symbol: Symbol) -> Result<Value, Vec<Error>> {
    Ok(Parser::new(file, file.text(symbol)).initializer()?)
}

/// Reads what a mention of this global stands for: its address, an alias's target, or a literal.
pub fn read_address(file: &dyn File, symbol: Symbol, header: &Header) -> Result<Value, Vec<Error>> {
    if header.function().is_some() {
        return Ok(Value::Global(symbol, header.space));
    }
    let mut parser = Parser::new(file, file.text(symbol));
    parser.globals = Globals::ReadInPlace;
    Ok(match parser.address(symbol)? {
        // A language with no address spaces leaves the variable's to its description.
        Value::Global(_, 0) if header.description().is_some() => {
            let placed = [Value::Global(symbol, header.space)].into();
            file.pool().constant(Type::Ptr(0), ConstantKind::Expr(Op::Cast(CastOp::AddrSpace), placed))
        }
        address => address,
    })
}

/// Reads the string of `target triple = "..."` or `target datalayout = "..."`, with its place.
pub fn read_string_item(file: &dyn File, symbol: Symbol) -> Result<(String, Span), Vec<Error>> {
    let mut parser = Parser::new(file, file.text(symbol));
    parser.bump();
    parser.bump();
    parser.expect(b'=')?;
    let span = parser.token.span;
    let text = parser.string()?.into_owned();
    parser.expect_end()?;
    Ok((text, span))
}

fn empty_header() -> Header {
    Header {
        name: "".into(),
        linkage: Linkage::External,
        is_odr: false,
        hidden: false,
        defined: true,
        space: 0,
        metadata: Vec::new(),
        attributes: Default::default(),
        kind: HeaderKind::Alias,
    }
}

impl Parser<'_> {
    pub fn header(&mut self) -> Parsed<Header> {
        if self.token.kind == Kind::Word {
            return self.function_header(Purpose::Header, |_, _| {});
        }
        let mut header = self.variable_start()?;
        if header.kind != HeaderKind::Alias {
            // The initializer is another query's business.
            while header.defined && !matches!(self.token.kind, Kind::End | Kind::Punct(b',') | Kind::Hash) {
                self.skip()?;
            }
            self.variable_end(&mut header)?;
        }
        Ok(header)
    }

    /// Takes a linkage or visibility keyword, if one is next.
    fn linkage(&mut self, header: &mut Header) -> bool {
        let word = self.word();
        match LINKAGES.iter().find(|row| row.0 == word) {
            Some(&(_, linkage)) => (header.linkage, header.is_odr) = (linkage, word.ends_with("_odr")),
            None if word == "hidden" => header.hidden = true,
            None => return false,
        }
        self.eat_kind(Kind::Word)
    }

    fn attachment(&mut self, header: &mut Header, purpose: Purpose) -> Parsed<()> {
        let (kind, _) = (self.text(), self.bump());
        if purpose == Purpose::Body && self.at_metadata_reference() {
            return self.skip();
        }
        if IGNORED_ATTACHMENTS.contains(&kind) {
            return self.skip_metadata();
        }
        let globals = std::mem::replace(&mut self.globals, Globals::Forbidden);
        let node = self.metadata();
        self.globals = globals;
        header.metadata.push((self.pool.name(&kind[1..]), node?));
        Ok(())
    }

    /// Adds an attribute or a group of them to `parts`.
    fn attribute(&mut self, parts: &mut AttributeParts) -> Parsed<()> {
        match self.token.kind {
            Kind::Hash => parts.groups.extend(self.attribute_group()?.cloned()),
            _ => parts.own.extend(self.function_attribute()?),
        }
        Ok(())
    }

    /// Reads up to the body's `{`, telling `param` each parameter's type and the place of its name.
    pub fn function_header(&mut self, purpose: Purpose, mut param: impl FnMut(Type, Option<Span>)) -> Parsed<Header> {
        let mut header = Header { defined: self.word() == "define", ..empty_header() };
        self.bump();
        while self.token.kind == Kind::Metadata {
            self.attachment(&mut header, purpose)?;
        }
        let mut kernel = false;
        let mut result = Param::of(Type::Void);
        while self.token.kind == Kind::Word && !is_type_word(self.text()) {
            match self.word() {
                "spir_kernel" | "cc76" => kernel = true,
                "cc" => kernel |= self.slice(self.peek().span) == "76",
                word if word.starts_with("spir") && word != "spir_func" => {
                    return Err(self.unexpected("`spir_kernel` or `spir_func`"));
                }
                _ => {}
            }
            if !self.linkage(&mut header) {
                self.param_attribute(&mut result)?;
            }
        }
        self.param_attributes(Type::Void)?;
        let start = self.token.span;
        result.ty = self.declared_type()?;
        if !matches!(result.ty, Type::Void | Type::Token) {
            self.require_sized(result.ty, self.since(start))?;
        }
        if self.token.kind != Kind::Global {
            return Err(self.unexpected("the function's name"));
        }
        header.name = self.name().into();
        self.bump();

        let (mut params, mut variadic) = (Vec::new(), false);
        self.expect(b'(')?;
        self.list(b')', |parser| {
            variadic = parser.eat_word("...");
            if !variadic {
                let ty = if header.defined { parser.sized_type()? } else { parser.declared_type()? };
                let mut read = parser.param_attributes(ty)?;
                let named = parser.token.kind == Kind::Local;
                // A number is no name: LLVM prints one or not, by its version.
                let has_name = named && kernel && !parser.bytes()[1..].iter().all(u8::is_ascii_digit);
                read.name = has_name.then(|| parser.pool.name(&parser.name()));
                param(parser.pool.erase(ty), named.then(|| parser.bump()));
                params.push(read);
            }
            Ok(())
        })?;
        header.kind = HeaderKind::Function(FunctionHeader { result, params, variadic, kernel, entry_point: None });
        self.function_end(&mut header, purpose)?;
        Ok(header)
    }

    fn function_end(&mut self, header: &mut Header, purpose: Purpose) -> Parsed<()> {
        let mut attributes = AttributeParts::default();
        loop {
            match (self.token.kind, self.word()) {
                (Kind::Punct(b'{'), _) if header.defined => break,
                (Kind::End, _) if !header.defined => break,
                (Kind::Metadata, _) => self.attachment(header, purpose)?,
                (_, "addrspace") => header.space = self.address_space()?,
                (_, "section") if let HeaderKind::Function(function) = &mut header.kind => {
                    self.bump();
                    let span = self.token.span;
                    let description = interface::EntryPoint::from_section(&self.string()?).transpose();
                    function.entry_point = description.map_err(|message| Stop::new(span, message))?.map(Into::into);
                }
                (_, "partition" | "gc") => self.skip().and_then(|()| self.skip())?,
                (_, "prefix" | "prologue" | "personality") => {
                    self.bump();
                    self.declared_type()?;
                    while self.token.kind == Kind::Word && self.peek().kind == Kind::Punct(b'(') {
                        self.bump();
                    }
                    self.eat_word("c");
                    self.skip()?;
                }
                (Kind::Hash | Kind::Word | Kind::String, _) => self.attribute(&mut attributes)?,
                _ => return Err(self.unexpected(if header.defined { "`{`" } else { "the next top-level item" })),
            }
        }
        header.attributes = attributes.join();
        Ok(())
    }

    /// Reads up to the initializer of a variable, or the target of an alias.
    fn variable_start(&mut self) -> Parsed<Header> {
        let mut header = Header { name: self.name().into(), ..empty_header() };
        self.bump();
        self.expect(b'=')?;
        let (mut unnamed_addr, mut thread_local, mut is_filled_outside) = (false, false, false);
        let constant = loop {
            let word = self.word();
            header.defined &= !matches!(word, "external" | "extern_weak");
            unnamed_addr |= word == "unnamed_addr";
            is_filled_outside |= word == "externally_initialized";
            thread_local |= word == "thread_local";
            match word {
                "global" | "constant" => break word == "constant",
                "alias" => {
                    self.bump();
                    while self.linkage(&mut header) {}
                    return Ok(header);
                }
                "ifunc" => return Err(Stop::new(self.token.span, "SPIR-V has no indirect functions")),
                "addrspace" => header.space = self.address_space()?,
                _ if self.linkage(&mut header) => {}
                _ if VARIABLE_KEYWORDS.contains(&word) => self.skip_word()?,
                _ => return Err(self.unexpected("`global` or `constant`")),
            }
        };
        self.bump();
        header.kind = HeaderKind::Variable(VariableHeader {
            ty: self.sized_type()?,
            constant,
            unnamed_addr: unnamed_addr && !is_filled_outside,
            thread_local,
            align: 0,
            description: None,
        });
        Ok(header)
    }

    fn variable_end(&mut self, header: &mut Header) -> Parsed<()> {
        while self.eat(b',') {
            match (self.token.kind, &mut header.kind) {
                (Kind::Metadata, _) => self.attachment(header, Purpose::Header)?,
                (Kind::Word, HeaderKind::Variable(variable)) if self.eat_word("align") => {
                    variable.align = self.alignment()?
                }
                (Kind::Word, HeaderKind::Variable(variable)) if self.eat_word("section") => {
                    let span = self.token.span;
                    let description = interface::Variable::from_section(&self.string()?).transpose();
                    variable.description = description.map_err(|message| Stop::new(span, message))?.map(Into::into);
                    if let (Some(description), 0) = (&variable.description, header.space) {
                        header.space = description.address_space();
                    }
                }
                (Kind::Word, _) => {
                    self.skip_word()?;
                    self.eat_kind(Kind::String);
                }
                _ => return Err(self.unexpected("`align`, `section` or metadata")),
            }
        }
        let mut attributes = AttributeParts::default();
        while matches!(self.token.kind, Kind::Hash | Kind::String) {
            self.attribute(&mut attributes)?;
        }
        header.attributes = attributes.join();
        self.expect_end()
    }

    fn initializer(&mut self) -> Parsed<Value> {
        let mut header = self.variable_start()?;
        self.initializer_and_end(&mut header)
    }

    fn initializer_and_end(&mut self, header: &mut Header) -> Parsed<Value> {
        let ty = header.variable().ok_or(Stop::REPORTED_ELSEWHERE)?.ty;
        let value = self.constant(self.pool.erase(ty))?;
        self.variable_end(header)?;
        Ok(value)
    }

    /// What a mention of `symbol`, whose text this is, stands for.
    pub fn address(&mut self, symbol: Symbol) -> Parsed<Value> {
        let mut header = if self.token.kind == Kind::Word { self.header()? } else { self.variable_start()? };
        match &header.kind {
            HeaderKind::Alias => return self.alias_target(),
            HeaderKind::Variable(VariableHeader { constant: true, unnamed_addr: true, .. })
                if header.linkage == Linkage::Internal =>
            {
                // Data that names other globals keeps its own name, since it might lead back to itself.
                let globals = std::mem::replace(&mut self.globals, Globals::Forbidden);
                let data = self.initializer_and_end(&mut header);
                self.globals = globals;
                if let (Ok(data), Some(variable), []) = (data, header.variable(), &header.metadata[..])
                    && variable.description.is_none()
                {
                    let literal = ConstantKind::Literal { data, align: variable.align };
                    return Ok(self.pool.constant(Type::Ptr(header.space), literal));
                }
            }
            _ => {}
        }
        Ok(Value::Global(symbol, header.space))
    }

    fn alias_target(&mut self) -> Parsed<Value> {
        if !is_value_word(self.word()) {
            let mut ty = self.value_type()?;
            let has_value_type = self.eat(b',');
            if !has_value_type || !is_value_word(self.word()) {
                if has_value_type {
                    ty = self.value_type()?;
                }
                return self.constant(ty);
            }
        }
        self.expression()
    }
}
