//! Writing one value to the wire, and refusing one that the wire cannot hold.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{
    Amount, Duty, Encoding, Fill, Import, IntEncoding, IntWire, ItemNotes, Length, Prim, Progress, Type, Wire,
};

use super::Writing;
use super::amount::Prepared;
use crate::rust::body::Body;
use crate::rust::expr::bytes_of;
use crate::rust::fingerprint::Items;
use crate::rust::fixed_size::{self, FixedSize};
use crate::rust::spell;
use crate::rust::value::Value;

impl Body<'_, Writing> {
    /// Writes a value that costs nothing to name again.
    pub(super) fn wire(&mut self, wire: &Wire, value: &Value, imports: &[Import]) {
        match wire {
            Wire::Int(int) | Wire::Enum(_, int) | Wire::Bool(int) => self.int(*int, value.clone()),
            Wire::Half(half, order) => {
                let (half, mut value) = (spell::half(*half), value.clone());
                if value.ty == Type::Float(64) {
                    value = self.calc(quote!($ops::narrow(#value)), Type::Float(32));
                }
                let bits =
                    self.calc(quote!(#half.narrow(#value)), Type::Int(Prim { bits: 16, signed: false }));
                self.int(IntWire::unsigned(16, *order), bits);
            }
            Wire::Float(bits, order) => {
                let ((method, big), ty) = (self.ordered(*order), Type::Float(*bits));
                let value = match (&value.ty, bits) {
                    (Type::Float(64), 32) => self.calc(quote!($ops::narrow(#value)), ty),
                    _ => self.convert(value.clone(), &ty),
                };
                self.emit_call(quote!(#method(#big #value)));
            }
            Wire::Run { length, .. } if matches!(value.ty, Type::List(_) | Type::Array(..)) => {
                self.array(&Wire::Int(IntWire::BYTE), length, (Progress::Sure, None), value, imports);
            }
            Wire::Run { encoding, length, fill } => self.units(*encoding, length, *fill, value),
            Wire::Array { element, length, progress, items } => match fixed_size::leaf(wire, &value.ty) {
                Some(FixedSize::Leaf { endian, .. }) => {
                    let (order, value) = (spell::order(endian), value.copied());
                    self.emit_call(quote!(#order(#value)));
                }
                _ => self.array(element, length, (*progress, *items), value, imports),
            },
            Wire::Computed(expr) => {
                let wanted = self.bind_once("wanted", self.convert(self.expr(expr), &value.ty).suffixed());
                if let copies @ [_, ..] = &self.spec.copies_in(expr)[..] {
                    let copies = copies.iter().map(|(own, others)| quote!((#own, #others)));
                    return self.emit_try_call(quote!(check_copies(#wanted, #value, &[#(#copies),*])));
                }
                let (wanted, found) = (wanted.borrowed(), value.borrowed());
                self.emit_try_call(match self.emitter.is_floats(&value.ty) {
                    true => quote!(check_computed($SameBits::same_bits(#wanted, #found))),
                    false => quote!(check_computed(#wanted == #found)),
                });
            }
            Wire::Record(..) | Wire::Extern(..) | Wire::Param(..) => {
                let call = self.with_path(self.call_block(wire, Some(value)));
                self.emit(quote!(#call;));
                self.import(imports, false);
            }
        }
    }

    pub(super) fn int(&mut self, wire: IntWire, value: Value) {
        let value = self.emitter.number(value);
        let too_wide = value.ty == Type::Int(Prim::U128) && wire.prim() != Prim::U128;
        let native = spell::native(wire).filter(|_| !too_wide && wire.range().covers(value.range()));
        if let Some((method, big)) = native.map(|order| self.ordered(order)) {
            let value = value.cast(wire.prim()).suffixed();
            return self.emit_call(quote!(#method(#big #value)));
        }
        let (format, value) = (self.format(wire), self.widened(value));
        match wire.encoding {
            IntEncoding::Spelled(_, note) => {
                let hint = self.note(note);
                self.emit_try_call(quote!(spelled(#format, #value, #hint)));
            }
            IntEncoding::From(offset) => {
                let mark = spell::int(offset.mark.into());
                self.emit_try_call(quote!(offset_from(#format, #mark, #value)));
            }
            _ => self.emit_try_call(quote!(int(#format, #value))),
        }
    }

    fn units(&mut self, encoding: Encoding, length: &Length, fill: Option<Fill>, value: &Value) {
        let units = self.encoding(encoding);
        let mut raw = match encoding {
            Encoding::Utf16(_) | Encoding::Latin1 => {
                let text = value.borrowed();
                let raw = self.bind("raw", self.try_call(quote!(encode(#text, #units))));
                Value::place(raw, Type::Bytes(None))
            }
            _ => bytes_of(value),
        };
        let is_sure = fill.is_none() && has_length(&raw.ty, length);
        let duty = match length {
            Length::Exact(amount) if !is_sure => Some(self.prepare_amount(amount)),
            _ => None,
        };
        if let Some(fill) = fill {
            let (bytes, width, hint) =
                (raw.borrowed(), self.width(length, duty.as_ref()), self.note(fill.note));
            let fill = spell::fill(fill);
            let mut filled =
                self.bind("filled", self.try_call(quote!(fill(#bytes, #units, #fill, #width, #hint))));
            if let Some(Prepared::Solve { late, scaling, .. }) =
                duty.as_ref().filter(|_| skips_lengths(length))
            {
                let stepped = self.try_call(quote!(fill_to_step(#filled, #late, #scaling)));
                filled = self.bind("filled", stepped);
            }
            if let Length::Until(_) = length {
                filled = self.bind("filled", quote!(#filled.to_vec()));
            }
            raw = Value::place(filled, Type::Bytes(None));
        }
        let (bytes, size) = (raw.borrowed(), raw.length(None));
        let count = if encoding.unit() == 1 { size } else { quote!((#size / 2)) };
        match (duty, length) {
            (Some(duty), _) => self.finish_amount(&duty, &count),
            (None, Length::Until(terminator)) => {
                let terminator = spell::int(*terminator);
                return self.emit_try_call(quote!(terminated(#bytes, #terminator, #units)));
            }
            (None, Length::Prefix(_)) => self.write_length(length, &count),
            (None, _) => {}
        }
        self.emit_call(if fill.is_some() { quote!(put_filled(#raw)) } else { quote!(put(#bytes)) });
        self.close(length, &Wire::Int(IntWire::BYTE));
    }

    /// The code units that a value is filled out to, if that is settled.
    fn width(&self, length: &Length, duty: Option<&Prepared<'_>>) -> TokenStream {
        match (duty, length) {
            (Some(Prepared::Solve { late, scaling, .. }), _) => {
                self.try_call(quote!(solved(#late, #scaling)))
            }
            (Some(Prepared::Check { wanted, .. }), _) => quote!($Some(#wanted)),
            (_, Length::Exact(amount)) => spell::option(Some(self.wide(&amount.value).code)),
            _ => quote!($None),
        }
    }

    fn array(
        &mut self,
        element: &Wire,
        length: &Length,
        (progress, items): (Progress, Option<ItemNotes>),
        list: &Value,
        imports: &[Import],
    ) {
        if !has_length(&list.ty, length) {
            self.write_length(length, &list.length(None));
        }
        let (elements, first) = (list.receiver(), list.element(quote!(element)));
        if let Length::Until(terminator) = length {
            let (ends, terminator) = (self.equals(&first, *terminator), spell::int(*terminator));
            let refusal = self.refuse(quote!(holds_terminator(#terminator, other)));
            self.emit(quote!(if let $Some(other) = #elements.iter().position(|element| #ends) { #refusal; }));
        }
        if let Some(fixed) = self.emitter.fixed_size(element, &first.ty).filter(|_| imports.is_empty()) {
            self.runs(&fixed, list, &first);
            return self.close(length, element);
        }
        let count = (*length != Length::ToEnd).then(|| list.length(None));
        if let Some(call) =
            self.call_bound_list(element, progress, count.as_ref(), Some(list)).filter(|_| imports.is_empty())
        {
            self.emit(quote!(#call;));
            return self.close(length, element);
        }
        if !matches!(list.ty, Type::Array(..)) {
            self.expect_elements(list, element);
        }
        let owners = self.begin_list(items, &Items::Elements(list));
        let (each, (index, item)) = self.braced(|this| {
            let (index, item) = (this.local("index"), this.local("item"));
            this.go_to_element(&index);
            this.progressing(progress, |this| {
                this.in_item((items, owners.as_ref()), &index, |this| {
                    this.wire(element, &list.element(&item), &[])
                });
                this.import(imports, true);
            });
            (index, item)
        });
        self.emit(quote!(for (#index, #item) in #elements.iter().enumerate() { #each }));
        let end = items.filter(|_| matches!(length, Length::Until(_)));
        self.in_item((end, owners.as_ref()), &list.length(None), |this| this.close(length, element));
    }

    /// Writes a list of fixed-size items, one of which is `element`.
    pub(super) fn runs(&mut self, fixed: &FixedSize, list: &Value, element: &Value) {
        let (size, list) = (spell::size(fixed.size()), list.borrowed());
        let encode =
            self.emitter.only(fixed).map(|only| quote!($Gather::<#size>::#only)).unwrap_or_else(|| {
                let calls = self.emitter.encode(fixed, element, 0);
                quote!(|element| $Gather::<#size>::default()#calls.bytes())
            });
        self.emit_call(quote!(runs(#list, #encode)));
    }

    /// What follows the last element.
    pub(super) fn close(&mut self, length: &Length, element: &Wire) {
        match (length, element.int()) {
            (Length::ToEnd, _) => self.emit_try_call(quote!(seal())),
            (Length::Until(terminator), Some(int)) => self.int(int, Value::int(*terminator)),
            _ => {}
        }
    }
}

/// Whether a type itself ensures the length.
fn has_length(ty: &Type, length: &Length) -> bool {
    matches!(ty, Type::Array(_, count) | Type::Bytes(Some(count)) if length.constant() == Some(*count as u64))
}

/// Whether a derived field is scaled or shifted, so that it cannot say every length.
fn skips_lengths(length: &Length) -> bool {
    matches!(length, Length::Exact(Amount { duty: Duty::Solve(solve), .. })
        if solve.scale != 1 || solve.rest.as_int() != Some(0))
}
