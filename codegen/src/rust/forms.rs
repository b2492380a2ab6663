//! The descriptions of a spec's `number`s.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Number, NumberForm, NumberId, Range, Spec};

use crate::rust::spell;

/// `given` has the forms of a number that only stands in for one of the user's.
pub(super) fn declare(spec: &Spec, given: &dyn Fn(&str) -> Option<TokenStream>) -> TokenStream {
    let mut items = TokenStream::new();
    for (id, number) in spec.numbers.iter().enumerate() {
        let (item, forms) =
            (spell::forms_name(NumberId(id)), given(&number.name).unwrap_or_else(|| forms(number)));
        items.extend(quote!(static #item: $Forms = #forms;));
    }
    items
}

/// The runtime's description of a number.
pub fn forms(number: &Number) -> TokenStream {
    let (name, forms) = (&number.name, number.forms.iter().map(form));
    quote!($Forms { name: #name, forms: &[#(#forms),*] })
}

fn form(form: &NumberForm) -> TokenStream {
    let words = form.words.iter().map(|word| {
        let (format, inherits) = (spell::format(word.int, |_| quote!(false)), word.inherits);
        let [mask, literal] = [word.mask, word.literal].map(spell::int);
        quote!($Word { format: #format, inherits: #inherits, mask: #mask, literal: #literal })
    });
    let pieces = form.pieces.iter().map(|piece| {
        let [word, shift, bits] = [piece.word, piece.shift.into(), piece.bits.into()].map(spell::size);
        let (range, weight) = (range(piece.range), spell::int(piece.weight));
        quote!($Piece { word: #word, shift: #shift, bits: #bits, range: #range, weight: #weight })
    });
    let (offset, range) = (spell::int(form.offset), range(form.range));
    quote!($Form { words: &[#(#words),*], pieces: &[#(#pieces),*], offset: #offset, range: #range })
}

fn range(range: Range) -> TokenStream {
    let [min, max] = [range.min, range.max].map(spell::int);
    quote!((#min, #max))
}
