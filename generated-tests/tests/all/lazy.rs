//! What a `lazy` module reads on demand, and what it does not.

use std::io::Cursor;

use parts::{Point, lazy};
use sniff_runtime::ErrorKind;
use sniff_runtime::lazy::Open;

mod parts {
    sniff_runtime::spec!("tests/all/lazy/parts.sniff", lazy);
}

#[test]
fn a_block_has_what_it_needs_and_its_offset_in_the_file() {
    let mut bytes = *b"\x02\x00\x02\x00\x09\x00\xa0\x01\xa1\x07\0\0\x10\x20\x30";
    let table = lazy::Table::open_bytes(&bytes[..9]).unwrap();
    assert!(table.entries[0].kind.is_none());
    assert_eq!(table.entries[1].after, 0xa1);
    let at = table.entries[1].kind.as_ref().unwrap();
    assert_eq!((at.offset(), at.size(), at.range(15)), (9, None, 9..15));
    let block = at.decode(&bytes[9..]).unwrap();
    assert_eq!((block.kind, &*block.data), (7, &b"\x10\x20"[..]));

    bytes[14] = 0;
    let error = at.read_from(Cursor::new(bytes)).unwrap_err();
    assert_eq!((error.path(), error.offset()), ("entries[1].check", 14));
    assert_eq!(
        at.read_from(Cursor::new(&bytes[..4])).unwrap_err().kind(),
        ErrorKind::Incomplete { needed: 5 }
    );
}

#[test]
fn links_are_followed_one_at_a_time() {
    let mut file = Cursor::new([1, 4, 3, 0, 2, 2]);
    let first = lazy::Link::open(&mut file).unwrap();
    let links =
        std::iter::successors(Some(first), |link| Some(link.next.as_ref()?.read_from(&mut file).unwrap()));
    assert_eq!(links.map(|link| link.value).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn a_block_that_the_rest_needs_is_read_at_once() {
    let name = "n".repeat(10_000);
    let mut file = Cursor::new([b"\x03\x09\x04\x02", name.as_bytes(), b"\0"].concat());
    let head = lazy::Needed::open(&mut file).unwrap();
    assert_eq!((head.version, head.extra), (2, Some(9)));
    assert_eq!(head.name.read_from(&mut file).unwrap(), name);
}

#[test]
fn a_field_that_depends_on_a_block_is_taken_on_trust() {
    let head = lazy::Checked::open_bytes(b"\xff\x03\x03").unwrap();
    assert_eq!((head.size, &*head.data.decode(b"\x02ab").unwrap()), (3, &b"ab"[..]));
}

#[test]
fn lists_to_the_end_are_iterated_up_to_their_first_error() {
    let log = lazy::Log::open_bytes(b"\x02\x08ab\x01xcd\x05y\x01\x02\x03").unwrap();
    let (mut rows, mut points) = (log.rows.iter(), log.points.iter());
    let row = rows.next().unwrap().unwrap();
    assert_eq!((&*row.cells, &*row.note), (&b"ab"[..], "x"));
    let error = rows.next().unwrap().unwrap_err();
    assert_eq!((error.kind(), error.path(), error.offset()), (ErrorKind::Overrun, "rows[1].note", 9));

    assert_eq!(points.next().unwrap().unwrap(), Point { x: 1, y: 2 });
    let error = points.next().unwrap().unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::Incomplete { needed: 1 }, "points[1].y"));
    assert!(rows.next().is_none() && points.next().is_none());
}

#[test]
fn a_loop_that_carries_a_value_keeps_its_list() {
    assert_eq!(lazy::Carried::open(&[9, 1, 5, 0][..]).unwrap().steps[1].more, Some(5));
}

#[test]
fn a_nested_part_has_the_path_from_the_part_that_holds_it() {
    let mut file = Cursor::new([2, 2, 5, 6, 5, 9, 1]);
    let block = lazy::Nested::open(&mut file).unwrap().outer[1].flag.read_from(&mut file).unwrap();
    assert_eq!(block.flag.read_from(&mut file).unwrap_err().path(), "flag");
    let targets = block.pointers.iter().map(|pointer| pointer.unwrap().read_from(&mut file).ok());
    assert_eq!(targets.collect::<Vec<_>>(), [Some(true), None]);
}
