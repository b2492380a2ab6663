//! The names of the types that a module declares, and their order.

use std::collections::{HashMap, HashSet};

use heck::ToUpperCamelCase;
use sniff_spec::ir::{Form, Origin, RecordId, ShapeId, Spec, UnionId};

use super::{Namer, TypeNames, camel, ident, legal, snake};
use crate::rust::Declared;

pub(in crate::rust) fn records_in_text_order(spec: &Spec) -> Vec<RecordId> {
    let mut records: Vec<_> = (0..spec.records.len()).map(RecordId).collect();
    records.sort_unstable_by_key(|&id| (Some(id) != spec.root, spec[id].span, id));
    records
}

/// The structs and `match` enums in the order of the text, each record before what is nested in it.
pub(in crate::rust) fn declared_types(spec: &Spec) -> Vec<Declared> {
    let shapes = (0..spec.shapes.len()).map(ShapeId);
    let structs = shapes.filter(|&id| spec[id].form == Form::Struct && spec[id].declared_by == id);
    let unions =
        (0..spec.unions.len()).map(UnionId).filter(|&id| !spec[id].is_ref && spec[id].declared_by == id);
    let mut all: Vec<_> = structs.map(Declared::Struct).chain(unions.map(Declared::Union)).collect();
    all.sort_by_cached_key(|&declared| {
        let record = declared.record(spec);
        (Some(record) != spec.root, spec[record].span, record, place_in_record(spec, declared))
    });
    all
}

/// The slots and variants that lead from a record to a type in it.
fn place_in_record(spec: &Spec, declared: Declared) -> Vec<usize> {
    let (outer, index) = match declared {
        Declared::Union(id) => (Declared::Struct(spec[id].home.0), spec[id].home.1),
        Declared::Struct(id) => match spec[id].origin {
            Origin::Record => return Vec::new(),
            Origin::Item(shape, slot) => (Declared::Struct(shape), slot),
            Origin::Arm(union, variant) => (Declared::Union(union), variant),
        },
    };
    [place_in_record(spec, outer), vec![index]].concat()
}

impl TypeNames {
    pub(super) fn new(spec: &Spec) -> Self {
        let mut namer = Namer::default();
        let declared = declared_types(spec);
        let mut types = HashMap::new();
        for &each in &declared {
            if matches!(each, Declared::Struct(id) if spec[id].origin == Origin::Record) {
                types.insert(each, namer.claim(camel(&spec[each.record(spec)].name), ""));
            }
        }
        let enums = spec.enums.iter().map(|declaration| namer.claim(camel(&declaration.name), "")).collect();
        for &each in &declared {
            if !types.contains_key(&each) {
                types.insert(each, namer.claim(nested_name(spec, &types, each), ""));
            }
        }
        let twins = (spec.shapes.iter().enumerate())
            .map(|(id, shape)| (Declared::Struct(ShapeId(id)), Declared::Struct(shape.declared_by)))
            .chain(
                spec.unions
                    .iter()
                    .enumerate()
                    .map(|(id, union)| (Declared::Union(UnionId(id)), Declared::Union(union.declared_by))),
            );
        let types: HashMap<_, _> =
            twins.filter_map(|(twin, first)| Some((twin, types.get(&first)?.clone()))).collect();
        let contexts = (records_in_text_order(spec).into_iter())
            .filter(|&id| !spec[id].inputs.is_empty() && spec[spec[id].shape].form == Form::Struct)
            .map(|id| (id, namer.claim(format!("{}Context", types[&Declared::Struct(spec[id].shape)]), "")))
            .collect();
        let mut taken: HashSet<_> = namer.taken.keys().cloned().collect();
        let parameters = spec.records.iter().map(|record| {
            let mark = namer.mark();
            let names: Vec<_> =
                record.generics.iter().map(|generic| namer.claim(camel(&generic.name), "")).collect();
            namer.release(mark);
            taken.extend(names.iter().cloned());
            names.iter().map(|name| ident(name)).collect()
        });
        let parameters = parameters.collect();
        Self { declared: types, enums, contexts, parameters, taken }
    }
}

/// The name of the nearest type around it, and then its own word.
fn nested_name(spec: &Spec, types: &HashMap<Declared, String>, declared: Declared) -> String {
    let mut word = None;
    let mut current = declared;
    loop {
        let (outer, own) = match current {
            Declared::Union(id) => {
                let (shape, slot) = spec[id].home;
                (Declared::Struct(shape), Some(spec[shape].slots[slot].name.clone()))
            }
            Declared::Struct(id) => match spec[id].origin {
                Origin::Record => return camel(&spec[spec[id].record].name),
                Origin::Item(shape, slot) => {
                    (Declared::Struct(shape), Some(singular(&spec[shape].slots[slot].name)))
                }
                Origin::Arm(union, _) if spec[union].is_ref => (Declared::Union(union), None),
                Origin::Arm(union, arm) => {
                    (Declared::Union(union), Some(spec[union].variants[arm].label.clone()))
                }
            },
        };
        word = word.or(own);
        if let Some(prefix) = types.get(&outer) {
            return legal(&format!("{prefix}{}", word.unwrap_or_default().to_upper_camel_case()), "");
        }
        current = outer;
    }
}

/// What one item of a list is called: `entries` gives `entry`, and `data` gives `data_item`.
fn singular(list: &str) -> String {
    let list = snake(list);
    let ends =
        |endings: &[&str]| endings.iter().any(|ending| list.len() > ending.len() && list.ends_with(ending));
    let without = |count: usize| &list[..list.len() - count];
    if ends(&["ies"]) {
        format!("{}y", without(3))
    } else if ends(&["sses", "xes", "ches", "shes"]) {
        without(2).into()
    } else if ends(&["s"]) && !ends(&["ss", "us", "is", "_s"]) {
        without(1).into()
    } else {
        format!("{list}_item")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_named_after_their_list() {
        let lists = ["frames", "numEntries", "boxes", "classes", "status", "data", "s"];
        let items = ["frame", "num_entry", "box", "class", "status_item", "data_item", "s_item"];
        assert_eq!(lists.map(singular), items);
    }
}
