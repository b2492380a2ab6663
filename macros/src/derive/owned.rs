//! `#[derive(IntoOwned)]`

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use sniff_codegen::rust::paths;
use syn::{Data, DeriveInput, GenericParam, Result};

use super::attrs::{Attrs, On};
use super::expand::mentions;
use super::places::{Places, mistake};

pub fn into_owned(input: TokenStream) -> Result<TokenStream> {
    let (input, places) = (syn::parse2::<DeriveInput>(input)?, Places::default());
    // A mistake in the attributes is for the other derive to report.
    let attrs = Attrs::parse(&input.attrs, On::Other, &places).unwrap_or_default();
    let runtime = attrs.call("crate").map_or(quote!(::sniff_runtime), |path| places.tokens(path.name.span));
    let (name, generics) = (&input.ident, &input.generics);
    let groups = match &input.data {
        Data::Struct(data) => vec![(quote!(#name), &data.fields)],
        Data::Enum(data) => data
            .variants
            .iter()
            .map(|syn::Variant { ident, fields, .. }| (quote!(#name::#ident), fields))
            .collect(),
        Data::Union(data) => {
            return Err(mistake(&data.union_token, "a union cannot be taken apart", "make it an enum"));
        }
    };
    let open =
        generics.lifetimes().map(|of| &of.lifetime.ident).chain(generics.type_params().map(|ty| &ty.ident));
    let open: Vec<_> = open.collect();
    let arms = groups.into_iter().map(|(path, fields)| {
        let members: Vec<_> = fields.members().collect();
        let names: Vec<_> = (0..fields.len()).map(|index| format_ident!("field_{index}")).collect();
        let values = fields.iter().zip(&names).map(|(syn::Field { ty, .. }, name)| {
            let may_borrow = open.iter().any(|word| mentions(quote!(#ty), word));
            if may_borrow { quote!(<#ty as $IntoOwned>::into_owned(#name)) } else { quote!(#name) }
        });
        quote!(#path { #(#members: #names),* } => #path { #(#members: #values),* })
    });
    let owned = generics.params.iter().map(|parameter| match parameter {
        GenericParam::Lifetime(_) => quote!('static),
        GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(<#ident as $IntoOwned>::Owned),
        GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident),
    });
    let (parameters, arguments, clause) = generics.split_for_impl();
    let (own, types) =
        (clause.iter().flat_map(|clause| &clause.predicates), generics.type_params().map(|ty| &ty.ident));
    let tokens = quote! {
        #[automatically_derived]
        impl #parameters $IntoOwned for #name #arguments where #(#own,)* #(#types: $IntoOwned,)* {
            type Owned = #name<#(#owned),*>;

            fn into_owned(self) -> Self::Owned {
                match self { #(#arms,)* }
            }
        }
    };
    Ok(paths::full(tokens, &runtime))
}
