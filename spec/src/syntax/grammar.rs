//! Runs the pest grammar on one piece, and walks what it matched.

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};

use generated::Grammar;
pub(super) use generated::Rule;

use super::scan::first_word;
use super::{Result, mistake};
use crate::ast::Name;
use crate::source::Span;

#[allow(dead_code, reason = "it is generated")]
mod generated {
    pub struct Grammar;

    include!("sniff.pest.rs");
}

/// A word that is reserved at the start of a statement.
pub(super) struct Keyword {
    pub word: &'static str,
    pub rule: Rule,
    pub role: Role,
    /// A correct use, for hints.
    pub example: &'static str,
    /// Whether the word is a keyword before this text.
    precedes: fn(&str) -> bool,
}

/// What a line that starts with a keyword is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Declaration,
    /// A statement that needs a block.
    Header,
    /// A statement that takes no block.
    Simple,
}

const fn entry(word: &'static str, rule: Rule, role: Role, example: &'static str) -> Keyword {
    Keyword { word, rule, role, example, precedes: |_| true }
}

impl Keyword {
    const fn before(self, precedes: fn(&str) -> bool) -> Self {
        Self { precedes, ..self }
    }
}

pub(super) const KEYWORDS: &[Keyword] = &[
    entry("format", Rule::format_line, Role::Declaration, "`format png`"),
    entry("endian", Rule::order_line, Role::Simple, "`endian if order == \"MM\" { big } else { little }`")
        .before(|rest| first_word(rest) == "if"),
    entry("endian", Rule::endian_line, Role::Declaration, "`endian little` or `endian big`"),
    entry("import", Rule::import_line, Role::Declaration, "`import \"common.sniff\"`"),
    entry("type", Rule::alias_line, Role::Declaration, "`type string = utf8[u32]`"),
    entry("enum", Rule::enum_line, Role::Declaration, "`enum Mode: u32 { Race = 0, Platform }`"),
    entry("const", Rule::const_line, Role::Declaration, "`const HEADER = 64`")
        .before(|rest| name_and(rest, '=')),
    entry("flags", Rule::enum_line, Role::Declaration, "`flags Mode: u8 { Read = 4, Write = 2 }`")
        .before(|rest| name_and(rest, ':')),
    entry("extern", Rule::extern_line, Role::Declaration, "`extern Name` or `extern fn name`"),
    entry("table", Rule::table_line, Role::Declaration, "`table nodes` or `table names from 1 new 0`"),
    entry("if", Rule::if_line, Role::Header, "`if version >= 5:`"),
    entry("else", Rule::else_line, Role::Header, "`else:` or `else if version >= 5:`"),
    entry("for", Rule::for_line, Role::Header, "`for i in 0..count:` or `for each frame:`"),
    entry("loop", Rule::loop_line, Role::Header, "`loop:` or `loop until last as parts:`"),
    entry("while", Rule::while_line, Role::Header, "`while peek(u8) != 0 as items:`"),
    entry("match", Rule::match_line, Role::Header, "`match tag as body:`"),
    entry("try", Rule::try_line, Role::Header, "`try as body:` or `try match tag as body:`"),
    entry("within", Rule::within_line, Role::Header, "`within size:` or `within size through zlib:`"),
    entry("through", Rule::codec_line, Role::Header, "`through zlib:`"),
    entry("at", Rule::at_line, Role::Header, "`at offset:` or `at offsets[i] until next:`"),
    entry("bits", Rule::bits_line, Role::Header, "`bits u16:` or `bits lsb u32:`"),
    entry("once", Rule::once_line, Role::Header, "`once names:`"),
    entry("scope", Rule::scope_line, Role::Header, "`scope names:`"),
    entry("ref", Rule::ref_line, Role::Header, "`ref names[index]:`"),
    entry("align", Rule::align_line, Role::Simple, "`align 4` or `align 4 fill 0x20`"),
    entry("let", Rule::let_line, Role::Simple, "`let wide = flags & 1`"),
    entry("assert", Rule::assert_line, Role::Simple, "`assert version <= 6`"),
];

/// Whether `text` starts with a name and then this sign.
fn name_and(text: &str, sign: char) -> bool {
    let name = first_word(text);
    !name.is_empty() && text[name.len()..].trim_start_matches([' ', '\t']).starts_with(sign)
}

/// The keyword that `text` starts with.
pub(super) fn keyword(text: &str) -> Option<&'static Keyword> {
    let word = first_word(text);
    // A type may be called `try`, and its field `as`.
    let mut after = text[word.len()..].split_whitespace();
    let is_name = word == "try" && !(matches!(after.next(), Some("as" | "match")) && after.next().is_some());
    KEYWORDS.iter().find(|keyword| {
        keyword.word == word
            && (keyword.precedes)(text[word.len()..].trim_start_matches([' ', '\t']))
            && !is_name
    })
}

/// Matches the piece at `span` against an entry rule.
pub(super) fn parse(rule: Rule, code: &str, span: Span) -> Result<Parts<'_>> {
    let text = &code[span.range()];
    match Grammar::parse(rule, text) {
        Ok(pairs) => Ok(Parts { pairs, origin: span }.part().parts()),
        Err(error) => {
            let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
            let expected = match error.variant {
                ErrorVariant::ParsingError { positives, .. } => positives,
                ErrorVariant::CustomError { .. } => Vec::new(),
            };
            Err(mistake::explain(&mistake::Failure { rule, text, span, at, expected }))
        }
    }
}

/// What one rule matched.
pub(super) struct Part<'a> {
    pair: Pair<'a, Rule>,
    /// The piece, from whose start pest counts.
    origin: Span,
}

impl<'a> Part<'a> {
    pub fn rule(&self) -> Rule {
        self.pair.as_rule()
    }

    /// The match, less the space that pest skipped in search of an optional part.
    pub fn text(&self) -> &'a str {
        self.pair.as_str().trim_end()
    }

    pub fn span(&self) -> Span {
        let start = self.origin.start as usize + self.pair.as_span().start();
        Span::new(self.origin.file, start..start + self.text().len())
    }

    pub fn name(&self) -> Name {
        Name { text: self.text().to_owned(), span: self.span() }
    }

    pub fn parts(self) -> Parts<'a> {
        Parts { pairs: self.pair.into_inner(), origin: self.origin }
    }
}

/// The parts of a match that have not been taken yet.
pub(super) struct Parts<'a> {
    pairs: Pairs<'a, Rule>,
    origin: Span,
}

impl<'a> Parts<'a> {
    /// The next part, where the grammar has no match without one.
    pub fn part(&mut self) -> Part<'a> {
        self.next().expect("the grammar requires this part")
    }

    /// The parts, at any depth, that have none of their own.
    pub fn leaves(&self) -> Vec<(Rule, std::ops::Range<usize>)> {
        let leaves = self.pairs.clone().flatten().filter(|pair| pair.clone().into_inner().next().is_none());
        let parts =
            leaves.map(|pair| Part { pair, origin: self.origin }).filter(|part| !part.text().is_empty());
        parts.map(|part| (part.rule(), part.span().range())).collect()
    }

    pub fn peek(&self) -> Option<Part<'a>> {
        self.pairs.peek().map(|pair| Part { pair, origin: self.origin })
    }

    /// The next part, if it is a match of `rule`.
    pub fn optional(&mut self, rule: Rule) -> Option<Part<'a>> {
        self.peek().filter(|part| part.rule() == rule).and_then(|_| self.next())
    }

    /// Skips the next part if it is a match of `rule`.
    pub fn skip_if(&mut self, rule: Rule) -> bool {
        self.optional(rule).is_some()
    }

    /// The part that follows the optional word `rule`.
    pub fn after(&mut self, rule: Rule) -> Option<Part<'a>> {
        self.optional(rule).map(|_| self.part())
    }

    /// The next parts, while they are matches of `rule`.
    pub fn repeated(&mut self, rule: Rule) -> impl Iterator<Item = Part<'a>> {
        std::iter::from_fn(move || self.optional(rule))
    }

    pub fn names(&mut self) -> Vec<Name> {
        self.repeated(Rule::name).map(|part| part.name()).collect()
    }

    /// The name after an optional `as`.
    pub fn label(&mut self) -> Option<Name> {
        self.after(Rule::as_word).map(|part| part.name())
    }
}

impl<'a> Iterator for Parts<'a> {
    type Item = Part<'a>;

    fn next(&mut self) -> Option<Part<'a>> {
        self.pairs.next().map(|pair| Part { pair, origin: self.origin })
    }
}
