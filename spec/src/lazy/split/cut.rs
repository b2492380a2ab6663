//! Splitting a record into a part and what is left.

use super::{Members, Part, slots, values};
use crate::ir::{
    ByteOrder, CellId, Expr, Extern, ExternId, Field, Length, LoopKind, Path, Position, Record, RecordId,
    Role, ShapeId, Spec, Statement, StatementId, StatementKind, Type, Wire,
};

/// A split that is known to work. Both records have all the statements and cells, with the other's blanked.
pub struct Cut {
    id: RecordId,
    statement: StatementId,
    outer: Record,
    part: Record,
    content: Content,
    /// The shape that the statement fills, and which of its slots, in order.
    home: ShapeId,
    moved: Vec<usize>,
    /// What the paths in the part no longer start with.
    prefix: String,
}

#[derive(Clone, Copy)]
enum Content {
    Placed,
    /// The passes of a loop, with the shape of an item.
    Passes(ShapeId),
    Elements,
}

impl Cut {
    pub fn plan(spec: &Spec, id: RecordId, at: StatementId, members: &Members) -> Option<Self> {
        let (record, statement) = (&spec[id], &spec[id][at]);
        let (content, place, prefix) = kind_of(statement)?;
        let (mut outer, mut part) = (record.clone(), record.clone());
        let mut is_inner = vec![false; record.statements.len()];
        record.nested_in(&vec![at])[1..].iter().for_each(|id| is_inner[id.0] = true);
        for (index, &is_inner) in is_inner.iter().enumerate() {
            let other = &mut if is_inner { &mut outer } else { &mut part }.statements[index];
            (other.kind, other.before, other.after) = (nothing(), Vec::new(), Vec::new());
        }
        (part.before, part.after, part.exports, part.recursive) = (Vec::new(), Vec::new(), Vec::new(), false);
        match statement.kind.clone() {
            StatementKind::At(placed) => part.body = placed.body,
            StatementKind::Loop(repeat) => {
                (part.before, part.body, part.after) = (repeat.each_before, repeat.body, repeat.each_after);
            }
            StatementKind::Field(field) => {
                let Wire::Array { element, .. } = field.wire else { return None };
                part.body = vec![at];
                part[at].kind =
                    StatementKind::Field(Field { wire: *element, role: Role::Stored(0), ..field });
            }
            _ => return None,
        }
        shorten_paths(&mut part, &prefix);

        let homes = spec.current_shapes(record);
        let (home, in_part) = (homes[at.0], |index: usize| is_inner[index] || index == at.0);
        let (moved, others) = slots::filled(record, &homes, home, in_part);
        let mut retyped = moved.iter().map(|&slot| (home, slot)).chain(slots::lists_around(spec, home));
        let is_named =
            retyped.any(|(shape, slot)| members.contains(&(shape, spec[shape].slots[slot].name.clone())));
        if moved.is_empty() || is_named || moved.iter().any(|slot| others.contains(slot)) {
            return None;
        }

        outer[at].kind = nothing();
        let repeats = !matches!(content, Content::Placed) || !statement.path.loops.is_empty();
        let mut arguments = values::capture(&mut part, &mut outer, repeats)?;
        arguments.extend(place);
        // The handle's type and slot are known when the cut is applied.
        outer[at].kind = StatementKind::Field(Field {
            name: spec[home].slots[moved[0]].name.clone(),
            text: String::new(),
            value_text: None,
            initial: None,
            is_seeded: false,
            wire: Wire::Extern(ExternId(spec.externs.len()), arguments, ByteOrder::LITTLE),
            role: Role::Stored(moved[0]),
            cell: CellId(outer.cells.len()),
            shown: None,
            imports: Vec::new(),
            uses: Vec::new(),
            derived_by: Vec::new(),
        });
        let ty = Type::Extern(ExternId(spec.externs.len()));
        outer.add_cell("part".into(), ty);
        values::forget(&mut outer, values::assigned(&mut part))?;
        values::drop_split_settling(&mut outer);
        values::drop_split_settling(&mut part);
        Some(Self { id, statement: at, outer, part, content, home, moved, prefix: prefix.pattern })
    }

    /// It must follow its `plan` with nothing in between.
    pub fn apply(self, spec: &mut Spec, parts: &mut Vec<Part>) {
        let Self { id, statement, outer, mut part, content, home, moved, prefix } = self;
        let (handle, record, first) = (ExternId(spec.externs.len()), RecordId(spec.records.len()), moved[0]);
        let (slot, is_list) = (spec[home].slots[first].clone(), !matches!(content, Content::Placed));
        part.name = format!("{}_{}", outer.name, slot.name);
        (part.doc, part.span) = (outer[statement].doc.clone(), outer[statement].span);
        spec.externs.push(Extern {
            name: part.name.clone(),
            doc: String::new(),
            span: part.span,
            borrows: is_list,
        });
        part.shape = match content {
            Content::Passes(item) => item,
            Content::Elements => slots::of_elements(spec, record, slot),
            Content::Placed => slots::move_out(spec, (record, &mut part), home, &moved),
        };
        spec[id] = outer;
        slots::replace(spec, id, home, &moved, Type::Extern(handle));
        slots::tighten(spec, &spec[id].clone());
        slots::tighten(spec, &part);
        // The handles that move into this part leave their outer passes behind.
        for inner in parts.iter_mut().filter(|inner| holds_handle(&part, inner.handle)) {
            inner.path = after(&inner.path, &prefix).unwrap_or(&inner.path).into();
        }
        spec.records.push(part);
        let list = prefix.strip_suffix("[]").filter(|_| matches!(content, Content::Passes(_)));
        parts.push(Part { handle, record, is_list, path: list.unwrap_or(&prefix).into() });
    }
}

/// What a statement's part holds, the offset and any length of an `at`, and the path that is around the part.
fn kind_of(statement: &Statement) -> Option<(Content, Vec<Expr>, Path)> {
    let path = &statement.path;
    Some(match &statement.kind {
        StatementKind::At(placed) if placed.inside.is_none() => {
            let Position::Offset(offset) = &placed.position else { return None };
            let passes = path.pattern.rfind("[]").map_or("", |end| &path.pattern[..end + "[]".len()]);
            let place = [offset.value.clone()].into_iter().chain(placed.length.clone()).collect();
            (Content::Placed, place, Path { pattern: passes.into(), loops: path.loops.clone() })
        }
        StatementKind::Loop(repeat) if matches!(repeat.kind, LoopKind::ToEnd) => {
            (Content::Passes(repeat.list?.item), Vec::new(), repeat.iteration_path.clone())
        }
        StatementKind::Field(Field {
            wire: Wire::Array { length: Length::ToEnd, .. },
            role,
            imports,
            ..
        }) if matches!(role, Role::Stored(_)) && imports.is_empty() => {
            (Content::Elements, Vec::new(), path.clone())
        }
        _ => return None,
    })
}

/// A statement that does nothing.
pub fn nothing() -> StatementKind {
    StatementKind::Scope(Vec::new(), Vec::new())
}

fn holds_handle(record: &Record, handle: ExternId) -> bool {
    record.statements.iter().any(|statement| {
        matches!(&statement.kind, StatementKind::Field(Field { wire: Wire::Extern(id, ..), .. }) if *id == handle)
    })
}

/// The rest of a path that starts with `prefix`.
fn after<'p>(pattern: &'p str, prefix: &str) -> Option<&'p str> {
    Some(pattern.strip_prefix(prefix)?.trim_start_matches('.'))
}

fn shorten_paths(part: &mut Record, prefix: &Path) {
    let shorten = |path: &mut Path| {
        if let Some(rest) = after(&path.pattern, &prefix.pattern) {
            let loops = path.loops.get(prefix.loops.len()..).unwrap_or_default().to_vec();
            *path = Path { pattern: rest.into(), loops };
        }
    };
    for statement in &mut part.statements {
        shorten(&mut statement.path);
        match &mut statement.kind {
            StatementKind::Loop(repeat) => shorten(&mut repeat.iteration_path),
            StatementKind::Field(Field { role: Role::Deferred { blame, .. }, .. }) => shorten(blame),
            _ => {}
        }
    }
}
