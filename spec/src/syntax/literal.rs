//! The values of numbers and quoted literals.

use std::num::IntErrorKind;
use std::str::Chars;

use super::Result;
use super::grammar::Part;
use crate::ast::ExprKind;
use crate::diagnostic::{Code, Diagnostic};

fn bad(part: &Part, message: impl Into<String>, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::BadLiteral, part.span(), message).hint(hint)
}

pub(super) fn number(part: &Part) -> Result<ExprKind> {
    let plain = part.text().replace('_', "").to_ascii_lowercase();
    let (radix, digits) = match plain.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, plain.as_str()),
    };
    let too_large = || bad(part, "this number is too large", "a number has at most 128 bits");
    match (u128::from_str_radix(digits, radix), plain.parse::<f64>()) {
        (Ok(value), _) => Ok(ExprKind::Int(value)),
        (_, Ok(value)) if value.is_finite() && plain.contains(['.', 'e']) => Ok(ExprKind::Float(value)),
        (Err(error), _) if *error.kind() == IntErrorKind::PosOverflow => Err(too_large()),
        (_, Ok(_)) => Err(too_large()),
        _ => Err(bad(
            part,
            format!("`{}` is not a number", part.text()),
            "numbers look like `12`, `0xFF`, `0b101` or `1.5`, with no suffix",
        )),
    }
}

pub(super) fn text(part: &Part) -> Result<String> {
    let character = |unit| match unit {
        Unit::Char(c) => Ok(c),
        Unit::Byte(byte) if byte.is_ascii() => Ok(char::from(byte)),
        Unit::Byte(byte) => {
            Err(bad(part, format!("`\\x{byte:02X}` is not text"), "for bytes, write `b` before the quotes"))
        }
    };
    units(part)?.into_iter().map(character).collect()
}

pub(super) fn bytes(part: &Part) -> Result<Vec<u8>> {
    let byte = |unit| match unit {
        Unit::Byte(byte) => Ok(byte),
        Unit::Char(c) => u8::try_from(c).ok().filter(u8::is_ascii).ok_or_else(|| {
            bad(part, format!("{c:?} is not an ASCII character"), "write each of its bytes as `\\xNN`")
        }),
    };
    units(part)?.into_iter().map(byte).collect()
}

pub(super) fn character(part: &Part) -> Result<u128> {
    match units(part)?[..] {
        [Unit::Byte(byte)] => Ok(byte.into()),
        [Unit::Char(_)] if part.text().starts_with('b') => Ok(bytes(part)?[0].into()),
        [Unit::Char(c)] => Ok(c.into()),
        _ => Err(bad(part, "single quotes hold one character", "put text in double quotes: `\"IHDR\"`")),
    }
}

#[derive(Clone, Copy)]
enum Unit {
    Char(char),
    /// `\xNN`
    Byte(u8),
}

/// What stands between the quotes, with its escapes undone.
fn units(part: &Part) -> Result<Vec<Unit>> {
    let quoted = part.text().trim_start_matches('b');
    let mut chars = quoted[1..quoted.len() - 1].chars();
    let mut units = Vec::new();
    while let Some(c) = chars.next() {
        let unit = if c == '\\' { escape(&mut chars) } else { Some(Unit::Char(c)) };
        units.push(unit.ok_or_else(|| {
            let hint = r#"the escapes are `\n`, `\r`, `\t`, `\0`, `\\`, `\'`, `\"`, `\x1A` and `\u{E9}`"#;
            bad(part, "this literal has an unknown escape", hint)
        })?);
    }
    Ok(units)
}

fn escape(chars: &mut Chars) -> Option<Unit> {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    Some(Unit::Char(match chars.next()? {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        '0' => '\0',
        c @ ('\\' | '\'' | '"') => c,
        'x' => {
            let (digits, rest) = chars.as_str().split_at_checked(2)?;
            *chars = rest.chars();
            return Some(Unit::Byte(hex(digits)?.try_into().ok()?));
        }
        'u' => {
            let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            *chars = rest.chars();
            char::from_u32(hex(digits)?)?
        }
        _ => return None,
    }))
}
