//! Reading and writing the user's types that a derived one holds.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use sniff_spec::ir::{ByteOrder, Expr, Progress, Wire};

use super::{Foreign, Tap};
use crate::rust::body::{Body, Side};
use crate::rust::names::ident;
use crate::rust::value::Value;

impl Foreign {
    /// The byte order that it is under, given its wire.
    pub(super) fn order_in(&self, wire: &Wire) -> ByteOrder {
        let Wire::Extern(.., order) = wire else { return ByteOrder::LITTLE };
        self.order.map_or(*order, ByteOrder::Fixed)
    }
}

impl<'e, S: Side> Body<'e, S> {
    /// A call of a method of `Argument`, which takes the order as a constant.
    pub(in crate::rust) fn call_argument(
        &self,
        ty: &TokenStream,
        method: &str,
        order: ByteOrder,
        arguments: &TokenStream,
    ) -> TokenStream {
        let method = ident(method);
        let [little, big] = [false, true].map(|big| quote!(<#ty as $Argument>::#method::<#big>(#arguments)));
        match (order, self.is_big(order)) {
            (ByteOrder::LITTLE, _) => little,
            (ByteOrder::BIG, _) => big,
            (_, is_big) => quote!((if #is_big { #big } else { #little })),
        }
    }

    /// Any other `call` of a user's `ty` or function, with the order in force around it.
    pub(in crate::rust) fn under_order(
        &self,
        ty: Option<&TokenStream>,
        order: ByteOrder,
        call: &TokenStream,
    ) -> TokenStream {
        let (io, is_big) = (&self.io, self.is_big(order));
        let is_told = ty.map_or(quote!(true), |ty| quote!(<#ty as $SniffBlock>::NEEDS.is_told()));
        quote!(({
            let outer__order = #io.tell_order(#is_told, #is_big);
            let inner__result = #call;
            #io.tell_order(#is_told, outer__order);
            inner__result
        }))
    }

    /// The call of a method of the `foreign` type of `wire`, with its context between the arguments `before` and `after`.
    fn call_foreign(
        &self,
        wire: &Wire,
        method: &str,
        before: &TokenStream,
        after: Option<TokenStream>,
    ) -> Option<TokenStream> {
        let ((foreign, arguments), after) = (self.foreign(wire)?, after.map(|after| quote!(, #after)));
        let (ty, order) = (&foreign.ty, foreign.order_in(wire));
        let (of, method, context) = match (foreign.references.is_empty(), arguments.is_empty()) {
            (true, true) => return Some(self.call_argument(ty, method, order, &quote!(#before #after))),
            (true, false) => (quote!($SniffBlock), method, respan(self.context(arguments), first_span(ty))),
            (false, _) => {
                let method = if S::WRITES { "write_given" } else { "read_given" };
                (quote!($derive::Borrows), method, self.given_context(foreign, arguments))
            }
        };
        let (method, lent) = (ident(method), lent_to(ty, quote!(given__context)));
        let call = self.under_order(Some(ty), order, &quote!(<#ty as #of>::#method(#before, #lent #after)));
        Some(quote!(({ let given__context = #context; #call })))
    }

    fn foreign<'w>(&self, wire: &'w Wire) -> Option<(&'e Foreign, &'w [Expr])> {
        let Wire::Extern(id, arguments, _) = wire else { return None };
        Some((self.emitter.bound?.foreign.get(id)?, arguments))
    }

    /// The call that reads one, or that writes this `value` of one.
    pub(in crate::rust) fn call_bound(&self, wire: &Wire, value: Option<&Value>) -> Option<TokenStream> {
        let (foreign @ Foreign { ty, functions, taps, .. }, arguments) = self.foreign(wire)?;
        let (io, value) = (&self.io, value.map(Value::borrowed));
        let values = value.iter();
        let start = quote!(#(#values,)* #io);
        let call = match functions {
            Some(functions) => {
                let (function, arguments) =
                    (&functions[usize::from(S::WRITES)], self.each_argument(foreign, arguments));
                let result = if S::WRITES { quote!(()) } else { ty.clone() };
                let call = respan(quote!((#start #(, #arguments)*)), first_span(function));
                let call = quote!(::core::convert::identity::<$Result<#result>>(#function #call));
                self.under_order(None, foreign.order_in(wire), &call)
            }
            None if S::WRITES => self.call_foreign(wire, "write", &start, None)?,
            None => {
                let call = self.call_foreign(wire, "read_to", &start, Some(quote!(&mut other)))?;
                quote!(({ let mut other = $None; #call.map(|()| $derive::given(other)) }))
            }
        };
        let taps = self.taps(taps);
        Some(match value {
            _ if taps.is_empty() => call,
            Some(value) => quote!(#call.inspect(|()| { let element: &#ty = #value; #taps })),
            None => quote!(#call.inspect(|element| { #taps })),
        })
    }

    /// Takes the numbers that expressions use from `element`.
    fn taps(&self, taps: &[Tap]) -> TokenStream {
        let taps = taps.iter().filter_map(|tap| {
            let (cell, access) = (self.record.inputs[tap.input].cell, &tap.access);
            let part = quote_spanned!(tap.span=> $derive::ToNumber::to_number(&(*element) #access));
            let variable = self.record[cell].read.then(|| self.cell(cell))?;
            Some(quote!(#variable = #part;))
        });
        respan_word(taps.collect(), "element")
    }

    /// The same from the value behind this reference, which is neither read nor written.
    pub(in crate::rust) fn tap(&mut self, wire: &Wire, reference: &Ident) {
        if let Some((Foreign { ty, taps, .. }, _)) =
            self.foreign(wire).filter(|(foreign, _)| !foreign.taps.is_empty())
        {
            let taps = self.taps(taps);
            self.emit(quote!({ let element: &#ty = #reference; #taps }));
        }
    }

    /// Whether the user's functions read and write it.
    pub(in crate::rust) fn has_own_functions(&self, wire: &Wire) -> bool {
        self.foreign(wire).is_some_and(|(foreign, _)| foreign.functions.is_some())
    }

    /// The value of one that reads itself, and of which expressions use nothing.
    pub(in crate::rust) fn read_bound(&self, wire: &Wire) -> Option<TokenStream> {
        self.foreign(wire).filter(|(foreign, _)| foreign.functions.is_none() && foreign.taps.is_empty())?;
        let reader = &self.io;
        let call =
            self.with_path(self.call_foreign(wire, "read_to", &quote!(#reader), Some(quote!(&mut other)))?);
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
        self.foreign(element)
            .filter(|(foreign, _)| foreign.functions.is_none() && foreign.references.is_empty())?;
        if matches!(element, Wire::Extern(id, ..) if self.emitter.bound?.boxed.contains(id)) {
            return None;
        }
        let count = match (count, progress) {
            (None, _) => quote!($derive::Count::ToEnd),
            (Some(count), Progress::Free) => quote!($derive::Count::Free(#count)),
            (Some(count), _) => quote!($derive::Count::Given(#count)),
        };
        let (io, list) = (&self.io, list.map(Value::borrowed).into_iter());
        let method = if S::WRITES { "write_list" } else { "read_list" };
        Some(self.with_path(self.call_foreign(element, method, &quote!(#(#list,)* #io, #count), None)?))
    }

    /// The call that conforms one which takes references, given a `&mut` to it.
    pub(in crate::rust) fn conform_borrowing(&self, wire: &Wire, value: &TokenStream) -> Option<TokenStream> {
        let (foreign, arguments) =
            self.foreign(wire).filter(|(foreign, _)| !foreign.references.is_empty())?;
        let (ty, context) = (&foreign.ty, self.given_context(foreign, arguments));
        Some(
            quote!(({ let other = #context; <#ty as $derive::Borrows>::conform_given(#value, changes, &other) })),
        )
    }
}

/// A reference to a context, with the very span of `ty`: if that lacks the trait, the compiler then says so once.
pub(in crate::rust) fn lent_to(ty: &TokenStream, context: TokenStream) -> TokenStream {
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
