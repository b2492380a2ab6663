use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct NoSizes(#[sniff(through = lzo, count = ..)] Vec<u8>);

#[derive(SniffBlock)]
struct Function(u8, #[sniff(if = is_modern(self.0))] Option<u8>);

#[derive(SniffBlock)]
struct OddWidth(#[sniff(before(size: u4), count = size)] Vec<u8>);

#[derive(SniffBlock)]
struct Terminated(#[sniff(until = 0)] Vec<[u8; 2]>);

#[derive(SniffBlock)]
#[sniff(lossy)]
struct NoNext(#[sniff(at = u8, until_next, count = ..)] Vec<u8>);

fn main() {}
