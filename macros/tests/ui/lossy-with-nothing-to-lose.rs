use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(lossy)]
struct Point {
    x: u8,
}

fn main() {}
