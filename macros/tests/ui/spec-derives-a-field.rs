use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(spec = "held.sniff")]
struct Listed {
    count: u8,
    ids: Vec<u16>,
}

fn main() {}
