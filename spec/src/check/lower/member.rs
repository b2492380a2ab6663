//! Stored fields, as other records reach them.

use std::collections::HashMap;

use super::lookup::is_plain;
use super::{Lowerer, Lowering, Reported, Value};
use crate::ast;
use crate::check::draft::{DefKind, Draft, Home, Member, Members, Route};
use crate::check::types::{describe, in_cell, list_of, wider};
use crate::diagnostic::Code;
use crate::ir::{Expr, RecordId, Role, StatementId, StatementKind, Type};
use crate::source::Span;

impl Lowerer<'_> {
    /// What each name means at the end of the current record.
    pub fn members(&self) -> Members {
        let (work, mut members) = (self.here(), Members::new());
        let lists = work.draft.lists();
        for (key, reach) in
            work.scope.iter().filter(|(key, reach)| !key.starts_with('#') && !reach.defs.is_empty())
        {
            let fields =
                reach.defs.iter().map(|&def| match (work.draft.def(def).kind, &work.draft.def(def).value) {
                    (DefKind::Field(id), Some((_, ty)))
                        if matches!(work.draft.field(id)?.role, Role::Stored(_)) =>
                    {
                        Some((id, ty))
                    }
                    _ => None,
                });
            let fields: Vec<_> = fields.collect::<Option<_>>().unwrap_or_default();
            let member = Member {
                ty: slot_type(&work.draft, &lists, &fields),
                statements: fields.iter().map(|(id, _)| *id).collect(),
            };
            if is_plain(key) {
                members.insert(key.to_owned(), member);
            } else {
                members.entry(key[1..].to_owned()).or_insert(member);
            }
        }
        members
    }

    pub fn member(&mut self, base: Value, name: &str, subject: &Route, span: Span) -> Lowering<Value> {
        let Type::Struct(shape) = base.ty else {
            return Err(self.error(
                Code::Mismatch,
                span,
                format!("`{subject}` is {}, so it has no field `{name}`", describe(&base.ty)),
            ));
        };
        let id = RecordId(shape.0);
        let members = if self.work_on(id).finished {
            &self.work_on(id).draft.members
        } else {
            self.consult(id).members.as_ref().ok_or(Reported)?
        };
        let (member, known): (_, Vec<_>) = (members.get(name).cloned(), members.keys().cloned().collect());
        let record = &self.work_on(id).draft.record.name;
        match member {
            Some(Member { ty: Some(ty), .. }) => Ok(Value {
                expr: Expr::Member {
                    base: Box::new(base.expr),
                    shape,
                    name: name.to_owned(),
                    ty: in_cell(&ty, &self.spec),
                },
                ty,
            }),
            Some(_) if self.work_on(id).draft.broken => Err(Reported),
            Some(_) => {
                let message = format!(
                    "`{name}` is not one stored field of `{record}`, so it cannot be reached from here"
                );
                let hint = "from outside, only an integer or a `bool` can be computed, or lie in a loop, an arm or several places";
                Err(self.hinted(Code::NotStored, span, message, hint))
            }
            None => {
                let message = format!("`{record}` has no field `{name}`");
                Err(self.unknown(
                    Code::UnknownName,
                    &ast::Name { text: name.to_owned(), span },
                    message,
                    &known,
                ))
            }
        }
    }
}

/// The type of the one slot of the record that these fields fill, if there is one.
fn slot_type(
    draft: &Draft,
    lists: &HashMap<StatementId, Vec<StatementId>>,
    fields: &[(StatementId, &Type)],
) -> Option<Type> {
    let &[(first, ty), ref others @ ..] = fields else { return None };
    match draft.branch_of(first).home {
        Home::Item(id) if others.is_empty() => {
            let is_alone = (id.0 + 1..draft.site(id).end).map(StatementId).all(|other| {
                other == first
                    || matches!(
                        draft.record[other].kind,
                        StatementKind::Let { .. } | StatementKind::Assert(_)
                    )
            });
            let is_apart = lists.get(&id).is_some_and(|loops| loops.len() == 1);
            (is_alone && is_apart && draft.home(id) == Home::Record).then(|| list_of(ty.clone()))
        }
        Home::Record => fields.windows(2).try_fold(ty.clone(), |ty, pair| {
            let ((a, _), (b, other)) = (pair[0], pair[1]);
            let fork = draft.ancestors(b).find(|&outer| draft.holds(outer, a))?;
            let StatementKind::If(branch) = &draft.record[fork].kind else { return None };
            let are_alternatives =
                branch.otherwise.first().is_some_and(|&otherwise| a < otherwise && otherwise <= b);
            wider(&ty, other).filter(|_| are_alternatives && draft.home(b) == Home::Record)
        }),
        _ => None,
    }
}
