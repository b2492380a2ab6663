//! Numbers in other forms, digests, marks and pieces, each against its twin in `numbers.sniff`.

use sniff_runtime::ErrorKind::{Invalid, OutOfRange};
use sniff_runtime::{Layout, Number, SniffBlock};

use crate::{refused, same, twins, unreadable};

#[derive(SniffBlock, Debug, PartialEq, Clone)]
#[sniff(endian = "big")]
struct Small {
    #[sniff(as = vlq)]
    delta: u32,
    #[sniff(as = zigzag)]
    step: i64,
    #[sniff(as = lacing)]
    size: u32,
    #[sniff(as = f16)]
    half: f32,
    #[sniff(each(as = bf16))]
    brains: [f32; 2],
}

#[test]
fn varints_and_floats_of_16_bits() {
    let small = Small { delta: 0x80, step: -2, size: 256, half: 1.5, brains: [1.0, -2.0] };
    twins(small.clone(), "Small", b"\x81\0\x03\xFF\x01\x3E\0\x3F\x80\xC0\0");
    refused(Small { half: 0.1, ..small }, OutOfRange, "half");
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
struct Text {
    #[sniff(as = octal(4, b"\0"))]
    mode: u16,
    #[sniff(each(as = hex(2, upper)))]
    parts: [u64; 2],
    #[sniff(count = decimal(b":"))]
    name: Vec<u8>,
    #[sniff(within = hex(2), count = ..)]
    note: String,
    #[sniff(count = decimal(2, right), each(magic = b"*"))]
    items: Vec<u8>,
    #[sniff(layout)]
    layout: Layout,
}

#[test]
fn numbers_as_text() {
    let (name, note, layout) = (b"ab".into(), "c".into(), Layout::default());
    let text = Text { mode: 0o644, parts: [0xAB, 1], name, note, items: vec![7], layout };
    twins(text.clone(), "Text", b"644\0AB012:ab01c 1*\x07");
    refused(Text { mode: 0o1000, ..text.clone() }, OutOfRange, "mode");
    refused(Text { parts: [0, 0x100], ..text }, OutOfRange, "parts[1]");
    unreadable::<Text>(b"648\0", Invalid, "mode", 0);

    let odd = b" 7 \0ab 102:ab 1c01*\x07";
    assert_eq!(Text::from_bytes(odd).unwrap().to_bytes().unwrap(), odd);
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(tag = hex(2), lossy)]
enum Record {
    #[sniff(tag = 0x1F)]
    Placed(#[sniff(at = decimal(1), before(size: octal(1)), count = size)] Vec<u8>),
    #[sniff(else)]
    Other(u8),
}

#[test]
fn numbers_as_text_are_tags_sizes_and_offsets() {
    same(Record::Placed(b"xy".into()), b"1f24xy");
    same(Record::Other(0xA0), b"a0");
}

/// As in BER.
#[derive(Number)]
#[sniff(endian = "big")]
#[sniff(form(_: u1 = 0, value: u7), form(_: u8 = 0x81, value: u8), form(_: u8 = 0x82, value: u16))]
struct Length;

mod id3 {
    #[derive(sniff_runtime::Number)]
    #[sniff(form(_: u1 = 0, high: u7, _: u1 = 0, low: u7, value = high << 7 | low))]
    pub struct SyncSafe;
}

#[derive(Number)]
#[sniff(endian = "little", form(value: u6, _: u2 = 0))]
#[sniff(form(bits_of = u16, value: u14, _: u2 = 1, assert = value >= 64))]
struct Compact;

#[derive(SniffBlock, Debug, PartialEq, Clone)]
struct Forms {
    #[sniff(count = number(Length))]
    data: Vec<u8>,
    #[sniff(as = number(id3::SyncSafe))]
    size: u16,
    #[sniff(as = number(Compact))]
    amount: u64,
    #[sniff(layout)]
    layout: Layout,
}

#[test]
fn numbers_with_several_forms() {
    let forms = Forms { data: vec![7], size: 0x81, amount: 64, layout: Layout::default() };
    twins(forms.clone(), "Forms", b"\x01\x07\x01\x01\x01\x01");
    let long = Forms { data: vec![0; 0x100], amount: 1, ..forms.clone() };
    twins(long, "Forms", &[&b"\x82\x01\0"[..], &[0; 0x100], b"\x01\x01\x04"].concat());
    refused(Forms { size: 0x4000, ..forms.clone() }, OutOfRange, "size");
    refused(Forms { data: vec![0; 0x10000], ..forms }, OutOfRange, "data");
    unreadable::<Forms>(b"\x83", Invalid, "data", 0);

    let mut overlong = Forms::from_bytes(b"\x82\0\x01\x07\0\0\0").unwrap();
    overlong.data.push(8);
    assert_eq!(overlong.to_bytes().unwrap(), b"\x82\0\x02\x07\x08\0\0\0");
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
struct Sized {
    #[sniff(bits = 5)]
    width: u8,
    #[sniff(bits = width)]
    x: i16,
    #[sniff(bits = width + 1)]
    steps: [u8; 2],
}

#[test]
fn bit_fields_of_a_varying_width() {
    let sized = Sized { width: 3, x: -1, steps: [9, 2] };
    twins(sized.clone(), "Sized", &[0b0001_1111, 0b1001_0010]);
    refused(Sized { x: 4, ..sized }, OutOfRange, "x");
    // With 8 bits, the steps have 9, which is more than their type holds.
    assert_eq!(Sized::from_bytes(&[0b0100_0000, 0b0000_0100, 0, 0]).unwrap_err().path(), "steps[0]");
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(endian = "big", after(digest: [u8; 20] = sha1(..digest), short: [u8; 16] = md5(kind..last)))]
struct Sums {
    #[sniff(after(sum: u16 = sum16(..sum, b"  ", body..=last)))]
    kind: u8,
    body: [u8; 2],
    last: u8,
}

#[test]
fn digests_and_open_runs() {
    let sha1 = b"\x07\x8B\xA1\x56\x91\xD1\xBA\x1D\xE0\x5E\xB3\x2C\x9F\x57\x07\x57\xE3\x45\x99\xD1";
    let md5 = b"\x5F\xB5\xD1\x30\x36\x00\xDB\xF5\xBC\xB8\x67\xE5\x96\xB7\x75\x98";
    let mut bytes = [&b"\x01\0\x4A\x02\x03\x04"[..], sha1, md5].concat();
    twins(Sums { kind: 1, body: [2, 3], last: 4 }, "Sums", &bytes);
    bytes[6] ^= 1;
    assert_eq!(Sums::from_bytes(&bytes).unwrap_err().path(), "digest");
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
#[sniff(endian = "big")]
struct Media {
    #[sniff(count = u8, from = media, each(as = u16))]
    offsets: Vec<i64>,
    #[sniff(from = media)]
    first: u8,
    #[sniff(count = u8)]
    title: String,
    #[sniff(mark = media)]
    samples: [u8; 2],
}

#[test]
fn offsets_move_with_their_mark() {
    let media = Media { offsets: vec![1], first: 0, title: "a".into(), samples: [8, 9] };
    twins(media.clone(), "Media", b"\x01\0\x07\x06\x01a\x08\x09");
    twins(Media { title: "abc".into(), ..media }, "Media", b"\x01\0\x09\x08\x03abc\x08\x09");
}

#[derive(SniffBlock, Debug, PartialEq)]
struct Pieces {
    #[sniff(through = blocks(u8), count = ..)]
    image: Vec<u8>,
    #[sniff(through = stuffed(b"\xFF", b"\xFF\x00"), count = ..)]
    scan: Vec<u8>,
    #[sniff(magic = b"\xFF\xD9", count = 0)]
    end: Vec<u8>,
    #[sniff(layout)]
    layout: Layout,
}

#[test]
fn content_in_pieces() {
    let pieces = Pieces { image: vec![1, 2], scan: vec![0xFF, 3], end: vec![], layout: Layout::default() };
    twins(pieces, "Pieces", b"\x02\x01\x02\0\xFF\0\x03\xFF\xD9");
    let split = b"\x01\x01\x01\x02\0\xFF\xD9";
    assert_eq!(Pieces::from_bytes(split).unwrap().to_bytes().unwrap(), split);
}
