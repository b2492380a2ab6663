//! Builds types and fields.

use super::expr::{arguments, expr, expr_after};
use super::grammar::{Part, Parts, Rule};
use super::{MAX_BRACKET_DEPTH, Result, c_habits, too_deep};
use crate::ast::{Field, FieldValue, Fill, Length, Type, TypeKind};
use crate::diagnostic::{Code, Diagnostic};

pub(super) fn ty(part: Part) -> Result<Type> {
    nested_type(part, 0)
}

/// A type with the `pad` or `until` that may follow it.
pub(super) fn filled_type(part: Part, depth: usize) -> Result<Type> {
    let mut parts = part.parts();
    let mut ty = nested_type(parts.part(), depth)?;
    fill(&mut ty, &mut parts)?;
    Ok(ty)
}

pub(super) fn field(mut parts: Parts) -> Result<Field> {
    parts.skip_if(Rule::struct_word);
    let first = parts.part();
    let mut ty = if first.rule() == Rule::c_integer { c_habits::integer(&first)? } else { ty(first)? };
    let name = parts.optional(Rule::name).map(|part| part.name());
    ty = arrays(ty, parts.repeated(Rule::dimension).collect())?;
    fill(&mut ty, &mut parts)?;
    let origin = parts.after(Rule::from_word).map(|part| part.name());
    let computed = expr_after(&mut parts, Rule::equals)?.map(FieldValue::Computed);
    let value = computed.or(expr_after(&mut parts, Rule::default_word)?.map(FieldValue::Default));
    let value = value.or(expr_after(&mut parts, Rule::initial_word)?.map(FieldValue::Initial));
    let (keep, derive) = (parts.skip_if(Rule::keep_word), parts.skip_if(Rule::derive_word));
    parts.skip_if(Rule::uses_word);
    Ok(Field { ty, name, origin, value, uses: parts.names(), keep, derive })
}

/// `..`, `until 0` or an expression.
pub(super) fn length(parts: &mut Parts) -> Result<Length> {
    let first = parts.part();
    Ok(match first.rule() {
        Rule::dots => Length::ToEnd,
        Rule::terminator => Length::Until(expr(parts.part())?),
        _ => Length::Expr(expr(first)?),
    })
}

/// `depth` counts the arrays and generic types around it.
fn nested_type(part: Part, depth: usize) -> Result<Type> {
    let mut parts = part.parts();
    let name = parts.part().name();
    let generics: Vec<Part> = parts.repeated(Rule::filled_type).collect();
    let closer = parts.optional(Rule::close_angle);
    let end = parts.peek().filter(|next| next.rule() == Rule::arguments).or(closer);
    let span = end.map_or(name.span, |end| name.span.to(end.span()));
    let arguments = arguments(&mut parts)?;
    let dimensions: Vec<Part> = parts.collect();
    let depth = depth + dimensions.len() + 1;
    if depth > MAX_BRACKET_DEPTH {
        return Err(too_deep(span, "this type nests", MAX_BRACKET_DEPTH));
    }
    let generics = generics.into_iter().map(|part| filled_type(part, depth)).collect::<Result<_>>()?;
    arrays(Type { kind: TypeKind::Named { name, generics, arguments }, span }, dimensions)
}

fn arrays(element: Type, dimensions: Vec<Part>) -> Result<Type> {
    if let Some(extra) = dimensions.get(MAX_BRACKET_DEPTH) {
        return Err(too_deep(extra.span(), "this type nests", MAX_BRACKET_DEPTH));
    }
    dimensions.into_iter().try_rfold(element, |element, dimension| {
        let span = element.span.to(dimension.span());
        let length = length(&mut dimension.parts())?;
        Ok(Type { kind: TypeKind::Array { element: Box::new(element), length, fill: None }, span })
    })
}

/// Gives the innermost array its `pad` or `until`, if that is the next part.
fn fill(mut ty: &mut Type, parts: &mut Parts) -> Result<()> {
    let Some(part) = parts.optional(Rule::fill) else { return Ok(()) };
    let span = part.span();
    let mut parts = part.parts();
    let word = parts.part();
    let value = expr(parts.part())?;
    while let TypeKind::Array { element, fill, .. } = &mut ty.kind {
        if matches!(element.kind, TypeKind::Named { .. }) {
            *fill = Some(if word.rule() == Rule::pad_word { Fill::Pad(value) } else { Fill::Until(value) });
            return Ok(());
        }
        ty = element;
    }
    Err(Diagnostic::new(Code::Misplaced, span, format!("`{}` follows an array's brackets", word.text()))
        .hint("write `char name[8] pad 0`, or `char name[until 0]` for a terminator"))
}
