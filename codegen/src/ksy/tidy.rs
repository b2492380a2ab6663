//! Drops what nothing needs, and undoes the types and instances that only pass one value on.

use std::collections::HashSet;

use super::code::Part;
use super::model::{AttrId, ClassId, Model, Place, Rank};

/// What live code refers to from afar, which must therefore stay where it is.
#[derive(Default)]
struct Pinned {
    attrs: HashSet<AttrId>,
    streams: HashSet<ClassId>,
}

pub fn tidy(model: &mut Model) {
    let pinned = mark_live(model);
    for class in (0..model.classes.len()).rev().map(ClassId) {
        if model[class].live {
            model.live_attrs(class).collect::<Vec<_>>().into_iter().for_each(|id| dissolve(model, id));
            inline(model, class, &pinned);
        }
    }
}

fn mark_live(model: &mut Model) -> Pinned {
    let mut pinned = Pinned::default();
    let mut texts = HashSet::new();
    let mut seen = vec![false; model.attrs.len()];
    let records = (0..model.classes.len()).map(ClassId).filter(|&class| model[class].live);
    let mut pending: Vec<_> = records.flat_map(|class| model.live_attrs(class)).collect();
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut seen[id.0], true) {
            continue;
        }
        for part in model[id].codes().flat_map(|code| code.parts.clone()).collect::<Vec<_>>() {
            match part {
                Part::Attr(other) | Part::Member(other) => {
                    pinned.attrs.extend((model[other].class != model[id].class).then_some(other));
                    pending.push(other);
                }
                Part::Call(class) if !model[class].live => {
                    model[class].live = true;
                    pending.extend(model.live_attrs(class));
                }
                Part::Io(class) => _ = pinned.streams.insert(class),
                Part::Text(text) => _ = texts.insert(text),
                _ => {}
            }
        }
    }
    model.attrs.iter_mut().zip(seen).for_each(|(attr, seen)| attr.live = seen);
    model.helpers.retain(|helper| texts.contains(&helper.used_by().name()));
    pinned
}

/// If the instance of a slot just repeats another attribute, gives that one its name.
fn dissolve(model: &mut Model, id: AttrId) {
    let Some(code) = model[id].get("value").filter(|_| model[id].rank == Rank::Stored) else { return };
    let is_gone = |part: &&Part| matches!(part, Part::Member(member) if model[model[*member].class].inlined);
    let [Part::Attr(other)] = code.parts.iter().filter(|part| !is_gone(part)).collect::<Vec<_>>()[..] else {
        return;
    };
    let other = model.resolve(*other);
    if model[other].class == model[id].class && model[other].rank != Rank::Stored {
        let (name, doc) = (model[id].name.clone(), model[id].doc.clone());
        (model[other].name, model[other].rank, model[id].merged) = (name, Rank::Stored, Some(other));
        model[other].add_doc(&doc);
    }
}

/// If a block has one attribute, lets the one that holds the block read that in its place.
fn inline(model: &mut Model, class: ClassId, pinned: &Pinned) {
    let Some(holder) = model[class].holder.filter(|_| !pinned.streams.contains(&class)) else { return };
    let is_passed_through =
        |id: &AttrId| matches!(model[*id].place, Place::Param(_)) && !pinned.attrs.contains(id);
    let [only] = model.live_attrs(class).filter(|id| !is_passed_through(id)).collect::<Vec<_>>()[..] else {
        return;
    };
    let (inner, has) = (model[only].clone(), |id: AttrId, key| model[id].get(key).is_some());
    let is_sized = |id| has(id, "size") || has(id, "size-eos");
    // Kaitai gives a substream to bytes, text and user types, and to each item of a list rather than to all.
    let names_a_class = |code: &super::code::Code| matches!(code.parts[0], Part::Class(_) | Part::Call(_));
    let is_object =
        !is_sized(only) && (has(only, "switch-on") || inner.get("type").is_some_and(names_a_class));
    let is_plain_bytes = inner.keys.len() == 1;
    let fits = match () {
        () if has(holder, "repeat") => !has(only, "repeat"),
        () if has(holder, "process") => {
            !has(only, "repeat") && (is_object || has(only, "size-eos") && is_plain_bytes)
        }
        () if is_sized(holder) => !has(only, "repeat") && (is_object || has(only, "size-eos")),
        () => inner.rank != Rank::Added || has(only, "type"),
    };
    let uses_stream =
        inner.codes().flat_map(|code| &code.parts).any(|part| *part == Part::Text("_io.pos".into()));
    if !fits || uses_stream || inner.place != Place::Seq || !inner.guard.is(true) {
        return;
    }
    let keeps_size = is_sized(holder);
    model[holder].remove("type");
    model[holder].keys.extend(inner.keys.into_iter().filter(|(key, _)| !keeps_size || *key != "size-eos"));
    model[holder].cases = inner.cases;
    model[holder].add_doc(&inner.doc);
    if model[holder].get("repeat").is_none() || model[only].get("repeat").is_some() {
        (model[holder].name, model[holder].rank) = (inner.name, inner.rank.max(Rank::Named));
    }
    (model[only].merged, model[class].inlined) = (Some(holder), true);
}
