//! The integer types that an attribute can name, among them those with arguments: `hex(8)` and `number(Length)`.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_codegen::rust::bind::Foreign;
use sniff_spec::ast::{Arm, DeclarationKind, Expr, ExprKind, Name, Type, TypeKind};
use syn::Result;
use syn::parse::{ParseStream, Parser};

use super::Lowering;
use super::field::wire_only;
use super::wire::named;
use crate::derive::describe::hole;
use crate::derive::places::Places;
use crate::derive::types::{scalar_in_rust, takes_arguments};

/// The type of ASCII digits that `name(arguments)` stands for.
pub fn digits(name: &Name, arguments: &[Expr], places: &Places) -> Result<Type> {
    let is_wrong = |argument: &&Expr| match &argument.kind {
        ExprKind::Name(word) => !matches!((&**word, &*name.text), ("left" | "right", _) | ("upper", "hex")),
        other => !matches!(other, ExprKind::Int(1..=255) | ExprKind::Bytes(_) | ExprKind::Text(_)),
    };
    if let Some(argument) = arguments.iter().find(is_wrong) {
        let fix = format!("write literals, as in `{name}(8)`, `{name}(8, left)` or `{name}(b\" \")`");
        return Err(places.error(argument.span, format!("`{name}` cannot take `{argument}`"), fix));
    }
    let kind = TypeKind::Named { name: name.clone(), generics: Vec::new(), arguments: arguments.to_vec() };
    Ok(Type { kind, span: name.span })
}

impl Lowering<'_> {
    /// The integer type that an expression names, if it names one.
    pub(super) fn integer_type(&mut self, written: &Expr) -> Result<Option<Type>> {
        Ok(match &written.kind {
            ExprKind::Name(name) if scalar_in_rust(name).is_some() => {
                Some(named(self.with_order(name), written.span))
            }
            ExprKind::Call(name, arguments) if name.text == "number" => Some(self.number(name, arguments)?),
            ExprKind::Call(name, arguments) if takes_arguments(&name.text) => {
                Some(digits(name, arguments, self.places)?)
            }
            _ => None,
        })
    }

    /// The type that these tokens name with its arguments.
    pub(super) fn with_arguments(&mut self, tokens: &TokenStream) -> Result<Type> {
        let written = (|input: ParseStream| self.places.expr(input)).parse2(tokens.clone())?;
        self.integer_type(&written)?.ok_or_else(|| syn::Error::new_spanned(tokens, "this is no integer type"))
    }

    fn number(&mut self, word: &Name, arguments: &[Expr]) -> Result<Type> {
        let [Expr { kind: ExprKind::Name(text), span }] = arguments else {
            let fix = "name a type that derives `Number`, as in `number(Length)`";
            return Err(self.places.error(word.span, "`number` takes one type", fix));
        };
        let (mut name, ty) = (Name { text: text.clone(), span: *span }, self.places.tokens(*span));
        if self.printing {
            name.text = hole::ty(self.foreign.len());
            self.describers.push(quote!(<#ty as $derive::Number>::describe));
            self.orders.of_parts.push(super::Under::Little);
            self.foreign.push((name.clone(), Foreign::default()));
        } else {
            // Only the compiler knows its forms. To the checker it is any `u64` in at least one byte, as this one is.
            let value =
                wire_only(named("uleb128", *span), Some(Name { text: "value".into(), span: *span }), None);
            let form =
                Arm { patterns: Vec::new(), label: None, body: vec![value], span: *span, doc: String::new() };
            self.helper(&mut name, DeclarationKind::Number(vec![form]));
        }
        Ok(named(name.text, *span))
    }
}

/// An integer type where a spec has it among expressions, as the prefix of a length.
pub(super) fn as_prefix(ty: Type) -> Expr {
    let TypeKind::Named { name, arguments, .. } = ty.kind else { unreachable!("an integer is no array") };
    let kind = if arguments.is_empty() { ExprKind::Name(name.text) } else { ExprKind::Call(name, arguments) };
    Expr { kind, span: ty.span }
}
