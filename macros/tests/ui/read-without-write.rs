use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(read = read_date)]
    date: u32,
}

fn main() {}
