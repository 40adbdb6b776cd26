//! Constants and constant expressions.

use crate::{
    bitstream::{Contents, Record, entry, signed},
    error::{Error, Result},
    operators::{self, CASTS, Flags},
    text::{Hex, Quoted, Text, comma, put},
    types::{MISMATCH, Type, TypeId},
    values::{Bare, UNDEFINED, Values},
};

mod code {
    /// Gives the type of the constants that follow.
    pub const SET_TYPE: u64 = 1;
    pub const NULL: u64 = 2;
    pub const UNDEF: u64 = 3;
    pub const INTEGER: u64 = 4;
    pub const WIDE_INTEGER: u64 = 5;
    pub const FLOAT: u64 = 6;
    pub const AGGREGATE: u64 = 7;
    pub const STRING: u64 = 8;
    pub const C_STRING: u64 = 9;
    pub const BINARY: u64 = 10;
    pub const CAST: u64 = 11;
    pub const PLAIN_GEP: u64 = 12;
    pub const SELECT: u64 = 13;
    pub const EXTRACT_ELEMENT: u64 = 14;
    pub const INSERT_ELEMENT: u64 = 15;
    pub const SHUFFLE: u64 = 16;
    pub const COMPARE: u64 = 17;
    pub const RESIZING_SHUFFLE: u64 = 19;
    pub const INBOUNDS_GEP: u64 = 20;
    pub const BLOCK_ADDRESS: u64 = 21;
    pub const DATA: u64 = 22;
    pub const GEP_WITH_RANGE_INDEX: u64 = 24;
    pub const NEGATE: u64 = 25;
    pub const POISON: u64 = 26;
    pub const DSO_LOCAL_EQUIVALENT: u64 = 27;
    pub const NO_CFI: u64 = 29;
    pub const GEP_WITH_RANGE: u64 = 31;
    pub const GEP: u64 = 32;
    pub const INLINE_ASSEMBLY: [u64; 4] = [18, 23, 28, 30];
}

/// As for text. It also ends a constant that contains itself.
const MAX_NESTING: usize = 128;

/// Adds a block's constants to the table.
pub(crate) fn read(contents: &Contents, values: &mut Values, draft: &mut Text) -> Result<()> {
    let (mut ty, mut constants) = (None, Vec::with_capacity(contents.records().len()));
    for mut record in contents.records() {
        match (record.code, ty) {
            (code::SET_TYPE, _) => ty = Some(values.types.id(record.number()?)?),
            (_, Some(ty)) => constants.push((ty, record)),
            (_, None) => return Err(Error::Damaged("a constant has no type")),
        }
    }
    for (index, &(ty, record)) in constants.iter().enumerate() {
        Writer { values, waiting: &constants[index..], out: draft, depth: 0 }.constant(ty, record)?;
        values.add(ty, draft)?;
    }
    Ok(())
}

struct Writer<'w, 'c, 'a> {
    values: &'w Values,
    /// The constants that are not in the table yet. One may name those that follow it.
    waiting: &'w [(TypeId, Record<'c, 'a>)],
    out: &'w mut Text,
    depth: usize,
}

impl Writer<'_, '_, '_> {
    fn constant(&mut self, ty: TypeId, mut record: Record) -> Result<()> {
        let types = &self.values.types;
        match record.code {
            code::NULL => self.out.push(match types.get(ty) {
                Type::Int(1) => "false",
                Type::Int(_) => "0",
                Type::Pointer { .. } => "null",
                Type::Token => "none",
                _ => "zeroinitializer",
            }),
            code::UNDEF => self.out.push("undef"),
            code::POISON => self.out.push("poison"),
            code::INTEGER | code::WIDE_INTEGER | code::FLOAT if types.lane(ty) != ty => {
                let lane = Some(types.lane(ty)).filter(|&lane| types.lane(lane) == lane).ok_or(MISMATCH)?;
                put!(self.out, in types; "splat (", lane, " ");
                self.constant(lane, record)?;
                self.out.push(")");
            }
            code::INTEGER => self.number(ty, signed(record.number()?) as u64)?,
            code::FLOAT => self.number(ty, record.number()?)?,
            code::WIDE_INTEGER => {
                self.out.push("u0x0");
                for &word in record.operands.iter().rev() {
                    put!(self.out; Hex { number: signed(word) as u64, digits: 16 });
                }
            }
            code::STRING => put!(self.out; "c", Quoted(&record.bytes())),
            code::C_STRING => put!(self.out; "c", Quoted(&[record.bytes(), vec![0]].concat())),
            code::AGGREGATE => self.aggregate(ty, record.operands, Self::operand)?,
            code::DATA => {
                let element = types.member(ty, 0)?;
                self.aggregate(ty, record.operands, |writer, bits| {
                    put!(writer.out, in types; element, " ");
                    writer.number(element, bits)
                })?;
            }
            _ => self.expression(ty, record)?,
        }
        Ok(())
    }

    fn number(&mut self, ty: TypeId, bits: u64) -> Result<()> {
        match *self.values.types.get(ty) {
            Type::Int(1) => self.out.push(if bits & 1 == 1 { "true" } else { "false" }),
            Type::Int(_) => put!(self.out; bits as i64),
            // The rest of a wider float is left out, since no SPIR-V type could hold it.
            Type::Float { bits: width, .. } => put!(self.out; "f0x", Hex { number: bits, digits: width.min(64) / 4 }),
            _ => return Err(MISMATCH),
        }
        Ok(())
    }

    fn aggregate(&mut self, ty: TypeId, members: &[u64], write: impl Fn(&mut Self, u64) -> Result<()>) -> Result<()> {
        let (open, close) = match self.values.types.get(ty) {
            Type::Array { .. } => ("[", "]"),
            Type::Vector { .. } => ("<", ">"),
            Type::Struct { packed: false, .. } => ("{ ", " }"),
            Type::Struct { packed: true, .. } => ("<{ ", " }>"),
            _ => return Err(MISMATCH),
        };
        self.out.push(open);
        for (index, &member) in members.iter().enumerate() {
            self.out.push(comma(index));
            write(self, member)?;
        }
        self.out.push(close);
        Ok(())
    }

    /// Another constant, with its type.
    fn operand(&mut self, id: u64) -> Result<()> {
        let Some(ahead) = id.checked_sub(self.values.next_id().into()) else {
            put!(self.out, in self.values; self.values.get(id)?);
            return self.out.check();
        };
        let &(ty, record) = entry(self.waiting, ahead).ok_or(UNDEFINED)?;
        if self.depth == MAX_NESTING {
            return Err(Error::Limit(MAX_NESTING, "levels of constants within constants"));
        }
        put!(self.out, in self.values; ty, " ");
        self.depth += 1;
        self.constant(ty, record)?;
        self.depth -= 1;
        self.out.check()
    }

    fn operation(&mut self, opcode: &str, operands: &[u64]) -> Result<()> {
        put!(self.out; opcode, " (");
        for (index, &operand) in operands.iter().enumerate() {
            self.out.push(comma(index));
            self.operand(operand)?;
        }
        self.out.push(")");
        Ok(())
    }

    /// Many records give an operand's type before it, which the table knows already.
    fn expression(&mut self, ty: TypeId, mut record: Record) -> Result<()> {
        match (record.code, record.operands) {
            (code::BINARY, &[operator, left, right, ..]) => {
                self.operation(operators::binary(operator, self.values.types.is_float(ty))?, &[left, right])?;
            }
            (code::NEGATE, &[_, operand, ..]) => self.operation("fneg", &[operand])?,
            (code::SELECT, operands) => self.operation("select", operands)?,
            (code::EXTRACT_ELEMENT, &[_, vector, _, index]) => self.operation("extractelement", &[vector, index])?,
            (code::INSERT_ELEMENT, &[vector, lane, _, index]) => {
                self.operation("insertelement", &[vector, lane, index])?;
            }
            (code::SHUFFLE, operands) | (code::RESIZING_SHUFFLE, [_, operands @ ..]) => {
                self.operation("shufflevector", operands)?;
            }
            (code::COMPARE, &[_, left, right, predicate]) => {
                let (opcode, predicate) = operators::comparison(predicate)?;
                put!(self.out; opcode, " ");
                self.operation(predicate, &[left, right])?;
            }
            (code::CAST, &[cast, _, operand, ..]) => {
                put!(self.out; CASTS.get(cast)?, " (");
                self.operand(operand)?;
                put!(self.out, in self.values; " to ", ty, ")");
            }
            (
                code::PLAIN_GEP | code::INBOUNDS_GEP | code::GEP_WITH_RANGE_INDEX | code::GEP_WITH_RANGE | code::GEP,
                _,
            ) => {
                self.address(&mut record)?;
            }
            (code::DSO_LOCAL_EQUIVALENT | code::NO_CFI, &[_, global]) => {
                put!(self.out, in self.values; Bare(self.values.get(global)?.id));
            }
            // These are only ever refused, so their operands do not matter.
            (code::BLOCK_ADDRESS, _) => self.out.push("blockaddress()"),
            (code, _) if code::INLINE_ASSEMBLY.contains(&code) => self.out.push("asm \"\", \"\""),
            (code, _) => return Err(Error::Unknown("kind of constant", code)),
        }
        Ok(())
    }

    fn address(&mut self, record: &mut Record) -> Result<()> {
        let source = self.values.types.id(record.number()?)?;
        let flags = match record.code {
            code::PLAIN_GEP => 0,
            code::INBOUNDS_GEP => 1,
            code::GEP_WITH_RANGE_INDEX => record.number()? & 1,
            _ => record.number()?,
        };
        if record.code == code::GEP_WITH_RANGE {
            let width = record.number()?;
            record.skip_range(width)?;
        }
        put!(self.out, in self.values; "getelementptr", Flags::address(flags), " (", source);
        for &[_, operand] in record.operands.as_chunks().0 {
            self.out.push(", ");
            self.operand(operand)?;
        }
        self.out.push(")");
        Ok(())
    }
}
