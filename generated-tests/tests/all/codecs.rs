//! The built-in codecs and checksums, against the output of their reference programs.

use sniff_runtime::checksum;
use sniff_runtime::codec::{Codec, CodecError, Decoded, Deflate, Gzip, Lz4, Lzo, Zlib, Zstd};
use sniff_spec::checksums::CHECKSUMS;

const PLAIN: &[u8] = b"sniff, sniff, sniff, sniff, sniff, sniff!";
const NO_LIMIT: usize = 1 << 30;

/// Codecs whose streams say where they end, with `PLAIN` from zlib, GNU gzip (which stores a name) and zstd.
const STREAMS: [(&dyn Codec, &str); 4] = [
    (&Deflate, "2bcecb4c4bd351282644290200"),
    (&Zlib, "78da2bcecb4c4bd3512826442902002e430e22"),
    (&Gzip, "1f8b0808a4622f6b0003666d5f706c61696e002bcecb4c4bd35128264429020007c88e7229000000"),
    (&Zstd, "28b52ffd242975000040736e6966662c202101001a8b1136c2bdae"),
];

/// Codecs that take a whole region. The first block is from `lz4`. The second is put together for this
/// test: 7 literals, 33 bytes from 7 back with 1 literal after them, and the end.
const BLOCKS: [(&dyn Codec, &str); 2] =
    [(&Lz4, "7f736e6966662c2007000a506e69666621"), (&Lzo, "18736e6966662c203f190021110000")];

fn all() -> impl Iterator<Item = (&'static dyn Codec, Vec<u8>)> {
    STREAMS.into_iter().chain(BLOCKS).map(|(codec, packed)| (codec, hex::decode(packed).unwrap()))
}

#[test]
fn other_encoders_are_decoded() {
    for (codec, packed) in all() {
        let wanted = Decoded { bytes: PLAIN.into(), used: packed.len() };
        assert_eq!(codec.decode(&packed, Some(PLAIN.len()), PLAIN.len()), Ok(wanted));
    }
}

#[test]
fn a_stream_leaves_what_follows_it() {
    for (codec, packed) in all().take(STREAMS.len()) {
        let decoded = codec.decode(&[&packed[..], &[0xff; 16]].concat(), None, NO_LIMIT).unwrap();
        assert_eq!((&decoded.bytes[..], decoded.used), (PLAIN, packed.len()));
    }
}

#[test]
fn what_is_encoded_decodes() {
    let mut random = fastrand::Rng::with_seed(1);
    let noise: Vec<_> = (0..3000).map(|_| random.u8(..)).collect();
    for (codec, _) in all() {
        for plain in [&b""[..], b"a", PLAIN, &noise, &[0; 140_000]] {
            let packed = codec.encode(plain).unwrap();
            let decoded = codec.decode(&packed, Some(plain.len()), plain.len()).unwrap();
            assert!(decoded.bytes == plain && decoded.used == packed.len(), "{} bytes", plain.len());
        }
    }
}

#[test]
fn a_cut_stream_is_truncated_and_a_cut_block_fails() {
    for (index, (codec, packed)) in all().enumerate() {
        for end in 0..packed.len() {
            let error = codec.decode(&packed[..end], Some(PLAIN.len()), NO_LIMIT).unwrap_err();
            assert!(index >= STREAMS.len() || error == CodecError::Truncated, "{index} at {end}: {error}");
        }
    }
}

#[test]
fn the_limit_and_the_stated_size_hold() {
    for (codec, packed) in all() {
        assert_eq!(codec.decode(&packed, None, PLAIN.len() - 1), Err(CodecError::TooLarge));
        assert_eq!(codec.decode(&packed, Some(usize::MAX), NO_LIMIT), Err(CodecError::TooLarge));
        for size in [PLAIN.len() - 1, PLAIN.len() + 1, NO_LIMIT] {
            let error = codec.decode(&packed, Some(size), NO_LIMIT).unwrap_err();
            assert!(error.to_string().contains(&format!("stated {size}")), "{error}");
        }
    }
}

/// Decodes bytes given in hex, with no size stated.
fn decoded(codec: &dyn Codec, packed: &str) -> Result<Vec<u8>, CodecError> {
    let packed = hex::decode(packed.replace(' ', "")).unwrap();
    let Decoded { bytes, used } = codec.decode(&packed, None, NO_LIMIT)?;
    assert_eq!(used, packed.len());
    Ok(bytes)
}

#[track_caller]
fn assert_invalid(codec: &dyn Codec, packed: &str, reason: &str) {
    let result = decoded(codec, packed);
    assert!(matches!(&result, Err(CodecError::Invalid(found)) if found.contains(reason)), "{result:?}");
}

#[test]
fn the_headers_of_gzip_and_zlib_are_checked() {
    let member =
        |sum| format!("1f8b081e000000000003 0400 61620000 6100 6200 {sum} {} 07c88e7229000000", STREAMS[0].1);
    assert_eq!(decoded(&Gzip, &member("c36e")).unwrap(), PLAIN);
    assert_invalid(&Gzip, &member("0000"), "header");
    // A dictionary, a window of 64 KiB, and another method.
    for header in ["78bb", "881c", "7918"] {
        assert_invalid(&Zlib, &format!("{header} 0300 00000001"), "damaged");
    }
}

#[test]
fn the_header_of_a_zstd_frame_is_checked() {
    let frame = |header| format!("28b52ffd {header} 110000 6869");
    for header in ["2002", "3002", "0000", "8000 02000000"] {
        assert_eq!(decoded(&Zstd, &frame(header)).unwrap(), b"hi");
    }
    assert_invalid(&Zstd, &frame("2802"), "reserved");
    for header in ["2003", "8000 01000000", "8000 00000000"] {
        assert_invalid(&Zstd, &frame(header), "size");
    }
}

#[test]
fn skippable_frames_may_come_before_a_zstd_frame() {
    assert_eq!(
        decoded(&Zstd, &format!("502a4d18 01000000 ff 5f2a4d18 00000000 {}", STREAMS[3].1)).unwrap(),
        PLAIN
    );
    assert_eq!(decoded(&Zstd, "502a4d18 ffffffff 00"), Err(CodecError::Truncated));
}

/// A block whose Huffman code saves a little less than its one match costs, and then the same block again.
#[test]
fn zstd_encodes_blocks_that_hardly_shrink() {
    let (mut block, mut state): (Vec<_>, u64) = ((0..255).cycle().take(1 << 17).collect(), 1);
    for last in (1..block.len()).rev() {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        block.swap(last, (state >> 33) as usize % (last + 1));
    }
    block.copy_within(..5, 5000);
    let plain = block.repeat(2);
    assert!(Zstd.decode(&Zstd.encode(&plain).unwrap(), None, NO_LIMIT).unwrap().bytes == plain);
}

#[test]
fn a_stream_of_gigabytes_stops_at_the_limit() {
    const LIMIT: usize = 1 << 18;
    let join = |start: &str, part: &[u8], count, end: &str| {
        [hex::decode(start).unwrap(), part.repeat(count), hex::decode(end).unwrap()].concat()
    };
    // In this DEFLATE block, each pair of zero bits repeats 258 bytes. The zstd blocks are runs of 128 KiB.
    let runs = "edc13101000000c2a0f54f6d0c1fa0";
    let streams: [(&dyn Codec, _); 7] = [
        (&Deflate, join(runs, &[0], 2 << 20, "")),
        (&Zlib, join(&format!("789c{runs}"), &[0], 2 << 20, "")),
        (&Gzip, join(&format!("1f8b08000000000000ff{runs}"), &[0], 2 << 20, "")),
        (&Zstd, join("28b52ffd0038", &[2, 0, 0x10, 0], 1 << 15, "010000")),
        (&Zstd, join("28b52ffd0088", &[2, 0, 0x10, 0], 1 << 15, "010000")),
        (&Lz4, join("1f000100", &[0xff], 5 << 20, "0000")),
        (&Lzo, join("120020", &[0], 5 << 20, "010000110000")),
    ];
    for (index, (codec, packed)) in streams.into_iter().enumerate() {
        assert_eq!(codec.decode(&packed, None, LIMIT), Err(CodecError::TooLarge), "{index}");
        let error = codec.decode(&packed, Some(100), LIMIT).unwrap_err();
        assert!(error.to_string().contains("more than the stated 100"), "{index}: {error}");
    }
}

#[test]
fn a_claim_of_gigabytes_allocates_nothing() {
    // No allocator could grant these sizes.
    for (codec, packed) in all() {
        assert!(matches!(
            codec.decode(&packed, Some(usize::MAX / 2), usize::MAX),
            Err(CodecError::Invalid(_))
        ));
    }
    assert_eq!(decoded(&Zstd, "28b52ffd c000 0000000000000040 010000"), Err(CodecError::TooLarge));
    assert_invalid(&Zstd, "28b52ffd e0 0000000000000040 010000", "window");
    assert_invalid(&Zstd, "28b52ffd 00f8 010000", "window");
}

#[test]
fn a_flipped_bit_never_panics_or_passes_a_checksum() {
    for (index, (codec, packed)) in all().enumerate() {
        let has_checksum = (1..STREAMS.len()).contains(&index);
        for bit in 0..packed.len() * 8 {
            let mut damaged = packed.clone();
            damaged[bit / 8] ^= 1 << (bit % 8);
            if let Ok(decoded) = codec.decode(&damaged, None, 4096) {
                assert!(!has_checksum || decoded.bytes == PLAIN, "{index} at bit {bit}");
            }
        }
    }
}

#[test]
fn checksums_give_their_published_check_values() {
    let published = [
        ("crc32", 0xcbf4_3926),
        ("crc32c", 0xe306_9283),
        ("adler32", 0x091e_01de),
        ("crc5_usb", 0x19),
        ("crc16_modbus", 0x4b37),
        ("crc64_xz", 0x995d_c9bb_df19_39fa),
        ("sum8", 0xdd),
        ("sum16", 0x1dd),
        ("xor8", 0x31),
    ];
    for (name, check) in published {
        assert_eq!(checksum::by_name(name).unwrap()(b"123456789"), check, "{name}");
    }
    // A long input takes the other path, with a table.
    assert_eq!(checksum::crc32_iso_hdlc(&[7; 1000]), checksum::crc32(&[7; 1000]));
}

#[test]
fn each_checksum_of_the_language_exists_and_has_its_width() {
    for &(name, bits) in CHECKSUMS {
        let sum = checksum::by_name(name).unwrap_or_else(|| panic!("the runtime has no `{name}`"));
        let seen =
            (0..=255).fold(0, |seen, byte| seen | sum(&[byte, 0xff, byte ^ 0x5a].repeat(90)) | sum(&[byte]));
        let width = u64::BITS - seen.leading_zeros();
        assert!(width == u32::from(bits) || (name == "sum32" && width < 32), "{name} gives {width} bits");
    }
}

#[test]
fn a_series_shares_one_limit() {
    for (codec, packed) in all().skip(2).take(2) {
        let (series, size) = (packed.repeat(3), 3 * PLAIN.len());
        assert_eq!(codec.decode_region(&series, Some(size), size).unwrap().bytes, PLAIN.repeat(3));
        assert_eq!(codec.decode_region(&series, None, size - 1), Err(CodecError::TooLarge));
        let error = codec.decode_region(&series, Some(size - 1), NO_LIMIT).unwrap_err();
        assert!(error.to_string().contains("more than the stated"), "{error}");
    }
}

#[test]
fn an_edit_of_zstd_keeps_the_skippable_frames_that_are_no_index() {
    let (frame, note, last) = (STREAMS[3].1, "512a4d1801000000aa", "522a4d1801000000bb");
    let (size, seek_table) =
        ("502a4d18040000001b000000", "5e2a4d1809000000_0000000000b1ea928f".replace('_', ""));
    let old = hex::decode([note, size, frame, size, frame, last, &seek_table].concat()).unwrap();
    assert_eq!(hex::encode(Zstd.carry_over(&[0xee], &old).unwrap()), [note, "ee", last].concat());
}

#[test]
fn the_tail_of_a_long_stream_is_found() {
    let mut random = fastrand::Rng::with_seed(1);
    let plain: Vec<_> = (0..200_000).map(|_| random.u8(..4)).collect();
    for (codec, _) in all().take(3) {
        let (fresh, old) =
            (codec.encode(PLAIN).unwrap(), [codec.encode(&plain).unwrap(), vec![7; 3]].concat());
        assert_eq!(codec.carry_over(&fresh, &old), Some([&fresh[..], &[7; 3]].concat()));
    }
}
