//! The names that Rust's symbols have in their source.

/// Without the hashes, which depend on where and how the crate was built. Any other name stays as it is.
pub fn source_name(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}

pub(super) fn is_rust(symbol: &str) -> bool {
    rustc_demangle::try_demangle(symbol).is_ok()
}
