//! Which `let`s a document leaves out.
//!
//! A name that starts with `_` is private, as are those that a `.ksy` file gets when it is lowered. It still has a row if
//! another row uses it, or a reader would meet a name that nothing explains.

use std::collections::{HashMap, HashSet};

use sniff_spec::ir::{StatementId, StatementKind};

use super::catalog::tokens;
use super::describe::{Describer, Summary};
use super::model::Inline;

/// The private `let`s of a record that no shown row names.
pub fn unmentioned(describer: &Describer) -> HashSet<StatementId> {
    let record = describer.record;
    let (mut private, mut shown) = (HashMap::<&str, Vec<_>>::new(), Vec::new());
    for id in (0..record.statements.len()).map(StatementId) {
        match record[id].kind {
            StatementKind::Let { cell, .. } if record[cell].name.starts_with('_') => {
                private.entry(&record[cell].name).or_default().push(id);
            }
            _ => shown.push(id),
        }
    }
    while let Some(id) = shown.pop().filter(|_| !private.is_empty()) {
        let Summary { ty, note, .. } = describer.statement(id);
        for part in ty.iter().chain(&note) {
            if let Inline::Code(text) = part {
                shown.extend(tokens(text).filter_map(|name| private.remove(name)).flatten());
            }
        }
    }
    private.into_values().flatten().collect()
}
