//! Makes an outline pass `check`, by giving up each line that the checker refuses.

use std::path::Path;

use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::files::Memory;
use sniff_spec::load::{self, Checked};
use sniff_spec::source::Span;

use crate::Job;
use crate::outline::{Line, Outline, Role, State, Tally};

/// Each round gives up all the lines that have a mistake, which may leave later ones with one.
const MOST_ROUNDS: usize = 100;

pub fn check(name: &Path, text: &str) -> Checked {
    load::parse(&Memory::default().with(name, text), name, &[]).check()
}

pub fn settle(mut outline: Outline, job: &mut Job) -> Result<(String, Tally), Diagnostic> {
    let name = job.sources.files[0].path.with_extension("sniff");
    let mut failure = String::new();
    for _ in 0..MOST_ROUNDS {
        let written = outline.write(&job.sources);
        let checked = check(&name, &written.text);
        if checked.spec.is_some() {
            return Ok((written.text, written.tally));
        }
        for mistake in checked.diagnostics.iter().filter(|diagnostic| diagnostic.is_error()) {
            let owner = written.owners.get(checked.sources.line_column(mistake.span).0 - 1);
            let line = owner.and_then(|path| line_at(&mut outline.lines, path));
            job.diagnostics.extend(line.and_then(|line| mend(line, mistake)));
            failure.clone_from(&mistake.message);
        }
    }
    Err(Diagnostic::new(Code::NoSpec, Span::default(), format!("no spec could be made of this: {failure}")))
}

fn line_at<'a>(lines: &'a mut [Line], path: &[usize]) -> Option<&'a mut Line> {
    let (&first, rest) = path.split_first()?;
    let line = &mut lines[first];
    if rest.is_empty() { Some(line) } else { line_at(line.block.as_mut()?, rest) }
}

/// Mends a line or gives it up, and returns the warning of that.
fn mend(line: &mut Line, mistake: &Diagnostic) -> Option<Diagnostic> {
    let is_loop = line.role == Role::Statement && line.block.is_some();
    if mistake.code == Code::NoName && is_loop && !line.code.contains(" as ") {
        line.code += " as items";
        return None;
    }
    let was_lost = std::mem::replace(&mut line.state, State::Lost) == State::Lost;
    let message = format!("this is not converted: {}", mistake.message);
    (!was_lost).then(|| Diagnostic::new(Code::NotConverted, line.origin, message))
}
