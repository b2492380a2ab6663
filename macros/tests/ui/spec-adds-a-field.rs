use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(spec = "held.sniff", block = "Aabb")]
struct Extents {
    min: [i64; 3],
}

fn main() {}
