//! Finds an edit to something that is read under `if reading()`, which the writer skips.

use std::collections::HashSet;

use sniff_runtime::__private::skipped;
use sniff_spec::ir::{ShapeId, Slot, Spec, StatementKind, Type, Wire};

use super::{Failure, Interpreter, Value};

impl Interpreter<'_> {
    /// Refuses an edit to a skipped instance of a `.ksy`.
    pub(crate) fn check_skipped(&self, value: &Value, back: &Value) -> Result<(), Failure> {
        if !self.spec.compares_output() {
            return Ok(());
        }
        let search = Search { spec: self.spec, is_compared: &Slot::is_compared };
        let checked = match search.value(&self.ty(), value, back, false) {
            Some(path) => Err(skipped::unwritten(&path)),
            None => skipped::check_still_viewed(value.layout(), back.layout()),
        };
        checked.map_err(|error| Failure { error, span: None, needs_rust: false })
    }

    /// The path of the first skipped part of `value` that differs in what was read `back` from its bytes.
    pub(crate) fn first_unwritten(&self, value: &Value, back: &Value) -> Option<String> {
        let statements = self.spec.records.iter().flat_map(|record| &record.statements);
        let worked_out = statements.filter(|statement| {
            matches!(&statement.kind, StatementKind::Field(field) if field.shown.is_some() || matches!(field.wire, Wire::Computed(_)))
        });
        let worked_out: HashSet<_> = worked_out.map(|statement| statement.span).collect();
        let search = Search { spec: self.spec, is_compared: &|slot| !worked_out.contains(&slot.span) };
        Some(search.value(&self.ty(), value, back, false)?.trim_start_matches('.').to_owned())
    }
}

struct Search<'s> {
    spec: &'s Spec,
    /// False for the fields that follow from others, and so go stale with any edit.
    is_compared: &'s dyn Fn(&Slot) -> bool,
}

impl Search<'_> {
    fn value(&self, ty: &Type, given: &Value, back: &Value, is_skipped: bool) -> Option<String> {
        let here = is_skipped.then(String::new);
        match (ty, back) {
            _ if given.is_absent() => None,
            (Type::Struct(shape), Value::Struct(back)) => self.slots(*shape, given.slots(), back, is_skipped),
            (Type::Union(union), Value::Variant(arm, back)) => {
                let shape = self.spec[*union].variants[*arm as usize].shape;
                given.held_by(*arm as usize).map_or(here, |given| self.slots(shape, given, back, is_skipped))
            }
            (Type::List(element) | Type::Array(element, _), _)
                if back.is_list() && back.count() == given.count() =>
            {
                given.elements().zip(back.elements()).enumerate().find_map(|(index, (given, back))| {
                    self.value(element, &given, &back, is_skipped).map(|rest| format!("[{index}]{rest}"))
                })
            }
            _ => here.filter(|_| back.is_absent() || given != back),
        }
    }

    fn slots(&self, shape: ShapeId, given: &[Value], back: &[Value], is_skipped: bool) -> Option<String> {
        let all = self.spec[shape].slots.iter().zip(given.iter().zip(back));
        all.filter(|(slot, _)| (self.is_compared)(slot)).find_map(|(slot, (given, back))| {
            let rest = self.value(&slot.ty, given, back, is_skipped || slot.shown || slot.watched)?;
            Some(format!(".{}{rest}", slot.name))
        })
    }
}
