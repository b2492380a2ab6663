use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(spec = "held.sniff")]
enum Mode {
    Race,
    Platform,
}

fn main() {}
