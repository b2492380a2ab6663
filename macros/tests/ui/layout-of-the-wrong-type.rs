use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(layout)]
    layout: Vec<u8>,
}

fn main() {}
