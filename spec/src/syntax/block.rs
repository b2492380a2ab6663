//! Builds blocks: statements, `if` chains and the arms of a `match` or a `try`.

use super::expr::{expr, expr_after};
use super::grammar::{self, Parts, Role, Rule};
use super::nest::Node;
use super::split::{Opener, Piece, PieceKind};
use super::statement::{pattern, statement};
use super::{Builder, MAX_ELSE_IFS, Result, mistake};
use crate::ast::{Arm, Block, Expr, ExprKind, Statement, StatementKind};
use crate::diagnostic::{Code, Diagnostic};

impl Piece<'_> {
    pub fn doc(&self) -> String {
        self.doc.trim_end().to_owned()
    }
}

impl<'a> Builder<'a> {
    pub(super) fn parse(&self, rule: Rule, piece: &Piece) -> Result<Parts<'a>> {
        let parts = grammar::parse(rule, self.code, piece.span)?;
        if let Some(leaves) = &self.leaves {
            leaves.borrow_mut().insert(piece.span.start as usize, parts.leaves());
        }
        Ok(parts)
    }

    pub(super) fn text(&self, piece: &Piece) -> &'a str {
        &self.code[piece.span.range()]
    }

    pub(super) fn block(&mut self, nodes: &[Node]) -> Block {
        let chains = nodes.chunk_by(|_, next| next.piece.rule() == Some(Rule::else_line));
        chains.filter_map(|chain| self.chain(chain)).collect()
    }

    /// A statement, and each `else` that follows it.
    fn chain(&mut self, nodes: &[Node]) -> Option<Statement> {
        let first = &nodes[0];
        if first.piece.rule() == Some(Rule::if_line) {
            return self.if_chain(nodes);
        }
        let starts_with_else = first.piece.rule() == Some(Rule::else_line);
        let statement = if starts_with_else { None } else { self.statement(first) };
        if let Some(stray) = nodes.get(usize::from(!starts_with_else))
            && (starts_with_else || statement.is_some())
        {
            self.diagnostics.push(stray_else(stray.piece));
        }
        statement
    }

    fn statement(&mut self, node: &Node) -> Option<Statement> {
        let piece = node.piece;
        if piece.kind == PieceKind::Broken {
            return None;
        }
        let kind = match piece.keyword {
            Some(keyword) if keyword.rule == Rule::endian_line => {
                self.header(keyword.rule, node).map(|mut parts| {
                    let order = parts.part().name();
                    StatementKind::Endian(Expr { kind: ExprKind::Name(order.text), span: order.span })
                })
            }
            Some(keyword) if keyword.role == Role::Declaration => Err(mistake::inner_declaration(piece)),
            Some(keyword) if keyword.rule == Rule::match_line => {
                let arms = self.arms(&node.children);
                self.match_statement(node, arms)
            }
            Some(keyword) if keyword.rule == Rule::try_line => self.try_statement(node),
            Some(keyword) => {
                let body = self.block(&node.children);
                self.header(keyword.rule, node).and_then(|parts| statement(keyword.rule, parts, body))
            }
            None if piece.opener.is_some() => Err(mistake::unknown_header(self.code, node)),
            None => {
                let is_magic = self.text(piece).starts_with("b\"");
                let rule = if is_magic { Rule::magic_line } else { Rule::field_line };
                self.parse(rule, piece).and_then(|parts| statement(rule, parts, Block::new()))
            }
        };
        self.report(kind).map(|kind| Statement { kind, span: piece.span, doc: piece.doc() })
    }

    /// Parses a line that starts with a keyword, and checks that it has a block if it needs one.
    pub(super) fn header(&self, rule: Rule, node: &Node) -> Result<Parts<'a>> {
        let piece = node.piece;
        let parts = self.parse(rule, piece)?;
        let Some(keyword) = piece.keyword.filter(|_| rule != Rule::enum_line) else { return Ok(parts) };
        let mistake =
            |code, problem| Diagnostic::new(code, piece.span, format!("`{}` {problem}", keyword.word));
        match (keyword.role, piece.opener) {
            (Role::Header, None) => Err(mistake(Code::Syntax, "needs a block")
                .hint(format!("end the header with `:` or `{{`, as in {}", keyword.example))),
            (Role::Header, Some(Opener::Colon)) if node.children.is_empty() && !piece.commented_block => {
                Err(mistake(Code::Indentation, "has nothing in its block")
                    .hint("indent the lines that belong to it, or write `{}` for an empty block"))
            }
            (Role::Simple | Role::Declaration, Some(_)) => {
                Err(mistake(Code::Syntax, "takes no block")
                    .hint(format!("write it like {}", keyword.example)))
            }
            _ => Ok(parts),
        }
    }

    fn if_chain(&mut self, nodes: &[Node]) -> Option<Statement> {
        let outer_else_ifs = self.else_ifs;
        let mut branches = Vec::new();
        let mut last = None;
        for node in nodes {
            if last.is_some() {
                self.diagnostics.push(stray_else(node.piece));
                break;
            }
            if self.else_ifs > MAX_ELSE_IFS {
                let message = format!("more than {MAX_ELSE_IFS} `else if` lead to this block");
                self.diagnostics
                    .push(Diagnostic::new(Code::TooDeep, node.piece.span, message).hint("use `match`"));
                break;
            }
            let mut body = self.block(&node.children);
            match self.condition(node) {
                Some(Some(condition)) => branches.push((node.piece, condition, body)),
                Some(None) => {
                    // The tree has no place for the comments of an `else`, but its first statement has.
                    if let Some(first) = body.first_mut().filter(|_| !node.piece.doc.is_empty()) {
                        first.doc = format!("{}\n{}", node.piece.doc(), first.doc).trim_end().to_owned();
                    }
                    last = Some((node.piece.span, body));
                }
                None => {}
            }
            self.else_ifs += usize::from(branches.len() > 1);
        }
        self.else_ifs = outer_else_ifs;
        if branches.is_empty() {
            return None;
        }
        let chain = branches.into_iter().rfold(last, |otherwise, (piece, condition, then)| {
            let kind = StatementKind::If { condition, then, otherwise };
            Some((piece.span, vec![Statement { kind, span: piece.span, doc: piece.doc() }]))
        });
        chain?.1.pop()
    }

    /// The condition of an `if` or an `else if`, or none for an `else`; nothing after a mistake.
    fn condition(&mut self, node: &Node) -> Option<Option<Expr>> {
        let rule = node.piece.rule().filter(|_| node.piece.kind == PieceKind::Text)?;
        let condition = self.header(rule, node).and_then(|mut parts| match rule {
            Rule::if_line => expr(parts.part()).map(Some),
            _ => expr_after(&mut parts, Rule::if_word),
        });
        self.report(condition)
    }

    fn match_statement(&self, node: &Node, arms: Vec<Arm>) -> Result<StatementKind> {
        let mut parts = self.header(Rule::match_line, node)?;
        Ok(StatementKind::Match { subject: expr(parts.part())?, name: parts.label(), arms })
    }

    fn try_statement(&mut self, node: &Node) -> Result<StatementKind> {
        let mut parts = self.header(Rule::try_line, node)?;
        let subject = parts.optional(Rule::expr).map(expr).transpose()?;
        let sound = node.children.iter().filter(|arm| arm.piece.kind == PieceKind::Text);
        let arms = match subject {
            Some(_) => self.arms(&node.children),
            None => sound.filter_map(|arm| self.alternative(arm)).collect(),
        };
        Ok(StatementKind::Try { subject, name: parts.label(), arms })
    }

    /// An arm of a `try`.
    fn alternative(&mut self, node: &Node) -> Option<Arm> {
        let (piece, body) = (node.piece, self.block(&node.children));
        let label = self.parse(Rule::choice_line, piece).ok().filter(|_| piece.opener.is_some());
        let label = label.map(|mut parts| parts.label()).ok_or_else(|| {
            Diagnostic::new(Code::Syntax, piece.span, "this is no arm of a `try`")
                .hint("such an arm has only a name and a block, as in `as raw: byte data[..]`")
        });
        self.report(label).map(|label| Arm {
            patterns: Vec::new(),
            label,
            body,
            span: piece.span,
            doc: piece.doc(),
        })
    }

    fn arms(&mut self, nodes: &[Node]) -> Vec<Arm> {
        let code = self.code;
        // A long list of patterns goes on after a `,` at the end of a line.
        let goes_on = |line: &Piece| line.opener.is_none() && code[line.span.range()].ends_with(',');
        let arms = nodes.chunk_by(|line, _| goes_on(line.piece));
        let sound = arms.filter(|lines| lines.iter().all(|line| line.piece.kind == PieceKind::Text));
        let arm = |lines: &[Node]| {
            let body = self.block(&lines[lines.len() - 1].children);
            self.report(self.arm(lines, body))
        };
        sound.filter_map(arm).collect()
    }

    fn arm(&self, lines: &[Node], body: Block) -> Result<Arm> {
        let (first, last) = (lines[0].piece, lines[lines.len() - 1].piece);
        let docs: Vec<String> = lines.iter().map(|line| line.piece.doc()).filter(|d| !d.is_empty()).collect();
        let (span, doc) = (first.span.to(last.span), docs.join("\n"));
        let mut arm = Arm { patterns: Vec::new(), label: None, body, span, doc };
        for line in lines {
            let mut parts = self.parse(Rule::arm_line, line.piece)?;
            if parts.skip_if(Rule::else_word) && lines.len() > 1 {
                return Err(Diagnostic::new(
                    Code::Syntax,
                    line.piece.span,
                    "`else` cannot join a list of patterns",
                )
                .hint("give the patterns above a block of their own, or remove them"));
            }
            for part in parts.repeated(Rule::pattern) {
                arm.patterns.push(pattern(part)?);
            }
            parts.skip_if(Rule::comma);
            arm.label = parts.label();
        }
        if last.opener.is_none() {
            return Err(Diagnostic::new(Code::Syntax, span, "this arm needs a block")
                .hint("end it with `:` and its fields, or with `{}` if it has none"));
        }
        Ok(arm)
    }
}

fn stray_else(piece: &Piece) -> Diagnostic {
    Diagnostic::new(Code::Misplaced, piece.span, "this `else` follows no `if`")
        .hint("put it right after the block of an `if` or an `else if`, at the same depth")
}
