//! `.ksy` files on the command line. What they read and write is tested in `cases/kaitai.toml`.

use crate::support::Folder;

const META: &str = "meta: {id: a, endian: le, encoding: ASCII}\n";

fn with_ksy(body: &str) -> Folder {
    let folder = Folder::new();
    folder.put("a.ksy", format!("{META}{body}\n"));
    folder
}

#[test]
fn a_mistake_is_named_at_its_line() {
    let deep = format!("instances: {{x: {{value: '{}1{}'}}}}", "(".repeat(5000), ")".repeat(5000));
    for (body, words) in [
        ("seq: [{id: x, typ: u1}]", ["E010", "did you mean `type`"]),
        ("seq: [{id: x, type: u1, size: 2}]", ["E010", "`size` has no meaning"]),
        ("seq: [{id: x, type: u1, valid: {eq: 1, max: 2}}]", ["E010", "both `eq` and `max`"]),
        ("seq: [{id: size, type: u1}, {id: x, size: sise}]", ["E101", "did you mean `size`"]),
        ("seq: [{id: x, type: u1, if: 1}]", ["E201", "must be a `bool`"]),
        ("seq: [{id: x, size: 1, process: my.cipher}]", ["E009", "`my.cipher`"]),
        ("seq: [{id: x, type: strz, encoding: EBCDIC}]", ["E009", "`EBCDIC`"]),
        (
            "seq: [{id: x, type: n, repeat: eos}]\ntypes: {n: {seq: [{id: v, type: b4}]}}",
            ["E009", "may end inside a byte"],
        ),
        ("instances: {x: {value: y}, y: {value: x}}", ["E205", "depends on itself"]),
        ("instances: {x: {value: 'true ? 1 : \"a\"'}}", ["E201", "no one type"]),
        ("seq: [{id: x, type: u1}}", ["E001", "not YAML"]),
        (&deep, ["E007", "too deeply"]),
    ] {
        with_ksy(body).sniff("check a.ksy").exits(1, &words).exits(1, &["a.ksy:2:"]);
    }
}

#[test]
fn an_endless_instance_is_left_out_with_a_warning() {
    let folder = with_ksy("seq: [{id: x, type: u1}]\ninstances: {again: {pos: 0, type: a}}");
    let dumped = folder.put("a.bin", [7]).sniff("dump a.ksy a.bin --json").exits(0, &["W005", "`again`"]);
    assert_eq!(dumped.text().split_whitespace().collect::<String>(), r#"{"x":7}"#);
}

#[test]
fn imports_are_found_beside_the_file_or_in_an_include_folder() {
    let folder = Folder::new();
    folder.put("a.ksy", "meta: {id: a, imports: [sub/b]}\nseq: [{id: b, type: b}]");
    folder.put("sub/b.ksy", "\u{FEFF}meta: {id: b, imports: [/c]}\r\nseq: [{id: c, type: c}]\r\n");
    folder.put("lib/c.ksy", "meta: {id: c}\nseq: [{id: x, type: u1}]\ninstances: {own: {value: _root.x}}");
    folder.put("a.bin", [7]).sniff("check a.ksy").exits(1, &["b.ksy:1:", "-I DIR"]);
    let dumped = folder.sniff("dump a.ksy a.bin --json -I lib").succeeds();
    assert_eq!(dumped.text().split_whitespace().collect::<String>(), r#"{"b":{"c":{"x":7,"own":7}}}"#);
}

#[test]
fn pack_tells_cases_with_the_same_keys_apart_by_their_subject() {
    let folder = with_ksy(
        "seq: [{id: k, type: u1}, {id: v, type: {switch-on: k, cases: {1: small, 2: large}}}]
types: {small: {seq: [{id: n, type: u1}]}, large: {seq: [{id: n, type: u2}]}}",
    );
    folder.put("a.json", r#"{"k": 2, "v": {"n": 5}}"#).sniff("pack a.ksy a.json -o a.bin").succeeds();
    assert_eq!(folder.get("a.bin"), [2, 5, 0]);
}

#[test]
fn pack_refuses_an_edit_to_an_instance_that_it_skips() {
    let folder = with_ksy(
        "seq: [{id: head, type: head}, {id: offset, type: u1}]
types: {head: {seq: [{id: a, type: u1}], instances: {
    ahead: {pos: _parent.offset, type: u1, io: _root._io}, twice: {value: a * 2}}}}",
    );
    let json = folder.put("a.bin", [1, 2, 7]).sniff("dump a.ksy a.bin --json").succeeds().text().to_owned();
    let packed = |from: &str, to: &str| {
        assert!(json.contains(from), "{json}");
        folder.sniff_fed("pack a.ksy - -o -", json.replace(from, to))
    };
    let edited = packed(r#""a": 1"#, r#""a": 5"#).succeeds();
    assert_eq!((&edited.stdout[..], &*edited.stderr), (&[5, 2, 7][..], ""));
    packed(r#""ahead": 7"#, r#""ahead": 8"#).exits(1, &["`head.ahead`", "would hold something else"]);
}

#[test]
fn every_command_takes_one() {
    let body =
        "seq: [{id: n, type: u1, doc: How many.}, {id: x, size: n}]\ninstances: {twice: {value: n * 2}}";
    let folder = with_ksy(body);
    folder.put("a.bin", [1, 9, 8]).put("b.ksy", format!("{META}{}", body.replace("u1", "u2")));
    assert!(folder.sniff("doc a.ksy").succeeds().text().contains("How many."));
    assert!(folder.sniff("dump a.ksy a.bin").succeeds().text().contains("twice"));
    assert!(folder.sniff("export a.ksy").succeeds().text().contains("twice"));
    folder.sniff("roundtrip a.ksy a.bin").succeeds();
    folder.sniff("gen a.ksy -o out").succeeds();
    folder.sniff("diff a.ksy a.ksy").succeeds();
    folder.sniff("diff a.ksy b.ksy").exits(1, &[]);
}
