//! Types that are held to `race.sniff`.

use std::net::Ipv4Addr;

use sniff_runtime::ErrorKind::Inconsistent;
use sniff_runtime::{Layout, Limits, SniffBlock};

use crate::{refused, same};

mod generated {
    sniff_runtime::spec!("tests/derive/race.sniff");
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
#[sniff(spec = "tests/derive/race.sniff", block = "race")]
struct File {
    // The order is the spec's to give.
    mode: Mode,
    version: u16,
    header: Header,
    laps: Vec<Lap>,
    #[sniff(rename = "title")]
    name: Option<String>,
    marks: Vec<Mark>,
    #[sniff(skip)]
    opened: bool,
    #[sniff(layout)]
    layout: Layout,
}

#[derive(SniffBlock, Debug, PartialEq, Clone, Copy)]
#[sniff(spec = "tests/derive/race.sniff")]
enum Mode {
    TimeAttack,
    Race,
    Unlisted(u8),
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
#[sniff(spec = "tests/derive/race.sniff")]
struct Header {
    address: Ipv4Addr,
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
#[sniff(spec = "tests/derive/race.sniff")]
struct Lap {
    time_ms: u16,
    respawns: Option<u8>,
}

#[derive(SniffBlock, Debug, PartialEq, Clone)]
#[sniff(spec = "tests/derive/race.sniff")]
struct Point([i8; 2]);

#[derive(Debug, PartialEq, Clone)]
struct Mark {
    label: Vec<u8>,
    mode: Mode,
    place: RaceMarkPlace,
}

#[derive(Debug, PartialEq, Clone)]
enum RaceMarkPlace {
    Start,
    Point(Point),
    Other(RaceMarkPlaceOther),
}

#[derive(Debug, PartialEq, Clone)]
struct RaceMarkPlaceOther {
    tag: u8,
    data: Vec<u8>,
}

const FILE: &[u8] = b"RACE\x02\0\x02\x01\x01\x02\x03\x04\x05\0\x06\x01t\x03\0\x01\0\x01m\x09\x01\x07\x08\0\x01\x05\x01\x0A\x2B";

fn file() -> File {
    let mark = |label: &[u8], mode, place| Mark { label: label.into(), mode, place };
    let marks = vec![
        mark(b"", Mode::Race, RaceMarkPlace::Start),
        mark(b"m", Mode::Unlisted(9), RaceMarkPlace::Point(Point([7, 8]))),
        mark(b"", Mode::Race, RaceMarkPlace::Other(RaceMarkPlaceOther { tag: 5, data: vec![10] })),
    ];
    let (header, laps) =
        (Header { address: Ipv4Addr::new(1, 2, 3, 4) }, vec![Lap { time_ms: 5, respawns: Some(6) }]);
    let (name, layout) = (Some("t".into()), Layout::default());
    File { mode: Mode::TimeAttack, version: 2, header, laps, name, marks, opened: false, layout }
}

#[test]
fn own_types_take_the_specs_layout() {
    same(file(), FILE);
    refused(File { version: 1, name: None, ..file() }, Inconsistent, "laps[0].respawns");
    let edited = File { laps: vec![], ..file() }.to_bytes().unwrap();
    assert_eq!(generated::Race::from_bytes(&edited).unwrap().laps, []);
}

#[test]
fn generated_types_can_stand_inside() {
    #[derive(SniffBlock)]
    #[sniff(spec = "tests/derive/race.sniff")]
    struct Race<'a> {
        version: u16,
        mode: generated::Mode,
        header: generated::Header,
        laps: Vec<generated::Lap>,
        title: Option<&'a str>,
        marks: Vec<generated::RaceMark<'a>>,
    }
    let (race, whole) = (Race::from_bytes(FILE).unwrap(), generated::Race::from_bytes(FILE).unwrap());
    assert_eq!(
        (race.mode, race.title, &race.laps, &race.marks),
        (whole.mode, Some("t"), &whole.laps, &whole.marks)
    );
    assert_eq!(race.to_bytes().unwrap(), FILE);

    #[derive(SniffBlock, Debug, PartialEq)]
    struct Own(u8, #[sniff(args(field_0))] generated::Lap, #[sniff(as = u8)] generated::Mode);
    same(Own(1, generated::Lap { time_ms: 2, respawns: None }, generated::Mode::Race), &[1, 2, 0, 1]);
}

#[test]
fn context_is_what_the_spec_needs() {
    assert_eq!(
        Lap::from_bytes_with(&[5, 0], &1, Limits::default()).unwrap(),
        Lap { time_ms: 5, respawns: None }
    );
}

#[test]
fn enums_and_generics() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(spec = "tests/derive/race.sniff")]
    enum Input {
        Other(u8),
        #[sniff(rename = "idle")]
        Nothing,
        Look(Point),
        Press {
            down: bool,
            key: u8,
        },
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(spec = "tests/derive/race.sniff")]
    struct Timed<T> {
        time: u8,
        what: T,
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(spec = "tests/derive/race.sniff")]
    struct Replay {
        inputs: Vec<Timed<Input>>,
    }
    let inputs =
        [Input::Nothing, Input::Look(Point([1, 2])), Input::Press { down: true, key: 3 }, Input::Other(4)];
    same(
        Replay { inputs: inputs.map(|what| Timed { time: 9, what }).into() },
        &[9, 0, 9, 1, 1, 2, 9, 2, 3, 1, 9, 4],
    );
    same(Mode::TimeAttack, &[2]);
}

mod with_extern {
    #[derive(sniff_runtime::SniffBlock, sniff_runtime::IntoOwned, Debug, PartialEq, Clone, Default)]
    #[sniff(context(size: u8))]
    pub struct Note<'a>(#[sniff(count = size)] pub std::borrow::Cow<'a, str>);

    sniff_runtime::spec!("tests/derive/notes.sniff");
}

#[test]
fn a_spec_uses_a_derived_type() {
    same(with_extern::Notes { size: 1, notes: vec![with_extern::Note("a".into())] }, b"\x01a");
}

mod cycle {
    #[derive(sniff_runtime::SniffBlock, Debug, PartialEq, Clone, Default)]
    pub struct Reply(Replies);

    sniff_runtime::spec!("tests/derive/replies.sniff");
}

#[test]
fn a_cycle_through_a_spec_and_a_derived_type_meets_the_depth_limit() {
    let error = cycle::Reply::from_bytes(&[1; 1_000_000]).unwrap_err();
    assert!(error.to_string().contains("Limits::depth"), "{error}");
}

#[test]
fn a_spec_hands_its_order_to_a_derived_type() {
    mod outer {
        #[derive(sniff_runtime::SniffBlock, Debug, Clone, PartialEq, Default)]
        #[sniff(endian = "inherit")]
        pub struct Word(pub u16);

        sniff_runtime::spec! { r"format outer; endian big; extern Word; Word word" }
    }
    assert_eq!(outer::Outer::from_bytes(&[0, 1]).unwrap().word.0, 1);
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(spec = "tests/derive/numbers.sniff")]
struct Forms {
    data: Vec<u8>,
    size: u16,
    amount: u16,
    #[sniff(layout)]
    layout: Layout,
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(spec = "tests/derive/numbers.sniff")]
struct Media {
    offsets: Vec<i64>,
    first: i64,
    title: String,
    samples: [u8; 2],
}

#[test]
fn a_block_can_have_numbers_and_marks() {
    let overlong = b"\x81\x01\x07\x01\x01\x04";
    let forms = Forms::from_bytes(overlong).unwrap();
    assert_eq!((&forms.data[..], forms.size, forms.amount), (&[7][..], 0x81, 1));
    assert_eq!(forms.to_bytes().unwrap(), overlong);

    let bytes = b"\x01\0\x07\x06\x01a\x08\x09";
    let media = Media { offsets: vec![1], first: 0, title: "a".into(), samples: [8, 9] };
    assert_eq!((media.to_bytes().unwrap(), Media::from_bytes(bytes).unwrap()), (bytes.to_vec(), media));
}
