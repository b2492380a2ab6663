//! The type of a user's field, as far as its tokens tell.

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use quote::quote;
use sniff_spec::ir::{Prim, Spec, Type};

use crate::rust::Names;

/// A type that the user wrote.
#[derive(Clone)]
pub struct RustType {
    /// As written.
    pub tokens: TokenStream,
    /// What it is known to be.
    pub kind: Kind,
}

/// What a [`RustType`] is known to be.
#[derive(Clone)]
pub enum Kind {
    /// An integer, a float or `bool`: its name in Rust, then its name on the wire, such as `u24`.
    Scalar(String, String),
    /// `String`, `&str` and the like.
    Text(Keeping),
    /// `Vec<u8>`, `&[u8]` and the like.
    Bytes(Keeping),
    /// The runtime's `Chars`.
    Chars,
    /// `Option<T>`
    Option(Box<RustType>),
    /// `Box<T>`
    Box(Box<RustType>),
    /// `Vec<T>`
    List(Box<RustType>),
    /// `[T; N]`
    Array(Box<RustType>, TokenStream),
    /// The runtime's `Ref<T>`.
    Ref(Box<RustType>),
    /// Any type, converted to and from this one by `TryFrom`.
    Converted(Box<RustType>),
    /// A type parameter.
    Parameter,
    /// A type that reads and writes itself, or that the user's functions do. In a bit field, a derived enum.
    Other,
    /// Just what generated code would have.
    Generated,
}

/// How bytes or text are kept.
#[derive(Clone, Copy, PartialEq)]
pub enum Keeping {
    /// In a `Cow` that may borrow from the input.
    Either,
    /// In memory of their own.
    Owned,
    /// As a reference to the input.
    Borrowed,
    /// In any of these ways.
    Unknown,
}

impl RustType {
    /// The number with this name in Rust.
    pub fn scalar(name: &str, span: Span) -> Self {
        let word = Ident::new(name, span);
        Self { tokens: quote!(#word), kind: Kind::Scalar(name.into(), name.into()) }
    }

    /// The type inside it, if it holds or stands for another.
    pub fn inner(&self) -> Option<&RustType> {
        match &self.kind {
            Kind::Option(inner) | Kind::Box(inner) | Kind::Converted(inner) => Some(inner),
            Kind::List(inner) | Kind::Array(inner, _) | Kind::Ref(inner) => Some(inner),
            _ => None,
        }
    }

    /// Itself, then each type inside it.
    pub fn layers(&self) -> impl Iterator<Item = &RustType> {
        std::iter::successors(Some(self), |ty| ty.inner())
    }

    /// The innermost type.
    pub fn leaf(&self) -> &RustType {
        self.inner().map_or(self, RustType::leaf)
    }

    /// The form of its numbers on the wire, if Rust has no type of that name.
    pub fn other_form(&self) -> Option<&str> {
        if let Kind::Scalar(rust, wire) = &self.leaf().kind { (rust != wire).then_some(wire) } else { None }
    }

    /// Itself, less any `Option`.
    pub fn present(&self) -> &RustType {
        if let Kind::Option(inner) = &self.kind { inner } else { self }
    }

    /// What is on the wire: itself, less any `Option`, `Box` and conversion.
    pub fn unwrapped(&self) -> &RustType {
        match &self.kind {
            Kind::Option(inner) | Kind::Box(inner) | Kind::Converted(inner) => inner.unwrapped(),
            _ => self,
        }
    }

    /// Notes whether the innermost type is one of these type parameters.
    pub fn mark_parameters(&mut self, names: &[String]) {
        match &mut self.kind {
            Kind::Option(inner) | Kind::Box(inner) | Kind::Converted(inner) => inner.mark_parameters(names),
            Kind::List(inner) | Kind::Array(inner, _) | Kind::Ref(inner) => inner.mark_parameters(names),
            Kind::Other if names.contains(&self.tokens.to_string()) => self.kind = Kind::Parameter,
            _ => {}
        }
    }

    /// Makes it hold every value of `ty` and no others, but for lists of the wrong length, if it can: a type of
    /// the user's own stands for a number, bytes or text by conversion.
    pub fn fit(&mut self, ty: &Type, spec: &Spec) -> bool {
        let (element, span) = (ty.element().filter(|_| !matches!(ty, Type::Text(_))), self.span());
        let has_length = |tokens: &TokenStream, wanted: &usize| {
            tokens.to_string().replace('_', "").parse().ok().is_none_or(|length: usize| length == *wanted)
        };
        match (&mut self.kind, ty) {
            (Kind::Box(inner) | Kind::Converted(inner), _) => inner.fit(ty, spec),
            (Kind::Ref(inner), Type::Union(id)) if spec[*id].is_ref => {
                spec.held(spec[*id].variants[0].shape).is_some_and(|entry| inner.fit(&entry, spec))
            }
            (_, Type::Union(id)) if spec[*id].is_ref => false,
            (Kind::Scalar(name, _), _) => scalar_name(ty, spec).as_ref() == Some(name),
            (Kind::Text(_), Type::Text(encoding)) => !encoding.is_raw(),
            (Kind::Bytes(_) | Kind::Chars, Type::Text(encoding)) => encoding.is_raw(),
            (Kind::Bytes(_), Type::Bytes(_)) => true,
            (Kind::Bytes(Keeping::Owned), _) => {
                self.kind = Kind::List(Self::scalar("u8", span).into());
                self.fit(ty, spec)
            }
            (Kind::Array(_, length), Type::Array(_, n) | Type::Bytes(Some(n))) if !has_length(length, n) => {
                false
            }
            (Kind::Array(..), Type::List(_) | Type::Bytes(None)) => false,
            (Kind::List(inner) | Kind::Array(inner, _), _) => element.is_some_and(|ty| inner.fit(&ty, spec)),
            (
                Kind::Other | Kind::Parameter,
                Type::Struct(_) | Type::Union(_) | Type::Extern(_) | Type::Param(_),
            ) => true,
            (Kind::Other | Kind::Parameter, _) => {
                Self::owning(ty, spec, span).map(|wire| self.kind = Kind::Converted(wire.into())).is_some()
            }
            _ => false,
        }
    }

    /// The type that owns a value made of numbers, bytes or text.
    pub(in crate::rust) fn owning(ty: &Type, spec: &Spec, span: Span) -> Option<Self> {
        let (tokens, kind) = match ty {
            Type::Text(encoding) if !encoding.is_raw() => (quote!($String), Kind::Text(Keeping::Owned)),
            Type::Text(_) | Type::Bytes(None) => (quote!($Vec<u8>), Kind::Bytes(Keeping::Owned)),
            Type::Bytes(Some(length)) | Type::Array(_, length) => {
                let element = Self::owning(&ty.element()?, spec, span)?;
                let inner = &element.tokens;
                (quote!([#inner; #length]), Kind::Array(element.into(), quote!(#length)))
            }
            Type::List(element) => {
                let element = Self::owning(element, spec, span)?;
                let inner = &element.tokens;
                (quote!($Vec<#inner>), Kind::List(element.into()))
            }
            _ => return Some(Self::scalar(&scalar_name(ty, spec)?, span)),
        };
        Some(Self { tokens, kind })
    }

    /// The type that is most like this one, among those that a slot of type `ty` can be widened to.
    pub(super) fn nearest(&self, ty: &Type) -> Type {
        let is_byte = |inner: &RustType| matches!(&inner.kind, Kind::Scalar(name, _) if name == "u8");
        match (&self.kind, ty, ty.element()) {
            (Kind::Box(inner) | Kind::Converted(inner), ..) => inner.nearest(ty),
            (Kind::Scalar(name, _), Type::Int(_) | Type::Enum(_), _) => {
                Type::Int(Prim { bits: name[1..].parse().unwrap_or(128), signed: name.starts_with('i') })
            }
            (Kind::Bytes(_), Type::Bytes(_), _) => Type::Bytes(None),
            (Kind::Array(inner, _), Type::Bytes(_), _) if is_byte(inner) => ty.clone(),
            (Kind::Array(inner, _), Type::Array(_, n) | Type::Bytes(Some(n)), Some(element)) => {
                Type::Array(inner.nearest(&element).into(), *n)
            }
            (Kind::List(inner) | Kind::Array(inner, _), _, Some(element)) => {
                Type::List(inner.nearest(&element).into())
            }
            _ => ty.clone(),
        }
    }

    /// The type of a list's elements, which from here on count as generated ones.
    pub(super) fn take_element(&mut self) -> RustType {
        let generated = Self { tokens: quote!(_), kind: Kind::Generated };
        match &mut self.kind {
            Kind::Option(inner) | Kind::Box(inner) | Kind::Converted(inner) => inner.take_element(),
            Kind::List(inner) | Kind::Array(inner, _) => std::mem::replace(inner, generated),
            _ => generated,
        }
    }

    /// Where it starts.
    pub fn span(&self) -> Span {
        self.words().next().map_or(Span::call_site(), |token| token.span())
    }

    /// Its tokens, without the group around a `$ty` of `macro_rules!`.
    fn words(&self) -> impl Iterator<Item = TokenTree> {
        self.tokens.clone().into_iter().flat_map(|token| match token {
            TokenTree::Group(group) if group.delimiter() == Delimiter::None => group.stream(),
            other => other.into(),
        })
    }

    /// Itself without its arguments, as it stands in an expression.
    pub(super) fn path(&self) -> TokenStream {
        self.words().take_while(|token| !is_punct(token, '<')).collect()
    }

    pub(super) fn name(&self) -> Option<Ident> {
        self.path().into_iter().last().and_then(|last| only_word(&last.into()))
    }

    pub(super) fn has_only_lifetimes(&self) -> bool {
        let arguments: Vec<_> = self.words().skip_while(|token| !is_punct(token, '<')).collect();
        arguments.windows(2).all(|pair| matches!(pair[1], TokenTree::Punct(_)) || is_punct(&pair[0], '\''))
    }

    /// The type called `name` in the same module.
    pub(super) fn beside(&self, mut name: Ident) -> Self {
        let mut path: Vec<_> = self.path().into_iter().collect();
        path.pop();
        name.set_span(self.span());
        Self { tokens: quote!(#(#path)* #name), kind: Kind::Other }
    }
}

fn is_punct(token: &TokenTree, symbol: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == symbol)
}

/// The word that is all of `tokens`.
pub(super) fn only_word(tokens: &TokenStream) -> Option<Ident> {
    let mut tokens = tokens.clone().into_iter();
    if let (Some(TokenTree::Ident(word)), None) = (tokens.next(), tokens.next()) { Some(word) } else { None }
}

fn scalar_name(ty: &Type, spec: &Spec) -> Option<String> {
    match ty {
        Type::Int(prim) => Some(prim.to_string()),
        Type::Enum(id) => Some(spec[*id].base.prim().to_string()),
        Type::Float(bits) => Some(format!("f{bits}")),
        Type::Bool => Some("bool".into()),
        _ => None,
    }
}

/// The simplest type that a user can write for `ty`.
pub fn suggestion(ty: &Type, spec: &Spec, names: &Names) -> String {
    let of = |ty| suggestion(ty, spec, names);
    match ty {
        Type::Text(encoding) if !encoding.is_raw() => "String".into(),
        Type::Text(_) | Type::Bytes(None) => "Vec<u8>".into(),
        Type::Bytes(Some(length)) => format!("[u8; {length}]"),
        Type::Array(element, length) => format!("[{}; {length}]", of(element)),
        Type::List(element) => format!("Vec<{}>", of(element)),
        Type::Union(id) if spec[*id].is_ref => {
            let entry = spec.held(spec[*id].variants[0].shape);
            format!("Ref<{}>", entry.map_or("()".into(), |entry| suggestion(&entry, spec, names)))
        }
        Type::Struct(id) | Type::Applied(id, _) => names.shape(*id).to_string(),
        Type::Union(id) => names.union(*id).to_string(),
        Type::Extern(id) => spec[*id].name.clone(),
        _ => scalar_name(ty, spec).unwrap_or_else(|| "T".into()),
    }
}
