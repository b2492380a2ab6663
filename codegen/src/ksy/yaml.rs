//! Writes YAML that versions 1.1 and 1.2 read alike, since Kaitai's compilers use either.

pub enum Yaml {
    /// A string, or a number or a `bool` that is spelled as one.
    Scalar(String),
    /// A string, whatever it looks like.
    Text(String),
    /// Lines of YAML.
    Raw(String),
    List(Vec<Yaml>),
    Map(Vec<(String, Yaml)>),
}

impl Yaml {
    pub fn write(&self) -> String {
        match self {
            Self::Scalar(text) => scalar(text),
            Self::Text(text) => string(text),
            Self::Raw(text) => text.trim_end().into(),
            Self::List(items) => {
                lines(items.iter().map(|item| format!("- {}", indent(&item.write()).trim_start())))
            }
            Self::Map(entries) if entries.is_empty() => "{}".into(),
            Self::Map(entries) => lines(entries.iter().map(|(key, value)| value.under(&scalar(key)))),
        }
    }

    fn under(&self, key: &str) -> String {
        match self {
            Self::Text(text) if text.contains('\n') && fits_a_block(text) => {
                format!("{key}: |-\n{}", indent(text))
            }
            Self::Map(entries) if entries.is_empty() => format!("{key}: {{}}"),
            Self::Raw(text) if !text.contains('\n') => format!("{key}: {text}"),
            Self::Scalar(_) | Self::Text(_) => format!("{key}: {}", self.write()),
            _ => format!("{key}:\n{}", indent(&self.write())),
        }
    }
}

fn lines(lines: impl Iterator<Item = String>) -> String {
    lines.collect::<Vec<_>>().join("\n")
}

pub fn indent(text: &str) -> String {
    lines(text.lines().map(|line| if line.is_empty() { String::new() } else { format!("  {line}") }))
}

/// YAML takes some characters for line breaks, and forbids others.
fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

fn fits_a_block(text: &str) -> bool {
    text.trim() == text && text.chars().all(|c| c == '\n' || is_printable(c))
}

/// A larger number stays a string, since the compiler's JavaScript build would take it for a float.
fn scalar(text: &str) -> String {
    let hex = text.strip_prefix("0x").is_some_and(|digits| i32::from_str_radix(digits, 16).is_ok());
    let decimal = text.parse::<i32>().is_ok_and(|number| number.to_string() == text);
    if hex || decimal || text == "true" { text.into() } else { string(text) }
}

fn string(text: &str) -> String {
    const WORDS: [&str; 9] = ["true", "false", "yes", "no", "y", "n", "on", "off", "null"];
    let is_plain = text.trim_start_matches('-').starts_with(|c: char| c.is_alphabetic() || c == '_')
        && !text.ends_with([' ', ':'])
        && ![": ", " #", "--"].iter().any(|marker| text.contains(marker))
        && !WORDS.contains(&&*text.to_lowercase());
    if !text.chars().all(is_printable) {
        let escaped = text.chars().map(|c| match c {
            '"' | '\\' => format!("\\{c}"),
            _ if is_printable(c) => c.to_string(),
            _ => format!("\\u{:04x}", u32::from(c)),
        });
        format!("\"{}\"", escaped.collect::<String>())
    } else if is_plain {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}
