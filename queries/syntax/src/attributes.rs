//! Attributes. Those that can change the output are kept; any other is skipped, known or not.

use std::sync::Arc;

use smallvec::SmallVec;
use spvd_ir::{Param, ParamFlags, Symbol, Type, Visited};

use crate::{
    Error, File, Namespace,
    constants::is_value_word,
    error::{Parsed, Stop},
    lexer::Kind,
    parser::Parser,
    types::is_type_word,
};

/// Keys and values; a value is empty where the source has none.
pub type Attributes = Arc<[(Box<str>, Box<str>)]>;

/// The attributes of one function or variable, as they are read.
#[derive(Default)]
pub(crate) struct AttributeParts {
    pub own: Vec<(Box<str>, Box<str>)>,
    pub groups: SmallVec<[Attributes; 1]>,
}

impl AttributeParts {
    /// Most headers have just one group, and share it.
    pub fn join(self) -> Attributes {
        if let ([], [only]) = (&self.own[..], &self.groups[..]) {
            return only.clone();
        }
        let mut visited = Visited::default();
        let distinct = self.groups.iter().filter(|group| visited.is_new(Arc::as_ptr(group)));
        self.own.into_iter().chain(distinct.flat_map(|group| group.iter().cloned())).collect()
    }
}

const PARAM_FLAGS: [(&str, ParamFlags); 8] = [
    ("zeroext", ParamFlags::ZEROEXT),
    ("signext", ParamFlags::SIGNEXT),
    ("byval", ParamFlags::BYVAL),
    ("sret", ParamFlags::SRET),
    ("noalias", ParamFlags::NOALIAS),
    ("nocapture", ParamFlags::NOCAPTURE),
    ("readonly", ParamFlags::READONLY),
    ("readnone", ParamFlags::READNONE),
];

/// An optimiser infers most other keywords from the body, and they would make headers change with it.
const KEPT_KEYWORDS: [&str; 4] = ["noinline", "alwaysinline", "optnone", "strictfp"];

/// Reads `attributes #N = { ... }`.
pub fn read_attribute_group(file: &dyn File, symbol: Symbol) -> Result<Attributes, Vec<Error>> {
    let mut parser = Parser::new(file, file.text(symbol));
    parser.bump();
    parser.bump();
    parser.expect(b'=')?;
    parser.expect(b'{')?;
    let mut attributes = Vec::new();
    while !parser.eat(b'}') {
        attributes.extend(parser.function_attribute()?);
    }
    parser.expect_end()?;
    Ok(attributes.into())
}

impl<'a> Parser<'a> {
    /// One keyword or string attribute of a function, if it is kept.
    pub fn function_attribute(&mut self) -> Parsed<Option<(Box<str>, Box<str>)>> {
        if self.token.kind == Kind::String {
            let key = self.string()?;
            let value = if self.eat(b'=') { self.string()? } else { "".into() };
            return Ok(Some((key.into(), value.into())));
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self.unexpected("an attribute"));
        }
        self.skip_word()?;
        if self.eat(b'=') || self.token.kind == Kind::Number {
            self.skip()?;
        }
        Ok(KEPT_KEYWORDS.contains(&word).then(|| (word.into(), "".into())))
    }

    /// The attributes that the current `#N` stands for. LLVM reads an undefined group as an empty one.
    pub fn attribute_group(&mut self) -> Parsed<Option<&'a Attributes>> {
        let symbol = self.file.find(Namespace::Attributes, &self.name());
        self.bump();
        symbol.map(|symbol| self.file.attribute_group(symbol).ok_or(Stop::REPORTED_ELSEWHERE)).transpose()
    }

    /// The attributes of a parameter, an argument or a result of type `ty`, up to the next type or value.
    #[inline(always)]
    pub fn param_attributes(&mut self, ty: Type) -> Parsed<Param> {
        let mut param = Param::of(ty);
        while matches!(self.token.kind, Kind::Word | Kind::String) && self.eat_param_attribute(&mut param)? {}
        Ok(param)
    }

    fn eat_param_attribute(&mut self, param: &mut Param) -> Parsed<bool> {
        match self.token.kind {
            _ if self.at_word("noundef") || self.at_word("spir_func") => _ = self.bump(),
            Kind::String => _ = self.function_attribute()?,
            _ if self.at_usual_type() || is_type_word(self.text()) || is_value_word(self.text()) => return Ok(false),
            _ => self.param_attribute(param)?,
        }
        Ok(true)
    }

    pub fn param_attribute(&mut self, param: &mut Param) -> Parsed<()> {
        let word = self.word();
        param.flags |= PARAM_FLAGS.iter().find(|row| row.0 == word).map_or(ParamFlags::empty(), |row| row.1);
        let start = self.bump();
        match word {
            "align" => param.align = self.alignment()?,
            "cc" => _ = self.eat_kind(Kind::Number),
            "byval" | "sret" | "byref" | "elementtype" if self.eat(b'(') => {
                param.pointee = Some(self.sized_type()?);
                self.expect(b')')?;
            }
            "byval" | "sret" => param.pointee = self.pointee(param.ty, start).ok(),
            "dereferenceable" if self.eat(b'(') => {
                param.dereferenceable = self.unsigned()?;
                self.expect(b')')?;
            }
            _ if self.at(b'(') => {
                self.skip()?;
                if word == "captures"
                    && self.slice(self.since(start)).split_whitespace().collect::<String>() == "captures(none)"
                {
                    param.flags |= ParamFlags::NOCAPTURE;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// The number after `align`.
    pub fn alignment(&mut self) -> Parsed<u32> {
        let parenthesised = self.eat(b'(');
        let span = self.token.span;
        let align: u64 = self.unsigned()?;
        if align != 0 && !align.is_power_of_two() {
            return Err(Stop::new(span, "an alignment must be a power of two"));
        }
        if parenthesised {
            self.expect(b')')?;
        }
        Ok(align.min(1 << 31) as u32)
    }
}
