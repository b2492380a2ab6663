//! Times derived twins of the workloads and of SNF's blocks beside the generated types. Its test compares them.
//!
//! `cargo run --release -p benchmarks --bin twins [-- NAME]`

#[macro_use]
#[path = "../../timing.rs"]
#[allow(dead_code, reason = "it serves two programs")]
mod timing;

mod held;
mod inputs;
mod snf;
mod workloads;

mod generated {
    sniff_runtime::spec!("workloads.sniff");
    sniff_runtime::spec!("../formats/snf.sniff");
}

use sniff_runtime::{ErrorKind, Limits, SniffBlock};
use timing::Contender;

/// The value as `Debug` shows it and the bytes that it writes, or why and where reading fails.
type Outcome = Result<(String, Vec<u8>), (ErrorKind, u64)>;

struct Twins {
    name: &'static str,
    input: fn(&mut inputs::Input),
    /// The generated type, and then the derived one.
    contenders: [Contender; 2],
    outcomes: [fn(&[u8]) -> Outcome; 2],
}

macro_rules! twins {
    ($input:ident, $generated:ident, $derived:ty) => {
        twins!($input, $generated, $derived, |_| (), |_| ())
    };
    ($input:ident, $generated:ident, $derived:ty, $first:expr, $second:expr) => {
        Twins {
            name: stringify!($derived),
            input: inputs::$input,
            contenders: [twins!(@timed generated::$generated, $first), twins!(@timed $derived, $second)],
            outcomes: [twins!(@outcome generated::$generated, $first), twins!(@outcome $derived, $second)],
        }
    };
    (@timed $ty:ty, $context:expr) => {
        contender!(
            "a twin",
            |input| <$ty>::from_bytes_with(input, &context(input, $context), Limits::default()).map(|value| (value, input)),
            |(value, input): &($ty, &[u8])| value.to_bytes_with(&context(input, $context), Limits::default())
        )
    };
    (@outcome $ty:ty, $context:expr) => {
        |input| outcome::<$ty>(input, &context(input, $context))
    };
}

/// What `make` makes of the number of blocks that a bot's header of this size is for.
fn context<C>(input: &[u8], make: fn(u64) -> C) -> C {
    make(input.len().saturating_sub(24) as u64 / 8)
}

fn outcome<'a, T: SniffBlock<'a> + std::fmt::Debug>(input: &'a [u8], context: &T::Context) -> Outcome {
    let value = T::from_bytes_with(input, context, Limits::default())
        .map_err(|error| (error.kind(), error.offset()))?;
    Ok((
        format!("{value:?}"),
        value.to_bytes_with(context, Limits::default()).expect("what reads can be written"),
    ))
}

fn all() -> [Twins; 12] {
    [
        twins!(fixed, Fixed, workloads::Fixed),
        twins!(versioned, Versioned, workloads::Versioned),
        twins!(tagged, Tagged, workloads::Tagged),
        twins!(blobs, Blobs, workloads::Blobs),
        twins!(map_header, BlockMapHeader, snf::MapHeader),
        twins!(map_resource, BlockMapResource, snf::MapResource),
        twins!(map_object, BlockMapObject, snf::MapObject),
        twins!(
            bot_header,
            BlockBotHeader,
            snf::BotHeader,
            |num_blocks| generated::BlockBotHeaderContext { num_blocks },
            |n| n
        ),
        twins!(bot_segment, BlockBotSegment, snf::BotSegment),
        twins!(demo_header, BlockDemoHeader, snf::DemoHeader),
        twins!(blobs, Blobs, held::Blobs),
        twins!(bot_segment, BlockBotSegment, held::BotSegment),
    ]
}

impl Twins {
    fn input(&self, size: usize, rng: &mut fastrand::Rng) -> Vec<u8> {
        let mut input = inputs::Input { bytes: Vec::new(), size, rng };
        (self.input)(&mut input);
        input.bytes
    }

    fn assert_alike(&self, input: &[u8]) -> bool {
        let [generated, derived] =
            self.outcomes.map(|outcome| outcome(input).map(|(value, bytes)| (content(&value), bytes)));
        assert_eq!(generated, derived, "{} on {input:?}", self.name);
        derived.is_ok_and(|(_, bytes)| bytes == input)
    }
}

/// The numbers, text and variants in a value, without the names of its structs and fields.
fn content(shown: &str) -> Vec<String> {
    let shown = shown.replace(" {", "{");
    let words = shown
        .split_inclusive([' ', '(', '[', '{'])
        .filter(|word| !word.ends_with('{') && !word.ends_with(": "));
    let words = words.map(|word| word.trim_matches([' ', ',', '(', ')', '[', ']', '}']));
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

fn main() {
    timing::keep_heap_warm();
    let wanted = std::env::args().nth(1).unwrap_or_default();
    println!("| Twin | Read | Write |\n|---|--:|--:|");
    for twins in all().iter().filter(|twins| twins.name.contains(&wanted)) {
        let input = twins.input(1_000_000, &mut fastrand::Rng::with_seed(1));
        assert!(twins.assert_alike(&input));
        if input.len() < 1000 {
            continue; // A block of a fixed size is over before the clock ticks.
        }
        let ratios = timing::race(twins.name, 1, &input, &twins.contenders)
            .map(|row| row.ratios[0].unwrap_or(f64::NAN));
        println!("| `{}` | {:.2} | {:.2} |", twins.name, ratios[0], ratios[1]);
    }
}

#[test]
fn twins_agree_on_random_inputs() {
    let mut rng = fastrand::Rng::with_seed(3);
    for twins in all() {
        for _ in 0..200 {
            let mut input = twins.input(rng.usize(..400), &mut rng);
            assert!(twins.assert_alike(&input), "{} refuses a valid input", twins.name);
            twins.assert_alike(&input[..rng.usize(..=input.len())]);
            if let Some(index) = rng.choice(0..input.len()) {
                input[index] = rng.u8(..);
                twins.assert_alike(&input);
            }
        }
    }
}
