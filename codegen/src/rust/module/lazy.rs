//! The module `lazy`: the types and readers of a spec's lazy form, beside those that it shares with the spec.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_spec::ir::{EnumId, NumberId, RecordId};
use sniff_spec::lazy::{Lazy, Part};

use super::docs;
use super::fit::Fitted;
use crate::rust::handle::Parts;
use crate::rust::names::{self, Namer};
use crate::rust::types::Within;
use crate::rust::{Emitter, paths, spell};

impl Emitter<'_> {
    pub(super) fn lazy_module(&self, form: &Lazy, fit: Option<&Fitted>) -> TokenStream {
        let (mut lazy, mut namer) = (Emitter { fit, ..Emitter::new(&form.spec) }, Namer::default());
        let name_of = |part: &Part| loop {
            let name = namer.claim(names::camel(&format!("{}_part", form.spec[part.handle].name)), "");
            if !lazy.names.is_type(&name) {
                return name;
            }
        };
        let names: Vec<_> = form.parts.iter().map(name_of).collect();
        lazy.parts = Some(Parts { form, names: names.clone() });
        let (imports, items) = (lazy.imports(self, form), lazy.lazy_items(form));
        let items =
            paths::short(items, |name| lazy.names.is_type(name) || names.iter().any(|own| own == name));
        let forms = (0..form.spec.numbers.len()).map(|id| spell::forms_name(NumberId(id)));
        let doc = docs::own(
            "Types for reading a file piece by piece: see `sniff_runtime::lazy`. A record that has nothing to read \
             on demand keeps its type.",
        );
        quote! {
            #doc
            pub mod lazy {
                use ::sniff_runtime::__private::*;
                #(use super::#forms;)*
                #imports

                #items
            }
        }
    }

    /// The unchanged items of the `eager` module, by the names that they have here.
    fn imports(&self, eager: &Emitter<'_>, form: &Lazy) -> Option<TokenStream> {
        let mut pairs: Vec<(Ident, Ident)> = Vec::new();
        let is_kept = |id: &RecordId| !form.changed[id.0];
        for declared in
            names::declared_types(eager.spec).into_iter().filter(|d| is_kept(&d.record(eager.spec)))
        {
            pairs.push((eager.names.declared(declared), self.names.declared(declared)));
        }
        for id in (0..eager.spec.enums.len()).map(EnumId) {
            pairs.push((eager.names.enumeration(id), self.names.enumeration(id)));
        }
        for id in
            (0..eager.spec.records.len()).map(RecordId).filter(|id| is_kept(id) && eager.has_functions(*id))
        {
            pairs.push((eager.names.function("read", id), self.names.function("read", id)));
        }
        let imports = pairs
            .iter()
            .map(|(there, here)| if there == here { quote!(#here) } else { quote!(#there as #here) });
        (!pairs.is_empty()).then(|| quote!(use super::{#(#imports),*};))
    }

    fn lazy_items(&self, form: &Lazy) -> TokenStream {
        let (spec, presence) = (self.spec, docs::Presence::new(self.spec));
        let (mut types, mut impls) = (TokenStream::new(), TokenStream::new());
        for declared in names::declared_types(spec).into_iter().filter(|d| form.changed[d.record(spec).0]) {
            types.extend(self.declare(declared, &presence));
            impls.extend(self.traits(declared));
        }
        for id in names::records_in_text_order(spec).into_iter().filter(|id| form.changed[id.0]) {
            impls.extend(self.read_function(id));
            match form.parts.iter().find(|part| part.record == id) {
                Some(part) => types.extend(self.declare_part(part, form.needs_end[id.0])),
                None => {
                    impls.extend(spec[id].inputs.is_empty().then(|| self.open_impl(id, form.needs_end[id.0])))
                }
            }
        }
        quote!(#types #impls)
    }

    fn open_impl(&self, id: RecordId, needs_end: bool) -> TokenStream {
        let (ty, read) = (self.record_type(id), self.names.function("read", id));
        quote! {
            impl<'a> $Open<'a> for #ty {
                const NEEDS_END: bool = #needs_end;

                fn read(reader: &mut $Reader<'a, '_>) -> $Result<Self> {
                    #read(reader)
                }
            }
        }
    }

    fn declare_part(&self, part: &Part, needs_end: bool) -> TokenStream {
        let (id, record, path) = (part.record, &self.spec[part.record], &part.path);
        let name = self.part(part.handle).map(|(_, name)| name);
        let (value, read) = (self.record_type(id), self.names.function("read", id));
        let inputs: Vec<_> = (0..record.inputs.len()).map(|index| self.names.input(id, index)).collect();
        let types = record.inputs.iter().map(|input| self.ty(&record[input.cell].ty, Within::Instance(id)));
        let iterations = spell::size(path.matches("[]").count());
        let doc = docs::own(if part.is_list {
            "What reading one item of a list needs."
        } else {
            "What reading an `at` block needs."
        });
        quote! {
            #doc
            #[derive(Debug, Clone, PartialEq, Default)]
            pub struct #name {
                #(#inputs: #types,)*
                _passes: [usize; #iterations],
            }

            impl $LazyPart for #name {
                type Value<'a> = #value;

                const NEEDS_END: bool = #needs_end;

                #[inline]
                fn read<'a>(&self, reader: &mut $Reader<'a, '_>) -> $Result<Self::Value<'a>> {
                    #read(reader #(, self.#inputs)*)
                }

                fn locate(&self, error: $Error) -> $Error {
                    error.inside(#path, &self._passes)
                }
            }
        }
    }
}
