//! The functions of a record, and its `SniffBlock`.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_spec::conform::Step;
use sniff_spec::ir::{Input, Loop, Part, Record, RecordId, StatementKind, Type};

use super::docs;
use crate::rust::Emitter;
use crate::rust::function::inline;
use crate::rust::names::{Namer, ident, snake};
use crate::rust::types::{Within, angled};
use crate::rust::value::{Hold, Value, is_scalar};

impl Emitter<'_> {
    /// Whether it is no mere part of a template.
    pub(super) fn can_have_trait(&self, id: RecordId) -> bool {
        self.open_parameters(id).is_empty()
            || self.spec[id].generics.iter().all(|generic| generic.argument.is_none())
    }

    fn open_parameters(&self, id: RecordId) -> Vec<Ident> {
        let open = self.parameters_in(&Type::Struct(self.spec[id].shape), Within::Instance(id));
        open.into_iter().map(|index| self.names.parameter(id, index)).collect()
    }

    fn generics(&self, id: RecordId) -> TokenStream {
        let is_update = |kind: &_| matches!(kind, StatementKind::Loop(Loop { list: Some(list), .. }) if list.part == Part::Update);
        let has_blanks = self.spec[id].statements.iter().any(|statement| is_update(&statement.kind));
        let (open, default) = (self.open_parameters(id), has_blanks.then(|| quote!(+ $Default)));
        quote!(<'a #(, #open: $Argument<'a> #default)*>)
    }

    pub(super) fn record(&self, id: RecordId, with_trait: bool, steps: &[Step<'_>]) -> TokenStream {
        let record = &self.spec[id];
        let conform_function = (!steps.is_empty()).then(|| self.conform_function(id, steps));
        let conform = |arguments: &[TokenStream]| {
            let function = self.names.function("conform", id);
            (!steps.is_empty()).then(|| quote!(#function(self, changes #(, #arguments)*)))
        };
        if !self.has_functions(id) {
            let (read, write) =
                (self.read_body(id, Vec::new(), &[]), self.write_body(id, &quote!(self), Vec::new(), &[]));
            let scout = record
                .scouts
                .then(|| quote!(reader.scout(|reader| <Self as $SniffBlock>::read(reader, &()));));
            let implementation = self.implementation(id, &quote!(#scout #read), &write, conform(&[]));
            return quote!(#implementation #conform_function);
        }
        let (read, write) = (self.names.function("read", id), self.names.function("write", id));
        let arguments: Vec<_> = (record.inputs.iter().enumerate())
            .map(|(index, input)| {
                let field = self.names.input(id, index);
                let value = Value::place(quote!(context.#field), input_type(record, input));
                if value.is_scalar() {
                    self.scalar(value, &record[input.cell].ty).code
                } else {
                    value.borrowed()
                }
            })
            .collect();
        let lates = record.inputs.iter().zip(&arguments).map(|(input, argument)| match &record[input.cell] {
            cell if !cell.late => argument.clone(),
            cell if is_scalar(&cell.ty) => quote!($Late::known(#argument)),
            _ => quote!(&(#argument).iter().map(|&element| $Late::known(element)).collect::<$Vec<_>>()),
        });
        let calls = (quote!(#read(reader #(, #arguments)*)), quote!(#write(self, writer #(, #lates)*)));
        let implementation =
            with_trait.then(|| self.implementation(id, &calls.0, &calls.1, conform(&arguments)));
        let (read, write) = (self.read_function(id), self.write_function(id));
        quote!(#implementation #read #write #conform_function)
    }

    fn implementation(
        &self,
        id: RecordId,
        read: &TokenStream,
        write: &TokenStream,
        conform: Option<TokenStream>,
    ) -> TokenStream {
        let (record, ty, generics) = (&self.spec[id], self.record_type(id), self.generics(id));
        let (context, inline) = (self.context_type(id), inline(record));
        let name = if record.inputs.is_empty() { quote!(_) } else { quote!(context) };
        let gaps =
            self.layout_of(record.shape, &quote!(self)).filter(|_| record.places).map(|layout| gaps(&layout));
        let skipped = self.check_skipped(id);
        let rereads = self.spec.rereads.then(|| {
            quote!(
                const REREADS: bool = true;
            )
        });
        let conform = conform.map(|call| {
            quote! {
                #[inline]
                fn conform_in(&mut self, changes: &mut $Changes, #name: &#context) -> $Result<()> {
                    #call
                }
            }
        });
        quote! {
            impl #generics $SniffBlock<'a> for #ty {
                type Context = #context;
                #rereads

                #inline
                fn read(reader: &mut $Reader<'a, '_>, #name: &#context) -> $Result<Self> {
                    #read
                }

                #inline
                fn write(&self, writer: &mut $Writer, #name: &#context) -> $Result<()> {
                    #write
                }

                #conform
                #gaps

                #skipped
            }
        }
    }

    /// The names of a function's parameters for the record's inputs, their declarations and their values.
    fn parameters(&self, id: RecordId, writes: bool) -> (Vec<Ident>, Vec<TokenStream>, Vec<Value>) {
        let (record, within) = (&self.spec[id], Within::Instance(id));
        let mut namer = Namer::default();
        let mut name_of = |input: &Input| loop {
            let name = namer.claim(snake(&input.name), "_");
            if !(crate::rust::body::RESERVED.contains(&&*name) || self.names.is_function(&name)) {
                return ident(&name);
            }
        };
        let names: Vec<_> = record.inputs.iter().map(&mut name_of).collect();
        let cells = record.inputs.iter().map(|input| &record[input.cell]);
        let (parameters, inputs): (Vec<_>, Vec<_>) = (names.iter().zip(cells))
            .map(|(name, cell)| {
                let (ty, is_late) = (&cell.ty, writes && cell.late);
                let (spelled, hold) = match ty {
                    _ if is_late && is_scalar(ty) => (quote!($Late), Hold::Place),
                    _ if is_late => (quote!(&[$Late]), Hold::View),
                    _ if is_scalar(ty) => (self.ty(ty, within), Hold::Place),
                    Type::Struct(_) | Type::Union(_) | Type::Extern(_) | Type::Param(_) => {
                        (self.view_type(ty, within), Hold::Ref)
                    }
                    _ => (self.view_type(ty, within), Hold::View),
                };
                (quote!(#name: #spelled), Value::place(name, ty.clone()).held(hold).late_if(is_late))
            })
            .unzip();
        (names, parameters, inputs)
    }

    pub(super) fn read_function(&self, id: RecordId) -> TokenStream {
        let ((names, parameters, inputs), read) =
            (self.parameters(id, false), self.names.function("read", id));
        let (ty, generics, inline) = (self.record_type(id), self.generics(id), inline(&self.spec[id]));
        let reading = self.read_body(id, inputs, &names);
        let open = angled(self.open_parameters(id).into_iter().map(|name| quote!(#name)));
        let open = (!open.is_empty()).then(|| quote!(::#open));
        let scout =
            self.spec[id].scouts.then(|| quote!(reader.scout(|reader| #read #open(reader #(, #names)*));));
        quote! {
            #inline
            fn #read #generics(reader: &mut $Reader<'a, '_> #(, #parameters)*) -> $Result<#ty> {
                #scout
                #reading
            }
        }
    }

    fn write_function(&self, id: RecordId) -> TokenStream {
        let ((names, parameters, inputs), write) =
            (self.parameters(id, true), self.names.function("write", id));
        let (ty, generics, inline) = (self.record_type(id), self.generics(id), inline(&self.spec[id]));
        let writing = self.write_body(id, &quote!(value), inputs, &names);
        quote! {
            #inline
            fn #write #generics(value: &#ty, writer: &mut $Writer #(, #parameters)*) -> $Result<()> {
                #writing
            }
        }
    }

    /// It is `#[inline]` so that only a crate that conforms values compiles it to the end.
    fn conform_function(&self, id: RecordId, steps: &[Step<'_>]) -> TokenStream {
        let ((names, parameters, inputs), conform) =
            (self.parameters(id, false), self.names.function("conform", id));
        let (ty, generics) = (self.record_type(id), self.generics(id));
        let body = self.conform_body(id, steps, &quote!(value), inputs, &names);
        quote! {
            #[inline]
            fn #conform #generics(value: &mut #ty, changes: &mut $Changes #(, #parameters)*) -> $Result<()> {
                #body
            }
        }
    }

    pub(super) fn context_type(&self, id: RecordId) -> TokenStream {
        let (record, within) = (&self.spec[id], Within::Instance(id));
        let Some(name) = self.names.context(id) else { return quote!(()) };
        let types = || record.inputs.iter().map(|input| &record[input.cell].ty);
        let lifetime = types().any(|ty| self.type_borrows(ty, within)).then(|| quote!('a));
        let open: std::collections::BTreeSet<_> =
            types().flat_map(|ty| self.parameters_in(ty, within)).collect();
        let generics =
            angled(lifetime.into_iter().chain(open.into_iter().map(|i| self.ty(&Type::Param(i), within))));
        quote!(#name #generics)
    }

    /// The struct of a record's inputs.
    pub(super) fn declare_context(&self, id: RecordId) -> TokenStream {
        let (record, within) = (&self.spec[id], Within::Instance(id));
        if record.inputs.is_empty() {
            return TokenStream::new();
        }
        let fields = record.inputs.iter().enumerate().map(|(index, input)| {
            let (name, ty) = (self.names.input(id, index), self.ty(&input_type(record, input), within));
            let kind = if input.declared { "The parameter" } else { "The context" };
            let doc = docs::own(&format!("{kind} {}.", docs::code(&input.name)));
            quote!(#doc pub #name: #ty)
        });
        let has_default = record.inputs.iter().all(|input| self.has_default(&record[input.cell].ty, within));
        let (default, ty) = (has_default.then(|| quote!(, Default)), self.context_type(id));
        let doc = docs::own(&format!("What [`{}`] needs from outside.", self.names.shape(record.shape)));
        let from_arguments = self.context_from_arguments(id, &ty);
        quote! {
            #doc
            #[derive(Debug, Clone, PartialEq #default)]
            pub struct #ty { #(#fields),* }

            #from_arguments
        }
    }

    /// Lets a derived type give a context of numbers, bytes and text as arguments.
    fn context_from_arguments(&self, id: RecordId, context: &TokenStream) -> Option<TokenStream> {
        let record = &self.spec[id];
        let mut arguments = Vec::new();
        let mut fields = Vec::new();
        for (index, input) in record.inputs.iter().enumerate() {
            let (ty, field) = (&record[input.cell].ty, self.names.input(id, index));
            arguments.push(match ty {
                Type::Int(_) => quote!(i128),
                Type::Float(_) => quote!(f64),
                Type::Bool => quote!(bool),
                Type::Text(encoding) if !encoding.is_raw() => quote!(&str),
                Type::Text(_) | Type::Bytes(_) => quote!(&[u8]),
                _ => return None,
            });
            let (spelled, index) = (self.wire_type(ty), crate::rust::spell::size(index));
            let value = Value::temp(
                quote!(<#spelled as $FromArguments<_>>::from_arguments((arguments.#index,))?),
                ty.clone(),
            );
            let value = self.scalar(value, &input_type(record, input));
            fields.push(quote!(#field: #value));
        }
        let borrows = |input: &Input| self.type_borrows(&record[input.cell].ty, Within::Instance(id));
        let lifetime = record.inputs.iter().any(borrows).then(|| quote!(<'a>));
        Some(quote! {
            impl #lifetime $FromArguments<(#(#arguments,)*)> for #context {
                fn from_arguments(arguments: (#(#arguments,)*)) -> $Result<Self, $ops::Fault> {
                    $Ok(Self { #(#fields),* })
                }
            }
        })
    }
}

pub(super) fn input_type(record: &Record, input: &Input) -> Type {
    input.names.map_or_else(|| record[input.cell].ty.clone(), Type::Enum)
}

/// The items of a type that places regions, which hand out its layout.
fn gaps(layout: &TokenStream) -> TokenStream {
    quote! {
        const NEEDS: $derive::Needs = $derive::Needs::PLACING;

        fn gaps(&self) -> $Option<&$Layout> {
            $Some(&#layout)
        }

        fn gaps_mut(&mut self) -> $Option<&mut $Layout> {
            $Some(&mut #layout)
        }
    }
}
