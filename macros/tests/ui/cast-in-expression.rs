use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    count: u8,
    #[sniff(count = count as usize)]
    items: Vec<u16>,
}

fn main() {}
