//! A layout: a list of notes such as `{"site": 1, "nth": 2, "numbers": [8, 3], "bytes": "00ff"}`.
//!
//! Keys whose value is zero or empty are left out.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::{
    Deserialize, Deserializer, FromFields, Hex, Json, List, MapAccess, Names, Plain, Serialize, SerializeMap,
    Serializer, from_fields, named, required, spelled, take,
};
use crate::Layout;
use crate::layout::Note;

/// The form of an integer that is within `i64` or `u64`.
struct Short;

impl Json<Short> for i128 {
    fn give<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match u64::try_from(*self) {
            Ok(number) => serializer.serialize_u64(number),
            Err(_) => serializer.serialize_i64(*self as i64),
        }
    }

    fn take<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number: i128 = named(deserializer, &[])?;
        Ok(number.clamp(i64::MIN.into(), u64::MAX.into()))
    }
}

impl Serialize for Note {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let keys = [true, self.nth != 0, !self.numbers.is_empty(), !self.bytes.is_empty()];
        let mut map = serializer.serialize_map(Some(keys.iter().filter(|&&key| key).count()))?;
        map.serialize_entry("site", &self.site)?;
        if self.nth != 0 {
            map.serialize_entry("nth", &self.nth)?;
        }
        if !self.numbers.is_empty() {
            map.serialize_entry("numbers", &spelled::<List<Short>, _>(&self.numbers))?;
        }
        if !self.bytes.is_empty() {
            map.serialize_entry("bytes", &spelled::<Hex, _>(&Cow::Borrowed(&self.bytes[..])))?;
        }
        map.end()
    }
}

impl FromFields<Plain> for Note {
    fn from_fields<'de, A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let (mut site, mut nth, mut numbers, mut bytes) = (None, None, None, None::<Cow<[u8]>>);
        while let Some(key) = map.next_key_seed(Names::Keys(&["site", "nth", "numbers", "bytes"]))? {
            match key {
                0 => take::<Plain, _, _>(&mut map, "site", &mut site)?,
                1 => take::<Plain, _, _>(&mut map, "nth", &mut nth)?,
                2 => take::<List<Short>, _, _>(&mut map, "numbers", &mut numbers)?,
                _ => take::<Hex, _, _>(&mut map, "bytes", &mut bytes)?,
            }
        }
        Ok(Self {
            site: required("site", site)?,
            nth: nth.unwrap_or_default(),
            numbers: numbers.unwrap_or_default(),
            bytes: bytes.unwrap_or_default().into_owned(),
        })
    }
}

impl<'de> Deserialize<'de> for Note {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_fields::<Plain, _, _>(deserializer)
    }
}

impl Serialize for Layout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.notes())
    }
}

impl<'de> Deserialize<'de> for Layout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut layout = Self::default();
        layout.add(Vec::deserialize(deserializer)?);
        Ok(layout)
    }
}
