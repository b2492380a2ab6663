use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(magic = 0xCAFE)]
struct Header {
    version: u8,
}

fn main() {}
