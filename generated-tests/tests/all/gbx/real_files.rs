//! The files of `$SNIFF_DATA/gbx`, whose `expected.json` has the values that other readers find in them.

use std::path::PathBuf;

use generated_tests::gbx::{ChunksEntry, Compression, Gbx, MapChunkContent};
use serde_json::{Map, Value as Json};
use sniff_engine::Shorten;
use sniff_runtime::SniffBlock;

use super::edit::gbx::{blocks, copies};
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
    for (name, bytes, mut expected) in files() {
        let gbx = Gbx::from_bytes(&bytes).unwrap();
        let id = |id: u32| format!("{id:08X}");
        let ids: Json = gbx.header_chunks.iter().flatten().map(|chunk| id(chunk.content.tag())).collect();
        assert_eq!(expected["header_chunk_ids"], ids);
        assert_eq!(expected["class_id"], id(gbx.class_id.into()));
        assert_eq!(expected["header_version"], gbx.version);
        assert_eq!(expected["body_compressed"], gbx.compression == Compression::Lzo);
        assert_eq!(expected["body_length"], parts(&bytes).1.len());

        expected.retain(|key, _| !CONTAINER_KEYS.contains(&key.as_str()));
        let mut found = info::info(&gbx);
        // The runs of the other files are in `replays.json`.
        found.retain(|key, _| name.starts_with("maps/") || expected.contains_key(key));
        assert_eq!(found, expected);
    }
}

#[test]
#[ignore = "needs SNIFF_DATA"]
fn every_run_has_the_expected_values() {
    let shared = PathBuf::from(std::env::var_os("SNIFF_DATA").expect("SNIFF_DATA is not set")).join("..");
    let runs: Map<String, Json> =
        serde_json::from_slice(&std::fs::read(shared.join("next/gbx/replays.json")).unwrap()).unwrap();
    for (name, run) in &runs {
        let bytes = std::fs::read(shared.join("data/gbx").join(name)).unwrap();
        let gbx = Gbx::from_bytes(&bytes).unwrap();
        let found = info::info(&gbx);
        for (key, value) in run["expected"].as_object().unwrap() {
            assert_eq!(found.get(key), Some(value), "{name}: {key}");
        }
        let ghost = edit::ghost_file(&gbx, 0).unwrap().to_bytes().unwrap();
        assert_eq!(
            info::info(&Gbx::from_bytes(&ghost).unwrap()).get("checkpoint_times"),
            found.get("checkpoint_times")
        );
        assert_eq!(
            edit::map_file(&gbx).is_some_and(|map| map.body.chunks.is_some()),
            name.starts_with("replays/"),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs SNIFF_DATA"]
fn a_file_packs_from_json_without_its_layout() {
    let interpreter = interpreter();
    for (name, bytes, _) in files() {
        let mut json = serde_json::to_value(Gbx::from_bytes(&bytes).unwrap()).unwrap();
        drop_layout(&mut json);
        let text = json.to_string();
        let fresh = interpreter.write(&interpreter.from_json(text.as_bytes()).unwrap()).unwrap();
        assert!(Gbx::from_bytes(&fresh).unwrap() == Gbx::from_bytes(&bytes).unwrap());
        // A replay's body holds the packed bytes of its map.
        assert!(name.starts_with("replays/") || parts(&fresh) == parts(&bytes));
    }
}

#[test]
#[ignore = "needs SNIFF_DATA"]
fn an_edited_map_reads_back() {
    for (_, bytes, expected) in maps() {
        let mut map = Gbx::from_bytes(&bytes).unwrap();
        let [first, last] = ["first_block", "last_block"].map(|key| expected[key].as_str().unwrap());
        copies::rename(&mut map, "A name that is longer than it was, so that the XML grows too");
        assert!(edit::replace_blocks(&mut map, first, last) > 0);
        edit::strip_lightmap(&mut map);
        copies::set_uid(&mut map, "AnotherUid");
        copies::set_medals(&mut map, [4000, 3000, 2000, 1000]);
        blocks::add_block(&mut map, first, Default::default()).unwrap();
        blocks::remove_block(&mut map, 0).unwrap();
        if expected.get("item_count").is_some_and(|count| count != 0) {
            blocks::copy_item(&mut map, 0, Default::default()).unwrap();
            blocks::remove_item(&mut map, 0).unwrap();
        }
        let edited = map.to_bytes().unwrap();
        let again = Gbx::from_bytes(&edited).unwrap();
        // A block of 2003 is a node, which reads back with the index that the writer has given it.
        let has_nodes = copies::body(&mut map).any(|chunk| matches!(chunk, MapChunkContent::BlockNodes(_)));
        assert!(if has_nodes { info::info(&again) == info::info(&map) } else { again == map });
    }
}

#[test]
#[ignore = "needs SNIFF_DATA"]
fn only_a_finished_model_keeps_an_item_from_being_decoded() {
    let is_cut = |(_, bytes, _): &(String, Vec<u8>, _)| {
        let body = Gbx::from_bytes(bytes).unwrap().body.collector;
        body.is_some_and(|body| body.chunks.iter().any(|entry| matches!(entry, ChunksEntry::Unknown(_))))
    };
    let cut: Vec<_> = files().filter(is_cut).map(|(name, ..)| name).collect();
    assert_eq!(cut, ["items/mp4-003.Item.Gbx", "items/tm2020-003.Item.Gbx"]);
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
    let trace = interpreter().trace(bytes, &Shorten { items: Some(0), paths: Vec::new() });
    let body = trace.nodes.iter().find(|node| node.path == "reference_table").unwrap().range.end as usize;
    let plain = gbx.to_bytes().unwrap();
    (&bytes[..body], plain[body..plain.len() - gbx.trailer.len()].to_vec())
}
