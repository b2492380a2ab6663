use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    cost: Option<u32>,
}

fn main() {}
