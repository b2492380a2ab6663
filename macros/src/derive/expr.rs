//! Parses the tokens of an attribute as a sniff expression.

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream};
use quote::{ToTokens, quote};
use sniff_spec::ast::{BinaryOp, Expr, ExprKind, Name, UnaryOp};
use sniff_spec::source::Span;
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Lit, Result, Token, braced, bracketed, parenthesized, token};

use super::places::{Places, mistake, spelling};

const OPERATORS: [BinaryOp; 18] = {
    use BinaryOp::*;
    [Mul, Div, Rem, Add, Sub, Shl, Shr, BitAnd, BitXor, BitOr, Eq, Ne, Lt, Le, Gt, Ge, And, Or]
};

/// The name of the function that `&field` is parsed as.
pub const REFERENCE: &str = "&";

/// The name of a tuple's field in the spec.
pub fn tuple_field(index: impl std::fmt::Display) -> String {
    format!("field_{index}")
}

impl Places {
    pub fn expr(&self, input: ParseStream) -> Result<Expr> {
        let expr = self.climb(input, 0)?;
        if let Ok(equals) = input.fork().parse::<Token![=]>() {
            return Err(mistake(equals, "`=` is not an operator", "to compare, write `==`"));
        }
        Ok(expr)
    }

    /// Takes operands while their operators bind at least as tightly as `precedence`.
    fn climb(&self, input: ParseStream, precedence: u8) -> Result<Expr> {
        let mut left = self.operand(input)?;
        let mut compared = false;
        while let Some((op, length)) = peek_operator(input).filter(|(op, _)| op.precedence() >= precedence) {
            let symbol = (0..length).map(|_| input.parse::<proc_macro2::TokenTree>());
            let symbol: TokenStream = symbol.collect::<Result<_>>()?;
            if std::mem::replace(&mut compared, op.compares()) && op.compares() {
                return Err(mistake(symbol, "comparisons cannot be chained", "join them with `&&`"));
            }
            let right = self.climb(input, op.precedence() + 1)?;
            let span = left.span.to(right.span);
            left =
                self.bounded(Expr { kind: ExprKind::Binary(op, Box::new(left), Box::new(right)), span })?;
        }
        Ok(left)
    }

    /// Parses one level further in. A macro that ran out of stack would take the compiler with it.
    fn nested(&self, input: ParseStream, parse: fn(&Self, ParseStream) -> Result<Expr>) -> Result<Expr> {
        let open = self.open_operands.get();
        if open >= Expr::MOST_LEVELS {
            return Err(too_deep(input.parse::<proc_macro2::TokenTree>()?));
        }
        self.open_operands.set(open + 1);
        let expr = parse(self, input);
        self.open_operands.set(open);
        self.bounded(expr?)
    }

    fn bounded(&self, expr: Expr) -> Result<Expr> {
        if expr.levels() > Expr::MOST_LEVELS { Err(too_deep(self.tokens(expr.span))) } else { Ok(expr) }
    }

    pub fn operand(&self, input: ParseStream) -> Result<Expr> {
        self.nested(input, Self::unary)
    }

    fn unary(&self, input: ParseStream) -> Result<Expr> {
        let unary = [('-', UnaryOp::Negate), ('!', UnaryOp::Not), ('~', UnaryOp::Complement)];
        let next = input.cursor().punct().map(|(punct, _)| punct.as_char());
        let is_grouped = input.cursor().group(Delimiter::None).is_some();
        if let Some(&(_, op)) = unary.iter().find(|(symbol, _)| next == Some(*symbol) && !is_grouped) {
            let start = self.add(input.parse::<proc_macro2::Punct>()?);
            let operand = self.operand(input)?;
            return Ok(Expr { span: start.to(operand.span), kind: ExprKind::Unary(op, Box::new(operand)) });
        }
        if let Some(star) = input.parse::<Option<Token![*]>>()? {
            return Err(mistake(star, "a field is a value here, not a reference", "remove the `*`"));
        }
        let mut expr = self.primary(input)?;
        while input.peek(token::Bracket) || input.peek(Token![.]) && !input.peek(Token![..]) {
            expr = self.bounded(self.postfix(expr, input)?)?;
        }
        if let Some(cast) = input.parse::<Option<Token![as]>>()? {
            return Err(mistake(cast, "integers need no cast here", "remove it: nothing overflows or wraps"));
        }
        Ok(expr)
    }

    fn postfix(&self, base: Expr, input: ParseStream) -> Result<Expr> {
        let start = base.span;
        if input.peek(token::Bracket) {
            let content;
            bracketed!(content in input);
            let index = self.expr(&content)?;
            return Ok(Expr { span: start.to(index.span), kind: ExprKind::Index(base.into(), index.into()) });
        }
        input.parse::<Token![.]>()?;
        let member = match input.parse::<Option<syn::LitInt>>()? {
            Some(index) => self.name(tuple_field(&index), &index),
            None => self.word(input)?,
        };
        let span = start.to(member.span);
        if input.peek(token::Paren) {
            if member.text != "len" || !self.arguments(input)?.is_empty() {
                let fix = "an expression has operators, fields, constants and `len()`; for more, use `read` and `write`";
                return Err(self.error(
                    member.span,
                    format!("`{member}` is a method, which a spec cannot call"),
                    fix,
                ));
            }
            return Ok(Expr { kind: ExprKind::Call(member, vec![base]), span });
        }
        Ok(match base.kind {
            ExprKind::Name(name) if name == "self" => Expr { kind: ExprKind::Name(member.text), span },
            _ => Expr { kind: ExprKind::Member(base.into(), member), span },
        })
    }

    fn primary(&self, input: ParseStream) -> Result<Expr> {
        let content;
        // An `$e:expr` of a `macro_rules!` is one operand, as if in parentheses.
        if input.cursor().group(Delimiter::None).is_some() {
            let inner = input.step(|cursor| {
                let (inner, _, rest) =
                    cursor.group(Delimiter::None).ok_or_else(|| cursor.error("a group"))?;
                Ok((inner.token_stream(), rest))
            })?;
            (|input: ParseStream| self.expr(input)).parse2(inner)
        } else if input.peek(token::Paren) {
            parenthesized!(content in input);
            self.expr(&content)
        } else if input.peek(Lit) {
            self.literal(&input.parse()?)
        } else if input.peek(Token![if]) {
            self.conditional(input)
        } else if input.peek(Ident::peek_any) || input.peek(Token![::]) {
            let name = self.path(input)?;
            if !input.peek(token::Paren) {
                return Ok(Expr { kind: ExprKind::Name(name.text), span: name.span });
            }
            let arguments = self.arguments(input)?;
            let span = arguments.last().map_or(name.span, |last| name.span.to(last.span));
            Ok(Expr { kind: ExprKind::Call(name, arguments), span })
        } else {
            Err(input.error("expected an expression, such as `version >= 5`"))
        }
    }

    pub fn word(&self, input: ParseStream) -> Result<Name> {
        let word = Ident::parse_any(input)?;
        Ok(self.name(word.unraw().to_string(), word))
    }

    /// A name, or the path of a Rust item.
    pub fn path(&self, input: ParseStream) -> Result<Name> {
        if !input.peek(Token![::]) && !input.peek2(Token![::]) {
            return self.word(input);
        }
        let path: syn::ExprPath = input.parse()?;
        Ok(self.name(spelling(&path), path))
    }

    /// One of `args`: an expression, or `&field`, which becomes a call of [`REFERENCE`].
    pub fn argument(&self, input: ParseStream) -> Result<Expr> {
        let Some(sign) = input.parse::<Option<Token![&]>>()? else { return self.expr(input) };
        let (name, field) = (self.name(REFERENCE, sign), self.expr(input)?);
        Ok(Expr { span: name.span.to(field.span), kind: ExprKind::Call(name, vec![field]) })
    }

    /// The expressions, or runs such as `first..=last` and `..next`, in parentheses.
    pub fn arguments(&self, input: ParseStream) -> Result<Vec<Expr>> {
        list(input, |input| {
            let first = (!input.peek(Token![..])).then(|| self.expr(input)).transpose()?;
            let (has_last, dots) = match (input.parse::<Option<Token![..=]>>()?, first.clone()) {
                (Some(dots), _) => (true, self.add(dots)),
                (None, Some(first)) if !input.peek(Token![..]) => return Ok(first),
                _ => (false, self.add(input.parse::<Token![..]>()?)),
            };
            let is_open = !has_last && (input.is_empty() || input.peek(Token![,]));
            let last = (!is_open).then(|| self.expr(input)).transpose()?;
            let kind = if has_last || is_open { ExprKind::Run } else { ExprKind::RunBefore };
            let [first, last] = [first, last]
                .map(|end| end.unwrap_or_else(|| Expr { kind: ExprKind::Name("self".into()), span: dots }));
            Ok(Expr { span: first.span.to(last.span), kind: kind(first.into(), last.into()) })
        })
    }

    fn conditional(&self, input: ParseStream) -> Result<Expr> {
        let branch = |input: ParseStream| {
            let content;
            braced!(content in input);
            self.expr(&content)
        };
        let start = self.add(input.parse::<Token![if]>()?);
        let (condition, then) = (self.expr(input)?, branch(input)?);
        input.parse::<Token![else]>()?;
        let otherwise =
            if input.peek(Token![if]) { self.nested(input, Self::conditional)? } else { branch(input)? };
        let span = start.to(otherwise.span);
        Ok(Expr { kind: ExprKind::If(condition.into(), then.into(), otherwise.into()), span })
    }

    pub fn literal(&self, literal: &Lit) -> Result<Expr> {
        let span = self.add(literal);
        let kind = match literal {
            Lit::Int(int) => match int.base10_digits().strip_prefix('-') {
                Some(digits) => {
                    let size = digits.parse().map_err(|error| syn::Error::new(int.span(), error))?;
                    ExprKind::Unary(UnaryOp::Negate, Box::new(number(size, span)))
                }
                None => ExprKind::Int(int.base10_parse()?),
            },
            Lit::Float(float) => ExprKind::Float(float.base10_parse()?),
            Lit::Bool(value) => ExprKind::Bool(value.value),
            Lit::Str(text) => ExprKind::Text(text.value()),
            Lit::ByteStr(bytes) => ExprKind::Bytes(bytes.value()),
            Lit::Byte(byte) => ExprKind::Int(byte.value().into()),
            Lit::Char(c) => ExprKind::Int(c.value().into()),
            _ => {
                return Err(mistake(
                    quote!(#literal),
                    "a spec has no such literal",
                    "write bytes as `b\"GBX\"`",
                ));
            }
        };
        Ok(Expr { kind, span })
    }
}

fn too_deep(tokens: impl ToTokens) -> syn::Error {
    let problem = format!("this expression nests more than {} levels deep", Expr::MOST_LEVELS);
    mistake(tokens, problem, "simplify it, or use `read` and `write`")
}

pub fn number(value: u128, span: Span) -> Expr {
    Expr { kind: ExprKind::Int(value), span }
}

/// The items in parentheses, with commas between them.
pub fn list<T>(input: ParseStream, mut item: impl FnMut(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let content;
    parenthesized!(content in input);
    let mut items = Vec::new();
    while !content.is_empty() {
        items.push(item(&content)?);
        if !content.is_empty() {
            content.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

/// The binary operator that comes next, with the number of its tokens.
fn peek_operator(input: ParseStream) -> Option<(BinaryOp, usize)> {
    let (first, rest) = input.cursor().punct()?;
    let second = rest.punct().filter(|_| first.spacing() == Spacing::Joint);
    let mut symbol = first.as_char().to_string();
    if let Some((second, _)) = second {
        symbol.push(second.as_char());
    }
    let with_length = |length| {
        let found = OPERATORS.iter().find(|op| symbol.get(..length) == Some(op.symbol()))?;
        Some((*found, length))
    };
    with_length(2).or_else(|| with_length(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_way_of_nesting_has_the_limit_of_a_spec() {
        let like_the_compiler = std::thread::Builder::new().stack_size(8 << 20);
        like_the_compiler.spawn(nest_to_the_limit).unwrap().join().unwrap();
    }

    fn nest_to_the_limit() {
        let parse = |text: String| (|input: ParseStream| Places::default().expr(input)).parse_str(&text);
        for (open, close) in
            [("a + ", ""), ("(", ")"), ("~", ""), ("", "[0]"), ("f(", ")"), ("if a { 1 } else ", "")]
        {
            let core = if open.starts_with("if") { "{ a }" } else { "a" };
            let nested = |levels: usize| parse(open.repeat(levels) + core + &close.repeat(levels));
            assert!(nested(Expr::MOST_LEVELS - 1).is_ok(), "{open}{close}");
            let error = nested(Expr::MOST_LEVELS).unwrap_err().to_string();
            assert!(error.contains("more than 200 levels"), "{error}");
        }
    }
}
