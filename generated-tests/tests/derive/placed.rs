//! Regions, offsets, checksums, codecs and layout.

use sniff_runtime::ErrorKind::{Invalid, Trailing};
use sniff_runtime::codec::{Codec, CodecError, Decoded};
use sniff_runtime::{Layout, SniffBlock};

use crate::{same, unreadable};

#[test]
fn sizes_and_checksums_are_the_writers_job() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(endian = "big", after(crc: u32 = crc32(kind..=data)))]
    struct Chunk {
        #[sniff(before(length: u32))]
        kind: [u8; 4],
        #[sniff(within = length, count = ..)]
        data: Vec<u8>,
    }
    same(Chunk { kind: *b"IEND", data: vec![] }, b"\0\0\0\0IEND\xAE\x42\x60\x82");
    same(Chunk { kind: *b"sRGB", data: vec![0] }, b"\0\0\0\x01sRGB\0\xAE\xCE\x1C\xE9");
    unreadable::<Chunk>(b"\0\0\0\0IEND\0\0\0\0", Invalid, "crc", 8);
}

#[test]
fn own_checksums_and_defaults() {
    fn largest(bytes: &[u8]) -> u8 {
        bytes.iter().copied().max().unwrap_or(0)
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Packet {
        #[sniff(default = sizeof(body))]
        claimed: Option<u8>,
        #[sniff(count = u8, after(check: u8 = largest(body)))]
        body: Vec<u8>,
    }
    same(Packet { claimed: None, body: vec![4, 9] }, &[3, 2, 4, 9, 9]);
    same(Packet { claimed: Some(7), body: vec![4, 9] }, &[7, 2, 4, 9, 9]);
}

#[derive(SniffBlock, Debug, PartialEq)]
struct Lump {
    #[sniff(before(offset: u8, size: u8), at = offset, count = size)]
    data: Vec<u8>,
    #[sniff(layout)]
    layout: Layout,
}

#[derive(SniffBlock, Debug, PartialEq)]
struct Wad {
    #[sniff(count = u8)]
    lumps: Vec<Lump>,
    #[sniff(layout)]
    layout: Layout,
}

/// Two lumps in the reverse order, with a gap between them.
const WAD: [u8; 9] = [2, 8, 1, 5, 2, 20, 21, 99, 10];

#[test]
fn a_layout_keeps_places_and_gaps() {
    let mut wad = Wad::from_bytes(&WAD).unwrap();
    assert_eq!((&wad.lumps[0].data[..], &wad.lumps[1].data[..]), (&[10][..], &[20, 21][..]));
    assert_eq!(wad.to_bytes().unwrap(), WAD);
    wad.lumps[1].data.push(22);
    assert_eq!(Wad::from_bytes(&wad.to_bytes().unwrap()).unwrap(), wad);
    unreadable::<Wad>(&[0, 0], Trailing, "", 1);
}

#[test]
fn a_lossy_type_lays_a_file_out_afresh() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(lossy)]
    struct Bare {
        #[sniff(count = u8, each(before(offset: u8, size: u8), at = offset, count = size))]
        lumps: Vec<Vec<u8>>,
    }
    let bare = Bare::from_bytes(&WAD).unwrap();
    assert_eq!(bare.to_bytes().unwrap(), [2, 5, 1, 6, 2, 10, 20, 21]);
}

#[test]
fn the_gaps_stay_with_a_part_that_is_always_there() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(tag = u8)]
    enum Either {
        Plain(u8),
        Inner(Box<Wrapped>),
        Own(#[sniff(before(offset: u8), at = offset)] u8, #[sniff(layout)] Layout),
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Wrapped(u8, Lump);
    for bytes in [&[0, 7][..], &[1, 7, 5, 1, 99, 20, 98], &[2, 3, 99, 20, 98]] {
        assert_eq!(Either::from_bytes(bytes).unwrap().to_bytes().unwrap(), bytes);
    }
    unreadable::<Either>(&[0, 7, 7], Trailing, "", 2);
}

#[test]
fn a_type_in_the_middle_needs_no_layout() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Directory(#[sniff(count = u8)] Vec<Lump>);
    #[derive(SniffBlock, Debug, PartialEq)]
    struct File(Directory, #[sniff(layout)] Layout);
    assert_eq!(File::from_bytes(&WAD).unwrap().to_bytes().unwrap(), WAD);
}

#[test]
fn gaps_too_deep_for_the_build_to_see_are_refused_when_read() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Inner(#[sniff(count = 1)] Vec<Lump>);
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Outer(#[sniff(count = 1)] Vec<Inner>);
    let bytes = [3, 1, 99, 7];
    for error in [Outer::from_bytes(&bytes).unwrap_err(), Outer::from_prefix(&bytes).unwrap_err()] {
        assert!(error.message().contains("`Outer` would drop the bytes"), "{error}");
    }
}

#[test]
fn unread_bytes_are_kept_or_dropped_as_the_type_says() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Kept {
        #[sniff(unread = 2, within = u8, unread_after = ..)]
        level: u8,
        #[sniff(layout)]
        layout: Layout,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(lossy, unread_after = 1)]
    struct Dropped(#[sniff(unread = 2)] u8);
    same(Kept { level: 7, layout: Layout::default() }, &[0, 0, 1, 7]);
    assert_eq!(Kept::from_bytes(&[8, 9, 2, 7, 6]).unwrap().to_bytes().unwrap(), [8, 9, 2, 7, 6]);
    assert_eq!(Dropped::from_bytes(&[8, 9, 7, 6]).unwrap().to_bytes().unwrap(), [0, 0, 7, 0]);
}

#[test]
fn a_table_of_offsets() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(lossy)]
    struct Blocks {
        #[sniff(before(count: u8, starts: [u8; count]), count = count)]
        #[sniff(each(at = starts[index], until_next, count = ..))]
        blocks: Vec<String>,
    }
    same(Blocks { blocks: vec!["ab".into(), "c".into()] }, b"\x02\x03\x05abc");
}

#[test]
fn padding() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(align_after = 4, fill = 0x20)]
    struct Padded(u8, #[sniff(align = 2)] u8, #[sniff(layout)] Layout);
    same(Padded(1, 2, Layout::default()), &[1, 0, 2, 0x20]);
    assert_eq!(Padded::from_bytes(&[1, 7, 2, 8]).unwrap().to_bytes().unwrap(), [1, 7, 2, 8]);
}

struct Xor(u8);

impl Codec for Xor {
    fn decode(&self, input: &[u8], _: Option<usize>, _: usize) -> Result<Decoded, CodecError> {
        Ok(Decoded { bytes: self.encode(input)?, used: input.len() })
    }

    fn encode(&self, plain: &[u8]) -> Result<Vec<u8>, CodecError> {
        Ok(plain.iter().map(|byte| byte ^ self.0).collect())
    }
}

#[test]
fn codecs() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Secret {
        key: u8,
        #[sniff(within = u8, through = Xor(key), count = ..)]
        text: String,
        #[sniff(within = u8, through = Xor(key), count = ..)]
        digits: Vec<Digit>,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Digit(u8);
    same(Secret { key: 1, text: "bc".into(), digits: vec![Digit(4)] }, b"\x01\x02cb\x01\x05");

    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(through = zlib)]
    struct Packed(u8, #[sniff(layout)] Layout);
    let stored = [0x78, 0x01, 0x01, 0x01, 0x00, 0xFE, 0xFF, 0x07, 0x00, 0x08, 0x00, 0x08];
    let mut packed = Packed::from_bytes(&stored).unwrap();
    assert_eq!((packed.0, packed.to_bytes().unwrap()), (7, stored.into()));
    packed.0 = 8;
    assert_eq!(Packed::from_bytes(&packed.to_bytes().unwrap()).unwrap().0, 8);
}
