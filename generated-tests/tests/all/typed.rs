//! The Rust that users see: types, names, methods and errors.

use std::borrow::Cow;

use generated_tests::cases::*;
use sniff_runtime::{ErrorKind, IntoOwned, Limits, SniffBlock};

#[test]
fn conditional_fields_are_options() {
    let bytes = [5, 9, 0xE8, 3, 0, 0, 1, 0, 0, 0];
    let mut value = cost_and_multilap::Case::from_bytes(&bytes).unwrap();
    assert_eq!(
        value,
        cost_and_multilap::Case { version: 5, unknown_2: 9, cost: Some(1000), multilap: Some(true) }
    );
    value.version = 4;
    let error = value.to_bytes().unwrap_err();
    assert_eq!((error.kind(), error.path(), error.offset()), (ErrorKind::Inconsistent, "multilap", 6));
}

#[test]
fn counts_and_sizes_are_derived() {
    let frame = lightmap::CaseFrame { riff: b"ab".into(), jfif: Cow::default() };
    let value = lightmap::Case { version: 5, frames: Some(vec![frame]), ..Default::default() };
    assert_eq!(value.to_bytes().unwrap(), b"\x05\0\0\0\x01\0\0\0\x02\0\0\0ab\0\0\0\0");
}

#[test]
fn an_error_has_a_kind_an_offset_and_a_path() {
    let error = lightmap::Case::from_bytes(b"\x05\0\0\0\x01\0\0\0\x09\0\0\0ab").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Incomplete { needed: 7 });
    assert_eq!(
        error.to_string(),
        "incomplete input in `frames[0].riff` at offset 12 (0xc): wanted 9 bytes, found 2; 7 more needed"
    );
    let error =
        skippable_chunks::Case::from_bytes(b"\x18\x30\x04\x03PIKS\x01\0\0\0\0\x01\xde\xca\xfa").unwrap_err();
    assert_eq!((error.kind(), error.offset()), (ErrorKind::Overrun, 12));
    let error = let_and_assert::Case::from_bytes(&[7, 0, 0]).unwrap_err();
    assert!(error.to_string().contains("`version >= 3 and version <= 6`"), "{error}");
}

#[test]
fn a_match_is_an_enum_with_a_tag() {
    use snf_bot_segment::*;
    let segment = BlockBotSegment::from_bytes(&[5, 0, 1, 0, 0, 2, 0, 1, 1, 3, 0, 2, 0xFF, 4]).unwrap();
    let timed: Vec<TimedInstruction<PhysicsInstruction>> = segment.instruction;
    let actions: Vec<_> = timed.into_iter().map(|timed| timed.instruction.action).collect();
    let mouse = PhysicsInstructionAction::Mouse(PhysicsInstructionActionMouse { x: -1, y: 4 });
    assert_eq!(actions, [PhysicsInstructionAction::Idle, PhysicsInstructionAction::Jump(true), mouse]);
    assert_eq!(actions.iter().map(|action| action.tag()).collect::<Vec<u8>>(), [0, 1, 2]);
    assert_eq!(png_chunks::ChunkBody::End.tag(), b"IEND");
}

#[test]
fn an_enum_keeps_unlisted_numbers() {
    use open_enum::{Case, Mode};
    assert_eq!(Case::from_bytes(&[5, 9]).unwrap(), Case { mode: Mode::Stunts, score: Some(9) });
    assert_eq!(Case::from_bytes(&[99]).unwrap().mode, Mode::Unlisted(99));
    assert_eq!((Mode::Unlisted(1), u8::from(Mode::Stunts)), (Mode::Platform, 5));
}

#[test]
fn a_table_and_its_contents_are_one_list() {
    use size_table_then_contents::*;
    let mut value = Case::from_bytes(&[1, 2, 0x81, 5]).unwrap();
    assert_eq!(value.chunks, [CaseChunk { heavy: true, chunk: CaseChunkChunk::Times(vec![5]) }]);
    value.chunks[0].chunk = CaseChunkChunk::Times(vec![0; 128]);
    assert_eq!(value.to_bytes().unwrap_err().kind(), ErrorKind::OutOfRange);
}

#[test]
fn context_is_a_struct() {
    use snf_bot_header::{BlockBotHeader, BlockBotHeaderContext};
    let (context, limits) = (BlockBotHeaderContext { num_blocks: 2 }, Limits::default());
    let header = BlockBotHeader::from_bytes_with(&[0xFF; 40], &context, limits).unwrap();
    assert_eq!((header.map_resource_uuid, &header.time[..]), (u128::MAX, &[-1][..]));
    assert_eq!(header.to_bytes_with(&context, limits).unwrap(), [0xFF; 40]);
}

#[test]
fn bytes_and_text_are_borrowed_until_owned() {
    let bytes = b"\x01a\x03\x01b".to_vec();
    let value = import_and_alias::Case::from_bytes(&bytes).unwrap();
    assert!(matches!(value.name, Cow::Borrowed("a")));
    let owned: import_and_alias::Case<'static> = value.into_owned();
    drop(bytes);
    assert_eq!(owned.skin.path, "b");
}

#[test]
fn prefixes_readers_and_writers() {
    let (value, rest) = import_and_alias::Case::from_prefix(b"\x01a\x03\x00rest").unwrap();
    assert_eq!(rest, b"rest");
    let mut sink = Vec::new();
    value.write_to(&mut sink).unwrap();
    let again: import_and_alias::Case<'static> = SniffBlock::from_reader(&sink[..]).unwrap();
    assert_eq!((again, &sink[..]), (value, &b"\x01a\x03\x00"[..]));
}

#[test]
fn floats_compare_by_their_bits() {
    let value = floats::Case { a: [f32::NAN; 4], b: 0.0 };
    assert_eq!(floats::Case::from_bytes(&value.to_bytes().unwrap()).unwrap(), value);
    assert_ne!(floats::Case { b: -0.0, ..value.clone() }, value);
}

#[test]
fn a_layout_keeps_gaps_and_is_ignored_by_equality() {
    let read = gaps_are_kept::Case::from_bytes(b"\x03??a\0!").unwrap();
    let fresh = gaps_are_kept::Case { name: "a".into(), _layout: Default::default() };
    assert_eq!(read, fresh);
    assert_eq!(
        (read.to_bytes().unwrap(), fresh.to_bytes().unwrap()),
        (b"\x03??a\0!".into(), b"\x01a\0".into())
    );
}

#[test]
fn recursion_is_boxed() {
    let tree = boxes::Tree::from_bytes(&[0b110, 0b1000]).unwrap();
    assert_eq!(tree.left, Some(Box::new(boxes::Tree { value: 2, ..Default::default() })));
}

#[test]
fn a_generic_record_that_the_spec_never_uses_takes_any_type() {
    let value = generics::Unused::<u16>::from_bytes(&[1, 0, 7, 1, 0, 8]).unwrap();
    assert_eq!((value.items, value.more.items), (vec![7], vec![8]));
}
