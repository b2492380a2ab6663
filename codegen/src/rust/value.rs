//! A Rust expression, with what the emitter must know to use it in another.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use sniff_spec::ir::{Constant, Encoding, Prim, Range, Type};

use super::spell;

/// How tightly an expression binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    /// `if` and `as`. A cast binds more tightly, but not before `<`, and it reads better in brackets.
    Loose,
    Or,
    And,
    Compare,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sum,
    Product,
    Unary,
    Postfix,
}

/// How an expression holds a value that is not a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hold {
    /// It makes one, which can be moved.
    Temp,
    /// It is the place of one.
    Place,
    /// It is a reference to one.
    Ref,
    /// It is a `&[T]` or a `&str` with the same content.
    View,
}

#[derive(Clone)]
pub(super) struct Value {
    pub(super) code: TokenStream,
    pub(super) precedence: Precedence,
    pub(super) ty: Type,
    pub(super) hold: Hold,
    /// Whether it has the runtime's `Late` for each integer, and a `Vec` for each array.
    pub(super) late: bool,
    /// Set for an integer literal, which has no suffix and so takes any type.
    pub(super) literal: Option<i128>,
}

pub(super) fn is_scalar(ty: &Type) -> bool {
    matches!(ty, Type::Bool | Type::Int(_) | Type::Float(_) | Type::Enum(_))
}

impl Value {
    pub(super) fn new(code: TokenStream, precedence: Precedence, ty: Type) -> Self {
        Self { code, precedence, ty, hold: Hold::Temp, late: false, literal: None }
    }

    /// A call, or anything else that binds as tightly.
    pub(super) fn temp(code: TokenStream, ty: Type) -> Self {
        Self::new(code, Precedence::Postfix, ty)
    }

    pub(super) fn place(code: impl ToTokens, ty: Type) -> Self {
        Self::temp(code.into_token_stream(), ty).held(Hold::Place)
    }

    /// What `reference` leads to.
    pub(super) fn behind(reference: impl ToTokens, ty: Type) -> Self {
        if is_scalar(&ty) {
            Self::new(quote!(*#reference), Precedence::Unary, ty)
        } else {
            Self::temp(reference.into_token_stream(), ty).held(Hold::Ref)
        }
    }

    /// An `i128` from the runtime.
    pub(super) fn wide(code: TokenStream) -> Self {
        Self::temp(code, Type::Int(Prim::I128))
    }

    pub(super) fn int(value: i128) -> Self {
        let precedence = if value < 0 { Precedence::Unary } else { Precedence::Postfix };
        let ty = Type::Int(Prim::holding(Range::only(value)));
        Self { literal: Some(value), ..Self::new(spell::int(value), precedence, ty) }
    }

    pub(super) fn constant(constant: &Constant) -> Self {
        match constant {
            Constant::Int(value) => Self::int(*value),
            Constant::Bool(value) => Self::temp(quote!(#value), Type::Bool),
            Constant::Float(bits) => Self::temp(spell::float(*bits), Type::Float(64)),
            Constant::Text(text) => Self::temp(quote!(#text), Type::Text(Encoding::Utf8)).held(Hold::View),
            Constant::Bytes(bytes) => {
                Self::behind(Literal::byte_string(bytes), Type::Bytes(Some(bytes.len())))
            }
        }
    }

    pub(super) fn held(self, hold: Hold) -> Self {
        Self { hold, ..self }
    }

    pub(super) fn late_if(self, late: bool) -> Self {
        Self { late, ..self }
    }

    pub(super) fn is_scalar(&self) -> bool {
        is_scalar(&self.ty)
    }

    /// In brackets, unless it binds at least this tightly.
    pub(super) fn operand(&self, least: Precedence) -> TokenStream {
        let code = &self.code;
        if self.precedence < least { quote!((#code)) } else { code.clone() }
    }

    /// As it stands before a dot.
    pub(super) fn receiver(&self) -> TokenStream {
        self.operand(Precedence::Postfix)
    }

    /// A reference, which coerces to a view where a function asks for one.
    pub(super) fn borrowed(&self) -> TokenStream {
        if matches!(self.hold, Hold::Ref | Hold::View) {
            return self.code.clone();
        }
        let code = self.operand(Precedence::Unary);
        quote!(&#code)
    }

    /// A copy of a number, or of an array of numbers.
    pub(super) fn copied(&self) -> TokenStream {
        let code = &self.code;
        if self.hold == Hold::Ref { quote!(*#code) } else { code.clone() }
    }

    /// A list, bytes or text as just a `&[T]` or a `&str`.
    pub(super) fn viewed(self) -> Self {
        if self.hold == Hold::View {
            return self;
        }
        let code = self.receiver();
        Self { code: quote!(&#code[..]), precedence: Precedence::Unary, hold: Hold::View, ..self }
    }

    /// A literal with its type spelled out, for where nothing else gives one.
    pub(super) fn suffixed(self) -> Self {
        match (self.literal, &self.ty) {
            (Some(value), Type::Int(prim)) => {
                Self { code: spell::suffixed(value, &format!("_{prim}")), literal: None, ..self }
            }
            _ => self,
        }
    }

    /// An integer in another type, which is known to hold it.
    pub(super) fn cast(self, to: Prim) -> Self {
        let (ty, name) = (Type::Int(to), spell::prim(to));
        let Type::Int(from) = self.ty else {
            return Self::temp(quote!(#name::from(#self)), ty);
        };
        if from == to || self.literal.is_some_and(|value| to.range().contains(value)) {
            Self { ty, ..self }
        } else if to.bits > from.bits && (to.signed || !from.signed) && self.literal.is_none() {
            Self::temp(quote!(#name::from(#self)), ty)
        } else {
            let code = self.suffixed().operand(Precedence::Unary);
            Self::new(quote!(#code as #name), Precedence::Loose, ty)
        }
    }

    /// The values that an integer can have, as far as its type or its digits tell.
    pub(super) fn range(&self) -> Range {
        match (self.literal, &self.ty) {
            (Some(value), _) => Range::only(value),
            (_, Type::Int(prim)) => prim.range(),
            (_, Type::Bool) => Range { min: 0, max: 1 },
            _ => Range::ALL,
        }
    }

    /// The code units of text in `encoding`, or else the elements, as a `usize`.
    pub(super) fn length(&self, encoding: Option<Encoding>) -> TokenStream {
        match encoding {
            Some(encoding @ (Encoding::Utf16(_) | Encoding::Latin1)) => {
                let (encoding, text) = (spell::encoding(encoding), self.borrowed());
                quote!(#encoding.units_in(#text))
            }
            _ => {
                let list = self.receiver();
                quote!(#list.len())
            }
        }
    }

    /// An element of this list, given a reference to it.
    pub(super) fn element(&self, reference: impl ToTokens) -> Self {
        Self::behind(reference, self.ty.element().unwrap_or(Type::Int(Prim::U8))).late_if(self.late)
    }

    /// The opposite of a `bool`.
    pub(super) fn negated(&self) -> Self {
        let code = self.operand(Precedence::Unary);
        Self::new(quote!(!#code), Precedence::Unary, Type::Bool)
    }
}

impl ToTokens for Value {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.code.to_tokens(tokens);
    }
}
