use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(spec = "held.sniff")]
struct Named {
    version: u8,
    name: String,
}

fn main() {}
