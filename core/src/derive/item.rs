//! The two kinds of type that a list can hold: those with context, and those without.

use super::{Facts, Filling};
use crate::fixed::Argument;
use crate::{Reader, Result, SniffBlock, Writer};

/// Reads and writes a `T`. Its methods are those of [`SniffBlock`].
pub(crate) trait Item<'a, T>: Copy {
    const FACTS: Facts;

    fn read_to(self, reader: &mut Reader<'a, '_>, value: &mut Option<T>) -> Result<()>;
    fn write(self, value: &T, writer: &mut Writer) -> Result<()>;
    fn encode_to(value: &T, room: &mut Filling<'_>);
    fn varying_size(value: &T) -> usize;
}

/// A type with no context, or a number in this byte order.
#[derive(Clone, Copy)]
pub(crate) struct Alone<const BIG: bool>;

impl<'a, T: Argument<'a>, const BIG: bool> Item<'a, T> for Alone<BIG> {
    const FACTS: Facts = T::FACTS;

    #[inline(always)]
    fn read_to(self, reader: &mut Reader<'a, '_>, value: &mut Option<T>) -> Result<()> {
        T::read_to::<BIG>(reader, value)
    }

    #[inline(always)]
    fn write(self, value: &T, writer: &mut Writer) -> Result<()> {
        value.write::<BIG>(writer)
    }

    #[inline(always)]
    fn encode_to(value: &T, room: &mut Filling<'_>) {
        T::encode_to::<BIG>(value, room);
    }

    #[inline(always)]
    fn varying_size(value: &T) -> usize {
        T::varying_size(value)
    }
}

/// A type with this context.
impl<'a, T: SniffBlock<'a, Context = C>, C> Item<'a, T> for &C {
    const FACTS: Facts = T::FACTS;

    #[inline(always)]
    fn read_to(self, reader: &mut Reader<'a, '_>, value: &mut Option<T>) -> Result<()> {
        T::read_to(reader, self, value)
    }

    #[inline(always)]
    fn write(self, value: &T, writer: &mut Writer) -> Result<()> {
        value.write(writer, self)
    }

    #[inline(always)]
    fn encode_to(value: &T, room: &mut Filling<'_>) {
        T::encode_to(value, room);
    }

    #[inline(always)]
    fn varying_size(value: &T) -> usize {
        T::varying_size(value)
    }
}
