use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Ignored {
    #[sniff(count = u8, each(bits = 1))]
    seen: Vec<bool>,
    #[sniff(encoding = "utf16")]
    number: u16,
    #[sniff(repeat_until = item == 0)]
    pair: [u16; 2],
}

#[derive(SniffBlock)]
struct Empty(#[sniff(args())] u8);

fn main() {}
