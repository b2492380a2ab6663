use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
union Number {
    int: u32,
    float: f32,
}

fn main() {}
