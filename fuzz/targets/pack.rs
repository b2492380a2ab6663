//! JSON for a shipped format. What packs reads back equal.
#![no_main]

use sniff_fuzz::{FORMAT, faithful, interpreter};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let interpreter = interpreter(&FORMAT).unwrap();
    match interpreter.from_json(text) {
        Ok(value) => faithful(&interpreter, &value),
        Err(error) => assert!(!error.to_string().is_empty()),
    }
});
