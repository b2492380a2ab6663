//! Every key, in every place and on every kind of type, changes the generated code or fails the build.

use proc_macro2::TokenStream;

use super::keys::KEYS;

/// What a key is tried with, where its example would not do. A key with several meanings has one for each.
const TRIALS: &[(&str, &[&str])] = &[
    ("after", &["after(check: u8 = 1)"]),
    ("as", &["as = u24", "as = u64", "as = f16", "as = hex(2)", "as = number(N)"]),
    ("at", &["at = n"]),
    ("before", &["before(check: u8 = 1)"]),
    ("bits", &["bits = 1", "bits = n"]),
    ("count", &["count = u32", "count = n", "count = hex(2)"]),
    ("default", &["default = 7"]),
    ("endian", &["endian = \"big\"", "endian = \"inherit\""]),
    ("from", &["from = here, mark = here"]),
    ("read", &["read = f", "read = f, write = g"]),
    ("repeat_until", &["repeat_until = n == 1"]),
    ("tag", &["tag = u16", "tag = 9"]),
    ("within", &["within = n"]),
];

/// Fields that build as they are: the keys that they need, and their types.
const FIELDS: &[(&str, &str)] = &[
    ("", "u8"),
    ("", "u32"),
    ("", "f32"),
    ("", "bool"),
    ("", "Own"),
    ("", "T"),
    ("", "Box<u16>"),
    ("", "()"),
    ("", "[u8; 2]"),
    ("", "[bool; 2]"),
    ("", "[Own; 2]"),
    ("count = u8", "Vec<u8>"),
    ("count = u8", "Vec<bool>"),
    ("count = u8", "Vec<Own>"),
    ("count = 4", "String"),
    ("count = 4, until = 0", "String"),
    ("count = 4", "Chars<'a>"),
    ("until = 0", "Vec<u16>"),
    ("while = n > 1", "Vec<i8>"),
    ("repeat_until = n > 1", "Vec<i8>"),
    ("if = n > 1", "Option<u8>"),
    ("at = u8, nullable", "Option<u8>"),
    ("bits = 8", "u32"),
    ("bits = 8", "Own"),
    ("bits = 1, count = u8", "Vec<bool>"),
    ("as = u8", "Own"),
    ("read = f, write = g", "Own"),
    ("skip", "u32"),
];

/// Items with `KEY` in each other place where a key can stand.
const PLACES: &[&str] = &[
    "#[sniff(KEY)] struct S { n: u8, version: u8, x: u16 }",
    "#[sniff(KEY)] #[sniff(tag = u8)] enum E { A(u16), B }",
    "#[sniff(tag = u8)] enum E { A, #[sniff(KEY)] B { n: u8, version: u8, x: u16 } }",
    "struct S { #[sniff(layout)] #[sniff(KEY)] x: Layout }",
    "#[sniff(try)] enum E { A(u16), #[sniff(KEY)] B(u8) }",
    "#[sniff(tag = u8)] enum E { A(u8), #[sniff(KEY)] B(u8) }",
    "#[sniff(tag = u32)] enum E { A, #[sniff(else)] B(#[sniff(KEY)] u32) }",
    "#[sniff(KEY)] #[sniff(spec = \"tests/ui/held.sniff\")] struct Aabb { min: [i64; 3], max: [i64; 3] }",
    "#[sniff(spec = \"tests/ui/held.sniff\")] struct Aabb { #[sniff(KEY)] min: [i64; 3], max: [i64; 3] }",
    "#[sniff(spec = \"tests/ui/held.sniff\")] struct Named { #[sniff(KEY)] version: u8, name: Option<String> }",
];

/// The code of an item, without the text that `spec_of` prints; none if the derive refuses it.
fn code(item: &str) -> Option<String> {
    let code = super::sniff_block(item.parse::<TokenStream>().unwrap()).unwrap().to_string();
    (!code.contains("compile_error")).then(|| code.split("fn describe").next().unwrap().to_owned())
}

fn trials() -> impl Iterator<Item = &'static str> {
    // These say how to find the runtime and the spec, so a wrong one fails the build.
    KEYS.iter().filter(|key| !["crate", "include", "block"].contains(&key.word)).flat_map(|key| {
        let own = TRIALS.iter().find(|(word, _)| *word == key.word);
        own.map_or(vec![key.example], |(_, trials)| trials.to_vec())
    })
}

/// The keys that leave an item's code as it was.
fn ignored(item: &str, without: &str) -> Vec<String> {
    let plain = code(without).unwrap_or_else(|| panic!("refused: {without}"));
    let with_keys = trials().map(|trial| item.replace("KEY", trial));
    with_keys.filter(|item| code(item).is_some_and(|code| code == plain)).collect()
}

#[test]
fn no_key_on_a_field_or_its_elements_is_ignored() {
    let mut found = Vec::new();
    for (needed, ty) in FIELDS {
        let item = |key: &str| {
            format!(
                "struct S<'a, T> {{ n: u8, version: u8, #[sniff(layout)] l: Layout, #[sniff({needed})] #[sniff({key})] x: {ty} }}"
            )
        };
        found.extend(ignored(&item("KEY"), &item("")));
        found.extend(ignored(&item("each(KEY)"), &item("")));
    }
    // A field that holds nothing is skipped anyway.
    found.retain(|item| !item.contains("#[sniff(skip)] x: ()"));
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn no_key_on_a_type_a_variant_or_a_held_field_is_ignored() {
    let found: Vec<_> = PLACES.iter().flat_map(|item| ignored(item, &item.replace("KEY", ""))).collect();
    assert!(found.is_empty(), "{found:#?}");
}
