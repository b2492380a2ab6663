//! Timing on a machine that has other work: contenders take turns, and the least CPU time of each counts.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;

/// How long the contenders of one workload and size go on taking turns, for each of them.
const TIME_EACH: Duration = Duration::from_secs(1);

/// A turn has several runs, so that not all start from what another contender left in the caches and the heap.
const RUNS_IN_A_TURN: usize = 4;

/// The times of reading and of writing.
pub type Times = [Option<Duration>; 2];

pub struct Contender {
    pub name: &'static str,
    /// Reads the input, and writes it back if it can.
    pub run: fn(&[u8]) -> Times,
}

/// A contender from its functions, which return an `Option` or a `Result`. Dropping a value is not timed.
macro_rules! contender {
    ($name:literal, $read:expr, $write:expr) => {
        Contender {
            name: $name,
            run: |input| {
                let (value, reading) = timing::timed(|| $read(input).unwrap());
                let (output, writing) = timing::timed(|| $write(&value).unwrap());
                assert!(output == input, "{} writes other bytes than it read", $name);
                [Some(reading), Some(writing)]
            },
        }
    };
    ($name:literal, $read:expr) => {
        Contender { name: $name, run: |input| [Some(timing::timed(|| $read(input).unwrap()).1), None] }
    };
}

/// Makes glibc keep freed memory, as it does up to twice the largest block that it has freed. Otherwise most of
/// each run is page faults, which cost every contender the same and hide how they differ.
pub fn keep_heap_warm() {
    drop(black_box(Vec::<u8>::with_capacity(33_000_000)));
}

#[inline(never)]
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = ThreadTime::now();
    let result = black_box(black_box(work)());
    (result, start.elapsed())
}

/// One job on one input.
pub struct Row {
    pub workload: &'static str,
    pub megabytes: usize,
    pub job: &'static str,
    pub by_hand: Duration,
    /// The time of each other contender, as a multiple of that.
    pub ratios: Vec<Option<f64>>,
}

pub fn race(workload: &'static str, megabytes: usize, input: &[u8], contenders: &[Contender]) -> [Row; 2] {
    let mut best = vec![Times::default(); contenders.len()];
    let start = ThreadTime::now();
    while start.elapsed() < TIME_EACH * contenders.len() as u32 {
        for (contender, best) in contenders.iter().zip(&mut best) {
            for times in (0..RUNS_IN_A_TURN).map(|_| (contender.run)(input)) {
                *best = [0, 1].map(|job| best[job].into_iter().chain(times[job]).min());
            }
        }
    }
    [(0, "read"), (1, "write")].map(|(index, job)| {
        let by_hand = best[0][index].expect("the hand-written code reads and writes");
        let ratios = best[1..].iter().map(|times| times[index].map(|time| time.div_duration_f64(by_hand)));
        Row { workload, megabytes, job, by_hand, ratios: ratios.collect() }
    })
}
