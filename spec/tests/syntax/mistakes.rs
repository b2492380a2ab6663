//! Real mistakes, each beside the message that it deserves.

use std::fmt::Write;
use std::fs;

use sniff_spec::diagnostic::Code;

use crate::{corpus, messages, parse};

/// `mistakes.txt` holds texts, each after a line of `====` and with its messages after a line of `----`.
#[test]
fn each_mistake_has_its_message() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/syntax/mistakes.txt");
    let expected = fs::read_to_string(path).unwrap();
    let mut found = String::new();
    for case in expected.split("====\n").skip(1) {
        let text = case.split("----\n").next().unwrap();
        let parsed = parse(text);
        assert_eq!(parsed.diagnostics.len(), 1, "{text}{}", messages(&parsed));
        write!(found, "====\n{text}----\n{}", messages(&parsed)).unwrap();
    }
    expect_test::expect_file![path].assert_eq(&found);
}

#[test]
fn all_mistakes_are_reported_at_once_and_the_rest_is_kept() {
    let parsed = parse("u8 a b\nu8 c\nif c = 1:\n    u8 d[\nA {\n    * u8 e\n    u8 f = 0x\n}\n");
    let lines: Vec<_> = parsed.diagnostics.iter().map(|d| parsed.sources.line_column(d.span).0).collect();
    assert_eq!(lines, [1, 3, 4, 6, 7], "{}", messages(&parsed));
    assert_eq!(parsed.module.files[0].to_string(), "u8 c\n\nA {}\n");
}

#[test]
fn extreme_nesting_is_refused() {
    let n = 20_000;
    for text in [
        "if a {".repeat(n),
        "if a: ".repeat(n) + "u8 x",
        format!("let x = {}1{}", "(".repeat(n), ")".repeat(n)),
        format!("let x = {}1", "-".repeat(n)),
        format!("let x = {}1", "not ".repeat(n)),
        format!("let x = {}1", "1 + ".repeat(n)),
        format!("let x = a{}", ".b".repeat(n)),
        format!("let x = {}1", "if ".repeat(n)),
        format!("let x = {}{{ 1 }}", "if a { 1 } else ".repeat(n)),
        format!("{}u8{} x", "A<".repeat(n), ">".repeat(n)),
        format!("u8 x{}", "[1]".repeat(n)),
        "if a {}".to_owned() + &" else if a {}".repeat(n),
    ] {
        let parsed = parse(&text);
        assert!(parsed.diagnostics.iter().any(|d| d.code == Code::TooDeep), "{}", &text[..40]);
        assert!(messages(&parsed).len() < 2000);
    }
}

#[test]
fn damaged_specs_never_panic_and_sound_ones_still_print() {
    const SCRAPS: &[&str] = &[
        "{", "}", "(", ")", "[", "]", ":", ";", "\n", "\t", " ", "\"", "'", "/*", "*/", "//", "<", ">", "é",
        "if ", " else ", "\\", ",", "..", "=",
    ];
    let mut seed = 0x9E37_79B9_7F4A_7C15_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    for spec in corpus::specs().iter().filter(|spec| spec.is_ascii() && spec.len() < 1000) {
        for _ in 0..40 {
            let at = below(spec.len());
            let rest = (at + below(4)).min(spec.len());
            let text = [&spec[..at], SCRAPS[below(SCRAPS.len())], SCRAPS[below(SCRAPS.len())], &spec[rest..]]
                .concat();
            let parsed = parse(&text);
            if messages(&parsed).is_empty() {
                let printed = parsed.module.files[0].to_string();
                assert!(parse(&printed).diagnostics.is_empty(), "{text}\n{printed}");
            }
        }
    }
}
