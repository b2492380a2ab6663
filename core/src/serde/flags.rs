//! Sets of bits: the names of the members that are set, and then one number for all other bits.

use core::fmt;

use ::serde::de::{DeserializeSeed, Deserializer, Error, SeqAccess, Unexpected, Visitor};
use ::serde::ser::{Serialize, SerializeSeq, Serializer};

use crate::flags::FlagSet;

impl Serialize for FlagSet<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rest = Some(self.rest()).filter(|&rest| rest != 0);
        let mut list = serializer.serialize_seq(Some(self.set_members().count() + rest.iter().len()))?;
        self.set_members().try_for_each(|(name, _)| list.serialize_element(name))?;
        rest.iter().try_for_each(|rest| list.serialize_element(rest))?;
        list.end()
    }
}

/// The bits of a list of names and numbers, or of one alone. No number may be above `most`.
pub fn flags<'de, D: Deserializer<'de>>(
    deserializer: D,
    members: &[(&str, u64)],
    most: u64,
) -> Result<u64, D::Error> {
    Bits { members, most, is_item: false }.deserialize(deserializer)
}

#[derive(Clone, Copy)]
struct Bits<'m> {
    members: &'m [(&'m str, u64)],
    most: u64,
    is_item: bool,
}

impl<'de> DeserializeSeed<'de> for Bits<'_> {
    type Value = u64;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<u64, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Bits<'_> {
    type Value = u64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_item { "" } else { "a list of " })?;
        self.members.iter().try_for_each(|(name, _)| write!(f, "`{name}` or "))?;
        write!(f, "a number up to {}", self.most)
    }

    fn visit_u64<E: Error>(self, bits: u64) -> Result<u64, E> {
        if bits <= self.most { Ok(bits) } else { Err(E::invalid_value(Unexpected::Unsigned(bits), &self)) }
    }

    fn visit_i64<E: Error>(self, bits: i64) -> Result<u64, E> {
        self.visit_u64(bits.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(bits), &self))?)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<u64, E> {
        let member = self.members.iter().find(|(name, _)| *name == text);
        member.map(|&(_, bits)| bits).ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<u64, A::Error> {
        if self.is_item {
            return Err(Error::invalid_type(Unexpected::Seq, &self));
        }
        let mut all = 0;
        while let Some(bits) = list.next_element_seed(Self { is_item: true, ..self })? {
            all |= bits;
        }
        Ok(all)
    }
}
