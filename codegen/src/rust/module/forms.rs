//! The descriptions of a spec's `number`s.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{NumberForm, NumberId, Range, Spec};

use crate::rust::spell;

pub(super) fn declare(spec: &Spec) -> TokenStream {
    let each = spec.numbers.iter().enumerate().map(|(id, number)| {
        let (item, name, forms) =
            (spell::forms_name(NumberId(id)), &number.name, number.forms.iter().map(form));
        quote!(static #item: $Forms = $Forms { name: #name, forms: &[#(#forms),*] };)
    });
    each.collect()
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
