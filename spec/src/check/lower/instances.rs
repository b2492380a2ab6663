//! The records of a spec, one instance for each list of type arguments, and what ties them to one another.

use std::collections::{HashMap, HashSet};
use std::ops::{Index, IndexMut};

use super::builder::BodyBuilder;
use super::facts::Facts;
use super::names::Names;
use crate::check::body::{AccessPath, Members};
use crate::check::declare::{DeclId, RecordText};
use crate::check::logic::{Formula, Term};
use crate::check::report::{Diagnostics, Lowering, Reported};
use crate::check::resolve::{Bindings, Resolved, TypeKey, TypeKeys};
use crate::diagnostic::Code;
use crate::graph::{reached, reversed};
use crate::ir::{CellId, Expr, Input, RecordId, Type};
use crate::source::Span;

/// How often one generic record can stand inside itself with other arguments.
const DEEPEST_GENERIC: usize = 32;
const MOST_GENERIC_INSTANCES: usize = 10_000;
/// rustc gives up on types that nest 128 deep.
const DEEPEST: usize = 100;

#[derive(Default)]
pub struct Instances<'m> {
    pub list: Vec<Instance<'m>>,
    ids: HashMap<(DeclId, Option<Vec<TypeKey>>), RecordId>,
    types: TypeKeys,
    /// The records being lowered, innermost last.
    pub stack: Vec<RecordId>,
    /// Whether a record has turned out other than its users were told.
    pub stale: bool,
    /// Whether all that the root holds has been lowered.
    pub is_past_root: bool,
    /// The generic records that have been reported for having no end of instances.
    endless: HashSet<DeclId>,
}

pub struct Instance<'m> {
    pub source: RecordText<'m>,
    /// None for a generic record that is used nowhere.
    pub arguments: Option<Vec<Resolved<'m>>>,
    /// As the last round found it.
    pub interface: Interface,
    pub links: Links,
    /// None until this round begins it. While it is the innermost, the lowerer has the real thing.
    pub work: Option<Box<Work<'m>>>,
}

/// The state of a record that is not the one being lowered.
pub struct Work<'m> {
    pub body: BodyBuilder,
    pub names: Names<'m>,
    pub facts: Facts,
}

/// What this round has found of a record's ties to others.
#[derive(Default)]
pub struct Links {
    pub finished: bool,
    /// About how many bytes its value takes in memory, once it is finished.
    pub weight: usize,
    /// How many levels of records it holds.
    height: usize,
    holds: Vec<usize>,
    pub needs: Vec<ContextInput>,
    /// For each of those, its term and the conditions under which it is read.
    pub needed_when: Vec<(Term, Vec<Formula>)>,
    pub exports: HashMap<AccessPath, Option<Exported>>,
    /// The exports that were asked for before it was finished.
    pub promised: Vec<AccessPath>,
    /// Whether it was used before it was finished.
    pub consulted: bool,
    /// Whether another round could find it otherwise: it has a diagnostic, or gives or takes context or an export.
    pub is_tied: bool,
    /// Whether a field with a mistake, in it or in a record inside it, may have been meant to hold a record.
    has_lost_a_use: bool,
}

/// What a record's users need to know of it.
#[derive(Default, PartialEq)]
pub struct Interface {
    pub needs: Vec<ContextInput>,
    pub members: Option<Members>,
    pub exports: HashMap<AccessPath, Option<Exported>>,
}

/// Something that a record takes from those around it.
#[derive(Clone, PartialEq)]
pub struct ContextInput {
    pub path: AccessPath,
    pub cell: CellId,
    pub cell_type: Type,
    /// As [`Found`](super::value::Found) has them.
    pub ty: Type,
    pub firsts: Vec<Expr>,
    /// Where it is first used.
    pub span: Span,
}

impl ContextInput {
    pub fn input(&self) -> Input {
        let names = if let (Type::Enum(id), []) = (&self.ty, &self.firsts[..]) { Some(*id) } else { None };
        Input { name: self.path.to_string(), cell: self.cell, names, declared: false }
    }
}

#[derive(Clone, PartialEq)]
pub struct Exported {
    /// Its place among the record's exports.
    pub index: usize,
    /// An integer, an enum or `bool`.
    pub ty: Type,
    /// For a list with one for each pass of a loop, the index of the first.
    pub first: Option<i128>,
}

impl<'m> Instances<'m> {
    /// The record being lowered.
    pub fn current(&mut self) -> &mut Instance<'m> {
        &mut self.list[self.stack.last().expect("only a record has links").0]
    }

    /// The records around that one, innermost first.
    pub fn outer(&self) -> impl Iterator<Item = &Work<'m>> {
        self.stack.iter().rev().skip(1).filter_map(|&id| self[id].work.as_deref())
    }

    /// The type parameters of the record being lowered.
    pub fn bindings(&self) -> Bindings<'m> {
        let Some(instance) = self.stack.last().map(|&id| &self[id]) else { return Bindings::new() };
        let bound = instance.source.generics.iter().enumerate().map(|(place, name)| {
            let argument = instance.arguments.as_ref().map(|arguments| &arguments[place]);
            (&*name.text, Resolved::parameter(place, name, argument))
        });
        bound.collect()
    }

    /// The instance for these type arguments, in a spec of so many declarations, unless it is one too many.
    pub fn find_or_add(
        &mut self,
        source: RecordText<'m>,
        arguments: Option<Vec<Resolved<'m>>>,
        declarations: usize,
        span: Span,
        report: &mut Diagnostics,
    ) -> Lowering<RecordId> {
        let key = (source.id, arguments.as_ref().map(|arguments| self.types.keys(arguments)));
        let known = self.ids.get(&key).copied();
        let open = || self.stack.iter().filter(|&&id| self[id].source.id == source.id).count();
        let is_full = self.list.len() > declarations + MOST_GENERIC_INSTANCES;
        let is_new = known.is_none() && !source.generics.is_empty();
        let message = if is_new && self.endless.contains(&source.id) {
            return Err(Reported);
        } else if is_new && (is_full || open() >= DEEPEST_GENERIC) {
            self.endless.insert(source.id);
            format!("`{}` is used with ever new type arguments", source.name)
        } else if known.is_none_or(|id| self[id].work.is_none()) && self.stack.len() > DEEPEST {
            format!("`{}` lies more than {DEEPEST} records deep", source.name)
        } else {
            return Ok(*self.ids.entry(key).or_insert_with(|| {
                let (interface, links) = Default::default();
                self.list.push(Instance { source, arguments, interface, links, work: None });
                RecordId(self.list.len() - 1)
            }));
        };
        Err(report.error(Code::TooDeep, span, message))
    }

    /// Notes that the record being lowered holds `id`.
    pub fn hold(&mut self, id: RecordId, span: Span, report: &mut Diagnostics) -> Lowering<()> {
        let Instance { source, links, .. } = &mut self[id];
        let height = if links.finished { links.height + 1 } else { 1 };
        if height > DEEPEST {
            links.height = 0;
            let message = format!("`{}` holds records more than {DEEPEST} deep", source.name);
            return Err(report.error(Code::TooDeep, span, message));
        }
        if let Some(&user) = self.stack.last() {
            let is_cycle = !self[id].links.finished;
            let links = &mut self[user].links;
            (links.height, links.is_tied) = (height.max(links.height), links.is_tied || is_cycle);
            links.holds.push(id.0);
        }
        Ok(())
    }

    pub fn lose_a_use(&mut self) {
        self.stack.iter().for_each(|id| self.list[id.0].links.has_lost_a_use = true);
    }

    /// Whether a record that nothing holds might have had this name as context, but for a mistake.
    pub fn may_be_context(&self, name: &str) -> bool {
        let mut users =
            self.list.iter().filter(|user| user.links.has_lost_a_use).filter_map(|user| user.work.as_ref());
        self.is_past_root && users.any(|work| work.names.knows(name))
    }

    /// What the last round found out about a record that is not finished.
    pub fn consult(&mut self, id: RecordId) -> &Interface {
        self[id].links.consulted = true;
        &self[id].interface
    }

    /// Forgets the work on the records of cycles, on those with ties, and on all that hold one of these.
    pub fn next_round(&mut self) {
        self.endless.clear();
        self.is_past_root = false;
        let users = reversed(&Vec::from_iter(self.list.iter().map(|user| user.links.holds.clone())));
        let unsure =
            (0..users.len()).filter(|&id| self.list[id].links.is_tied || self.list[id].links.consulted);
        let again = reached(&users, unsure.collect());
        for (instance, _) in self.list.iter_mut().zip(again).filter(|(_, again)| *again) {
            (instance.links, instance.work) = Default::default();
        }
    }
}

impl<'m> Index<RecordId> for Instances<'m> {
    type Output = Instance<'m>;
    fn index(&self, id: RecordId) -> &Instance<'m> {
        &self.list[id.0]
    }
}

impl IndexMut<RecordId> for Instances<'_> {
    fn index_mut(&mut self, id: RecordId) -> &mut Self::Output {
        &mut self.list[id.0]
    }
}
