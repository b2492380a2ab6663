//! Checksums, and the runs of fields that they and `sizeof` take.

use crate::ast::{self, ExprKind};
use crate::check::body::{DefKind, Step, Sum};
use crate::check::declare::Declared;
use crate::check::lower::Lowerer;
use crate::check::lower::value::Value;
use crate::check::outline;
use crate::check::report::Lowering;
use crate::checksums::{CHECKSUMS, DIGESTS};
use crate::diagnostic::Code;
use crate::functions::Sort;
use crate::ir::{Checksum, Expr, Operation, StatementId};

impl<'m> Lowerer<'m> {
    pub fn checksum_named(&self, function: &str) -> Option<Checksum> {
        if let Some(Declared::ExternFn(id)) = self.declared.get(function) {
            return Some(Checksum::Extern(id));
        }
        let number = CHECKSUMS
            .iter()
            .find(|(name, _)| *name == function)
            .map(|&(name, bits)| Checksum::Builtin(name, bits));
        number.or(DIGESTS
            .iter()
            .find(|(name, _)| *name == function)
            .map(|&(name, length)| Checksum::Digest(name, length)))
    }

    pub fn checksum(
        &mut self,
        kind: Checksum,
        name: &ast::Name,
        arguments: &'m [ast::Expr],
    ) -> Lowering<Value> {
        let wanted = arguments.len().max(1);
        self.report.count_arguments(&name.text, name.span, "argument", wanted, arguments.len())?;
        if let [run] = arguments
            && self.is_in_the_file(run)
        {
            return self.checksum_of_run(kind, run);
        }
        let pieces = self.all(arguments, |this, piece| {
            if this.is_in_the_file(piece) {
                Ok(this.checksum_of_run(Checksum::Piece, piece)?.expr)
            } else {
                this.operand(Sort::Bytes, piece)
            }
        })?;
        Ok(Value { ty: kind.ty(), expr: Expr::Apply(Operation::Checksum(kind), pieces) })
    }

    /// Whether an argument names fields, rather than giving bytes of its own.
    fn is_in_the_file(&self, argument: &ast::Expr) -> bool {
        match &outline::root_of(argument).kind {
            ExprKind::Name(name) => {
                let kind = self.names.scope.latest_of_any(name).map(|def| self.body.def(def).kind);
                !self.is_constant(name) && !matches!(kind, Some(DefKind::Let(_) | DefKind::Parameter))
            }
            other => matches!(other, ExprKind::Run(..) | ExprKind::RunBefore(..)),
        }
    }

    fn checksum_of_run(&mut self, kind: Checksum, run: &'m ast::Expr) -> Lowering<Value> {
        let mut from = None;
        if matches!(run.kind, ExprKind::Run(..) | ExprKind::RunBefore(..)) {
            let (start, _) = (self.start_of(run)?, self.end_of(run)?);
            let first = self.first_of_run(run)?.ok_or_else(|| {
                let hint = "name two fields of this record, as in `kind..=body`";
                let message = format!("a checksum cannot run over `{run}`");
                self.report.hinted(Code::Mismatch, run.span, message, hint)
            })?;
            from = Some((start.expr, first));
        }
        let field = self.instances.stack.last().copied().zip(self.body.computing);
        let stops_before = matches!(run.kind, ExprKind::RunBefore(..));
        self.access(ends_of(run).1, Some(Step::Sum(Box::new(Sum { kind, from, stops_before, field }))))
    }

    pub fn start_of(&mut self, run: &'m ast::Expr) -> Lowering<Value> {
        self.access(ends_of(run).0, Some(Step::Start))
    }

    pub fn end_of(&mut self, run: &'m ast::Expr) -> Lowering<Value> {
        let step = if let ExprKind::RunBefore(..) = run.kind { Step::Start } else { Step::End };
        self.access(ends_of(run).1, Some(step))
    }

    /// For a run between two names of this record: its first statement, if the bytes lie in that order.
    pub fn first_of_run(&mut self, run: &ast::Expr) -> Lowering<Option<StatementId>> {
        let (ExprKind::Run(first, last) | ExprKind::RunBefore(first, last)) = &run.kind else {
            return Ok(None);
        };
        // The statements that an end covers, and the space that they lie in.
        let place = |end: &ast::Expr| {
            let ExprKind::Name(name) = &end.kind else { return None };
            let Some(def) = self.names.scope.latest_of_any(name) else {
                return (name == "self").then_some((0..usize::MAX, None));
            };
            let (first, last) = self.body.def(def).kind.statements()?;
            Some((first.0..self.body[last].end, self.body[first].space))
        };
        let Some(((first, from), (last, to))) = place(first).zip(place(last)) else { return Ok(None) };
        if from != to {
            let hint = "`at`, `through` and `ref` put their fields elsewhere";
            let message = format!("the ends of `{run}` do not lie in one stretch of bytes");
            return Err(self.report.hinted(Code::Mismatch, run.span, message, hint));
        }
        if last.end <= first.start
            || (matches!(run.kind, ExprKind::RunBefore(..)) && last.start < first.start)
        {
            let message = format!("the run `{run}` ends before it starts");
            return Err(self.report.error(Code::Mismatch, run.span, message));
        }
        Ok(Some(StatementId(first.start)))
    }
}

fn ends_of(run: &ast::Expr) -> (&ast::Expr, &ast::Expr) {
    match &run.kind {
        ExprKind::Run(first, last) | ExprKind::RunBefore(first, last) => (first, last),
        _ => (run, run),
    }
}
