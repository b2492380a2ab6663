use sniff_runtime::ErrorKind::{Incomplete, Inconsistent, NoArm, OutOfRange};
use sniff_runtime::{Layout, SniffBlock};

use crate::{refused, same, unreadable};

#[derive(SniffBlock, Debug, PartialEq, Clone, Copy)]
#[repr(u8)]
enum Mode {
    Race,
    Platform = 2,
    Puzzle,
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(tag = u16, endian = "big")]
enum Event {
    #[sniff(tag = 1)]
    Idle,
    #[sniff(tag = 2)]
    Key(u8),
    #[sniff(tag = 3)]
    Move { x: i8, y: i8 },
    #[sniff(tag = 4 | 6..=9)]
    Button(u16, bool),
    #[sniff(tag = 5)]
    Twice(Box<Event>),
    #[sniff(else)]
    Other {
        tag: u16,
        #[sniff(count = u8)]
        data: Vec<u8>,
    },
}

#[test]
fn discriminants_are_tags() {
    same(Mode::Race, &[0]);
    same(Mode::Puzzle, &[3]);
    assert_eq!(Mode::from_bytes(&[1]).unwrap_err().kind(), NoArm);
}

#[test]
fn variants_of_every_form() {
    same(Event::Idle, &[0, 1]);
    same(Event::Key(7), &[0, 2, 7]);
    same(Event::Move { x: -1, y: 2 }, &[0, 3, 255, 2]);
    same(Event::Button(8, true), &[0, 8, 1]);
    same(Event::Twice(Event::Idle.into()), &[0, 5, 0, 1]);
    same(Event::Other { tag: 256, data: vec![9] }, &[1, 0, 1, 9]);
    unreadable::<Event>(&[0, 3, 1], Incomplete { needed: 1 }, "move.y", 3);
}

#[test]
fn a_tag_must_pick_its_variant() {
    for event in [Event::Button(5, true), Event::Other { tag: 2, data: vec![] }] {
        assert_eq!(event.to_bytes().unwrap_err().kind(), Inconsistent);
    }
}

#[test]
fn tags_of_bytes_before_a_size() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(tag = [u8; 4], within = u8)]
    enum Chunk {
        #[sniff(tag = b"SIZE")]
        Size(u16),
        #[sniff(else)]
        Other([u8; 4], #[sniff(count = ..)] Vec<u8>),
    }
    same(Chunk::Size(3), b"SIZE\x02\x03\0");
    same(Chunk::Other(*b"NOTE", vec![1]), b"NOTE\x01\x01");
}

#[test]
fn an_enum_is_its_tag_in_expressions_context_and_bits() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(context(mode: Mode), tag = mode)]
    enum Score {
        #[sniff(tag = 0)]
        Time(u16),
        #[sniff(else)]
        Points(u8),
    }
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Run {
        mode: Mode,
        #[sniff(if = mode == Mode::Platform)]
        respawns: Option<u8>,
        #[sniff(args(mode))]
        score: Score,
        #[sniff(bits = 2)]
        next: Mode,
        #[sniff(bits = 6)]
        level: u8,
    }
    let run = |mode, respawns, score| Run { mode, respawns, score, next: Mode::Puzzle, level: 1 };
    same(run(Mode::Race, None, Score::Time(5)), &[0, 5, 0, 0xC1]);
    same(run(Mode::Platform, Some(4), Score::Points(5)), &[2, 4, 5, 0xC1]);
    refused(run(Mode::Race, None, Score::Points(5)), Inconsistent, "score");
    unreadable::<Run>(&[0, 5, 0, 0x41], NoArm, "next", 3);
}

#[test]
fn a_tag_must_fit_its_bits() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Narrow(#[sniff(bits = 1)] Mode);
    refused(Narrow(Mode::Platform), OutOfRange, "field_0");
}

#[test]
fn a_variant_keeps_its_layout() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(tag = u8)]
    enum Number {
        Short(#[sniff(as = uleb128)] u64, #[sniff(layout)] Layout),
    }
    same(Number::Short(1, Layout::default()), &[0, 1]);
    assert_eq!(Number::from_bytes(&[0, 0x81, 0]).unwrap().to_bytes().unwrap(), [0, 0x81, 0]);
}
