//! Reading one value from the wire.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use sniff_spec::ir::{
    ByteOrder, Encoding, Expr, Fill, Import, IntEncoding, IntWire, ItemNotes, Length, Prim, Progress, Range,
    Size, Type, Wire,
};

use super::Reading;
use crate::rust::body::Body;
use crate::rust::convert::holds_bytes;
use crate::rust::fingerprint::Items;
use crate::rust::fixed_size::{self, FixedSize};
use crate::rust::spell;
use crate::rust::value::{Hold, Precedence, Value};

/// Lengths that are a `usize` as they are.
const SHORT: Range = Range { min: 0, max: u32::MAX as i128 };

/// An array, with what its field asks of it.
struct Array<'w> {
    element: &'w Wire,
    length: &'w Length,
    progress: Progress,
    items: Option<ItemNotes>,
    name: &'w str,
    imports: &'w [Import],
}

impl Body<'_, Reading> {
    /// A number in the type of its wire, or anything else as a `ty` that can be moved.
    pub(super) fn wire(&mut self, wire: &Wire, ty: &Type, name: &str, imports: &[Import]) -> Value {
        match wire {
            Wire::Int(int) | Wire::Enum(_, int) => self.int(*int),
            Wire::Bool(int) => self.boolean(*int),
            Wire::Half(half, order) => {
                let (half, bits) = (spell::half(*half), self.int(IntWire::unsigned(16, *order)));
                Value::temp(quote!(#half.widen(#bits)), Type::Float(32))
            }
            Wire::Float(bits, order) => self.fixed(&Type::Float(*bits), *order),
            Wire::Run { length, .. } if matches!(ty, Type::List(_) | Type::Array(..)) => {
                let element = &Wire::Int(IntWire::BYTE);
                self.array(
                    &Array { element, length, progress: Progress::Sure, items: None, name, imports },
                    ty,
                )
            }
            Wire::Run { encoding, length, fill } => self.units(*encoding, length, *fill, ty),
            Wire::Array { element, length, progress, items } => match fixed_size::leaf(wire, ty) {
                Some(FixedSize::Leaf { endian, .. }) => {
                    let (order, name) = (spell::order(endian), self.ty(ty));
                    let raw = self.try_call(quote!(raw::<#name>()));
                    Value::temp(quote!(#raw.#order()), ty.clone())
                }
                _ => self
                    .array(&Array { element, length, progress: *progress, items: *items, name, imports }, ty),
            },
            Wire::Computed(expr) => {
                let value = self.bind_once(name, self.convert(self.expr(expr), ty).suffixed());
                if ty.element().is_some() || matches!(ty, Type::Text(_)) {
                    let items = value.clone().viewed();
                    self.emit_try_call(quote!(charge(::core::mem::size_of_val(#items))));
                }
                value
            }
            Wire::Record(..) | Wire::Extern(..) | Wire::Param(..) => {
                let call = self.new_handle(wire).unwrap_or_else(|| self.call_block(wire, None));
                let value = self.read_bound(wire).unwrap_or_else(|| self.with_path(call));
                let value = Value::temp(value, ty.clone());
                if imports.is_empty() {
                    return value;
                }
                let value = self.bind_once(name, value);
                self.import(imports, false);
                value
            }
        }
    }

    /// Keeps the current offset, for an error about what follows.
    pub(super) fn mark(&mut self) -> TokenStream {
        let reader = self.io.clone();
        self.bind("at", quote!(#reader.position())).into_token_stream()
    }

    fn fixed(&self, ty: &Type, order: ByteOrder) -> Value {
        let ((method, big), name) = (self.ordered(order), self.ty(ty));
        Value::temp(self.try_call(quote!(#method::<#name>(#big))), ty.clone())
    }

    fn int(&self, wire: IntWire) -> Value {
        if let Some(order) = spell::native(wire) {
            return self.fixed(&Type::Int(wire.prim()), order);
        }
        let format = self.format(wire);
        let call = match wire.encoding {
            IntEncoding::Spelled(_, note) => {
                let spot = note.map_or(quote!($Notes::default().next(0)), |note| self.note(note));
                quote!(spelled(#format, #spot))
            }
            IntEncoding::From(offset) => {
                let mark = spell::int(offset.mark.into());
                quote!(offset_from(#format, #mark))
            }
            _ => quote!(int(#format)),
        };
        Value::wide(self.try_call(call)).cast(wire.prim())
    }

    fn boolean(&mut self, wire: IntWire) -> Value {
        if wire.bits == 1 {
            return self.convert(self.int(wire), &Type::Bool);
        }
        let at = self.mark();
        let number = self.bind_once("number", self.int(wire));
        Value::temp(self.try_call(quote!(boolean(#at, #number))), Type::Bool)
    }

    /// A count or a size, as a `usize` that can be named again.
    pub(super) fn count(&mut self, expr: &Expr) -> TokenStream {
        self.length_from(self.expr(expr), self.record.range_of(expr))
    }

    fn length_from(&mut self, value: Value, range: Range) -> TokenStream {
        if value.literal.is_some_and(|length| SHORT.contains(length)) {
            return value.code;
        }
        let code = if SHORT.covers(range) {
            let value = value.operand(Precedence::Unary);
            quote!(#value as usize)
        } else {
            let value =
                if value.hold == Hold::Temp { self.bind_once("amount", value.suffixed()) } else { value };
            let value = if value.ty == Type::Int(Prim::U128) { self.widened(value) } else { value };
            self.try_call(quote!(length(#value)))
        };
        self.bind("count", code).into_token_stream()
    }

    /// The count that an expression or a prefix gives.
    pub(super) fn given(&mut self, length: &Length) -> Option<TokenStream> {
        match length {
            Length::Exact(amount) => Some(self.count(&amount.value)),
            Length::Prefix(prefix) => Some(self.length_from(self.int(*prefix), prefix.range())),
            Length::ToEnd | Length::Until(_) => None,
        }
    }

    fn units(&mut self, encoding: Encoding, length: &Length, fill: Option<Fill>, ty: &Type) -> Value {
        if let Type::Bytes(Some(count)) = ty {
            let count = spell::size(*count);
            let bytes = self.try_call(quote!(array::<#count>()));
            return Value::new(quote!(*#bytes), Precedence::Unary, ty.clone());
        }
        let (at, units) = ((!encoding.is_raw()).then(|| self.mark()), self.encoding(encoding));
        let call = match (self.given(length), length) {
            (Some(count), _) if encoding.unit() == 1 => quote!(bytes(#count)),
            (Some(count), _) => quote!(units(#count, #units)),
            (None, Length::Until(terminator)) => {
                let terminator = spell::int(*terminator);
                quote!(terminated(#terminator, #units))
            }
            (None, _) => quote!(all_units(#units)),
        };
        let mut raw = self.try_call(call);
        if at.is_some() || fill.is_some() {
            raw = self.bind("raw", raw).into_token_stream();
        }
        if let Some(fill) = fill {
            let (reader, is_constant, spot) =
                (&self.io, length.constant().is_some(), self.optional_note(fill.note));
            let fill = spell::fill(fill);
            raw = quote!(#reader.unfill(#raw, #units, #fill, #is_constant, #spot));
        }
        let code = match (at, ty) {
            (Some(at), _) => self.try_call(quote!(text(#at, #raw, #units))),
            (None, Type::Text(_)) => quote!($Chars(#raw)),
            (None, _) => raw,
        };
        Value::temp(code, ty.clone())
    }

    fn array(&mut self, array: &Array<'_>, ty: &Type) -> Value {
        let held = ty.element().unwrap_or(Type::Int(Prim::U8));
        if let Type::Array(_, count) | Type::Bytes(Some(count)) = ty {
            let (each, index) = self.braced(|this| {
                let index = this.local("index");
                let element = this.element(array, &held, &index);
                this.emit(quote!($Ok(#element)));
                index
            });
            let count = spell::size(*count);
            let elements = self.bind(array.name, quote!($ops::try_array::<_, #count>(|#index| { #each })?));
            let elements = Value::place(elements, ty.clone());
            self.end_list(array.items, &Items::Elements(&elements));
            return elements;
        }
        let count = self.given(array.length);
        let fixed = self.emitter.fixed_size(array.element, &held);
        let list =
            match fixed.filter(|_| array.imports.is_empty() && !matches!(array.length, Length::Until(_))) {
                Some(fixed) => self.bind(array.name, self.runs(&fixed, count)),
                None => self.elements(array, &held, count),
            };
        match ty {
            Type::Text(_) => Value::temp(quote!($Chars::from(#list)), ty.clone()),
            _ if holds_bytes(ty) => Value::temp(quote!($Cow::<[u8]>::Owned(#list)), ty.clone()),
            _ => Value::place(list, ty.clone()),
        }
    }

    /// A list of fixed-size items: so many, or up to the end of the region.
    pub(super) fn runs(&self, item: &FixedSize, count: Option<TokenStream>) -> TokenStream {
        let (reader, size, parts) = (&self.io, spell::size(item.size()), item.parts(""));
        let count = count.unwrap_or_else(|| quote!(#reader.remaining().div_ceil(#size)));
        let decode = self.emitter.only(item).map(|only| quote!($Run::#only)).unwrap_or_else(|| {
            let item = self.emitter.decode(item, &quote!(element), 0);
            quote!(|element| #item)
        });
        self.try_call(quote!(runs::<#size, _>(#count, &[#(#parts),*], #decode)))
    }

    /// An empty list, with room for `count` items of at least `size` bytes.
    pub(super) fn new_list(&mut self, name: &str, count: Option<&TokenStream>, size: Size) -> Ident {
        let (list, reader, size) = (self.local(name), &self.io, spell::size(size.least_usize()));
        let value = count.map_or(quote!($Vec::new()), |count| quote!(#reader.list(#count, #size)));
        self.emit(quote!(let mut #list = #value;));
        list
    }

    fn elements(&mut self, array: &Array<'_>, held: &Type, count: Option<TokenStream>) -> Ident {
        let call = self.call_bound_list(array.element, array.progress, count.as_ref(), None);
        if let Some(call) = call.filter(|_| array.imports.is_empty()) {
            return self.bind(array.name, call);
        }
        let most = count.clone().or((*array.length == Length::ToEnd).then(|| quote!(usize::MAX)));
        let list = self.new_list(array.name, most.as_ref(), array.element.size(self.spec));
        let (each, index) = self.braced(|this| {
            let index =
                if count.is_some() { this.local("index") } else { this.bind("index", quote!(#list.len())) };
            this.emit_try_call(quote!(make_room(&mut #list)));
            let element = this.element(array, held, &index);
            this.emit(quote!($Reader::fill_room(&mut #list, #element);));
            index
        });
        let reader = &self.io;
        self.emit(match (count, array.length) {
            (Some(count), _) => quote!(for #index in 0..#count { #each }),
            (None, Length::Until(_)) => quote!(loop { #each }),
            (None, _) => quote!(while #reader.remaining() > 0 { #each }),
        });
        let elements = Value::place(&list, Type::List(Box::new(held.clone())));
        self.end_list(array.items, &Items::Elements(&elements));
        list
    }

    fn element(&mut self, array: &Array<'_>, held: &Type, index: &Ident) -> TokenStream {
        self.go_to_element(index);
        let mut code = TokenStream::new();
        self.progressing(array.progress, |this| {
            let value = this.in_item((array.items, None), index, |this| {
                let value = this.wire(array.element, held, "elements", &[]);
                if value.hold == Hold::Temp { this.bind_once("item", value) } else { value }
            });
            this.import(array.imports, true);
            if let Length::Until(terminator) = array.length {
                let ends = this.equals(&value, *terminator);
                this.emit(quote!(if #ends { break; }));
            }
            code = if value.is_scalar() { this.convert(value, held).code } else { value.code };
        });
        code
    }
}
