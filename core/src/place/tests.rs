//! Placement through the reader's and the writer's own calls, as an engine makes them.

use alloc::vec::Vec;

use super::MovedGap;
use crate::int::{IntFormat, Order};
use crate::layout::Notes;
use crate::{ErrorKind, Layout, Limits, Reader, Result, Writer};

const OFFSET: IntFormat = IntFormat::unsigned(8, Order::Little);

/// A file of `byte head[u8]`, a count, and so many offsets of a `byte data[u8]`.
struct File {
    head: Vec<u8>,
    items: Vec<(Vec<u8>, Layout)>,
    layout: Layout,
}

fn counted(reader: &mut Reader<'_, '_>) -> Result<Vec<u8>> {
    let [size] = *reader.array()?;
    Ok(reader.take(size.into())?.to_vec())
}

fn read(bytes: &[u8]) -> File {
    let file = Reader::run(bytes, Limits::default(), |reader| {
        let mut file = File { head: counted(reader)?, items: Vec::new(), layout: Layout::default() };
        for offset in counted(reader)? {
            let (outer, mut notes) = (reader.enter_at(offset.into(), None)?, Notes::default());
            let data = counted(reader)?;
            reader.leave_at(outer, notes.next(1))?;
            file.items.push((data, notes.finish()));
        }
        reader.finish(Some(&mut file.layout)).map(|()| file)
    });
    file.unwrap()
}

fn write(file: &File) -> Result<(Vec<u8>, Vec<MovedGap>)> {
    let put = |writer: &mut Writer, bytes: &[u8]| writer.put(&[&[bytes.len() as u8], bytes].concat());
    Writer::run_telling(Limits::default(), Some(&file.layout), &mut |writer| {
        put(writer, &file.head);
        writer.put(&[file.items.len() as u8]);
        for (data, layout) in &file.items {
            let rows = layout.rows();
            let place = rows.first().map(|row| row.content.note());
            let offset = writer.reserve(OFFSET, place, None)?;
            let placed = writer.enter_at_late(offset, 1, 0, place)?;
            put(writer, data);
            writer.leave_at(placed, None)?;
        }
        Ok(())
    })
}

#[test]
fn unedited_regions_stay_however_they_overlap() {
    let bytes = [0, 3, 8, 6, 1, 0xEE, 3, 1, 2, 9, 9, 0xEE];
    assert_eq!(write(&read(&bytes)).unwrap(), (bytes.to_vec(), Vec::new()));
}

#[test]
fn a_region_that_grows_pushes_the_gap_after_it_and_says_so() {
    let mut file = read(&[0, 2, 7, 4, 1, 5, 0xEE, 1, 6]);
    file.items[1].0.push(5);
    let moved = MovedGap { from: 6, to: 7, size: 1 };
    assert_eq!(write(&file).unwrap(), ([0, 2, 8, 4, 2, 5, 5, 0xEE, 1, 6].into(), [moved].into()));
}

#[test]
fn a_removed_region_leaves_nothing_behind_and_a_new_one_goes_last() {
    let mut file = read(&[0, 2, 4, 6, 1, 5, 1, 6]);
    file.items[0] = ([7, 7].into(), Layout::default());
    assert_eq!(write(&file).unwrap().0, [0, 2, 6, 4, 1, 6, 2, 7, 7]);
}

#[test]
fn regions_follow_their_bytes_through_a_long_and_monotonous_field() {
    let head: Vec<u8> = [[1, 9].repeat(40), [3].into(), [1, 9].repeat(40)].concat();
    let mut file = read(&[&[161][..], &head, &[2, 79, 82]].concat());
    file.head.splice(..0, [4, 1, 9]);
    assert!(write(&file).unwrap().0.ends_with(&[1, 9, 2, 82, 85]));
}

#[test]
fn an_offset_that_its_field_cannot_say_is_refused() {
    let mut file = read(&[0, 1, 3, 1, 5]);
    file.head = [7; 254].into();
    let error = write(&file).unwrap_err();
    assert!(error.kind() == ErrorKind::OutOfRange && error.message().contains("257"), "{error}");
}

#[test]
fn a_forged_gap_costs_no_memory() {
    let (mut file, mut notes) = (read(&[0, 1, 3, 1, 5]), Notes::default());
    notes.next(0).keep(&[3, 1 << 60, 1], &[0xEE]);
    file.layout = notes.finish();
    assert_eq!(write(&file).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn forged_places_that_double_cost_no_memory() {
    let mut file = read(&[0, 1, 3, 1, 5]);
    let item = |bits: u32| {
        let mut notes = Notes::default();
        notes.next(1).keep(&[1 << bits, 2], &[]);
        ([5].into(), notes.finish())
    };
    file.items = (15..60).map(item).collect();
    assert_eq!(write(&file).unwrap().0.len(), 2 + 3 * 45);
}
