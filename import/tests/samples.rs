//! Each file in `samples` beside what it converts to. `UPDATE_EXPECT=1` renews those.
//!
//! `.ci/checks/headers` holds the layout of structs against a C compiler.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use sniff_import::{DataModel, Imported, Options, import};
use sniff_spec::ast::Endian;
use sniff_spec::diagnostic::Code;
use sniff_spec::files::{Disk, Memory};
use sniff_spec::load;

const SAMPLES: [&str; 5] = ["archive.h", "tables.md", "tables.wiki", "chunks.wiki", "note.ksy"];

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(name)
}

/// Imports `text` as if it were that sample, and holds the result to its promise.
fn convert(name: &str, text: &str, options: &Options) -> Imported {
    let imported = import(&Memory::over(&Disk).with(path(name), text), &path(name), options);
    if let Some((spec, _)) = &imported.spec {
        assert!(load::parse_text(Path::new("a.sniff"), spec, &[]).check().spec.is_some(), "{spec}");
    }
    assert_eq!(imported.spec.is_none(), imported.diagnostics.iter().any(|diagnostic| diagnostic.is_error()));
    imported
}

fn shown(name: &str, text: &str) -> String {
    let Imported { spec, diagnostics, sources } = convert(name, text, &Options::default());
    let mut shown = spec.unwrap().0;
    for warning in diagnostics {
        let (line, code) = (sources.line_column(warning.span).0, warning.code.as_str());
        writeln!(shown, "// {line}: {code}: {}", warning.message).unwrap();
    }
    shown
}

#[test]
fn samples_convert_as_expected_however_they_are_saved() {
    for name in SAMPLES {
        let text = fs::read_to_string(path(name)).unwrap();
        let spec = shown(name, &text);
        expect_test::expect_file![path(&format!("{name}.sniff"))].assert_eq(&spec);
        assert_eq!(shown(name, &format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"))), spec);
    }
}

#[test]
fn options_choose_sizes_orders_and_branches() {
    let text = "struct a {\nlong n;\nchar *p;\n#if WIDE > 1\nshort s : 4;\n#endif\n};";
    let options = Options {
        defines: vec!["WIDE=2".into()],
        model: Some(DataModel::Ilp32),
        endian: Some(Endian::Big),
        ..Options::default()
    };
    let spec = convert("a.h", text, &options).spec.unwrap().0;
    for line in ["endian big", "i32 n", "byte p[4]", "bits u8:", "i4 s", "unread[3]"] {
        assert!(spec.contains(line), "{line} is not in:\n{spec}");
    }
}

#[test]
fn what_cannot_be_converted_at_all_is_an_error() {
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    let nested = format!("#define F(x) x\nint a = {}1{};", "F(".repeat(300), ")".repeat(300));
    for (name, text, code) in [
        ("a.txt", "struct a { int b; };", Code::Unreadable),
        ("a.h", "int f(void);", Code::NoSpec),
        ("a.h", "#include \"a.h\"\n", Code::TooDeep),
        ("a.h", &format!("{doubling}M40"), Code::TooDeep),
        ("a.h", &nested, Code::TooDeep),
        ("a.md", "Words.\n\n| Key | Type |\n|---|---|\n| name | string |\n", Code::NoSpec),
        ("a.md", "- 0x00: none\n- 0x01: some\n- 0x02: all\n", Code::NoSpec),
        ("a.wiki", "", Code::NoSpec),
        ("a.ksy", "meta: {id: a}\nseq: [{id: x, typ: u1}]", Code::Kaitai),
    ] {
        let said = convert(name, text, &Options::default()).diagnostics;
        assert!(said.iter().any(|diagnostic| diagnostic.code == code), "{text}: {said:?}");
    }
}

#[test]
fn damaged_samples_give_a_spec_that_passes_or_an_error() {
    const SCRAPS: &[&str] = &[
        "{",
        "}",
        "(",
        "[",
        "]",
        ":",
        ";",
        "\n",
        "|",
        "\"",
        "/*",
        "é",
        "#",
        "-",
        "99999999999",
        "*",
        " ",
        ",",
    ];
    for name in &SAMPLES[..4] {
        let text = fs::read_to_string(path(name)).unwrap();
        let places: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
        for round in 0..20 {
            let mut damaged = text.clone();
            for at in places.iter().rev().skip(round * 3).step_by(97 + round) {
                damaged.insert_str(*at, SCRAPS[(at + round) % SCRAPS.len()]);
            }
            convert(name, &damaged, &Options::default());
        }
    }
}
