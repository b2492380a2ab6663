//! Follows names that have moved into a record, out of one, or from one to another.
//!
//! A field may move, or be renamed. But if its name turns up in a new place, that place must have its bytes.

use std::collections::{BTreeSet, HashMap};

use sniff_engine::is_within;

use super::{NEW, OLD};

/// For each spec, the paths that the other lacks, without their indexes and by their last name.
pub struct Moves([HashMap<String, Vec<String>>; 2]);

/// `frames[2].riff` as `frames.riff`.
pub fn without_indexes(path: &str) -> String {
    path.split(['[', ']']).step_by(2).collect()
}

fn last_name(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}

impl Moves {
    pub fn new<'p>(paths: [impl Iterator<Item = &'p String>; 2]) -> Self {
        let paths = paths.map(|paths| paths.map(|path| without_indexes(path)).collect::<BTreeSet<_>>());
        Self([OLD, NEW].map(|side| {
            let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
            for path in paths[side].difference(&paths[1 - side]) {
                by_name.entry(last_name(path).to_owned()).or_default().push(path.clone());
            }
            by_name
        }))
    }

    /// The paths of the other spec, one of which `path` must have become. There are none if it has stayed, or if there
    /// are too few of its name for each to keep it.
    pub fn heirs(&self, side: usize, path: &str) -> Vec<&str> {
        let path = without_indexes(path);
        let [own, theirs] =
            [side, 1 - side].map(|side| self.0[side].get(last_name(&path)).map_or(&[][..], Vec::as_slice));
        if own.len() > theirs.len() || !own.contains(&path) {
            return Vec::new();
        }
        let shared =
            |other: &str| other.split('.').filter(|name| path.split('.').any(|own| own == *name)).count();
        let most = theirs.iter().map(|other| shared(other)).max();
        theirs.iter().map(String::as_str).filter(|other| Some(shared(other)) == most).collect()
    }

    /// Whether one value may be stored at these two paths.
    pub fn allows(&self, paths: [Option<&str>; 2]) -> bool {
        [OLD, NEW].into_iter().all(|side| {
            let heirs = paths[side].map(|path| self.heirs(side, path)).unwrap_or_default();
            let other = paths[1 - side].map(without_indexes);
            heirs.is_empty() || other.is_some_and(|other| heirs.iter().any(|heir| is_within(&other, heir)))
        })
    }
}
