//! What an expression can want of one definition: its value, its place, a checksum, or a field of its record.

use std::collections::HashMap;

use super::lookup::Found;
use super::{Lowerer, Lowering, Value};
use crate::check::draft::{Covered, DefId, DefKind, Route, Step, Sum};
use crate::check::scope::Reach;
use crate::diagnostic::Code;
use crate::ir::{Action, CellId, Checksum, Expr, IntEncoding, Prim, Range, StatementId, StatementKind, Type};
use crate::source::Span;

/// The cells that have been made for aspects.
#[derive(Default)]
pub struct Cells {
    pub of_defs: HashMap<(DefId, Vec<Step>), CellId>,
    pub pass_counts: HashMap<StatementId, CellId>,
}

impl Lowerer<'_> {
    pub fn aspect(&mut self, def: DefId, route: &Route, span: Span) -> Lowering<Found> {
        let known = self.here().draft.def(def);
        let (kind, name) = (known.kind, &route.root);
        let found = match (route.steps.first(), known.value.clone(), kind) {
            (Some(step @ (Step::Start | Step::End | Step::Sum(_))), ..)
                if kind == DefKind::Whole || kind.statements().is_some() =>
            {
                let cell = self.measure(def, step, span)?;
                let value = Value { expr: Expr::Cell(cell), ty: self.here().draft.record[cell].ty.clone() };
                Found { steps: vec![step.clone()], ..Found::plain(value, 1) }
            }
            (Some(Step::Start | Step::End | Step::Sum(_)), ..) => {
                return Err(self.error(
                    Code::Mismatch,
                    span,
                    format!("`{name}` is not a field, so it has no bytes"),
                ));
            }
            (Some(Step::Each | Step::Len), _, DefKind::List(id)) => self.of_list(id, route, span)?,
            (_, Some((cell, ty)), _) => match self.import(def, &route.steps, span)? {
                Some(found) => found,
                None => Found { is_field: true, ..Found::plain(Value { expr: Expr::Cell(cell), ty }, 0) },
            },
            (_, None, _) => {
                let hint = format!("name a field in it, or measure it with `sizeof({name})`");
                return Err(self.hinted(
                    Code::NotStored,
                    span,
                    format!("`{name}` has no value that an expression can use"),
                    hint,
                ));
            }
        };
        Ok(if found.loops.is_empty() { Found { reach: Reach::only(def), ..found } } else { found })
    }

    /// What `self` means.
    pub fn whole(&mut self) -> DefId {
        let def = self.here().whole.unwrap_or_else(|| self.unnamed_def("self", DefKind::Whole, None));
        self.draft().defs[def.0].branch = Default::default();
        *self.here_mut().whole.insert(def)
    }

    fn measure(&mut self, def: DefId, step: &Step, span: Span) -> Lowering<CellId> {
        let key = (def, vec![step.clone()]);
        if let Some(&cell) = self.here().aspects.of_defs.get(&key) {
            return Ok(cell);
        }
        let statements = self
            .here()
            .draft
            .def(def)
            .kind
            .statements()
            .map(|(first, last)| (self.in_bytes(first), self.in_bytes(last)));
        let (value, prim) = match step {
            Step::Sum(sum) => {
                let bits = if let Checksum::Builtin(_, bits) = sum.kind { bits } else { 64 };
                (self.sum(def, sum, statements, span)?, Prim::holding(Range::of_bits(bits, false)))
            }
            _ => (Expr::Position, Prim::U64),
        };
        let draft = self.draft();
        let name = Route::new(draft.def(def).name.trim_start_matches('['), &key.1).to_string();
        let cell = draft.cell(name, Type::Int(prim));
        let actions = match (statements, step) {
            (Some((first, _)), Step::Start) => &mut draft.record[first].before,
            (Some((_, last)), _) => &mut draft.record[last].after,
            (None, Step::Start) => &mut draft.record.before,
            (None, _) => &mut draft.record.after,
        };
        actions.push(Action::Assign(cell, value));
        self.here_mut().aspects.of_defs.insert(key, cell);
        Ok(cell)
    }

    /// A bit field lies where its `bits` statement does.
    fn in_bytes(&self, id: StatementId) -> StatementId {
        let draft = &self.here().draft;
        draft
            .ancestors(id)
            .find(|&outer| matches!(draft.record[outer].kind, StatementKind::Bits(_)))
            .unwrap_or(id)
    }

    fn sum(
        &mut self,
        def: DefId,
        sum: &Sum,
        statements: Option<(StatementId, StatementId)>,
        span: Span,
    ) -> Lowering<Expr> {
        if self.here().in_bits.is_some() && statements.is_some_and(|(_, last)| self.is_bit_field(last)) {
            return Err(self.error(
                Code::Misplaced,
                span,
                "a checksum cannot end among the bit fields that it stands in",
            ));
        }
        let start = match &sum.from {
            Some((start, _)) => start.clone(),
            None => Expr::Cell(self.measure(def, &Step::Start, span)?),
        };
        let draft = &self.here().draft;
        let first =
            sum.from.as_ref().map(|(_, first)| self.in_bytes(*first)).or(statements.map(|(first, _)| first));
        let covered =
            first.map_or(0, |first| first.0)..statements.map_or(usize::MAX, |(_, last)| draft.site(last).end);
        let field = sum.field.filter(|(record, _)| Some(record) == self.stack.last()).map(|(_, field)| field);
        let space = statements.and_then(|(_, last)| draft.site(last).space);
        let own = field.filter(|field| covered.contains(&field.0) && draft.site(*field).space == space);
        let hole = match own.and_then(|id| Some((draft.field(id)?.wire.int()?, draft.site(id).def?))) {
            Some((int, own)) if matches!(int.encoding, IntEncoding::Bytes(_)) => {
                Some((Box::new(Expr::Cell(self.measure(own, &Step::Start, span)?)), u64::from(int.bits / 8)))
            }
            Some(_) => {
                return Err(self.error(
                    Code::Unwritable,
                    span,
                    "a checksum that covers its own field needs one of a fixed number of whole bytes",
                ));
            }
            None => None,
        };
        self.draft().sums.push(Covered { statements: covered, field });
        Ok(Expr::Checksum { kind: sum.kind.clone(), start: Box::new(start), hole })
    }

    fn is_bit_field(&self, id: StatementId) -> bool {
        self.here()
            .draft
            .field(id)
            .and_then(|field| field.wire.leaf().int())
            .is_some_and(|int| int.encoding == IntEncoding::Bits)
    }
}
