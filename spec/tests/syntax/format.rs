//! The formatter.

use std::path::Path;

use sniff_spec::format::format;

use crate::{canonical, corpus};

/// The formatted text, which must be its own.
#[track_caller]
fn formatted(name: &str, text: &str) -> String {
    let once = format(Path::new(name), text).unwrap_or_else(|mistakes| panic!("{mistakes:?}\n{text}"));
    assert_eq!(format(Path::new(name), &once).unwrap(), once);
    once
}

#[test]
fn tokens_get_one_spacing() {
    for (written, expected) in [
        ("u8   a [ n*2+-1 ]pad 0", "u8 a[n * 2 + -1] pad 0"),
        ("Map < u8 ,List<u8> >( a.b [0],~x )m", "Map<u8, List<u8>>(a.b[0], ~x) m"),
        ("if(a<b)&&not c{u8 x;u8 y}else{ }", "if (a < b) && not c { u8 x; u8 y } else {}"),
        ("for i in 0 .. n-1 as rows :u8 x", "for i in 0..n - 1 as rows: u8 x"),
        ("within ..through zlib:byte rest[ .. ]", "within .. through zlib: byte rest[..]"),
        ("u32 sum=crc32( a ..= b )   (of  both)", "u32 sum = crc32(a..=b) (of  both)"),
        ("enum Mode :u8{A=0 ,B}", "enum Mode: u8 { A = 0, B }"),
        ("match k as v{1 ..= 2,Mode :: A:u8 a}", "match k as v { 1..=2, Mode::A: u8 a }"),
        ("let x=if a{1}else{- 2}", "let x = if a { 1 } else { -2 }"),
        ("u8 a // One.\n /* Two. */", "u8 a // One.\n    /* Two. */"),
        ("extern Name <'a>", "extern Name<'a>"),
        ("char s[ until  0 ]=\"a  ;b\"", "char s[until 0] = \"a  ;b\""),
    ] {
        assert_eq!(formatted("a.sniff", written), format!("{expected}\n"));
    }
}

#[test]
fn blocks_keep_their_notation_and_their_comments() {
    let written = "\n\n// First.  \nA:\n\tu8 kind // The kind.\n\t\t// And more.\n\tbyte data[4]     // Four.\n\n\n\tif kind\n\t{\n\
                   u8 x[\n1 +\n2\n]\n\t}\n\t/* Old:\n\t * gone. */\nB:\nu8 y\n\n";
    let expected = "// First.\nA:\n    u8 kind      // The kind.\n                 // And more.\n    byte data[4] // Four.\n\n    \
                    if kind\n    {\n        u8 x[\n            1 +\n            2\n        ]\n    }\n    /* Old:\n     * gone. */\nB:\nu8 y\n";
    assert_eq!(formatted("a.sniff", written), expected);
}

#[test]
fn line_breaks_and_the_mark_stay() {
    assert_eq!(formatted("a.sniff", "\u{FEFF}if a:\r\n  u8  x "), "\u{FEFF}if a:\r\n    u8 x\r\n");
    assert_eq!(formatted("a.sniff", " \n"), "");
}

#[test]
fn a_syntax_error_is_refused() {
    assert!(format(Path::new("a.sniff"), "u8  x\nif a = 1: u8 y").is_err());
}

#[test]
fn only_the_spec_in_a_page_changes() {
    for (name, written, expected) in [
        (
            "a.md",
            "A  b \r\n\n- c\n  ```sniff\n  if a :\n   u8  x \n  ```\n\n```\nu8  x\n```",
            "A  b \r\n\n- c\n  ```sniff\n  if a:\n      u8 x\n  ```\n\n```\nu8  x\n```",
        ),
        (
            "a.rs",
            "fn  f() {}\n/* spec\n * A {\n *  u8  x\n * }\n */\n/* spec u8  y */",
            "fn  f() {}\n/* spec\n * A {\n *     u8 x\n * }\n */\n/* spec u8 y */",
        ),
        (
            "a.wiki",
            "Some  text\n u8  a\n \n if a &lt; 1:\n  u8  x\n",
            "Some  text\n u8 a\n \n if a &lt; 1:\n     u8 x\n",
        ),
    ] {
        assert_eq!(formatted(name, written), expected);
    }
}

#[test]
fn every_spec_of_the_project_keeps_its_meaning() {
    for spec in corpus::specs() {
        assert_eq!(canonical(&formatted("a.sniff", &spec)), canonical(&spec));
    }
}

#[test]
fn a_number_keeps_its_forms() {
    let tidy = "N n\n\nnumber N:\n    form { u8 = 1; u8 value }\n    form:\n        u16be value\n";
    assert_eq!(format(Path::new("a.sniff"), &tidy.replace("{ u8", "{u8")).unwrap(), tidy);
}
