use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(spec = "held.sniff")]
enum Event {
    Idle,
}

fn main() {}
