//! `= e` and `default e`, which may name later fields.

use std::collections::HashMap;

use super::lookup::group_key;
use super::operator::truth;
use super::{Lowerer, Lowering, Value, names};
use crate::ast::{self, ExprKind, FieldValue};
use crate::check::draft::{DefKind, Home};
use crate::check::types::{Kind, describe};
use crate::diagnostic::Code;
use crate::ir::{
    Action, Constant, Encoding, Expr, Function, Length, Path, Prim, Role, StatementId, Type, Wire,
};

/// The fields of a record that are not settled yet.
#[derive(Default)]
pub struct Queue<'m> {
    /// In the order of the text, with a gap for each that has been settled.
    fields: Vec<Option<Waiting<'m>>>,
    /// The places of those that wait for a name.
    by_name: HashMap<&'m str, Vec<usize>>,
}

/// A field whose value names what has not been read yet.
struct Waiting<'m> {
    field: StatementId,
    value: &'m ast::Expr,
    ty: Type,
    /// The names that it waits for.
    later: Vec<&'m str>,
    captured: HashMap<*const ast::Expr, Value>,
}

impl<'m> Lowerer<'m> {
    pub fn given_role(
        &mut self,
        id: StatementId,
        given: &'m FieldValue,
        wire: &Wire,
        ty: &Type,
    ) -> Lowering<Role> {
        let (FieldValue::Computed(written) | FieldValue::Default(written)) = given;
        let is_default = matches!(given, FieldValue::Default(_));
        let mut later = Vec::new();
        self.later_names(written, &mut later);
        let is_narrow_int = wire.int().is_some_and(|int| int.bits <= 64);
        let refusal = match Kind::of(ty) {
            Kind::Other => Some("only numbers, `bool`, bytes and text can be computed"),
            _ if is_default && wire.int().is_none() => Some("only an integer can have a `default`"),
            _ if !later.is_empty() && !is_narrow_int => {
                Some("only an integer of at most 64 bits can be computed from later fields")
            }
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(self.error(
                Code::Mismatch,
                written.span,
                format!("{refusal}, and this field is {}", describe(ty)),
            ));
        }
        self.here_mut().computing = Some(id);
        let role = if later.is_empty() {
            let value =
                self.converted(written, &loosened(ty)).and_then(|value| self.fitted(value, wire, written));
            value.map(|value| if is_default { Role::Default(0, value) } else { Role::Computed(value) })
        } else {
            let (mut captures, mut captured) = (Vec::new(), HashMap::new());
            self.capture(written, &mut captures, &mut captured).map(|()| {
                let queue = &mut self.here_mut().waiting;
                for name in &later {
                    queue.by_name.entry(name).or_default().push(queue.fields.len());
                }
                queue.fields.push(Some(Waiting {
                    field: id,
                    value: written,
                    ty: loosened(ty),
                    later,
                    captured,
                }));
                Role::Deferred {
                    slot: is_default.then_some(0),
                    captures,
                    value: Expr::int(0),
                    seed: None,
                    blame: Path::default(),
                }
            })
        };
        self.here_mut().computing = None;
        role
    }

    /// Refuses a constant that the wire cannot hold.
    fn fitted(&mut self, value: Expr, wire: &Wire, written: &ast::Expr) -> Lowering<Expr> {
        let units = |encoding| match (&value, encoding) {
            (Expr::Const(Constant::Bytes(bytes)), _) => Some(bytes.len()),
            (Expr::Const(Constant::Text(text)), Encoding::Utf16(_)) => Some(text.encode_utf16().count()),
            (Expr::Const(Constant::Text(text)), Encoding::Latin1) => Some(text.chars().count()),
            (Expr::Const(Constant::Text(text)), _) => Some(text.len()),
            _ => None,
        };
        let fits = match (wire, &value) {
            (Wire::Float(32, _), Expr::Const(Constant::Float(bits))) => {
                return Ok(Expr::Const(Constant::Float(f64::from(f64::from_bits(*bits) as f32).to_bits())));
            }
            (Wire::Run { encoding, length: length @ Length::Exact(_), fill }, _) => {
                let sizes = units(*encoding).zip(length.constant());
                sizes.is_none_or(|(units, room)| {
                    units as u64 == room || (fill.is_some() && (units as u64) < room)
                })
            }
            _ => wire.int().zip(value.as_int()).is_none_or(|(int, value)| int.range().contains(value)),
        };
        if fits {
            Ok(value)
        } else {
            Err(self.error(
                Code::OutOfRange,
                written.span,
                format!("`{}` does not fit this field", self.quote(written)),
            ))
        }
    }

    fn later_names(&self, written: &'m ast::Expr, later: &mut Vec<&'m str>) {
        let work = self.here();
        match &written.kind {
            ExprKind::Call(function, arguments)
                if function.text == "peek" || (function.text == "startof" && is_self(arguments)) => {}
            ExprKind::Name(name) => {
                let is_read = work.scope.latest(name).or(work.scope.latest(&group_key(name))).is_some();
                let is_later =
                    work.declares.get(name).is_some_and(|how| how.is_field || !self.is_context(name));
                if !is_read && (name == "self" || is_later) {
                    later.push(name);
                }
            }
            _ => names::operands(written).into_iter().for_each(|operand| self.later_names(operand, later)),
        }
    }

    /// Whether a record around this one has read something of this name.
    fn is_context(&self, name: &str) -> bool {
        self.stack.iter().any(|&id| self.work_on(id).scope.latest(name).is_some())
    }

    /// Lowers the integers that a value takes from before its field, which may have changed when it is settled.
    fn capture(
        &mut self,
        written: &'m ast::Expr,
        captures: &mut Vec<Expr>,
        captured: &mut HashMap<*const ast::Expr, Value>,
    ) -> Lowering<()> {
        let mut later = Vec::new();
        self.later_names(written, &mut later);
        let measures = matches!(&written.kind, ExprKind::Call(function, _) if !["min", "max"].contains(&&*function.text));
        let is_path = measures
            || matches!(written.kind, ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Index(..));
        if !is_path {
            return names::operands(written)
                .into_iter()
                .try_for_each(|operand| self.capture(operand, captures, captured));
        }
        // An index may be out of range where the value does not use it, so it is left until then.
        let indexes = indexes_in(written);
        if !later.is_empty() || !indexes.is_empty() {
            return indexes.into_iter().try_for_each(|index| self.capture(index, captures, captured));
        }
        let Value { expr, ty } = self.value(written)?;
        let kept = Expr::Captured(captures.len());
        let expr = match Kind::of(&ty) {
            _ if matches!(expr, Expr::Const(_)) || ty == Type::Int(Prim::U128) => expr,
            Kind::Int => {
                captures.push(expr);
                kept
            }
            Kind::Bool => {
                captures.push(Expr::Call(Function::ToInt, Box::new(expr)));
                truth(kept)
            }
            _ => expr,
        };
        captured.insert(written, Value { expr, ty });
        Ok(())
    }

    /// Settles the fields of the block that starts at `first` which waited for what `last` has defined, from
    /// `first_def` on, and for nothing else.
    pub fn settle_ready(&mut self, first: usize, last: StatementId, first_def: usize) {
        let (work, mut woken) = (self.here(), Vec::<usize>::new());
        for def in &work.draft.defs[first_def..] {
            if let Some(places) = work.waiting.by_name.get(def.name.trim_start_matches('[')) {
                woken.extend(places);
            }
        }
        woken.sort_unstable();
        for place in woken {
            let work = self.here_mut();
            let Some(Waiting { field, ref later, .. }) = work.waiting.fields[place] else { continue };
            let is_read = |name: &&str| {
                let latest = work.scope.latest(name).max(work.scope.latest(&group_key(name)));
                // A list that only its count names may go on in a later loop.
                let goes_on = latest.is_some_and(|def| match work.draft.def(def).kind {
                    DefKind::List(id) if work.draft.site(id).name.is_none() => {
                        work.declares.get(*name).and_then(|how| how.last_loop)
                            > Some(work.draft.record[id].span)
                    }
                    _ => false,
                });
                latest >= work.draft.site(field).def && !goes_on
            };
            if field.0 >= first
                && later.iter().all(is_read)
                && let Some(waiting) = work.waiting.fields[place].take()
            {
                let action = self.settle(waiting);
                self.draft().record[last].after.push(action);
            }
        }
    }

    /// The value of the first field after this statement that is not settled yet.
    #[cfg(feature = "text")]
    pub fn first_waiting_after(&self, id: StatementId) -> Option<crate::source::Span> {
        let mut waiting = self.here().waiting.fields.iter().flatten();
        waiting.find(|waiting| waiting.field > id).map(|waiting| waiting.value.span)
    }

    /// Settles what waits for the end of the record.
    pub fn settle_the_rest(&mut self) {
        for waiting in std::mem::take(&mut self.here_mut().waiting).fields.into_iter().flatten() {
            let action = self.settle(waiting);
            self.draft().record.after.push(action);
        }
    }

    fn settle(&mut self, Waiting { field, value: written, ty, captured, .. }: Waiting<'m>) -> Action {
        let work = self.here_mut();
        (work.captured, work.computing) = (captured, Some(field));
        work.draft.sites[field.0].settled_in = work.branch;
        let (guard, is_at_home) = (
            work.draft.branch_of(field).guard.clone(),
            work.draft.branch_of(field).home == work.draft.branch(work.branch).home,
        );
        let lowered = self.assuming(guard, |this| this.converted(written, &ty));
        let lowered = self.or_placeholder(lowered, Expr::int(0));
        let work = self.here_mut();
        (work.captured, work.computing) = (HashMap::new(), None);
        let Some(Role::Deferred { slot, .. }) = work.draft.field(field).map(|field| &field.role) else {
            return Action::Settle(field);
        };
        if slot.is_some() && !is_at_home {
            let place = if matches!(work.draft.branch_of(field).home, Home::Arm(_)) { "arm" } else { "loop" };
            let message = format!("this `default` needs what is read after its {place}");
            self.hinted(Code::Unwritable, written.span, message, "compute the field with `=`, or store it");
        }
        if let Role::Deferred { value, .. } = &mut self.draft().field_mut(field).role {
            *value = lowered;
        }
        Action::Settle(field)
    }
}

/// The type that a computed value is lowered to. The field itself checks that it fits.
fn loosened(ty: &Type) -> Type {
    match ty {
        Type::Int(_) => Type::Int(Prim::I128),
        Type::Float(_) => Type::Float(64),
        Type::Bytes(_) => Type::Bytes(None),
        _ => ty.clone(),
    }
}

fn is_self(arguments: &[ast::Expr]) -> bool {
    matches!(arguments, [ast::Expr { kind: ExprKind::Name(name), .. }] if name == "self")
}

/// The indexes along the paths in an expression that is a path or measures one.
fn indexes_in(path: &ast::Expr) -> Vec<&ast::Expr> {
    match &path.kind {
        ExprKind::Index(list, index) => [indexes_in(list), vec![index]].concat(),
        _ => names::operands(path).into_iter().flat_map(indexes_in).collect(),
    }
}
