//! Types as pages spell them: `UINT32LE`, `[u8; 4]`, `3 x float`, `unsigned 16-bit integer`.

use std::collections::HashMap;

use sniff_spec::ast::Endian;

use super::order;
use crate::names::letters;
use crate::scalar::Scalar;

/// The types that a page declares, by the letters of their names: the name in the spec, and the size if it is fixed.
pub type Declared = HashMap<String, (String, Option<u64>)>;

pub struct Phrase {
    pub element: Element,
    /// What is in each pair of brackets, the outermost first. It may be empty.
    pub lengths: Vec<String>,
    pub order: Option<Endian>,
}

#[derive(Clone, PartialEq)]
pub enum Element {
    Number(Scalar),
    /// A number such as `int`, with its letter and the size that it most often has.
    Vague(char, Option<u64>),
    Bool,
    /// The code unit, and whether a zero ends the text.
    Text(&'static str, bool),
    /// A built-in type or one of the page, and its size if that is fixed.
    Named(String, Option<u64>),
}

impl Element {
    pub const BYTE: Self = Self::Number(Scalar { letter: 'u', bytes: 1, order: None });

    pub fn size(&self) -> Option<u64> {
        match self {
            Self::Number(scalar) => Some(scalar.bytes),
            Self::Text(unit, _) => Some(if *unit == "utf16" { 2 } else { 1 }),
            Self::Named(_, size) => *size,
            Self::Vague(..) | Self::Bool => None,
        }
    }
}

pub fn parse(text: &str, declared: &Declared) -> Option<Phrase> {
    let order = order::of_field(text)
        .or_else(|| order::of_field(&regex!(r"\b[lb]e\b").find(text)?.as_str().to_uppercase()));
    let text = regex!(r"(?i)[(,]?\s*\b(?:(?:little|big)[\s_-]*endian|le|be)\b\s*\)?").replace_all(text, " ");
    // A letter in parentheses is the type again, as Python's `struct` spells it.
    let text = regex!(r" \([bBhHiIlLqQfd]\)$").replace(text.trim(), "");
    let (mut rest, mut lengths) = (text.into_owned(), Vec::new());
    let forms = [
        regex!(r"^(?P<type>[^\[\]]+?)\s*\[(?P<length>[^\[\]]*)\](?P<more>(?:\[[^\[\]]*\])*)$"),
        regex!(r"^\[(?P<type>.+?)\s*(?:;\s*(?P<length>[^;\]]+))?\]$"),
        regex!(r"^(?P<type>[A-Za-z]\w*)(?:\s*[×*]\s*|\s+x\s*)(?P<length>\w+)$"),
        regex!(r"^(?P<length>\w+)\s*(?:[×*]|x\s)\s*(?P<type>[A-Za-z][\w ]*)$"),
        regex!(r"^(?P<length>\d+)\s+(?P<type>\w+?)s?$"),
        regex!(r"(?i)^(?:array|list) of (?:(?P<length>\d+) )?(?P<type>.+?)s?$"),
        regex!(r"^\[(?P<length>\w*)\](?P<type>\w+)$"),
        regex!(r"(?i)^(?P<type>.+?)s? array$"),
        regex!(r"(?i)^(?:vec|array|list)<(?P<type>.+)>$"),
        regex!(r"(?i)^(?P<type>char|string|str|bytes|ascii)\s*\((?P<length>\d+)\)$"),
    ];
    for _ in 0..4 {
        if let Some((element, is_run)) = element(&rest, declared) {
            lengths.extend((is_run && lengths.is_empty()).then(String::new));
            let order = if let Element::Number(scalar) = element { scalar.order.or(order) } else { order };
            return Some(Phrase { element, lengths, order });
        }
        let is_type = |found: &regex::Captures| {
            found["type"].contains('[') || element(&found["type"], declared).is_some()
        };
        let found = forms.iter().filter_map(|form| form.captures(&rest)).find(is_type)?;
        let part = |name| found.name(name).map_or("", |part| part.as_str().trim());
        lengths.push(part("length").to_owned());
        rest = format!("{}{}", part("type"), part("more"));
    }
    None
}

/// Also says whether the word alone means a run of such elements, as `bytes` does.
fn element(text: &str, declared: &Declared) -> Option<(Element, bool)> {
    if !regex!(r"^[A-Za-z0-9_][\w ()-]*$").is_match(text) {
        return None;
    }
    let own = ["", "record", "struct", "structure"]
        .iter()
        .find_map(|suffix| declared.get(&(letters(text) + suffix)));
    let lower = text.to_lowercase();
    if let Some(scalar) = Scalar::named(&regex!("(?i)^(?:offset|pointer|ptr)").replace(text, "u")) {
        return Some((Element::Number(scalar), false));
    }
    let word = |element| Some((element, false));
    let run = |element| Some((element, true));
    let ends = regex!(r"\b(?:null?|zero)[ -]?term").is_match(&lower);
    let words = regex!(r"\b(?:null?|zero)[ -]?term\w*|\b(?:fixed|raw)\b|[()]").replace_all(&lower, "");
    match (words.split_whitespace().collect::<Vec<_>>().join(" ").as_str(), own) {
        ("char", _) => word(Element::Text("char", ends)),
        (_, Some((name, size))) => word(Element::Named(name.clone(), *size)),
        ("wchar" | "wchar_t" | "char16" | "char16_t", _) => word(Element::Text("utf16", ends)),
        ("string" | "str" | "text" | "chars" | "ascii" | "ascii string" | "ascii text", _) => {
            run(Element::Text("char", ends))
        }
        ("utf8" | "utf-8" | "utf8 string" | "utf-8 string" | "string utf-8", _) => {
            run(Element::Text("utf8", ends))
        }
        ("utf16" | "utf-16" | "utf16 string" | "utf-16 string", _) => run(Element::Text("utf16", ends)),
        ("cstring" | "c string" | "c-string" | "cstr" | "asciiz" | "strz" | "zstring", _) => {
            run(Element::Text("char", true))
        }
        ("bytes" | "" | "blob" | "binary" | "data" | "pad" | "padding" | "reserved", _) => run(Element::BYTE),
        ("fourcc", _) => word(Element::Named("char[4]".to_owned(), Some(4))),
        ("guid" | "uuid", _) => word(Element::Named("byte[16]".to_owned(), Some(16))),
        (name @ ("uleb128" | "sleb128"), _) => word(Element::Named(name.to_owned(), None)),
        ("bool32", _) => word(Element::Named("bool32".to_owned(), Some(4))),
        ("bool" | "boolean", _) => word(Element::Bool),
        ("word", _) => word(Element::Vague('u', Some(2))),
        ("uint", _) => word(Element::Vague('u', Some(4))),
        ("ulong" | "u1" | "u2" | "u4" | "enum" | "flags" | "bitfield" | "bitmask", _) => {
            word(Element::Vague('u', None))
        }
        (words, _) => word(described(words)?),
    }
}

/// A number in words: those of C, or such as `signed 16-bit integer`.
fn described(text: &str) -> Option<Element> {
    let width = regex!(r"\b(\d+)[ -]?(bit|byte)s?\b");
    let bytes = width.captures(text).map(|found| {
        let count: u64 = found[1].parse().ok()?;
        if &found[2] == "byte" { Some(count) } else { count.is_multiple_of(8).then_some(count / 8) }
    });
    let text = width.replace(text, "").replace("floating point", "float").replace("floating-point", "float");
    let words: Vec<_> = text.split_whitespace().collect();
    let has = |word| words.contains(&word);
    let letter = if has("float") {
        'f'
    } else if has("unsigned") || has("uint") {
        'u'
    } else {
        'i'
    };
    let size_words: Vec<_> = words
        .iter()
        .copied()
        .filter(|word| !matches!(*word, "unsigned" | "signed" | "int" | "uint" | "integer" | "float"))
        .collect();
    let bytes = match (&size_words[..], bytes) {
        _ if words.is_empty() => return None,
        ([], Some(bytes)) => bytes?,
        ([], None) => {
            return Some(Element::Vague(
                letter,
                (has("int") || has("unsigned") && !has("integer")).then_some(4),
            ));
        }
        (["long"], None) => return Some(Element::Vague(letter, None)),
        (["char" | "byte"], None) => 1,
        (["short"], None) => 2,
        (["long", "long"], None) => 8,
        _ => return None,
    };
    Scalar::new(letter, bytes).map(Element::Number)
}
