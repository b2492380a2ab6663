//! What texts mean, shown as canonical text.

use crate::canonical;

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(canonical(text).trim_end(), expected, "from {text:?}");
}

#[test]
fn expressions_keep_only_the_parentheses_they_need() {
    for (text, expected) in [
        ("(a + (b * c))", "a + b * c"),
        ("(a + b) * c", "(a + b) * c"),
        ("(a - b) - (c - d)", "a - b - (c - d)"),
        ("(a & 1) == 0", "a & 1 == 0"),
        ("a & (1 == 0)", "a & (1 == 0)"),
        ("(a < b) == (c < d)", "(a < b) == (c < d)"),
        ("a or b and not c >= 5", "a || b && !(c >= 5)"),
        ("!a == b", "!a == b"),
        ("-(a.b[0]) + (-a).b + ~~1", "-a.b[0] + (-a).b + ~~1"),
        ("1 + if a { 2 } else if b { 3 } else { 4 }", "1 + (if a { 2 } else if b { 3 } else { 4 })"),
        ("crc32(a..=b.c,) ^ Mode::Race", "crc32(a..=b.c) ^ Mode::Race"),
        ("0xFF + 0b1_0 + 0o17 + 'C' + b'\\n' + 'é'", "255 + 2 + 15 + 67 + 10 + 233"),
        ("1.5 + 2e3 + 1e-30", "1.5 + 2000.0 + 1e-30"),
        (r#"k == "a\"\u{E9}//" or k == b"\x89\0""#, r#"k == "a\"é//" || k == b"\x89\x00""#),
        ("notes + order + android + iffy", "notes + order + android + iffy"),
    ] {
        check(&format!("let x = {text}"), &format!("let x = {expected}"));
        check(&format!("let x = {expected}"), &format!("let x = {expected}"));
    }
}

#[test]
fn brackets_after_a_name_are_the_outermost() {
    check("u8[2][3] grid[4]", "u8 grid[4][2][3]");
    check("char[8] names[n] pad 0", "char names[n][8] pad 0");
    check(
        "Pair<u8[..], List<char[4] until 0>>(a, 1) x[until 0]",
        "Pair<u8[..], List<char[4] until 0>>(a, 1) x[until 0]",
    );
}

#[test]
fn keywords_are_reserved_only_at_the_start_of_a_statement() {
    for word in
        ["type", "format", "bits", "if", "else", "pad", "until", "default", "keep", "uses", "match", "as"]
    {
        check(&format!("u8 {word}"), &format!("u8 {word}"));
        check(&format!("u8 {word}[2]"), &format!("u8 {word}[2]"));
    }
    check("match a:\n    1 as else {}", "match a:\n    1 as else {}");
    check("byte data[until]", "byte data[until]");
    check("iffy format_version", "iffy format_version");
}

#[test]
fn the_clauses_of_a_field() {
    for text in ["u32 = 1", "u32 n default len(a)", "u32 n keep", "byte rest[..] uses names, nodes"] {
        check(text, text);
    }
}

#[test]
fn both_notations_give_one_tree() {
    let expected = "if a:\n    u8 x\nelse if b:\n    u8 y\nelse:\n    u8 z\nu8 w";
    for text in [
        "if a { u8 x } else if b { u8 y } else { u8 z }; u8 w",
        "if a: u8 x\nelse if b: u8 y\nelse: u8 z\nu8 w",
        "if a: u8 x else if b: u8 y else: u8 z; u8 w",
        "if (a)\n{\nu8 x;\n}\nelse if b:\n\tu8 y\nelse{\n      u8 z\n  }\nu8 w;",
        "  if a:\n    u8 x\n  else if b { u8 y }\n  else:\n   u8 z\n  u8 w",
    ] {
        check(text, expected);
    }
}

#[test]
fn an_unindented_body_runs_to_the_next_declaration() {
    check(
        "A a\nA:\nu8 x\nif x:\n  u8 y\nEmpty:\nB { u8 z }",
        "A a\n\nA:\n    u8 x\n    if x:\n        u8 y\n\nEmpty {}\n\nB:\n    u8 z",
    );
}

#[test]
fn headers_and_declarations() {
    for header in [
        "for i in 1..n - 1 as rows",
        "for each frame",
        "loop until last as parts",
        "while peek(u8) != 0",
        "within ..",
        "within size through lz4(plain)",
        "through zlib",
        "at first_byte[i] until next",
        "at last b\"PK\"",
        "bits lsb u32",
        "bits",
        "once names",
        "scope names, nodes",
        "ref names[index] by kind, 1 as name",
        "match tag as body",
        "Name<T, U>(u32 version, bool wide)",
        "enum Mode: u32",
    ] {
        check(&format!("{header}{{}}"), &format!("{header} {{}}"));
    }
    for line in
        ["type L<T> = T[u32]", "extern A<'a>", "extern fn f", "table t from 1 new 0", "align 4 fill 32"]
    {
        check(line, line);
    }
    check("for i in 0..=n {}", "for i in 0..n + 1 {}");
    check("enum M: u8 { A = 1, B,\nC }", "enum M: u8:\n    A = 1\n    B\n    C");
    check(
        "match t:\n  1,\n  -2, 4..=9 as a {}\n  'C': u8 c\n  else as rest:",
        "match t:\n    1, -2, 4..=9 as a {}\n    67:\n        u8 c\n    else as rest {}",
    );
}

#[test]
fn a_parenthesis_after_a_space_is_a_remark() {
    check("u32 cost (in coppers (it's \"cheap\"))", "// in coppers (it's \"cheap\")\nu32 cost");
    check("Name(version) x (old) // really", "// old\n// really\nName(version) x");
    check("byte (always 0)", "// always 0\nbyte");
    check("u8 x = (1 + 2) * (3)", "u8 x = (1 + 2) * 3");
}

#[test]
fn comments_find_their_fields() {
    check(
        "//! The file.\n// before\nu8 a // beside\n    // under\n/* next\n * line */\nu8 /* inside */ b",
        "//! The file.\n\n// before\n// beside\n// under\nu8 a\n// next\n// line\n// inside\nu8 b",
    );
}

#[test]
fn c_that_has_one_meaning_is_taken() {
    let c = "struct Header {
    unsigned int count; // items
    signed char a[2];
    unsigned long long b;
    short int c;
    struct Point p;
    for (int i = 0; i < count + 1; i++) { unsigned short d; }
    for (j=1;j<=4;++j) { u8 e; }
};
";
    let own = "Header:
    u32 count // items
    i8 a[2]
    u64 b
    i16 c
    Point p
    for i in 0..count + 1: u16 d
    for j in 1..=4: u8 e
";
    assert_eq!(canonical(c), canonical(own));
    // A spec may have types with such names.
    let old = "short x default n\nlong y uses t\nstruct z keep\nunsigned int\n\nstruct:\n    u8 a\n";
    assert_eq!(canonical(old), old);
}
