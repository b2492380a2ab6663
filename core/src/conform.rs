//! Making a value's optional fields agree with their conditions, as after a change of version.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Display};

use crate::error::prefix_path;
use crate::limits::Nesting;
use crate::ops::Fault;
use crate::{Error, Limits, Result, SniffBlock};

/// A count can decide a field that comes before its list, so a round that changes anything is followed by another.
const MOST_ROUNDS: usize = 8;

/// Mends a value whose optional fields disagree with their conditions. Every [`SniffBlock`] has it.
///
/// ```
/// use sniff_runtime::{Change, Conform, SniffBlock};
///
/// #[derive(SniffBlock)]
/// struct Map {
///     version: u8,
///     #[sniff(if = version >= 5, initial = 100)]
///     cost: Option<u32>,
/// }
///
/// let mut map = Map { version: 5, cost: None };
/// assert_eq!(map.conform().unwrap(), [Change::Added("cost".into())]);
/// assert_eq!(map.cost, Some(100));
/// ```
pub trait Conform<'a>: SniffBlock<'a> {
    /// Drops each field whose condition is false, and gives each missing one its initial value. It returns what it
    /// changed, in the order of the file. After an error, the changes up to that place have been made.
    fn conform(&mut self) -> Result<Vec<Change>>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        self.conform_with(&(), Limits::default())
    }

    /// As [`conform`](Self::conform), with context and limits.
    fn conform_with(&mut self, context: &Self::Context, limits: Limits) -> Result<Vec<Change>> {
        Changes::run(limits, &mut |changes| self.conform_in(changes, context))
    }
}

impl<'a, T: SniffBlock<'a>> Conform<'a> for T {}

/// What conforming did to one field, with the field's path.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Change {
    /// Its condition was false, so it was taken out.
    Dropped(String),
    /// It was missing, and got its initial value.
    Added(String),
}

impl Change {
    /// The field's place in the value, such as `laps[2].cost`.
    pub fn path(&self) -> &str {
        let (Self::Dropped(path) | Self::Added(path)) = self;
        path
    }
}

impl Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = if matches!(self, Self::Dropped(_)) { "dropped" } else { "added" };
        write!(f, "{verb} `{}`", self.path())
    }
}

/// Collects the changes while a value is conformed. A path is a pattern with the indexes for its brackets.
pub struct Changes {
    list: Vec<Change>,
    limits: Limits,
    nesting: Nesting,
}

impl Changes {
    /// Calls `conform` until it changes nothing.
    pub fn run(limits: Limits, conform: &mut dyn FnMut(&mut Self) -> Result<()>) -> Result<Vec<Change>> {
        let mut changes = Self { list: Vec::new(), limits, nesting: Nesting::new() };
        for _ in 0..MOST_ROUNDS {
            let before = changes.list.len();
            conform(&mut changes)?;
            if changes.list.len() == before {
                break;
            }
        }
        Ok(changes.list)
    }

    /// Notes one change.
    #[cold]
    pub fn note(&mut self, change: fn(String) -> Change, pattern: &str, indexes: &[usize]) {
        let mut path = String::new();
        prefix_path(&mut path, pattern, indexes);
        self.list.push(change(path));
    }

    /// Takes out a field whose condition is false.
    #[inline]
    pub fn unwanted<T>(&mut self, field: &mut Option<T>, pattern: &str, indexes: &[usize]) {
        if field.take().is_some() {
            self.note(Change::Dropped, pattern, indexes);
        }
    }

    /// The value of a field whose condition holds.
    #[inline]
    pub fn wanted<'v, T>(
        &mut self,
        field: &'v mut Option<T>,
        pattern: &str,
        indexes: &[usize],
        initial: fn() -> Result<T>,
    ) -> Result<&'v mut T> {
        match field {
            Some(value) => Ok(value),
            None => {
                let value = initial()?;
                self.note(Change::Added, pattern, indexes);
                Ok(field.insert(value))
            }
        }
    }

    /// How many changes there are, for `inside`.
    #[inline]
    pub fn mark(&self) -> usize {
        self.list.len()
    }

    /// Says that the changes since `mark` were inside the field with this path.
    #[inline]
    pub fn inside(&mut self, mark: usize, pattern: &str, indexes: &[usize]) {
        for Change::Dropped(path) | Change::Added(path) in &mut self.list[mark..] {
            prefix_path(path, pattern, indexes);
        }
    }

    /// A failed operation as an error.
    #[inline]
    pub fn calc<T>(&self, result: Result<T, Fault>) -> Result<T> {
        result.map_err(|fault| Error::new(fault.kind(), 0, fault))
    }

    /// Converts the value of a field.
    #[inline]
    pub fn converted<T>(&self, convert: impl FnOnce() -> Result<T>) -> Result<T> {
        convert()
    }

    /// Starts a record that can hold itself.
    #[inline]
    pub fn descend(&mut self) -> Result<()> {
        let entered = self.nesting.enter(&self.limits);
        self.calc(entered)
    }

    /// Ends it.
    #[inline]
    pub fn ascend(&mut self) {
        self.nesting.leave();
    }
}
