//! Finds the layouts among the parts of a page, each with its name and its prose.

use sniff_spec::ast::Endian;
use sniff_spec::source::Span;

use super::columns::{Column, Table};
use super::listed::is_listing;
use super::nest::{self, Node};
use super::parts::{Entry, Part, PartKind};
use super::phrase::{self, Declared, Element};
use super::{lines, order};
use crate::names;

pub struct Section {
    /// Empty if the page gives it none.
    pub title: String,
    /// The prose before it.
    pub doc: String,
    pub span: Span,
    /// What the prose under its heading states.
    pub orders: Vec<Endian>,
    pub body: Body,
}

pub enum Body {
    Table(Table),
    Listing(Vec<Node>),
    /// A type that is defined by name, which is never the whole file.
    Definition(Vec<Node>),
    /// The type that a name is said to be.
    Alias(String),
    /// With its hex digits, and the mark in parentheses after them.
    Chunk(String, String, Vec<Node>),
    /// Declarations in C.
    C,
    /// A table or code that is no layout.
    Other,
}

#[derive(Default)]
pub struct Sections {
    pub all: Vec<Section>,
    /// The prose before the heading of the first, and that after the last.
    pub introduction: String,
    pub prose: Vec<String>,
    heading: String,
    caption: Option<String>,
    orders: Vec<Endian>,
    /// Whether a listing here would go on with the last section.
    is_open: bool,
}

pub fn find(parts: Vec<Part>) -> Sections {
    let mut sections = Sections::default();
    parts.into_iter().for_each(|part| sections.part(part));
    sections
}

impl Sections {
    fn part(&mut self, Part { kind, text, span }: Part) {
        let bold = regex!(r"^\*\*(?:0x)?((?:[0-9A-F]{2}){1,4})\*\*([^\n]*)$");
        let heading =
            regex!(r"^(?:(?i:chunk)\s+(?:0x)?|0x)((?:[0-9A-Fa-f]{2}){1,4})\b(.*)$|^([0-9A-F]{8})\b(.*)$");
        let chunk = match kind {
            PartKind::Heading => heading.captures(&text),
            PartKind::Prose(_) => bold.captures(&text),
            _ => None,
        };
        let chunk = chunk.map(|found| {
            found.iter().flatten().skip(1).map(|part| part.as_str().to_owned()).collect::<Vec<_>>()
        });
        if let Some([digits, rest]) = chunk
            .as_deref()
            .filter(|found| found[0].contains(|c: char| c.is_ascii_digit()) || text.contains("0x"))
        {
            self.close();
            let mark = regex!(r"\(([^)]*)\)").captures(rest).map_or(String::new(), |mark| mark[1].to_owned());
            self.prose
                .extend(Some(rest.trim_matches([' ', ':', '-']).to_owned()).filter(|rest| !rest.is_empty()));
            self.push(String::new(), span, Body::Chunk(digits.to_uppercase(), mark, Vec::new()));
            return self.is_open = true;
        }
        match kind {
            PartKind::Heading => {
                self.close();
                if self.all.is_empty() {
                    self.introduction =
                        [std::mem::take(&mut self.introduction), self.take_prose()].join("\n\n");
                }
                (self.heading, self.caption, self.orders) = (text.clone(), None, order::stated(&text));
                self.prose.push(text);
            }
            PartKind::Prose(entries) => match lines::bare(&entries) {
                Some(table) => self.lines(&entries, table, span),
                None => self.words(text),
            },
            PartKind::Table(rows) => self.table(Table::new(&rows), span),
            PartKind::Code(language, entries) => self.code(&language, &entries, text, span),
            PartKind::List(entries) => self.list(&entries, text, span),
        }
    }

    fn words(&mut self, text: String) {
        self.orders.extend(order::stated(&text));
        let caption = regex!(r"^(?:\*\*([^*]+)\*\*:?|(?:Each |Per |The )?((?:[\w`-]+ ){0,2}[\w`-]+):)$")
            .captures(&text);
        self.caption = caption.and_then(|found| Some(found.get(1).or(found.get(2))?.as_str().to_owned()));
        self.caption.take_if(|caption| {
            regex!(r"(?i)^(?:layout|format|structure|fields|example|where|note)s?:?$").is_match(caption)
        });
        // Other prose may say that what follows is something else, such as the content of the last field.
        let is_note = regex!(r"^\*+Note\b").is_match(&text) && !text.ends_with(':');
        self.is_open &= is_note || self.awaits_fields();
        self.prose.push(text);
    }

    fn awaits_fields(&self) -> bool {
        matches!(self.all.last(), Some(Section { body: Body::Chunk(_, _, nodes), .. }) if nodes.is_empty())
    }

    /// Gives a chunk the prose that follows it.
    pub fn close(&mut self) {
        if self.is_open && matches!(self.all.last(), Some(Section { body: Body::Chunk(..), .. })) {
            let prose = self.take_prose();
            self.all
                .last_mut()
                .into_iter()
                .for_each(|chunk| chunk.doc = format!("{}\n\n{prose}", chunk.doc).trim().to_owned());
        }
        self.is_open = false;
    }

    pub fn take_prose(&mut self) -> String {
        std::mem::take(&mut self.prose).join("\n\n")
    }

    fn push(&mut self, title: String, span: Span, body: Body) {
        // A heading that only gives the name need not be repeated.
        self.prose.retain(|prose| title.is_empty() || names::letters(prose) != names::letters(&title));
        let doc = self.take_prose();
        self.all.push(Section { title, doc, span, orders: self.orders.clone(), body });
        self.is_open = false;
    }

    fn titled(&mut self, span: Span, body: Body) {
        let title = self.caption.take().unwrap_or_else(|| self.heading.clone());
        let title = regex!(r"(?i)(\w)\s+(?:structure|layout|format|fields|specification)s?\b")
            .replace_all(&title, "$1")
            .into_owned();
        self.push(title, span, body);
    }

    fn table(&mut self, table: Option<Table>, span: Span) {
        let is_glossary =
            regex!(r"(?i)\b(?:types|conventions?|notation|primitives|limits)\b").is_match(&self.heading);
        let is_layout = |table: &Table| {
            let is_sized = |row: &&super::parts::Row| {
                let typed = |cell: &str| {
                    let found = [cell, cell.split(' ').next().unwrap_or_default()]
                        .map(|ty| phrase::parse(ty, &Declared::new()));
                    !cell.is_empty()
                        && found.iter().flatten().any(|ty| {
                            !matches!(ty.element, Element::Text(..) | Element::Bool | Element::Vague(_, None))
                        })
                };
                [Column::Offset, Column::Size]
                    .iter()
                    .any(|&column| regex!(r"^[+$\[]?\d|^\$").is_match(table.cell(row, column)))
                    || [Column::Type, Column::Size].iter().any(|&column| typed(table.cell(row, column)))
            };
            3 * table.rows.iter().filter(is_sized).count() >= table.rows.len()
                && (table.has(Column::Offset) || !is_glossary)
        };
        match table.filter(is_layout) {
            Some(table) => self.titled(span, Body::Table(table)),
            None => self.push(String::new(), span, Body::Other),
        }
    }

    /// A table that starts after some of these lines.
    fn lines(&mut self, entries: &[Entry], (above, table): (usize, Table), span: Span) {
        entries[..above].iter().for_each(|entry| self.words(entry.text.clone()));
        self.table(Some(table), span);
    }

    fn code(&mut self, language: &str, entries: &[Entry], text: String, span: Span) {
        if ![
            "",
            "text",
            "txt",
            "plain",
            "plaintext",
            "none",
            "c",
            "h",
            "cpp",
            "c++",
            "cs",
            "csharp",
            "rust",
            "sniff",
        ]
        .contains(&language)
        {
            return self.words(format!("```{language}\n{text}\n```"));
        }
        let is_c = regex!(r"(?s)\b(?:struct|union|enum)\b[^;{}]*\{.*;|^\s*#define\s").is_match(&text)
            && !regex!(
                r"(?m)^\s*(?:(?:if|for|while|switch)\s*\(|(?:pub|fn|let|impl|public)\s|\w+\[\w*\]\s+\w+)"
            )
            .is_match(&text);
        let nodes = nest::nest(entries);
        if let Some(table) = lines::aligned(entries) {
            self.lines(entries, table, span);
        } else if is_c && language != "rust" {
            self.push(String::new(), span, Body::C);
        } else if let Some(table) = lines::bare(entries) {
            self.lines(entries, table, span);
        } else if is_listing(&nodes, 1) || self.is_open && language.is_empty() {
            self.listing(nodes, span);
        } else {
            self.push(String::new(), span, Body::Other);
        }
    }

    fn list(&mut self, entries: &[Entry], text: String, span: Span) {
        if let Some(table) = lines::bare(entries) {
            return self.lines(entries, table, span);
        }
        let nodes = nest::nest(entries);
        let defines = |node: &Node| node.defines && (is_listing(&node.children, 1) || alias(node).is_some());
        let uses_definitions = |node: &Node| {
            node.defines
                && !node.children.is_empty()
                && node.children.iter().all(|child| child.code.split(' ').count() == 2)
        };
        if !nodes.iter().any(|node| defines(node) || uses_definitions(node)) {
            return if is_listing(&nodes, if self.is_open { 1 } else { 2 }) {
                self.listing(nodes, span)
            } else {
                self.words(text)
            };
        }
        for node in nodes {
            let (name, about) = node.code.split_once(':').unwrap_or((&node.code, ""));
            let is_type =
                (defines(&node) || uses_definitions(&node) || node.defines && nest_has_header(&node))
                    && names::is_identifier(name.trim());
            self.orders.extend(order::stated(&node.code).into_iter().filter(|_| !is_type));
            self.prose.push(if is_type {
                format!("{about} {}", node.comment).trim().to_owned()
            } else {
                node.outline(0)
            });
            if is_type {
                let (title, span) = (name.trim().to_owned(), node.span);
                self.push(title, span, alias(&node).map_or(Body::Definition(node.children), Body::Alias));
            }
        }
    }

    fn listing(&mut self, nodes: Vec<Node>, span: Span) {
        let mut own = Vec::new();
        let mut records = Vec::new();
        for node in nodes {
            match regex!(r"^(?:typedef )?(?:struct )?([A-Za-z_]\w*):?$").captures(&node.code) {
                Some(name)
                    if !node.children.is_empty() && !nest::is_header(&node.code) && !self.awaits_fields() =>
                {
                    records.push((name[1].to_owned(), node));
                }
                _ if node.code.starts_with("#[") => {}
                _ => own.push(node),
            }
        }
        if own.iter().all(|node| node.code.is_empty()) {
            self.prose.extend(own.drain(..).map(|node| node.comment));
        } else if !records.is_empty() {
            // Titles among fields group them, and are no records.
            own.extend(records.drain(..).map(|(_, node)| node));
            own.sort_by_key(|node| node.span);
        }
        for (title, node) in records {
            self.prose.extend(Some(node.comment).filter(|comment| !comment.is_empty()));
            self.push(title, node.span, Body::Listing(node.children));
        }
        if own.is_empty() {
            return;
        }
        if !self.is_open {
            self.titled(span, Body::Listing(own));
            return self.is_open = true;
        }
        let comment = self.take_prose();
        if let Some(Section { body: Body::Chunk(_, _, nodes) | Body::Listing(nodes), .. }) =
            self.all.last_mut()
        {
            nodes.extend((!comment.is_empty()).then(|| Node {
                code: String::new(),
                comment,
                defines: false,
                span,
                children: Vec::new(),
            }));
            nodes.extend(own);
        }
    }
}

fn nest_has_header(node: &Node) -> bool {
    node.children.iter().any(|child| nest::is_header(&child.code) && !child.children.is_empty())
}

/// The type of a definition such as "bool: 32-bit integer that is 0 or 1".
fn alias(node: &Node) -> Option<String> {
    let found = regex!(r"(?i)^(\w+):\s*(?:an? )?(un)?(signed )?(8|16|32|64)-bit (?:(?:little|big)[- ]endian )?(un)?(signed )?int").captures(&node.code)?;
    let is_signed = found.get(3).or(found.get(6)).is_some() && found.get(2).or(found.get(5)).is_none();
    let ty = match (found[1].to_lowercase().starts_with("bool"), &found[4]) {
        (true, "32") => "bool32".to_owned(),
        (_, bits) => format!("{}{bits}", if is_signed { 'i' } else { 'u' }),
    };
    Some(ty).filter(|_| node.children.is_empty())
}
