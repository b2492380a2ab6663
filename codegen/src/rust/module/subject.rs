//! Finding the subject of a `match` in a value. JSON with no labels may fit several arms, and the subject tells which.

use std::collections::{BTreeMap, HashMap};

use sniff_spec::ir::{CellId, Expr, Field, Match, Record, ShapeId, Spec, StatementKind, Type, UnionId, Wire};

/// How many members and `let`s are followed. It bounds the stack, and ends a record that imports from itself.
const MOST_STEPS: usize = 32;

/// The slots that lead from a shape to a value, through the records in it.
pub(super) type Route = Vec<(ShapeId, usize)>;

/// For each slot of a shape that a `match` fills: the `match`, if the shape holds its subject, and the route to that.
pub(super) fn subjects(spec: &Spec, id: ShapeId) -> BTreeMap<usize, (&Match, Route)> {
    let slots = &spec[id].slots;
    if !spec.keeps_derived || !slots.iter().any(|slot| matches!(slot.ty, Type::Union(_))) {
        return BTreeMap::new();
    }
    let setters = Setters::of(spec, id);
    let choices = statements(spec, id).filter_map(|kind| match kind {
        StatementKind::Match(choice) if !choice.is_try() && !spec[choice.union].is_ref => Some(choice),
        _ => None,
    });
    let choices = choices.filter(|choice| is_own(spec, (id, choice.slot)));
    let found = choices
        .filter_map(|choice| Some((choice.slot, (choice, setters.route(&choice.subject, MOST_STEPS)?))));
    found.filter(|(_, (_, route))| route.iter().all(|&step| is_own(spec, step))).collect()
}

/// Whether the writer takes the tag from this union's arm, so that it could not tell a wrong arm from an edit.
pub(super) fn sets_tag(record: &Record, id: UnionId) -> bool {
    record.statements.iter().any(|statement| {
        matches!(&statement.kind, StatementKind::Match(choice) if choice.union == id && choice.tag.is_some())
    })
}

/// Whether a slot's type is the spec's, and not one that the user gives.
fn is_own(spec: &Spec, (shape, slot): (ShapeId, usize)) -> bool {
    !matches!(spec[shape].slots[slot].declared, Type::Extern(_) | Type::Param(_) | Type::Applied(..))
}

fn statements(spec: &Spec, id: ShapeId) -> impl Iterator<Item = &StatementKind> {
    let record = &spec[spec[id].record];
    let all = record.statements.iter().zip(spec.current_shapes(record));
    all.filter(move |&(_, current)| current == id).map(|(statement, _)| &statement.kind)
}

/// What sets each cell in one shape.
struct Setters<'s> {
    spec: &'s Spec,
    shape: ShapeId,
    by_cell: HashMap<CellId, &'s StatementKind>,
}

impl<'s> Setters<'s> {
    fn of(spec: &'s Spec, shape: ShapeId) -> Self {
        let mut by_cell = HashMap::new();
        for kind in statements(spec, shape) {
            match kind {
                StatementKind::Field(field) => {
                    let cells = field.imports.iter().map(|import| import.cell).chain([field.cell]);
                    by_cell.extend(cells.map(|cell| (cell, kind)));
                }
                StatementKind::Let { cell, .. } => drop(by_cell.insert(*cell, kind)),
                _ => {}
            }
        }
        Self { spec, shape, by_cell }
    }

    fn route(&self, expr: &Expr, steps: usize) -> Option<Route> {
        let steps = steps.checked_sub(1)?;
        match expr {
            Expr::Member { base, shape, name, .. } => {
                Some([self.route(base, steps)?, vec![(*shape, self.spec.member(*shape, name).0)]].concat())
            }
            Expr::Cell(cell) => match self.by_cell.get(cell)? {
                StatementKind::Field(field) => self.field(field, *cell, steps),
                StatementKind::Let { value, .. } => self.route(value, steps),
                _ => None,
            },
            _ => None,
        }
    }

    /// The route to a field, or to what it exports as `cell`.
    fn field(&self, field: &Field, cell: CellId, steps: usize) -> Option<Route> {
        let mut route = vec![(self.shape, field.role.slot().or(field.shown)?)];
        if let Some(import) = field.imports.iter().find(|import| import.cell == cell) {
            let Wire::Record(inner, _) = &field.wire else { return None };
            let inner = &self.spec[*inner];
            let exported = Expr::Cell(*inner.exports.get(import.export)?);
            route.extend(Self::of(self.spec, inner.shape).route(&exported, steps)?);
        }
        Some(route)
    }
}
