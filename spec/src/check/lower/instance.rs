//! Lowering one record, for one list of type arguments.

use std::collections::HashMap;

use super::declaration::{Declared, name_of};
use super::resolve::{Bindings, Resolved};
use super::{Lowerer, Reported, Work, names};
use crate::ast;
use crate::check::draft::DefKind;
use crate::check::types::in_cell;
use crate::diagnostic::Code;
use crate::ir::{self, RecordId, ShapeId, Size, Type};
use crate::source::Span;

/// A value of about this many bytes, outside its lists, could overflow a stack.
const HEAVIEST: usize = 1 << 18;

/// The text of a record.
#[derive(Clone, Copy)]
pub struct Source<'m> {
    pub name: &'m str,
    pub doc: &'m str,
    pub span: Span,
    pub generics: &'m [ast::Name],
    pub parameters: &'m [(ast::Type, ast::Name)],
    pub body: &'m ast::Block,
}

impl<'m> Source<'m> {
    pub fn of_file(file: &'m ast::File) -> Self {
        let span = file.format.as_ref().map(|name| name.span).or(file.root.first().map(|first| first.span));
        let (name, span) = (name_of(file), span.unwrap_or_default());
        Self { name, doc: &file.doc, span, generics: &[], parameters: &[], body: &file.root }
    }

    /// Tells declarations apart, even a root from a record of its name.
    pub fn key(&self) -> *const ast::Block {
        self.body
    }
}

pub struct Instance<'m> {
    pub source: Source<'m>,
    /// None for a generic record that is used nowhere.
    pub arguments: Option<Vec<Resolved<'m>>>,
}

pub fn empty_record(name: &str, doc: &str, span: Span, id: RecordId) -> ir::Record {
    ir::Record {
        name: name.to_owned(),
        doc: doc.to_owned(),
        span,
        generics: Vec::new(),
        inputs: Vec::new(),
        shape: ShapeId(id.0),
        cells: Vec::new(),
        statements: Vec::new(),
        body: Vec::new(),
        before: Vec::new(),
        after: Vec::new(),
        exports: Vec::new(),
        size: Size::default(),
        recursive: false,
        places: false,
    }
}

impl<'m> Lowerer<'m> {
    pub fn lower_once(&mut self, id: RecordId) {
        if self.work[id.0].is_some() {
            return;
        }
        let source = self.instances[id.0].source;
        let mut work = Work::new(empty_record(source.name, source.doc, source.span, id));
        work.declares = names::declared_in(source.body);
        self.work[id.0] = Some(Box::new(work));
        self.stack.push(id);
        self.parameters(source);
        let body = self.block(source.body);
        self.draft().record.body = body;
        self.settle_the_rest();
        // Only now, so that an argument finds its context where the body uses it.
        self.generics(id);
        if self.here().weight > HEAVIEST {
            let message = format!("a value of `{}` is too large for the stack", source.name);
            self.hinted(
                Code::TooDeep,
                source.span,
                message,
                "read its repeated parts with a loop or an array",
            );
            self.here_mut().weight = 0;
        }
        self.finish(id);
        self.stack.pop();
    }

    /// The type parameters of the current record.
    pub fn bindings(&self) -> Bindings<'m> {
        let Some(instance) = self.stack.last().map(|id| &self.instances[id.0]) else {
            return Bindings::new();
        };
        let bound = instance.source.generics.iter().enumerate().map(|(place, name)| {
            let argument = instance.arguments.as_ref().map(|arguments| &arguments[place]);
            (&*name.text, Resolved::parameter(place, name, argument))
        });
        bound.collect()
    }

    fn parameters(&mut self, source: Source<'m>) {
        self.distinct(source.parameters.iter().map(|(_, name)| name));
        for (written, name) in source.parameters {
            let ty = self.resolve(written, &self.bindings()).and_then(|resolved| self.value_type(&resolved));
            let cell_type = in_cell(ty.as_ref().unwrap_or(&Type::Bool), &self.spec);
            let cell = self.draft().cell(&name.text, cell_type);
            let names = if let Ok(Type::Enum(id)) = ty { Some(id) } else { None };
            self.draft().record.inputs.push(ir::Input {
                name: name.text.clone(),
                cell,
                names,
                declared: true,
            });
            match ty {
                Ok(ty) => self.define(&name.text, DefKind::Parameter, Some((cell, ty))),
                Err(Reported) => self.define(&name.text, DefKind::Broken, None),
            };
        }
    }

    pub fn distinct(&mut self, names: impl Iterator<Item = &'m ast::Name>) {
        let mut places = HashMap::new();
        for name in names {
            if let Some(first) = places.insert(&name.text, name.span) {
                self.twice(&format!("there are two parameters called `{}`", name.text), name.span, first);
            }
        }
    }
}

impl<'m> Declared<'m> {
    pub fn record(&self) -> Option<Source<'m>> {
        if let Self::Record(source) = self { Some(*source) } else { None }
    }
}
