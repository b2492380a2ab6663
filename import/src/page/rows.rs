//! What each row of a table states, with its numbers read in the radix that makes them agree.

use sniff_spec::source::Span;

use super::columns::{Column, Table, number, range};
use super::parts::Row;
use super::phrase::{self, Declared, Element, Phrase};
use crate::names;

pub struct Stated {
    pub span: Span,
    pub offset: Option<u64>,
    /// What the offset counts from, as in `start + 4`.
    pub base: String,
    pub size: Size,
    /// How far the next row's offset is from this one's.
    pub step: Option<u64>,
    /// The type as it is written.
    pub ty: String,
    pub phrase: Option<Phrase>,
    /// What the table calls it.
    pub label: String,
    pub name: String,
    pub about: String,
    pub condition: String,
    /// Whether it is a title across the table.
    pub is_title: bool,
}

#[derive(Clone, PartialEq)]
pub enum Size {
    Absent,
    Fixed(u64),
    /// Anything else, such as `4 * count` or `varies`.
    Words(String),
}

impl Stated {
    /// The bytes that its type takes, if that is fixed.
    pub fn type_size(&self) -> Option<u64> {
        let phrase = self.phrase.as_ref()?;
        phrase
            .lengths
            .iter()
            .try_fold(phrase.element.size()?, |size, length| size.checked_mul(number(length, 10)?))
    }
}

/// Also says whether hex would do as well as the decimal that was chosen, and looks as likely.
pub fn read(table: &Table, declared: &Declared) -> (Vec<Stated>, bool) {
    let is_hex = |column| {
        let has_letters =
            |row: &Row| regex!(r"^\+?\d+[A-Fa-f][\dA-Fa-f]*$|^[A-F]\d*$").is_match(table.cell(row, column));
        let heading = table.heading(column).to_lowercase();
        heading.contains("hex")
            || heading.contains("(h)")
            || column == Column::Offset && table.rows.iter().any(has_letters)
    };
    let is_allowed = |&(offsets, sizes): &(u32, u32)| {
        (offsets == 16 || !is_hex(Column::Offset)) && (sizes == 16 || !is_hex(Column::Size))
    };
    let readings = [(10, 10), (16, 10), (16, 16)]
        .into_iter()
        .filter(is_allowed)
        .map(|radices| read_in(table, declared, radices));
    let agrees = |row: &&Stated| {
        row.step.is_some()
            && row.step == if let Size::Fixed(size) = row.size { Some(size) } else { row.type_size() }
    };
    let mut readings: Vec<_> = readings.map(|rows| (rows.iter().filter(agrees).count(), rows)).collect();
    readings.sort_by_key(|(agreeing, _)| std::cmp::Reverse(*agreeing));
    let (most, best) = readings.remove(0);
    let is_padded = table.rows.iter().any(|row| regex!(r"^0\d+$").is_match(table.cell(row, Column::Offset)));
    let differs = |rows: &[Stated]| rows.iter().zip(&best).any(|(other, row)| other.offset != row.offset);
    let is_unsure = is_padded && readings.iter().any(|(agreeing, rows)| *agreeing == most && differs(rows));
    (best, is_unsure)
}

fn read_in(table: &Table, declared: &Declared, (offsets, sizes): (u32, u32)) -> Vec<Stated> {
    let rows: Vec<_> =
        table.rows.iter().filter(|row| row.cells.iter().any(|cell| !cell.is_empty())).collect();
    let cells: Vec<_> = rows.iter().map(|row| based(table.cell(row, Column::Offset))).collect();
    let ranges: Vec<_> = cells.iter().map(|(_, offset)| range(offset, offsets)).collect();
    let touching = |gap| {
        ranges
            .windows(2)
            .filter(|pair| pair[0].1.is_some() && pair[0].1.map(|end| end + gap) == pair[1].0)
            .count()
    };
    let last_byte = u64::from(touching(1) >= touching(0));
    let mut stated: Vec<_> = rows.iter().map(|row| one(table, row, declared, sizes)).collect();
    for ((row, &(start, end)), (base, _)) in
        stated.iter_mut().zip(&ranges).zip(cells).filter(|((row, _), _)| !row.is_title)
    {
        (row.base, row.offset) = (base.replace(' ', ""), start);
        if let (Size::Absent, Some(start), Some(end)) = (&row.size, start, end) {
            row.size = Size::Fixed(end + last_byte - start);
        }
    }
    let mut next: Option<(String, u64)> = None;
    for row in stated.iter_mut().rev().filter(|row| !row.is_title) {
        let after = next.filter(|(base, _)| *base == row.base);
        row.step = after.zip(row.offset).and_then(|((_, next), own)| next.checked_sub(own));
        next = row.offset.map(|offset| (row.base.clone(), offset));
    }
    stated
}

/// The base and the number of an offset such as `start + 4`.
fn based(cell: &str) -> (&str, &str) {
    regex!(r"^([A-Za-z_][\w ]*?)\s*\+\s*(\d\w*)$")
        .captures(cell)
        .map_or(("", cell), |found| found.extract::<2>().1.into())
}

fn one(table: &Table, row: &Row, declared: &Declared, radix: u32) -> Stated {
    let cell = |column| table.cell(row, column);
    let (mut ty, mut label, mut about) = (cell(Column::Type), cell(Column::Name), table.about(row));
    let mut size = size(cell(Column::Size), table.heading(Column::Size), radix);
    let mut phrase = Some(ty).filter(|ty| !ty.is_empty()).and_then(|ty| phrase::parse(ty, declared));
    if let (Size::Words(words), "") = (&size, ty)
        && let Some(found) = phrase::parse(words, declared).filter(|found| found.lengths.is_empty())
    {
        (ty, phrase, size) = (cell(Column::Size), Some(found), Size::Absent);
    }
    if ty.is_empty() && cell(Column::Size).contains(" char") {
        phrase = phrase::parse("text", declared);
    }
    // `UINT16LE count` in one cell.
    let both = if table.has(Column::Type) { ty } else { label };
    if let Some(found) = regex!(r"^(.+?)\s+(\w+(?:\[[^\]]*\])*)$")
        .captures(both)
        .filter(|_| phrase.is_none() && table.has(Column::Type) != table.has(Column::Name))
        && let Some(first) = phrase::parse(&found[1], declared).filter(|first| {
            // A name such as "Short name" or "Entry count" only starts like a type.
            let is_code = regex!(r"\d|^[A-Z]+$").is_match(&found[1])
                || !table.has(Column::Size) && !found[1].contains(char::is_uppercase);
            table.has(Column::Type)
                || is_code && first.lengths.is_empty() && !matches!(first.element, Element::Named(..))
        })
    {
        (ty, label, phrase) = (&both[..found[1].len()], &both[both.len() - found[2].len()..], Some(first));
    }
    let mut lengths: Vec<_> =
        regex!(r"\[([^\]]*)\]").captures_iter(label).map(|found| found[1].trim().to_owned()).collect();
    lengths.extend(Some(cell(Column::Count).to_owned()).filter(|count| !matches!(&**count, "" | "1")));
    match &mut phrase {
        Some(phrase) if phrase.lengths == [""] && !lengths.is_empty() => phrase.lengths = lengths,
        Some(phrase) if phrase.lengths != lengths => {
            phrase.lengths = [lengths, std::mem::take(&mut phrase.lengths)].concat()
        }
        // Whether a size is that of one item or of all, nothing says.
        None if table.has(Column::Count) && !lengths.is_empty() => size = Size::Words("?".to_owned()),
        _ => {}
    }
    let name = names::field(if label.is_empty() { cell(Column::Description) } else { label });
    if names::letters(&name) != names::letters(label.split('[').next().unwrap_or_default())
        && !label.is_empty()
    {
        about = format!("{label}. {about}").trim().to_owned();
    }
    if names::letters(&name) == names::letters(&about) && !about.contains(['"', '\'']) {
        about.clear();
    }
    let filled: Vec<_> = row.cells.iter().filter(|cell| !cell.is_empty()).collect();
    let is_title = filled.len() == 1
        && phrase.is_none()
        && filled[0].contains(char::is_alphabetic)
        && range(filled[0], 10).0.is_none();
    let condition = Some(cell(Column::Condition))
        .filter(|cell| !regex!(r"(?i)^(?:always|all|any|required|yes)$").is_match(cell));
    Stated {
        span: row.span,
        offset: None,
        base: String::new(),
        size,
        step: None,
        ty: ty.to_owned(),
        phrase,
        label: label.to_owned(),
        name,
        about: if is_title { filled[0].clone() } else { about },
        condition: condition.unwrap_or_default().to_owned(),
        is_title,
    }
}

fn size(cell: &str, heading: &str, radix: u32) -> Size {
    if let Some((_, factors)) =
        regex!(r"^(\d{1,4}) ?[*×] ?(\d{1,4})$").captures(cell).map(|found| found.extract::<2>())
        && let [Size::Fixed(count), Size::Fixed(one)] =
            [size(factors[0], "", radix), size(factors[1], heading, radix)]
    {
        return Size::Fixed(count * one);
    }
    let Some(found) = regex!(r"(?i)^(0x[\da-f]+|[$\d][\da-f,]*?h?)\s*(bytes?|chars?|characters?|octets?|(?-i:B)|bits?)?\s*(?:\([^)]*\))?$").captures(cell) else {
        return if cell.is_empty() { Size::Absent } else { Size::Words(cell.to_owned()) };
    };
    let unit = found.get(2).map_or(heading, |unit| unit.as_str()).to_lowercase();
    match number(&found[1], radix) {
        Some(bits) if unit.contains("bit") && bits.is_multiple_of(8) => Size::Fixed(bits / 8),
        Some(bytes) if !unit.contains("bit") && !unit.contains("word") => Size::Fixed(bytes),
        _ => Size::Words(format!("{cell}?")),
    }
}
