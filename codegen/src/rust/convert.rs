//! Giving a value the type of the slot, the cell or the argument that it goes to.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_spec::ir::{Encoding, Prim, Type};

use super::body::{Body, Side};
use super::value::{Hold, Precedence, Value, is_scalar};
use super::{Emitter, spell};

/// Whether two types are one in Rust.
pub(super) fn same_in_rust(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Text(a), Type::Text(b)) => a.is_raw() == b.is_raw(),
        (Type::List(a), Type::List(b)) => same_in_rust(a, b),
        (Type::Array(a, n), Type::Array(b, m)) => n == m && same_in_rust(a, b),
        _ => a == b,
    }
}

pub(super) fn holds_bytes(ty: &Type) -> bool {
    matches!(ty, Type::Bytes(_) | Type::Text(Encoding::Char))
}

impl Emitter<'_> {
    /// An enum as its number, and anything else as it is.
    pub(super) fn number(&self, value: Value) -> Value {
        match value.ty {
            Type::Enum(id) => value.cast(self.spec[id].base.prim()),
            _ => value,
        }
    }

    /// One number, `bool` or enum as another.
    pub(super) fn scalar(&self, value: Value, to: &Type) -> Value {
        if value.ty == *to {
            return value;
        }
        let value = self.number(value);
        match (&value.ty, to) {
            (_, Type::Enum(id)) => {
                let (name, number) = (self.names.enumeration(*id), value.cast(self.spec[*id].base.prim()));
                let member = self.spec[*id].members.iter().position(|m| Some(m.value) == number.literal);
                let member = member.map(|member| self.names.member(*id, member));
                let code =
                    member.map_or_else(|| quote!(#name::from(#number)), |member| quote!(#name::#member));
                Value::temp(code, to.clone())
            }
            (_, Type::Int(prim)) => value.cast(*prim),
            (_, Type::Bool) => {
                let code = value.suffixed().operand(Precedence::BitOr);
                Value::new(quote!(#code != 0), Precedence::Compare, Type::Bool)
            }
            (Type::Float(32), _) => Value::temp(quote!($ops::widen(#value)), to.clone()),
            _ => {
                let float = if *to == Type::Float(32) { quote!(f32) } else { quote!(f64) };
                let code = value.suffixed().operand(Precedence::Unary);
                Value::new(quote!(#code as #float), Precedence::Loose, to.clone())
            }
        }
    }
}

impl<S: Side> Body<'_, S> {
    /// An owned value of type `to`, with the values of any late handles.
    pub(super) fn convert(&self, value: Value, to: &Type) -> Value {
        if value.is_scalar() {
            let writer = &self.io;
            let known = if value.late { Value::wide(quote!(#writer.value(#value))) } else { value };
            return self.emitter.scalar(known, to);
        }
        let (receiver, same) = (value.receiver(), !value.late && same_in_rust(&value.ty, to));
        let code = match to {
            _ if same && value.hold == Hold::Temp => return value,
            Type::Text(encoding) if !encoding.is_raw() => {
                let text = value.viewed();
                quote!($Cow::<str>::Owned($String::from(#text)))
            }
            Type::Bytes(None) => {
                let bytes = self.collected(&value, &Type::Int(Prim::U8));
                quote!($Cow::<[u8]>::Owned(#bytes))
            }
            Type::Text(_) => {
                let bytes = self.collected(&value, &Type::Int(Prim::U8));
                quote!($Chars::from(#bytes))
            }
            Type::List(element) => self.collected(&value, element),
            Type::Bytes(Some(_)) | Type::Array(..) if !same || value.hold == Hold::View => {
                self.arrayed(&value, to)
            }
            _ => quote!(#receiver.clone()),
        };
        Value::temp(code, to.clone())
    }

    fn converted_elements(&self, list: &Value, to: &Type) -> TokenStream {
        let (element, list) = (self.convert(list.element(quote!(element)), to), list.receiver());
        quote!(#list.iter().map(|element| #element))
    }

    fn collected(&self, list: &Value, to: &Type) -> TokenStream {
        if is_scalar(to) && !list.late && list.ty.element().as_ref() == Some(to) {
            let list = list.receiver();
            return quote!(#list.to_vec());
        }
        let elements = self.converted_elements(list, to);
        quote!(#elements.collect::<$Vec<_>>())
    }

    fn arrayed(&self, list: &Value, to: &Type) -> TokenStream {
        let (Type::Array(_, length) | Type::Bytes(Some(length))) = to else { return list.code.clone() };
        let element = to.element().unwrap_or(Type::Int(Prim::U8));
        let (elements, filler) = (self.converted_elements(list, &element), self.default_of(&element));
        let length = spell::size(*length);
        quote!($ops::array::<_, #length>(#elements, || #filler))
    }

    /// The same with a late handle for each integer.
    pub(super) fn to_late(&self, value: Value) -> Value {
        let code = match (value.is_scalar(), value.late) {
            (true, true) => return value,
            (false, true) if value.hold == Hold::Temp => return value,
            (true, false) => {
                let number = self.emitter.number(value.clone()).cast(Prim::I128).suffixed();
                quote!($Late::known(#number))
            }
            (false, _) => {
                let (element, list) = (self.to_late(value.element(quote!(element))), value.receiver());
                quote!(#list.iter().map(|element| #element).collect::<$Vec<_>>())
            }
        };
        Value::temp(code, value.ty).late_if(true)
    }

    /// What a function gets for an input that is late.
    pub(super) fn late_argument(&self, argument: &sniff_spec::ir::Expr) -> TokenStream {
        let late = self.handle(argument);
        if late.is_scalar() { late.code } else { late.borrowed() }
    }

    /// What a function that takes a number by value, and anything else by a view, gets for type `to`.
    pub(super) fn argument(&self, value: Value, to: &Type) -> TokenStream {
        let alike = match (value.ty.element(), to.element()) {
            (Some(a), Some(b)) => same_in_rust(&a, &b),
            _ => same_in_rust(&value.ty, to),
        };
        match (value.is_scalar(), alike && !value.late) {
            (true, _) => self.convert(value, to).code,
            (false, true) => value.borrowed(),
            (false, false) => self.convert(value, to).borrowed(),
        }
    }
}
