use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(tag = u8)]
enum Event {
    #[sniff(else)]
    Other(u8),
    #[sniff(tag = 1)]
    Idle,
}

fn main() {}
