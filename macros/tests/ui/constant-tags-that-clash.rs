use sniff_runtime::SniffBlock;

const PING: u16 = 1;
const LARGE: u16 = 256;

#[derive(SniffBlock)]
#[sniff(tag = u8)]
enum Packet {
    #[sniff(tag = 1)]
    Idle,
    #[sniff(tag = PING)]
    Ping,
}

#[derive(SniffBlock)]
#[sniff(tag = u16)]
enum Span {
    #[sniff(tag = PING..=LARGE)]
    Some(u16),
}

fn main() {}
