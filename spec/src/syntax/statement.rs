//! Builds one statement from its header and its finished block.

use super::expr::{arguments, expr, expr_after};
use super::grammar::{Part, Parts, Rule};
use super::{Result, c_habits, literal, types};
use crate::ast::{BinaryOp, Block, Call, Expr, ExprKind, LoopKind, Name, Pattern, Position, StatementKind};
use crate::diagnostic::{Code, Diagnostic};

/// Any statement but `if` and `match`, whose blocks need more than their own piece.
pub(super) fn statement(rule: Rule, mut parts: Parts, body: Block) -> Result<StatementKind> {
    Ok(match rule {
        Rule::magic_line => StatementKind::Magic(literal::bytes(&parts.part())?),
        Rule::for_line | Rule::loop_line | Rule::while_line => {
            StatementKind::Loop { kind: loop_kind(rule, &mut parts)?, name: parts.label(), body }
        }
        Rule::within_line => {
            let size = Some(types::length(&mut parts)?);
            StatementKind::Within {
                size,
                codec: parts.after(Rule::through_word).map(codec).transpose()?,
                body,
            }
        }
        Rule::codec_line => StatementKind::Within { size: None, codec: Some(codec(parts.part())?), body },
        Rule::at_line => StatementKind::At { position: position(parts)?, body },
        Rule::bits_line => {
            let lsb = parts.skip_if(Rule::lsb_word);
            StatementKind::Bits { lsb, container: parts.optional(Rule::ty).map(types::ty).transpose()?, body }
        }
        Rule::align_line => {
            StatementKind::Align { to: expr(parts.part())?, fill: expr_after(&mut parts, Rule::fill_word)? }
        }
        Rule::let_line => {
            let name = parts.part().name();
            let key = parts.optional(Rule::key).map(|key| expr(key.parts().part())).transpose()?;
            parts.skip_if(Rule::equals);
            let value = expr(parts.part())?;
            match key {
                Some(key) => StatementKind::Remember { table: name, key, value },
                None => StatementKind::Let(name, value),
            }
        }
        Rule::order_line => StatementKind::Endian(expr(parts.part())?),
        Rule::assert_line => StatementKind::Assert(expr(parts.part())?),
        Rule::once_line => StatementKind::Once(parts.part().name(), body),
        Rule::scope_line => StatementKind::Scope(parts.names(), body),
        Rule::ref_line => {
            let table = parts.part().name();
            let key = expr(parts.part().parts().part())?;
            parts.skip_if(Rule::by_word);
            let by = parts.repeated(Rule::expr).map(expr).collect::<Result<_>>()?;
            StatementKind::Ref { table, key, by, name: parts.label(), body }
        }
        _ => StatementKind::Field(types::field(parts)?),
    })
}

pub(super) fn pattern(part: Part) -> Result<Pattern> {
    if matches!(part.text(), "_" | "default") {
        return Err(Diagnostic::new(
            Code::Syntax,
            part.span(),
            format!("`{}` is not a pattern", part.text()),
        )
        .hint("the arm for all other values is `else`"));
    }
    let mut parts = part.parts();
    Ok(Pattern { first: expr(parts.part())?, last: expr_after(&mut parts, Rule::dots_equals)? })
}

fn loop_kind(rule: Rule, parts: &mut Parts) -> Result<LoopKind> {
    if rule == Rule::while_line {
        return Ok(LoopKind::While(expr(parts.part())?));
    }
    if rule == Rule::loop_line {
        return Ok(expr_after(parts, Rule::until_word)?.map_or(LoopKind::ToEnd, LoopKind::Until));
    }
    if let Some(item) = parts.after(Rule::each_word) {
        return Ok(LoopKind::Each(item.name()));
    }
    if let Some(header) = parts.optional(Rule::c_loop) {
        return c_habits::counting_loop(header);
    }
    let counter = parts.part().name();
    parts.skip_if(Rule::in_word);
    let start = expr(parts.part())?;
    let inclusive = parts.part().rule() == Rule::dots_equals;
    let end = expr(parts.part())?;
    Ok(LoopKind::Range { counter, start, end: if inclusive { successor(end) } else { end } })
}

/// The end of a range that includes `last`.
pub(super) fn successor(last: Expr) -> Expr {
    let span = last.span;
    let one = Expr { kind: ExprKind::Int(1), span };
    Expr { kind: ExprKind::Binary(BinaryOp::Add, Box::new(last), Box::new(one)), span }
}

fn codec(part: Part) -> Result<Call> {
    let mut parts = part.parts();
    Ok(Call { name: parts.part().name(), arguments: arguments(&mut parts)? })
}

fn position(mut parts: Parts) -> Result<Position> {
    if let Some(marker) = parts.after(Rule::last_word) {
        return Ok(Position::Last(literal::bytes(&marker)?));
    }
    let offset = expr(parts.part())?;
    if parts.skip_if(Rule::until_word) {
        return Ok(Position::UntilNext(offset));
    }
    let (place, align) = (expr_after(&mut parts, Rule::in_word)?, expr_after(&mut parts, Rule::align_word)?);
    let Some(place) = place else {
        return Ok(if align.is_some() {
            Position::Constrained { offset, inside: None, align }
        } else {
            Position::Offset(offset)
        });
    };
    let [start, end] = ["startof", "endof"].map(|function| {
        let name = Name { text: function.into(), span: place.span };
        Expr { kind: ExprKind::Call(name, vec![place.clone()]), span: place.span }
    });
    let span = offset.span;
    let offset =
        Expr { kind: ExprKind::Binary(BinaryOp::Add, Box::new(start.clone()), Box::new(offset)), span };
    Ok(Position::Constrained { offset, inside: Some(Box::new([place, start, end])), align })
}
