use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(tag = u8)]
enum Event {
    Idle,
    #[sniff(else)]
    Other,
}

fn main() {}
