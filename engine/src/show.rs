//! Values in a few words, for people.

use sniff_runtime::__private::{FlagSet, MovedGap, ops};
use sniff_runtime::Chars;
use sniff_spec::ir::{Encoding, Spec, Type, Wire};

use crate::{Json, Value};

/// How much is shown of bytes and of text.
const MOST_BYTES: usize = 16;
const MOST_TEXT: usize = 80;

/// A number, bytes or text on one line, shortened unless `all` is wanted.
pub fn value(spec: &Spec, wire: &Wire, value: &Value, all: bool) -> String {
    let (number, bytes) = (value.as_int(), value.as_bytes());
    let cut = |most| if all || bytes.len() <= most { (bytes, "") } else { (&bytes[..most], " …") };
    match wire {
        Wire::Computed(_) => match value {
            Value::Bool(holds) => holds.to_string(),
            Value::Float(_) => format!("{:?}", value.as_float()),
            Value::Bytes(_) => spaced_hex(cut(MOST_BYTES).0) + cut(MOST_BYTES).1,
            Value::Text(_) => {
                let (shown, more) = cut(whole_characters(bytes, MOST_TEXT));
                format!("{:?}{more}", Chars::from(shown))
            }
            _ if value.is_list() => counted(value.count(), "item"),
            Value::Struct(_) => "a copy of a record".to_owned(),
            _ => number.to_string(),
        },
        Wire::Bool(_) => (number != 0).to_string(),
        Wire::Float(32, _) => format!("{:?}", ops::narrow(value.as_float()).unwrap_or_default()),
        Wire::Float(..) => format!("{:?}", value.as_float()),
        Wire::Run { encoding: Encoding::Bytes, .. } if bytes.is_empty() => "no bytes".to_owned(),
        Wire::Run { encoding: Encoding::Bytes, .. } => {
            let (shown, more) = cut(MOST_BYTES);
            spaced_hex(shown) + more
        }
        Wire::Run { .. } => {
            let (shown, more) = cut(whole_characters(bytes, MOST_TEXT));
            format!("{:?}{more}", Chars::from(shown))
        }
        Wire::Enum(id, _) if spec[*id].is_flags && number != 0 => {
            format!("{} ({number:#x})", FlagSet::new(number as u64, &spec[*id].masks()))
        }
        Wire::Enum(id, _) if value.member_of(&spec[*id]).is_some() => {
            format!("{} ({number})", value.member_of(&spec[*id]).unwrap_or_default())
        }
        _ if matches!(value, Value::Huge(_)) => format!("{0} ({0:#x})", number as u128),
        _ if number > 255 => format!("{number} ({number:#x})"),
        _ => number.to_string(),
    }
}

/// Any value on one line, mostly as its JSON. Bytes or text that are too long to reach `from` are shown from there.
pub fn brief(spec: &Spec, ty: &Type, value: &Value, from: usize) -> String {
    let (bytes, is_text) = (value.as_bytes(), matches!(ty, Type::Text(_)));
    let most = if is_text { MOST_TEXT } else { MOST_BYTES };
    if !is_text && !matches!(ty, Type::Bytes(_)) {
        let (mut text, value) = ([0; MOST_TEXT], value.without_layout());
        let mut room = &mut text[..];
        let more =
            if serde_json::to_writer(&mut room, &Json::new(spec, ty, &value)).is_ok() { "" } else { " …" };
        let length = MOST_TEXT - room.len();
        return text[..length].utf8_chunks().next().map_or("", |chunk| chunk.valid()).to_owned() + more;
    }
    let start = if from < most {
        0
    } else {
        whole_characters(if is_text { bytes } else { &[] }, from).min(bytes.len())
    };
    let rest = &bytes[start..];
    let part = &rest[..if is_text { whole_characters(rest, most) } else { most }.min(rest.len())];
    let shown = if is_text { format!("{:?}", Chars::from(part)) } else { spaced_hex(part) };
    let (size, more) = (counted(bytes.len(), "byte"), if part.len() < rest.len() { " …" } else { "" });
    match start {
        _ if shown.is_empty() => size,
        0 if more.is_empty() => shown,
        0 => format!("{size}: {shown}{more}"),
        _ => format!("{size}, from byte {start}: {shown}{more}"),
    }
}

/// The first length from `least` on that does not cut a UTF-8 character.
fn whole_characters(bytes: &[u8], least: usize) -> usize {
    least + bytes.iter().skip(least).take(3).take_while(|&&byte| byte & 0xC0 == 0x80).count()
}

/// Bytes as `de ad be ef`.
pub fn spaced_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>().join(" ")
}

/// `1 file`, `2 files`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// What to warn of when an edit has pushed bytes that the spec does not explain.
pub fn moved_gaps(moved: &[MovedGap]) -> Option<String> {
    let (first, size) = (moved.first()?, moved.iter().map(|gap| gap.size).sum::<usize>());
    let which = if moved.len() > 1 { format!(" in {} gaps, the first", moved.len()) } else { String::new() };
    Some(format!(
        "the edit moves {} that the spec does not explain{which} from offset {:#x} to {:#x}; \
         anything that points at them still has the old offset",
        counted(size, "byte"),
        first.from,
        first.to
    ))
}
