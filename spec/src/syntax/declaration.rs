//! Builds a file: its declarations, and the root's statements between them.

use super::expr::{expr, expr_after};
use super::grammar::{Parts, Role, Rule};
use super::nest::Node;
use super::split::{Opener, PieceKind};
use super::{Builder, Result, literal, mistake, types};
use crate::ast::{Arm, Block, Declaration, DeclarationKind, Endian, File, Member, Name};
use crate::diagnostic::{Code, Diagnostic};

fn is_declaration(node: &Node) -> bool {
    node.piece.keyword.map_or(node.piece.opener.is_some(), |keyword| keyword.role == Role::Declaration)
}

impl Builder<'_> {
    /// The file, and the paths that it imports.
    pub(super) fn file(&mut self, nodes: &[Node], doc: String) -> (File, Vec<Name>) {
        let mut file = File { doc: doc.trim_end().to_owned(), ..File::default() };
        let mut imports = Vec::new();
        let mut first_unindented = None;
        for run in nodes.chunk_by(|_, next| !is_declaration(next)) {
            let (head, mut statements) = (&run[0], run);
            if is_declaration(head) {
                statements = &run[1..];
                let mut body = &head.children[..];
                if head.piece.keyword.is_none() && head.piece.opener == Some(Opener::Colon) && body.is_empty()
                {
                    body = std::mem::take(&mut statements);
                    first_unindented.get_or_insert(head.piece.span);
                }
                if head.piece.kind == PieceKind::Text {
                    let declared = self.declare(head, body, &mut file, &mut imports);
                    self.report(declared);
                }
            }
            let block = self.block(statements);
            if let (Some(record), Some(stray)) = (first_unindented, block.first()) {
                self.diagnostics.push(
                    Diagnostic::new(Code::Misplaced, stray.span, "this statement belongs to no record")
                        .related(record, "the root's statements end at this unindented record")
                        .hint("move the declaration above it out of the record, or move it up to the root"),
                );
            }
            file.root.extend(block);
        }
        (file, imports)
    }

    fn declare(
        &mut self,
        node: &Node,
        body: &[Node],
        file: &mut File,
        imports: &mut Vec<Name>,
    ) -> Result<()> {
        let piece = node.piece;
        let twice = |word| {
            Diagnostic::new(Code::Duplicate, piece.span, format!("`{word}` is given twice in this file"))
        };
        let (name, kind) = match piece.rule() {
            None if matches!(self.text(piece).split_whitespace().collect::<Vec<_>>()[..], ["number", _]) => {
                self.number(node, body)?
            }
            None => self.record(node, body)?,
            Some(Rule::enum_line) => self.enumeration(node)?,
            Some(Rule::format_line) => {
                let mut parts = self.header(Rule::format_line, node)?;
                let name = parts.part().name();
                file.plain = parts.skip_if(Rule::plain_word);
                if file.doc.is_empty() {
                    file.doc = piece.doc();
                }
                return file.format.replace(name).map_or(Ok(()), |_| Err(twice("format")));
            }
            Some(Rule::endian_line) => {
                let is_big = self.header(Rule::endian_line, node)?.skip_if(Rule::big);
                let earlier = file.endian.replace(if is_big { Endian::Big } else { Endian::Little });
                let hint = "a file has one byte order; `u32be` overrides it for a field, and an indented `endian` for a record";
                return earlier.map_or(Ok(()), |_| Err(twice("endian").hint(hint)));
            }
            Some(Rule::import_line) => {
                let path = self.header(Rule::import_line, node)?.part();
                imports.push(Name { text: literal::text(&path)?, span: path.span() });
                return Ok(());
            }
            Some(rule) => one_line_declaration(rule, self.header(rule, node)?)?,
        };
        file.declarations.push(Declaration { name, doc: piece.doc(), kind });
        Ok(())
    }

    fn record(&mut self, node: &Node, body: &[Node]) -> Result<(Name, DeclarationKind)> {
        if mistake::is_field_with_colon(self.code, node) {
            return Err(mistake::unknown_header(self.code, node));
        }
        let parts = self.parse(Rule::record_line, node.piece);
        let body = if parts.is_ok() { self.block(body) } else { Block::new() };
        let mut parts = parts.map_err(|mistake| mistake::bit_field(self.code, node).unwrap_or(mistake))?;
        parts.skip_if(Rule::struct_word);
        let name = parts.part().name();
        let generics = generics(&mut parts);
        let parameters = parts.repeated(Rule::parameter).map(|parameter| {
            let mut parts = parameter.parts();
            Ok((types::ty(parts.part())?, parts.part().name()))
        });
        Ok((name, DeclarationKind::Record { generics, parameters: parameters.collect::<Result<_>>()?, body }))
    }

    fn number(&mut self, node: &Node, body: &[Node]) -> Result<(Name, DeclarationKind)> {
        let name = self.parse(Rule::number_line, node.piece)?.part().name();
        let mut forms = Vec::new();
        for Node { piece, children } in body.iter().filter(|line| line.piece.kind == PieceKind::Text) {
            if self.text(piece) != "form" || piece.opener.is_none() {
                return Err(Diagnostic::new(Code::Syntax, piece.span, "a `number` holds only `form` blocks")
                    .hint("write them like `form { u8 = 0x81; u8 value }`"));
            }
            let (body, span, doc) = (self.block(children), piece.span, piece.doc());
            forms.push(Arm { patterns: Vec::new(), label: None, body, span, doc });
        }
        Ok((name, DeclarationKind::Number(forms)))
    }

    fn enumeration(&mut self, node: &Node) -> Result<(Name, DeclarationKind)> {
        let mut members = Vec::new();
        for line in node.children.iter().filter(|line| line.piece.kind == PieceKind::Text) {
            members.extend(self.report(self.members(line)).into_iter().flatten());
        }
        let mut parts = self.header(Rule::enum_line, node)?;
        let name = parts.part().name();
        parts.skip_if(Rule::colon);
        let is_flags = node.piece.keyword.is_some_and(|keyword| keyword.word == "flags");
        Ok((name, DeclarationKind::Enum { base: types::ty(parts.part())?, members, is_flags }))
    }

    /// The members on one line. Its comments go to the last.
    fn members(&self, line: &Node) -> Result<Vec<Member>> {
        if line.piece.opener.is_some() {
            return Err(Diagnostic::new(Code::Syntax, line.piece.span, "an enum's member takes no block")
                .hint("write `Name = 1`; for fields that depend on a tag, use `match`"));
        }
        let mut members = Vec::new();
        for member in self.parse(Rule::member_line, line.piece)?.repeated(Rule::member) {
            let mut parts = member.parts();
            let name = parts.part().name();
            members.push(Member { name, value: expr_after(&mut parts, Rule::equals)?, doc: String::new() });
        }
        if let Some(last) = members.last_mut() {
            last.doc = line.piece.doc();
        }
        Ok(members)
    }
}

/// `type`, `const`, `extern` or `table`.
fn one_line_declaration(rule: Rule, mut parts: Parts) -> Result<(Name, DeclarationKind)> {
    let is_function = parts.skip_if(Rule::fn_word);
    let name = parts.part().name();
    let kind = match rule {
        Rule::alias_line => {
            let generics = generics(&mut parts);
            parts.skip_if(Rule::equals);
            DeclarationKind::Alias { generics, target: types::filled_type(parts.part(), 0)? }
        }
        Rule::const_line => {
            DeclarationKind::Const(expr(parts.after(Rule::equals).expect("a value follows"))?)
        }
        Rule::table_line => DeclarationKind::Table {
            first: expr_after(&mut parts, Rule::from_word)?,
            new: expr_after(&mut parts, Rule::new_word)?,
        },
        _ if is_function => DeclarationKind::ExternFn,
        _ => DeclarationKind::Extern { borrows: parts.skip_if(Rule::lifetime) },
    };
    Ok((name, kind))
}

fn generics(parts: &mut Parts) -> Vec<Name> {
    parts.optional(Rule::generics).map_or_else(Vec::new, |part| part.parts().names())
}
