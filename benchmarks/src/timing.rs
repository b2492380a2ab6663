//! Timing on a machine that has other work. Contenders take turns, and are compared in CPU time within each round;
//! the median round counts.

use std::hint::black_box;
use std::time::Duration;

use cpu_time::ThreadTime;

/// How long the contenders of one workload and size go on taking turns, for each of them.
const TIME_EACH: Duration = Duration::from_secs(1);

const FEWEST_ROUNDS: usize = 11;

/// A turn is the best of several runs, so that it need not start from what another contender left in the caches and the heap.
const RUNS_IN_A_TURN: usize = 3;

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
    let (start, mut rounds) = (ThreadTime::now(), Vec::new());
    while rounds.len() < FEWEST_ROUNDS || start.elapsed() < TIME_EACH * contenders.len() as u32 {
        rounds.push(contenders.iter().map(|contender| turn(contender, input)).collect::<Vec<_>>());
    }
    [(0, "read"), (1, "write")].map(|(index, job)| {
        let seconds = |round: &[Times], contender: usize| Some(round[contender][index]?.as_secs_f64());
        let ratio =
            |other| median(rounds.iter().map(|round| Some(seconds(round, other)? / seconds(round, 0)?)));
        let by_hand =
            median(rounds.iter().map(|round| seconds(round, 0))).expect("the hand-written code does both");
        let ratios = (1..contenders.len()).map(ratio).collect();
        Row { workload, megabytes, job, by_hand: Duration::from_secs_f64(by_hand), ratios }
    })
}

fn turn(contender: &Contender, input: &[u8]) -> Times {
    let runs = [(); RUNS_IN_A_TURN].map(|()| (contender.run)(input));
    [0, 1].map(|job| runs.iter().filter_map(|times| times[job]).min())
}

fn median(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    let mut values: Vec<_> = values.collect::<Option<_>>()?;
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}
