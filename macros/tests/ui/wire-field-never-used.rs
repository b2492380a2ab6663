use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(before(size: u32))]
    version: u8,
}

fn main() {}
