//! A spec as a tree of lines, which can be printed in either notation, cut down and edited.

/// A statement or a declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub text: String,
    /// What a header holds.
    pub block: Option<Vec<Line>>,
}

pub fn line(text: impl Into<String>) -> Line {
    Line { text: text.into(), block: None }
}

pub fn header(text: impl Into<String>, block: Vec<Line>) -> Line {
    Line { text: text.into(), block: Some(block) }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Notation {
    Indented,
    Braces,
}

pub fn print(lines: &[Line], notation: Notation) -> String {
    let print_line = |Line { text, block }: &Line| {
        let Some(block) = block else { return format!("{text}\n") };
        let inner: String = print(block, notation).lines().map(|line| format!("    {line}\n")).collect();
        match notation {
            _ if block.is_empty() => format!("{text} {{}}\n"),
            Notation::Indented => format!("{text}:\n{inner}"),
            Notation::Braces => format!("{text} {{\n{inner}}}\n"),
        }
    };
    lines.iter().map(print_line).collect()
}

/// How many lines there are, at any depth.
pub fn size(lines: &[Line]) -> usize {
    lines.iter().map(|line| 1 + line.block.as_deref().map_or(0, size)).sum()
}

/// The block that holds the line with this number, and the line's index there.
pub fn locate(lines: &mut Vec<Line>, mut number: usize) -> (&mut Vec<Line>, usize) {
    for at in 0..lines.len() {
        let own = size(&lines[at..=at]);
        if number == 0 {
            return (lines, at);
        } else if number < own {
            return locate(lines[at].block.as_mut().unwrap(), number - 1);
        }
        number -= own;
    }
    panic!("there is no such line");
}

/// The spec without one line and its block, and with a block in place of its header; smallest first.
pub fn smaller(lines: &[Line]) -> Vec<Vec<Line>> {
    let mut all = Vec::new();
    for (number, keeps_block) in (0..size(lines)).flat_map(|number| [(number, false), (number, true)]) {
        let mut cut = lines.to_vec();
        let (block, at) = locate(&mut cut, number);
        let inner = block.remove(at).block.filter(|_| keeps_block).unwrap_or_default();
        block.splice(at..at, inner);
        all.push(cut);
    }
    all.dedup();
    all.sort_by_key(|cut| size(cut));
    all
}

/// Cuts a spec down for as long as `first_bad` finds a fault in one of the candidates that it is given.
pub fn shrink(mut lines: Vec<Line>, mut first_bad: impl FnMut(&[Vec<Line>]) -> Option<usize>) -> Vec<Line> {
    loop {
        let mut candidates = smaller(&lines);
        let Some(bad) = first_bad(&candidates) else { return lines };
        lines = candidates.swap_remove(bad);
    }
}
