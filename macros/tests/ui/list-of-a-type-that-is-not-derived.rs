use sniff_runtime::SniffBlock;

struct Date(u32);

#[derive(SniffBlock)]
struct Header {
    #[sniff(count = u8)]
    dates: Vec<Date>,
}

fn main() {}
