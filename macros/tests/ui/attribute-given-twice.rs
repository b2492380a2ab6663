use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(count = u8, count = u16)]
    items: Vec<u16>,
}

fn main() {}
