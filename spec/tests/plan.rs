//! What the passes decide that no JSON shows: how the writer gets each field, and which records need a layout.

use std::path::Path;

use sniff_spec::diagnostic::{Code, render};
use sniff_spec::ir::{Role, Size, Spec, StatementKind};
use sniff_spec::load::{Checked, parse_text};

fn checked(text: &str) -> Checked {
    parse_text(Path::new("case.sniff"), text, &[]).check()
}

#[track_caller]
fn spec(text: &str) -> Spec {
    let Checked { sources, spec, diagnostics } = checked(text);
    spec.unwrap_or_else(|| panic!("{}", render(&diagnostics, &sources, false)))
}

/// The role of the first field called `n`.
#[track_caller]
fn role(text: &str) -> &'static str {
    let spec = spec(text);
    let statements = spec.records.iter().flat_map(|record| &record.statements);
    let mut roles = statements.filter_map(|statement| match &statement.kind {
        StatementKind::Field(field) if field.name == "n" => Some(&field.role),
        _ => None,
    });
    match roles.next().expect("there is a field `n`") {
        Role::Stored(_) => "stored",
        Role::Early(_) => "early",
        Role::Patched => "patched",
        Role::Discarded => "discarded",
        Role::Late(_) | Role::LateArray { .. } => "late",
        _ => "computed",
    }
}

#[track_caller]
fn has_layout(text: &str) -> bool {
    spec(text).shapes.iter().any(|shape| shape.layout)
}

#[test]
fn counts_and_tags_are_known_before_they_are_written() {
    assert_eq!(role("u8 n; byte data[n * 2 + 1]"), "early");
    assert_eq!(role("u8 n; for i in 1..n: u8 x"), "early");
    assert_eq!(role("u8 n; match n as body { 1: u8 a; else: u8 b }"), "early");
    assert_eq!(role("u8 k; for i in 0..k { u8 n }; for i in 0..k { byte data[n[i]] }"), "early");
    assert_eq!(role("u8 n; within n { byte data[..] }; i8 more[n]"), "early");
}

#[test]
fn a_size_is_patched_unless_something_needs_it_sooner() {
    assert_eq!(role("u8 n; within n - 1 { byte data[..] }"), "patched");
    assert_eq!(role("u8 n; within n { if n > 1 { u8 x } }"), "late");
    assert_eq!(role("u8 n; u8 sum = sum8(n); within n { byte data[..] }"), "late");
    assert_eq!(role("bits u8 { u7 n; bool b }; within n { byte data[..] }"), "late");
}

#[test]
fn the_proof_goes_no_further_than_its_rules() {
    assert_eq!(role("u8 v; u8 n; assert v > 0; if v > 0: byte data[n]"), "stored");
    assert_eq!(role("u8 v; u8 n; if v & 1 { byte a[n] }; if v % 2 == 0 { byte b[n] }"), "stored");
    assert_eq!(role("u8 n; byte data[n + n]"), "stored");
    assert_eq!(role("u8 n; byte data[n << 1]"), "stored");
}

#[test]
fn instances_of_a_generic_record_agree_on_what_is_stored() {
    let head = "Head<T> { u8 n; T value }\nHead<u8> a\nbyte data[a.n]\n";
    assert_eq!(role(head), "late");
    assert_eq!(role(&format!("{head}Head<i8> b")), "stored");
}

#[test]
fn only_what_has_no_meaning_needs_a_layout() {
    for plain in [
        "u8 n; let size = n - 1; within size { byte data[..] }",
        "u8 v; u8 n; if v { byte a[n] } else { i8 b[n] }",
        "u8 total = sizeof(self); char name[4] pad 0; u8 sum = sum8(name)",
        "while peek(u8) != 0 { u8 x }; u8 = 0",
        "u8 k; u8 n[k]; for i in 0..k { within n[i] { byte data[..] } }",
    ] {
        assert!(!has_layout(plain), "{plain}");
    }
    for kept in
        ["u8 n; at n { u8 x }", "uleb128 x", "char name[4] until 0", "u8 x; align 4", "through zlib { u8 x }"]
    {
        assert!(has_layout(kept), "{kept}");
    }
}

#[test]
fn a_long_chain_of_records_is_refused_without_overflowing_the_stack() {
    let links: String = (0..2000).map(|link| format!("R{link} {{ R{} next }}\n", link + 1)).collect();
    let diagnostics = checked(&format!("R0 first\n{links}R2000 {{ u8 x }}")).diagnostics;
    assert!(!diagnostics.is_empty() && diagnostics.iter().all(|diagnostic| diagnostic.code == Code::TooDeep));
}

#[test]
fn records_nest_no_deeper_than_rustc_allows_in_whatever_order_they_are_used() {
    let chain = |depth: usize| -> String {
        let uses = (0..depth).map(|level| format!("R{level} field{level}[u8]\n"));
        let links = (1..depth).map(|level| format!("R{level} {{ R{} inner }}\n", level - 1));
        uses.chain(links).chain(["R0 { u8 x }".to_owned()]).collect()
    };
    assert!(checked(&chain(95)).spec.is_some());
    assert_eq!(checked(&chain(105)).diagnostics[0].code, Code::TooDeep);
}

#[test]
fn generics_that_branch_without_end_are_one_mistake() {
    let text = "N<u8> root\nN<T> { N<A<T>> a[u8]; N<B<T>> b[u8] }\nA<T> { T x }\nB<T> { T x }";
    let codes: Vec<_> = checked(text).diagnostics.iter().map(|diagnostic| diagnostic.code).collect();
    assert_eq!(codes, [Code::TooDeep]);
}

#[test]
fn sizes_are_found_through_recursion_and_bits() {
    let size = |text: &str| spec(text).records[0].size;
    assert_eq!(size("u8 a; bits { u3 b[3] }; within 4 { byte c[..] }; at a: u8 d"), Size::exactly(7));
    assert_eq!(size("u8 a; if a { u8 b[2] } else { u8 c; u8 d }"), Size::exactly(3));
    assert_eq!(size("N n\nN { u8 next; if next { at next: N n } }"), Size::exactly(1));
    let term = "T t\nT { u8 k; match k as v { 0: T pair[2]; 1: byte leaf[3] } }";
    assert_eq!(size(term), Size::at_least(4));
}

#[test]
fn a_box_goes_where_the_recursion_is_declared() {
    let boxed = |text: &str| {
        let slots = spec(text).shapes.into_iter().flat_map(|shape| shape.slots);
        slots.filter(|slot| slot.boxed).map(|slot| slot.name).collect::<Vec<_>>()
    };
    let wrap = "Wrap<T> { T value }";
    assert_eq!(boxed(&format!("N n\nN {{ u8 a; if a {{ Wrap<N> next }}; N list[u8] }}\n{wrap}")), ["next"]);
    assert_eq!(
        boxed(&format!("L<u8> l\nL<T> {{ T a; u8 b; if b {{ Wrap<L<T>> rest }} }}\n{wrap}")),
        ["rest"]
    );
}
