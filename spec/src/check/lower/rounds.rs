//! The order in which records are lowered.
//!
//! A record is lowered where it is first used, so that its context can be typed from the records around it. One
//! that holds itself is used before it is finished. Its users then go by what the round before found out about
//! it, and lowering is repeated until that holds.

use std::collections::HashSet;

use heck::ToSnakeCase;

use super::Lowerer;
use crate::check::declare::{self, Declared, RecordText};
use crate::check::outline;
use crate::diagnostic::Code;
use crate::ir::RecordId;
use crate::sort::sort_by_key;
use crate::source::Span;

/// A chain of records that learn of one another takes a round for each link.
const MOST_ROUNDS: usize = 64;

impl<'m> Lowerer<'m> {
    /// Lowers every record, and returns the root.
    pub fn records(&mut self) -> Option<RecordId> {
        let lasting = self.report.list.len();
        let mut root = self.round();
        for round in 1.. {
            if !std::mem::take(&mut self.instances.stale) {
                break;
            } else if round == MOST_ROUNDS {
                let message = "records that hold one another need ever more of one another";
                self.report.error(Code::TooDeep, Span::default(), message);
                break;
            }
            self.report.truncate(lasting);
            self.instances.next_round();
            root = self.round();
        }
        root
    }

    /// The root, then the records that nothing names, which get their context from it, then the rest.
    fn round(&mut self) -> Option<RecordId> {
        let declared = self.declared.by_name.values();
        let sources = declared
            .filter_map(|declared| if let Declared::Record(text) = declared { Some(*text) } else { None });
        let mut sources: Vec<_> = sources.collect();
        sort_by_key(&mut sources, |source| (source.span, source.name));
        let root = self.root_source(&sources);
        let root = root.and_then(|source| self.instance(source, Some(Vec::new()), source.span).ok());
        self.switch(|stack| stack.extend(root));
        self.instances.is_past_root = true;
        let named = outline::named_types(self.declared.module);
        sort_by_key(&mut sources, |source| (!source.generics.is_empty(), named.contains(source.name)));
        let (mut seen, mut checked) = (HashSet::new(), 0);
        for source in sources {
            seen.extend(self.instances.list[checked..].iter().map(|instance| instance.source.id));
            checked = self.instances.list.len();
            if source.generics.is_empty() || !seen.contains(&source.id) {
                let _ = self.instance(source, source.generics.is_empty().then(Vec::new), source.span);
            }
        }
        let mut next = 0;
        while next < self.instances.list.len() {
            self.lower_once(RecordId(next));
            next += 1;
        }
        self.switch(Vec::clear);
        root
    }

    fn root_source(&self, records: &[RecordText<'m>]) -> Option<RecordText<'m>> {
        if !self.declared.module.files.first()?.root.is_empty() || records.is_empty() {
            return Some(declare::root_of(self.declared.module, 0));
        }
        let name = self.spec.name.to_snake_case();
        records
            .iter()
            .find(|source| source.generics.is_empty() && source.name.to_snake_case() == name)
            .copied()
    }
}
