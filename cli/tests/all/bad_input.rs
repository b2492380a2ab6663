//! Hostile data, specs and JSON get a refusal, with 512 MB of address space.
#![cfg(target_os = "linux")]

use serde_json::json;

use crate::support::{Folder, Outcome, SNIFF, bytes};

/// A debug build is slow to use up the default budget.
const SMALL_BUDGET: &str = "--max-memory 1M";

/// Runs `sniff` under the cap. The limit on processor time only turns a hang into a failure.
fn capped(folder: &Folder, line: &str) -> Outcome {
    let script = r#"ulimit -v 524288 && ulimit -t 60 && exec "$0" "$@""#;
    Outcome::of(folder.command("sh").args(["-c", script, SNIFF]).args(line.split_whitespace()))
}

#[track_caller]
fn refuses_data(spec: &str, data: &[u8], said: &str) {
    let folder = Folder::with_spec(&format!("endian little\n{spec}"));
    folder.put("a.bin", data).sniff("check a.sniff").succeeds();
    for form in ["", "--json", "--all"] {
        capped(&folder, &format!("dump a.sniff a.bin {form} {SMALL_BUDGET}")).exits(1, &[said]);
    }
    let survey = capped(&folder, &format!("roundtrip a.sniff a.bin {SMALL_BUDGET}")).exits(1, &[]);
    assert!(survey.text().contains(said), "{}", survey.text());
}

#[track_caller]
fn refuses_json(spec: &str, text: &str, said: &str) {
    let folder = Folder::with_spec(&format!("endian little\n{spec}"));
    capped(folder.put("a.json", text), "pack a.sniff a.json -o a.bin").exits(1, &[said]);
}

const CHAIN: &str = "Node node\nNode { bool more; if more { Node next } }";

#[test]
fn huge_counts_and_sizes() {
    for spec in [
        "u64 n\nu64 items[n]",
        "byte data[u64]",
        "utf16 text[u64]",
        "u64 n\nfor i in 0..n as items { u8 a; u8 b }",
        "u64 size\nwithin size: byte data[..]",
        "u64 offset\nat offset: u8 a",
        "u64 to\nalign to",
    ] {
        refuses_data(spec, &bytes("ff*8 0102"), "incomplete input");
    }
}

#[test]
fn a_product_that_overflows() {
    refuses_data("u64 a\nu64 b\nbyte data[a * b * b]", &[0xff; 20], "overflows");
    refuses_data("u8 a\nbyte data[1 << a]", &[200], "overflows");
}

#[test]
fn nesting_a_million_deep() {
    refuses_data(CHAIN, &[1; 1_000_000], "--max-depth");
    refuses_data("Tree tree\nTree { Tree children[u8] }", &[1; 1_000_000], "--max-depth");
}

#[test]
fn elements_of_no_size() {
    refuses_data("u8 size\nloop as items: byte data[size]", &[0, 1], "reads none");
    refuses_data(
        "u8 size\nPart(size) items[u64]\nPart(u8 n) { byte data[n] }",
        &bytes("00 ff*8"),
        "reads none",
    );
    refuses_data("u8 size\nfor i in 0..4000000000 as items: byte data[size]", &[0], "--max-memory");
    let doubling: String =
        (0..60).map(|n| format!("R{n} {{ for i in 0..2 as parts {{ R{} part }} }}\n", n + 1)).collect();
    refuses_data(&format!("R0 r\n{doubling}R60 {{}}"), &[], "--max-memory");
}

#[test]
fn pointers_that_cycle_or_fan_out() {
    refuses_data(
        "Node node\nNode { u8 offset; if offset != 0 { at offset { Node next } } }",
        &[1, 1],
        "--max-depth",
    );
    let fork = "Node node\nNode { u8 a; u8 b; if a != 0 { at a { Node left }; at b { Node right } } }";
    let levels: Vec<u8> = (1..100).flat_map(|level| [2 * level; 2]).chain([0, 0]).collect();
    refuses_data(fork, &levels, "--max-memory");
    let copies = "u16 n\nfor i in 0..n as copies { u8 offset; at offset { utf8 text[30000] } }";
    refuses_data(copies, &bytes("3075 02*30000"), "--max-memory");
}

#[test]
fn a_small_stream_that_claims_or_yields_too_much() {
    for codec in ["lz4", "lzo"] {
        let spec = format!("u64 size\nwithin .. through {codec}(size): byte data[..]");
        refuses_data(&spec, &bytes("0000000000010000 11 00 00"), "--max-memory");
    }
    for codec in ["deflate", "gzip", "zlib", "zstd"] {
        let spec = format!("within .. through {codec} {{ u8 a; align 2000000 }}");
        let folder = Folder::with_spec(&spec);
        let stream = folder.sniff_fed("pack a.sniff - -o -", r#"{"a": 0}"#).succeeds().stdout;
        refuses_data(&spec, &stream, "--max-memory");
    }
}

#[test]
fn a_cut_last_record() {
    refuses_data("loop as items { u8 a; u32 b }", &bytes("01*5000 01 0203"), "items[1000].b");
}

#[test]
fn json_that_nests_or_asks_for_too_much() {
    let deep = r#"{"node": "#.to_owned() + &r#"{"more": true, "next": "#.repeat(1_000_000);
    refuses_json(CHAIN, &deep, "--max-depth");
    refuses_json("i8 items[u8]", &format!(r#"{{"items": {}"#, "[".repeat(1_000_000)), "items[0]");
    let huge = json!({"n": 1u64 << 40}).to_string();
    refuses_json("u64 n\nu8 = 0\nalign n", &huge, "--max-memory");
    refuses_json("u64 n\nfor i in 0..n: u8 = 0", &huge, "--max-memory");
    refuses_json("u64 n\nat n * n: u8 = 0", &huge, "error");
}

#[test]
fn specs_that_nest_or_cycle() {
    let deep = |open: &str, core: &str, close: &str| open.repeat(20_000) + core + &close.repeat(20_000);
    let chain: String = (0..2000).map(|n| format!("type A{n} = A{}[1]\n", n + 1)).collect();
    let fan: String = (0..40).map(|n| format!("type A{n} = P<A{0}, A{0}>\n", n + 1)).collect();
    for spec in [
        format!("A0 a\n{fan}type A40 = i8\nP<A, B> {{ A a; B b }}"),
        format!("u8 a\n{}", deep("if a {", "u8 b", "}")),
        format!("byte a[{}]", deep("(", "1", ")")),
        format!("u8 n\nbyte a[{}]", deep("-", "n", "")),
        format!("u8 n\nbyte a[{}]", deep("n + ", "n", "")),
        format!("{} a\nB<T> {{ T t }}", deep("B<", "u8", ">")),
        format!("i8 a{}", deep("", "", "[1]")),
        format!("A0 a\n{chain}type A2000 = i8"),
        "type A = B\ntype B = A\nA a".to_owned(),
        "A a\nA { B b }\nB { A a }".to_owned(),
        "G<u8> g\nG<T> { bool more; if more { G<G<T>> next } }".to_owned(),
        "G<u8> g\nG<T> { bool more; if more { G<T[1]> next } }".to_owned(),
        "G<u8> g\nP<A, B> { A a; B b }\nG<T> { bool more; if more { G<P<T, T>> a; G<T[2]> b } }".to_owned(),
    ] {
        capped(&Folder::with_spec(&spec), "check a.sniff").exits(1, &["error", "a.sniff:"]);
    }
}

#[test]
fn arrays_that_nest_through_aliases() {
    for wrapped in ["@", "Box<@>"] {
        let alias =
            |n| format!("type A{n} = {}{}\n", wrapped.replace('@', &format!("A{}", n + 1)), "[1]".repeat(8));
        let sniff = |aliases: usize| {
            let chain: String = (0..aliases).map(alias).collect();
            let spec = format!("A0 a\n{chain}type A{aliases} = i8\nBox<T> {{ T item }}");
            Folder::with_spec(&spec).sniff("gen a.sniff -o out")
        };
        sniff(8).succeeds();
        sniff(9).exits(1, &["E007", "more than 64 levels", "a.sniff:"]);
    }
}

#[test]
fn a_long_length_is_not_taken_for_endless_generics() {
    let name = "n".repeat(100);
    let spec = format!("u8 {name}\nbyte a[{}]", [name.as_str(); 50].join(" + "));
    Folder::with_spec(&spec).sniff("check a.sniff").succeeds();
}

#[test]
fn ksy_files_that_nest_or_multiply() {
    let deep = |open: &str, core: &str, close: &str| open.repeat(20_000) + core + &close.repeat(20_000);
    let laughs: String = (0..40).map(|n| format!("-a{}: &a{0} [*a{n}, *a{n}]\n", n + 1)).collect();
    for body in [
        format!("seq: {}", deep("[", "", "]")),
        format!("types: {}", deep("{a: {types: ", "{}", "}}")),
        format!("instances: {{a: {{value: '{}'}}}}", deep("(", "1", ")")),
        format!("instances: {{a: {{value: '{}'}}}}", deep("1 + ", "1", "")),
        format!("-a0: &a0 x\n{laughs}"),
    ] {
        let folder = Folder::new();
        folder.put("a.ksy", format!("meta: {{id: a}}\n{body}"));
        capped(&folder, "check a.ksy").exits(1, &["error", "a.ksy:"]);
    }
}

#[test]
fn imports_may_cycle() {
    let folder = Folder::with_spec("import \"b.sniff\"\nimport \"a.sniff\"\nB b");
    capped(folder.put("b.sniff", "import \"a.sniff\"\nB { u8 c }"), "check a.sniff").succeeds();
}

#[test]
fn each_limit_can_be_raised() {
    let (folder, data) = (Folder::with_spec(CHAIN), bytes("01*1000 00"));
    folder.put("a.bin", &data).sniff("dump a.sniff a.bin --json").exits(1, &["256 deep"]);
    let dumped = folder.sniff("dump a.sniff a.bin --json --max-depth 1001").succeeds();
    folder.put("a.json", dumped.stdout).sniff("pack a.sniff a.json -o -").exits(1, &["--max-depth"]);
    assert_eq!(folder.sniff("pack a.sniff a.json -o - --max-depth 1001").succeeds().stdout, data);
    folder.sniff("dump a.sniff a.bin --max-depth 1001").succeeds();
    folder.sniff("dump a.sniff a.bin --max-depth 1001 --max-stack 64K").exits(1, &["--max-stack"]);
    folder.sniff("dump a.sniff a.bin --max-depth 1001 --max-memory 0").exits(1, &["--max-memory"]);
}

#[test]
fn a_stream_of_gigabytes_meets_the_default_budget() {
    let folder = Folder::with_spec("within .. through zstd: byte data[..]");
    // Each block repeats one byte 128 KiB times.
    folder.put("a.bin", bytes("28b52ffd 00 38 02001030*20000"));
    capped(&folder, "dump a.sniff a.bin --json").exits(1, &["--max-memory"]);
}

#[test]
fn the_budgets_of_a_tree_and_its_values_fit_the_cap_together() {
    let folder =
        Folder::with_spec("Node n\nNode { u8 a; if a != 0 { at a { Node left }; at a { Node right } } }");
    folder.put("a.bin", (1..100).chain([0]).collect::<Vec<u8>>());
    capped(&folder, "dump a.sniff a.bin").exits(1, &["--max-memory"]);
}

#[test]
fn a_budget_beyond_the_cap_ends_in_a_refusal() {
    let spec =
        "endian little\nu16 n\nfor i in 0..n as copies { u8 offset; at offset { utf8 text[6000000] } }";
    let folder = Folder::with_spec(spec);
    // 8 MB of input earn 512 MB.
    folder.put("a.bin", vec![0x41; 8_000_000]);
    capped(&folder, "dump a.sniff a.bin --json").exits(1, &["more memory than the process can get"]);
    let folder = Folder::with_spec("endian little\nu64 n\nu8 = 0\nalign n");
    folder.put("a.json", json!({"n": 1 << 30}).to_string());
    capped(&folder, "pack a.sniff a.json -o a.bin --max-memory 2G").exits(1, &["the process can get"]);
}
