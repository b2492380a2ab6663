//! Reads structs, unions and enums.

use sniff_spec::source::Span;
use tree_sitter::Node;

use super::layout;
use super::read::{Attributes, Reader, UNKNOWN_ATTRIBUTE};
use super::tree::children;
use super::types::{Base, Enumerator, Item, ItemId, ItemKind, Record};
use crate::scalar::Scalar;

impl Reader<'_> {
    /// The struct, union or enum that `node` names or defines. Without a tag it is called `name`.
    pub fn tagged(&mut self, node: Node, name: &str) -> ItemId {
        let tag = node.child_by_field_name("name").map(|tag| self.parsed.text(tag));
        let body = node.child_by_field_name("body");
        let is_same =
            |&id: &ItemId| body.is_none() || matches!(self.scope.items[id].kind, ItemKind::Incomplete);
        let id = tag.and_then(|tag| self.scope.tags.get(tag).copied()).filter(is_same).unwrap_or_else(|| {
            let name = tag.unwrap_or(name).to_owned();
            self.scope.add(Item {
                name,
                doc: String::new(),
                span: Span::default(),
                kind: ItemKind::Incomplete,
            })
        });
        self.scope.tags.extend(tag.map(|tag| (tag.to_owned(), id)));
        let Some(body) = body else { return id };
        let [whole, braces] = [node, body].map(|node| self.parsed.indices(node));
        let doc = self.comments(whole.start..braces.start + 1);
        let mut attributes =
            self.attributes(|at| (whole.start + 1..=braces.start).contains(&at) || at == braces.end);
        self.stranger(node, &mut attributes);
        let kind = if node.kind() == "enum_specifier" {
            self.enumeration(node, body, attributes)
        } else {
            self.record(node, body, tag.unwrap_or(name), attributes)
        };
        let item = &mut self.scope.items[id];
        (item.doc, item.span, item.kind) = (doc, super::lex::extent(&self.source.tokens[whole]), kind);
        id
    }

    /// In `struct a { ... } PACKED;` the last word is hardly a variable.
    fn stranger(&mut self, node: Node, attributes: &mut Attributes) {
        let end = self.parsed.indices(node).end;
        if let [word, _] = &self.source.tokens[end..]
            && node.parent().is_some_and(|parent| parent.kind() == "declaration")
            && (word.text.starts_with("__") || !word.text.contains(char::is_lowercase))
        {
            let packs = word.text.to_lowercase().contains("pack");
            attributes.is_packed |= packs;
            self.scope.strangers.push((word.span, packs));
        }
    }

    fn record(&mut self, node: Node, body: Node, name: &str, attributes: Attributes) -> ItemKind {
        let mut members = Vec::new();
        for line in children(body) {
            self.members(line, name, &mut members);
        }
        for member in members.iter_mut().filter(|_| attributes.is_unknown) {
            member.ty = Base::Unknown(UNKNOWN_ATTRIBUTE.to_owned()).into();
        }
        let record = Record {
            is_union: node.kind() == "union_specifier",
            members,
            is_packed: attributes.is_packed,
            align: attributes.align.unwrap_or(1),
            packing: self.source.packing[self.parsed.indices(body).end - 1],
        };
        let layout = layout::of(&record, self.scope);
        ItemKind::Record(record, layout)
    }

    fn enumeration(&mut self, node: Node, body: Node, attributes: Attributes) -> ItemKind {
        let mut members: Vec<Enumerator> = Vec::new();
        for member in children(body) {
            let Some(name) = member.child_by_field_name("name").map(|name| self.parsed.text(name).to_owned())
            else {
                continue;
            };
            let value = match member.child_by_field_name("value") {
                Some(value) => self.value(value).map(|value| value.number),
                None => members.last().map_or(Some(0), |last| Some(last.value? + 1)),
            };
            self.scope.constants.extend(value.map(|value| (name.clone(), value)));
            let indices = self.parsed.indices(member);
            let has_comma = member.next_sibling().is_some_and(|next| next.kind() == ",");
            let doc = self.comments(indices.start..indices.end + usize::from(has_comma));
            members.push(Enumerator { name, value, doc, span: self.span(member) });
        }
        let base = match node.child_by_field_name("underlying_type") {
            Some(base) => self.scope.integer(&self.scope.named(self.parsed.text(base))),
            None if attributes.is_unknown || attributes.align.is_some() => None,
            None => holding(&members, attributes.is_packed),
        };
        ItemKind::Enum(base.ok_or_else(|| "the size of its enum is not known".to_owned()), members)
    }
}

/// The integer that GCC gives an enum. A value that is not known is taken to fit an `int`, as C demands.
fn holding(members: &[Enumerator], is_packed: bool) -> Option<Scalar> {
    let values = || members.iter().filter_map(|member| member.value);
    let is_signed = values().any(|value| value < 0);
    let fits =
        |bytes: &u64| values().all(|value| matches!(value >> (8 * bytes - u64::from(is_signed)), 0 | -1));
    let sizes: &[u64] = if !is_packed {
        &[4, 8]
    } else if values().count() == members.len() {
        &[1, 2, 4, 8]
    } else {
        &[]
    };
    Scalar::new(if is_signed { 'i' } else { 'u' }, sizes.iter().copied().find(fits)?)
}
