//! Pages of tables, listings and chunks, in Markdown or wiki text.

mod columns;
mod field;
mod length;
mod lines;
mod listed;
mod listing;
mod nest;
pub mod order;
mod parts;
mod phrase;
mod rows;
mod sections;
mod table;

use phrase::{Declared, Element};
use sections::{Body, Section};
use sniff_spec::ast::Endian;
use sniff_spec::diagnostic::{Code, Diagnostic};
use sniff_spec::page::Kind;
use sniff_spec::source::Span;

use crate::names::{self, Namespace};
use crate::outline::{Line, Outline, Role, State};
use crate::scalar::{Scalar, endian_line};
use crate::{Job, c};

/// How deeply the sizes of tables that hold one another are worked out.
const SIZE_ROUNDS: usize = 3;

/// What the page says around one layout.
struct Context<'a> {
    declared: &'a Declared,
    page_order: Option<Endian>,
    section_order: Option<Endian>,
}

impl Context<'_> {
    /// A type in sniff's notation, with a suffix if its order is not the page's.
    fn spell(&self, element: &Element, own: Option<Endian>, is_array: bool) -> String {
        let order = own.or(self.section_order).filter(|&order| Some(order) != self.page_order);
        match element {
            _ if is_array && *element == Element::BYTE => "byte".to_owned(),
            Element::Number(scalar) => Scalar { order, ..*scalar }.to_string(),
            Element::Text("utf16", _) => {
                format!("utf16{}", order.map_or("", |order| if order == Endian::Big { "be" } else { "le" }))
            }
            Element::Text(unit, _) => (*unit).to_owned(),
            Element::Named(name, _) => name.clone(),
            Element::Vague(..) | Element::Bool => String::new(),
        }
    }
}

/// Converts the first file, which is a page.
pub fn convert(job: &mut Job, kind: Kind) -> Result<Outline, Diagnostic> {
    let parts = parts::of(kind, &job.sources.files[0].text);
    let stated = job.options.endian.map(|order| (order, None)).or_else(|| order::of_page(&parts));
    let is_stated = stated.is_some();
    let unstated =
        order::assumed(Span::default(), "the page states no byte order, so it is taken as little-endian");
    let (page_order, doubt) = stated.unwrap_or((Endian::Little, Some(unstated)));
    let mut found = sections::find(parts);
    found.close();
    let sections = std::mem::take(&mut found.all);
    let mut namespace = Namespace::default();
    let c_blocks: Vec<_> = sections
        .iter()
        .filter(|section| matches!(section.body, Body::C))
        .map(|section| section.span.range())
        .collect();
    let mut lines = if c_blocks.is_empty() {
        Vec::new()
    } else {
        c::declarations(job, &c_blocks, page_order, true, &mut namespace)?.lines
    };
    let mut page = Page {
        declared: Declared::new(),
        names: Vec::new(),
        order: is_stated.then_some(page_order),
        is_forced: job.options.endian.is_some(),
    };
    page.declare(&sections, &lines, &mut namespace);
    let (own, warnings) = page.records(&sections);
    warnings.into_iter().for_each(|warning| {
        if warning.code == Code::Assumed { job.warn_once(warning) } else { job.diagnostics.push(warning) }
    });
    let (arms, own): (Vec<_>, Vec<_>) =
        own.into_iter().zip(&sections).partition(|(_, section)| matches!(section.body, Body::Chunk(..)));
    let could_be_root: Vec<_> = own
        .iter()
        .filter(|(_, section)| matches!(section.body, Body::Table(_) | Body::Listing(_)))
        .map(|(line, _)| line.code.clone())
        .collect();
    lines.splice(0..0, own.into_iter().map(|(line, _)| line));
    lines.sort_by_key(|line| (line.origin.file, line.origin.start));
    if !arms.iter().map(|(arm, _)| arm).chain(&lines).any(has_field) {
        let mistake =
            Diagnostic::new(Code::NoSpec, Span::default(), "this page has nothing that can be converted");
        return Err(mistake.hint(
            "looked for tables with a column of offsets, sizes or types, for lines such as `uint32 size`, \
             for chunks under headings such as `'''03043044'''`, and for C structs",
        ));
    }
    let mut outline = Outline { doc: found.introduction.trim().to_owned(), lines: Vec::new() };
    outline.lines.push(Line::new(Role::Declaration, endian_line(page_order), Span::default()));
    mark_unused(&mut lines, &arms, &could_be_root);
    if !arms.is_empty() {
        outline.lines.extend(chunks(arms, job, &mut namespace));
    } else if let Some(at) = lines.iter().position(|line| {
        line.stands_alone
            && line.children().iter().any(|field| field.state != State::Lost && !field.code.is_empty())
    }) {
        let root = lines.remove(at);
        outline.doc = format!("{}\n\n{}", outline.doc, root.doc).trim().to_owned();
        // Without a title, the root is named after the file.
        let format = Line::new(Role::Declaration, format!("format {}", root.code), root.origin);
        outline.lines.splice(0..0, Some(format).filter(|_| root.code != names::record("")));
        outline.lines.extend(root.block.unwrap_or_default());
    }
    outline.lines.extend(lines);
    outline.lines.extend(Some(found.take_prose()).filter(|prose| !prose.is_empty()).map(Line::comment));
    job.diagnostics.extend(doubt.filter(|_| outline.lines.iter().any(needs_order)));
    Ok(outline)
}

fn has_field(line: &Line) -> bool {
    line.role == Role::Field || line.children().iter().any(has_field)
}

fn needs_order(line: &Line) -> bool {
    line.state == State::Converted
        && regex!(r"^(?:[a-z]+(?:16|24|32|64|128)|float|double)\b").is_match(&line.code)
        || line.children().iter().any(needs_order)
}

/// Marks each of the `layouts` that no other line holds.
fn mark_unused(lines: &mut [Line], arms: &[(Line, &Section)], layouts: &[String]) {
    fn uses(line: &Line, name: &str) -> bool {
        let is_use = line.role == Role::Field && line.code.split([' ', '[']).next() == Some(name);
        is_use
            || line.code.starts_with("type ") && line.code.contains(name)
            || line.children().iter().any(|line| uses(line, name))
    }
    for at in 0..lines.len() {
        let is_used =
            lines.iter().chain(arms.iter().map(|(arm, _)| arm)).any(|line| uses(line, &lines[at].code));
        lines[at].stands_alone = !is_used && layouts.contains(&lines[at].code);
    }
}

/// A file of chunks, each an id and then the arm for that.
fn chunks(arms: Vec<(Line, &Section)>, job: &mut Job, namespace: &mut Namespace) -> [Line; 2] {
    let span = arms[0].1.span;
    let mut digits = 0;
    for (_, section) in &arms {
        let Body::Chunk(id, mark, _) = &section.body else { continue };
        digits = digits.max(id.len());
        if !mark.is_empty() && mark != "empty" {
            let message =
                format!("a chunk that is marked `{mark}` is taken to have no other bytes than those listed");
            let hint = "if it has a marker or a size, write them first in its arm, as in `within u32:`";
            job.warn_once(Diagnostic::new(Code::Assumed, section.span, message).hint(hint));
        }
    }
    let message = format!("the file is taken as a run of chunks, each after an id of {} bits", digits * 4);
    job.warn(Code::Assumed, span, message);
    let name = namespace.fresh("Chunk");
    let statement = |code: String| Line::new(Role::Statement, code, span);
    let choice =
        statement("match id as body".to_owned()).block(arms.into_iter().map(|(arm, _)| arm).collect());
    let body = vec![statement(format!("u{} id", digits * 4)), choice];
    [statement(format!("{name} chunks[..]")), Line::new(Role::Declaration, name, span).block(body)]
}

struct Page {
    declared: Declared,
    /// That of each section in the spec.
    names: Vec<String>,
    order: Option<Endian>,
    /// Whether the user has chosen the order.
    is_forced: bool,
}

impl Page {
    fn declare(&mut self, sections: &[Section], from_c: &[Line], namespace: &mut Namespace) {
        for line in from_c.iter().filter(|line| names::is_identifier(&line.code)) {
            self.declared.insert(names::letters(&line.code), (line.code.clone(), None));
        }
        for section in sections {
            let name = match section.body {
                Body::Table(_) | Body::Listing(_) => namespace.fresh(&names::record(&section.title)),
                Body::Definition(_) => namespace.fresh(&section.title),
                Body::Alias(_) => section.title.clone(),
                _ => String::new(),
            };
            let is_only = sections.iter().filter(|other| other.title == section.title).count() == 1;
            if is_only && !name.is_empty() {
                self.declared.entry(names::letters(&name)).or_insert((name.clone(), None));
            }
            self.names.push(name);
        }
    }

    /// A line for each section, and the warnings.
    fn records(&mut self, sections: &[Section]) -> (Vec<Line>, Vec<Diagnostic>) {
        let (mut lines, mut warnings) = (Vec::new(), Vec::new());
        for _ in 0..SIZE_ROUNDS {
            let (before, mut outer) = (self.declared.clone(), None);
            (lines, warnings) = (Vec::new(), Vec::new());
            for (section, name) in sections.iter().zip(&self.names) {
                let own = section
                    .orders
                    .first()
                    .filter(|&first| !self.is_forced && section.orders.iter().all(|order| order == first));
                let context =
                    Context { declared: &before, page_order: self.order, section_order: own.copied() };
                let mut listing = listing::Converter { context: &context, warnings: &mut warnings };
                let line = |code: &str| Line::new(Role::Declaration, code, section.span).doc(&section.doc);
                lines.push(match &section.body {
                    Body::Table(table) => {
                        let record = table::convert(table, &context, outer.as_deref().unwrap_or_default());
                        self.declared
                            .values_mut()
                            .filter(|(other, _)| other == name)
                            .for_each(|(_, size)| *size = record.size);
                        outer.get_or_insert(record.fields);
                        warnings.extend(record.warnings);
                        line(name).block(record.lines)
                    }
                    Body::Listing(nodes) | Body::Definition(nodes) => line(name).block(listing.block(nodes)),
                    Body::Alias(ty) => line(&format!("type {name} = {ty}")),
                    Body::Chunk(id, _, nodes) => {
                        let mut body = listing.block(nodes);
                        if body.is_empty()
                            && !regex!(r"(?i)\b(?:empty|no (?:data|content|fields))\b").is_match(&section.doc)
                        {
                            warnings.push(Diagnostic::new(
                                Code::NotConverted,
                                section.span,
                                "no fields are listed for this chunk",
                            ));
                            body.push(Line::lost(Role::Statement, section.span));
                        }
                        line(&format!("0x{id} as chunk_{}", id.to_lowercase())).block(body)
                    }
                    Body::C => line(""),
                    Body::Other => {
                        warnings.push(Diagnostic::new(
                            Code::NotConverted,
                            section.span,
                            "this is not converted: it is no list of fields",
                        ));
                        Line::lost(Role::Declaration, section.span).doc(&section.doc)
                    }
                });
            }
            if before == self.declared {
                break;
            }
        }
        (lines, warnings)
    }
}
