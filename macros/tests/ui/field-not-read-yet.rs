use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(count = count)]
    items: Vec<u16>,
    count: u8,
}

fn main() {}
