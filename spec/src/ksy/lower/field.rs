//! A member that is read: its condition, its place and its repetition.

use super::Fact;
use super::names::as_item;
use super::need::Stream;
use super::record::{Record, State};
use crate::ast::{self, BinaryOp, Block, Expr, Length, LoopKind, Position, Statement, StatementKind};
use crate::ksy::Result;
use crate::ksy::model::{MemberId, Repeat, Role};
use crate::ksy::term::{Edge, Kind, Origin, Reading, Term, Ty};
use crate::ksy::typing::any_of;

impl Record<'_, '_> {
    pub fn read_member(&mut self, id: MemberId) -> Result<()> {
        let Some(reading) = self.program.reading(id) else { return Ok(()) };
        self.refuse_shared_end(id)?;
        let mut condition = self.condition(id)?;
        if self.program.model[id].role == Role::Seq {
            return self.when(&condition, |this| this.repetition(id, reading, &this.own_stream()));
        }
        let stream = self.simplify(reading.io.as_ref().unwrap_or(&self.own_stream()))?;
        let mut guard = self.guard(&stream, false);
        for term in reading.pos.iter().chain(&reading.subject) {
            let term = self.simplify(term)?;
            if !term.any(&|part| part.kind == Kind::Counter) {
                guard = guard.and(self.guard(&term, false));
            }
        }
        if let (Some(subject), Repeat::ToEnd, true) =
            (&reading.subject, &reading.repeat, reading.is_partial())
        {
            // With no case to take bytes, the list would never end.
            let keys = reading.cases.iter().filter_map(|(key, _)| key.clone());
            let picks: Vec<_> = keys.map(|key| subject.clone().binary(BinaryOp::Eq, key, Ty::Bool)).collect();
            if !subject.any(&|part| matches!(part.kind, Kind::Counter | Kind::Edge(..) | Kind::Eof(_))) {
                guard = guard.and(self.simplify(&any_of(&picks, subject.span))?);
            }
        }
        if guard.kind != Kind::Bool(true) {
            self.known.learn(Fact::Guarded(id));
            condition = condition.and(guard);
        }
        let takes_nothing = |class| self.program.plain_bits(class) == Some(0) && !reading.extent.is_given();
        let is_placed = reading.pos.is_some() || reading.io.is_some();
        if !is_placed && reading.forms().all(|form| form.class().is_some_and(takes_nothing)) {
            return self.when(&condition, |this| this.repetition(id, reading, &stream));
        }
        self.when(&condition, |this| {
            this.if_readable(id, reading, |this| this.positioned(id, reading, &stream))
        })
    }

    fn positioned(&mut self, id: MemberId, reading: &Reading, stream: &Term) -> Result<()> {
        let at = self.at();
        let offset = match &reading.pos {
            None => self.value(&stream.clone().edge(Edge::Cursor))?,
            Some(pos) => {
                // The writer moves what a derived offset points to wherever the file has room.
                if !self.is_whole(stream) || self.program.uses_up(0) {
                    self.keep_fields_of(pos);
                }
                match self.block(|this| this.value(&stream.clone().edge(Edge::Origin))) {
                    Ok((steps, origin)) => {
                        self.here.out.extend(steps);
                        at.binary(origin, BinaryOp::Add, self.value(pos)?)
                    }
                    Err(_) if self.here.lazy => return self.copied(id, reading, stream, pos),
                    Err(why) => return Err(why),
                }
            }
        };
        if *stream != self.own_stream() {
            self.here.cursor = Some(self.pin("pos", at.position()));
        }
        let seeks_end = reading.seeks_end(&self.survey.seeks_end);
        self.placed(stream, offset, seeks_end, |this| this.repetition(id, reading, stream))
    }

    /// An instance whose stream lies across the edge of a decoded region, where no offset reaches.
    fn copied(&mut self, id: MemberId, reading: &Reading, stream: &Term, pos: &Term) -> Result<()> {
        let at = self.at();
        self.known.learn(Fact::Copied(id));
        let [space, start, end] =
            [Edge::Space, Edge::Start, Edge::End].map(|edge| self.value(&stream.clone().edge(edge)));
        let (space, start) = (space?, start?);
        let offset = at.binary(start.clone(), BinaryOp::Add, self.value(pos)?);
        self.here.cursor = Some(self.pin("pos", at.position()));
        self.here.copy = Some(Stream::Region { start, end: end?, decoded: true });
        let seeks_end = reading.seeks_end(&self.survey.seeks_end);
        let (body, ()) = self.block(|this| {
            this.placed(stream, offset, seeks_end, |this| this.repetition(id, reading, stream))
        })?;
        let codec = Some(ast::Call { name: at.name("given"), arguments: vec![space] });
        self.push(StatementKind::Within { size: Some(Length::Expr(at.int(0))), codec, body });
        self.here.late = true;
        Ok(())
    }

    /// Reads what `fill` makes at an offset, and no further than the end of `stream`.
    pub fn placed(
        &mut self,
        stream: &Term,
        offset: Expr,
        seeks_end: bool,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let at = self.at();
        let end =
            (!self.is_whole(stream)).then(|| self.value(&stream.clone().edge(Edge::End))).transpose()?;
        let (mut body, ()) = self.block(fill)?;
        match end {
            Some(end) if seeks_end => {
                let left = || Length::Expr(at.binary(end.clone(), BinaryOp::Sub, at.position()));
                body.push(at.unread(left()));
                body = vec![at.statement(StatementKind::Within { size: Some(left()), codec: None, body })];
            }
            Some(end) => body.push(at.assert(at.binary(at.position(), BinaryOp::Le, end))),
            None => {}
        }
        if self.here.copy.is_none() {
            self.known.learn(Fact::Places(self.class));
        }
        self.push(StatementKind::At { position: Position::Offset(offset), body });
        Ok(())
    }

    /// Keeps the fields that a term is made of from being derived.
    pub fn keep_fields_of(&mut self, term: &Term) {
        if let Kind::Member(_, id) = term.kind
            && !self.known.knows(&Fact::Kept(id))
        {
            self.known.learn(Fact::Kept(id));
            if let Origin::Value(value) = &self.program[id].origin {
                self.keep_fields_of(value);
            }
        }
        term.operands().into_iter().for_each(|operand| self.keep_fields_of(operand));
    }

    fn repetition(&mut self, id: MemberId, reading: &Reading, stream: &Term) -> Result<()> {
        if !reading.repeats() {
            return self.item(id, reading, stream);
        }
        let outside_run = self.run.is_none() || self.program.model[id].role != Role::Seq;
        match reading.bit_order().filter(|_| outside_run) {
            Some(lsb) => self.own_run(lsb, |this| this.list(id, reading, stream))?,
            None => self.list(id, reading, stream)?,
        }
        self.document(id);
        self.mark_present(id);
        Ok(())
    }

    fn list(&mut self, id: MemberId, reading: &Reading, stream: &Term) -> Result<()> {
        let (at, counter) = (self.at(), self.temporary("index"));
        let count = match &reading.repeat {
            Repeat::Count(count) if count.constant().is_some() => {
                count.constant().map(|count| at.int(count.max(0)))
            }
            Repeat::Count(count) => Some(self.value(count).map(|count| self.freed(count, reading))?),
            _ => None,
        };
        self.here.counter = Some(at.var(&counter));
        let (mut body, kind) = self.block(|this| {
            this.item(id, reading, stream)?;
            Ok(match (&reading.repeat, count) {
                (_, Some(end)) => LoopKind::Range { counter: at.name(&counter), start: at.int(0), end },
                (Repeat::Until(test), _) => {
                    let test = this.value(test)?;
                    LoopKind::Until(this.freed(test, reading))
                }
                _ if this.is_in_bits(id) => LoopKind::While(at.not(this.is_at_end(stream)?)),
                _ => LoopKind::ToEnd,
            })
        })?;
        self.here.counter = None;
        if let Some(array) = as_array(&body, &kind, &counter, self.program.name(id)) {
            self.here.out.push(array);
            return Ok(());
        }
        if !matches!(kind, LoopKind::Range { .. }) {
            self.here.out.push(at.define(&counter, at.int(-1)));
            body.insert(0, at.define(&counter, at.binary(at.var(&counter), BinaryOp::Add, at.int(1))));
        }
        self.loops.push(id);
        self.push(StatementKind::Loop { kind, name: Some(at.name(self.program.name(id))), body });
        Ok(())
    }

    /// The count or the condition of a loop, marked if an item may be empty.
    fn freed(&self, ending: Expr, reading: &Reading) -> Expr {
        if reading.takes_bytes(&self.survey.takes_bytes) { ending } else { self.at().call("free", [ending]) }
    }

    /// One item, with its checks.
    fn item(&mut self, id: MemberId, reading: &Reading, stream: &Term) -> Result<()> {
        self.cases(id, reading, stream, |this| {
            if !reading.repeats() {
                this.mark_present(id);
                this.states[id.index] = State::Done { name: this.program.name(id).to_owned(), late: false };
            }
            for demand in &reading.valid {
                let holds = this.value(demand)?;
                this.here.out.push(super::build::At(demand.span).assert(holds));
            }
            Ok(())
        })
    }

    pub fn is_at_end(&mut self, stream: &Term) -> Result<Expr> {
        let at = self.at();
        let end = self.value(&stream.clone().edge(Edge::End))?;
        if *stream == self.own_stream() && self.here.member.is_some_and(|id| self.is_in_bits(id)) {
            return Ok(at.binary(
                at.var(super::bits::CURSOR),
                BinaryOp::Ge,
                at.binary(end, BinaryOp::Mul, at.int(8)),
            ));
        }
        let cursor = self.value(&Term { ty: Ty::SIZE, ..stream.clone().edge(Edge::Cursor) })?;
        Ok(at.binary(cursor, BinaryOp::Ge, end))
    }
}

/// A loop as an array, if its passes are one field and all alike.
fn as_array(body: &Block, kind: &LoopKind, counter: &str, name: &str) -> Option<Statement> {
    let [statement @ Statement { kind: StatementKind::Field(field), .. }] = &body[..] else { return None };
    let length = match kind {
        LoopKind::Range { end, .. } => Length::Expr(end.clone()),
        LoopKind::ToEnd => Length::ToEnd,
        _ => return None,
    };
    let mut read = std::collections::HashSet::new();
    super::prune::names_in_type(&field.ty, &mut read);
    if read.contains(counter) || read.contains(name) {
        return None;
    }
    let at = super::build::At(statement.span);
    let ty = at.array(as_item(field.ty.clone(), at), length, None);
    Some(Statement { kind: StatementKind::Field(ast::Field { ty, ..field.clone() }), ..statement.clone() })
}
