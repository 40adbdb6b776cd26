//! What a pass may ask about the world outside its function, and how it says no.

use crate::{Function, Header, Metadata, Origin, Pool, Type, Value};

/// A top-level item of one source file. Like a [`Handle`](crate::Handle), it has no meaningful order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Symbol(pub u32);

/// The rest of the program. Each question becomes a dependency, so ask as little as will do.
pub trait Program {
    fn pool(&self) -> &Pool;
    /// The header of a symbol that some checked body, initializer or metadata mentions.
    fn header(&self, symbol: Symbol) -> &Header;
    /// A function's body, from whichever linked file defines it.
    fn body(&self, symbol: Symbol) -> Result<Option<&Function>, NeedsLink>;
    /// Whether a declared function is known to be defined in another of the module's files.
    fn is_linked(&self, declared: Symbol) -> bool;
    /// The function or variable that a symbol is linked to, which is itself if no file has a better one.
    fn definition(&self, symbol: Symbol) -> Result<Symbol, NeedsLink> {
        Ok(symbol)
    }

    /// Whether any of the module's files defines a function or variable.
    fn is_defined(&self, symbol: Symbol) -> Result<bool, NeedsLink> {
        Ok(self.header(symbol).defined || self.header(self.definition(symbol)?).defined)
    }
    fn initializer(&self, symbol: Symbol) -> Option<Value>;
    fn named_type(&self, symbol: Symbol) -> Option<Type>;
    /// The operands of `!name` in the file that holds `near`.
    fn named_metadata(&self, near: Symbol, name: &'static str) -> &[Metadata];
}

/// The answer lies in whichever file the linker chooses, and the question was asked of one file alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NeedsLink;

/// Why work that may look into other files has no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    Refused(Refusal),
    /// It must be done again for each set of linked files.
    NeedsLink,
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<NeedsLink> for Failure {
    fn from(_: NeedsLink) -> Self {
        Self::NeedsLink
    }
}

/// Why valid IR cannot become SPIR-V.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub message: String,
    /// The instruction at fault. Without one, the whole function or variable is.
    pub origin: Option<Origin>,
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), origin: None }
    }

    /// Places the refusal, unless it has a place already.
    pub fn at(mut self, origin: Origin) -> Self {
        self.origin.get_or_insert(origin);
        self
    }
}

/// Returns a [`Refusal`] with a formatted message. Whoever walks the instructions gives it a place.
#[macro_export]
macro_rules! refuse {
    ($($format:tt)*) => {
        return Err($crate::Refusal::new(format!($($format)*)))
    };
}
