//! What a wiki means in one way, and a spec would silently take in another.

mod c_padding;

use std::collections::HashSet;

use super::body::{Body, Construct, Statement};
use super::outline;
use crate::ast::{self, ExprKind};
use crate::diagnostic::{Code, Diagnostic, Fix};
use crate::ir::{
    ByteOrder, Encoding, Endian, IntEncoding, IntWire, Length, RecordId, StatementId, StatementKind, Wire,
};
use crate::source::Span;

/// `03043013`: hexadecimal on a wiki, and octal in C.
pub fn leading_zero(module: &ast::Module, written: &ast::Expr) -> Option<Diagnostic> {
    let ExprKind::Int(value @ 10..) = written.kind else { return None };
    let text = module.files.get(written.span.file as usize)?.text.get(written.span.range())?;
    let digits = text.trim_matches(['(', ')', ' ']);
    (digits.starts_with('0') && digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'_')).then(|| {
        Diagnostic::new(
            Code::LeadingZero,
            written.span,
            format!("`{digits}` is read as the decimal number {value}"),
        )
        .hint(format!("write `0x{digits}` if it is hexadecimal, or else `{value}`"))
        .fix(Fix::Replace(format!("0x{digits}")))
        .fix(Fix::Replace(value.to_string()))
    })
}

/// The comments and remarks that say other than their statements do.
pub fn habits(module: &ast::Module, bodies: &[Body]) -> Vec<Diagnostic> {
    let statements = bodies.iter().flat_map(|body| body.ids().map(move |id| (body, id)));
    let documented = statements.filter(|(body, id)| !body[*id].doc.is_empty());
    documented
        .flat_map(|(body, id)| [other_endian(bodies, &body[id]), loop_comment(module, body, id)])
        .flatten()
        .chain(c_padding::warnings(module))
        .collect()
}

fn words_of(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
        .collect()
}

/// The one byte order that a comment plainly states.
fn stated_order(doc: &str) -> Option<Endian> {
    // With one of these, the order is likely that of something else.
    const HEDGES: &[&str] = &[
        "bit",
        "but",
        "else",
        "except",
        "flag",
        "if",
        "means",
        "no",
        "not",
        "or",
        "other",
        "others",
        "otherwise",
        "rest",
        "set",
        "true",
        "unless",
        "unlike",
        "when",
        "whether",
    ];
    let is_plain = |sentence: &&str| {
        !sentence.contains('=') && !words_of(sentence).iter().any(|word| HEDGES.contains(&&**word))
    };
    let mut stated = HashSet::new();
    for sentence in doc.rsplit("\n\n").next()?.split(". ").filter(is_plain) {
        let (letters, mut clauses) =
            (words_of(sentence).concat(), sentence.split([',', ';', '(', ')', '\n']).map(str::trim));
        let big = ["bigendian", "networkbyteorder", "networkorder", "mostsignificantbytefirst"];
        let little = ["littleendian", "leastsignificantbytefirst"];
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| letters.contains(phrase));
        stated.extend((says(&big) || clauses.clone().any(|clause| clause == "BE")).then_some(Endian::Big));
        stated.extend((says(&little) || clauses.any(|clause| clause == "LE")).then_some(Endian::Little));
    }
    stated.iter().next().copied().filter(|_| stated.len() == 1)
}

/// Adds the byte orders that a statement reads in, with those of the records in it.
fn orders_in(
    bodies: &[Body],
    statement: &Statement,
    seen: &mut HashSet<RecordId>,
    orders: &mut Vec<ByteOrder>,
) {
    let of_int = |int: &IntWire| match int.encoding {
        IntEncoding::Bytes(endian) if int.bits > 8 => Some(endian),
        _ => None,
    };
    let mut wire = match &statement.kind {
        Construct::Field(field) => &field.wire,
        Construct::Ready(StatementKind::Bits(bits)) => {
            return orders.extend(bits.container.as_ref().and_then(of_int));
        }
        _ => return,
    };
    loop {
        if let Wire::Run { length: Length::Prefix(int), .. }
        | Wire::Array { length: Length::Prefix(int), .. } = wire
        {
            orders.extend(of_int(int));
        }
        let Wire::Array { element, .. } = wire else { break };
        wire = element;
    }
    match wire {
        Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) => orders.extend(of_int(int)),
        Wire::Float(_, endian)
        | Wire::Half(_, endian)
        | Wire::Run { encoding: Encoding::Utf16(endian), .. } => orders.push(*endian),
        Wire::Record(id, _) if seen.insert(*id) => {
            bodies[id.0].statements.iter().for_each(|inner| orders_in(bodies, inner, seen, orders))
        }
        _ => {}
    }
}

fn other_endian(bodies: &[Body], statement: &Statement) -> Option<Diagnostic> {
    let (stated, mut orders) = (stated_order(&statement.doc)?, Vec::new());
    let sets_order =
        |any: &Statement| matches!(any.kind, Construct::Ready(StatementKind::Let { sets_order: true, .. }));
    if bodies.iter().flat_map(|body| &body.statements).any(sets_order) {
        return None;
    }
    orders_in(bodies, statement, &mut HashSet::new(), &mut orders);
    let (said, read, suffix) =
        if stated == Endian::Big { ("big", "little", "be") } else { ("little", "big", "le") };
    (!orders.is_empty() && orders.iter().all(|&order| order.fixed() != Some(stated))).then(|| {
        let message = format!("the remark says {said}-endian, but this is read as {read}-endian");
        Diagnostic::new(Code::OtherEndian, statement.span, message)
            .hint(format!("a remark changes nothing: put the order in the type, as in `u32{suffix}`, or in the `endian` line"))
    })
}

/// What a line such as `for each file` or `repeated count times` goes over.
fn repeated_in(line: &str) -> Option<String> {
    let words = words_of(line);
    let words: Vec<_> =
        words.iter().map(String::as_str).skip_while(|word| ["then", "once", "one"].contains(word)).collect();
    match words[..] {
        [
            "repeat" | "repeats" | "repeated" | "loop",
            "for" | "over",
            "each" | "every" | "all",
            ref what @ ..,
        ]
        | ["for", "each" | "every" | "all", ref what @ ..]
        | ["foreach", ref what @ ..]
        | ["for", _, "in" | "from", ref what @ ..]
        | ["repeat" | "repeats" | "repeated" | "loop", ref what @ .., "times"]
        | ["repeat" | "loop", "over" | "until" | "while", ref what @ ..]
            if (1..=4).contains(&what.len()) =>
        {
            Some(what.join(" "))
        }
        [count, "times"] => Some(count.to_owned()),
        _ => None,
    }
}

fn loop_comment(module: &ast::Module, body: &Body, id: StatementId) -> Option<Diagnostic> {
    let statement = &body[id];
    let (line, what) = statement.doc.lines().find_map(|line| Some((line.trim(), repeated_in(line)?)))?;
    // It can only mean a count that has been read, in this iteration if it stands in a loop.
    let loops = &body.branch_of(id).loops;
    let earlier = (loops.last().map_or(0, |open| open.0)..id.0).filter_map(|id| body.field(StatementId(id)));
    let integers: Vec<_> =
        earlier.filter(|field| field.wire.int().is_some()).map(|field| &*field.name).collect();
    let is_count = |name: &&str| {
        what.split(' ').any(|word| outline::counts(name, word) || name.eq_ignore_ascii_case(word))
    };
    let count = integers.iter().copied().rfind(is_count);
    let is_repeated = match &statement.kind {
        Construct::Field(field) => {
            field.text.contains('[') && count.is_none_or(|count| field.text.contains(count))
        }
        Construct::Loop(repeat) => {
            count.is_none_or(|count| repeat.text.contains(count) || repeat.text.starts_with("for each"))
        }
        _ => (id.0..statement.end).any(|inner| body.loops.contains_key(&StatementId(inner))),
    };
    let is_used = |name: &str| body.uses.iter().any(|known| known.linear.target.name == name);
    let has_count = count.is_some() || (loops.is_empty() && !integers.iter().all(|name| is_used(name)));
    if is_repeated || !has_count {
        return None;
    }
    let text = &module.files.get(statement.span.file as usize)?.text;
    let end = text
        .get(statement.span.end as usize..)?
        .find('\n')
        .map_or(text.len(), |at| statement.span.end as usize + at);
    let span = text[..end]
        .rfind(line)
        .map_or(statement.span, |at| Span::new(statement.span.file, at..at + line.len()));
    let header = format!("for i in 0..{}:", count.unwrap_or("count"));
    Some(
        Diagnostic::new(
            Code::LoopComment,
            span,
            format!("`{line}` is a comment, so the statement is read once"),
        )
        .hint(format!("for a loop, write `{header}` and indent what it repeats")),
    )
}
