//! Reading one value after another from a source.

use std::fmt::Debug;
use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};

use sniff_runtime::tokio::SniffCodec;
use sniff_runtime::{ErrorKind, Layout, Limits, SniffBlock};
use tokio_util::bytes::BytesMut;
use tokio_util::codec::{Decoder, Encoder};

sniff_runtime::spec! {
    r#"
    format message
    endian big
    table names from 1 new 0

    b"M"
    uleb128 id
    bits u16 { u4 kind; u12 level }
    cstring title
    utf16 wide[until 0]
    u16 numbers[u8]
    Point points[u8]
    while peek(u8) != 0 as steps: Name step
    u8 = 0
    within u16: byte rest[..]
    through zlib: utf8 first[..]
    through gzip: utf8 second[..]
    through zstd: utf8 third[..]
    unread[2]
    u32 crc = crc32(id..=points)

    Point { i8 x; i8 y }

    Name:
        u8 = 1
        u8 index
        ref names[index]: cstring text
    "#
}

fn message(id: u64) -> Message<'static> {
    let name = |text: &'static str| Name { text: text.into(), ..Default::default() };
    Message {
        id,
        level: 7,
        title: "title".into(),
        wide: "wide".into(),
        numbers: vec![1, 2],
        points: vec![Point { x: 1, y: 2 }],
        steps: vec![name("a"), name("b"), name("a")],
        rest: b"rest".into(),
        first: "one ".repeat(20_000).into(),
        second: "two".into(),
        third: "three".into(),
        ..Default::default()
    }
}

#[derive(SniffBlock, Debug, PartialEq)]
struct Placed {
    #[sniff(count = u8)]
    pairs: Vec<Pair>,
    #[sniff(before(offset: u8), at = offset, until = 0)]
    name: String,
    #[sniff(layout)]
    layout: Layout,
}

#[derive(SniffBlock, Debug, PartialEq)]
struct Pair(u8, u8);

/// Gives one byte at a time, and is interrupted before each.
struct Trickle<'b>(&'b [u8], bool);

impl Read for Trickle<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.1 = !self.1;
        if self.1 { Err(io::ErrorKind::Interrupted.into()) } else { self.0.read(&mut room[..1]) }
    }
}

/// Two values come whole however their bytes arrive, and one that is cut anywhere is incomplete.
#[track_caller]
fn streams<T: SniffBlock<'static, Context = ()> + Debug + PartialEq>(bytes: &[u8]) {
    let (value, twice) = (T::from_reader(bytes).unwrap(), bytes.repeat(2));
    let mut source = Trickle(&twice, false);
    for left in [bytes.len(), 0] {
        let read = T::read_one(&mut source).unwrap().unwrap();
        assert_eq!((&read, source.0.len()), (&value, left));
        assert_eq!(read.to_bytes().unwrap(), bytes);
    }
    assert_eq!(T::read_one(&mut source).unwrap(), None);
    for end in 1..bytes.len() {
        let error = T::read_one(&mut &bytes[..end]).unwrap_err();
        assert!(matches!(error.kind(), ErrorKind::Incomplete { .. }), "at {end}: {error}");
    }

    let (mut codec, mut buffer, mut ends) = (SniffCodec::<T>::new(), BytesMut::new(), Vec::new());
    for (place, byte) in twice.iter().enumerate() {
        buffer.extend([byte]);
        ends.extend(codec.decode(&mut buffer).unwrap().map(|read| (read == value).then_some(place + 1)));
    }
    assert_eq!(ends, [Some(bytes.len()), Some(twice.len())]);
    codec.encode(value, &mut buffer).unwrap();
    assert_eq!(buffer, bytes);
    buffer.truncate(1);
    assert!(matches!(codec.decode_eof(&mut buffer).unwrap_err().kind(), ErrorKind::Incomplete { .. }));
}

#[test]
fn every_construct_takes_just_its_bytes() {
    streams::<Message>(&message(300).to_bytes().unwrap());
    streams::<Placed>(b"\x01\x02\x03\x06\xAA\xBBname\0");
}

#[test]
fn messages_cross_a_socket() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut sending = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (mut receiving, _) = listener.accept().unwrap();
    // Each is read before the next is sent, so asking for one byte too many would hang.
    receiving.set_read_timeout(Some(std::time::Duration::from_secs(20))).unwrap();
    for id in 0..3 {
        sending.write_all(&message(id).to_bytes().unwrap()).unwrap();
        assert_eq!(Message::read_one(&mut receiving).unwrap(), Some(message(id)));
    }
    drop(sending);
    assert_eq!(Message::read_one(&mut receiving).unwrap(), None);
}

#[test]
fn nothing_is_read_twice_however_the_bytes_arrive() {
    static READS: std::sync::atomic::AtomicUsize = std::sync::atomic::AtomicUsize::new(0);
    fn counted(reader: &mut sniff_runtime::Reader) -> sniff_runtime::Result<u8> {
        READS.fetch_add(1, std::sync::atomic::Ordering::Relaxed);
        Ok(reader.array::<1>()?[0])
    }
    fn plain(byte: &u8, writer: &mut sniff_runtime::Writer) -> sniff_runtime::Result<()> {
        writer.put(&[*byte]);
        Ok(())
    }
    #[derive(SniffBlock)]
    struct Item {
        #[sniff(read = counted, write = plain)]
        byte: u8,
    }
    #[derive(SniffBlock)]
    struct Long(#[sniff(until = 0)] String, #[sniff(repeat_until = item.byte == 0)] Vec<Item>);
    let bytes = [&[b'a'; 100_000][..], &[0], &[1; 20_000], &[0]].concat();
    let long = Long::read_one(&mut Trickle(&bytes, false)).unwrap().unwrap();
    assert_eq!(
        (long.0.len(), long.1.len(), READS.load(std::sync::atomic::Ordering::Relaxed)),
        (100_000, 20_001, 20_001)
    );
}

#[test]
fn an_endless_source_meets_the_limit() {
    #[derive(SniffBlock, Debug)]
    struct Line(#[sniff(until = 0)] String);
    #[derive(SniffBlock, Debug)]
    struct Blob(#[sniff(count = u64)] Vec<u8>);
    #[derive(SniffBlock, Debug)]
    struct Rest(#[sniff(count = ..)] Vec<u8>);
    let (limits, endless) = (Limits::default().input(1000), || io::repeat(b'a'));
    let errors = [
        Line::read_one_with(endless(), &(), limits).unwrap_err(),
        Blob::read_one(endless()).unwrap_err(),
        Rest::read_one_with(endless(), &(), limits).unwrap_err(),
        Rest::from_reader_with(endless(), &(), limits).unwrap_err(),
        SniffCodec::<Blob>::new().decode(&mut b"aaaaaaaa"[..].into()).unwrap_err(),
    ];
    errors.iter().for_each(|error| {
        assert!(error.kind() == ErrorKind::Limit && error.message().contains("Limits::input"))
    });
    assert_eq!(Rest::read_one_with(endless().take(1000), &(), limits).unwrap().unwrap().0.len(), 1000);
    assert!(SniffCodec::<Rest>::new().decode(&mut b"not yet all"[..].into()).unwrap().is_none());
}

#[test]
fn a_byte_that_was_only_looked_at_is_not_lost_in_silence() {
    #[derive(SniffBlock, Debug)]
    struct Ones(#[sniff(while = peek(u8) == 1)] Vec<u8>);
    assert_eq!(Ones::read_one(&mut &[1, 1, 2][..]).unwrap_err().kind(), ErrorKind::Trailing);
    let mut buffer = BytesMut::from(&[1, 1, 2][..]);
    assert_eq!(SniffCodec::<Ones>::new().decode(&mut buffer).unwrap().unwrap().0, [1, 1]);
    assert_eq!(buffer, [2][..]);
}
