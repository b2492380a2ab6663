//! Turning the names of a spec into those of Rust. These are promised to users, so the rules never change.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};
use sniff_spec::ir::{EnumId, Form, Origin, RecordId, ShapeId, Spec, UnionId};

use super::Declared;

const KEYWORDS: &[&str] = &[
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn", "else",
    "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop", "macro",
    "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return", "static", "struct", "trait",
    "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where", "while", "yield",
];

/// The identifier of a name that is legal, or only a keyword.
pub(super) fn ident(name: &str) -> Ident {
    match name {
        "crate" | "self" | "Self" | "super" | "_" => Ident::new(&format!("{name}_"), Span::call_site()),
        _ if KEYWORDS.contains(&name) => Ident::new_raw(name, Span::call_site()),
        _ => Ident::new(name, Span::call_site()),
    }
}

fn legal(name: &str, fallback: &str) -> String {
    let name: String = name.chars().filter(|&c| unicode_ident::is_xid_continue(c)).collect();
    match name.chars().next() {
        None => fallback.into(),
        Some(first) if unicode_ident::is_xid_start(first) => name,
        Some(_) => format!("_{name}"),
    }
}

pub(super) fn snake(name: &str) -> String {
    legal(&name.to_snake_case(), "unnamed")
}

pub(super) fn camel(name: &str) -> String {
    legal(&name.to_upper_camel_case(), "Unnamed")
}

/// What one item of a list is called: `entries` gives `entry`, and `data` gives `data_item`.
pub(super) fn singular(list: &str) -> String {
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

/// Hands out names that differ, by numbering the later ones from 2.
#[derive(Clone, Default)]
pub(super) struct Namer {
    /// Each name in use, with the last number that was tried after it.
    taken: HashMap<String, usize>,
    /// What each claim changed, for `release`: its base with the number it had, and its name.
    log: Vec<(String, usize, String)>,
}

impl Namer {
    pub(super) fn claim(&mut self, base: String, separator: &str) -> String {
        let before = self.taken.get(&base).copied().unwrap_or(0);
        let numbered =
            (before + 1..).map(|n| (n, if n == 1 { base.clone() } else { format!("{base}{separator}{n}") }));
        let mut free = numbered.filter(|(_, name)| !self.taken.contains_key(name));
        let (number, name) = free.next().unwrap_or_default();
        self.taken.insert(name.clone(), 1);
        self.taken.insert(base.clone(), number);
        self.log.push((base, before, name.clone()));
        name
    }

    pub(super) fn mark(&self) -> usize {
        self.log.len()
    }

    /// Frees the names that were claimed since `mark`.
    pub(super) fn release(&mut self, mark: usize) {
        for (base, before, name) in self.log.drain(mark..).rev() {
            self.taken.insert(base, before);
            self.taken.remove(&name);
        }
    }
}

fn distinct<'n>(
    names: impl Iterator<Item = &'n str>,
    case: fn(&str) -> String,
    separator: &str,
) -> Vec<Ident> {
    let mut namer = Namer::default();
    names.map(|name| ident(&namer.claim(case(name), separator))).collect()
}

pub(super) fn records_in_text_order(spec: &Spec) -> Vec<RecordId> {
    let mut records: Vec<_> = (0..spec.records.len()).map(RecordId).collect();
    records.sort_unstable_by_key(|&id| (Some(id) != spec.root, spec[id].span, id));
    records
}

/// The structs and `match` enums in the order of the text, each record before what is nested in it.
pub(super) fn declared_types(spec: &Spec) -> Vec<Declared> {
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

/// The Rust names of all that a spec declares.
pub struct Names {
    pub(super) module: String,
    /// Twins have the name of the one that declares them.
    types: HashMap<Declared, String>,
    enums: Vec<String>,
    contexts: HashMap<RecordId, String>,
    parameters: Vec<Vec<Ident>>,
    taken: HashSet<String>,
    slots: Vec<Vec<Ident>>,
    variants: Vec<Vec<Ident>>,
    /// Each enum's members, then its variant for any other number.
    members: Vec<Vec<Ident>>,
    inputs: Vec<Vec<Ident>>,
    /// What follows `read_` and `write_` in each record's functions.
    functions: Vec<String>,
    function_set: HashSet<String>,
}

impl Names {
    /// Names everything. Where two names would be one in Rust, the later gets a number.
    pub fn new(spec: &Spec) -> Self {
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
        let mut function_namer = Namer::default();
        let functions: Vec<_> =
            spec.records.iter().map(|record| function_namer.claim(snake(&record.full_name()), "_")).collect();
        Self {
            module: format!("{}_generated", snake(&spec.name)),
            types,
            enums,
            contexts,
            parameters,
            taken,
            slots: (spec.shapes.iter())
                .map(|shape| distinct(shape.slots.iter().map(|slot| &*slot.name), snake, "_"))
                .collect(),
            variants: (spec.unions.iter())
                .map(|union| distinct(union.variants.iter().map(|variant| &*variant.label), camel, ""))
                .collect(),
            members: (spec.enums.iter())
                .map(|listed| {
                    distinct(listed.members.iter().map(|m| &*m.name).chain(["Unlisted"]), camel, "")
                })
                .collect(),
            inputs: (spec.records.iter())
                .map(|record| distinct(record.inputs.iter().map(|input| &*input.name), snake, "_"))
                .collect(),
            function_set: functions.iter().cloned().collect(),
            functions,
        }
    }

    /// The struct of a shape in [`Form::Struct`].
    pub fn shape(&self, id: ShapeId) -> Ident {
        self.declared(Declared::Struct(id))
    }

    /// The enum of a `match`. A `Ref` has none.
    pub fn union(&self, id: UnionId) -> Ident {
        self.declared(Declared::Union(id))
    }

    /// The enum of an `enum`.
    pub fn enumeration(&self, id: EnumId) -> Ident {
        ident(&self.enums[id.0])
    }

    /// The field of a slot.
    pub fn slot(&self, shape: ShapeId, slot: usize) -> &Ident {
        &self.slots[shape.0][slot]
    }

    /// The variant of an arm.
    pub fn variant(&self, union: UnionId, variant: usize) -> &Ident {
        &self.variants[union.0][variant]
    }

    /// The variant of an enum's member. After the last member comes the one for any other number.
    pub fn member(&self, id: EnumId, member: usize) -> &Ident {
        &self.members[id.0][member]
    }

    /// The struct that holds a record's inputs, if it has any.
    pub fn context(&self, id: RecordId) -> Option<Ident> {
        self.contexts.get(&id).map(|name| ident(name))
    }

    /// The field of that struct for an input.
    pub fn input(&self, id: RecordId, input: usize) -> &Ident {
        &self.inputs[id.0][input]
    }

    pub(super) fn declared(&self, declared: Declared) -> Ident {
        ident(&self.types[&declared])
    }

    /// A record inside a template may get a parameter of the template's, whose place it does not have itself.
    pub(super) fn parameter(&self, id: RecordId, index: usize) -> Ident {
        self.parameters[id.0].get(index).cloned().unwrap_or_else(|| ident(&format!("T_{index}")))
    }

    pub(super) fn function(&self, verb: &str, id: RecordId) -> Ident {
        ident(&format!("{verb}_{}", self.functions[id.0]))
    }

    pub(super) fn is_function(&self, name: &str) -> bool {
        let record = name.strip_prefix("read_").or(name.strip_prefix("write_"));
        record.is_some_and(|record| self.function_set.contains(record))
    }

    pub(super) fn is_type(&self, name: &str) -> bool {
        self.taken.contains(name)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_named_after_their_list() {
        let lists = ["frames", "numEntries", "boxes", "classes", "status", "data", "s"];
        let items = ["frame", "num_entry", "box", "class", "status_item", "data_item", "s_item"];
        assert_eq!(lists.map(singular), items);
    }

    #[test]
    fn clashes_are_numbered_and_released() {
        let mut namer = Namer::default();
        let mut claim = |name: &str| namer.claim(name.into(), "_");
        assert_eq!(["a", "a_2", "a", "a_2"].map(&mut claim), ["a", "a_2", "a_3", "a_2_2"]);
        namer.release(1);
        assert_eq!(namer.claim("a".into(), "_"), "a_2");
    }

    #[test]
    fn any_text_gives_an_identifier() {
        let names = ["type", "self", "3ds", "_", "a²"].map(|name| ident(&snake(name)).to_string());
        assert_eq!(names, ["r#type", "self_", "_3ds", "unnamed", "a"]);
    }
}
