//! The macros of sniff. Use them through `sniff-runtime`.

mod spec_macro;

use proc_macro::TokenStream;

/// Turns a spec into types with readers and writers, with no build script.
///
/// ```text
/// mod wad { sniff_runtime::spec!("formats/wad.sniff"); }
/// mod map { sniff_runtime::spec!("formats/map.sniff", serde, include = "formats/common"); }
/// ```
///
/// Paths start at the folder of the package's `Cargo.toml`. `serde` gives the types `Serialize` and
/// `Deserialize`, and each `include` adds a folder in which to look for imports. An edit to the spec or to an
/// import rebuilds the crate. A macro cannot warn: `sniff check` shows a spec's warnings.
#[proc_macro]
pub fn spec(input: TokenStream) -> TokenStream {
    spec_macro::expand(input.into()).unwrap_or_else(syn::Error::into_compile_error).into()
}
