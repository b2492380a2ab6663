//! Times the pure Rust crates that a built-in codec could use, on a file cut into blocks of two sizes.
//!
//! `cargo run --release --manifest-path benchmarks/codecs/Cargo.toml -- FILE`

use std::hint::black_box;

use cpu_time::ThreadTime;
use zlib_rs::{DeflateConfig, InflateConfig};

/// The crates take turns, and the best run of each counts.
const RUNS: usize = 5;

type Encode = fn(&[u8]) -> Vec<u8>;
/// Takes the decoded size too.
type Decode = fn(&[u8], usize) -> Vec<u8>;

/// The crates of one encoding. The first makes the streams that all decode.
const CODECS: [&[(&str, Option<Encode>, Decode)]; 3] = [
    &[
        (
            "zlib-rs",
            Some(|plain| {
                filled(zlib_rs::compress_bound(plain.len()), |room| {
                    zlib_rs::compress_slice(room, plain, DeflateConfig::new(6)).0.len()
                })
            }),
            |packed, size| {
                filled(size, |room| zlib_rs::decompress_slice(room, packed, InflateConfig::default()).0.len())
            },
        ),
        (
            "miniz_oxide",
            Some(|plain| miniz_oxide::deflate::compress_to_vec_zlib(plain, 6)),
            |packed, size| {
                use miniz_oxide::inflate::decompress_slice_iter_to_slice as inflate;
                filled(size, |room| inflate(room, [packed].into_iter(), true, false).unwrap())
            },
        ),
        ("zune-inflate", None, |packed, size| {
            let options = zune_inflate::DeflateOptions::default().set_size_hint(size);
            zune_inflate::DeflateDecoder::new_with_options(packed, options).decode_zlib().unwrap()
        }),
    ],
    &[
        ("lzokay", Some(|plain| lzokay::compress::compress(plain).unwrap()), |packed, size| {
            filled(size, |room| lzokay::decompress::decompress(packed, room).unwrap())
        }),
        ("lzo", None, |packed, size| filled(size, |room| lzo::decompress_into(packed, room).unwrap())),
    ],
    &[
        ("lz4_flex 1", Some(lz4_flex::block::compress), |packed, size| {
            filled(size, |room| lz4_flex::block::decompress_into(packed, room).unwrap())
        }),
        ("lz4_flex 0.14", Some(lz4_safe::block::compress), |packed, size| {
            filled(size, |room| lz4_safe::block::decompress_into(packed, room).unwrap())
        }),
    ],
];

fn filled(size: usize, fill: impl FnOnce(&mut [u8]) -> usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    let length = fill(&mut bytes);
    bytes.truncate(length);
    bytes
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = std::fs::read(std::env::args_os().nth(1).ok_or("usage: codecs FILE")?)?;
    println!("| Blocks | Crate | Decodes, MB/s | Encodes, MB/s | Packed |\n|--:|---|--:|--:|--:|");
    for (crates, size) in CODECS.into_iter().flat_map(|crates| [(crates, 1000), (crates, 1_000_000)]) {
        let packed: Vec<_> = file.chunks(size).map(crates[0].1.expect("the first encodes")).collect();
        let mut best = vec![[0.0; 3]; crates.len()];
        for (place, (_, encode, decode)) in (0..RUNS).flat_map(|_| crates.iter().enumerate()) {
            let [decoding, encoding, share] = &mut best[place];
            let blocks = packed.iter().zip(file.chunks(size));
            assert!(fastest(decoding, file.len(), blocks.map(|(it, plain)| decode(it, plain.len()))) == file);
            if let Some(encode) = encode {
                let made = fastest(encoding, file.len(), file.chunks(size).map(encode));
                *share = 100.0 * made.len() as f64 / file.len() as f64;
            }
        }
        for ((name, ..), [decoding, encoding, share]) in crates.iter().zip(best) {
            println!("| {size} | {name} | {decoding:.0} | {encoding:.0} | {share:.1}% |");
        }
    }
    Ok(())
}

/// Makes the blocks, raises `best` to the megabytes a second of doing so, and joins them.
fn fastest(best: &mut f64, plain_size: usize, blocks: impl Iterator<Item = Vec<u8>>) -> Vec<u8> {
    let start = ThreadTime::now();
    let blocks: Vec<_> = black_box(blocks.collect());
    *best = best.max(plain_size as f64 / start.elapsed().as_secs_f64() / 1e6);
    blocks.concat()
}
