//! Times the shipped specs beside what a Rust user would pick instead.
//!
//! `cargo run --release -p benchmarks --features formats --bin formats [-- NAME...]`

#[macro_use]
#[path = "../../timing.rs"]
mod timing;

mod elf;
mod pcap;
mod png;
mod tar;
mod wad;
mod zip;

use timing::{Contender, Row};

/// How many files, sections or packets an input has.
const ENTRIES: usize = 20_000;

/// An input, and who reads and writes it.
struct Job {
    name: &'static str,
    input: fn() -> Vec<u8>,
    /// The peer, and then sniff.
    contenders: [Contender; 2],
}

fn name(entry: usize) -> String {
    format!("L{entry:07}")
}

/// Text of 80 to 900 bytes.
fn content(entry: usize) -> Vec<u8> {
    (0..40 + entry * 37 % 200).flat_map(|word| format!("{} ", word * entry % 977).into_bytes()).collect()
}

fn main() {
    timing::keep_heap_warm();
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    let jobs = [zip::STORED, zip::DEFLATED, wad::JOB, png::JOB, tar::JOB, elf::JOB, pcap::JOB];
    println!("| Format | Size | Peer | Job | The peer's time | sniff |\n|---|--:|---|---|--:|--:|");
    for Job { name, input, contenders } in jobs {
        if !wanted.is_empty() && !wanted.iter().any(|word| name.to_lowercase().contains(word)) {
            continue;
        }
        let (input, peer) = (input(), contenders[0].name);
        for row in timing::race(name, input.len().div_ceil(1_000_000), &input, &contenders) {
            let Row { workload, megabytes, job, by_hand, ratios } = row;
            let (milliseconds, ratio) = (by_hand.as_secs_f64() * 1000.0, ratios[0].unwrap_or(f64::NAN));
            println!("| {workload} | {megabytes} MB | {peer} | {job} | {milliseconds:.2} ms | {ratio:.2} |");
        }
    }
}
