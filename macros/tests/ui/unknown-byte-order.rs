use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(endian = "middle")]
struct Header {
    version: u32,
}

fn main() {}
