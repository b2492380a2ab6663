//! Ties the spans of the syntax tree to the user's tokens, so that the passes can blame them.

use std::cell::{Cell, RefCell};
use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;
use sniff_spec::ast::Name;
use sniff_spec::source::Span;

#[derive(Default)]
pub struct Places {
    /// The tokens behind each span, whose start and end count entries here.
    tokens: RefCell<Vec<TokenStream>>,
    /// How many operands are open around the one that is being parsed.
    pub open_operands: Cell<usize>,
}

impl Places {
    pub fn add(&self, tokens: impl ToTokens) -> Span {
        let mut places = self.tokens.borrow_mut();
        places.push(tokens.into_token_stream());
        Span::new(0, places.len() - 1..places.len())
    }

    pub fn name(&self, text: impl Into<String>, tokens: impl ToTokens) -> Name {
        Name { text: text.into(), span: self.add(tokens) }
    }

    pub fn tokens(&self, span: Span) -> TokenStream {
        self.tokens.borrow().get(span.range()).unwrap_or_default().iter().cloned().collect()
    }

    pub fn error(&self, span: Span, problem: impl Display, fix: impl Display) -> syn::Error {
        mistake(self.tokens(span), problem, fix)
    }
}

/// An error with the way to mend it.
pub fn mistake(tokens: impl ToTokens, problem: impl Display, fix: impl Display) -> syn::Error {
    syn::Error::new_spanned(tokens.into_token_stream(), format!("{problem}\nhelp: {fix}"))
}

/// Every result, or all the errors as one.
pub fn all<T>(results: impl IntoIterator<Item = syn::Result<T>>) -> syn::Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => errors.push(error),
        }
    }
    refuse(errors)?;
    Ok(values)
}

/// Fails with all the errors as one, if there are any.
pub fn refuse(errors: Vec<syn::Error>) -> syn::Result<()> {
    let mut errors = errors.into_iter();
    let Some(mut first) = errors.next() else { return Ok(()) };
    first.extend(errors);
    Err(first)
}

/// Tokens as a person would write them, for messages and spec text.
pub fn spelling(tokens: impl ToTokens) -> String {
    tightened(tokens.into_token_stream().to_string())
}

fn tightened(spaced: String) -> String {
    let tight = [
        (" <", "<"),
        ("< ", "<"),
        (" >", ">"),
        (" ::", "::"),
        (":: ", "::"),
        (" ,", ","),
        (" ;", ";"),
        ("& ", "&"),
        ("$ ", ""),
    ];
    tight.iter().fold(spaced, |text, (from, to)| text.replace(from, to))
}
