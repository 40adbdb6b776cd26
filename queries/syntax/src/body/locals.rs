//! Local names. A name used before its definition gets its instruction or block at once, to be filled in later.

use std::borrow::Cow;

use rustc_hash::{FxBuildHasher, FxHashMap};
use spvd_ir::{BlockId, Inst, InstId, Op, Type, Value};

use super::Body;
use crate::{
    Span,
    error::{Parsed, Stop, quote},
    lexer::{Kind, unquote},
};

#[derive(Clone, Copy, Default)]
enum Local {
    #[default]
    Unseen,
    /// With the place of its first use.
    Awaited(Value, Span),
    Defined(Value),
    /// Its definition has an error.
    Broken,
}

pub(super) struct Locals<'a> {
    numbered: Vec<Local>,
    named: FxHashMap<Cow<'a, str>, Local>,
    /// The number that the next unnamed value gets.
    next_number: usize,
    /// The source text of the first use of each name that was used before its definition.
    awaited: Vec<&'a str>,
}

impl<'a> Locals<'a> {
    pub fn new(expected: usize) -> Self {
        Self {
            numbered: vec![Local::Unseen; expected + 16],
            named: FxHashMap::with_capacity_and_hasher(expected / 2, FxBuildHasher),
            next_number: 0,
            awaited: Vec::new(),
        }
    }

    fn slot(&mut self, name: &'a str) -> &mut Local {
        match number(name.as_bytes()) {
            Some(number) => self.numbered_slot(number),
            None => self.named.entry(unquote(name)).or_default(),
        }
    }

    fn numbered_slot(&mut self, number: usize) -> &mut Local {
        if number < self.numbered.len() { &mut self.numbered[number] } else { self.distant_slot(number) }
    }

    /// A number far beyond what the function's length suggests is looked up as a name, so that it claims no memory.
    #[cold]
    fn distant_slot(&mut self, number: usize) -> &mut Local {
        self.named.entry(number.to_string().into()).or_default()
    }

    /// The slot that a definition fills. Without a name, it takes the next number.
    fn defined_slot(&mut self, name: Option<&'a str>) -> &mut Local {
        let number = match name.map(|name| (name, number(name.as_bytes()))) {
            Some((name, None)) => return self.slot(name),
            Some((_, Some(number))) => number,
            None => self.next_number,
        };
        self.next_number = number + 1;
        self.numbered_slot(number)
    }

    pub fn undefined(&mut self) -> impl Iterator<Item = Stop> {
        std::mem::take(&mut self.awaited).into_iter().filter_map(|text| match *self.slot(&text[1..]) {
            Local::Awaited(_, span) => Some(Stop::new(span, format!("{} is not defined", quote(text)))),
            _ => None,
        })
    }
}

fn number(name: &[u8]) -> Option<usize> {
    let digit = |number: usize, byte: u8| byte.is_ascii_digit().then(|| number * 10 + usize::from(byte - b'0'));
    if name.len() <= 9 { name.iter().copied().try_fold(0, digit) } else { None }
}

impl<'a> Body<'a> {
    /// Takes the current `%name` as a use of type `ty`. Most uses are of an earlier instruction, unquoted.
    #[inline]
    pub(super) fn local(&mut self, ty: Type) -> Parsed<Value> {
        let known = match number(&self.parser.bytes()[1..]) {
            Some(number) => self.locals.numbered.get(number),
            None => self.locals.named.get(&self.parser.text()[1..]),
        };
        match known {
            Some(&Local::Defined(value @ Value::Inst(id))) if self.function[id].ty == ty => {
                self.parser.bump();
                Ok(value)
            }
            _ => self.any_local(ty),
        }
    }

    #[inline(never)]
    fn any_local(&mut self, ty: Type) -> Parsed<Value> {
        let (text, span) = (self.parser.text(), self.parser.bump());
        let value = match *self.locals.slot(&text[1..]) {
            Local::Defined(value) | Local::Awaited(value, _) => value,
            Local::Broken => return Err(Stop::REPORTED_ELSEWHERE),
            Local::Unseen => {
                let value = match ty {
                    Type::Label => Value::Block(self.function.add_block()),
                    _ => Value::Inst(self.function.add_inst(self.inst(Op::Unreachable, ty, []))),
                };
                *self.locals.slot(&text[1..]) = Local::Awaited(value, span);
                self.locals.awaited.push(text);
                value
            }
        };
        let actual = self.function.type_of(self.parser.pool, value);
        if actual == ty { Ok(value) } else { Err(self.wrong_type(span, actual, ty)) }
    }

    fn wrong_type(&self, span: Span, actual: Type, used: Type) -> Stop {
        let (name, pool) = (quote(self.parser.slice(span)), self.parser.pool);
        Stop::new(span, format!("{name} has type `{}`, but is used as `{}`", pool.show(actual), pool.show(used)))
    }

    /// `label %name`
    pub(super) fn label(&mut self) -> Parsed<Value> {
        self.parser.expect_word("label")?;
        self.block_name()
    }

    pub(super) fn block_name(&mut self) -> Parsed<Value> {
        if self.parser.token.kind == Kind::Local {
            self.local(Type::Label)
        } else {
            Err(self.parser.unexpected("a block"))
        }
    }

    /// Defines the name at `span`, which is `%name` or `name:`, as what earlier uses awaited or else as `fresh`.
    fn define(&mut self, span: Option<Span>, ty: Type, fresh: Value) -> Parsed<Value> {
        let text = span.map(|span| self.parser.slice(span));
        let slot = self.locals.defined_slot(text.map(|text| text.strip_prefix('%').unwrap_or(&text[..text.len() - 1])));
        let (value, first_use) = match *slot {
            Local::Unseen | Local::Broken => (fresh, None),
            Local::Awaited(value, first_use) => (value, Some(first_use)),
            Local::Defined(_) => {
                let name =
                    text.map_or("an unnamed value's number".to_owned(), |text| quote(text.trim_end_matches(':')));
                return Err(Stop::new(span.unwrap_or(self.parser.token.span), format!("{name} is defined twice")));
            }
        };
        *slot = Local::Defined(value);
        if let Some(first_use) = first_use {
            let used = self.function.type_of(self.parser.pool, value);
            if used != ty {
                self.define_broken(span.filter(|_| ty != Type::Label));
                return Err(self.wrong_type(first_use, ty, used));
            }
        }
        Ok(value)
    }

    pub(super) fn define_param(&mut self, name: Option<Span>, index: u32) -> Parsed<()> {
        self.define(name, self.function.params[index as usize], Value::Param(index)).map(drop)
    }

    pub(super) fn start_block(&mut self, label: Option<Span>) -> Parsed<()> {
        let fresh = Value::Block(BlockId(self.function.blocks.len() as u32));
        let block = self.define(label, Type::Label, fresh)?;
        if block == fresh {
            self.function.add_block();
        }
        self.block = block.as_block();
        Ok(())
    }

    pub(super) fn define_inst(&mut self, name: Option<Span>, inst: Inst) -> Parsed<InstId> {
        let fresh = Value::Inst(InstId(self.function.insts.len() as u32));
        let value = match (name, inst.ty) {
            (Some(name), Type::Void) => return Err(Stop::new(name, "this instruction has no result to name")),
            (None, Type::Void) => fresh,
            _ => self.define(name, inst.ty, fresh)?,
        };
        match value {
            Value::Inst(awaited) if value != fresh => {
                self.function[awaited] = inst;
                Ok(awaited)
            }
            _ => Ok(self.function.add_inst(inst)),
        }
    }

    /// Keeps the uses of a name whose definition failed from being reported too.
    pub(super) fn define_broken(&mut self, name: Option<Span>) {
        if let Some(name) = name {
            *self.locals.defined_slot(Some(&self.parser.slice(name)[1..])) = Local::Broken;
        }
    }
}
