//! `#[derive(Number)]`: an integer type with several forms.

use proc_macro2::TokenStream;
use quote::quote;
use sniff_codegen::rust::{bind, paths};
use sniff_spec::ast::{
    Arm, Block, Declaration, DeclarationKind, ExprKind, File, Name, Statement, StatementKind, Type,
};
use sniff_spec::source::Span;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Data, DeriveInput, Fields, Result, Token};

use super::attrs::{Attrs, On};
use super::describe::{hole, print};
use super::lower::{digits, named, statement, wire_only};
use super::own::checked;
use super::places::{Places, all, mistake};
use super::types::scalar_in_rust;

pub fn number(input: TokenStream) -> Result<TokenStream> {
    let (input, places) = (syn::parse2::<DeriveInput>(input)?, Places::default());
    let attrs = Attrs::parse(&input.attrs, On::Other, &places)?;
    let runtime = attrs.call("crate").map_or(quote!(::sniff_runtime), |path| places.tokens(path.name.span));
    // Even with a mistake there is an `impl`, so that each use causes no second error.
    let ((forms, text), error) = match described(&input, &attrs, &places) {
        Ok(described) => (described, None),
        Err(error) => {
            ((quote!($Forms { name: "", forms: &[] }), String::new()), Some(error.into_compile_error()))
        }
    };
    let (name, (parameters, arguments, clause)) = (&input.ident, input.generics.split_for_impl());
    let implementation = quote! {
        #[automatically_derived]
        impl #parameters $derive::Number for #name #arguments #clause {
            const FORMS: $Forms = #forms;
            const TEXT: &'static str = #text;
        }
    };
    Ok(paths::full(implementation, &runtime).into_iter().chain(error.into_iter().flatten()).collect())
}

/// Its forms as the runtime has them, and as spec text.
fn described(input: &DeriveInput, attrs: &Attrs, places: &Places) -> Result<(TokenStream, String)> {
    let ident = &input.ident;
    let is_unit = matches!(&input.data, Data::Struct(data) if matches!(data.fields, Fields::Unit));
    if !is_unit || !input.generics.params.is_empty() || attrs.key("form").is_none() {
        let fix = format!("write `#[sniff(form(value: u8), form(...))] struct {ident};`");
        return Err(mistake(
            ident,
            "a `Number` is a unit struct with forms, as it holds no value itself",
            fix,
        ));
    }
    let forms = all(attrs.forms().map(|(key, tokens)| {
        let mut form = Form { attrs, places, body: Block::new(), bits: None, has_value: false };
        (|input: ParseStream| form.parse(input)).parse2(tokens.clone())?;
        form.end_bits();
        if !form.has_value {
            return Err(mistake(
                key,
                "this form has no `value`",
                "call an integer so, or write `value = high << 8 | low`",
            ));
        }
        Ok(Arm {
            patterns: Vec::new(),
            label: None,
            body: form.body,
            span: places.add(key),
            doc: String::new(),
        })
    }))?;
    attrs
        .all_used(Some("a `Number` takes `form`, `crate`, and `endian` for its integers of several bytes"))?;
    let name = places.name(ident.unraw().to_string(), ident);
    let declaration = Declaration { name, doc: attrs.doc.clone(), kind: DeclarationKind::Number(forms) };
    let mut printed = declaration.clone();
    printed.name.text = hole::OWN_NAME.into();
    let spec =
        checked(File { stem: "derive".into(), declarations: vec![declaration], ..File::default() }, places)?;
    let number = &spec.numbers[0];
    if number.forms.iter().any(|form| form.range.min < 0) {
        let fix = "keep `value` from 0 up, with unsigned integers or an `assert`";
        return Err(mistake(ident, format!("`{ident}` can be negative, but a `Number` is a `u64`"), fix));
    }
    Ok((bind::forms(number), print(printed)))
}

/// One form while it is parsed.
struct Form<'a> {
    attrs: &'a Attrs,
    places: &'a Places,
    body: Block,
    bits: Option<Bits>,
    has_value: bool,
}

/// A group of bit fields that is not yet full.
struct Bits {
    container: Option<(Type, u32)>,
    body: Block,
    filled: u32,
    span: Span,
}

impl Form<'_> {
    fn parse(&mut self, input: ParseStream) -> Result<()> {
        while !input.is_empty() {
            let name = self.places.word(input)?;
            let span = name.span;
            self.has_value |= name.text == "value";
            if input.parse::<Option<Token![:]>>()?.is_some() {
                self.field(name, input)?;
            } else if input.parse::<Token![=]>().is_err() {
                let fix = "a form has `value: u16`, `_: u8 = 0xFD`, `value = high << 7 | low` and `assert = value < 9`";
                return Err(self.places.error(span, format!("`{name}` needs a type or a value"), fix));
            } else if name.text == "bits_of" {
                self.end_bits();
                let container = Some(self.integer(input, false)?);
                self.bits = Some(Bits { container, body: Block::new(), filled: 0, span });
            } else {
                self.end_bits();
                let value = self.places.expr(input)?;
                let kind = if name.text == "assert" {
                    StatementKind::Assert(value)
                } else {
                    StatementKind::Let(name, value)
                };
                self.body.push(statement(kind, span));
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(())
    }

    fn field(&mut self, name: Name, input: ParseStream) -> Result<()> {
        let ((ty, width), span) = (self.integer(input, self.bits.is_some())?, name.span);
        let value = input.parse::<Option<Token![=]>>()?.map(|_| self.places.expr(input)).transpose()?;
        let field: Statement = wire_only(ty, (name.text != "_").then_some(name), value);
        if self.bits.is_none() && width % 8 == 0 {
            self.body.push(field);
            return Ok(());
        }
        let bits = self.bits.get_or_insert(Bits { container: None, body: Block::new(), filled: 0, span });
        bits.body.push(field);
        bits.filled += width;
        if bits.container.as_ref().map_or(bits.filled.is_multiple_of(8), |(_, all)| bits.filled >= *all) {
            self.end_bits();
        }
        Ok(())
    }

    fn end_bits(&mut self) {
        let Some(Bits { container, body, span, .. }) = self.bits.take() else { return };
        let container = container.map(|(ty, _)| ty);
        self.body.push(statement(StatementKind::Bits { lsb: false, container, body }, span));
    }

    /// An integer type with its byte order, and its bits; 0 if it has no fixed number of them.
    fn integer(&self, input: ParseStream, is_bit_field: bool) -> Result<(Type, u32)> {
        let written = self.places.operand(input)?;
        let (name, span) = (written.to_string(), written.span);
        let width = name.strip_prefix(['u', 'i']).and_then(|width| width.parse::<u8>().ok());
        match (&written.kind, width) {
            (_, Some(width)) if width > 8 && width % 8 == 0 && !is_bit_field => {
                let suffix = match self.attrs.text("endian").map(syn::LitStr::value).as_deref() {
                    Some("big") => "be",
                    Some("little") => "le",
                    _ => {
                        let fix = "give the type `endian = \"little\"` or `endian = \"big\"`";
                        return Err(self.places.error(
                            span,
                            format!("this `{name}` needs a byte order"),
                            fix,
                        ));
                    }
                };
                Ok((named(name + suffix, span), width.into()))
            }
            (_, Some(width)) => Ok((named(name, span), width.into())),
            (ExprKind::Call(name, arguments), _) if name.text != "number" => {
                Ok((digits(name, arguments, self.places)?, 0))
            }
            _ if scalar_in_rust(&name).is_some_and(|rust| rust.starts_with(['u', 'i'])) => {
                Ok((named(name, span), 0))
            }
            _ => {
                let fix = "write an integer such as `u8`, `u7`, `uleb128` or `hex(2)`";
                Err(self.places.error(span, format!("a form cannot have a `{name}`"), fix))
            }
        }
    }
}
