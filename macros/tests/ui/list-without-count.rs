use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    items: Vec<u16>,
}

fn main() {}
