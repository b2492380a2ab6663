//! Most records are untouched by an edit. Their programs are the same step for step, which needs no logic.

use sniff_spec::ir::RecordId;

use super::program::{Event, Kind, Program, Step};
use crate::pairing::Pairing;

pub fn is_identical(pairing: &Pairing<'_>, records: [RecordId; 2], [old, new]: [&Program; 2]) -> bool {
    let same_input = |(_, inputs): (&str, [Option<usize>; 2])| match inputs {
        [Some(a), Some(b)] => old.inputs[a] == new.inputs[b],
        _ => false,
    };
    let [old_marks, new_marks] = [old, new].map(|own| own.marks.iter().map(|(path, mark)| (path, mark.var)));
    old.variables == new.variables
        && old_marks.eq(new_marks)
        && pairing.inputs(records).into_iter().all(same_input)
        && same_block(pairing, &old.body, &new.body)
}

fn same_block(pairing: &Pairing<'_>, old: &[Step], new: &[Step]) -> bool {
    let same_step = |steps: (&Step, &Step)| match steps {
        (Step::Set(a, x), Step::Set(b, y)) => (a, x) == (b, y),
        (Step::Unknown(a), Step::Unknown(b)) | (Step::Jump(a), Step::Jump(b)) => a == b,
        (Step::Require(x, _), Step::Require(y, _)) => x == y,
        (Step::Branch { test: x, target: a, .. }, Step::Branch { test: y, target: b, .. }) => {
            (a, x) == (b, y)
        }
        (Step::Define(f, v, a, x), Step::Define(g, w, b, y)) => (f, v, a, x) == (g, w, b, y),
        (Step::Event(a), Step::Event(b)) => same_event(pairing, a, b),
        _ => false,
    };
    old.len() == new.len() && old.iter().zip(new).all(same_step)
}

fn same_event(pairing: &Pairing<'_>, a: &Event, b: &Event) -> bool {
    (&a.kind, &a.operands, a.target, &a.path, a.progress)
        == (&b.kind, &b.operands, b.target, &b.path, b.progress)
        && a.kind != Kind::Unpaired
        && a.names.zip(b.names).is_none_or(|(old, new)| pairing.renumbered(old, new).is_empty())
        && same_block(pairing, &a.body, &b.body)
}
