use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct NoMark {
    #[sniff(from = media, as = u32)]
    offset: i64,
}

#[derive(SniffBlock)]
struct NoInteger {
    #[sniff(from = media, mark = media)]
    offset: f32,
}

#[derive(SniffBlock)]
struct InAnExpression {
    #[sniff(from = media, as = u32)]
    offset: i64,
    #[sniff(mark = media, count = offset)]
    samples: Vec<u8>,
}

fn main() {}
