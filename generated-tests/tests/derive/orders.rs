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
