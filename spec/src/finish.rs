//! The last passes, which fill in all that follows from the IR alone.
//!
//! A statement is numbered before those in it, so a forward scan sees a block's header first and a backward
//! scan sees its contents first.

mod cells;
mod entries;
mod facts;
mod followers;
mod guesses;
mod items;
mod lets;
mod marks;
mod notes;
mod places;
mod recursion;
mod shapes;
mod sizes;
mod tails;
mod views;
mod widths;

use crate::diagnostic::Diagnostic;
use crate::ir::Spec;

/// Finds the types of cells and all sizes, and the mistakes that show in those. The spec may have others.
pub fn examine(spec: &mut Spec) -> Vec<Diagnostic> {
    widths::widen_cells(spec);
    let holds = spec.held_records();
    places::find_places(spec, &holds);
    let diagnostics = sizes::measure(spec, &holds);
    [
        recursion::examine(spec, &holds),
        entries::examine(spec, &holds),
        diagnostics,
        marks::examine(spec, &holds),
        views::examine(spec, &holds),
        facts::examine(spec),
    ]
    .concat()
}

/// Completes a spec that has been examined and has no mistake. For `is_kaitai`, see [`File`](crate::ast::File::is_kaitai).
pub fn complete(spec: &mut Spec, is_kaitai: bool) {
    for record in &mut spec.records {
        widths::strip_needless_fits(record);
        cells::find_reads(record);
        guesses::steer_branches(record);
    }
    tails::mark(spec);
    notes::number(spec);
    if is_kaitai {
        views::mark_skipped(spec);
        followers::tie(spec);
        for record in &mut spec.records {
            cells::find_reads(record);
            guesses::steer_branches(record);
        }
    }

    spec.records.iter_mut().for_each(lets::find_reader_only);
    spec.rereads = spec.records.iter().any(views::can_fail) || spec.compares_output();
    shapes::complete(spec);
}

/// Works out again what reading needs, after statements have moved.
#[cfg(feature = "text")]
pub fn refresh(spec: &mut Spec) {
    spec.records.iter_mut().for_each(cells::find_reads);
    shapes::complete(spec);
}
