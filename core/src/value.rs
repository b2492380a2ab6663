//! The types that generated values are made of, beside Rust's own.

mod bits;
mod chars;
mod owned;

pub use bits::SameBits;
pub use chars::Chars;
pub use owned::IntoOwned;

/// One use of a table whose keys the file gives. The key is stored beside it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Ref<T> {
    /// The first use of its key, which brings the entry.
    New(T),
    /// A later use of its key.
    #[default]
    Seen,
}

impl<T> Ref<T> {
    /// The entry, if this use brings it.
    pub fn get(&self) -> Option<&T> {
        match self {
            Self::New(entry) => Some(entry),
            Self::Seen => None,
        }
    }

    /// The entry, if this use brings it.
    pub fn get_mut(&mut self) -> Option<&mut T> {
        match self {
            Self::New(entry) => Some(entry),
            Self::Seen => None,
        }
    }
}
