//! Types with their aliases and parameters put in.

use std::collections::HashMap;
use std::rc::Rc;

use super::builtin::{self, Builtin};
use super::declaration::Declared;
use super::instance::Source;
use super::{Lowerer, Lowering, Reported};
use crate::ast::{self, ExprKind};
use crate::diagnostic::Code;
use crate::ir::{Encoding, Endian, EnumId, ExternId};
use crate::source::Span;

/// A generic type whose name is longer than this comes of endless generics.
const LONGEST_KEY: usize = 4000;

/// How deeply arrays nest once aliases and type arguments are filled in. The back ends recurse through them.
const MOST_DIMENSIONS: usize = 64;

pub type Bindings<'m> = HashMap<&'m str, Resolved<'m>>;

#[derive(Clone)]
pub struct Resolved<'m> {
    pub kind: TypeKind<'m>,
    pub span: Span,
    /// As written, but for type parameters.
    pub text: String,
    /// The same for the same layout.
    pub key: String,
    /// Whether a type parameter stands for it.
    pub is_argument: bool,
    /// That parameter's place, if it is the current record's.
    pub parameter: Option<usize>,
}

#[derive(Clone)]
pub enum TypeKind<'m> {
    Int(Int),
    Bool(Int),
    Float(u8, Option<Endian>),
    /// A code unit of text: `Char`, `Utf8`, `Utf16` or `Latin1`.
    Unit(Builtin, Option<Endian>),
    /// With the integer of `Mode<u8>`.
    Enum(EnumId, Option<Int>),
    Record(Source<'m>, Vec<Resolved<'m>>, &'m [ast::Expr]),
    Extern(ExternId, &'m [ast::Expr]),
    Array(Rc<Resolved<'m>>, Length<'m>, Option<&'m ast::Fill>),
    /// A type parameter with no argument.
    Open(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Int {
    pub bits: u8,
    pub signed: bool,
    pub leb128: bool,
    /// None if neither its name nor its file says.
    pub endian: Option<Endian>,
}

#[derive(Clone, Copy)]
pub enum Length<'m> {
    Written(&'m ast::Length),
    Prefix(Int, Span),
    /// That of a `char` alone.
    One,
    /// That of a `cstring`.
    UntilZero,
}

impl<'m> Resolved<'m> {
    fn new(kind: TypeKind<'m>, span: Span, text: String, key: String) -> Self {
        Self { kind, span, text, key, is_argument: false, parameter: None }
    }

    pub fn parameter(place: usize, name: &ast::Name, argument: Option<&Self>) -> Self {
        let open = || Self::new(TypeKind::Open(place), name.span, name.text.clone(), format!("?{place}"));
        Self {
            is_argument: true,
            parameter: Some(place),
            ..argument.map_or_else(open, Self::without_parameters)
        }
    }

    /// The same type, as another record sees it.
    fn without_parameters(&self) -> Self {
        let kind = match &self.kind {
            TypeKind::Record(source, generics, arguments) => {
                TypeKind::Record(*source, generics.iter().map(Self::without_parameters).collect(), arguments)
            }
            TypeKind::Array(element, length, fill) => {
                TypeKind::Array(Rc::new(element.without_parameters()), *length, *fill)
            }
            other => other.clone(),
        };
        Self { kind, parameter: None, ..self.clone() }
    }

    /// The unit of an array of it that is bytes or text.
    pub fn unit(&self) -> Option<Encoding> {
        match self.kind {
            _ if self.is_argument => None,
            TypeKind::Int(Int { bits: 8, signed: false, leb128: false, .. }) => Some(Encoding::Bytes),
            TypeKind::Unit(Builtin::Char, _) => Some(Encoding::Char),
            TypeKind::Unit(Builtin::Utf8, _) => Some(Encoding::Utf8),
            TypeKind::Unit(Builtin::Utf16, endian) => Some(Encoding::Utf16(endian.unwrap_or(Endian::Little))),
            TypeKind::Unit(..) => Some(Encoding::Latin1),
            _ => None,
        }
    }

    fn dimensions(&self) -> usize {
        match &self.kind {
            TypeKind::Record(_, generics, _) => generics.iter().map(Self::dimensions).max().unwrap_or(0),
            TypeKind::Array(element, ..) => 1 + element.dimensions(),
            _ => 0,
        }
    }

    pub fn mentions_parameter(&self) -> bool {
        match &self.kind {
            _ if self.parameter.is_some() => true,
            TypeKind::Record(_, generics, _) => generics.iter().any(Self::mentions_parameter),
            TypeKind::Array(element, ..) => element.mentions_parameter(),
            _ => false,
        }
    }
}

impl<'m> Lowerer<'m> {
    pub fn resolve(&mut self, ty: &'m ast::Type, bindings: &Bindings<'m>) -> Lowering<Resolved<'m>> {
        let resolved = match &ty.kind {
            ast::TypeKind::Named { name, generics, arguments } => {
                // Stopping at the first mistake keeps aliases that double at each level from being tried in full.
                let generics = generics.iter().map(|generic| self.resolve(generic, bindings));
                let generics = generics.collect::<Lowering<_>>()?;
                self.named(&name.text, name.span, generics, arguments, bindings)?
            }
            ast::TypeKind::Array { element, length, fill } => {
                let element = self.resolve(element, bindings)?;
                if element.dimensions() >= MOST_DIMENSIONS {
                    let message = format!("this type nests more than {MOST_DIMENSIONS} levels deep");
                    return Err(self.error(Code::TooDeep, ty.span, message));
                }
                let (resolved, key) = match self.prefix(length, bindings)? {
                    Some((int, span)) => (Length::Prefix(int, span), format!("{int:?}")),
                    None => (Length::Written(length), length.to_string()),
                };
                let filled = fill.as_ref().map(|fill| match fill {
                    ast::Fill::Pad(unit) => format!(" pad {unit}"),
                    ast::Fill::Until(unit) => format!(" until {unit}"),
                });
                let key = format!("{}[{key}]{}", element.key, filled.unwrap_or_default());
                let text = format!("{}[{length}]", element.text);
                Resolved::new(TypeKind::Array(Rc::new(element), resolved, fill.as_ref()), ty.span, text, key)
            }
        };
        let is_generic = matches!(&ty.kind, ast::TypeKind::Named { generics, .. } if !generics.is_empty());
        if is_generic && resolved.key.len().max(resolved.text.len()) > LONGEST_KEY {
            return Err(self.error(
                Code::TooDeep,
                ty.span,
                format!("the type arguments of `{ty}` grow without end"),
            ));
        }
        Ok(resolved)
    }

    /// The integer of a length that names a type rather than a field.
    pub fn prefix(
        &mut self,
        length: &'m ast::Length,
        bindings: &Bindings<'m>,
    ) -> Lowering<Option<(Int, Span)>> {
        let ast::Length::Expr(ast::Expr { kind: ExprKind::Name(name), span }) = length else {
            return Ok(None);
        };
        let is_type = bindings.contains_key(&**name)
            || matches!(self.declared.get(&**name), Some(Declared::Alias(..)))
            || builtin::type_named(name).is_some();
        let is_field = |id| self.work_on(id).scope.get(name).is_some();
        let is_field = self.expanding.is_empty() && self.stack.iter().copied().any(is_field);
        if is_field || !is_type {
            return Ok(None);
        }
        Ok(Some((self.int_named(name, *span, bindings)?, *span)))
    }

    /// An integer type of at most 64 bits.
    pub fn int_named(&mut self, name: &'m str, span: Span, bindings: &Bindings<'m>) -> Lowering<Int> {
        match self.named(name, span, Vec::new(), &[], bindings)?.kind {
            TypeKind::Int(int) if int.bits <= 64 => Ok(int),
            _ => Err(self.error(
                Code::Mismatch,
                span,
                format!("`{name}` is not an integer type of at most 64 bits"),
            )),
        }
    }

    fn named(
        &mut self,
        name: &'m str,
        span: Span,
        generics: Vec<Resolved<'m>>,
        arguments: &'m [ast::Expr],
        bindings: &Bindings<'m>,
    ) -> Lowering<Resolved<'m>> {
        let declared = self
            .declared
            .get(name)
            .copied()
            .filter(|_| !bindings.contains_key(name) && self.expanding.last() != Some(&name));
        let (wanted, takes_values) = match declared {
            Some(Declared::Broken) => return Err(Reported),
            Some(Declared::Record(source)) => (source.generics.len(), true),
            Some(Declared::Alias(parameters, _)) => (parameters.len(), false),
            Some(Declared::Extern(_)) => (0, true),
            Some(Declared::Enum(_)) => (generics.len().min(1), false),
            None if !bindings.contains_key(name) && builtin::type_named(name).is_none() => {
                return Err(self.unknown_type(&ast::Name { text: name.to_owned(), span }));
            }
            _ => (0, false),
        };
        self.count_arguments(name, span, "type argument", wanted, generics.len())?;
        if !takes_values {
            self.count_arguments(name, span, "argument", 0, arguments.len())?;
        }
        let join = |parts: Vec<String>, open, close| {
            if parts.is_empty() { String::new() } else { format!("{open}{}{close}", parts.join(", ")) }
        };
        let values = join(arguments.iter().map(ToString::to_string).collect(), '(', ')');
        let text =
            format!("{name}{}{values}", join(generics.iter().map(|ty| ty.text.clone()).collect(), '<', '>'));
        let key =
            format!("{name}{}{values}", join(generics.iter().map(|ty| ty.key.clone()).collect(), '<', '>'));
        let kind = match (declared, bindings.get(name)) {
            (_, Some(bound)) => return Ok(bound.clone()),
            (Some(Declared::Alias(parameters, target)), _) => {
                return Ok(Resolved { text, ..self.expand(name, span, parameters, generics, target)? });
            }
            (Some(Declared::Record(source)), _) => TypeKind::Record(source, generics, arguments),
            (Some(Declared::Enum(id)), _) => {
                TypeKind::Enum(id, generics.first().map(|int| self.narrower(id, int)).transpose()?)
            }
            (Some(Declared::Extern(id)), _) => TypeKind::Extern(id, arguments),
            (Some(_), _) => {
                return Err(self.error(
                    Code::UnknownType,
                    span,
                    format!("`{name}` is a function, not a type"),
                ));
            }
            (None, _) => return Ok(self.builtin(name, span)),
        };
        Ok(Resolved::new(kind, span, text, key))
    }

    fn builtin(&self, name: &str, span: Span) -> Resolved<'m> {
        let (builtin, endian) = builtin::type_named(name).expect("the name has been looked up");
        let endian = endian.or(self.module.files.get(span.file as usize).and_then(|file| file.endian));
        let int = |bits, signed, leb128| Int { bits, signed, leb128, endian };
        let (text, key) = (name.to_owned(), format!("{builtin:?}{endian:?}"));
        let kind = match builtin {
            Builtin::Int { bits, signed } => TypeKind::Int(int(bits, signed, false)),
            Builtin::Leb128 { signed } => TypeKind::Int(int(64, signed, true)),
            Builtin::Float(bits) => TypeKind::Float(bits, endian),
            Builtin::Bool(bits) => TypeKind::Bool(int(bits, false, false)),
            Builtin::CString => TypeKind::Array(Rc::new(self.builtin("utf8", span)), Length::UntilZero, None),
            unit => TypeKind::Unit(unit, endian),
        };
        Resolved::new(kind, span, text, key)
    }

    pub fn unknown_type(&mut self, name: &ast::Name) -> Reported {
        if builtin::usual_meaning(&name.text).is_some() {
            return self.ambiguous_type(&name.text, name.span);
        }
        let types = self.declared.keys().chain(builtin::TYPES).take_while(|_| self.gives_hints());
        let mut known: Vec<_> = types.map(ToString::to_string).collect();
        known.extend(self.bindings().keys().map(ToString::to_string));
        self.unknown(Code::UnknownType, name, format!("there is no type `{}`", name.text), &known)
    }

    pub fn ambiguous_type(&mut self, name: &str, span: Span) -> Reported {
        let hint = format!(
            "say which with a line such as `type {name} = {}`",
            builtin::usual_meaning(name).unwrap_or("u32")
        );
        self.hinted(
            Code::AmbiguousType,
            span,
            format!("`{name}` means different things in different formats"),
            hint,
        )
    }

    pub fn count_arguments(
        &mut self,
        name: &str,
        span: Span,
        noun: &str,
        wanted: usize,
        found: usize,
    ) -> Lowering<()> {
        let s = if wanted == 1 { "" } else { "s" };
        let message = || format!("`{name}` takes {wanted} {noun}{s}, but is given {found}");
        if wanted == found { Ok(()) } else { Err(self.error(Code::Arguments, span, message())) }
    }
}
