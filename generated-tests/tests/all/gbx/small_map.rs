//! A small map in the manner of TM2020, built through the generated types.

use generated_tests::gbx::*;
use sniff_runtime::Ref;

pub fn small_map() -> Gbx<'static> {
    let unknown = MapChunkContent::Skipped(MapChunkContentSkipped {
        id: 0x03043052,
        data: vec![0; 8].into(),
        ..Default::default()
    });
    let password = MapChunkContent::Password(MapChunkContentPassword { hash: [7; 16], crc: None });
    let colors = MapChunkContent::Colors(Colors { colors: vec![0, 1, 2, 3, 4].into(), ..Default::default() });
    let chunks = [blocks(), items(), clips(), lightmap(), unknown, password, colors]
        .map(|content| MapChunk { content });
    Gbx {
        version: 6,
        compression: Compression::Lzo,
        status: Some(b'R'),
        class_id: ClassId::Map,
        header_chunks: Some(header().map(|content| GbxHeaderChunk { is_heavy: false, content }).into()),
        body: Body { chunks: Some(chunks.into()), ..Default::default() },
        ..Default::default()
    }
}

pub fn name(text: &str) -> Id<'_> {
    Id { value: IdValue::Name(Name { kind: 1, text: text.into(), ..Default::default() }) }
}

pub fn block(model: &str, x: u8) -> Block<'_> {
    Block { name: name(model), cell: Cell { x, y: 9, z: 1 }, ..Default::default() }
}

fn meta(id: &str) -> Meta<'_> {
    Meta { id: name(id), collection: Id { value: IdValue::Number(26) }, author: name("Nadeo") }
}

pub fn new_node<T>(index: i32, class_id: ClassId, chunk: T) -> NodeRef<T> {
    NodeRef { index: Some(index), node: Some(Ref::New(Node { class_id, chunks: vec![chunk] })) }
}

fn no_node<T>() -> NodeRef<T> {
    NodeRef { index: Some(-1), node: None }
}

fn header() -> [GbxHeaderChunkContent<'static>; 3] {
    let description = MapDescription {
        version: 4,
        bronze_time: Some(9000),
        silver_time: Some(8000),
        gold_time: Some(7000),
        author_time: Some(-1),
        cost: Some(120),
        ..Default::default()
    };
    let identity = MapIdentity { map: meta("uid"), name: "Dawn".into(), ..Default::default() };
    let text = concat!(
        r#"<header type="map"><ident uid="uid" name="Dawn" author=""/>"#,
        r#"<times bronze="9000" silver="8000" gold="7000" authortime="-1"/></header>"#
    );
    let xml = MapXml { text: text.into(), ..Default::default() };
    [
        GbxHeaderChunkContent::Description(GbxHeaderChunkContentDescription { id: 0x03043002, description }),
        GbxHeaderChunkContent::Identity(GbxHeaderChunkContentIdentity { id: 0x03043003, identity }),
        GbxHeaderChunkContent::Xml(GbxHeaderChunkContentXml { id: 0x03043005, xml }),
    ]
}

/// The two roads share a skin, and the finish has a decal.
fn blocks() -> MapChunkContent<'static> {
    let file = FileRef { version: 2, path: "Sign.zip".into(), url: Some("".into()), checksum: None };
    let skin = SkinChunkContent::Foreground(SkinChunkContentForeground { version: 0, file });
    let road =
        |x, skin| Block { flags: 1 << 15, author: Some(name("Nadeo")), skin: Some(skin), ..block("Road", x) };
    let decal = Decal { name: name("Unassigned1"), intensity: 1, variant: -1 };
    MapChunkContent::Blocks(MapChunkContentBlocks {
        id: 0x0304301F,
        map: meta("uid"),
        name: "Dawn".into(),
        decoration: meta("Day"),
        size: Int3 { x: 48, y: 40, z: 48 },
        needs_unlock: Flag::Off,
        version: Some(6),
        blocks: vec![
            block("Start", 1),
            road(2, new_node(1, ClassId::Skin, SkinChunk { content: skin })),
            road(3, NodeRef { index: Some(1), node: Some(Ref::Seen) }),
            Block { flags: 1 << 17, decal: Some(decal), ..block("Finish", 4) },
        ],
        ..Default::default()
    })
}

fn items() -> MapChunkContent<'static> {
    let tag = Some("Checkpoint".into());
    let waypoint = WaypointChunkContentWaypoint { id: 0x2E009000, version: 2, tag, ..Default::default() };
    let chunks = vec![WaypointChunk { content: WaypointChunkContent::Waypoint(waypoint) }];
    let waypoint = InlineNode { value: InlineNodeValue::Node(Node { class_id: ClassId::Waypoint, chunks }) };
    let item = Item { version: 3, model: meta("Gate"), waypoint, unknown: Some(0), ..Default::default() };
    let node =
        Node { class_id: ClassId::Item, chunks: vec![ItemChunk { content: ItemChunkContent::Item(item) }] };
    MapChunkContent::Items(MapChunkContentItems { items: vec![node], ..Default::default() })
}

/// An intro of one track with one block.
fn clips() -> MapChunkContent<'static> {
    let content = MediaBlockChunkContent::Shoot(Span { start: 0.0, end: 2.5 });
    let blocks = vec![new_node(4, ClassId::Shoot, MediaBlockChunk { content })];
    let track = TrackChunkContentTrack { id: 0x03078001, name: "Video".into(), blocks, unknown: Some(-1) };
    let tracks = vec![new_node(3, ClassId::Track, TrackChunk { content: TrackChunkContent::Track(track) })];
    let content = ClipChunkContent::Clip(ClipChunkContentClip { tracks, ..Default::default() });
    MapChunkContent::Clips(MapChunkContentClips {
        intro: new_node(2, ClassId::Clip, ClipChunk { content }),
        podium: no_node(),
        in_game: no_node(),
        end_race: no_node(),
        ..Default::default()
    })
}

fn lightmap() -> MapChunkContent<'static> {
    let empty = Some(b"".into());
    let frame = LightmapFrame { first: b"RIFF....WEBP".into(), second: empty.clone(), third: empty };
    let cache = Deflated { plain_size: 0, data: b"\x78\x9c\x03\0\0\0\0\x01".into() };
    MapChunkContent::Lightmap(MapChunkContentLightmap {
        id: 0x0304305B,
        version: Some(0),
        has_lightmap: Flag::On,
        unknown: Some([Flag::Off; 2]),
        lightmap: Some(Lightmap { version: 8, frames: Some(vec![frame]), cache: Some(cache) }),
        ..Default::default()
    })
}
