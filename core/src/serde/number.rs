//! Floats, 128-bit integers and the members of enums.

use core::fmt;
use core::marker::PhantomData;
use core::str::FromStr;

use ::serde::de::{Error, Unexpected, Visitor};

use super::fields::{give_only, take_only};
use super::{Deserializer, Exact, Hex, Json, MapAccess, Serializer, Short, spelled};

/// Takes an integer as a number, as a member's name or, if it has 128 bits, as a decimal string.
struct IntVisitor<T: 'static>(&'static [(&'static str, T)]);

impl<T> IntVisitor<T> {
    const WIDE: bool = size_of::<T>() == 16;
}

impl<T: Copy + FromStr + TryFrom<u64> + TryFrom<i64>> Visitor<'_> for IntVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(name, _)| write!(f, "`{name}` or "))?;
        write!(f, "{}{}", core::any::type_name::<T>(), if Self::WIDE { " as a decimal string" } else { "" })
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<T, E> {
        value.try_into().map_err(|_| E::invalid_value(Unexpected::Unsigned(value), &self))
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<T, E> {
        value.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(value), &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<T, E> {
        let member = self.0.iter().find(|(name, _)| *name == text).map(|&(_, value)| value);
        let value = member.or_else(|| text.parse().ok().filter(|_| Self::WIDE));
        value.ok_or_else(|| E::invalid_value(Unexpected::Str(text), &self))
    }
}

/// The number of an enum with these members, given by name or by number.
pub fn named<'de, D: Deserializer<'de>, T: Copy + FromStr + TryFrom<u64> + TryFrom<i64>>(
    deserializer: D,
    members: &'static [(&'static str, T)],
) -> Result<T, D::Error> {
    deserializer.deserialize_any(IntVisitor(members))
}

macro_rules! wide {
    ($($int:ty),*) => {$(
        impl Json<Exact> for $int {
            fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }

            fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                named(deserializer, &[])
            }
        }

        impl Json<Short> for $int {
            fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match (u64::try_from(*self), i64::try_from(*self)) {
                    (Ok(natural), _) => serializer.serialize_u64(natural),
                    (_, Ok(negative)) => serializer.serialize_i64(negative),
                    _ => serializer.collect_str(self),
                }
            }

            fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                named(deserializer, &[])
            }
        }
    )*};
}

wide!(u128, i128);

struct FloatVisitor<T>(PhantomData<T>);

/// JSON parsers round to `f64` first, which turns the shortest digits of this one `f32` into its neighbour.
const ROUNDED_TWICE: f32 = f32::from_bits(0x15ae_43fd);

fn give_f32<S: Serializer>(serializer: S, value: f32) -> Result<S::Ok, S::Error> {
    if value.abs() == ROUNDED_TWICE {
        return serializer.serialize_f64(value.into());
    }
    serializer.serialize_f32(value)
}

macro_rules! floats {
    ($($float:ident, $nan:literal, $give:path;)*) => {$(
        impl Json<Exact> for $float {
            fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                match *self {
                    $float::INFINITY => serializer.serialize_str("inf"),
                    $float::NEG_INFINITY => serializer.serialize_str("-inf"),
                    value if value.is_finite() => $give(serializer, value),
                    value if value.to_bits() == $nan => serializer.serialize_str("NaN"),
                    value => give_only(serializer, "$bits", &spelled::<Hex, _>(&value.to_be_bytes())),
                }
            }

            fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_any(FloatVisitor::<Self>(PhantomData))
            }
        }

        impl<'de> Visitor<'de> for FloatVisitor<$float> {
            type Value = $float;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(concat!("an ", stringify!($float), r#", "inf", "-inf", "NaN" or {"$bits": ...}"#))
            }

            fn visit_f64<E: Error>(self, value: f64) -> Result<$float, E> {
                let rounded = Some(value as $float).filter(|near| near.is_finite() == value.is_finite());
                rounded.ok_or_else(|| E::invalid_value(Unexpected::Float(value), &self))
            }

            fn visit_u64<E: Error>(self, value: u64) -> Result<$float, E> {
                Ok(value as $float)
            }

            fn visit_i64<E: Error>(self, value: i64) -> Result<$float, E> {
                Ok(value as $float)
            }

            fn visit_str<E: Error>(self, text: &str) -> Result<$float, E> {
                match text {
                    "inf" => Ok($float::INFINITY),
                    "-inf" => Ok($float::NEG_INFINITY),
                    "NaN" => Ok($float::from_bits($nan)),
                    _ => Err(E::invalid_value(Unexpected::Str(text), &self)),
                }
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<$float, A::Error> {
                take_only::<Hex, _, _>(map, &["$bits"]).map($float::from_be_bytes)
            }
        }
    )*};
}

floats! {
    f32, 0x7fc0_0000, give_f32;
    f64, 0x7ff8_0000_0000_0000, Serializer::serialize_f64;
}
