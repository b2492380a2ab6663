//! The type of a `flags` declaration.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::EnumId;

use super::docs;
use super::json::serde_impls;
use crate::rust::{Emitter, spell};

impl Emitter<'_> {
    pub(super) fn declare_flags(&self, id: EnumId, with_serde: bool) -> TokenStream {
        let (listed, name) = (&self.spec[id], self.names.enumeration(id));
        let (base, labels) =
            (spell::prim(listed.base.prim()), listed.members.iter().map(|member| &member.name));
        let masks: Vec<_> = listed.members.iter().map(|member| spell::int(member.value)).collect();
        let members = listed.members.iter().zip(&masks).enumerate().map(|(index, (member, mask))| {
            let doc = docs::comment_or(&member.doc, &format!("The bits {:#x}.", member.value));
            let name = self.names.member(id, index);
            quote!(#doc pub const #name: Self = Self { bits: #mask };)
        });
        let doc = docs::comment_or(&listed.doc, &format!("The flags {}.", docs::code(&listed.name)));
        let json = with_serde.then(|| {
            let give = quote!($json::Serialize::serialize(&$FlagSet::new(self.bits, Self::MEMBERS_), serializer));
            let take = quote!($json::flags(deserializer, Self::MEMBERS_, #base::MAX.into()).map(|bits| Self { bits: bits as #base }));
            serde_impls(&quote!(#name), &quote!(), &give, &take)
        });
        quote! {
            #doc
            #[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
            pub struct #name {
                bits: #base,
            }

            impl #name {
                #(#members)*

                const MEMBERS_: &'static [(&'static str, u64)] = &[#((#labels, #masks)),*];
            }

            ::sniff_runtime::__private::flags!(#name: #base, #name::MEMBERS_);

            impl $IntoOwned for #name {
                type Owned = Self;

                fn into_owned(self) -> Self {
                    self
                }
            }

            #json
        }
    }
}
