//! Terms as sniff expressions. What an expression cannot say becomes statements before it.

use super::build::At;
use super::record::{Record, State, edge_name};
use super::{Fact, unsupported};
use crate::ast::{BinaryOp, Block, Expr, ExprKind, UnaryOp};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Role};
use crate::ksy::term::{Edge, Kind, Origin, Term, Ty};

/// The name of the field that holds a record's draft, which is not stored.
pub const DRAFT: &str = "_";

impl Record<'_, '_> {
    pub fn value(&mut self, term: &Term) -> Result<Expr> {
        let term = self.simplify(term)?;
        self.lowered(&term)
    }

    /// The value of a simple term.
    pub fn lowered(&mut self, term: &Term) -> Result<Expr> {
        self.deeper(term, |this| this.operation(term))
    }

    fn operation(&mut self, term: &Term) -> Result<Expr> {
        let at = At(term.span);
        if self.is_outside(term) {
            return match &term.kind {
                Kind::Edge(stream, Edge::Cursor) if !self.is_file => self.cursor_of(stream, term),
                _ => self.need(term),
            };
        }
        Ok(match &term.kind {
            Kind::Int(value) => self.number(*value, &term.ty, at),
            Kind::Float(value) if value.is_sign_negative() => {
                at.expr(ExprKind::Unary(UnaryOp::Negate, Box::new(at.expr(ExprKind::Float(-value)))))
            }
            Kind::Float(value) => at.expr(ExprKind::Float(*value)),
            Kind::Bool(value) => at.truth(*value),
            Kind::Text(text) => at.expr(ExprKind::Text(text.clone())),
            Kind::Bytes(bytes) => at.bytes(bytes),
            Kind::Missing => zero(&term.ty, at),
            Kind::List(items) if items.is_empty() => zero(&term.ty, at),
            Kind::List(items) => {
                let item = if let Ty::List(item) = &term.ty { item } else { &Ty::Any };
                self.names.spell(item, at)?;
                at.call(
                    "list",
                    items.iter().map(|term| self.widened(term, item)).collect::<Result<Vec<_>>>()?,
                )
            }
            Kind::This if !self.here.lazy => {
                return Err(unsupported(term.span, "an object cannot be handed on whole while it is read"));
            }
            Kind::This | Kind::Draft => {
                self.known.learn(Fact::Drafts(self.class));
                self.here.late = true;
                at.var(DRAFT)
            }
            Kind::Item => match self.here.member {
                Some(id) => at.var(self.program.name(id)),
                None => zero(&term.ty, at),
            },
            Kind::Local(name) => at.var(name),
            Kind::Counter => self.here.counter.clone().unwrap_or(at.int(0)),
            Kind::Little if self.program.endian_switches[self.class].is_some() => at.var("_little"),
            Kind::Little | Kind::Drafts | Kind::IsRoot => self.need(term)?,
            Kind::Edge(stream, edge) => self.edge(stream, *edge, term)?,
            Kind::Eof(stream) => self.is_at_end(stream)?,
            Kind::Has(path) => self.presence(path)?,
            Kind::Member(object, id) if object.kind == Kind::This => {
                let name = at.var(&self.own(*id)?);
                if self.is_loop(*id) && !matches!(term.ty.leaf(), Ty::Switch(_)) {
                    at.call("passes", [name])
                } else {
                    name
                }
            }
            Kind::Member(object, id) => self.member_of(object, *id, at)?,
            Kind::Index(list, index) => {
                let (list, mut index) = (self.lowered(list)?, self.lowered(index)?);
                if own_list(term).is_some() && matches!(term.ty, Ty::Switch(_)) {
                    // A bare counter would make the two loops fill one list.
                    index = at.binary(index, BinaryOp::BitOr, at.int(0));
                }
                at.expr(ExprKind::Index(Box::new(list), Box::new(index)))
            }
            Kind::Cast(operand) if matches!(operand.ty, Ty::Switch(_)) => match self.own_switch(operand)? {
                Some(id) => at.var(&self.case_name(id, &term.ty)),

                None => {
                    let name = own_list(operand)
                        .map_or(self.names.label(&term.ty), |id| self.case_name(id, &term.ty));
                    at.member(self.lowered(operand)?, &name)
                }
            },
            Kind::Cast(operand) => self.lowered(operand)?,
            Kind::Unary(op, operand) => at.expr(ExprKind::Unary(*op, Box::new(self.lowered(operand)?))),
            Kind::Binary(op @ (BinaryOp::And | BinaryOp::Or), a, b) => self.logic(*op, a, b, at)?,
            Kind::Binary(op, a, b) => {
                let ty = if a.ty.is_number() { a.ty.join(&b.ty) } else { Ty::Any };
                at.binary(self.widened(a, &ty)?, *op, self.widened(b, &ty)?)
            }
            Kind::If(condition, a, b) => self.choice(condition, [a, b], &term.ty, at)?,
            Kind::Call(name, operands) => {
                at.call(name, operands.iter().map(|term| self.lowered(term)).collect::<Result<Vec<_>>>()?)
            }
            Kind::Top | Kind::Parent(_) | Kind::Root(_) | Kind::Io(_) => {
                return Err(unsupported(term.span, "it cannot be told which object this is"));
            }
        })
    }

    pub fn number(&self, value: i128, ty: &Ty, at: At) -> Expr {
        let named = match *ty {
            Ty::Enum(id) => {
                self.program.model.enums[id].members.iter().find(|(n, ..)| *n == value).zip(Some(id))
            }
            _ => None,
        };
        match named {
            Some(((_, name, _), id)) => {
                at.expr(ExprKind::EnumMember(at.name(&self.names.enums[id]), at.name(&name.text)))
            }
            None => at.int(value),
        }
    }

    /// The value of a term, as a float if `ty` is one.
    pub fn widened(&mut self, term: &Term, ty: &Ty) -> Result<Expr> {
        let (value, at) = (self.lowered(term)?, At(term.span));
        let is_converted = matches!((&term.ty, ty), (Ty::Int(_), Ty::Float(_)));
        Ok(if is_converted { at.binary(value, BinaryOp::Mul, at.expr(ExprKind::Float(1.0))) } else { value })
    }

    fn logic(&mut self, op: BinaryOp, a: &Term, b: &Term, at: At) -> Result<Expr> {
        let first = self.lowered(a)?;
        let (mut steps, second) = self.block(|this| this.lowered(b))?;
        if steps.is_empty() {
            return Ok(at.binary(first, op, second));
        }
        let name = self.temporary("holds");
        steps.push(at.define(&name, second));
        let decided = vec![at.define(&name, at.truth(op == BinaryOp::Or))];
        let goes_on = if op == BinaryOp::And { first } else { at.not(first) };
        self.here.out.extend(at.branch(goes_on, steps, decided));
        Ok(at.var(&name))
    }

    fn choice(&mut self, condition: &Term, sides: [&Term; 2], ty: &Ty, at: At) -> Result<Expr> {
        self.names.spell(ty, at)?;
        let condition = self.lowered(condition)?;
        let [a, b] = sides.map(|side| self.block(|this| this.widened(side, ty)));
        let (a, b) = (a?, b?);
        if a.0.is_empty() && b.0.is_empty() && (ty.is_scalar() || ty.is_number()) {
            return Ok(at.expr(ExprKind::If(Box::new(condition), Box::new(a.1), Box::new(b.1))));
        }
        let name = self.temporary("choice");
        let [a, b] = [a, b].map(|(mut steps, value): (Block, Expr)| {
            steps.extend((!is_empty(&value)).then(|| at.define(&name, value)));
            steps
        });
        if a.is_empty() && b.is_empty() {
            return Ok(zero(ty, at));
        }
        self.here.out.extend(at.branch(condition, a, b));
        Ok(at.var(&name))
    }

    /// The name of a member of this object, which is read first if it is an instance.
    fn own(&mut self, id: MemberId) -> Result<String> {
        if !self.here.lazy && self.program.model[id].role == Role::Instance {
            self.known.learn(Fact::Eager(id));
        }
        match self.states[id.index].clone() {
            State::Done { name, late } => {
                self.here.late |= late;
                self.rest_on(id, true);
                Ok(name)
            }
            State::Open => Ok(self.program.name(id).to_owned()),
            State::Waiting => self.force(id, self.here.reader_only).and_then(|()| self.own(id)),
        }
    }

    /// Whether a member of this object is read by a loop, which may still be open.
    fn is_loop(&self, id: MemberId) -> bool {
        let is_open = self.states[id.index] == State::Open;
        self.loops.contains(&id)
            || (is_open && self.program.reading(id).is_some_and(|reading| reading.repeats()))
    }

    /// The member, if `term` is a switch of this object or its current item, whose cases have names of their own.
    fn own_switch(&mut self, term: &Term) -> Result<Option<MemberId>> {
        match &term.kind {
            Kind::Member(object, id) if object.kind == Kind::This => self.own(*id).map(|_| Some(*id)),
            Kind::Item => Ok(self.here.member),
            _ => Ok(None),
        }
    }

    pub fn case_name(&self, id: MemberId, ty: &Ty) -> String {
        let name = format!("{}_as_{}", self.program.name(id), self.names.label(ty));
        if self.program.model.member(id.class, &name).is_some() { format!("_case_{name}") } else { name }
    }

    fn presence(&mut self, path: &Term) -> Result<Expr> {
        let at = At(path.span);
        match &path.kind {
            Kind::Member(object, id) if object.kind == Kind::This => {
                self.own(*id).map(|_| self.is_there(*id))
            }
            Kind::Member(object, id) => {
                // Only a stored field can be asked whether it is there.
                self.look_at(object, *id);
                Ok(at.call("has", [at.member(self.lowered(object)?, self.program.name(*id))]))
            }
            Kind::Cast(switch) => match self.own_switch(switch)? {
                Some(id) => Ok(at.var(&format!("_has_{}", self.case_name(id, &path.ty)))),
                None => Ok(match own_list(switch) {
                    Some(id) => {
                        at.member(self.lowered(switch)?, &format!("_has_{}", self.case_name(id, &path.ty)))
                    }
                    None => at.call("has", [self.lowered(path)?]),
                }),
            },
            _ => Ok(at.truth(path.kind != Kind::Missing)),
        }
    }

    /// Whether the writer works out what is being lowered from `object`.
    fn writer_reads(&self, object: &Term) -> bool {
        let is_late = self.here.member.is_some_and(|id| self.known.knows(&Fact::Late(id)));
        !self.here.reader_only && !is_late && !object.any(&|part| part.kind == Kind::Draft)
    }

    /// Whether each step to `object` is a single field, so that its record can hand values back.
    fn is_direct(&self, object: &Term) -> bool {
        match &object.kind {
            Kind::Item => true,
            Kind::Member(base, id) => {
                self.program.reading(*id).is_some() && (base.kind == Kind::This || self.is_direct(base))
            }
            Kind::Cast(switch) => matches!(&switch.kind, Kind::Member(base, _) if base.kind == Kind::This),
            _ => false,
        }
    }

    /// Notes that a member is taken from the stored value.
    fn look_at(&mut self, object: &Term, id: MemberId) {
        if self.writer_reads(object) {
            self.known.learn(Fact::Checked(id));
        }
        if self.program.model[id].role == Role::Param {
            self.known.learn(Fact::Shown(id));
        }
    }

    fn member_of(&mut self, object: &Term, id: MemberId, at: At) -> Result<Expr> {
        let name = self.program.name(id);
        if self.known.knows(&Fact::Late(id)) {
            if !self.here.lazy || object.any(&|part| part.kind == Kind::Draft) {
                return Err(unsupported(
                    at.0,
                    format!("`{name}` depends on later parts of the file, and is needed before them"),
                ));
            }
            self.here.late = true;
        }
        self.rest_on(id, false);
        let base = self.lowered(object)?;
        let is_handed_back = self.program[id].ty.is_scalar() && self.is_direct(object);
        match self.program[id].origin {
            Origin::Read(_) if is_handed_back => {}
            _ if is_handed_back
                && (self.writer_reads(object) || self.program.model[id].role == Role::Param) =>
            {
                self.known.learn(Fact::Exported(id));
                return Ok(at.member(base, &format!("_{name}")));
            }
            _ => self.look_at(object, id),
        }
        Ok(at.member(base, name))
    }

    /// Whether a simple term is a stream that is all of the file or the decoded region that this object is in.
    pub fn is_whole(&self, stream: &Term) -> bool {
        *stream == self.own_stream() && (self.is_file || !self.survey.confined[self.class])
            || matches!(&stream.kind, Kind::Io(top) if top.kind == Kind::Top)
                && !self.survey.decoded[self.class]
                && !self.survey.confined[self.program.model.classes[self.class].top]
    }

    /// The cursor of a stream from outside. If this object turns out to be read from that one, it has moved since.
    fn cursor_of(&mut self, stream: &Term, term: &Term) -> Result<Expr> {
        let at = At(term.span);
        let [start, end] = [Edge::Start, Edge::End].map(|edge| {
            stream.clone().edge(edge).binary(BinaryOp::Eq, self.own_stream().edge(edge), Ty::Bool)
        });
        let is_own = self.lowered(&start.and(end))?;
        Ok(at.expr(ExprKind::If(Box::new(is_own), Box::new(self.cursor(at)), Box::new(self.need(term)?))))
    }

    fn edge(&mut self, stream: &Term, edge: Edge, term: &Term) -> Result<Expr> {
        let at = At(term.span);
        let Kind::Io(object) = &stream.kind else {
            return Err(unsupported(at.0, "it cannot be told which stream this is"));
        };
        match (&object.kind, edge, &object.ty) {
            (Kind::This, Edge::Cursor, _) => Ok(self.cursor(at)),
            (Kind::This, Edge::Space, _) => {
                self.here.late = true;
                Ok(at.var("_space"))
            }
            (Kind::This, Edge::End, _) if self.is_file => Ok(at.var("_end")),
            (Kind::This, ..) => self.need(term),
            (_, Edge::Origin, _) if self.is_decoded(object) => {
                Err(unsupported(at.0, "`io` names a stream that is processed or terminated, from outside it"))
            }
            (_, _, &Ty::User(class)) => {
                let stored = !self.is_direct(object) || edge == Edge::Space;
                if stored && !self.here.lazy {
                    return Err(unsupported(
                        at.0,
                        "a `seq` cannot use the stream of an item of a list or a switch",
                    ));
                }
                self.here.late |= stored;
                self.known.learn(Fact::Edge(class, edge, stored));
                Ok(at.member(self.lowered(object)?, &edge_name(edge, stored)))
            }
            _ => Err(unsupported(at.0, "it cannot be told which stream this is")),
        }
    }

    /// Whether a decoded region lies between this object and one inside it.
    fn is_decoded(&self, object: &Term) -> bool {
        self.holder(object).is_some_and(|(holder, id)| {
            self.program.reading(id).is_some_and(|reading| reading.decodes())
                || self.known.knows(&Fact::Copied(id))
                || self.is_decoded(&holder)
        })
    }
}

/// The member, if `item` is picked from a list of this object.
fn own_list(item: &Term) -> Option<MemberId> {
    let Kind::Index(list, _) = &item.kind else { return None };
    let Kind::Member(object, id) = &list.kind else { return None };
    (object.kind == Kind::This).then_some(*id)
}

/// What stands for a value that is not there.
pub fn zero(ty: &Ty, at: At) -> Expr {
    match ty {
        Ty::Int(_) | Ty::Enum(_) => at.int(0),
        Ty::Float(_) => at.expr(ExprKind::Float(0.0)),
        Ty::Bool => at.truth(false),
        Ty::Text => at.expr(ExprKind::Text(String::new())),
        Ty::Bytes => at.bytes(b""),
        _ => at.call("empty", []),
    }
}

pub fn is_empty(value: &Expr) -> bool {
    matches!(&value.kind, ExprKind::Call(name, _) if name.text == "empty")
}
