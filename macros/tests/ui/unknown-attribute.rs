use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    #[sniff(cuont = u32)]
    items: Vec<u16>,
}

#[derive(SniffBlock)]
struct File {
    header: Header,
}

fn main() {}
