use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Point {
    x: u16,
}

#[derive(SniffBlock)]
struct Path {
    #[sniff(count = u8)]
    points: Vec<Point>,
}

#[derive(SniffBlock)]
#[sniff(endian = "big")]
struct Drawing {
    path: Path,
}

#[derive(SniffBlock)]
struct Marker {
    #[sniff(endian = "big")]
    place: Point,
}

fn main() {}
