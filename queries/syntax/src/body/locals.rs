//! Local names. A name used before its definition gets its instruction or block at once, to be filled in later.

use std::borrow::Cow;

use rustc_hash::FxHashMap;
use spvd_ir::{BlockId, InstId, Op, Type, Value};

use super::Body;
use crate::{
    Span,
    error::{Parsed, Stop, quote},
    lexer::{Kind, unescape},
};

#[derive(Clone, Copy, Default)]
enum Local {
    #[default]
    Unseen,
    /// With the place of its first use.
    Awaited(Value, Type, Span),
    Defined(Value, Type),
    /// Its definition has an error.
    Broken,
}

pub(super) struct Locals<'a> {
    /// Those with a number at that position, and then those with a name.
    slots: Vec<Local>,
    numbers: usize,
    named: FxHashMap<Cow<'a, [u8]>, usize>,
    /// The number that the next unnamed value gets.
    next_number: usize,
    /// The first use of each name that was used before its definition, and its slot.
    awaited: Vec<(Span, usize)>,
}

impl<'a> Locals<'a> {
    pub fn new(lines: usize) -> Self {
        let numbers = lines + 16;
        let (slots, awaited) = (vec![Local::Unseen; numbers], Vec::with_capacity(lines / 4));
        Self { slots, numbers, named: FxHashMap::default(), next_number: 0, awaited }
    }

    #[inline]
    fn slot(&mut self, name: &'a [u8]) -> usize {
        match number(name) {
            Some(number) => self.numbered_slot(number),
            None => self.named_slot(name),
        }
    }

    /// A number far beyond what the function's length suggests is looked up as a name, so that it claims no memory.
    #[inline]
    fn numbered_slot(&mut self, number: usize) -> usize {
        if number < self.numbers { number } else { self.distant_slot(number) }
    }

    #[cold]
    fn distant_slot(&mut self, number: usize) -> usize {
        self.find_or_add(number.to_string().into_bytes().into())
    }

    #[inline(never)]
    fn named_slot(&mut self, name: &'a [u8]) -> usize {
        match name {
            [b'"', inside @ .., b'"'] => self.find_or_add(unescape(inside).into()),
            _ => self.find_or_add(name.into()),
        }
    }

    /// The slot of a name, which is made if need be.
    #[inline]
    fn find_or_add(&mut self, name: Cow<'a, [u8]>) -> usize {
        if self.named.is_empty() {
            self.named.reserve(self.numbers * 3 / 4);
        }
        *self.named.entry(name).or_insert_with(|| {
            self.slots.push(Local::Unseen);
            self.slots.len() - 1
        })
    }

    /// The slot that a definition fills. Without a name, it takes the next number.
    #[inline(always)]
    fn defined_slot(&mut self, name: Option<&'a [u8]>) -> &mut Local {
        let slot = match name.map(|name| number(name).ok_or(name)).unwrap_or(Ok(self.next_number)) {
            Ok(number) => {
                self.next_number = number + 1;
                self.numbered_slot(number)
            }
            Err(name) => self.named_slot(name),
        };
        &mut self.slots[slot]
    }

    /// The first use of each name that has no definition.
    pub fn undefined(&self) -> impl Iterator<Item = Span> {
        self.awaited.iter().filter(|(_, slot)| matches!(self.slots[*slot], Local::Awaited(..))).map(|&(span, _)| span)
    }
}

#[inline]
fn number(name: &[u8]) -> Option<usize> {
    let digit = |byte: u8| byte.is_ascii_digit().then(|| usize::from(byte - b'0'));
    match *name {
        [ones] => digit(ones),
        [tens, ones] => Some(digit(tens)? * 10 + digit(ones)?),
        _ if name.len() <= 9 => name.iter().try_fold(0, |number, &byte| Some(number * 10 + digit(byte)?)),
        _ => None,
    }
}

impl<'a> Body<'a> {
    /// Takes the current `%name` as a use of type `ty`.
    pub(super) fn local(&mut self, ty: Type) -> Parsed<Value> {
        let slot = self.locals.slot(&self.parser.bytes()[1..]);
        let span = self.parser.bump();
        match self.locals.slots[slot] {
            Local::Defined(value, actual) | Local::Awaited(value, actual, _) if actual == ty => Ok(value),
            Local::Defined(_, actual) | Local::Awaited(_, actual, _) => Err(self.wrong_type(span, actual, ty)),
            Local::Broken => Err(Stop::REPORTED_ELSEWHERE),
            Local::Unseen => Ok(self.await_local(slot, ty, span)),
        }
    }

    #[inline(never)]
    fn await_local(&mut self, slot: usize, ty: Type, span: Span) -> Value {
        let value = match ty {
            Type::Label => Value::Block(self.function.add_block()),
            _ => Value::Inst(self.inst(Op::Unreachable, ty, [])),
        };
        self.locals.slots[slot] = Local::Awaited(value, ty, span);
        self.locals.awaited.push((span, slot));
        value
    }

    #[cold]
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

    /// The name in `%name` or `name:`.
    fn name_at(&self, span: Span) -> &'a [u8] {
        match &self.parser.source().as_bytes()[span.range()] {
            [b'%', name @ ..] | [name @ .., b':'] | name => name,
        }
    }

    /// Defines the name at `span` as what earlier uses awaited, or else as `fresh`.
    #[inline]
    fn define(&mut self, span: Option<Span>, ty: Type, fresh: Value) -> Parsed<Value> {
        let name = span.map(|span| self.name_at(span));
        let slot = self.locals.defined_slot(name);
        let value = match *slot {
            Local::Unseen | Local::Broken => fresh,
            Local::Awaited(value, used, _) if used == ty => value,
            Local::Awaited(_, used, first_use) => {
                *slot = Local::Broken;
                return Err(self.wrong_type(first_use, ty, used));
            }
            Local::Defined(..) => return Err(self.defined_twice(span)),
        };
        *slot = Local::Defined(value, ty);
        Ok(value)
    }

    #[cold]
    fn defined_twice(&self, span: Option<Span>) -> Stop {
        let name = span.map(|span| quote(self.parser.slice(span).trim_end_matches(':')));
        let name = name.as_deref().unwrap_or("an unnamed value's number");
        Stop::new(span.unwrap_or(self.parser.token.span), format!("{name} is defined twice"))
    }

    pub(super) fn define_param(&mut self, name: Option<Span>, index: u32) -> Parsed<()> {
        self.define(name, self.function.params[index as usize], Value::Param(index)).map(drop)
    }

    pub(super) fn start_block(&mut self, label: Option<Span>) -> Parsed<()> {
        let fresh = BlockId(self.function.blocks.len() as u32);
        self.block = self.define(label, Type::Label, Value::Block(fresh))?.as_block();
        if self.block == Some(fresh) {
            self.function.add_block();
        }
        Ok(())
    }

    /// Names the instruction that was added last. If uses have awaited it, it moves to where they expect it.
    pub(super) fn define_inst(&mut self, name: Option<Span>, last: InstId) -> Parsed<InstId> {
        let value = match (name, self.function[last].ty) {
            (Some(name), Type::Void) => return Err(Stop::new(name, "this instruction has no result to name")),
            (None, Type::Void) => return Ok(last),
            (_, ty) => self.define(name, ty, Value::Inst(last))?,
        };
        let awaited = value.as_inst().filter(|&awaited| awaited != last);
        Ok(awaited.inspect(|awaited| drop(self.function.insts.swap_remove(awaited.index()))).unwrap_or(last))
    }

    /// Keeps the uses of a name whose definition failed from being reported too.
    pub(super) fn define_broken(&mut self, name: Option<Span>) {
        if let Some(name) = name {
            let name = self.name_at(name);
            *self.locals.defined_slot(Some(name)) = Local::Broken;
        }
    }
}
