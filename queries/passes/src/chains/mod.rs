//! Builds one access to one root: the access chains that lead to the scalars that it touches, or the texel.

mod descend;
mod guess;
mod memory;
mod texel;
mod words;

pub(crate) use self::{
    descend::{Cursor, Route},
    memory::{Base, Memory},
    texel::{Datum, Texel},
    words::{from_words, to_words},
};
