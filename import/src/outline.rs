//! A spec in the making: its lines, each with the place that it comes from.

use std::fmt::{self, Display, Formatter};

use sniff_spec::source::{Sources, Span};

/// The whole spec.
#[derive(Default)]
pub struct Outline {
    pub doc: String,
    pub lines: Vec<Line>,
}

/// A line, with its comments and its block.
#[derive(Clone)]
pub struct Line {
    pub role: Role,
    pub state: State,
    /// Without the `:` of its block. Only the comments are written if this is empty.
    pub code: String,
    pub doc: String,
    pub origin: Span,
    pub block: Option<Vec<Line>>,
    /// Whether it is a record that no other holds, and so may take all the bytes that are left.
    pub stands_alone: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Field,
    /// Any other part of a record.
    Statement,
    /// What takes no bytes where it stands: a declaration, a member of an enum, an arm.
    Declaration,
}

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Converted,
    /// Not converted, but its code stands for as many bytes.
    Opaque,
    /// Not converted, so that the place of what follows is not known.
    Lost,
}

impl Line {
    pub fn new(role: Role, code: impl Into<String>, origin: Span) -> Self {
        let (code, doc) = (code.into(), String::new());
        Self { role, state: State::Converted, code, doc, origin, block: None, stands_alone: false }
    }

    pub fn comment(doc: impl Into<String>) -> Self {
        Self::new(Role::Declaration, "", Span::default()).doc(doc)
    }

    pub fn lost(role: Role, origin: Span) -> Self {
        Self { state: State::Lost, ..Self::new(role, "", origin) }
    }

    /// A field of which only the size is known.
    pub fn opaque(name: &str, size: impl Display, origin: Span) -> Self {
        Self { state: State::Opaque, ..Self::new(Role::Field, format!("byte {name}[{size}]"), origin) }
    }

    pub fn doc(self, doc: impl Into<String>) -> Self {
        Self { doc: doc.into(), ..self }
    }

    pub fn block(self, lines: Vec<Line>) -> Self {
        Self { block: Some(lines), ..self }
    }

    pub fn children(&self) -> &[Line] {
        self.block.as_deref().unwrap_or_default()
    }

    /// Whether anything is written for it but comments.
    fn has_code(&self) -> bool {
        if self.state == State::Lost { self.role != Role::Declaration } else { !self.code.is_empty() }
    }

    /// Its place, with that of its block.
    fn extent(&self) -> Span {
        let inside = self.children().iter().map(Line::extent).filter(|span| span.file == self.origin.file);
        inside.fold(self.origin, Span::to)
    }
}

/// What was converted, and what was not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// The fields that were converted.
    pub fields: usize,
    /// Those that are only comments or plain bytes.
    pub other_fields: usize,
    /// The conditions, declarations, tables and the like that are only comments.
    pub other_parts: usize,
}

impl Tally {
    fn add(&mut self, lines: &[Line], is_inside_lost: bool) {
        for line in lines {
            let is_lost = is_inside_lost || line.state != State::Converted;
            match (line.role, is_lost) {
                (Role::Field, false) => self.fields += 1,
                (Role::Field, true) => self.other_fields += 1,
                _ => self.other_parts += usize::from(is_lost && !is_inside_lost),
            }
            self.add(line.children(), is_lost);
        }
    }
}

impl Display for Tally {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let counted = |n: usize, noun: &str| format!("{n} {noun}{}", if n == 1 { "" } else { "s" });
        let (fields, others) = (counted(self.fields, "field"), counted(self.other_fields, "field"));
        write!(
            f,
            "Converted: {fields}. Not converted: {others}, {}.",
            counted(self.other_parts, "other part")
        )
    }
}

/// An outline as text.
pub struct Written {
    pub text: String,
    pub tally: Tally,
    /// For each line of the text, the indices that lead to the [`Line`] that answers for it.
    pub owners: Vec<Vec<usize>>,
}

/// A comment follows its field on one line if that is no longer than this.
const WIDTH: usize = 110;

impl Outline {
    pub fn write(&self, sources: &Sources) -> Written {
        let mut tally = Tally::default();
        tally.add(&self.lines, false);
        let mut writer = Writer { sources, lines: Vec::new(), path: Vec::new(), depth: 0 };
        writer.comment("//!", &self.doc);
        writer.block(&self.lines, true);
        writer.gap();
        writer.comment("//", &tally.to_string());
        let (lines, owners): (Vec<_>, _) = writer.lines.into_iter().unzip();
        Written { text: lines.join("\n") + "\n", tally, owners }
    }
}

struct Writer<'a> {
    sources: &'a Sources,
    lines: Vec<(String, Vec<usize>)>,
    path: Vec<usize>,
    depth: usize,
}

impl Writer<'_> {
    fn put(&mut self, text: &str) {
        let line = format!("{}{text}", "    ".repeat(self.depth)).replace('\t', "    ");
        self.lines.push((line.replace(char::is_control, " ").trim_end().to_owned(), self.path.clone()));
    }

    fn gap(&mut self) {
        if self.lines.last().is_some_and(|(last, _)| !last.is_empty()) {
            self.put("");
        }
    }

    fn comment(&mut self, marker: &str, text: &str) {
        text.trim_matches('\n').lines().for_each(|line| self.put(&format!("{marker} {line}")));
    }

    fn block(&mut self, lines: &[Line], may_take_rest: bool) {
        let is_gap = |line: &Line| line.state == State::Lost && line.has_code();
        let is_set_off =
            |line: &Line| line.role == Role::Declaration && (line.block.is_some() || line.doc.contains('\n'));
        for (index, line) in lines.iter().enumerate() {
            let differs = |last: &Line| {
                is_set_off(last)
                    || last.code.starts_with("endian ")
                    || (last.role == Role::Declaration) != (line.role == Role::Declaration)
            };
            if self.depth == 0 && (is_set_off(line) || lines[..index].last().is_none_or(differs)) {
                self.gap();
            }
            self.path.push(index);
            self.line(line);
            self.path.pop();
            let later = &lines[index + 1..];
            if is_gap(line) && !later.iter().find(|next| next.has_code()).is_some_and(is_gap) {
                let is_last = later.iter().all(|next| next.role == Role::Declaration);
                self.put(if is_last && may_take_rest { "byte unconverted[..]" } else { STOP });
            }
        }
    }

    fn line(&mut self, line: &Line) {
        let doc = line.doc.trim_matches('\n');
        let is_short = !doc.contains('\n') && 4 * self.depth + line.code.len() + doc.len() + 4 <= WIDTH;
        let is_beside = is_short && line.state == State::Converted && line.block.is_none() && line.has_code();
        let source = self.sources.text(line.extent());
        if !is_beside && (line.state == State::Converted || !source.contains(doc)) {
            self.comment("//", doc);
        }
        if line.state != State::Converted {
            let break_or_space = if source.contains('\n') { "\n" } else { " " };
            self.comment("//", &format!("Not converted:{break_or_space}{source}"));
        }
        match &line.block {
            _ if line.state == State::Lost || line.code.is_empty() => {}
            None if is_beside && !doc.is_empty() => self.put(&format!("{} // {doc}", line.code)),
            None => self.put(&line.code),
            Some(block) => {
                let is_empty = !block.iter().any(Line::has_code);
                self.put(&format!("{}{}", line.code, if is_empty { " {}" } else { ":" }));
                self.depth += 1;
                self.block(block, line.stands_alone);
                self.depth -= 1;
            }
        }
    }
}

/// Stands for bytes of unknown length, so that a reader stops where it would otherwise misread.
const STOP: &str = "assert false // Reading stops here until the lines above are written out.";
