//! Writes what a header declares, and all from other headers that this needs.

use std::collections::{BTreeSet, HashMap, HashSet};

use sniff_spec::ast::Endian;
use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::source::Span;

use super::types::{Base, Enumerator, Item, ItemId, ItemKind, Scope};
use crate::Job;
use crate::names::{self, Namespace};
use crate::outline::{Line, Role};

/// A `#define`.
pub struct Define {
    pub name: String,
    /// Its value in sniff's notation, if it is a constant.
    pub value: Option<String>,
    pub number: Option<i128>,
    pub doc: String,
    pub span: Span,
}

pub struct Emitter<'a, 'j> {
    pub job: &'a mut Job<'j>,
    pub scope: &'a Scope,
    pub order: Endian,
    pub namespace: &'a mut Namespace,
    /// The files whose declarations are all written.
    pub own: HashSet<u32>,
    pub defines: &'a [Define],
    pub state: State,
}

#[derive(Default)]
pub struct State {
    names: HashMap<ItemId, String>,
    aliases: HashMap<ItemId, bool>,
    waiting: Vec<ItemId>,
    used_defines: BTreeSet<usize>,
    /// The functions, variables and macros that are only comments.
    code: Vec<Span>,
}

impl Emitter<'_, '_> {
    /// The declarations, in the order of their files.
    pub fn run(mut self) -> Vec<Line> {
        let (scope, mut lines) = (self.scope, Vec::new());
        for (id, item) in scope.items.iter().enumerate() {
            match &item.kind {
                _ if !self.own.contains(&item.span.file) => {}
                ItemKind::Record(record, _) if !record.is_union && !item.name.is_empty() => _ = self.name(id),
                ItemKind::Enum(Ok(_), _) if !item.name.is_empty() => _ = self.name(id),
                ItemKind::Typedef(_) if self.is_alias(id) => _ = self.name(id),
                _ => lines.extend(self.unnamed(item)),
            }
        }
        while let Some(id) = self.state.waiting.pop() {
            lines.push(self.declaration(id));
        }
        for (index, define) in self.defines.iter().enumerate() {
            if self.own.contains(&define.span.file) || self.state.used_defines.contains(&index) {
                lines.push(match &define.value {
                    Some(value) => {
                        constant(&self.unclashing(&define.name), value, define.span).doc(&define.doc)
                    }
                    None => self.code(define.span, &define.doc),
                });
            }
        }
        if let Some(&first) = self.state.code.iter().min() {
            let more = match self.state.code.len() - 1 {
                0 => String::new(),
                more => format!(", and nor are {more} more"),
            };
            let message = format!("this is no struct, enum or constant, so it is not converted{more}");
            self.job.warn(Code::NotConverted, first, message);
        }
        lines.sort_by_key(|line| (line.origin.file, line.origin.start, std::cmp::Reverse(line.origin.end)));
        lines
    }

    fn code(&mut self, span: Span, doc: &str) -> Line {
        self.state.code.push(span);
        Line::lost(Role::Declaration, span).doc(doc)
    }

    /// What is written for an item that gets no name in the spec.
    fn unnamed(&mut self, item: &Item) -> Vec<Line> {
        let warning =
            |span, why| Diagnostic::new(Code::NotConverted, span, format!("this is not converted: {why}"));
        self.job.diagnostics.push(match &item.kind {
            ItemKind::Enum(_, members) => {
                let constants = members
                    .iter()
                    .map(|member| self.enumerator(member, &self.unclashing(&member.name), constant))
                    .collect::<Vec<_>>();
                let doc = Line { origin: item.span, ..Line::comment(&item.doc) };
                return [doc].into_iter().filter(|_| !item.doc.is_empty()).chain(constants).collect();
            }
            ItemKind::Broken(span) => warning(*span, "it is not C that can be followed")
                .hint("if a macro is used here, `-I DIR` or `-D NAME=VALUE` can define it"),
            // One inside a struct is warned of there.
            ItemKind::Record(record, _)
                if record.is_union && self.job.sources.text(item.span).ends_with(';') =>
            {
                warning(item.span, "a union does not say which member it holds")
                    .hint("write a `match` on its tag")
            }
            ItemKind::Code => return vec![self.code(item.span, &item.doc)],
            ItemKind::Typedef(ty)
                if self.obstacle(ty).is_some() && !self.job.sources.text(item.span).contains('{') =>
            {
                return vec![self.code(item.span, &item.doc)];
            }
            _ => return Vec::new(),
        });
        vec![Line::lost(Role::Declaration, item.span).doc(&item.doc)]
    }

    fn declaration(&mut self, id: ItemId) -> Line {
        let (item, name) = (&self.scope.items[id], self.name(id));
        if name != item.name && !item.name.is_empty() {
            self.job.warn(
                Code::Assumed,
                item.span,
                format!("`{}` is taken, so this is called `{name}`", item.name),
            );
        }
        let line = |code: String| Line::new(Role::Declaration, code, item.span).doc(&item.doc);
        match &item.kind {
            ItemKind::Record(record, layout) => line(name).block(self.body(item, record, layout)),
            ItemKind::Enum(Ok(base), members) => {
                let mut seen = HashMap::new();
                let members =
                    members.iter().map(|member| match *seen.entry(member.value).or_insert(&member.name) {
                        first if *first != member.name && member.value.is_some() => Line::comment(format!(
                            "`{}` is another name for `{first}`. {}",
                            member.name, member.doc
                        )),
                        _ => self.enumerator(member, &member.name, |name, value, span| {
                            Line::new(Role::Declaration, format!("{name} = {value}"), span)
                        }),
                    });
                line(format!("enum {name}: {base}")).block(members.collect())
            }
            ItemKind::Typedef(ty) => {
                line(format!("type {name} = {}", self.spell(ty, "", false).unwrap_or_default()))
            }
            _ => Line::lost(Role::Declaration, item.span),
        }
    }

    fn enumerator(&mut self, member: &Enumerator, name: &str, line: fn(&str, &str, Span) -> Line) -> Line {
        let Some(value) = member.value else {
            self.job.warn(
                Code::NotConverted,
                member.span,
                format!("`{}` is not converted: its value is not known", member.name),
            );
            return Line::lost(Role::Declaration, member.span);
        };
        line(name, &number(value, self.job.sources.text(member.span)), member.span).doc(&member.doc)
    }

    /// The name of an item, which will be written.
    pub fn name(&mut self, id: ItemId) -> String {
        let wanted = &self.scope.items[id].name;
        let state = &mut self.state;
        let name = state.names.entry(id).or_insert_with(|| {
            state.waiting.push(id);
            self.namespace.fresh(if wanted.is_empty() { "unnamed" } else { wanted })
        });
        name.clone()
    }

    /// Whether a typedef is kept as an alias. Others are replaced by what they stand for.
    pub fn is_alias(&mut self, id: ItemId) -> bool {
        let item = &self.scope.items[id];
        let ItemKind::Typedef(ty) = &item.kind else { return false };
        let repeats_tag =
            matches!(ty.base, Base::Tagged(tagged) if self.scope.items[tagged].name == item.name);
        let is_kept = self.own.contains(&item.span.file) && !repeats_tag && self.obstacle(ty).is_none();
        is_kept && *self.state.aliases.entry(id).or_insert_with(|| !names::is_reserved(&item.name))
    }

    /// An array's length: the macro that is written at `span`, or else the number.
    pub fn constant(&mut self, span: Span, count: u64) -> String {
        let written = self.job.sources.text(span);
        let is_it = |define: &Define| define.name == written && define.number == Some(count.into());
        let Some(index) = self.defines.iter().position(is_it).filter(|_| names::suits_constant(written))
        else {
            return number(count.into(), written);
        };
        self.state.used_defines.insert(index);
        self.unclashing(written)
    }

    /// The name of a constant. In C a struct may have the same.
    fn unclashing(&self, name: &str) -> String {
        if self.scope.tags.contains_key(name) { format!("{name}_value") } else { name.to_owned() }
    }
}

fn constant(name: &str, value: &str, span: Span) -> Line {
    Line::new(Role::Declaration, format!("const {name} = {value}"), span)
}

/// A number, in hex if the C that gave it was about bits.
pub fn number(value: i128, written: &str) -> String {
    if value > 9 && regex!("0[xX]|<<|'").is_match(written) {
        format!("0x{value:X}")
    } else {
        value.to_string()
    }
}
