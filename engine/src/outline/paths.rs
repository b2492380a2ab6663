//! From an entry to its path, and back.

use std::fmt::Write;

use sniff_spec::ir::Wire;

use super::{Class, Id, Outline};
use crate::is_within;

fn join(mut outer: String, inner: &str) -> String {
    if !(outer.is_empty() || inner.is_empty() || inner.starts_with('[')) {
        outer.push('.');
    }
    outer + inner
}

impl Outline {
    /// Whether its label is a path of the value, or else starts the labels of all that is in it.
    fn has_path(&self, id: Id) -> bool {
        let sort = self.sort(id);
        sort.path.is_some() || sort.class == Class::Element || sort.is_derived
    }

    /// Its path, if the value holds it. Anything else goes by its name, after the path of what it is in.
    pub fn label(&self, id: Id) -> String {
        let (sort, parent, position) = (self.sort(id), self.parent(id), self.entry(id).position);
        let label_of = |id: Option<Id>| id.map(|id| self.label(id)).unwrap_or_default();
        let Some(path) = &sort.path else {
            let outer = label_of(self.outwards(parent).find(|&outer| self.has_path(outer)));
            return match sort.class {
                Class::Element => format!("{outer}[{position}]"),
                Class::Pass => format!("{}[{position}]", self.label(parent)),
                _ => join(outer, &sort.name),
            };
        };
        let record =
            self.outwards(parent).find(|&outer| matches!(self.sort(outer).wire, Some(Wire::Record(..))));
        let mut inner = String::new();
        for (place, part) in path.pattern.split("[]").enumerate() {
            let is_pass = |iteration: &Id| {
                let iteration = self.sort(*iteration);
                iteration.class == Class::Pass && path.loops.get(place) == Some(&iteration.site.statement)
            };
            inner += part;
            if let Some(iteration) = self.outwards(id).find(is_pass) {
                let _ = write!(inner, "[{}]", self.entry(iteration).position);
            }
        }
        join(label_of(record), &inner)
    }

    /// The entries with this label, the outermost first. A list that several loops fill has several.
    pub fn find(&self, label: &str) -> Vec<Id> {
        let mut found = Vec::new();
        self.children(self.root()).for_each(|child| self.find_in(child, label, &mut found));
        found
    }

    fn find_in(&self, id: Id, wanted: &str, found: &mut Vec<Id>) {
        let label = self.label(id);
        if label == wanted {
            found.push(id);
        }
        if self.has_path(id) && !is_within(wanted, &label) {
            return;
        }
        if self.has_path(id) && self.sort(id).is_list() {
            let index =
                wanted[label.len()..].strip_prefix('[').and_then(|rest| rest.split(']').next()?.parse().ok());
            let item = index.and_then(|index| self.child(id, index));
            return item.into_iter().for_each(|item| self.find_in(item, wanted, found));
        }
        self.children(id).for_each(|child| self.find_in(child, wanted, found));
    }
}
