use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Lump {
    #[sniff(before(offset: u32), at = offset)]
    value: u32,
}

#[derive(SniffBlock)]
#[sniff(tag = u8)]
enum Entry {
    Plain(u8),
    Padded(#[sniff(unread = 3)] u8),
}

fn main() {}
