use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(big)]
struct Header {
    version: u8,
}

fn main() {}
