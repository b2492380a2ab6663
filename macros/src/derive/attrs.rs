//! Parses `#[sniff(...)]`, and notices the keys that nothing asks for.

use std::cell::Cell;

use proc_macro2::{Delimiter, Ident, TokenStream};
use sniff_spec::ast::{Call, Expr, ExprKind, Length, Name, Pattern};
use sniff_spec::diagnostic::nearest;
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Lit, LitStr, Result, Token, token};

use super::expr::list;
use super::keys::{FOREIGN_KEYS, KEYS, Key, Takes};
use super::places::{Places, all, mistake};
use super::types::takes_arguments;

/// The keys on one type, variant or field, with its doc comments.
#[derive(Default)]
pub struct Attrs {
    entries: Vec<Entry>,
    pub doc: String,
    /// For those of an `each`: all that its parentheses hold.
    pub tokens: TokenStream,
}

struct Entry {
    key: &'static Key,
    word: Ident,
    value: Value,
    used: Cell<bool>,
}

#[allow(clippy::large_enum_variant, reason = "a type is large only where another crate turns on all of syn")]
enum Value {
    Nothing,
    Expr(Expr),
    Length(Length),
    Text(LitStr),
    Literal(Lit),
    Type(syn::Type),
    Call(Call),
    Arguments(Vec<Expr>),
    Fields(Vec<WireField>),
    Keys(Attrs),
    Patterns(Vec<Pattern>),
    Rust(TokenStream),
    Word(Name),
}

/// `name: Type = value`: a parameter, or a field that is on the wire but not in the struct.
pub struct WireField {
    pub name: Name,
    pub ty: syn::Type,
    pub value: Option<Expr>,
    /// Where it lies, if that is elsewhere.
    pub offset: Option<Expr>,
}

/// What the attributes stand on, where that changes how they parse.
#[derive(Clone, Copy, PartialEq)]
pub enum On {
    Variant,
    Other,
}

macro_rules! getters {
    ($($name:ident: $variant:ident -> $ty:ty,)*) => {$(
        pub fn $name(&self, word: &str) -> Option<&$ty> {
            if let Value::$variant(value) = self.value(word)? { Some(value) } else { None }
        }
    )*};
}

impl Attrs {
    pub fn parse(attributes: &[Attribute], on: On, places: &Places) -> Result<Self> {
        let mut attrs = Self { doc: doc(attributes), ..Self::default() };
        for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("sniff")) {
            attribute.parse_args_with(|input: ParseStream| {
                while !input.is_empty() {
                    attrs.parse_entry(input, on, places)?;
                    input.parse::<Option<Token![,]>>()?;
                }
                Ok(())
            })?;
        }
        Ok(attrs)
    }

    fn parse_entry(&mut self, input: ParseStream, on: On, places: &Places) -> Result<()> {
        let word = Ident::parse_any(input)?;
        let key = KEYS.iter().find(|key| word == key.word).ok_or_else(|| unknown(&word))?;
        if self.key(key.word).is_some() && !matches!(key.word, "assert" | "form" | "include") {
            return Err(mistake(&word, format!("`{word}` is given twice"), "keep one of them"));
        }
        let misshapen = || mistake(&word, format!("`{word}` is not written this way"), example(key));
        let is_right = match key.takes {
            Takes::Nothing => true,
            Takes::Arguments | Takes::Fields | Takes::Keys | Takes::Form => !in_parentheses(input).is_empty(),
            Takes::Text => input.parse::<Token![=]>().is_ok() && input.peek(LitStr),
            Takes::Order => {
                input.parse::<Token![=]>().is_ok() && (input.peek(LitStr) || input.peek(Token![if]))
            }
            Takes::Literal => input.parse::<Token![=]>().is_ok() && input.peek(Lit),
            _ => input.parse::<Token![=]>().is_ok(),
        };
        if !is_right {
            return Err(misshapen());
        }
        if let Ok(text) = input.fork().parse::<LitStr>()
            && !matches!(key.takes, Takes::Text | Takes::Order)
            && !matches!((key.takes, on), (Takes::Literal | Takes::Rust, _) | (Takes::Tag, On::Variant))
        {
            let fix = format!("write `{word} = {}`", text.value());
            return Err(mistake(&text, format!("`{word}` takes no quotes"), fix));
        }
        let value = value(key.takes, input, on, places)?;
        if !input.is_empty() && !input.peek(Token![,]) {
            return Err(misshapen());
        }
        self.entries.push(Entry { key, word, value, used: Cell::new(false) });
        Ok(())
    }

    /// The key's own token. Looking at it does not count as a use.
    pub fn key(&self, word: &str) -> Option<&Ident> {
        self.entries.iter().find(|entry| entry.key.word == word).map(|entry| &entry.word)
    }

    /// Whether it has no key but these.
    pub fn has_only(&self, words: &[&str]) -> bool {
        self.entries.iter().all(|entry| words.contains(&entry.key.word))
    }

    /// Whether it, or the `each` in it, has this key.
    pub fn has_within(&self, word: &str) -> bool {
        let is_inside = |entry: &Entry| matches!(&entry.value, Value::Keys(inner) if inner.has_within(word));
        self.key(word).is_some() || self.entries.iter().any(is_inside)
    }

    /// A key's text. Looking at it does not count as a use.
    pub fn peek_text(&self, word: &str) -> Option<&LitStr> {
        let entry = self.entries.iter().find(|entry| entry.key.word == word)?;
        if let Value::Text(text) = &entry.value { Some(text) } else { None }
    }

    /// Whether `bits` has anything but a literal. Looking at it does not count as a use.
    pub fn has_varying_bits(&self) -> bool {
        let varies = |width: &Expr| !matches!(width.kind, ExprKind::Int(_));
        self.entries.iter().any(
            |entry| matches!((entry.key.word, &entry.value), ("bits", Value::Expr(width)) if varies(width)),
        )
    }

    fn values(&self, word: &str) -> impl Iterator<Item = &Value> {
        let entries = self.entries.iter().filter(move |entry| entry.key.word == word);
        entries.inspect(|entry| entry.used.set(true)).map(|entry| &entry.value)
    }

    fn value(&self, word: &str) -> Option<&Value> {
        self.values(word).next()
    }

    pub fn flag(&self, word: &str) -> bool {
        self.value(word).is_some()
    }

    getters! {
        expr: Expr -> Expr,
        length: Length -> Length,
        text: Text -> LitStr,
        literal: Literal -> Lit,
        ty: Type -> syn::Type,
        call: Call -> Call,
        arguments: Arguments -> Vec<Expr>,
        keys: Keys -> Attrs,
        patterns: Patterns -> Vec<Pattern>,
        rust: Rust -> TokenStream,
        word: Word -> Name,
    }

    /// The entries of `context`, `before` or `after`.
    pub fn fields(&self, word: &str) -> &[WireField] {
        if let Some(Value::Fields(fields)) = self.value(word) { fields } else { &[] }
    }

    pub fn asserts(&self) -> impl Iterator<Item = &Expr> {
        self.values("assert")
            .filter_map(|value| if let Value::Expr(test) = value { Some(test) } else { None })
    }

    /// The key and the tokens of each `form`.
    pub fn forms(&self) -> impl Iterator<Item = (&Ident, &TokenStream)> {
        self.entries.iter().filter(|entry| entry.key.takes == Takes::Form).filter_map(|entry| {
            entry.used.set(true);
            if let Value::Rust(tokens) = &entry.value { Some((&entry.word, tokens)) } else { None }
        })
    }

    #[cfg(feature = "text")]
    pub fn includes(&self) -> impl Iterator<Item = &LitStr> {
        self.values("include")
            .filter_map(|value| if let Value::Text(path) = value { Some(path) } else { None })
    }

    /// Refuses the keys that had no effect. `fix` replaces the advice on where they belong.
    pub fn all_used(&self, fix: Option<&str>) -> Result<()> {
        let check = |Entry { key, word, value, used }: &Entry| match value {
            _ if !used.get() => {
                let fix = fix.map_or_else(|| format!("it belongs on {}", key.home), str::to_owned);
                Err(mistake(word, format!("`{word}` has no meaning here"), fix))
            }
            Value::Keys(inner) => inner.all_used(fix),
            _ => Ok(()),
        };
        all(self.entries.iter().map(check)).map(drop)
    }
}

fn value(takes: Takes, input: ParseStream, on: On, places: &Places) -> Result<Value> {
    Ok(match takes {
        Takes::Nothing => Value::Nothing,
        Takes::Tag if on == On::Variant => Value::Patterns(patterns(input, places)?),
        Takes::Tag if input.peek(token::Bracket) || has_arguments(input) => Value::Type(wire_type(input)?),
        Takes::Expr | Takes::Tag => Value::Expr(places.expr(input)?),
        Takes::Length => Value::Length(match input.parse::<Option<Token![..]>>()? {
            Some(_) => Length::ToEnd,
            None => Length::Expr(places.expr(input)?),
        }),
        Takes::Order if input.peek(Token![if]) => Value::Expr(places.expr(input)?),
        Takes::Text | Takes::Order => Value::Text(input.parse()?),
        Takes::Literal => Value::Literal(input.parse()?),
        Takes::Rust => {
            let mut tokens = TokenStream::new();
            while tokens.is_empty() || !input.is_empty() && !input.peek(Token![,]) {
                tokens.extend([input.parse::<proc_macro2::TokenTree>()?]);
            }
            Value::Rust(tokens)
        }
        Takes::Type => Value::Type(wire_type(input)?),
        Takes::Word => Value::Word(places.word(input)?),
        Takes::Form => {
            let tokens = in_parentheses(input);
            input.parse::<proc_macro2::Group>()?;
            Value::Rust(tokens)
        }
        Takes::Call => {
            let name = places.path(input)?;
            let arguments = if input.peek(token::Paren) { places.arguments(input)? } else { Vec::new() };
            Value::Call(Call { name, arguments })
        }
        Takes::Arguments => Value::Arguments(list(input, |input| places.argument(input))?),
        Takes::Fields => Value::Fields(list(input, |input| wire_field(input, places))?),
        Takes::Keys => {
            let mut inner = Attrs { tokens: in_parentheses(input), ..Attrs::default() };
            list(input, |input| inner.parse_entry(input, On::Other, places))?;
            Value::Keys(inner)
        }
    })
}

/// Whether a type such as `hex(8)` comes next.
fn has_arguments(input: ParseStream) -> bool {
    input.peek2(token::Paren)
        && input.cursor().ident().is_some_and(|(name, _)| takes_arguments(&name.to_string()))
}

/// A type of Rust, or one such as `hex(8)` as its bare tokens.
fn wire_type(input: ParseStream) -> Result<syn::Type> {
    if !has_arguments(input) {
        return input.parse();
    }
    let (name, arguments): (Ident, proc_macro2::Group) = (input.parse()?, input.parse()?);
    Ok(syn::Type::Verbatim(quote::quote!(#name #arguments)))
}

/// What the parentheses that come next hold, if any do.
fn in_parentheses(input: ParseStream) -> TokenStream {
    input.cursor().group(Delimiter::Parenthesis).map(|(inner, ..)| inner.token_stream()).unwrap_or_default()
}

fn wire_field(input: ParseStream, places: &Places) -> Result<WireField> {
    let name = places.word(input)?;
    if input.parse::<Token![:]>().is_err() {
        return Err(places.error(
            name.span,
            format!("`{name}` needs a type"),
            format!("write `{name}: u32`"),
        ));
    }
    let ty = wire_type(input)?;
    let value = input.parse::<Option<Token![=]>>()?.map(|_| places.expr(input)).transpose()?;
    let is_placed = input.cursor().ident().is_some_and(|(word, _)| word == "at");
    let offset = is_placed.then(|| Ident::parse_any(input).and_then(|_| places.expr(input))).transpose()?;
    Ok(WireField { name, ty, value, offset })
}

/// `1`, `2 | 3` or `4..=9`.
pub fn patterns(input: ParseStream, places: &Places) -> Result<Vec<Pattern>> {
    let constant = || {
        let constant = places.operand(input)?;
        if let ExprKind::Name(name) = &constant.kind
            && name != "_"
            && !(name.contains("::") || name.starts_with(char::is_uppercase))
        {
            let problem = format!("`{name}` is not a constant");
            return Err(places.error(constant.span, problem, "write a literal, or the name of a `const`"));
        }
        Ok(constant)
    };
    let mut patterns = Vec::new();
    while patterns.is_empty() || input.parse::<Option<Token![|]>>()?.is_some() {
        let first = constant()?;
        if matches!(&first.kind, ExprKind::Name(name) if name == "_") {
            return Err(places.error(
                first.span,
                "`_` is not a tag",
                "for all other tags, write `#[sniff(else)]`",
            ));
        }
        let last = input.parse::<Option<Token![..=]>>()?.map(|_| constant()).transpose()?;
        patterns.push(Pattern { first, last });
    }
    Ok(patterns)
}

fn example(key: &Key) -> String {
    format!("write it like `{}`", key.example)
}

fn unknown(word: &Ident) -> syn::Error {
    let text = word.to_string();
    let foreign = FOREIGN_KEYS.iter().find(|(words, _)| words.contains(&text.as_str()));
    let fix = match (foreign, nearest(&text, KEYS.iter().map(|key| key.word))) {
        (Some((_, advice)), _) => format!("write {advice}"),
        (None, Some(near)) => format!("did you mean `{near}`?"),
        (None, None) => "the documentation of `SniffBlock`'s derive lists them all".to_owned(),
    };
    mistake(word, format!("sniff has no attribute `{word}`"), fix)
}

fn doc(attributes: &[Attribute]) -> String {
    let text = |attribute: &Attribute| match &attribute.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    };
    let mut doc = String::new();
    for attribute in attributes {
        let Some(text) = attribute.path().is_ident("doc").then(|| text(attribute)).flatten() else {
            continue;
        };
        for line in text.split('\n') {
            doc += line.strip_prefix(' ').unwrap_or(line);
            doc.push('\n');
        }
    }
    doc.trim().replace(|c: char| c.is_control() && c != '\n', " ")
}
