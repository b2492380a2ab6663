//! The markup inside a line of wiki text.

use crate::syntax::grammar::keyword;
use crate::syntax::scan::first_word;

/// Markup inside markup counts to this depth.
const MAX_DEPTH: usize = 4;
/// The end of a link or a tag is looked for within so many bytes, which keeps time linear.
const REACH: usize = 1000;
/// Tags that only style their text.
const STYLES: &[&str] = &[
    "abbr", "b", "big", "center", "div", "em", "font", "i", "p", "ref", "small", "span", "strong", "sub",
    "u", "var",
];

enum Markup<'a> {
    /// So many stars in Markdown.
    Emphasis(usize),
    /// What it shows, and where in the markup that is.
    Shown(Style<'a>, usize, &'a str),
    Character(char),
    Nothing,
}

#[derive(Clone, Copy, PartialEq)]
enum Style<'a> {
    Words,
    Code,
    Literal,
    Link(&'a str),
}

/// Wiki text as Markdown.
pub fn markdown(text: &str) -> String {
    convert(text, true, 0)
}

/// The words that wiki text shows.
pub fn plain(text: &str) -> String {
    convert(text, false, 0)
}

fn convert(mut text: &str, styled: bool, depth: usize) -> String {
    let mut out = String::new();
    while let Some(next) = text.chars().next() {
        let found = if depth < MAX_DEPTH { markup(text) } else { entity(text) };
        let (length, found) = found.unwrap_or((next.len_utf8(), Markup::Character(next)));
        let inner = |words, styled| convert(words, styled, depth + 1);
        match found {
            Markup::Emphasis(stars) if styled => out += &"*".repeat(stars),
            Markup::Shown(Style::Literal, _, words) => out += &convert(words, false, MAX_DEPTH),
            Markup::Shown(Style::Code, _, words) if styled => out += &format!("`{}`", inner(words, false)),
            Markup::Shown(Style::Link(to), _, words) if styled => {
                out += &format!("[{}]({to})", inner(words, false))
            }
            Markup::Shown(_, _, words) => out += &inner(words, styled),
            Markup::Character(c) => out.push(c),
            Markup::Emphasis(_) | Markup::Nothing => {}
        }
        text = &text[length..];
    }
    out
}

/// A line of a spec as the wiki shows it, in as many bytes. Each word starts where it did.
///
/// Its comment or remark is left as it is. Without `has_markup`, only entities such as `&lt;` count.
pub fn code(line: &str, has_markup: bool) -> String {
    let mut out = String::new();
    let (mut at, mut in_text, mut brackets) = (0, false, 0_usize);
    let mut put = |at: usize, words: &str, in_text: bool| {
        if !in_text && (out.is_empty() || out.ends_with([' ', '\t'])) {
            out += &" ".repeat(at.saturating_sub(out.len()));
        }
        out += words;
    };
    while let Some(next) = line[at..].chars().next() {
        let (before, rest) = line.split_at(at);
        let starts_remark = next == '('
            && brackets == 0
            && before.ends_with([' ', '\t'])
            && !before.trim_end().ends_with(['=', '+', '-', '*', '/', '|', '&'])
            && keyword(line.trim_start_matches('\'')).is_none();
        if !in_text && (starts_remark || rest.starts_with("//") || rest.starts_with("/*")) {
            put(at, rest, false);
            break;
        }
        let found = if has_markup && !in_text { markup(rest) } else { entity(rest) };
        let (length, found) = found.unwrap_or((next.len_utf8(), Markup::Character(next)));
        match found {
            Markup::Shown(style, start, words) => {
                let depth = if style == Style::Literal { MAX_DEPTH } else { 1 };
                put(at + start, &convert(words, false, depth), false);
            }
            Markup::Character('\\') if length == 1 && rest[1..].starts_with(['"', '\'', '\\']) => {
                put(at, &rest[..2], in_text);
                at += 1;
            }
            Markup::Character(c) => {
                put(at, c.encode_utf8(&mut [0; 4]), in_text);
                in_text ^= c == '"' && !before.ends_with('\'');
                brackets = (brackets + usize::from(c == '[')).saturating_sub(usize::from(c == ']'));
            }
            Markup::Emphasis(_) | Markup::Nothing => {}
        }
        at += length;
    }
    format!("{out}{}", " ".repeat(line.len() - out.len()))
}

/// The markup that `text` starts with, and its length. What it shows is never longer.
fn markup(text: &str) -> Option<(usize, Markup<'_>)> {
    let between = |open: &str, close: &str| {
        let inside = text.strip_prefix(open)?;
        let near = &inside.as_bytes()[..inside.len().min(REACH)];
        let length =
            near.windows(close.len()).position(|bytes| bytes.eq_ignore_ascii_case(close.as_bytes()))?;
        Some((open.len() + length + close.len(), &inside[..length]))
    };
    match text.as_bytes() {
        [b'\'', b'\'', ..] => {
            let quotes = text.bytes().take(5).take_while(|&byte| byte == b'\'').count();
            let (length, stars) = [(2, 1), (3, 2), (3, 2), (5, 3)][quotes - 2];
            Some((length, Markup::Emphasis(stars)))
        }
        [b'[', b'[', ..] => {
            let (length, inside) = between("[[", "]]")?;
            let label = inside.rsplit('|').next()?.trim_start_matches('#');
            let is_hidden = ["Category:", "File:", "Image:"].iter().any(|space| inside.starts_with(space));
            Some((
                length,
                if is_hidden {
                    Markup::Nothing
                } else {
                    Markup::Shown(Style::Words, length - 2 - label.len(), label)
                },
            ))
        }
        [b'[', rest @ ..] if rest.starts_with(b"http://") || rest.starts_with(b"https://") => {
            let (length, inside) = between("[", "]")?;
            let (address, label) = inside.split_once(' ').unwrap_or((inside, inside));
            Some((length, Markup::Shown(Style::Link(address), length - 1 - label.len(), label)))
        }
        [b'{', b'{', ..] => {
            let (length, inside) = between("{{", "}}")?;
            let (name, words) = inside.split_once('|')?;
            let is_code = ["c", "code", "mono", "tt", "hex"].contains(&&*name.trim().to_lowercase());
            is_code.then(|| (length, Markup::Shown(Style::Code, length - 2 - words.len(), words)))
        }
        [b'<', b'!', ..] => Some((between("<!--", "-->")?.0, Markup::Nothing)),
        [b'<', ..] => {
            let (length, inside) = between("<", ">")?;
            let name = first_word(inside.trim_start_matches('/')).to_ascii_lowercase();
            let element = |style| {
                let (end, words) = between(&text[..length], &format!("</{name}>"))?;
                Some((end, Markup::Shown(style, length, words)))
            };
            match &*name {
                "code" | "tt" | "kbd" | "samp" => element(Style::Code),
                "nowiki" => element(Style::Literal),
                "br" => Some((length, Markup::Character(' '))),
                "sup" => Some((
                    length,
                    if inside.starts_with('/') { Markup::Nothing } else { Markup::Character('^') },
                )),
                // Without its end, `<i>` is more likely a comparison.
                _ if STYLES.contains(&&*name) => element(Style::Words),
                _ => None,
            }
        }
        _ => entity(text),
    }
}

fn entity(text: &str) -> Option<(usize, Markup<'_>)> {
    let rest = text.strip_prefix('&')?;
    let name = &rest[..rest.bytes().take(9).position(|byte| byte == b';')?];
    let character = match name {
        "lt" => '<',
        "gt" => '>',
        "amp" => '&',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => ' ',
        "ndash" => '–',
        "mdash" => '—',
        "times" => '×',
        _ => {
            let digits = name.strip_prefix('#')?;
            let number =
                digits.strip_prefix(['x', 'X']).map_or(digits.parse(), |hex| u32::from_str_radix(hex, 16));
            char::from_u32(number.ok()?).filter(|c| !c.is_control())?
        }
    };
    Some((name.len() + 2, Markup::Character(character)))
}
