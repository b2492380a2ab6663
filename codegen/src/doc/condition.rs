//! The conditions around a field, as short as they can be said.

use sniff_spec::ir::{BinaryOp, Condition, Expr, Record, Type};

/// More `else`s than this around a field are summed up, or each link of a chain would repeat all before it.
const MOST_DENIED: usize = 8;

/// A condition is left out only for one of so many innermost ones.
const MOST_COMPARED: usize = 16;

/// A condition, and whether it holds.
pub type Guard<'a> = (&'a Condition, bool);

/// `subject op constant`
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub subject: &'a Expr,
    op: BinaryOp,
    constant: i128,
    swapped: bool,
}

impl<'a> Comparison<'a> {
    pub fn of(expr: &'a Expr) -> Option<Self> {
        let Expr::Binary(op, left, right) = expr else { return None };
        let (subject, constant, swapped) = match (left.as_int(), right.as_int()) {
            (None, Some(constant)) => (left, constant, false),
            (Some(constant), None) => (right, constant, true),
            _ => return None,
        };
        op.compares().then_some(Self { subject: bare(subject), op: *op, constant, swapped })
    }

    pub fn holds(self, value: i128) -> bool {
        let (a, b) = if self.swapped { (self.constant, value) } else { (value, self.constant) };
        self.op.compute(a, b) == Some(1)
    }

    /// The values at which it may come out differently from the value before.
    pub fn cuts(self) -> [i128; 2] {
        [self.constant, self.constant.saturating_add(1)]
    }
}

/// An expression without the check that it fits a type.
pub fn bare(expr: &Expr) -> &Expr {
    match expr {
        Expr::Fit(inner, _) => bare(inner),
        _ => expr,
    }
}

/// All of `guards`, less those that an inner one implies.
pub fn text(record: &Record, guards: &[Guard]) -> String {
    let needed = guards.iter().enumerate().filter(|&(index, &outer)| {
        let mut inner = guards[index + 1..].iter().rev().take(MOST_COMPARED);
        !inner.any(|&inner| implies(inner, outer).is_some_and(is_settled))
    });
    let mut needed: Vec<_> = needed.map(|(_, &guard)| guard).collect();
    let is_summed = needed.iter().filter(|(_, holds)| !holds).count() > MOST_DENIED;
    needed.retain(|(_, holds)| *holds || !is_summed);
    let texts: Vec<_> = needed.into_iter().map(|guard| (guard, spelled(record, guard))).collect();
    let several = texts.len() > 1 || is_summed;
    let operands = texts.into_iter().map(|((condition, holds), text)| {
        let loose = holds && matches!(condition.test, Expr::Binary(BinaryOp::Or, ..) | Expr::If(..));
        if several && loose { format!("({text})") } else { text }
    });
    let sum = is_summed.then(|| "no earlier branch is taken".to_owned());
    operands.chain(sum).collect::<Vec<_>>().join(" and ")
}

/// The subject that both test, if `outer` holds whenever `inner` does.
fn implies<'a>(inner: Guard<'a>, outer: Guard) -> Option<&'a Expr> {
    let (a, b) = (Comparison::of(&inner.0.test)?, Comparison::of(&outer.0.test)?);
    let mut values = a.cuts().into_iter().chain(b.cuts()).chain([i128::MIN]);
    let implied = values.all(|value| a.holds(value) != inner.1 || b.holds(value) == outer.1);
    (a.subject == b.subject && implied).then_some(a.subject)
}

fn spelled(record: &Record, (condition, holds): Guard) -> String {
    let text = &condition.text;
    if holds {
        text.clone()
    } else if text.chars().all(|c| c.is_alphanumeric() || "_.".contains(c)) {
        format!("not {text}")
    } else {
        opposite(record, condition).unwrap_or_else(|| format!("not ({text})"))
    }
}

/// `a < b` for `a >= b`, where the text is that one comparison.
fn opposite(record: &Record, condition: &Condition) -> Option<String> {
    use BinaryOp::{Eq, Ge, Gt, Le, Lt, Ne};
    let Expr::Binary(op, operand, _) = &condition.test else { return None };
    let pairs = [(Eq, Ne), (Ne, Eq), (Lt, Ge), (Ge, Lt), (Gt, Le), (Le, Gt)];
    let (_, other) = pairs.into_iter().find(|pair| pair.0 == *op)?;
    let (left, right) = condition.text.split_once(op.symbol())?;
    let simple = |side: &str| {
        !side.contains(['<', '>', '=', '!', '(', '{', '"'])
            && !side.split_whitespace().any(|word| ["not", "and", "or", "&&", "||"].contains(&word))
    };
    let ordered = !matches!(record.type_of(operand), Type::Float(_));
    (simple(left) && simple(right) && ordered).then(|| format!("{left}{}{right}", other.symbol()))
}

/// Whether an expression keeps its value once it has been read.
pub fn is_settled(subject: &Expr) -> bool {
    !subject.any(&mut |part| matches!(part, Expr::Lookahead(..) | Expr::Position))
}
