//! The lists that need a loop: those that end by a condition, or whose elements are more than a type.

use sniff_codegen::rust::bind::{Kind, RustType, mentions};
use sniff_spec::ast::{Block, Expr, ExprKind, Length, LoopKind, Name, StatementKind};
use syn::Result;

use super::field::wire_only;
use super::wire::{Layers, no_terminator};
use super::{Lowering, statement};
use crate::derive::attrs::Attrs;
use crate::derive::expr::number;
use crate::derive::types::is_loop;

/// The keys that need a statement of their own, so that in `each` they need a loop.
const STATEMENT_KEYS: &[&str] = &[
    "after",
    "align",
    "align_after",
    "args",
    "assert",
    "at",
    "before",
    "magic",
    "through",
    "unread",
    "unread_after",
    "within",
];

impl Lowering<'_> {
    /// The loop that reads a field or an element, if it needs one.
    pub(super) fn as_loop(&mut self, name: &Name, ty: &RustType, layers: Layers) -> Result<Option<Block>> {
        let list = ty.layers().find(|ty| !matches!(ty.kind, Kind::Box(_) | Kind::Converted(_)));
        let Some(list @ RustType { kind: Kind::List(element) | Kind::Array(element, _), .. }) = list else {
            return Ok(None);
        };
        let has_statements = layers.attrs.keys("each").is_some_and(|each| {
            STATEMENT_KEYS.iter().any(|key| each.has_within(key))
                || ["while", "repeat_until"].iter().any(|key| each.has_within(key))
                || mentions(each.tokens.clone(), &|word| word == "index" || word == "index_")
        });
        (has_statements || is_loop(layers.attrs))
            .then(|| self.repeat(name, list, element, layers))
            .transpose()
    }

    /// A list as a loop, whose counter is `index` and whose one field is `item`.
    fn repeat(&mut self, name: &Name, list: &RustType, element: &RustType, layers: Layers) -> Result<Block> {
        let (attrs, no_attrs, span) = (layers.attrs, Attrs::default(), name.span);
        let [counter, item] = ["index", "item"].map(|word| {
            let is_taken = self.item.fields().any(|field| field.name.text == word);
            Name { text: format!("{word}{}", if is_taken { "_" } else { "" }), span }
        });
        let mut block = Block::new();
        let counted = |end| LoopKind::Range { counter: counter.clone(), start: number(0, span), end };
        let is_counted = matches!(list.kind, Kind::List(_)) && !is_loop(attrs);
        let prefix = match is_counted.then(|| attrs.length("count")) {
            Some(Some(Length::Expr(count))) => self.integer_type(count)?,
            _ => None,
        };
        let kind = match &list.kind {
            Kind::Array(_, length) => Some(counted(self.array_length(length))),
            _ if attrs.key("repeat_until").is_some() => None,
            _ if attrs.key("while").is_some() => {
                attrs.expr("while").map(|test| self.expr(test)).transpose()?.map(LoopKind::While)
            }
            _ if prefix.is_some() => prefix.map(|ty| {
                let (text, span) = (format!("{name}_count"), ty.span);
                block.push(wire_only(ty, Some(Name { text: text.clone(), span }), None));
                counted(Expr { kind: ExprKind::Name(text), span })
            }),
            _ => Some(match self.list_length(list, layers)? {
                Length::Expr(count) => counted(count),
                Length::ToEnd => LoopKind::ToEnd,
                Length::Until(_) => return Err(no_terminator(attrs)),
            }),
        };
        self.scope.push((counter.text.clone(), None));
        let each = Layers { attrs: attrs.keys("each").unwrap_or(&no_attrs), outer: Some(&layers) };
        let body = self.in_order(each.attrs, |this| this.placed(&item, element, each))?;
        let kind = match kind {
            Some(kind) => kind,
            None => (attrs.expr("repeat_until").map(|test| self.expr(test)).transpose()?)
                .map_or(LoopKind::ToEnd, LoopKind::Until),
        };
        self.scope.push((name.text.clone(), None));
        block.push(statement(StatementKind::Loop { kind, name: Some(name.clone()), body }, span));
        Ok(block)
    }
}
