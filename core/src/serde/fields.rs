//! The keys of structs and the labels of enums.

use core::fmt;
use core::marker::PhantomData;

use ::serde::de::{Error, Visitor};

use super::{
    Buffered, DeserializeSeed, Deserializer, EnumAccess, Json, MapAccess, Serialize, SerializeMap,
    Serializer, seed,
};

/// The key of a struct's `_layout`, which is left out when it is empty.
pub const LAYOUT_KEY: &str = "$layout";

/// The error for that key in a struct that has no `_layout`.
pub const NO_LAYOUT: &str = "this `$layout` was made by another spec, since this one keeps none here; \
    write the value with that one, or remove the key to write the record afresh";

/// A seed that takes one of these names, and gives its place.
#[derive(Clone, Copy)]
pub enum Names {
    /// The keys of a struct.
    Keys(&'static [&'static str]),
    /// The labels of an enum.
    Labels(&'static [&'static str]),
}

impl Visitor<'_> for Names {
    type Value = usize;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<usize, E> {
        let (Self::Keys(names) | Self::Labels(names)) = self;
        names.iter().position(|known| *known == name).ok_or_else(|| match self {
            Self::Keys(_) if name == LAYOUT_KEY => E::custom(NO_LAYOUT),
            Self::Keys(_) => E::unknown_field(name, names),
            Self::Labels(_) => E::unknown_variant(name, names),
        })
    }
}

impl<'de> DeserializeSeed<'de> for Names {
    type Value = usize;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<usize, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

/// Gives a key and its value.
pub fn give<F, T: Json<F>, M: SerializeMap>(map: &mut M, key: &str, value: &T) -> Result<(), M::Error> {
    map.serialize_entry(key, &super::spelled::<F, T>(value))
}

/// Takes the value of the key just read, unless that key came before.
pub fn take<'de, F, T: Json<F>, A: MapAccess<'de>>(
    map: &mut A,
    key: &'static str,
    field: &mut Option<T>,
) -> Result<(), A::Error> {
    once(key, field, map.next_value_seed(seed::<F, T>())?)
}

/// As [`take`], for a value that must wait for the other keys.
pub fn hold<'de, A: MapAccess<'de>>(
    map: &mut A,
    key: &'static str,
    field: &mut Option<Buffered>,
) -> Result<(), A::Error> {
    once(key, field, map.next_value()?)
}

fn once<T, E: Error>(key: &'static str, field: &mut Option<T>, value: T) -> Result<(), E> {
    field.replace(value).map_or(Ok(()), |_| Err(E::duplicate_field(key)))
}

/// The value of a key that must have come.
pub fn required<T, E: Error>(key: &'static str, field: Option<T>) -> Result<T, E> {
    field.ok_or_else(|| E::missing_field(key))
}

pub(super) fn give_only<S: Serializer>(
    serializer: S,
    key: &str,
    value: &impl Serialize,
) -> Result<S::Ok, S::Error> {
    let mut map = serializer.serialize_map(Some(1))?;
    map.serialize_entry(key, value)?;
    map.end()
}

pub(super) fn take_only<'de, F, T: Json<F>, A: MapAccess<'de>>(
    mut map: A,
    key: &'static [&'static str; 1],
) -> Result<T, A::Error> {
    let mut value = None;
    while map.next_key_seed(Names::Keys(key))?.is_some() {
        take(&mut map, key[0], &mut value)?;
    }
    required(key[0], value)
}

/// A struct in the form `F`.
pub trait FromFields<F>: Sized {
    /// Takes every key.
    fn from_fields<'de, A: MapAccess<'de>>(map: A) -> Result<Self, A::Error>;
}

/// Deserializes a struct.
pub fn from_fields<'de, F, T: FromFields<F>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    struct Fields<F, T>(PhantomData<(F, T)>);

    impl<'de, F, T: FromFields<F>> Visitor<'de> for Fields<F, T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
            T::from_fields(map)
        }
    }

    deserializer.deserialize_map(Fields::<F, T>(PhantomData))
}

/// An enum in the form `F`.
pub trait FromVariant<F>: Sized {
    /// The labels of its variants.
    const LABELS: &'static [&'static str];

    /// Takes what the variant at this place holds.
    fn from_variant<'de, A: super::VariantAccess<'de>>(place: usize, held: A) -> Result<Self, A::Error>;
}

/// Deserializes an enum.
pub fn from_variant<'de, F, T: FromVariant<F>, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    struct Variant<F, T>(PhantomData<(F, T)>);

    impl<'de, F, T: FromVariant<F>> Visitor<'de> for Variant<F, T> {
        type Value = T;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a label, or an object with one key")
        }

        fn visit_enum<A: EnumAccess<'de>>(self, data: A) -> Result<T, A::Error> {
            let (place, held) = data.variant_seed(Names::Labels(T::LABELS))?;
            T::from_variant(place, held)
        }
    }

    deserializer.deserialize_enum("match", T::LABELS, Variant::<F, T>(PhantomData))
}
