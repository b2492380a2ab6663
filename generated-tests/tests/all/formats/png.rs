use std::io::Cursor;

use generated_tests::png::{CompressedText, Png, PngBody, Text};
use serde_json::json;
use sniff_runtime::{ErrorKind, SniffBlock};

use super::format_of;

const PIXELS: [u8; 6] = [0, 1, 1, 0, 1, 0];

fn image() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 2);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&[0, 0, 0, 255, 128, 0][..]);
    encoder.add_ztxt_chunk("Comment".into(), "packed by another encoder".into()).unwrap();
    encoder.add_itxt_chunk("Title".into(), "日本".into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&PIXELS).unwrap();
    bytes
}

/// The Latin-1 texts that the `png` crate finds, once it has checked the checksums and the pixels.
fn texts(bytes: &[u8]) -> Vec<String> {
    let mut options = png::DecodeOptions::default();
    options.set_skip_ancillary_crc_failures(false);
    let mut reader = png::Decoder::new_with_options(Cursor::new(bytes), options).read_info().unwrap();
    let mut pixels = [9; 6];
    reader.next_frame(&mut pixels).unwrap();
    reader.finish().unwrap();
    assert_eq!(pixels, PIXELS);
    let plain = reader.info().uncompressed_latin1_text.iter().map(|chunk| chunk.text.clone());
    plain.chain(reader.info().compressed_latin1_text.iter().map(|chunk| chunk.get_text().unwrap())).collect()
}

#[test]
fn text_is_added_and_changed_in_rust() {
    let bytes = image();
    let mut image = Png::from_bytes(&bytes).unwrap();
    for chunk in &mut image.chunk {
        if let PngBody::CompressedText(CompressedText { value, .. }) = chunk {
            value.to_mut().push_str(", and again");
        }
    }
    image.chunk.insert(1, PngBody::Text(Text { keyword: "Author".into(), value: "Zoë".into() }));
    assert_eq!(texts(&image.to_bytes().unwrap()), ["Zoë", "packed by another encoder, and again"]);
}

#[test]
fn text_is_added_in_json() {
    let edited = format_of!(png::Png).edited(&image(), |json| {
        json["chunk"]
            .as_array_mut()
            .unwrap()
            .insert(1, json!({"text": {"keyword": "Author", "value": "Zoë"}}));
    });
    edited.iter().for_each(|bytes| assert_eq!(texts(bytes), ["Zoë", "packed by another encoder"]));
}

#[test]
fn a_bad_checksum_and_a_missing_end_are_refused() {
    let mut bytes = image();
    let mut image = Png::from_reader(&bytes[..]).unwrap();
    image.chunk.pop();
    assert_eq!(image.to_bytes().unwrap_err().kind(), ErrorKind::Inconsistent);
    bytes[19] ^= 1;
    assert_eq!(Png::from_bytes(&bytes).unwrap_err().path(), "chunk[0].crc");
}

#[test]
fn only_the_defined_headers_are_taken() {
    let format = format_of!(png::Png);
    let json = format.dump(&image());
    let is_taken = |changes: &[(&str, serde_json::Value)]| {
        let mut json = json.clone();
        changes.iter().for_each(|(name, value)| json["chunk"][0]["header"][name] = value.clone());
        format.pack(&json).is_ok()
    };
    let depths: [&[u8]; 7] = [&[1, 2, 4, 8, 16], &[], &[8, 16], &[1, 2, 4, 8], &[8, 16], &[], &[8, 16]];
    for (color, depths) in depths.into_iter().enumerate() {
        let taken = |depth: &u8| is_taken(&[("color_type", json!(color)), ("bit_depth", json!(depth))]);
        assert_eq!((0..=32).filter(taken).collect::<Vec<_>>(), depths, "{color}");
    }
    for (name, value) in [("width", 0), ("height", 1_u32 << 31), ("filter_method", 1), ("interlace", 2)] {
        assert!(!is_taken(&[(name, json!(value))]), "{name}");
    }
}

#[test]
fn palettes_methods_and_lengths_have_their_ranges() {
    let (format, bytes) = (format_of!(png::Png), image());
    let is_taken = |chunk| format.pack(&json!({"chunk": [chunk, "end"], "trailer": ""})).is_ok();
    let palette = |count| json!({"palette": vec![json!({"red": 0, "green": 0, "blue": 0}); count]});
    assert_eq!([0, 1, 256, 257].map(palette).map(is_taken), [false, true, true, false]);
    let text = |compressed| {
        json!({"international_text": {
            "keyword": "a", "compressed": compressed, "compression_method": 1,
            "language": "", "translated_keyword": "", "value": "",
        }})
    };
    assert_eq!([false, true].map(text).map(is_taken), [true, false]);
    let too_long = [&bytes[..8], b"\x80\0\0\0IDAT"].concat();
    assert_eq!(Png::from_bytes(&too_long).unwrap_err().kind(), ErrorKind::Assert);
}

#[test]
fn a_prefix_is_incomplete_unless_it_lacks_only_the_end() {
    let bytes = image();
    let whole = [12, 4, 3, 2, 1].map(|missing| bytes.len() - missing);
    for (end, kind) in format_of!(png::Png).prefixes(&bytes).into_iter().enumerate() {
        let is_incomplete = matches!(kind, Some(ErrorKind::Incomplete { .. }));
        assert!(if whole.contains(&end) { kind.is_none() } else { is_incomplete }, "{end}: {kind:?}");
    }
}

#[test]
fn a_wrong_ancillary_checksum_stays_until_its_chunk_is_edited() {
    let (format, mut bytes) = (format_of!(png::Png), image());
    let start = bytes.windows(4).position(|window| window == b"zTXt").unwrap();
    let crc = start + 4 + usize::from(bytes[start - 1]);
    bytes[crc] ^= 1;
    let edited = format.edited(&bytes, |json| {
        let text = json["chunk"]
            .as_array_mut()
            .unwrap()
            .iter_mut()
            .find_map(|chunk| chunk.get_mut("compressed_text"));
        text.unwrap()["value"] = "new".into();
    });
    edited.iter().for_each(|bytes| assert_eq!(texts(bytes), ["new"]));
}
