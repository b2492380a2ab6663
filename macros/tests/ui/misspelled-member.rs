use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    count: u8,
}

#[derive(SniffBlock)]
struct File {
    header: Header,
    #[sniff(count = header.cuont)]
    items: Vec<u16>,
}

fn main() {}
