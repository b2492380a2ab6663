use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct InAnInteger {
    #[sniff(bits = 3, bits_of = u8)]
    width: u8,
    #[sniff(bits = width)]
    value: u8,
}

#[derive(SniffBlock)]
struct NoInteger {
    width: u8,
    #[sniff(bits = width)]
    flag: bool,
}

fn main() {}
