//! Nests flat pieces by their braces and their indentation.

use super::grammar::{Role, Rule};
use super::split::{Opener, Piece, PieceKind, width};
use super::{MAX_BLOCK_DEPTH, scan, too_deep};
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// A piece with its block.
pub(super) struct Node<'a> {
    pub piece: &'a Piece<'a>,
    pub children: Vec<Node<'a>>,
}

impl Piece<'_> {
    /// The entry rule that its keyword chooses.
    pub fn rule(&self) -> Option<Rule> {
        self.keyword.map(|keyword| keyword.rule)
    }
}

/// The pieces at the left margin. Blocks that nest too deeply give nothing.
pub(super) fn nest<'a>(pieces: &'a [Piece<'a>], diagnostics: &mut Vec<Diagnostic>) -> Vec<Node<'a>> {
    let unclosed = pieces.iter().fold(0_usize, |open, piece| match piece.opener {
        Some(Opener::Brace(_)) => open + 1,
        _ => open.saturating_sub(usize::from(piece.kind == PieceKind::Close)),
    });
    // A text that is indented as a whole has its margin where its first statement is.
    let margin = pieces.iter().find(|piece| piece.kind == PieceKind::Text).map_or("", |piece| piece.indent);
    let mut nester = Nester { rest: pieces, diagnostics, depth: 0, open_braces: 0, unclosed };
    nester.indented(None, margin).unwrap_or_else(|mistake| {
        diagnostics.push(mistake);
        Vec::new()
    })
}

type Nodes<'a> = super::Result<Vec<Node<'a>>>;

struct Nester<'a, 'd> {
    rest: &'a [Piece<'a>],
    diagnostics: &'d mut Vec<Diagnostic>,
    depth: usize,
    open_braces: usize,
    /// How many `{` have no `}`, and are not yet reported.
    unclosed: usize,
}

impl<'a> Nester<'a, '_> {
    /// Takes `piece`, which is the next, with its block.
    fn node(&mut self, piece: &'a Piece<'a>) -> super::Result<Node<'a>> {
        self.rest = &self.rest[1..];
        if self.depth > MAX_BLOCK_DEPTH {
            return Err(too_deep(piece.span, "blocks nest", MAX_BLOCK_DEPTH));
        }
        self.depth += 1;
        let next = self.rest.first().filter(|next| next.kind != PieceKind::Close);
        // A header that lacks its `:` still takes its block, so that it makes one error.
        let is_header = piece.kind == PieceKind::Broken
            || piece.rule() == Some(Rule::enum_line)
            || piece.keyword.is_some_and(|keyword| keyword.role == Role::Header);
        let children = match (piece.opener, next) {
            (Some(Opener::Brace(brace)), _) => self.braced(piece, brace)?,
            (Some(Opener::Colon), Some(next)) if !next.starts_line => self.same_line(next)?,
            (opener, Some(next)) if (opener.is_some() || is_header) && self.is_inside(next, piece.indent) => {
                self.indented(Some(piece.indent), next.indent)?
            }
            _ => Vec::new(),
        };
        self.depth -= 1;
        Ok(Node { piece, children })
    }

    /// One statement after a `:`. If it is an `if`, so is each `else` that starts no line.
    fn same_line(&mut self, first: &'a Piece<'a>) -> Nodes<'a> {
        let mut nodes = vec![self.node(first)?];
        while let Some(next) = self.rest.first()
            && first.rule() == Some(Rule::if_line)
            && next.rule() == Some(Rule::else_line)
            && !next.starts_line
        {
            nodes.push(self.node(next)?);
        }
        Ok(nodes)
    }

    /// The lines that are deeper than `outer`, each of which should start with `indent`.
    fn indented(&mut self, outer: Option<&str>, indent: &str) -> Nodes<'a> {
        let mut nodes: Vec<Node> = Vec::new();
        let mut reported = indent;
        while let Some(piece) = self.rest.first() {
            if piece.kind == PieceKind::Close {
                if self.open_braces > 0 {
                    break;
                }
                self.diagnostics.push(scan::closes_nothing(piece.span, '}'));
                self.rest = &self.rest[1..];
                continue;
            }
            if piece.starts_line && piece.indent != indent {
                if outer.is_some_and(|outer| !self.is_inside(piece, outer)) {
                    break;
                }
                if piece.indent != reported && piece.kind == PieceKind::Text {
                    self.diagnostics.push(misaligned(piece, indent, nodes.last()));
                    reported = piece.indent;
                }
            }
            nodes.push(self.node(piece)?);
        }
        Ok(nodes)
    }

    /// Whether `piece` starts a line deeper than `outer`. It is a mistake if a tab's width decides.
    fn is_inside(&mut self, piece: &Piece, outer: &str) -> bool {
        if !piece.starts_line || outer.starts_with(piece.indent) {
            return false;
        }
        if !piece.indent.starts_with(outer) {
            self.diagnostics.push(mixed_tabs(piece.span));
        }
        width(piece.indent) > width(outer)
    }

    fn braced(&mut self, header: &Piece, brace: Span) -> Nodes<'a> {
        let mut nodes = Vec::new();
        let margin = width(header.indent);
        let is_indented = self.rest.first().is_some_and(|f| !f.starts_line || width(f.indent) > margin);
        self.open_braces += 1;
        loop {
            // Where a `}` is known to be missing, indentation tells which.
            let has_left = |piece: &Piece| match piece.kind {
                PieceKind::Close => width(piece.indent) < margin,
                _ => is_indented && width(piece.indent) <= margin,
            };
            match self.rest.first().filter(|p| !(self.unclosed > 0 && p.starts_line && has_left(p))) {
                Some(piece) if piece.kind == PieceKind::Close => break self.rest = &self.rest[1..],
                Some(piece) => nodes.push(self.node(piece)?),
                None => {
                    self.unclosed = self.unclosed.saturating_sub(1);
                    break self.diagnostics.push(scan::unclosed(brace, b'{'));
                }
            }
        }
        self.open_braces -= 1;
        Ok(nodes)
    }
}

fn misaligned(piece: &Piece, indent: &str, above: Option<&Node>) -> Diagnostic {
    let mistake = |message| Diagnostic::new(Code::Indentation, piece.span, message);
    if !piece.indent.starts_with(indent) && !indent.starts_with(piece.indent) {
        mixed_tabs(piece.span)
    } else if piece.indent.len() > indent.len() && above.is_some_and(|node| node.piece.opener.is_none()) {
        mistake("this line is indented, but the line above opens no block")
            .hint("line it up with the line above, or end that line with `:` if it is a header")
    } else {
        mistake("this line's indentation matches no open block")
            .hint("line it up with the other statements of its block")
    }
}

fn mixed_tabs(span: Span) -> Diagnostic {
    Diagnostic::new(Code::Indentation, span, "this line's depth depends on how wide a tab is")
        .hint("indent it as the lines above are: with tabs, or with spaces")
}
