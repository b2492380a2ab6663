//! The library as its users see it.

use sniff_engine::{Document, Error, Format, Memory};

const SPEC: &str = "
endian big
u8 version
if version >= 2: u8 extra
u16 scores[u8]
i8 pair[2]
utf8 name[u8]
u8 kind
match kind as body:
    0 as none {}
    1 as size: u8 size
    2 as point { u8 x; u8 y }
";
const FILE: &[u8] = b"\x02\x09\x02\x00\x01\x00\x02\x07\x08\x02hi\x02\x03\x04";

fn document() -> Document {
    Format::parse("a.sniff", SPEC).unwrap().read(FILE).unwrap()
}

#[test]
fn edits_reach_every_kind_of_part() {
    let mut document = document();
    assert_eq!(document.get("body.point").unwrap().to_string(), r#"{"x":3,"y":4}"#);
    document.set("body.point.y", "0x10").unwrap();
    document.insert("scores[2]", "3").unwrap();
    document.remove("scores[0]").unwrap();
    document.set("pair[1]", "1").unwrap();
    document.set_bytes("name", "é").unwrap();
    document.set("version", "1").unwrap();
    assert!(document.to_bytes().unwrap_err().to_string().contains("extra"));
    document.remove("extra").unwrap();
    assert_eq!(document.to_bytes().unwrap(), b"\x01\x02\x00\x02\x00\x03\x07\x01\x02\xC3\xA9\x02\x03\x10");
    document.set("body.size", "5").unwrap();
    assert!(document.to_bytes().unwrap().ends_with(b"\xA9\x01\x05"));
    document.set("body", "none").unwrap();
    assert!(document.to_bytes().unwrap().ends_with(b"\xA9\x00"));
}

#[test]
fn a_refused_edit_says_why_and_changes_nothing() {
    let mut document = document();
    let results = [
        (document.set("nmae", "x"), "did you mean `name`?"),
        (document.set("kind", "1"), "`kind` is worked out"),
        (document.set("scores[2]", "1"), "has 2 items"),
        (document.set("scores[x]", "1"), "an index is a number"),
        (document.set("scores[0]", "70000"), "scores[0]"),
        (document.set("body.point", r#"{"x": 1}"#), "body.point.y"),
        (document.set("body.size.x", "1"), "the arm is `point`"),
        (document.set("version.x", "1"), "has no fields"),
        (document.set_bytes("name", [0xFF]), "it is text"),
        (document.insert("pair[0]", "1"), "always has 2"),
        (document.remove("version"), "optional field"),
    ];
    for (result, words) in results {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(document.to_bytes().unwrap(), FILE);
}

#[test]
fn a_format_has_imports_records_and_inputs_and_crosses_threads() {
    let files = Memory::default()
        .with("a.sniff", "import \"b.sniff\"\nRow(2) row")
        .with("b.sniff", "Row(u8 n): i8 cells[n]");
    let format = Format::load(&files, "a.sniff").unwrap().record("Row");
    assert!(matches!(format.read([1]), Err(Error::MissingInput { .. })));
    let read = std::thread::spawn(move || format.input("n", "1").read([7]).unwrap().json().to_string());
    assert_eq!(read.join().unwrap(), r#"{"cells":[7]}"#);
}

#[test]
fn mistakes_and_warnings_are_those_of_check() {
    assert!(Format::parse("a.sniff", "u8 a\nnothing b").unwrap_err().to_string().contains("a.sniff:2:"));
    assert!(Format::parse("a.sniff", "u16 a").unwrap().warnings().contains("endian"));
}

#[test]
fn a_computed_f32_is_rounded_as_in_generated_code() {
    let format =
        Format::parse("a.sniff", "endian big\nf32 a\nu32 n\nf32 tenth = a * 0.1\nf32 near = n").unwrap();
    let file = [0x3f80_0000_u32, 0x0100_0001, 0x3dcc_cccd, 0x4b80_0000].map(u32::to_be_bytes).concat();
    assert_eq!(format.read(&*file).unwrap().to_bytes().unwrap(), file);
    assert!(
        format.read([&file[..11], &[0xcc], &file[12..]].concat()).unwrap_err().to_string().contains("tenth")
    );
}
