//! `formats/abx.sniff`: back-references in a format that has nothing to do with GBX.

use generated_tests::abx::{Abx, Event, EventKind, EventKindIntAttribute, Interned};
use sniff_engine::Interpreter;
use sniff_runtime::{ErrorKind, SniffBlock};

/// `<list><item id="7"/></list>`. The end tags refer to the first two strings.
const FILE: &[u8] = b"ABX\0\x10\
    \x32\xff\xff\0\x04list\x32\xff\xff\0\x04item\x6f\xff\xff\0\x02id\0\0\0\x07\
    \x33\0\x01\x33\0\0\x11";

fn name(text: &str) -> Interned<'_> {
    Interned { text: text.into(), ..Default::default() }
}

#[test]
fn every_use_holds_its_name() {
    let kinds = [
        EventKind::StartDocument,
        EventKind::StartTag(name("list")),
        EventKind::StartTag(name("item")),
        EventKind::IntAttribute(EventKindIntAttribute { name: name("id"), value: 7 }),
        EventKind::EndTag(name("item")),
        EventKind::EndTag(name("list")),
        EventKind::EndDocument,
    ];
    let built = Abx { events: kinds.map(|kind| Event { kind }).into() };
    assert_eq!(Abx::from_bytes(FILE).unwrap(), built);
    assert_eq!(built.to_bytes().unwrap(), FILE);
}

#[test]
fn an_edit_renumbers_the_names_in_both_engines() {
    let mut document = Abx::from_bytes(FILE).unwrap();
    document.events.remove(5);
    document.events.remove(1);
    let wanted = b"ABX\0\x10\x32\xff\xff\0\x04item\x6f\xff\xff\0\x02id\0\0\0\x07\x33\0\0\x11";
    assert_eq!(document.to_bytes().unwrap(), wanted);

    let spec = sniff_spec::load::parse_file("../formats/abx.sniff".as_ref(), &[]).check().spec.unwrap();
    let interpreter = Interpreter::named(&spec, None, &[]).unwrap();
    let value = interpreter.from_json(&serde_json::to_vec(&document).unwrap()).unwrap();
    assert_eq!(interpreter.write(&value).unwrap(), wanted);
}

#[test]
fn a_dangling_key_is_an_error() {
    let error = Abx::from_bytes(b"ABX\0\x33\0\x01").unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Reference, "events[0].kind.end_tag.text"));
}
