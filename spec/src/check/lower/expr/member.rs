//! Stored fields, as other records reach them.

use crate::ast::{self, ExprKind};
use crate::check::body::{AccessPath, Member, Members};
use crate::check::lower::Lowerer;
use crate::check::lower::value::Value;
use crate::check::report::{Lowering, Reported};
use crate::diagnostic::Code;
use crate::ir::{Expr, Operation, RecordId, Type, UnionId};
use crate::source::Span;
use crate::types::in_cell;

impl<'m> Lowerer<'m> {
    fn members_of(&mut self, id: RecordId) -> Lowering<&Members> {
        // What the last round said of one record can name another that this round has not come to.
        self.lower_once(id);
        if self.instances[id].links.finished {
            return Ok(&self.body_of(id).members);
        }
        self.instances.consult(id).members.as_ref().ok_or(Reported)
    }

    /// What an arm holds, for a `match` that is a member of a record or an item of one.
    fn arm(&mut self, base: Expr, label: &str, subject: &AccessPath, span: Span) -> Lowering<Value> {
        let mut holder = &base;
        while let Expr::Index(list, _) = holder {
            holder = list;
        }
        let Expr::Member { shape, name, .. } = holder else {
            let message = format!(
                "`{subject}` is a `match` of a record around this one, so its arms cannot be reached"
            );
            let hint = "give this record the arm's value as an argument";
            return Err(self.report.hinted(Code::NotStored, span, message, hint));
        };
        let arms = self.members_of(RecordId(shape.0))?[name].arms.clone();
        match arms.iter().enumerate().find(|(_, (known, _))| known == label) {
            Some((place, (_, Some(ty)))) => {
                let operation = Operation::Case(UnionId(0), place, ty.clone());
                Ok(Value { expr: Expr::Apply(operation, vec![base]), ty: ty.clone() })
            }
            Some(_) => Err(self.report.error(
                Code::NotStored,
                span,
                format!("the arm `{label}` of `{subject}` does not hold just one value"),
            )),
            None => {
                let (known, message) =
                    (arms.iter().map(|(known, _)| &**known), format!("`{subject}` has no arm `{label}`"));
                Err(self.report.unknown(Code::UnknownName, (label, span), message, known))
            }
        }
    }

    pub fn has(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        let ExprKind::Member(base, name) = &written.kind else {
            let message =
                format!("`has` takes a field of a record or an arm of its `match`, not `{written}`");
            let hint = "write `has(header.size)`";
            return Err(self.report.hinted(Code::Mismatch, written.span, message, hint));
        };
        self.note_path(written, &[]);
        let (subject, base) = (AccessPath::new(&base.to_string(), &[]), self.access(base, None)?);
        let part = self.member(base, &name.text, &subject, written.span)?;
        Ok(Value::bool(Expr::Apply(Operation::Has, vec![part.expr])))
    }

    pub fn member(&mut self, base: Value, name: &str, subject: &AccessPath, span: Span) -> Lowering<Value> {
        if let Type::Union(_) = base.ty {
            return self.arm(base.expr, name, subject, span);
        }
        let Type::Struct(shape) = base.ty else {
            return Err(self.no_member(&base.ty, name, subject, span));
        };
        let id = RecordId(shape.0);
        let members = self.members_of(id)?;
        let (member, known): (_, Vec<_>) = (members.get(name).cloned(), members.keys().cloned().collect());
        let record = &self.body_of(id).record.name;
        match member {
            Some(Member { ty: Some(ty), .. }) => Ok(Value {
                expr: Expr::Member {
                    base: Box::new(base.expr),
                    shape,
                    name: name.to_owned(),
                    ty: in_cell(&ty, self.spec),
                },
                ty,
            }),
            Some(_) if self.is_broken(id) => Err(Reported),
            Some(_) => {
                let message = format!(
                    "`{name}` is not one stored field of `{record}`, so it cannot be reached from here"
                );
                let hint = "from outside, only an integer or a `bool` can be computed, or lie in a loop, an arm or several places";
                Err(self.report.hinted(Code::NotStored, span, message, hint))
            }
            None => {
                let message = format!("`{record}` has no field `{name}`");
                Err(self.report.unknown(
                    Code::UnknownName,
                    (name, span),
                    message,
                    known.iter().map(String::as_str),
                ))
            }
        }
    }
}
