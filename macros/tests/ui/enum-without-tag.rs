use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
enum Event {
    Idle,
    Key(u8),
}

fn main() {}
