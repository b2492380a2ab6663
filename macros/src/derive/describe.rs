//! A type's record as spec text, for the runtime's `spec_of`.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ast::{Declaration, File, Name};
use syn::Result;

use super::item::Item;
use super::lower::{Lowering, Under};
use super::own::number_of;
use super::tags::Tags;

/// The holes in the text, which the runtime fills: each is a letter and its argument between two `\u{1}`.
pub mod hole {
    use super::Under;

    pub const OWN_NAME: &str = "\u{1}s\u{1}";

    /// What the hole for a user's type starts with.
    pub const TYPE: &str = "\u{1}t";

    /// The name of a user's type.
    pub fn ty(index: usize) -> String {
        format!("{TYPE}{index}\u{1}")
    }

    /// The value of a constant.
    pub fn number(index: usize) -> String {
        format!("\u{1}n{index}\u{1}")
    }

    /// `be` or `le`, unless the spec has that order there anyway.
    pub fn order(order: Under) -> &'static str {
        match order {
            Under::Little => "\u{1}l\u{1}",
            Under::Big => "\u{1}b\u{1}",
            Under::Inherited => "\u{1}i\u{1}",
            Under::Chosen => "",
        }
    }

    /// `.tag`, unless the user's type is a number.
    pub fn tag(index: usize) -> String {
        format!("\u{1}g{index}\u{1}")
    }

    /// Nothing, but says that this field of a user's type is used as an amount.
    pub fn used(index: usize, field: &str) -> String {
        format!("\u{1}u{index}.{field}\u{1}")
    }

    /// `keep`, if another record uses this field as an amount.
    pub fn keep(field: &str) -> String {
        format!("\u{1}k{field}\u{1}")
    }
}

/// The body of `describe`.
pub fn template(item: &Item, mut lowering: Lowering, tags: Option<&Tags>) -> Result<TokenStream> {
    let record = lowering.record(tags)?;
    let name = Name { text: hole::OWN_NAME.into(), ..record.name };
    let text = print(Declaration { name, doc: item.attrs.doc.clone(), kind: record.kind });
    let types = &lowering.describers;
    let numbers = lowering.outside.iter().filter_map(|outside| outside.constant.as_ref()).map(number_of);
    let lines = lowering.helpers.iter().map(|(helper, _)| print(helper.clone()).trim_end().to_owned());
    let (order, chooses, orders) =
        (lowering.orders.of_type, lowering.orders.has_chosen, &lowering.orders.of_parts);
    Ok(quote!(text.record::<Self>(&$derive::Template {
        text: #text, order: #order, chooses: #chooses, orders: &[#(#orders),*],
        types: &[#(#types),*], numbers: &[#(#numbers),*], lines: &[#(#lines),*],
    })))
}

pub fn print(declaration: Declaration) -> String {
    File { declarations: vec![declaration], ..File::default() }.to_string()
}
