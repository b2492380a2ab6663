//! From a syntax tree to the checked IR. `passes` lists the passes in order.

mod body;
mod builtin;
mod cycles;
mod declare;
mod derive;
mod explain;
mod habits;
mod logic;
mod lower;
mod members;
mod mentions;
mod orders;
mod outline;
mod paths;
mod plan;
mod references;
mod report;
mod resolve;
mod scope;
mod shapes;
mod symbols;

use std::collections::HashSet;

use crate::ast::Module;
use crate::diagnostic::{Code, Diagnostic};
use crate::finish;
use crate::index::Index;
use crate::ir::{RecordId, Spec};
use crate::sort::sort_by_key;
pub use builtin::{codecs as builtin_codecs, functions as builtin_functions, types as builtin_types};
use report::Diagnostics;

/// Only text is indexed. A derive's build, which reads none, then compiles nothing of those passes.
const HAS_INDEX: bool = cfg!(feature = "text");

/// Checks a spec. There is an IR unless a diagnostic is an error.
pub fn check(module: &Module) -> (Option<Spec>, Vec<Diagnostic>) {
    run(module, &|| false, None)
}

/// The same, with an index. It asks between records whether to give up, and its results then mean nothing.
pub fn analyze(
    module: &Module,
    is_cancelled: &(dyn Fn() -> bool + Sync),
) -> (Option<Spec>, Vec<Diagnostic>, Index) {
    let mut index = Index::default();
    let (spec, diagnostics) = run(module, is_cancelled, Some(&mut index));
    (spec, diagnostics, index)
}

fn run(
    module: &Module,
    is_cancelled: &(dyn Fn() -> bool + Sync),
    index: Option<&mut Index>,
) -> (Option<Spec>, Vec<Diagnostic>) {
    let mut report = Diagnostics::default();
    let spec = crate::stack::with_room(|| passes(module, is_cancelled, index, &mut report));
    // Each instance of a generic record repeats its mistakes.
    let (mut diagnostics, mut seen) = (report.list, HashSet::new());
    diagnostics
        .retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.code, diagnostic.message.clone())));
    sort_by_key(&mut diagnostics, |diagnostic| diagnostic.span);
    (spec.filter(|_| !diagnostics.iter().any(Diagnostic::is_error)), diagnostics)
}

fn passes(
    module: &Module,
    is_cancelled: &dyn Fn() -> bool,
    mut index: Option<&mut Index>,
    report: &mut Diagnostics,
) -> Option<Spec> {
    let declared = lower::constants(declare::declare(module, report), report);
    let lowered = lower::lower(&declared, is_cancelled, report);
    if is_cancelled() {
        return None;
    }
    if HAS_INDEX && let Some(index) = &mut index {
        let symbols = symbols::Symbols::of(module);
        (index.references, index.symbols) = (references::references(&symbols, &lowered), symbols.list);
    }
    // Records that were cut short at a limit do not fit one another.
    if report.list.iter().any(|diagnostic| diagnostic.code == Code::TooDeep) {
        return None;
    }
    report.list.extend(habits::habits(module, &lowered.bodies));
    let certain = report.list.len();
    let derived = derive::derive(&lowered);
    let shapes = shapes::shapes(&declared, &lowered, &derived, report);
    let mut records = Vec::new();
    for (id, body) in lowered.bodies.iter().enumerate() {
        records.push(plan::plan(body, &derived[id], &shapes, RecordId(id), report));
        report.list.extend(cycles::among_computed_fields(body));
    }
    let is_sound = !report.list.iter().any(Diagnostic::is_error);
    assert!(!is_sound || lowered.bodies.iter().all(|body| !body.broken), "every mistake is reported");
    if is_sound {
        members::name(&mut records, &lowered.bodies, &shapes, &declared.spec);
    }
    let shapes::Shapes { shapes, unions, slots } = shapes;
    let mut spec = Spec { root: lowered.root, records, shapes, unions, ..declared.spec };
    let is_ordered = orders::resolve(&mut spec);
    report.list.extend(finish::examine(&mut spec));
    if is_sound {
        finish::complete(&mut spec, module.is_kaitai());
    }
    if HAS_INDEX && let Some(index) = index {
        index.fields = explain::explain(&lowered, &derived, &slots, &spec);
    }
    let doubtful: HashSet<_> = lowered.bodies.iter().flat_map(|body| body.doubtful_spans()).collect();
    let later = report.list.split_off(certain);
    report.list.extend(later.into_iter().filter(|diagnostic| !doubtful.contains(&diagnostic.span)));
    report.list.retain(|diagnostic| !is_ordered || diagnostic.code != Code::NoEndian);
    Some(spec)
}
