//! The path that an error in each statement gets.

use super::body::{Body, Construct, Given};
use super::shapes::{Shapes, Slots};
use crate::ir::{Block, Form, Path, Shape, StatementId, StatementKind};

/// For each statement of a record.
pub struct Paths {
    pub own: Vec<Path>,
    /// That of the current shape.
    pub base: Vec<Path>,
    /// That of an iteration, for a loop.
    pub iteration: Vec<Path>,
}

pub fn paths(body: &Body, shapes: &Shapes, slots: &Slots) -> Paths {
    let empty = vec![Path::default(); body.statements.len()];
    let mut walk = Walk {
        body,
        shapes,
        slots,
        paths: Paths { own: empty.clone(), base: empty.clone(), iteration: empty },
    };
    walk.block(&body.record.body, &Path::default());
    walk.paths
}

/// The path of a slot, given that of its shape.
pub fn of_slot(shape: &Shape, slot: usize, base: &Path) -> Path {
    if shape.form == Form::Value { base.clone() } else { base.field(&shape.slots[slot].name) }
}

/// As much of a path as is known where only these loops are open.
pub fn inside(path: &Path, open: &[StatementId]) -> Path {
    let known = path.loops.iter().take_while(|id| open.contains(id)).count();
    let end = path.pattern.match_indices("[]").nth(known).map_or(path.pattern.len(), |(at, _)| at);
    Path { pattern: path.pattern[..end].to_owned(), loops: path.loops[..known].to_vec() }
}

struct Walk<'w> {
    body: &'w Body,
    shapes: &'w Shapes,
    slots: &'w Slots,
    paths: Paths,
}

impl Walk<'_> {
    /// Returns the path of the first stored field.
    fn block(&mut self, statements: &Block, base: &Path) -> Option<Path> {
        statements.iter().map(|&id| self.statement(id, base)).reduce(Option::or).flatten()
    }

    fn statement(&mut self, id: StatementId, base: &Path) -> Option<Path> {
        let (kind, shape) = (&self.body[id].kind, &self.shapes[self.slots.shape[id.0]]);
        let own = self.slots.filled.get(&id).map(|&slot| of_slot(shape, slot, base));
        let (mut path, mut bases) =
            (own.as_ref().unwrap_or(base).clone(), vec![base.clone(); kind.blocks().len()]);
        match (kind, self.slots.unions.get(&id)) {
            (Construct::Field(field), _)
                if own.is_none() && !field.name.is_empty() && field.given != Given::Discarded =>
            {
                path = base.field(&field.name)
            }
            (Construct::Loop(_), _) => {
                bases[0] = if own.is_some() { path.iteration(id) } else { base.clone() };
                self.paths.iteration[id.0] = bases[0].clone();
            }
            (_, Some(&union)) => {
                bases = self.shapes[union].variants.iter().map(|variant| path.field(&variant.label)).collect()
            }
            _ => {}
        }
        let blocks = kind.blocks().into_iter().zip(&bases);
        let first = blocks.map(|(inner, base)| self.block(inner, base)).reduce(Option::or).flatten();
        let is_region = matches!(
            kind,
            Construct::Ready(
                StatementKind::Within(_)
                    | StatementKind::At(_)
                    | StatementKind::Shared(_)
                    | StatementKind::Bits(_)
            )
        );
        self.paths.own[id.0] = first.clone().filter(|_| is_region).unwrap_or(path);
        self.paths.base[id.0] = base.clone();
        own.or(first)
    }
}
