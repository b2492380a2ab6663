//! The path that an error in each statement gets.

use super::draft::Draft;
use crate::ir::{Block, Form, Path, ShapeId, Spec, StatementId, StatementKind};

pub fn assign(spec: &Spec, draft: &mut Draft) {
    block(spec, draft, &draft.record.body.clone(), &Path::default());
}

/// The path of a slot, given that of its shape.
pub fn of_slot(spec: &Spec, shape: ShapeId, slot: usize, base: &Path) -> Path {
    if spec[shape].form == Form::Value { base.clone() } else { base.field(&spec[shape].slots[slot].name) }
}

/// As much of a path as is known where only these loops are open.
pub fn inside(path: &Path, open: &[StatementId]) -> Path {
    let known = path.loops.iter().take_while(|id| open.contains(id)).count();
    let end = path.pattern.match_indices("[]").nth(known).map_or(path.pattern.len(), |(at, _)| at);
    Path { pattern: path.pattern[..end].to_owned(), loops: path.loops[..known].to_vec() }
}

/// Returns the path of the first stored field.
fn block(spec: &Spec, draft: &mut Draft, statements: &Block, base: &Path) -> Option<Path> {
    statements.iter().map(|&id| statement(spec, draft, id, base)).reduce(Option::or).flatten()
}

fn statement(spec: &Spec, draft: &mut Draft, id: StatementId, base: &Path) -> Option<Path> {
    let site = &mut draft.sites[id.0];
    site.base = base.clone();
    let own = site.slot.map(|slot| of_slot(spec, site.shape, slot, base));
    let blocks: Vec<_> = draft.record[id].kind.blocks().into_iter().cloned().collect();
    let (mut path, mut bases) =
        (own.clone().unwrap_or_else(|| base.clone()), vec![base.clone(); blocks.len()]);
    match &mut draft.record[id].kind {
        StatementKind::Field(field) if own.is_none() && !field.name.is_empty() && !field.is_hidden() => {
            path = base.field(&field.name)
        }
        StatementKind::Loop(repeat) => {
            repeat.pass_path = if own.is_some() { path.pass(id) } else { base.clone() };
            bases = vec![repeat.pass_path.clone()];
        }
        StatementKind::Match(choice) => {
            bases = spec[choice.union].variants.iter().map(|variant| path.field(&variant.label)).collect()
        }
        _ => {}
    }
    let first = blocks
        .iter()
        .zip(&bases)
        .map(|(inner, base)| block(spec, draft, inner, base))
        .reduce(Option::or)
        .flatten();
    let is_region = matches!(
        draft.record[id].kind,
        StatementKind::Within(_) | StatementKind::At(_) | StatementKind::Shared(_) | StatementKind::Bits(_)
    );
    draft.record[id].path = first.clone().filter(|_| is_region).unwrap_or(path);
    own.or(first)
}
