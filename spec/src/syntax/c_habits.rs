//! C typed into a spec. What has one meaning is taken, and the rest gets its sniff form.

use super::Result;
use super::expr::expr;
use super::grammar::{Part, Rule};
use super::scan::first_word;
use crate::ast::{BinaryOp, Expr, ExprKind, LoopKind, Name, Type, TypeKind};
use crate::diagnostic::{Code, Diagnostic, Fix};

/// The type that C's words for an integer mean with every compiler.
fn integer_named(words: &str) -> Option<String> {
    let sizes = words.split_whitespace().filter(|word| !matches!(*word, "signed" | "unsigned" | "int"));
    let bits = match sizes.collect::<Vec<_>>()[..] {
        ["char"] => 8,
        ["short"] => 16,
        [] => 32,
        ["long", "long"] => 64,
        _ => return None,
    };
    Some(format!("{}{bits}", letter(words)))
}

fn letter(words: &str) -> char {
    if words.contains("unsigned") { 'u' } else { 'i' }
}

/// `unsigned int` and the like.
pub(super) fn integer(part: &Part) -> Result<Type> {
    let (words, span) = (part.text(), part.span());
    let text = integer_named(words).ok_or_else(|| {
        let (narrow, wide) = (format!("{}32", letter(words)), format!("{}64", letter(words)));
        Diagnostic::new(Code::AmbiguousType, span, format!("`{words}` has no one width"))
            .hint(format!("write `{narrow}` or `{wide}`"))
            .fix(Fix::Replace(narrow))
            .fix(Fix::Replace(wide))
    })?;
    let kind = TypeKind::Named { name: Name { text, span }, generics: Vec::new(), arguments: Vec::new() };
    Ok(Type { kind, span })
}

/// `(i = 0; i < count; i++)`
pub(super) fn counting_loop(part: Part) -> Result<LoopKind> {
    let span = part.span();
    let mut parts = part.parts();
    let counter = parts.names().pop().expect("the grammar requires a counter");
    parts.skip_if(Rule::equals);
    let (start, test) = (expr(parts.part())?, expr(parts.part())?);
    let step: String = parts.part().text().split_whitespace().collect();
    let counts =
        ["++", "+=1"].iter().any(|by| step == format!("{counter}{by}")) || step == format!("++{counter}");
    let is_counter = |left: &Expr| left.kind == ExprKind::Name(counter.text.clone());
    match test.kind {
        ExprKind::Binary(op @ (BinaryOp::Lt | BinaryOp::Le), left, end) if counts && is_counter(&left) => {
            let end = if op == BinaryOp::Lt { *end } else { super::statement::successor(*end) };
            Ok(LoopKind::Range { counter, start, end })
        }
        _ => Err(Diagnostic::new(Code::Syntax, span, "a `for` only counts up by one, to an end")
            .hint(format!("write `for {counter} in 0..count:`, or `while condition as items:`"))),
    }
}

/// What to write for a line of C that has no one meaning here.
pub(super) fn sniff_form(line: &str) -> Option<String> {
    let line = line.split(['{', ';']).next()?.split("//").next()?.split("/*").next()?.trim();
    let word = first_word(line.trim_start_matches(['#', ' ']));
    let rest = line.split_once(word).map_or("", |(_, rest)| rest.trim());
    let (head, last) = rest.rsplit_once(' ').unwrap_or(("", rest));
    Some(match (line.starts_with('#'), word) {
        (true, "define") => {
            match rest.split_once([' ', '\t']).filter(|(name, _)| first_word(name) == *name) {
                Some((name, value)) => format!("write `const {name} = {}`", value.trim()),
                None => "a named constant is `const SIZE = 16`".to_owned(),
            }
        }
        (true, "include") => "write `import \"common.sniff\"`".to_owned(),
        (true, "pragma") => {
            "remove it: a record has no padding but what it lists, as in `unread[3]`".to_owned()
        }
        (true, "if" | "ifdef" | "ifndef" | "endif") => {
            "remove it, or convert the header with `sniff import`".to_owned()
        }
        (false, "typedef")
            if !head.is_empty() && !matches!(first_word(rest), "struct" | "enum" | "union") =>
        {
            let (name, brackets) = last.split_at(first_word(last).len());
            format!(
                "write `type {name} = {}{brackets}`",
                integer_named(head).unwrap_or_else(|| head.to_owned())
            )
        }
        (false, "typedef") if first_word(rest) == "enum" => {
            "write `enum Name: u32 { First = 0, Second }`".to_owned()
        }
        (false, "typedef") => {
            "put the name first, as in `Header { u32 size }`, or convert a header with `sniff import`"
                .to_owned()
        }
        (false, "switch") => {
            let subject =
                rest.trim_end_matches(':').strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
            format!(
                "write `match {} as body:`, with arms such as `1 as key: u8 code` and `else as other {{}}`; \
                 no arm falls through, so there is no `break`",
                subject.unwrap_or(if rest.is_empty() { "tag" } else { rest.trim_end_matches(':') }).trim()
            )
        }
        (false, "case") => {
            format!("an arm is only its values, as in `{} as label:`", rest.split(':').next()?)
        }
        _ => return None,
    })
}
