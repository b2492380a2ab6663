//! Writing a field: where its value comes from.

use sniff_runtime::__private::functions;
use sniff_runtime::{Result, Writer};
use sniff_spec::ir::{
    Count, Early, Expr, Field, Follows, IntWire, Note, Role, Source, StatementId, StatementKind, Type,
    Variant, Wire,
};

use super::Writing;
use crate::Value;
use crate::eval::Engine;
use crate::frame::Deferred;

impl<'s, 'v> Writing<'s, 'v> {
    #[inline]
    pub(super) fn field(&mut self, w: &mut Writer, id: StatementId, field: &'s Field) -> Result<()> {
        for (table, note) in &field.uses {
            w.uses(&self.frames.spec[*table].name, self.saved(*note))?;
        }
        let Role::Stored(slot) = field.role else { return self.derived(w, id, field) };
        let value = self.needed(w, slot)?;
        if let Some(follows) = self.frames.spec[self.current.id].slots[slot].follows {
            return self.follower(w, field, value, follows == Follows::Offset);
        }
        self.frames.clear_imports(&field.imports);
        self.wire(w, &field.wire, value, &field.imports, false)?;
        self.frames.offer(field.cell, value);
        Ok(())
    }

    /// An integer, or an array of them, that a later attempt may change.
    #[inline(never)]
    fn follower(&mut self, w: &mut Writer, field: &'s Field, given: &Value, is_offset: bool) -> Result<()> {
        let int = field.derived_int();
        let write = |this: &mut Self, w: &mut Writer, given: &Value| {
            let late = w.follow(this.frames.format(int), given.as_int(), is_offset);
            this.integer(w, int, w.value(late)).map(|()| this.keep_late(late))
        };
        let late = match &field.wire {
            Wire::Array { length, .. } => {
                self.write_length(w, length, given.length(None))?;
                let each = given.elements().enumerate();
                let lates = each
                    .map(|(index, item)| write(self, w, &item).map_err(|error| error.inside("[]", &[index])));
                let lates = lates.collect::<Result<_>>()?;
                self.close(w, length, Some(int))?;
                Value::list(lates)
            }
            _ => write(self, w, given)?,
        };
        self.frames.offer(field.cell, &late);
        Ok(())
    }

    #[inline(never)]
    fn derived(&mut self, w: &mut Writer, id: StatementId, field: &'s Field) -> Result<()> {
        let (wire, int) = (&field.wire, field.derived_int());
        let value = match &field.role {
            Role::Stored(_) => return Ok(()),
            Role::Computed(value) => {
                let value = self.computed(w, &field.wire, value)?;
                self.leaf(w, wire, &value).map(|()| value)?
            }
            Role::Default(slot, value) => {
                let computed = self.eval(w, value)?;
                let value = self.slot(*slot).cloned().unwrap_or(computed);
                self.leaf(w, wire, &value).map(|()| value)?
            }
            Role::Deferred { slot, captures, seed, .. } => {
                self.defer(w, id, field, *slot, captures, *seed)?
            }
            Role::Early(early) => self
                .early(w, field, early)
                .map_err(|error| self.frames.blame(error, &early.blame, self.frames.top.record[id].span))?,
            Role::Discarded => return Ok(()),
            Role::Patched => {
                let room = w.leave_room(self.frames.format(int));
                self.rooms.push((self.frames.top.id, id, room));
                return Ok(());
            }
            Role::Late(seed) => self.guess(w, field, *seed)?,
            Role::LateArray { like, seed } => self.late_array(w, field, *like, *seed)?,
        };
        self.frames.offer(field.cell, &value);
        Ok(())
    }

    fn early(&mut self, w: &mut Writer, field: &'s Field, early: &Early) -> Result<Value> {
        let ty = &self.frames.spec[self.current.id].slots[early.slot].ty;
        let value = match (self.slot(early.slot), early.source, ty) {
            (Some(value), Source::Length { encoding, scale, offset }, _) => Value::int(w.derive(
                self.frames.format(field.derived_int()),
                value.length(encoding),
                scale,
                offset,
            )?),
            (Some(value), Source::Tag, Type::Union(union)) => {
                let arms = if let Value::Candidates(all) = value { all } else { std::slice::from_ref(value) };
                let tags = arms.iter().filter_map(|arm| {
                    let Value::Variant(place, slots) = arm else { return None };
                    Some(tag_of(&self.frames.spec[*union].variants[*place as usize], slots))
                });
                // Where JSON fits several arms, the tag that it shows decides.
                let shown = field.shown.and_then(|slot| self.slot(slot));
                tags.min_by_key(|tag| Some(tag) != shown).unwrap_or_default()
            }
            (None, Source::Length { .. }, _) => self.shown(field).map_or(Value::Absent, Value::int),
            _ => Value::Absent,
        };
        self.leaf(w, &field.wire, &value)?;
        Ok(value)
    }

    /// The value of a field's `= e`.
    fn computed(&mut self, w: &mut Writer, wire: &Wire, expr: &Expr) -> Result<Value> {
        let Some((value, witnesses, note)) = expr.as_usually() else { return self.eval_for(w, wire, expr) };
        let (value, witnesses) = (self.eval(w, value)?, self.numbers(w, witnesses)?);
        Ok(match self.frames.top.record.type_of(expr) {
            Type::Int(_) | Type::Bool => {
                Value::int(functions::usually(value.as_int(), &witnesses, self.saved(note)))
            }
            _ => Value::Bytes(
                (*functions::usually_bytes(value.as_bytes(), &witnesses, self.saved(note))).into(),
            ),
        })
    }

    /// Writes a guess at a late field.
    fn guess(&mut self, w: &mut Writer, field: &'s Field, seed: Option<Note>) -> Result<Value> {
        let int = field.derived_int();
        let Wire::Computed(expr) = &field.wire else { return self.reserve(w, int, self.shown(field), seed) };
        let value = self.number(w, expr)?;
        self.lates.push(w.imply(self.frames.format(int), value)?);
        Ok(Value::Late(self.lates.len() - 1))
    }

    fn reserve(
        &mut self,
        w: &mut Writer,
        wire: IntWire,
        shown: Option<i128>,
        seed: Option<Note>,
    ) -> Result<Value> {
        let spelling = self.saved(wire.note());
        let late = w.reserve_shown(self.frames.format(wire), shown, self.saved(seed), spelling)?;
        Ok(self.keep_late(late))
    }

    /// What the value shows of a derived field.
    fn shown(&self, field: &Field) -> Option<i128> {
        self.slot(field.shown?).map(Value::as_int)
    }

    fn late_array(
        &mut self,
        w: &mut Writer,
        field: &'s Field,
        like: Option<usize>,
        seed: Option<Note>,
    ) -> Result<Value> {
        let (int, (length, source)) = (field.derived_int(), field.late_items(like));
        let count = self.count(w, source)?;
        if !matches!(source, Count::Evaluate(_)) {
            self.write_length(w, length, count)?;
        }
        let lates = (0..count).map(|_| self.reserve(w, int, None, seed)).collect::<Result<_>>()?;
        self.close(w, length, Some(int))?;
        Ok(Value::list(lates))
    }

    fn defer(
        &mut self,
        w: &mut Writer,
        id: StatementId,
        field: &'s Field,
        slot: Option<usize>,
        captures: &[Expr],
        seed: Option<Note>,
    ) -> Result<Value> {
        let (at, captures) = (w.position(), self.eval_all(w, captures)?);
        let (value, awaited) = match slot.and_then(|slot| self.slot(slot)) {
            Some(given) => {
                // Each run takes its note, needed or not.
                self.saved(seed);
                self.leaf(w, &field.wire, given)?;
                (given.clone(), Value::Absent)
            }
            None => {
                let late = match field.wire.few_bytes() {
                    Some(count) => w.reserve_bytes(count).map(|late| self.keep_late(late))?,
                    None => self.guess(w, field, seed)?,
                };
                (late.clone(), late)
            }
        };
        self.frames.defer(id, Deferred { value: awaited, at, captures });
        Ok(value)
    }

    pub(super) fn settle_field(&mut self, w: &mut Writer, id: StatementId) -> Result<()> {
        let statement = &self.frames.top.record[id];
        if let StatementKind::Field(field @ Field { role: Role::Deferred { value, blame, .. }, .. }) =
            &statement.kind
        {
            for run in self.frames.take_deferred(id) {
                self.settle_run(w, run, field, value)
                    .map_err(|error| self.frames.blame(error, blame, statement.span))?;
            }
        }
        Ok(())
    }

    fn settle_run(&mut self, w: &mut Writer, run: Deferred, field: &Field, value: &Expr) -> Result<()> {
        self.frames.captured = run.captures;
        let text = field.value_text.as_deref().unwrap_or_default();
        if let Some(count) = field.wire.few_bytes() {
            let bytes = self.eval(w, value)?;
            return w.settle_bytes(self.late(&run.value), count, bytes.as_bytes(), text);
        }
        let value = if value.as_usually().is_some() {
            self.computed(w, &field.wire, value)?.as_int()
        } else {
            self.number(w, value)?
        };
        if run.value.is_absent() { Ok(()) } else { w.settle(self.late(&run.value), value, text) }
    }
}

/// The tag that a variant has or holds.
pub(crate) fn tag_of(variant: &Variant, slots: &[Value]) -> Value {
    match &variant.tag {
        Some(tag) if !variant.holds_tag => tag.into(),
        _ => slots.first().cloned().unwrap_or_default(),
    }
}
