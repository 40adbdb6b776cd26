//! Types, opaque and typed pointers alike.

use spvd_ir::{Compound, FloatKind, MAX_INT_BITS, Pointee, Space, Symbol, Type};

use crate::{
    Error, File, Namespace, Span,
    error::{Parsed, Stop},
    lexer::{Kind, Token},
    parser::{MAX_NESTING, Parser},
};

const MAX_LANES: u64 = 4096;

/// Reads `%name = type ...`.
pub fn read_named_type(file: &dyn File, symbol: Symbol) -> Result<Type, Vec<Error>> {
    let mut parser = Parser::new(file, file.text(symbol));
    parser.enclosing.push(symbol);
    parser.defining_type = true;
    Ok(parser.type_definition()?)
}

#[inline]
fn usual_primitive(word: &[u8]) -> Option<Type> {
    match word {
        b"float" => Some(Type::F32),
        b"i32" => Some(Type::I32),
        b"i64" => Some(Type::I64),
        b"i1" => Some(Type::BOOL),
        b"void" => Some(Type::Void),
        _ => None,
    }
}

/// The type that `word` names by itself.
#[inline(always)]
fn primitive(word: &[u8]) -> Option<Type> {
    usual_primitive(word).or_else(|| rarer_primitive(word))
}

#[inline(never)]
fn rarer_primitive(word: &[u8]) -> Option<Type> {
    Some(match word {
        b"label" => Type::Label,
        b"token" => Type::Token,
        b"metadata" => Type::Metadata,
        b"x86_mmx" => Type::I64,
        [b'i', bits @ ..] => {
            Type::Int(str::from_utf8(bits).ok()?.parse().ok().filter(|bits| (1..=MAX_INT_BITS).contains(bits))?)
        }
        _ => Type::Float(FloatKind::KEYWORDS.iter().find(|row| row.0.as_bytes() == word)?.1),
    })
}

fn is_int_word(word: &str) -> bool {
    matches!(word.as_bytes(), [b'i', b'0'..=b'9', ..])
}

pub(crate) fn is_type_word(word: &str) -> bool {
    is_int_word(word) || matches!(word, "ptr" | "target") || primitive(word.as_bytes()).is_some()
}

impl Parser<'_> {
    /// The type of a value: a typed pointer is just a pointer.
    #[inline]
    pub fn value_type(&mut self) -> Parsed<Type> {
        self.declared_type().map(|ty| self.pool.erase(ty))
    }

    /// A type that memory can hold.
    pub fn sized_type(&mut self) -> Parsed<Type> {
        let start = self.token.span;
        let ty = self.declared_type()?;
        self.require_sized(ty, self.since(start))
    }

    pub fn require_sized(&self, ty: Type, span: Span) -> Parsed<Type> {
        let is_function = matches!(self.pool.compound(ty), Some(Compound::Function { .. }));
        if is_function || matches!(ty, Type::Void | Type::Label | Type::Token | Type::Metadata) {
            return Err(Stop::new(span, format!("`{}` has no size, so it cannot stand here", self.pool.show(ty))));
        }
        Ok(ty)
    }

    /// Whether the current word is one of the commonest types, and so no flag or attribute.
    #[inline]
    pub fn at_usual_type(&self) -> bool {
        usual_primitive(self.bytes()).is_some()
    }

    pub fn declared_type(&mut self) -> Parsed<Type> {
        let Token { kind, span: start } = self.token;
        let ty = match kind {
            Kind::Word if let Some(ty) = primitive(self.bytes()) => {
                self.bump();
                ty
            }
            Kind::Punct(b'<') if let Some(ty) = self.eat_recent_vector() => ty,
            _ => self.base_type()?,
        };
        if self.at(b'(') || self.at_pointer_suffix() { self.suffixed_type(ty, start) } else { Ok(ty) }
    }

    fn eat_recent_vector(&mut self) -> Option<Type> {
        (0..self.last_vectors.len()).find_map(|recent| {
            let (spelling, ty) = self.last_vectors[recent]?;
            self.eat_spelling(spelling).then_some(ty)
        })
    }

    /// Reads the `*` and parameter lists that follow `ty`.
    #[cold]
    fn suffixed_type(&mut self, mut ty: Type, start: Span) -> Parsed<Type> {
        for _ in 0..MAX_NESTING {
            ty = if self.at(b'(') {
                self.nested(|parser| parser.function_type(ty))?
            } else if self.at_pointer_suffix() {
                // Within a type's definition, a pointee built from named types could be that very type.
                let may_be_recursive = self.defining_type && self.slice(self.since(start)).contains('%');
                self.pointer_to(Pointee::Type(if may_be_recursive { Type::I8 } else { ty }))?
            } else {
                return Ok(ty);
            };
        }
        Err(self.too_deep())
    }

    fn at_pointer_suffix(&self) -> bool {
        self.at(b'*') || self.at_word("addrspace")
    }

    fn pointer_to(&mut self, pointee: Pointee) -> Parsed<Type> {
        let space = self.address_space()?;
        self.expect(b'*')?;
        Ok(self.pool.compound_type(Compound::TypedPtr { space, pointee }))
    }

    /// An optional `addrspace(N)`.
    pub fn address_space(&mut self) -> Parsed<Space> {
        if !self.eat_word("addrspace") {
            return Ok(0);
        }
        self.expect(b'(')?;
        let space = self.unsigned()?;
        self.expect(b')')?;
        Ok(space)
    }

    /// What a typed pointer points to, for the `load` and `getelementptr` of LLVM before 3.7.
    pub fn pointee(&self, pointer: Type, span: Span) -> Parsed<Type> {
        match self.pool.compound(pointer) {
            Some(&Compound::TypedPtr { pointee: Pointee::Type(ty), .. }) => self.require_sized(ty, span),
            Some(&Compound::TypedPtr { pointee: Pointee::Named(symbol), .. }) => {
                self.require_sized(self.file.named_type(symbol).ok_or(Stop::REPORTED_ELSEWHERE)?, span)
            }
            _ => Err(self.unexpected("`,`")),
        }
    }

    #[inline(never)]
    fn base_type(&mut self) -> Parsed<Type> {
        let kind = self.token.kind;
        match kind {
            Kind::Word if self.eat_word("ptr") => self.address_space().map(Type::Ptr),
            Kind::Word if self.eat_word("target") => self.nested(Self::target_type),
            Kind::Word if is_int_word(self.text()) => {
                Err(Stop::new(self.token.span, format!("an integer must have 1 to {MAX_INT_BITS} bits, the limit")))
            }
            Kind::Local => self.named_type(),
            Kind::Punct(b'<' | b'[' | b'{') => self.nested(Self::bracketed_type),
            _ => Err(self.unexpected("a type")),
        }
    }

    fn bracketed_type(&mut self) -> Parsed<Type> {
        if self.eat(b'[') {
            let (length, element) = self.length_and_element(b']')?;
            return Ok(self.pool.array(element, length));
        }
        let start = self.token.span;
        let angled = self.eat(b'<');
        if self.eat(b'{') {
            let mut fields = Vec::new();
            self.list(b'}', |parser| parser.sized_type().map(|field| fields.push(field)))?;
            if angled {
                self.expect(b'>')?;
            }
            return Ok(self.pool.structure(fields, angled));
        }
        if self.word() == "vscale" {
            return Err(Stop::new(self.token.span, "SPIR-V has no scalable vectors"));
        }
        let (length, element) = self.length_and_element(b'>')?;
        match self.pool.erase(element).scalar().filter(|_| !element.is_vector()) {
            Some(lane) if (1..=MAX_LANES).contains(&length) => {
                let vector = Type::Vector(lane, length as u16);
                self.last_vectors = [Some((self.slice(self.since(start)), vector)), self.last_vectors[0]];
                Ok(vector)
            }
            Some(_) => {
                Err(Stop::new(self.since(start), format!("a vector must have 1 to {MAX_LANES} lanes, the limit")))
            }
            None => Err(Stop::new(self.since(start), "a vector can hold only integers, floats or pointers")),
        }
    }

    fn length_and_element(&mut self, close: u8) -> Parsed<(u64, Type)> {
        let length = self.unsigned()?;
        self.expect_word("x")?;
        let element = self.sized_type()?;
        self.expect(close)?;
        Ok((length, element))
    }

    fn target_type(&mut self) -> Parsed<Type> {
        self.expect(b'(')?;
        let (span, name) = (self.token.span, self.string()?);
        if let Some(contents) = spvd_ir::interface::Type::from_name(&name) {
            let contents = contents.map_err(|message| Stop::new(span, message))?;
            self.expect(b')')?;
            return Ok(self.pool.compound_type(Compound::Described(contents.into())));
        }
        let name = self.pool.name(&name);
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        while self.eat(b',') {
            match self.token.kind {
                Kind::Number => ints.push(self.unsigned()?),
                _ => types.push(self.value_type()?),
            }
        }
        self.expect(b')')?;
        Ok(self.pool.compound_type(Compound::Target { name, types: types.into(), ints: ints.into() }))
    }

    fn function_type(&mut self, result: Type) -> Parsed<Type> {
        let (mut params, mut variadic) = (Vec::new(), false);
        self.bump();
        self.list(b')', |parser| {
            variadic = parser.eat_word("...");
            if !variadic {
                params.push(parser.value_type()?);
            }
            Ok(())
        })?;
        Ok(self.pool.compound_type(Compound::Function {
            result: self.pool.erase(result),
            params: params.into(),
            variadic,
        }))
    }

    fn named_type(&mut self) -> Parsed<Type> {
        let (name, span) = (self.name(), self.token.span);
        let symbol = self.mention(Namespace::Type)?;
        if self.at_pointer_suffix() {
            let is_opaque = self.file.text(symbol).ends_with("opaque");
            let pointer = self.pointer_to(Pointee::Named(symbol))?;
            return Ok(self.pool.handle_type(&name).filter(|_| is_opaque).unwrap_or(pointer));
        }
        if !self.defining_type {
            self.file.named_type(symbol).ok_or(Stop::REPORTED_ELSEWHERE)
        } else if self.enclosing.contains(&symbol) {
            // Harmless behind a pointer, and caught by `type_definition` anywhere else.
            self.met_recursion = true;
            Ok(self.recursion_marker())
        } else {
            self.visit_nested((symbol, span), |parser| &mut parser.large_types, Self::type_definition)
        }
    }

    fn recursion_marker(&self) -> Type {
        self.pool.compound_type(Compound::Opaque(self.pool.name("")))
    }

    /// Other named types are read in place, since asking the file for them could go round in a circle.
    fn type_definition(&mut self) -> Parsed<Type> {
        let (name, span) = (self.name(), self.bump());
        self.expect(b'=')?;
        self.expect_word("type")?;
        let ty = match self.eat_word("opaque") {
            true => self.pool.compound_type(Compound::Opaque(self.pool.name(&name))),
            false => self.declared_type()?,
        };
        self.expect_end()?;
        let marker = (self.met_recursion && self.enclosing.len() == 1).then(|| self.recursion_marker());
        if marker.is_some_and(|marker| self.pool.contains(ty, &|inner| inner == marker)) {
            return Err(Stop::new(
                span,
                "this type contains itself, or a type that does, other than through a pointer",
            ));
        }
        Ok(ty)
    }
}
