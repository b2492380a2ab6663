//! Finds what the names in an expression mean: fields, Rust's constants, or members of a user's type.

use heck::ToSnakeCase;
use proc_macro2::TokenStream;
use quote::quote;
use sniff_codegen::rust::bind::{Reference, Tap};
use sniff_spec::ast::{Declaration, DeclarationKind, Expr, ExprKind, Length, Name, Type, TypeKind};
use sniff_spec::diagnostic::nearest;
use sniff_spec::source::Span;
use syn::Result;

use super::integer::as_prefix;
use super::{Lowering, Outside};
use crate::derive::describe::hole;
use crate::derive::expr::REFERENCE;
use crate::derive::references;

/// The functions that give a number and are no checksums.
const FUNCTIONS: &[&str] = &[
    "bit_length",
    "endof",
    "is_last",
    "len",
    "max",
    "min",
    "peek",
    "position",
    "rank",
    "remaining",
    "sizeof",
    "startof",
    "usually",
];

impl Lowering<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Result<Expr> {
        let mut expr = expr.clone();
        self.resolve(&mut expr)?;
        Ok(expr)
    }

    /// An expression that a writer would solve, were its fields not kept in the struct.
    pub(super) fn amount(&mut self, expr: &Expr) -> Result<Expr> {
        fn note(lowering: &mut Lowering, expr: &mut Expr) {
            match expr.kind {
                ExprKind::Name(_) | ExprKind::Member(..) => drop(lowering.amounts.insert(expr.to_string())),
                _ => operands(expr).into_iter().for_each(|operand| note(lowering, operand)),
            }
        }
        note(self, &mut expr.clone());
        self.expr(expr)
    }

    pub(super) fn length(&mut self, length: &Length) -> Result<Length> {
        let Length::Expr(expr) = length else { return Ok(length.clone()) };
        Ok(Length::Expr(match self.integer_type(expr)? {
            Some(prefix) => as_prefix(prefix),
            None => self.amount(expr)?,
        }))
    }

    fn resolve(&mut self, expr: &mut Expr) -> Result<()> {
        if let Some((foreign, access)) = self.member(expr) {
            return self.tap(expr, foreign, access);
        }
        if let Some(value) = self.behind_reference(expr) {
            *expr = self.constant(format!("{expr} "), value, expr.span);
            return Ok(());
        }
        let is_in_field = root(expr).is_some_and(|name| self.is_field(name));
        let is_in_reference = root(expr).is_some_and(|name| references::parameter(self.item, name).is_some());
        match &mut expr.kind {
            ExprKind::Name(name) if self.is_constant(name) => {
                *expr = self.constant(name.clone(), self.places.tokens(expr.span), expr.span);
            }
            ExprKind::Name(name) if self.scope.iter().all(|(known, _)| known != name) => {
                *name = self.with_order(name);
            }
            ExprKind::Call(name, _) if matches!(&*name.text, "sizeof" | "startof" | "endof") => {}
            ExprKind::Call(name, _) if name.text.contains("::") => {
                self.helper(name, DeclarationKind::ExternFn)
            }
            ExprKind::Call(name, _) if is_checksum(name) || is_digest(name) => {}
            ExprKind::Call(name, _) if !self.is_function(name) => {
                let fix = match nearest(&name.text, sniff_spec::builtin_functions()) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!(
                        "name your own checksum by a path, as in `self::{name}`; for other code, use `read` and `write`"
                    ),
                };
                return Err(self.places.error(
                    name.span,
                    format!("an expression has no function `{name}`"),
                    fix,
                ));
            }
            ExprKind::Index(..) if is_in_reference => {
                let fix = "pass the element itself, or look it up in the functions of `read` and `write`";
                return Err(self.places.error(
                    expr.span,
                    format!("the derive cannot look into `{expr}`"),
                    fix,
                ));
            }
            ExprKind::Member(..) if !self.printing && is_in_field => {
                let problem = format!("the derive cannot look into `{expr}`");
                let fix =
                    "a member can be used after its field is read, if that is one value of your own type";
                return Err(self.places.error(expr.span, problem, fix));
            }
            _ => operands(expr).into_iter().try_for_each(|operand| self.resolve(operand))?,
        }
        Ok(())
    }

    /// What an argument lends, if it is `&field` or a parameter that is a reference.
    pub(super) fn reference(&self, argument: &Expr) -> Result<Option<Reference>> {
        let (target, has_sign) = match &argument.kind {
            ExprKind::Call(name, target) if name.text == REFERENCE => (&target[0], true),
            _ => (argument, false),
        };
        let name = if let ExprKind::Name(name) = &target.kind { name } else { "" };
        let given = references::parameter(self.item, name).map(Reference::Context);
        if given.is_some() || !has_sign {
            return Ok(given);
        }
        let is_read = self.scope.iter().any(|(known, _)| known == name);
        if is_read && self.item.fields().any(|field| field.name.text == name && !field.is_option()) {
            return Ok(Some(Reference::Field(name.to_owned())));
        }
        Err(self.places.error(
            argument.span,
            format!("`{target}` cannot be lent"),
            "name an earlier field that is always there",
        ))
    }

    /// If it is a parameter that is a reference, or a part of one: Rust's way to it.
    fn behind_reference(&self, expr: &Expr) -> Option<TokenStream> {
        let (base, step) = match &expr.kind {
            ExprKind::Name(name) => {
                return references::parameter(self.item, name).map(|given| quote!((*#given)));
            }
            ExprKind::Member(base, member) => (&**base, self.places.tokens(member.span)),
            ExprKind::Call(name, arguments) if name.text == "len" => (arguments.first()?, quote!(len())),
            _ => return None,
        };
        self.behind_reference(base).map(|base| quote!(#base.#step))
    }

    pub(super) fn is_field(&self, name: &str) -> bool {
        self.scope.iter().any(|(known, _)| known == name) || self.item.fields().any(|f| f.name.text == name)
    }

    fn is_function(&self, name: &Name) -> bool {
        sniff_spec::builtin_functions().any(|known| known == name.text)
            || self.helpers.iter().any(|(own, _)| own.name.text == name.text)
    }

    pub(super) fn is_constant(&self, name: &str) -> bool {
        name.contains("::") || name.starts_with(char::is_uppercase) && !self.is_field(name)
    }

    /// The value of a Rust expression.
    pub(super) fn constant(&mut self, text: String, tokens: TokenStream, span: Span) -> Expr {
        let index = self.outside(text, Some(tokens), span);
        let name = if self.printing { hole::number(index) } else { self.outside[index].name.text.clone() };
        Expr { kind: ExprKind::Name(name), span }
    }

    fn outside(&mut self, text: String, constant: Option<TokenStream>, span: Span) -> usize {
        self.outside.iter().position(|known| known.name.text == text).unwrap_or_else(|| {
            self.outside.push(Outside { name: Name { text, span }, constant });
            self.outside.len() - 1
        })
    }

    /// If it is a field of a user's type, or a part of one: that type's place, and Rust's way to the part.
    fn member(&self, expr: &Expr) -> Option<(usize, TokenStream)> {
        let (base, step) = match &expr.kind {
            ExprKind::Name(name) => {
                let (_, foreign) = self.scope.iter().rfind(|(known, _)| known == name)?;
                return Some(((*foreign)?, TokenStream::new()));
            }
            ExprKind::Member(base, member) => (&**base, self.places.tokens(member.span)),
            ExprKind::Call(name, arguments) if name.text == "len" => (arguments.first()?, quote!(len())),
            _ => return None,
        };
        self.member(base).map(|(foreign, access)| (foreign, quote!(#access.#step)))
    }

    fn tap(&mut self, expr: &mut Expr, foreign: usize, access: TokenStream) -> Result<()> {
        if self.printing {
            let hole = match &expr.kind {
                ExprKind::Name(_) => hole::tag(foreign),
                ExprKind::Member(_, field) if self.amounts.contains(&expr.to_string()) => {
                    hole::used(foreign, &field.text)
                }
                _ => String::new(),
            };
            expr.kind = ExprKind::Name(format!("{expr}{hole}"));
            return Ok(());
        }
        // A whole field's number needs a name of its own: that of an enum's tag.
        let text = if access.is_empty() { format!("{expr}.tag") } else { expr.to_string() };
        let parameters = self.item.attrs.fields("context").len();
        let input = parameters + self.outside(text.clone(), None, expr.span);
        let taps = &mut self.foreign[foreign].1.taps;
        if taps.iter().all(|tap| tap.input != input) {
            let span = syn::spanned::Spanned::span(&self.places.tokens(expr.span));
            taps.push(Tap { input, access, span });
        }
        expr.kind = ExprKind::Name(text);
        Ok(())
    }

    /// The value of a field that is only on the wire. A function that gives it an integer, and that the
    /// language lacks, is the user's checksum.
    pub(super) fn computed(&mut self, value: &Expr, ty: &Type) -> Result<Expr> {
        let (mut value, is_array) = (value.clone(), matches!(ty.kind, TypeKind::Array { .. }));
        match &mut value.kind {
            ExprKind::Call(name, _)
                if !is_array && !is_checksum(name) && !FUNCTIONS.contains(&&*name.text) =>
            {
                self.helper(name, DeclarationKind::ExternFn);
            }
            _ => self.resolve(&mut value)?,
        }
        Ok(value)
    }

    /// Declares a user's codec, checksum or number, and gives it a name that a spec can spell.
    pub(super) fn helper(&mut self, name: &mut Name, kind: DeclarationKind) {
        if matches!(kind, DeclarationKind::ExternFn) {
            name.text = name.text.trim_start_matches("self::").to_snake_case();
        }
        name.text = name.text.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "_");
        if self.helpers.iter().all(|(known, _)| known.name.text != name.text) {
            let declaration = Declaration { name: name.clone(), doc: String::new(), kind };
            self.helpers.push((declaration, self.places.tokens(name.span)));
        }
    }
}

fn is_checksum(name: &Name) -> bool {
    sniff_spec::checksums::CHECKSUMS.iter().any(|(known, _)| *known == name.text)
}

fn is_digest(name: &Name) -> bool {
    sniff_spec::checksums::DIGESTS.iter().any(|(known, _)| *known == name.text)
}

/// The name that a chain of members and indexes starts with.
fn root(expr: &Expr) -> Option<&str> {
    match &expr.kind {
        ExprKind::Name(name) => Some(name),
        ExprKind::Member(base, _) | ExprKind::Index(base, _) => root(base),
        _ => None,
    }
}

fn operands(expr: &mut Expr) -> Vec<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Member(a, _) | ExprKind::Unary(_, a) => vec![a],
        ExprKind::Index(a, b) | ExprKind::Run(a, b) | ExprKind::Binary(_, a, b) => vec![a, b],
        ExprKind::If(a, b, c) => vec![a, b, c],
        ExprKind::Call(_, arguments) => arguments.iter_mut().collect(),
        _ => Vec::new(),
    }
}
