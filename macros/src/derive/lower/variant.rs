//! An enum as a tag and a `match`.

use proc_macro2::Ident;
use sniff_spec::ast::{Arm, Block, Expr, ExprKind, Name, StatementKind};
use syn::Result;

use super::field::wire_only;
use super::{Lowering, statement};
use crate::derive::item::Variant;
use crate::derive::places::{all, mistake, spelling};
use crate::derive::tags::{Tag, Tags};
use crate::derive::types::scalar_in_rust;

/// The name of the `match`, which is the record's one stored field.
const CHOICE: &str = "value";

impl Lowering<'_> {
    pub(super) fn choice(&mut self, variants: &[Variant], tags: &Tags) -> Result<Block> {
        let mut block = Block::new();
        let subject = match &tags.tag {
            Tag::None => None,
            Tag::Expr(subject) => Some(self.amount(subject)?),
            Tag::Prefix(ty) => {
                let name = self.places.name("tag", ty);
                block.push(wire_only(self.wire_field_type(ty)?, Some(name.clone()), None));
                self.scope.push((name.text.clone(), None));
                Some(Expr { kind: ExprKind::Name(name.text), span: name.span })
            }
        };
        let arms = all(variants
            .iter()
            .enumerate()
            .map(|(index, variant)| self.in_order(&variant.attrs, |this| this.arm(variant, index, tags))))?;
        let span =
            subject.as_ref().map_or_else(|| self.key_span(&self.item.attrs, "try"), |subject| subject.span);
        let name = Some(Name { text: CHOICE.to_owned(), span });
        let choice = match subject {
            Some(subject) if !tags.tries => StatementKind::Match { subject, name, arms },
            subject => StatementKind::Try { subject, name, arms },
        };
        block.extend(self.region(&self.item.attrs, vec![statement(choice, span)])?);
        Ok(block)
    }

    fn arm(&mut self, variant: &Variant, index: usize, tags: &Tags) -> Result<Arm> {
        let (outer, mut fields) = (self.scope.len(), &variant.group.fields[..]);
        if let Tag::Prefix(ty) = &tags.tag
            && tags.is_held_by(index)
        {
            let (tag, rest) =
                fields.split_first().ok_or_else(|| no_room_for_tag(&variant.ident, &spelling(ty)))?;
            if tag.ty.other_form().is_some_and(|form| form != spelling(ty)) {
                return Err(mistake(
                    &tag.ty.tokens,
                    "this field is the tag, whose form the enum gives",
                    "remove `as`",
                ));
            }
            if let Some(key) = tag.attrs.key("rename") {
                return Err(mistake(
                    key,
                    "this field is the tag, which is always called `tag`",
                    "remove `rename`",
                ));
            }
            fields = rest;
        }
        let was_chosen = self.orders.is_chosen;
        let mut body = self.chosen_order(&variant.attrs)?;
        body.extend(self.magic(&variant.attrs)?);
        body.extend(self.wire_fields(&variant.attrs, "before")?);
        let fields = self.fields(fields)?;
        body.extend(self.region(&variant.attrs, fields)?);
        body.extend(self.ending(&variant.attrs)?);
        self.scope.truncate(outer);
        self.orders.is_chosen = was_chosen;
        let (mut patterns, label) = (tags.patterns[index].clone(), Some(variant.name.clone()));
        for pattern in &mut patterns {
            if let Some(constant) = tags.constant(&pattern.first).filter(|_| self.printing) {
                let alias = constant.alias();
                pattern.first = self.constant(alias.to_string(), quote::quote!(#alias::I128), constant.span);
            }
        }
        let span = patterns.first().map_or(variant.name.span, |pattern| pattern.first.span);
        Ok(Arm { patterns, label, body, span, doc: variant.attrs.doc.clone() })
    }
}

pub fn no_room_for_tag(variant: &Ident, tag: &str) -> syn::Error {
    let fix = format!(
        "make the tag its first field, as in `{variant}({})`",
        scalar_in_rust(tag).unwrap_or(if tag.ends_with(')') { "u64" } else { tag })
    );
    mistake(variant, format!("`{variant}` stands for several tags, so it must say which one to write"), fix)
}
