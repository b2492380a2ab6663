//! The spec's type for a Rust type and its attributes.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use sniff_codegen::rust::bind::{Foreign, Kind, RustType, mentions};
use sniff_spec::ast::{Expr, ExprKind, Fill, Length, Name, Type, TypeKind};
use sniff_spec::source::Span;
use syn::Result;
use syn::parse::{ParseStream, Parser};

use super::Lowering;
use crate::derive::attrs::{Attrs, WireField};
use crate::derive::describe::hole;
use crate::derive::expr::number;
use crate::derive::places::{Places, mistake, spelling};
use crate::derive::references;
use crate::derive::types::{is_scalar, plain_type, scalar_in_rust};

pub fn named(name: impl Into<String>, span: Span) -> Type {
    let name = Name { text: name.into(), span };
    Type { kind: TypeKind::Named { name, generics: Vec::new(), arguments: Vec::new() }, span }
}

pub(super) fn array(element: Type, length: Length, fill: Option<Fill>, span: Span) -> Type {
    Type { kind: TypeKind::Array { element: Box::new(element), length, fill }, span }
}

/// The attributes of a field and of the elements around one part of it, the innermost first.
#[derive(Clone, Copy)]
pub(super) struct Layers<'a> {
    pub attrs: &'a Attrs,
    pub outer: Option<&'a Layers<'a>>,
}

impl<'a> Layers<'a> {
    pub fn of(attrs: &'a Attrs) -> Self {
        Self { attrs, outer: None }
    }

    /// Those of the field itself.
    pub fn field(&self) -> &'a Attrs {
        self.outer.map_or(self.attrs, Layers::field)
    }

    /// The nearest attributes with `word`, which a list hands down to its elements.
    pub fn with(&self, word: &str) -> &'a Attrs {
        self.outer.filter(|_| self.attrs.key(word).is_none()).map_or(self.attrs, |outer| outer.with(word))
    }
}

impl Lowering<'_> {
    pub(super) fn wire(&mut self, ty: &RustType, layers: Layers) -> Result<Type> {
        let span = self.places.add(&ty.tokens);
        let (attrs, no_attrs) = (layers.attrs, Attrs::default());
        let element_of = |this: &mut Self, element| {
            let each = Layers { attrs: attrs.keys("each").unwrap_or(&no_attrs), outer: Some(&layers) };
            this.in_order(each.attrs, |this| this.wire(element, each))
        };
        match &ty.kind {
            Kind::Box(inner) | Kind::Converted(inner) => self.wire(inner, layers),
            Kind::Scalar(..) | Kind::Other if self.in_bits => {
                let name = bit_field(ty, layers.field(), self.places)?;
                if let Some(width) = layers.field().expr("bits").filter(|_| layers.field().has_varying_bits())
                {
                    let name = Name { text: if name.starts_with('i') { "int" } else { "uint" }.into(), span };
                    let arguments = vec![self.expr(width)?];
                    return Ok(Type {
                        kind: TypeKind::Named { name, generics: Vec::new(), arguments },
                        span,
                    });
                }
                self.check_width(ty, &name);
                Ok(named(name, span))
            }
            Kind::Scalar(_, wire) => match attrs.ty("as") {
                Some(syn::Type::Verbatim(tokens)) => self.with_arguments(tokens),
                _ => Ok(named(self.with_order(wire), span)),
            },
            Kind::Other | Kind::Parameter | Kind::Generated | Kind::Ref(_) => self.foreign(ty, layers, span),
            Kind::Bytes(_) => self.run("u8".to_owned(), ty, layers, span),
            Kind::Chars => self.run("char".to_owned(), ty, layers, span),
            Kind::Text(_) => {
                let unit = match layers.with("encoding").text("encoding") {
                    None => "utf8".to_owned(),
                    Some(name) if matches!(&*name.value(), "utf8" | "utf16" | "latin1") => name.value(),
                    Some(name) => {
                        let fix = "write `\"utf8\"`, `\"utf16\"` or `\"latin1\"`; `Chars` holds any bytes";
                        return Err(mistake(name, "sniff has no such encoding", fix));
                    }
                };
                let unit = self.with_order(&unit);
                self.run(unit, ty, layers, span)
            }
            Kind::List(element) => {
                let length = self.list_length(ty, layers)?;
                if matches!(length, Length::Until(_)) && !self.in_bits && !is_scalar(element.unwrapped()) {
                    return Err(no_terminator(attrs));
                }
                Ok(array(element_of(self, element)?, length, None, span))
            }
            Kind::Array(element, length) => {
                let length = Length::Expr(self.array_length(length));
                Ok(array(element_of(self, element)?, length, None, span))
            }
            Kind::Option(_) => {
                let fix = "put the `Option` in a struct of its own, where it can have an `if`";
                Err(mistake(&ty.tokens, "only a whole field can be optional", fix))
            }
        }
    }

    /// Has the compiler refuse a group of bit fields that has another width than the `integer` that stands for it.
    fn check_width(&mut self, ty: &RustType, integer: &str) {
        let (tokens, parameters) = (&ty.tokens, self.item.parameters());
        let is_generic = mentions(tokens.clone(), &|word| word == "a" || parameters.contains(word));
        let (Kind::Other, Ok(width), false) = (&ty.kind, integer[1..].parse::<u32>(), is_generic) else {
            return;
        };
        let message = format!(
            "the bit fields of `{}` do not come to {width} bits\nhelp: write their sum after `bits`",
            spelling(tokens)
        );
        let test = quote!(::core::matches!(<#tokens as $derive::FromNumber>::BITS, $None | $Some(#width)));
        self.checks.extend(quote_spanned!(ty.span()=> const _: () = ::core::assert!(#test, #message);));
    }

    fn run(&mut self, unit: String, ty: &RustType, layers: Layers, span: Span) -> Result<Type> {
        let attrs = layers.attrs;
        let length = self.list_length(ty, layers)?;
        let fill = match attrs.key("count").map(|_| attrs.expr("until")) {
            Some(Some(terminator)) => Some(Fill::Until(self.expr(terminator)?)),
            Some(None) => attrs.expr("pad").map(|pad| self.expr(pad)).transpose()?.map(Fill::Pad),
            None => None,
        };
        Ok(array(named(unit, span), length, fill, span))
    }

    pub(super) fn list_length(&mut self, ty: &RustType, layers: Layers) -> Result<Length> {
        if let Some(length) = layers.attrs.length("count") {
            return self.length(length);
        }
        if let Some(terminator) = layers.attrs.expr("until") {
            return Ok(Length::Until(self.expr(terminator)?));
        }
        let fix = match layers.outer {
            None => {
                "add `#[sniff(count = u32)]` for a prefix, `count = n`, `count = ..` for the rest, or `until = 0`"
            }
            Some(_) => "give the elements a length, as in `each(count = u32)` or `each(until = 0)`",
        };
        Err(mistake(&ty.tokens, format!("nothing says how long this `{}` is", spelling(&ty.tokens)), fix))
    }

    pub(super) fn array_length(&mut self, length: &TokenStream) -> Expr {
        let span = self.places.add(length);
        match syn::parse2::<syn::LitInt>(length.clone()).and_then(|literal| literal.base10_parse()) {
            Ok(literal) => number(literal, span),
            Err(_) => self.constant(spelling(length), quote!((#length) as usize), span),
        }
    }

    fn foreign(&mut self, ty: &RustType, layers: Layers, span: Span) -> Result<Type> {
        let functions = match (layers.attrs.call("read"), layers.attrs.call("write")) {
            (Some(read), Some(write)) => {
                if let Some(extra) = read.arguments.iter().chain(&write.arguments).next() {
                    return Err(self.places.error(
                        extra.span,
                        "only the function is named here",
                        "add `args(...)`",
                    ));
                }
                Some([read, write].map(|function| self.places.tokens(function.name.span)))
            }
            (None, None) => None,
            (Some(_), None) | (None, Some(_)) => {
                let given = layers.attrs.key("read").or(layers.attrs.key("write"));
                let fix = "name both functions, as in `read = read_date, write = write_date`";
                return Err(mistake(given, "what is read must be written too", fix));
            }
        };
        let (mut arguments, mut references) = (Vec::new(), Vec::new());
        for (place, argument) in layers.with("args").arguments("args").into_iter().flatten().enumerate() {
            match self.reference(argument)? {
                Some(reference) => references.push((place, reference)),
                None => arguments.push(self.expr(argument)?),
            }
        }
        let index = self.foreign.len();
        let tokens = &ty.tokens;
        self.describers.push(match functions {
            Some(_) => quote!($derive::SpecText::foreign::<#tokens>),
            None if arguments.is_empty() && references.is_empty() => quote!(<#tokens as $Argument>::describe),
            None => quote!(<#tokens as $SniffBlock>::describe),
        });
        // The place makes the name unique, as each use has its own byte order and members.
        let text =
            if self.printing { hole::ty(index) } else { format!("{} ({index})", spelling(&ty.tokens)) };
        let name = Name { text, span };
        let mut foreign = Foreign { ty: ty.tokens.clone(), functions, references, ..Foreign::default() };
        self.orders.hand_to(&mut foreign, index);
        self.foreign.push((name.clone(), foreign));
        Ok(Type { kind: TypeKind::Named { name, generics: Vec::new(), arguments }, span })
    }

    /// A parameter is a number to the spec, even if it is an enum to Rust.
    pub(super) fn parameter_type(&mut self, parameter: &WireField) -> Result<Type> {
        if let Some(value) = parameter.value.as_ref().or(parameter.offset.as_ref()) {
            return Err(self.places.error(value.span, "a parameter has no value of its own", "remove it"));
        }
        let span = self.places.add(&parameter.ty);
        let text = spelling(&parameter.ty);
        let kind = plain_type(&parameter.ty, &Attrs::default()).ok().map(|ty| ty.kind);
        match kind {
            // The spec never sees a reference: the parameter only keeps the others in their places.
            _ if references::target(&parameter.ty).is_some() => Ok(named("u8", span)),
            Some(Kind::Scalar(rust, wire)) if rust == wire && !rust.starts_with('f') => Ok(named(rust, span)),
            Some(Kind::Other) => Ok(named("i128", span)),
            _ if text == "usize" => Ok(named("u64", span)),
            _ => {
                let fix =
                    "pass an integer, a `bool`, an enum without fields, or a reference to anything else";
                Err(mistake(&parameter.ty, format!("a `{text}` cannot be context"), fix))
            }
        }
    }

    /// The type in `before(sizes: [u32; count])`, whose lengths are expressions of the spec.
    pub(super) fn wire_field_type(&mut self, ty: &syn::Type) -> Result<Type> {
        let span = self.places.add(ty);
        if let syn::Type::Array(syn::TypeArray { elem, len, .. }) = ty {
            let length = (|input: ParseStream| self.places.expr(input)).parse2(quote!(#len))?;
            let length = Length::Expr(self.amount(&length)?);
            return Ok(array(self.wire_field_type(elem)?, length, None, span));
        }
        if let syn::Type::Verbatim(tokens) = ty {
            return self.with_arguments(tokens);
        }
        let name = spelling(ty);
        let is_bits = name.strip_prefix(['u', 'i']).is_some_and(|width| width.parse::<u8>().is_ok());
        if scalar_in_rust(&name).is_none() && !is_bits {
            let fix = "write an integer type such as `u32`, or an array of one";
            return Err(mistake(ty, format!("the writer cannot work out a `{name}`"), fix));
        }
        Ok(named(self.with_order(&name), span))
    }
}

pub(super) fn no_terminator(attrs: &Attrs) -> syn::Error {
    mistake(
        attrs.key("until"),
        "only plain integers have a terminator",
        "end the list with `repeat_until` or `while`",
    )
}

/// The integer of a bit field; the widest, if its width varies.
fn bit_field(ty: &RustType, attrs: &Attrs, places: &Places) -> Result<String> {
    let written = attrs.expr("bits");
    let literal = written.map(|width| places.tokens(width.span));
    let width = if let Some(Expr { kind: ExprKind::Int(width), .. }) = written { *width } else { 64 };
    let (name, most) = match &ty.kind {
        Kind::Scalar(name, wire) if name != wire => {
            return Err(mistake(
                literal,
                format!("a bit field cannot be a `{wire}` too"),
                "remove `as` or `bits`",
            ));
        }
        Kind::Scalar(name, _) if name == "bool" => (name.clone(), 1),
        Kind::Scalar(name, _) if name.starts_with('f') => {
            return Err(mistake(&ty.tokens, "a float cannot be a bit field", "remove `bits`"));
        }
        Kind::Scalar(name, _) => (format!("{}{width}", &name[..1]), name[1..].parse().unwrap_or(64).min(64)),
        _ => (format!("u{width}"), 64),
    };
    if !(1..=most).contains(&width) {
        let problem = format!("a `{}` cannot have this many bits", spelling(&ty.tokens));
        let fix = if most == 1 {
            "write `bits = 1`".to_owned()
        } else {
            format!("write a number from 1 to {most}")
        };
        return Err(mistake(literal, problem, fix));
    }
    Ok(name)
}
