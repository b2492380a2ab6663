use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(count = u8, assert = name > 1)]
    name: String,
}

fn main() {}
