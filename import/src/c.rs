//! C headers.
//!
//! The preprocessor here keeps each token's place and comments. tree-sitter parses what it gives, one declaration
//! at a time, and the structs are then laid out as a compiler would.

mod emit;
mod eval;
mod layout;
mod lex;
mod macros;
mod preprocess;
mod read;
mod record;
mod split;
mod tagged;
mod target;
mod tree;
mod types;

use std::collections::HashSet;
use std::ops::Range;

use emit::{Define, Emitter};
use preprocess::Unit;
use sniff_spec::ast::Endian;
use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::source::Span;
pub use target::DataModel;
use types::{ItemKind, Scope};

use crate::Job;
use crate::names::Namespace;
use crate::outline::{Line, Outline, Role};
use crate::page::order;
use crate::scalar::endian_line;

/// Converts the first file, which is a header.
pub fn convert(job: &mut Job) -> Result<Outline, Diagnostic> {
    let order = job.options.endian.or_else(|| commented_order(job)).unwrap_or(Endian::Little);
    let whole = 0..job.sources.files[0].text.len();
    let mut outline = declarations(job, &[whole], order, false, &mut Namespace::default())?;
    if outline.lines.iter().all(|line| line.code.is_empty()) {
        let mistake =
            Diagnostic::new(Code::NoSpec, Span::default(), "this header has nothing that can be converted");
        return Err(mistake.hint("looked for structs, enums, typedefs and `#define` constants"));
    }
    let doc = if job.options.endian.is_none() { "C does not say; `--endian` chooses." } else { "" };
    outline.lines.insert(0, Line::new(Role::Declaration, endian_line(order), Span::default()).doc(doc));
    Ok(outline)
}

/// The order that a comment gives all numbers, as in "All values are big-endian".
fn commented_order(job: &mut Job) -> Option<Endian> {
    let sentences = regex!(r"(?i)\b(?:all|every\w*)\b[^.;{}#]{0,100}").find_iter(&job.sources.files[0].text);
    let mut named = sentences
        .flat_map(|found| order::stated(found.as_str()).into_iter().map(move |order| (order, found.range())));
    let (order, range) = named.next().filter(|(order, _)| *order == Endian::Big)?;
    job.diagnostics.push(order::assumed(
        Span::new(0, range),
        "this comment is taken to give the byte order of the whole header",
    ));
    Some(order)
}

/// Converts these parts of the first file. On a page, a struct describes bytes, so it `is_unpadded`.
pub fn declarations(
    job: &mut Job,
    parts: &[Range<usize>],
    order: Endian,
    is_unpadded: bool,
    namespace: &mut Namespace,
) -> Result<Outline, Diagnostic> {
    let mut unit = preprocess::run(job, parts)?;
    let comments = std::mem::take(&mut unit.comments);
    let mut scope =
        Scope { model: job.options.model.unwrap_or_default(), is_unpadded, comments, ..Scope::default() };
    for declaration in split::declarations(&unit.tokens) {
        read::declare(&declaration, &mut scope);
    }
    // A header such as `utmp.h` only includes the one that has its structs.
    let has_records =
        scope.items.iter().any(|item| item.span.file == 0 && matches!(item.kind, ItemKind::Record(..)));
    let has_own = |file: &u32| {
        scope.items.iter().any(|item| item.span.file == *file && matches!(item.kind, ItemKind::Record(..)))
    };
    let own: HashSet<_> =
        unit.included.iter().copied().filter(|file| !has_records && has_own(file)).chain([0]).collect();
    let defines = defines(&mut unit, &mut scope, &own, job);
    for &(span, packs) in scope.strangers.iter().filter(|(span, _)| own.contains(&span.file)) {
        let meaning = if packs { "it is taken to pack the struct" } else { "it is taken for a variable" };
        let message = format!("`{}` is not defined, so {meaning}", job.sources.text(span));
        job.diagnostics.push(
            Diagnostic::new(Code::Assumed, span, message).hint("`-I DIR` or `-D NAME=VALUE` can define it"),
        );
    }
    let doc = scope.comments.heads.remove(&0).unwrap_or_default();
    let state = emit::State::default();
    let mut lines = Emitter { job, scope: &scope, order, namespace, own, defines: &defines, state }.run();
    let is_padded = |item: &types::Item| matches!(&item.kind, ItemKind::Record(_, layout) if item.span.file == 0 && layout.has_padding());
    if let Some(&span) = unit.skipped_packing.first().filter(|_| scope.items.iter().any(is_padded)) {
        let warning =
            Diagnostic::new(Code::Assumed, span, "a condition rules this out, so structs get their padding");
        job.diagnostics
            .push(warning.hint("if the files have none, define the condition's macro with `-D NAME`"));
    }
    for (directive, skipped) in unit.skipped {
        if job.sources.text(skipped).contains(';') && !job.sources.text(directive).contains("__cplusplus") {
            let warning = Diagnostic::new(
                Code::NotConverted,
                directive,
                "this branch is not taken, so it is not converted",
            );
            job.diagnostics.push(warning.hint("`-D NAME=VALUE` defines a macro"));
            insert(&mut lines, Line::lost(Role::Declaration, directive.to(skipped)));
        }
    }
    Ok(Outline { doc, lines })
}

/// Puts a line among those of the first file, inside the record that it stands in.
fn insert(lines: &mut Vec<Line>, line: Line) {
    let at = lines
        .iter()
        .take_while(|other| other.origin.file == 0 && other.origin.start < line.origin.start)
        .count();
    match lines[..at]
        .iter_mut()
        .rfind(|outer| outer.origin.end > line.origin.end)
        .and_then(|outer| outer.block.as_mut())
    {
        Some(block) => insert(block, line),
        None => lines.insert(at, line),
    }
}

/// The macros that are still defined at the end, of those in the `own` files and those that may be lengths.
fn defines(unit: &mut Unit, scope: &mut Scope, own: &HashSet<u32>, job: &Job) -> Vec<Define> {
    let in_brackets = unit.tokens.windows(2).filter(|pair| pair[0].is("["));
    let lengths: HashSet<_> = in_brackets.filter_map(|pair| pair[1].from.first().cloned()).collect();
    let mut defines = Vec::new();
    for line in &unit.defines {
        let (name, span) = (&line[2], lex::extent(line));
        let Some(known) = unit.macros.known.get(&name.text).cloned() else { continue };
        let is_last =
            known.body.last().is_some_and(|last| last.span.file == span.file && last.span.end == span.end);
        // `#define A A` says that an enum has `A`.
        let is_enumerator = scope.constants.contains_key(&*name.text);
        let is_guard = regex!("_H_*$").is_match(&name.text) && known.body.len() == 1 && known.body[0].is("1");
        if !is_last || is_enumerator || is_guard || !own.contains(&span.file) && !lengths.contains(&name.text)
        {
            continue;
        }
        let body =
            if known.parameters.is_none() { unit.macros.expand(vec![name.clone()]) } else { Vec::new() };
        let number = eval::tokens(&body, scope);
        let text = body
            .first()
            .filter(|text| body.len() == 1 && regex!(r#"^"[ !#-\[\]-~]*"$"#).is_match(&text.text));
        let value = number
            .map(|number| emit::number(number, job.sources.text(span)))
            .or(text.map(|text| text.text.to_string()));
        defines.push(Define {
            name: name.text.to_string(),
            value,
            number,
            doc: scope.comments.take(line),
            span,
        });
    }
    defines
}
