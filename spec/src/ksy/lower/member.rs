//! When each member is read, and whether the writer runs it too.

use super::record::{Context, Record, State};
use super::{Fact, unsupported};
use crate::ast::{Block, Expr, LoopKind, Pattern, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Role};
use crate::ksy::term::{Kind, Origin, Term, Ty};

impl Record<'_, '_> {
    pub fn seq_field(&mut self, id: MemberId) -> Result<()> {
        self.here.member = Some(id);
        self.states[id.index] = State::Open;
        let result = self.read_member(id);
        self.states[id.index] = State::Done { name: self.program.name(id).to_owned(), late: false };
        result
    }

    /// Puts an instance before the current member, unless it has been read.
    pub fn force(&mut self, id: MemberId, reader_only: bool) -> Result<()> {
        if self.states[id.index] != State::Waiting {
            return Ok(());
        }
        let name = match &self.program[id].origin {
            Origin::Value(_) if !reader_only => format!("_{}", self.program.name(id)),
            _ => self.program.name(id).to_owned(),
        };
        self.instance(id, reader_only, name.clone(), |this| match &this.program[id].origin {
            Origin::Value(value) if reader_only => this.computed(id, value),
            Origin::Value(value) => this.if_defined(id, value, |this, value| {
                let value = this.widened(value, &this.program[id].ty)?;
                this.here.out.push(this.at().define(&name, value));
                this.pass_on_failure(id);
                Ok(())
            }),
            _ => this.read_member(id),
        })
    }

    /// Lowers an instance in a context of its own.
    fn instance(
        &mut self,
        id: MemberId,
        reader_only: bool,
        name: String,
        lower: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let lazy = !self.known.knows(&Fact::Eager(id));
        let outer = std::mem::replace(
            &mut self.here,
            Context { member: Some(id), lazy, reader_only, ..Context::default() },
        );
        let before = std::mem::replace(&mut self.states[id.index], State::Open);
        let result = self.block(lower).and_then(|(block, ())| {
            if self.here.late {
                self.known.learn(Fact::Late(id));
                return self.push_late(block);
            }
            match reader_only {
                true => self.at().push_for_reader(&mut self.here.out, block),
                false => self.here.out = block,
            }
            Ok(())
        });
        let inner = std::mem::replace(&mut self.here, outer);
        self.states[id.index] = match (&result, before) {
            (Ok(()), State::Waiting) => State::Done { name, late: inner.late },
            (_, before) => before,
        };
        self.hoisted.extend(inner.out);
        result
    }

    /// Gives a value instance or a parameter the `let` by which its record hands it back.
    pub fn export(&mut self, id: MemberId) -> Result<String> {
        let (name, at) = (self.program.name(id), self.at());
        match self.program.model[id].role {
            Role::Param => self.here.out.push(at.define(&format!("_{name}"), at.var(name))),
            _ => self.force(id, false)?,
        }
        Ok(format!("_{name}"))
    }

    /// Gives a value instance its field, and a parameter too if other types look for it there.
    pub fn show(&mut self, id: MemberId) -> Result<()> {
        let (name, field) = (self.program.name(id), &self.program[id]);
        let reader_only = !self.known.knows(&Fact::Checked(id));
        let State::Done { name: known_as, late } = self.states[id.index].clone() else {
            return match &field.origin {
                Origin::Value(value) if *value.ty.leaf() != Ty::Stream => {
                    self.instance(id, reader_only, name.to_owned(), |this| this.computed(id, value))
                }
                _ => Ok(()),
            };
        };
        let is_wanted = match field.origin {
            Origin::Argument => self.known.knows(&Fact::Shown(id)),
            _ => known_as != name,
        };
        if !is_wanted {
            return Ok(());
        }
        self.instance(id, reader_only, known_as.clone(), |this| {
            let at = this.at();
            this.here.late = late;
            let (field, ()) =
                this.block(|this| this.computed_field(id, &field.ty, at.var(&known_as), name))?;
            let is_there = if this.may_be_absent(id) { this.is_there(id) } else { at.truth(true) };
            this.here.out.extend(at.branch(is_there, field, Block::new()));
            Ok(())
        })
    }

    /// Runs `lower` with the simple form of `value`, where the instance's `if` holds and that has a value.
    fn if_defined(
        &mut self,
        id: MemberId,
        value: &Term,
        lower: impl FnOnce(&mut Self, &Term) -> Result<()>,
    ) -> Result<()> {
        let value = self.simplify(value)?;
        let mut guard = self.guard(&value, true);
        if guard.kind != Kind::Bool(true) {
            self.known.learn(Fact::Guarded(id));
        }
        guard = self.condition(id)?.and(guard);
        self.when(&guard, |this| {
            lower(this, &value)?;
            this.mark_present(id);
            Ok(())
        })
    }

    /// The `if` of a member. That of an instance is false where it cannot be worked out.
    pub fn condition(&mut self, id: MemberId) -> Result<Term> {
        let Some(test) = &self.program[id].condition else { return Ok(self.this().truth(true)) };
        let test = self.simplify(test)?;
        Ok(if self.program.model[id].role == Role::Seq { test } else { self.guard(&test, false).and(test) })
    }

    pub fn mark_present(&mut self, id: MemberId) {
        let at = self.at();
        self.here.out.push(at.define(&format!("_has_{}", self.program.name(id)), at.truth(true)));
    }

    /// A value instance as a field that takes no bytes.
    fn computed(&mut self, id: MemberId, value: &Term) -> Result<()> {
        let (name, ty) = (self.program.name(id), &self.program[id].ty);
        self.if_defined(id, value, |this, value| {
            if matches!(ty, Ty::List(item) if matches!(**item, Ty::Switch(_) | Ty::Any)) {
                return this.each_one_of(id, value);
            }
            if !matches!(ty, Ty::Switch(_) | Ty::Any) {
                let value = this.widened(value, ty)?;
                return this.computed_field(id, ty, value, name);
            }
            this.one_of(id, value)
        })
    }

    fn computed_field(&mut self, id: MemberId, ty: &Ty, value: Expr, name: &str) -> Result<()> {
        if let Ty::User(class) = ty.leaf() {
            self.known.learn(Fact::Held(*class));
        }
        let at = self.at();
        let field = at.field(at.applied("computed", vec![self.names.spell(ty, at)?], vec![value]), name);
        self.push(StatementKind::Field(field));
        self.document(id);
        Ok(())
    }

    /// Gives the last statement the member's comments.
    pub fn document(&mut self, id: MemberId) {
        if let Some(last) = self.here.out.last_mut() {
            last.doc.clone_from(&self.program.model[id].doc);
        }
    }

    /// A value whose type varies, as a `match` with an arm for each.
    fn one_of(&mut self, id: MemberId, value: &Term) -> Result<()> {
        let (at, mut types) = (self.at(), Vec::new());
        self.possible_types(value, &mut types)?;
        let (mut subject, mut arms) = (Term::int(-1, at.0), Vec::new());
        for (place, ty) in types.iter().enumerate() {
            let case = self.simplify(&value.clone().wrap(Kind::Cast, ty.clone()))?;
            subject = self.guard(&case, true).choose(Term::int(place as i128, at.0), subject);
            let (body, ()) = self.block(|this| {
                let value = this.lowered(&case)?;
                this.computed_field(id, ty, value, &this.case_name(id, ty))
            })?;
            let patterns = vec![Pattern { first: at.int(place as i128), last: None }];
            arms.push(at.arm(patterns, &self.names.label(ty), body));
        }
        if arms.is_empty() {
            return Ok(());
        }
        arms.push(at.arm(Vec::new(), "none", Block::new()));
        let subject = self.lowered(&subject)?;
        self.push(StatementKind::Match { subject, name: Some(at.name(self.program.name(id))), arms });
        self.document(id);
        Ok(())
    }

    /// A list of such values.
    fn each_one_of(&mut self, id: MemberId, list: &Term) -> Result<()> {
        let (at, counter) = (self.at(), self.temporary("index"));
        let Ty::List(ty) = self.program[id].ty.clone() else { return Ok(()) };
        let end = self.value(&list.clone().call("len", [], Ty::SIZE))?;
        let index = Box::new(Term::new(Kind::Local(counter.clone()), Ty::SIZE, at.0));
        let item = self.simplify(&list.clone().wrap(|list| Kind::Index(list, index), *ty))?;
        let (body, ()) = self.block(|this| this.one_of(id, &item))?;
        let kind =
            LoopKind::Range { counter: at.name(&counter), start: at.int(0), end: at.call("free", [end]) };
        self.push(StatementKind::Loop { kind, name: Some(at.name(self.program.name(id))), body });
        self.document(id);
        Ok(())
    }

    fn possible_types(&self, value: &Term, types: &mut Vec<Ty>) -> Result<()> {
        let found = match (&value.kind, &value.ty) {
            (Kind::If(_, a, b), _) => {
                return self.possible_types(a, types).and(self.possible_types(b, types));
            }
            (Kind::Missing, _) => Vec::new(),
            (_, Ty::Switch(switch)) => self.program.variants(*switch),
            (_, Ty::Any) => {
                return Err(unsupported(value.span, "its type is not known; `.as<TYPE>` would say"));
            }
            (_, ty) => vec![ty.clone()],
        };
        for ty in found {
            match types.iter_mut().find(|known| known.is_like(&ty)) {
                Some(known) => *known = known.join(&ty),
                None => types.push(ty),
            }
        }
        Ok(())
    }
}
