//! The trait of everything that can be read and written.

use alloc::string::String;
use alloc::vec::Vec;

use crate::conform::Changes;
use crate::derive::{self, Count, Facts, Filling, Needs, SpecText};
use crate::{Layout, Limits, Reader, Result, Writer, writing};

/// A value with a binary form. `'a` is the lifetime of the input that it may borrow from.
///
/// sniff generates or derives this. To implement it by hand, for an `extern` type, give [`read`](Self::read)
/// and [`write`](Self::write).
#[diagnostic::on_unimplemented(
    message = "sniff cannot read or write `{Self}`",
    label = "it does not implement `SniffBlock`",
    note = "derive `SniffBlock` for it"
)]
pub trait SniffBlock<'a>: Sized {
    /// What it needs from outside: its parameters and context, or `()`.
    type Context;

    /// Reads one value where the reader stands.
    fn read(reader: &mut Reader<'a, '_>, context: &Self::Context) -> Result<Self>;

    /// Writes the value. This may be called several times for one output, and must do the same each time.
    fn write(&self, writer: &mut Writer, context: &Self::Context) -> Result<()>;

    /// The layout that keeps a file's gaps, if the type places regions.
    #[doc(hidden)]
    fn gaps(&self) -> Option<&Layout> {
        None
    }

    /// As `gaps`.
    #[doc(hidden)]
    fn gaps_mut(&mut self) -> Option<&mut Layout> {
        None
    }

    /// Whether the writer skips something that reading can fail on, so that its output is read as a check.
    #[doc(hidden)]
    const REREADS: bool = false;

    /// Compares what the writer skips with how its output reads `back`.
    #[doc(hidden)]
    fn check_skipped(&self, _back: &Self) -> Result<()> {
        Ok(())
    }

    /// What a derived type that holds this one can know of it.
    #[doc(hidden)]
    const FACTS: Facts = Facts::UNKNOWN;

    /// What it asks of the types around it, for itself and what it holds in place.
    #[doc(hidden)]
    const NEEDS: Needs = Needs::UNKNOWN;

    /// The same with what it holds on the heap.
    #[doc(hidden)]
    const ALL_NEEDS: Needs = Self::NEEDS;

    /// Fails the build of whatever reads it as a whole file, if that would drop bytes.
    #[doc(hidden)]
    const AS_A_FILE: () = ();

    /// As `read`. In a `Result`, the error overlaps the value, which keeps its fields from staying in registers.
    #[doc(hidden)]
    #[inline]
    fn read_to(reader: &mut Reader<'a, '_>, context: &Self::Context, value: &mut Option<Self>) -> Result<()> {
        *value = Some(Self::read(reader, context)?);
        Ok(())
    }

    /// Reads a list of them. As a function outside the trait, it would repeat rustc's error for a type that lacks it.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_list(reader: &mut Reader<'a, '_>, count: Count, context: &Self::Context) -> Result<Vec<Self>> {
        derive::list::read(reader, count, context)
    }

    /// Writes one. The number in `count` is not looked at.
    #[doc(hidden)]
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_list(items: &[Self], writer: &mut Writer, count: Count, context: &Self::Context) -> Result<()> {
        derive::list::write(items, writer, count, context)
    }

    /// As `write`, into room of its size, if its facts say that it is plain.
    #[doc(hidden)]
    #[inline]
    fn encode_to(_value: &Self, _room: &mut Filling<'_>) {}

    /// The bytes of its text and blobs, for making room.
    #[doc(hidden)]
    #[inline]
    fn varying_size(_value: &Self) -> usize {
        0
    }

    /// Adds what tells it from other items of a list, if it needs context and so cannot just be written for that.
    #[doc(hidden)]
    #[inline]
    fn fingerprint(_value: &Self, _fingerprint: &mut crate::layout::Fingerprint) {}

    /// What [`Conform`](crate::Conform) does for it.
    #[doc(hidden)]
    #[inline]
    fn conform_in(&mut self, _changes: &mut Changes, _context: &Self::Context) -> Result<()> {
        Ok(())
    }

    /// Declares it in a spec, and gives its name there.
    #[doc(hidden)]
    fn describe(text: &mut SpecText) -> String {
        text.foreign::<Self>()
    }

    /// Reads all of `bytes`.
    fn from_bytes(bytes: &'a [u8]) -> Result<Self>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        Self::from_bytes_with(bytes, &(), Limits::default())
    }

    /// Reads all of `bytes`, with context and limits.
    fn from_bytes_with(bytes: &'a [u8], context: &Self::Context, limits: Limits) -> Result<Self> {
        Reader::run(bytes, limits, |reader| {
            let mut value = Self::read(reader, context)?;
            derive::finish(reader, &mut value)?;
            Ok(value)
        })
    }

    /// Reads from the start of `bytes`, and returns what follows too.
    fn from_prefix(bytes: &'a [u8]) -> Result<(Self, &'a [u8])>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        Self::from_prefix_with(bytes, &(), Limits::default())
    }

    /// As [`from_prefix`](Self::from_prefix), with context and limits.
    fn from_prefix_with(
        bytes: &'a [u8],
        context: &Self::Context,
        limits: Limits,
    ) -> Result<(Self, &'a [u8])> {
        Reader::run(bytes, limits, |reader| {
            let mut value = Self::read(reader, context)?;
            let end = derive::finish_prefix(reader, &mut value)?;
            Ok((value, &bytes[end..]))
        })
    }

    /// Reads all that `source` has, up to [`Limits::input`], into a value that borrows nothing.
    #[cfg(feature = "std")]
    fn from_reader(source: impl std::io::Read) -> Result<Self>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        Self::from_reader_with(source, &(), Limits::default())
    }

    /// As [`from_reader`](Self::from_reader), with context and limits.
    #[cfg(feature = "std")]
    fn from_reader_with(source: impl std::io::Read, context: &Self::Context, limits: Limits) -> Result<Self> {
        let bytes = crate::stream::read_all(source, limits)?;
        Reader::run_copying(&bytes, limits, |reader| {
            let mut value = Self::read(reader, context)?;
            derive::finish(reader, &mut value)?;
            Ok(value)
        })
    }

    /// Reads the next value of a stream, which borrows nothing; or `None` if the stream ends before it begins.
    ///
    /// It takes no byte past the value, so it asks for a few at a time: put a socket or a file in a `BufReader`.
    /// After an error, the stream stands somewhere inside the value.
    #[cfg(feature = "std")]
    fn read_one(mut source: impl std::io::Read) -> Result<Option<Self>>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        Self::read_one_with(&mut source, &(), Limits::default())
    }

    /// As [`read_one`](Self::read_one), with context and limits.
    #[cfg(feature = "std")]
    fn read_one_with(
        mut source: impl std::io::Read,
        context: &Self::Context,
        limits: Limits,
    ) -> Result<Option<Self>> {
        crate::stream::read_one(&mut source, context, limits)
    }

    /// The value's bytes. A value that would not read back equal is refused.
    fn to_bytes(&self) -> Result<Vec<u8>>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        self.to_bytes_with(&(), Limits::default())
    }

    /// As [`to_bytes`](Self::to_bytes), with context and limits.
    fn to_bytes_with(&self, context: &Self::Context, limits: Limits) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.append_to_with(&mut bytes, context, limits)?;
        Ok(bytes)
    }

    /// Writes the value's bytes after what `out` has. Offsets count from where they start. If the value is refused,
    /// `out` is as it was.
    fn append_to(&self, out: &mut Vec<u8>) -> Result<()>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        self.append_to_with(out, &(), Limits::default())
    }

    /// As [`append_to`](Self::append_to), with context and limits.
    fn append_to_with(&self, out: &mut Vec<u8>, context: &Self::Context, limits: Limits) -> Result<()> {
        writing::append(self, out, context, limits)
    }

    /// Writes the value's bytes at the start of `buffer`, and returns how many they are. If they do not fit, the error
    /// is an [`Overrun`](crate::ErrorKind::Overrun). After any error, `buffer` may have been written to.
    fn write_into(&self, buffer: &mut [u8]) -> Result<usize>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        self.write_into_with(buffer, &(), Limits::default())
    }

    /// As [`write_into`](Self::write_into), with context and limits.
    fn write_into_with(&self, buffer: &mut [u8], context: &Self::Context, limits: Limits) -> Result<usize> {
        let size = writing::fill(self, buffer, context, limits)?;
        if size <= buffer.len() { Ok(size) } else { Err(writing::too_small(size, buffer.len())) }
    }

    /// How many bytes the value has. One that would be refused is refused here too.
    fn encoded_len(&self) -> Result<usize>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        self.encoded_len_with(&(), Limits::default())
    }

    /// As [`encoded_len`](Self::encoded_len), with context and limits.
    fn encoded_len_with(&self, context: &Self::Context, limits: Limits) -> Result<usize> {
        writing::fill(self, &mut [], context, limits)
    }

    /// Writes the value's bytes to `sink`. If the value is refused, nothing is written.
    #[cfg(feature = "std")]
    fn write_to(&self, sink: impl std::io::Write) -> Result<()>
    where
        Self: SniffBlock<'a, Context = ()>,
    {
        self.write_to_with(sink, &(), Limits::default())
    }

    /// As [`write_to`](Self::write_to), with context and limits.
    #[cfg(feature = "std")]
    fn write_to_with(
        &self,
        mut sink: impl std::io::Write,
        context: &Self::Context,
        limits: Limits,
    ) -> Result<()> {
        Ok(sink.write_all(&self.to_bytes_with(context, limits)?)?)
    }
}
