use std::io::Cursor;

use generated_tests::wad::{Wad, lazy};
use sniff_runtime::SniffBlock;
use sniff_runtime::lazy::Open;

use super::format_of;

/// As id's tools lay one out: the directory last, a marker at offset 0, a gap, and two lumps that share bytes.
fn wad() -> Vec<u8> {
    let directory = [
        (0_u32, 0_u32, b"E1M1\0old"),
        (12, 3, b"THINGS\0\0"),
        (16, 4, b"LINEDEFS"),
        (16, 4, b"COPY\0\0\0\0"),
    ];
    let entries =
        directory.map(|(at, size, name)| [&at.to_le_bytes()[..], &size.to_le_bytes(), name].concat());
    [&b"PWAD\x04\0\0\0\x14\0\0\0abc?line"[..], &entries.concat()].concat()
}

/// The lumps by name, as an engine finds them.
fn lumps(wad: &[u8]) -> Vec<(&[u8], &[u8])> {
    let number = |at: usize| u32::from_le_bytes(wad[at..at + 4].try_into().unwrap()) as usize;
    let entries = (0..number(4)).map(|index| number(8) + 16 * index);
    let name = |at: usize| wad[at + 8..at + 16].split(|&byte| byte == 0).next().unwrap();
    entries.map(|at| (name(at), &wad[number(at)..][..number(at + 4)])).collect()
}

const GROWN: [(&[u8], &[u8]); 4] =
    [(b"E1M1", b""), (b"THINGS", b"abcdefg"), (b"LINEDEFS", b"line"), (b"COPY", b"line")];

#[test]
fn a_lump_is_grown_in_rust() {
    let bytes = wad();
    let mut wad = Wad::from_bytes(&bytes).unwrap();
    wad.lumps[1].data.to_mut().extend(b"defg");
    let written = wad.to_bytes().unwrap();
    assert_eq!(lumps(&written), GROWN);
    assert_eq!((&written[12..24], written.len()), (&b"abcdefg?line"[..], bytes.len() + 4));
}

#[test]
fn a_lump_is_grown_in_json() {
    let edited =
        format_of!(wad::Wad).edited(&wad(), |json| json["lumps"][1]["data"] = hex::encode("abcdefg").into());
    edited.iter().for_each(|bytes| assert_eq!(lumps(bytes), GROWN));
}

#[test]
fn the_directory_and_one_lump_are_read_alone() {
    let mut file = Cursor::new(wad());
    let lumps = lazy::Wad::open(&mut file).unwrap().lumps.read_from(&mut file).unwrap();
    assert_eq!((lumps.len(), &lumps[2].name[..], lumps[2].data.offset()), (4, &b"LINEDEFS"[..], 16));
    assert_eq!(*lumps[2].data.read_from(&mut file).unwrap(), *b"line");
}

#[test]
fn every_prefix_is_incomplete() {
    format_of!(wad::Wad).assert_prefixes_are_incomplete(&wad());
}
