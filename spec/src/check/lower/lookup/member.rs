//! Stored fields, as other records reach them.

use crate::check::body::{ANY_UNION, AccessPath, Member, Members};
use crate::check::lower::Lowerer;
use crate::check::lower::value::Value;
use crate::check::report::{Lowering, Reported};
use crate::diagnostic::Code;
use crate::ir::{Expr, Operation, RecordId, Type};
use crate::source::Span;
use crate::types::in_cell;

impl Lowerer<'_> {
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
                let operation = Operation::Case(ANY_UNION, place, ty.clone());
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

    pub fn member(&mut self, base: Value, name: &str, subject: &AccessPath, span: Span) -> Lowering<Value> {
        if let Type::Union(_) = base.ty {
            return self.arm(base.expr, name, subject, span);
        }
        let Type::Struct(shape) = base.ty else {
            return Err(self.no_member(&base.ty, name, subject, span));
        };
        let id = RecordId(shape.0);
        let (member, record) = (self.members_of(id)?.get(name).cloned(), self.instances[id].source.name);
        match member {
            Some(Member { ty: Some(ty), .. }) => {
                let (base, name) = (Box::new(base.expr), name.to_owned());
                Ok(Value { expr: Expr::Member { base, shape, name, ty: in_cell(&ty, self.spec) }, ty })
            }
            Some(_) if self.is_broken(id) => Err(Reported),
            Some(_) => {
                let message = format!(
                    "`{name}` is not one stored field of `{record}`, so it cannot be reached from here"
                );
                let hint = "from outside, only an integer or a `bool` can be computed, or lie in a loop, an arm or several places";
                Err(self.report.hinted(Code::NotStored, span, message, hint))
            }
            None => {
                let known: Vec<_> = self.members_of(id)?.keys().cloned().collect();
                let message = format!("`{record}` has no field `{name}`");
                Err(self.report.unknown(Code::UnknownName, (name, span), message, known.iter().map(|s| &**s)))
            }
        }
    }
}
