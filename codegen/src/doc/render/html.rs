//! One self-contained page. Its script only adds to what works without it.

use std::cell::Cell;

use super::NOTICE;
use crate::doc::model::{BitRun, Block, Column, Document, DumpLine, Inline, Level, Row, Section, Table};

/// The rows of a sample take turns among this many colours, which `page.css` defines.
const HUES: usize = 6;

pub fn render(document: &Document) -> String {
    let writer = Writer { document, pickers: Cell::new(0) };
    let chapters = document.chapters().map(|(chapter, sections)| {
        let inner: String = sections.iter().map(|section| writer.section(section, "")).collect();
        writer.section(chapter, &inner)
    });
    // Anchors are in lower case, so the page's own ids start with a capital.
    format!(
        r##"<!doctype html>
<!-- {NOTICE} -->
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title} format reference</title>
<link rel="icon" href="data:,">
<style>
{style}</style>
</head>
<body>
<a class="skip" href="#Top">Skip to the reference</a>
<header class="bar">
<a class="brand" href="#Top">{title}</a>
<input id="Filter" type="search" placeholder="Filter fields" aria-label="Filter fields" aria-keyshortcuts="/" hidden>
<output id="Matches" for="Filter"></output>
<button id="Theme" type="button" hidden>Dark theme</button>
</header>
<nav aria-label="Contents"><details open><summary>Contents</summary>
{contents}</details></nav>
<main id="Top" tabindex="-1">
<header class="intro"><p class="eyebrow">Format reference</p><h1>{title}</h1>
{intro}</header>
{chapters}</main>
<script>
{script}</script>
</body>
</html>
"##,
        title = escape(&document.title),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        contents = writer.contents(),
        intro = writer.blocks(&document.intro),
        chapters = chapters.collect::<String>(),
    )
}

struct Writer<'a> {
    document: &'a Document,
    /// How many version pickers have been written.
    pickers: Cell<usize>,
}

impl Writer<'_> {
    fn link(&self, section: &Section) -> String {
        format!("<a href=\"#{}\">{}</a>", self.document.anchor(section.key), escape(&section.title))
    }

    fn contents(&self) -> String {
        let chapters = self.document.chapters().map(|(chapter, sections)| {
            let types = sections.iter().filter(|section| section.level == Level::Type);
            let items: String = types.map(|section| format!("<li>{}</li>\n", self.link(section))).collect();
            let list = if items.is_empty() { items } else { format!("<ul>\n{items}</ul>") };
            format!("<li>{}{list}</li>\n", self.link(chapter))
        });
        format!("<ul>\n{}</ul>", chapters.collect::<String>())
    }

    fn section(&self, section: &Section, inner: &str) -> String {
        let (anchor, level) = (self.document.anchor(section.key), section.level as u8);
        let (heading, blocks) = (self.link(section), self.blocks(&section.blocks));
        format!("<section id=\"{anchor}\">\n<h{level}>{heading}</h{level}>\n{blocks}{inner}</section>\n")
    }

    fn blocks(&self, blocks: &[Block]) -> String {
        blocks.iter().map(|block| self.block(block)).collect()
    }

    fn block(&self, block: &Block) -> String {
        match block {
            Block::Paragraph(text) => format!("<p>{}</p>", self.text(text)),
            Block::List(start, items) => {
                let items: String =
                    items.iter().map(|item| format!("<li>{}</li>", self.cell(item))).collect();
                start.map_or(format!("<ul>{items}</ul>"), |start| {
                    format!("<ol start=\"{start}\">{items}</ol>")
                })
            }
            Block::Code(text) => format!("<pre>{}</pre>", escape(text)),
            Block::Facts(facts) => {
                let facts = facts
                    .iter()
                    .map(|(label, text)| format!("<div><dt>{label}</dt><dd>{}</dd></div>", self.text(text)));
                format!("<dl class=\"facts\">{}</dl>\n", facts.collect::<String>())
            }
            Block::Table(table) => self.table(table, false),
            Block::Versions { name, all, layouts } => self.versions(name, all, layouts),
            Block::Bits(runs, table) => {
                format!("<div class=\"bitmap\">{}{}</div>\n", self.table(table, false), bits(runs))
            }
            Block::Sample(lines, table) => {
                format!("<div class=\"sample\">{}{}</div>\n", dump(lines), self.table(table, true))
            }
        }
    }

    fn cell(&self, blocks: &[Block]) -> String {
        match blocks {
            [Block::Paragraph(text)] => self.text(text),
            _ => self.blocks(blocks),
        }
    }

    /// Radio buttons, each followed by its table, so that the style sheet alone switches them.
    fn versions(&self, name: &str, all: &Table, layouts: &[(String, Table)]) -> String {
        let group = self.pickers.replace(self.pickers.get() + 1);
        let choices =
            [("All", all)].into_iter().chain(layouts.iter().map(|(label, table)| (&**label, table)));
        let choices = choices.enumerate().map(|(index, (label, table))| {
            let (id, checked) = (format!("V{group}-{index}"), if index == 0 { " checked" } else { "" });
            let input = format!("<input type=\"radio\" name=\"V{group}\" id=\"{id}\"{checked}>");
            format!("{input}<label for=\"{id}\">{}</label>{}", escape(label), self.table(table, false))
        });
        let (name, choices) = (escape(name), choices.collect::<String>());
        format!(
            "<div class=\"versions\" role=\"group\" aria-label=\"Layout by {name}\"><code>{name}</code>\n{choices}</div>\n"
        )
    }

    fn table(&self, table: &Table, is_sample: bool) -> String {
        let caption = self.text(&table.caption);
        let caption = if caption.is_empty() { caption } else { format!("<caption>{caption}</caption>") };
        let heads = table
            .columns
            .iter()
            .map(|&c| format!("<th scope=\"col\" class=\"{}\">{}</th>", class(c), c.title()));
        let rows = table.rows.iter().enumerate().map(|(index, row)| {
            let attributes = match row.group {
                true => " class=\"group\"".into(),
                false if is_sample => format!(" class=\"hue{}\" data-row=\"{index}\"", index % HUES),
                false => String::new(),
            };
            format!("<tr{attributes}>{}</tr>\n", self.cells(table, row))
        });
        let (heads, rows) = (heads.collect::<String>(), rows.collect::<String>());
        format!(
            "<div class=\"table\"><table>{caption}<thead><tr>{heads}</tr></thead><tbody>\n{rows}</tbody></table></div>\n"
        )
    }

    fn cells(&self, table: &Table, row: &Row) -> String {
        let cells = row.cells.iter().zip(&table.columns).map(|(blocks, &column)| {
            let indented = column == Column::Type && row.depth > 0;
            let depth = if indented { format!(" style=\"--depth:{}\"", row.depth) } else { String::new() };
            let content = match (column, self.cell(blocks)) {
                (_, content) if content.is_empty() => content,
                // A cell ignores `max-width`, and a box in it does not.
                (Column::Type | Column::Condition | Column::Tag, content) => format!("<div>{content}</div>"),
                (Column::Field, path) => path.replace('.', "<wbr>."),
                (_, content) => content,
            };
            format!("<td class=\"{}\"{depth}>{content}</td>", class(column))
        });
        cells.collect()
    }

    fn text(&self, text: &[Inline]) -> String {
        let part = |part: &Inline| match part {
            Inline::Plain(text) => escape(text),
            Inline::Code(text) => format!("<code>{}</code>", escape(text)),
            Inline::Emphasis(text) => format!("<em>{}</em>", self.text(text)),
            Inline::Strong(text) => format!("<strong>{}</strong>", self.text(text)),
            Inline::Aside(text) => format!("<span class=\"aside\">{}</span>", self.text(text)),
            Inline::Web(address, text) => format!("<a href=\"{}\">{}</a>", escape(address), self.text(text)),
            Inline::Link(key, text) => {
                format!("<a href=\"#{}\">{}</a>", self.document.anchor(*key), self.text(text))
            }
        };
        text.iter().map(part).collect()
    }
}

fn class(column: Column) -> String {
    column.title().to_lowercase()
}

/// A picture of what the table beside it says.
fn bits(runs: &[BitRun]) -> String {
    let boxes = runs.iter().enumerate().map(|(index, BitRun { name, low, width })| {
        let high = if *width > 1 { format!("<i>{}</i>", low + width - 1) } else { String::new() };
        let hue = index % HUES;
        format!("<div class=\"hue{hue}\" style=\"flex-grow:{width}\"><span>{high}<i>{low}</i></span><b>{}</b></div>", escape(name))
    });
    format!("<div class=\"boxes\" aria-hidden=\"true\">{}</div>", boxes.collect::<String>())
}

fn dump(lines: &[DumpLine]) -> String {
    let mut out = String::new();
    let mut next = 0;
    for DumpLine { offset, bytes } in lines {
        if *offset > next {
            out += &format!("<div class=\"gap\">⋯ {} bytes</div>\n", offset - next);
        }
        next = offset + bytes.len();
        let spans = |spell: &dyn Fn(u8) -> String, separator: &str| {
            let runs = bytes.chunk_by(|a, b| a.1 == b.1).map(|run| {
                let text = run.iter().map(|(byte, _)| spell(*byte)).collect::<Vec<_>>().join(separator);
                let rows: Vec<_> = run[0].1.iter().map(usize::to_string).collect();
                match run[0].1.first() {
                    Some(row) => format!(
                        "<span class=\"hue{}\" data-rows=\"{}\">{text}</span>",
                        row % HUES,
                        rows.join(" ")
                    ),
                    None => text,
                }
            });
            runs.collect::<Vec<_>>().join(separator)
        };
        let hex = spans(&|byte| format!("{byte:02x}"), " ") + &"   ".repeat(DumpLine::WIDTH - bytes.len());
        let letters = spans(
            &|b| if b.is_ascii_graphic() { escape(&char::from(b).to_string()) } else { "·".into() },
            "",
        );
        out += &format!("<div><i>{offset:06x}</i> {hex}<span class=\"letters\">  {letters}</span></div>\n");
    }
    format!(
        "<div class=\"dump\" role=\"img\" aria-label=\"The file's bytes in hex\" tabindex=\"0\">\n{out}</div>"
    )
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}
