//! `sniff fmt` gives one layout however a spec is spaced, and never changes its IR.

use std::path::Path;

use fastrand::Rng;
use sniff_spec::format::format;
use sniff_spec::load::parse_text;

use crate::generate;
use crate::tree::{Notation, print};
use crate::trial::seeds;

/// The IR, but for its spans and the spaces in the text that it quotes.
fn meaning(text: &str) -> String {
    let shown = format!("{:?}", parse_text(Path::new("a.sniff"), text, &[]).check().spec);
    let parts = shown.split("Span {").map(|part| part.split_once('}').map_or(part, |(_, rest)| rest));
    parts.collect::<String>().replace(' ', "")
}

/// The same spec with other indentation, and more blanks between its tokens and after its lines.
fn untidy(text: &str, rng: &mut Rng) -> String {
    let indent = rng.choice(["\t", " ", "  ", "        "]).unwrap();
    let line = |line: &str| {
        let (code, mut blanks) = (line.trim_start(), || " ".repeat(rng.usize(1..4)));
        let is_plain = !code.contains(['"', '\'']) && !code.contains("//");
        let spaced = |c: char| match c {
            ' ' | '[' | ',' if is_plain => format!("{c}{}", blanks()),
            ']' | ')' if is_plain => format!("{}{c}", blanks()),
            _ => c.to_string(),
        };
        format!(
            "{}{} \n",
            indent.repeat((line.len() - code.len()) / 4),
            code.chars().map(spaced).collect::<String>()
        )
    };
    text.lines().map(line).collect()
}

#[test]
fn formatting_changes_nothing_but_the_layout() {
    let (formatted, mut valid) = (|text: &str| format(Path::new("a.sniff"), text).ok(), 0);
    for seed in seeds(60) {
        let mut rng = Rng::with_seed(seed);
        let printed =
            print(&generate::spec(seed), rng.choice([Notation::Indented, Notation::Braces]).unwrap());
        let comment = |line: &str| match (rng.u8(..8), &line[..line.len() - line.trim_start().len()]) {
            (0, _) => format!("{line} // After.\n"),
            (1, indent) if line.trim() != "}" => format!("\n{indent}// Before.\n{line}\n"),
            _ => format!("{line}\n"),
        };
        let text: String = printed.lines().map(comment).collect();
        let messy = untidy(&text, &mut rng);
        let Some(tidy) = formatted(&messy) else {
            assert!(!parse_text(Path::new("a.sniff"), &messy, &[]).diagnostics.is_empty(), "seed {seed}");
            continue;
        };
        assert_eq!(formatted(&text).as_ref(), Some(&tidy), "seed {seed}");
        assert_eq!(formatted(&tidy).as_ref(), Some(&tidy), "seed {seed}");
        let before = meaning(&messy);
        assert!(meaning(&tidy) == before, "seed {seed}:\n{messy}\n{tidy}");
        valid += usize::from(before != "None");
    }
    assert!(valid > 0);
}
