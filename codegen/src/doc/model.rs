//! What a document says, apart from how it is written. Every string in it is plain text.

use std::collections::{HashMap, HashSet};

use sniff_spec::ir::{EnumId, RecordId, ShapeId};

pub struct Document {
    pub title: String,
    pub intro: Vec<Block>,
    /// In the order of the page, flat: [`Section::level`] nests them.
    pub sections: Vec<Section>,
    anchors: HashMap<Key, String>,
}

pub struct Section {
    pub key: Key,
    pub level: Level,
    pub title: String,
    pub blocks: Vec<Block>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Chapter = 2,
    Type = 3,
    Arm = 4,
}

/// Names a section, so that it can be linked before it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// The chapter of the records in one file.
    File(u32),
    Chapter(&'static str),
    Record(RecordId),
    Arm(ShapeId),
    Enum(EnumId),
}

#[derive(Clone)]
pub enum Block {
    Paragraph(Text),
    /// Numbered from the given start, or else bulleted.
    List(Option<u64>, Vec<Vec<Block>>),
    Code(String),
    /// Short labelled facts, such as a size.
    Facts(Vec<(&'static str, Text)>),
    Table(Table),
    /// The fields of all versions, then the layout of each range of versions.
    Versions {
        name: String,
        all: Table,
        layouts: Vec<(String, Table)>,
    },
    /// The fields of an integer, from its top bit down, and the same as a table.
    Bits(Vec<BitRun>, Table),
    /// Bytes of a file, and the table of their fields. A byte's `row` is an index into that table.
    Sample(Vec<DumpLine>, Table),
}

pub type Text = Vec<Inline>;

#[derive(Clone, Debug, PartialEq)]
pub enum Inline {
    Plain(String),
    Code(String),
    Emphasis(Text),
    Strong(Text),
    /// What the document adds in its own words, as against a comment.
    Aside(Text),
    /// To an address that `comment` has found harmless.
    Web(String, Text),
    Link(Key, Text),
}

#[derive(Clone, Default)]
pub struct Table {
    pub caption: Text,
    pub columns: Vec<Column>,
    pub rows: Vec<Row>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Column {
    Offset,
    Size,
    Type,
    Name,
    Since,
    Until,
    Condition,
    Description,
    Tag,
    Value,
    Bits,
    Mask,
    Bytes,
    Field,
}

#[derive(Clone, Default)]
pub struct Row {
    /// How many group rows it lies in. Its type is indented by that much.
    pub depth: usize,
    /// Whether it is a loop, a region or the like rather than a field.
    pub group: bool,
    /// One for each column.
    pub cells: Vec<Vec<Block>>,
}

#[derive(Clone)]
pub struct BitRun {
    pub name: String,
    pub low: u64,
    pub width: u64,
}

/// One line of a hex dump. Lines that do not follow one another have bytes left out between them.
#[derive(Clone)]
pub struct DumpLine {
    pub offset: usize,
    /// Each byte, with the rows that it belongs to.
    pub bytes: Vec<(u8, Vec<usize>)>,
}

impl DumpLine {
    pub const WIDTH: usize = 16;
}

impl Document {
    /// Gives each section the anchor that GitHub makes of its heading, which all formats then share.
    pub fn new(title: String, intro: Vec<Block>, sections: Vec<Section>) -> Self {
        let mut taken = HashSet::from([slug(&title)]);
        let mut unique = |title: &str| {
            let stem = slug(title);
            let mut names = (0..).map(|n| if n == 0 { stem.clone() } else { format!("{stem}-{n}") });
            names.find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        unique("Contents");
        let anchors = sections.iter().map(|section| (section.key, unique(&section.title))).collect();
        Self { title, intro, sections, anchors }
    }

    pub fn anchor(&self, key: Key) -> &str {
        self.anchors.get(&key).map_or("", String::as_str)
    }

    /// Each chapter, with the sections in it.
    pub fn chapters(&self) -> impl Iterator<Item = (&Section, &[Section])> {
        self.sections.chunk_by(|_, next| next.level != Level::Chapter).filter_map(<[_]>::split_first)
    }

    /// The contents list: a line for each chapter, which links its types.
    pub fn contents(&self) -> Block {
        let link = |section: &Section| Inline::Link(section.key, vec![plain(&section.title)]);
        let lines = self.chapters().map(|(chapter, sections)| {
            let types = joined(sections.iter().filter(|s| s.level == Level::Type).map(link), ", ");
            let colon = (!types.is_empty()).then(|| plain(": "));
            cell([link(chapter)].into_iter().chain(colon).chain(types).collect())
        });
        Block::List(None, lines.collect())
    }
}

fn slug(title: &str) -> String {
    let kept = title.chars().filter(|&c| c.is_alphanumeric() || "-_ ".contains(c));
    kept.flat_map(char::to_lowercase).map(|c| if c == ' ' { '-' } else { c }).collect()
}

impl Table {
    /// A table without the columns that no row fills.
    pub fn new(caption: Text, columns: &[Column], rows: Vec<Row>) -> Self {
        let filled = |&(index, _): &(usize, &Column)| rows.iter().any(|row| !row.cells[index].is_empty());
        let used: Vec<_> = columns.iter().enumerate().filter(filled).map(|(_, &column)| column).collect();
        Self { caption, columns: columns.to_vec(), rows }.keeping(|column| used.contains(&column))
    }

    pub fn keeping(mut self, keep: impl Fn(Column) -> bool) -> Self {
        for row in &mut self.rows {
            let mut columns = self.columns.iter();
            row.cells.retain(|_| columns.next().is_some_and(|&column| keep(column)));
        }
        self.columns.retain(|&column| keep(column));
        self
    }
}

impl Row {
    pub fn new(cells: Vec<Vec<Block>>) -> Self {
        Self { cells, ..Self::default() }
    }
}

impl Column {
    pub fn title(self) -> String {
        format!("{self:?}")
    }

    pub fn is_number(self) -> bool {
        matches!(self, Self::Offset | Self::Size | Self::Since | Self::Until | Self::Bits)
    }
}

pub fn plain(text: impl Into<String>) -> Inline {
    Inline::Plain(text.into())
}

/// Code on one line, however the spec broke it.
pub fn code(text: impl AsRef<str>) -> Inline {
    let lines: Vec<_> = text.as_ref().split(['\n', '\r']).map(str::trim).filter(|l| !l.is_empty()).collect();
    Inline::Code(lines.join(" "))
}

/// A sentence of the document's own, in which each `{}` stands for the next part.
pub fn words(template: &str, parts: impl IntoIterator<Item = Inline>) -> Text {
    let mut parts = parts.into_iter();
    let pieces = template.split("{}").flat_map(|piece| [Some(plain(piece)), parts.next()]).flatten();
    pieces.filter(|piece| !piece.is_empty()).collect()
}

pub fn joined(parts: impl IntoIterator<Item = Inline>, separator: &str) -> Text {
    parts.into_iter().flat_map(|part| [plain(separator), part]).skip(1).collect()
}

/// A cell, or a list item, of one paragraph; an empty one if there is no text.
pub fn cell(mut text: Text) -> Vec<Block> {
    text.retain(|part| !part.is_empty());
    if text.is_empty() { Vec::new() } else { vec![Block::Paragraph(text)] }
}

/// `1 byte`, `2 bytes`
pub fn counted(count: u64, unit: &str) -> String {
    format!("{count} {unit}{}", if count == 1 { "" } else { "s" })
}

impl Inline {
    fn is_empty(&self) -> bool {
        matches!(self, Self::Plain(text) | Self::Code(text) if text.is_empty())
    }
}
