use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Packed(#[sniff(bits = 8, as = uleb128)] u64);

#[derive(SniffBlock)]
#[sniff(tag = u32)]
enum Kind {
    #[sniff(else)]
    Other(#[sniff(as = u24)] u32),
}

fn main() {}
