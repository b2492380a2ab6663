use std::net::Ipv4Addr;
use std::num::NonZeroU8;
use std::time::Duration;

use sniff_runtime::ErrorKind::{Incomplete, Invalid, OutOfRange};
use sniff_runtime::{Reader, Result, SniffBlock, Writer};

use crate::{refused, same, unreadable};

#[derive(Debug, PartialEq, Clone)]
struct Name(String);

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<Name> for String {
    fn from(name: Name) -> Self {
        name.0
    }
}

#[test]
fn own_types_convert_both_ways() {
    #[derive(SniffBlock, Debug, PartialEq, Clone)]
    #[sniff(endian = "big")]
    struct Peer {
        #[sniff(as = u32)]
        address: Ipv4Addr,
        #[sniff(as = u8)]
        count: usize,
        #[sniff(count = count, each(as = u8))]
        ports: Vec<NonZeroU8>,
        #[sniff(if = count > 0, as = String, count = u8)]
        name: Option<Name>,
        #[sniff(as = u24)]
        short: u32,
        #[sniff(as = bool32)]
        up: bool,
        #[sniff(each(as = u8))]
        letters: [char; 2],
    }
    let (address, ports, name) = (Ipv4Addr::new(1, 2, 3, 4), vec![NonZeroU8::MIN], Some(Name("a".into())));
    let peer = Peer { address, count: 1, ports, name, short: 5, up: true, letters: ['x', 'y'] };
    same(peer.clone(), b"\x01\x02\x03\x04\x01\x01\x01a\0\0\x05\0\0\0\x01xy");
    unreadable::<Peer>(b"\x01\x02\x03\x04\x01\0\x01a\0\0\x05\0\0\0\x01xy", Invalid, "ports[0]", 5);
    refused(Peer { count: 256, ..peer.clone() }, OutOfRange, "count");
    refused(Peer { short: 1 << 24, ..peer.clone() }, OutOfRange, "short");
    refused(Peer { letters: ['x', '→'], ..peer }, OutOfRange, "letters[1]");
}

fn time(reader: &mut Reader, unit: u64) -> Result<Duration> {
    Ok(Duration::from_millis(u64::from(reader.array::<1>()?[0]) * unit))
}

fn write_time(time: &Duration, writer: &mut Writer, unit: u64) -> Result<()> {
    let ticks =
        u8::try_from(time.as_millis() / u128::from(unit)).map_err(|cause| writer.error(OutOfRange, cause))?;
    writer.put(&[ticks]);
    Ok(())
}

#[test]
fn own_functions_read_and_write() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Laps {
        unit: u8,
        #[sniff(read = time, write = write_time, args(unit))]
        time: Duration,
        #[sniff(count = u8, each(read = time, write = write_time, args(1)))]
        splits: Vec<Duration>,
    }
    let laps = |split| Laps {
        unit: 10,
        time: Duration::from_millis(30),
        splits: vec![Duration::from_millis(split)],
    };
    same(laps(4), &[10, 3, 1, 4]);
    refused(laps(256), OutOfRange, "splits[0]");
}

#[test]
fn optional_bytes_are_read_before_they_are_converted() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Maybe(bool, #[sniff(if = field_0, count = u8)] Option<Vec<u8>>);
    same(Maybe(true, Some(vec![7])), &[1, 1, 7]);
    unreadable::<Maybe>(&[1, 1], Incomplete { needed: 1 }, "field_1", 2);
}

#[test]
fn boxes_are_not_on_the_wire() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Leaf(u8);
    #[derive(SniffBlock, Debug, PartialEq)]
    #[allow(clippy::vec_box)]
    struct Boxes(
        Box<u8>,
        Box<[u8; 2]>,
        #[sniff(count = 1)] Vec<Box<Leaf>>,
        [Box<i8>; 1],
        #[sniff(count = ..)] Box<[u8]>,
    );
    same(Boxes(1.into(), [2, 3].into(), vec![Leaf(4).into()], [5.into()], [6].into()), &[1, 2, 3, 4, 5, 6]);
}
