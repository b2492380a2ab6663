//! Expressions. Each is computed in the narrowest type that its range allows, and checked only where it can fail.

use proc_macro2::{Literal, TokenStream};
use quote::quote;
use sniff_spec::ir::{
    BinaryOp, Checksum, Constant, Expr, Function, IfAbsent, Lookahead, Note, Patterns, Prim, Range, ShapeId,
    Type, UnaryOp,
};

use super::body::{Body, Side, WIDE};
use super::convert::holds_bytes;
use super::spell;
use super::value::{Hold, Precedence, Value, is_scalar};

impl<S: Side> Body<'_, S> {
    /// The value of an expression. It has no late handles, and an enum is its number.
    pub(super) fn expr(&self, expr: &Expr) -> Value {
        let value = self.passed_on(expr, true);
        match (value.late, &value.ty) {
            (true, ty) => self.convert(value.clone(), ty),
            (false, _) => self.emitter.number(value),
        }
    }

    /// The same, but where `late` is set, a late cell or its element keeps its handles.
    pub(super) fn passed_on(&self, expr: &Expr, late: bool) -> Value {
        if !late {
            return self.expr(expr);
        }
        let io = &self.io;
        match expr {
            Expr::Const(constant) => Value::constant(constant),
            Expr::Cell(id) => self.cell(*id),
            Expr::Captured(index) => {
                let index = spell::size(*index);
                Value::wide(quote!(captured[#index]))
            }
            Expr::Member { base, shape, name, ty } => self.member(&self.expr(base), *shape, name, ty),
            Expr::Index(list, index) => self.index(&self.passed_on(list, true), index),
            Expr::Unary(op, operand) => self.unary(*op, operand),
            Expr::Binary(op, left, right) => self.binary(*op, left, right),
            Expr::If(test, then, otherwise) => {
                let (test, then, otherwise) = (self.expr(test), self.expr(then), self.expr(otherwise));
                let ty = match then.ty {
                    Type::Int(_) => Type::Int(Prim::holding(self.record.range_of(expr))),
                    Type::Float(_) => Type::Float(64),
                    _ => Type::Bool,
                };
                let [then, otherwise] = [then, otherwise].map(|side| self.convert(side, &ty).suffixed());
                Value::new(quote!(if #test { #then } else { #otherwise }), Precedence::Loose, ty)
            }
            Expr::Fit(value, prim) => self.fit(value, *prim),
            Expr::Call(function, argument) => self.call(*function, argument),
            Expr::Apply(operation, operands) => self.apply(operation, operands),
            Expr::Lookahead(look, note) => {
                self.look(*look, *note).cast(Prim::holding(self.record.range_of(expr)))
            }
            Expr::Position => Value::temp(quote!(#io.position()), Type::Int(Prim::U64)),
            Expr::Checksum { kind, start, hole } => self.checksum(kind, start, hole.as_ref()),
            Expr::Claim(table, key) => {
                let (table, key) = (&self.spec[*table].name, self.wide(key));
                Value::temp(quote!(#io.claim(#table, #key)), Type::Bool)
            }
            Expr::First(table) => {
                let table = &self.spec[*table].name;
                Value::temp(quote!(#io.tables().first(#table)), Type::Bool)
            }
        }
    }

    /// An integer as an `i128`.
    pub(super) fn wide(&self, expr: &Expr) -> Value {
        self.widened(self.expr(expr))
    }

    pub(super) fn widened(&self, value: Value) -> Value {
        let value = self.emitter.number(value);
        if value.ty == Type::Int(Prim::U128) && value.literal.is_none() {
            return self.calc(quote!($ops::signed(#value)), WIDE);
        }
        value.cast(Prim::I128)
    }

    /// The late handle of a cell or its element.
    pub(super) fn handle(&self, expr: &Expr) -> Value {
        self.to_late(self.passed_on(expr, true))
    }

    pub(super) fn calc(&self, result: TokenStream, ty: Type) -> Value {
        Value::temp(self.try_call(quote!(calc(#result))), ty)
    }

    /// Where there is no zero to go on with.
    pub(super) fn calc_strictly(&self, result: TokenStream) -> TokenStream {
        self.try_call(if S::WRITES { quote!(calc_strictly(#result)) } else { quote!(calc(#result)) })
    }

    /// A user's context, made from these arguments.
    pub(super) fn context(&self, arguments: &[Expr]) -> TokenStream {
        if arguments.is_empty() {
            return quote!(());
        }
        let arguments = arguments.iter().map(|argument| self.expr(argument)).map(|value| match value.ty {
            Type::Int(Prim::U128) | Type::Bool => value,
            Type::Int(_) => value.cast(Prim::I128).suffixed(),
            Type::Float(_) => self.convert(value, &Type::Float(64)),
            Type::Struct(_) | Type::Union(_) | Type::Extern(_) => Value::temp(value.borrowed(), value.ty),
            _ => value.viewed(),
        });
        self.calc_strictly(quote!($FromArguments::from_arguments((#(#arguments,)*))))
    }

    fn member(&self, base: &Value, shape: ShapeId, name: &str, ty: &Type) -> Value {
        let (index, if_absent) = self.spec.member(shape, name);
        let (slot, stored) =
            (&self.spec[shape].slots[index], self.emitter.slot(shape, index, &base.receiver()));
        let code = &stored.code;
        match if_absent {
            IfAbsent::Never if is_scalar(ty) => self.convert(stored.value(slot), ty),
            IfAbsent::Never => stored.value(slot),
            IfAbsent::Fail => {
                let method = if slot.boxed { quote!(as_deref) } else { quote!(as_ref) };
                self.found(quote!(#code.#method().ok_or($ops::ABSENT)), &slot.ty)
            }
            IfAbsent::Zero => {
                let present = self.convert(Value::place(quote!(element), slot.ty.clone()), ty);
                let zero = self.default_of(ty);
                Value::temp(quote!(#code.map_or(#zero, |element| #present)), ty.clone())
            }
        }
    }

    fn index(&self, list: &Value, index: &Expr) -> Value {
        let (view, index) = (list.clone().viewed(), self.wide(index));
        self.found(quote!($ops::index(#view, #index)), &list.element(quote!()).ty).late_if(list.late)
    }

    /// What a reference in a `Result` leads to. A writer that is guessing goes on with zero or an empty value.
    pub(super) fn found(&self, result: TokenStream, ty: &Type) -> Value {
        if is_scalar(ty) {
            return self.calc(quote!(#result.copied()), ty.clone());
        }
        if S::WRITES && (ty.element().is_some() || matches!(ty, Type::Text(_))) {
            return self.calc(quote!(#result.map(|element| &element[..])), ty.clone()).held(Hold::View);
        }
        let Some(empty) = self.empty(ty) else {
            return Value::behind(self.calc_strictly(result), ty.clone());
        };
        let found = self.try_call(quote!(calc(#result.map($Some))));
        Value::behind(quote!(#found.unwrap_or_else(|| #empty)), ty.clone())
    }

    fn unary(&self, op: UnaryOp, operand: &Expr) -> Value {
        let (value, range) = (self.expr(operand), self.record.range_of(operand));
        let value = match (&value.ty, op) {
            (Type::Bool, _) => return value.negated(),
            (Type::Float(_), _) => self.convert(value, &Type::Float(64)),
            (_, UnaryOp::Complement) => value.cast(Prim::holding(range.hull(Range::only(-1)))),
            _ => match Range::only(0).apply(BinaryOp::Sub, range) {
                Some(result) => value.cast(Prim::holding(range.hull(result).hull(Range::only(-1)))),
                None => {
                    let value = self.widened(value);
                    return self.calc(quote!($ops::sub(0, #value)), WIDE);
                }
            },
        };
        let (ty, value) = (value.ty.clone(), value.suffixed().operand(Precedence::Postfix));
        let code = if op == UnaryOp::Complement { quote!(!#value) } else { quote!(-#value) };
        Value::new(code, Precedence::Unary, ty)
    }

    fn binary(&self, op: BinaryOp, left: &Expr, right: &Expr) -> Value {
        let (a, b) = (self.expr(left), self.expr(right));
        let [a, b] = match (&a.ty, &b.ty) {
            (Type::Bool, _) => [a, b],
            (Type::Float(_), _) => [a, b].map(|side| self.convert(side, &Type::Float(64))),
            (Type::Int(Prim::U128), _) | (_, Type::Int(Prim::U128)) if op.compares() => {
                [a, b].map(|side| side.cast(Prim::U128))
            }
            (Type::Int(_), _) => {
                match working_type(op, self.record.range_of(left), self.record.range_of(right)) {
                    Some(prim) => {
                        let needs_type = b.literal.is_some() || matches!(op, BinaryOp::Shl | BinaryOp::Shr);
                        let a = a.cast(prim);
                        [if needs_type { a.suffixed() } else { a }, b.cast(prim)]
                    }
                    None => {
                        let (function, a, b) = (checked_function(op), self.widened(a), self.widened(b));
                        return self.calc(quote!($ops::#function(#a, #b)), WIDE);
                    }
                }
            }
            _ => [a, b].map(Value::viewed),
        };
        let (symbol, precedence) = operator(op);
        // Brackets also go around different bitwise operators and shifts, whose order few readers know.
        let tighter = match precedence {
            Precedence::Or => Precedence::And,
            Precedence::And => Precedence::Compare,
            Precedence::Compare => Precedence::Sum,
            Precedence::Sum => Precedence::Product,
            _ => Precedence::Unary,
        };
        let chains = a.precedence == precedence && precedence != Precedence::Compare;
        let (left, right) = (a.operand(if chains { precedence } else { tighter }), b.operand(tighter));
        Value::new(quote!(#left #symbol #right), precedence, if op.compares() { Type::Bool } else { a.ty })
    }

    fn fit(&self, expr: &Expr, prim: Prim) -> Value {
        let value = self.expr(expr);
        if value.ty == Type::Int(prim) {
            return value;
        }
        if value.ty != Type::Int(Prim::U128) && prim.range().covers(self.record.range_of(expr)) {
            return value.cast(prim);
        }
        let (value, name) = (self.widened(value), spell::prim(prim));
        if prim == Prim::I128 {
            value
        } else {
            self.calc(quote!($ops::fit::<#name>(#value)), Type::Int(prim))
        }
    }

    fn call(&self, function: Function, argument: &Expr) -> Value {
        match function {
            Function::Len => {
                let encoding = match self.record.type_of(argument) {
                    Type::Text(encoding) => Some(encoding),
                    _ => None,
                };
                let length = self.passed_on(argument, true).length(encoding);
                Value::new(quote!(#length as u64), Precedence::Loose, Type::Int(Prim::U64))
            }
            Function::ToInt => self.expr(argument).cast(Prim::U8),
            Function::ToFloat => self.convert(self.expr(argument), &Type::Float(64)),
            Function::Spans => {
                let list = self.passed_on(argument, true);
                let (offset, list) = (self.convert(list.element(quote!(element)), &WIDE), list.receiver());
                Value::temp(
                    quote!($ops::spans(#list.iter().map(|element| #offset))),
                    Type::List(Box::new(WIDE)),
                )
            }
        }
    }

    fn look(&self, look: Lookahead, note: Option<Note>) -> Value {
        let (io, hint) = (&self.io, spell::option(note.map(|note| self.note(note))));
        let seed = S::WRITES.then(|| quote!(, #hint));
        let value = match look {
            Lookahead::Peek(wire, skip) => {
                let (format, size) = (self.format(wire), spell::size(skip.into()));
                let call = if skip == 0 {
                    quote!(peek(#format #seed))
                } else {
                    quote!(peek_past(#size, #format #seed))
                };
                Value::wide(self.try_call(call))
            }
            Lookahead::Remaining if S::WRITES => Value::wide(self.try_call(quote!(remaining(#hint)))),
            Lookahead::Remaining => Value::new(quote!(#io.remaining() as i128), Precedence::Loose, WIDE),
            Lookahead::Alignment(choices) if S::WRITES => {
                let saved = self.optional_note(note);
                Value::wide(quote!($functions::alignment_before(#saved, #choices)))
            }
            Lookahead::Alignment(choices) => {
                Value::wide(quote!($functions::alignment(#io.position() + #io.remaining() as u64, #choices)))
            }
        };
        let Some((notes, site)) = note.filter(|_| !S::WRITES).map(|note| self.note_site(Some(note))) else {
            return value;
        };
        Value::wide(quote!(#notes.seeded(#site, #value)))
    }

    fn checksum(&self, kind: &Checksum, start: &Expr, hole: Option<&(Box<Expr>, u64)>) -> Value {
        let hole = spell::option(hole.map(|(offset, width)| {
            let (offset, width) = (self.expr(offset).cast(Prim::U64), spell::int((*width).into()));
            quote!((#offset, #width))
        }));
        let (io, start, function) =
            (&self.io, self.expr(start).cast(Prim::U64), self.checksum_function(kind));
        let (sum, ty) = (quote!(#io.checksum(#start, #hole, #function)), kind.ty());
        let is_skipped = || *self.skips_sums.get_or_init(|| super::write::sums_change_no_size(self.record));
        if S::WRITES && matches!(ty, Type::Int(_)) && is_skipped() {
            return Value::new(quote!(if #io.is_measuring() { 0 } else { #sum }), Precedence::Loose, ty);
        }
        Value::temp(sum, ty)
    }

    /// The subject of a `match`, as its patterns test it: an integer, a `&[u8]` or a `&str`.
    pub(super) fn subject(&self, expr: &Expr) -> Value {
        as_subject(self.expr(expr))
    }
}

pub(super) fn as_subject(value: Value) -> Value {
    match value.ty {
        Type::Int(_) => value.suffixed(),
        Type::Bool => value.cast(Prim::U8),
        _ => value.viewed(),
    }
}

/// The alternatives of an arm that a subject of this type can match.
pub(super) fn alternatives(
    emitter: &super::Emitter<'_>,
    patterns: &Patterns,
    subject: &Type,
) -> Vec<TokenStream> {
    let possible = Value::temp(TokenStream::new(), subject.clone()).range();
    match patterns {
        Patterns::Else | Patterns::Readable => vec![quote!(_)],
        Patterns::Ints(ranges) => (ranges.iter())
            .map(|range| (range.min.max(possible.min), range.max.min(possible.max)))
            .filter(|(min, max)| min <= max)
            .map(|(min, max)| {
                let (first, last) = (spell::int(min), spell::int(max));
                if min == max {
                    emitter.bound_constant(min, subject).unwrap_or(first)
                } else {
                    quote!(#first..=#last)
                }
            })
            .collect(),
        Patterns::Values(values) => (values.iter())
            .map(|value| match value {
                Constant::Text(text) if holds_bytes(subject) => {
                    let bytes = Literal::byte_string(text.as_bytes());
                    quote!(#bytes)
                }
                _ => Value::constant(value).code,
            })
            .collect(),
    }
}

/// The bytes of a value that is bytes or text.
pub(super) fn bytes_of(value: &Value) -> Value {
    if holds_bytes(&value.ty) {
        return value.clone();
    }
    let text = value.receiver();
    Value::temp(quote!(#text.as_bytes()), Type::Bytes(None)).held(Hold::View)
}

/// A type in which an operator cannot fail on these operands, if there is one.
fn working_type(op: BinaryOp, left: Range, right: Range) -> Option<Prim> {
    let operands = left.hull(right);
    if op.compares() {
        return Some(Prim::holding(operands));
    }
    let prim = Prim::holding(operands.hull(left.apply(op, right)?));
    let too_narrow = match op {
        BinaryOp::Shl | BinaryOp::Shr => right.max >= prim.bits.into(),
        BinaryOp::Rem => right.contains(-1),
        _ => false,
    };
    Some(if too_narrow { Prim::I128 } else { prim })
}

fn checked_function(op: BinaryOp) -> TokenStream {
    match op {
        BinaryOp::Add => quote!(add),
        BinaryOp::Sub => quote!(sub),
        BinaryOp::Mul => quote!(mul),
        BinaryOp::Div => quote!(div),
        BinaryOp::Rem => quote!(rem),
        BinaryOp::Shl => quote!(shl),
        _ => quote!(shr),
    }
}

fn operator(op: BinaryOp) -> (TokenStream, Precedence) {
    match op {
        BinaryOp::Mul => (quote!(*), Precedence::Product),
        BinaryOp::Div => (quote!(/), Precedence::Product),
        BinaryOp::Rem => (quote!(%), Precedence::Product),
        BinaryOp::Add => (quote!(+), Precedence::Sum),
        BinaryOp::Sub => (quote!(-), Precedence::Sum),
        BinaryOp::Shl => (quote!(<<), Precedence::Shift),
        BinaryOp::Shr => (quote!(>>), Precedence::Shift),
        BinaryOp::BitAnd => (quote!(&), Precedence::BitAnd),
        BinaryOp::BitXor => (quote!(^), Precedence::BitXor),
        BinaryOp::BitOr => (quote!(|), Precedence::BitOr),
        BinaryOp::Eq => (quote!(==), Precedence::Compare),
        BinaryOp::Ne => (quote!(!=), Precedence::Compare),
        BinaryOp::Lt => (quote!(<), Precedence::Compare),
        BinaryOp::Le => (quote!(<=), Precedence::Compare),
        BinaryOp::Gt => (quote!(>), Precedence::Compare),
        BinaryOp::Ge => (quote!(>=), Precedence::Compare),
        BinaryOp::And => (quote!(&&), Precedence::And),
        BinaryOp::Or => (quote!(||), Precedence::Or),
    }
}
