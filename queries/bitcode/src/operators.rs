//! The keywords of operators and their flags, by their numbers in bitcode.

use crate::{
    bitstream::entry,
    error::{Error, Result},
    text::{Spell, Text, put},
};

/// Keywords by number, and what they are. An empty one is a gap.
pub(crate) struct Keywords(&'static str, &'static [&'static str]);

impl Keywords {
    #[inline]
    pub fn get(&self, number: u64) -> Result<&'static str> {
        entry(self.1, number).copied().filter(|word| !word.is_empty()).ok_or(Error::Unknown(self.0, number))
    }
}

const INTEGER_OPERATORS: Keywords = Keywords(
    "operator",
    &["add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"],
);
const FLOAT_OPERATORS: Keywords = Keywords("operator", &["fadd", "fsub", "fmul", "", "fdiv", "", "frem"]);
const INTEGER_PREDICATES: Keywords =
    Keywords("comparison", &["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]);
const FIRST_INTEGER_PREDICATE: u64 = 32;

#[rustfmt::skip]
const FLOAT_PREDICATES: Keywords = Keywords("comparison", &[
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
]);

#[rustfmt::skip]
pub(crate) const CASTS: Keywords = Keywords("cast", &[
    "trunc", "zext", "sext", "fptoui", "fptosi", "uitofp", "sitofp", "fptrunc", "fpext", "ptrtoint", "inttoptr",
    "bitcast", "addrspacecast", "ptrtoaddr",
]);

#[rustfmt::skip]
pub(crate) const ATOMIC_OPERATORS: Keywords = Keywords("atomic operation", &[
    "xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin", "fadd", "fsub", "fmax", "fmin",
    "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum", "fminimum", "fmaximumnum", "fminimumnum",
]);

pub(crate) const ORDERINGS: Keywords =
    Keywords("atomic ordering", &["", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"]);

/// Several numbers are from before comdats, and mean what a later one does.
#[rustfmt::skip]
pub(crate) const LINKAGES: Keywords = Keywords("linkage", &[
    "external", "weak", "appending", "internal", "linkonce", "external", "external", "extern_weak", "common", "private",
    "weak_odr", "linkonce_odr", "available_externally", "private", "private", "external", "weak", "weak_odr",
    "linkonce", "linkonce_odr",
]);

#[inline]
pub(crate) fn binary(number: u64, is_float: bool) -> Result<&'static str> {
    if is_float { FLOAT_OPERATORS.get(number) } else { INTEGER_OPERATORS.get(number) }
}

/// The opcode and the predicate.
pub(crate) fn comparison(number: u64) -> Result<(&'static str, &'static str)> {
    match number.checked_sub(FIRST_INTEGER_PREDICATE) {
        Some(number) => Ok(("icmp", INTEGER_PREDICATES.get(number)?)),
        None => Ok(("fcmp", FLOAT_PREDICATES.get(number)?)),
    }
}

/// The keyword of each bit from the lowest on, and the bits.
#[derive(Clone, Copy)]
pub(crate) struct Flags(&'static [&'static str], u64);

impl Flags {
    pub fn fast_maths(bits: u64) -> Self {
        // The lowest bit is the old way to say all of the others.
        const ALL: u64 = 0xFE;
        let keywords = &["fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc"];
        Self(keywords, if bits & ALL == ALL { 1 } else { bits })
    }

    pub fn address(bits: u64) -> Self {
        // `inbounds` implies `nusw`.
        Self(&["inbounds", "nusw", "nuw"], if bits & 1 == 1 { bits & !2 } else { bits })
    }

    /// The flags of a binary operator, comparison or cast.
    pub fn of(opcode: &str, bits: u64) -> Self {
        match opcode {
            _ if bits == 0 => Self(&[], 0),
            "add" | "sub" | "mul" | "shl" | "trunc" => Self(&["nuw", "nsw"], bits),
            "udiv" | "sdiv" | "lshr" | "ashr" => Self(&["exact"], bits),
            "or" => Self(&["disjoint"], bits),
            "icmp" => Self(&["samesign"], bits),
            "zext" => Self(&["nneg"], bits),
            // Its lowest bit is `nneg`.
            "uitofp" => Self::fast_maths(bits >> 1),
            _ => Self::fast_maths(bits),
        }
    }
}

impl<T> Spell<T> for Flags {
    #[inline]
    fn spell(self, _: &T, text: &mut Text) {
        if self.1 != 0 {
            let set = self.0.iter().enumerate().filter(|(bit, _)| self.1 >> bit & 1 == 1);
            set.for_each(|(_, &keyword)| put!(text; " ", keyword));
        }
    }
}
