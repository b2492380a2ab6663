//! Times the shipped specs beside what a Rust user would pick instead.
//!
//! `cargo run --release -p benchmarks --features formats --bin formats [-- NAME...]`

#[macro_use]
#[path = "../../timing.rs"]
mod timing;

/// sniff again, which makes one entry longer before it writes. A peer takes the same time either way.
macro_rules! editor {
    ($type:ty, |$value:ident| $bytes:expr) => {
        Contender {
            name: "sniff, after an edit",
            run: |input| {
                let mut $value = <$type>::from_bytes(input).unwrap();
                $bytes.to_mut().extend([b'+'; 600]);
                let (output, writing) = timing::timed(|| $value.to_bytes().unwrap());
                assert!(output.len() > input.len());
                [None, Some(writing)]
            },
        }
    };
}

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
    /// The peer, sniff, and sniff after an edit.
    contenders: [Contender; 3],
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
    println!(
        "| Format | Size | Peer | Job | The peer's time | sniff | After an edit |\n|---|--:|---|---|--:|--:|--:|"
    );
    for Job { name, input, contenders } in jobs {
        if !wanted.is_empty() && !wanted.iter().any(|word| name.to_lowercase().contains(word)) {
            continue;
        }
        let (input, peer) = (input(), contenders[0].name);
        for row in timing::race(name, input.len().div_ceil(1_000_000), &input, &contenders) {
            let Row { workload, megabytes, job, by_hand, ratios } = row;
            let milliseconds = by_hand.as_secs_f64() * 1000.0;
            let [ratio, edited] =
                [0, 1].map(|place| ratios[place].map(|it| format!("{it:.2}")).unwrap_or_default());
            println!(
                "| {workload} | {megabytes} MB | {peer} | {job} | {milliseconds:.2} ms | {ratio} | {edited} |"
            );
        }
    }
}
