//! Bytes and `char` text.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::fmt;

use ::serde::de::{Error, Visitor};

use super::fields::{give_only, take_only};
use super::{Deserialize, Deserializer, Hex, Json, MapAccess, Serialize, Serializer, spelled};
use crate::Chars;

/// Bytes as hex, a piece at a time, so that a large blob needs no text of twice its size.
struct Digits<'b>(&'b [u8]);

impl fmt::Display for Digits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut buffer = [0; 512];
        self.0.chunks(buffer.len() / 2).try_for_each(|piece| {
            f.write_str(base16ct::lower::encode_str(piece, &mut buffer).map_err(|_| fmt::Error)?)
        })
    }
}

struct HexVisitor;

impl Visitor<'_> for HexVisitor {
    type Value = Vec<u8>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("bytes as a string of hex digits")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Vec<u8>, E> {
        base16ct::mixed::decode_vec(text).map_err(|_| {
            match text.char_indices().find(|(_, c)| !c.is_ascii_hexdigit()) {
                Some((place, wrong)) => {
                    E::custom(format_args!("bad hex: {wrong:?} at position {place} is no digit"))
                }
                None => E::custom("bad hex: the number of digits is odd"),
            }
        })
    }
}

impl Json<Hex> for Cow<'_, [u8]> {
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Digits(self))
    }

    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(HexVisitor).map(Cow::Owned)
    }
}

impl<const N: usize> Json<Hex> for [u8; N] {
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&Digits(self))
    }

    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = deserializer.deserialize_str(HexVisitor)?;
        let wrong = |_| Error::custom(format_args!("wanted {N} bytes, found {}", bytes.len()));
        bytes[..].try_into().map_err(wrong)
    }
}

impl Serialize for Chars<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.as_str() {
            Some(text) => serializer.serialize_str(text),
            None => give_only(serializer, "$hex", &spelled::<Hex, _>(&self.0)),
        }
    }
}

struct CharsVisitor;

impl<'de> Visitor<'de> for CharsVisitor {
    type Value = Chars<'static>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a string or {"$hex": ...}"#)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(text.as_bytes().to_vec().into())
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        take_only::<Hex, _, _>(map, &["$hex"]).map(Chars)
    }
}

impl<'de> Deserialize<'de> for Chars<'_> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(CharsVisitor)
    }
}
