use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(bits = 9)]
    major: u8,
}

fn main() {}
