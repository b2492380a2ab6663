//! The lists whose items leave notes in the struct around them, for want of a layout of their own.
//!
//! Their sites come after all others, which so keep the numbers that the first release gave them.

use super::views::inside_views;
use crate::ir::{Form, ItemNotes, Part, RecordId, Role, ShapeId, SiteKind, Spec, StatementKind, Wire};

/// `holders` has the nearest struct around each statement of the record, and `noted` whether it has a site itself.
pub fn number(spec: &mut Spec, id: RecordId, holders: &[ShapeId], noted: &[bool]) {
    let record = &spec[id];
    let (mut inside, is_viewed) = (vec![false; holders.len()], inside_views(record));
    for (index, statement) in record.statements.iter().enumerate().rev() {
        let leaves_notes = |inner: usize| holders[inner] == holders[index] && (noted[inner] || inside[inner]);
        inside[index] = statement.children().any(leaves_notes);
    }
    // For each statement that needs a site: the list that it fills, by its items' shape.
    let mut lists = Vec::new();
    for (index, statement) in record.statements.iter().enumerate() {
        match &statement.kind {
            _ if is_viewed[index] => {}
            StatementKind::Loop(repeat)
                if repeat.list.is_none_or(|list| spec[list.item].form != Form::Struct) =>
            {
                lists.push((index, repeat.list.map(|list| (list.item, list.part))));
            }
            StatementKind::Field(field) if matches!(field.role, Role::Stored(_)) && noted[index] => {
                lists.push((index, None));
            }
            _ => {}
        }
    }
    let mut by_item = std::collections::HashMap::<ShapeId, Vec<usize>>::new();
    for &(index, list) in &lists {
        list.into_iter().for_each(|(item, _)| by_item.entry(item).or_default().push(index));
    }
    for (index, list) in lists {
        let (shape, alone) = (holders[index], vec![index]);
        let loops = list.map_or(&alone, |(item, _)| &by_item[&item]);
        let mut sites = std::mem::take(&mut spec[shape].sites);
        let mut next = || {
            sites.kinds.push(SiteKind::Other);
            ItemNotes { shape, site: sites.kinds.len() as u32, is_last: true }
        };
        if let StatementKind::Field(field) = &mut spec[id].statements[index].kind {
            arrays(&mut field.wire, &mut next);
        } else if list.is_none_or(|(_, part)| part == Part::Make) && loops.iter().any(|&each| inside[each]) {
            let notes = next();
            for each in loops {
                if let StatementKind::Loop(repeat) = &mut spec[id].statements[*each].kind {
                    repeat.items = Some(ItemNotes { is_last: Some(each) == loops.last(), ..notes });
                }
            }
        }
        spec[shape].sites = sites;
    }
}

/// Gives a site to each array whose elements leave notes.
fn arrays(wire: &mut Wire, next: &mut dyn FnMut() -> ItemNotes) {
    if let Wire::Array { element, items, .. } = wire
        && element.leaves_notes()
    {
        *items = Some(next());
        arrays(element, next);
    }
}
