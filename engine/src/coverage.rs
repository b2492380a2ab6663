//! What a set of files takes of a spec, and how much of them it leaves unexplained.

use std::collections::{BTreeMap, BTreeSet};

use sniff_runtime::Layout;
use sniff_spec::ir::{RecordId, StatementId};

/// A match stops collecting tags after this many in one file, since a wrong spec makes them up without end.
const MOST_TAGS: usize = 1000;

/// One statement of a spec.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Site {
    /// Its record.
    pub record: RecordId,
    /// Its number there.
    pub statement: StatementId,
}

/// The coverage of any number of files.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// The ways that were taken: an arm by its place, 0 or 1 for `if` or `else`, and 0 for a loop's body.
    pub taken: BTreeSet<(Site, usize)>,
    /// For each match, the tags that no arm lists, each with the number of files that have it.
    pub unknown_tags: BTreeMap<Site, BTreeMap<String, u64>>,
    /// The bytes of the files that read, with each packed region at its decoded size.
    pub bytes: u64,
    /// How many of them each stored `byte` array holds.
    pub opaque: BTreeMap<Site, u64>,
    /// How many of them lie in a file where nothing reads them.
    pub gaps: u64,
    /// Why parts of them were left unread.
    pub misses: crate::Misses,
}

impl Coverage {
    pub(super) fn of_file(size: usize) -> Self {
        Self { bytes: size as u64, ..Self::default() }
    }

    /// Adds the coverage of other files.
    pub fn add(&mut self, other: Self) {
        self.taken.extend(other.taken);
        for (site, tags) in other.unknown_tags {
            let known = self.unknown_tags.entry(site).or_default();
            tags.into_iter().for_each(|(tag, files)| *known.entry(tag).or_default() += files);
        }
        other.opaque.into_iter().for_each(|(site, bytes)| *self.opaque.entry(site).or_default() += bytes);
        self.bytes += other.bytes;
        self.gaps += other.gaps;
        self.misses.add(other.misses);
    }

    /// Of a file that did not read, only the tags count: they are often why.
    pub(super) fn add_file(&mut self, file: Self, was_read: bool) {
        self.add(if was_read { file } else { Self { unknown_tags: file.unknown_tags, ..Self::default() } });
    }

    pub(super) fn unknown_tag(&mut self, site: Site, tag: String) {
        let tags = self.unknown_tags.entry(site).or_default();
        if tags.len() < MOST_TAGS {
            tags.insert(tag, 1);
        }
    }

    pub(super) fn opaque(&mut self, site: Site, bytes: usize) {
        *self.opaque.entry(site).or_default() += bytes as u64;
    }

    pub(super) fn decoded(&mut self, packed: u64, plain: usize) {
        self.bytes = (self.bytes + plain as u64).saturating_sub(packed);
    }

    pub(super) fn gaps(&mut self, layout: &Layout) {
        let gaps = layout.file_note().into_iter().flat_map(sniff_runtime::__private::gaps_of);
        self.gaps += gaps.map(|(_, bytes)| bytes.len() as u64).sum::<u64>();
    }
}
