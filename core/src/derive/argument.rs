//! The types that a field or a type parameter can have without being given context.

use alloc::string::String;
use alloc::vec::Vec;
use core::slice;

use super::{Alone, Count, Facts, Filling, Needs, Ordering, SpecText, list};
use crate::conform::Changes;
use crate::fixed::Fixed;
use crate::{Layout, Reader, Result, SniffBlock, Writer};

/// What a type parameter can be when the spec gives it no argument: a number, or a type with no context.
#[diagnostic::on_unimplemented(
    message = "sniff cannot read or write `{Self}` here",
    label = "it does not implement `SniffBlock`, or it needs context",
    note = "derive `SniffBlock` for it, give it `args(...)`, convert it with `as`, or `skip` the field"
)]
pub trait Argument<'a>: Sized {
    /// As in [`SniffBlock`].
    const FACTS: Facts;

    /// As in [`SniffBlock`].
    const NEEDS: Needs = Needs::new(Ordering::Inherited, Self::FACTS.room > 1, false, false);

    /// As in [`SniffBlock`].
    const ALL_NEEDS: Needs = Self::NEEDS;

    /// As in [`SniffBlock`].
    fn gaps_of(_value: &Self) -> Option<&Layout> {
        None
    }

    /// As in [`SniffBlock`].
    fn gaps_of_mut(_value: &mut Self) -> Option<&mut Layout> {
        None
    }

    /// As in [`SniffBlock`].
    #[inline]
    fn varying_size(_value: &Self) -> usize {
        0
    }

    /// As in [`SniffBlock`].
    fn describe(text: &mut SpecText) -> String;

    /// As in [`SniffBlock`].
    #[inline]
    fn conform_argument(_value: &mut Self, _changes: &mut Changes) -> Result<()> {
        Ok(())
    }

    /// Reads it. A number has its high byte first if `BIG`.
    fn read<const BIG: bool>(reader: &mut Reader<'a, '_>) -> Result<Self>;

    /// As in [`SniffBlock`].
    #[inline]
    fn read_to<const BIG: bool>(reader: &mut Reader<'a, '_>, value: &mut Option<Self>) -> Result<()> {
        *value = Some(Self::read::<BIG>(reader)?);
        Ok(())
    }

    /// As in [`SniffBlock`].
    #[inline]
    fn encode_to<const BIG: bool>(_value: &Self, _room: &mut Filling<'_>) {}

    /// Writes it likewise.
    fn write<const BIG: bool>(&self, writer: &mut Writer) -> Result<()>;

    /// As in [`SniffBlock`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read_list<const BIG: bool>(reader: &mut Reader<'a, '_>, count: Count) -> Result<Vec<Self>> {
        list::read(reader, count, Alone::<BIG>)
    }

    /// As in [`SniffBlock`].
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write_list<const BIG: bool>(items: &[Self], writer: &mut Writer, count: Count) -> Result<()> {
        list::write(items, writer, count, Alone::<BIG>)
    }
}

#[diagnostic::do_not_recommend]
impl<'a, T: SniffBlock<'a, Context = ()>> Argument<'a> for T {
    const FACTS: Facts = <T as SniffBlock>::FACTS;
    const NEEDS: Needs = <T as SniffBlock>::NEEDS;
    const ALL_NEEDS: Needs = <T as SniffBlock>::ALL_NEEDS;

    #[inline]
    fn conform_argument(value: &mut Self, changes: &mut Changes) -> Result<()> {
        value.conform_in(changes, &())
    }

    fn gaps_of(value: &Self) -> Option<&Layout> {
        value.gaps()
    }

    fn gaps_of_mut(value: &mut Self) -> Option<&mut Layout> {
        value.gaps_mut()
    }

    #[inline]
    fn varying_size(value: &Self) -> usize {
        <T as SniffBlock>::varying_size(value)
    }

    fn describe(text: &mut SpecText) -> String {
        <T as SniffBlock>::describe(text)
    }

    #[inline]
    fn read<const BIG: bool>(reader: &mut Reader<'a, '_>) -> Result<Self> {
        let outer = reader.tell_order(const { <T as SniffBlock>::NEEDS.is_told() }, BIG);
        let result = SniffBlock::read(reader, &());
        reader.tell_order(const { <T as SniffBlock>::NEEDS.is_told() }, outer);
        result
    }

    #[inline(always)]
    fn read_to<const BIG: bool>(reader: &mut Reader<'a, '_>, value: &mut Option<Self>) -> Result<()> {
        let outer = reader.tell_order(const { <T as SniffBlock>::NEEDS.is_told() }, BIG);
        let result = SniffBlock::read_to(reader, &(), value);
        reader.tell_order(const { <T as SniffBlock>::NEEDS.is_told() }, outer);
        result
    }

    #[inline(always)]
    fn encode_to<const BIG: bool>(value: &Self, room: &mut Filling<'_>) {
        SniffBlock::encode_to(value, room);
    }

    #[inline]
    fn write<const BIG: bool>(&self, writer: &mut Writer) -> Result<()> {
        let outer = writer.tell_order(const { <T as SniffBlock>::NEEDS.is_told() }, BIG);
        let result = SniffBlock::write(self, writer, &());
        writer.tell_order(const { <T as SniffBlock>::NEEDS.is_told() }, outer);
        result
    }
}

/// The items of a type that is [`Fixed`].
macro_rules! fixed {
    () => {
        const FACTS: Facts = Facts::number(Self::SIZE);

        #[inline]
        fn read<const BIG: bool>(reader: &mut Reader<'a, '_>) -> Result<Self> {
            if BIG { reader.be() } else { reader.le() }
        }

        #[inline]
        fn encode_to<const BIG: bool>(value: &Self, room: &mut Filling<'_>) {
            if BIG { room.be(*value) } else { room.le(*value) }
        }

        #[inline]
        fn write<const BIG: bool>(&self, writer: &mut Writer) -> Result<()> {
            writer.put(Self::flatten(slice::from_ref(&self.encode::<BIG>())));
            Ok(())
        }
    };
}

macro_rules! numbers {
    ($($number:ident)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<'a> Argument<'a> for $number {
            fixed!();

            #[inline]
            fn describe(text: &mut SpecText) -> String {
                text.number(stringify!($number), Self::SIZE)
            }
        }
    )*};
}

numbers!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128 f32 f64);

#[diagnostic::do_not_recommend]
impl<'a, T: Fixed + Argument<'a>, const N: usize> Argument<'a> for [T; N] {
    const NEEDS: Needs = T::NEEDS;

    fixed!();

    fn describe(text: &mut SpecText) -> String {
        let mut name = T::describe(text);
        name.insert_str(name.find('[').unwrap_or(name.len()), &alloc::format!("[{N}]"));
        name
    }
}

#[diagnostic::do_not_recommend]
impl<'a> Argument<'a> for bool {
    const FACTS: Facts = Facts::new(1, 1, false, false, "");

    fn describe(_: &mut SpecText) -> String {
        "bool".into()
    }

    #[inline]
    fn read<const BIG: bool>(reader: &mut Reader<'a, '_>) -> Result<Self> {
        let (at, number) = (reader.position(), reader.le::<u8>()?);
        reader.boolean(at, number)
    }

    #[inline]
    fn write<const BIG: bool>(&self, writer: &mut Writer) -> Result<()> {
        writer.put(&[u8::from(*self)]);
        Ok(())
    }
}
