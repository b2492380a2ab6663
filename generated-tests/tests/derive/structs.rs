use std::borrow::Cow;
use std::marker::PhantomData;

use sniff_runtime::ErrorKind::{
    Assert, Incomplete, Inconsistent, Invalid, Limit, NoProgress, OutOfRange, Trailing,
};
use sniff_runtime::{Chars, IntoOwned, Limits, SniffBlock};

use crate::{refused, same, unreadable};

#[derive(SniffBlock, Debug, PartialEq, Clone)]
#[sniff(endian = "little", magic = b"SNFB")]
struct Header {
    version: u32,
    #[sniff(if = version >= 5)]
    multilap: Option<bool>,
    #[sniff(count = u64)]
    first_byte: Vec<u64>,
}

#[derive(SniffBlock, Debug, PartialEq, Clone, Copy)]
#[sniff(endian = "big")]
struct Point(i16, #[sniff(endian = "little")] i16);

#[derive(SniffBlock, Debug, PartialEq)]
struct Nothing;

#[test]
fn conditions_and_magic() {
    let header = Header { version: 5, multilap: Some(true), first_byte: vec![9] };
    same(header.clone(), b"SNFB\x05\0\0\0\x01\x01\0\0\0\0\0\0\0\x09\0\0\0\0\0\0\0");
    same(Header { version: 4, multilap: None, first_byte: vec![] }, b"SNFB\x04\0\0\0\0\0\0\0\0\0\0\0");
    refused(Header { version: 4, ..header.clone() }, Inconsistent, "multilap");
    refused(Header { multilap: None, ..header }, Inconsistent, "multilap");
    unreadable::<Header>(b"SNFB\x05\0\0\0\x02", Invalid, "multilap", 8);
    assert_eq!(Header::from_bytes(b"SNFX\0\0\0\0").unwrap_err().kind(), Invalid);
}

#[test]
fn tuples_and_units() {
    same(Point(1, 2), &[0, 1, 2, 0]);
    same(Nothing, &[]);
    unreadable::<Nothing>(&[0], Trailing, "", 0);
}

#[test]
fn every_way_to_count() {
    #[derive(SniffBlock, Debug, PartialEq, Clone)]
    struct Lists {
        count: u8,
        #[sniff(count = count * 2)]
        kept: Vec<i8>,
        #[sniff(before(size: u8), count = size - 1)]
        derived: Vec<u16>,
        #[sniff(until = 0xFF)]
        terminated: Vec<u8>,
        #[sniff(count = 2)]
        constant: Vec<u8>,
        #[sniff(count = u8, each(until = 0))]
        names: Vec<String>,
        #[sniff(count = ..)]
        rest: Vec<Point>,
    }
    let lists = Lists {
        count: 1,
        kept: vec![-1, 2],
        derived: vec![3],
        terminated: vec![4],
        constant: vec![5, 6],
        names: vec!["a".into(), String::new()],
        rest: vec![Point(7, 8)],
    };
    let bytes = b"\x01\xFF\x02\x02\x03\0\x04\xFF\x05\x06\x02a\0\0\0\x07\x08\0";
    same(lists.clone(), bytes);
    unreadable::<Lists>(&[&bytes[..], &[1, 2, 3]].concat(), Incomplete { needed: 1 }, "rest[1].field_1", 20);
    refused(Lists { count: 2, ..lists.clone() }, Inconsistent, "kept");
    refused(Lists { constant: vec![], ..lists.clone() }, Inconsistent, "constant");
    refused(Lists { names: vec!["\0".into()], ..lists.clone() }, Inconsistent, "names[0]");
    refused(Lists { derived: vec![0; 255], ..lists }, OutOfRange, "derived");
}

#[test]
fn lists_that_end_by_a_condition() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Step {
        last: bool,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Walk {
        #[sniff(repeat_until = item.last)]
        steps: Vec<Step>,
        #[sniff(while = peek(u8) != 0, after(end: u8 = 0))]
        marks: Vec<u8>,
        #[sniff(count = 2, each(assert = item > index))]
        rising: Vec<u8>,
    }
    let walk =
        |last| Walk { steps: vec![Step { last: false }, Step { last }], marks: vec![7], rising: vec![1, 2] };
    same(walk(true), &[0, 1, 7, 0, 1, 2]);
    refused(walk(false), Inconsistent, "steps[1]");
    assert_eq!(Walk::from_bytes(&[1, 0, 1, 1]).unwrap_err().kind(), Assert);
}

#[test]
fn text_and_bytes_in_every_keeping() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Texts<'x, 'y> {
        #[sniff(count = u8)]
        borrowed: &'x str,
        #[sniff(count = u8)]
        bytes: &'y [u8],
        #[sniff(count = u8)]
        either: Cow<'x, str>,
        #[sniff(count = u8)]
        lasting: Cow<'static, [u8]>,
        #[sniff(count = u8, encoding = "utf16", endian = "big")]
        wide: String,
        #[sniff(until = 0, encoding = "latin1")]
        boxed: Box<str>,
        #[sniff(count = 3, pad = 0)]
        padded: Chars<'x>,
    }
    let bytes = b"\x01a\x01b\x01c\x01d\x01\0\xE9\xE9\0e\0\0";
    let (either, lasting, padded) = ("c".into(), b"d".into(), "e".into());
    same(
        Texts { borrowed: "a", bytes: b"b", either, lasting, wide: "é".into(), boxed: "é".into(), padded },
        bytes,
    );
    assert!(matches!(Texts::from_bytes(bytes).unwrap().either, Cow::Borrowed(_)));
    let error = Texts::from_reader(&bytes[..]).unwrap_err();
    assert_eq!((error.kind(), error.path()), (Invalid, "borrowed"));
    unreadable::<Texts>(b"\x01\xFF", Invalid, "borrowed", 0);
}

#[test]
fn a_value_can_outlive_its_input() {
    #[derive(SniffBlock, IntoOwned, Debug, PartialEq)]
    struct Named<'a, T> {
        #[sniff(count = u8)]
        name: Cow<'a, str>,
        point: Point,
        value: T,
    }
    let owned = Named::<u8>::from_bytes(&Vec::from(*b"\x01a\0\0\0\0\x07")).unwrap().into_owned();
    assert_eq!(owned, Named { name: "a".into(), point: Point(0, 0), value: 7 });
}

#[test]
fn generics_and_constants() {
    const WIDTH: usize = 2;
    const NEWER: u8 = 3;
    type Id = u16;
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(endian = "big")]
    struct Table<T, U, const N: usize = 1>
    where
        T: Copy,
    {
        version: u8,
        #[sniff(if = version >= NEWER)]
        id: Option<Id>,
        row: [T; WIDTH],
        bytes: [u8; N],
        #[sniff(count = u8)]
        more: Vec<T>,
        #[sniff(skip)]
        cache: Vec<U>,
        marker: PhantomData<U>,
    }
    let (cache, marker) = (Vec::<String>::new(), PhantomData);
    let numbers =
        Table { version: 3, id: Some(1), row: [2_u16, 3], bytes: [4], more: vec![5], cache, marker };
    same(numbers, &[3, 0, 1, 0, 2, 0, 3, 4, 1, 0, 5]);
    let (row, cache, marker) = ([Point(1, 2); 2], Vec::<()>::new(), PhantomData);
    let points = Table { version: 2, id: None, row, bytes: [], more: vec![], cache, marker };
    same(points, &[2, 0, 1, 2, 0, 0, 1, 2, 0, 0]);
}

#[test]
fn aliases_and_arrays() {
    type Grid = [[u16; 1]; 2];
    type Flag = bool;
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(endian = "big")]
    struct Cells {
        flag: Flag,
        #[sniff(if = flag, count = u8)]
        grids: Option<Vec<Grid>>,
        #[sniff(each(until = 0))]
        names: [String; 2],
        #[sniff(assert = corners.len() == 1)]
        corners: [Point; 1],
    }
    let (grids, names) = (Some(vec![[[1], [2]]]), ["a".into(), "b".into()]);
    same(
        Cells { flag: true, grids, names, corners: [Point(3, 4)] },
        b"\x01\x01\0\x01\0\x02a\0b\0\0\x03\x04\0",
    );
}

#[test]
fn arrays_too_large_for_a_spec_to_keep_in_place() {
    #[derive(SniffBlock)]
    struct Large([u8; 9000], [u16; 5000]);
    let bytes: Vec<u8> = (0..=250).cycle().take(19_000).collect();
    assert_eq!(Large::from_bytes(&bytes).unwrap().to_bytes().unwrap(), bytes);
}

#[test]
fn a_boxed_array_stays_off_the_stack() {
    #[derive(SniffBlock)]
    struct Huge(Box<[u32; 65536]>, Box<[u8; 1 << 20]>, Box<[u8; 300_000]>);
    let bytes: Vec<u8> = (0..=250).cycle().take(4 * 65536 + (1 << 20) + 300_000).collect();
    let round_trip = move || assert!(Huge::from_bytes(&bytes).unwrap().to_bytes().unwrap() == bytes);
    std::thread::Builder::new().stack_size(128 << 10).spawn(round_trip).unwrap().join().unwrap();
}

#[test]
fn an_element_can_use_its_index() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Table {
        #[sniff(before(count: u8, sizes: [u8; count]), count = count, each(count = sizes[index]))]
        names: Vec<String>,
        widths: [u8; 2],
        #[sniff(each(count = widths[index], each(assert = item != 0)))]
        rows: [Vec<u16>; 2],
    }
    let table = |widths| Table { names: vec!["ab".into(), "c".into()], widths, rows: [vec![], vec![7]] };
    same(table([0, 1]), b"\x02\x02\x01abc\0\x01\x07\0");
    refused(table([0, 2]), Inconsistent, "rows[1]");
}

#[test]
fn a_type_parameter_takes_arguments() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(context(size: u16, wide: bool))]
    struct Blob(#[sniff(count = if wide { size * 2 } else { size })] Vec<u8>);
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(context(size: u8))]
    struct Pair<T>(#[sniff(args(size, false))] T, #[sniff(count = 1, args(size, size > 0))] Vec<T>);
    #[derive(SniffBlock, Debug, PartialEq)]
    struct File<T>(u8, #[sniff(args(self.0))] Pair<T>);
    same(File(1, Pair(Blob(vec![7]), vec![Blob(vec![8, 9])])), &[1, 7, 8, 9]);
}

#[test]
fn context_and_members() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Head {
        version: u8,
        count: u8,
        wide: bool,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(context(version: u16, wide: bool))]
    struct Entry {
        low: u8,
        #[sniff(if = wide && version > 1)]
        high: Option<u8>,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct File {
        head: Head,
        #[sniff(count = head.count, args(head.version, head.wide))]
        entries: Vec<Entry>,
    }
    let file = |count| File {
        head: Head { version: 2, count, wide: true },
        entries: vec![Entry { low: 3, high: Some(4) }],
    };
    same(file(1), &[2, 1, 1, 3, 4]);
    refused(file(2), Inconsistent, "entries");
    assert_eq!(
        Entry::from_bytes_with(&[5], &(1, true), Limits::default()).unwrap(),
        Entry { low: 5, high: None }
    );
}

#[test]
fn bit_fields() {
    #[derive(SniffBlock, Debug, PartialEq, Clone)]
    #[sniff(endian = "big")]
    struct Packed {
        #[sniff(bits = 4, bits_of = u16)]
        major: u32,
        #[sniff(bits = 11)]
        minor: i16,
        #[sniff(bits = 1)]
        beta: bool,
        #[sniff(bits = 3, lsb)]
        count: u8,
        #[sniff(bits = 2, count = count)]
        pairs: Vec<u8>,
    }
    let packed = Packed { major: 1, minor: -2, beta: true, count: 2, pairs: vec![3, 1] };
    same(packed.clone(), &[0x1F, 0xFD, 0b0011_1010]);
    refused(Packed { major: 16, ..packed }, OutOfRange, "major");
}

#[test]
fn asserts_hold_both_ways() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(assert = low <= high)]
    struct Span {
        #[sniff(assert = low != 0)]
        low: u8,
        high: u8,
    }
    same(Span { low: 1, high: 1 }, &[1, 1]);
    assert!(Span::from_bytes(&[2, 1]).unwrap_err().to_string().contains("`low <= high`"));
    assert_eq!(Span { low: 0, high: 1 }.to_bytes().unwrap_err().kind(), Assert);
}

#[derive(SniffBlock, Debug, PartialEq)]
struct Tree {
    #[sniff(count = u8)]
    branches: Vec<Branch>,
}

#[derive(SniffBlock, Debug, PartialEq)]
struct Branch {
    forks: bool,
    #[sniff(if = forks)]
    tree: Option<Box<Tree>>,
}

#[test]
fn recursion_has_a_limit() {
    let tree = Some(Box::new(Tree { branches: vec![Branch { forks: false, tree: None }] }));
    same(Tree { branches: vec![Branch { forks: true, tree }] }, &[1, 1, 1, 0]);
    assert_eq!(Tree::from_bytes(&vec![1; 2_000_000]).unwrap_err().kind(), Limit);
}

#[test]
fn a_huge_count_costs_nothing() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Many<T>(#[sniff(count = u64)] Vec<T>);
    let huge = (u64::MAX >> 8).to_le_bytes();
    unreadable::<Many<Nothing>>(&huge, NoProgress, "field_0[0]", 8);
    unreadable::<Many<Point>>(&huge, Incomplete { needed: 2 }, "field_0[0].field_0", 8);
    refused(Many(vec![Nothing]), NoProgress, "field_0[0]");
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
#[sniff(endian = "big")]
struct Stamped<T> {
    room: u16,
    value: T,
    #[sniff(endian = "little")]
    pair: [i16; 2],
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
struct Batches {
    #[sniff(count = u16)]
    small: Vec<Stamped<u16>>,
    #[sniff(count = u8)]
    large: Vec<Stamped<Stamped<[u64; 3]>>>,
}

#[test]
fn plain_items_are_written_in_bulk_each_in_its_own_byte_order() {
    let small = Stamped { room: 1, value: 2, pair: [3, -1] };
    let large = Stamped { room: 4, value: Stamped { room: 5, value: [6; 3], pair: [0, 0] }, pair: [7, 8] };
    let six = 6_u64.to_be_bytes().repeat(3);
    let bytes = [
        &600_u16.to_le_bytes()[..],
        &[0, 1, 0, 2, 3, 0, 0xFF, 0xFF].repeat(600),
        &[1, 0, 4, 0, 5],
        &six,
        &[0, 0, 0, 0, 7, 0, 8, 0],
    ];
    same(Batches { small: vec![small; 600], large: vec![large] }, &bytes.concat());
}
