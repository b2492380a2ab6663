//! Kaitai's expressions as written.

use std::sync::LazyLock;

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::Pairs;
use pest::pratt_parser::{Assoc, Op, PrattParser};

use super::Result;
use super::yaml::Scalar;
use crate::ast::{BinaryOp, Name, UnaryOp};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// Everything that walks an expression recurses, so its depth is bounded here.
const MOST_DEPTH: usize = 64;

#[allow(dead_code, reason = "it is generated")]
mod generated {
    pub struct Grammar;

    include!("expr.pest.rs");
}

use generated::{Grammar, Rule};

type Pair<'t> = pest::iterators::Pair<'t, Rule>;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
    depth: usize,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Int(i128),
    Float(f64),
    Text(String),
    /// `f"a{b}"`
    Format(Vec<Expr>),
    List(Vec<Expr>),
    /// A name, or a member of an enum.
    Path(TypeName),
    /// `sizeof<t>`, with the bits in its unit.
    SizeOf(TypeName, u64),
    /// `a.b` or `a.b(c)`
    Member(Box<Expr>, Name, Vec<Expr>),
    Index(Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, TypeName),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
}

/// `a::b`, or `a::b[]`
#[derive(Clone, Debug)]
pub struct TypeName {
    pub path: Vec<String>,
    /// Whether it starts with `::`.
    pub absolute: bool,
    pub list: bool,
    pub span: Span,
}

/// A type or a process, with its arguments.
#[derive(Clone, Debug)]
pub struct Call {
    pub name: TypeName,
    pub arguments: Vec<Expr>,
}

impl TypeName {
    /// The name, if it has just one part.
    pub fn simple(&self) -> Option<&str> {
        (self.path.len() == 1 && !self.absolute).then(|| self.path[0].as_str())
    }

    pub fn text(&self) -> String {
        self.path.join("::")
    }
}

impl Expr {
    /// Its value, if it is an integer literal with or without a sign.
    pub fn integer(&self) -> Option<i128> {
        match &self.kind {
            ExprKind::Int(value) => Some(*value),
            ExprKind::Unary(UnaryOp::Negate, operand) => operand.integer().map(|value| -value),
            _ => None,
        }
    }
}

pub fn expression(scalar: &Scalar) -> Result<Expr> {
    // YAML 1.1, which Kaitai reads, has its own octal numbers and spellings of truth.
    let octal = scalar.text.strip_prefix('0').and_then(|digits| u64::from_str_radix(digits, 8).ok());
    let truth = ["True", "TRUE", "False", "FALSE"].contains(&scalar.text.as_str());
    match octal {
        Some(value) if scalar.plain => node(ExprKind::Int(value.into()), scalar.span),
        _ if truth && scalar.plain => {
            expression(&Scalar { text: scalar.text.to_lowercase(), ..scalar.clone() })
        }
        _ => Builder(scalar).expr(first(&mut parse(Rule::whole_expression, scalar, "an expression")?)),
    }
}

pub fn call(scalar: &Scalar) -> Result<Call> {
    let mut parts = parse(Rule::whole_call, scalar, "a name with optional arguments")?;
    let name = Builder(scalar).type_name(first(&mut parts));
    Ok(Call { name, arguments: Builder(scalar).all(first(&mut parts).into_inner())? })
}

fn parse<'t>(rule: Rule, scalar: &'t Scalar, what: &str) -> Result<Pairs<'t, Rule>> {
    let text = scalar.text.trim_end();
    let mut open = 0_usize;
    let deepest = text.chars().map(|c| {
        open = (open + usize::from("([{?".contains(c))).saturating_sub(usize::from(")]}".contains(c)));
        open
    });
    if deepest.max().unwrap_or(0) > MOST_DEPTH || text.matches(['-', '~', '+']).count() > 16 * MOST_DEPTH {
        return Err(too_deep(scalar.span));
    }
    Grammar::parse(rule, text).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let problem = match text[at..].split_whitespace().next() {
            Some(word) => format!("it goes wrong at `{word}`"),
            None => "it ends too early".to_owned(),
        };
        let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Diagnostic::new(Code::Syntax, scalar.span, format!("`{line}` is not {what}: {problem}"))
    })
}

fn first<'t>(pairs: &mut Pairs<'t, Rule>) -> Pair<'t> {
    pairs.next().expect("the grammar gives the rule this part")
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::new(Code::TooDeep, span, "the expression nests too deeply").hint("move a part to an instance")
}

fn node(kind: ExprKind, span: Span) -> Result<Expr> {
    let below = match &kind {
        ExprKind::Format(items) => items.iter().map(|item| item.depth).max().unwrap_or(0) + items.len(),
        ExprKind::List(items) => items.iter().map(|item| item.depth).max().unwrap_or(0),
        ExprKind::Member(base, _, rest) => rest.iter().map(|item| item.depth).fold(base.depth, usize::max),
        ExprKind::Cast(a, _) | ExprKind::Unary(_, a) => a.depth,
        ExprKind::Index(a, b) | ExprKind::Binary(_, a, b) => a.depth.max(b.depth),
        ExprKind::If(a, b, c) => a.depth.max(b.depth).max(c.depth),
        _ => 0,
    };
    if below >= MOST_DEPTH { Err(too_deep(span)) } else { Ok(Expr { kind, span, depth: below + 1 }) }
}

static OPERATORS: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let infix = |rule| Op::infix(rule, Assoc::Left);
    let logic = PrattParser::new().op(infix(Rule::or)).op(infix(Rule::and)).op(Op::prefix(Rule::not));
    let levels =
        [Rule::comparison, Rule::bit_or, Rule::bit_xor, Rule::bit_and, Rule::shift, Rule::sum, Rule::product];
    (levels.into_iter().fold(logic, |parser, rule| parser.op(infix(rule))))
        .op(Op::prefix(Rule::sign))
        .op(Op::postfix(Rule::cast) | Op::postfix(Rule::member) | Op::postfix(Rule::index))
});

#[derive(Clone, Copy)]
struct Builder<'s>(&'s Scalar);

impl Builder<'_> {
    fn span(self, pair: &Pair) -> Span {
        let (whole, start) = (self.0.span, pair.as_span().start() as u32);
        let end = start + pair.as_str().trim_end().len() as u32;
        if self.0.verbatim {
            Span { start: whole.start + start, end: whole.start + end, ..whole }
        } else {
            whole
        }
    }

    fn all(self, pairs: Pairs<Rule>) -> Result<Vec<Expr>> {
        pairs.map(|pair| self.expr(pair)).collect()
    }

    fn expr(self, pair: Pair) -> Result<Expr> {
        let (span, text, rule) = (self.span(&pair), pair.as_str(), pair.as_rule());
        let malformed =
            || Diagnostic::new(Code::BadLiteral, span, format!("`{text}` is malformed or too large"));
        let mut parts = pair.clone().into_inner();
        let kind = match rule {
            Rule::chain => return self.chain(parts),
            Rule::expression | Rule::hole if parts.len() == 1 => {
                return Ok(Expr { span, ..self.expr(first(&mut parts))? });
            }
            Rule::expression => {
                let mut next = || self.expr(first(&mut parts)).map(Box::new);
                ExprKind::If(next()?, next()?, next()?)
            }
            Rule::integer => ExprKind::Int(integer(text).ok_or_else(malformed)?),
            Rule::float => ExprKind::Float(text.parse().map_err(|_| malformed())?),
            Rule::texts => {
                let pieces: Option<String> = parts.flat_map(Pair::into_inner).map(unescaped).collect();
                ExprKind::Text(pieces.ok_or_else(malformed)?)
            }
            Rule::format_text | Rule::escape => ExprKind::Text(unescaped(pair).ok_or_else(malformed)?),
            Rule::format => ExprKind::Format(self.all(parts)?),
            Rule::list => ExprKind::List(self.all(parts)?),
            Rule::size_of => {
                let unit = if first(&mut parts).as_str() == "sizeof" { 8 } else { 1 };
                ExprKind::SizeOf(self.type_name(first(&mut parts)), unit)
            }
            _ => ExprKind::Path(self.type_name(pair)),
        };
        node(kind, span)
    }

    fn chain(self, parts: Pairs<Rule>) -> Result<Expr> {
        OPERATORS
            .map_primary(|pair| self.expr(pair))
            .map_prefix(|sign, operand| {
                let operand = operand?;
                let op = match sign.as_str() {
                    "+" => return Ok(operand),
                    "-" => UnaryOp::Negate,
                    "~" => UnaryOp::Complement,
                    _ => UnaryOp::Not,
                };
                let span = self.span(&sign).to(operand.span);
                node(ExprKind::Unary(op, Box::new(operand)), span)
            })
            .map_infix(|left, op, right| {
                let (left, right) = (left?, right?);
                let span = left.span.to(right.span);
                node(ExprKind::Binary(operator(op.as_str()), Box::new(left), Box::new(right)), span)
            })
            .map_postfix(|base, suffix| self.suffixed(Box::new(base?), suffix))
            .parse(parts)
    }

    fn suffixed(self, base: Box<Expr>, suffix: Pair) -> Result<Expr> {
        let (span, rule) = (base.span.to(self.span(&suffix)), suffix.as_rule());
        let mut parts = suffix.into_inner();
        let head = first(&mut parts);
        let kind = match rule {
            Rule::cast => ExprKind::Cast(base, self.type_name(head)),
            Rule::index => ExprKind::Index(base, Box::new(self.expr(head)?)),
            _ => {
                let name = Name { text: head.as_str().to_owned(), span: self.span(&head) };
                let arguments = parts.next().map(|list| self.all(list.into_inner())).transpose()?;
                ExprKind::Member(base, name, arguments.unwrap_or_default())
            }
        };
        node(kind, span)
    }

    fn type_name(self, pair: Pair) -> TypeName {
        let span = self.span(&pair);
        let of = |rule| pair.clone().into_inner().flatten().filter(move |part| part.as_rule() == rule);
        let path = of(Rule::name).map(|name| name.as_str().to_owned()).collect();
        TypeName {
            path,
            absolute: of(Rule::absolute).count() > 0,
            list: of(Rule::brackets).count() > 0,
            span,
        }
    }
}

fn operator(symbol: &str) -> BinaryOp {
    use BinaryOp::{
        Add, And, BitAnd, BitOr, BitXor, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or, Rem, Shl, Shr, Sub,
    };
    let spelled = [Mul, Div, Rem, Add, Sub, Shl, Shr, BitAnd, BitXor, BitOr, Eq, Ne, Lt, Le, Gt, Ge];
    spelled.into_iter().find(|op| op.symbol() == symbol).unwrap_or(if symbol == "and" { And } else { Or })
}

fn integer(text: &str) -> Option<i128> {
    let digits = text.replace('_', "").to_ascii_lowercase();
    let prefixed = |(prefix, radix)| Some((digits.strip_prefix(prefix)?, radix));
    let (digits, radix) =
        [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(prefixed).unwrap_or((&digits, 10));
    i128::from_str_radix(digits, radix).ok()
}

fn unescaped(piece: Pair) -> Option<String> {
    if piece.as_rule() != Rule::escape {
        return Some(piece.as_str().to_owned());
    }
    let code = match &piece.as_str()[1..] {
        "a" => 7,
        "b" => 8,
        "t" => 9,
        "n" => 10,
        "v" => 11,
        "f" => 12,
        "r" => 13,
        "e" => 27,
        quoted @ ("\"" | "'" | "\\") => return Some(quoted.to_owned()),
        digits => match digits.strip_prefix('u') {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => u32::from_str_radix(digits, 8).ok()?,
        },
    };
    char::from_u32(code).map(String::from)
}
