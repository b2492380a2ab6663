//! What an expression can want of one definition: its value, its place, a checksum, or a field of its record.

use crate::check::body::{AccessPath, Covered, DefKind, Step, Sum};
use crate::check::lower::Lowerer;
use crate::check::lower::builder::BodyBuilder;
use crate::check::lower::value::{Found, Value};
use crate::check::report::Lowering;
use crate::check::scope::{DefId, ReachingDefs};
use crate::diagnostic::Code;
use crate::ir::{Action, CellId, Checksum, Expr, Prim, Range, StatementId, Type};
use crate::source::Span;

impl Lowerer<'_> {
    pub fn property(&mut self, def: DefId, path: &AccessPath, span: Span) -> Lowering<Found> {
        let known = self.body.def(def);
        let (kind, name) = (known.kind, &path.root);
        let found = match (path.steps.first(), known.value.clone(), kind) {
            (Some(step @ (Step::Start | Step::End | Step::Sum(_))), ..)
                if kind == DefKind::Whole || kind.statements().is_some() =>
            {
                let cell = self.measure(def, step, span)?;
                let value = Value { expr: Expr::Cell(cell), ty: self.body.record[cell].ty.clone() };
                Found { steps: vec![step.clone()], ..Found::plain(value, 1) }
            }
            (Some(Step::Start | Step::End | Step::Sum(_)), ..) => {
                let message = format!("`{name}` is not a field, so it has no bytes");
                return Err(self.report.error(Code::Mismatch, span, message));
            }
            (Some(Step::Each | Step::Len), _, DefKind::List(id)) => self.of_list(id, path, span)?,
            (_, Some((cell, ty)), _) => match self.import(def, &path.steps, span)? {
                Some(found) => found,
                None => Found { is_field: true, ..Found::plain(Value { expr: Expr::Cell(cell), ty }, 0) },
            },
            (_, None, _) => {
                let hint = format!("name a field in it, or measure it with `sizeof({name})`");
                let message = format!("`{name}` has no value that an expression can use");
                return Err(self.report.hinted(Code::NotStored, span, message, hint));
            }
        };
        Ok(if found.loops.is_empty() { Found { reach: ReachingDefs::only(def), ..found } } else { found })
    }

    /// What `self` means.
    pub fn whole(&mut self) -> DefId {
        let def = self.names.whole.unwrap_or_else(|| self.body.unnamed_def("self", DefKind::Whole, None));
        self.body.defs[def.0].branch = Default::default();
        *self.names.whole.insert(def)
    }

    fn measure(&mut self, def: DefId, step: &Step, span: Span) -> Lowering<CellId> {
        let key = (def, vec![step.clone()]);
        if let Some(&cell) = self.names.properties.get(&key) {
            return Ok(cell);
        }
        let statements = self
            .body
            .def(def)
            .kind
            .statements()
            .map(|(first, last)| (self.body.in_bytes(first), self.body.in_bytes(last)));
        let (value, ty, is_before) = match step {
            Step::Sum(sum) => {
                let ty = match sum.kind {
                    Checksum::Builtin(_, bits) => Type::Int(Prim::holding(Range::of_bits(bits, false))),
                    _ => sum.kind.ty(),
                };
                (self.sum(def, sum, statements, span)?, ty, sum.stops_before)
            }
            _ => (Expr::Position, Type::Int(Prim::U64), *step == Step::Start),
        };
        let name = AccessPath::new(&self.body.def(def).name, &key.1).to_string();
        // Several fields may hold one checksum, which is then taken once.
        let taken = actions(&mut self.body, statements, is_before).iter().find_map(|action| match action {
            Action::Assign(cell, same @ Expr::Checksum { .. }) if *same == value => Some(*cell),
            _ => None,
        });
        let cell = taken.unwrap_or_else(|| {
            let cell = self.body.cell(name, ty);
            actions(&mut self.body, statements, is_before).push(Action::Assign(cell, value));
            cell
        });
        self.names.properties.insert(key, cell);
        Ok(cell)
    }

    fn sum(
        &mut self,
        def: DefId,
        sum: &Sum,
        statements: Option<(StatementId, StatementId)>,
        span: Span,
    ) -> Lowering<Expr> {
        if self.body.in_bits.is_some() && statements.is_some_and(|(_, last)| self.body.is_bit_field(last)) {
            let message = "a checksum cannot end among the bit fields that it stands in";
            return Err(self.report.error(Code::Misplaced, span, message));
        }
        let start = match &sum.from {
            Some((start, _)) => start.clone(),
            None => Expr::Cell(self.measure(def, &Step::Start, span)?),
        };
        let first = sum
            .from
            .as_ref()
            .map(|(_, first)| self.body.in_bytes(*first))
            .or(statements.map(|(first, _)| first));
        let end = |(first, last): (StatementId, StatementId)| {
            if sum.stops_before { first.0 } else { self.body[last].end }
        };
        let covered = first.map_or(0, |first| first.0)..statements.map_or(usize::MAX, end);
        let field = sum
            .field
            .filter(|(record, _)| Some(record) == self.instances.stack.last())
            .map(|(_, field)| field);
        let space = statements.and_then(|(_, last)| self.body[last].space);
        let own = field.filter(|field| covered.contains(&field.0) && self.body[*field].space == space);
        let hole = match own
            .and_then(|id| self.body.field(id))
            .map(|own| (own.wire.size(self.spec).fixed(), own.def))
        {
            Some((Some(size), own)) => {
                Some((Box::new(Expr::Cell(self.measure(own, &Step::Start, span)?)), size))
            }
            Some(_) => {
                let message =
                    "a checksum that covers its own field needs one of a fixed number of whole bytes";
                return Err(self.report.error(Code::Unwritable, span, message));
            }
            None => None,
        };
        self.body.sums.push(Covered { statements: covered, field });
        Ok(Expr::Checksum { kind: sum.kind.clone(), start: Box::new(start), hole })
    }
}

/// What is done before or after these statements, or the whole record.
fn actions(
    body: &mut BodyBuilder,
    statements: Option<(StatementId, StatementId)>,
    is_before: bool,
) -> &mut Vec<Action> {
    match (statements, is_before) {
        (Some((first, _)), true) => &mut body[first].before,
        (Some((_, last)), _) => &mut body[last].after,
        (None, true) => &mut body.record.before,
        (None, _) => &mut body.record.after,
    }
}
