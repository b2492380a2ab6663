//! The names at the left margin.

mod alias;
mod quote;

use std::collections::HashMap;

use super::builtin;
use super::report::{Diagnostics, Lowering, Reported};
use super::resolve::Int;
use crate::ast::{self, DeclarationKind};
use crate::diagnostic::Code;
use crate::ir::{self, Endian, EnumId, ExternId, IntEncoding, IntWire};
use crate::source::Span;

/// Tells the declarations of records apart, even a root from a record of its name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum DeclId {
    /// The statements outside any record, by the number of their file.
    Root(usize),
    /// By its place in [`Declarations::in_order`].
    Record(usize),
}

#[derive(Clone, Copy)]
pub struct RecordText<'m> {
    pub id: DeclId,
    pub name: &'m str,
    pub doc: &'m str,
    pub span: Span,
    pub generics: &'m [ast::Name],
    pub parameters: &'m [(ast::Type, ast::Name)],
    pub body: &'m [ast::Statement],
}

#[derive(Clone, Copy)]
pub enum Declared<'m> {
    Record(RecordText<'m>),
    Alias(&'m [ast::Name], &'m ast::Type),
    Enum(EnumId),
    /// None until its forms have been lowered.
    Number(Option<Int>),
    Extern(ExternId),
    ExternFn(ExternId),
    /// One with a mistake, which is not reported again.
    Broken,
}

pub struct Declarations<'m> {
    pub module: &'m ast::Module,
    /// The enums, externs, tables and aliases. It has no records or shapes.
    pub spec: ir::Spec,
    pub by_name: HashMap<&'m str, Declared<'m>>,
    /// The `const`s, whose names are apart from those of types. One has its value once it has been lowered.
    pub constants: HashMap<&'m str, Option<Lowering<(ir::Constant, ir::Type)>>>,
    /// Without those that repeat a name.
    pub in_order: Vec<&'m ast::Declaration>,
}

pub fn declare<'m>(module: &'m ast::Module, report: &mut Diagnostics) -> Declarations<'m> {
    let files = &module.files;
    let spec = ir::Spec {
        name: files.first().map_or("", name_of).to_owned(),
        keeps_derived: files.first().is_some_and(|file| file.plain),
        files: files.iter().map(|file| (file.stem.clone(), file.doc.clone())).collect(),
        ..ir::Spec::default()
    };
    let (by_name, constants, in_order) = Default::default();
    let mut declared = Declarations { module, spec, by_name, constants, in_order };
    let mut places = HashMap::new();
    for declaration in files.iter().flat_map(|file| &file.declarations) {
        let ast::Name { text, span } = &declaration.name;
        let is_table = matches!(declaration.kind, DeclarationKind::Table { .. });
        let is_constant = matches!(declaration.kind, DeclarationKind::Const(_));
        match places.insert((is_table, is_constant, text), *span) {
            Some(first) => _ = report.twice(&format!("`{text}` is declared twice"), *span, first),
            None => declared.add(declaration),
        }
    }
    for root in (1..files.len()).map(|file| root_of(module, file)).filter(|root| !root.body.is_empty()) {
        declared.by_name.entry(root.name).or_insert(Declared::Record(root));
    }
    declared.break_alias_cycles(report);
    declared
}

/// The record that the statements outside any other form.
pub fn root_of(module: &ast::Module, place: usize) -> RecordText<'_> {
    let (id, file) = (DeclId::Root(place), &module.files[place]);
    let span = file.format.as_ref().map(|name| name.span).or(file.root.first().map(|first| first.span));
    let (name, span) = (name_of(file), span.unwrap_or_default());
    RecordText { id, name, doc: &file.doc, span, generics: &[], parameters: &[], body: &file.root }
}

impl<'m> Declarations<'m> {
    pub fn get(&self, name: &str) -> Option<Declared<'m>> {
        self.by_name.get(name).copied()
    }

    /// The byte order of the file that `span` is in.
    pub fn endian_at(&self, span: Span) -> Option<Endian> {
        self.module.files.get(span.file as usize)?.endian
    }

    /// `parameters` are the type parameters in scope.
    pub fn unknown_type(
        &self,
        name: &str,
        span: Span,
        parameters: impl IntoIterator<Item = &'m str>,
        report: &mut Diagnostics,
    ) -> Reported {
        if builtin::usual_meaning(name).is_some() {
            return report.ambiguous_type(name, span);
        }
        let known = self.by_name.keys().copied().chain(builtin::types()).chain(parameters);
        report.unknown(Code::UnknownType, (name, span), format!("there is no type `{name}`"), known)
    }

    fn add(&mut self, declaration: &'m ast::Declaration) {
        let (name, doc, span) =
            (declaration.name.text.clone(), declaration.doc.clone(), declaration.name.span);
        let id = DeclId::Record(self.in_order.len());
        self.in_order.push(declaration);
        let declared = match &declaration.kind {
            DeclarationKind::Record { generics, parameters, body } => {
                let (name, doc) = (&declaration.name.text, &declaration.doc);
                Declared::Record(RecordText { id, name, doc, span, generics, parameters, body })
            }
            DeclarationKind::Alias { generics, target } => {
                let parameters: Vec<_> = generics.iter().map(|generic| &*generic.text).collect();
                let name =
                    if generics.is_empty() { name } else { format!("{name}<{}>", parameters.join(", ")) };
                self.spec.aliases.push(ir::Alias { name, doc, span, text: target.to_string() });
                Declared::Alias(generics, target)
            }
            &DeclarationKind::Enum { is_flags, .. } => {
                let base = IntWire { bits: 64, signed: true, encoding: IntEncoding::Bits };
                self.spec.enums.push(ir::Enum { name, doc, span, base, members: Vec::new(), is_flags });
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
            DeclarationKind::Number(_) => Declared::Number(None),
            DeclarationKind::Table { .. } => return,
            DeclarationKind::Const(_) => {
                self.constants.insert(&declaration.name.text, None);
                return;
            }
        };
        self.by_name.insert(&declaration.name.text, declared);
    }
}

fn name_of(file: &ast::File) -> &str {
    file.format.as_ref().map_or(&file.stem, |name| &name.text)
}
