use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(context(version: u8))]
struct Entry {
    cost: u8,
}

#[derive(SniffBlock)]
struct Header {
    entry: Entry,
}

fn main() {}
