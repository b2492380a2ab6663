use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(lossy)]
struct Entry {
    #[sniff(at = 16, nullable)]
    fixed: Option<u8>,
    #[sniff(at = u8, nullable)]
    value: u8,
}

fn main() {}
