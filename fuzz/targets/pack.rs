//! JSON for a shipped format. What packs reads back equal.
#![no_main]

use fastrand::Rng;
use sniff_fuzz::{FORMAT, faithful, interpreter, json, offer};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let interpreter = interpreter(&FORMAT).unwrap();
    match interpreter.from_json(text) {
        Ok(value) => faithful(&interpreter, &value),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});

libfuzzer_sys::fuzz_mutator!(|text: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    let edited = (random.u8(..4) > 0).then(|| json::edited(&text[..size], &mut random)).flatten();
    offer(edited, &mut text[..most]).unwrap_or_else(|| libfuzzer_sys::fuzzer_mutate(text, size, most))
});

libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], room: &mut [u8], seed: u32| {
    offer(json::crossed(first, second, &mut Rng::with_seed(seed.into())), room).unwrap_or(0)
});
