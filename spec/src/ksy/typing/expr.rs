//! The types of literals, names and operators.

use super::{Scope, Typer, mismatch, suggest};
use crate::ast::{BinaryOp, Name, UnaryOp};
use crate::diagnostic::{Code, Diagnostic};
use crate::ir::Range;
use crate::ksy::Result;
use crate::ksy::expr::{Expr, ExprKind, TypeName};
use crate::ksy::model::Source;
use crate::ksy::term::{Kind, Term, Ty, variants};
use crate::source::Span;

/// How far typing may recurse, through expressions and the instances that they name.
const MOST_DEPTH: usize = 160;

impl Typer<'_> {
    pub(super) fn deeper<T>(&self, span: Span, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.depth.get() >= MOST_DEPTH {
            return Err(Diagnostic::new(
                Code::TooDeep,
                span,
                "this depends on too long a chain, or on itself",
            ));
        }
        self.depth.set(self.depth.get() + 1);
        let result = work();
        self.depth.set(self.depth.get() - 1);
        result
    }

    pub(super) fn describe(&self, ty: &Ty) -> String {
        match ty {
            Ty::Int(_) => "an integer".into(),
            Ty::Float(_) => "a float".into(),
            Ty::Bool => "a `bool`".into(),
            Ty::Text => "a string".into(),
            Ty::Bytes => "a byte array".into(),
            Ty::Enum(id) => format!("the enum `{}`", self.model.enums[*id].name.text),
            Ty::User(id) => format!("the type `{}`", self.model.classes[*id].name.text),
            Ty::Switch(_) | Ty::Any => "an object whose type varies".into(),
            Ty::Stream => "a stream".into(),
            Ty::List(item) => format!("an array (each {})", self.describe(item)),
        }
    }

    pub(super) fn expect(&self, scope: Scope, expr: &Expr, wanted: &Ty, what: &str) -> Result<Term> {
        self.fitting(self.term(scope, expr)?, wanted, what)
    }

    /// `term`, if it is of the kind of `wanted`. [`Ty::Any`] stands for any object.
    pub(super) fn fitting(&self, term: Term, wanted: &Ty, what: &str) -> Result<Term> {
        fn fits(found: &Ty, wanted: &Ty) -> bool {
            match (found, wanted) {
                (Ty::List(found), Ty::List(wanted)) => **wanted == Ty::Any || fits(found, wanted),
                (_, Ty::Any) | (Ty::Switch(_), Ty::User(_)) => found.is_object(),
                _ => found.is_like(wanted),
            }
        }
        if fits(&term.ty, wanted) {
            let needs_cast = matches!((&term.ty, wanted), (Ty::Switch(_), Ty::User(_)));
            return Ok(if needs_cast { term.wrap(Kind::Cast, wanted.clone()) } else { term });
        }
        let wanted = if *wanted == Ty::Any { "an object".to_owned() } else { self.describe(wanted) };
        Err(mismatch(term.span, format!("{what} must be {wanted}, but is {}", self.describe(&term.ty))))
    }

    pub(super) fn term(&self, scope: Scope, expr: &Expr) -> Result<Term> {
        self.deeper(expr.span, || self.bare(scope, expr)).map(|term| Term { span: expr.span, ..term })
    }

    fn bare(&self, scope: Scope, expr: &Expr) -> Result<Term> {
        let (span, term) = (expr.span, |expr: &Expr| self.term(scope, expr));
        let all = |items: &[Expr]| items.iter().map(term).collect::<Result<Vec<_>>>();
        match &expr.kind {
            ExprKind::Int(value) => Ok(Term::int(*value, span)),
            ExprKind::Float(value) => Ok(Term::new(Kind::Float(*value), Ty::Float(64), span)),
            ExprKind::Text(text) => Ok(Term::new(Kind::Text(text.clone()), Ty::Text, span)),
            ExprKind::Format(pieces) => self.format(all(pieces)?, span),
            ExprKind::List(items) if items.is_empty() => {
                Err(mismatch(span, "an empty array has no type".into()).hint("give it one: `[].as<u1[]>`"))
            }
            ExprKind::List(items) => {
                let items = all(items)?;
                items.windows(2).try_for_each(|pair| self.combinable(&pair[0], &pair[1]))?;
                Ok(list(items, span))
            }
            ExprKind::Cast(operand, name) if matches!(&operand.kind, ExprKind::List(items) if items.is_empty()) => {
                self.cast(list(Vec::new(), span), self.named(scope.class, name)?)
            }
            ExprKind::Path(name) => self.path(scope, name),
            ExprKind::SizeOf(name, unit) => {
                size(self.type_bits(scope.class, name)?, *unit, &name.text(), span)
            }
            ExprKind::Member(base, name, arguments) => self.member(scope, term(base)?, name, all(arguments)?),
            ExprKind::Index(base, index) => {
                self.index(term(base)?, self.expect(scope, index, &Ty::INT, "an index")?)
            }
            ExprKind::Cast(operand, name) => self.cast(term(operand)?, self.named(scope.class, name)?),
            ExprKind::Unary(op, operand) => self.unary(*op, term(operand)?),
            ExprKind::Binary(op, left, right) => self.binary(*op, term(left)?, term(right)?, span),
            ExprKind::If(condition, then, otherwise) => {
                let condition = self.expect(scope, condition, &Ty::Bool, "what stands before `?`")?;
                let (then, otherwise) = (term(then)?, term(otherwise)?);
                self.combinable(&then, &otherwise).map(|()| condition.choose(then, otherwise))
            }
        }
    }

    fn combinable(&self, a: &Term, b: &Term) -> Result<()> {
        let varies = |term: &Term| matches!(term.ty.leaf(), Ty::Any | Ty::Switch(_));
        let are_objects = a.ty.leaf().is_object() && b.ty.leaf().is_object();
        if *a.ty.join(&b.ty).leaf() != Ty::Any || are_objects || varies(a) || varies(b) {
            return Ok(());
        }
        Err(mismatch(
            b.span,
            format!("no one type holds both {} and {}", self.describe(&a.ty), self.describe(&b.ty)),
        ))
    }

    /// An operand, which is a float if it is a switch of integers and floats.
    fn operand(&self, term: Term) -> Result<Term> {
        let Ty::Switch(id) = term.ty else { return Ok(term) };
        let Source::Read(read) = &self.model[id].source else { return Ok(term) };
        let cases = self.cases(id, read)?;
        match &variants(cases.iter().map(|case| &case.form))[..] {
            [a, b] if a.is_number() && b.is_number() => {
                let [a, b] = [a, b].map(|ty| term.clone().wrap(Kind::Cast, ty.clone()));
                Ok(a.clone().wrap(Kind::Has, Ty::Bool).choose(a, b))
            }
            _ => Ok(term),
        }
    }

    fn format(&self, pieces: Vec<Term>, span: Span) -> Result<Term> {
        let mut texts = pieces.into_iter().map(|piece| match piece.ty {
            Ty::Int(_) => Ok(piece.call("to_text", [], Ty::Text)),
            _ => self.fitting(piece, &Ty::Text, "what stands in `{}`"),
        });
        let first = texts.next().unwrap_or(Ok(Term::new(Kind::Text(String::new()), Ty::Text, span)))?;
        texts.try_fold(first, |text, piece| Ok(text.call("concat", [piece?], Ty::Text)))
    }

    fn path(&self, scope: Scope, name: &TypeName) -> Result<Term> {
        let (span, (last, owner)) = (name.span, name.path.split_last().expect("a path has a name"));
        let unknown = |message: String| Diagnostic::new(Code::UnknownName, span, message);
        if !owner.is_empty() {
            let id = self.enumeration(scope.class, &TypeName { path: owner.to_vec(), ..name.clone() })?;
            let members = &self.model.enums[id].members;
            let (number, ..) = members.iter().find(|(_, known, _)| known.text == *last).ok_or_else(|| {
                let mistake = unknown(format!("the enum `{}` has no member `{last}`", owner.join("::")));
                suggest(mistake, last, members.iter().map(|(_, known, _)| &*known.text))
            })?;
            return Ok(Term::new(Kind::Int(*number), Ty::Enum(id), span));
        }
        match last.as_str() {
            "true" | "false" => Ok(Term::new(Kind::Bool(last == "true"), Ty::Bool, span)),
            "_index" if scope.counting => Ok(Term::new(Kind::Counter, Ty::SIZE, span)),
            "_index" => Err(unknown("`_index` has a meaning only for the items of a `repeat`".into())),
            "_" => (scope.item.map(|ty| Term::new(Kind::Item, ty.clone(), span)))
                .ok_or_else(|| unknown("`_` has a meaning only in `repeat-until` and `valid`".into())),
            _ => self.member(scope, scope.this(span), &Name { text: last.clone(), span }, Vec::new()),
        }
    }

    pub(super) fn index(&self, base: Term, index: Term) -> Result<Term> {
        let ty = match &base.ty {
            Ty::List(item) => (**item).clone(),
            Ty::Bytes => Ty::BYTE,
            other => {
                return Err(mismatch(base.span, format!("{} has no items to index", self.describe(other))));
            }
        };
        Ok(base.wrap(|base| Kind::Index(base, Box::new(index)), ty))
    }

    pub(super) fn cast(&self, operand: Term, ty: Ty) -> Result<Term> {
        let span = operand.span;
        match (&operand.kind, &operand.ty, &ty) {
            (Kind::Bytes(bytes), _, Ty::List(_)) => {
                let items = bytes.iter().map(|&byte| Term::int(byte.into(), span)).collect();
                self.cast(Term::new(Kind::List(items), Ty::BYTE.list(), span), ty)
            }
            (Kind::Call("to_bytes", list), _, Ty::List(_)) => self.cast(list[0].clone(), ty),
            (Kind::List(items), _, Ty::List(item)) => {
                let items = items.iter().map(|term| self.cast(term.clone(), (**item).clone()));
                let items = items.collect::<Result<Vec<_>>>()?;
                let joined = items.iter().fold((**item).clone(), |all, term| all.join(&term.ty));
                Ok(Term::new(Kind::List(items), joined.list(), span))
            }
            (_, Ty::List(item), Ty::Bytes) if matches!(**item, Ty::Int(_)) => {
                Ok(operand.call("to_bytes", [], ty))
            }
            (_, Ty::Int(_), Ty::Float(_)) => Ok(operand.binary(
                BinaryOp::Mul,
                Term::new(Kind::Float(1.0), Ty::Float(64), span),
                Ty::Float(64),
            )),
            (_, Ty::Float(_), Ty::Int(_)) => Ok(operand.call("trunc", [], Ty::INT)),
            (_, Ty::Enum(_), Ty::Int(_)) => Ok(operand.wrap(Kind::Cast, Ty::INT)),
            // A cast tells typed languages what a value is. It never changes the value.
            (_, from, _) if from.is_like(&ty) || *ty.leaf() == Ty::Any => Ok(operand),
            (_, Ty::List(from), Ty::List(to)) if from.is_like(to) => Ok(operand),
            (_, Ty::User(_), Ty::User(_)) | (_, Ty::Any | Ty::Switch(_), _) => {
                Ok(operand.wrap(Kind::Cast, ty))
            }
            (_, from, _) => Err(mismatch(
                span,
                format!("{} cannot be cast to {}", self.describe(from), self.describe(&ty)),
            )),
        }
    }

    fn unary(&self, op: UnaryOp, operand: Term) -> Result<Term> {
        let flipped =
            |from: i128, range: Range| Range::only(from).apply(BinaryOp::Sub, range).unwrap_or(Range::ALL);
        let ty = match (op, &operand.kind, &operand.ty) {
            (UnaryOp::Negate, Kind::Int(value), Ty::Int(_)) => {
                return Ok(Term::int(value.saturating_neg(), operand.span));
            }
            (UnaryOp::Negate, _, Ty::Int(range)) => Ty::Int(flipped(0, *range)),
            (UnaryOp::Complement, _, Ty::Int(range)) => Ty::Int(flipped(-1, *range)),
            (UnaryOp::Negate, _, Ty::Float(_)) => Ty::Float(64),
            (UnaryOp::Not, _, Ty::Bool) => Ty::Bool,
            (_, _, ty) => {
                return Err(mismatch(
                    operand.span,
                    format!("the operator does not apply to {}", self.describe(ty)),
                ));
            }
        };
        Ok(operand.wrap(|operand| Kind::Unary(op, operand), ty))
    }

    pub(super) fn binary(&self, op: BinaryOp, left: Term, right: Term, span: Span) -> Result<Term> {
        use BinaryOp::{Add, And, Div, Eq, Mul, Ne, Or, Sub};
        let (left, right) = (self.operand(left)?, self.operand(right)?);
        let numbers = left.ty.is_number() && right.ty.is_number();
        let term = match (op, &left.ty, &right.ty) {
            (And | Or | Eq | Ne, Ty::Bool, Ty::Bool) => left.binary(op, right, Ty::Bool),
            (Eq | Ne, Ty::Enum(_) | Ty::Text | Ty::Bytes, _) if left.ty == right.ty => {
                left.binary(op, right, Ty::Bool)
            }
            (_, Ty::Text, Ty::Text) | (_, Ty::Bytes, Ty::Bytes) if op.compares() => {
                left.call("compare", [right], Ty::INT).binary(op, Term::int(0, span), Ty::Bool)
            }
            (Add, Ty::Text, Ty::Text) => left.call("concat", [right], Ty::Text),
            _ if numbers && op.compares() => left.binary(op, right, Ty::Bool),
            (_, &Ty::Int(a), &Ty::Int(b)) if !matches!(op, And | Or) => arithmetic(op, (left, a), (right, b)),
            (Add | Sub | Mul | Div, ..) if numbers => left.binary(op, right, Ty::Float(64)),
            (_, a, b) => {
                let (symbol, a, b) = (
                    op.symbol().replace("&&", "and").replace("||", "or"),
                    self.describe(a),
                    self.describe(b),
                );
                return Err(mismatch(span, format!("`{symbol}` does not apply to {a} and {b}")));
            }
        };
        Ok(Term { span, ..term })
    }
}

/// Kaitai's division rounds down, so it is sniff's only where nothing is negative.
fn arithmetic(op: BinaryOp, (left, a): (Term, Range), (right, b): (Term, Range)) -> Term {
    let signed = a.min < 0 || b.min < 0;
    match op {
        BinaryOp::Div if signed => left.call("floor_div", [right], Ty::INT),
        BinaryOp::Rem if signed => {
            let range = if b.min >= 0 { Range { min: 0, max: b.max } } else { Range::ALL };
            left.call("floor_mod", [right], Ty::Int(range))
        }
        _ => match left.constant().zip(right.constant()).and_then(|(a, b)| op.compute(a, b)) {
            Some(value) => Term::int(value, left.span),
            None => left.binary(op, right, Ty::Int(a.apply(op, b).unwrap_or(Range::ALL))),
        },
    }
}

/// An array literal, which is a byte array if its items are bytes.
fn list(items: Vec<Term>, span: Span) -> Term {
    let literal = |item: &Term| u8::try_from(item.constant()?).ok().filter(|_| matches!(item.ty, Ty::Int(_)));
    if let Some(bytes) = items.iter().map(literal).collect() {
        return Term::new(Kind::Bytes(bytes), Ty::Bytes, span);
    }
    let are_bytes = items.iter().all(|item| item.ty == Ty::BYTE || literal(item).is_some());
    let item = items.iter().map(|item| item.ty.clone()).reduce(|a, b| a.join(&b)).unwrap_or(Ty::Any);
    // How wide an expression is, only the checker knows.
    let is_open = matches!(item, Ty::Int(_)) && items.iter().any(|item| item.constant().is_none());
    let list = Term::new(Kind::List(items), if is_open { Ty::INT } else { item }.list(), span);
    if are_bytes { list.call("to_bytes", [], Ty::Bytes) } else { list }
}

pub(super) fn size(bits: Option<u64>, unit: u64, name: &str, span: Span) -> Result<Term> {
    let bits =
        bits.ok_or_else(|| mismatch(span, format!("the size of `{name}` varies, so it cannot be taken")))?;
    Ok(Term::int(bits.div_ceil(unit).into(), span))
}
