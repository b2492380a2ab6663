//! Writing after what a `Vec` has, into a buffer, and only measuring.

use sniff_runtime::{ErrorKind, Layout, SniffBlock};

sniff_runtime::spec! {
    r#"
    format packet
    endian big
    bits { u3 kind; bool flag }
    Head head
    within uleb128:
        utf8 topic[u16]
        utf16 wide[u8]
        char padded[8] pad 0
        u32 numbers[head.count]
        within u16: byte payload[..]
    align 4
    unread[2]
    u32 crc = crc32(head..=payload)

    Head { u8 count }
    "#
}

fn packet() -> Packet<'static> {
    let (topic, wide, padded) = ("a/b".into(), "é".into(), "pad".into());
    Packet {
        kind: 5,
        topic,
        wide,
        padded,
        numbers: vec![1; 2000],
        payload: vec![7; 300].into(),
        ..Default::default()
    }
}

fn small() -> Packet<'static> {
    Packet { numbers: vec![1, 2], ..packet() }
}

#[derive(SniffBlock)]
struct Lump {
    #[sniff(before(offset: u8), at = offset, within = u8, through = zlib, count = ..)]
    data: Vec<u8>,
    #[sniff(layout)]
    layout: Layout,
}

#[track_caller]
fn all_ways_agree<'a>(value: &impl SniffBlock<'a, Context = ()>) {
    let (bytes, mut after) = (value.to_bytes().unwrap(), vec![9; 3]);
    value.append_to(&mut after).unwrap();
    assert_eq!(after, [&[9; 3], &bytes[..]].concat());
    assert_eq!(value.encoded_len().unwrap(), bytes.len());
    for room in 0..bytes.len() + 2 {
        let mut buffer = vec![9; room];
        match value.write_into(&mut buffer) {
            Ok(size) => {
                assert_eq!((&buffer[..size], &buffer[size..]), (&bytes[..], &vec![9; room - size][..]))
            }
            Err(error) => {
                assert!(room < bytes.len() && error.kind() == ErrorKind::Overrun, "{room}: {error}")
            }
        }
    }
}

#[test]
fn every_way_of_writing_gives_the_same_bytes() {
    all_ways_agree(&small());
    all_ways_agree(&Lump { data: vec![1; 50], layout: Layout::default() });
}

#[test]
fn a_refused_value_leaves_the_vec_as_it_was() {
    let (too_many, mut out) = (packet(), vec![1, 2]);
    for error in [
        too_many.append_to(&mut out),
        too_many.encoded_len().map(drop),
        too_many.write_into(&mut [0; 9000]).map(drop),
    ] {
        assert_eq!(error.unwrap_err().kind(), ErrorKind::OutOfRange);
    }
    assert_eq!(out, [1, 2]);
}

#[test]
fn a_value_with_no_offsets_is_written_and_measured_without_allocating() {
    let (value, mut buffer) = (small(), [0; 400]);
    let counted = allocation_counter::measure(|| {
        value.write_into(&mut buffer).unwrap();
    });
    assert_eq!(counted.count_total, 0);
    assert_eq!(allocation_counter::measure(|| assert_eq!(value.encoded_len().unwrap(), 338)).count_total, 0);
}
