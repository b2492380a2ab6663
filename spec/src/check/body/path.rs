//! The way from a name to what an expression wants of it.

use std::fmt;

use crate::ir::{Checksum, Expr, RecordId, StatementId};

/// One step from a name to what an expression wants of it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Member(String),
    /// An index, whose value is given apart.
    Each,
    Len,
    Start,
    End,
    Sum(Box<Sum>),
}

/// A checksum that ends with the thing named.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Sum {
    pub kind: Checksum,
    /// The start of a run, and its first statement.
    pub from: Option<(Expr, StatementId)>,
    /// Whether it ends before that thing instead.
    pub stops_before: bool,
    /// The field that it computes.
    pub field: Option<(RecordId, StatementId)>,
}

/// A name and the steps after it, such as `header.sizes[]`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct AccessPath {
    pub root: String,
    pub steps: Vec<Step>,
}

impl AccessPath {
    pub fn new(root: &str, steps: &[Step]) -> Self {
        Self { root: root.to_owned(), steps: steps.to_vec() }
    }
}

impl fmt::Display for AccessPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.steps.iter().fold(self.root.clone(), |text, step| match step {
            Step::Member(name) => format!("{text}.{name}"),
            Step::Each => text,
            Step::Len => format!("len({text})"),
            Step::Start => format!("startof({text})"),
            Step::End => format!("endof({text})"),
            Step::Sum(_) => format!("checksum({text})"),
        });
        f.write_str(&text)
    }
}
