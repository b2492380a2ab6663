//! Has the compiler refuse a byte order that would be ignored.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::parts::Part;
use super::{Kind, RustType, Target};

/// Where a derived type's byte order comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Ordering {
    /// It states one, or its spec does.
    Stated,
    /// It takes the one in force where it is used.
    Inherited,
    /// It states none.
    Unstated {
        /// Whether it has a number of its own that needs one.
        is_needed: bool,
    },
}

impl Ordering {
    /// The runtime's `Ordering`, and whether that makes a difference to the type's own bytes.
    pub(super) fn spelled(self) -> (TokenStream, bool) {
        match self {
            Self::Stated => (quote!($derive::Ordering::Stated), true),
            Self::Inherited => (quote!($derive::Ordering::Inherited), true),
            Self::Unstated { is_needed } => (quote!($derive::Ordering::Unstated), is_needed),
        }
    }
}

/// The variable that says whether a type which inherits its order is big-endian. No other has two underscores in a row.
pub fn inherited_order() -> TokenStream {
    quote!(inherited__order)
}

/// Assertions that the compiler evaluates.
#[derive(Default)]
pub(super) struct Checks {
    /// Items.
    pub(super) beside: TokenStream,
    /// Statements, for the types that mention a parameter.
    pub(super) within: TokenStream,
}

pub(super) fn checks(parts: &[Part<'_>], target: &Target) -> Checks {
    let mut checks = Checks::default();
    for part in parts.iter().filter(|_| target.block.is_empty()) {
        let ty = RustType { tokens: part.foreign.ty.clone(), kind: Kind::Other };
        let (name, path) = (ty.name().map(|name| name.to_string()).unwrap_or_default(), part.path());
        let is_generic = mentions(path.clone(), &|word| word == "Self" || target.parameters.contains(word));
        let path = if is_generic { path } else { for_any_input(path) };
        let mut check = |span: Span, test: TokenStream, message: String| match is_generic {
            true => checks.within.extend(quote_spanned!(span=> const { ::core::assert!(#test, #message) };)),
            false => {
                checks.beside.extend(quote_spanned!(span=> const _: () = ::core::assert!(#test, #message);))
            }
        };
        if part.foreign.may_be_big {
            let message = format!(
                "`{name}` states no byte order, so it would be little-endian where the order may be big\n\
                 help: mark it `#[sniff(endian = \"inherit\")]`, or state its own, as in `#[sniff(endian = \"little\")]`"
            );
            check(ty.span(), quote!(!#path::ALL_NEEDS.lacks_order()), message);
        }
        if let Some(key) = part.foreign.order_key {
            let message = format!(
                "`endian` has no effect on `{name}`, which has an order of its own or needs none\n\
                 help: remove the key, or mark the type `#[sniff(endian = \"inherit\")]`"
            );
            let needs = quote!(#path::ALL_NEEDS);
            let test = match is_generic {
                // One argument may need an order that another does not.
                true => quote!(
                    !::core::matches!(#needs.ordering, $derive::Ordering::Stated | $derive::Ordering::Unknown)
                ),
                false => quote!(#needs.takes_order() || #needs.lacks_order()),
            };
            check(key, test, message);
        }
    }
    checks
}

/// Whether `test` holds for any word of `tokens`.
pub fn mentions(tokens: TokenStream, test: &dyn Fn(&Ident) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(word) => test(&word),
        TokenTree::Group(group) => mentions(group.stream(), test),
        _ => false,
    })
}

/// The same with `'static` for each lifetime, so that it can stand outside the `impl`.
fn for_any_input(tokens: TokenStream) -> TokenStream {
    let mut after_quote = false;
    let changed = tokens.into_iter().map(|token| {
        let is_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        match (std::mem::replace(&mut after_quote, is_quote), token) {
            (true, TokenTree::Ident(name)) => Ident::new("static", name.span()).into(),
            (_, TokenTree::Group(group)) => {
                Group::new(group.delimiter(), for_any_input(group.stream())).into()
            }
            (_, token) => token,
        }
    });
    changed.collect()
}
