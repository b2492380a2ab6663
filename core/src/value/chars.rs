//! `char` text.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::ops::Deref;

/// The value of `char` text: any bytes, shown as text.
///
/// ```
/// use sniff_runtime::Chars;
///
/// assert_eq!(Chars::from("MAP01"), "MAP01");
/// assert_eq!(Chars::from(b"caf\xe9").as_str(), None);
/// assert_eq!(format!("{:?}", Chars::from(b"caf\xe9")), r#""caf\xe9""#);
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Chars<'a>(pub Cow<'a, [u8]>);

impl Chars<'_> {
    /// The bytes.
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The text, if it is UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(&self.0).ok()
    }

    /// The bytes, copied first if they are borrowed.
    pub fn to_mut(&mut self) -> &mut Vec<u8> {
        self.0.to_mut()
    }
}

impl Deref for Chars<'_> {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.0
    }
}

impl AsRef<[u8]> for Chars<'_> {
    #[inline]
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// Shows bytes that are not UTF-8 as U+FFFD.
impl fmt::Display for Chars<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&String::from_utf8_lossy(&self.0))
    }
}

impl fmt::Debug for Chars<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_char('"')?;
        for chunk in self.0.utf8_chunks() {
            write!(f, "{}{}", chunk.valid().escape_debug(), chunk.invalid().escape_ascii())?;
        }
        f.write_char('"')
    }
}

impl<'a> From<Cow<'a, [u8]>> for Chars<'a> {
    #[inline]
    fn from(bytes: Cow<'a, [u8]>) -> Self {
        Self(bytes)
    }
}

impl<'a> From<&'a [u8]> for Chars<'a> {
    #[inline]
    fn from(bytes: &'a [u8]) -> Self {
        Self(Cow::Borrowed(bytes))
    }
}

impl<'a, const N: usize> From<&'a [u8; N]> for Chars<'a> {
    #[inline]
    fn from(bytes: &'a [u8; N]) -> Self {
        Self(Cow::Borrowed(bytes))
    }
}

impl<'a> From<&'a str> for Chars<'a> {
    fn from(text: &'a str) -> Self {
        text.as_bytes().into()
    }
}

impl From<Vec<u8>> for Chars<'_> {
    fn from(bytes: Vec<u8>) -> Self {
        Self(Cow::Owned(bytes))
    }
}

impl From<String> for Chars<'_> {
    fn from(text: String) -> Self {
        text.into_bytes().into()
    }
}

macro_rules! equal_by_bytes {
    ($([$($generics:tt)*] $other:ty),*) => {$(
        impl<$($generics)*> PartialEq<$other> for Chars<'_> {
            fn eq(&self, other: &$other) -> bool {
                self.as_bytes() == AsRef::<[u8]>::as_ref(other)
            }
        }
    )*};
}

equal_by_bytes!([] str, [] &str, [] String, [] [u8], [] &[u8], [const N: usize] [u8; N], [const N: usize] &[u8; N]);
