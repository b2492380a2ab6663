//! Which definitions a name can mean at one point of a record.

use std::collections::HashMap;

use crate::ir::StatementId;
use crate::sort::sorted_set;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DefId(pub usize);

/// A name in its namespace.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: String,
    /// Whether it is that of a list or a match, which may share its name with a field.
    pub is_group: bool,
}

/// The name of the field that `within u32` reads, which no spec can spell.
pub const PREFIX: &str = "#size";

impl Key {
    pub fn value(name: &str) -> Self {
        Self { name: name.to_owned(), is_group: false }
    }

    pub fn group(name: &str) -> Self {
        Self { name: name.to_owned(), is_group: true }
    }

    /// Its name, if a spec gives that to a value.
    pub fn of_value(&self) -> Option<&str> {
        (!self.is_group && self.name != PREFIX).then_some(&self.name)
    }
}

/// What can be the latest definition of a name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct ReachingDefs {
    /// Those that stand earlier in the text, in order.
    pub defs: Vec<DefId>,
    /// Open loops whose earlier passes can have defined it.
    pub carried: Vec<StatementId>,
    /// Whether every path has a definition.
    pub certain: bool,
}

impl ReachingDefs {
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
        (all.defs, all.carried) = (sorted_set(all.defs), sorted_set(all.carried));
        all
    }
}

/// The names that a block has defined, as they stood at its end.
pub type Changes = HashMap<Key, ReachingDefs>;

/// The names of one record.
#[derive(Default)]
pub struct Scope {
    names: HashMap<Key, ReachingDefs>,
    /// For each open block that may not run, what the names that it has defined meant before it.
    open: Vec<HashMap<Key, Option<ReachingDefs>>>,
}

impl Scope {
    pub fn get(&self, key: &Key) -> Option<&ReachingDefs> {
        self.names.get(key)
    }

    /// The last value called `name` that stands earlier in the text.
    pub fn latest(&self, name: &str) -> Option<DefId> {
        self.get(&Key::value(name))?.defs.last().copied()
    }

    /// The same among lists and matches too.
    pub fn latest_of_any(&self, name: &str) -> Option<DefId> {
        self.latest(name).max(self.get(&Key::group(name)).and_then(|reach| reach.defs.last().copied()))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key, &ReachingDefs)> {
        self.names.iter()
    }

    pub fn set(&mut self, key: Key, reach: ReachingDefs) {
        let before = self.names.insert(key.clone(), reach);
        if let Some(block) = self.open.last_mut() {
            block.entry(key).or_insert(before);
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
        let (count, mut paths) = (blocks.len(), HashMap::<Key, Vec<ReachingDefs>>::new());
        for block in blocks {
            for (name, reach) in block {
                paths.entry(name).or_default().push(reach);
            }
        }
        for (name, mut paths) in paths {
            if paths.len() < count {
                paths.push(self.get(&name).cloned().unwrap_or_default());
            }
            self.set(name, ReachingDefs::either(paths));
        }
    }
}
