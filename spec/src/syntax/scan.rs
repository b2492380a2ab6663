//! Finds where one statement ends, and the comments and remarks inside it.

use std::collections::HashMap;
use std::ops::Range;

use super::grammar::{self, Rule};
use super::page::BLANK;
use super::{MAX_BRACKET_DEPTH, MAX_TREE_DEPTH, Result, too_deep};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// The words inside a field that an expression follows, so that a `(` after them is no remark.
pub(super) const OPERATOR_WORDS: &[&str] = &["and", "or", "not", "if", "default", "pad", "until"];

pub(super) fn line_end(text: &str, from: usize) -> usize {
    text[from..].find('\n').map_or(text.len(), |length| from + length)
}

pub(super) fn first_word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// Where the comment at `start` ends, if one starts there. A `/*` that is never closed gives none.
pub(super) fn comment_end(text: &str, start: usize) -> Option<usize> {
    match text.as_bytes().get(start..start + 2)? {
        b"//" => Some(line_end(text, start)),
        b"/*" => text[start + 2..].find("*/").map(|length| start + length + 4),
        _ => None,
    }
}

/// Each `(` that is closed, with its `)`. Quotes and comments do not count, as in a remark.
pub(super) fn match_parentheses(text: &str) -> HashMap<usize, usize> {
    let mut open = Vec::new();
    let mut pairs = HashMap::new();
    for (at, byte) in text.bytes().enumerate() {
        match byte {
            b'(' => open.push(at),
            b')' => pairs.extend(open.pop().map(|start| (start, at))),
            _ => {}
        }
    }
    pairs
}

/// What the last token outside brackets was, which tells a remark from a group or arguments.
#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    /// Part of a field's type, inside this many `<`.
    Type(usize),
    Operand,
    Operator,
}

/// The scan of one statement.
pub(super) struct Scan<'a> {
    file: u32,
    text: &'a str,
    parentheses: &'a HashMap<usize, usize>,
    start: usize,
    /// The next byte to look at.
    pub at: usize,
    /// The end of the last token.
    pub end: usize,
    /// The comments and remarks met.
    pub notes: Vec<Range<usize>>,
    rule: Option<Rule>,
    last: Last,
    /// Where the open brackets are.
    brackets: Vec<usize>,
    /// How many `if` and `else` of an expression still wait for their `{`.
    branches: usize,
    angles: usize,
    seen_colon: bool,
}

impl<'a> Scan<'a> {
    pub fn new(file: u32, text: &'a str, parentheses: &'a HashMap<usize, usize>, start: usize) -> Self {
        Self {
            file,
            text,
            parentheses,
            start,
            at: start,
            end: start,
            notes: Vec::new(),
            rule: grammar::keyword(&text[start..]).map(|keyword| keyword.rule),
            last: Last::Nothing,
            brackets: Vec::new(),
            branches: 0,
            angles: 0,
            seen_colon: false,
        }
    }

    /// Moves to the end of the statement.
    pub fn run(&mut self) -> Result<()> {
        while let Some(next) = self.text[self.at..].chars().next() {
            if self.brackets.is_empty() && self.ends_here(next) {
                return Ok(());
            }
            if matches!(next, ' ' | '\t' | '\n' | BLANK) {
                self.at += 1;
            } else if let Some(end) = self.note_end(next)? {
                self.notes.push(self.at..end);
                self.at = end;
            } else {
                self.token(next)?;
                self.end = self.at;
            }
        }
        self.brackets.first().map_or(Ok(()), |&open| Err(self.unclosed(open)))
    }

    fn ends_here(&self, next: char) -> bool {
        let rest = &self.text[self.at..];
        match next {
            '\n' | ';' | '}' => true,
            '{' => self.branches == 0,
            ':' => !rest.starts_with("::") && (self.seen_colon || self.rule != Some(Rule::enum_line)),
            '/' if rest.starts_with("/*") => {
                comment_end(self.text, self.at).is_none_or(|end| self.text[self.at..end].contains('\n'))
            }
            '/' => rest.starts_with("//"),
            // The `else` of `if wide: u32 size else: u16 size`.
            'e' if self.at > self.start && first_word(rest) == "else" && !self.follows_brace() => {
                let after = rest["else".len()..].trim_start_matches([' ', '\t']);
                let is_label = self.text[self.start..self.end].ends_with(" as");
                self.rule.is_none()
                    && !is_label
                    && (after.starts_with([':', '{']) || first_word(after) == "if")
            }
            _ => false,
        }
    }

    fn follows_brace(&self) -> bool {
        self.text[self.start..self.end].ends_with('}')
    }

    /// Where the comment or the remark that starts here ends.
    fn note_end(&self, next: char) -> Result<Option<usize>> {
        let starts_remark = next == '('
            && self.at > self.end
            && self.brackets.is_empty()
            && matches!(self.last, Last::Type(0) | Last::Operand)
            && matches!(self.rule, None | Some(Rule::alias_line | Rule::const_line));
        if starts_remark {
            let close = self.parentheses.get(&self.at).ok_or_else(|| self.unclosed(self.at))?;
            return Ok(Some(close + 1));
        }
        match comment_end(self.text, self.at) {
            None if self.text[self.at..].starts_with("/*") => Err(self.unclosed(self.brackets[0])),
            end => Ok(end),
        }
    }

    fn token(&mut self, next: char) -> Result<()> {
        let start = self.at;
        let rest = &self.text[start..];
        let outside = self.brackets.is_empty();
        self.check_nothing_follows_remark(next)?;
        let word = first_word(rest);
        self.at += word.len().max(next.len_utf8());
        let last = match (next, self.last) {
            _ if !word.is_empty() => self.word(word),
            ('\'', _) if self.rule == Some(Rule::extern_line) => Last::Operator,
            ('"' | '\'', _) => self.quoted(start, next)?,
            ('(' | '[' | '{', last) => {
                self.branches = self.branches.saturating_sub(usize::from(next == '{'));
                self.brackets.push(start);
                if matches!(last, Last::Type(_)) { last } else { Last::Operand }
            }
            (')' | ']' | '}', last) => self.close(start, next).map(|()| last)?,
            (':', _) => {
                self.seen_colon = true;
                self.at += usize::from(rest.starts_with("::"));
                Last::Operator
            }
            ('<', Last::Type(depth)) => Last::Type(depth + 1),
            ('>', Last::Type(depth @ 1..)) => Last::Type(depth - 1),
            (',', Last::Type(1..)) => self.last,
            _ => Last::Operator,
        };
        if outside {
            self.last = last;
        }
        self.angles += usize::from(next == '<' && !rest[1..].starts_with(['<', '=']));
        self.check_depth(start)
    }

    fn word(&mut self, word: &str) -> Last {
        if matches!(word, "if" | "else") {
            let after = self.text[self.at..].trim_start_matches([' ', '\t']);
            let before = self.text[self.start..self.end].trim_end();
            let opens_branch = match word {
                "if" => !matches!(before, "" | "else") && !after.starts_with(['{', ':']),
                _ => self.follows_brace() && after.starts_with('{'),
            };
            self.branches += usize::from(opens_branch);
        }
        match self.last {
            Last::Nothing => Last::Type(0),
            Last::Type(1..) => self.last,
            Last::Operand if OPERATOR_WORDS.contains(&word) => Last::Operator,
            Last::Operator if matches!(word, "not" | "if") => Last::Operator,
            _ => Last::Operand,
        }
    }

    fn quoted(&mut self, start: usize, quote: char) -> Result<Last> {
        let mut escaped = false;
        for (offset, c) in self.text[self.at..].char_indices().take_while(|&(_, c)| c != '\n') {
            if c == quote && !escaped {
                self.at += offset + 1;
                return Ok(Last::Operand);
            }
            escaped = c == '\\' && !escaped;
        }
        Err(self.unclosed(self.runaway_bracket().unwrap_or(start)))
    }

    fn close(&mut self, at: usize, closer: char) -> Result<()> {
        match self.brackets.pop() {
            Some(open) if closer_of(self.text.as_bytes()[open]) == closer => Ok(()),
            Some(open) => Err(self.unclosed(self.runaway_bracket().unwrap_or(open))),
            None => Err(closes_nothing(Span::new(self.file, at..at + 1), closer)),
        }
    }

    /// The bracket that let the statement run on past its line: the likely cause of trouble there.
    fn runaway_bracket(&self) -> Option<usize> {
        self.brackets.first().copied().filter(|&open| line_end(self.text, open) < self.at)
    }

    fn check_depth(&self, at: usize) -> Result<()> {
        let span = Span::new(self.file, at..self.at);
        if self.brackets.len() + self.branches > MAX_BRACKET_DEPTH {
            let runaway = self.runaway_bracket().map(|open| self.unclosed(open));
            return Err(runaway.unwrap_or_else(|| too_deep(span, "brackets nest", MAX_BRACKET_DEPTH)));
        }
        if self.angles > MAX_TREE_DEPTH {
            return Err(too_deep(span, "this statement nests", MAX_TREE_DEPTH));
        }
        Ok(())
    }

    /// Only the `,` after an enum's member follows a remark.
    fn check_nothing_follows_remark(&self, next: char) -> Result<()> {
        let mut recent = self.notes.iter().rev().take_while(|note| note.start >= self.end);
        match recent.find(|note| self.text[note.start..].starts_with('(')) {
            Some(remark) if next != ',' => Err(remark_too_early(Span::new(self.file, remark.clone()))),
            _ => Ok(()),
        }
    }

    fn unclosed(&self, open: usize) -> Diagnostic {
        unclosed(Span::new(self.file, open..open + 1), self.text.as_bytes()[open])
    }
}

fn closer_of(opener: u8) -> char {
    match opener {
        b'(' => ')',
        b'[' => ']',
        b'{' => '}',
        quote => char::from(quote),
    }
}

pub(super) fn unclosed(span: Span, opener: u8) -> Diagnostic {
    Diagnostic::new(Code::Unclosed, span, format!("this `{}` is never closed", char::from(opener)))
        .hint(format!("add the closing `{}`", closer_of(opener)))
}

pub(super) fn closes_nothing(span: Span, closer: char) -> Diagnostic {
    Diagnostic::new(Code::Unclosed, span, format!("this `{closer}` closes nothing"))
        .hint("remove it, or add the bracket that it should close")
}

pub(super) fn remark_too_early(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Syntax, span, "a `(` after a space starts a remark, which only ends a field")
        .hint("for arguments or parameters, remove the space; for a note, use a `//` comment")
}
