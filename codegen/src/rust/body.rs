//! The body of one function as it is built: what readers and writers do alike.

mod cells;
mod formats;
mod shared;

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use sniff_spec::ir::{Note, Path, Prim, Record, RecordId, ShapeId, Sites, Spec, StatementId, Type};

use super::names::{Namer, ident, snake};
use super::types::Within;
use super::value::{Hold, Value};
use super::{Emitter, spell};

/// The reader's or the writer's own part of a [`Body`].
pub(super) trait Side: Default + Sized {
    const WRITES: bool;

    /// Spells several of the first `statements` at once, if it can, and returns how many.
    fn run(body: &mut Body<'_, Self>, statements: &[StatementId]) -> Option<usize>;

    /// Spells one statement, without its actions.
    fn one(body: &mut Body<'_, Self>, id: StatementId);

    fn settle(body: &mut Body<'_, Self>, field: StatementId);
}

/// The path of an error: a pattern, and a variable for each `[]` in it.
#[derive(Clone, Default)]
pub(super) struct Place {
    pub(super) pattern: String,
    pub(super) indexes: Vec<TokenStream>,
}

pub(super) struct Body<'e, S> {
    pub(super) emitter: &'e Emitter<'e>,
    pub(super) spec: &'e Spec,
    pub(super) id: RecordId,
    pub(super) record: &'e Record,
    pub(super) side: S,
    /// The reader or the writer.
    pub(super) io: Ident,
    pub(super) place: Place,
    /// The variable that counts the iterations of each loop.
    pub(super) iterations: HashMap<StatementId, Ident>,
    /// The variables that some fields leave for a later statement.
    pub(super) waiting: HashMap<StatementId, Ident>,
    /// The notes of each struct around the statement.
    pub(super) notes: Vec<(ShapeId, Ident)>,
    /// The places of the fields that a derived type lends, by their names.
    pub(super) lent_places: HashMap<String, TokenStream>,
    pub(super) cells: Vec<Option<Value>>,
    /// Whether each cell is a variable that lives as long as the function.
    lasting: Vec<bool>,
    /// The type of each value that stands in for one that a guess has missed.
    empties: RefCell<Vec<TokenStream>>,
    /// Whether the record can be measured without its checksums, once that has been asked.
    pub(super) skips_sums: OnceCell<bool>,
    locals: Namer,
    out: TokenStream,
}

impl<'e, S: Side> Body<'e, S> {
    pub(super) fn new(emitter: &'e Emitter<'e>, id: RecordId) -> Self {
        let (spec, record) = (emitter.spec, &emitter.spec[id]);
        let mut locals = Namer::default();
        for name in RESERVED {
            locals.claim(name.into(), "_");
        }
        Self {
            emitter,
            spec,
            id,
            record,
            side: S::default(),
            io: ident(if S::WRITES { "writer" } else { "reader" }),
            place: Place::default(),
            iterations: HashMap::new(),
            waiting: HashMap::new(),
            notes: Vec::new(),
            lent_places: HashMap::new(),
            cells: vec![None; record.cells.len()],
            lasting: cells::lasting_cells(record),
            empties: RefCell::default(),
            skips_sums: OnceCell::new(),
            locals,
            out: TokenStream::new(),
        }
    }

    /// Keeps variables from shadowing the function's parameters.
    pub(super) fn reserve(&mut self, names: &[Ident]) {
        for name in names {
            self.locals.claim(name.to_string().trim_start_matches("r#").into(), "_");
        }
    }

    pub(super) fn emit(&mut self, code: TokenStream) {
        self.out.extend(code);
    }

    pub(super) fn finish(self) -> TokenStream {
        let (types, out) = (self.empties.take(), self.out);
        let names = (0..types.len()).map(empty_name);
        quote!(#(let #names = ::core::cell::OnceCell::<#types>::new();)* #out)
    }

    /// A reference to the default of a record or a `match`, if this is a writer and the type surely has one.
    pub(super) fn empty(&self, ty: &Type) -> Option<TokenStream> {
        let is_generated = matches!(ty, Type::Struct(_) | Type::Union(_)) && self.emitter.bound.is_none();
        let is_open = self.record.generics.iter().any(|generic| generic.argument.is_none());
        (S::WRITES && is_generated && !is_open).then(|| {
            let (name, value) = (empty_name(self.empties.borrow().len()), self.default_of(ty));
            self.empties.borrow_mut().push(self.ty(ty));
            quote!(#name.get_or_init(|| #value))
        })
    }

    pub(super) fn block(&mut self, mut rest: &[StatementId]) {
        while let Some(&id) = rest.first() {
            let taken = S::run(self, rest).unwrap_or_else(|| {
                self.statement(id, |body| S::one(body, id));
                1
            });
            rest = &rest[taken..];
        }
    }

    /// A variable that shadows nothing.
    pub(super) fn local(&mut self, name: &str) -> Ident {
        loop {
            let name = self.locals.claim(snake(name), "_");
            if !self.emitter.names.is_function(&name) {
                return ident(&name);
            }
        }
    }

    pub(super) fn bind(&mut self, name: &str, code: impl ToTokens) -> Ident {
        let name = self.local(name);
        self.emit(quote!(let #name = #code;));
        name
    }

    /// The same value, evaluated here and only once.
    pub(super) fn bind_once(&mut self, name: &str, value: Value) -> Value {
        if value.literal.is_some() {
            return value;
        }
        let (code, hold) = match value.hold {
            Hold::Place if !value.is_scalar() => (value.borrowed(), Hold::Ref),
            Hold::Temp => (value.code, Hold::Place),
            hold => (value.code, hold),
        };
        Value::place(self.bind(name, code), value.ty).held(hold).late_if(value.late)
    }

    /// The statements that `inner` emits, for a Rust block of their own.
    pub(super) fn braced<T>(&mut self, inner: impl FnOnce(&mut Self) -> T) -> (TokenStream, T) {
        let (outer, mark, place) = (std::mem::take(&mut self.out), self.locals.mark(), self.place.clone());
        let result = inner(self);
        self.locals.release(mark);
        self.place = place;
        (std::mem::replace(&mut self.out, outer), result)
    }

    /// Errors from here on have this path.
    pub(super) fn go_to(&mut self, path: &Path) {
        let iteration = |id| self.iterations.get(id).map_or(quote!(0), ToTokens::to_token_stream);
        self.place =
            Place { pattern: path.pattern.clone(), indexes: path.loops.iter().map(iteration).collect() };
    }

    pub(super) fn go_to_element(&mut self, index: &Ident) {
        self.place.pattern.push_str("[]");
        self.place.indexes.push(quote!(#index));
    }

    /// The value of a `Result`, whose error is returned with the current path.
    pub(super) fn with_path(&self, result: TokenStream) -> TokenStream {
        let Place { pattern, indexes } = &self.place;
        if pattern.is_empty() { quote!(#result?) } else { quote!(#result.inside(#pattern, [#(#indexes),*])?) }
    }

    /// The same for a call of the reader or the writer.
    pub(super) fn try_call(&self, call: TokenStream) -> TokenStream {
        let io = &self.io;
        self.with_path(quote!(#io.#call))
    }

    /// Emits such a call as a statement.
    pub(super) fn emit_try_call(&mut self, call: TokenStream) {
        let call = self.try_call(call);
        self.emit(quote!(#call;));
    }

    /// Emits a call that cannot fail.
    pub(super) fn emit_call(&mut self, call: TokenStream) {
        let io = &self.io;
        self.out.extend(quote!(#io.#call;));
    }

    /// Returns the error that a call makes, with the current path.
    pub(super) fn refuse(&self, call: TokenStream) -> TokenStream {
        let (io, Place { pattern, indexes }) = (&self.io, &self.place);
        let inside = (!pattern.is_empty()).then(|| quote!(.inside(#pattern, &[#(#indexes),*])));
        quote!(return $Err(#io.#call #inside))
    }

    /// The variable that has the notes of a struct.
    pub(super) fn notes_of(&self, shape: ShapeId) -> Option<&Ident> {
        let notes = self.notes.iter().rfind(|(holder, _)| *holder == shape);
        // A derived enum has no struct around its arms, so a variant's layout stands in.
        notes.or(self.notes.last().filter(|_| self.emitter.bound.is_some())).map(|(_, notes)| notes)
    }

    /// The sites whose notes the layout of a shape keeps.
    pub(super) fn sites_of(&self, shape: ShapeId) -> &'e Sites {
        let stands_in = self.emitter.bound.is_some() && self.spec[shape].sites.kinds.is_empty();
        &self.spec[if stands_in { self.record.shape } else { shape }].sites
    }

    /// What has the notes of a note's struct, and the note's site.
    pub(super) fn note_site(&self, note: Option<Note>) -> (TokenStream, proc_macro2::Literal) {
        let none = if S::WRITES { quote!($SavedNotes::default()) } else { quote!($Notes::default()) };
        let notes = note.and_then(|note| self.notes_of(note.shape)).map_or(none, |notes| quote!(#notes));
        (notes, spell::size(note.map_or(0, |note| note.site as usize)))
    }

    /// The reader's sink or the writer's saved note, for this run of a site.
    pub(super) fn note(&self, note: impl Into<Option<Note>>) -> TokenStream {
        let note = note.into();
        let (notes, site) = self.note_site(note);
        if S::WRITES && note.is_none() { quote!($None) } else { quote!(#notes.next(#site)) }
    }

    /// The reader's sink, where the runtime can do without one.
    pub(super) fn optional_note(&self, note: Option<Note>) -> TokenStream {
        if S::WRITES { self.note(note) } else { spell::option(note.map(|note| self.note(note))) }
    }

    pub(super) fn within(&self) -> Within {
        Within::Instance(self.id)
    }

    pub(super) fn ty(&self, ty: &Type) -> TokenStream {
        self.emitter.ty(ty, self.within())
    }

    pub(super) fn default_of(&self, ty: &Type) -> TokenStream {
        self.emitter.default_of(ty, self.within())
    }
}

/// No name from a spec has a capital here.
fn empty_name(index: usize) -> Ident {
    format_ident!("Empty{index}_")
}

pub(super) const WIDE: Type = Type::Int(Prim::I128);

/// The names that generated code uses without asking.
pub(super) const RESERVED: [&str; 9] =
    ["changes", "reader", "writer", "context", "value", "element", "captured", "other", "fingerprint"];
