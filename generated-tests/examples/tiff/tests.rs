//! The `tiff` crate makes the files, and judges the edits.

use std::io::Cursor;

use tiff::decoder::{Decoder, DecodingResult};
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::format::Strips;
use super::*;

/// An image of 4 by 6 in three strips, and one of 2 by 2 in one.
fn sample() -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap();
    let mut first = encoder.new_image::<colortype::RGB8>(4, 6).unwrap();
    first.rows_per_strip(2).unwrap();
    first.write_data(&(0..72).collect::<Vec<u8>>()).unwrap();
    encoder.write_image::<colortype::Gray8>(2, 2, &[9, 8, 7, 6]).unwrap();
    bytes.into_inner()
}

/// The description of the first image, and the samples of each.
fn judged(bytes: &[u8]) -> (Option<String>, Vec<Vec<u8>>) {
    let mut decoder = Decoder::new(Cursor::new(bytes)).unwrap();
    let (description, mut images) = (decoder.get_tag_ascii_string(Tag::ImageDescription).ok(), Vec::new());
    loop {
        let DecodingResult::U8(samples) = decoder.read_image().unwrap() else { panic!("samples are bytes") };
        images.push(samples);
        if !decoder.more_images() {
            return (description, images);
        }
        decoder.next_image().unwrap();
    }
}

#[test]
fn a_file_comes_back_whole_in_both_orders() {
    let bytes = sample();
    let mut tiff = Tiff::from_bytes(&bytes).unwrap();
    assert_eq!(tiff.to_bytes().unwrap(), bytes);

    swap(&mut tiff).unwrap();
    let swapped = tiff.to_bytes().unwrap();
    assert_ne!(swapped[..4], bytes[..4]);
    assert_eq!(judged(&swapped), judged(&bytes));
    let mut back = Tiff::from_bytes(&swapped).unwrap();
    assert_eq!((&back, back.to_bytes().unwrap()), (&tiff, swapped));
    swap(&mut back).unwrap();
    assert_eq!(back.to_bytes().unwrap(), bytes);
}

#[test]
fn edits_move_what_lies_after_them() {
    for order in [Order::Little, Order::Big] {
        let mut tiff = Tiff { order, ..Tiff::from_bytes(&sample()).unwrap() };
        describe(&mut tiff.first, "Taller by two rows");
        tiff.first.entries.set(HEIGHT, Values::Short(Array::new(vec![8])));
        let Strips::Several { strips, .. } = &mut tiff.first.entries.strips else { panic!("it has three") };
        strips.push((72..96).collect());
        tiff.first.next.as_mut().unwrap().entries.strips_mut()[0].reverse();
        let images = vec![(0..96).collect(), vec![6, 7, 8, 9]];
        assert_eq!(judged(&tiff.to_bytes().unwrap()), (Some("Taller by two rows".into()), images));

        tiff.first.next = None;
        let bytes = tiff.to_bytes().unwrap();
        assert_eq!(judged(&bytes).1.len(), 1);
        assert!(!bytes.windows(4).any(|four| four == [9, 8, 7, 6]), "the second image is gone");
    }
}
