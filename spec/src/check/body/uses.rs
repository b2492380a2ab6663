//! The uses of fields as amounts, from which the writer may derive them.

use super::{BranchId, Step};
use crate::check::logic::{Formula, Term};
use crate::check::scope::DefId;
use crate::ir::{Expr, StatementId, Type};

/// The fields that an expression takes its value from.
#[derive(Clone, Debug)]
pub struct Target {
    /// A cell, or an element of one.
    pub expr: Expr,
    pub term: Term,
    pub ty: Type,
    /// The field's own name: `count` for `header.count`.
    pub name: String,
    /// Each definition, with what must hold for it to be the one that is meant.
    pub sources: Vec<(DefId, Formula)>,
    /// From each definition into the record that it holds; empty for its own value.
    pub steps: Vec<Step>,
    pub pick: Pick,
    /// Whether it has one definition, which has surely been read.
    pub sure: bool,
}

/// How an index picks among the values of a definition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pick {
    /// There is none.
    Latest,
    /// This loop's counter picks every pass of an earlier loop in turn.
    Passes(StatementId),
    /// This loop's counter picks every element of an array in turn.
    Elements(StatementId),
    Other,
}

/// `target * scale + rest`
#[derive(Clone, Debug)]
pub struct Linear {
    pub target: Target,
    pub scale: i128,
    pub rest: Expr,
}

impl Linear {
    pub fn is_identity(&self) -> bool {
        self.scale == 1 && self.rest.as_int() == Some(0)
    }
}

/// A use of a field as something that the writer knows from the value.
pub struct Use {
    pub kind: UseKind,
    /// None for an export.
    pub statement: Option<StatementId>,
    pub branch: BranchId,
    /// What holds when it happens.
    pub guard: Formula,
    pub linear: Linear,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UseKind {
    /// Of a field, inside so many of its arrays.
    Length(usize),
    Count,
    Size,
    DecodedSize,
    Offset,
    Tag,
    Key,
    /// Whatever the records around this one make of this export.
    Export(usize),
}
