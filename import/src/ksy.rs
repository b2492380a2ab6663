//! Kaitai Struct files.
//!
//! The `.ksy` front end gives a tree that keeps Kaitai's shapes. Here it is printed and then tidied, and each
//! step is kept only if the spec still passes `check`.

mod tidy;

use std::iter::Peekable;
use std::path::Path;

use sniff_spec::ast::File;
use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::load;
use sniff_spec::source::Span;

use crate::Job;
use crate::outline::{Line, Outline, Role};
use crate::settle::check;

pub fn convert(job: &mut Job, path: &Path) -> Result<Outline, Vec<Diagnostic>> {
    let parsed = load::parse(job.files, path, &job.options.include);
    let mut files = parsed.module.files.clone().into_iter();
    let checked = parsed.check();
    job.sources = checked.sources;
    let Some(mut file) = files.next().filter(|_| checked.spec.is_some()) else {
        return Err(checked.diagnostics);
    };
    file.declarations.extend(files.flat_map(|imported| imported.declarations));
    let doc = std::mem::take(&mut file.doc);
    let text = File { plain: false, ..file }.to_string();
    let mut outline = Outline { doc, lines: lines(&mut text.lines().peekable(), 0) };

    let verdict = |outline: &Outline| check(&path.with_extension("sniff"), &outline.write(&job.sources).text);
    let passes = |outline: &Outline| verdict(outline).spec.is_some();
    outline.lines.iter_mut().for_each(tidy::dotted);
    if !passes(&outline) {
        outline.lines.iter_mut().for_each(tidy::required);
    }
    if let Some(error) = verdict(&outline).diagnostics.iter().find(|found| found.is_error()) {
        let message =
            format!("sniff reads this file as it is, but cannot write it as a spec: {}", error.message);
        return Err(vec![Diagnostic::new(Code::Unsupported, Span::default(), message)]);
    }
    for step in [tidy::views, tidy::derived] {
        let all = 0..outline.lines.len();
        attempt(&mut outline, all, step, &passes);
    }
    for step in [tidy::names, |lines: &mut Vec<Line>| tidy::order(lines), tidy::root] {
        let before = outline.lines.clone();
        step(&mut outline.lines);
        if !passes(&outline) {
            outline.lines = before;
        }
    }
    for warning in checked.diagnostics {
        outline.lines.push(Line::lost(Role::Declaration, warning.span).doc(&warning.message));
        job.diagnostics.push(Diagnostic { code: Code::NotConverted, ..warning });
    }
    Ok(outline)
}

/// Takes a step in as many of these declarations as can bear it.
fn attempt(
    outline: &mut Outline,
    part: std::ops::Range<usize>,
    step: fn(&mut Line) -> bool,
    passes: &dyn Fn(&Outline) -> bool,
) {
    let before = outline.lines[part.clone()].to_vec();
    let changed = outline.lines[part.clone()].iter_mut().map(step).filter(|&changed| changed).count();
    if changed == 0 || passes(outline) {
        return;
    }
    outline.lines.splice(part.clone(), before);
    if changed > 1 {
        let middle = part.start.midpoint(part.end);
        attempt(outline, part.start..middle, step, passes);
        attempt(outline, middle..part.end, step, passes);
    }
}

/// The lines of canonical text that are indented by `depth`, with their blocks.
fn lines<'a>(text: &mut Peekable<impl Iterator<Item = &'a str>>, depth: usize) -> Vec<Line> {
    let (mut found, mut doc) = (Vec::new(), Vec::new());
    while let Some(line) =
        text.next_if(|line| line.is_empty() || line.len() - line.trim_start().len() >= depth)
    {
        let code = line.trim_start();
        if let Some(comment) = code.strip_prefix("//") {
            doc.push(comment.strip_prefix(' ').unwrap_or(comment));
        } else if !code.is_empty() {
            let header = code.strip_suffix(':').or(code.strip_suffix(" {}"));
            let role = match header {
                _ if depth == 0 => Role::Declaration,
                None if !regex!(r#"^(?:let|assert|align|unread)\b|^\w+ = |^b""#).is_match(code) => {
                    Role::Field
                }
                _ => Role::Statement,
            };
            let line = Line::new(role, header.unwrap_or(code), Span::default())
                .doc(std::mem::take(&mut doc).join("\n"));
            found.push(if header.is_some() { line.block(lines(text, depth + 4)) } else { line });
        }
    }
    found
}
