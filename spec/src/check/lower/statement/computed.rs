//! `= e` and `default e`, which may name later fields, and `initial e`.

use super::last::{AFTER_LOOP, IS_LAST};
use crate::ast::{self, ExprKind, FieldValue};
use crate::check::body::{Branch, DefKind, Given, Home};
use crate::check::lower::Lowerer;
use crate::check::lower::fold::truth;
use crate::check::lower::names::{Captured, Waiting};
use crate::check::lower::value::Value;
use crate::check::outline;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::functions::Builtin;
use crate::ir::{
    Action, Checksum, Constant, Encoding, Expr, Function, Length, Prim, StatementId, Type, Wire,
};
use crate::sort::sort;
use crate::types::{Kind, describe};

impl<'m> Lowerer<'m> {
    pub fn given(
        &mut self,
        id: StatementId,
        given: &'m FieldValue,
        wire: &Wire,
        ty: &Type,
    ) -> Lowering<Given> {
        let written = given.expr();
        let is_default = matches!(given, FieldValue::Default(_));
        let mut later = Vec::new();
        self.later_names(written, &mut later);
        let is_narrow_int = wire.held_int().is_some_and(|int| int.bits <= 64);
        let is_usual = self.arguments_of(written, "usually").is_some();
        let refusal = match Kind::of(ty) {
            Kind::Other => Some("only numbers, `bool`, bytes and text can be computed"),
            _ if is_default && wire.held_int().is_none() => Some("only an integer can have a `default`"),
            kind if is_usual && !is_narrow_int && kind != Kind::Raw => {
                Some("`usually` is for bytes, `char` text and integers of at most 64 bits")
            }
            _ if !later.is_empty() && !is_narrow_int && (is_usual || wire.few_bytes().is_none()) => Some(
                "only an integer of at most 64 bits, or up to 256 bytes, can be computed from later fields",
            ),
            _ => None,
        };
        if let Some(refusal) = refusal {
            let message = format!("{refusal}, and this field is {}", describe(ty));
            return Err(self.report.error(Code::Mismatch, written.span, message));
        }
        if is_usual && is_default {
            let message =
                "`usually` keeps the file's own value as layout, so it goes with `=`, not `default`";
            return Err(self.report.error(Code::Misplaced, written.span, message));
        }
        if let (ExprKind::Call(name, _), Some(room)) = (&written.kind, wire.few_bytes())
            && let Some(Checksum::Digest(name, length)) = self.checksum_named(&name.text)
            && length != room
        {
            let message = format!("`{name}` gives {length} bytes, and this field has {room}");
            return Err(self.report.error(Code::Mismatch, written.span, message));
        }
        self.body.computing = Some(id);
        let role = if later.is_empty() {
            let value = self
                .computed_value(written, &loosened(ty))
                .and_then(|value| self.fitted(value, wire, written));
            value.map(|value| if is_default { Given::Default(value) } else { Given::Computed(value) })
        } else {
            let (mut captures, mut captured) = (Vec::new(), Vec::new());
            self.capture(written, &mut captures, &mut captured).map(|()| {
                let queue = &mut self.names.waiting;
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
                Given::Deferred { is_default, captures }
            })
        };
        self.body.computing = None;
        role
    }

    pub fn initial(&mut self, written: &'m ast::Expr, wire: &Wire, ty: &Type) -> Lowering<Constant> {
        let refusal = match Kind::of(ty) {
            Kind::Other => {
                format!(
                    "only numbers, `bool`, bytes and text have an `initial`, and this field is {}",
                    describe(ty)
                )
            }
            _ if self.body.in_view => "a field that is only read has no `initial`".to_owned(),
            _ => match self
                .converted(written, &loosened(ty))
                .and_then(|value| self.fitted(value, wire, written))?
            {
                Expr::Const(constant) => return Ok(constant),
                _ => "an `initial` must be a constant".to_owned(),
            },
        };
        Err(self.report.error(Code::Mismatch, written.span, refusal))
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
            (Wire::Half(half, _), Expr::Const(Constant::Float(bits))) => {
                match half.round(f64::from_bits(*bits)) {
                    Some(near) => return Ok(Expr::Const(Constant::Float(near.to_bits()))),
                    None => false,
                }
            }
            (Wire::Run { encoding, length: length @ Length::Exact(_), fill }, _) => {
                let sizes = units(*encoding).zip(length.constant());
                sizes.is_none_or(|(units, room)| {
                    units as u64 == room || (fill.is_some() && (units as u64) < room)
                })
            }
            _ => wire.held_int().zip(value.as_int()).is_none_or(|(int, value)| int.range().contains(value)),
        };
        if fits {
            Ok(value)
        } else {
            let message = format!("`{}` does not fit this field", self.declared.quote(written));
            Err(self.report.error(Code::OutOfRange, written.span, message))
        }
    }

    pub fn later_names(&self, written: &'m ast::Expr, later: &mut Vec<&'m str>) {
        match &written.kind {
            ExprKind::Call(function, arguments)
                if function.text == "peek" || (function.text == "startof" && is_self(arguments)) => {}
            _ if outline::is_call_of(written, IS_LAST) => later.push(AFTER_LOOP),
            ExprKind::Run(first, last) | ExprKind::RunBefore(first, last)
                if is_self(std::slice::from_ref(first)) =>
            {
                self.later_names(last, later)
            }
            ExprKind::Name(name) => {
                let is_read = self.names.scope.latest_of_any(name).is_some();
                let is_later =
                    self.names.declares.get(name).is_some_and(|how| how.is_field || !self.is_context(name));
                if !is_read && (name == "self" || is_later) {
                    later.push(name);
                }
            }
            _ => outline::operands(written).into_iter().for_each(|operand| self.later_names(operand, later)),
        }
    }

    /// Whether a record around this one has read something of this name.
    fn is_context(&self, name: &str) -> bool {
        self.open_records().any(|(_, names)| names.scope.latest(name).is_some())
    }

    /// Lowers the integers that a value takes from before its field, which may have changed when it is settled.
    fn capture(
        &mut self,
        written: &'m ast::Expr,
        captures: &mut Vec<Expr>,
        captured: &mut Captured<'m>,
    ) -> Lowering<()> {
        if outline::is_call_of(written, IS_LAST) {
            let (count, test) = self.is_last(written, Expr::Captured(captures.len()))?;
            captures.push(count);
            captured.push((written, test));
            return Ok(());
        }
        let mut later = Vec::new();
        self.later_names(written, &mut later);
        // A function that has to wait for one argument takes its others now.
        let takes_values = |function: &str| {
            let is_builtin = ["abs", "rank"].contains(&function) || Builtin::named(function).is_some();
            ["min", "max", "usually"].contains(&function)
                || is_builtin && !later.is_empty() && self.declared.get(function).is_none()
        };
        let measures = matches!(&written.kind, ExprKind::Call(function, _) if !takes_values(&function.text));
        let is_path = measures
            || matches!(written.kind, ExprKind::Name(_) | ExprKind::Member(..) | ExprKind::Index(..));
        if !is_path {
            return outline::operands(written)
                .into_iter()
                .try_for_each(|operand| self.capture(operand, captures, captured));
        }
        // An index may be out of range where the value does not use it, so it is left until then.
        let indexes = outline::indexes_in(written);
        if !later.is_empty() || !indexes.is_empty() && self.recalled(written).is_none() {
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
        captured.push((written, Value { expr, ty }));
        Ok(())
    }

    /// Settles the fields of the block that starts at `first` which waited for what `last` has defined, from
    /// `first_def` on, and for nothing else.
    pub fn settle_ready(&mut self, first: usize, last: StatementId, first_def: usize) {
        let mut woken = Vec::<usize>::new();
        for def in &self.body.defs[first_def..] {
            if let Some(places) = self.names.waiting.by_name.get(&*def.name) {
                woken.extend(places);
            }
        }
        sort(&mut woken);
        for place in woken {
            let Some(Waiting { field, ref later, .. }) = self.names.waiting.fields[place] else { continue };
            let is_read = |name: &&str| {
                let latest = self.names.scope.latest_of_any(name);
                // A list that only its count names may go on in a later loop.
                let goes_on = latest.is_some_and(|def| match self.body.def(def).kind {
                    DefKind::List(id) if self.body[id].name.is_none() => {
                        self.names.declares.get(*name).and_then(|how| how.last_loop)
                            > Some(self.body[id].span)
                    }
                    _ => false,
                });
                latest >= self.body.field(field).map(|field| field.def) && !goes_on
            };
            if field.0 >= first
                && later.iter().all(is_read)
                && let Some(waiting) = self.names.waiting.fields[place].take()
            {
                let action = self.settle(waiting);
                self.body[last].after.push(action);
            }
        }
    }

    /// Settles what waits for the end of the record.
    pub fn settle_the_rest(&mut self) {
        for waiting in std::mem::take(&mut self.names.waiting).fields.into_iter().flatten() {
            let action = self.settle(waiting);
            self.body.record.after.push(action);
        }
    }

    pub fn settle(&mut self, Waiting { field, value: written, ty, captured, .. }: Waiting<'m>) -> Action {
        (self.names.captured, self.body.computing) = (captured, Some(field));
        let (Branch { guard, home, .. }, here) = (self.body.branch_of(field).clone(), self.body.branch);
        let lowered = self.assuming(guard, |this| match ty {
            Type::Bool => this.condition(written).map(|test| Expr::Call(Function::ToInt, Box::new(test))),
            _ => this.computed_value(written, &ty),
        });
        self.body.settled.insert(field, (here, self.report.or_placeholder(lowered, Expr::int(0))));
        (self.names.captured, self.body.computing) = (Vec::new(), None);
        let given = self.body.field(field).map(|field| &field.given);
        let word = match given {
            Some(Given::Deferred { is_default: true, .. }) => Some("default"),
            _ => self.arguments_of(written, "usually").map(|_| "usually"),
        };
        if let Some(word) = word.filter(|_| home != self.body.branch(here).home) {
            let place = if matches!(home, Home::Arm(_)) { "arm" } else { "loop" };
            let message = format!("this `{word}` needs what is read after its {place}");
            let hint = "compute the field with `=`, or store it";
            self.report.hinted(Code::Unwritable, written.span, message, hint);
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
