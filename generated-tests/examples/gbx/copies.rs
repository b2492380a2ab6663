//! Setting what a map says in several places. The writer refuses a map in which one was missed.
//!
//! A field such as `name_differs` marks a copy that disagreed with the others, so setting all of them clears it.

use generated_tests::gbx::{
    Gbx, GbxHeaderChunkContent as Header, IdValue, MapChunkContent as Chunk, MapXml, Meta, Name,
    ParametersChunkContent as Parameter,
};
use sniff_runtime::Chars;

use super::parts::attribute;

fn header<'g, 'a>(map: &'g mut Gbx<'a>) -> impl Iterator<Item = &'g mut Header<'a>> {
    map.header_chunks.iter_mut().flatten().map(|chunk| &mut chunk.content)
}

/// The chunks of a map's body.
pub fn body<'g, 'a>(map: &'g mut Gbx<'a>) -> impl Iterator<Item = &'g mut Chunk<'a>> {
    map.body.chunks.iter_mut().flatten().map(|chunk| &mut chunk.content)
}

/// Sets the name.
pub fn rename(map: &mut Gbx, name: &str) {
    // The games take text for UTF-8 only after a byte-order mark.
    let stored = Chars::from(if name.is_ascii() { name.to_owned() } else { format!("\u{feff}{name}") });
    let renamed = || (stored.clone(), None);
    for chunk in header(map) {
        match chunk {
            Header::Description(chunk) if chunk.description.name.is_some() => {
                (chunk.description.name, chunk.description.name_differs) = (Some(stored.clone()), None);
            }
            Header::Identity(chunk) => (chunk.identity.name, chunk.identity.name_differs) = renamed(),
            Header::Xml(chunk) => chunk.xml.name_differs = set_attributes(&mut chunk.xml, &[("name", name)]),
            _ => {}
        }
    }
    for chunk in body(map) {
        match chunk {
            Chunk::Blocks(chunk) => (chunk.name, chunk.name_differs) = renamed(),
            Chunk::Name(chunk) => (chunk.name, chunk.name_differs) = renamed(),
            _ => {}
        }
    }
}

/// Sets the uid. The password's checksum follows by itself.
pub fn set_uid(map: &mut Gbx, uid: &str) {
    let set = |map: &mut Meta, differs: &mut Option<u8>| {
        map.id.value = IdValue::Name(Name { kind: 1, text: uid.to_owned().into(), ..Name::default() });
        *differs = None;
    };
    for chunk in header(map) {
        match chunk {
            Header::Description(chunk) => {
                let description = &mut chunk.description;
                description.map.iter_mut().for_each(|map| set(map, &mut description.uid_differs));
            }
            Header::Identity(chunk) => set(&mut chunk.identity.map, &mut chunk.identity.uid_differs),
            Header::Xml(chunk) => chunk.xml.uid_differs = set_attributes(&mut chunk.xml, &[("uid", uid)]),
            _ => {}
        }
    }
    for chunk in body(map) {
        match chunk {
            Chunk::Blocks(chunk) => set(&mut chunk.map, &mut chunk.uid_differs),
            Chunk::BlockNodes(chunk) => set(&mut chunk.map, &mut chunk.uid_differs),
            Chunk::Password(chunk) => chunk.crc = None,
            _ => {}
        }
    }
}

/// Sets the times of the bronze, silver, gold and author medals.
pub fn set_medals(map: &mut Gbx, times: [i32; 4]) {
    for chunk in header(map) {
        match chunk {
            Header::Description(chunk) if chunk.description.bronze_time.is_some() => {
                let own = &mut chunk.description;
                [own.bronze_time, own.silver_time, own.gold_time, own.author_time] = times.map(Some);
                own.medals_differ = None;
            }
            Header::Xml(chunk) => {
                let [bronze, silver, gold, author] = times.map(|time| time.to_string());
                let all =
                    [("bronze", &*bronze), ("silver", &silver), ("gold", &gold), ("authortime", &author)];
                chunk.xml.medals_differ = set_attributes(&mut chunk.xml, &all);
            }
            _ => {}
        }
    }
    let nodes = body(map).filter_map(|chunk| match chunk {
        Chunk::Parameters(chunk) => chunk.parameters.node.as_mut()?.get_mut(),
        _ => None,
    });
    for chunk in nodes.flat_map(|node| &mut node.chunks) {
        match &mut chunk.content {
            Parameter::Medals(own) => {
                ([own.bronze_time, own.silver_time, own.gold_time, own.author_time], own.medals_differ) =
                    (times, None);
            }
            Parameter::Scores(own) => {
                ([own.bronze_time, own.silver_time, own.gold_time, own.author_time], own.medals_differ) =
                    (times, None);
            }
            _ => {}
        }
    }
}

/// Returns a bit for each attribute that the XML lacks, and that therefore still differs.
fn set_attributes(xml: &mut MapXml, attributes: &[(&str, &str)]) -> Option<u8> {
    let mut missing = 0;
    for (bit, (name, value)) in attributes.iter().enumerate() {
        let escaped =
            value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
        match attribute(&xml.text, name) {
            Some(place) => drop(xml.text.to_mut().splice(place, escaped.into_bytes())),
            None => missing |= 1 << bit,
        }
    }
    (missing != 0).then_some(missing)
}
