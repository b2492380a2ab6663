//! Times the code generated from `formats/gbx.sniff` beside LZO decoding alone, on a folder of maps.
//!
//! `cargo run --release -p benchmarks --features gbx --bin gbx -- FOLDER`

use std::error::Error;
use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;
use sniff_runtime::SniffBlock;
use sniff_runtime::codec::{Codec, Lzo};

mod generated {
    sniff_runtime::spec!("../formats/gbx.sniff");
}

use generated::{ClassId, Compression, Gbx};

/// The jobs take turns, and the best run of each counts.
const RUNS: usize = 20;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = std::env::args_os().nth(1).ok_or("usage: gbx FOLDER")?;
    let mut paths =
        std::fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.sort();
    println!("| Map | LZO alone | Read | Ratio | Write back |\n|---|--:|--:|--:|--:|");
    let mut total = [Duration::ZERO; 3];
    for path in paths {
        let Some(times) = race(&std::fs::read(&path)?)? else { continue };
        print(&path.file_name().unwrap_or_default().to_string_lossy(), times);
        total = [0, 1, 2].map(|job| total[job] + times[job]);
    }
    print("all", total);
    Ok(())
}

/// The times of decoding, reading and writing, if the body is compressed.
fn race(bytes: &[u8]) -> Result<Option<[Duration; 3]>, Box<dyn Error>> {
    let map = Gbx::from_bytes(bytes)?;
    if map.compression != Compression::Lzo {
        return Ok(None);
    }
    let (packed, plain_size) = packed_body(bytes, &map)?;
    let mut best = [Duration::MAX; 3];
    for _ in 0..RUNS {
        let times = [
            time(|| Lzo.decode(packed, Some(plain_size), plain_size))?,
            time(|| Gbx::from_bytes(bytes))?,
            time(|| map.to_bytes())?,
        ];
        best = [0, 1, 2].map(|job| best[job].min(times[job]));
    }
    Ok(Some(best))
}

/// The LZO stream and its plain size. They start where the same file with no body would end.
fn packed_body<'a>(bytes: &'a [u8], map: &Gbx) -> Result<(&'a [u8], usize), Box<dyn Error>> {
    let (compression, class_id) = (Compression::None, ClassId::Block);
    let (body, trailer, node_count, unseen_nodes) = Default::default();
    let empty = Gbx { compression, class_id, body, trailer, node_count, unseen_nodes, ..map.clone() };
    let start = empty.to_bytes()?.len();
    let plain_size = u32::from_le_bytes(bytes[start..start + 4].try_into()?);
    Ok((&bytes[start + 8..bytes.len() - map.trailer.len()], plain_size.try_into()?))
}

/// CPU time, since other work on the machine would interrupt the longer jobs more. Dropping the result is not timed.
fn time<T, E>(work: impl FnOnce() -> Result<T, E>) -> Result<Duration, E> {
    let start = ThreadTime::now();
    let result = black_box(black_box(work)());
    let elapsed = start.elapsed();
    result.map(|_| elapsed)
}

fn print(name: &str, times: [Duration; 3]) {
    let [decode, read, write] = times.map(|time| time.as_secs_f64() * 1000.0);
    println!("| {name} | {decode:.3} ms | {read:.3} ms | {:.2} | {write:.3} ms |", read / decode);
}
