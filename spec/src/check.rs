//! From a syntax tree to the checked IR.
//!
//! 1. [`lower`] resolves names, types and expressions.
//! 2. [`derive`](mod@derive) proves which fields the writer can work out.
//! 3. [`shapes`] gives the rest their slots, and [`paths`] names them for errors.
//! 4. [`plan`] says how the writer gets each derived field.
//! 5. [`finish`] adds what follows from the IR alone: sizes, notes, boxes and the types of cells.

#![cfg_attr(not(feature = "text"), allow(dead_code, reason = "some facts serve only what text can say"))]

mod cycles;
mod derive;
mod draft;
pub(crate) mod finish;
mod graph;
mod logic;
mod lower;
#[cfg(feature = "text")]
mod members;
mod paths;
mod plan;
mod scope;
mod shapes;
mod types;

use std::collections::HashSet;

use crate::ast::Module;
use crate::diagnostic::Diagnostic;
use crate::ir::Spec;

/// Checks a spec. There is an IR unless a diagnostic is an error.
pub fn check(module: &Module) -> (Option<Spec>, Vec<Diagnostic>) {
    crate::stack::with_room(|| passes(module))
}

fn passes(module: &Module) -> (Option<Spec>, Vec<Diagnostic>) {
    let lower::Lowered { mut spec, mut drafts, twins, logic, mut diagnostics } = lower::lower(module);
    #[cfg(feature = "text")]
    members::keep(&mut drafts);
    derive::derive(&mut drafts, &twins, &logic);
    shapes::build(&mut spec, &mut drafts, &twins, &mut diagnostics);
    for draft in drafts.iter_mut().filter(|draft| !draft.broken) {
        paths::assign(&spec, draft);
        diagnostics.extend(plan::plan(&spec, draft));
        diagnostics.extend(cycles::among_computed_fields(draft));
    }
    let is_sound = |diagnostics: &[Diagnostic]| !diagnostics.iter().any(Diagnostic::is_error);
    if is_sound(&diagnostics) {
        assert!(drafts.iter().all(|draft| !draft.broken), "every mistake is reported");
        #[cfg(feature = "text")]
        members::name(&spec, &mut drafts);
        spec.records = drafts.into_iter().map(|draft| draft.record).collect();
        diagnostics.extend(finish::finish(&mut spec));
    }
    // Each instance of a generic record repeats its mistakes.
    let mut seen = HashSet::new();
    diagnostics
        .retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.code, diagnostic.message.clone())));
    diagnostics.sort_by_key(|diagnostic| diagnostic.span);
    (is_sound(&diagnostics).then_some(spec), diagnostics)
}
