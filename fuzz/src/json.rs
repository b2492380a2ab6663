//! Edits of a dump, as a user makes them. Changed bytes alone seldom leave it JSON.

use fastrand::Rng;
use serde_json::Value;

/// The dump with one edit somewhere, or nothing if it is no JSON.
pub fn edited(text: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut root: Value = serde_json::from_slice(text).ok()?;
    let (_, donor) = random.choice(nodes(&root))?;
    let donor = donor.clone();
    let (place, _) = random.choice(nodes(&root))?;
    edit(root.pointer_mut(&place)?, donor, random);
    serde_json::to_vec(&root).ok()
}

/// The first dump with a part of the second that has the same name, or nothing if none is found.
pub fn crossed(first: &[u8], second: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let mut root: Value = serde_json::from_slice(first).ok()?;
    let other: Value = serde_json::from_slice(second).ok()?;
    let (from, part) = random.choice(nodes(&other))?;
    let alike = |place: &String| place.matches(char::is_alphabetic).eq(from.matches(char::is_alphabetic));
    let places: Vec<String> = nodes(&root).into_iter().map(|(place, _)| place).filter(alike).collect();
    match (root.pointer_mut(&random.choice(places)?)?, part.clone()) {
        (Value::Array(items), Value::Array(more)) => items.extend(more),
        (Value::Object(fields), Value::Object(more)) if random.bool() => fields.extend(random.choice(more)),
        (old, new) => *old = new,
    }
    serde_json::to_vec(&root).ok()
}

/// Every value within one, with its JSON pointer.
fn nodes(root: &Value) -> Vec<(String, &Value)> {
    let mut found = vec![(String::new(), root)];
    let mut next = 0;
    while let Some((place, value)) = found.get(next).cloned() {
        match value {
            Value::Array(items) => {
                found.extend((0..).zip(items).map(|(at, item)| (format!("{place}/{at}"), item)))
            }
            Value::Object(fields) => {
                found.extend(fields.iter().map(|(key, item)| (format!("{place}/{key}"), item)))
            }
            _ => {}
        }
        next += 1;
    }
    found
}

fn edit(value: &mut Value, donor: Value, random: &mut Rng) {
    match value {
        _ if random.u8(..8) == 0 => *value = if random.bool() { donor } else { Value::Null },
        Value::Bool(flag) => *flag ^= true,
        Value::Number(number) => {
            let bit = 1 << random.choice([0, 1, 2, 3, 4, 7, 8, 14, 15, 16, 24, 28, 31, 32, 63]).unwrap_or(0);
            let old = number.as_i128().unwrap_or(0);
            let new = random.choice([old + 1, old - 1, old ^ bit, bit, bit - 1, -bit, 0]);
            *number = new.and_then(serde_json::Number::from_i128).unwrap_or(0.into());
        }
        Value::String(text) => *text = edited_text(text, random),
        Value::Array(items) if !items.is_empty() => {
            let (from, to) = (random.usize(..items.len()), random.usize(..items.len()));
            match random.u8(..4) {
                0 => items.insert(to, items[from].clone()),
                1 => drop(items.remove(from)),
                2 => items.swap(from, to),
                _ => items.truncate(to),
            }
        }
        Value::Array(items) => items.push(donor),
        Value::Object(fields) => {
            if let Some(key) = random.choice(fields.keys()).cloned() {
                fields.remove(&key);
            }
        }
        Value::Null => *value = donor,
    }
}

/// Edits by pairs of characters, so that hex stays hex.
fn edited_text(text: &str, random: &mut Rng) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    let start = random.usize(..=characters.len() / 2) * 2;
    let end = characters.len().min(start + random.choice([0, 2, 2, 8, 8192]).unwrap_or(0));
    let pair = match random.choice(["00", "ff", "0a", "  ", "a/", "\0\0", "\r\n", "é😀", "", "", ""]) {
        Some("") | None => format!("{:02x}", random.u8(..)),
        Some(pair) => pair.to_owned(),
    };
    let times = random.choice([0, 1, 1, 1, 2, 3, 4, 8, 50, 127, 128, 255, 256]).unwrap_or(0);
    characters.splice(start..end, pair.repeat(times).chars());
    characters.into_iter().collect()
}
