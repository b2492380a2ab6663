//! Reading back-references.

use alloc::borrow::Cow;
use alloc::rc::Rc;

use super::Reader;
use crate::budget::STEP_COST;
use crate::layout::NoteSink;
use crate::table::{Numbering, Tables};
use crate::{ErrorKind, Result};

/// What a key led to: the bytes of an earlier entry, or none for a new one.
pub struct Lookup(Option<Rc<[u8]>>);

impl Lookup {
    /// Whether the entry follows in the input.
    #[inline]
    pub fn is_new(&self) -> bool {
        self.0.is_none()
    }
}

#[doc(hidden)]
impl<'a> Reader<'a, '_> {
    /// The tables in scope.
    #[inline]
    pub fn tables(&mut self) -> &mut Tables {
        &mut self.state.tables
    }

    /// `let table[key] = number`
    pub fn remember(&mut self, table: &str, key: i128, number: i128) -> Result<()> {
        self.state.tables.remember(table, key, number);
        self.charge(size_of::<[i128; 8]>())
    }

    /// `table[key]`
    pub fn recall(&self, table: &str, key: i128) -> i128 {
        self.state.tables.recall(table, key)
    }

    /// Adds a key to a table; true if it was not there.
    #[inline]
    pub fn claim(&mut self, table: &str, key: i128) -> bool {
        self.state.tables.claim(table, key)
    }

    /// The writer's `new_key` has no counterpart, so this is a number that no field holds.
    #[inline]
    pub fn new_key(&mut self, _table: &str) -> i128 {
        i128::MIN
    }

    /// One more than the table's highest key so far.
    #[inline]
    pub fn next_key(&self, table: &str) -> i128 {
        self.state.tables.next_key(table)
    }

    /// States a fact. True if it has been stated before, and never so.
    pub fn differs(&mut self, table: &str, fact: &str, value: &[u8]) -> bool {
        self.state.tables.state(table, fact, value)
    }

    /// What was last stated of a fact, or nothing.
    pub fn stated(&self, table: &str, fact: &str) -> Cow<'static, [u8]> {
        self.state.tables.stated(table, fact).to_vec().into()
    }

    /// The same as a number, or 0.
    pub fn stated_number(&self, table: &str, fact: &str) -> i128 {
        self.state.tables.stated_number(table, fact)
    }

    /// Starts a `ref`. Read its block from `entry(&lookup)`, then give that reader's `entry_end()` to `end_entry`.
    #[inline]
    pub fn look_up(&mut self, table: Numbering<'_>, key: i128) -> Result<Lookup> {
        if key == table.new {
            return Ok(Lookup(None));
        }
        let entries = &self.state.tables.get(table.name).entries;
        let (found, count) = (table.index_of(key).and_then(|index| entries.get(index)), entries.len());
        let Some(bytes) = found.map(|entry| entry.bytes.clone()) else {
            let message = format_args!("key {key} means none of the {count} entries of `{}`", table.name);
            return Err(self.error(ErrorKind::Reference, message));
        };
        self.charge(bytes.len())?;
        Ok(Lookup(Some(bytes)))
    }

    /// A reader of the entry: of what follows for a new one, or of its bytes from before.
    #[inline]
    pub fn entry<'c>(&'c mut self, lookup: &'c Lookup) -> Reader<'a, 'c> {
        let mut inner = Reader::over(self.space, self.lender, self.packed_at, self.state);
        match &lookup.0 {
            None => {
                (inner.rest, inner.end, inner.open, inner.feed) = (self.rest, self.end, self.open, self.feed)
            }
            Some(bytes) => {
                (inner.rest, inner.end, inner.open) = (bytes, bytes.len(), false);
                (inner.space, inner.lender) = (bytes, None);
            }
        }
        inner
    }

    /// Where the reader of an entry has come to, and how much it has left.
    #[inline]
    pub fn entry_end(&self) -> (usize, usize) {
        (self.offset(), self.rest.len())
    }

    /// Ends a `ref`. A key that the writer would not choose is kept.
    #[inline]
    pub fn end_entry(
        &mut self,
        table: Numbering<'_>,
        key: i128,
        by: &[i128],
        (end, left): (usize, usize),
        sink: NoteSink<'_>,
    ) -> Result<()> {
        let index = match table.index_of(key) {
            Some(_) if left > 0 => {
                let message = format_args!("entry {key} of `{}` is longer than this block", table.name);
                return Err(self.error(ErrorKind::Reference, message));
            }
            Some(index) => index,
            None => self.add_entry(table.name, by, end)?,
        };
        let entry = &self.state.tables.get(table.name).entries[index];
        if !(entry.is_first && entry.by.iter().eq(by)) {
            sink.keep(&[key], &[]);
        }
        Ok(())
    }

    /// Takes the bytes of a new entry, and returns its index.
    #[cold]
    #[inline]
    fn add_entry(&mut self, table: &str, by: &[i128], end: usize) -> Result<usize> {
        let bytes = self.take(end - self.offset())?;
        self.charge(bytes.len() + 2 * STEP_COST)?;
        let known = self.state.tables.get(table);
        known.add(bytes, by);
        Ok(known.entries.len() - 1)
    }

    /// `uses`: keeps how the table is numbered here.
    #[inline]
    pub fn uses(&mut self, table: &str, sink: NoteSink<'_>) -> Result<()> {
        let (keys, entries) = self.state.tables.get(table).fingerprint();
        self.charge(entries.len() + 2 * STEP_COST)?;
        sink.keep(&[keys], &entries);
        Ok(())
    }
}
