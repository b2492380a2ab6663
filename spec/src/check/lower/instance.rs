//! Lowering records: one instance for each list of type arguments.

use std::collections::{HashMap, HashSet};

use heck::ToSnakeCase;

use super::context::Need;
use super::declaration::{Declared, name_of};
use super::export::Exported;
use super::resolve::{Bindings, Resolved};
use super::{Lowerer, Lowering, Reported, Work, names};
use crate::ast::{self, DeclarationKind, StatementKind};
use crate::check::draft::{DefKind, Members, Route};
use crate::check::types::in_cell;
use crate::diagnostic::Code;
use crate::ir::{self, RecordId, ShapeId, Size, Type};
use crate::source::Span;

/// rustc gives up on types that nest 128 deep.
const DEEPEST: usize = 100;
/// How often one generic record can stand inside itself with other arguments.
const DEEPEST_GENERIC: usize = 32;
const MOST_GENERIC_INSTANCES: usize = 10_000;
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
    pub interface: Interface,
}

/// What a record's users need to know of it.
#[derive(Default, PartialEq)]
pub struct Interface {
    pub needs: Vec<Need>,
    pub members: Option<Members>,
    pub exports: HashMap<Route, Option<Exported>>,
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
    /// One round: the root, then the records that nothing names, which get their context from it, then the rest.
    pub fn all_records(&mut self) {
        let mut sources: Vec<_> = self.declared.values().filter_map(Declared::record).collect();
        sources.sort_unstable_by_key(|source| (source.span, source.name));
        let root = self.root_source(&sources);
        self.spec.root = root.and_then(|source| self.instance(source, Some(Vec::new()), source.span).ok());
        self.stack.extend(self.spec.root);
        let named = self.named_types();
        sources.sort_by_key(|source| (!source.generics.is_empty(), named.contains(source.name)));
        let (mut seen, mut checked) = (HashSet::new(), 0);
        for source in sources {
            seen.extend(self.instances[checked..].iter().map(|instance| instance.source.key()));
            checked = self.instances.len();
            if source.generics.is_empty() || !seen.contains(&source.key()) {
                let _ = self.instance(source, source.generics.is_empty().then(Vec::new), source.span);
            }
        }
        let mut next = 0;
        while next < self.instances.len() {
            self.lower_once(RecordId(next));
            next += 1;
        }
        self.stack.clear();
    }

    fn root_source(&self, records: &[Source<'m>]) -> Option<Source<'m>> {
        let file = self.module.files.first()?;
        if !file.root.is_empty() || records.is_empty() {
            return Some(Source::of_file(file));
        }
        let name = self.spec.name.to_snake_case();
        records
            .iter()
            .find(|source| source.generics.is_empty() && source.name.to_snake_case() == name)
            .copied()
    }

    /// The types that are named outside their own declaration.
    fn named_types(&self) -> HashSet<&'m str> {
        let mut named = HashSet::new();
        let mut add = |own: &str, block: &'m [ast::Statement], more: Option<&'m ast::Type>| {
            let mut found: Vec<&ast::Name> = Vec::new();
            more.into_iter().for_each(|ty| names::types_in(ty, &mut found));
            names::walk(block, &mut |statement| {
                if let StatementKind::Field(field) = &statement.kind {
                    names::types_in(&field.ty, &mut found);
                }
            });
            named.extend(found.into_iter().map(|name| &*name.text).filter(|name| *name != own));
        };
        for file in &self.module.files {
            add("", &file.root, None);
            for declaration in &file.declarations {
                match &declaration.kind {
                    DeclarationKind::Record { body, .. } => add(&declaration.name.text, body, None),
                    DeclarationKind::Alias { target, .. } => add("", &[], Some(target)),
                    _ => {}
                }
            }
        }
        named
    }

    /// The record for these type arguments, which is finished unless it is being lowered around here.
    pub fn instance(
        &mut self,
        source: Source<'m>,
        arguments: Option<Vec<Resolved<'m>>>,
        span: Span,
    ) -> Lowering<RecordId> {
        let keys =
            arguments.as_ref().map(|arguments| arguments.iter().map(|ty| &*ty.key).collect::<Vec<_>>());
        let key = format!("{:?}{keys:?}", source.key());
        let known = self.instance_ids.get(&key).copied();
        let open =
            || self.stack.iter().filter(|id| self.instances[id.0].source.key() == source.key()).count();
        let is_full = self.instances.len() > self.declared.len() + MOST_GENERIC_INSTANCES;
        let is_new = known.is_none() && !source.generics.is_empty();
        let is_begun = known.is_some_and(|id| self.work[id.0].is_some());
        if is_new && self.endless.contains(&source.key()) {
            return Err(Reported);
        }
        if is_new && (is_full || open() >= DEEPEST_GENERIC) {
            self.endless.insert(source.key());
            return Err(self.error(
                Code::TooDeep,
                span,
                format!("`{}` is used with ever new type arguments", source.name),
            ));
        }
        if !is_begun && self.stack.len() > DEEPEST {
            return Err(self.error(
                Code::TooDeep,
                span,
                format!("`{}` lies more than {DEEPEST} records deep", source.name),
            ));
        }
        let id = known.unwrap_or_else(|| {
            self.instance_ids.insert(key, RecordId(self.instances.len()));
            self.instances.push(Instance { source, arguments, interface: Interface::default() });
            self.work.push(None);
            RecordId(self.instances.len() - 1)
        });
        self.lower_once(id);
        let height = if self.work_on(id).finished { self.work_on(id).height + 1 } else { 1 };
        if height > DEEPEST {
            let message = format!("`{}` holds records more than {DEEPEST} deep", source.name);
            self.work_on_mut(id).height = 0;
            return Err(self.error(Code::TooDeep, span, message));
        }
        self.here_mut().height = height.max(self.here().height);
        Ok(id)
    }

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

    fn generics(&mut self, id: RecordId) {
        let Instance { source, arguments, .. } = &self.instances[id.0];
        let (names, arguments) = (source.generics, arguments.clone());
        self.distinct(names.iter());
        for (place, name) in names.iter().enumerate() {
            let argument = arguments.as_ref().map(|arguments| {
                let ty = self.value_type(&arguments[place]);
                (arguments[place].text.clone(), self.or_placeholder(ty, Type::Bool))
            });
            self.draft().record.generics.push(ir::Generic { name: name.text.clone(), argument });
        }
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

    fn distinct(&mut self, names: impl Iterator<Item = &'m ast::Name>) {
        let mut places = HashMap::new();
        for name in names {
            if let Some(first) = places.insert(&name.text, name.span) {
                self.twice(&format!("there are two parameters called `{}`", name.text), name.span, first);
            }
        }
    }

    /// Ends a record, and compares it with what its users inside it were told.
    fn finish(&mut self, id: RecordId) {
        let members = self.members();
        self.draft().members = members.clone();
        let work = self.here_mut();
        work.finished = true;
        let context: Vec<_> = work.needs.iter().map(Need::input).collect();
        work.draft.record.inputs.extend(context);
        let (needs, promised, consulted) = (work.needs.clone(), work.promised.clone(), work.consulted);
        if consulted {
            let exports = promised
                .into_iter()
                .map(|route| (route.clone(), self.export(id, &route, Span::default()).ok().flatten()));
            let interface = Interface { exports: exports.collect(), needs, members: Some(members) };
            self.stale |= interface != self.instances[id.0].interface;
            self.instances[id.0].interface = interface;
        }
    }
}

impl<'m> Declared<'m> {
    fn record(&self) -> Option<Source<'m>> {
        if let Self::Record(source) = self { Some(*source) } else { None }
    }
}
