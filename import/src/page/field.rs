//! The field that one row of a table describes.

use sniff_spec::diagnostic::{Code, Diagnostic};

use super::columns::number;
use super::length::Earlier;
use super::phrase::Element;
use super::rows::{Size, Stated};
use super::table::is_conditional;
use super::{Context, order};
use crate::scalar::Scalar;

pub struct Field {
    pub code: String,
    pub size: Option<u64>,
    /// Whether other fields decide its length.
    pub varies: bool,
}

pub struct Converter<'a> {
    pub row: &'a Stated,
    pub known: &'a [Earlier],
    pub warnings: &'a mut Vec<Diagnostic>,
}

/// The field, or why there is none.
pub fn convert(
    row: &Stated,
    context: &Context,
    known: &[Earlier],
    warnings: &mut Vec<Diagnostic>,
) -> Result<Field, String> {
    let mut converter = Converter { row, known, warnings };
    let (element, written) = match &row.phrase {
        Some(phrase) => (phrase.element.clone(), phrase.lengths.clone()),
        None if row.ty.contains(char::is_alphanumeric) => {
            return Err(format!("the type `{}` is not known", row.ty));
        }
        None if !row.ty.is_empty() => (Element::BYTE, vec![String::new()]),
        None => converter.untyped(),
    };
    let element = converter.sized(element, &written)?;
    let lengths = converter.lengths(&element, &written)?;
    let counts = lengths.iter().try_fold(1_u64, |all, length| all.checked_mul(length.parse().ok()?));
    let size = element
        .size()
        .zip(counts)
        .and_then(|(one, count)| one.checked_mul(count))
        .filter(|&size| size <= u32::MAX.into());
    let size = match (&row.size, size) {
        (&Size::Fixed(stated), Some(size)) if stated != size => {
            let message = format!("`{}` is said to take {stated} bytes, but its type takes {size}", row.name);
            if row.step != Some(size) {
                return Err(message);
            }
            converter.warnings.push(
                Diagnostic::new(Code::Disagrees, row.span, message)
                    .hint("the type is followed, as by the next offset"),
            );
            Some(size)
        }
        (&Size::Fixed(stated), None) if lengths.is_empty() => Some(stated),
        (_, size) => size,
    };
    let own = row
        .phrase
        .as_ref()
        .and_then(|phrase| phrase.order)
        .or_else(|| order::of_field(&format!("{} {}", row.label, row.about)));
    let brackets: String = lengths.iter().map(|length| format!("[{length}]")).collect();
    let fill = match element {
        Element::Text(..) if lengths.last().is_none_or(|last| last.parse::<u64>().is_err()) => "",
        Element::Text(_, ends) if ends || is_terminated(&row.about) => " until 0",
        Element::Text(..)
            if regex!(r"(?i)\b(?:null?|zero)[ -]?(?:padd|fill)|padded with (?:nul|zero|0)")
                .is_match(&row.about) =>
        {
            " pad 0"
        }
        _ => "",
    };
    let code = format!("{} {}{brackets}{fill}", context.spell(&element, own, !lengths.is_empty()), row.name);
    Ok(Field { code, size, varies: counts.is_none() && !is_conditional(&row.about) })
}

pub fn is_terminated(about: &str) -> bool {
    regex!(r"(?i)\b(?:null?|zero|0)[ -]?terminated").is_match(about)
        && !regex!(r"(?i)\b(?:not|non|no)[ -](?:\w+ )?(?:null?|zero)").is_match(about)
}

impl Converter<'_> {
    pub fn assume(&mut self, message: String) {
        self.warnings.push(Diagnostic::new(Code::Assumed, self.row.span, message));
    }

    /// The bytes that the row takes, by its size or else by the next offset.
    pub fn room(&self) -> Option<u64> {
        if let Size::Fixed(size) = self.row.size {
            Some(size)
        } else {
            self.row.step.filter(|&step| step > 0)
        }
    }

    /// What a table without types leaves to the words. Any choice of the right size loses no byte.
    fn untyped(&mut self) -> (Element, Vec<String>) {
        self.assume("where no type is given, one is chosen by the field's size and words".to_owned());
        let (words, size) = (format!("{} {}", self.row.label, self.row.about), self.room().unwrap_or(0));
        let mut named = regex!(r"\w+")
            .find_iter(&words)
            .filter_map(|word| Scalar::named(word.as_str()).filter(|_| word.as_str() != "single"));
        let name = self.row.name.replace('_', " ");
        let is_number = regex!(
            r"(?i)length|\blen\b|size|offset|index|count|\bnum|\bid\b|pointer|hash|type|flag|encoding"
        )
        .is_match(&name);
        let is_text = regex!(r#"(?i)\b(?:\w*name|string|text|title)\b"#).is_match(&name) && !is_number
            || regex!(r#"["'“]([^"'”]*)["'”]"#).captures(&words).is_some_and(|text| {
                let is_mark = regex!(r"(?i)magic|signature|ident|tag|fourcc|marker|header").is_match(&words);
                text[1].len() as u64 == size && (is_mark || text[0] == *words.trim())
            })
            || !is_number && (is_terminated(&words) || regex!(r"(?i)\bascii\b").is_match(&words));
        let is_raw =
            regex!(r"(?i)^(?:reserved|padding|pad|unused|magic|signature)|uuid|guid|\b(?:list|array)$")
                .is_match(&name);
        let letter = if regex!(r"(?i)\bsigned\b").is_match(&words) { 'i' } else { 'u' };
        match named.find(|scalar| scalar.bytes == size).or(Scalar::new(letter, size)
            .filter(|_| (matches!(size, 1 | 2 | 4 | 8) || size == 3 && is_number) && !is_text && !is_raw))
        {
            Some(scalar) => (Element::Number(scalar), Vec::new()),
            None => (if is_text { Element::Text("char", false) } else { Element::BYTE }, vec![String::new()]),
        }
    }

    /// Gives `int` and `bool` the size that the row leaves them.
    fn sized(&mut self, element: Element, lengths: &[String]) -> Result<Element, String> {
        let count = lengths.iter().try_fold(1_u64, |all, length| all.checked_mul(number(length, 10)?));
        let one = self
            .room()
            .zip(count)
            .and_then(|(room, count)| room.checked_div(count).filter(|_| room % count == 0));
        let (letter, usual) = match element {
            Element::Vague(letter, usual) => (letter, usual),
            Element::Bool => ('u', Some(1)),
            _ => return Ok(element),
        };
        let stated =
            one.filter(|&one| matches!(one, 1 | 2 | 4 | 8) || one == 3 && self.row.size != Size::Absent);
        let bytes = stated
            .or(usual)
            .ok_or_else(|| format!("`{}` does not say how many bytes it takes", self.row.ty))?;
        if stated.is_none() {
            self.assume(format!(
                "`{}` is taken as {} bits",
                self.row.ty.split('[').next().unwrap_or_default(),
                bytes * 8
            ));
        }
        Ok(match (element, bytes) {
            (Element::Bool, 1 | 4) => {
                Element::Named(if bytes == 1 { "bool" } else { "bool32" }.to_owned(), Some(bytes))
            }
            _ => Element::Number(Scalar::new(letter, bytes).ok_or("no number has its size")?),
        })
    }
}
