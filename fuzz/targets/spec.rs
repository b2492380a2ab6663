//! A spec, then a zero byte, then data. Whatever `check` accepts goes through every back end.
#![no_main]

use std::path::Path;

use fastrand::Rng;
use sniff_codegen::{doc, ksy, rust};
use sniff_fuzz::{SUBJECT, faithful, interpreter, json, lossless, offer, text};
use sniff_spec::{diagnostic, load};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((text, data)) = text::parts(input) else { return };
    let checked = load::parse_text(Path::new(&format!("fuzzed.{}", *SUBJECT)), text, &[]).check();
    diagnostic::render(&checked.diagnostics, &checked.sources, false);
    assert_eq!(checked.spec.is_none(), checked.diagnostics.iter().any(|diagnostic| diagnostic.is_error()));
    let Some(spec) = checked.spec else { return };
    rust::source(&spec, rust::Options { serde: true, lazy: true });
    doc::document(&spec, doc::Format::Html, None);
    ksy::export(&spec);
    let Some(interpreter) = interpreter(&spec) else { return };
    let Ok(value) = lossless(&interpreter, data) else { return };
    // Edits cost little beside the back ends, so each spec gets many.
    let dump = serde_json::to_vec(&interpreter.to_json(&value)).unwrap();
    let mut random = Rng::with_seed(0);
    for _ in 0..(8192 / dump.len()).min(32) {
        if let Some(Ok(edited)) = json::edited(&dump, &mut random).map(|text| interpreter.from_json(&text)) {
            faithful(&interpreter, &edited);
        }
    }
});

libfuzzer_sys::fuzz_mutator!(|input: &mut [u8], size: usize, most: usize, seed: u32| {
    let (mut random, old) = (Rng::with_seed(seed.into()), &input[..size]);
    let data =
        old.iter().position(|&byte| byte == 0).map(|zero| zero + 1).filter(|&data| data < size.min(most));
    let edited = (random.u8(..3) == 0).then(|| text::crossed(old, old, &mut random)).flatten();
    offer(edited, &mut input[..most]).unwrap_or_else(|| {
        let start = data.filter(|_| random.bool()).unwrap_or(0);
        start + libfuzzer_sys::fuzzer_mutate(&mut input[start..], size - start, most - start)
    })
});

libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], room: &mut [u8], seed: u32| {
    offer(text::crossed(first, second, &mut Rng::with_seed(seed.into())), room).unwrap_or(0)
});
