use sniff_runtime::SniffBlock;

#[derive(SniffBlock)]
struct Length(u8);

#[derive(SniffBlock)]
#[sniff(lossy)]
struct NotDerived(#[sniff(count = number(Length))] String);

#[derive(SniffBlock)]
#[sniff(lossy)]
struct NoType(#[sniff(count = number(3))] String);

#[derive(SniffBlock)]
#[sniff(form(value: u8))]
struct WrongDerive;

fn main() {}
