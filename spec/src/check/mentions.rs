//! The names in a piece of the tree, each with the sort of thing that it must mean.

use super::outline::{indexes_in, operands, root_of, walk};
use crate::ast::{
    DeclarationKind, Expr, ExprKind, FieldValue, Fill, Length, LoopKind, Name, Position, Statement,
    StatementKind, Type, TypeKind,
};

#[derive(Clone, Copy)]
pub enum Mention<'m> {
    Type(&'m Name),
    /// A name with any members and indexes after it.
    Path(&'m Expr),
    /// A function or a codec.
    Call(&'m Name),
    EnumMember(&'m Name, &'m Name),
    Table(&'m Name),
}

#[derive(Default)]
pub struct Mentions<'m>(pub Vec<Mention<'m>>);

impl<'m> Mentions<'m> {
    /// Those of a statement, but not of the statements in it.
    pub fn of(statement: &'m Statement) -> Vec<Mention<'m>> {
        let mut found = Self::default();
        found.statement(&statement.kind);
        found.0
    }

    /// Those of a declaration, but not of a record's statements.
    pub fn of_declaration(kind: &'m DeclarationKind) -> Vec<Mention<'m>> {
        let mut found = Self::default();
        match kind {
            DeclarationKind::Record { parameters, .. } => parameters.iter().for_each(|(ty, _)| found.ty(ty)),
            DeclarationKind::Alias { target, .. } => found.ty(target),
            DeclarationKind::Enum { base, members, .. } => {
                found.ty(base);
                found.exprs(members.iter().flat_map(|member| &member.value));
            }
            DeclarationKind::Number(forms) => {
                forms
                    .iter()
                    .for_each(|form| walk(&form.body, &mut |statement| found.statement(&statement.kind)));
            }
            DeclarationKind::Const(value) => found.exprs([value]),
            DeclarationKind::Table { first, new } => found.exprs(first.iter().chain(new)),
            DeclarationKind::Extern { .. } | DeclarationKind::ExternFn => {}
        }
        found.0
    }

    fn statement(&mut self, kind: &'m StatementKind) {
        match kind {
            StatementKind::Field(field) => {
                self.ty(&field.ty);
                self.exprs(field.value.iter().map(FieldValue::expr));
                self.0.extend(field.uses.iter().map(Mention::Table));
            }
            StatementKind::If { condition: value, .. }
            | StatementKind::Loop { kind: LoopKind::Until(value) | LoopKind::While(value), .. }
            | StatementKind::At { position: Position::Offset(value) | Position::UntilNext(value), .. }
            | StatementKind::Let(_, value)
            | StatementKind::Endian(value)
            | StatementKind::Assert(value) => self.exprs([value]),
            StatementKind::At { position: Position::Constrained { offset, align, .. }, .. } => {
                self.exprs(align.iter().chain([offset]));
            }
            StatementKind::Loop { kind: LoopKind::Range { start, end, .. }, .. } => self.exprs([start, end]),
            StatementKind::Match { subject, arms, .. }
            | StatementKind::Try { subject: Some(subject), arms, .. } => {
                let patterns = arms.iter().flat_map(|arm| &arm.patterns);
                self.exprs([subject]);
                self.exprs(patterns.flat_map(|pattern| pattern.last.iter().chain([&pattern.first])));
            }
            StatementKind::Within { size, codec, .. } => {
                size.iter().for_each(|size| self.length(size));
                self.0.extend(codec.iter().map(|codec| Mention::Call(&codec.name)));
                self.exprs(codec.iter().flat_map(|codec| &codec.arguments));
            }
            StatementKind::Bits { container, .. } => container.iter().for_each(|ty| self.ty(ty)),
            StatementKind::Align { to, fill } => self.exprs(fill.iter().chain([to])),
            StatementKind::Remember { table, key, value } => {
                self.0.push(Mention::Table(table));
                self.exprs([key, value]);
            }
            StatementKind::Once(table, _) => self.0.push(Mention::Table(table)),
            StatementKind::Scope(tables, _) => self.0.extend(tables.iter().map(Mention::Table)),
            StatementKind::Ref { table, key, by, .. } => {
                self.0.push(Mention::Table(table));
                self.exprs(by.iter().chain([key]));
            }
            StatementKind::Magic(_)
            | StatementKind::Try { subject: None, .. }
            | StatementKind::Loop { kind: LoopKind::Each(_) | LoopKind::ToEnd, .. }
            | StatementKind::At { position: Position::Last(_), .. } => {}
        }
    }

    pub fn ty(&mut self, ty: &'m Type) {
        match &ty.kind {
            TypeKind::Named { name, generics, arguments } => {
                self.0.push(Mention::Type(name));
                generics.iter().for_each(|generic| self.ty(generic));
                self.exprs(arguments);
            }
            TypeKind::Array { element, length, fill } => {
                self.ty(element);
                self.length(length);
                self.exprs(fill.iter().map(|(Fill::Pad(unit) | Fill::Until(unit))| unit));
            }
        }
    }

    fn length(&mut self, length: &'m Length) {
        if let Length::Expr(value) | Length::Until(value) = length {
            self.exprs([value]);
        }
    }

    pub fn exprs(&mut self, exprs: impl IntoIterator<Item = &'m Expr>) {
        for expr in exprs {
            let mut inner = operands(expr);
            match (&expr.kind, &root_of(expr).kind) {
                (_, ExprKind::Name(_)) => {
                    self.0.push(Mention::Path(expr));
                    inner = indexes_in(expr);
                }
                (ExprKind::Call(name, _), _) => self.0.push(Mention::Call(name)),
                (ExprKind::EnumMember(of, member), _) => self.0.push(Mention::EnumMember(of, member)),
                _ => {}
            }
            self.exprs(inner);
        }
    }
}

/// The name that a path starts with, and its members.
pub fn names_in(path: &Expr) -> Vec<Name> {
    match &path.kind {
        ExprKind::Name(text) => vec![Name { text: text.clone(), span: path.span }],
        ExprKind::Member(base, name) => [names_in(base), vec![name.clone()]].concat(),
        ExprKind::Index(base, _) => names_in(base),
        _ => Vec::new(),
    }
}
