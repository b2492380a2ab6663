//! Which definitions a name can mean at one point of a record.

use std::collections::HashMap;

use super::draft::DefId;
use crate::ir::StatementId;

/// What can be the latest definition of a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Reach {
    /// Those that stand earlier in the text, in order.
    pub defs: Vec<DefId>,
    /// Open loops whose earlier passes can have defined it.
    pub carried: Vec<StatementId>,
    /// Whether every path has a definition.
    pub certain: bool,
}

impl Reach {
    pub fn only(def: DefId) -> Self {
        Self { defs: vec![def], carried: Vec::new(), certain: true }
    }

    fn either(paths: Vec<Self>) -> Self {
        let mut all = Self { certain: paths.iter().all(|path| path.certain), ..Self::default() };
        for path in paths {
            all.defs.extend(path.defs);
            all.carried.extend(path.carried);
        }
        // The paths are each in order, which this sort makes use of.
        all.defs.sort();
        all.defs.dedup();
        all.carried.sort_unstable();
        all.carried.dedup();
        all
    }
}

/// The names that a block has defined, as they stood at its end.
pub type Changes = HashMap<String, Reach>;

/// The names of one record.
#[derive(Default)]
pub struct Scope {
    names: HashMap<String, Reach>,
    /// For each open block that may not run, what the names that it has defined meant before it.
    open: Vec<HashMap<String, Option<Reach>>>,
}

impl Scope {
    pub fn get(&self, name: &str) -> Option<&Reach> {
        self.names.get(name)
    }

    /// The last definition of `name` that stands earlier in the text.
    pub fn latest(&self, name: &str) -> Option<DefId> {
        self.get(name)?.defs.last().copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Reach)> {
        self.names.iter().map(|(name, reach)| (name.as_str(), reach))
    }

    pub fn set(&mut self, name: &str, reach: Reach) {
        let before = self.names.insert(name.to_owned(), reach);
        if let Some(block) = self.open.last_mut() {
            block.entry(name.to_owned()).or_insert(before);
        }
    }

    /// Starts a block that may not run.
    pub fn open(&mut self) {
        self.open.push(HashMap::new());
    }

    /// Ends it, and takes back what it has defined.
    pub fn rewind(&mut self) -> Changes {
        let mut changes = Changes::new();
        for (name, before) in self.open.pop().unwrap_or_default() {
            let undone = match before {
                Some(reach) => self.names.insert(name.clone(), reach),
                None => self.names.remove(&name),
            };
            changes.insert(name, undone.unwrap_or_default());
        }
        changes
    }

    /// Goes on after one of several blocks has run.
    pub fn join(&mut self, blocks: Vec<Changes>) {
        let (count, mut paths) = (blocks.len(), HashMap::<String, Vec<Reach>>::new());
        for block in blocks {
            for (name, reach) in block {
                paths.entry(name).or_default().push(reach);
            }
        }
        for (name, mut paths) in paths {
            if paths.len() < count {
                paths.push(self.get(&name).cloned().unwrap_or_default());
            }
            self.set(&name, Reach::either(paths));
        }
    }
}
