use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(tag = u8)]
enum Event {
    #[sniff(tag = 1)]
    Idle,
    #[sniff(tag = 1)]
    Key(u8),
}

fn main() {}
