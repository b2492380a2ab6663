//! Tables of back-references, which the reader and the writer fill alike.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;

use crate::layout::Fingerprint;

/// So many values of one fact are kept, which bounds the work of comparing.
const MOST_VALUES: usize = 8;

/// So many `uses` after an entry keep its hash. Later ones have only a digest, or a layout would grow with the square.
const WITNESSES: usize = 8;

/// The declaration of a table that has a `new` key.
#[derive(Clone, Copy, Debug)]
pub struct Numbering<'n> {
    /// The table's name.
    pub name: &'n str,
    /// The key of its first entry.
    pub first: i128,
    /// The key that brings a new entry.
    pub new: i128,
}

impl Numbering<'_> {
    #[inline(always)]
    pub(crate) fn index_of(self, key: i128) -> Option<usize> {
        usize::try_from(key.checked_sub(self.first)?).ok().filter(|_| key != self.new)
    }

    /// The key that the writer chooses, given the first equal entry.
    pub(crate) fn key_for(self, index: Option<usize>) -> i128 {
        index.and_then(|index| self.first.checked_add(index as i128)).unwrap_or(self.new)
    }
}

/// The tables in scope, the innermost last.
#[derive(Default)]
pub struct Tables(Vec<Table>);

#[derive(Default)]
pub(crate) struct Table {
    name: String,
    started: bool,
    keys: BTreeSet<i128>,
    /// The same, in the order in which they came.
    claimed: Vec<i128>,
    keys_hash: u32,
    /// Each fact with each value that it has been given.
    facts: Vec<(String, Vec<u8>)>,
    pub(crate) entries: Vec<Entry>,
    first_with: BTreeMap<Rc<[u8]>, BTreeMap<Vec<i128>, usize>>,
    /// By a hash of its bytes, the entry that was last found. It saves most searches of those.
    found: Vec<usize>,
    /// What `let` has given each key, and what each such `let` has replaced.
    numbers: BTreeMap<i128, i128>,
    replaced: Vec<(i128, i128)>,
    /// In a reader: how many entries there were at each `uses`.
    used_at: Vec<usize>,
    edits: Edits,
}

/// What the `uses` so far have told a writer of the entries that differ from those that were read.
#[derive(Default)]
struct Edits {
    /// Their hashes as they were read, and as they are.
    gone: BTreeSet<i128>,
    come: BTreeSet<i128>,
    /// The digests of the table as it was read, each with its number of entries, where they differ from today's.
    digests: BTreeSet<i128>,
}

/// For each table in scope: whether it has started, and how many keys, entries, facts, `let`s and `uses` it has.
pub(crate) struct TablesMark(Vec<(bool, [usize; 5])>);

pub(crate) struct Entry {
    pub(crate) bytes: Rc<[u8]>,
    pub(crate) by: Vec<i128>,
    /// Whether no earlier entry is equal.
    pub(crate) is_first: bool,
    hash: [u8; 4],
    /// Of its hash and those before it.
    digest: u32,
}

/// FNV-1a. Its results are stored in users' JSON, so it must never change.
fn hash(bytes: impl IntoIterator<Item = u8>) -> u32 {
    bytes.into_iter().fold(0x811C_9DC5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

/// A digest with one more entry. It has 21 bits, so that a note's number stays exact in JavaScript.
fn digest(before: u32, entry: [u8; 4]) -> u32 {
    hash(before.to_le_bytes().into_iter().chain(entry)) >> 11
}

// Inlined, a lookup compares with a constant name, which costs no call.
impl Tables {
    #[inline(always)]
    fn innermost(&self, name: &str) -> Option<usize> {
        self.0.iter().rposition(|table| table.name == name)
    }

    #[inline(always)]
    pub(crate) fn get(&mut self, name: &str) -> &mut Table {
        let index = self.innermost(name).unwrap_or_else(|| {
            self.enter(name);
            self.0.len() - 1
        });
        &mut self.0[index]
    }

    /// Starts a `scope`.
    #[inline(never)]
    pub fn enter(&mut self, name: &str) {
        self.0.push(Table { name: name.into(), ..Table::default() });
    }

    /// Ends a `scope`.
    pub fn leave(&mut self, name: &str) {
        if let Some(index) = self.innermost(name) {
            self.0.remove(index);
        }
    }

    /// True the first time in the table's scope.
    #[inline(always)]
    pub fn first(&mut self, name: &str) -> bool {
        !core::mem::replace(&mut self.get(name).started, true)
    }

    /// Adds a key; true if it was not there.
    #[inline]
    pub fn claim(&mut self, name: &str, key: i128) -> bool {
        let table = self.get(name);
        let fresh = table.keys.insert(key);
        if fresh {
            table.claimed.push(key);
            table.keys_hash = table.keys_hash.wrapping_add(hash(key.to_le_bytes()));
        }
        fresh
    }

    /// One more than the highest key, or 0.
    #[inline]
    pub fn next_key(&self, name: &str) -> i128 {
        let highest = self.innermost(name).and_then(|index| self.0[index].keys.last());
        highest.map_or(0, |key| key.saturating_add(1))
    }

    /// States a fact. True if it has been stated before, and never so.
    pub fn state(&mut self, name: &str, fact: &str, value: &[u8]) -> bool {
        let facts = &mut self.get(name).facts;
        let known = || facts.iter().filter(|(known, _)| known == fact);
        let (count, is_known) = (known().count(), known().any(|(_, known)| known == value));
        if !is_known && count < MOST_VALUES {
            facts.push((fact.into(), value.into()));
        }
        count > 0 && !is_known
    }

    /// The latest new value of a fact, or nothing.
    pub fn stated(&self, name: &str, fact: &str) -> &[u8] {
        let facts = self.innermost(name).map_or(&[][..], |index| &self.0[index].facts);
        facts.iter().rfind(|(known, _)| known == fact).map_or(&[], |(_, value)| value)
    }

    /// The same as a number, or 0.
    pub fn stated_number(&self, name: &str, fact: &str) -> i128 {
        str::from_utf8(self.stated(name, fact)).ok().and_then(|digits| digits.parse().ok()).unwrap_or(0)
    }

    /// `let name[key] = number`
    pub(crate) fn remember(&mut self, name: &str, key: i128, number: i128) {
        let table = self.get(name);
        table.replaced.push((key, table.numbers.insert(key, number).unwrap_or(0)));
    }

    /// `name[key]`
    pub fn recall(&self, name: &str, key: i128) -> i128 {
        self.innermost(name).and_then(|index| self.0[index].numbers.get(&key).copied()).unwrap_or(0)
    }

    #[inline]
    pub(crate) fn mark(&self) -> TablesMark {
        TablesMark(
            self.0
                .iter()
                .map(|table| {
                    (
                        table.started,
                        [
                            table.claimed.len(),
                            table.entries.len(),
                            table.facts.len(),
                            table.replaced.len(),
                            table.used_at.len(),
                        ],
                    )
                })
                .collect(),
        )
    }

    /// Takes back all that has happened since `mark`.
    pub(crate) fn rewind(&mut self, mark: &TablesMark) {
        self.0.truncate(mark.0.len());
        for (table, &(started, [keys, entries, facts, lets, uses])) in self.0.iter_mut().zip(&mark.0) {
            table.started = started;
            table.facts.truncate(facts);
            table.used_at.truncate(uses);
            table.numbers.extend(table.replaced.drain(lets..).rev());
            for key in table.claimed.drain(keys..) {
                table.keys.remove(&key);
                table.keys_hash = table.keys_hash.wrapping_sub(hash(key.to_le_bytes()));
            }
            for entry in table.entries.drain(entries..).filter(|entry| entry.is_first) {
                table.first_with.entry(entry.bytes).or_default().remove(&entry.by);
            }
        }
    }
}

impl Table {
    /// The first entry that is equal.
    #[inline]
    pub(crate) fn find(&mut self, bytes: &[u8], by: &[i128]) -> Option<usize> {
        let is_it = |entry: &Entry| entry.is_first && *entry.bytes == *bytes && entry.by.iter().eq(by);
        let mut print = Fingerprint::default();
        print.bytes(bytes);
        self.found.resize(self.entries.len().next_power_of_two() * 2, 0);
        let place = print.hash as usize & (self.found.len() - 1);
        if !self.entries.get(self.found[place]).is_some_and(is_it) {
            self.found[place] = *self.first_with.get(bytes)?.get(by)?;
        }
        Some(self.found[place])
    }

    #[inline]
    pub(crate) fn add(&mut self, bytes: &[u8], by: &[i128]) {
        let (index, shared): (_, Rc<[u8]>) = (self.entries.len(), bytes.into());
        let first = *self.first_with.entry(shared.clone()).or_default().entry(by.to_vec()).or_insert(index);
        let hash = hash(bytes.iter().copied().chain(by.iter().flat_map(|n| n.to_le_bytes()))).to_le_bytes();
        let digest = digest(self.digest_of(index), hash);
        self.entries.push(Entry { bytes: shared, by: by.to_vec(), is_first: first == index, hash, digest });
    }

    /// The digest of the first `count` entries.
    #[inline]
    fn digest_of(&self, count: usize) -> u32 {
        self.entries[..count].last().map_or(0, |entry| entry.digest)
    }

    /// Enough to tell later whether keys into the table still mean the same: the hashes of its latest entries, and
    /// a number for its keys and the entries before those.
    #[inline]
    pub(crate) fn fingerprint(&mut self) -> (i128, Vec<u8>) {
        let start = self.used_at.len().checked_sub(WITNESSES).map_or(0, |place| self.used_at[place]);
        self.used_at.push(self.entries.len());
        let number = i128::from(self.digest_of(start)) << 32 | i128::from(self.keys_hash ^ start as u32);
        (number, self.entries[start..].iter().flat_map(|entry| entry.hash).collect())
    }

    /// Whether keys have changed or entries have been added, removed or moved. An entry that is only given
    /// another value keeps its number, as long as a `uses` that is left has its hash.
    #[inline]
    pub(crate) fn is_renumbered(&mut self, number: Option<i128>, hashes: &[u8]) -> bool {
        let before: &[[u8; 4]] = hashes.as_chunks().0;
        let (Some(number), Some(start)) = (number, self.entries.len().checked_sub(before.len())) else {
            return true;
        };
        if start == 0 {
            self.edits = Edits::default();
        }
        let (mut read, with_count) =
            ((number >> 32) as u32, |digest, count| (count as i128) << 32 | i128::from(digest));
        let is_known = read == self.digest_of(start) || self.edits.digests.contains(&with_count(read, start));
        let mut is_renumbered = !is_known || number as u32 != self.keys_hash ^ start as u32;
        for (place, (&old, new)) in before.iter().zip(&self.entries[start..]).enumerate() {
            read = digest(read, old);
            if read != new.digest {
                self.edits.digests.insert(with_count(read, start + place + 1));
            }
            if old != new.hash {
                let [old, new] = [old, new.hash].map(|hash| i128::from(u32::from_le_bytes(hash)));
                is_renumbered |= self.edits.gone.contains(&new) || self.edits.come.contains(&old);
                self.edits.gone.insert(old);
                self.edits.come.insert(new);
            }
        }
        is_renumbered
    }
}
