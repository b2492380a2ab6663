//! The parts of Markdown.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use sniff_spec::page::{self, wiki};
use sniff_spec::source::Span;

use super::{Entry, Part, PartKind, Row, code_line, grid, trimmed};

type Events<'a> = [(Event<'a>, Range<usize>)];

pub fn parts(text: &str) -> Vec<Part> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let events: Vec<_> = Parser::new_ext(text, options).into_offset_iter().collect();
    let mut parts = Vec::new();
    let mut rest = &events[..];
    while let [(event, range), ..] = rest {
        let element = element(rest);
        let holds = |wanted: fn(&Tag) -> bool| {
            element.iter().any(|(event, _)| matches!(event, Event::Start(tag) if wanted(tag)))
        };
        let typed = text[range.clone()].trim_end();
        let part =
            |kind, words: &str| Part { kind, text: words.to_owned(), span: trimmed(text, range.clone()) };
        rest = &rest[element.len()..];
        match event {
            Event::Start(Tag::Heading { .. }) => parts.push(part(PartKind::Heading, &words(text, element))),
            Event::Start(Tag::Table(_)) => {
                parts.push(part(PartKind::Table(markdown_rows(text, element)), typed))
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let info = if let CodeBlockKind::Fenced(info) = kind { info } else { "" };
                let runs: Vec<_> = element
                    .iter()
                    .filter(|(event, _)| matches!(event, Event::Text(_)))
                    .map(|(_, run)| run)
                    .collect();
                let lines = runs.iter().flat_map(|&run| page::lines(text, run.clone()));
                let entries = lines.filter_map(|line| code_line(text, line.clone(), &text[line])).collect();
                let inside = runs
                    .first()
                    .zip(runs.last())
                    .map_or(range.clone(), |(first, last)| first.start..last.end);
                let kind =
                    PartKind::Code(info.split([' ', ',']).next().unwrap_or_default().to_lowercase(), entries);
                parts.push(Part {
                    span: trimmed(text, inside.clone()),
                    ..part(kind, text[inside].trim_end())
                });
            }
            Event::Start(Tag::BlockQuote(_) | Tag::List(_) | Tag::Item)
                if holds(|tag| matches!(tag, Tag::Table(_) | Tag::CodeBlock(_))) =>
            {
                rest = &events[events.len() - rest.len() - element.len() + 1..];
            }
            Event::Start(Tag::List(_)) => {
                parts.push(part(PartKind::List(markdown_items(text, element)), typed))
            }
            Event::Start(Tag::HtmlBlock) if typed.contains("<table") => {
                parts.push(part(PartKind::Table(html_rows(typed, range.start)), typed))
            }
            Event::Start(Tag::MetadataBlock(_)) | Event::End(_) | Event::Rule | Event::SoftBreak => {}
            _ => parts.extend((!typed.starts_with("<!--")).then(|| part(PartKind::Prose(Vec::new()), typed))),
        }
    }
    parts
}

/// The first event and, if that starts an element, all up to its end.
fn element<'a, 'e>(events: &'a Events<'e>) -> &'a Events<'e> {
    let mut depth = 0;
    let last = events.iter().position(|(event, _)| {
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        depth <= 0
    });
    &events[..last.map_or(events.len(), |last| last + 1)]
}

fn words(text: &str, events: &Events) -> String {
    let mut words = String::new();
    for (event, range) in events {
        // The stars of `4*n*2` multiply.
        let multiplies =
            || text[range.clone()].starts_with('*') && text[..range.start].ends_with(char::is_alphanumeric);
        words += match event {
            Event::Text(part) | Event::Code(part) => part,
            Event::InlineHtml(tag)
                if !regex!(r"(?i)^</?(?:!--|(?:br|a|b|i|em|code|tt|span|small|strong|sub)\b)")
                    .is_match(tag) =>
            {
                tag
            }
            Event::InlineHtml(_) | Event::SoftBreak | Event::HardBreak => " ",
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) if multiplies() => "*",
            _ => "",
        };
    }
    words.trim().to_owned()
}

fn markdown_rows(text: &str, table: &Events) -> Vec<Row> {
    let starts = |events: &Events, wanted: fn(&Tag) -> bool| -> Vec<usize> {
        (0..events.len()).filter(|&at| matches!(&events[at].0, Event::Start(tag) if wanted(tag))).collect()
    };
    let row = |at: usize| {
        let row = element(&table[at..]);
        let cells =
            starts(row, |tag| *tag == Tag::TableCell).into_iter().map(|at| words(text, element(&row[at..])));
        Row { cells: cells.collect(), span: trimmed(text, row[0].1.clone()) }
    };
    starts(table, |tag| matches!(tag, Tag::TableHead | Tag::TableRow)).into_iter().map(row).collect()
}

fn markdown_items(text: &str, list: &Events) -> Vec<Entry> {
    let (mut entries, mut depth) = (Vec::new(), 0);
    for (at, (event, range)) in list.iter().enumerate() {
        match event {
            Event::Start(Tag::List(_)) => depth += 1,
            Event::End(TagEnd::List(_)) => depth -= 1,
            Event::Start(Tag::Item) => {
                let ends = |(event, _): &(Event, _)| {
                    matches!(event, Event::Start(Tag::List(_)) | Event::End(TagEnd::Item))
                };
                let own = &list[at + 1..at + list[at..].iter().position(ends).unwrap_or(1)];
                let span = trimmed(text, range.start..own.last().map_or(range.start, |(_, last)| last.end));
                let defines = regex!(r"^\S+\s+\*\*\w+(?::\*\*|\*\*:|\*\*$)").is_match(&text[span.range()]);
                entries.push(Entry { depth, text: words(text, own), defines, span });
            }
            _ => {}
        }
    }
    entries
}

/// The rows of an HTML table that starts at byte `start` of the page.
fn html_rows(html: &str, start: usize) -> Vec<Row> {
    let cell = |typed: &str| {
        let (style, inside) = typed.split_once('>').unwrap_or_default();
        (style.to_owned(), wiki::plain(&regex!(r"<[^<>]*>|\s+").replace_all(inside, " ")))
    };
    let row = |row: regex::Match| {
        let cells = regex!(r"(?i)<t[dh]\b").split(row.as_str()).skip(1).map(cell).collect();
        (cells, Span::new(0, start + row.start()..start + row.end()))
    };
    grid(regex!(r"(?is)<tr\b.*?</tr>").find_iter(html).map(row))
}
