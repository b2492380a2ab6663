use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(context(sizes: &[u8]))]
struct Entry(#[sniff(count = sizes[0])] Vec<u8>);

#[derive(SniffBlock)]
struct File {
    #[sniff(args(&sizes))]
    entry: Entry,
    #[sniff(count = u8)]
    sizes: Vec<u8>,
}

fn main() {}
