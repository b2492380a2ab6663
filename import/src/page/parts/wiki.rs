//! The parts of wiki text.

use sniff_spec::page::wiki::{self, Block, BlockKind};
use sniff_spec::source::Span;

use super::{Entry, Part, PartKind, Row, code_line, grid, trimmed};

pub fn parts(text: &str) -> Vec<Part> {
    let is_item = |block: &Block| matches!(block.kind, BlockKind::Item(_));
    let blocks = wiki::blocks(text);
    let mut parts = Vec::new();
    for group in blocks.chunk_by(|last, next| is_item(last) && is_item(next)) {
        let (first, range) = (&group[0], group[0].range().start..group[group.len() - 1].range().end);
        let part = |kind, words: String| Part { kind, text: words, span: trimmed(text, range.clone()) };
        let code = |language: &str, show: fn(&str) -> String| {
            let lines = first
                .lines
                .iter()
                .filter_map(|line| code_line(text, line.clone(), &show(&text[line.clone()])));
            part(PartKind::Code(language.to_owned(), lines.collect()), text[range.clone()].to_owned())
        };
        match first.kind {
            BlockKind::Heading(_) => parts.push(part(PartKind::Heading, wiki::plain(&text[range.clone()]))),
            // A line that starts in bold or in italics is a paragraph of its own.
            BlockKind::Paragraph => parts.extend(
                first
                    .lines
                    .chunk_by(|last, next| {
                        !text[last.clone()].starts_with("'''") && !text[next.clone()].starts_with("''")
                    })
                    .map(|lines| {
                        let range = lines[0].start..lines[lines.len() - 1].end;
                        Part {
                            kind: PartKind::Prose(Vec::new()),
                            text: wiki::markdown(&text[range.clone()]),
                            span: trimmed(text, range),
                        }
                    }),
            ),
            BlockKind::Spaced | BlockKind::Pre => parts.push(code("", wiki::plain)),
            BlockKind::Code(language) => parts.push(code(language, str::to_owned)),
            BlockKind::Table => {
                parts.push(part(PartKind::Table(wiki_rows(text, first)), text[range.clone()].to_owned()))
            }
            BlockKind::Item(_) => {
                let entry = |item: &Block| {
                    let (words, depth) =
                        (&text[item.range()], if let BlockKind::Item(depth) = item.kind { depth } else { 1 });
                    Entry {
                        depth,
                        text: wiki::plain(words),
                        defines: wiki::defined(words).is_some(),
                        span: trimmed(text, item.range()),
                    }
                };
                let entries: Vec<_> = group.iter().map(entry).collect();
                let lines: Vec<_> = entries
                    .iter()
                    .map(|entry| format!("{}- {}", "  ".repeat(entry.depth - 1), entry.text))
                    .collect();
                parts.push(part(PartKind::List(entries), lines.join("\n")));
            }
        }
    }
    parts
}

fn wiki_rows(text: &str, table: &Block) -> Vec<Row> {
    // Each row's cells as they were typed.
    let mut rows: Vec<(Vec<String>, Span)> = Vec::new();
    let (mut starts_row, mut inner_tables) = (true, 0_usize);
    for range in &table.lines[1..] {
        let (line, span) = (text[range.clone()].trim(), trimmed(text, range.clone()));
        let was_inside = inner_tables > 0;
        inner_tables = (inner_tables + usize::from(line.starts_with("{|")))
            .saturating_sub(usize::from(line.starts_with("|}")));
        match line.as_bytes() {
            _ if was_inside || inner_tables > 0 => {}
            [b'|', b'-' | b'}' | b'+', ..] => starts_row = true,
            [mark @ (b'|' | b'!'), ..] => {
                rows.extend(std::mem::take(&mut starts_row).then(|| (Vec::new(), span)));
                let Some((cells, whole)) = rows.last_mut() else { continue };
                let line = if *mark == b'!' { line[1..].replace("!!", "||") } else { line[1..].to_owned() };
                cells.extend(line.split("||").map(str::to_owned));
                *whole = whole.to(span);
            }
            _ => rows
                .last_mut()
                .and_then(|(cells, _)| cells.last_mut())
                .into_iter()
                .for_each(|cell| *cell += &format!(" {line}")),
        }
    }
    let cell = |typed: &String| {
        let style = regex!(r"^[^|\[{<]*=[^|\[{<]*\||^\s*\|").find(typed).map_or("", |style| style.as_str());
        (style.to_owned(), wiki::plain(&typed[style.len()..]))
    };
    grid(rows.into_iter().map(|(cells, span)| (cells.iter().map(cell).collect(), span)))
}
