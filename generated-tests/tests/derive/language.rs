//! Flags, constants, nested bit fields, pointers, alternatives and references.

use sniff_runtime::ErrorKind::{Inconsistent, Invalid, NoArm, OutOfRange};
use sniff_runtime::{Conform, Layout, Limits, Reader, Result, SniffBlock, Writer};

use crate::{refused, same, unreadable};

#[test]
fn a_wrapper_of_one_integer_is_a_set_of_flags() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Mode(u8);
    impl Mode {
        const WRITE: Self = Self(2);
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct File {
        mode: Mode,
        #[sniff(if = mode & Mode::WRITE)]
        owner: Option<u8>,
        #[sniff(bits = 3)]
        others: Mode,
    }
    same(File { mode: Mode(0x82), owner: Some(7), others: Mode(5) }, &[0x82, 7, 0xA0]);
    refused(File { mode: Mode(4), owner: Some(7), others: Mode(5) }, Inconsistent, "owner");
    refused(File { mode: Mode(4), owner: None, others: Mode(8) }, OutOfRange, "others");
}

#[test]
fn constants_are_tags() {
    const PING: u16 = 0x0100;
    const DATA: u16 = 1;
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(tag = u16)]
    enum Packet {
        #[sniff(tag = PING)]
        Ping,
        #[sniff(tag = 0)]
        Idle,
        #[sniff(tag = DATA | u16::MAX)]
        Data(u16, u8),
        #[sniff(else)]
        Other(u16),
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[repr(u8)]
    enum Bit {
        Low = 1 << 0,
        High = 1 << 7,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Bits(Bit, #[sniff(if = self.0 == Bit::High, bits = 8)] Option<Bit>);
    same(Packet::Ping, &[0, 1]);
    same(Packet::Idle, &[0, 0]);
    same(Packet::Data(u16::MAX, 7), &[0xFF, 0xFF, 7]);
    same(Packet::Other(2), &[2, 0]);
    refused(Packet::Other(PING), Inconsistent, "");
    refused(Packet::Data(2, 7), Inconsistent, "");
    same(Bits(Bit::High, Some(Bit::Low)), &[0x80, 1]);
    assert_eq!(Bit::from_bytes(&[0]).unwrap_err().kind(), NoArm);
}

#[test]
fn bit_fields_run_across_nested_types() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Step(#[sniff(bits = 3)] i8, #[sniff(bits = 1)] bool);
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Turn(#[sniff(bits = 1)] u8, #[sniff(bits = 4)] Step);
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Walk(#[sniff(bits = 3)] u8, #[sniff(bits = 5)] Turn, #[sniff(bits = 4, count = self.0)] Vec<Step>);
    let walk = |step| Walk(2, Turn(1, Step(-2, true)), vec![Step(3, false), Step(step, true)]);
    assert_eq!(walk(-4).to_bytes().unwrap(), [0b0101_1101, 0b0110_1001]);
    assert_eq!(Walk::from_bytes(&[0b0101_1101, 0b0110_1001]).unwrap(), walk(-4));
    refused(walk(4), OutOfRange, "field_2[1]");
}

#[test]
fn a_pointer_may_be_null_or_count_from_a_base() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(lossy, context(base: u64))]
    struct Entry {
        #[sniff(before(offset: u8), at = base + offset, nullable)]
        value: Option<u8>,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(lossy)]
    struct File {
        #[sniff(at = u8, nullable, until = 0)]
        name: Option<String>,
        #[sniff(args(position()))]
        entry: Entry,
    }
    same(File { name: None, entry: Entry { value: None } }, &[0, 0]);
    same(File { name: Some("a".into()), entry: Entry { value: Some(7) } }, b"\x02\x03a\0\x07");
}

#[test]
fn a_pointer_is_aligned_where_the_writer_chooses() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Entry(#[sniff(at = u8, at_align = 4)] u8, #[sniff(layout)] Layout);
    same(Entry(7, Layout::default()), &[4, 0, 0, 0, 7]);
    assert_eq!(Entry::from_bytes(&[1, 7]).unwrap().to_bytes().unwrap(), [1, 7]);
}

#[test]
fn the_writers_fields_may_lie_elsewhere() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Names {
        #[sniff(before(count: u8, table: u8, sizes: [u8; count] at table), count = count, each(count = sizes[index]))]
        names: Vec<String>,
        #[sniff(layout)]
        layout: Layout,
    }
    same(Names { names: vec!["ab".into(), "c".into()], layout: Layout::default() }, b"\x02\x05abc\x02\x01");
}

#[test]
fn variants_are_tried_in_turn() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(try)]
    enum Body {
        #[sniff(magic = b"P")]
        Pair(u8, u8),
        Raw(#[sniff(count = ..)] Vec<u8>),
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(try, tag = u8)]
    enum Chunk {
        Flag(bool),
        #[sniff(else)]
        Other(u8, u8),
    }
    same(Body::Pair(1, 2), b"P\x01\x02");
    same(Body::Raw(b"P\x01".into()), b"P\x01");
    assert_eq!(Body::Raw(b"P\x01\x02".into()).to_bytes().unwrap_err().kind(), Inconsistent);
    same(Chunk::Flag(true), &[0, 1]);
    same(Chunk::Other(0, 2), &[0, 2]);
}

#[test]
fn a_table_that_was_read_earlier_is_lent() {
    fn read_name(reader: &mut Reader, names: &[String]) -> Result<String> {
        let name = names.get(usize::from(reader.array::<1>()?[0])).cloned();
        name.ok_or_else(|| reader.error(Invalid, "no such name"))
    }
    fn write_name(name: &str, writer: &mut Writer, names: &[String]) -> Result<()> {
        let index = names
            .iter()
            .position(|known| known == name)
            .ok_or_else(|| writer.error(Invalid, "no such name"))?;
        writer.put(&[index as u8]);
        Ok(())
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(context(version: u8, names: &[String]))]
    struct Entry {
        #[sniff(read = read_name, write = write_name, args(names))]
        name: String,
        #[sniff(if = version > 1 && names.len() > 1)]
        extra: Option<u8>,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Head {
        version: u8,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(context(head: &Head, names: &[String]))]
    struct Group(#[sniff(count = names.len(), args(head.version, names))] Vec<Entry>);
    #[derive(SniffBlock, Debug, PartialEq)]
    struct File {
        head: Head,
        #[sniff(count = u8, each(until = 0), assert = names.len() < 9)]
        names: Vec<String>,
        #[sniff(args(&head, &names))]
        group: Group,
    }
    let entry = |name: &str| Entry { name: name.into(), extra: None };
    let mut file = File {
        head: Head { version: 1 },
        names: vec!["a".into(), "b".into()],
        group: Group(vec![entry("b"), entry("a")]),
    };
    assert_eq!(file.to_bytes().unwrap(), b"\x01\x02a\0b\0\x01\0");
    assert_eq!(File::from_bytes(b"\x01\x02a\0b\0\x01\0").unwrap(), file);
    unreadable::<File>(b"\x01\x01a\0\x01", Invalid, "group.field_0[0].name", 5);
    assert_eq!(
        Entry::from_bytes_with(&[1], &(1, file.names.clone()), Limits::default()).unwrap(),
        entry("b")
    );

    file.head.version = 2;
    assert_eq!(file.conform().unwrap().len(), 2);
    assert_eq!(file.to_bytes().unwrap(), b"\x02\x02a\0b\0\x01\0\0\0");
}
