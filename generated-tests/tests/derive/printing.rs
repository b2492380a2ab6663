//! Derived types as spec text.

use std::path::Path;

use sniff_engine::Interpreter;
use sniff_runtime::{SniffBlock, spec_of};

const NEWER: u16 = 2;

/// A saved game.
#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(endian = "big", magic = b"SAVE", after(crc: u32 = crc32(head..=slots)))]
struct Save {
    head: Head,
    kind: Kind,
    /// Who plays it.
    #[sniff(if = head.version >= NEWER && kind == Kind::Named, count = u16)]
    player: Option<String>,
    #[sniff(count = head.count, args(head.version))]
    slots: Vec<Slot<u16>>,
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(endian = "little")]
struct Head {
    version: u16,
    count: u8,
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(tag = u8)]
enum Kind {
    Quick,
    Named,
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(endian = "big", context(version: u16))]
struct Slot<T> {
    size: u8,
    #[sniff(count = size + version)]
    items: Vec<T>,
}

#[test]
fn a_type_prints_as_its_spec() {
    assert_eq!(spec_of::<Save>(), include_str!("save.sniff"));
}

mod parsed {
    sniff_runtime::spec!("tests/derive/save.sniff");
}

#[test]
fn the_printed_spec_means_the_same() {
    let (head, slots) = (Head { version: 2, count: 1 }, vec![Slot { size: 0, items: vec![1, 2] }]);
    let bytes = Save { head, kind: Kind::Named, player: Some("a".into()), slots }.to_bytes().unwrap();
    let parsed = parsed::Save::from_bytes(&bytes).unwrap();
    assert_eq!(
        (parsed.head.count, parsed.player.as_deref(), &parsed.slots[0].items[..]),
        (1, Some("a"), &[1, 2][..])
    );
    assert_eq!(parsed.to_bytes().unwrap(), bytes);
}

/// Checks that the printed spec of `T` has no mistake, and that the interpreter gives `bytes` back with it.
#[track_caller]
pub fn printed_spec_agrees<'a, T: SniffBlock<'a>>(bytes: &[u8]) {
    let text = spec_of::<T>();
    let checked = sniff_spec::load::parse_text(Path::new("printed.sniff"), &text, &[]).check();
    let spec = checked.spec.unwrap_or_else(|| panic!("{text}\n{:#?}", checked.diagnostics));
    if spec.externs.is_empty() && spec.enums.is_empty() {
        let interpreter = Interpreter::named(&spec, None, &[]).unwrap();
        let value = interpreter.read(bytes).unwrap_or_else(|failure| panic!("{text}\n{}", failure.error));
        assert_eq!(interpreter.write(&value.without_layout()).ok().as_deref(), Some(bytes), "{text}");
    }
}

/// Checks that a record of `numbers.sniff` reads `bytes`, and writes them from the value alone.
#[track_caller]
pub fn twin_agrees(record: &str, bytes: &[u8]) {
    let text = include_str!("numbers.sniff");
    let checked = sniff_spec::load::parse_text(Path::new("numbers.sniff"), text, &[]).check();
    let spec = checked.spec.unwrap_or_else(|| panic!("{:#?}", checked.diagnostics));
    let interpreter = Interpreter::named(&spec, Some(record), &[]).unwrap();
    let value = interpreter.read(bytes).unwrap_or_else(|failure| panic!("{}", failure.error));
    assert_eq!(interpreter.write(&value.without_layout()).ok().as_deref(), Some(bytes));
}
