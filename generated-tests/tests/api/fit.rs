//! Inline specs, and the options that fit generated code to a crate.

use std::collections::{BTreeSet, HashSet};
use std::net::Ipv4Addr;

use sniff_runtime::{ErrorKind, SniffBlock};

mod common {
    sniff_runtime::spec!("tests/api/common.sniff", derive(".", "Eq, Hash"));
}

mod track {
    sniff_runtime::spec! {
        r#"
        format track
        import "common.sniff"

        Point points[u8]
        Label(2) label
        "#,
        include = "tests/api",
        extern_path("common.sniff", "super::common"),
    }
}

mod laps {
    sniff_runtime::spec! {
        r"format laps
          u8 count
          for i in 0..count as entries:
              u8 time
              utf8 driver[u8]",
        derive("Laps", "Eq, Hash, PartialOrd, Ord, Clone"),
        attribute("LapsEntry.time", "#[doc(alias = \"duration\")]"),
        attribute("Laps", "repr(align(64))"),
    }
}

#[derive(Debug, Clone, PartialEq, Default)]
pub struct Position([i8; 2]);

#[derive(Debug, Clone, PartialEq)]
pub struct Address(Ipv4Addr);

impl Default for Address {
    fn default() -> Self {
        Self(Ipv4Addr::UNSPECIFIED)
    }
}

impl From<u32> for Address {
    fn from(number: u32) -> Self {
        Self(number.into())
    }
}

impl From<Address> for u32 {
    fn from(address: Address) -> Self {
        address.0.into()
    }
}

impl From<peers::Point> for Position {
    fn from(point: peers::Point) -> Self {
        Self([point.x, point.y])
    }
}

impl From<Position> for peers::Point {
    fn from(Position([x, y]): Position) -> Self {
        Self { x, y }
    }
}

mod peers {
    use super::{Address, Position};

    sniff_runtime::spec! {
        r"
        format peer
        endian big
        u32 address
        u8 port
        if port > 0: utf8 name[u8]
        Point corners[2]
        u8 tag
        match tag as place:
            0: Point spot
            1 as nowhere {}
        loop as route: Point step

        Point { i8 x; i8 y }
        ",
        lazy,
        map_type("Peer.address", "Address"),
        map_type("Peer.port", "usize"),
        map_type("Peer.name", "String"),
        map_type("Point", "Position"),
    }
}

#[test]
fn specs_share_the_types_of_an_import() {
    let track = track::Track::from_bytes(b"\x01\x02\x03\x01ab").unwrap();
    let points: HashSet<common::Point> = track.points.iter().cloned().collect();
    assert!(points.contains(&common::Point { x: 2, y: 3 }));
    assert_eq!(track.label, common::Label { mode: common::Mode::Stunts, text: "ab".into() });
    assert_eq!(track.to_bytes().unwrap(), b"\x01\x02\x03\x01ab");
}

#[test]
fn derives_reach_the_types_inside_and_attributes_apply() {
    let all: BTreeSet<_> =
        [&b"\x01\x09\x01a"[..], b"\0"].map(|bytes| laps::Laps::from_bytes(bytes).unwrap()).into();
    assert!(all.first().unwrap().entries.is_empty());
    assert_eq!(align_of::<laps::Laps>(), 64);
}

#[test]
fn fields_and_records_have_the_users_types() {
    let bytes = b"\x7F\0\0\x01\x50\x02me\x01\x02\x03\x04\0\x05\x06\x07\x08";
    let mut peer = peers::Peer {
        address: Address(Ipv4Addr::LOCALHOST),
        port: 80_usize,
        name: Some(String::from("me")),
        corners: [Position([1, 2]), Position([3, 4])],
        place: peers::PeerPlace::Spot(Position([5, 6])),
        route: vec![Position([7, 8])],
    };
    assert_eq!(peers::Peer::from_bytes(bytes).unwrap(), peer);
    assert_eq!(peer.to_bytes().unwrap(), bytes);
    let lazy: peers::lazy::Peer = sniff_runtime::lazy::Open::open_bytes(bytes).unwrap();
    assert_eq!(lazy.address, peer.address);

    peer.port = 256;
    let error = peer.to_bytes().unwrap_err();
    assert_eq!((error.kind(), error.path()), (ErrorKind::OutOfRange, "port"));
}
