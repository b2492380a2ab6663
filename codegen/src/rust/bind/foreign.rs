//! Reading and writing the user's types that a derived one holds.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use sniff_spec::ir::{Expr, Progress, Wire};

use super::Foreign;
use crate::rust::body::{Body, Side};
use crate::rust::names::ident;
use crate::rust::value::Value;

impl<'e, S: Side> Body<'e, S> {
    fn foreign<'w>(&self, wire: &'w Wire) -> Option<(&'e Foreign, &'w [Expr])> {
        let Wire::Extern(id, arguments, _) = wire else { return None };
        Some((self.emitter.bound?.foreign.get(id)?, arguments))
    }

    /// The call that reads one, or that writes this `value` of one.
    pub(in crate::rust) fn call_bound(&self, wire: &Wire, value: Option<&Value>) -> Option<TokenStream> {
        let (Foreign { ty, functions, big, taps, .. }, arguments) = self.foreign(wire)?;
        let (io, method) = (&self.io, ident(if S::WRITES { "write" } else { "read" }));
        let value = value.map(Value::borrowed);
        let values = value.iter();
        let start = quote!(#(#values,)* #io);
        let call = match functions {
            Some(functions) => {
                let function = &functions[usize::from(S::WRITES)];
                let arguments = arguments.iter().map(|argument| self.context(std::slice::from_ref(argument)));
                let result = if S::WRITES { quote!(()) } else { ty.clone() };
                let call = respan(quote!((#start #(, #arguments)*)), first_span(function));
                quote!(::core::convert::identity::<$Result<#result>>(#function #call))
            }
            None if arguments.is_empty() => quote!(<#ty as $Argument>::#method::<#big>(#start)),
            None => {
                let context = lent_to(ty, self.context(arguments));
                quote!(<#ty as $SniffBlock>::#method(#start, #context))
            }
        };
        let taps = taps.iter().filter_map(|tap| {
            let (cell, access) = (self.record.inputs[tap.input].cell, &tap.access);
            let part = quote_spanned!(tap.span=> $derive::ToNumber::to_number(&(*element) #access));
            let variable = self.record[cell].read.then(|| self.cell(cell))?;
            Some(quote!(#variable = #part;))
        });
        let taps = respan_word(taps.collect(), "element");
        Some(match value {
            _ if taps.is_empty() => call,
            Some(value) => quote!(#call.inspect(|()| { let element: &#ty = #value; #taps })),
            None => quote!(#call.inspect(|element| { #taps })),
        })
    }

    /// The value of one that reads itself, and of which expressions use nothing.
    pub(in crate::rust) fn read_bound(&self, wire: &Wire) -> Option<TokenStream> {
        let (Foreign { ty, big, .. }, arguments) = self
            .foreign(wire)
            .filter(|(foreign, _)| foreign.functions.is_none() && foreign.taps.is_empty())?;
        let reader = &self.io;
        let call = self.attempt(if arguments.is_empty() {
            quote!(<#ty as $Argument>::read_to::<#big>(#reader, &mut other))
        } else {
            let context = lent_to(ty, self.context(arguments));
            quote!(<#ty as $SniffBlock>::read_to(#reader, #context, &mut other))
        });
        Some(quote!($derive::given({ let mut other = $None; #call; other })))
    }

    /// The call that reads a whole list of them, or that writes this `list`. With no `count` it runs to the end.
    pub(in crate::rust) fn call_bound_list(
        &self,
        element: &Wire,
        progress: Progress,
        count: Option<&TokenStream>,
        list: Option<&Value>,
    ) -> Option<TokenStream> {
        let (Foreign { ty, functions: None, big, .. }, arguments) = self.foreign(element)? else {
            return None;
        };
        if matches!(element, Wire::Extern(id, ..) if self.emitter.bound?.boxed.contains(id)) {
            return None;
        }
        let count = match (count, progress) {
            (None, _) => quote!($derive::Count::ToEnd),
            (Some(count), Progress::Free) => quote!($derive::Count::Free(#count)),
            (Some(count), _) => quote!($derive::Count::Given(#count)),
        };
        let (io, list) = (&self.io, list.map(Value::borrowed).into_iter());
        let method = ident(if S::WRITES { "write_list" } else { "read_list" });
        let start = quote!(#(#list,)* #io, #count);
        if arguments.is_empty() {
            return Some(self.attempt(quote!(<#ty as $Argument>::#method::<#big>(#start))));
        }
        let context = respan(self.context(arguments), first_span(ty));
        let lent = lent_to(ty, quote!(other));
        let call = self.attempt(quote!(<#ty as $SniffBlock>::#method(#start, #lent)));
        Some(quote!({ let other = #context; #call }))
    }
}

/// A reference to a context, with the very span of `ty`: if that lacks the trait, the compiler then says so once.
fn lent_to(ty: &TokenStream, context: TokenStream) -> TokenStream {
    let span = first_span(ty);
    let context = respan(context, span);
    quote_spanned!(span=> &(#context))
}

fn first_span(tokens: &TokenStream) -> proc_macro2::Span {
    tokens.clone().into_iter().next().map_or(proc_macro2::Span::call_site(), |token| token.span())
}

/// The same code, whose errors are shown at `span`.
fn respan(tokens: TokenStream, span: proc_macro2::Span) -> TokenStream {
    map_tokens(tokens, &|token| token.set_span(token.span().located_at(span)))
}

/// Lets a variable of ours be found, though it has the span of the user's tokens.
fn respan_word(tokens: TokenStream, word: &str) -> TokenStream {
    map_tokens(tokens, &|token| {
        if matches!(token, proc_macro2::TokenTree::Ident(name) if name == word) {
            token.set_span(token.span().resolved_at(proc_macro2::Span::call_site()));
        }
    })
}

fn map_tokens(tokens: TokenStream, change: &dyn Fn(&mut proc_macro2::TokenTree)) -> TokenStream {
    let changed = tokens.into_iter().map(|mut token| {
        if let proc_macro2::TokenTree::Group(group) = &token {
            let mut inner = proc_macro2::Group::new(group.delimiter(), map_tokens(group.stream(), change));
            inner.set_span(group.span());
            token = inner.into();
        }
        change(&mut token);
        token
    });
    changed.collect()
}
