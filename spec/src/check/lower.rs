//! From the syntax tree to records whose names, types and expressions are resolved.
//!
//! [`Lowerer`] walks the tree in layers, each of which calls only those after it: [`record`], [`statement`], [`expr`]
//! and [`lookup`]. The one way back is to ask for a record, which is lowered on demand, since its context is typed from
//! its users. The state is in parts that know nothing of the walk: [`builder`], [`names`], [`facts`] and [`instances`].

mod builder;
mod constants;
mod expr;
mod facts;
mod fold;
mod forms;
mod instances;
mod lookup;
mod names;
mod record;
mod rounds;
mod slots;
mod statement;
mod value;

use std::collections::HashMap;
use std::mem;

use super::body::Body;
use super::declare::Declarations;
use super::logic::{Formula, Logic};
use super::members;
use super::report::{Diagnostics, Lowering, Reported};
use super::resolve::{Bindings, Resolved, Resolver};
use super::scope::Key;
use crate::ast;
use crate::diagnostic::Code;
use crate::ir::{self, RecordId, StatementId};
use crate::source::Span;
use builder::BodyBuilder;
use facts::Facts;
use instances::Instances;
use names::Names;

pub use constants::constants;

/// What lowering gives the later passes.
pub struct Lowered {
    /// One for each [`RecordId`].
    pub bodies: Vec<Body>,
    pub root: Option<RecordId>,
    /// For each record, the first instance of its declaration.
    pub first_instances: Vec<RecordId>,
    pub logic: Logic,
}

impl Lowered {
    /// For each record, the fields that hold it.
    pub fn users(&self) -> Vec<Vec<(RecordId, StatementId)>> {
        let mut users = vec![Vec::new(); self.bodies.len()];
        for (outer, body) in self.bodies.iter().enumerate() {
            for (id, inner) in body.held() {
                users[inner.0].push((RecordId(outer), id));
            }
        }
        users
    }
}

struct Lowerer<'m> {
    is_cancelled: &'m dyn Fn() -> bool,
    declared: &'m Declarations<'m>,
    /// That of the declarations.
    spec: &'m ir::Spec,
    report: Diagnostics,
    instances: Instances<'m>,
    // These three are those of the innermost record, or empty outside any.
    body: BodyBuilder,
    names: Names<'m>,
    facts: Facts,
}

pub fn lower(declared: &Declarations, is_cancelled: &dyn Fn() -> bool, report: &mut Diagnostics) -> Lowered {
    let mut lowerer = Lowerer { is_cancelled, ..Lowerer::new(declared, mem::take(report)) };
    let root = lowerer.records();
    *report = lowerer.report;
    let (mut firsts, mut first_instances, mut bodies) = (HashMap::new(), Vec::new(), Vec::new());
    for (id, instance) in lowerer.instances.list.into_iter().enumerate() {
        first_instances.push(*firsts.entry(instance.source.id).or_insert(RecordId(id)));
        bodies.extend(instance.work.map(|work| work.body.built));
    }
    members::keep(&mut bodies);
    Lowered { bodies, root, first_instances, logic: lowerer.facts.logic }
}

impl<'m> Lowerer<'m> {
    fn new(declared: &'m Declarations<'m>, report: Diagnostics) -> Self {
        let spec = &declared.spec;
        let (body, (instances, names, facts)) = (BodyBuilder::new(ir::Record::default()), Default::default());
        Self { is_cancelled: &|| false, declared, spec, report, instances, body, names, facts }
    }

    /// Changes which records are open, and goes on in the innermost.
    fn switch<T>(&mut self, change: impl FnOnce(&mut Vec<RecordId>) -> T) -> T {
        self.body.broken = self.report.has_failed;
        self.swap_with_innermost();
        let result = change(&mut self.instances.stack);
        self.swap_with_innermost();
        self.report.has_failed = self.body.broken;
        result
    }

    fn swap_with_innermost(&mut self) {
        let Some(&id) = self.instances.stack.last() else { return };
        let work = self.instances[id].work.as_mut().expect("a record is begun before it is entered");
        mem::swap(&mut self.body, &mut work.body);
        mem::swap(&mut self.names, &mut work.names);
        mem::swap(&mut self.facts, &mut work.facts);
        mem::swap(&mut self.facts.logic, &mut work.facts.logic);
    }

    fn inside<T>(&mut self, id: RecordId, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.switch(|stack| stack.push(id));
        let result = lower(self);
        self.switch(Vec::pop);
        result
    }

    /// The body of a record that has been begun.
    fn body_of(&self, id: RecordId) -> &Body {
        let parked = self.instances[id].work.as_ref().filter(|_| self.instances.stack.last() != Some(&id));
        parked.map_or(&self.body, |work| &work.body)
    }

    fn is_broken(&self, id: RecordId) -> bool {
        if self.instances.stack.last() == Some(&id) {
            self.report.has_failed
        } else {
            self.body_of(id).broken
        }
    }

    /// The open records, innermost first.
    fn open_records(&self) -> impl Iterator<Item = (&BodyBuilder, &Names<'m>)> {
        [(&self.body, &self.names)]
            .into_iter()
            .chain(self.instances.outer().map(|work| (&work.body, &work.names)))
    }

    /// Asks about a type as it stands here.
    fn types<T>(&mut self, ask: impl FnOnce(&mut Resolver<'_, 'm>, &Bindings<'m>) -> T) -> T {
        let is_field = &|name: &str| {
            let mut open = self.instances.outer().map(|work| &work.names).chain([&self.names]);
            open.any(|names| names.scope.get(&Key::value(name)).is_some())
        };
        let (declared, report) = (self.declared, &mut self.report);
        ask(&mut Resolver { declared, report, is_field, expanding: Vec::new() }, &self.instances.bindings())
    }

    fn resolve(&mut self, ty: &'m ast::Type) -> Lowering<Resolved<'m>> {
        self.types(|types, bindings| types.resolve(ty, bindings))
    }

    fn has_stack(&mut self, span: Span) -> Lowering<()> {
        let message = "this nests too deeply for the stack that the checker has";
        if crate::stack::is_spent() { Err(self.report.error(Code::TooDeep, span, message)) } else { Ok(()) }
    }

    /// Lowers something that is evaluated only if `condition` holds.
    fn assuming<T>(&mut self, condition: Formula, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.facts.assumed.push(condition);
        let result = lower(self);
        self.facts.assumed.pop();
        result
    }

    /// Lowers the value of a computed field or a `let`.
    fn computing<T>(&mut self, id: StatementId, lower: impl FnOnce(&mut Self) -> T) -> T {
        self.body.computing = Some(id);
        let result = lower(self);
        self.body.computing = None;
        result
    }

    /// Lowers every item, so that all their mistakes are reported.
    fn all<I, T>(
        &mut self,
        items: &'m [I],
        mut lower: impl FnMut(&mut Self, &'m I) -> Lowering<T>,
    ) -> Lowering<Vec<T>> {
        let mut lowered = Vec::new();
        for item in items {
            if let Ok(item) = lower(self, item) {
                lowered.push(item);
            }
        }
        if lowered.len() == items.len() { Ok(lowered) } else { Err(Reported) }
    }
}
