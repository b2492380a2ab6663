//! What picks each variant of an enum.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{ToTokens, format_ident, quote};
use sniff_spec::ast::{Expr, ExprKind, Pattern, UnaryOp};
use sniff_spec::ir::Range;
use sniff_spec::source::Span;
use syn::Result;
use syn::parse::{ParseStream, Parser};

use crate::derive::attrs::patterns;
use crate::derive::expr::number;
use crate::derive::item::{Item, Variant};
use crate::derive::places::{Places, all, mistake, refuse, spelling};
use crate::derive::types::scalar_in_rust;

/// Where an enum's tag comes from.
#[allow(clippy::large_enum_variant, reason = "a type is large only where another crate turns on all of syn")]
pub enum Tag {
    /// A field of this type, just before the variant's own.
    Prefix(syn::Type),
    Expr(Expr),
    /// There is none: each variant is tried in turn.
    None,
}

/// What picks each variant.
pub struct Tags {
    pub tag: Tag,
    /// For each variant; empty for `else`.
    pub patterns: Vec<Vec<Pattern>>,
    /// The tags that only Rust knows. In `patterns`, each has a number in its place that no other tag has.
    pub constants: Vec<Constant>,
    /// Whether a variant that does not read gives way to a later one.
    pub tries: bool,
}

/// A tag that is a constant of Rust.
pub struct Constant {
    pub stand_in: i128,
    pub tokens: TokenStream,
    pub span: Span,
}

impl Constant {
    /// The type whose constants have its value, one for each integer type.
    pub fn alias(&self) -> Ident {
        format_ident!("SniffTag{}", self.stand_in.unsigned_abs())
    }
}

impl Tags {
    pub fn new(item: &Item, places: &Places) -> Result<Self> {
        let tries = item.attrs.flag("try");
        let tag = match (item.attrs.ty("tag"), item.attrs.expr("tag")) {
            (Some(syn::Type::Verbatim(tokens)), _) => Tag::Prefix(syn::Type::Verbatim(tokens.clone())),
            (Some(ty), _) => Tag::Prefix(syn::parse2(ty.to_token_stream())?),
            (_, Some(ty)) if scalar_in_rust(&ty.to_string()).is_some() => Tag::Prefix(syn::parse2(places.tokens(ty.span))?),
            (_, Some(subject)) => Tag::Expr(subject.clone()),
            (None, None) if tries => {
                let patterns = vec![Vec::new(); item.variants().len()];
                return Ok(Self { tag: Tag::None, patterns, constants: Vec::new(), tries });
            }
            (None, None) => Tag::Prefix(representation(item).ok_or_else(|| {
                let fix = "add `#[sniff(tag = u8)]` for a tag before the fields, or `tag = kind` for one from `context`; or `try`, to read each in turn";
                mistake(&item.input.ident, "nothing says which variant to read", fix)
            })?),
        };
        let mut next = Some(0);
        let patterns = item.variants().iter().map(|variant| variant_patterns(variant, &mut next, places));
        let mut tags = Self { tag, patterns: all(patterns)?, constants: Vec::new(), tries };
        tags.stand_in_for_constants(places)?;
        tags.all_fit(places)?;
        Ok(tags)
    }

    fn stand_in_for_constants(&mut self, places: &Places) -> Result<()> {
        let taken: Vec<_> = self.patterns.iter().flatten().filter_map(ends).collect();
        let mut free = 0;
        for Pattern { first, last } in self.patterns.iter_mut().flatten() {
            let is_constant = |end: &Expr| matches!(end.kind, ExprKind::Name(_));
            if !is_constant(first) && !last.as_ref().is_some_and(is_constant) {
                continue;
            }
            if last.is_some() || matches!(self.tag, Tag::Prefix(syn::Type::Array(_))) {
                return Err(places.error(
                    first.span,
                    "a constant can be only one whole number here",
                    "write the tag with literals",
                ));
            }
            while let Some([_, last]) = taken.iter().find(|[first, last]| (*first..=*last).contains(&free)) {
                free = last.saturating_add(1);
            }
            self.constants.push(Constant {
                stand_in: free,
                tokens: places.tokens(first.span),
                span: first.span,
            });
            *first = number(free as u128, first.span);
            free += 1;
        }
        Ok(())
    }

    /// The constant that a pattern's end stands in for.
    pub fn constant(&self, end: &Expr) -> Option<&Constant> {
        self.constants.iter().find(|constant| constant.span == end.span)
    }

    /// A pattern's end as an `i128` that Rust can match, if it is a number.
    fn spelled(&self, end: &Expr) -> Option<TokenStream> {
        let literal = || integer(end).map(|number| Literal::i128_suffixed(number).into_token_stream());
        self.constant(end).map(Constant::alias).map(|alias| quote!(#alias::I128)).or_else(literal)
    }

    /// The values of the tag's own integer, if it has one.
    pub fn range(&self) -> Option<Range> {
        let Tag::Prefix(ty) = &self.tag else { return None };
        let name = spelling(ty);
        Some(Range::of_bits(name.strip_prefix(['u', 'i'])?.parse().ok()?, name.starts_with('i')))
    }

    fn all_fit(&self, places: &Places) -> Result<()> {
        let (Tag::Prefix(ty), Some(range)) = (&self.tag, self.range()) else { return Ok(()) };
        let (name, mut errors) = (spelling(ty), Vec::new());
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
    pub fn number(&self, variant: usize) -> Option<TokenStream> {
        if let [Pattern { first, last: None }] = &self.patterns[variant][..] {
            self.spelled(first)
        } else {
            None
        }
    }

    /// The first and the last number of each of this variant's patterns, if they are numbers.
    pub fn ranges(&self, variant: usize) -> Option<Vec<[TokenStream; 2]>> {
        let ends = |Pattern { first, last }: &Pattern| {
            Some([self.spelled(first)?, self.spelled(last.as_ref().unwrap_or(first))?])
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
            .filter(|found| matches!(&found[..], [only] if ends(only).is_some()))
            .unwrap_or_else(|| {
                vec![Pattern {
                    first: Expr { kind: ExprKind::Name(spelling(value)), span: places.add(value) },
                    last: None,
                }]
            }),
        (None, Some(implied)) => Tags::exactly(implied, variant.name.span),
        (None, None) => {
            let fix = "add `#[sniff(tag = 1)]`, or `#[sniff(else)]` for all other tags";
            return Err(mistake(&variant.ident, format!("`{}` has no tag", variant.ident), fix));
        }
    };
    *next = integer(&found[0].first).and_then(|value| value.checked_add(1));
    Ok(found)
}

fn ends(Pattern { first, last }: &Pattern) -> Option<[i128; 2]> {
    Some([integer(first)?, integer(last.as_ref().unwrap_or(first))?])
}

fn integer(expr: &Expr) -> Option<i128> {
    match &expr.kind {
        ExprKind::Int(value) => (*value).try_into().ok(),
        ExprKind::Unary(UnaryOp::Negate, size) => integer(size)?.checked_neg(),
        _ => None,
    }
}
