//! Byte order: stated, given to a field, inherited and chosen by the file.

use sniff_runtime::SniffBlock;

use crate::same;

#[test]
fn the_order_of_a_field_or_a_variant_holds_for_all_of_it() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(tag = u16)]
    enum Message {
        #[sniff(tag = 1, endian = "big")]
        Big(u16, #[sniff(endian = "little")] u16),
        #[sniff(tag = 2)]
        Sized(#[sniff(within = u16, endian = "big", count = .., each(endian = "little"))] Vec<u16>),
    }
    same(Message::Big(2, 3), &[1, 0, 0, 2, 3, 0]);
    same(Message::Sized(vec![3]), &[2, 0, 0, 2, 3, 0]);
}

#[test]
fn a_type_that_needs_no_order_or_has_its_own_goes_anywhere() {
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Bytes(u8, #[sniff(count = u8)] Vec<Flag>, #[sniff(endian = "little")] u16);
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Flag(bool);
    #[derive(SniffBlock, Debug, PartialEq)]
    struct Unstated(u16);
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(endian = "big")]
    struct Mixed(Bytes, #[sniff(endian = "little")] Unstated);
    same(Mixed(Bytes(1, vec![Flag(true)], 2), Unstated(3)), &[1, 1, 1, 2, 0, 3, 0]);
}

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(endian = "inherit")]
struct Point(u16, #[sniff(endian = "little")] u16);

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(endian = "inherit", context(count: u8))]
struct Path(#[sniff(count = count)] Vec<Point>, Fixed, u16);

#[derive(SniffBlock, Debug, PartialEq)]
#[sniff(endian = "little")]
struct Fixed(Point);

#[test]
fn a_type_inherits_the_order_where_it_is_used() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(endian = "big")]
    struct Drawing(#[sniff(args(1), count = 2)] Vec<Path>, #[sniff(endian = "little")] Point);
    let path = || Path(vec![Point(1, 2)], Fixed(Point(3, 4)), 5);
    let one = [0, 1, 2, 0, 3, 0, 4, 0, 0, 5];
    same(Drawing(vec![path(), path()], Point(6, 7)), &[&one[..], &one, &[6, 0, 7, 0]].concat());
    same(Point(1, 2), &[1, 0, 2, 0]);
}

#[test]
fn the_file_chooses_the_order_from_a_field_on() {
    #[derive(SniffBlock, Debug, PartialEq)]
    #[sniff(endian = "little")]
    struct File<T> {
        order: u16,
        #[sniff(endian = if order == 1 { big } else { little }, count = u16)]
        numbers: Vec<T>,
        #[sniff(args(1))]
        path: Path,
    }
    let file =
        |order| File { order, numbers: vec![9_u16], path: Path(vec![Point(1, 2)], Fixed(Point(3, 4)), 5) };
    same(file(1), &[1, 0, 0, 1, 0, 9, 0, 1, 2, 0, 3, 0, 4, 0, 0, 5]);
    same(file(0), &[0, 0, 1, 0, 9, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0]);
}
