//! Lists whose items have no layout of their own, and the fingerprints by which their notes follow them.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use sniff_spec::ir::{Expr, ItemNotes, Origin, RecordId, ShapeId, StatementKind, Type, Wire};

use super::Emitter;
use super::body::{Body, Side};
use super::expr::bytes_of;
use super::names::ident;
use super::shape::{Opened, Stored};
use super::types::Within;
use super::value::Value;
use super::write::Writing;

/// The items of such a list.
pub(super) enum Items<'v> {
    /// Those of a loop, which have this shape.
    Passes(&'v Value, ShapeId),
    /// Those of an array.
    Elements(&'v Value),
    /// So many iterations that store nothing.
    Blank(TokenStream),
}

impl<S: Side> Body<'_, S> {
    /// The variable with the notes around a list, and the list's site, unless a derived type keeps no layout.
    fn list_site(&self, list: Option<ItemNotes>) -> Option<(Ident, proc_macro2::Literal)> {
        let list = list?;
        Some((self.notes_of(list.shape)?.clone(), super::spell::size(list.site as usize)))
    }

    /// The arguments that tell the runtime of the items: their count, and what adds one to a fingerprint.
    fn items_of(&self, items: &Items<'_>) -> TokenStream {
        let (emitter, element) = (self.emitter, quote!(element));
        let (list, feed) = match items {
            Items::Passes(list, shape) => (list, emitter.feed_slots(*shape, emitter.open(*shape, &element))),
            Items::Elements(list) => (list, emitter.feed(self.id, &list.element(&element))),
            Items::Blank(count) => return quote!(#count, &mut |_, _| {}),
        };
        let list = list.receiver();
        quote!(#list.len(), &mut |other, fingerprint| { let element = &#list[other]; #feed })
    }

    /// In a writer, finds out whose notes each item gets.
    pub(super) fn begin_list(&mut self, list: Option<ItemNotes>, items: &Items<'_>) -> Option<Ident> {
        let ((notes, site), items) = (self.list_site(list)?, self.items_of(items));
        Some(self.bind("owners", self.try_call(quote!(owners(&#notes, #site, #items)))))
    }

    /// In a reader, keeps what the items are known by. A lazy value is never written, so it needs none of that.
    pub(super) fn end_list(&mut self, list: Option<ItemNotes>, items: &Items<'_>) {
        if let Some((notes, site)) =
            self.list_site(list.filter(|list| list.is_last && self.emitter.parts.is_none()))
        {
            let items = self.items_of(items);
            self.emit(quote!(#notes.end_list(#site, #items);));
        }
    }

    /// Runs `inner` with the notes of the item at `index`. A writer gives the `owners` from `begin_list`.
    pub(super) fn in_item<T>(
        &mut self,
        (list, owners): (Option<ItemNotes>, Option<&Ident>),
        index: &impl quote::ToTokens,
        inner: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some((notes, site)) = self.list_site(list) else { return inner(self) };
        let (entering, leaving) = if S::WRITES {
            (quote!(&#owners, #index), quote!())
        } else {
            (quote!(), quote!(, #site, #index))
        };
        let outer = self.bind("outer", quote!(#notes.enter_item(#entering)));
        let result = inner(self);
        self.emit(quote!(#notes.leave_item(#outer #leaving);));
        result
    }
}

impl Emitter<'_> {
    /// Statements that add a value, which lies in this record, to `fingerprint`.
    fn feed(&self, record: RecordId, value: &Value) -> TokenStream {
        let (borrowed, receiver) = (value.borrowed(), value.receiver());
        match &value.ty {
            Type::Bool | Type::Int(_) | Type::Enum(_) => {
                let number = self.number(value.clone());
                quote!(fingerprint.number((#number) as i128);)
            }
            Type::Float(_) => {
                let wide = self.scalar(value.clone(), &Type::Float(64)).receiver();
                quote!(fingerprint.number(#wide.to_bits() as i128);)
            }
            Type::Bytes(_) | Type::Text(_) => {
                let bytes = bytes_of(value).viewed();
                quote!(fingerprint.bytes(#bytes);)
            }
            Type::Array(..) | Type::List(_) => {
                let each = self.feed(record, &value.element(quote!(element)));
                quote!(fingerprint.number(#receiver.len() as i128); for element in #receiver.iter() { #each })
            }
            Type::Struct(shape) | Type::Applied(shape, _) if self.spec[*shape].origin != Origin::Record => {
                let slots = self.feed_slots(*shape, self.open(*shape, &quote!(element)));
                quote!({ let element = #borrowed; fingerprint.nested(|fingerprint| { #slots }); })
            }
            Type::Struct(shape) | Type::Applied(shape, _) if self.bound.is_none() => {
                let function = self.names.function("fingerprint", self.spec[*shape].record);
                quote!(#function(#borrowed, fingerprint);)
            }
            Type::Union(id) => {
                let arms = self.spec[*id].variants.iter().enumerate().map(|(place, variant)| {
                    let (pattern, opened) = self.open_variant(*id, place, &ident("element"));
                    // The JSON of a `plain` format does not say which arm it means.
                    let place = super::spell::size(if self.spec.keeps_derived { 0 } else { place });
                    let slots = self.feed_slots(variant.shape, opened);
                    quote!(#pattern => { fingerprint.number(#place); #slots })
                });
                let scrutinee = self.scrutinee(value);
                quote!(match #scrutinee { #(#arms)* })
            }
            Type::Struct(_) | Type::Applied(..) | Type::Extern(_) | Type::Param(_) => {
                self.feed_users(record, value)
            }
        }
    }

    /// The same for a user's type. One that takes arguments cannot be written out of its turn, so it is asked.
    fn feed_users(&self, record: RecordId, value: &Value) -> TokenStream {
        let mut wires = self.spec[record].statements.iter().filter_map(|statement| match &statement.kind {
            StatementKind::Field(field) => Some(field.wire.leaf()),
            _ => None,
        });
        let wire = wires.find(|wire| match wire {
            Wire::Extern(id, ..) => self.is_use_of(*id, &value.ty),
            Wire::Param(index, _) => value.ty == Type::Param(*index),
            _ => false,
        });
        match wire {
            Some(Wire::Extern(id, arguments, _))
                if self.takes_references(*id)
                    || !arguments.iter().all(|argument| matches!(argument, Expr::Const(_))) =>
            {
                let (ty, value) = (self.ty(&Type::Extern(*id), Within::Instance(record)), value.borrowed());
                let call = quote!(<#ty as $SniffBlock>::fingerprint(#value, fingerprint););
                if self.has_users_functions(*id) { TokenStream::new() } else { call }
            }
            Some(wire) => {
                let call = Body::<Writing>::new(self, record).call_block(wire, Some(value));
                quote!(fingerprint.written(&mut |writer| #call);)
            }
            None => TokenStream::new(),
        }
    }

    fn feed_slots(&self, shape: ShapeId, opened: Opened) -> TokenStream {
        let slots = self.spec[shape].slots.iter().zip(opened.slots).enumerate();
        let each = slots.filter(|(_, (slot, _))| !slot.shown).map(|(index, (slot, own))| {
            let lent = self.lent_slot(shape, index, &own);
            let stored = lent.as_ref().map_or(own, |_| Stored { code: quote!(element), is_ref: true });
            let feed = |stored: &Stored| self.feed(self.spec[shape].record, &stored.value(slot));
            let code = if slot.optional {
                let (option, feed) =
                    (stored.borrowed(), feed(&Stored { code: quote!(element), is_ref: true }));
                quote!(match #option {
                    $Some(element) => { fingerprint.number(1); #feed }
                    $None => fingerprint.number(0),
                })
            } else {
                feed(&stored)
            };
            match lent {
                Some(lent) => {
                    quote!(if let $Some(element) = &$Fingerprint::converted(|| $Ok(#lent)) { #code })
                }
                None => code,
            }
        });
        each.collect()
    }

    /// Statements that add `value`, a reference to a record, to `fingerprint`.
    pub(super) fn feed_record(&self, id: RecordId) -> TokenStream {
        let shape = self.spec[id].shape;
        let slots = self.feed_slots(shape, self.open(shape, &quote!(value)));
        quote!(fingerprint.nested(|fingerprint| { #slots });)
    }

    /// The function that adds a record to a fingerprint.
    #[cfg(feature = "module")]
    pub(super) fn fingerprint_function(&self, id: RecordId) -> TokenStream {
        let (shape, name) = (self.spec[id].shape, self.names.function("fingerprint", id));
        let (ty, feed) = (self.record_type(id), self.feed_record(id));
        let open = self.parameters_in(&Type::Struct(shape), Within::Instance(id));
        let open = open.into_iter().map(|index| self.names.parameter(id, index));
        quote! {
            fn #name<'a #(, #open: $Argument<'a>)*>(value: &#ty, fingerprint: &mut $Fingerprint) {
                #feed
            }
        }
    }

    /// For each record, whether it needs that function.
    #[cfg(feature = "module")]
    pub(super) fn fingerprinted(&self) -> Vec<bool> {
        let (spec, mut shapes) = (self.spec, Vec::new());
        for statement in spec.records.iter().flat_map(|record| &record.statements) {
            if let StatementKind::Loop(repeat) = &statement.kind {
                shapes.extend(repeat.items.and(repeat.list).map(|list| list.item));
            }
        }
        let mut is_seen = vec![false; spec.shapes.len()];
        while let Some(shape) = shapes.pop() {
            if std::mem::replace(&mut is_seen[shape.0], true) {
                continue;
            }
            for slot in spec[shape].slots.iter().filter(|slot| !slot.shown) {
                let leaf = std::iter::successors(Some(slot.ty.clone()), Type::element).last();
                match leaf {
                    Some(Type::Struct(id) | Type::Applied(id, _)) => shapes.push(id),
                    Some(Type::Union(id)) => {
                        shapes.extend(spec[id].variants.iter().map(|variant| variant.shape))
                    }
                    _ => {}
                }
            }
        }
        spec.records.iter().map(|record| is_seen[record.shape.0]).collect()
    }
}
