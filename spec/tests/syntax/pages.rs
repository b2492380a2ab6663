//! Specs inside Markdown, Rust sources and wiki text.

use std::path::Path;

use expect_test::expect;
use sniff_spec::files::Memory;
use sniff_spec::load::{self, Parsed};

use crate::messages;

const MARKDOWN: &str = "\
---
title: hidden
---
# Laps

The laps of a race.

Header
------

The version comes **first**.

```sniff
endian big
u8 version // 2 today
Lap laps[u8]
```

## Lap

1. One for each round.

   ~~~sniff
   Lap:
       u32 time
   ~~~

> Later versions add a field.
> ```sniff
>     if version >= 2:
>         u8 respawns[1 +
>             1]
> ```

````text
```sniff
u8 quoted
```
````

    ```sniff
    u8 indented
    ```

<!--
```sniff
u8 hidden
```
-->
";

const RUST: &str = r##"//! /* spec u8 in_a_line_comment */
const A: &str = "/* spec u8 in_a_string \" */";
const B: &str = r#"" /* spec u8 in_a_raw_string */"#;
fn f<'a>(_: &'a u8) -> char { '"' }
/* specific */ /* other /* spec u8 nested */ */
mod format {
    /* spec
    endian little
    u8 count /* of items */
    for i in 0..count{
        u16 item
    }
    */
}
/* spec
 * if count > 1:
 *     u8 extra
 */
/* spec u8 last */
"##;

const WIKI: &str = "\
A '''map''' is made of [[Block|blocks]].
== Header ==
''Note:'' see [https://example.org/x the notes].
 endian little
 uint32 version (from ''the'' [[Game#Versions|game]])
 if version &gt;= 5 &amp;&amp; version &lt; 9:
    [[#meta|meta]] info // a {{c|meta}}
<!-- old:
 uint32 hidden
-->
<pre>b\"&lt;a b&gt;\"
u8 quote = '\\''</pre>
{| class=\"wikitable\"
 | a cell
|}
== Types ==
* '''bool''': not a definition.
* '''Caution''': nor is this.
** It has only sentences under it.
* '''meta''': who made [[Map|it]].
** byte kind: 0 or ''1''
** if kind != 0:
*** '''byte''' checksum[32] (SHA-256: of the file)
** match kind as body:
*** 0: u8 small
*** else: u16 large
";

fn read(name: &str, text: &str) -> Parsed {
    load::parse(&Memory::default().with(name, text), Path::new(name), &[])
}

#[track_caller]
fn canonical(name: &str, text: &str) -> String {
    let parsed = read(name, text);
    assert!(parsed.diagnostics.is_empty(), "{}", messages(&parsed));
    assert_eq!(parsed.clone().check().diagnostics, []);
    parsed.module.files[0].to_string()
}

#[test]
fn markdown_gives_its_blocks_and_their_prose() {
    expect![[r#"
        //! Laps
        //!
        //! The laps of a race.
        //!
        //! ````text
        //! ```sniff
        //! u8 quoted
        //! ```
        //! ````
        //!
        //!     ```sniff
        //!     u8 indented
        //!     ```
        endian big

        // Header
        //
        // The version comes **first**.
        //
        // 2 today
        u8 version
        Lap laps[u8]

        // 1. One for each round.
        Lap:
            u32 time
            // > Later versions add a field.
            if version >= 2:
                u8 respawns[1 + 1]
    "#]]
    .assert_eq(&canonical("a.md", MARKDOWN));
}

#[test]
fn rust_gives_its_spec_comments() {
    expect![[r#"
        endian little

        // of items
        u8 count
        for i in 0..count:
            u16 item
        if count > 1:
            u8 extra
        u8 last
    "#]]
    .assert_eq(&canonical("a.rs", RUST));
}

#[test]
fn wiki_text_gives_its_preformatted_lines_and_definitions() {
    expect![[r#"
        //! A **map** is made of blocks.
        endian little

        // Header
        //
        // *Note:* see [the notes](https://example.org/x).
        //
        // from *the* game
        uint32 version
        if version >= 5 && version < 9:
            // a `meta`
            meta info
        b"<a b>"
        u8 quote = 39

        // ```text
        // {| class="wikitable"
        //  | a cell
        // |}
        // ```
        //
        // Types
        //
        // - **bool**: not a definition.
        //
        // - **Caution**: nor is this.
        //   - It has only sentences under it.
        //
        // who made it.
        meta:
            // 0 or *1*
            byte kind
            if kind != 0:
                // SHA-256: of the file
                byte checksum[32]
            match kind as body:
                0:
                    u8 small
                else:
                    u16 large
    "#]]
    .assert_eq(&canonical("a.wiki", WIKI));
}

#[test]
fn line_breaks_and_a_mark_change_nothing() {
    for (name, text) in [("a.md", MARKDOWN), ("a.rs", RUST), ("a.wiki", WIKI)] {
        let saved = format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"));
        assert_eq!(canonical(name, &saved), canonical(name, text));
    }
}

#[test]
fn mistakes_point_into_the_page() {
    for (name, text, place) in [
        ("a.md", "Größe\n\n> ```sniff\n> u8 a\n> u8 b[wrong]\n> ```\n", (5, 8)),
        ("a.rs", "fn é() {} /* spec wrong a */", (1, 19)),
        ("a.wiki", "* '''a''': é\n** '''wrong''' b\n", (2, 7)),
        ("a.wiki", " u8 a\n if a &lt; wrong: u8 b\n", (2, 12)),
    ] {
        let checked = read(name, text).check();
        let [mistake] = &checked.diagnostics[..] else { panic!("{text}: {:?}", checked.diagnostics) };
        assert_eq!(checked.sources.line_column(mistake.span), place, "{text}");
        assert_eq!(checked.sources.text(mistake.span), "wrong");
    }
}

#[test]
fn a_page_without_a_spec_says_what_was_looked_for() {
    for (name, wanted) in [("a.md", "```sniff"), ("a.rs", "`/* spec`"), ("a.wiki", "`<pre>`")] {
        for text in ["", "Only words.\n\n```c\nint a;\n```\n"] {
            let said = messages(&read(name, text));
            assert!(said.contains("holds no spec") && said.contains(wanted), "{said}");
        }
    }
}

#[test]
fn a_spec_imports_a_page() {
    let files =
        Memory::default().with("a.sniff", "import \"b.md\"\nB b").with("b.md", "```sniff\nB { u8 x }");
    assert!(load::parse(&files, Path::new("a.sniff"), &[]).check().spec.is_some());
}

#[test]
fn damaged_pages_never_panic() {
    for (name, text) in [("a.md", MARKDOWN), ("a.rs", RUST), ("a.wiki", WIKI)] {
        for at in 0..text.len() {
            let scrap = ["é", "\n", "'''", "<", "\"", "*/", "\n|}", "[[", "\\", ":"][at % 10];
            messages(&read(name, &[&text[..at], scrap, &text[at..]].concat()));
        }
    }
}
