//! From the paths that lowering has met to the symbols that their names mean.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::body::{Body, Def, DefKind};
use super::lower::Lowered;
use super::scope::{DefId, ReachingDefs};
use super::symbols::Symbols;
use crate::index::{Reference, Symbol, SymbolKind};
use crate::ir::{RecordId, StatementId, Type};
use crate::source::Span;

/// A definition in one record.
type Meant = (usize, DefId);

struct Linker<'l> {
    lowered: &'l Lowered,
    symbols: &'l Symbols<'l>,
    /// For each record, the fields that hold it.
    users: Vec<Vec<(RecordId, StatementId)>>,
}

pub fn references(symbols: &Symbols, lowered: &Lowered) -> Vec<Reference> {
    let linker = Linker { lowered, symbols, users: lowered.users() };
    let mut found = BTreeMap::<Span, BTreeSet<usize>>::new();
    for (record, body) in lowered.bodies.iter().enumerate() {
        for (names, reach) in &body.reads {
            let mut meant = linker.first(record, &names[0].text, reach);
            found
                .entry(names[0].span)
                .or_default()
                .extend(meant.iter().flat_map(|&meant| linker.symbols_of(meant)));
            for name in &names[1..] {
                let mut labels = Vec::new();
                let members: Vec<_> =
                    meant.iter().flat_map(|&of| linker.members(of, &name.text, &mut labels)).collect();
                let named =
                    members.iter().filter(|_| labels.is_empty()).flat_map(|&meant| linker.symbols_of(meant));
                found.entry(name.span).or_default().extend(named.chain(labels.iter().copied()));
                meant = members;
            }
        }
    }
    found.extend(symbols.origins().map(|(span, marks)| (span, marks.collect())));
    found.retain(|_, symbols| !symbols.is_empty());
    for (span, symbol) in symbols.references() {
        found.entry(span).or_insert_with(|| BTreeSet::from([symbol]));
    }
    found
        .into_iter()
        .map(|(span, symbols)| Reference { span, symbols: symbols.into_iter().collect() })
        .collect()
}

fn statement_of(kind: DefKind) -> Option<StatementId> {
    match kind {
        DefKind::Let(id) | DefKind::Counter(id) => Some(id),
        other => other.statements().map(|(id, _)| id),
    }
}

impl Linker<'_> {
    fn defs(&self, record: usize, fits: impl Fn(&Body, &Def) -> bool) -> Vec<Meant> {
        let body = &self.lowered.bodies[record];
        (0..body.defs.len())
            .filter(|&def| fits(body, &body.defs[def]))
            .map(|def| (record, DefId(def)))
            .collect()
    }

    /// What the name at the start of a path means.
    fn first(&self, record: usize, name: &str, reach: &ReachingDefs) -> Vec<Meant> {
        let mut meant: Vec<_> = reach.defs.iter().map(|&def| (record, def)).collect();
        if meant.is_empty() || !reach.carried.is_empty() {
            // What later iterations see, or what is used before it is read.
            meant.extend(self.defs(record, |body, def| {
                let is_carried = || reach.carried.iter().any(|id| body.branch(def.branch).loops.contains(id));
                def.name == name
                    && (is_carried() || (reach.carried.is_empty() && matches!(def.kind, DefKind::Field(_))))
            }));
        }
        if meant.is_empty() { self.context(record, name, &mut HashSet::new()) } else { meant }
    }

    /// What the records that hold this one give it.
    fn context(&self, record: usize, name: &str, seen: &mut HashSet<usize>) -> Vec<Meant> {
        if !seen.insert(record) {
            return Vec::new();
        }
        let unheld = self.lowered.root.filter(|_| self.users[record].is_empty()).map(|root| (root, None));
        let users = self.users[record].iter().map(|&(user, id)| (user, Some(id))).chain(unheld);
        let given = users.flat_map(|(user, field)| {
            let body = &self.lowered.bodies[user.0];
            let mut own = self.defs(user.0, |_, def| match (def.kind, field) {
                _ if def.name != name => false,
                (DefKind::Counter(id), Some(field)) => body.holds(id, field),
                (kind, Some(field)) => statement_of(kind).is_none_or(|id| id < field),
                (_, None) => true,
            });
            // One that is always read before the field hides those before it.
            let hides = |&(_, def): &Meant| {
                field.is_some_and(|field| body.encloses(body.def(def).branch, body[field].branch))
            };
            own.drain(..own.iter().rposition(hides).unwrap_or(0));
            if own.is_empty() { self.context(user.0, name, seen) } else { own }
        });
        given.collect()
    }

    /// What `.name` means after a definition. The label of an arm goes to `labels`, and means the fields in the arm.
    fn members(&self, (record, def): Meant, name: &str, labels: &mut Vec<usize>) -> Vec<Meant> {
        let body = &self.lowered.bodies[record];
        let leaf =
            std::iter::successors(body.def(def).value.as_ref().map(|(_, ty)| ty.clone()), Type::element)
                .last();
        let is_member = |def: &Def| def.name == name && !matches!(def.kind, DefKind::Counter(_));
        let id = match (leaf, body.def(def).kind.statements()) {
            (Some(Type::Struct(shape)), _) => return self.defs(shape.0, |_, def| is_member(def)),
            (None, Some((id, _))) => id,
            _ => return Vec::new(),
        };
        let choice = (id.0..body[id].end).find_map(|id| body.choice(StatementId(id)));
        let mut arms = choice.into_iter().flat_map(|choice| choice.arms.iter().zip(&choice.labels));
        if let Some((arm, (Some(label), _))) =
            arms.find(|(_, (label, _))| label.as_ref().is_some_and(|label| label.text == name))
        {
            labels.extend(self.symbols.list.iter().position(|symbol| symbol.span == label.span));
            return self.defs(record, |_, def| {
                statement_of(def.kind).is_some_and(|id| arm.body.iter().any(|&outer| body.holds(outer, id)))
            });
        }
        let first_loop =
            |id: StatementId| if body.loops.contains_key(&id) { body.first_of_list(id) } else { id };
        self.defs(record, |_, def| {
            is_member(def)
                && statement_of(def.kind).is_some_and(|inner| {
                    body.ancestors(inner).any(|outer| first_loop(outer) == first_loop(id))
                })
        })
    }

    fn symbols_of(&self, (record, def): Meant) -> Vec<usize> {
        let body = &self.lowered.bodies[record];
        let Def { name, kind, .. } = body.def(def);
        let is_it = |symbol: &Symbol| match (kind, statement_of(*kind)) {
            (DefKind::Parameter, _) => symbol.kind == SymbolKind::Parameter,
            (_, Some(id)) => symbol.statement == body[id].span,
            (_, None) => {
                matches!(symbol.kind, SymbolKind::Field | SymbolKind::Variable | SymbolKind::Parameter)
            }
        };
        let named = self.symbols.in_records.get(&(body.record.span, name));
        named.into_iter().flatten().copied().filter(|&place| is_it(&self.symbols.list[place])).collect()
    }
}
