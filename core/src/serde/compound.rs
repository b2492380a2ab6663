//! Lists, arrays, boxes and references.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use ::serde::de::{Error, SeqAccess, Visitor};

use super::{
    Deserializer, FromVariant, Json, List, Of, Serializer, VariantAccess, from_variant, seed, spelled,
};
use crate::Ref;

struct Items<F, T>(PhantomData<(F, T)>);

impl<'de, F, T: Json<F>> Visitor<'de> for Items<F, T> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Vec<T>, A::Error> {
        core::iter::from_fn(|| items.next_element_seed(seed::<F, T>()).transpose()).collect()
    }
}

impl<F, T: Json<F>> Json<List<F>> for Vec<T> {
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(spelled::<F, T>))
    }

    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Items::<F, T>(PhantomData))
    }
}

impl<F, T: Json<F>, const N: usize> Json<List<F>> for [T; N] {
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter().map(spelled::<F, T>))
    }

    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let items = <Vec<T> as Json<List<F>>>::take(deserializer)?;
        let found = items.len();
        items.try_into().map_err(|_| Error::custom(format_args!("wanted {N} items, found {found}")))
    }
}

impl<F, T: Json<F>> Json<Of<F>> for Box<T> {
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        T::give(self, serializer)
    }

    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        T::take(deserializer).map(Box::new)
    }
}

impl<F, T: Json<F>> FromVariant<F> for Ref<T> {
    const LABELS: &'static [&'static str] = &["new", "seen"];

    fn from_variant<'de, A: VariantAccess<'de>>(place: usize, held: A) -> Result<Self, A::Error> {
        match place {
            0 => held.newtype_variant_seed(seed::<F, T>()).map(Self::New),
            _ => held.unit_variant().map(|()| Self::Seen),
        }
    }
}

impl<F, T: Json<F>> Json<Of<F>> for Ref<T> {
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::New(entry) => {
                serializer.serialize_newtype_variant("Ref", 0, "new", &spelled::<F, T>(entry))
            }
            Self::Seen => serializer.serialize_unit_variant("Ref", 1, "seen"),
        }
    }

    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_variant::<F, _, _>(deserializer)
    }
}
