use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(count = u8)]
    version: u32,
}

fn main() {}
