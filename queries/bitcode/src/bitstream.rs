//! The container: nested blocks of records, each a code and a list of numbers.
//!
//! The `llvm-bitcode` crate is not used, since a damaged file makes it allocate and recurse without bound, and it
//! refuses the fields of no width that LLVM writes for a table of one entry.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::error::{Error, Result};

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
/// The record of a block-info block that says whose abbreviations follow.
const SET_BLOCK_KIND: u64 = 1;

/// A literal field takes no bits, so without a limit a short record could have any length.
const MAX_FIELDS: u64 = 64;
const MAX_OPERANDS: usize = 1 << 27;
const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

const OVERRUN: Error = Error::Damaged("a record runs past the end of its block");
const BAD_ABBREVIATION: Error = Error::Damaged("an abbreviation is malformed");
const SHORT_RECORD: Error = Error::Damaged("a record lacks an operand");

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct BlockKind(u64);

impl BlockKind {
    pub const BLOCK_INFO: Self = Self(0);
    pub const MODULE: Self = Self(8);
    pub const ATTRIBUTE_LISTS: Self = Self(9);
    pub const ATTRIBUTE_GROUPS: Self = Self(10);
    pub const CONSTANTS: Self = Self(11);
    pub const FUNCTION: Self = Self(12);
    pub const VALUE_NAMES: Self = Self(14);
    pub const METADATA: Self = Self(15);
    pub const ATTACHMENTS: Self = Self(16);
    pub const TYPES: Self = Self(17);
    pub const BUNDLE_TAGS: Self = Self(21);
    pub const METADATA_KINDS: Self = Self(22);
    pub const STRING_TABLE: Self = Self(23);
    pub const SYNC_SCOPES: Self = Self(26);
}

/// A block that is not decoded yet.
#[derive(Clone, Copy)]
pub(crate) struct Block<'a> {
    pub kind: BlockKind,
    /// Of the number that starts each entry.
    width: u32,
    bytes: &'a [u8],
}

impl Block<'_> {
    pub fn byte_count(self) -> usize {
        self.bytes.len()
    }
}

/// A cursor. Past the end it reads zeros, so that only whole records need a check.
pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// `width` is at most 32.
    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let rest = self.bytes.get((self.position / 8) as usize..).unwrap_or_default();
        let word = match rest.first_chunk() {
            Some(&word) => u64::from_le_bytes(word),
            None => last_word(rest),
        };
        let value = (word >> (self.position % 8)) & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// A number in chunks of `width` bits, of which the top one says that another follows.
    #[inline(always)]
    pub fn variable(&mut self, width: u32) -> u64 {
        let (first, more) = (self.fixed(width), 1 << (width - 1));
        if first & more == 0 {
            return first;
        }
        let (mut value, mut shift) = (first - more, width - 1);
        loop {
            let chunk = self.fixed(width);
            value |= (chunk & (more - 1)).unbounded_shl(shift);
            if chunk & more == 0 {
                return value;
            }
            shift = shift.saturating_add(width - 1);
        }
    }

    pub fn remaining(&self) -> Result<u64> {
        (8 * self.bytes.len() as u64).checked_sub(self.position).ok_or(OVERRUN)
    }

    /// The length of a list whose members take at least a bit each.
    fn length(&mut self) -> Result<usize> {
        match self.variable(6) {
            length if length > self.remaining()? => Err(OVERRUN),
            length if length > MAX_OPERANDS as u64 => Err(too_many_operands()),
            length => Ok(length as usize),
        }
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    /// Takes bytes that start and end at a word's edge.
    fn padded_bytes(&mut self, count: u64) -> Option<&'a [u8]> {
        self.align();
        let bytes = self.bytes.get((self.position / 8) as usize..)?.get(..usize::try_from(count).ok()?)?;
        self.position += 8 * count;
        self.align();
        Some(bytes)
    }

    /// Passes over a block, which gives its own length. `short` is the error for one that does not fit.
    fn block(&mut self, short: Error) -> Result<Block<'a>> {
        let (kind, width) = (BlockKind(self.variable(8)), self.variable(4));
        self.align();
        let words = self.fixed(32);
        let bytes = self.padded_bytes(4 * words).ok_or(short)?;
        match width {
            2..=32 => Ok(Block { kind, width: width as u32, bytes }),
            _ => Err(Error::Damaged("a block's header is malformed")),
        }
    }

    #[inline(always)]
    fn scalar(&mut self, scalar: Scalar) -> u64 {
        match scalar {
            Scalar::Literal(value) => value,
            Scalar::Fixed(width) => self.fixed(width),
            Scalar::Variable(width) => self.variable(width),
            Scalar::Char6 => CHAR6[self.fixed(6) as usize].into(),
        }
    }

    fn field(&mut self) -> Result<Field> {
        if self.fixed(1) == 1 {
            return Ok(Field::Scalar(Scalar::Literal(self.variable(8))));
        }
        Ok(match self.fixed(3) {
            encoding @ (1 | 2) => Field::Scalar(match (encoding, self.variable(5)) {
                (_, 0) => Scalar::Literal(0),
                (1, width @ ..=32) => Scalar::Fixed(width as u32),
                (2, width @ 2..=32) => Scalar::Variable(width as u32),
                _ => return Err(BAD_ABBREVIATION),
            }),
            3 => Field::Array,
            4 => Field::Scalar(Scalar::Char6),
            5 => Field::Blob,
            _ => return Err(BAD_ABBREVIATION),
        })
    }

    fn abbreviation(&mut self) -> Result<Abbreviation> {
        let count = Some(self.variable(5)).filter(|&count| count <= MAX_FIELDS).ok_or(BAD_ABBREVIATION)?;
        let fields: Vec<Field> = (0..count).map(|_| self.field()).collect::<Result<_>>()?;
        let (scalars, tail) = match &fields[..] {
            [.., Field::Array, Field::Scalar(Scalar::Literal(_))] => return Err(BAD_ABBREVIATION),
            [scalars @ .., Field::Array, Field::Scalar(element)] => (scalars, Tail::Array(*element)),
            [scalars @ .., Field::Blob] => (scalars, Tail::Blob),
            scalars => (scalars, Tail::Nothing),
        };
        let scalar =
            |field: &Field| if let Field::Scalar(scalar) = field { Ok(*scalar) } else { Err(BAD_ABBREVIATION) };
        let (code, operands) = scalars.split_first().ok_or(BAD_ABBREVIATION)?;
        Ok(Abbreviation { code: scalar(code)?, operands: operands.iter().map(scalar).collect::<Result<_>>()?, tail })
    }
}

#[cold]
fn last_word(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

fn too_many_operands() -> Error {
    Error::Limit(MAX_OPERANDS, "operands in one block")
}

#[derive(Clone, Copy)]
enum Scalar {
    Literal(u64),
    Fixed(u32),
    Variable(u32),
    Char6,
}

enum Field {
    Scalar(Scalar),
    /// The next field is its element.
    Array,
    Blob,
}

#[derive(Clone, Copy)]
enum Tail {
    Nothing,
    Array(Scalar),
    Blob,
}

/// How a record is packed.
#[derive(Clone)]
struct Abbreviation {
    code: Scalar,
    operands: Vec<Scalar>,
    tail: Tail,
}

static PLAIN: Abbreviation =
    Abbreviation { code: Scalar::Variable(6), operands: Vec::new(), tail: Tail::Array(Scalar::Variable(6)) };

/// The blocks that follow a file's magic number.
pub(crate) fn top_level(bytes: &[u8]) -> impl Iterator<Item = Result<Block<'_>>> {
    let mut bits = Bits::new(bytes);
    std::iter::from_fn(move || match bits.fixed(2) {
        _ if bits.remaining().is_err() => None,
        ENTER_BLOCK => Some(bits.block(Error::Truncated)),
        _ => Some(Err(Error::Damaged("something other than a block stands at its top level"))),
    })
}

/// The abbreviations that all blocks of a kind share.
#[derive(Clone, Default)]
pub(crate) struct Stream {
    shared: FxHashMap<BlockKind, Vec<Abbreviation>>,
}

impl Stream {
    pub fn read_block_info(&mut self, block: Block) -> Result<()> {
        let (mut bits, mut contents, mut owner) = (Bits::new(block.bytes), Contents::default(), None);
        loop {
            match (bits.fixed(block.width), owner) {
                (END_BLOCK, _) => return bits.remaining().map(drop),
                (DEFINE_ABBREVIATION, Some(kind)) => self.shared.entry(kind).or_default().push(bits.abbreviation()?),
                (UNABBREVIATED, _) => {
                    contents.read_record(&mut bits, &PLAIN)?;
                    if let Some(mut record) = contents.records().next_back().filter(|it| it.code == SET_BLOCK_KIND) {
                        owner = Some(BlockKind(record.number()?));
                    }
                }
                _ => return Err(Error::Damaged("its table of abbreviations is malformed")),
            }
        }
    }

    /// Decodes a block, but none of the blocks within it.
    pub fn read<'a>(&self, block: Block<'a>) -> Result<Contents<'a>> {
        const BYTES_PER_RECORD: usize = 5;
        let shared = self.shared.get(&block.kind).map_or(&[][..], Vec::as_slice);
        let (mut bits, mut own, mut contents) = (Bits::new(block.bytes), Vec::new(), Contents::default());
        if block.kind != BlockKind::MODULE {
            contents.operands.reserve(block.bytes.len().min(1 << 16));
            contents.entries.reserve(block.bytes.len().min(1 << 16) / BYTES_PER_RECORD);
        }
        loop {
            match bits.fixed(block.width) {
                END_BLOCK => {
                    bits.align();
                    return match bits.remaining()? {
                        0 => Ok(contents),
                        _ => Err(Error::Damaged("a block ends before its stated length")),
                    };
                }
                ENTER_BLOCK => contents.blocks.push(bits.block(OVERRUN)?),
                DEFINE_ABBREVIATION => own.push(bits.abbreviation()?),
                UNABBREVIATED => contents.read_record(&mut bits, &PLAIN)?,
                id => {
                    let index = (id - UNABBREVIATED - 1) as usize;
                    let abbreviation = shared.get(index).or_else(|| own.get(index - shared.len()));
                    let abbreviation = abbreviation.ok_or(Error::Damaged("a record's abbreviation is not defined"))?;
                    contents.read_record(&mut bits, abbreviation)?;
                }
            }
        }
    }
}

struct Entry<'a> {
    code: u64,
    operands: Range<u32>,
    blob: &'a [u8],
}

/// A decoded block.
#[derive(Default)]
pub(crate) struct Contents<'a> {
    operands: Vec<u64>,
    entries: Vec<Entry<'a>>,
    blocks: Vec<Block<'a>>,
}

impl<'a> Contents<'a> {
    #[inline]
    fn read_record(&mut self, bits: &mut Bits<'a>, abbreviation: &Abbreviation) -> Result<()> {
        let (code, start) = (bits.scalar(abbreviation.code), self.operands.len());
        self.operands.extend(abbreviation.operands.iter().map(|&scalar| bits.scalar(scalar)));
        let mut blob = &[][..];
        match abbreviation.tail {
            Tail::Nothing => {}
            // Most instructions are written so.
            Tail::Array(Scalar::Variable(6)) => self.operands.extend((0..bits.length()?).map(|_| bits.variable(6))),
            Tail::Array(element) => self.operands.extend((0..bits.length()?).map(|_| bits.scalar(element))),
            Tail::Blob => {
                let length = bits.variable(6);
                blob = bits.padded_bytes(length).ok_or(OVERRUN)?;
            }
        }
        if self.operands.len() + self.entries.len() > MAX_OPERANDS {
            return Err(too_many_operands());
        }
        self.entries.push(Entry { code, operands: start as u32..self.operands.len() as u32, blob });
        Ok(())
    }

    pub fn records(&self) -> impl DoubleEndedIterator<Item = Record<'_, 'a>> + ExactSizeIterator {
        self.entries.iter().map(|Entry { code, operands, blob }| Record {
            code: *code,
            operands: &self.operands[operands.start as usize..operands.end as usize],
            blob,
        })
    }

    pub fn blocks(&self, kind: BlockKind) -> impl Iterator<Item = Block<'a>> {
        self.blocks.iter().copied().filter(move |block| block.kind == kind)
    }
}

/// A record, and a cursor over its operands.
#[derive(Clone, Copy)]
pub(crate) struct Record<'c, 'a> {
    pub code: u64,
    /// Those that are not taken yet.
    pub operands: &'c [u64],
    pub blob: &'a [u8],
}

impl<'c> Record<'c, '_> {
    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        self.optional().ok_or(SHORT_RECORD)
    }

    /// An operand that older versions leave out, or that is left out when it is zero.
    #[inline]
    pub fn optional(&mut self) -> Option<u64> {
        self.operands.split_off_first().copied()
    }

    #[inline]
    pub fn numbers<const N: usize>(&mut self) -> Result<[u64; N]> {
        let (&numbers, rest) = self.operands.split_first_chunk().ok_or(SHORT_RECORD)?;
        self.operands = rest;
        Ok(numbers)
    }

    pub fn take(&mut self, count: u64) -> Result<&'c [u64]> {
        usize::try_from(count).ok().and_then(|count| self.operands.split_off(..count)).ok_or(SHORT_RECORD)
    }

    pub fn is_empty(&self) -> bool {
        self.operands.is_empty()
    }

    /// The remaining operands, each of which is one byte.
    pub fn bytes(&self) -> Vec<u8> {
        self.operands.iter().map(|&byte| byte as u8).collect()
    }

    /// Passes over a range of integers of `width` bits.
    pub fn skip_range(&mut self, width: u64) -> Result<()> {
        let words = if width > 64 { self.number().map(|counts| (counts & 0xFFFF_FFFF) + (counts >> 32))? } else { 2 };
        self.take(words).map(drop)
    }
}

/// A signed number has its sign in the lowest bit. A negative zero is the least number.
pub(crate) fn signed(number: u64) -> i64 {
    match (number >> 1) as i64 {
        magnitude if number & 1 == 0 => magnitude,
        0 => i64::MIN,
        magnitude => -magnitude,
    }
}

/// The entry of a table that an operand names.
#[inline]
pub(crate) fn entry<T>(table: &[T], index: u64) -> Option<&T> {
    table.get(usize::try_from(index).ok()?)
}
