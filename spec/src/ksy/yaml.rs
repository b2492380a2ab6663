//! YAML as a tree whose nodes know their place.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::Result;
use crate::ast::Name;
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::source::Span;

const MOST_DEPTH: usize = 64;
/// Aliases of aliases multiply, so the nodes that they copy are counted.
const MOST_COPIES: usize = 1 << 18;

#[derive(Clone)]
pub struct Node {
    pub value: Value,
    pub span: Span,
}

#[derive(Clone)]
pub enum Value {
    Null,
    Scalar(Scalar),
    List(Vec<Node>),
    Map(Vec<(Scalar, Node)>),
}

#[derive(Clone)]
pub struct Scalar {
    pub text: String,
    pub span: Span,
    /// Whether it has no quotes.
    pub plain: bool,
    /// Whether `span` holds just `text`, so that a part of the text has a place of its own.
    pub verbatim: bool,
}

/// The entries of a map.
#[derive(Clone, Copy)]
pub struct Map<'y> {
    pub entries: &'y [(Scalar, Node)],
    pub span: Span,
}

/// The first document of `text`.
pub fn parse(file: u32, text: &str) -> Result<Node> {
    let offsets = text.char_indices().map(|(offset, _)| offset as u32).collect();
    let parser = Parser::new_from_str(text);
    let mut builder = Builder { parser, file, text, offsets, anchors: HashMap::new(), nodes: 0, copies: 0 };
    Ok(builder.node(0)?.unwrap_or(Node { value: Value::Null, span: Span { file, start: 0, end: 0 } }))
}

struct Builder<'t> {
    parser: Parser<'t, StrInput<'t>>,
    file: u32,
    text: &'t str,
    /// The byte offset of each character, since the parser counts those.
    offsets: Vec<u32>,
    /// Each anchored node, with the number of nodes in it.
    anchors: HashMap<usize, (Node, usize)>,
    nodes: usize,
    copies: usize,
}

impl<'t> Builder<'t> {
    fn span(&self, start: usize, end: usize) -> Span {
        let offset = |index: usize| self.offsets.get(index).copied().unwrap_or(self.text.len() as u32);
        Span { file: self.file, start: offset(start), end: offset(end.max(start)) }
    }

    fn event(&mut self) -> Result<(Event<'t>, Span)> {
        match self.parser.next_event() {
            Some(Ok((event, span))) => Ok((event, self.span(span.start.index(), span.end.index()))),
            Some(Err(error)) => {
                let span = self.span(error.marker().index(), error.marker().index() + 1);
                Err(Diagnostic::new(Code::Syntax, span, format!("this is not YAML: {}", error.info())))
            }
            None => Ok((Event::StreamEnd, self.span(0, 0))),
        }
    }

    /// The next node, or none at the end of a collection.
    fn node(&mut self, depth: usize) -> Result<Option<Node>> {
        let (event, span) = self.event()?;
        if depth > MOST_DEPTH {
            return Err(Diagnostic::new(Code::TooDeep, span, "the YAML nests too deeply"));
        }
        let before = self.nodes;
        let (node, anchor) = match event {
            Event::StreamStart | Event::DocumentStart(_) => return self.node(depth),
            Event::Scalar(text, style, anchor, _) => (self.scalar(&text, style, span), anchor),
            Event::SequenceStart(anchor, _) => (self.list(depth, span)?, anchor),
            Event::MappingStart(anchor, _) => (self.map(depth, span)?, anchor),
            Event::Alias(anchor) => return self.alias(anchor, span).map(Some),
            _ => return Ok(None),
        };
        self.nodes += 1;
        if anchor != 0 {
            self.anchors.insert(anchor, (node.clone(), self.nodes - before));
        }
        Ok(Some(node))
    }

    fn scalar(&self, text: &str, style: ScalarStyle, span: Span) -> Node {
        let plain = style == ScalarStyle::Plain;
        if plain && matches!(text, "" | "~" | "null") {
            return Node { value: Value::Null, span };
        }
        let written = self.text.get(span.start as usize..span.end as usize).unwrap_or_default();
        let (start, length) = match written.find(text.trim_end()) {
            Some(start) => (start, text.trim_end().len()),
            None => (0, written.trim_end().len()),
        };
        let verbatim = written[start..].starts_with(text.trim_end());
        let start = span.start + start as u32;
        let span = Span { start, end: start + length as u32, ..span };
        Node { value: Value::Scalar(Scalar { text: text.to_owned(), span, plain, verbatim }), span }
    }

    fn list(&mut self, depth: usize, span: Span) -> Result<Node> {
        let mut items = Vec::new();
        while let Some(item) = self.node(depth + 1)? {
            items.push(item);
        }
        Ok(Node { span: items.first().map_or(span, |first| first.span), value: Value::List(items) })
    }

    fn map(&mut self, depth: usize, span: Span) -> Result<Node> {
        let (mut entries, mut merged, mut keys) = (Vec::new(), Vec::new(), HashSet::new());
        while let Some(key) = self.node(depth + 1)? {
            let key = match key.value {
                Value::Null => Scalar { text: "null".into(), span: key.span, plain: true, verbatim: false },
                _ => key.scalar("a key")?.clone(),
            };
            let mut value = self.node(depth + 1)?.unwrap_or(Node { value: Value::Null, span });
            if matches!(value.value, Value::Null) {
                value.span = key.span;
            }
            if key.plain && key.text == "<<" {
                for source in value.one_or_many() {
                    merged.extend_from_slice(source.map("what `<<` merges")?.entries);
                }
            } else if keys.insert(key.text.clone()) {
                entries.push((key, value));
            } else {
                let message = format!("the key `{}` is given twice", key.text);
                return Err(Diagnostic::new(Code::Duplicate, key.span, message));
            }
        }
        entries.extend(merged.into_iter().filter(|(key, _)| keys.insert(key.text.clone())));
        Ok(Node { span: entries.first().map_or(span, |(key, _)| key.span), value: Value::Map(entries) })
    }

    fn alias(&mut self, anchor: usize, span: Span) -> Result<Node> {
        let refuse = |message| Diagnostic::new(Code::TooDeep, span, message);
        let (node, size) = self.anchors.get(&anchor).ok_or_else(|| refuse("an alias holds itself"))?;
        self.nodes += size;
        self.copies += size;
        if self.copies > MOST_COPIES || node.depth() > MOST_DEPTH {
            return Err(refuse("aliases make the YAML too large"));
        }
        Ok(node.clone())
    }
}

impl Node {
    fn depth(&self) -> usize {
        let deepest = match &self.value {
            Value::List(items) => items.iter().map(Node::depth).max(),
            Value::Map(entries) => entries.iter().map(|(_, value)| value.depth()).max(),
            _ => None,
        };
        deepest.map_or(0, |depth| depth + 1)
    }

    fn wanted(&self, what: &str, form: &str) -> Diagnostic {
        let found = match &self.value {
            Value::Null => "nothing".to_owned(),
            Value::Scalar(scalar) => format!("`{}`", scalar.text.trim()),
            Value::List(_) => "a list".to_owned(),
            Value::Map(_) => "a map".to_owned(),
        };
        Diagnostic::new(Code::Kaitai, self.span, format!("{what} must be {form}, but is {found}"))
    }

    pub fn scalar(&self, what: &str) -> Result<&Scalar> {
        match &self.value {
            Value::Scalar(scalar) => Ok(scalar),
            _ => Err(self.wanted(what, "a single value")),
        }
    }

    pub fn flag(&self, what: &str) -> Result<bool> {
        match self.scalar(what)?.text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(self.wanted(what, "`true` or `false`")),
        }
    }

    /// The index of its text among `words`.
    pub fn choice(&self, what: &str, words: &[&str]) -> Result<usize> {
        let text = &self.scalar(what)?.text;
        let index = words.iter().position(|word| word == text);
        index.ok_or_else(|| self.wanted(what, &format!("`{}`", words.join("` or `"))))
    }

    pub fn list(&self, what: &str) -> Result<&[Node]> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.wanted(what, "a list")),
        }
    }

    pub fn one_or_many(&self) -> &[Node] {
        self.list("").unwrap_or(std::slice::from_ref(self))
    }

    pub fn map(&self, what: &str) -> Result<Map<'_>> {
        match &self.value {
            Value::Map(entries) => Ok(Map { entries, span: self.span }),
            _ => Err(self.wanted(what, "a map")),
        }
    }
}

impl Scalar {
    /// It as the name of a type, a field or an enum.
    pub fn identifier(&self) -> Result<Name> {
        let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
        if self.text.starts_with(|c: char| c.is_ascii_lowercase()) && self.text.chars().all(allowed) {
            return Ok(Name { text: self.text.clone(), span: self.span });
        }
        Err(Diagnostic::new(Code::Kaitai, self.span, format!("`{}` is not a valid name", self.text))
            .hint("a name starts with a lower-case letter, and goes on with those, digits and `_`"))
    }
}

impl<'y> Map<'y> {
    pub fn get(self, key: &str) -> Option<&'y Node> {
        self.entries.iter().find(|(known, _)| known.text == key).map(|(_, value)| value)
    }

    pub fn required(self, key: &str, owner: &str) -> Result<&'y Node> {
        self.get(key)
            .ok_or_else(|| Diagnostic::new(Code::Kaitai, self.span, format!("{owner} needs `{key}`")))
    }

    /// Reads the value of `key`, if it is there. `read` is also given the key, for messages.
    pub fn read<T>(self, key: &str, read: impl FnOnce(&'y Node, &str) -> Result<T>) -> Result<Option<T>> {
        self.get(key).map(|node| read(node, &format!("`{key}`"))).transpose()
    }

    /// Refuses a key that is in none of the lists. Keys that start with `-` are for other tools.
    pub fn allow(self, owner: &str, lists: &[&[&str]]) -> Result<Self> {
        let known = || lists.iter().flat_map(|list| list.iter().copied());
        let mut keys = self.entries.iter().map(|(key, _)| key);
        let Some(key) = keys.find(|key| !key.text.starts_with('-') && known().all(|name| name != key.text))
        else {
            return Ok(self);
        };
        let mistake = Diagnostic::new(Code::Kaitai, key.span, format!("{owner} has no key `{}`", key.text));
        Err(match nearest(&key.text, known()) {
            Some(name) => mistake.hint(format!("did you mean `{name}`?")),
            None => mistake,
        })
    }
}
