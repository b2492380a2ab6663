//! Expansions in unfriendly places.

use crate::same;

#[no_implicit_prelude]
#[deny(warnings, missing_docs, unused_qualifications, unused_results, clippy::pedantic, clippy::nursery)]
#[allow(dead_code, clippy::redundant_pub_crate)]
mod bare {
    use ::sniff_runtime as renamed;

    struct Ok;
    struct Some;
    struct None;
    struct Result;
    struct Reader;
    struct Default;

    #[derive(renamed::SniffBlock, ::core::fmt::Debug, ::core::cmp::PartialEq, ::core::cmp::Eq)]
    #[sniff(crate = renamed)]
    pub struct Keywords {
        pub r#type: u8,
        #[sniff(if = r#type > 0)]
        pub r#if: ::core::option::Option<u8>,
        #[sniff(count = u8, each(count = u8))]
        pub r#loop: ::std::vec::Vec<::std::string::String>,
        pub reader: u8,
        #[sniff(count = reader)]
        pub writer: ::std::vec::Vec<Choice>,
        pub context: u8,
        #[sniff(skip)]
        pub element: u8,
    }

    #[derive(renamed::SniffBlock, ::core::fmt::Debug, ::core::cmp::PartialEq, ::core::cmp::Eq)]
    #[sniff(crate = ::sniff_runtime, tag = u8)]
    pub enum Choice {
        Else,
        Context { r#match: u8, value: u8, tag: u8 },
    }
}

#[test]
fn keywords_and_no_prelude() {
    let (r#loop, writer) =
        (vec!["a".into()], vec![bare::Choice::Else, bare::Choice::Context { r#match: 3, value: 4, tag: 5 }]);
    let value =
        bare::Keywords { r#type: 1, r#if: Some(2), r#loop, reader: 2, writer, context: 6, element: 0 };
    same(value, b"\x01\x02\x01\x01a\x02\0\x01\x03\x04\x05\x06");
}

macro_rules! sized {
    ($name:ident, $ty:ty, $head:ident, $count:expr) => {
        #[derive(sniff_runtime::SniffBlock, Debug, PartialEq)]
        struct $name {
            $head: Inner,
            #[sniff(count = 2 * $count)]
            items: Vec<$ty>,
        }
    };
}

#[derive(sniff_runtime::SniffBlock, Debug, PartialEq)]
struct Inner {
    size: u8,
}

#[test]
fn inside_a_macro() {
    sized!(Pairs, u8, head, head.size + 1);
    same(Pairs { head: Inner { size: 0 }, items: vec![1, 2] }, &[0, 1, 2]);
}
