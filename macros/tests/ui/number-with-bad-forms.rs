use sniff_runtime::Number;

#[derive(Number)]
#[sniff(form(value: u8))]
struct HoldsAValue(u64);

#[derive(Number)]
#[sniff(form(value: u16))]
struct NoOrder;

#[derive(Number)]
#[sniff(endian = "big", form(value: u8))]
struct NeedlessOrder;

#[derive(Number)]
#[sniff(form(value: i8))]
struct Negative;

#[derive(Number)]
#[sniff(form(value: f32))]
struct Float;

#[derive(Number)]
#[sniff(form(value))]
struct NoType;

#[derive(Number)]
#[sniff(form(size: u8))]
struct NoValue;

#[derive(Number)]
#[sniff(form(_: u1 = 0, value: u6))]
struct OddBits;

#[derive(Number)]
#[sniff(form(high: u8, low: u8, value = high * low))]
struct Product;

fn main() {}
