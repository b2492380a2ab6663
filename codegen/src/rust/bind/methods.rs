//! The methods around a derived type's bodies.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Ordering, Target, inherited_order};

/// The bodies, and what goes with them.
pub(super) struct Methods {
    pub(super) read: TokenStream,
    pub(super) write: TokenStream,
    pub(super) conform: Option<TokenStream>,
    /// The statements that start the reader and the writer.
    pub(super) checks: TokenStream,
    pub(super) inline: Option<TokenStream>,
}

impl Methods {
    /// Those of `SniffBlock` and, if the context has references, those of `Borrows`, to which they then pass calls on.
    pub(super) fn spelled(self, target: &Target) -> (TokenStream, Option<TokenStream>) {
        let Self { read, write, conform, checks, inline } = self;
        let order = |value: TokenStream| {
            let name = inherited_order();
            (target.ordering == Ordering::Inherited).then(|| quote!(let #name = #value;))
        };
        let [reading, writing, neither] =
            [quote!(reader.is_big_endian()), quote!(writer.is_big_endian()), quote!(false)].map(order);
        let bodies = [
            Some(quote!(#checks #reading #read)),
            Some(quote!(#checks #writing #write)),
            conform.map(|conform| quote!(#neither #conform)),
        ];
        let context = quote!(<Self as $SniffBlock<'a>>::Context);
        let (usual, read) = (
            [quote!(read_to), quote!(write), quote!(conform_in)],
            quote! {
                #[inline]
                fn read(reader: &mut $Reader<'a, '_>, context: &#context) -> $Result<Self> {
                    $derive::read(reader, context)
                }
            },
        );
        let Some(lent) = &target.lent else {
            let methods = functions(&usual, &context, bodies, inline.as_ref());
            return (quote!(#read #methods), None);
        };
        let (own, given) = (
            quote!(<Self as $derive::Borrows>),
            [quote!(read_given), quote!(write_given), quote!(conform_given)],
        );
        let calls = [
            quote!(#own::read_given(reader, &#lent, value)),
            quote!(#own::write_given(self, writer, &#lent)),
            quote!(#own::conform_given(self, changes, &#lent)),
        ];
        let methods = functions(&usual, &context, calls.map(Some), None);
        let borrowing =
            functions(&given, &quote!(<Self as $derive::Borrows<'a, 'c>>::Given), bodies, inline.as_ref());
        (quote!(#read #methods), Some(borrowing))
    }
}

/// The reader, the writer and what conforms, under these names.
fn functions(
    [read, write, conform]: &[TokenStream; 3],
    context: &TokenStream,
    [reading, writing, conforming]: [Option<TokenStream>; 3],
    inline: Option<&TokenStream>,
) -> TokenStream {
    let conforming = conforming.into_iter();
    quote! {
        #inline
        fn #read(reader: &mut $Reader<'a, '_>, context: &#context, value: &mut $Option<Self>) -> $Result<()> {
            #reading
        }

        #inline
        fn #write(&self, writer: &mut $Writer, context: &#context) -> $Result<()> {
            #writing
        }

        #(
            #[inline]
            fn #conform(&mut self, changes: &mut $Changes, context: &#context) -> $Result<()> {
                #conforming
            }
        )*
    }
}
