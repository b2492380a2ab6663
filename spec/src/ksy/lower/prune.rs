//! Drops the `let`s that nothing reads, so that lowering can define whatever might be wanted.

use std::collections::HashSet;

use crate::ast::{
    Block, Expr, ExprKind, Field, FieldValue, Length, LoopKind, Position, StatementKind, Type, TypeKind,
};

/// `exported` are the names that other records read.
pub fn unread_lets(body: &mut Block, exported: &[String]) {
    loop {
        let mut read = exported.iter().cloned().collect();
        names_in_block(body, &mut read);
        if !retain(body, &read) {
            return;
        }
    }
}

/// Whether `later` reads a name that `earlier` defines.
pub fn rests_on(later: &mut Block, earlier: &mut Block) -> bool {
    fn defines(block: &mut Block, names: &HashSet<String>) -> bool {
        block.iter_mut().any(|statement| match &mut statement.kind {
            StatementKind::Let(name, _) | StatementKind::Field(Field { name: Some(name), .. }) => {
                names.contains(&name.text)
            }
            other => blocks(other).into_iter().any(|inner| defines(inner, names)),
        })
    }
    let mut read = HashSet::new();
    names_in_block(later, &mut read);
    defines(earlier, &read)
}

fn blocks(kind: &mut StatementKind) -> Vec<&mut Block> {
    match kind {
        StatementKind::If { then, otherwise, .. } => {
            std::iter::once(then).chain(otherwise.iter_mut().map(|(_, block)| block)).collect()
        }
        StatementKind::Match { arms, .. } => arms.iter_mut().map(|arm| &mut arm.body).collect(),
        StatementKind::Loop { body, .. }
        | StatementKind::Within { body, .. }
        | StatementKind::At { body, .. }
        | StatementKind::Bits { body, .. } => vec![body],
        _ => Vec::new(),
    }
}

/// Returns whether anything was dropped.
fn retain(block: &mut Block, read: &HashSet<String>) -> bool {
    let (mut dropped, before) = (false, block.len());
    block.retain_mut(|statement| {
        blocks(&mut statement.kind).into_iter().for_each(|inner| dropped |= retain(inner, read));
        match &mut statement.kind {
            StatementKind::Let(name, _) => read.contains(&name.text),
            StatementKind::If { then, otherwise, .. } => {
                otherwise.take_if(|(_, block)| block.is_empty());
                !then.is_empty() || otherwise.is_some()
            }
            _ => true,
        }
    });
    dropped || block.len() != before
}

fn names_in_block(block: &mut Block, read: &mut HashSet<String>) {
    for statement in block {
        match &statement.kind {
            StatementKind::Let(name, value) => {
                let was_read = read.contains(&name.text);
                names_in(value, read);
                if !was_read {
                    read.remove(&name.text);
                }
            }
            StatementKind::Field(field) => {
                names_in_type(&field.ty, read);
                if let Some(FieldValue::Computed(value)) = &field.value {
                    names_in(value, read);
                }
            }
            StatementKind::Within { size, codec, .. } => {
                size.iter().for_each(|size| names_in_length(size, read));
                codec.iter().flat_map(|codec| &codec.arguments).for_each(|argument| names_in(argument, read));
            }
            StatementKind::If { condition: expr, .. }
            | StatementKind::Assert(expr)
            | StatementKind::Match { subject: expr, .. }
            | StatementKind::At { position: Position::Offset(expr), .. }
            | StatementKind::Loop {
                kind: LoopKind::Range { end: expr, .. } | LoopKind::Until(expr) | LoopKind::While(expr),
                ..
            } => names_in(expr, read),
            _ => {}
        }
        blocks(&mut statement.kind).into_iter().for_each(|inner| names_in_block(inner, read));
    }
}

pub fn names_in_type(ty: &Type, read: &mut HashSet<String>) {
    match &ty.kind {
        TypeKind::Named { arguments, .. } => arguments.iter().for_each(|argument| names_in(argument, read)),
        TypeKind::Array { element, length, .. } => {
            names_in_type(element, read);
            names_in_length(length, read);
        }
    }
}

fn names_in_length(length: &Length, read: &mut HashSet<String>) {
    if let Length::Expr(length) = length {
        names_in(length, read);
    }
}

fn names_in(expr: &Expr, read: &mut HashSet<String>) {
    match &expr.kind {
        ExprKind::Name(name) => drop(read.insert(name.clone())),
        ExprKind::Member(base, name) => {
            // After an index, it may be a `let` in a pass of a loop.
            read.extend(matches!(base.kind, ExprKind::Index(..)).then(|| name.text.clone()));
            names_in(base, read);
        }
        ExprKind::Unary(_, a) => names_in(a, read),
        ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) => {
            [a, b].into_iter().for_each(|e| names_in(e, read))
        }
        ExprKind::If(a, b, c) => [a, b, c].into_iter().for_each(|e| names_in(e, read)),
        ExprKind::Call(_, arguments) => arguments.iter().for_each(|argument| names_in(argument, read)),
        _ => {}
    }
}
