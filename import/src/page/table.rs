//! From the rows of a table to fields, with the stated offsets held against the computed ones.

use sniff_spec::diagnostic::{Code, Diagnostic};

use super::Context;
use super::columns::Table;
use super::field;
use super::length::Earlier;
use super::rows::{self, Size, Stated};
use crate::outline::{Line, Role, State};

/// A first offset above this is an address.
const FARTHEST_START: u64 = 0xFFFF;

pub struct Converted {
    pub lines: Vec<Line>,
    pub size: Option<u64>,
    pub fields: Vec<Earlier>,
    pub warnings: Vec<Diagnostic>,
}

/// `outer` has the fields of the first table, which any other may name.
pub fn convert(table: &Table, context: &Context, outer: &[Earlier]) -> Converted {
    let (rows, is_unsure) = rows::read(table, context.declared);
    let mut record = Converted { lines: Vec::new(), size: Some(0), fields: Vec::new(), warnings: Vec::new() };
    if let Some(first) = rows.first().filter(|_| is_unsure) {
        let warning = Diagnostic::new(Code::Assumed, first.span, "this table's numbers are taken as decimal");
        record
            .warnings
            .push(warning.hint("if they are hexadecimal, put `(hex)` in the headings of their columns"));
    }
    // The offset that the next row should state.
    let mut position = Some(0);
    let mut base = rows.first().map_or("", |first| &first.base);
    for (index, row) in rows.iter().enumerate() {
        if regex!(r"(?i)^(?:total|sum)(?: size| length| bytes)?:?$").is_match(&row.label)
            && row.ty.is_empty()
            && index + 1 == rows.len()
        {
            record.refuse(
                Line::lost(Role::Declaration, row.span),
                "this row is taken for the sum of the others",
            );
            continue;
        }
        if row.is_title {
            let next = rows[index..].iter().find(|next| !next.is_title);
            let is_placed =
                index == 0 || position.is_some() && next.is_some_and(|next| next.offset == position);
            if is_placed && !doubt(&row.about) {
                record.lines.push(Line::comment(&row.about));
            } else {
                record.refuse(
                    Line::lost(Role::Statement, row.span),
                    "this row is no field, and what it heads may repeat or be absent",
                );
                position = None;
            }
            continue;
        }
        if row.offset.is_some() && std::mem::replace(&mut base, &row.base) != row.base {
            position = None;
        }
        let known: Vec<_> = outer.iter().chain(&record.fields).cloned().collect();
        let mut warnings = Vec::new();
        let is_last = index + 1 == rows.len();
        let field = field::convert(row, context, &known, &mut warnings).and_then(|field| {
            let is_fixed =
                row.offset.is_some() && (row.step == field.size && field.size.is_some() || is_last);
            let is_plural = row.size == Size::Absent
                && regex!(r"\w\s*[,/]\s*\w").is_match(&row.label)
                && !row.label.contains('(');
            match (!row.condition.is_empty() || doubt(&row.about) && !field.varies || is_plural, is_fixed) {
                (true, false) => Err("its row suggests that it may be absent or repeated".to_owned()),
                (true, true) if is_last || !row.condition.is_empty() || is_conditional(&row.about) => {
                    warnings.push(Diagnostic::new(
                        Code::Assumed,
                        row.span,
                        format!("`{}` is taken to be there always, and once", row.name),
                    ));
                    Ok(field)
                }
                _ => Ok(field),
            }
        });
        let stated = if let Size::Fixed(size) = row.size { Some(size) } else { None };
        let size = field.as_ref().map_or(
            row.step
                .and(stated)
                .or(row.step)
                .or(stated.filter(|_| !doubt(&row.about) && row.condition.is_empty())),
            |field| field.size,
        );
        let size = size.filter(|&size| size > 0 || field.is_ok());
        if !record.place(row, size, &mut position, index == 0) {
            continue;
        }
        match (field, size) {
            (Ok(field), _) => {
                record.warnings.extend(warnings);
                record.lines.push(Line::new(Role::Field, field.code, row.span).doc(&row.about));
                record.fields.push(Earlier::new(row));
            }
            (Err(why), Some(size)) => {
                record.refuse(
                    Line::opaque(&row.name, size, row.span),
                    &format!("`{}` is kept as bytes: {why}", row.name),
                );
            }
            (Err(why), None) => record.refuse(
                Line::lost(Role::Field, row.span),
                &format!("`{}` is not converted: {why}", row.name),
            ),
        }
        position = position.zip(size).map(|(position, size)| position + size);
        record.size = record.size.zip(size).map(|(total, size)| total + size);
    }
    record
}

/// Whether the words about a field suggest that it is not always there just once.
pub fn doubt(about: &str) -> bool {
    regex!(
        r"(?ix) \b(?: only\ (?:if|when|present|in|for|exists?|appears?|included|written|stored) | (?:present|exists?|included|appears?)\ (?:if|only|when|in|for)
            | (?:if|when|not)\ present | optional(?:ly)? | absent | omitted | repeat(?:s|ed)? | (?:one|once)\ (?:for\ each|per) | \w\ times
            | (?:v|version\ ?)[\d.]+(?:\+|\ only|\ and\ (?:up|later|above)) )
        | (?: ^ | [(;]\s* ) (?: (?:for\ each|array\ of|list\ of)\b | if\s+\S+(?:\s*[<>=!&]|\ (?:is|has|\w+\ is)\b) | if\ [\w\ ]+\) | (?:since|from|added\ in)\ v(?:ersion)?\ ?\d+\)?$ )"
    )
    .is_match(about)
}

/// Whether such words are about its presence, rather than its number.
pub fn is_conditional(about: &str) -> bool {
    regex!(r"(?i)\b(?:only|present|optional|absent|omitted|if)\b").is_match(about)
}

impl Converted {
    fn refuse(&mut self, line: Line, message: &str) {
        self.warnings.push(Diagnostic::new(Code::NotConverted, line.origin, message));
        self.size = self.size.filter(|_| line.state != State::Lost || line.role == Role::Declaration);
        self.lines.push(line);
    }

    /// Holds a row's offset against `position`, and says whether the row has a place of its own.
    fn place(&mut self, row: &Stated, size: Option<u64>, position: &mut Option<u64>, is_first: bool) -> bool {
        let (Some(stated), Some(computed)) = (row.offset, *position) else {
            *position = position.or(row.offset);
            return true;
        };
        if stated == computed {
            return true;
        }
        let both =
            |offset: u64| if offset > 9 { format!("{offset} (0x{offset:X})") } else { offset.to_string() };
        let fact = format!(
            "`{}` is said to be at {}, but the sizes before it give {}",
            row.name,
            both(stated),
            both(computed)
        );
        let mut warn = |outcome: &str| {
            self.warnings.push(Diagnostic::new(Code::Disagrees, row.span, &fact).hint(outcome))
        };
        let next = row.step.map(|step| stated + step);
        let next_follows_sizes = next.is_some() && next == size.map(|size| computed + size);
        if is_first && (stated == 1 || stated > FARTHEST_START) {
            warn("the table is taken to count from there");
            *position = Some(stated);
        } else if next_follows_sizes
            || stated > computed && row.step.is_none() && stated - computed > FARTHEST_START
        {
            warn("the offset is taken for a slip, and the sizes are followed");
        } else if stated > computed {
            warn("the bytes between are left unread");
            self.lines.push(
                Line::new(Role::Statement, format!("unread[{}]", stated - computed), row.span)
                    .doc("not described"),
            );
            self.size = self.size.map(|total| total + stated - computed);
            *position = Some(stated);
        } else if size.is_some_and(|size| stated + size <= computed) {
            warn("it lies inside earlier fields, so it is not converted");
            self.lines.push(Line {
                role: Role::Field,
                state: State::Opaque,
                ..Line::lost(Role::Field, row.span)
            });
            return false;
        } else {
            warn("the sizes are followed; mend the one that is wrong");
            *position = Some(stated);
        }
        true
    }
}
