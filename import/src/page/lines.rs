//! Tables that are only lines of text.

use super::columns::{Column, Table, column};
use super::parts::{Entry, Row};
use super::phrase::{self, Declared, Element};

/// The table that preformatted lines make by lining up, and how many lines come before it.
pub fn aligned(entries: &[Entry]) -> Option<(usize, Table)> {
    let is_header = |entry: &Entry| {
        let cells = cells(entry);
        let known = cells.iter().filter(|(_, cell)| cell.len() < 20 && column(cell) != Column::Other).count();
        known >= 2
            && known + 1 >= cells.len()
            && !entry.text.contains(|c: char| c.is_ascii_digit() || c == ';')
    };
    let at = entries.iter().take(4).position(is_header)?;
    let heads = cells(&entries[at]);
    let mut rows =
        vec![Row { cells: heads.iter().map(|(_, cell)| cell.clone()).collect(), span: entries[at].span }];
    for entry in entries[at + 1..]
        .iter()
        .filter(|entry| entry.text.contains(|c: char| c.is_alphanumeric() || ".?…".contains(c)))
    {
        let mut placed = vec![String::new(); heads.len()];
        let found = cells(entry);
        for (index, (start, cell)) in found.iter().enumerate() {
            let distance = |(head, text): &(usize, String)| {
                head.abs_diff(*start).min((head + text.len()).abs_diff(start + cell.len()))
            };
            let nearest = (0..heads.len()).min_by_key(|&at| distance(&heads[at])).unwrap_or(0);
            let column = if found.len() >= heads.len() { index.min(heads.len() - 1) } else { nearest };
            placed[column] = format!("{} {cell}", placed[column]).trim().to_owned();
        }
        let goes_on = rows.len() > 1 && placed[..heads.len() - 1].iter().all(String::is_empty);
        match rows.last_mut().filter(|_| goes_on) {
            Some(last) => last.cells[heads.len() - 1] += &format!(" {}", placed[heads.len() - 1]),
            None => rows.push(Row { cells: placed, span: entry.span }),
        }
    }
    Some((at, Table::new(&rows)?))
}

/// The parts of a line that bars or wide gaps set apart, each with its column.
fn cells(entry: &Entry) -> Vec<(usize, String)> {
    let pattern = if entry.text.contains(['|', '│']) {
        regex!(r"[^|│\s](?:[^|│]*[^|│\s])?")
    } else {
        regex!(r"\S+(?: \S+)*")
    };
    let column = |at: usize| {
        entry.text[..at]
            .chars()
            .fold(entry.depth, |column, c| if c == '\t' { column / 8 * 8 + 8 } else { column + 1 })
    };
    pattern.find_iter(&entry.text).map(|cell| (column(cell.start()), cell.as_str().to_owned())).collect()
}

/// The table of lines with no headings that start with an offset, as `0x04: u32 count`, or else with a size, as
/// `4 bytes: count`, and how many lines come before it.
pub fn bare(entries: &[Entry]) -> Option<(usize, Table)> {
    let offset = regex!(
        r"(?ix)^ (?: (?:offsets?|bytes?)\s+ (\[?\d+ (?:\s*(?:-|–|\.\.)\s*\d+)?\]?)
            | (?:offset\s+)? (\[? (?:\+?0x[\da-f]+ | \$[\da-f]+ | \d[\da-f]*h | \+\d+) (?:\s*(?:-|–|\.\.)\s*(?:0x|\$)?[\da-f]+h?\b)? \]?)
            | (\[\d+ (?:(?:-|\.\.|:)\d+)? \]) ) (?:\s*[:|]|\s+[-–—=]\s|\s) \s* (.*)"
    );
    let size =
        regex!(r"(?i)^[\[(]?(0x[\da-f]+|\d+|[a-z]|\w+_\w+) ?(?:bytes?|(?-i:B))\b[\])]?\s*[-–—:|,]?\s*(.*)");
    // Plain numbers are offsets and sizes only if they add up.
    let plain = regex!(r"^(\d+)\s\s+((\d+)\S*\s+[A-Za-z\x22].*)");
    let numbers = entries.iter().filter_map(|entry| plain.captures(&entry.text));
    let numbers: Vec<(u64, u64)> =
        numbers.filter_map(|found| Some((found[1].parse().ok()?, found[3].parse().ok()?))).collect();
    let adds_up =
        numbers.windows(2).filter(|pair| pair[0].0.checked_add(pair[0].1) == Some(pair[1].0)).count();
    let offset =
        if adds_up >= 2 && 2 * adds_up >= numbers.len() { regex!(r"^(\d+)\s\s+(.*)") } else { offset };
    let has_offsets = entries.iter().filter(|entry| offset.is_match(&entry.text)).count() > 1;
    let row =
        |cells: [&str; 4], entry: &Entry| Row { cells: cells.map(str::to_owned).to_vec(), span: entry.span };
    let mut rows = vec![row(["Offset", "Size", "Type", "Description"], entries.first()?)];
    let (mut fields, mut sized, mut depth) = (0, 0, None);
    for entry in entries {
        let parts = offset.captures(&entry.text).filter(|_| has_offsets);
        let parts: Vec<_> =
            parts.iter().flat_map(|found| found.iter().skip(1).flatten()).map(|part| part.as_str()).collect();
        let (at, rest) = if let [at, rest] = parts[..] { (at, rest) } else { ("", &*entry.text) };
        let leading = size
            .captures(rest)
            .or_else(|| regex!(r"^(\d+(?:\*\w+)?)\s+[-:|]?\s*(\D.*)").captures(rest).filter(|_| has_offsets));
        let (bytes, rest) = leading.map_or(("", rest), |found| found.extract::<2>().1.into());
        let is_field = !if has_offsets { at } else { bytes }.is_empty()
            && *depth.get_or_insert(entry.depth)
                >= entry.depth.saturating_sub(3 * usize::from(entry.depth > 3));
        if !is_field {
            // Lines that go on with a sentence belong to their field.
            let goes_on = fields > 0
                && (entry.text.starts_with(char::is_lowercase) && has_offsets
                    || Some(entry.depth) > depth && bytes.is_empty() && at.is_empty());
            match rows.last_mut().filter(|_| goes_on) {
                Some(last) => last.cells[3] += &format!(" {}", entry.text),
                None => rows.extend((fields > 0).then(|| row(["", "", "", &entry.text], entry))),
            }
            continue;
        }
        let is_type = |found: &regex::Captures| {
            let phrase = phrase::parse(&found[1], &Declared::new());
            phrase.is_some_and(|phrase| {
                matches!(phrase.element, Element::Number(_) | Element::Text("char", false))
                    && phrase.lengths != [""]
            })
        };
        let typed = regex!(r"^\(?(\[[^\]]*\]|\w+(?:\[[^\]]*\])*(?: [LB]E\b)?)\)?\s*[-–—:|]?\s+(.*)")
            .captures(rest)
            .filter(is_type);
        let (ty, rest) = typed.map_or(("", rest), |found| found.extract::<2>().1.into());
        let later = regex!(r"\((\d+) bytes?\b").captures(rest).map_or("", |found| found.extract::<1>().1[0]);
        let bytes = if bytes.is_empty() { later } else { bytes };
        fields += 1;
        sized += usize::from(!bytes.is_empty() || !ty.is_empty() || at.contains(['-', '–', '.', ':']));
        rows.push(row([at, bytes, ty, rest], entry));
    }
    // A list of values has numbers too, but no sizes.
    (fields >= 2 && 2 * sized >= fields && 2 * fields >= rows.len()).then_some(())?;
    Some((entries.iter().take_while(|entry| entry.span != rows[1].span).count(), Table::new(&rows)?))
}
