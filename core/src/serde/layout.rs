//! A layout: a list of notes such as `{"site": 1, "nth": 2, "numbers": [8, 3], "bytes": "00ff"}`.
//!
//! Keys whose value is zero or empty are left out. The first note also has the layout's signature, as `spec`.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::{
    Deserialize, Deserializer, FromFields, Hex, Json, List, MapAccess, Names, Plain, Serialize, SerializeMap,
    Serializer, from_fields, named, required, spelled, take,
};
use crate::Layout;
use crate::layout::note::{Content, Key, Row};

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

/// A note, and a signature or 0.
struct Signed<N>(N, u32);

const KEYS: [&str; 7] = ["spec", "list", "item", "site", "nth", "numbers", "bytes"];
const SITE: usize = 3;

impl Serialize for Signed<&Row> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(Row { key: Key { list, item, site, nth }, content }, signature) = self;
        let (numbers, bytes) = (content.note().numbers().collect::<Vec<_>>(), content.note().bytes());
        let small = [signature, list, item, site, nth].into_iter().enumerate();
        let small = small.filter(|&(key, &number)| number != 0 || key == SITE);
        let count = small.clone().count() + usize::from(!numbers.is_empty()) + usize::from(!bytes.is_empty());
        let mut map = serializer.serialize_map(Some(count))?;
        for (key, number) in small {
            map.serialize_entry(KEYS[key], number)?;
        }
        if !numbers.is_empty() {
            map.serialize_entry("numbers", &spelled::<List<Short>, _>(&numbers))?;
        }
        if !bytes.is_empty() {
            map.serialize_entry("bytes", &spelled::<Hex, _>(&Cow::Borrowed(bytes)))?;
        }
        map.end()
    }
}

impl FromFields<Plain> for Signed<Row> {
    fn from_fields<'de, A: MapAccess<'de>>(mut map: A) -> Result<Self, A::Error> {
        let (mut small, mut numbers, mut bytes) = ([None; 5], None, None::<Cow<[u8]>>);
        while let Some(key) = map.next_key_seed(Names::Keys(&KEYS))? {
            match key {
                ..5 => take::<Plain, _, _>(&mut map, KEYS[key], &mut small[key])?,
                5 => take::<List<Short>, _, _>(&mut map, "numbers", &mut numbers)?,
                _ => take::<Hex, _, _>(&mut map, "bytes", &mut bytes)?,
            }
        }
        required("site", small[SITE])?;
        let [signature, list, item, site, nth] = small.map(Option::unwrap_or_default);
        let (numbers, bytes) = (numbers.unwrap_or_default(), bytes.unwrap_or_default().into_owned());
        Ok(Self(
            Row { key: Key { list, item, site, nth }, content: Content::owned(numbers, bytes) },
            signature,
        ))
    }
}

impl<'de> Deserialize<'de> for Signed<Row> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_fields::<Plain, _, _>(deserializer)
    }
}

impl Serialize for Layout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let rows = self.rows();
        let signed = |(place, note)| Signed(note, if place == 0 { self.signature() } else { 0 });
        serializer.collect_seq(rows.iter().enumerate().map(signed))
    }
}

impl<'de> Deserialize<'de> for Layout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let notes = Vec::<Signed<Row>>::deserialize(deserializer)?;
        let signature = notes.iter().fold(0, |signature, note| note.1.max(signature));
        Ok(Self::of_rows(notes.into_iter().map(|note| note.0).collect(), signature, false))
    }
}
