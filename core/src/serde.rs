//! The JSON of values, for generated code and the interpreter.
//!
//! One Rust type can have two spellings: `[u8; 4]` is hex as bytes, and numbers as a list. So a *form*, such
//! as `List<Hex>`, says which is meant, and [`Json`] spells a type in a form.

mod buffered;
mod compound;
mod fields;
mod flags;
mod layout;
mod number;
mod text;

use core::marker::PhantomData;

pub use ::serde::de::{DeserializeOwned, DeserializeSeed, EnumAccess, MapAccess, VariantAccess};
pub use ::serde::ser::SerializeMap;
pub use ::serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use buffered::Buffered;
pub use fields::{
    FromFields, FromVariant, LAYOUT_KEY, NO_LAYOUT, Names, from_fields, from_variant, give, hold, required,
    take,
};
pub use flags::flags;
pub use number::named;

/// The form that a type's own `Serialize` and `Deserialize` give.
pub struct Plain;

/// The form of bytes: lower-case hex.
pub struct Hex;

/// The form of 128-bit integers and of floats, which JSON's numbers cannot always hold.
pub struct Exact;

/// The form of a 128-bit integer in a `plain` format: a number if it fits 64 bits, and otherwise as [`Exact`].
pub struct Short;

/// The form of a list or an array whose elements have the form `F`.
pub struct List<F>(PhantomData<F>);

/// The form of a box or a generic type whose arguments have the forms `F`.
pub struct Of<F>(PhantomData<F>);

/// A type that can be spelled in the form `F`.
pub trait Json<F>: Sized {
    /// As `Serialize::serialize`.
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error>;

    /// As `Deserialize::deserialize`.
    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error>;
}

impl<T: Serialize + DeserializeOwned> Json<Plain> for T {
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.serialize(serializer)
    }

    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::deserialize(deserializer)
    }
}

/// A value that serializes in the form `F`.
pub fn spelled<F, T: Json<F>>(value: &T) -> impl Serialize {
    struct Spelled<'v, F, T>(&'v T, PhantomData<F>);

    impl<F, T: Json<F>> Serialize for Spelled<'_, F, T> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            self.0.give(serializer)
        }
    }

    Spelled(value, PhantomData::<F>)
}

/// A seed that deserializes a `T` in the form `F`.
pub fn seed<'de, F, T: Json<F>>() -> impl DeserializeSeed<'de, Value = T> {
    struct Seed<F, T>(PhantomData<(F, T)>);

    impl<'de, F, T: Json<F>> DeserializeSeed<'de> for Seed<F, T> {
        type Value = T;

        fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
            T::take(deserializer)
        }
    }

    Seed::<F, T>(PhantomData)
}
