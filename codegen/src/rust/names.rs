//! Turning the names of a spec into those of Rust. These are promised to users, so the rules never change.

#[cfg(feature = "module")]
mod types;

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use proc_macro2::{Ident, Span};
use sniff_spec::ir::{EnumId, RecordId, ShapeId, Spec, UnionId};

#[cfg(feature = "module")]
pub(super) use types::{declared_types, records_in_text_order};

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

pub(super) fn legal(name: &str, fallback: &str) -> String {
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

/// The names in the module's namespace of types.
#[derive(Default)]
struct TypeNames {
    /// Twins have the name of the one that declares them.
    declared: HashMap<Declared, String>,
    enums: Vec<String>,
    contexts: HashMap<RecordId, String>,
    parameters: Vec<Vec<Ident>>,
    taken: HashSet<String>,
}

/// The Rust names of all that a spec declares.
pub struct Names {
    pub(super) module: String,
    types: TypeNames,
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
        let mut function_namer = Namer::default();
        let functions: Vec<_> =
            spec.records.iter().map(|record| function_namer.claim(snake(&record.full_name()), "_")).collect();
        Self {
            module: format!("{}_generated", snake(&spec.name)),
            #[cfg(feature = "module")]
            types: TypeNames::new(spec),
            // A derive without a spec spells only its user's types.
            #[cfg(not(feature = "module"))]
            types: TypeNames::default(),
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

    /// The struct of a shape in [`Form::Struct`](sniff_spec::ir::Form::Struct).
    pub fn shape(&self, id: ShapeId) -> Ident {
        self.declared(Declared::Struct(id))
    }

    /// The enum of a `match`. A `Ref` has none.
    pub fn union(&self, id: UnionId) -> Ident {
        self.declared(Declared::Union(id))
    }

    /// The enum of an `enum`.
    pub fn enumeration(&self, id: EnumId) -> Ident {
        ident(&self.types.enums[id.0])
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
        self.types.contexts.get(&id).map(|name| ident(name))
    }

    /// The field of that struct for an input.
    pub fn input(&self, id: RecordId, input: usize) -> &Ident {
        &self.inputs[id.0][input]
    }

    pub(super) fn declared(&self, declared: Declared) -> Ident {
        ident(&self.types.declared[&declared])
    }

    /// A record inside a template may get a parameter of the template's, whose place it does not have itself.
    pub(super) fn parameter(&self, id: RecordId, index: usize) -> Ident {
        self.types.parameters[id.0].get(index).cloned().unwrap_or_else(|| ident(&format!("T_{index}")))
    }

    pub(super) fn function(&self, verb: &str, id: RecordId) -> Ident {
        ident(&format!("{verb}_{}", self.functions[id.0]))
    }

    pub(super) fn is_function(&self, name: &str) -> bool {
        let record = ["read_", "write_", "conform_", "fingerprint_", "compare_"]
            .iter()
            .find_map(|verb| name.strip_prefix(verb));
        record.is_some_and(|record| self.function_set.contains(record))
    }

    pub(super) fn is_type(&self, name: &str) -> bool {
        self.types.taken.contains(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
