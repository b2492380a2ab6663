//! Reading a file whose checksums are wrong.

use std::collections::HashSet;

use sniff_spec::ir::{Action, CellId, Expr, RecordId, Role, Spec, StatementKind, Wire};

use crate::{Blob, Comparison, Difference, Failure, Interpreter, Written};

impl Interpreter<'_> {
    /// The file with right checksums, and those that have changed. Anything else that is wrong is an error.
    pub fn with_right_checksums(&self, bytes: &Blob) -> Result<(Written, Vec<Difference>), Failure> {
        let (trusting, has_defaults) = trusting(self.spec);
        // A checksum may tell alternatives apart, so a file that reads in full is left to do that.
        let is_sound =
            !has_defaults && self.read_with_misses(bytes).is_ok_and(|(_, misses)| misses.0.is_empty());
        let spec = if is_sound { self.spec } else { &trusting };
        let mut old = Interpreter { spec, ..self.clone() }.outline(bytes);
        let value = std::mem::replace(&mut old.result, Ok(Default::default()))?;
        let written = self.write_in_full(&value)?;
        let mut comparison = Comparison::new(spec, &self.ty(), [&value; 2], usize::MAX);
        if written.bytes != **bytes {
            comparison.add_derived([
                &old,
                &Interpreter { spec, ..self.clone() }.outline(&written.bytes[..].into()),
            ]);
        }
        Ok((written, comparison.found))
    }
}

/// The same spec, but that its reader takes any value for a field that comes from a checksum, and stores none. The
/// flag says whether such a field is a `default` or a `usually`, which reads even if it is wrong.
fn trusting(spec: &Spec) -> (Spec, bool) {
    let (mut spec, mut sums, mut has_defaults) = (spec.clone(), HashSet::<(RecordId, CellId)>::new(), false);
    let inputs: Vec<Vec<_>> =
        spec.records.iter().map(|record| record.inputs.iter().map(|input| input.cell).collect()).collect();
    loop {
        let known = sums.len();
        for (id, record) in (0..).map(RecordId).zip(&mut spec.records) {
            let is_sum = |sums: &HashSet<_>, expr: &Expr| {
                expr.any(&mut |part| match part {
                    Expr::Cell(cell) => sums.contains(&(id, *cell)),
                    _ => matches!(part, Expr::Checksum { .. }),
                })
            };
            record.visit_actions(&mut |action| {
                if let Action::Assign(cell, value) | Action::Push(cell, value) = action {
                    sums.extend(is_sum(&sums, value).then_some((id, *cell)));
                }
            });
            for statement in &mut record.statements {
                let field = match &mut statement.kind {
                    StatementKind::Let { cell, value, .. } if is_sum(&sums, value) => {
                        sums.insert((id, *cell));
                        continue;
                    }
                    StatementKind::Field(field) => field,
                    _ => continue,
                };
                if let Wire::Record(inner, arguments) = field.wire.leaf() {
                    let given = arguments
                        .iter()
                        .zip(&inputs[inner.0])
                        .filter(|(argument, _)| is_sum(&sums, argument));
                    sums.extend(given.map(|(_, cell)| (*inner, *cell)).collect::<Vec<_>>());
                }
                let seed = match &field.role {
                    Role::Computed(value) | Role::Default(_, value) if is_sum(&sums, value) => None,
                    Role::Deferred { value, captures, seed, .. }
                        if captures.iter().chain([value]).any(|part| is_sum(&sums, part)) =>
                    {
                        *seed
                    }
                    _ => continue,
                };
                has_defaults |= match &field.role {
                    Role::Computed(value) | Role::Deferred { value, slot: None, .. } => {
                        value.as_usually().is_some()
                    }
                    _ => true,
                };
                field.role = Role::Late(seed);
                sums.insert((id, field.cell));
            }
        }
        if sums.len() == known {
            return (spec, has_defaults);
        }
    }
}
