use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Step(#[sniff(bits = 3)] u8, #[sniff(bits = 1)] bool);

#[derive(SniffBlock)]
struct Walk(#[sniff(bits = 5)] Step);

fn main() {}
