//! A spec, then a zero byte, then data. Whatever `check` accepts goes through every back end.
#![no_main]

use std::path::Path;

use sniff_codegen::{doc, ksy, rust};
use sniff_fuzz::{SUBJECT, interpreter, lossless};
use sniff_spec::{diagnostic, load};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut parts = input.splitn(2, |&byte| byte == 0);
    let Some(Ok(text)) = parts.next().map(str::from_utf8) else { return };
    let checked = load::parse_text(Path::new(&format!("fuzzed.{}", *SUBJECT)), text, &[]).check();
    diagnostic::render(&checked.diagnostics, &checked.sources, false);
    assert_eq!(checked.spec.is_none(), checked.diagnostics.iter().any(|diagnostic| diagnostic.is_error()));
    let Some(spec) = checked.spec else { return };
    rust::source(&spec, rust::Options { serde: true, lazy: true });
    doc::document(&spec, doc::Format::Html, None);
    ksy::export(&spec);
    if let Some(interpreter) = interpreter(&spec) {
        let _ = lossless(&interpreter, parts.next().unwrap_or_default());
    }
});
