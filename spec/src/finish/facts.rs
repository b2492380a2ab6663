//! A fact that is asked for must be stated somewhere.

use std::collections::HashSet;

use crate::diagnostic::{Code, Diagnostic};
use crate::ir::{Expr, Operation, Query, Spec, TableId};

pub fn examine(spec: &mut Spec) -> Vec<Diagnostic> {
    let (mut stated, mut asked) = (HashSet::new(), Vec::new());
    for statement in
        spec.records.iter_mut().flat_map(|record| &mut record.statements).filter(|_| !spec.tables.is_empty())
    {
        let span = statement.span;
        statement.evaluates(&mut |part| {
            match part {
                Expr::Apply(Operation::Table(table, Query::Differs { fact, .. }), _) => {
                    _ = stated.insert((*table, fact.clone()))
                }
                Expr::Apply(Operation::Table(table, Query::Stated(fact) | Query::StatedNumber(fact)), _) => {
                    asked.push(((*table, fact.clone()), span));
                }
                _ => {}
            }
            false
        });
    }
    asked.retain(|(fact, _)| !stated.contains(fact));
    let unknown = |((table, fact), span): ((TableId, String), _)| {
        Diagnostic::new(Code::UnknownName, span, format!("no `same` states `{}.{fact}`", spec[table].name))
    };
    asked.into_iter().map(unknown).collect()
}
