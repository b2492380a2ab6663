//! The names at the left margin.

use std::collections::HashMap;

use super::instance::Source;
use super::{Lowerer, Reported};
use crate::ast::{self, DeclarationKind};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{self, EnumId, ExternId, IntEncoding, IntWire};
use crate::source::Span;

#[derive(Clone, Copy)]
pub enum Declared<'m> {
    Record(Source<'m>),
    Alias(&'m [ast::Name], &'m ast::Type),
    Enum(EnumId),
    Extern(ExternId),
    ExternFn(ExternId),
    /// One with a mistake, which is not reported again.
    Broken,
}

impl<'m> Lowerer<'m> {
    pub fn declarations(&mut self) {
        let files = &self.module.files;
        self.spec.name = files.first().map_or("", name_of).to_owned();
        self.spec.plain = files.first().is_some_and(|file| file.plain);
        self.spec.files = files.iter().map(|file| (file.stem.clone(), file.doc.clone())).collect();
        let mut places = HashMap::new();
        let mut fresh = Vec::new();
        for declaration in files.iter().flat_map(|file| &file.declarations) {
            let ast::Name { text, span } = &declaration.name;
            let is_table = matches!(declaration.kind, DeclarationKind::Table { .. });
            match places.insert((is_table, text), *span) {
                Some(first) => _ = self.twice(&format!("`{text}` is declared twice"), *span, first),
                None => fresh.push(declaration),
            }
        }
        fresh.iter().for_each(|declaration| self.declare(declaration));
        self.complete_declarations(&fresh);
    }

    pub fn twice(&mut self, message: &str, span: Span, first: Span) -> Reported {
        self.report(Diagnostic::new(Code::Duplicate, span, message).related(first, "first here"))
    }

    fn declare(&mut self, declaration: &'m ast::Declaration) {
        let (name, doc, span) =
            (declaration.name.text.clone(), declaration.doc.clone(), declaration.name.span);
        let declared = match &declaration.kind {
            DeclarationKind::Record { generics, parameters, body } => Declared::Record(Source {
                name: &declaration.name.text,
                doc: &declaration.doc,
                span,
                generics,
                parameters,
                body,
            }),
            DeclarationKind::Alias { generics, target } => {
                let parameters: Vec<_> = generics.iter().map(|generic| &*generic.text).collect();
                let name =
                    if generics.is_empty() { name } else { format!("{name}<{}>", parameters.join(", ")) };
                self.spec.aliases.push(ir::Alias { name, doc, span, text: target.to_string() });
                Declared::Alias(generics, target)
            }
            DeclarationKind::Enum { .. } => {
                let base = IntWire { bits: 64, signed: true, encoding: IntEncoding::Bits };
                self.spec.enums.push(ir::Enum { name, doc, span, base, members: Vec::new() });
                Declared::Enum(EnumId(self.spec.enums.len() - 1))
            }
            DeclarationKind::Extern { borrows } => {
                self.spec.externs.push(ir::Extern { name, doc, span, borrows: *borrows });
                Declared::Extern(ExternId(self.spec.externs.len() - 1))
            }
            DeclarationKind::ExternFn => {
                self.spec.externs.push(ir::Extern { name, doc, span, borrows: false });
                Declared::ExternFn(ExternId(self.spec.externs.len() - 1))
            }
            DeclarationKind::Table { .. } => return,
        };
        self.declared.insert(&declaration.name.text, declared);
    }
}

pub fn name_of(file: &ast::File) -> &str {
    file.format.as_ref().map_or(&file.stem, |name| &name.text)
}
