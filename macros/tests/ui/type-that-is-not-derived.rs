use sniff_runtime::SniffBlock;

struct Date(u32);

#[derive(SniffBlock)]
struct Header {
    date: Date,
}

fn main() {}
