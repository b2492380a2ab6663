use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    size: usize,
}

fn main() {}
