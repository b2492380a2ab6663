//! Small random edits to a spec, as a person might make them, rightly or not.

use fastrand::Rng;

use crate::tree::{Line, Notation, line, locate, print, size};

/// Words that can stand in for one another.
const KIN: [&[&str]; 18] = [
    &["u8", "i8", "bool", "uleb128", "Mode", "u16"],
    &["u16", "i16", "u16be", "u16le", "u32"],
    &["u32", "i32", "f32", "bool32", "u32be", "u64"],
    &["utf8", "latin1", "char", "byte", "utf16"],
    &["==", "!=", "<", "<=", ">", ">="],
    &["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"],
    &["and", "or"],
    &["little", "big"],
    &["pad", "until"],
    &["sizeof", "startof", "endof", "sum8", "xor8", "crc32"],
    &["zlib", "deflate", "gzip"],
    &["octal", "decimal", "hex"],
    &["sum16be", "sum32be", "sum32le", "inet16"],
    &["is_ascii", "is_utf8"],
    &["min", "max", "usually"],
    &["=", "default"],
    &["Slow", "Fast", "Odd"],
    &["0", "1", "2", "3", "4"],
];

/// Splits a line into names, numbers, operators and what lies between.
fn words(text: &str) -> Vec<String> {
    let class = |c: &char| (c.is_alphanumeric() || *c == '_', "=!<>".contains(*c));
    let letters: Vec<char> = text.chars().collect();
    letters
        .chunk_by(|a, b| class(a) == class(b) && class(a) != (false, false))
        .map(String::from_iter)
        .collect()
}

pub fn edit(lines: &[Line], dice: &mut Rng) -> Vec<Line> {
    if lines.is_empty() {
        return Vec::new();
    }
    let (mut edited, all) = (lines.to_vec(), words(&print(lines, Notation::Indented)));
    let (block, at) = locate(&mut edited, dice.usize(..size(lines)));
    let mut own = words(&block[at].text);
    let stem = |word: &str| word.strip_suffix(|c: char| c.is_ascii_digit()).map(|_| word.as_bytes()[0]);
    match dice.u8(..16) {
        0 => drop(block.remove(at)),
        1 if at > 0 => block.swap(at - 1, at),
        2 => block.insert(at, line(dice.choice(["u8 extra", "align 2", "byte extra[0]"]).unwrap())),
        3 => {
            let inner = block.remove(at).block.unwrap_or_default();
            block.splice(at..at, inner);
        }
        // A line moves into the block above.
        4 if at > 0 && block[at - 1].block.is_some() => {
            let moved = block.remove(at);
            block[at - 1].block.as_mut().unwrap().push(moved);
        }
        // A line is said again further on.
        14 => block.insert(dice.usize(at..=block.len()), block[at].clone()),
        // A line moves anywhere.
        15 => {
            let moved = block.remove(at);
            let number = dice.usize(..size(&edited).max(1));
            if !edited.is_empty() {
                let (block, at) = locate(&mut edited, number);
                block.insert(at, moved);
            }
        }
        choice => {
            let others = |word: &str| -> Vec<String> {
                match KIN.iter().find(|kin| kin.contains(&word)) {
                    Some(kin) if choice > 6 => kin.iter().map(|&other| other.into()).collect(),
                    None if choice <= 6 => all
                        .iter()
                        .filter(|other| stem(word).is_some() && stem(other) == stem(word))
                        .cloned()
                        .collect(),
                    _ => Vec::new(),
                }
            };
            let swaps = own
                .iter()
                .enumerate()
                .flat_map(|(n, word)| others(word).into_iter().map(move |other| (n, other)));
            if let Some((n, other)) = dice.choice(swaps.collect::<Vec<_>>()) {
                own[n] = other;
            }
            block[at].text = own.concat();
        }
    }
    edited
}
