//! `spec!`, and loading a spec that a macro names.

use std::env;
use std::path::PathBuf;

use proc_macro2::TokenStream;
use quote::quote;
use sniff_codegen::rust;
use sniff_spec::diagnostic::render;
use sniff_spec::ir::Spec;
use sniff_spec::load;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token};

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let Arguments { path, include, options } = syn::parse2(input)?;
    let (spec, tracking) = load(&path, &include)?;
    let items = rust::tokens(&spec, options);
    Ok(quote!(#tracking #items))
}

/// A checked spec, and the items that make rustc depend on its files.
pub(crate) fn load(path: &LitStr, include: &[LitStr]) -> syn::Result<(Spec, TokenStream)> {
    let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let include: Vec<_> = include.iter().map(|folder| package.join(folder.value())).collect();
    let mut checked = load::parse_file(&package.join(path.value()), &include).check();
    let Some(spec) = checked.spec else {
        for file in &mut checked.sources.files {
            file.path = file.path.strip_prefix(&package).unwrap_or(&file.path).to_owned();
        }
        let diagnostics = render(&checked.diagnostics, &checked.sources, false);
        let message = format!("cannot compile `{}`\n\n{}", path.value(), diagnostics.trim_end());
        return Err(syn::Error::new(path.span(), message));
    };
    let files = checked.sources.files.iter().map(|file| std::path::absolute(&file.path));
    let files = files.collect::<Result<Vec<_>, _>>().map_err(|error| syn::Error::new(path.span(), error))?;
    let files = files.iter().map(|file| file.to_string_lossy());
    Ok((spec, quote!(#(const _: &[u8] = ::core::include_bytes!(#files);)*)))
}

struct Arguments {
    path: LitStr,
    include: Vec<LitStr>,
    options: rust::Options,
}

impl Parse for Arguments {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let wanted = "wanted the path of a spec, as in `spec!(\"formats/wad.sniff\")`";
        let path = input.parse().map_err(|error: syn::Error| syn::Error::new(error.span(), wanted))?;
        let mut arguments = Self { path, include: Vec::new(), options: rust::Options::default() };
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if input.is_empty() {
                break;
            }
            let option: Ident = input.parse()?;
            if option == "serde" {
                arguments.options.serde = true;
            } else if option == "include" {
                input.parse::<Token![=]>()?;
                arguments.include.push(input.parse()?);
            } else {
                let message =
                    format!("unknown option `{option}`; `spec!` takes `serde` and `include = \"DIR\"`");
                return Err(syn::Error::new(option.span(), message));
            }
        }
        Ok(arguments)
    }
}
