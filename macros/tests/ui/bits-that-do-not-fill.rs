use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(bits = 4, bits_of = u16)]
    major: u8,
    #[sniff(bits = 4)]
    minor: u8,
}

fn main() {}
