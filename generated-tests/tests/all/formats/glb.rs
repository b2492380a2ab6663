use generated_tests::glb::Glb;
use sniff_runtime::SniffBlock;

use super::format_of;

const BUFFER: [u8; 8] = [1, 2, 3, 4, 5, 6, 7, 8];

fn document(name: &str) -> String {
    format!(r#"{{"asset":{{"version":"2.0"}},"buffers":[{{"byteLength":8}}],"nodes":[{{"name":"{name}"}}]}}"#)
}

fn model() -> Vec<u8> {
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: document("cube").into_bytes().into(), bin: Some(BUFFER[..].into()) }
        .to_vec()
        .unwrap()
}

/// The name of the node that the `gltf` crate finds, with the buffer intact and aligned.
fn node_name(bytes: &[u8]) -> String {
    let model = gltf::Gltf::from_slice(bytes).unwrap();
    assert_eq!((model.blob.as_deref(), bytes.len() % 4), (Some(&BUFFER[..]), 0));
    assert_eq!(gltf::Glb::from_slice(bytes).unwrap().header.length as usize, bytes.len());
    model.nodes().next().unwrap().name().unwrap().into()
}

/// Names that shrink the document, and that grow it to each remainder by 4.
const NAMES: [&str; 5] = ["", "a large cube", "a large cube.", "a large cube..", "a large cubé.."];

#[test]
fn the_document_is_resized_in_rust() {
    let bytes = model();
    for name in NAMES {
        let mut model = Glb::from_bytes(&bytes).unwrap();
        model.json = document(name).into();
        assert_eq!(node_name(&model.to_bytes().unwrap()), name);
    }
}

#[test]
fn the_document_is_resized_in_json() {
    let format = format_of!(glb::Glb);
    for name in NAMES {
        let edited = format.edited(&model(), |json| json["json"] = document(name).into());
        edited.iter().for_each(|bytes| assert_eq!(node_name(bytes), name));
    }
}

#[test]
fn a_buffer_that_breaks_alignment_is_refused() {
    let mut model = Glb::from_reader(&model()[..]).unwrap();
    model.chunks[0].data.to_mut().push(9);
    assert_eq!(model.to_bytes().unwrap_err().path(), "chunks[0].unpadded");
}

#[test]
fn an_unpadded_document_is_padded_once_it_grows() {
    let unpadded = b"glTF\x02\0\0\0\x16\0\0\0\x02\0\0\0JSON{}";
    let edited = format_of!(glb::Glb).edited(unpadded, |json| json["json"] = "{ }".into());
    edited.iter().for_each(|bytes| assert_eq!(bytes[12..], *b"\x04\0\0\0JSON{ } "));
}

#[test]
fn chunks_out_of_order_are_refused() {
    let bytes = model();
    for (kinds, is_valid) in [
        (["BIN", "EXT"], true),
        (["EXT", "EXT"], true),
        (["EXT", "BIN"], false),
        (["BIN", "BIN"], false),
        (["BIN", "JSON"], false),
    ] {
        let mut model = Glb::from_bytes(&bytes).unwrap();
        model.chunks.push(model.chunks[0].clone());
        model.chunks.iter_mut().zip(kinds).for_each(|(chunk, kind)| chunk.kind = kind.into());
        assert_eq!(model.to_bytes().is_ok(), is_valid, "{kinds:?}");
    }
}

#[test]
fn a_model_ends_at_its_length() {
    let bytes = [&model()[..], b"more"].concat();
    assert_eq!(Glb::from_prefix(&bytes).unwrap().1, b"more");
}

#[test]
fn every_prefix_is_incomplete() {
    format_of!(glb::Glb).assert_prefixes_are_incomplete(&model());
}
