//! Spelling the runtime's names, which the emitter writes as `$Name`.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};

/// For a module that imports all of the runtime's: the bare name, unless the module has `taken` it.
pub fn short(tokens: TokenStream, taken: impl Fn(&str) -> bool) -> TokenStream {
    replace(tokens, &|name| {
        if taken(&name.to_string()) {
            quote!(::sniff_runtime::__private::#name)
        } else {
            name.into_token_stream()
        }
    })
}

/// For a user's own module: the whole path, from that of the `runtime` crate.
///
/// Function bodies also need `use $methods::*;` in scope.
pub fn full(tokens: TokenStream, runtime: &TokenStream) -> TokenStream {
    replace(tokens, &|name| quote!(#runtime::__private::#name))
}

fn replace(tokens: TokenStream, spell: &dyn Fn(Ident) -> TokenStream) -> TokenStream {
    let mut replaced: Vec<TokenTree> = Vec::new();
    for token in tokens {
        match token {
            TokenTree::Ident(name) if replaced.pop_if(|last| is_dollar(last)).is_some() => {
                replaced.extend(spell(name));
            }
            TokenTree::Group(group) => {
                let mut inner = Group::new(group.delimiter(), replace(group.stream(), spell));
                inner.set_span(group.span());
                replaced.push(inner.into());
            }
            other => replaced.push(other),
        }
    }
    replaced.into_iter().collect()
}

fn is_dollar(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == '$')
}
