//! Builds expression trees from the grammar's flat runs of operands and operators.

use super::grammar::{Part, Parts, Rule};
use super::{MAX_TREE_DEPTH, Result, literal, too_deep};
use crate::ast::{BinaryOp, Expr, ExprKind, UnaryOp};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

pub(super) fn expr(part: Part) -> Result<Expr> {
    Ok(*whole(part, 0)?.expr)
}

/// The expression after the optional word `rule`.
pub(super) fn expr_after(parts: &mut Parts, rule: Rule) -> Result<Option<Expr>> {
    parts.after(rule).map(expr).transpose()
}

/// The arguments, if the next part holds some.
pub(super) fn arguments(parts: &mut Parts) -> Result<Vec<Expr>> {
    let trees = parts.optional(Rule::arguments).map_or(Ok(Vec::new()), |part| argument_trees(part, 0))?;
    Ok(trees.into_iter().map(|tree| *tree.expr).collect())
}

/// An expression with the number of its levels.
struct Tree {
    expr: Box<Expr>,
    height: usize,
    /// Its place, with any parentheses around it.
    outer: Span,
}

impl Tree {
    /// A node over children of which the highest has the height `below`.
    fn new(kind: ExprKind, span: Span, below: usize) -> Result<Self> {
        check_depth(below, span)?;
        Ok(Self { expr: Box::new(Expr { kind, span }), height: below + 1, outer: span })
    }

    fn join(self, right: Tree, kind: impl FnOnce(Box<Expr>, Box<Expr>) -> ExprKind) -> Result<Self> {
        Self::new(kind(self.expr, right.expr), self.outer.to(right.outer), self.height.max(right.height))
    }
}

fn check_depth(depth: usize, span: Span) -> Result<()> {
    if depth < MAX_TREE_DEPTH { Ok(()) } else { Err(too_deep(span, "this expression nests", MAX_TREE_DEPTH)) }
}

/// `depth` counts the nodes known to be above, so that recursion stops before the tree is built.
fn whole(part: Part, depth: usize) -> Result<Tree> {
    climb(&mut part.parts(), 0, depth)
}

/// Takes operands while their operators bind at least as tightly as `precedence`.
fn climb(parts: &mut Parts, precedence: u8, depth: usize) -> Result<Tree> {
    let mut left = operand(parts, depth)?;
    let mut compared = false;
    while let Some(op) = parts.peek().and_then(|part| binary_op(part.text()))
        && op.precedence() >= precedence
    {
        let place = parts.part().span();
        if compared && op.compares() {
            return Err(Diagnostic::new(Code::Syntax, place, "comparisons cannot be chained")
                .hint("join them with `and`, as in `1 <= n and n <= 9`"));
        }
        compared = op.compares();
        let right = climb(parts, op.precedence() + 1, depth + 1)?;
        left = left.join(right, |left, right| ExprKind::Binary(op, left, right))?;
    }
    Ok(left)
}

fn binary_op(symbol: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    let all = [Mul, Div, Rem, Add, Sub, Shl, Shr, BitAnd, BitXor, BitOr, Eq, Ne, Lt, Le, Gt, Ge, And, Or];
    match symbol {
        "and" => Some(And),
        "or" => Some(Or),
        _ => all.into_iter().find(|op| op.symbol() == symbol),
    }
}

fn operand(parts: &mut Parts, depth: usize) -> Result<Tree> {
    let first = parts.part();
    check_depth(depth, first.span())?;
    if first.rule() != Rule::unary {
        return postfixes(primary(first, depth)?, parts, depth);
    }
    let (op, inner) = match first.text() {
        // As a word, it reads as in English: `not version >= 5` denies the comparison.
        "not" => (UnaryOp::Not, climb(parts, BinaryOp::Eq.precedence(), depth + 1)?),
        "!" => (UnaryOp::Not, operand(parts, depth + 1)?),
        "-" => (UnaryOp::Negate, operand(parts, depth + 1)?),
        _ => (UnaryOp::Complement, operand(parts, depth + 1)?),
    };
    Tree::new(ExprKind::Unary(op, inner.expr), first.span().to(inner.outer), inner.height)
}

fn postfixes(mut tree: Tree, parts: &mut Parts, depth: usize) -> Result<Tree> {
    loop {
        if let Some(access) = parts.optional(Rule::access) {
            let member = access.parts().part().name();
            let span = tree.outer.to(member.span);
            tree = Tree::new(ExprKind::Member(tree.expr, member), span, tree.height)?;
        } else if let Some(key) = parts.optional(Rule::key) {
            let index = Tree { outer: key.span(), ..whole(key.parts().part(), depth + 1)? };
            tree = tree.join(index, ExprKind::Index)?;
        } else {
            return Ok(tree);
        }
    }
}

fn primary(part: Part, depth: usize) -> Result<Tree> {
    let span = part.span();
    match part.rule() {
        Rule::group => Ok(Tree { outer: span, ..whole(part.parts().part(), depth)? }),
        Rule::conditional => conditional(part, depth),
        Rule::call => {
            let mut parts = part.parts();
            let name = parts.part().name();
            let trees = argument_trees(parts.part(), depth + 1)?;
            let height = trees.iter().map(|tree| tree.height).max().unwrap_or(0);
            Tree::new(ExprKind::Call(name, trees.into_iter().map(|tree| *tree.expr).collect()), span, height)
        }
        _ => Tree::new(leaf(part)?, span, 0),
    }
}

fn leaf(part: Part) -> Result<ExprKind> {
    Ok(match (part.rule(), part.text()) {
        (Rule::number, _) => literal::number(&part)?,
        (Rule::character, _) => ExprKind::Int(literal::character(&part)?),
        (Rule::text, _) => ExprKind::Text(literal::text(&part)?),
        (Rule::bytes, _) => ExprKind::Bytes(literal::bytes(&part)?),
        (Rule::enum_member, _) => {
            let mut parts = part.parts();
            ExprKind::EnumMember(parts.part().name(), parts.part().name())
        }
        (_, "true") => ExprKind::Bool(true),
        (_, "false") => ExprKind::Bool(false),
        (_, name) => ExprKind::Name(name.to_owned()),
    })
}

fn conditional(part: Part, depth: usize) -> Result<Tree> {
    let span = part.span();
    let mut parts = part.parts();
    let mut branches = Vec::new();
    while let Some(word) = parts.optional(Rule::if_start).or_else(|| parts.optional(Rule::if_word)) {
        branches.push((word.span(), whole(parts.part(), depth + 1)?, whole(parts.part(), depth + 1)?));
        parts.skip_if(Rule::else_word);
    }
    let last = whole(parts.part(), depth + 1)?;
    branches.into_iter().try_rfold(last, |otherwise, (start, condition, then)| {
        let height = condition.height.max(then.height).max(otherwise.height);
        Tree::new(ExprKind::If(condition.expr, then.expr, otherwise.expr), start.to(span), height)
    })
}

fn argument_trees(part: Part, depth: usize) -> Result<Vec<Tree>> {
    let argument = |part: Part| {
        let mut parts = part.parts();
        let first = parts.optional(Rule::expr).map(|first| whole(first, depth)).transpose()?;
        let Some(dots) = parts.next() else { return Ok(first.expect("an argument is not empty")) };
        let last = parts.next().map(|last| whole(last, depth)).transpose()?;
        let kind =
            if dots.rule() == Rule::dots && last.is_some() { ExprKind::RunBefore } else { ExprKind::Run };
        let [first, last] = [first, last]
            .map(|end| end.map_or_else(|| Tree::new(ExprKind::Name("self".into()), dots.span(), 0), Ok));
        first?.join(last?, kind)
    };
    part.parts().repeated(Rule::argument).map(argument).collect()
}
