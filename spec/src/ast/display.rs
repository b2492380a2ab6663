//! Expressions and types as canonical sniff text, which parses back to the same tree.

use std::fmt::{self, Display, Formatter};

use super::{Expr, ExprKind, Fill, Length, Name, Type, TypeKind, UnaryOp};

/// The precedences above those of the binary operators.
const UNARY: u8 = 10;
const POSTFIX: u8 = 11;

impl Display for Expr {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match &self.kind {
            ExprKind::Int(value) => write!(f, "{value}"),
            ExprKind::Float(value) => write!(f, "{value:?}"),
            ExprKind::Bool(value) => write!(f, "{value}"),
            ExprKind::Text(text) => write!(f, "{text:?}"),
            ExprKind::Bytes(bytes) => write!(f, "b\"{}\"", bytes.escape_ascii()),
            ExprKind::Name(name) => f.write_str(name),
            ExprKind::EnumMember(name, member) => write!(f, "{}::{}", name.text, member.text),
            ExprKind::Member(record, member) => write!(f, "{}.{}", Operand(record, POSTFIX), member.text),
            ExprKind::Index(list, index) => write!(f, "{}[{index}]", Operand(list, POSTFIX)),
            ExprKind::Call(name, arguments) => write!(f, "{}({})", name.text, Commas(arguments)),
            ExprKind::Run(first, last) => write!(f, "{first}..={last}"),
            ExprKind::RunBefore(first, next) => write!(f, "{first}..{next}"),
            ExprKind::Unary(op, operand) => {
                let symbol = match op {
                    UnaryOp::Negate => '-',
                    UnaryOp::Not => '!',
                    UnaryOp::Complement => '~',
                };
                write!(f, "{symbol}{}", Operand(operand, UNARY))
            }
            ExprKind::Binary(op, left, right) => {
                // Comparisons do not chain, so neither side of one is a bare comparison.
                let left = Operand(left, op.precedence() + u8::from(op.compares()));
                write!(f, "{left} {} {}", op.symbol(), Operand(right, op.precedence() + 1))
            }
            ExprKind::If(condition, then, otherwise) => {
                write!(f, "if {} {{ {then} }} else ", Operand(condition, 1))?;
                match otherwise.kind {
                    ExprKind::If(..) => write!(f, "{otherwise}"),
                    _ => write!(f, "{{ {otherwise} }}"),
                }
            }
        }
    }
}

/// An expression, in parentheses unless it binds at least this tightly.
struct Operand<'a>(&'a Expr, u8);

impl Display for Operand<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(expr, least) = *self;
        let precedence = match expr.kind {
            ExprKind::If(..) | ExprKind::Run(..) | ExprKind::RunBefore(..) => 0,
            ExprKind::Binary(op, ..) => op.precedence(),
            ExprKind::Unary(..) => UNARY,
            _ => POSTFIX,
        };
        if precedence < least { write!(f, "({expr})") } else { write!(f, "{expr}") }
    }
}

pub(super) struct Commas<'a, T>(pub &'a [T]);

impl<T: Display> Display for Commas<'_, T> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            write!(f, "{}{item}", if index > 0 { ", " } else { "" })?;
        }
        Ok(())
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.print_around(None, f)
    }
}

impl Type {
    /// Prints it with a field's name before its brackets.
    pub(super) fn print_around(&self, field: Option<&Name>, f: &mut Formatter) -> fmt::Result {
        let (mut ty, mut lengths, mut innermost_fill) = (self, Vec::new(), &None);
        let (name, generics, arguments) = loop {
            match &ty.kind {
                TypeKind::Named { name, generics, arguments } => break (name, generics, arguments),
                TypeKind::Array { element, length, fill } => {
                    lengths.push(length);
                    (ty, innermost_fill) = (element, fill);
                }
            }
        };
        f.write_str(&name.text)?;
        if !generics.is_empty() {
            write!(f, "<{}>", Commas(generics))?;
        }
        if !arguments.is_empty() {
            write!(f, "({})", Commas(arguments))?;
        }
        field.iter().try_for_each(|field| write!(f, " {field}"))?;
        lengths.iter().try_for_each(|length| write!(f, "[{length}]"))?;
        innermost_fill.iter().try_for_each(|fill| write!(f, " {fill}"))
    }
}

impl Display for Length {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Expr(length) => write!(f, "{length}"),
            Self::ToEnd => f.write_str(".."),
            Self::Until(terminator) => write!(f, "until {terminator}"),
        }
    }
}

impl Display for Fill {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Pad(value) => write!(f, "pad {value}"),
            Self::Until(value) => write!(f, "until {value}"),
        }
    }
}
