//! The text that a derived type prints has the IR that its attributes have.

use std::path::Path;

use sniff_spec::ast::Module;
use sniff_spec::ir::Spec;
use sniff_spec::load::parse_text;

use super::{Body, Item, Lowering, Places, Tags};
use crate::derive::attrs::{Attrs, On};

fn from_attributes(item: &str) -> Spec {
    let (input, places): (syn::DeriveInput, _) = (syn::parse_str(item).unwrap(), Places::default());
    let item = Item::new(&input, Attrs::parse(&input.attrs, On::Other, &places).unwrap(), &places).unwrap();
    let tags = matches!(item.body, Body::Enum(_)).then(|| Tags::new(&item, &places).unwrap());
    let file = Lowering::new(&item, &places).unwrap().file(tags.as_ref()).unwrap();
    sniff_spec::check(&Module { files: vec![file] }).0.unwrap()
}

/// The IR line by line, but for its places in the source.
fn meaning(spec: &Spec) -> Vec<String> {
    let shown = format!("{:#?}", (&spec.records, &spec.shapes, &spec.unions));
    let mut lines = shown.lines().map(str::trim);
    let mut kept = Vec::new();
    while let Some(line) = lines.next() {
        if line.ends_with("Span {") {
            lines.find(|line| line.starts_with('}'));
        } else {
            kept.push(line.to_owned());
        }
    }
    kept
}

macro_rules! same_ir {
    ($($test:ident { $($item:tt)* })*) => {$(
        #[test]
        fn $test() {
            #[derive(sniff_runtime::SniffBlock)]
            $($item)*

            let text = sniff_runtime::spec_of::<Sample>();
            let printed = parse_text(Path::new("printed.sniff"), &text, &[]).check().spec.expect(&text);
            let (printed, derived) = (meaning(&printed), meaning(&from_attributes(stringify!($($item)*))));
            let first = printed.iter().zip(&derived).position(|(a, b)| a != b).unwrap_or(0).saturating_sub(5);
            assert!(printed == derived, "{text}{:?}\n{:?}", &printed[first..][..10], &derived[first..][..10]);
        }
    )*};
}

same_ir! {
    conditions_and_context {
        #[sniff(endian = "big", magic = b"MAP", context(wide: bool))]
        struct Sample {
            version: u8,
            #[sniff(if = version >= 5 && !wide, as = bool32)]
            multilap: Option<bool>,
            #[sniff(endian = "little", assert = scale != 0)]
            scale: i32,
            position: [f32; 3],
        }
    }

    lengths {
        struct Sample {
            count: u16,
            #[sniff(count = count * 2)]
            items: Vec<u32>,
            #[sniff(count = u8, encoding = "utf16")]
            title: String,
            #[sniff(count = 8, pad = 0)]
            name: String,
            #[sniff(until = 0)]
            ends: Vec<u16>,
            #[sniff(repeat_until = item == 9)]
            marks: Vec<i8>,
            #[sniff(count = ..)]
            rest: Vec<u8>,
        }
    }

    bit_fields {
        struct Sample {
            #[sniff(bits = 15, bits_of = u16, lsb)]
            time: u16,
            #[sniff(bits = 1)]
            valid: bool,
            #[sniff(as = uleb128)]
            id: u64,
        }
    }

    regions_and_checksums {
        #[sniff(lossy, after(crc: u32 = crc32(head..=body)))]
        struct Sample {
            head: u8,
            #[sniff(align = 4, before(offset: u32, size: u16), at = offset, count = size)]
            data: Vec<u8>,
            #[sniff(within = u32, count = ..)]
            body: Vec<i16>,
        }
    }

    variants {
        #[sniff(tag = u8)]
        enum Sample {
            Idle,
            #[sniff(tag = 2 | 4..=9)]
            Move { tag: u8, x: i8, y: i8 },
            #[sniff(else)]
            Unknown(u8, #[sniff(count = u8)] Vec<u8>),
        }
    }
}
