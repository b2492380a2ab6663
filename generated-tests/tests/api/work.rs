//! How much work a value takes, counted in attempts, allocations and decodings.

use std::cell::Cell;

use sniff_runtime::codec::{Codec, CodecError, Decoded};
use sniff_runtime::{Layout, Reader, Result, SniffBlock, Writer};

thread_local! {
    static ATTEMPTS: Cell<usize> = const { Cell::new(0) };
    static DECODINGS: Cell<usize> = const { Cell::new(0) };
}

/// No bytes, but it counts how often it is written.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probe;

impl SniffBlock<'_> for Probe {
    type Context = ();

    fn read(_: &mut Reader<'_, '_>, (): &()) -> Result<Self> {
        Ok(Self)
    }

    fn write(&self, _: &mut Writer, (): &()) -> Result<()> {
        ATTEMPTS.set(ATTEMPTS.get() + 1);
        Ok(())
    }
}

pub struct Reversed;

impl Codec for Reversed {
    fn decode(&self, input: &[u8], _: Option<usize>, _: usize) -> std::result::Result<Decoded, CodecError> {
        DECODINGS.set(DECODINGS.get() + 1);
        self.encode(input).map(|bytes| Decoded { bytes, used: input.len() })
    }

    fn encode(&self, plain: &[u8]) -> std::result::Result<Vec<u8>, CodecError> {
        Ok(plain.iter().rev().copied().collect())
    }
}

pub struct Masked(u8);

impl Codec for Masked {
    fn decode(&self, input: &[u8], _: Option<usize>, _: usize) -> std::result::Result<Decoded, CodecError> {
        self.encode(input).map(|bytes| Decoded { bytes, used: input.len() })
    }

    fn encode(&self, plain: &[u8]) -> std::result::Result<Vec<u8>, CodecError> {
        Ok(plain.iter().map(|byte| byte ^ self.0).collect())
    }
}

sniff_runtime::spec! {
    r#"
    format work
    endian little
    extern Probe
    extern Reversed
    extern Masked

    Looks:
        Probe probe
        if peek(u8) == 'x' or peek(u8) == 'X': u8 prefix
        while remaining() >= 2 and not peek(u16) == 0 as items:
            match peek(u8) as item:
                1..=9 as short: u8 value
                else as long: u16 value
        byte rest[..]

    Sizes:
        Probe probe
        bits u16be { u3 kind; u9 first_size; u4 rest }
        bits lsb u16 { u3 more; i9 second_size; u4 last }
        within first_size: byte first[..]
        within second_size + 10: byte second[..]

    Table:
        u16 count
        for i in 0..count as items:
            u8 tag
            u32 offset
            at offset: byte data[u8]

    Sealed:
        u8 key
        within u8 through Reversed: byte first[..]
        within u8 through Masked(key): byte second[..]

    Spelled:
        Size size
        char name[1000] pad 0

    number Size:
        form { octal(8, b"\0") value }
        form { u8 = 0x80; u56 value }
    "#
}

#[test]
fn conditions_on_later_bytes_take_no_second_attempt() {
    let bytes = b"X\x01\x20\x21\x02\0\0\x07";
    let mut looks = Looks::from_bytes(bytes).unwrap();
    assert_eq!((looks.to_bytes().unwrap(), ATTEMPTS.take()), (bytes.to_vec(), 1));
    looks.prefix = None;
    looks.items.rotate_left(1);
    assert_eq!((looks.to_bytes().unwrap(), ATTEMPTS.take()), (b"\x20\x21\x02\x01\0\0\x07".to_vec(), 1));
    looks.items[0] = LooksItem::Long(0x105);
    assert!(looks.to_bytes().unwrap_err().message().contains("does not pick that arm"));
}

#[test]
fn a_size_in_a_bit_field_is_patched_in() {
    let (first, second) = (vec![0; 0x101].into(), vec![0; 8].into());
    let sizes = Sizes { kind: 5, rest: 9, more: 7, last: 6, first, second, ..Default::default() };
    let bytes = sizes.to_bytes().unwrap();
    assert_eq!((&bytes[..4], ATTEMPTS.take()), (&[0xB0, 0x19, 0xF7, 0x6F][..], 1));
}

#[test]
fn an_item_with_an_offset_costs_no_allocation_of_its_own() {
    let item = TableItem { data: b"abc".into(), ..Default::default() };
    let bytes = Table { items: vec![item; 5000], ..Default::default() }.to_bytes().unwrap();
    let counted = allocation_counter::measure(|| {
        assert_eq!(Table::from_bytes(&bytes).unwrap().to_bytes().unwrap(), bytes);
    });
    assert!(counted.count_total < 200, "{counted:?}");
    assert_eq!(size_of::<Layout>(), 24);
}

#[test]
fn placed_regions_that_stay_are_held_once() {
    let item = TableItem { data: vec![7; 255].into(), ..Default::default() };
    let bytes = Table { items: vec![item; 1000], ..Default::default() }.to_bytes().unwrap();
    let table = Table::from_bytes(&bytes).unwrap();
    let counted = allocation_counter::measure(|| assert_eq!(table.to_bytes().unwrap().len(), bytes.len()));
    // The rest is the writer's tables, and room that lists have to spare.
    assert!((counted.bytes_max as usize) < 3 * bytes.len(), "{counted:?}");
}

#[test]
fn a_packed_region_is_not_decoded_again_unless_its_content_or_its_key_may_differ() {
    let bytes = [&[1, 20][..], &[b'a'; 19], b"b", &[20], &[2; 20]].concat();
    let mut sealed = Sealed::from_bytes(&bytes).unwrap();
    assert_eq!((sealed.to_bytes().unwrap(), DECODINGS.take()), (bytes.clone(), 1));
    (sealed.key, sealed.first.to_mut()[0]) = (2, b'c');
    assert_eq!(sealed.to_bytes().unwrap(), [&[2, 20][..], &[b'a'; 19], b"c", &[20], &[1; 20]].concat());
}

#[test]
fn digits_and_long_fill_are_written_without_allocating() {
    let mut buffer = [9; 1008];
    for (size, start) in [(8, b"0000010\0"), (1 << 21, b"\x80\0\0\x20\0\0\0\0")] {
        let value = Spelled { size, name: "a".into(), ..Default::default() };
        assert_eq!(
            allocation_counter::measure(|| assert_eq!(value.write_into(&mut buffer).unwrap(), 1008))
                .count_total,
            0
        );
        assert_eq!(buffer[..], [&start[..], b"a", &[0; 999]].concat());
    }
}
