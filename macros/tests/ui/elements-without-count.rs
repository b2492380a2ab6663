use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(count = u8)]
    names: Vec<String>,
}

fn main() {}
