//! How a shape's value is put together and taken apart. Readers and writers know no other way into one.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use sniff_spec::ir::{Constant, Form, Prim, Range, ShapeId, Slot, Type, UnionId};

use super::Emitter;
use super::value::{Hold, Precedence, Value};

/// A slot as it is stored, with its `Option` and its `Box`.
#[derive(Clone)]
pub(super) struct Stored {
    pub(super) code: TokenStream,
    /// Whether `code` is a reference to it, rather than its place.
    pub(super) is_ref: bool,
}

impl Stored {
    pub(super) fn borrowed(&self) -> TokenStream {
        let code = &self.code;
        if self.is_ref { quote!(#code) } else { quote!(&#code) }
    }

    /// Its value, once any `Option` is out of the way.
    pub(super) fn value(&self, slot: &Slot) -> Value {
        let (code, ty) = (&self.code, slot.ty.clone());
        match (slot.boxed, self.is_ref) {
            (false, false) => Value::place(code.clone(), ty),
            (false, true) => Value::behind(code.clone(), ty),
            (true, false) => Value::new(quote!(*#code), Precedence::Unary, ty).held(Hold::Place),
            (true, true) => Value::new(quote!(**#code), Precedence::Unary, ty).held(Hold::Place),
        }
    }
}

/// A shape's value, taken apart.
pub(super) struct Opened {
    pub(super) slots: Vec<Stored>,
    /// The place of its layout.
    pub(super) layout: Option<TokenStream>,
}

impl Emitter<'_> {
    /// The value of a shape, from those of its slots and its layout.
    pub(super) fn build(
        &self,
        id: ShapeId,
        mut values: Vec<TokenStream>,
        layout: Option<TokenStream>,
    ) -> TokenStream {
        if let Some(built) = self.build_bound(id, &values, layout.as_ref()) {
            return built;
        }
        let shape = &self.spec[id];
        if shape.form != Form::Struct {
            return values.pop().unwrap_or(quote!(()));
        }
        let fields = values.into_iter().enumerate().map(|(slot, value)| {
            let name = self.names.slot(id, slot);
            let is_shorthand = value.clone().into_iter().nth(1).is_none() && *name == value.to_string();
            if is_shorthand { value } else { quote!(#name: #value) }
        });
        let layout = shape.layout.then(|| layout.unwrap_or(quote!($Layout::default())));
        let fields = fields.chain(layout.map(|layout| quote!(_layout: #layout)));
        let name = self.names.shape(id);
        quote!(#name { #(#fields),* })
    }

    /// The value of a union, from the slots and the layout of an arm.
    pub(super) fn build_variant(
        &self,
        id: UnionId,
        variant: usize,
        values: Vec<TokenStream>,
        layout: Option<TokenStream>,
    ) -> TokenStream {
        let held = self.build(self.spec[id].variants[variant].shape, values, layout);
        if self.is_own_variant(id, variant) { held } else { self.variant_of(id, variant, held) }
    }

    /// A variant around what it holds, as an expression or a pattern.
    pub(super) fn variant_of(&self, id: UnionId, variant: usize, held: TokenStream) -> TokenStream {
        let union = &self.spec[id];
        if union.is_ref {
            return if variant == 0 { quote!($Ref::New(#held)) } else { quote!($Ref::Seen) };
        }
        let name =
            self.bound_type(&Type::Union(id)).unwrap_or_else(|| self.names.union(id).into_token_stream());
        let label = self.names.variant(id, variant);
        match self.spec[union.variants[variant].shape].form {
            Form::Unit => quote!(#name::#label),
            _ => quote!(#name::#label(#held)),
        }
    }

    /// One slot of `holder`, which is a shape's value by reference or, for a struct, a place.
    pub(super) fn slot(&self, id: ShapeId, slot: usize, holder: &TokenStream) -> Stored {
        if self.spec[id].form != Form::Struct {
            return Stored { code: holder.clone(), is_ref: true };
        }
        let name = self
            .bound_member(id, slot)
            .cloned()
            .unwrap_or_else(|| self.names.slot(id, slot).to_token_stream());
        Stored { code: quote!(#holder.#name), is_ref: false }
    }

    pub(super) fn layout_of(&self, id: ShapeId, holder: &TokenStream) -> Option<TokenStream> {
        let name = self.bound_layout(id).cloned().unwrap_or(quote!(_layout));
        self.spec[id].layout.then(|| quote!(#holder.#name))
    }

    pub(super) fn open(&self, id: ShapeId, holder: &TokenStream) -> Opened {
        let slots = (0..self.spec[id].slots.len()).map(|slot| self.slot(id, slot, holder)).collect();
        Opened { slots, layout: self.layout_of(id, holder) }
    }

    /// What a `match` on a union's value tests.
    pub(super) fn scrutinee(&self, value: &Value) -> TokenStream {
        value.borrowed()
    }

    /// The pattern of a variant, which may bind `name`, and the way from there to its slots.
    pub(super) fn open_variant(&self, id: UnionId, variant: usize, name: &Ident) -> (TokenStream, Opened) {
        if let Some(opened) = self.open_bound_variant(id, variant, name) {
            return opened;
        }
        let holder = quote!(#name);
        let opened = self.open(self.spec[id].variants[variant].shape, &holder);
        (self.variant_of(id, variant, holder), opened)
    }

    /// The type of a union's tags, wide enough for those that its subject could never have.
    pub(super) fn tag_type(&self, id: UnionId) -> Type {
        let union = &self.spec[id];
        let prim = match union.tag {
            Type::Int(prim) => prim,
            Type::Enum(id) => self.spec[id].base.prim(),
            _ => return union.tag.clone(),
        };
        let tags = union.variants.iter().filter_map(|variant| match variant.tag {
            Some(Constant::Int(tag)) => Some(Range::only(tag)),
            _ => None,
        });
        let range = tags.fold(prim.range(), Range::hull);
        if range == prim.range() { union.tag.clone() } else { Type::Int(Prim::holding(range)) }
    }

    /// The tag that a variant has or holds: a number, or a view of bytes or text.
    pub(super) fn variant_tag(&self, id: UnionId, variant: usize, opened: &Opened) -> Option<Value> {
        let variant = &self.spec[id].variants[variant];
        let tag = if variant.holds_tag {
            opened.slots[0].value(&self.spec[variant.shape].slots[0])
        } else {
            let (tag, ty) = (Value::constant(variant.tag.as_ref()?), self.tag_type(id));
            tag.literal
                .and_then(|tag| self.bound_constant(tag, &ty))
                .map_or(tag, |code| Value::temp(code, ty))
        };
        Some(if tag.is_scalar() { self.scalar(tag, &self.tag_type(id)) } else { tag.viewed() })
    }

    /// A `match` that gives the tag of a union's value, in `wrap`; `None` for a variant that has none.
    pub(super) fn tag_match(
        &self,
        id: UnionId,
        value: &Value,
        wrap: fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let arms = (0..self.spec[id].variants.len()).map(|variant| {
            let name =
                format_ident!("{}", if self.spec[id].variants[variant].holds_tag { "arm" } else { "_" });
            let (pattern, opened) = self.open_variant(id, variant, &name);
            let tag = self.variant_tag(id, variant, &opened).map_or(quote!($None), |tag| wrap(tag.code));
            quote!(#pattern => #tag,)
        });
        let scrutinee = self.scrutinee(value);
        quote!(match #scrutinee { #(#arms)* })
    }

    /// The tag of a union's value, all of whose variants have or hold one.
    pub(super) fn tag_of(&self, id: UnionId, value: &Value) -> Value {
        let receiver = value.receiver();
        let tag = match self.bound {
            Some(_) => self.bound_tag(id, value),
            None => Value::temp(quote!(#receiver.tag()), self.tag_type(id)),
        };
        if tag.is_scalar() { tag } else { tag.held(Hold::View) }
    }
}
