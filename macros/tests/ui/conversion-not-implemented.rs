use sniff_runtime::SniffBlock;

#[derive(Clone)]
struct Date(u32);

#[derive(SniffBlock)]
struct Header {
    #[sniff(as = u32)]
    date: Date,
}

fn main() {}
