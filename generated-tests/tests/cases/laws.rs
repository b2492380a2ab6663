//! Seeded properties: the laws hold, in both engines, for bytes and values near those of a case.

use fastrand::Rng;
use serde_json::Value as Json;

use super::engines::{Engines, bare};

const ROUNDS: usize = 50;

pub fn hold_near(engines: &Engines<'_>, bytes: &[u8]) {
    for length in 0..bytes.len() {
        lossless(engines, &bytes[..length]);
    }
    let (mut rng, value) = (Rng::with_seed(bytes.len() as u64), engines.dump(bytes).unwrap());
    for _ in 0..ROUNDS {
        let mut damaged = bytes.to_vec();
        (0..rng.usize(1..=3)).for_each(|_| damage(&mut damaged, &mut rng));
        lossless(engines, &damaged);

        let mut edited = if rng.bool() { value.clone() } else { bare(&value) };
        (0..rng.usize(1..=2)).for_each(|_| edit(&mut edited, &mut rng));
        faithful(engines, &edited);
    }
}

/// Bytes that read are written back identically.
fn lossless(engines: &Engines<'_>, bytes: &[u8]) {
    if let Ok(value) = engines.dump(bytes) {
        assert_eq!(engines.pack(&value).map(hex::encode), Ok(hex::encode(bytes)), "{value}");
        faithful(engines, &bare(&value));
    }
}

/// A value that writes reads back equal.
fn faithful(engines: &Engines<'_>, value: &Json) {
    if let Ok(bytes) = engines.pack(value) {
        let again =
            engines.dump(&bytes).unwrap_or_else(|error| panic!("{value} does not read back: {error}"));
        // A `default` that is given as it would be computed reads back absent.
        let mut value = value.clone();
        engines.drop_defaults(&mut value, &again);
        assert!(engines.are_equal(&value, &again), "{value} reads back as {again}");
    }
}

fn damage(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..=bytes.len());
    let byte = if rng.bool() { rng.u8(..5) } else { rng.u8(..) };
    match rng.u8(..6) {
        _ if at == bytes.len() => bytes.push(byte),
        0 => bytes.insert(at, byte),
        1 => drop(bytes.remove(at)),
        2 => bytes[at] = bytes[at].wrapping_add(1),
        3 => bytes[at] = bytes[at].wrapping_sub(1),
        _ => bytes[at] = byte,
    }
}

fn edit(value: &mut Json, rng: &mut Rng) {
    match value {
        Json::Object(object) if !object.is_empty() => {
            let key = rng.choice(object.keys()).unwrap().clone();
            if rng.u8(..8) == 0 { drop(object.remove(&key)) } else { edit(&mut object[&key], rng) }
        }
        Json::Array(items) if !items.is_empty() => {
            let at = rng.usize(..items.len());
            match rng.u8(..6) {
                0 => drop(items.remove(at)),
                1 => items.push(items[at].clone()),
                2 => items.swap(0, at),
                _ => edit(&mut items[at], rng),
            }
        }
        Json::Bool(flag) => *flag = !*flag,
        Json::Number(number) => {
            let near = number.as_i64().unwrap_or(0).saturating_add(rng.i64(-2..=2));
            *value = rng.choice([near, near, 0, 1, 255, 256, 65536]).into();
        }
        Json::String(text) => match rng.u8(..4) {
            0 => text.clear(),
            1 => text.push('\0'),
            2 => *text += &"ab".repeat(rng.usize(..200)),
            _ => *text += "00",
        },
        _ => {}
    }
}
