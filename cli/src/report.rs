//! Showing a failure with its line of the spec and its bytes.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use sniff_engine::{Failure, Value};
use sniff_runtime::__private::ops;
use sniff_runtime::Chars;
use sniff_spec::ir::{Encoding, Spec, Wire};
use sniff_spec::source::{Sources, Span};

/// The style of what is there only for orientation.
pub const DIM: Style = Style::new().dimmed();
/// The style of what is wrong.
pub const WRONG: Style = AnsiColor::BrightRed.on_default().bold();

const ROW: usize = 16;
/// How much is shown of bytes and of text.
const MOST_BYTES: usize = 16;
const MOST_TEXT: usize = 80;

/// `file:line:column`
pub fn place(sources: &Sources, span: Span) -> String {
    let (line, column) = sources.line_column(span);
    format!("{}:{line}:{column}", crate::terminal::name(&sources.files[span.file as usize].path))
}

/// A line of a spec, fit for a terminal.
pub fn quote(sources: &Sources, span: Span) -> String {
    let shown = sources.line(span).trim().chars().take(160);
    shown.map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// Text without the characters that a terminal would act on.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() { ' ' } else { c }).collect()
}

/// The failure, then the line of the spec that raised it.
pub fn failure(failure: &Failure, sources: &Sources) -> String {
    let Some(span) = failure.span else { return failure.to_string() };
    let number = sources.line_column(span).0.to_string();
    let (gutter, place, line) = (" ".repeat(number.len()), place(sources, span), quote(sources, span));
    format!("{failure}\n{gutter}{DIM}-->{DIM:#} {place}\n{DIM}{number} |{DIM:#} {line}")
}

/// The rows of a hex dump around an offset, which is marked.
pub fn bytes_around(bytes: &[u8], offset: u64) -> String {
    let offset = usize::try_from(offset).unwrap_or(usize::MAX).min(bytes.len());
    let mut text = String::new();
    for start in ((offset / ROW).saturating_sub(1)..=offset / ROW + 1).map(|row| row * ROW) {
        let is_marked = (start..start + ROW).contains(&offset);
        let Some(rest) = bytes.get(start..).filter(|rest| is_marked || !rest.is_empty()) else { break };
        let row = &rest[..rest.len().min(ROW)];
        let letters: String =
            row.iter().map(|&b| if b.is_ascii_graphic() { b.into() } else { '.' }).collect();
        let _ = write!(text, "\n{DIM}{start:08x}{DIM:#}  {:1$}  {letters}", spaced_hex(row), 3 * ROW - 1);
        if is_marked {
            let end = if offset == bytes.len() { " the end" } else { "" };
            let _ = write!(text, "\n{:1$}{WRONG}^^{end}{WRONG:#}", "", 10 + 3 * (offset - start));
        }
    }
    text
}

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
            Value::List(items) => counted(items.len(), "item"),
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
        Wire::Enum(id, _) if value.member_of(&spec[*id]).is_some() => {
            format!("{} ({number})", value.member_of(&spec[*id]).unwrap_or_default())
        }
        _ if matches!(value, Value::Huge(_)) => format!("{0} ({0:#x})", number as u128),
        _ if number > 255 => format!("{number} ({number:#x})"),
        _ => number.to_string(),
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
pub fn moved_gaps(moved: &[sniff_runtime::__private::MovedGap]) -> Option<String> {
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
