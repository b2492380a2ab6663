//! The macros of sniff. Use them through `sniff-runtime`.

mod derive;
#[cfg(feature = "text")]
mod load;
#[cfg(feature = "text")]
mod spec_macro;

use proc_macro::TokenStream;

#[doc = include_str!("derive.md")]
#[proc_macro_derive(SniffBlock, attributes(sniff))]
pub fn derive_sniff_block(input: TokenStream) -> TokenStream {
    derive::sniff_block(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Gives a type that borrows from its input `into_owned()`, as generated types have.
///
/// Each field that mentions a lifetime or a type parameter must implement `IntoOwned`, so it cannot be a reference.
#[proc_macro_derive(IntoOwned, attributes(sniff))]
pub fn derive_into_owned(input: TokenStream) -> TokenStream {
    derive::owned::into_owned(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Makes a unit struct an integer type with several forms, which a derived type names as `number(Length)`.
///
/// ```
/// use sniff_runtime::{Layout, Number, SniffBlock};
///
/// #[derive(Number)]
/// #[sniff(endian = "big", form(_: u1 = 0, value: u7), form(_: u8 = 0x82, value: u16))]
/// struct Length;
///
/// #[derive(SniffBlock)]
/// struct Value {
///     #[sniff(count = number(Length))]
///     data: Vec<u8>,
///     #[sniff(layout)]
///     layout: Layout,
/// }
///
/// assert_eq!(Value::from_bytes(&[0x82, 0, 1, 7])?.data, [7]);
/// # Ok::<(), sniff_runtime::Error>(())
/// ```
#[proc_macro_derive(Number, attributes(sniff))]
pub fn derive_number(input: TokenStream) -> TokenStream {
    derive::forms::number(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}

/// Turns a spec into types with readers and writers, with no build script.
///
/// ```text
/// mod wad { sniff_runtime::spec!("formats/wad.sniff"); }
/// mod map { sniff_runtime::spec!("formats/map.sniff", serde, include = "formats/common"); }
/// mod pair { sniff_runtime::spec! { r"format pair; u8 left; u8 right", derive("Pair", "Eq, Hash") } }
/// ```
///
/// A raw string is the spec itself, and any other is its path. Paths start at the folder of the package's
/// `Cargo.toml`. The options are those of `sniff_codegen::Config`: `serde`, `lazy`, `include = "DIR"`, and `derive`,
/// `attribute`, `map_type` and `extern_path` with two strings each. An edit to the spec or to an import rebuilds the
/// crate. The spec's warnings come as the lint `deprecated`.
#[cfg(feature = "text")]
#[proc_macro]
pub fn spec(input: TokenStream) -> TokenStream {
    spec_macro::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
