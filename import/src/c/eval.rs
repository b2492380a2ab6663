//! C's constant expressions, with its rules for widths and signs.

use tree_sitter::Node;

use super::lex::Token;
use super::read::Reader;
use super::split::Declaration;
use super::tree::Parsed;
use super::types::{Scope, Type};

/// An integer with its type.
#[derive(Clone, Copy)]
pub struct Value {
    pub number: i128,
    bits: u32,
    is_signed: bool,
}

impl Value {
    fn wrapped(number: i128, bits: u32, is_signed: bool) -> Self {
        let spare = 128 - bits;
        let number = if is_signed {
            (number << spare) >> spare
        } else {
            (((number as u128) << spare) >> spare) as i128
        };
        // What is narrower than an `int` becomes one.
        Self { number, bits: bits.max(32), is_signed: is_signed || bits < 32 }
    }

    /// In the first of the types that holds it.
    fn fitted(number: i128, types: impl IntoIterator<Item = (u32, bool)>) -> Option<Self> {
        types
            .into_iter()
            .map(|(bits, signed)| Self::wrapped(number, bits, signed))
            .find(|value| value.number == number)
    }

    fn truth(holds: bool) -> Self {
        Self::wrapped(holds.into(), 32, true)
    }
}

const TYPES: [(u32, bool); 4] = [(32, true), (32, false), (64, true), (64, false)];

/// The value of an expression that stands alone.
pub fn tokens(tokens: &[Token], scope: &mut Scope) -> Option<i128> {
    let parsed = Parsed::new("int x = ( ", tokens, ");").ok()?;
    let node = parsed.root()?.child_by_field_name("declarator")?.child_by_field_name("value")?;
    let packing = vec![None; tokens.len()];
    let source = Declaration { tokens: tokens.to_vec(), packing, ..Declaration::default() };
    Reader { scope, parsed: &parsed, source: &source }.value(node).map(|value| value.number)
}

impl Reader<'_> {
    pub fn value(&mut self, node: Node) -> Option<Value> {
        let (text, part) = (self.parsed.text(node), |name| node.child_by_field_name(name));
        match node.kind() {
            "number_literal" => number(text, self.scope.model.long() as u32 * 8),
            "char_literal" => characters(text),
            "true" | "false" => Some(Value::truth(node.kind() == "true")),
            "identifier" => Value::fitted(*self.scope.constants.get(text)?, TYPES),
            "parenthesized_expression" => self.value(node.named_child(0)?),
            "conditional_expression" => {
                let holds = self.value(part("condition")?)?.number != 0;
                self.value(part(if holds { "consequence" } else { "alternative" })?)
            }
            "unary_expression" => {
                let Value { number, bits, is_signed } = self.value(part("argument")?)?;
                Some(match part("operator")?.kind() {
                    "!" => Value::truth(number == 0),
                    "-" => Value::wrapped(-number, bits, is_signed),
                    "~" => Value::wrapped(!number, bits, is_signed),
                    _ => Value { number, bits, is_signed },
                })
            }
            "binary_expression" => {
                let left = self.value(part("left")?)?;
                match (part("operator")?.kind(), left.number != 0) {
                    ("&&", false) | ("||", true) => Some(Value::truth(left.number != 0)),
                    (operator, _) => binary(operator, left, self.value(part("right")?)?),
                }
            }
            "cast_expression" => {
                let ty = self.type_of(part("type")?)?;
                let scalar = self.scope.integer(&ty).filter(|scalar| scalar.bytes <= 8)?;
                Some(Value::wrapped(
                    self.value(part("value")?)?.number,
                    scalar.bytes as u32 * 8,
                    scalar.letter == 'i',
                ))
            }
            "sizeof_expression" | "alignof_expression" => {
                let ty = self.type_of(part("type").or_else(|| part("value")?.named_child(0))?)?;
                let shape = self.scope.shape(&ty).ok()?;
                let number = if node.kind() == "sizeof_expression" { shape.size? } else { shape.align };
                Some(Value::wrapped(number.into(), self.scope.model.pointer() as u32 * 8, false))
            }
            _ => None,
        }
    }

    /// The type in parentheses, which the parser may have taken for a variable.
    fn type_of(&mut self, node: Node) -> Option<Type> {
        match node.kind() {
            "identifier" => Some(self.scope.named(self.parsed.text(node))),
            "type_descriptor" => {
                let base = self.specifier(node.child_by_field_name("type")?, "");
                Some(self.declarator(base, node.child_by_field_name("declarator"), &[]).0)
            }
            _ => None,
        }
    }
}

fn binary(operator: &str, left: Value, right: Value) -> Option<Value> {
    let bits = left.bits.max(right.bits);
    let is_signed = [left, right].iter().all(|value| value.is_signed || value.bits < bits);
    let [a, b] = [left, right].map(|value| Value::wrapped(value.number, bits, is_signed).number);
    let shift = u32::try_from(right.number).ok().filter(|&shift| shift < left.bits);
    let number = match operator {
        "<<" => return Some(Value::wrapped(left.number << shift?, left.bits, left.is_signed)),
        ">>" => return Some(Value::wrapped(left.number >> shift?, left.bits, left.is_signed)),
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        _ => {
            let holds =
                [("==", a == b), ("!=", a != b), ("<", a < b), ("<=", a <= b), (">", a > b), (">=", a >= b)];
            let holds = holds.into_iter().find(|(name, _)| *name == operator);
            // The left side of `&&` or `||` has not decided it.
            return Some(Value::truth(holds.map_or(b != 0, |(_, holds)| holds)));
        }
    };
    Some(Value::wrapped(number, bits, is_signed))
}

fn number(text: &str, long: u32) -> Option<Value> {
    let text = text.to_ascii_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let least = [32, long, 64][suffix.matches('l').count().min(2)];
    let suits = |&(bits, is_signed): &(u32, bool)| {
        bits >= least
            && if suffix.contains('u') { !is_signed } else { is_signed || radix != 10 || bits == 64 }
    };
    Value::fitted(i128::from_str_radix(digits, radix).ok()?, TYPES.into_iter().filter(suits))
}

/// `'A'`, or several characters of which the first is the highest byte.
fn characters(text: &str) -> Option<Value> {
    let inner = text.trim_start_matches('L').strip_prefix('\'')?.strip_suffix('\'')?;
    let number = match inner.strip_prefix('\\') {
        None if inner.contains('\\') || !inner.is_ascii() || inner.len() > 4 => return None,
        None => return Value::fitted(inner.bytes().fold(0, |all, byte| all << 8 | i128::from(byte)), TYPES),
        Some(hex) if hex.starts_with('x') => u8::from_str_radix(&hex[1..], 16).ok()?,
        Some(octal) if octal.starts_with(|c: char| c.is_ascii_digit()) => {
            u8::from_str_radix(octal, 8).ok()?
        }
        Some(letter) => {
            b"\n\r\t\\'\""[["n", "r", "t", "\\", "'", "\""].iter().position(|known| *known == letter)?]
        }
    };
    Some(Value::wrapped(number.into(), 8, true))
}
