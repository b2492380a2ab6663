use sniff_runtime::{Layout, Number, SniffBlock};

#[derive(SniffBlock)]
struct Header(#[sniff(as = octal(8))] u32);

#[derive(Number)]
#[sniff(form(value: u8))]
struct Length;

#[derive(SniffBlock)]
struct Name(#[sniff(count = number(Length))] String);

#[derive(SniffBlock)]
#[sniff(tag = hex(2))]
enum Record {
    Data(u8, #[sniff(layout)] Layout),
}

fn main() {}
