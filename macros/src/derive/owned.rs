//! `#[derive(IntoOwned)]`

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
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
            return Err(mistake(
                data.union_token.to_token_stream(),
                "a union cannot be taken apart",
                "make it an enum",
            ));
        }
    };
    let may_borrow = |ty: &syn::Type| {
        generics.params.iter().any(|parameter| match parameter {
            GenericParam::Lifetime(of) => mentions(quote!(#ty), &of.lifetime.ident),
            GenericParam::Type(of) => mentions(quote!(#ty), &of.ident),
            GenericParam::Const(_) => false,
        })
    };
    let mut arms = TokenStream::new();
    for (path, fields) in groups {
        let (mut taken, mut made) = (TokenStream::new(), TokenStream::new());
        for (index, (syn::Field { ty, .. }, member)) in fields.iter().zip(fields.members()).enumerate() {
            let name = format_ident!("field_{index}");
            let value =
                if may_borrow(ty) { quote!(<#ty as $IntoOwned>::into_owned(#name)) } else { quote!(#name) };
            taken.extend(quote!(#member: #name,));
            made.extend(quote!(#member: #value,));
        }
        arms.extend(quote!(#path { #taken } => #path { #made },));
    }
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
                match self { #arms }
            }
        }
    };
    Ok(paths::full(tokens, &runtime))
}
