//! A record that is written as a C `struct`, and whose fields a compiler would not put side by side.

use crate::ast::{self, DeclarationKind, ExprKind, Length, StatementKind, TypeKind};
use crate::check::builtin::{self, Builtin};
use crate::diagnostic::{Code, Diagnostic};

pub fn warnings(module: &ast::Module) -> impl Iterator<Item = Diagnostic> {
    module.files.iter().flat_map(|file| {
        file.declarations.iter().filter_map(|declaration| {
            let DeclarationKind::Record { body, .. } = &declaration.kind else { return None };
            let before = file.text.get(..declaration.name.span.start as usize)?;
            before.trim_end_matches([' ', '\t']).ends_with("struct").then(|| first_padding(body))?
        })
    })
}

/// Looks as far as the fields are numbers and arrays of them.
fn first_padding(body: &[ast::Statement]) -> Option<Diagnostic> {
    let (mut offset, mut widest) = (0_u128, 1);
    let warning = |statement: &ast::Statement, place: &str, bytes: u128| {
        let message = format!("a C compiler would put padding {place} this field, but a record has none");
        Diagnostic::new(Code::CPadding, statement.span, message).hint(format!(
            "write `unread[{bytes}]` {place} it if the file has that, or else remove the word `struct`"
        ))
    };
    for statement in body {
        let StatementKind::Field(field) = &statement.kind else { return None };
        let (size, align) = size_and_alignment(&field.ty)?;
        if offset % align != 0 {
            return Some(warning(statement, "before", align - offset % align));
        }
        (offset, widest) = (offset.checked_add(size)?, widest.max(align));
    }
    body.last().filter(|_| offset % widest != 0).map(|last| warning(last, "after", widest - offset % widest))
}

fn size_and_alignment(ty: &ast::Type) -> Option<(u128, u128)> {
    match &ty.kind {
        TypeKind::Array {
            element,
            length: Length::Expr(ast::Expr { kind: ExprKind::Int(count), .. }),
            ..
        } => size_and_alignment(element).and_then(|(size, align)| Some((size.checked_mul(*count)?, align))),
        TypeKind::Array { .. } => None,
        TypeKind::Named { name, .. } if name.text == "unread" => Some((1, 1)),
        TypeKind::Named { name, .. } => match builtin::type_named(&name.text)?.0 {
            Builtin::Int { bits: bits @ (8 | 16 | 32 | 64), .. }
            | Builtin::Float(bits)
            | Builtin::Bool(bits) => Some((u128::from(bits / 8), u128::from(bits / 8))),
            Builtin::Char => Some((1, 1)),
            _ => None,
        },
    }
}
