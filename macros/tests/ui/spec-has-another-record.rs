use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Extents {
    min: [i64; 3],
    max: [i64; 3],
}

#[derive(SniffBlock)]
#[sniff(spec = "held.sniff")]
struct Node {
    extents: Extents,
}

fn main() {}
