//! What a map says twice is derived, or an edit that misses a copy is refused.

use generated_tests::gbx::*;

use super::edit::gbx::{blocks as lists, copies};
use super::small_map::{block, new_node, small_map};
use super::{blocks, chunks, info, occurrences, read, uncompressed, write};

fn refusal(map: &Gbx) -> String {
    write(map).unwrap_err().to_string()
}

#[test]
fn a_name_that_is_changed_in_one_place_is_refused() {
    let mut map = small_map();
    let MapChunkContent::Blocks(chunk) = &mut chunks(&mut map)[0].content else { panic!() };
    chunk.name = "Dusk".into();
    let message = refusal(&map);
    assert!(["name_differs", "MapIdentity", "MapXml"].iter().all(|word| message.contains(word)), "{message}");
}

#[test]
fn copies_that_already_differ_come_back() {
    let mut bytes = write(&uncompressed()).unwrap();
    let at = bytes.windows(4).rposition(|text| text == b"Dawn").unwrap();
    bytes[at] = b'F';
    let mut map = read(&bytes).unwrap();
    assert_eq!(write(&map).unwrap(), bytes);
    copies::rename(&mut map, "Noon");
    assert_eq!(occurrences(&write(&map).unwrap(), "Noon"), 3);
}

#[test]
fn medals_change_everywhere_or_nowhere() {
    let mut map = small_map();
    let GbxHeaderChunkContent::Description(chunk) = &mut map.header_chunks.as_mut().unwrap()[0].content
    else {
        panic!()
    };
    chunk.description.gold_time = Some(6500);
    assert!(refusal(&map).contains("`gold_time` must be the same as"));
    copies::set_medals(&mut map, [9500, 8500, 6500, 6000]);
    let bytes = write(&map).unwrap();
    assert_eq!(occurrences(&bytes, r#"gold="6500" authortime="6000""#), 1);
    assert_eq!(info::info(&read(&bytes).unwrap())["bronze_time"], 9500);
}

#[test]
fn the_checksum_of_the_password_follows_the_uid() {
    let mut map = uncompressed();
    copies::set_uid(&mut map, "other");
    let bytes = write(&map).unwrap();
    let at = bytes.windows(16).position(|hash| hash == [7; 16]).unwrap() + 16;
    // By zlib, of `0x`, sixteen times `07`, `???` and `other`.
    assert_eq!(bytes[at..at + 4], 0x0C64E5CF_u32.to_le_bytes());
}

#[test]
fn a_new_node_gets_an_index_and_is_counted() {
    let (mut map, content) = (
        uncompressed(),
        WaypointChunkContentWaypoint { id: 0x2E009000, version: 1, spawn: Some(0), ..Default::default() },
    );
    let node =
        new_node(0, ClassId::Waypoint, WaypointChunk { content: WaypointChunkContent::Waypoint(content) });
    blocks(&mut map)[0] =
        Block { flags: 1 << 20, waypoint: Some(NodeRef { index: None, ..node }), ..block("Start", 1) };
    let bytes = write(&map).unwrap();
    let mut again = read(&bytes).unwrap();
    assert_eq!((again.node_count, again.unseen_nodes), (None, None));
    assert_eq!(blocks(&mut again)[0].waypoint.as_ref().unwrap().index, Some(5));
    let header_size = u32::from_le_bytes(bytes[13..17].try_into().unwrap()) as usize;
    assert_eq!(bytes[17 + header_size], 6);
}

#[test]
fn the_lists_beside_the_blocks_are_kept_in_step() {
    let colors = |map: &mut Gbx| match &chunks(map)[6].content {
        MapChunkContent::Colors(list) => list.colors.to_vec(),
        _ => panic!(),
    };
    let mut map = small_map();
    blocks(&mut map).pop();
    assert!(refusal(&map).contains("`len(colors)` must be the same as"));

    let mut map = small_map();
    lists::remove_block(&mut map, 3).unwrap();
    lists::add_block(&mut map, "Ramp", Cell { x: 5, y: 9, z: 1 }).unwrap();
    lists::copy_item(&mut map, 0, Vec3::default()).unwrap();
    assert_eq!(colors(&mut map), [0, 1, 2, 0, 4, 0]);
    lists::remove_item(&mut map, 0).unwrap();
    assert_eq!(colors(&mut read(&write(&map).unwrap()).unwrap()), [0, 1, 2, 0, 0]);
}
