//! A file as tokens and blocks, for the formatter and for editors.
//!
//! The grammar says what each token is, so a new construct needs nothing here.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::grammar::Rule;
use super::nest::Node;
use super::page::BLANK;
use super::scan::first_word;
use super::split::{Comment, Opener, Piece, PieceKind, Split, width};
use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// The tokens and the blocks of one file.
#[derive(Clone, Debug, Default)]
pub struct Tokens {
    /// In the order of the text. Of a statement that does not parse there is only its keyword.
    pub tokens: Vec<Token>,
    /// Each header that has statements under it, in the order of the text.
    pub blocks: Vec<Block>,
    /// The syntax errors.
    pub diagnostics: Vec<Diagnostic>,
}

/// A word, a literal, a mark or a comment.
#[derive(Clone, Debug)]
pub struct Token {
    /// Its bytes.
    pub range: Range<usize>,
    /// What it is.
    pub kind: TokenKind,
    /// How many levels a line that starts with it is indented.
    pub depth: usize,
}

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A word of the language.
    Keyword,
    /// Any other word.
    Name,
    /// A number.
    Number,
    /// A literal in quotes.
    Text,
    /// An operator with two operands, or `=`.
    Binary,
    /// An operator with one.
    Unary,
    /// A bracket or a separator.
    Mark,
    /// A comment.
    Comment,
    /// A comment on a line of its own that goes on about the statement above it.
    HangingComment,
    /// A remark in parentheses.
    Remark,
}

/// A header, with all that stands in it.
#[derive(Clone, Debug)]
pub struct Block {
    /// The header.
    pub header: Range<usize>,
    /// The end of the last statement in it.
    pub end: usize,
}

/// What the grammar has matched in each piece, by the piece's start.
pub(super) type Leaves = HashMap<usize, Vec<(Rule, Range<usize>)>>;

impl Tokens {
    /// Those of a spec, or of the spec in a page.
    pub fn of(source: &Source) -> Self {
        let mut tokens = Self::default();
        tokens.diagnostics = super::parse(0, source, Some(&mut tokens)).diagnostics;
        tokens
    }

    pub(super) fn fill(&mut self, split: &Split, nodes: &[Node], leaves: &Leaves) {
        let mut levels = Levels { pieces: &split.pieces, of: vec![Level::default(); split.pieces.len()] };
        levels.link(nodes, None, &mut self.blocks);
        levels.measure();
        self.blocks.sort_by_key(|block| block.header.start);
        let mut end = 0;
        for (place, piece) in split.pieces.iter().enumerate() {
            let Range { start, end: own_end } = piece.span.range();
            self.marks(&split.code, end..start, place.checked_sub(1).map_or(0, |last| levels.of[last].line));
            self.piece(&split.code, piece, leaves.get(&start), levels.of[place].line);
            end = own_end;
        }
        self.marks(&split.code, end..split.code.len(), levels.of.last().map_or(0, |last| last.line));
        self.tokens.extend(split.comments.iter().map(|comment| levels.comment(split.text, comment)));
        self.tokens.sort_by_key(|token| token.range.start);
    }

    /// The `:`, `{` and `;` between pieces.
    fn marks(&mut self, code: &str, gap: Range<usize>, depth: usize) {
        let marks = gap.filter(|&at| matches!(code.as_bytes()[at], b':' | b'{' | b';'));
        self.tokens.extend(marks.map(|at| Token { range: at..at + 1, kind: TokenKind::Mark, depth }));
    }

    fn piece(&mut self, code: &str, piece: &Piece, leaves: Option<&Vec<(Rule, Range<usize>)>>, depth: usize) {
        let Range { start: mut at, end } = piece.span.range();
        let (mut leaves, mut brackets) = match (leaves, piece.keyword) {
            (Some(leaves), _) => (leaves.iter().peekable(), 0_usize),
            (None, Some(keyword)) => {
                return self.tokens.push(Token {
                    range: at..at + keyword.word.len(),
                    kind: TokenKind::Keyword,
                    depth,
                });
            }
            (None, None) if piece.kind == PieceKind::Close => {
                return self.tokens.push(Token { range: at..end, kind: TokenKind::Mark, depth });
            }
            // The header of a `number`'s form is one word, which no rule parses.
            (None, None) if code[at..end].trim_end() == "form" => {
                return self.tokens.push(Token { range: at..end, kind: TokenKind::Keyword, depth });
            }
            (None, None) => return,
        };
        while let Some(rest) = Some(code[at..end].trim_start()).filter(|rest| !rest.is_empty()) {
            at = end - rest.len();
            let leaf = leaves.next_if(|(_, range)| range.start <= at);
            let mark =
                ["..=", "..", "::"].into_iter().find(|mark| rest.starts_with(mark)).map_or(1, str::len);
            let length = leaf.map_or(first_word(rest).len().max(mark), |(_, range)| range.len());
            let kind = match leaf.map(|(rule, _)| rule) {
                Some(Rule::name | Rule::callee) => TokenKind::Name,
                Some(Rule::number) => TokenKind::Number,
                Some(Rule::text | Rule::bytes | Rule::character) => TokenKind::Text,
                Some(Rule::binary | Rule::equals) => TokenKind::Binary,
                Some(Rule::unary) => TokenKind::Unary,
                _ if first_word(rest).is_empty() => TokenKind::Mark,
                _ => TokenKind::Keyword,
            };
            brackets = brackets.saturating_sub(rest.starts_with([')', ']', '}']).into());
            self.tokens.push(Token { range: at..at + length, kind, depth: depth + brackets });
            brackets += usize::from(rest.starts_with(['(', '[', '{']));
            at += length;
        }
    }
}

/// The words of the language, wherever they stand.
pub fn keywords() -> BTreeSet<&'static str> {
    let quoted = include_str!("sniff.pest").split('"');
    quoted.filter(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_lowercase())).collect()
}

/// How deep one piece lies.
#[derive(Clone, Copy, Default)]
struct Level {
    parent: Option<usize>,
    /// Whether any piece directly in it starts a line.
    has_lines: bool,
    /// The depth of its line.
    line: usize,
    /// That of its `}`. What stands in it lies one deeper.
    own: usize,
}

struct Levels<'l> {
    pieces: &'l [Piece<'l>],
    of: Vec<Level>,
}

impl Levels<'_> {
    /// Returns where the last of the nodes ends.
    fn link(&mut self, nodes: &[Node], parent: Option<usize>, blocks: &mut Vec<Block>) -> Option<usize> {
        let mut end = None;
        for Node { piece, children } in nodes {
            let place = self.pieces.partition_point(|other| other.span.start < piece.span.start);
            self.of[place].parent = parent;
            self.of[place].has_lines = children.iter().any(|child| child.piece.starts_line);
            end = self.link(children, Some(place), blocks);
            blocks.extend(end.map(|end| Block { header: piece.span.range(), end }));
            end = end.or(Some(piece.span.end as usize));
        }
        end
    }

    fn measure(&mut self) {
        let (mut line, mut braces) = (0, Vec::new());
        for (place, piece) in self.pieces.iter().enumerate() {
            let parent = self.of[place].parent.map(|parent| self.of[parent]);
            let closed = if piece.kind == PieceKind::Close { braces.pop() } else { None };
            if piece.starts_line {
                line = closed.unwrap_or(parent.map_or(0, |parent| parent.own + 1));
            }
            // On its parent's line, it counts as if it were lined up with the lines that follow there.
            let own =
                parent.filter(|parent| parent.has_lines).map_or(line, |parent| line.max(parent.own + 1));
            (self.of[place].line, self.of[place].own) = (line, own);
            braces.extend(matches!(piece.opener, Some(Opener::Brace(_))).then_some(own));
        }
    }

    /// A comment keeps to the block that it is written in, and so documents what it did.
    fn comment(&self, text: &str, Comment { range, indent, hangs }: &Comment) -> Token {
        let next = self.pieces.partition_point(|piece| (piece.span.start as usize) < range.start);
        let token = |kind, depth| Token { range: range.clone(), kind, depth };
        let kind = if text[range.clone()].starts_with('(') { TokenKind::Remark } else { TokenKind::Comment };
        let Some(above) = next.checked_sub(1) else { return token(kind, 0) };
        let Some(indent) = indent else { return token(kind, self.of[above].line + 1) };
        let below = self.pieces.get(next);
        let gap = below.map(|below| &text[range.end..below.span.start as usize]);
        if gap.is_some_and(|gap| gap.trim_matches([' ', '\t', BLANK]).is_empty()) {
            return token(kind, self.of[next].line);
        } else if *hangs {
            return token(TokenKind::HangingComment, self.of[above].line + 1);
        }
        let least = below.map_or(0, |below| self.of[next].line + usize::from(below.kind == PieceKind::Close));
        let mut around = std::iter::successors(Some(above), |&inner| self.of[inner].parent);
        let written = around.find(|&outer| width(self.pieces[outer].indent) <= width(indent));
        let depth = written.map_or(0, |outer| self.of[outer].line).max(least);
        token(kind, if self.pieces[above].opener.is_none() { depth.min(self.of[above].line) } else { depth })
    }
}
