//! Binding a record to a user's own struct or enum, for the derive.
//!
//! The reader and the writer are the usual ones. A `Binding` only changes how they name the value's parts, and
//! converts where a field's type is not the generated one.

mod attach;
mod convert;
mod facts;
mod foreign;
mod methods;
mod needs;
mod order;
mod parts;
mod references;
mod rust_type;
mod spell;

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;
use sniff_spec::conform::Plan;
use sniff_spec::ir::{Endian, ExternId, Path, RecordId, ShapeId, Spec, StatementKind, Type};

pub use super::forms::forms;
pub(super) use foreign::lent_to;
pub use order::{Ordering, inherited_order, mentions};
pub use rust_type::{Keeping, Kind, RustType, suggestion};

use self::methods::Methods;
use super::types::Parameters;
use super::value::Value;
use super::{Emitter, Names};

/// A user's type, with all that its record leaves to Rust.
pub struct Target {
    /// What holds the record's slots.
    pub holder: Holder,
    /// The `extern` types, codecs, functions and numbers, by name. Any other is what its field holds, or has that name.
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
    /// The tags that stand in for constants of Rust, each with the runtime's `Tag` of its value.
    pub constants: HashMap<i128, Ident>,
    /// If its context has references: what makes that from its `Context`.
    pub lent: Option<TokenStream>,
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
    /// What conforming gives it, if the user says.
    pub initial: Option<TokenStream>,
}

/// One use of something that Rust supplies.
#[derive(Clone, Default)]
pub struct Foreign {
    /// The type, the codec or the function.
    pub ty: TokenStream,
    /// The user's functions that read and write it, if it does not do so itself.
    pub functions: Option<[TokenStream; 2]>,
    /// The byte order that its field gives it, in place of the record's.
    pub order: Option<Endian>,
    /// Whether it is under the order of the type that holds it.
    pub follows: bool,
    /// Whether the order that it is under can be big.
    pub may_be_big: bool,
    /// The key that gives its `order`, if that key has no other effect.
    pub order_key: Option<Span>,
    /// The parts of it that expressions use.
    pub taps: Vec<Tap>,
    /// The arguments that the spec does not see, each with its place among all.
    pub references: Vec<(usize, Reference)>,
}

/// An argument that is lent.
#[derive(Clone)]
pub enum Reference {
    /// An earlier field, by its name.
    Field(String),
    /// A part of the type's own context.
    Context(TokenStream),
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
    constants: HashMap<i128, Ident>,
    /// Imports, and the checks that only the compiler can make.
    items: Vec<TokenStream>,
}

/// The parts of an implementation of `SniffBlock<'a>`, with the runtime's names still as `$Name`.
pub struct Implementation {
    /// What must stand beside it.
    pub beside: TokenStream,
    /// All its items but `Context` and `describe`.
    pub items: TokenStream,
    /// Those of `Borrows` but `Given`, if its context has references.
    pub borrowing: Option<TokenStream>,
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
    if record.scouts {
        let own = match target.lent {
            Some(_) => quote!(<Self as $derive::Borrows>::read_given),
            None => quote!(<Self as $SniffBlock>::read_to),
        };
        read = quote!(reader.scout(|reader| #own(reader, context, &mut $None)); #read);
    }
    let plan = Plan::new(&spec, &|shape, slot| emitter.is_converted(shape, slot));
    let conform = (!plan.of(id).is_empty())
        .then(|| emitter.conform_body(id, plan.of(id), &quote!(self), inputs.clone(), &reserved));
    let write = emitter.write_body(id, &quote!(self), inputs, &reserved);
    let facts = emitter.facts(id, &target.block);
    let parts = emitter.users_parts(id);
    let (needs, checks) = (emitter.needs(id, &parts, &target), order::checks(&parts, &target));
    let fingerprint = target.inputs.iter().any(Option::is_some).then(|| {
        let feed = emitter.feed_record(id);
        quote! {
            #[inline]
            fn fingerprint(value: &Self, fingerprint: &mut $Fingerprint) {
                #feed
            }
        }
    });
    let methods =
        Methods { read, write, conform, checks: checks.within, inline: emitter.inline_bound(record) };
    let (methods, borrowing) = methods.spelled(&target);
    let items = quote!(#facts #needs #fingerprint #methods);
    let (beside, contexts) = (&binding.items, parts.iter().filter_map(|part| part.context(record)).collect());
    let checks = checks.beside;
    let numbers = super::forms::declare(&spec, &|name| {
        target.foreign.get(name).map(|Foreign { ty, .. }| quote!(<#ty as $derive::Number>::FORMS))
    });
    Implementation { beside: quote!(#(#beside)* #numbers #checks), items, borrowing, contexts }
}
