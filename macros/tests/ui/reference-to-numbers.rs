use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header<'a> {
    #[sniff(count = u8)]
    items: &'a [u16],
}

fn main() {}
