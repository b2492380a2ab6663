use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Header {
    position: (f32, f32),
}

fn main() {}
