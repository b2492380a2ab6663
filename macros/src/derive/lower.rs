//! Turns a struct or an enum with attributes into a record of the syntax tree.

mod codec;
mod field;
mod integer;
mod list;
mod mark;
mod names;
mod order;
mod pointer;
mod variant;
mod wire;

use std::collections::HashSet;

use proc_macro2::TokenStream;
use sniff_codegen::rust::bind::Foreign;
use sniff_spec::ast::{Block, Declaration, DeclarationKind, File, Name, Statement, StatementKind};
use sniff_spec::source::Span;
use syn::Result;

use super::attrs::Attrs;
use super::item::{Body, Item};
use super::places::Places;
use super::tags::Tags;

pub use field::wire_only;
pub use integer::digits;
pub use order::{Orders, Under};
pub use variant::no_room_for_tag;
pub use wire::named;

/// A number that only Rust can work out. The record takes each as one more parameter.
pub struct Outside {
    pub name: Name,
    /// The Rust expression; none for a member of a field, which is noted when the field is read or written.
    pub constant: Option<TokenStream>,
}

/// The state of lowering one item, and what it finds out.
pub struct Lowering<'a> {
    item: &'a Item<'a>,
    pub places: &'a Places,
    /// Whether the tree is for printing, with holes for what only Rust knows.
    printing: bool,
    pub orders: Orders,
    /// Whether the fields are bit fields.
    in_bits: bool,
    /// The `extern` types: one for each use of a user's type.
    pub foreign: Vec<(Name, Foreign)>,
    /// For each of them, the function that prints it.
    pub describers: Vec<TokenStream>,
    pub outside: Vec<Outside>,
    /// The names, such as `size` or `header.size`, that a count, a size, an offset or a tag uses.
    pub amounts: HashSet<String>,
    /// The user's codecs, checksums and numbers.
    pub helpers: Vec<(Declaration, TokenStream)>,
    /// What only the compiler can check, as items.
    pub checks: TokenStream,
    /// The fields so far, each with its place in `foreign` if it is one value of a user's type.
    scope: Vec<(String, Option<usize>)>,
}

impl<'a> Lowering<'a> {
    pub fn new(item: &'a Item<'a>, places: &'a Places) -> Result<Self> {
        Ok(Self {
            item,
            places,
            printing: false,
            orders: Orders::of(&item.attrs)?,
            in_bits: false,
            foreign: Vec::new(),
            describers: Vec::new(),
            outside: Vec::new(),
            amounts: HashSet::new(),
            helpers: Vec::new(),
            checks: TokenStream::new(),
            scope: Vec::new(),
        })
    }

    /// A fresh lowering of the same item, for printing.
    pub fn for_printing(&self) -> Result<Self> {
        Ok(Self { printing: true, amounts: self.amounts.clone(), ..Self::new(self.item, self.places)? })
    }

    /// The file whose first declaration is the item.
    pub fn file(&mut self, tags: Option<&Tags>) -> Result<File> {
        let mut declarations = vec![self.record(tags)?];
        let externs = self.foreign.iter().map(|(name, _)| Declaration {
            name: name.clone(),
            doc: String::new(),
            kind: DeclarationKind::Extern { borrows: false },
        });
        declarations.extend(externs.chain(self.helpers.iter().map(|(declaration, _)| declaration.clone())));
        Ok(File {
            stem: "derive".to_owned(),
            endian: Some(self.orders.of_file()),
            declarations,
            ..File::default()
        })
    }

    pub fn record(&mut self, tags: Option<&Tags>) -> Result<Declaration> {
        let item = self.item;
        let name = self.places.name(item.name(), &item.input.ident);
        let mut parameters = Vec::new();
        for parameter in item.attrs.fields("context") {
            parameters.push((self.parameter_type(parameter)?, parameter.name.clone()));
            self.scope.push((parameter.name.text.clone(), None));
        }
        let mut body = self.inherited_order();
        body.extend(self.chosen_order(&item.attrs)?);
        body.extend(self.magic(&item.attrs)?);
        body.extend(self.wire_fields(&item.attrs, "before")?);
        body.extend(match (&item.body, tags) {
            (Body::Struct(group), _) => {
                let fields = self.fields(&group.fields)?;
                self.region(&item.attrs, fields)?
            }
            (Body::Enum(variants), Some(tags)) => self.choice(variants, tags)?,
            (Body::Enum(_), None) => Block::new(),
        });
        body.extend(self.ending(&item.attrs)?);
        if !self.printing {
            parameters
                .extend(self.outside.iter().map(|o| (wire::named("i128", o.name.span), o.name.clone())));
        }
        let kind = DeclarationKind::Record { generics: Vec::new(), parameters, body };
        Ok(Declaration { name, doc: item.attrs.doc.clone(), kind })
    }

    /// The place of a key that `attrs` has.
    fn key_span(&self, attrs: &Attrs, word: &str) -> Span {
        self.places.add(attrs.key(word))
    }
}

pub fn statement(kind: StatementKind, span: Span) -> Statement {
    Statement { kind, span, doc: String::new() }
}
