//! Stored fields, as other records reach them.

use super::slots::Slots;
use crate::ast::{self, ExprKind};
use crate::check::draft::{DefKind, Home, Member, Members, Route};
use crate::check::lower::lookup::is_plain;
use crate::check::lower::{Lowerer, Lowering, Reported, Value};
use crate::check::types::in_cell;
use crate::diagnostic::Code;
use crate::ir::{Expr, Operation, RecordId, Role, Type, UnionId};
use crate::source::Span;

impl<'m> Lowerer<'m> {
    /// What each name means at the end of the current record.
    pub fn members(&self) -> Members {
        let (work, mut members) = (self.here(), Members::new());
        let slots = Slots::of(&work.draft);
        for (key, reach) in
            work.scope.iter().filter(|(key, reach)| !key.starts_with('#') && !reach.defs.is_empty())
        {
            let mut defs: Vec<_> = reach.defs.iter().map(|&def| work.draft.def(def)).collect();
            // A parameter is in no slot, so a field of its name is the member.
            defs.retain(|def| def.kind != DefKind::Parameter);
            let fields = defs.iter().map(|def| match (def.kind, &def.value) {
                (DefKind::Field(id), Some((_, ty))) => match work.draft.field(id)?.role {
                    Role::Stored(_) => Some((id, ty)),
                    Role::Computed(_) if self.spec.plain => Some((id, ty)),
                    _ => None,
                },
                _ => None,
            });
            let fields: Vec<_> = fields.collect::<Option<_>>().unwrap_or_default();
            let member = Member {
                ty: slots.slot_type(&fields, Home::Record),
                statements: fields.iter().map(|(id, _)| *id).collect(),
                arms: Vec::new(),
            };
            if is_plain(key) {
                members.insert(key.to_owned(), member);
            } else {
                let only = <[_; 1]>::try_from(defs)
                    .ok()
                    .and_then(|[def]| slots.match_member(def.kind.statements()?.0));
                members.entry(key[1..].to_owned()).or_insert(only.unwrap_or(member));
            }
        }
        members
    }

    fn members_of(&mut self, id: RecordId) -> Lowering<&Members> {
        // What the last round said of one record can name another that this round has not come to.
        self.lower_once(id);
        if self.work_on(id).finished {
            return Ok(&self.work_on(id).draft.members);
        }
        self.consult(id).members.as_ref().ok_or(Reported)
    }

    /// What an arm holds, for a `match` that is a member of a record or an item of one.
    fn arm(&mut self, base: Expr, label: &str, subject: &Route, span: Span) -> Lowering<Value> {
        let mut holder = &base;
        while let Expr::Index(list, _) = holder {
            holder = list;
        }
        let Expr::Member { shape, name, .. } = holder else {
            let message = format!(
                "`{subject}` is a `match` of a record around this one, so its arms cannot be reached"
            );
            return Err(self.hinted(
                Code::NotStored,
                span,
                message,
                "give this record the arm's value as an argument",
            ));
        };
        let arms = self.members_of(RecordId(shape.0))?[name].arms.clone();
        match arms.iter().enumerate().find(|(_, (known, _))| known == label) {
            Some((place, (_, Some(ty)))) => {
                let operation = Operation::Case(UnionId(0), place, ty.clone());
                Ok(Value { expr: Expr::Apply(operation, vec![base]), ty: ty.clone() })
            }
            Some(_) => Err(self.error(
                Code::NotStored,
                span,
                format!("the arm `{label}` of `{subject}` does not hold just one value"),
            )),
            None => {
                let (known, message): (Vec<_>, _) = (
                    arms.into_iter().map(|(known, _)| known).collect(),
                    format!("`{subject}` has no arm `{label}`"),
                );
                Err(self.unknown(
                    Code::UnknownName,
                    &ast::Name { text: label.to_owned(), span },
                    message,
                    &known,
                ))
            }
        }
    }

    pub fn has(&mut self, written: &'m ast::Expr) -> Lowering<Value> {
        let ExprKind::Member(base, name) = &written.kind else {
            let message =
                format!("`has` takes a field of a record or an arm of its `match`, not `{written}`");
            return Err(self.hinted(Code::Mismatch, written.span, message, "write `has(header.size)`"));
        };
        let (subject, base) = (Route::new(&base.to_string(), &[]), self.access(base, None)?);
        let part = self.member(base, &name.text, &subject, written.span)?;
        Ok(Value::bool(Expr::Apply(Operation::Has, vec![part.expr])))
    }

    pub fn member(&mut self, base: Value, name: &str, subject: &Route, span: Span) -> Lowering<Value> {
        if let Type::Union(_) = base.ty {
            return self.arm(base.expr, name, subject, span);
        }
        let Type::Struct(shape) = base.ty else {
            return Err(self.no_member(&base.ty, name, subject, span));
        };
        let id = RecordId(shape.0);
        let members = self.members_of(id)?;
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
