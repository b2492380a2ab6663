//! The length of the array that a row of a table describes.

use sniff_spec::diagnostic::{Code, Diagnostic};

use super::columns::number;
use super::field::{Converter, is_terminated};
use super::phrase::Element;
use super::rows::{Size, Stated};
use crate::names::letters;

/// A field that a later length may name.
#[derive(Clone)]
pub struct Earlier {
    name: String,
    /// The letters of its name and its label, and a symbol that its row gives it, as in "count (N)".
    called: Vec<String>,
}

impl Earlier {
    pub fn new(row: &Stated) -> Self {
        let words = format!("{} {}", row.label, row.about);
        let symbols =
            regex!(r"\(=?\s*([A-Za-z]\w?)\)|=\s*([A-Za-z])\b|\b([A-Za-z])\s*=[^=]").captures_iter(&words);
        let symbols =
            symbols.filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str().to_lowercase()));
        Self {
            name: row.name.clone(),
            called: [letters(&row.name), letters(&row.label)].into_iter().chain(symbols).collect(),
        }
    }
}

impl Converter<'_> {
    /// What goes in the field's brackets.
    pub fn lengths(&mut self, element: &Element, written: &[String]) -> Result<Vec<String>, String> {
        let (row, one) = (self.row, element.size());
        let resolved: Vec<_> = written.iter().map(|length| self.expression(length)).collect();
        if !written.is_empty()
            && let Some(all) = resolved.iter().cloned().collect()
        {
            return Ok(all);
        }
        let is_run = !written.is_empty();
        let is_char = matches!(element, Element::Text(..));
        let count = match (&row.size, one) {
            _ if written.len() > 1 => None,
            (Size::Absent, _) if !(is_run || is_char && row.step.is_some_and(|step| step > 1)) => {
                return Ok(Vec::new());
            }
            (Size::Fixed(_), _) | (Size::Words(_), None)
                if !is_run && (one.is_none() || self.room() == one || row.step == one) =>
            {
                let is_many =
                    matches!(&row.size, Size::Words(words) if regex!(r"[*×]|\dx|\sx\s").is_match(words));
                return if is_many {
                    Err("its size is a product, but its type is no array".to_owned())
                } else {
                    Ok(Vec::new())
                };
            }
            (Size::Words(words), _)
                if regex!(r"(?i)\b(?:rest|remain\w*|eof|to (?:the )?end)\b").is_match(words)
                    && !words.contains(['-', '−']) =>
            {
                Some("..".to_owned())
            }
            (Size::Words(words), Some(one)) if row.step.is_none() => {
                self.expression(words).and_then(|size| divided(&size, one))
            }
            (_, Some(one @ 1..)) => {
                self.room().filter(|room| room % one == 0).map(|room| (room / one).to_string())
            }
            _ => None,
        };
        if let Some(count) =
            count.as_ref().filter(|_| !is_run && one != Some(1) && matches!(row.size, Size::Fixed(_)))
        {
            let message = format!(
                "`{}` is said to take {} bytes, but its type takes {}",
                row.name,
                self.room().unwrap_or(0),
                one.unwrap_or(0)
            );
            self.warnings.push(
                Diagnostic::new(Code::Disagrees, row.span, message)
                    .hint(format!("it is taken as an array of {count}")),
            );
        }
        let unknown = || "its length is not known".to_owned();
        match count {
            Some(count) => Ok(vec![count]),
            None if written.len() > 1 || matches!(row.size, Size::Fixed(_)) => {
                Err("its size and its type do not agree".to_owned())
            }
            None if is_run || one == Some(1) => {
                self.unstated(element).map(|count| vec![count]).ok_or_else(unknown)
            }
            None => Err(unknown()),
        }
    }

    /// The length of a run whose size is only `N` or `varies`: a zero ends it, or an earlier field is named for it.
    fn unstated(&mut self, element: &Element) -> Option<String> {
        let row = self.row;
        let lengths = row.phrase.iter().flat_map(|phrase| &phrase.lengths).map(String::as_str);
        let mut said = lengths.chain(if let Size::Words(words) = &row.size { Some(&**words) } else { None });
        let is_vague = said.all(|words| {
            regex!(r"(?i)^(?:[a-z]|var\w*\.?|dynamic|len|length|size|count|[?*…]|\.\.\.|)(?: bytes)?$")
                .is_match(words)
        });
        if !is_vague || regex!(r"(?i)prefix|pascal|padd|align").is_match(&row.about) {
            return None;
        }
        let name = letters(&row.name);
        let stems = [&name[..], name.trim_end_matches('s'), &name.replace("ies", "y")].map(str::to_owned);
        let affixes: &[&str] = if element.size() == Some(1) {
            &["len", "length", "size", "lengthof", "sizeof"]
        } else {
            &["count", "num", "numberof"]
        };
        let counts = |earlier: &&Earlier| {
            let names = affixes.iter().flat_map(|affix| {
                stems.iter().flat_map(move |stem| [format!("{stem}{affix}"), format!("{affix}{stem}")])
            });
            names.into_iter().any(|name| earlier.called[0] == name)
        };
        let ends = matches!(element, Element::Text(_, ends) if *ends || is_terminated(&row.about));
        match (self.known.iter().rfind(counts), ends) {
            (None, true) => Some("until 0".to_owned()),
            (Some(count), false) => {
                self.assume(format!("`{}` is taken as the length of `{}`", count.name, row.name));
                Some(count.name.clone())
            }
            _ => None,
        }
    }

    /// Sums and products of numbers and earlier fields, in sniff's notation.
    fn expression(&self, text: &str) -> Option<String> {
        let text = regex!(r"(?i)\s+bytes?$").replace(text.trim(), "").replace('−', "-");
        let text = regex!(r"\s*[×·]\s*|\s+x\s+").replace_all(&text, "*");
        let text = regex!(r"\b([1-9]\d*)([A-Za-z])\b").replace_all(&text, |found: &regex::Captures| {
            match &found[2] {
                "h" => found[0].to_owned(),
                symbol => format!("{}*{symbol}", &found[1]),
            }
        });
        let token = |token: regex::Match| match token.as_str().trim() {
            "" => Some(String::new()),
            bracket @ ("(" | ")") => Some(bracket.to_owned()),
            operator @ ("+" | "-" | "*" | "/") => Some(format!(" {operator} ")),
            operand => number(operand, 10).map(|number| number.to_string()).or_else(|| {
                let called = Some(letters(operand))
                    .filter(|called| !called.is_empty() && !operand.contains(['?', '<', '>', '=']))?;
                self.known
                    .iter()
                    .rfind(|earlier| earlier.called.contains(&called))
                    .map(|earlier| earlier.name.clone())
            }),
        };
        let code: String =
            regex!(r"[-+*/()]|[^-+*/()]+").find_iter(&text).map(token).collect::<Option<_>>()?;
        let is_range = regex!(r"^\d+ - \d+$").is_match(&code);
        (regex!(r"^\(*\w+\)*(?: [-+*/] \(*\w+\)*)*$").is_match(&code) && !is_range).then_some(code)
    }
}

/// A size in bytes as a count of items of `one` bytes.
fn divided(size: &str, one: u64) -> Option<String> {
    if one == 1 {
        return Some(size.to_owned());
    }
    let mut factors: Vec<_> = size.split(" * ").collect();
    let at = factors
        .iter()
        .position(|factor| *factor == one.to_string())
        .filter(|_| !size.contains(['+', '-', '/', '(']))?;
    factors.remove(at);
    Some(factors.join(" * "))
}
