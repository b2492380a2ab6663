//! JSON that is held so that it can be tried as several types, as the arms of a `plain` format need.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;

use ::serde::de::value::{MapDeserializer, SeqDeserializer};
use ::serde::de::{Error, IntoDeserializer, SeqAccess, Visitor};

use super::{Deserialize, DeserializeSeed, Deserializer, FromVariant, MapAccess, VariantAccess};

/// Each level takes stack, and the parser may have no limit of its own.
const MOST_DEPTH: usize = 512;

/// Any JSON value.
pub struct Buffered(Node);

enum Node {
    Null,
    Bool(bool),
    Unsigned(u64),
    Signed(i64),
    Float(f64),
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Buffered {
    /// A deserializer of it.
    pub fn replay<'de, E: Error>(&self) -> impl Deserializer<'de, Error = E> {
        Replay(&self.0, PhantomData)
    }

    /// It as the `picked` variant of a union if it fits that, and otherwise as the first that it fits.
    pub fn variant<F, T: FromVariant<F>, E: Error>(
        &self,
        union: &str,
        picked: Option<usize>,
    ) -> Result<T, E> {
        let others = (0..T::LABELS.len()).filter(|&place| Some(place) != picked);
        let found = picked.into_iter().chain(others).find_map(|place| self.fit::<F, T, E>(place));
        found.ok_or_else(|| no_variant(union))
    }

    /// It as the one variant of a union that it fits.
    pub fn only_variant<F, T: FromVariant<F>, E: Error>(&self, union: &str) -> Result<T, E> {
        let labels = T::LABELS.iter().enumerate();
        let mut fitting = labels.filter_map(|(place, label)| Some((label, self.fit::<F, T, E>(place)?)));
        let (first, value) = fitting.next().ok_or_else(|| no_variant(union))?;
        match fitting.next() {
            None => Ok(value),
            Some((second, _)) => Err(E::custom(format_args!(
                "the value fits both `{first}` and `{second}` of `{union}`, and its tag is out of reach; \
                 use `sniff pack`, or a spec without `plain`"
            ))),
        }
    }

    fn fit<F, T: FromVariant<F>, E: Error>(&self, place: usize) -> Option<T> {
        T::from_variant(place, Replay::<E>(&self.0, PhantomData)).ok()
    }
}

fn no_variant<E: Error>(union: &str) -> E {
    E::custom(format_args!("the value fits no variant of `{union}`"))
}

impl<'de> Deserialize<'de> for Buffered {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Depth(0).deserialize(deserializer).map(Self)
    }
}

#[derive(Clone, Copy)]
struct Depth(usize);

impl<'de> DeserializeSeed<'de> for Depth {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        if self.0 > MOST_DEPTH {
            return Err(Error::custom(format_args!("an arm's value nests over {MOST_DEPTH} deep")));
        }
        deserializer.deserialize_any(Self(self.0 + 1))
    }
}

macro_rules! leaves {
    ($($method:ident($ty:ty) $variant:ident,)*) => {$(
        fn $method<E>(self, value: $ty) -> Result<Node, E> {
            Ok(Node::$variant(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for Depth {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    leaves! {
        visit_bool(bool) Bool,
        visit_u64(u64) Unsigned,
        visit_i64(i64) Signed,
        visit_f64(f64) Float,
        visit_str(&str) Text,
    }

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Node, A::Error> {
        core::iter::from_fn(|| items.next_element_seed(self).transpose())
            .collect::<Result<_, _>>()
            .map(Node::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        core::iter::from_fn(|| map.next_entry_seed(self, self).transpose())
            .collect::<Result<_, _>>()
            .map(Node::Map)
    }
}

struct Replay<'n, E>(&'n Node, PhantomData<E>);

impl<'de, E: Error> IntoDeserializer<'de, E> for Replay<'_, E> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de, E: Error> VariantAccess<'de> for Replay<'_, E> {
    type Error = E;

    fn unit_variant(self) -> Result<(), E> {
        Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, E> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, E> {
        self.deserialize_any(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value, E> {
        self.deserialize_any(visitor)
    }
}

impl<'de, E: Error> Deserializer<'de> for Replay<'_, E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        let replay = |node| Replay(node, PhantomData);
        match self.0 {
            Node::Null => visitor.visit_unit(),
            Node::Bool(value) => visitor.visit_bool(*value),
            Node::Unsigned(value) => visitor.visit_u64(*value),
            Node::Signed(value) => visitor.visit_i64(*value),
            Node::Float(value) => visitor.visit_f64(*value),
            Node::Text(text) => visitor.visit_str(text),
            Node::List(items) => SeqDeserializer::new(items.iter().map(replay)).deserialize_any(visitor),
            Node::Map(entries) => {
                MapDeserializer::new(entries.iter().map(|(key, value)| (replay(key), replay(value))))
                    .deserialize_any(visitor)
            }
        }
    }

    ::serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}
