use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header<'a> {
    #[sniff(through = zlib, count = ..)]
    data: &'a [u8],
}

fn main() {}
