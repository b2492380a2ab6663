//! The `impl` around what the back end spells.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use quote::quote;
use sniff_codegen::rust::bind::{self, Implementation, Kind};
use sniff_codegen::rust::paths;
use syn::{DeriveInput, GenericParam, Result};

use super::attrs::Attrs;
use super::item::Item;
use super::places::Places;
use super::references;

/// Parses an item with each of its lifetimes as `'a`, the input's. Covariance makes up for any difference.
pub fn with_one_lifetime(tokens: TokenStream) -> Result<DeriveInput> {
    fn rename(tokens: TokenStream, names: &[Ident]) -> TokenStream {
        let mut after_quote = false;
        let renamed = tokens.into_iter().map(|token| {
            let is_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
            match (std::mem::replace(&mut after_quote, is_quote), token) {
                (true, TokenTree::Ident(name)) if names.contains(&name) => {
                    Ident::new("a", name.span()).into()
                }
                (_, TokenTree::Group(group)) => {
                    let mut inner = Group::new(group.delimiter(), rename(group.stream(), names));
                    inner.set_span(group.span());
                    inner.into()
                }
                (_, token) => token,
            }
        });
        renamed.collect()
    }
    let input: DeriveInput = syn::parse2(tokens.clone())?;
    let names: Vec<_> =
        input.generics.lifetimes().map(|of| of.lifetime.ident.clone()).filter(|name| name != "a").collect();
    if names.is_empty() { Ok(input) } else { syn::parse2(rename(tokens, &names)) }
}

/// The type of a context: nothing, its one part, or a tuple.
pub fn context_type(parts: &[TokenStream]) -> TokenStream {
    if let [only] = parts { only.clone() } else { quote!((#(#parts),*)) }
}

/// The place of one of its `count` parts.
pub fn context_part(index: usize, count: usize) -> TokenStream {
    let index = syn::Index::from(index);
    if count == 1 { quote!((*context)) } else { quote!(context.#index) }
}

/// What an expansion has, even if it fails.
pub struct Expansion<'a> {
    input: &'a DeriveInput,
    runtime: TokenStream,
    pub context: TokenStream,
    /// Items that stand beside the `impl`.
    pub beside: TokenStream,
}

impl<'a> Expansion<'a> {
    pub fn new(input: &'a DeriveInput) -> Self {
        Self { input, runtime: quote!(::sniff_runtime), context: quote!(()), beside: TokenStream::new() }
    }

    pub fn take_settings(&mut self, attrs: &Attrs, places: &Places) {
        if let Some(path) = attrs.call("crate") {
            self.runtime = places.tokens(path.name.span);
        }
        if attrs.key("spec").is_none() {
            let parts = attrs.fields("context").iter().map(|part| references::owned(&part.ty));
            self.context = context_type(&parts.collect::<Vec<_>>());
        }
    }

    /// `impl<..> #name for Type<..> where ..`
    pub fn header(&self, name: &TokenStream, bounds: &[TokenStream]) -> TokenStream {
        self.header_with(&quote!('a), name, bounds)
    }

    fn header_with(
        &self,
        lifetimes: &TokenStream,
        name: &TokenStream,
        bounds: &[TokenStream],
    ) -> TokenStream {
        let (ty, generics) = (&self.input.ident, &self.input.generics);
        let parameters = generics.params.iter().filter_map(|parameter| match parameter {
            GenericParam::Lifetime(_) => None,
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) => Some(quote!(#ident: #bounds)),
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => Some(quote!(const #ident: #ty)),
        });
        let (_, arguments, clause) = generics.split_for_impl();
        let own = clause.iter().flat_map(|clause| &clause.predicates);
        quote!(#[automatically_derived] impl<#lifetimes #(, #parameters)*> #name for #ty #arguments where #(#own,)* #(#bounds,)*)
    }

    pub fn finish(
        &self,
        item: &Item,
        implementation: &Implementation,
        description: &TokenStream,
    ) -> TokenStream {
        let (Implementation { beside, items, borrowing, contexts }, context) =
            (implementation, &self.context);
        let header = self.header(&quote!($SniffBlock<'a>), &bounds(item, contexts));
        let borrowing = borrowing.as_ref().map(|items| {
            let (mut bounds, given) = (bounds(item, contexts), references::given(&item.attrs));
            bounds.push(quote!(Self: 'c));
            let header = self.header_with(&quote!('a: 'c, 'c), &quote!($derive::Borrows<'a, 'c>), &bounds);
            quote!(#header { type Given = #given; #items })
        });
        self.wrap(&quote! {
            #beside
            #borrowing

            #header {
                type Context = #context;

                #items

                #[inline]
                fn describe(text: &mut $derive::SpecText) -> $String {
                    #description
                }
            }
        })
    }

    /// The errors, with an `impl` that keeps them from causing others where the type is used.
    pub fn stand_in(&self, error: &syn::Error) -> TokenStream {
        let (context, never) = (&self.context, quote!({ ::core::unreachable!() }));
        let [block, to_number, from_number, from_arguments] = [
            quote!($SniffBlock<'a>),
            quote!($derive::ToNumber),
            quote!($derive::FromNumber),
            quote!($FromArguments<(i128,)>),
        ]
        .map(|name| self.header(&name, &[]));
        let mut tokens = self.wrap(&quote! {
            #block {
                type Context = #context;
                const FACTS: $derive::Facts = $derive::Facts::BROKEN;
                fn read(_: &mut $Reader<'a, '_>, _: &<Self as $SniffBlock<'a>>::Context) -> $Result<Self> #never
                fn write(&self, _: &mut $Writer, _: &<Self as $SniffBlock<'a>>::Context) -> $Result<()> #never
            }
            #to_number { fn to_number(&self) -> i128 #never }
            #from_number { fn from_number(_: i128) -> $Option<Self> #never }
            #from_arguments { fn from_arguments(_: (i128,)) -> $Result<Self, $ops::Fault> #never }
        });
        tokens.extend(error.to_compile_error());
        tokens
    }

    /// Gives items a scope of their own, and spells the runtime's names in them.
    pub fn wrap(&self, items: &TokenStream) -> TokenStream {
        let beside = &self.beside;
        // What the attributes say decides which lints the code meets, and the user cannot edit that code.
        let tokens = quote! {
            #[allow(unused, non_snake_case, clippy::all, clippy::pedantic)]
            const _: () = {
                use $methods::*;

                #beside
                #items
            };
        };
        paths::full(tokens, &self.runtime)
    }
}

/// What the type parameters must be: readable where they are on the wire, and `Default` where they are skipped.
fn bounds(item: &Item, contexts: &[[TokenStream; 2]]) -> Vec<TokenStream> {
    let mut bounds = Vec::new();
    for parameter in item.input.generics.type_params().map(|parameter| &parameter.ident) {
        // A bound on the type itself would be circular.
        let is_bounded =
            |ty: &TokenStream| mentions(ty.clone(), parameter) && !mentions(ty.clone(), &item.input.ident);
        for [ty, arguments] in contexts.iter().filter(|[ty, _]| is_bounded(ty)) {
            bounds.push(quote!(#ty: $SniffBlock<'a, Context: for<'argument> $FromArguments<#arguments>>));
        }
        for field in item.fields().filter(|field| field.attrs.key("read").is_none()) {
            let leaf = &field.ty.leaf().tokens;
            if mentions(leaf.clone(), parameter) && !field.attrs.has_within("args") {
                bounds.push(quote!(#parameter: $Argument<'a>));
            }
            for layer in field.ty.layers().filter(|layer| mentions(layer.tokens.clone(), parameter)) {
                if let Kind::Converted(wire) = &layer.kind {
                    let (own, wire) = (&layer.tokens, &wire.tokens);
                    bounds.push(quote!(#own: $derive::Represents<#wire>));
                }
            }
        }
        for group in item.groups() {
            for (_, ty) in &group.skipped {
                bounds.extend(mentions(ty.clone(), parameter).then(|| quote!(#ty: $Default)));
            }
        }
    }
    bounds
}

pub fn mentions(tokens: TokenStream, name: &Ident) -> bool {
    bind::mentions(tokens, &|word| word == name)
}
