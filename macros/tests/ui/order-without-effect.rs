use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(endian = "little")]
struct Point {
    x: u16,
}

#[derive(SniffBlock)]
struct Marker {
    #[sniff(endian = "big")]
    place: Point,
}

#[derive(SniffBlock)]
struct Level {
    #[sniff(endian = "big")]
    level: u8,
}

fn main() {}
