//! `formats/gbx.sniff` and its examples, on a map that is built here and on real files.

#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/gbx_edit.rs"]
mod edit;
mod edits;
mod games;
#[allow(dead_code, clippy::duplicate_mod, reason = "its `main`, and the module that the examples share")]
#[path = "../../examples/gbx_info.rs"]
mod info;
mod real_files;
mod runs;
mod small_map;
#[allow(dead_code, reason = "its `main`")]
#[path = "../../examples/gbx_version.rs"]
mod version;

use std::path::Path;
use std::sync::LazyLock;

use generated_tests::gbx::*;
use serde_json::{Value as Json, json};
use sniff_engine::Interpreter;
use sniff_runtime::{Error, ErrorKind, Ref, SniffBlock};
use sniff_spec::ir::Spec;

use small_map::{block, name, small_map};

static SPEC: LazyLock<Spec> = LazyLock::new(|| {
    let checked = sniff_spec::load::parse_file(Path::new("../formats/gbx.sniff"), &[]).check();
    assert!(checked.diagnostics.is_empty(), "{:?}", checked.diagnostics);
    checked.spec.unwrap()
});

fn interpreter() -> Interpreter<'static> {
    Interpreter::named(&SPEC, None, &[]).unwrap()
}

/// Reads with both engines, which must agree.
fn read(bytes: &[u8]) -> Result<Gbx<'_>, Error> {
    let (interpreter, generated) = (interpreter(), Gbx::from_bytes(bytes));
    let interpreted = match interpreter.read(bytes) {
        Ok(value) => serde_json::to_string(&interpreter.to_json(&value)).unwrap(),
        Err(failure) => failure.error.to_string(),
    };
    let shown = generated.as_ref().map_or_else(Error::to_string, |gbx| serde_json::to_string(gbx).unwrap());
    assert!(shown == interpreted, "the engines differ:\n{shown:.400}\n{interpreted:.400}");
    generated
}

/// Writes with both engines, which must agree.
fn write(gbx: &Gbx) -> Result<Vec<u8>, Error> {
    let (interpreter, generated) = (interpreter(), gbx.to_bytes());
    let value = interpreter.from_json(&serde_json::to_vec(gbx).unwrap()).unwrap();
    let interpreted = interpreter.write(&value).map_err(|failure| failure.error.to_string());
    assert_eq!(generated.as_ref().err().map(Error::to_string).as_ref(), interpreted.as_ref().err());
    assert!(generated.as_ref().ok() == interpreted.as_ref().ok(), "the engines write different bytes");
    generated
}

fn chunks<'m, 'a>(map: &'m mut Gbx<'a>) -> &'m mut Vec<MapChunk<'a>> {
    map.body.chunks.as_mut().unwrap()
}

fn blocks<'m, 'a>(map: &'m mut Gbx<'a>) -> &'m mut Vec<Block<'a>> {
    let MapChunkContent::Blocks(chunk) = &mut chunks(map)[0].content else { panic!("the blocks come first") };
    &mut chunk.blocks
}

fn occurrences(bytes: &[u8], text: &str) -> usize {
    bytes.windows(text.len()).filter(|window| *window == text.as_bytes()).count()
}

fn uncompressed() -> Gbx<'static> {
    Gbx { compression: Compression::None, ..small_map() }
}

#[test]
fn a_built_map_reads_back() {
    for map in [small_map(), uncompressed()] {
        let bytes = write(&map).unwrap();
        let again = read(&bytes).unwrap();
        assert_eq!(again, map);
        assert_eq!(write(&again).unwrap(), bytes);
    }
}

#[test]
fn a_map_of_two_blocks_has_these_bytes() {
    let mut map = Gbx { header_chunks: None, ..uncompressed() };
    chunks(&mut map).truncate(1);
    *blocks(&mut map) = vec![block("Road", 1), block("Road", 2)];
    let wanted: &[&[u8]] = &[
        b"GBX\x06\0BUUR\0\x30\x04\x03",
        b"\0\0\0\0\x01\0\0\0\0\0\0\0", // no header chunks, one node, no reference table
        b"\x1f\x30\x04\x03\x03\0\0\0", // the chunk, and the version of the lookback strings
        b"\0\0\0\x40\x03\0\0\0uid\x1a\0\0\0\0\0\0\x40\x05\0\0\0Nadeo",
        b"\x04\0\0\0Dawn",
        b"\0\0\0\x40\x03\0\0\0Day\x1a\0\0\0\x02\0\0\x40", // `Nadeo` is the second string
        b"\x30\0\0\0\x28\0\0\0\x30\0\0\0\0\0\0\0\x06\0\0\0\x02\0\0\0",
        b"\0\0\0\x40\x04\0\0\0Road\0\x01\x09\x01\0\0\0\0",
        b"\x04\0\0\x40\0\x02\x09\x01\0\0\0\0",
        b"\x01\xde\xca\xfa",
    ];
    assert_eq!(hex::encode(write(&map).unwrap()), hex::encode(wanted.concat()));
}

#[test]
fn a_name_is_spelled_out_once_in_each_scope() {
    let bytes = write(&uncompressed()).unwrap();
    // In a header chunk, in the body and among the items.
    assert_eq!(occurrences(&bytes, "Nadeo"), 3);
    assert_eq!(occurrences(&bytes, "Road"), 1);
}

#[test]
fn equal_names_of_two_kinds_stay_apart() {
    let mut map = uncompressed();
    blocks(&mut map)[2].name.value =
        IdValue::Name(Name { kind: 2, text: "Road".into(), ..Default::default() });
    let bytes = write(&map).unwrap();
    assert_eq!(occurrences(&bytes, "Road"), 2);
    assert_eq!(read(&bytes).unwrap(), map);
}

#[test]
fn info_gives_the_facts() {
    let wanted = json!({
        "map_uid": "uid", "map_name": "Dawn", "author_login": "Nadeo",
        "bronze_time": 9000, "silver_time": 8000, "gold_time": 7000, "author_time": -1, "cost": 120,
        "block_count": 4, "first_block": "Start", "last_block": "Finish", "item_count": 1,
        "lightmap_version": 8, "lightmap_frames": 1,
    });
    assert_eq!(Json::from(info::info(&small_map())), wanted);
}

#[test]
fn edits_read_back() {
    let bytes = write(&small_map()).unwrap();
    let mut map = read(&bytes).unwrap();
    edit::gbx::copies::rename(&mut map, "Crépuscule & co");
    // This drops a lookback string, and so renumbers those after it.
    assert_eq!(edit::replace_blocks(&mut map, "Start", "Road"), 1);
    edit::strip_lightmap(&mut map);

    let bytes = write(&map).unwrap();
    assert_eq!(read(&bytes).unwrap(), map);
    assert_eq!(occurrences(&bytes, r#"name="Crépuscule &amp; co" author"#), 1);
    let facts = info::info(&map);
    assert_eq!([&facts["map_name"], &facts["first_block"]], ["Crépuscule & co", "Road"]);
    assert!(!facts.contains_key("lightmap_version"));
}

#[test]
fn a_dangling_or_doubled_node_is_refused() {
    let mut map = small_map();
    edit::gbx::blocks::remove_block(&mut map, 1).unwrap();
    let error = write(&map).unwrap_err();
    assert_eq!(error.path(), "body.chunks[0].content.blocks.blocks[1].skin.node");
    assert!(error.kind() == ErrorKind::Reference && error.message().contains("dangling"), "{error}");

    let mut map = small_map();
    blocks(&mut map)[2].skin = blocks(&mut map)[1].skin.clone();
    let error = write(&map).unwrap_err();
    assert!(error.kind() == ErrorKind::Reference && error.message().contains("doubled"), "{error}");
}

#[test]
fn the_reference_table_claims_node_indices() {
    let mut map = small_map();
    let (file_name, use_file) = (Some("Sign.Skin.Gbx".into()), Some(Flag::On));
    let node =
        ExternalNode { file_name, node_index: 9, use_file, folder_index: Some(0), ..Default::default() };
    map.reference_table =
        ReferenceTable { ancestor_level: Some(1), folders: Some(vec![]), nodes: vec![node] };
    blocks(&mut map)[2].skin = Some(NodeRef { index: Some(9), node: Some(Ref::Seen) });
    assert_eq!(read(&write(&map).unwrap()).unwrap(), map);
}

#[test]
fn an_unknown_unskippable_chunk_leaves_the_body_as_bytes_and_is_named() {
    let mut bytes = write(&uncompressed()).unwrap();
    let end = bytes.len() - 4;
    bytes.splice(end..end, *b"\x99\x30\x04\x03data");
    let map = read(&bytes).unwrap();
    assert!(map.body.chunks.is_none());
    assert_eq!(write(&map).unwrap(), bytes);
    let (_, misses) = interpreter().read_with_misses(&bytes[..].into()).unwrap();
    let reasons: Vec<_> = misses.0.values().map(|miss| &miss.reason).collect();
    assert!(
        reasons.iter().any(|reason| reason.contains("chunks[7].content") && reason.contains("0x03043099")),
        "{reasons:?}"
    );
}

#[test]
fn a_skippable_chunk_that_is_not_as_described_stays_as_bytes() {
    let mut map = uncompressed();
    let short = MapChunkContentSkipped { id: 0x03043051, data: b"\0\0".into(), ..Default::default() };
    chunks(&mut map).push(MapChunk { content: MapChunkContent::Skipped(short) });
    let bytes = write(&map).unwrap();
    let mut again = read(&bytes).unwrap();
    assert_eq!(again, map);
    // That chunk names the title, so its bytes may hold a lookback key.
    blocks(&mut again)[0].name = name("Road");
    assert_eq!(write(&again).unwrap_err().kind(), ErrorKind::Reference);
}

#[test]
fn an_edit_that_renumbers_names_under_unparsed_bytes_is_refused() {
    let mut map = small_map();
    let chunk =
        MapChunkContentUnlimiter { id: 0x3F001001, data: b"\x04\0\0\x40".into(), ..Default::default() };
    chunks(&mut map).push(MapChunk { content: MapChunkContent::Unlimiter(chunk) });
    let bytes = write(&map).unwrap();

    let mut map = read(&bytes).unwrap();
    edit::replace_blocks(&mut map, "Start", "Launch");
    assert_eq!(read(&write(&map).unwrap()).unwrap(), map);
    blocks(&mut map)[0].name = name("Road");
    assert_eq!(write(&map).unwrap_err().kind(), ErrorKind::Reference);
}

#[test]
fn a_damaged_map_is_refused_or_comes_back() {
    let (bytes, mut rng) = (write(&uncompressed()).unwrap(), fastrand::Rng::with_seed(6));
    for _ in 0..300 {
        let mut damaged = bytes.clone();
        damaged[rng.usize(..bytes.len())] ^= 1 << rng.u8(..8);
        if let Ok(map) = read(&damaged) {
            assert_eq!(write(&map).unwrap(), damaged);
        }
    }
}

#[test]
fn the_description_is_saved_as_a_newer_and_an_older_version() {
    let original = write(&small_map()).unwrap();
    let mut map = read(&original).unwrap();
    let mut names = |version| {
        let changes = version::set_version(&mut map, version).unwrap();
        let (bytes, name) = (write(&map).unwrap(), |path: &str| path.rsplit('.').next().unwrap().to_owned());
        assert_eq!(read(&bytes).unwrap(), map);
        (changes.iter().map(|change| name(change.path())).collect::<Vec<_>>(), bytes)
    };
    assert_eq!(names(6).0, ["multilap", "mode"]);
    assert_eq!(names(4), (vec!["multilap".to_owned(), "mode".to_owned()], original.clone()));
    // Version 2 has a copy of the map's name, which starts empty.
    assert_eq!(version::set_version(&mut map, 2).unwrap().len(), 4);
    assert!(write(&map).unwrap_err().to_string().contains("must be the same"));
}
