//! Writing back-references.

use alloc::borrow::Cow;
use core::cell::Cell;

use super::{Late, Ticket, Writer};
use crate::layout::Note;
use crate::table::{Numbering, Tables};
use crate::{ErrorKind, Result, ops};

/// The writer as it was where the block of a `ref` starts.
#[must_use]
pub struct EntryStart {
    index: usize,
    first_unread: usize,
    seal: Option<(u64, Ticket)>,
}

/// What `new_key` goes by. It gives the next key unless a later entry has that, and then one above all.
#[derive(Default)]
pub(super) struct NewKeys {
    is_asked: bool,
    highest: i128,
    /// Whether a key was doubled, which a new one may have caused.
    clashed: Cell<bool>,
    least: Option<i128>,
}

impl NewKeys {
    pub(super) fn restarted(&self) -> Self {
        Self {
            least: self.least.or(self.clashed.get().then(|| self.highest.saturating_add(1))),
            ..Self::default()
        }
    }
}

#[doc(hidden)]
impl Writer<'_> {
    /// `let table[key] = number`
    pub fn remember(&mut self, table: &str, key: i128, number: i128) -> Result<()> {
        self.tables.remember(table, key, number);
        Ok(())
    }

    /// `table[key]`
    pub fn recall(&self, table: &str, key: i128) -> i128 {
        self.tables.recall(table, key)
    }

    /// The tables in scope.
    #[inline]
    pub fn tables(&mut self) -> &mut Tables {
        &mut self.tables
    }

    /// Adds a key to a table; true if it was not there.
    #[inline]
    pub fn claim(&mut self, table: &str, key: i128) -> bool {
        self.keys.highest = self.keys.highest.max(key);
        self.tables.claim(table, key)
    }

    /// A key that no other entry of the table has. It is not 0, which often stands for none or for the root.
    #[inline]
    pub fn new_key(&mut self, table: &str) -> i128 {
        self.start_guessing();
        self.keys.is_asked = true;
        self.tables.next_key(table).max(self.keys.least.unwrap_or(0)).max(1)
    }

    /// As the reader's.
    #[inline]
    pub fn next_key(&self, table: &str) -> i128 {
        self.tables.next_key(table)
    }

    /// As the reader's.
    pub fn differs(&mut self, table: &str, fact: &str, value: &[u8]) -> bool {
        self.tables.state(table, fact, value)
    }

    /// As the reader's.
    pub fn stated(&self, table: &str, fact: &str) -> Cow<'static, [u8]> {
        self.tables.stated(table, fact).to_vec().into()
    }

    /// As the reader's.
    pub fn stated_number(&self, table: &str, fact: &str) -> i128 {
        self.tables.stated_number(table, fact)
    }

    /// Checks that the `copies` which differ, a bit for each, are those that the value `marks`.
    pub fn check_copies(&self, differing: i128, marks: i128, copies: &[(&str, &str)]) -> Result<()> {
        let bit = (differing ^ marks).trailing_zeros();
        let kind = ErrorKind::Inconsistent;
        match copies.get(bit as usize) {
            _ if differing == marks => Ok(()),
            Some((own, others)) if differing >> bit & 1 == 1 => {
                self.doubt(kind, format_args!("`{own}` must be the same as {others}: change all of them"))
            }
            _ => self.doubt(kind, "it marks a copy that no longer differs from the others: remove the mark"),
        }
    }

    /// Starts a `ref` into a table with a `new` key.
    #[inline]
    pub fn begin_entry(&mut self) -> EntryStart {
        EntryStart { index: self.out.len(), first_unread: self.unread.len(), seal: self.seal }
    }

    /// Ends it, takes the block back if the table has it, and returns the key. `field` is what the key is solved
    /// for, with its scale and rest: an entry whose key that cannot say is spelled out again.
    #[inline]
    pub fn end_entry(
        &mut self,
        start: EntryStart,
        table: Numbering<'_>,
        by: &[i128],
        field: Option<(Late, i128, i128)>,
        saved: Option<Note<'_>>,
    ) -> i128 {
        self.guesses.get_mut().detach_from(start.index);
        let field = field.and_then(|(late, scale, rest)| {
            Some((self.open_slot(late).map(|slot| self.guesses.borrow().format(slot))?, scale, rest))
        });
        let fits = |&key: &i128| {
            field.is_none_or(|(format, scale, rest)| {
                ops::unscale(key, scale, rest).is_some_and(|n| format.fits(n))
            })
        };
        let (bytes, known) = (self.out.since(start.index), self.tables.get(table.name));
        let still_good = |&key: &i128| {
            let entry = table.index_of(key).and_then(|index| known.entries.get(index));
            key == table.new || entry.is_some_and(|entry| *entry.bytes == *bytes)
        };
        let key = saved
            .and_then(Note::number)
            .filter(still_good)
            .filter(fits)
            .or_else(|| Some(table.key_for(known.find(bytes, by))).filter(fits))
            .unwrap_or(table.new);
        if key == table.new {
            known.add(bytes, by);
        } else {
            self.out.truncate(start.index);
            self.unread.truncate(start.first_unread);
            self.seal = start.seal;
        }
        key
    }

    /// Checks that a `Ref` is new just if its key is.
    #[inline]
    pub fn check_ref(&self, key_is_new: bool, value_is_new: bool) -> Result<()> {
        match (key_is_new, value_is_new) {
            (true, false) => self.doubt(ErrorKind::Reference, "the key is dangling: no earlier entry has it"),
            (false, true) => {
                self.keys.clashed.set(true);
                self.guesses.borrow_mut().wrong |= self.keys.is_asked && self.keys.least.is_none();
                self.doubt(ErrorKind::Reference, "the key is doubled: an earlier entry has it")
            }
            _ => Ok(()),
        }
    }

    /// `uses`: checks that the table is numbered as it was when these bytes were read.
    #[inline]
    pub fn uses(&mut self, table: &str, saved: Option<Note<'_>>) -> Result<()> {
        if !saved.is_some_and(|note| self.tables.get(table).is_renumbered(note.number(), note.bytes())) {
            return Ok(());
        }
        let message =
            format_args!("these unparsed bytes may hold keys of `{table}`, which the edit renumbers");
        self.doubt(ErrorKind::Reference, message)
    }
}
