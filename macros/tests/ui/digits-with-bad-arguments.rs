use sniff_runtime::SniffBlock;

const WIDTH: usize = 8;

#[derive(SniffBlock)]
#[sniff(lossy)]
struct Constant(#[sniff(as = octal(WIDTH))] u32);

#[derive(SniffBlock)]
#[sniff(lossy)]
struct NoCase(#[sniff(as = octal(8, upper))] u32);

#[derive(SniffBlock)]
#[sniff(lossy)]
struct NoRoom(#[sniff(count = decimal(1, b" "))] Vec<u8>);

fn main() {}
