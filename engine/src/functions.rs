//! The built-in functions and codecs, on values.

use sniff_runtime::__private::functions;
use sniff_runtime::__private::ops::{self, Fault};
use sniff_runtime::__private::transform::{self, Transform};
use sniff_spec::encodings;

use super::Value;

fn text(value: &Value) -> &str {
    if let Value::Text(text) = value { text } else { "" }
}

/// Calls one of `sniff_spec::functions::FUNCTIONS`, with as many arguments as it takes.
pub(super) fn call(name: &str, arguments: &[Value]) -> Result<Value, Fault> {
    let (int, bytes) = (|place: usize| arguments[place].as_int(), |place: usize| arguments[place].as_bytes());
    let first = text(&arguments[0]);
    let made = match name {
        "floor_div" => return functions::floor_div(int(0), int(1)).map(Value::int),
        "floor_mod" => return functions::floor_mod(int(0), int(1)).map(Value::int),
        "trunc" => return functions::trunc(arguments[0].as_float()).map(Value::int),
        "parse_int" => return functions::parse_int(first, int(1)).map(Value::int),
        "is_int" => return functions::is_int(first, int(1)).map(Value::Bool),
        "char_count" => return functions::char_count(first).map(Value::int),
        "compare" => return functions::compare(bytes(0), bytes(1)).map(Value::int),
        "to_bytes" => {
            let items = arguments[0]
                .items()
                .iter()
                .map(Value::as_int)
                .chain(bytes(0).iter().map(|&byte| byte.into()));
            return functions::to_bytes(&items.collect::<Vec<_>>())
                .map(|bytes| Value::Bytes((*bytes).into()));
        }
        "to_text" => functions::to_text(int(0)),
        "concat" => functions::concat(first, text(&arguments[1])),
        "reverse" => functions::reverse(first),
        "substring" => functions::substring(first, int(1), int(2)),
        "decode" => functions::decode(bytes(0), text(&arguments[1])),
        _ => Err(ops::ABSENT),
    };
    made.map(|text| Value::Text((*text).into()))
}

/// Likewise, one of `TRANSFORMS`.
pub(super) fn codec(name: &str, arguments: &[Value]) -> Option<Transform> {
    let (int, bytes) = (|place: usize| arguments[place].as_int(), |place: usize| arguments[place].as_bytes());
    Some(match name {
        "xor" => transform::xor(bytes(0)),
        "given" => transform::given(bytes(0)),
        "rotate_left" => transform::rotate_left(int(0)),
        "charset" => transform::charset(encodings::canonical(text(&arguments[0]))?),
        "terminated" => transform::terminated(bytes(0), int(1) != 0, int(2) != 0, int(3) != 0),
        "padded" => transform::padded(int(0), bytes(1), bytes(2), int(3) != 0),
        _ => return None,
    })
}
