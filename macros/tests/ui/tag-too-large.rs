use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(tag = u8)]
enum Event {
    #[sniff(tag = 256)]
    Idle,
}

fn main() {}
