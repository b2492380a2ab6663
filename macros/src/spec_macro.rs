//! `spec!`

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use sniff_codegen::rust;
use syn::parse::{Parse, ParseStream};
use syn::{Ident, LitStr, Token, parenthesized};

use crate::load::{Loaded, load, load_inline};

pub(crate) fn expand(input: TokenStream) -> syn::Result<TokenStream> {
    let Arguments { spec: literal, include, options, fit } = syn::parse2(input)?;
    let is_inline = literal.token().to_string().starts_with('r');
    let loaded = if is_inline { load_inline } else { load }(&literal, &Vec::from_iter(&include))?;
    let (tracking, Loaded { spec, warnings, .. }) = (loaded.tracking(), loaded);
    let items = match fit.unmatched(&spec).into_iter().next() {
        Some(problem) => Err(problem),
        None => rust::fitted_tokens(&spec, options, &fit),
    };
    let items = items.map_err(|problem| syn::Error::new(Span::call_site(), problem))?;
    let warnings = warnings.iter().map(|text| warning(text, literal.span()));
    Ok(quote!(#tracking #(#warnings)* #items))
}

/// A macro cannot warn, but the compiler does about the use of a deprecated item.
fn warning(text: &str, span: Span) -> TokenStream {
    let text = format!("\n{}", text.trim_end());
    quote_spanned! {span=>
        const _: () = {
            #[deprecated = #text]
            struct SpecWarning;
            let _ = SpecWarning;
        };
    }
}

struct Arguments {
    /// The path of the spec or, as a raw string, its text.
    spec: LitStr,
    include: Vec<LitStr>,
    options: rust::Options,
    fit: rust::Fit,
}

impl Parse for Arguments {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let wanted =
            "wanted the path of a spec, as in `spec!(\"formats/wad.sniff\")`, or its text as a raw string";
        let spec = input.parse().map_err(|error: syn::Error| syn::Error::new(error.span(), wanted))?;
        let (mut include, mut options, mut fit) =
            (Vec::new(), rust::Options::default(), rust::Fit::default());
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if input.is_empty() {
                break;
            }
            let option: Ident = input.parse()?;
            match &*option.to_string() {
                "serde" => options.serde = true,
                "lazy" => options.lazy = true,
                "include" => {
                    input.parse::<Token![=]>()?;
                    include.push(input.parse()?);
                }
                "derive" => fit.derives.push(pair(input)?),
                "attribute" => fit.attributes.push(pair(input)?),
                "map_type" => fit.types.push(pair(input)?),
                "extern_path" => fit.externs.push(pair(input)?),
                _ => {
                    let message = format!(
                        "unknown option `{option}`; `spec!` takes `serde`, `lazy`, `include = \"DIR\"`, `derive(..)`, \
                         `attribute(..)`, `map_type(..)` and `extern_path(..)`"
                    );
                    return Err(syn::Error::new(option.span(), message));
                }
            }
        }
        Ok(Self { spec, include, options, fit })
    }
}

/// `("Header", "Eq, Hash")`, as for the method of `Config`.
fn pair(input: ParseStream<'_>) -> syn::Result<(String, String)> {
    let content;
    parenthesized!(content in input);
    let (path, _, text): (LitStr, Token![,], LitStr) = (content.parse()?, content.parse()?, content.parse()?);
    content.parse::<Option<Token![,]>>()?;
    Ok((path.value(), text.value()))
}
