//! An enum as a tag and a `match`.

use proc_macro2::Ident;
use quote::ToTokens;
use sniff_spec::ast::{Arm, Block, Expr, ExprKind, Name, Pattern, StatementKind, UnaryOp};
use sniff_spec::ir::Range;
use sniff_spec::source::Span;
use syn::Result;
use syn::parse::{ParseStream, Parser};

use super::field::wire_only;
use super::{Lowering, statement};
use crate::derive::attrs::patterns;
use crate::derive::expr::number;
use crate::derive::item::{Item, Variant};
use crate::derive::places::{Places, all, mistake, refuse, spelling};
use crate::derive::types::scalar_in_rust;

/// The name of the `match`, which is the record's one stored field.
const CHOICE: &str = "value";

/// Where an enum's tag comes from.
pub enum Tag {
    /// A field of this type, just before the variant's own.
    Prefix(syn::Type),
    Expr(Expr),
}

/// What picks each variant.
pub struct Tags {
    pub tag: Tag,
    /// For each variant; empty for `else`.
    pub patterns: Vec<Vec<Pattern>>,
}

impl Tags {
    pub fn new(item: &Item, places: &Places) -> Result<Self> {
        let tag = match (item.attrs.ty("tag"), item.attrs.expr("tag")) {
            (Some(ty), _) => Tag::Prefix(syn::parse2(ty.to_token_stream())?),
            (_, Some(ty)) if scalar_in_rust(&ty.to_string()).is_some() => Tag::Prefix(syn::parse2(places.tokens(ty.span))?),
            (_, Some(subject)) => Tag::Expr(subject.clone()),
            (None, None) => Tag::Prefix(representation(item).ok_or_else(|| {
                let fix = "add `#[sniff(tag = u8)]` for a tag before the fields, or `tag = kind` for one from `context`";
                mistake(&item.input.ident, "nothing says which variant to read", fix)
            })?),
        };
        let mut next = Some(0);
        let patterns = item.variants().iter().map(|variant| variant_patterns(variant, &mut next, places));
        let tags = Self { tag, patterns: all(patterns)? };
        tags.all_fit(places)?;
        Ok(tags)
    }

    fn all_fit(&self, places: &Places) -> Result<()> {
        let Tag::Prefix(ty) = &self.tag else { return Ok(()) };
        let name = spelling(ty);
        let Some(bits) = name.strip_prefix(['u', 'i']).and_then(|bits| bits.parse().ok()) else {
            return Ok(());
        };
        let range = Range::of_bits(bits, name.starts_with('i'));
        let mut errors = Vec::new();
        for Pattern { first, last } in self.patterns.concat() {
            for end in [Some(first), last].iter().flatten() {
                if integer(end).is_some_and(|tag| !range.contains(tag)) {
                    let fix = format!("use one from {} to {}, or a wider type", range.min, range.max);
                    errors.push(places.error(end.span, format!("the tag {end} does not fit `{name}`"), fix));
                }
            }
        }
        refuse(errors)
    }

    /// The one number that picks this variant, if there is one.
    pub fn number(&self, variant: usize) -> Option<i128> {
        if let [Pattern { first, last: None }] = &self.patterns[variant][..] { integer(first) } else { None }
    }

    /// The first and the last number of each of this variant's patterns, if they are numbers.
    pub fn ranges(&self, variant: usize) -> Option<Vec<[i128; 2]>> {
        let ends = |Pattern { first, last }: &Pattern| {
            Some([integer(first)?, integer(last.as_ref().unwrap_or(first))?])
        };
        self.patterns[variant].iter().map(ends).collect()
    }

    /// Whether this variant's first field is its tag, as no one value stands for it.
    pub fn is_held_by(&self, variant: usize) -> bool {
        matches!(self.tag, Tag::Prefix(_))
            && !matches!(self.patterns[variant][..], [Pattern { last: None, .. }])
    }

    pub fn exactly(value: i128, span: Span) -> Vec<Pattern> {
        let size = number(value.unsigned_abs(), span);
        let first =
            if value < 0 { Expr { kind: ExprKind::Unary(UnaryOp::Negate, size.into()), span } } else { size };
        vec![Pattern { first, last: None }]
    }
}

/// The integer in `#[repr(u8)]`.
fn representation(item: &Item) -> Option<syn::Type> {
    let lists = item.input.attrs.iter().filter(|attr| attr.path().is_ident("repr"));
    let mut words =
        lists.filter_map(|attr| attr.meta.require_list().ok()).flat_map(|list| list.tokens.clone());
    syn::parse2(words.find(|word| scalar_in_rust(&word.to_string()).is_some())?.into_token_stream()).ok()
}

/// `next` is the discriminant that Rust gives a variant without one, while the tags are the discriminants.
fn variant_patterns(variant: &Variant, next: &mut Option<i128>, places: &Places) -> Result<Vec<Pattern>> {
    let implied = next.take();
    if variant.attrs.flag("else") {
        return Ok(Vec::new());
    }
    if let Some(given) = variant.attrs.patterns("tag") {
        return Ok(given.clone());
    }
    let found = match (&variant.discriminant, implied) {
        (Some(value), _) => (|input: ParseStream| patterns(input, places))
            .parse2(value.clone())
            .ok()
            .filter(|p| p.len() == 1)
            .ok_or_else(|| {
                mistake(value, "the derive cannot work out this discriminant", "write it as a literal")
            })?,
        (None, Some(implied)) => Tags::exactly(implied, variant.name.span),
        (None, None) => {
            let fix = "add `#[sniff(tag = 1)]`, or `#[sniff(else)]` for all other tags";
            return Err(mistake(&variant.ident, format!("`{}` has no tag", variant.ident), fix));
        }
    };
    *next = integer(&found[0].first).and_then(|value| value.checked_add(1));
    Ok(found)
}

fn integer(expr: &Expr) -> Option<i128> {
    match &expr.kind {
        ExprKind::Int(value) => (*value).try_into().ok(),
        ExprKind::Unary(UnaryOp::Negate, size) => integer(size)?.checked_neg(),
        _ => None,
    }
}

impl Lowering<'_> {
    pub(super) fn choice(&mut self, variants: &[Variant], tags: &Tags) -> Result<Block> {
        let mut block = Block::new();
        let subject = match &tags.tag {
            Tag::Expr(subject) => self.amount(subject)?,
            Tag::Prefix(ty) => {
                let name = self.places.name("tag", ty);
                block.push(wire_only(self.wire_field_type(ty)?, Some(name.clone()), None));
                self.scope.push((name.text.clone(), None));
                Expr { kind: ExprKind::Name(name.text), span: name.span }
            }
        };
        let arms = all(variants
            .iter()
            .enumerate()
            .map(|(index, variant)| self.in_order(&variant.attrs, |this| this.arm(variant, index, tags))))?;
        let span = subject.span;
        let name = Some(Name { text: CHOICE.to_owned(), span });
        block.extend(
            self.region(
                &self.item.attrs,
                vec![statement(StatementKind::Match { subject, name, arms }, span)],
            )?,
        );
        Ok(block)
    }

    fn arm(&mut self, variant: &Variant, index: usize, tags: &Tags) -> Result<Arm> {
        let (outer, mut fields) = (self.scope.len(), &variant.group.fields[..]);
        if let Tag::Prefix(ty) = &tags.tag
            && tags.is_held_by(index)
        {
            let (tag, rest) = fields.split_first().ok_or_else(|| no_room_for_tag(&variant.ident, ty))?;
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
        let mut body = self.magic(&variant.attrs)?;
        body.extend(self.wire_fields(&variant.attrs, "before")?);
        let fields = self.fields(fields)?;
        body.extend(self.region(&variant.attrs, fields)?);
        body.extend(self.ending(&variant.attrs)?);
        self.scope.truncate(outer);
        let (patterns, label) = (tags.patterns[index].clone(), Some(variant.name.clone()));
        let span = patterns.first().map_or(variant.name.span, |pattern| pattern.first.span);
        Ok(Arm { patterns, label, body, span, doc: variant.attrs.doc.clone() })
    }
}

pub fn no_room_for_tag(variant: &Ident, ty: &syn::Type) -> syn::Error {
    let name = spelling(ty);
    let fix = format!(
        "make the tag its first field, as in `{variant}({})`",
        scalar_in_rust(&name).unwrap_or(&name)
    );
    mistake(variant, format!("`{variant}` stands for several tags, so it must say which one to write"), fix)
}
