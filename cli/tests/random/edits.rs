//! `diff` on random edits: it misses none that shows, and reports none that only rewords.

use fastrand::Rng;
use sniff_diff::{Contrast, Diff};
use sniff_spec::ir::Spec;

use crate::generate;
use crate::laws::json;
use crate::mutate::edit;
use crate::tree::{Line, Notation, header, print};
use crate::trial::{Fault, Findings, check, fault, guarded, seeds, valid};
use crate::values::{inputs, interpreter};

/// An input that the two take differently, with whether it takes names and nesting to see that.
fn tell_apart(diff: &Diff<'_>, specs: [&Spec; 2]) -> Option<(Vec<u8>, bool)> {
    let engines = specs.map(interpreter);
    let mut in_names = None;
    for bytes in specs.into_iter().flat_map(|spec| inputs(spec, 12)) {
        let read = engines
            .each_ref()
            .map(|engine| engine.read(&bytes).map(|value| json(engine, &value.without_layout())));
        if read
            .iter()
            .any(|result| result.as_ref().is_err_and(|f| f.error.kind() == sniff_runtime::ErrorKind::Limit))
        {
            continue;
        }
        let [old, new] = read
            .map(|result| result.ok().map(|text| serde_json::from_str::<serde_json::Value>(&text).unwrap()));
        if old.is_some() != new.is_some()
            || matches!(diff.contrast(engines.each_ref(), &bytes), Contrast::Differs(_))
        {
            return Some((bytes, false));
        }
        in_names = in_names.or((old != new).then_some((bytes, true)));
    }
    in_names
}

/// Counts of pairs, of those that the interpreter tells apart, of those with a witness, and of those left open.
type Tally = [usize; 4];

fn try_pair(old: &Spec, new: &Spec, shown: &str) -> Result<Tally, Fault> {
    let diff = Diff::new(old, new);
    let wire = diff.wire();
    let has_witness = wire.iter().any(|change| change.witness.is_some());
    let apart = if has_witness { None } else { tell_apart(&diff, [old, new]) };
    match &apart {
        Some((bytes, in_names)) if wire.is_empty() && (!in_names || diff.rust().is_empty()) => {
            fault("a change is missed", format!("--- becomes\n{shown}input {}", hex::encode(bytes)))
        }
        _ => {
            let differs = has_witness || apart.is_some_and(|(_, in_names)| !in_names);
            Ok([1, differs.into(), has_witness.into(), (!wire.is_empty() && !has_witness).into()])
        }
    }
}

fn try_edits(seed: u64, lines: &[Line]) -> Result<Tally, Fault> {
    let (Some(old), mut dice, mut total) = (valid(lines), Rng::with_seed(seed), [0; 4]) else {
        return Ok([0; 4]);
    };
    for edited in (0..4).map(|_| edit(lines, &mut dice)).filter(|edited| edited != lines) {
        if let Some(new) = valid(&edited) {
            let tally = guarded("diff", || try_pair(&old, &new, &print(&edited, Notation::Indented)))?;
            total.iter_mut().zip(tally).for_each(|(sum, count)| *sum += count);
        }
    }
    Ok(total)
}

#[test]
fn are_never_missed() {
    let (mut findings, mut total) = (Findings::default(), [0; 4]);
    for seed in seeds(24) {
        match try_edits(seed, &generate::spec(seed)) {
            Ok(tally) => total.iter_mut().zip(tally).for_each(|(sum, count)| *sum += count),
            Err(fault) => findings.add(seed, fault),
        }
    }
    let [pairs, apart, witnessed, open] = total;
    println!(
        "{pairs} edits; {apart} known to differ on the wire, {witnessed} with a witness; {open} left open"
    );
    findings.conclude_with(|seed, lines| try_edits(seed, lines).map(drop));
    assert!(witnessed * 10 > apart * 9, "too few changes have a witness");
}

/// Says the same in other words: `> 1` as `>= 2`, `a and b` as two nested tests, `byte` as `uint8`.
fn reword(lines: &[Line]) -> Vec<Line> {
    let reworded = lines.iter().enumerate().map(|(at, Line { text, block })| {
        let mut text = text.replace("u32 ", "DWORD ").replace("byte ", "uint8 ");
        for n in 1..4 {
            text = text
                .strip_suffix(&format!(" > {n}"))
                .map_or(text.clone(), |left| format!("{left} >= {}", n + 1));
        }
        let block = block.as_deref().map(reword);
        let has_else = lines.get(at + 1).is_some_and(|next| next.text.starts_with("else"));
        match text.strip_prefix("if ").and_then(|test| test.split_once(" and ")) {
            Some((a, b)) if !has_else && a.matches('(').count() == a.matches(')').count() => {
                header(format!("if {a}"), vec![header(format!("if {b}"), block.unwrap())])
            }
            _ => Line { text, block },
        }
    });
    reworded.collect()
}

fn try_rewording(lines: &[Line]) -> Result<(), Fault> {
    let Some(old) = valid(lines) else { return Ok(()) };
    let Some(new) = check(&reword(lines), Notation::Braces)? else {
        return fault("a rewording is refused", "");
    };
    guarded("diff", || match Diff::new(&old, &new).wire().first() {
        Some(change) => fault(
            format!("a rewording is a change: {}", crate::trial::without_specifics(&change.what)),
            format!("{change:?}"),
        ),
        None => Ok(()),
    })
}

#[test]
fn that_only_reword_are_no_change() {
    let mut findings = Findings::default();
    for seed in seeds(100) {
        try_rewording(&generate::spec(seed)).unwrap_or_else(|fault| findings.add(seed, fault));
    }
    findings.conclude_with(|_, lines| try_rewording(lines));
}
