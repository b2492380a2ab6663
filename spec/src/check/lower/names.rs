//! What the names of one record mean, and the cells that have been made for them.

use std::collections::{HashMap, HashSet};

use super::value::Value;
use crate::ast;
use crate::check::body::{AccessPath, Body, DefKind, Step};
use crate::check::outline;
use crate::check::scope::{DefId, Key, ReachingDefs, Scope};
use crate::ir::{CellId, Expr, StatementId, Type};
use crate::types::Kind;

#[derive(Default)]
pub struct Names<'m> {
    pub scope: Scope,
    /// Every name that the record declares, wherever that is.
    pub declares: HashMap<String, outline::Declaration>,
    /// What `self` means.
    pub whole: Option<DefId>,
    pub merges: Merges,
    /// The cell of each property that has been asked for.
    pub properties: HashMap<(DefId, Vec<Step>), CellId>,
    pub pass_counts: HashMap<StatementId, CellId>,
    /// Every loop that has been begun.
    pub loop_bodies: Vec<(StatementId, &'m [ast::Statement])>,
    pub collected: Vec<Collected>,
    pub waiting: Queue<'m>,
    /// The pieces that are not joined yet, and the cell that says whether one has been read.
    pub pieces: Vec<StatementId>,
    pub started: Option<CellId>,
    /// Those of the deferred value that is being settled.
    pub captured: Captured<'m>,
}

/// The parts of a deferred value that were lowered at its field.
pub type Captured<'m> = Vec<(&'m ast::Expr, Value)>;

#[derive(Default)]
pub struct Merges {
    pub by_name: HashMap<Key, Vec<Merge>>,
    /// Each merged cell, with a value that is assigned to it.
    pub fed: HashSet<(CellId, Expr)>,
}

#[derive(Clone)]
pub struct Merge {
    pub cell: CellId,
    pub steps: Vec<Step>,
    /// The loop at the start of whose passes it is cleared.
    pub pass: Option<StatementId>,
    /// Whether a later pass reads it, so that definitions still to come assign it too.
    pub is_carried: bool,
}

/// The list that `passes(name)` gives for a loop.
pub struct Collected {
    pub of: StatementId,
    pub name: String,
    pub cell: CellId,
    pub item: Type,
}

/// The fields of a record that are not settled yet.
#[derive(Default)]
pub struct Queue<'m> {
    /// In the order of the text, with a gap for each that has been settled.
    pub fields: Vec<Option<Waiting<'m>>>,
    /// The places of those that wait for a name.
    pub by_name: HashMap<&'m str, Vec<usize>>,
}

/// A field whose value names what has not been read yet.
pub struct Waiting<'m> {
    pub field: StatementId,
    pub value: &'m ast::Expr,
    pub ty: Type,
    /// The names that it waits for.
    pub later: Vec<&'m str>,
    pub captured: Captured<'m>,
}

impl Names<'_> {
    /// Whether a value has this name here, or anything has it anywhere in the record.
    pub fn has(&self, name: &str) -> bool {
        self.scope.get(&Key::value(name)).is_some() || self.declares.contains_key(name)
    }

    /// The same, or a list or a match has it here.
    pub fn knows(&self, name: &str) -> bool {
        self.has(name) || self.scope.latest_of_any(name).is_some()
    }
}

/// Picks between the field and the list or match of a name.
pub fn named_in<'r>(
    body: &Body,
    get: impl Fn(&Key) -> Option<&'r ReachingDefs>,
    path: &AccessPath,
    open: &[StatementId],
) -> Option<(Key, ReachingDefs)> {
    let named = |key: Key| {
        get(&key)
            .filter(|reach| !reach.defs.is_empty() || !reach.carried.is_empty())
            .map(|reach| (key, reach.clone()))
    };
    let (field, group) = (named(Key::value(&path.root)), named(Key::group(&path.root)));
    let latest =
        |named: &Option<(Key, ReachingDefs)>| named.as_ref()?.1.defs.last().map(|&def| (def, body.def(def)));
    let Some(((field_id, field_def), (group_id, group_def))) = latest(&field).zip(latest(&group)) else {
        return if group.is_some() && (field.is_none() || !path.steps.is_empty()) { group } else { field };
    };
    let is_named = group_def.kind.statements().is_some_and(|(id, _)| body[id].name.is_some());
    let is_scalar = field_def
        .value
        .as_ref()
        .is_some_and(|(_, ty)| matches!(Kind::of(ty), Kind::Int | Kind::Bool | Kind::Float));
    let is_count = is_scalar && open.starts_with(&body.branch(field_def.branch).loops);
    let is_group = match path.steps.first() {
        None | Some(Step::Member(_)) => false,
        Some(Step::Each | Step::Len) => {
            matches!(group_def.kind, DefKind::List(_)) && (is_count || (is_named && group_id > field_id))
        }
        Some(_) => is_named && group_id > field_id,
    };
    if is_group { group } else { field }
}
