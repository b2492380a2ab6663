//! Cuts C into the preprocessor's tokens, and gives each comment to the token that it is about.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use sniff_spec::source::Span;

/// A word, a literal or an operator.
#[derive(Clone)]
pub struct Token {
    pub text: Rc<str>,
    /// For one that a macro gave, the place where the macro is used.
    pub span: Span,
    /// The macros that gave it, which it cannot call again.
    pub from: Rc<[Rc<str>]>,
}

impl Token {
    pub fn new(text: &str, span: Span) -> Self {
        Self { text: text.into(), span, from: Rc::new([]) }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !self.text.ends_with(['"', '\''])
    }
}

/// The place of some tokens, as far as they are in the file of the first.
pub fn extent(tokens: &[Token]) -> Span {
    let first = tokens.first().map_or(Span::default(), |token| token.span);
    tokens.iter().map(|token| token.span).filter(|span| span.file == first.file).fold(first, Span::to)
}

/// The comments of all files, by the place of their tokens.
#[derive(Default)]
pub struct Comments {
    before: HashMap<Span, String>,
    after: HashMap<Span, String>,
    /// What each file starts with, if that stands apart.
    pub heads: HashMap<u32, String>,
}

impl Comments {
    /// Takes the comments that stand before, among and after these tokens.
    pub fn take(&mut self, tokens: &[Token]) -> String {
        let found =
            tokens.iter().flat_map(|token| [self.before.remove(&token.span), self.after.remove(&token.span)]);
        found.flatten().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n")
    }
}

/// The lines of a part of file number `file`. One that ends in `\` goes on.
pub fn lines(file: u32, text: &str, part: Range<usize>, comments: &mut Comments) -> Vec<Vec<Token>> {
    let (text, mut at) = (&text[..part.end], part.start);
    let mut lines = vec![Vec::<Token>::new()];
    // The comments that wait for a token, and the column and the token of the last one beside code.
    let (mut waiting, mut beside) = (String::new(), None);
    while at < text.len() {
        let rest = &text[at..];
        let (length, line) = (token_length(rest), lines.last_mut().expect("there is a line"));
        if rest.starts_with("//") || rest.starts_with("/*") {
            let column =
                || text[..at].rsplit('\n').next().unwrap_or_default().replace('\t', "        ").len();
            beside = match line.last() {
                Some(token) => Some((column(), token.span)),
                None => beside.filter(|&(above, _)| column() + 8 > above && column() > 16),
            };
            let target = beside.map_or(&mut waiting, |(_, span)| comments.after.entry(span).or_default());
            *target = format!("{target}\n{}", without_markers(&rest[..length])).trim_start().to_owned();
        } else if rest.starts_with('\n') {
            let is_head = line.is_empty() && text[..at].ends_with('\n') && lines.len() == 1;
            if is_head && part.start == 0 && !waiting.is_empty() && !comments.heads.contains_key(&file) {
                comments.heads.insert(file, std::mem::take(&mut waiting));
            }
            lines.extend(lines.last().filter(|line| !line.is_empty()).map(|_| Vec::new()));
        } else if !rest[..length].trim_start_matches('\\').trim().is_empty() {
            let token = Token::new(&rest[..length], Span::new(file, at..at + length));
            let is_directive = line.first().unwrap_or(&token).is("#");
            if !waiting.is_empty() && (!is_directive || token.is("define")) {
                comments.before.insert(token.span, std::mem::take(&mut waiting));
            }
            beside = None;
            line.push(token);
        }
        at += length;
    }
    lines.retain(|line| !line.is_empty());
    lines
}

/// The length of the token, the comment or the white space that `text` starts with.
fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let run = |is_part: fn(char) -> bool| text.find(|c| !is_part(c)).unwrap_or(text.len());
    match bytes {
        [b'/', b'*', ..] => text[2..].find("*/").map_or(text.len(), |length| length + 4),
        [b'/', b'/', ..] => {
            (2..text.len()).find(|&at| bytes[at] == b'\n' && bytes[at - 1] != b'\\').unwrap_or(text.len())
        }
        [b'\\', b'\n', ..] => 2,
        [b' ' | b'\t', ..] => run(|c| c == ' ' || c == '\t'),
        [b'0'..=b'9', ..] => run(|c| c.is_ascii_alphanumeric() || c == '.' || c == '_'),
        [b'L', b'\'' | b'"', ..] => 1 + token_length(&text[1..]),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => run(|c| c.is_ascii_alphanumeric() || c == '_'),
        [b'\n' | b';' | b',' | b'(' | b')' | b'[' | b']' | b'{' | b'}', ..] => 1,
        _ => {
            regex!(r#"^(?s:"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\.\.\.|<<|>>|[<>=!]=|&&|\|\||##|::|->|.)"#)
                .find(text)
                .map_or(text.len(), |found| found.end())
        }
    }
}

fn without_markers(comment: &str) -> String {
    let inner =
        comment[2..].trim_end_matches("*/").trim_start_matches(['*', '/', '!', '<']).trim_end_matches('*');
    let lines = inner.lines().map(|line| line.trim().trim_start_matches('*').trim());
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}
