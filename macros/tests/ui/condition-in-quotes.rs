use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    version: u8,
    #[sniff(if = "version > 1")]
    cost: Option<u8>,
}

fn main() {}
