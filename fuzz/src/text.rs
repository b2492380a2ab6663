//! Edits of a spec by lines and words, which more often than changed bytes leave it valid.

use fastrand::Rng;

/// The spec and the data of an input, or nothing if the spec is no text.
pub fn parts(input: &[u8]) -> Option<(&str, &[u8])> {
    let mut parts = input.splitn(2, |&byte| byte == 0);
    Some((str::from_utf8(parts.next()?).ok()?, parts.next().unwrap_or_default()))
}

/// The first input with a piece of the second's spec, which may be its own.
pub fn crossed(first: &[u8], second: &[u8], random: &mut Rng) -> Option<Vec<u8>> {
    let ((text, data), (other, _)) = (parts(first)?, parts(second)?);
    let text = if random.bool() { with_lines(text, other, random) } else { with_words(text, other, random) }?;
    Some([text.as_bytes(), data].join(&0))
}

/// Puts in up to four lines, indented for their new place, and perhaps takes one out.
fn with_lines(text: &str, other: &str, random: &mut Rng) -> Option<String> {
    let indent = |line: &str| line.len() - line.trim_start_matches(' ').len();
    let (mut lines, others): (Vec<String>, Vec<&str>) =
        (text.lines().map(String::from).collect(), other.lines().collect());
    let (to, from) = (random.choice(0..lines.len())?, random.choice(0..others.len())?);
    let margin = " ".repeat(indent(&lines[to]));
    let moved = others[from..].iter().take(random.usize(..5));
    let moved = moved.map(|line| format!("{margin}{}", &line[indent(line).min(indent(others[from]))..]));
    lines.splice(to..to + random.usize(..2), moved);
    Some(lines.join("\n"))
}

/// Puts up to eight words in the place of one, or before it.
fn with_words(text: &str, other: &str, random: &mut Rng) -> Option<String> {
    let (mut words, others) = (words(text), words(other));
    let (to, from) = (random.choice(0..words.len())?, random.choice(0..others.len())?);
    let (added, removed) = if random.bool() { (1, 1) } else { (random.usize(..16), random.usize(..2)) };
    words.splice(to..to + removed, others[from..].iter().take(added).copied());
    String::from_utf8(words.concat()).ok()
}

/// Names, numbers and runs of spaces, and each sign between them.
fn words(text: &str) -> Vec<&[u8]> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.as_bytes().chunk_by(|a, b| (is_word(a) && is_word(b)) || (*a == b' ' && *b == b' ')).collect()
}
