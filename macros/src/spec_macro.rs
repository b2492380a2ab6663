//! `spec!`

use proc_macro2::TokenStream;
use quote::quote;
use sniff_codegen::rust;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token};

use crate::load::load;

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let Arguments { path, include, options } = syn::parse2(input)?;
    let (spec, tracking) = load(&path, &Vec::from_iter(&include))?;
    let items = rust::tokens(&spec, options);
    Ok(quote!(#tracking #items))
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
            } else if option == "lazy" {
                arguments.options.lazy = true;
            } else if option == "include" {
                input.parse::<Token![=]>()?;
                arguments.include.push(input.parse()?);
            } else {
                let message = format!(
                    "unknown option `{option}`; `spec!` takes `serde`, `lazy` and `include = \"DIR\"`"
                );
                return Err(syn::Error::new(option.span(), message));
            }
        }
        Ok(arguments)
    }
}
