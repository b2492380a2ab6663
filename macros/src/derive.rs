//! `#[derive(SniffBlock)]`: lowers a struct or an enum to a checked record, and has the Rust back end spell it.

mod attrs;
mod describe;
#[cfg(all(test, feature = "text"))]
mod every_key;
mod expand;
mod expr;
pub mod forms;
#[cfg(feature = "text")]
mod held;
mod item;
mod keys;
mod lossy;
mod lower;
mod number;
mod own;
pub mod owned;
mod places;
mod references;
mod tags;
mod types;

use proc_macro2::TokenStream;
use syn::{DeriveInput, Result};

use expand::Expansion;
use item::Item;
use places::Places;

pub fn sniff_block(input: TokenStream) -> Result<TokenStream> {
    let input = expand::with_one_lifetime(input)?;
    let places = Places::default();
    let mut expansion = Expansion::new(&input);
    Ok(match implement(&input, &places, &mut expansion) {
        Ok(tokens) => tokens,
        Err(error) => expansion.stand_in(&error),
    })
}

fn implement(input: &DeriveInput, places: &Places, expansion: &mut Expansion) -> Result<TokenStream> {
    let attrs = attrs::Attrs::parse(&input.attrs, attrs::On::Other, places)?;
    expansion.take_settings(&attrs, places);
    let item = Item::new(input, attrs, places)?;
    match item.attrs.text("spec") {
        None => own::implement(&item, places, expansion),
        #[cfg(feature = "text")]
        Some(path) => held::implement(&item, path, places, expansion),
        #[cfg(not(feature = "text"))]
        Some(path) => Err(places::mistake(
            path,
            "this build cannot read specs",
            "turn on sniff-runtime's feature `macros`",
        )),
    }
}
