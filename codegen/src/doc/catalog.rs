//! Which section describes each type, and who uses it.

use std::collections::HashMap;

use sniff_spec::ir::{EnumId, Field, Record, RecordId, Spec, StatementKind, Wire};

use super::model::{Inline, Key, Text, code};

pub const CONSTANTS: Key = Key::Chapter("Constants");
pub const NUMBERS: Key = Key::Chapter("Numbers");
pub const ALIASES: Key = Key::Chapter("Type aliases");
pub const EXTERNS: Key = Key::Chapter("Supplied in Rust");
pub const TABLES: Key = Key::Chapter("Back-reference tables");

pub struct Catalog<'a> {
    pub spec: &'a Spec,
    /// For each record, the one whose section describes it: instances of a generic record share the first's.
    declarations: Vec<RecordId>,
    names: HashMap<&'a str, Key>,
    users: HashMap<Key, Vec<RecordId>>,
}

impl<'a> Catalog<'a> {
    pub fn new(spec: &'a Spec) -> Self {
        let mut firsts = HashMap::new();
        let records = spec.records.iter().enumerate();
        let declarations: Vec<_> =
            records.map(|(id, r)| *firsts.entry((r.span, &r.name)).or_insert(RecordId(id))).collect();
        let mut names = HashMap::new();
        names.extend(declarations.iter().map(|&id| (&*spec[id].name, Key::Record(id))));
        names.extend(spec.enums.iter().enumerate().map(|(id, e)| (&*e.name, Key::Enum(EnumId(id)))));
        names.extend(spec.externs.iter().map(|item| (&*item.name, EXTERNS)));
        names.extend(spec.numbers.iter().map(|number| (&*number.name, NUMBERS)));
        names.extend(spec.aliases.iter().filter_map(|alias| Some((tokens(&alias.name).next()?, ALIASES))));
        let mut catalog = Self { spec, declarations, names, users: HashMap::new() };
        catalog.users = catalog.find_users();
        catalog
    }

    fn find_users(&self) -> HashMap<Key, Vec<RecordId>> {
        let mut users: HashMap<_, Vec<_>> = HashMap::new();
        for id in self.records() {
            let record = &self.spec[id];
            for field in fields(record) {
                let linked = self.field_type(record, field).into_iter().filter_map(|part| match part {
                    Inline::Link(key, _) => Some(key),
                    _ => None,
                });
                for key in linked.chain(self.leaf(field).filter(|_| !is_generic(record, field))) {
                    let users = users.entry(key).or_default();
                    users.extend((users.last() != Some(&id)).then_some(id));
                }
            }
        }
        users
    }

    /// The records that have a section: the root, then the others in the order of the text.
    pub fn records(&self) -> Vec<RecordId> {
        let mut ids: Vec<_> = (0..self.spec.records.len()).map(RecordId).collect();
        ids.retain(|&id| self.declarations[id.0] == id);
        ids.sort_by_key(|&id| (Some(id) != self.spec.root, self.spec[id].span));
        ids
    }

    /// The instances of a generic record that have arguments.
    pub fn instances(&self, id: RecordId) -> impl Iterator<Item = &'a Record> {
        let all = self.spec.records.iter().zip(&self.declarations).filter(move |(_, first)| **first == id);
        all.map(|(record, _)| record).filter(|record| record.generics.iter().any(|g| g.argument.is_some()))
    }

    pub fn users(&self, key: Key) -> impl Iterator<Item = Inline> {
        self.users.get(&key).into_iter().flatten().map(|&id| self.link(id, title(&self.spec[id])))
    }

    pub fn link(&self, id: RecordId, text: impl AsRef<str>) -> Inline {
        Inline::Link(Key::Record(self.declarations[id.0]), vec![code(text)])
    }

    fn leaf(&self, field: &Field) -> Option<Key> {
        match field.wire.leaf() {
            Wire::Record(id, _) => Some(Key::Record(self.declarations[id.0])),
            Wire::Enum(id, _) => Some(Key::Enum(*id)),
            _ => None,
        }
    }

    /// A field's type as written, with links.
    pub fn field_type(&self, record: &Record, field: &Field) -> Text {
        // Types in different scopes of a `.ksy` may share a name, so the wire decides the first one.
        let mut leaf = self.leaf(field);
        linked(&field.text, |name| match (leaf.take(), self.names.get(name)) {
            _ if record.generics.iter().any(|generic| generic.name == name) => None,
            (_, Some(&ALIASES)) => Some(ALIASES),
            (leaf, named) => leaf.or(named.copied()),
        })
    }

    /// Any type as written, with links.
    pub fn type_text(&self, text: &str) -> Text {
        linked(text, |name| self.names.get(name).copied())
    }
}

/// Links the names in a type, but not those in its lengths and arguments.
fn linked(text: &str, mut section: impl FnMut(&str) -> Option<Key>) -> Text {
    let (mut parts, mut unlinked, mut open) = (Text::new(), String::new(), 0);
    for token in tokens(text) {
        let is_name = token.starts_with(is_name_character);
        match (is_name && open == 0).then(|| section(token)).flatten() {
            Some(key) => {
                parts.extend([code(std::mem::take(&mut unlinked)), Inline::Link(key, vec![code(token)])])
            }
            None => unlinked.push_str(token),
        }
        open += token.matches(['(', '[']).count();
        open = open.saturating_sub(token.matches([')', ']']).count());
    }
    parts.push(code(unlinked));
    parts.retain(|part| *part != code(""));
    parts
}

fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Names, and what lies between them.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let in_name = is_name_character(text.chars().next()?);
        let token;
        (token, text) = text.split_at(text.find(|c| is_name_character(c) != in_name).unwrap_or(text.len()));
        Some(token)
    })
}

/// Whether a field's layout depends on a type parameter.
pub fn is_generic(record: &Record, field: &Field) -> bool {
    record.generics.iter().any(|generic| tokens(&field.text).any(|token| token == generic.name))
}

pub fn fields(record: &Record) -> impl Iterator<Item = &Field> {
    record.statements.iter().filter_map(|statement| match &statement.kind {
        StatementKind::Field(field) => Some(field),
        _ => None,
    })
}

/// A record's name, with its type parameters.
pub fn title(record: &Record) -> String {
    let generics: Vec<_> = record.generics.iter().map(|generic| &*generic.name).collect();
    if generics.is_empty() {
        record.name.clone()
    } else {
        format!("{}<{}>", record.name, generics.join(", "))
    }
}
