//! Values as the frames of a `tokio_util` stream.

use core::marker::PhantomData;
use std::io::{self, Read};

use tokio_util::bytes::{Buf, BytesMut};
use tokio_util::codec::{Decoder, Encoder};

use crate::stream::{Outcome, read_first};
use crate::{Error, Limits, Result, SniffBlock};

/// A decoder and an encoder of one `T` after another, for `Framed`, `FramedRead` and `FramedWrite`.
///
/// ```
/// use sniff_runtime::SniffBlock;
/// use sniff_runtime::tokio::SniffCodec;
/// use tokio_util::codec::Decoder;
///
/// #[derive(SniffBlock)]
/// struct Line(#[sniff(count = u8)] String);
///
/// let (mut codec, mut arrived) = (SniffCodec::<Line>::new(), b"\x02h"[..].into());
/// assert!(codec.decode(&mut arrived).unwrap().is_none());
/// arrived.extend_from_slice(b"i");
/// assert_eq!(codec.decode(&mut arrived).unwrap().unwrap().0, "hi");
/// ```
#[derive(Clone, Debug)]
pub struct SniffCodec<T, C = ()> {
    /// The context of each value. It may be changed between two.
    pub context: C,
    limits: Limits,
    /// Below this many bytes, the next value is known to be incomplete.
    wanted: usize,
    frames: PhantomData<fn(T) -> T>,
}

impl<T> SniffCodec<T> {
    /// For a type with no context, within the default limits.
    pub fn new() -> Self {
        Self::with((), Limits::default())
    }
}

impl<T> Default for SniffCodec<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, C> SniffCodec<T, C> {
    /// With context and limits, which hold for each value on its own.
    pub fn with(context: C, limits: Limits) -> Self {
        Self { context, limits, wanted: 0, frames: PhantomData }
    }
}

impl<T: SniffBlock<'static, Context = C>, C> SniffCodec<T, C> {
    fn next(&mut self, buffer: &mut BytesMut, has_ended: bool) -> Result<Option<T>> {
        let mut arrived = Arrived { bytes: buffer, has_ended, ran_out: false };
        let Outcome { result, wanted, .. } = read_first::<T>(&mut arrived, &self.context, self.limits);
        self.wanted = if arrived.ran_out { wanted.min(self.limits.input.saturating_add(1)) } else { 0 };
        if arrived.ran_out {
            return Ok(None);
        }
        Ok(result?.map(|(value, size)| {
            buffer.advance(size);
            value
        }))
    }
}

impl<T: SniffBlock<'static, Context = C>, C> Decoder for SniffCodec<T, C> {
    type Item = T;
    type Error = Error;

    fn decode(&mut self, buffer: &mut BytesMut) -> Result<Option<T>> {
        if buffer.len() < self.wanted.max(1) { Ok(None) } else { self.next(buffer, false) }
    }

    fn decode_eof(&mut self, buffer: &mut BytesMut) -> Result<Option<T>> {
        if buffer.is_empty() { Ok(None) } else { self.next(buffer, true) }
    }
}

impl<'a, T: SniffBlock<'a, Context = C>, C> Encoder<T> for SniffCodec<T, C> {
    type Error = Error;

    fn encode(&mut self, value: T, buffer: &mut BytesMut) -> Result<()> {
        buffer.extend_from_slice(&value.to_bytes_with(&self.context, self.limits)?);
        Ok(())
    }
}

/// The bytes that have arrived. Unless the stream has ended, running out of them is not its end.
struct Arrived<'b> {
    bytes: &'b [u8],
    has_ended: bool,
    ran_out: bool,
}

impl Read for Arrived<'_> {
    fn read(&mut self, room: &mut [u8]) -> io::Result<usize> {
        self.ran_out = self.bytes.is_empty() && !self.has_ended;
        if self.ran_out { Err(io::ErrorKind::WouldBlock.into()) } else { self.bytes.read(room) }
    }
}
