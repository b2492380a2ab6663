//! Why parts of a file were left unread, though the file reads.

use std::collections::BTreeMap;

use sniff_spec::source::Span;

use crate::Site;

/// For each `try` that fell back on plain bytes, and each `if readable()` that did not read, why.
#[derive(Clone, Debug, Default)]
pub struct Misses(pub BTreeMap<Site, Miss>);

/// The failures of one statement.
#[derive(Clone, Debug)]
pub struct Miss {
    /// What did not read: an arm, or the first field of the block.
    pub name: String,
    /// The first failure, whose path starts at the statement's record.
    pub reason: String,
    /// The statement that raised it.
    pub span: Option<Span>,
    /// How often it has not read.
    pub count: u64,
}

impl Misses {
    pub(crate) fn note(&mut self, site: Site, miss: Miss) {
        let count = miss.count;
        self.0.entry(site).and_modify(|known| known.count += count).or_insert(miss);
    }

    pub(crate) fn add(&mut self, other: Self) {
        other.0.into_iter().for_each(|(site, miss)| self.note(site, miss));
    }
}
