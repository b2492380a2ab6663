use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Map {
    #[sniff(initial = 100)]
    cost: u32,
}

fn main() {}
