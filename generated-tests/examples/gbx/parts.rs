//! Finding the parts of a GBX file.

use generated_tests::gbx::{
    Chunks, ChunksEntry, ClipChunk, ClipChunkContent, Gbx, GhostChunk, Id, IdValue, MediaBlockChunkContent,
    NodeRef, ReplayChunkContent, TrackChunkContent,
};
use sniff_runtime::{Chars, Ref};

/// The chunks of a node that is written out at this place.
pub fn chunks<T>(node: &NodeRef<T>) -> &[T] {
    node.node.as_ref().and_then(Ref::get).map_or(&[], |node| &node.chunks)
}

/// The chunks of a body, as far as it could be followed.
pub fn known<'g, T>(body: &'g Option<Chunks<'_, T>>) -> impl Iterator<Item = &'g T> {
    body.iter().flat_map(|body| &body.chunks).filter_map(|entry| match entry {
        ChunksEntry::Known(chunk) => Some(chunk),
        ChunksEntry::Unknown(_) => None,
    })
}

/// The chunks of a replay.
pub fn replay<'g, 'a>(gbx: &'g Gbx<'a>) -> impl Iterator<Item = &'g ReplayChunkContent<'a>> {
    known(&gbx.body.replay).map(|chunk| &chunk.content)
}

/// The chunks of each ghost: a ghost file's own, those that a replay lists, and then those in a clip.
pub fn ghosts<'g, 'a>(gbx: &'g Gbx<'a>) -> Vec<Vec<&'g GhostChunk<'a>>> {
    let (mut listed, mut clip) = (Vec::new(), Vec::from_iter(known(&gbx.body.clip)));
    for chunk in replay(gbx) {
        match chunk {
            ReplayChunkContent::Ghosts(chunk) => listed.extend(&chunk.ghosts),
            ReplayChunkContent::Clip(chunk) => clip.extend(chunks(&chunk.clip)),
            _ => {}
        }
    }
    let nodes = listed.into_iter().chain(clip.into_iter().flat_map(actors));
    let all =
        [known(&gbx.body.ghost).collect()].into_iter().chain(nodes.map(|node| chunks(node).iter().collect()));
    all.filter(|chunks: &Vec<_>| !chunks.is_empty()).collect()
}

fn actors<'g, 'a>(clip: &'g ClipChunk<'a>) -> Vec<&'g NodeRef<GhostChunk<'a>>> {
    let tracks: &[_] = match &clip.content {
        ClipChunkContent::Clip(clip) => &clip.tracks,
        ClipChunkContent::OldClip(clip) => &clip.tracks,
        _ => &[],
    };
    let mut found = Vec::new();
    for track in tracks.iter().flat_map(chunks) {
        match &track.content {
            TrackChunkContent::Ghost(track) => found.push(&track.ghost),
            TrackChunkContent::Track(track) => {
                found.extend(track.blocks.iter().flat_map(chunks).filter_map(|block| match &block.content {
                    MediaBlockChunkContent::Ghost(block) => Some(&block.ghost),
                    MediaBlockChunkContent::OldGhost(block) => Some(&block.ghost),
                    _ => None,
                }));
            }
            _ => {}
        }
    }
    found
}

/// The text or the number of a name.
pub fn name(id: &Id) -> String {
    match &id.value {
        IdValue::None => String::new(),
        IdValue::Name(name) => text(&name.text),
        IdValue::Number(number) => number.to_string(),
    }
}

/// Text without its byte-order mark.
pub fn text(chars: &Chars) -> String {
    String::from_utf8_lossy(chars.strip_prefix("\u{feff}".as_bytes()).unwrap_or(chars)).into_owned()
}

/// Where the value of the first XML attribute of this name lies.
pub fn attribute(xml: &[u8], name: &str) -> Option<std::ops::Range<usize>> {
    let mark = format!(" {name}=\"");
    let start = xml.windows(mark.len()).position(|bytes| bytes == mark.as_bytes())? + mark.len();
    Some(start..start + xml[start..].iter().position(|&byte| byte == b'"')?)
}
