//! The built-in functions and codecs, on values.

use sniff_runtime::__private::functions;
use sniff_runtime::__private::ops::Fault;
use sniff_runtime::__private::transform::{self, Transform};
use sniff_runtime::checksum;
use sniff_spec::encodings;
use sniff_spec::functions::{Builtin, Transform as Kind};
use sniff_spec::ir::Checksum;

use super::Value;

fn text(value: &Value) -> &str {
    if let Value::Text(text) = value { text } else { "" }
}

fn raw(bytes: std::borrow::Cow<[u8]>) -> Value {
    Value::Bytes((*bytes).into())
}

/// Calls a function with as many arguments as it takes.
pub(super) fn call(function: Builtin, arguments: &[Value]) -> Result<Value, Fault> {
    let (int, bytes) = (|place: usize| arguments[place].as_int(), |place: usize| arguments[place].as_bytes());
    let first = text(&arguments[0]);
    let made = match function {
        Builtin::FloorDiv => return functions::floor_div(int(0), int(1)).map(Value::int),
        Builtin::FloorMod => return functions::floor_mod(int(0), int(1)).map(Value::int),
        Builtin::BitLength => return functions::bit_length(int(0)).map(Value::int),
        Builtin::BitWidth => return functions::bit_width(int(0)).map(Value::int),
        Builtin::Trunc => return functions::trunc(arguments[0].as_float()).map(Value::int),
        Builtin::ParseInt => return functions::parse_int(first, int(1)).map(Value::int),
        Builtin::IsInt => return functions::is_int(first, int(1)).map(Value::Bool),
        Builtin::CharCount => return functions::char_count(first).map(Value::int),
        Builtin::Compare => return functions::compare(bytes(0), bytes(1)).map(Value::int),
        Builtin::IsAscii => return functions::is_ascii(bytes(0)).map(Value::Bool),
        Builtin::IsUtf8 => return functions::is_utf8(bytes(0)).map(Value::Bool),
        Builtin::FirstBytes => {
            return functions::first_bytes(bytes(0), int(1)).map(|bytes| Value::Bytes((*bytes).into()));
        }
        Builtin::ToBytes => {
            let items = arguments[0].elements().map(|item| item.as_int());
            return functions::to_bytes(&items.collect::<Vec<_>>()).map(raw);
        }
        Builtin::ToText => functions::to_text(int(0)),
        Builtin::Concat => functions::concat(first, text(&arguments[1])),
        Builtin::Reverse => functions::reverse(first),
        Builtin::Substring => functions::substring(first, int(1), int(2)),
        Builtin::Decode => functions::decode(bytes(0), text(&arguments[1])),
        Builtin::ReverseBytes => return functions::reverse_bytes(bytes(0)).map(raw),
        Builtin::Between => return functions::between(bytes(0), bytes(1), bytes(2)).map(raw),
        Builtin::Replace => return functions::replace(bytes(0), bytes(1), bytes(2)).map(raw),
        Builtin::Crc32Of => return functions::crc32_of(bytes(0)).map(Value::int),
        Builtin::ToHex => functions::to_hex(bytes(0)),
    };
    made.map(|text| Value::Text((*text).into()))
}

/// Likewise, makes a codec.
pub fn codec(kind: Kind, arguments: &[Value]) -> Option<Transform> {
    let (int, bytes) = (|place: usize| arguments[place].as_int(), |place: usize| arguments[place].as_bytes());
    Some(match kind {
        Kind::Xor => transform::xor(bytes(0)),
        Kind::Given => transform::given(bytes(0)),
        Kind::RotateLeft => transform::rotate_left(int(0)),
        Kind::Charset => transform::charset(encodings::canonical(text(&arguments[0]))?),
        Kind::Terminated => transform::terminated(bytes(0), int(1) != 0, int(2) != 0, int(3) != 0),
        Kind::Padded => transform::padded(int(0), bytes(1), bytes(2), int(3) != 0),
        Kind::Blocks => transform::blocks(int(0), int(1) != 0),
        Kind::Stuffed => transform::stuffed(&arguments.iter().map(Value::as_bytes).collect::<Vec<_>>()),
        Kind::Piece => transform::piece(int(0) != 0, int(1), int(2)),
        Kind::Joined => transform::joined(int(0) != 0),
    })
}

/// A checksum of some bytes; none if it is the user's.
pub fn checksum(kind: &Checksum, bytes: &[u8]) -> Option<Value> {
    match kind {
        Checksum::Builtin(name, _) => Some(Value::int(checksum::by_name(name)?(bytes).into())),
        Checksum::Digest(name, _) => Some(Value::Bytes(checksum::digest_by_name(name)?(bytes).into())),
        Checksum::Piece => Some(Value::Bytes(bytes.into())),
        Checksum::Extern(_) => None,
    }
}
