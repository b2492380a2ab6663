//! The files of `$SNIFF_DATA/gbx`, whose `expected.json` has the values that other readers find in them.

use std::path::PathBuf;

use generated_tests::gbx::{Compression, Gbx};
use serde_json::{Map, Value as Json};
use sniff_runtime::SniffBlock;

use super::{edit, info, interpreter, read};

/// The keys of `expected.json` that are about the container, and that `gbx_info` does not give.
const CONTAINER_KEYS: [&str; 7] = [
    "class_id",
    "header_version",
    "header_chunk_ids",
    "body_compressed",
    "body_length",
    "body_sha256",
    "lightmap_chunk",
];

/// The name, the bytes and the expected values of each file.
fn files() -> impl Iterator<Item = (String, Vec<u8>, Map<String, Json>)> {
    let folder = PathBuf::from(std::env::var_os("SNIFF_DATA").expect("SNIFF_DATA is not set")).join("gbx");
    let entries: Vec<Json> =
        serde_json::from_slice(&std::fs::read(folder.join("expected.json")).unwrap()).unwrap();
    assert!(!entries.is_empty());
    entries.into_iter().map(move |entry| {
        let name = entry["file"].as_str().unwrap();
        // Shown if the test fails.
        println!("{name}");
        (
            name.into(),
            std::fs::read(folder.join(name)).unwrap(),
            entry["expected"].as_object().unwrap().clone(),
        )
    })
}

fn maps() -> impl Iterator<Item = (String, Vec<u8>, Map<String, Json>)> {
    files().filter(|(name, ..)| name.starts_with("maps/"))
}

#[test]
#[ignore = "needs SNIFF_DATA"]
fn every_file_comes_back_through_both_engines() {
    let interpreter = interpreter();
    for (_, bytes, _) in files() {
        assert!(Gbx::from_bytes(&bytes).unwrap().to_bytes().unwrap() == bytes);
        assert!(interpreter.write(&interpreter.read(&bytes).unwrap()).unwrap() == bytes);
        // This compares the engines' JSON, which a debug build is slow to make.
        if bytes.len() < 300_000 {
            read(&bytes).unwrap();
        }
    }
}

#[test]
#[ignore = "needs SNIFF_DATA"]
fn every_file_has_the_expected_values() {
    for (_, bytes, mut expected) in files() {
        let gbx = Gbx::from_bytes(&bytes).unwrap();
        let id = |id: u32| format!("{id:08X}");
        let ids: Json = gbx.header_chunks.iter().flatten().map(|chunk| id(chunk.content.tag())).collect();
        assert_eq!(expected["header_chunk_ids"], ids);
        assert_eq!(expected["class_id"], id(gbx.class_id.into()));
        assert_eq!(expected["header_version"], gbx.version);
        assert_eq!(expected["body_compressed"], gbx.compression == Compression::Lzo);
        assert_eq!(expected["body_length"], parts(&bytes).1.len());

        expected.retain(|key, _| !CONTAINER_KEYS.contains(&key.as_str()));
        assert_eq!(info::info(&gbx), expected);
    }
}

#[test]
#[ignore = "needs SNIFF_DATA"]
fn a_map_packs_from_json_without_its_layout() {
    let interpreter = interpreter();
    for (_, bytes, expected) in maps() {
        let mut json = serde_json::to_value(Gbx::from_bytes(&bytes).unwrap()).unwrap();
        drop_layout(&mut json);
        let text = json.to_string();
        assert!(text.contains(&format!(r#""text":{}"#, expected["first_block"])));
        let fresh = interpreter.write(&interpreter.from_json(text.as_bytes()).unwrap()).unwrap();
        assert!(parts(&fresh) == parts(&bytes));
    }
}

#[test]
#[ignore = "needs SNIFF_DATA"]
fn an_edited_map_reads_back() {
    for (_, bytes, expected) in maps() {
        let mut map = Gbx::from_bytes(&bytes).unwrap();
        let [first, last] = ["first_block", "last_block"].map(|key| expected[key].as_str().unwrap());
        edit::rename(&mut map, "A name that is longer than it was, so that the XML grows too");
        assert!(edit::replace_blocks(&mut map, first, last) > 0);
        edit::strip_lightmap(&mut map);
        assert!(Gbx::from_bytes(&map.to_bytes().unwrap()).unwrap() == map);
    }
}

fn drop_layout(json: &mut Json) {
    match json {
        Json::Object(object) => {
            object.remove("$layout");
            object.values_mut().for_each(drop_layout);
        }
        Json::Array(items) => items.iter_mut().for_each(drop_layout),
        _ => {}
    }
}

/// What stands before the body, and the decompressed body.
fn parts(bytes: &[u8]) -> (&[u8], Vec<u8>) {
    let gbx = Gbx { compression: Compression::None, ..Gbx::from_bytes(bytes).unwrap() };
    let context = generated_tests::gbx::BodyContext { class_id: gbx.class_id };
    let body = gbx.body.to_bytes_with(&context, Default::default()).unwrap();
    (&bytes[..gbx.to_bytes().unwrap().len() - body.len()], body)
}
