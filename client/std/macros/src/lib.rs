//! The macros of `spvd-std`, which documents them.

mod composite;
mod entry;
mod image;
mod keywords;
mod tokens;

use proc_macro::{Delimiter, TokenStream, TokenTree};

use crate::tokens::{Error, code, group};

/// Makes a function an entry point, and says what its parameters are to Vulkan.
#[proc_macro_attribute]
pub fn spirv(attribute: TokenStream, item: TokenStream) -> TokenStream {
    entry::expand(attribute, item)
}

/// Makes a function panic unless it runs on a GPU.
#[proc_macro_attribute]
pub fn gpu_only(_: TokenStream, item: TokenStream) -> TokenStream {
    let mut tokens: Vec<TokenTree> = item.into_iter().collect();
    let body = code("spirv_std::__private::require_gpu();").into_iter().chain(tokens.pop());
    tokens.into_iter().chain([group(Delimiter::Brace, body)]).collect()
}

/// Behind `Image!`, which gives it the path of `spvd-std` first.
#[doc(hidden)]
#[proc_macro]
pub fn image_type(input: TokenStream) -> TokenStream {
    image::expand(input).unwrap_or_else(Error::into_tokens)
}

/// Lets subgroup operations take a struct member by member, or an enum that converts to and from its `repr`.
#[proc_macro_derive(ScalarComposite)]
pub fn derive_scalar_composite(item: TokenStream) -> TokenStream {
    composite::expand(item).unwrap_or_else(Error::into_tokens)
}
