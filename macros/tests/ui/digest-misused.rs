use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
#[sniff(after(digest: [u8; 16] = sha1(..digest)))]
struct TooShort(u8);

#[derive(SniffBlock)]
#[sniff(after(sum: u8 = sum8(last..first)))]
struct Backwards {
    first: u8,
    last: u8,
}

fn main() {}
