//! Marks, and the offsets that count from one.

use sniff_spec::ast::{Block, Name};
use syn::Result;

use super::Lowering;
use super::field::wire_only;
use super::wire::named;
use crate::derive::attrs::Attrs;

impl Lowering<'_> {
    pub(super) fn mark(&self, attrs: &Attrs) -> Block {
        let mark = |name: &Name| wire_only(named("mark", name.span), Some(name.clone()), None);
        attrs.word("mark").map(mark).into_iter().collect()
    }

    /// The mark that a field counts from.
    pub(super) fn origin(&self, attrs: &Attrs) -> Result<Option<Name>> {
        let Some(origin) = attrs.word("from") else { return Ok(None) };
        if self
            .item
            .fields()
            .any(|field| field.attrs.word("mark").is_some_and(|mark| mark.text == origin.text))
        {
            return Ok(Some(origin.clone()));
        }
        let fix = format!(
            "give one of its fields `mark = {origin}`; for a mark in another type, hold both types to a spec"
        );
        Err(self.places.error(origin.span, format!("`{}` has no mark `{origin}`", self.item.name()), fix))
    }
}
