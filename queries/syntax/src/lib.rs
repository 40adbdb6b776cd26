//! The LLVM IR reader of the spvd compiler, for LLVM 3 to 23.
//!
//! [`scan`] splits a file into items, and each `read_*` function parses and checks one item on its own.
//! It knows neither salsa nor SPIR-V. This crate is internal to spvd and has no stable interface.

mod attributes;
mod body;
mod constants;
mod debug_info;
mod error;
mod header;
mod lexer;
mod metadata;
mod numbers;
mod operations;
mod parser;
mod scan;
mod types;

pub use attributes::{Attributes, read_attribute_group};
pub use body::{Site, read_body, read_body_with_records, read_sites};
pub use debug_info::{SourceLine, read_debug_info, read_debug_variable, read_source_text, source_line};
pub use error::{Error, Span};
pub use header::{read_address, read_header, read_initializer, read_string_item};
pub use metadata::read_named_metadata;
pub use scan::{Item, ItemKind, Namespace, scan};
pub use types::read_named_type;

use spvd_ir::{Header, Pool, Symbol, Type, Value};

/// The other items of the file being read. `None` from an item means that it has errors of its own.
pub trait File {
    fn pool(&self) -> &Pool;
    /// Looks up a name, given without sigil or quotes.
    fn find(&self, namespace: Namespace, name: &str) -> Option<Symbol>;
    fn text(&self, symbol: Symbol) -> &str;
    fn named_type(&self, symbol: Symbol) -> Option<Type>;
    fn attribute_group(&self, symbol: Symbol) -> Option<&Attributes>;
    /// A global's header, and what a mention of it stands for.
    fn global(&self, symbol: Symbol) -> Option<(&Header, Value)>;
}
