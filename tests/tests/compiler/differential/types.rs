//! The types of random programs, and their constants.

use std::fmt::{self, Display};

use fastrand::Rng;

/// An integer, or a vector of them.
#[derive(Clone, Copy, PartialEq)]
pub struct Ints {
    pub bits: u32,
    pub length: Option<u32>,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Ints(Ints),
    Array(Box<Type>, u32),
    Struct(Vec<Type>, Packed),
}

pub type Packed = bool;

pub const BOOL: Ints = Ints::scalar(1);
pub const I32: Ints = Ints::scalar(32);
pub const I64: Ints = Ints::scalar(64);

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

impl Ints {
    pub const fn scalar(bits: u32) -> Self {
        Self { bits, length: None }
    }

    pub fn random(rng: &mut Rng) -> Self {
        let bits = match rng.u32(..10) {
            0..5 => pick(rng, &[1, 8, 16, 32, 32, 64]),
            5..8 => pick(rng, &[2, 3, 7, 13, 24, 31, 33, 48, 63]),
            _ => pick(rng, &[65, 96, 128, 128, 130, 192]),
        };
        let length = pick(rng, &[1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 16, 19]);
        Self { bits, length: (rng.bool() && bits * length <= 256 && (length <= 8 || bits <= 8)).then_some(length) }
    }

    pub fn lanes(self) -> u32 {
        self.length.unwrap_or(1)
    }

    pub fn total_bits(self) -> u32 {
        self.bits * self.lanes()
    }

    pub fn lane(self) -> Self {
        Self::scalar(self.bits)
    }

    pub fn with_bits(self, bits: u32) -> Self {
        Self { bits, ..self }
    }

    /// The same shape, holding another type such as `float`.
    pub fn shaped(self, lane: &str) -> String {
        self.length.map_or(lane.to_owned(), |length| format!("<{length} x {lane}>"))
    }

    /// `value` in every lane.
    pub fn splat(self, value: impl Display) -> String {
        self.length.map_or(value.to_string(), |_| format!("splat (i{} {value})", self.bits))
    }

    /// Another shape with as many bits in all.
    pub fn reshaped(self, rng: &mut Rng) -> Self {
        let total = self.total_bits();
        let length = pick(rng, &(1..=16).filter(|&length| total.is_multiple_of(length)).collect::<Vec<_>>());
        Self { bits: total / length, length: (length > 1 || rng.u32(..8) == 0).then_some(length) }
    }

    pub fn constant(self, rng: &mut Rng) -> String {
        let mut lane = || {
            let room = 128 - self.bits.min(128);
            let edges = [0, 1, -1, i128::MIN >> room, i128::MAX >> room, rng.i128(..), rng.i128(..), rng.i128(-9..70)];
            (pick(rng, &edges) << room >> room).to_string()
        };
        match self.length {
            None => lane(),
            Some(length) => format!("<{}>", list((0..length).map(|_| format!("i{} {}", self.bits, lane())))),
        }
    }
}

impl Type {
    /// An array or struct of `leaves`, nested up to `depth` times.
    pub fn aggregate(rng: &mut Rng, leaves: &[Ints], depth: u32) -> Self {
        let member = |rng: &mut Rng| match depth > 1 && rng.u32(..3) == 0 {
            true => Self::aggregate(rng, leaves, depth - 1),
            false => Self::Ints(pick(rng, leaves)),
        };
        match rng.bool() {
            true => Self::Array(Box::new(member(rng)), rng.u32(1..4)),
            false => Self::Struct((0..rng.u32(1..4)).map(|_| member(rng)).collect(), rng.u32(..4) == 0),
        }
    }

    pub fn members(&self) -> Vec<Self> {
        match self {
            Self::Ints(_) => Vec::new(),
            Self::Array(element, length) => vec![(**element).clone(); *length as usize],
            Self::Struct(fields, _) => fields.clone(),
        }
    }

    pub fn constant(&self, rng: &mut Rng) -> String {
        match self {
            Self::Ints(ints) => ints.constant(rng),
            _ => self.enclose(&list(self.members().iter().map(|member| format!("{member} {}", member.constant(rng))))),
        }
    }

    fn enclose(&self, inside: &str) -> String {
        match self {
            Self::Struct(_, true) => format!("<{{ {inside} }}>"),
            Self::Struct(_, false) => format!("{{ {inside} }}"),
            _ => format!("[{inside}]"),
        }
    }
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl From<Ints> for Type {
    fn from(ints: Ints) -> Self {
        Self::Ints(ints)
    }
}

impl Display for Ints {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.shaped(&format!("i{}", self.bits)))
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ints(ints) => ints.fmt(f),
            Self::Array(element, length) => write!(f, "[{length} x {element}]"),
            Self::Struct(fields, _) => f.write_str(&self.enclose(&list(fields))),
        }
    }
}
