use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Signed(#[sniff(through = blocks(i8), count = ..)] Vec<u8>);

#[derive(SniffBlock)]
struct NoPair(#[sniff(through = stuffed(b"\xFF"), count = ..)] Vec<u8>);

#[derive(SniffBlock)]
struct Joined(#[sniff(through = joined, count = ..)] Vec<u8>);

fn main() {}
