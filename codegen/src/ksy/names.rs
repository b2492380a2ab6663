//! Names that Kaitai accepts and that differ in the languages that it writes.

use std::collections::{HashMap, HashSet};

use heck::{ToSnakeCase, ToUpperCamelCase};
use sniff_spec::ir::Spec;

use super::model::{AttrId, ClassId, Model};

/// The words of Kaitai's expressions, and those that its compiler would put into Python unescaped.
const RESERVED: &str = "and as assert async await bitsizeof break class close continue def del elif else except \
    false finally for from from_bytes from_file from_io global if import in is lambda mro nonlocal not or pass raise \
    return self sizeof super true try while with yield";

/// Kaitai's own types, and what a Python module of its making has already.
const RESERVED_TYPES: &str =
    "any bool bytes false int_enum io kaitai_stream kaitai_struct none str struct strz true";

pub struct Names {
    /// The file's `id`.
    pub format: String,
    pub classes: HashMap<ClassId, String>,
    pub attrs: HashMap<AttrId, String>,
    /// Each enum's name, and its members'.
    pub enums: Vec<(String, Vec<String>)>,
}

impl Names {
    pub fn of(spec: &Spec, model: &Model) -> Self {
        let mut types = Scope::new(is_reserved_type);
        model.helpers.iter().for_each(|helper| _ = types.claim(&helper.name()));
        let format = types.claim(&spec.name);
        let mut classes: HashMap<_, _> =
            spec.root.map(|root| (ClassId(root.0), format.clone())).into_iter().collect();
        let mut attrs = HashMap::new();
        for class in (0..model.classes.len()).map(ClassId).filter(|&id| model[id].live && !model[id].inlined)
        {
            classes.entry(class).or_insert_with(|| types.claim(&model[class].name));
            let (mut scope, mut ids) = (Scope::new(is_reserved), model.live_attrs(class).collect::<Vec<_>>());
            ids.sort_by_key(|&id| model[id].rank);
            attrs.extend(ids.into_iter().map(|id| (id, scope.claim(&model[id].name))));
        }
        let enums = spec.enums.iter().map(|item| {
            let mut scope = Scope::new(is_reserved);
            (types.claim(&item.name), item.members.iter().map(|member| scope.claim(&member.name)).collect())
        });
        Self { enums: enums.collect(), format, classes, attrs }
    }
}

struct Scope {
    is_reserved: fn(&str) -> bool,
    /// In camel case, where `a_1` and `a1` are one name.
    taken: HashSet<String>,
    /// The last number that each stem has been given.
    numbers: HashMap<String, usize>,
}

impl Scope {
    fn new(is_reserved: fn(&str) -> bool) -> Self {
        Self { is_reserved, taken: HashSet::new(), numbers: HashMap::new() }
    }

    fn claim(&mut self, wish: &str) -> String {
        let mut stem = wish.replace(|c: char| !c.is_ascii_alphanumeric(), " ").to_snake_case();
        if !stem.starts_with(|c: char| c.is_ascii_lowercase()) {
            stem = format!("x_{stem}").trim_end_matches('_').into();
        }
        if (self.is_reserved)(&stem) {
            stem += "_value";
        }
        let number = self.numbers.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 { stem.clone() } else { format!("{stem}_{number}") };
            if self.taken.insert(name.to_upper_camel_case()) {
                return name;
            }
        }
    }
}

fn is_reserved(name: &str) -> bool {
    RESERVED.split(' ').any(|word| word == name)
}

fn is_reserved_type(name: &str) -> bool {
    let width = name
        .strip_prefix(['u', 's', 'f', 'b'])
        .map(|rest| rest.trim_end_matches("le").trim_end_matches("be"));
    width.is_some_and(|width| width.parse::<u32>().is_ok())
        || is_reserved(name)
        || RESERVED_TYPES.split(' ').any(|word| word == name)
}
