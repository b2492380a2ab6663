use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(through = zlip)]
    version: u8,
}

fn main() {}
