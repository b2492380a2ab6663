//! What a derived type asks of the types around it, and where it keeps the gaps of a file.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use sniff_spec::ir::{RecordId, ShapeId, Type};

use super::parts::Part;
use super::{Fields, Holder, Target};
use crate::rust::Emitter;

impl Emitter<'_> {
    /// The items of its `SniffBlock` that say so.
    pub(super) fn needs(&self, id: RecordId, parts: &[Part<'_>], target: &Target) -> TokenStream {
        let (places, lossy) = (self.spec[id].places, target.lossy);
        let (ordering, ordered) = target.ordering.spelled();
        let own = quote!($derive::Needs::new(#ordering, #ordered, #places, #lossy));
        let (dropping, gaps) = (lossy.then(|| quote!(.dropping())), self.gaps(id, parts, target));
        if parts.is_empty() {
            return quote!(const NEEDS: $derive::Needs = #own #dropping; #gaps);
        }
        let (mut near, mut all) = (TokenStream::new(), TokenStream::new());
        for part in parts {
            let (path, home, follows) = (part.path(), self.home(part), part.foreign.follows);
            if part.is_remote {
                near.extend(follows.then(|| quote!(.and_unseen())));
                all.extend(quote!(.and(#path::NEEDS, #home, #follows)));
            } else {
                near.extend(quote!(.and(#path::NEEDS, #home, #follows)));
                all.extend(quote!(.and(#path::ALL_NEEDS, #home, #follows)));
            }
        }
        let name = &target.name;
        let message = format!(
            "as a whole file, `{name}` would drop the bytes between the regions of the types in it\n\
             help: give it a field `#[sniff(layout)] layout: Layout`, or mark it `#[sniff(lossy)]`"
        );
        let is_kept = quote!(!<Self as $SniffBlock<'a>>::ALL_NEEDS.homeless);
        let check = quote_spanned!(name.span()=> ::core::assert!(#is_kept, #message));
        quote! {
            const NEEDS: $derive::Needs = #own #near #dropping;
            const ALL_NEEDS: $derive::Needs = #own #all #dropping;
            const AS_A_FILE: () = #check;

            #gaps
        }
    }

    fn home(&self, part: &Part<'_>) -> TokenStream {
        match part.sure_slot {
            _ if part.around.is_decoded => quote!($derive::Home::Decoded),
            _ if self.bound_layout(part.around.group).is_some() => quote!($derive::Home::Beside),
            Some(_) => quote!($derive::Home::Itself),
            None => quote!($derive::Home::None),
        }
    }

    /// The methods that hand out the layout for the gaps: its own, or that of a part which places regions.
    fn gaps(&self, id: RecordId, parts: &[Part<'_>], target: &Target) -> Option<TokenStream> {
        let record = &self.spec[id];
        if !record.places && self.bound?.foreign.is_empty() {
            return None;
        }
        let groups: Vec<(ShapeId, &Fields)> = match (&target.holder, self.spec[record.shape].slots.first()) {
            (Holder::Struct(fields), _) => vec![(record.shape, fields)],
            (Holder::Enum(variants), slot) => {
                let Type::Union(union) = slot?.ty else { return None };
                self.spec[union].variants.iter().map(|variant| variant.shape).zip(variants).collect()
            }
        };
        let (mut shared, mut exclusive) = (TokenStream::new(), TokenStream::new());
        for (shape, Fields { path, slots, layout, .. }) in groups {
            if let Some(layout) = layout {
                let arm = quote!(#path { #layout: element, .. } => $Some(element),);
                shared.extend(arm.clone());
                exclusive.extend(arm);
                continue;
            }
            for part in parts.iter().filter(|part| part.around.group == shape && !part.around.is_decoded) {
                let Some(slot) = part.sure_slot else { continue };
                let (name, of) = (&slots[slot].name, part.path());
                let start = quote!(#path { #name: element, .. } if #of::ALL_NEEDS.places => #of);
                let [get, get_mut] = match part.has_context() {
                    true => [quote!(gaps), quote!(gaps_mut)],
                    false => [quote!(gaps_of), quote!(gaps_of_mut)],
                };
                shared.extend(quote!(#start::#get(element),));
                exclusive.extend(quote!(#start::#get_mut(element),));
            }
        }
        (!shared.is_empty()).then(|| {
            quote! {
                #[inline]
                fn gaps(&self) -> $Option<&$Layout> {
                    match self { #shared _ => $None }
                }

                #[inline]
                fn gaps_mut(&mut self) -> $Option<&mut $Layout> {
                    match self { #exclusive _ => $None }
                }
            }
        })
    }
}
