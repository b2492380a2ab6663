use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    flags: u8,
    #[sniff(if = flags & !1 != 0)]
    extra: Option<u8>,
}

fn main() {}
