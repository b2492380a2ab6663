//! What holds for a type wherever it is used.

use std::collections::BTreeMap;

use super::unsupported;
use crate::diagnostic::Diagnostic;
use crate::graph::Components;
use crate::ksy::model::{ClassId, MemberId, Repeat, Role, Size};
use crate::ksy::term::{Form, Kind, Layout, Program, Reading, Term, Ty};

/// Each list has an entry for each class.
pub struct Survey {
    /// Whether its stream can be a part of the file or of a decoded region, rather than all of it.
    pub confined: Vec<bool>,
    /// Whether it can lie in a decoded region.
    pub decoded: Vec<bool>,
    /// Whether its stream is always that of its `_parent`.
    pub shares_stream: Vec<bool>,
    /// Whether a type of its own file holds it.
    pub nested: Vec<bool>,
    /// Whether it can read up to the end of its stream.
    pub seeks_end: Vec<bool>,
    /// Whether its `seq` always takes a byte or a bit.
    pub takes_bytes: Vec<bool>,
    /// Whether any objects share a byte. This alone is one for the whole spec.
    pub shares_bytes: bool,
    /// The member that holds it, if no other does, and that one holds just one object.
    pub only_use: Vec<Option<MemberId>>,
}

/// A field or an instance, with a type that it can hold.
struct Use<'p> {
    by: MemberId,
    reading: &'p Reading,
    class: ClassId,
}

fn readings(program: &Program) -> impl Iterator<Item = (MemberId, &Reading)> {
    let members = (0..program.fields.len()).flat_map(|class| program.model.members(class));
    members.filter_map(|id| Some((id, program.reading(id)?)))
}

fn uses(program: &Program) -> Vec<Use<'_>> {
    let held =
        readings(program).flat_map(|(by, reading)| reading.forms().map(move |form| (by, reading, form)));
    held.filter_map(|(by, reading, form)| Some(Use { by, reading, class: form.class()? })).collect()
}

/// The least set of classes that has each for which `belongs` holds, given the set so far.
fn closure(count: usize, belongs: impl Fn(&[bool]) -> Vec<ClassId>) -> Vec<bool> {
    let mut set = vec![false; count];
    loop {
        let new: Vec<_> = belongs(&set).into_iter().filter(|&class| !set[class]).collect();
        if new.is_empty() {
            return set;
        }
        new.into_iter().for_each(|class| set[class] = true);
    }
}

/// For each class, whether it is one of `held` or can hold one.
pub fn holders(program: &Program, held: Vec<ClassId>) -> Vec<bool> {
    let uses = uses(program);
    closure(program.fields.len(), |set| {
        uses.iter().filter(|u| set[u.class]).map(|u| u.by.class).chain(held.clone()).collect()
    })
}

impl Survey {
    pub fn new(program: &Program) -> Self {
        let (uses, classes) = (uses(program), &program.model.classes);
        let held_where = |test: &dyn Fn(&Use, &[bool]) -> bool| {
            closure(classes.len(), |set| uses.iter().filter(|u| test(u, set)).map(|u| u.class).collect())
        };
        let is_roots = |io: &Term| matches!(&io.kind, Kind::Io(of) if matches!(&of.kind, Kind::Root(of) if of.kind == Kind::This));
        let confined = held_where(&|u, confined| match &u.reading.io {
            _ if u.reading.extent.is_given() => !u.reading.decodes(),
            Some(io) => !is_roots(io) || confined[classes[u.by.class].top],
            None => confined[u.by.class],
        });
        let apart = held_where(&|u, _| {
            let Reading { extent, io, parent, .. } = u.reading;
            extent.is_given() || io.is_some() || parent.kind != Kind::This
        });
        let seeks_end = closure(classes.len(), |set| {
            let in_place =
                readings(program).filter(|(_, reading)| reading.pos.is_none() && reading.io.is_none());
            in_place.filter(|(_, reading)| reading.seeks_end(set)).map(|(id, _)| id.class).collect()
        });
        let shares_bytes = program.shares_bytes();
        let takes_bytes = closure(classes.len(), |set| {
            let sure = readings(program).filter(|&(id, reading)| {
                let once = matches!(reading.repeat, Repeat::Once | Repeat::Until(_));
                program.model[id].role == Role::Seq
                    && program[id].condition.is_none()
                    && once
                    && !(shares_bytes && reading.bit_order().is_some())
                    && reading.takes_bytes(set)
            });
            sure.map(|(id, _)| id.class).collect()
        });
        let mut uses_of = vec![Vec::new(); classes.len()];
        uses.iter().for_each(|u| uses_of[u.class].push(u));
        let only_use = |uses: Vec<&Use>| match uses[..] {
            [only] if only.reading.subject.is_none() && !only.reading.repeats() => Some(only.by),
            _ => None,
        };
        Self {
            only_use: uses_of.into_iter().map(only_use).collect(),
            confined,
            decoded: held_where(&|u, decoded| {
                let may_lead_in =
                    u.reading.io.as_ref().is_some_and(|io| !is_roots(io)) && decoded.contains(&true);
                u.reading.decodes() || decoded[u.by.class] || may_lead_in
            }),
            shares_stream: apart.into_iter().map(|apart| !apart).collect(),
            nested: held_where(&|u, _| classes[u.by.class].top == classes[u.class].top),
            seeks_end,
            takes_bytes,
            shares_bytes,
        }
    }
}

impl Form {
    pub(super) fn class(&self) -> Option<ClassId> {
        if let Layout::User(class) = self.layout { Some(class) } else { None }
    }
}

impl Reading {
    /// Whether an object in it is read from bytes other than the file's.
    pub(super) fn decodes(&self) -> bool {
        self.process.is_some()
            || self.extent.terminator.is_some()
            || self.extent.pad.is_some() && self.extent.is_given()
    }

    pub(super) fn seeks_end(&self, classes: &[bool]) -> bool {
        let holds_one = || self.forms().filter_map(Form::class).any(|class| classes[class]);
        match self.extent.size {
            _ if matches!(self.repeat, Repeat::ToEnd) => true,
            Size::ToEnd => true,
            Size::Bytes(_) => false,
            Size::Unsized => !self.extent.eos_error || (!self.extent.is_given() && holds_one()),
        }
    }

    /// Whether each item takes a byte or a bit.
    pub(super) fn takes_bytes(&self, classes: &[bool]) -> bool {
        let takes = |form: &Form| match (&form.layout, &self.extent.size) {
            (Layout::Number(..) | Layout::Bits { .. }, _) => true,
            (Layout::Contents(bytes), _) => !bytes.is_empty(),
            (_, Size::Bytes(size)) => size.constant() > Some(0),
            (_, Size::ToEnd) => false,
            (Layout::User(class), _) if !self.extent.is_given() => classes[*class],
            _ => self.extent.consume && self.extent.eos_error,
        };
        !self.is_partial() && self.forms().all(takes)
    }

    /// Its expressions.
    pub(super) fn terms(&self) -> Vec<&Term> {
        let mut terms: Vec<_> = [&self.subject, &self.pos, &self.io].into_iter().flatten().collect();
        terms.extend(self.cases.iter().flat_map(|(key, form)| key.iter().chain(&form.arguments)));
        terms.extend(self.process.iter().flat_map(|(_, arguments)| arguments).chain(&self.valid));
        if let Size::Bytes(size) = &self.extent.size {
            terms.push(size);
        }
        if let Repeat::Count(term) | Repeat::Until(term) = &self.repeat {
            terms.push(term);
        }
        terms
    }
}

impl Program {
    /// Whether a value of this type can be an object of one of `classes`.
    pub(super) fn may_hold(&self, ty: &Ty, classes: &[bool]) -> bool {
        match ty.leaf() {
            Ty::User(class) => classes[*class],
            Ty::Switch(switch) => self.variants(*switch).iter().any(|ty| self.may_hold(ty, classes)),
            other => *other == Ty::Any,
        }
    }

    /// Whether the last field of a class always takes all that its stream has left.
    pub(super) fn uses_up(&self, class: ClassId) -> bool {
        let last =
            self.model.with_role(class, Role::Seq).next_back().filter(|&id| self[id].condition.is_none());
        last.and_then(|id| self.reading(id)).is_some_and(|reading| {
            let is_number = |form: &Form| matches!(form.layout, Layout::Number(..) | Layout::Bits { .. });
            let takes_rest = matches!(reading.extent.size, Size::ToEnd) && !reading.forms().any(is_number);
            matches!(reading.repeat, Repeat::ToEnd) || (takes_rest && !reading.repeats())
        })
    }

    /// The bits of a class's `seq`, if it is plain enough to tell.
    pub(super) fn plain_bits(&self, class: ClassId) -> Option<i128> {
        let bits = self.model.with_role(class, Role::Seq).map(|id| {
            let reading =
                self.reading(id).filter(|reading| self[id].condition.is_none() && !reading.repeats())?;
            let [(None, form)] = &reading.cases[..] else { return None };
            match (&form.layout, &reading.extent.size) {
                (Layout::Number(_, bytes, _), _) => Some(i128::from(*bytes) * 8),
                (Layout::Bits { width, .. }, _) => Some(i128::from(*width)),
                (Layout::Contents(bytes), _) => Some(bytes.len() as i128 * 8),
                (_, Size::Bytes(size)) => Some(i128::from(u32::try_from(size.constant()?).ok()?) * 8),
                _ => None,
            }
        });
        bits.sum()
    }
}

/// The instances that always lead back to their own type, so that reading them all would never end.
pub fn endless_instances(program: &Program) -> BTreeMap<MemberId, Diagnostic> {
    let mut sure = uses(program);
    sure.retain(|u| program[u.by].condition.is_none() && !u.reading.repeats() && u.reading.subject.is_none());
    let mut endless = BTreeMap::new();
    let mut edges = vec![Vec::new(); program.fields.len()];
    sure.iter().for_each(|u| edges[u.by.class].push(u.class));
    let cycles = Components::of(&edges).group_of;
    sure.retain(|u| cycles[u.by.class] == cycles[u.class]);
    for first in sure.iter().filter(|u| program.model[u.by].role == Role::Instance) {
        let reached = closure(program.fields.len(), |set| {
            let next = sure.iter().filter(|u| set[u.by.class] && !endless.contains_key(&u.by));
            next.map(|u| u.class).chain([first.class]).collect()
        });
        if reached[first.by.class] {
            let why = unsupported(program.model[first.by].name.span, "it always holds another of itself");
            endless.insert(first.by, why);
        }
    }
    endless
}
