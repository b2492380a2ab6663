use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(count = u8, encoding = "ascii")]
    name: String,
}

fn main() {}
