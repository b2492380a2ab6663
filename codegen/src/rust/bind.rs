//! Binding a record to a user's own struct or enum, for the derive.
//!
//! The reader and the writer are the usual ones. A `Binding` only changes how they name the value's parts, and
//! converts where a field's type is not the generated one.

mod attach;
mod convert;
mod facts;
mod foreign;
mod needs;
mod order;
mod parts;
mod rust_type;
mod spell;

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use sniff_spec::ir::{ExternId, Path, RecordId, ShapeId, Spec, StatementKind, Type};

pub use order::{Ordering, mentions};
pub use rust_type::{Keeping, Kind, RustType, suggestion};

use super::types::Parameters;
use super::value::Value;
use super::{Emitter, Names};

/// A user's type, with all that its record leaves to Rust.
pub struct Target {
    /// What holds the record's slots.
    pub holder: Holder,
    /// The `extern` types, codecs and functions, by name. Any other is what its field holds, or has that name.
    pub foreign: HashMap<String, Foreign>,
    /// The value of each of the record's inputs; none for one that a [`Tap`] sets.
    pub inputs: Vec<Option<TokenStream>>,
    /// The block of a spec that it is held to, or nothing.
    pub block: String,
    /// Its name.
    pub name: Ident,
    /// The names of its type and constant parameters.
    pub parameters: Vec<Ident>,
    /// Where its byte order comes from.
    pub ordering: Ordering,
    /// Whether it may drop the bytes that it has no field for.
    pub lossy: bool,
}

/// What holds a record's slots.
#[derive(Clone)]
pub enum Holder {
    /// A struct.
    Struct(Fields),
    /// An enum, with a variant for each arm of the `match` that is the record's one slot.
    Enum(Vec<Fields>),
}

/// The fields of a struct or of a variant.
#[derive(Clone, Default)]
pub struct Fields {
    /// What stands before the braces.
    pub path: TokenStream,
    /// The field of each slot.
    pub slots: Vec<Member>,
    /// Those that are not on the wire, each with its value.
    pub skipped: Vec<(TokenStream, TokenStream)>,
    /// The one that keeps the layout.
    pub layout: Option<TokenStream>,
}

/// A field.
#[derive(Clone)]
pub struct Member {
    /// Its name, or its number in a tuple.
    pub name: TokenStream,
    /// Its type.
    pub ty: RustType,
}

/// One use of something that Rust supplies.
#[derive(Clone, Default)]
pub struct Foreign {
    /// The type, the codec or the function.
    pub ty: TokenStream,
    /// The user's functions that read and write it, if it does not do so itself.
    pub functions: Option<[TokenStream; 2]>,
    /// The byte order, should it turn out to be a number.
    pub big: bool,
    /// Whether its field gives that order, rather than the type around it.
    pub has_own_order: bool,
    /// The key that gives it, if that key has no other effect.
    pub order_key: Option<Span>,
    /// The parts of it that expressions use.
    pub taps: Vec<Tap>,
}

/// A number that is taken from a field of a user's type, whenever that is read or written.
#[derive(Clone)]
pub struct Tap {
    /// The input of the record that gets it.
    pub input: usize,
    /// What follows the field's value: `.count`.
    pub access: TokenStream,
    /// The expression that asks for it.
    pub span: Span,
}

/// The slots whose type is not that of the wire, each with its path.
pub(super) type Conversions = HashMap<(ShapeId, usize), (RustType, Path)>;

/// What the back end must know to spell a record for a [`Target`].
#[derive(Default)]
pub(super) struct Binding {
    /// The structs and the variants.
    fields: HashMap<ShapeId, Fields>,
    pub(super) converted: Conversions,
    /// The paths of structs, unions and parameters, without arguments.
    paths: HashMap<Type, TokenStream>,
    foreign: HashMap<ExternId, Foreign>,
    /// The types that a list holds in boxes.
    boxed: Vec<ExternId>,
    /// Imports, and the checks that only the compiler can make.
    items: Vec<TokenStream>,
}

/// The parts of an implementation of `SniffBlock<'a>`, with the runtime's names still as `$Name`.
pub struct Implementation {
    /// What must stand beside it.
    pub beside: TokenStream,
    /// All its items but `Context` and `describe`.
    pub items: TokenStream,
    /// Each type that is given arguments, and the tuple of their types.
    pub contexts: Vec<[TokenStream; 2]>,
}

/// Implements a record's reader and writer for `target`, whose types must hold the slots' values.
pub fn implement(mut spec: Spec, id: RecordId, target: Target) -> Implementation {
    let functions =
        target.foreign.values().flat_map(|foreign| foreign.functions.iter().flatten().chain([&foreign.ty]));
    let reserved: Vec<Ident> = functions.filter_map(rust_type::only_word).collect();
    let names = Names::new(&spec);
    // Only a spec's text has generic records.
    #[cfg(feature = "module")]
    let parameters = Parameters::new(&spec);
    #[cfg(not(feature = "module"))]
    let parameters = Parameters::default();
    let binding = attach::attach(&mut spec, &names, id, &target);
    let record = &spec[id];
    let inputs: Vec<Value> = (record.inputs.iter().zip(&target.inputs))
        .map(|(input, code)| {
            code.clone().map_or(Value::int(0), |code| Value::place(code, record[input.cell].ty.clone()))
        })
        .collect();
    let emitter = Emitter {
        spec: &spec,
        names,
        parameters,
        bound: Some(&binding),
        parts: None,
        #[cfg(feature = "module")]
        fit: None,
    };
    let mut read = emitter.read_body(id, inputs.clone(), &reserved);
    if record.statements.iter().any(|statement| matches!(statement.kind, StatementKind::Loop(_))) {
        read = quote!(reader.in_registers(|reader| { #read }));
    }
    let write = emitter.write_body(id, &quote!(self), inputs, &reserved);
    let (facts, inline) = (emitter.facts(id, &target.block), emitter.inline_bound(record));
    let parts = emitter.users_parts(id);
    let (needs, checks) = (emitter.needs(id, &parts, &target), order::checks(&parts, &target));
    let (checks_beside, checks_within) = (checks.beside, checks.within);
    let fingerprint = target.inputs.iter().any(Option::is_some).then(|| {
        let feed = emitter.feed_record(id);
        quote! {
            #[inline]
            fn fingerprint(value: &Self, fingerprint: &mut $Fingerprint) {
                #feed
            }
        }
    });
    let items = quote! {
        #facts
        #needs
        #fingerprint

        #[inline]
        fn read(reader: &mut $Reader<'a, '_>, context: &<Self as $SniffBlock<'a>>::Context) -> $Result<Self> {
            $derive::read(reader, context)
        }

        #inline
        fn read_to(
            reader: &mut $Reader<'a, '_>,
            context: &<Self as $SniffBlock<'a>>::Context,
            value: &mut $Option<Self>,
        ) -> $Result<()> {
            #checks_within
            #read
        }

        #inline
        fn write(&self, writer: &mut $Writer, context: &<Self as $SniffBlock<'a>>::Context) -> $Result<()> {
            #checks_within
            #write
        }
    };
    let (beside, contexts) = (&binding.items, parts.iter().filter_map(|part| part.context(record)).collect());
    Implementation { beside: quote!(#(#beside)* #checks_beside), items, contexts }
}
