//! The runtime's descriptions of a spec's `number`s.

use std::sync::{Mutex, PoisonError};

use sniff_runtime::__private::{Form, Forms, Piece, Word};
use sniff_spec::ir::{NumberForm, Spec};

use crate::int_format;

/// One for each `number`.
///
/// Generated code has them as constants, which is what the runtime's formats refer to. So each distinct one is
/// kept for the life of the process, however often its spec is loaded.
pub fn forms_of(spec: &Spec) -> Vec<&'static Forms> {
    static KEPT: Mutex<Vec<&'static Forms>> = Mutex::new(Vec::new());
    let mut all = Vec::new();
    for number in &spec.numbers {
        let parts: Vec<_> = number.forms.iter().map(|form| parts(form, &all)).collect();
        let rests = || number.forms.iter().map(|form| (form.offset, (form.range.min, form.range.max)));
        let is_same = |kept: &&Forms| {
            let theirs = kept.forms.iter().map(|form| ((form.words, form.pieces), (form.offset, form.range)));
            kept.name == number.name
                && theirs.eq(parts.iter().map(|(words, pieces)| (&words[..], &pieces[..])).zip(rests()))
        };
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        let found = kept.iter().copied().find(is_same).unwrap_or_else(|| {
            let forms = parts.into_iter().zip(rests()).map(|((words, pieces), (offset, range))| Form {
                words: words.leak(),
                pieces: pieces.leak(),
                offset,
                range,
            });
            let made = Box::leak(Box::new(Forms {
                name: number.name.clone().leak(),
                forms: Vec::from_iter(forms).leak(),
            }));
            kept.push(made);
            kept[kept.len() - 1]
        });
        all.push(found);
    }
    all
}

fn parts(form: &NumberForm, earlier: &[&'static Forms]) -> (Vec<Word>, Vec<Piece>) {
    let words = form.words.iter().map(|word| Word {
        format: int_format(word.int, earlier, |_| 0),
        inherits: word.inherits,
        mask: word.mask,
        literal: word.literal,
    });
    let pieces = form.pieces.iter().map(|piece| Piece {
        word: piece.word,
        shift: piece.shift,
        bits: piece.bits,
        range: (piece.range.min, piece.range.max),
        weight: piece.weight,
    });
    (words.collect(), pieces.collect())
}
