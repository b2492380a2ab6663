//! The arguments of `octal`, `decimal` and `hex`.

use super::{Int, Resolver};
use crate::ast::{self, ExprKind};
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::ir::{Align, Constant, Digits, Prim, Range, Spelling};
use crate::source::Span;

impl Resolver<'_, '_> {
    pub fn digits(&mut self, radix: u8, name: &str, span: Span, arguments: &[ast::Expr]) -> Lowering<Int> {
        let mut digits = Digits { radix, width: 0, align: Align::Zeros, upper: false, ending: ([0; 4], 0) };
        let hint = format!("write `{name}(8)`, `{name}(8, left)`, `{name}(8, b\"\\0\")` or `{name}(b\" \")`");
        for (place, argument) in arguments.iter().enumerate() {
            let is_aligned = digits.width == 0 || digits.align != Align::Zeros;
            match (&*argument.to_string(), self.literal(argument)?) {
                ("left", _) if !is_aligned => digits.align = Align::Left,
                ("right", _) if !is_aligned => digits.align = Align::Right,
                ("upper", _) if radix == 16 => digits.upper = true,
                (_, Some(Constant::Int(width @ 1..=255))) if place == 0 => digits.width = width as u8,
                (_, Some(Constant::Bytes(ending)))
                    if digits.ending().is_empty()
                        && (1..=4).contains(&ending.len())
                        && !ending.iter().any(|&byte| char::from(byte).is_digit(radix.into())) =>
                {
                    digits.ending.0[..ending.len()].copy_from_slice(&ending);
                    digits.ending.1 = ending.len() as u8;
                }
                _ => {
                    let message = format!(
                        "`{name}` cannot take `{argument}`: a width is a number or a `const` from 1 to 255, and an ending has 1 to 4 bytes that are no digits"
                    );
                    return Err(self.report.hinted(Code::Arguments, argument.span, message, hint));
                }
            }
        }
        if digits.most() == 0 || (digits.width < digits.ending.1 && digits.width > 0) {
            let message = format!("`{name}` needs a width with room for a digit, or only an ending");
            return Err(self.report.hinted(Code::Arguments, span, message, hint));
        }
        let max = digits.with_no_ending().most().into();
        let bits = Prim::holding(Range { min: 0, max }).bits;
        Ok(Int { bits, signed: false, spelling: Some(Spelling::Digits(digits)), endian: None })
    }

    /// The value of a literal or a `const`, with text as bytes.
    fn literal(&mut self, written: &ast::Expr) -> Lowering<Option<Constant>> {
        let value = match &written.kind {
            ExprKind::Int(value) => i128::try_from(*value).ok().map(Constant::Int),
            ExprKind::Bytes(bytes) => Some(Constant::Bytes(bytes.clone())),
            ExprKind::Text(text) => Some(Constant::Text(text.clone())),
            ExprKind::Name(name) => match self.declared.constants.get(&**name) {
                Some(known) => {
                    Some(known.clone().ok_or_else(|| self.report.circular(name, written.span))??.0)
                }
                None => None,
            },
            _ => None,
        };
        Ok(value
            .map(|value| if let Constant::Text(text) = value { Constant::Bytes(text.into()) } else { value }))
    }
}
