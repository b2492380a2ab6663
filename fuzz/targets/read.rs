//! A file of a shipped format. What reads is written back identically, and both engines agree.
#![no_main]

use generated_tests::{abx, gbx, glb, png, snf, wad, zip};
use serde::Serialize;
use sniff_fuzz::{FORMAT, SUBJECT, interpreter, is_limit, limits, lossless};
use sniff_runtime::{ErrorKind, SniffBlock};

fn compare<'a, T: SniffBlock<'a, Context = ()> + Serialize>(bytes: &'a [u8]) {
    let interpreter = interpreter(&FORMAT).unwrap();
    match (lossless(&interpreter, bytes), T::from_bytes_with(bytes, &(), limits())) {
        // Their values differ in size, so they reach the budget at different places.
        (Err(failure), _) if is_limit(&failure) => {}
        (_, Err(error)) if error.kind() == ErrorKind::Limit => {}
        (Ok(interpreted), Ok(generated)) => {
            let json = serde_json::to_string(&interpreter.to_json(&interpreted)).unwrap();
            assert_eq!(serde_json::to_string(&generated).unwrap(), json);
            assert!(generated.to_bytes().unwrap() == bytes, "the bytes differ");
        }
        (interpreted, generated) => assert_eq!(
            interpreted.err().map(|failure| failure.to_string()),
            generated.err().map(|error| error.to_string())
        ),
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match SUBJECT.as_str() {
    "abx" => compare::<abx::Abx>(bytes),
    "gbx" => compare::<gbx::Gbx>(bytes),
    "glb" => compare::<glb::Glb>(bytes),
    "png" => compare::<png::Png>(bytes),
    "snf" => compare::<snf::Snf>(bytes),
    "wad" => compare::<wad::Wad>(bytes),
    "zip" => compare::<zip::Zip>(bytes),
    // `.ci/checks/library` compares the engines on the others.
    _ => drop(lossless(&interpreter(&FORMAT).unwrap(), bytes)),
});
