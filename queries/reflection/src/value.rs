//! The default of a specialization constant.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

/// A scalar's value. JSON shows it bare (`true`, `16`, `0.5`), with `"inf"`, `"-inf"` and `"NaN"` as strings.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Value {
    Bool(bool),
    /// Wide enough for both `i64` and `u64`.
    Integer(i128),
    Float(f64),
}

/// Floats compare by their bits, so that a reflection always equals itself.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Integer(a), Self::Integer(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
            _ => false,
        }
    }
}

impl Eq for Value {}

/// The form for binary formats, which cannot tell a bare value's kind.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Value")]
enum Tagged {
    Bool(bool),
    Integer(i128),
    Float(f64),
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match *self {
            _ if !serializer.is_human_readable() => Tagged::serialize(self, serializer),
            Self::Bool(value) => serializer.serialize_bool(value),
            Self::Integer(value) => serializer.serialize_i128(value),
            Self::Float(value) if value.is_finite() => serializer.serialize_f64(value),
            Self::Float(value) => serializer.collect_str(&value),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Bare {
            Bool(bool),
            Unsigned(u64),
            Signed(i64),
            Float(f64),
            NotFinite(String),
        }
        if !deserializer.is_human_readable() {
            return Tagged::deserialize(deserializer);
        }
        Ok(match Bare::deserialize(deserializer)? {
            Bare::Bool(value) => Self::Bool(value),
            Bare::Unsigned(value) => Self::Integer(value.into()),
            Bare::Signed(value) => Self::Integer(value.into()),
            Bare::Float(value) => Self::Float(value),
            Bare::NotFinite(text) => Self::Float(text.parse().map_err(D::Error::custom)?),
        })
    }
}
