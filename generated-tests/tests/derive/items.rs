//! Hidden bytes follow the items of a derived list.

use sniff_runtime::{ErrorKind, Layout, SniffBlock};

#[derive(SniffBlock, Debug, PartialEq)]
struct Plain {
    id: u8,
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(context(version: u8))]
struct Versioned {
    #[sniff(if = version > 0)]
    id: Option<u8>,
}

#[derive(SniffBlock, Debug, PartialEq)]
struct Lists {
    version: u8,
    #[sniff(count = u8, each(count = 4, until = 0))]
    names: Vec<String>,
    #[sniff(count = u8, each(as = u8, unread_after = 1))]
    numbers: Vec<usize>,
    #[sniff(count = u8, each(unread = 1))]
    plain: Vec<Plain>,
    #[sniff(count = u8, each(args(version), unread = 1))]
    versioned: Vec<Versioned>,
    #[sniff(layout)]
    layout: Layout,
}

const FILE: &[u8] = b"\x01\x02a\0AAb\0BB\x02\x01C\x02D\x02E\x01F\x02\x02G\x01H\x02";

#[test]
fn through_removal() {
    let mut lists = Lists::from_bytes(FILE).unwrap();
    assert_eq!(lists.to_bytes().unwrap(), FILE);
    lists.names.remove(0);
    lists.numbers.remove(0);
    lists.plain.remove(0);
    lists.versioned.remove(0);
    assert_eq!(lists.to_bytes().unwrap(), b"\x01\x01b\0BB\x01\x02D\x01F\x02\x01H\x02");
}

#[test]
fn through_reordering() {
    let mut lists = Lists::from_bytes(FILE).unwrap();
    lists.names.reverse();
    lists.numbers.reverse();
    lists.plain.reverse();
    lists.versioned.reverse();
    assert_eq!(lists.to_bytes().unwrap(), b"\x01\x02b\0BBa\0AA\x02\x02D\x01C\x02F\x02E\x01\x02H\x02G\x01");
}

#[test]
fn or_the_edit_is_refused() {
    let mut lists = Lists::from_bytes(FILE).unwrap();
    lists.numbers = vec![9];
    crate::refused(lists, ErrorKind::Inconsistent, "numbers");
}

#[test]
fn a_layout_of_another_type_is_refused() {
    #[derive(SniffBlock)]
    struct Other {
        #[sniff(unread = 2)]
        id: u8,
        #[sniff(layout)]
        layout: Layout,
    }
    let layout = Lists::from_bytes(FILE).unwrap().layout;
    crate::refused(Other { id: 1, layout }, ErrorKind::Inconsistent, "");
}
