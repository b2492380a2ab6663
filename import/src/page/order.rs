//! The byte order that prose states.

use sniff_spec::ast::Endian;
use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::source::Span;

use super::parts::{Part, PartKind};

/// The orders that `text` says hold, leaving out those that it names only as a contrast.
pub fn stated(text: &str) -> Vec<Endian> {
    let pattern = regex!(
        r"(?ix) (?P<contrast> \b(?:not|never|rather\ than|instead\ of)\b [^.,;]{0,30}?
            | \bunlike\b [^.,;]{0,60}? (?:,\ (?:which|where)\b [^.,;]{0,30}?)? )?
        \b(?: (?: (?P<big>big) | little ) [\s*_‐‑–-]* endian
            | (?: (?P<most>most) | least ) [\s-]+ significant \s+ byte \s+ first
            | (?: (?P<network>network|motorola) | intel ) \s+ (?:byte[\s-]+)? order
            | (?: endian\w* | byte[\s-]order ) [\s*_:|=]+ (?:is\s+)? (?: (?P<said>big) | little ) \b )"
    );
    let order = |found: regex::Captures| {
        let is_big = ["big", "most", "network", "said"].iter().any(|name| found.name(name).is_some());
        found.name("contrast").is_none().then_some(if is_big { Endian::Big } else { Endian::Little })
    };
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut orders: Vec<_> = pattern.captures_iter(&text).filter_map(order).collect();
    orders.dedup();
    orders
}

/// The one order that the words about a field give it, where `LE` and `BE` count too.
pub fn of_field(text: &str) -> Option<Endian> {
    let short = regex!(r"\b(?:LE|BE)\b").find_iter(text).filter(|_| {
        !regex!(r"\b[0-9A-F]{2} BE\b|\bBE [0-9A-F]{2}\b|(?:MUST|SHALL|SHOULD|NOT) BE").is_match(text)
    });
    let mut orders = stated(text);
    orders.extend(short.map(|word| if word.as_str() == "BE" { Endian::Big } else { Endian::Little }));
    orders.dedup();
    orders.first().copied().filter(|_| orders.len() == 1)
}

/// The order that a page states for itself, and a warning if it also names the other.
pub fn of_page(parts: &[Part]) -> Option<(Endian, Option<Diagnostic>)> {
    // What a row says is about its own field.
    let general = |part: &Part| match &part.kind {
        PartKind::Table(rows) => rows.first().map_or(String::new(), |headings| headings.cells.join(" ")),
        PartKind::Code(_, lines) | PartKind::List(lines) => {
            let general = regex!(
                r"(?i)^[^\w]*(?:byte order|endianness)|\b(?:all|everything|regular)\b|\b(?:integers|numbers|values|fields) are\b"
            );
            lines
                .iter()
                .map(|line| &*line.text)
                .filter(|line| general.is_match(line))
                .collect::<Vec<_>>()
                .join(". ")
        }
        _ => part.text.clone(),
    };
    let mut named =
        parts.iter().flat_map(|part| stated(&general(part)).into_iter().map(|order| (order, part.span)));
    let (first, _) = named.next()?;
    let message =
        "the page names both byte orders: the first holds, but in sections that name only the other";
    Some((first, named.find(|&(order, _)| order != first).map(|(_, span)| assumed(span, message))))
}

pub fn assumed(span: Span, message: &str) -> Diagnostic {
    Diagnostic::new(Code::Assumed, span, message).hint("`--endian big` or `--endian little` chooses")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_space_parts_words() {
        for space in [" ", "\u{a0}", "\r\n", "\t"] {
            let text = "Unlike others, which are little-endian, these are big-endian.".replace(' ', space);
            assert_eq!(stated(&text), [Endian::Big]);
        }
    }
}
