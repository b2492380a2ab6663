//! Which column of a table says what, and the numbers in its columns of offsets and sizes.

use super::parts::Row;
use super::phrase::{self, Declared};

#[derive(Clone, Copy, PartialEq)]
pub enum Column {
    Offset,
    Size,
    Count,
    Type,
    Name,
    Description,
    Condition,
    Other,
}

/// A table of fields.
pub struct Table {
    columns: Vec<Column>,
    headings: Vec<String>,
    pub rows: Vec<Row>,
}

pub fn column(heading: &str) -> Column {
    let heading = heading.to_lowercase();
    let patterns = [
        (regex!(r"\b(?:bit|word)[ -]?(?:offset|pos|#)"), Column::Other),
        (
            regex!(
                r"\b(?:offset|ofs|off|pos|position|address|addr|start|location)\b|^byte (?:#|no|index|range)"
            ),
            Column::Offset,
        ),
        (regex!(r"\b(?:type|datatype)\b|^(?:format|encoding)$"), Column::Type),
        (regex!(r"\b(?:size|length|len|width|bytes?|octets?|bits)\b"), Column::Size),
        (regex!(r"^(?:count|quantity|qty|repeat|repeats|amount|number of)"), Column::Count),
        (
            regex!(r"^(?:condition|presence|present|when|since|optional|required|versions?)\b"),
            Column::Condition,
        ),
        (
            regex!(
                r"\b(?:desc|description|meaning|purpose|contents?|comments?|notes?|details|remarks|explanation|usage)\b"
            ),
            Column::Description,
        ),
        (regex!(r"\b(?:name|field|member|variable|label|item|element)s?\b"), Column::Name),
    ];
    patterns
        .iter()
        .find(|(pattern, _)| pattern.is_match(&heading))
        .map_or(Column::Other, |&(_, column)| column)
}

impl Table {
    /// None if the headings are not those of a layout. A title may stand above them.
    pub fn new(rows: &[Row]) -> Option<Self> {
        let at = rows.iter().position(|row| row.cells.iter().filter(|cell| !cell.is_empty()).count() > 1)?;
        let (headings, rows) = (rows[at].cells.clone(), rows[at + 1..].to_vec());
        let mut table =
            Self { columns: headings.iter().map(|heading| column(heading)).collect(), headings, rows };
        // Under "Bytes", some pages count them and others number them.
        let numbers = (0..table.columns.len()).find(|&at| {
            let cells = || table.rows.iter().filter_map(|row| row.cells.get(at));
            let starts_at_zero = cells().next().is_some_and(|first| regex!(r"^(?:0x)?0+\b").is_match(first));
            regex!(r"(?i)^(?:byte|octet)(?:s|\(s\))?$").is_match(&table.headings[at])
                && (starts_at_zero || cells().filter(|cell| range(cell, 10).1.is_some()).count() > 1)
        });
        if let Some(at) = numbers.filter(|_| !table.has(Column::Offset)) {
            table.columns[at] = Column::Offset;
        }
        // What the headings do not say, the cells may.
        let is_all = |at: usize, pattern: &regex::Regex| {
            table.rows.iter().all(|row| row.cells.get(at).is_some_and(|cell| pattern.is_match(cell)))
        };
        let starts_at_zero = table
            .rows
            .first()
            .is_some_and(|row| row.cells.first().is_some_and(|cell| number(cell, 10) == Some(0)));
        if table.columns[0] == Column::Name
            && !table.has(Column::Offset)
            && starts_at_zero
            && is_all(0, regex!(r"^0x"))
        {
            table.columns[0] = Column::Offset;
        } else if table.columns[0] == Column::Other
            && !table.has(Column::Name)
            && is_all(0, regex!(r"^[A-Za-z]"))
        {
            table.columns[0] = Column::Name;
        }
        // Of two columns of types, one may be about something else. And under "Type", some pages have names.
        let known = |at: &usize| {
            let cells = table
                .rows
                .iter()
                .filter_map(|row| row.cells.get(*at)?.split([' ', '[']).find(|word| !word.is_empty()));
            cells.filter(|word| phrase::parse(word, &Declared::new()).is_some()).count()
        };
        let types: Vec<_> =
            (0..table.columns.len()).filter(|&at| table.columns[at] == Column::Type).collect();
        let best = types.iter().copied().rev().max_by_key(known);
        let has_names =
            best.is_some_and(|best| known(&best) == 0) && !table.has(Column::Name) && table.has(Column::Size);
        let is_empty =
            |at: usize| table.rows.iter().all(|row| row.cells.get(at).is_none_or(String::is_empty));
        for at in types {
            if Some(at) != best || is_empty(at) {
                table.columns[at] = Column::Other;
            } else if has_names {
                table.columns[at] = Column::Name;
            }
        }
        let first = table.headings[0].to_lowercase();
        let lists_values = regex!(
            r"^(?:values?|function|method|parameter|argument|id|code|opcode|tag|bits?|mask|flag|version)$|\b(?:bit|word)[ -]?(?:offset|pos|#)"
        )
        .is_match(&first);
        let is_layout = table.has(Column::Offset)
            || !lists_values && (table.has(Column::Size) || table.has(Column::Type));
        (is_layout && !table.rows.is_empty()).then_some(table)
    }

    pub fn has(&self, column: Column) -> bool {
        self.columns.contains(&column)
    }

    pub fn heading(&self, column: Column) -> &str {
        self.index(column).map_or("", |at| &self.headings[at])
    }

    fn index(&self, column: Column) -> Option<usize> {
        self.columns.iter().position(|&other| other == column)
    }

    /// Empty also if it only holds a dash.
    pub fn cell<'r>(&self, row: &'r Row, column: Column) -> &'r str {
        self.index(column)
            .and_then(|at| row.cells.get(at))
            .filter(|cell| !is_blank(cell))
            .map_or("", String::as_str)
    }

    /// All that a row says in words.
    pub fn about(&self, row: &Row) -> String {
        let cells = row.cells.iter().zip(&self.headings).zip(&self.columns).enumerate();
        let said = cells.filter(|(_, ((cell, _), _))| !is_blank(cell)).filter_map(
            |(at, ((cell, heading), &column))| match column {
                Column::Description => Some(cell.clone()),
                Column::Name if self.index(column) != Some(at) => Some(cell.clone()),
                Column::Other | Column::Condition => Some(format!("{heading}: {cell}")),
                _ => None,
            },
        );
        said.collect::<Vec<_>>().join("; ")
    }
}

fn is_blank(cell: &str) -> bool {
    cell.chars().all(|c| "-–— ".contains(c)) || cell.eq_ignore_ascii_case("n/a")
}

/// `0x10`, `$10`, `10h`, or digits in this radix.
pub fn number(text: &str, radix: u32) -> Option<u64> {
    let text = text.trim().to_lowercase();
    let text = if regex!(r"^\d{1,3}(?:,\d{3})+$").is_match(&text) { text.replace(',', "") } else { text };
    let hex = text.strip_prefix("0x").or(text.strip_prefix('$')).or(text.strip_suffix('h'));
    let digits = hex.unwrap_or(&text);
    let value = u64::from_str_radix(digits, if hex.is_some() { 16 } else { radix }).ok();
    value.filter(|&value| value <= u32::MAX.into() && !digits.starts_with('+'))
}

/// An offset, and the end of its range if it has one.
pub fn range(text: &str, radix: u32) -> (Option<u64>, Option<u64>) {
    let text = regex!(r"^\+\s*|^\[|[\])]$|\s*\([^)]*\)$|\s+/\s+.*").replace_all(text, "");
    let ends: Vec<_> = regex!(r"\s*(?:[-–—~:]|\.\.[.=]?|…|\bto\b)\s*").splitn(&text, 2).collect();
    let radix = if text.starts_with("0x") { 16 } else { radix };
    match (number(ends[0], radix), ends.get(1).and_then(|end| number(end, radix))) {
        (Some(start), Some(end)) if end >= start => (Some(start), Some(end)),
        (start, _) => (start, None),
    }
}
