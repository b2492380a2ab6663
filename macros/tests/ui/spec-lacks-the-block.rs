use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(spec = "held.sniff", block = "Aabbb")]
struct Header {
    min: [i64; 3],
}

fn main() {}
