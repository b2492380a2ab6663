//! Reading a field: where its value goes, and what it must be.

use sniff_runtime::__private::Number;
use sniff_runtime::{Reader, Result};
use sniff_spec::ir::{Compare, Expr, Field, Note, Role, Statement, StatementId, StatementKind};

use super::Reading;
use super::wire::Holder;
use crate::eval::Engine;
use crate::frame::Deferred;
use crate::numbers::NumberFormat;
use crate::{Kind, Value};

/// What a computed field should be.
#[derive(Default)]
struct Wanted {
    value: Value,
    /// The witnesses and the note of a `usually`.
    usually: Option<(Vec<i128>, Option<Note>)>,
}

impl<'s> Reading<'s> {
    /// Reads the commonest statement, a number with nothing else to it, if this is one and its bytes are there.
    #[inline(always)]
    pub(super) fn fixed_number(&mut self, r: &mut Reader, statement: &Statement) -> bool {
        let StatementKind::Field(field) = &statement.kind else { return false };
        let is_plain = matches!(field.role, Role::Stored(_) | Role::Early(_) | Role::Patched)
            && statement.before.is_empty()
            && statement.after.is_empty()
            && field.uses.is_empty()
            && field.shown.is_none()
            && !self.is_traced();
        if is_plain
            && let Some(format) = NumberFormat::of(&field.wire, &self.frames)
            && format.width() <= r.remaining()
            && let Ok(bytes) = r.take(format.width())
        {
            let value = format.decode(bytes);
            self.frames.offer(field.cell, &value);
            if let Role::Stored(slot) = field.role {
                *self.slot(slot) = value;
            }
            return true;
        }
        false
    }

    #[inline(never)]
    pub(super) fn field(&mut self, r: &mut Reader, id: StatementId, field: &'s Field) -> Result<()> {
        if let Role::Discarded = field.role {
            return self.hidden(r, id, field);
        }
        self.open(r, id, Kind::Field(field));
        for (table, note) in &field.uses {
            self.frames.ties += 1;
            r.uses(&self.frames.spec[*table].name, self.sink(*note))?;
        }
        let Role::Stored(slot) = field.role else { return self.derived(r, id, field) };
        let value = self.value_of(r, id, field)?;
        self.close(r, &value);
        *self.slot(slot) = value;
        Ok(())
    }

    #[inline(always)]
    fn value_of(&mut self, r: &mut Reader, id: StatementId, field: &'s Field) -> Result<Value> {
        self.frames.clear_imports(&field.imports);
        let compact = self.compact;
        self.compact &= matches!(field.role, Role::Stored(_)) && !self.frames.top.record[field.cell].read;
        let value = self.wire(r, &field.wire, Holder { id, field, depth: 0 })?;
        self.compact = compact;
        self.frames.offer(field.cell, &value);
        Ok(value)
    }

    /// Reads a field that leaves no trace.
    #[cold]
    fn hidden(&mut self, r: &mut Reader, id: StatementId, field: &'s Field) -> Result<()> {
        let watchers = (self.tracer.take(), self.coverage.take(), std::mem::take(&mut self.misses));
        let result = self.value_of(r, id, field);
        (self.tracer, self.coverage, self.misses) = watchers;
        result.map(drop)
    }

    fn derived(&mut self, r: &mut Reader, id: StatementId, field: &'s Field) -> Result<()> {
        let at = r.position();
        let (wanted, captures) = match &field.role {
            Role::Computed(value) | Role::Default(_, value) => (self.wanted(r, field, value)?, Vec::new()),
            Role::Deferred { captures, .. } => (Wanted::default(), self.eval_all(r, captures)?),
            _ => (Wanted::default(), Vec::new()),
        };
        let found = self.value_of(r, id, field)?;
        if let Some(slot) = field.shown {
            *self.slot(slot) = found.clone();
        }
        match field.role {
            Role::Computed(_) => self.accept(r, at, field, &wanted, &found)?,
            Role::Default(slot, _) if wanted.value != found => *self.slot(slot) = found.clone(),
            Role::Deferred { seed, .. } => {
                self.seed(seed, found.as_int());
                r.charge(size_of::<Deferred>() * 2 + size_of_val(&*captures))?;
                self.frames.defer(id, Deferred { value: found.clone(), at, captures });
            }
            Role::Late(seed) => self.seed(seed, found.as_int()),
            Role::LateArray { seed, .. } => {
                found.elements().for_each(|item| self.seed(seed, item.as_int()));
            }
            _ => {}
        }
        self.close(r, &found);
        Ok(())
    }

    fn wanted(&mut self, r: &mut Reader, field: &Field, expr: &Expr) -> Result<Wanted> {
        let Some((value, witnesses, note)) = expr.as_usually() else {
            return Ok(Wanted { value: self.eval_for(r, &field.wire, expr)?, usually: None });
        };
        Ok(Wanted { value: self.eval(r, value)?, usually: Some((self.numbers(r, witnesses)?, note)) })
    }

    fn accept(
        &mut self,
        r: &mut Reader,
        at: u64,
        field: &Field,
        wanted: &Wanted,
        found: &Value,
    ) -> Result<()> {
        let Some((witnesses, note)) = &wanted.usually else {
            return verify(r, at, field, &wanted.value, found);
        };
        match found {
            Value::Bytes(_) => {
                self.sink(*note).unusual_bytes(found.as_bytes(), wanted.value.as_bytes(), witnesses)
            }
            _ => self.sink(*note).unusual(found.as_int(), wanted.value.as_int(), witnesses),
        }
        Ok(())
    }

    /// Keeps the writer's first guess at a late value.
    pub(super) fn seed(&mut self, note: Option<Note>, value: i128) {
        if note.is_some() {
            self.sink(note).seed(value);
        }
    }

    pub(super) fn settle_field(&mut self, r: &mut Reader, id: StatementId) -> Result<()> {
        let statement = &self.frames.top.record[id];
        if let StatementKind::Field(field @ Field { role: Role::Deferred { value, blame, .. }, .. }) =
            &statement.kind
        {
            for run in self.frames.take_deferred(id) {
                self.settle_run(r, run, field, value)
                    .map_err(|error| self.frames.blame(error, blame, statement.span))?;
            }
        }
        Ok(())
    }

    fn settle_run(&mut self, r: &mut Reader, run: Deferred, field: &Field, value: &Expr) -> Result<()> {
        self.frames.captured = run.captures;
        let wanted = self.wanted(r, field, value)?;
        match field.role.slot() {
            None => self.accept(r, run.at, field, &wanted, &run.value)?,
            Some(slot) if wanted.value != run.value => *self.slot(slot) = run.value,
            Some(_) => {}
        }
        Ok(())
    }
}

fn verify(r: &Reader, at: u64, field: &Field, wanted: &Value, found: &Value) -> Result<()> {
    let wide = |value: &Value| match value {
        Value::Huge(_) => Number(value.as_int() as u128).to_string(),
        _ => Number(value.as_int()).to_string(),
    };
    match field.compare() {
        _ if wanted == found => Ok(()),
        Compare::Bytes => r.verify_bytes(at, wanted.as_bytes(), found.as_bytes()),
        Compare::Float => Err(r.mismatch(at, wanted.as_float(), found.as_float())),
        Compare::Bool => Err(r.mismatch(at, found.as_int() == 0, found.as_int() != 0)),
        Compare::Wide => Err(r.mismatch(at, wide(wanted), wide(found))),
        Compare::Int => r.verify(at, wanted.as_int(), found.as_int()),
    }
}
