//! The names at the left margin.

use std::collections::HashMap;

use super::instance::Source;
use super::resolve::{Bindings, TypeKind};
use super::{Lowerer, Lowering, Reported, names};
use crate::ast::{self, DeclarationKind};
use crate::check::graph::Components;
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{self, EnumId, ExternId, IntEncoding, IntWire, TableId};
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
        for file in files.iter().skip(1).filter(|file| !file.root.is_empty()) {
            self.declared.entry(name_of(file)).or_insert(Declared::Record(Source::of_file(file)));
        }
        self.break_alias_cycles(&fresh);
        for declaration in fresh {
            match &declaration.kind {
                DeclarationKind::Enum { base, members } => self.enumeration(declaration, base, members),
                DeclarationKind::Table { first, new } => {
                    self.table(declaration, first.as_ref(), new.as_ref())
                }
                _ => {}
            }
        }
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

    /// Reports the aliases that lead back to themselves or name no type, used or not.
    fn break_alias_cycles(&mut self, declarations: &[&'m ast::Declaration]) {
        let aliases = declarations.iter().filter_map(|declaration| match &declaration.kind {
            DeclarationKind::Alias { generics, target } => Some((&declaration.name, generics, target)),
            _ => None,
        });
        let aliases: Vec<_> = aliases.collect();
        let places: HashMap<_, _> =
            aliases.iter().enumerate().map(|(place, (name, ..))| (&*name.text, place)).collect();
        let mut edges = Vec::new();
        for (alias, generics, target) in &aliases {
            let mut named: Vec<&ast::Name> = Vec::new();
            names::types_in(target, &mut named);
            named.retain(|name| generics.iter().all(|generic| generic.text != name.text));
            // In `type u32 = u32`, the second is the built-in one.
            named.retain(|name| name.text != alias.text || super::builtin::type_named(&name.text).is_none());
            for name in &named {
                if !self.declared.contains_key(&*name.text)
                    && super::builtin::type_named(&name.text).is_none()
                {
                    self.unknown_type(name);
                    self.declared.insert(&alias.text, Declared::Broken);
                }
            }
            edges.push(named.iter().filter_map(|name| places.get(&*name.text).copied()).collect());
        }
        let components = Components::of(&edges);
        for group in components.groups.iter().filter(|group| components.is_cyclic(group[0], &edges)) {
            let name = aliases[group[0]].0;
            let message = format!("the alias `{}` stands for itself", name.text);
            self.hinted(Code::Cycle, name.span, message, "only a record can hold itself");
            self.declared.extend(group.iter().map(|&place| (&*aliases[place].0.text, Declared::Broken)));
        }
    }

    fn enumeration(
        &mut self,
        declaration: &'m ast::Declaration,
        base: &'m ast::Type,
        members: &'m [ast::Member],
    ) {
        let Some(&Declared::Enum(id)) = self.declared.get(&*declaration.name.text) else { return };
        match self.enum_base(base) {
            Ok(base) => self.spec[id].base = base,
            Err(Reported) => {
                self.declared.insert(&declaration.name.text, Declared::Broken);
                return;
            }
        }
        let (mut by_name, mut by_value, mut next) = (HashMap::new(), HashMap::new(), 0);
        for member in members {
            let (ast::Name { text, span }, range) = (&member.name, self.spec[id].base.range());
            let Ok(value) = member.value.as_ref().map_or(Ok(next), |value| self.int_constant(value)) else {
                continue;
            };
            next = value.saturating_add(1);
            if let Some(first) = by_name.insert(text, *span) {
                self.twice(&format!("`{text}` is listed twice"), *span, first);
            } else if let Some(first) = by_value.insert(value, &member.name) {
                self.twice(&format!("`{text}` and `{}` are both {value}", first.text), *span, first.span);
            } else if !range.contains(value) {
                self.error(
                    Code::OutOfRange,
                    *span,
                    format!("`{text}` is {value}, which does not fit `{base}`"),
                );
            }
            self.spec[id].members.push(ir::Member { name: text.clone(), value, doc: member.doc.clone() });
        }
    }

    fn enum_base(&mut self, base: &'m ast::Type) -> Lowering<IntWire> {
        match self.resolve(base, &Bindings::new())?.kind {
            TypeKind::Int(int) if int.bits <= 64 && int.bits % 8 != 0 => {
                Ok(IntWire { bits: int.bits, signed: int.signed, encoding: IntEncoding::Bits })
            }
            TypeKind::Int(int) if int.bits <= 64 => self.int_wire(int, base.span),
            _ => Err(self.error(
                Code::Mismatch,
                base.span,
                format!("an enum needs an integer of at most 64 bits, not `{base}`"),
            )),
        }
    }

    fn table(
        &mut self,
        declaration: &ast::Declaration,
        first: Option<&'m ast::Expr>,
        new: Option<&'m ast::Expr>,
    ) {
        let first = first.and_then(|first| self.int_constant(first).ok()).unwrap_or(0);
        let new = new.map(|new| self.int_constant(new).unwrap_or(-1));
        self.spec.tables.push(ir::Table {
            name: declaration.name.text.clone(),
            doc: declaration.doc.clone(),
            first,
            new,
        });
    }

    pub fn table_named(&mut self, name: &ast::Name) -> Lowering<TableId> {
        let known: Vec<_> = self.spec.tables.iter().map(|table| table.name.clone()).collect();
        let place = known.iter().position(|known| *known == name.text);
        let message = || format!("there is no table `{0}`; `table {0}` declares one", name.text);
        place.map(TableId).ok_or_else(|| self.unknown(Code::UnknownType, name, message(), &known))
    }
}

pub fn name_of(file: &ast::File) -> &str {
    file.format.as_ref().map_or(&file.stem, |name| &name.text)
}
