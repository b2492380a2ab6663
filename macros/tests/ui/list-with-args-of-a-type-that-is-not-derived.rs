use sniff_runtime::SniffBlock;

struct Date(u32);

#[derive(SniffBlock)]
struct Header {
    version: u8,
    #[sniff(count = u8, args(version))]
    dates: Vec<Date>,
}

fn main() {}
