//! Times the code generated from `workloads.sniff` beside `by_hand.rs` and, with the feature `peers`, beside other
//! libraries.
//!
//! `cargo run --release -p benchmarks --features peers [-- CHART.svg]`

#[macro_use]
mod timing;

mod by_hand;
mod chart;
#[cfg(feature = "peers")]
mod peers;

mod generated {
    sniff_runtime::spec!("workloads.sniff");
}

use sniff_runtime::SniffBlock;
use timing::{Contender, Row};

const MEGABYTES: [usize; 2] = [1, 12];

struct Workload {
    name: &'static str,
    input: fn(usize) -> Vec<u8>,
    /// The hand-written code comes first.
    contenders: Vec<Contender>,
}

macro_rules! workload {
    ($module:ident, $ty:ident) => {
        Workload {
            name: stringify!($module),
            input: by_hand::$module::input,
            contenders: vec![
                contender!("by hand", by_hand::$module::read, by_hand::$module::write),
                contender!("sniff", generated::$ty::from_bytes, generated::$ty::to_bytes),
                #[cfg(feature = "peers")]
                contender!("binrw", peers::binrw::read::<peers::binrw::$ty>, peers::binrw::write),
                #[cfg(feature = "peers")]
                contender!("deku", peers::deku::read::<peers::deku::$ty>, peers::deku::write),
                #[cfg(feature = "peers")]
                contender!("winnow", peers::winnow::$module),
            ],
        }
    };
}

fn main() -> std::io::Result<()> {
    timing::keep_heap_warm();
    let workloads = [
        workload!(fixed, Fixed),
        workload!(versioned, Versioned),
        workload!(tagged, Tagged),
        workload!(blobs, Blobs),
    ];
    let names: Vec<_> = workloads[0].contenders[1..].iter().map(|contender| contender.name).collect();
    println!("| Workload | Size | Job | By hand | {} |", names.join(" | "));
    println!("|---|--:|---|--:|{}", "--:|".repeat(names.len()));
    let mut rows = Vec::new();
    for workload in &workloads {
        for megabytes in MEGABYTES {
            let input = (workload.input)(megabytes * 1_000_000);
            for row in timing::race(workload.name, megabytes, &input, &workload.contenders) {
                print(&row);
                rows.push(row);
            }
        }
    }
    match std::env::args_os().nth(1) {
        Some(path) => std::fs::write(path, chart::svg(&names, &rows)),
        None => Ok(()),
    }
}

fn print(Row { workload, megabytes, job, by_hand, ratios }: &Row) {
    let ratios: Vec<_> =
        ratios.iter().map(|ratio| ratio.map_or("".into(), |ratio| format!("{ratio:.2}"))).collect();
    let milliseconds = by_hand.as_secs_f64() * 1000.0;
    println!("| {workload} | {megabytes} MB | {job} | {milliseconds:.3} ms | {} |", ratios.join(" | "));
}
