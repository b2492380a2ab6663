//! Works out which object an expression means, as far as that can be known without reading.
//!
//! Afterwards a path starts at the object itself, its draft, the current item or something outside it, and no
//! choice, alias or `_parent` of a known object stands in it.

use super::record::{Record, State};
use super::{Fact, unsupported};
use crate::ast::{BinaryOp, UnaryOp};
use crate::diagnostic::{Code, Diagnostic};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Role};
use crate::ksy::term::{Edge, Kind, Origin, Term, Ty};

const MOST_DEPTH: usize = 200;

impl Term {
    pub(super) fn truth(&self, value: bool) -> Self {
        Self::new(Kind::Bool(value), Ty::Bool, self.span)
    }

    fn with(&self, kind: Kind) -> Self {
        Self::new(kind, self.ty.clone(), self.span)
    }

    /// The same operation on another first operand.
    fn on(&self, first: Term) -> Self {
        let mut term = self.clone();
        *term.operands_mut()[0] = first;
        term
    }

    /// With `object` in place of the one that it was written for.
    fn of(&self, object: &Term) -> Self {
        if self.kind == Kind::This {
            return object.clone();
        }
        let mut term = self.clone();
        term.operands_mut().into_iter().for_each(|operand| *operand = operand.of(object));
        term
    }

    pub(super) fn and(self, other: Self) -> Self {
        match (&self.kind, &other.kind) {
            (Kind::Bool(true), _) | (_, Kind::Bool(false)) => other,
            (Kind::Bool(false), _) | (_, Kind::Bool(true)) => self,
            _ if self == other => self,
            _ => self.binary(BinaryOp::And, other, Ty::Bool),
        }
    }
}

impl Record<'_, '_> {
    /// Counts a step, and bounds the recursion of `work`.
    pub fn deeper<T>(&mut self, term: &Term, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= MOST_DEPTH || self.fuel == 0 {
            return Err(Diagnostic::new(
                Code::TooDeep,
                term.span,
                "it depends on itself, or on too long a chain",
            ));
        }
        (self.depth, self.fuel) = (self.depth + 1, self.fuel - 1);
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn simplify(&mut self, term: &Term) -> Result<Term> {
        self.deeper(term, |this| {
            let mut term = term.clone();
            for operand in term.operands_mut() {
                *operand = this.simplify(operand)?;
            }
            this.reduce(term)
        })
    }

    /// Simplifies a term whose operands are simple.
    fn reduce(&mut self, term: Term) -> Result<Term> {
        let Some(first) = term.operands().first().copied() else { return Ok(self.atom(term)) };
        let looks_inside = match term.kind {
            Kind::Member(..) | Kind::Parent(_) | Kind::Root(_) | Kind::Io(_) | Kind::Edge(..) => true,
            Kind::Index(..) | Kind::Call("len", _) | Kind::Eof(_) => true,
            Kind::Cast(_) => first.ty.is_object() || first.ty.is_abstract() || first.kind == Kind::Missing,
            _ => false,
        };
        match (&term.kind, &first.kind) {
            (_, Kind::Missing) if looks_inside => Ok(term.with(Kind::Missing)),
            (_, Kind::If(condition, a, b)) if looks_inside => {
                let (a, b) = (self.reduce(term.on((**a).clone()))?, self.reduce(term.on((**b).clone()))?);
                Ok(term.with(Kind::If(condition.clone(), Box::new(a), Box::new(b))))
            }
            (Kind::If(_, a, b), Kind::Bool(holds)) => {
                let taken = if *holds { a } else { b };
                let keeps_type = taken.ty.is_number() && !taken.ty.is_like(&term.ty);
                Ok(if keeps_type { term.clone() } else { (**taken).clone() })
            }
            (Kind::Binary(BinaryOp::Or, _, other), _) if other.kind == Kind::Bool(false) => Ok(first.clone()),
            (Kind::Unary(UnaryOp::Not, _), Kind::Bool(holds)) => Ok(term.truth(!holds)),
            (Kind::Call("len", _), Kind::List(items)) => Ok(Term::int(items.len() as i128, term.span)),
            (Kind::Index(_, index), Kind::List(items))
                if first.ty.leaf().is_object() || first.ty.is_abstract() =>
            {
                let picks = |place: usize| {
                    (**index).clone().binary(BinaryOp::Eq, Term::int(place as i128, term.span), Ty::Bool)
                };
                let chain =
                    items.iter().enumerate().rev().fold(term.with(Kind::Missing), |rest, (place, item)| {
                        term.with(Kind::If(Box::new(picks(place)), Box::new(item.clone()), Box::new(rest)))
                    });
                self.simplify(&chain)
            }
            (Kind::Binary(op, _, other), Kind::Int(a)) if op.compares() => {
                let holds = other.constant().and_then(|b| op.compute(*a, b));
                Ok(holds.map_or_else(|| term.clone(), |holds| term.truth(holds != 0)))
            }
            (Kind::Cast(_), _) if looks_inside => Ok(self.cast(first, &term)),
            (Kind::Member(_, id), _) => self.select(first, *id, &term),
            (Kind::Parent(_), _) => self.parent(first, &term),
            (Kind::Root(_), _) => self.root(first, &term),
            (Kind::Io(_), _) => self.stream(first, &term),
            _ => Ok(term),
        }
    }

    fn atom(&self, term: Term) -> Term {
        let is_top = self.program.model.classes[self.class].top == self.class;
        match term.kind {
            Kind::Drafts if self.is_file => Term::int(self.known.drafts(self.program), term.span),
            Kind::IsRoot if self.is_file => term.truth(true),
            Kind::IsRoot if !is_top || !self.survey.nested[self.class] => term.truth(is_top),
            Kind::Top if self.is_file => term.with(Kind::Missing),
            _ => term,
        }
    }

    fn cast(&self, operand: &Term, cast: &Term) -> Term {
        match &operand.ty {
            ty if ty.is_like(&cast.ty) => operand.clone(),
            Ty::Switch(switch) if self.program.variants(*switch).iter().any(|ty| ty.is_like(&cast.ty)) => {
                cast.clone()
            }
            ty if ty.is_abstract() => cast.clone(),
            _ => cast.with(Kind::Missing),
        }
    }

    /// The object that holds `object`, and the member by which it does.
    pub fn holder(&self, object: &Term) -> Option<(Term, MemberId)> {
        match &object.kind {
            Kind::Member(base, id) => self.program.reading(*id).map(|_| ((**base).clone(), *id)),
            Kind::Index(inner, _) | Kind::Cast(inner) => self.holder(inner),
            Kind::Item => self.here.member.map(|id| (self.this(), id)),
            _ => None,
        }
    }

    fn parent(&mut self, object: &Term, term: &Term) -> Result<Term> {
        match (&object.kind, self.holder(object)) {
            (Kind::This | Kind::Draft, _) if self.is_file => Ok(term.with(Kind::Missing)),
            (Kind::Draft, _) => Ok(term.on(self.this())),
            (_, Some((holder, id))) => match self.program.reading(id) {
                Some(reading) => self.simplify(&reading.parent.of(&holder)),
                None => Ok(term.clone()),
            },
            _ => Ok(term.clone()),
        }
    }

    fn root(&mut self, object: &Term, term: &Term) -> Result<Term> {
        let top = self.program.model.classes[self.class].top;
        if term.ty == Ty::User(top) {
            let is_root = Term::new(Kind::IsRoot, Ty::Bool, term.span);
            let (this, handed) = (Box::new(self.this()), Box::new(term.with(Kind::Top)));
            return self.simplify(&term.with(Kind::If(Box::new(is_root), this, handed)));
        }
        match self.holder(object) {
            _ if object.ty == term.ty => Ok(object.clone()),
            Some((holder, _)) => self.reduce(term.on(holder)),
            None if self.is_outside(object) => Ok(term.clone()),
            None => Ok(term.with(Kind::Missing)),
        }
    }

    fn stream(&mut self, object: &Term, term: &Term) -> Result<Term> {
        let (survey, class) = (self.survey, self.class);
        let is_whole = |class: usize| !survey.confined[class] && !survey.decoded[class];
        let is_own = match &object.kind {
            Kind::Draft => true,
            Kind::Top => is_whole(class) && is_whole(self.program.model.classes[class].top),
            Kind::Parent(child) => child.kind == Kind::This && survey.shares_stream[class],
            _ => false,
        };
        match (&object.ty, self.holder(object)) {
            _ if is_own => Ok(self.own_stream()),
            (_, Some((holder, id)))
                if self.program.reading(id).is_some_and(|r| !r.extent.is_given() && r.io.is_none()) =>
            {
                self.reduce(term.on(holder))
            }
            (Ty::Switch(switch), _) if !self.is_outside(object) => {
                let classes = self.program.variants(*switch).into_iter().filter(Ty::is_object);
                let chain = classes.fold(term.with(Kind::Missing), |rest, ty| {
                    let case = object.clone().wrap(Kind::Cast, ty);
                    let is_there = Box::new(case.clone().wrap(Kind::Has, Ty::Bool));
                    term.with(Kind::If(is_there, Box::new(term.on(case)), Box::new(rest)))
                });
                Ok(chain)
            }
            _ => Ok(term.clone()),
        }
    }

    fn select(&mut self, object: &Term, id: MemberId, term: &Term) -> Result<Term> {
        if let Some(why) = self.known.left_out.get(&id) {
            let message = format!("it needs `{}`, and {}", self.program.name(id), why.message);
            return Err(Diagnostic { span: term.span, message, ..why.clone() });
        }
        if object.ty != Ty::User(id.class) {
            let cast = self.reduce(object.clone().wrap(Kind::Cast, Ty::User(id.class)))?;
            return if cast.kind == Kind::Missing {
                Ok(term.with(Kind::Missing))
            } else {
                self.reduce(term.on(cast))
            };
        }
        if self.program.is_symbolic(id) {
            return self.argument(object, id, term);
        }
        let is_own = object.kind == Kind::This;
        if !is_own && self.is_outside(object) {
            let is_root = object.kind == Kind::Top && !self.survey.nested[id.class];
            if self.survey.only_use[self.class] == Some(id) && is_root {
                return Ok(self.this());
            }
            return Ok(term.clone());
        }
        if let Origin::Value(value) = &self.program[id].origin {
            let is_alias = value.ty.leaf().is_object() || value.ty.is_abstract();
            let is_out_of_reach = match is_own {
                true => !self.here.lazy && !self.is_available(id),
                false => self.known.knows(&Fact::Late(id)),
            };
            if is_alias || is_out_of_reach {
                let absent = Box::new(term.with(Kind::Missing));
                let value = match &self.program[id].condition {
                    Some(test) => {
                        term.with(Kind::If(Box::new(test.clone()), Box::new(value.clone()), absent))
                    }
                    None => value.clone(),
                };
                return self.simplify(&value.of(object));
            }
        }
        let is_forced = !self.here.lazy && self.program.model[id].role == Role::Instance;
        match is_own && !self.is_available(id) {
            false => Ok(term.clone()),
            true if self.here.lazy => self.reduce(term.on(object.with(Kind::Draft))),
            true if is_forced && self.states[id.index] == State::Waiting => Ok(term.clone()),
            true if self.here.member == Some(id) && self.here.counter.is_some() => Ok(term.clone()),
            true => Ok(term.with(Kind::Missing)),
        }
    }

    /// What an object parameter of `object` stands for.
    fn argument(&mut self, object: &Term, id: MemberId, term: &Term) -> Result<Term> {
        if object.kind == Kind::This || self.is_outside(object) {
            return Ok(term.clone());
        }
        if object.kind == Kind::Draft {
            return Ok(term.on(self.this()));
        }
        let given = self.holder(object).and_then(|(holder, by)| {
            let form = self.program.reading(by)?.forms().find(|form| form.class() == Some(id.class))?;
            let argument =
                Some(&form.arguments[id.index]).filter(|term| !term.any(&|t| t.kind == Kind::Counter))?;
            Some(argument.of(&holder))
        });
        let message =
            || format!("`{}` differs from item to item, so it cannot be looked up", self.program.name(id));
        self.simplify(&given.ok_or_else(|| unsupported(term.span, message()))?)
    }

    /// Whether a simple term is a path that starts outside the object, so that only its users can follow it.
    pub fn is_outside(&self, term: &Term) -> bool {
        match &term.kind {
            Kind::Top => true,
            Kind::Parent(base) => base.kind == Kind::This || self.is_outside(base),
            Kind::Member(base, id) if base.kind == Kind::This => self.program.is_symbolic(*id),
            Kind::Member(base, _) | Kind::Root(base) | Kind::Io(base) | Kind::Edge(base, _) => {
                self.is_outside(base)
            }
            Kind::Cast(base) => (base.ty.is_object() || base.ty.is_abstract()) && self.is_outside(base),
            Kind::Has(base) => self.is_outside(base),
            Kind::Index(base, index) => index.constant().is_some() && self.is_outside(base),
            Kind::Call("len", list) => self.is_outside(&list[0]),
            _ => false,
        }
    }

    /// Whether a member of this object has been read, or can be now.
    pub fn is_available(&self, id: MemberId) -> bool {
        let mut seen = vec![id];
        let seq_is_over = || self.program.model.with_role(self.class, Role::Seq).all(|id| self.is_done(id));
        let mut next = 0;
        while let Some(&id) = seen.get(next) {
            next += 1;
            match (&self.states[id.index], self.program.model[id].role) {
                (State::Done { .. }, _) | (_, Role::Param) => continue,
                (State::Open, _) | (_, Role::Seq) => return false,
                (State::Waiting, Role::Instance) => {}
            }
            let mut terms = self.program.terms(id);
            while let Some(term) = terms.pop() {
                match &term.kind {
                    Kind::Member(base, of) if base.kind == Kind::This && !seen.contains(of) => seen.push(*of),
                    Kind::Edge(_, Edge::Cursor) | Kind::Eof(_) if self.here.lazy && !seq_is_over() => {
                        return false;
                    }
                    _ => terms.extend(term.operands()),
                }
            }
        }
        true
    }

    fn is_done(&self, id: MemberId) -> bool {
        matches!(self.states[id.index], State::Done { .. })
    }
}

impl crate::ksy::term::Program {
    /// The expressions of a member.
    pub(super) fn terms(&self, id: MemberId) -> Vec<&Term> {
        let own = match &self[id].origin {
            Origin::Argument => Vec::new(),
            Origin::Value(value) => vec![value],
            Origin::Read(reading) => reading.terms(),
        };
        own.into_iter().chain(&self[id].condition).collect()
    }
}
