//! From a type as written to what its names mean.

mod digits;
mod key;
mod resolved;

use std::rc::Rc;

use super::builtin::{self, Builtin};
use super::declare::{Declarations, Declared};
use super::report::{Diagnostics, Lowering, Reported};
use crate::ast::{self, ExprKind};
use crate::diagnostic::Code;
use crate::ir::{ByteOrder, EnumId, Range, Spelling};
use crate::source::Span;

pub use key::{TypeKey, TypeKeys};
pub use resolved::{Bindings, Int, Length, Resolved, TypeKind};

/// A generic type whose name is longer than this, or has more parts, comes of endless generics.
const LONGEST_NAME: usize = 4000;
const MOST_PARTS: usize = 1400;
const MOST_ALIASES: usize = 100;

/// How deeply arrays nest once aliases and type arguments are filled in. The back ends recurse through them.
const MOST_DIMENSIONS: usize = 64;

/// Resolves the types of one place.
pub struct Resolver<'r, 'm> {
    pub declared: &'m Declarations<'m>,
    pub report: &'r mut Diagnostics,
    /// Whether a name in brackets means a field there, and so no type.
    pub is_field: &'r dyn Fn(&str) -> bool,
    /// The aliases being expanded.
    pub expanding: Vec<&'m str>,
}

impl<'m> Resolver<'_, 'm> {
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
                    return Err(self.report.error(Code::TooDeep, ty.span, message));
                }
                let prefix = self.prefix(length, bindings)?;
                let resolved =
                    prefix.map_or(Length::Written(length), |(int, span)| Length::Prefix(int, span));
                let text = format!("{}[{length}]", element.text);
                Resolved::new(TypeKind::Array(Rc::new(element), resolved, fill.as_ref()), ty.span, text)
            }
        };
        let is_generic = matches!(&ty.kind, ast::TypeKind::Named { generics, .. } if !generics.is_empty());
        if is_generic && (resolved.text.len() > LONGEST_NAME || resolved.parts() > MOST_PARTS) {
            let message = format!("the type arguments of `{ty}` grow without end");
            return Err(self.report.error(Code::TooDeep, ty.span, message));
        }
        Ok(resolved)
    }

    /// The integer of a length that names a type rather than a field.
    pub fn prefix(
        &mut self,
        length: &'m ast::Length,
        bindings: &Bindings<'m>,
    ) -> Lowering<Option<(Int, Span)>> {
        if let ast::Length::Expr(ast::Expr { kind: ExprKind::Call(name, arguments), span }) = length
            && let (Some(radix), None) = (builtin::radix_of(&name.text), self.declared.get(&name.text))
        {
            return Ok(Some((self.digits(radix, &name.text, *span, arguments)?, *span)));
        }
        let ast::Length::Expr(ast::Expr { kind: ExprKind::Name(name), span }) = length else {
            return Ok(None);
        };
        let is_type = bindings.contains_key(&**name)
            || matches!(self.declared.get(name), Some(Declared::Alias(..) | Declared::Number(_)))
            || builtin::type_named(name).is_some();
        let is_field = self.expanding.is_empty() && (self.is_field)(name);
        if is_field || !is_type || self.declared.constants.contains_key(&**name) {
            return Ok(None);
        }
        Ok(Some((self.int_named(name, *span, bindings)?, *span)))
    }

    /// An integer type of at most 64 bits.
    pub fn int_named(&mut self, name: &'m str, span: Span, bindings: &Bindings<'m>) -> Lowering<Int> {
        match self.named(name, span, Vec::new(), &[], bindings)?.kind {
            TypeKind::Int(int) if int.bits <= 64 => Ok(int),
            _ => Err(self.report.error(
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
            .filter(|_| !bindings.contains_key(name) && self.expanding.last() != Some(&name));
        let (wanted, takes_values) = match declared {
            Some(Declared::Broken) => return Err(Reported),
            Some(Declared::Record(source)) => (source.generics.len(), true),
            Some(Declared::Alias(parameters, _)) => (parameters.len(), false),
            Some(Declared::Extern(_)) => (0, true),
            Some(Declared::Enum(_)) => (generics.len().min(1), false),
            None if matches!((name, arguments, &generics[..]), ("uint" | "int", [_], []))
                && !bindings.contains_key(name) =>
            {
                let text = format!("{name}({})", arguments[0]);
                return Ok(Resolved::new(TypeKind::Sized(name == "int", &arguments[0]), span, text));
            }
            None if !bindings.contains_key(name) && builtin::radix_of(name).is_some() => (0, true),
            None if !bindings.contains_key(name) && builtin::type_named(name).is_none() => {
                return Err(self.declared.unknown_type(name, span, bindings.keys().copied(), self.report));
            }
            _ => (0, false),
        };
        self.report.count_arguments(name, span, "type argument", wanted, generics.len())?;
        if !takes_values {
            self.report.count_arguments(name, span, "argument", 0, arguments.len())?;
        }
        let join = |parts: Vec<String>, open, close| {
            if parts.is_empty() { String::new() } else { format!("{open}{}{close}", parts.join(", ")) }
        };
        let values = join(arguments.iter().map(ToString::to_string).collect(), '(', ')');
        let text =
            format!("{name}{}{values}", join(generics.iter().map(|ty| ty.text.clone()).collect(), '<', '>'));
        let kind = match (declared, bindings.get(name)) {
            (_, Some(bound)) => return Ok(bound.clone()),
            (Some(Declared::Alias(parameters, target)), _) => {
                return Ok(Resolved { text, ..self.expand(name, span, parameters, generics, target)? });
            }
            (Some(Declared::Record(source)), _) => TypeKind::Record(source, generics, arguments),
            (Some(Declared::Enum(id)), _) => {
                TypeKind::Enum(id, generics.first().map(|int| self.narrower(id, int)).transpose()?)
            }
            (Some(Declared::Number(int)), _) => {
                TypeKind::Int(int.ok_or_else(|| self.report.circular(name, span))?)
            }
            (Some(Declared::Extern(id)), _) => TypeKind::Extern(id, arguments),
            (Some(_), _) => {
                let message = format!("`{name}` is a function, not a type");
                return Err(self.report.error(Code::UnknownType, span, message));
            }
            (None, _) => match builtin::radix_of(name) {
                Some(radix) => TypeKind::Int(self.digits(radix, name, span, arguments)?),
                None => return Ok(self.builtin(name, span)),
            },
        };
        Ok(Resolved::new(kind, span, text))
    }

    fn builtin(&self, name: &str, span: Span) -> Resolved<'m> {
        let (builtin, endian) = builtin::type_named(name).expect("the name has been looked up");
        let endian = endian.map(ByteOrder::Fixed).or(self.declared.endian_at(span).map(ByteOrder::Declared));
        let int = |bits, signed, spelling| Int { bits, signed, spelling, endian };
        let text = name.to_owned();
        let kind = match builtin {
            Builtin::Int { bits, signed } => TypeKind::Int(int(bits, signed, None)),
            Builtin::Varint(varint) => {
                TypeKind::Int(int(varint.bits(), varint.is_signed(), Some(Spelling::Varint(varint))))
            }
            Builtin::Float(bits) => TypeKind::Float(bits, endian),
            Builtin::Half(half) => TypeKind::Half(half, endian),
            Builtin::Bool(bits) => TypeKind::Bool(int(bits, false, None)),
            Builtin::CString => TypeKind::Array(Rc::new(self.builtin("utf8", span)), Length::UntilZero, None),
            unit => TypeKind::Unit(unit, endian),
        };
        Resolved::new(kind, span, text)
    }

    fn expand(
        &mut self,
        name: &'m str,
        span: Span,
        parameters: &'m [ast::Name],
        arguments: Vec<Resolved<'m>>,
        target: &'m ast::Type,
    ) -> Lowering<Resolved<'m>> {
        // Generic aliases can double the work at each level, so they get fewer levels.
        let generic = |alias: &&&str| matches!(self.declared.get(alias), Some(Declared::Alias([_, ..], _)));
        if self.expanding.len() >= MOST_ALIASES
            || self.expanding.iter().filter(generic).count() >= MOST_ALIASES / 8
        {
            let message = format!("the alias `{name}` lies too many aliases deep");
            return Err(self.report.error(Code::TooDeep, span, message));
        }
        let bound = parameters
            .iter()
            .zip(arguments)
            .map(|(name, ty)| (&*name.text, Resolved { is_argument: true, ..ty }));
        self.expanding.push(name);
        let resolved = self.resolve(target, &bound.collect());
        self.expanding.pop();
        resolved
    }

    /// The integer of `Mode<u8>`.
    fn narrower(&mut self, id: EnumId, ty: &Resolved<'m>) -> Lowering<Int> {
        match ty.kind {
            TypeKind::Int(int)
                if self.declared.spec[id]
                    .base
                    .prim()
                    .range()
                    .covers(Range::of_bits(int.bits, int.signed)) =>
            {
                Ok(int)
            }
            _ => {
                let message = format!(
                    "`{}` is not an integer that the enum `{}` can hold",
                    ty.text, self.declared.spec[id].name
                );
                Err(self.report.error(Code::Mismatch, ty.span, message))
            }
        }
    }
}
