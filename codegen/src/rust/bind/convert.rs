//! Between the value of a slot and the user's field that holds it.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use sniff_spec::ir::{Prim, ShapeId, Type};

use super::{Keeping, Kind, RustType};
use crate::rust::Emitter;
use crate::rust::body::{Body, Side};
use crate::rust::shape::Stored;

pub(super) fn needs_conversion(user: &RustType, ty: &Type) -> bool {
    adopt(user, ty, &TokenStream::new()).is_some()
}

/// The user's value from the `code` of a `ty`, unless they are the same. It may use `?`.
fn adopt(user: &RustType, ty: &Type, code: &TokenStream) -> Option<TokenStream> {
    let (own, element) = (&user.tokens, ty.element().unwrap_or(Type::Int(Prim::U8)));
    let inner_or_same = |inner| adopt(inner, ty, code).unwrap_or_else(|| code.clone());
    let elements = |inner| adopt(inner, &element, &quote!(element));
    let each = |inner| elements(inner).map(|each| quote!($derive::each(#code, |element| $Ok(#each))?));
    match (&user.kind, ty) {
        (Kind::Bytes(Keeping::Either), Type::Bytes(_)) | (Kind::Text(Keeping::Either) | Kind::Chars, _) => {
            None
        }
        (Kind::Bytes(_) | Kind::Text(_), _) | (Kind::Array(..), Type::Bytes(None)) => {
            Some(quote_spanned!(user.span()=> <#own as $derive::Keep<_>>::keep(#code)?))
        }
        (Kind::Box(inner), Type::Bytes(None)) if matches!(inner.kind, Kind::Array(..)) => {
            Some(quote!(<#own as $derive::Keep<_>>::keep(#code)?))
        }
        (Kind::Box(inner), Type::List(_)) if matches!(inner.kind, Kind::Array(..)) => {
            let list = inner.inner().and_then(each).unwrap_or_else(|| code.clone());
            Some(quote!($derive::boxed_array(#list)?))
        }
        (Kind::Box(inner), _) => {
            let inner = inner_or_same(inner);
            Some(quote!($Box::new(#inner)))
        }
        (Kind::Converted(inner), _) => {
            let (wire, value) = (&inner.tokens, inner_or_same(inner));
            Some(quote!(<#own as $derive::Represents<#wire>>::from_wire(#value)?))
        }
        (Kind::List(inner), _) => each(inner),
        (Kind::Array(inner, _), _) => {
            let list = each(inner).or_else(|| matches!(ty, Type::List(_)).then(|| code.clone()))?;
            Some(quote!($derive::array(#list)?))
        }
        (Kind::Other | Kind::Parameter, Type::Int(_)) => {
            Some(quote!(<#own as $derive::FromNumber>::from_bits(#code)?))
        }
        _ => None,
    }
}

/// Something that is written as a `ty`, from a `reference` to the user's value, unless that will do as it is.
fn lend(user: &RustType, ty: &Type, reference: &TokenStream) -> Option<TokenStream> {
    let (own, element) = (&user.tokens, ty.element().unwrap_or(Type::Int(Prim::U8)));
    match (&user.kind, ty) {
        (Kind::Box(inner), _) => {
            let lent = lend(inner, ty, &quote!(&**#reference));
            lent.or_else(|| match (&inner.kind, ty) {
                (Kind::Array(..), Type::List(_) | Type::Bytes(None)) => Some(quote!(&(#reference)[..])),
                (Kind::Scalar(..) | Kind::Array(..), _) => Some(quote!(**#reference)),
                _ => None,
            })
        }
        (Kind::Converted(inner), _) => {
            let wire = &inner.tokens;
            let value = quote!(<#own as $derive::Represents<#wire>>::to_wire(#reference)?);
            Some(lend(inner, ty, &quote!((&#value))).unwrap_or(value))
        }
        (Kind::List(inner) | Kind::Array(inner, _), _) => {
            let each = lend(inner, &element, &quote!(element))?;
            let list = quote!($derive::each((#reference).iter(), |element| $Ok(#each))?);
            Some(if let Type::Array(_, length) = ty {
                quote!($derive::array::<_, #length>(#list)?)
            } else {
                list
            })
        }
        (Kind::Other | Kind::Parameter, Type::Int(prim)) => {
            let prim = crate::rust::spell::prim(*prim);
            let number = quote!(<#own as $derive::FromNumber>::to_bits(#reference));
            Some(quote!(<i128 as $derive::Represents<#prim>>::to_wire(&#number)?))
        }
        _ => None,
    }
}

impl Emitter<'_> {
    /// Whether a slot's value differs from the user's.
    pub(in crate::rust) fn is_converted(&self, shape: ShapeId, slot: usize) -> bool {
        self.conversions().is_some_and(|all| all.contains_key(&(shape, slot)))
    }

    /// The code that converts a slot to what is written, if it needs any. It may use `?`.
    pub(in crate::rust) fn lent_slot(
        &self,
        shape: ShapeId,
        index: usize,
        stored: &Stored,
    ) -> Option<TokenStream> {
        let ((user, _), slot) = (self.conversions()?.get(&(shape, index))?, &self.spec[shape].slots[index]);
        let reference = stored.borrowed();
        if !slot.optional {
            return lend(user, &slot.ty, &quote!((#reference)));
        }
        let value = lend(user, &slot.ty, &quote!(element))?;
        Some(quote!(match #reference { $Some(element) => $Some(#value), $None => $None }))
    }

    /// The user's value from the `code` of a slot's. It may use `?`.
    pub(in crate::rust) fn users_value(&self, shape: ShapeId, slot: usize, code: TokenStream) -> TokenStream {
        let converted = self.conversions().and_then(|all| all.get(&(shape, slot)));
        converted.and_then(|(user, _)| adopt(user, &self.spec[shape].slots[slot].ty, &code)).unwrap_or(code)
    }

    /// Whether it must be converted before it can be written.
    pub(in crate::rust) fn is_lent(&self, shape: ShapeId, slot: usize) -> bool {
        let converted = self.conversions().and_then(|all| all.get(&(shape, slot)));
        converted.is_some_and(|(user, _)| {
            lend(user, &self.spec[shape].slots[slot].ty, &TokenStream::new()).is_some()
        })
    }
}

impl<S: Side> Body<'_, S> {
    /// Keeps the reader's place, for a conversion that may fail after the reader is gone.
    pub(in crate::rust) fn field_start(&mut self) -> TokenStream {
        let reader = &self.io;
        let start = self.bind("at", quote!(#reader.field_start()));
        quote!(#start)
    }

    /// The user's value from the `code` that was just read into a slot, from the offset `start` on.
    pub(in crate::rust) fn adopted(
        &mut self,
        (shape, slot): (ShapeId, usize),
        start: Option<TokenStream>,
        code: TokenStream,
    ) -> TokenStream {
        let converted = self.emitter.conversions().and_then(|all| all.get(&(shape, slot)));
        let ty = &self.spec[shape].slots[slot].ty;
        let Some(value) = converted.and_then(|(user, _)| adopt(user, ty, &quote!(other))) else {
            return code;
        };
        let start = start.unwrap_or_else(|| self.field_start());
        let converted = self.with_path(quote!(#start.converted(|| $Ok(#value))));
        quote!({ let other = #code; #converted })
    }

    /// One slot as it is written, given a `reference` to the user's value, unless that will do as it is.
    pub(in crate::rust) fn lent_value(
        &mut self,
        shape: ShapeId,
        index: usize,
        reference: &TokenStream,
    ) -> Option<Stored> {
        let ((user, _), slot) =
            (self.emitter.conversions()?.get(&(shape, index))?, &self.spec[shape].slots[index]);
        let value = lend(user, &slot.ty, reference)?;
        let name = self.bind(&slot.name, self.try_call(quote!(converted(|| $Ok(#value)))));
        Some(Stored { code: quote!(#name), is_ref: false })
    }

    /// The slots of a shape as they are written.
    pub(in crate::rust) fn lent(&mut self, shape: ShapeId, mut slots: Vec<Stored>) -> Vec<Stored> {
        let Some(all) = self.emitter.conversions() else { return slots };
        let place = self.place.clone();
        for (index, (stored, slot)) in slots.iter_mut().zip(&self.spec[shape].slots).enumerate() {
            let Some(value) = self.emitter.lent_slot(shape, index, stored) else { continue };
            self.go_to(&all[&(shape, index)].1);
            let name = self.bind(&slot.name, self.try_call(quote!(converted(|| $Ok(#value)))));
            *stored = Stored { code: quote!(#name), is_ref: false };
        }
        self.place = place;
        slots
    }
}
