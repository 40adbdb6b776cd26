//! Why a file cannot be read.

use std::fmt;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a file cannot be read. It displays as a whole message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Truncated,
    /// With what is wrong.
    Damaged(&'static str),
    /// A kind of thing, and a code for it that no known LLVM writes.
    Unknown(&'static str, u64),
    TooOld,
    SeveralModules,
    /// `catchswitch` and its kin, which are refused in text too.
    Funclets,
    /// With the limit, and what it counts.
    Limit(usize, &'static str),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Truncated => write!(f, "this bitcode is cut short"),
            Self::Damaged(cause) => write!(f, "this bitcode is damaged: {cause}"),
            Self::Unknown(thing, code) => {
                write!(f, "this bitcode has an unknown {thing}, number {code}; it is damaged, or not of LLVM 7 to 23")
            }
            Self::TooOld => write!(f, "this bitcode is from before LLVM 7; `llvm-dis` turns it into text that is read"),
            Self::SeveralModules => write!(f, "this bitcode holds several modules; `llvm-modextract` takes one out"),
            Self::Funclets => write!(f, "SPIR-V has no exceptions"),
            Self::Limit(limit, what) => write!(f, "this bitcode has over {limit} {what}, the limit"),
        }
    }
}

impl std::error::Error for Error {}
