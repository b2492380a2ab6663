//! `within`, `through`, `at`, `bits` and `align`.

use super::declaration::Declared;
use super::lookup::Purpose;
use super::operator::fold;
use super::resolve::TypeKind;
use super::{Lowerer, Lowering, Reported, builtin};
use crate::ast::{self, ExprKind};
use crate::check::draft::{NOTE, Route, UseKind};
use crate::check::types::list_of;
use crate::diagnostic::Code;
use crate::functions::TRANSFORMS;
use crate::ir::{
    Action, Amount, At, BinaryOp, Bits, Block, Codec, CodecKind, Duty, Expr, Extent, Function, IntEncoding,
    IntWire, Length, Position, Prim, Range, StatementId, StatementKind, Type, Wire, Within,
};

/// The name of the field that `within u32` reads, which no spec can spell.
const PREFIX: &str = "#size";

#[derive(Clone, Copy, PartialEq)]
pub enum BitsKind {
    Integer,
    Stream,
}

impl<'m> Lowerer<'m> {
    /// The field before `within u32`.
    pub fn size_prefix(&mut self, written: &'m ast::Statement) -> Option<StatementId> {
        let ast::StatementKind::Within { size: Some(size), .. } = &written.kind else { return None };
        let (int, span) = self.prefix(size, &self.bindings()).ok()??;
        let id = self.open(written);
        self.draft().record[id].doc.clear();
        let field = self.int_wire(int, span).map(|int| {
            StatementKind::Field(self.plain_field(
                id,
                String::new(),
                size.to_string(),
                Wire::Int(int),
                Type::Int(int.prim()),
            ))
        });
        self.close(id, field);
        self.define_field(id, Some(PREFIX));
        Some(id)
    }

    pub fn within(
        &mut self,
        id: StatementId,
        size: Option<&'m ast::Length>,
        codec: Option<&'m ast::Call>,
        body: &'m [ast::Statement],
    ) -> Lowering<StatementKind> {
        let size = size.map(|size| self.region_size(size)).transpose();
        let lowered = codec.map(|codec| self.codec(codec, !matches!(size, Ok(None)))).transpose();
        let body = if codec.is_some() { self.block_elsewhere(id, body) } else { self.block(body) };
        Ok(StatementKind::Within(Within { size: size?, codec: lowered?, body }))
    }

    /// Lowers a block whose bytes do not lie among those around it.
    pub fn block_elsewhere(&mut self, id: StatementId, written: &'m [ast::Statement]) -> Block {
        let outer = self.here_mut().space.replace(id);
        let block = self.block(written);
        self.here_mut().space = outer;
        block
    }

    fn region_size(&mut self, size: &'m ast::Length) -> Lowering<Length> {
        match size {
            ast::Length::ToEnd => Ok(Length::ToEnd),
            ast::Length::Until(end) => {
                Err(self.error(Code::Misplaced, end.span, "a region has a size, not a terminator"))
            }
            ast::Length::Expr(written) if self.prefix(size, &self.bindings())?.is_some() => {
                let route = Route::new(PREFIX, &[]);
                let found = self.lookup(&route, written.span, Purpose::Read)?.ok_or(Reported)?;
                let value = self.indexed(found, &route, Vec::new(), written.span)?.expr;
                self.note_use(&value, UseKind::Size);
                Ok(Length::Exact(Amount { value, text: written.to_string(), duty: Duty::Check }))
            }
            ast::Length::Expr(written) => self.amount(written, UseKind::Size).map(Length::Exact),
        }
    }

    fn codec(&mut self, ast::Call { name, arguments }: &'m ast::Call, is_sized: bool) -> Lowering<Codec> {
        let text = ast::Call { name: name.clone(), arguments: arguments.clone() }.to_string();
        let extent = if is_sized { Extent::Region } else { Extent::Stream };
        if let Some(&Declared::Extern(id)) = self.declared.get(&*name.text) {
            return Ok(Codec {
                kind: CodecKind::Extern(id, self.values(arguments)?),
                text,
                size: None,
                extent,
                note: NOTE,
                gaps: None,
            });
        }
        if let Some(signature) = TRANSFORMS.iter().find(|known| known.name == name.text) {
            let kind = CodecKind::Transform(signature, self.operands(signature, name.span, arguments)?);
            return Ok(Codec { kind, text, size: None, extent, note: NOTE, gaps: None });
        }
        let Some(&(known, needs_size)) = builtin::CODECS.iter().find(|(known, _)| *known == name.text) else {
            let known: Vec<_> = builtin::CODECS
                .iter()
                .map(|(known, _)| *known)
                .chain(TRANSFORMS.iter().map(|known| known.name))
                .map(String::from)
                .collect();
            let message = format!("there is no codec `{0}`; `extern {0}` declares your own", name.text);
            return Err(self.unknown(Code::UnknownType, name, message, &known));
        };
        if needs_size && (arguments.is_empty() || !is_sized) {
            let hint = format!("write `within packed_size through {known}(plain_size)`");
            return Err(self.hinted(
                Code::Arguments,
                name.span,
                format!("`{known}` data does not tell its own sizes"),
                hint,
            ));
        }
        self.count_arguments(known, name.span, "argument", arguments.len().min(1), arguments.len())?;
        let size = arguments.first().map(|size| self.amount(size, UseKind::DecodedSize)).transpose()?;
        Ok(Codec { kind: CodecKind::Builtin(known), text, size, extent, note: NOTE, gaps: None })
    }

    pub fn at(
        &mut self,
        id: StatementId,
        written: &'m ast::Position,
        body: &'m [ast::Statement],
    ) -> Lowering<StatementKind> {
        let place = match written {
            ast::Position::Offset(offset) => {
                self.amount(offset, UseKind::Offset).map(|offset| (Position::Offset(offset), None))
            }
            ast::Position::UntilNext(written) => self.amount(written, UseKind::Offset).and_then(|offset| {
                let length = self.span_of(id, &offset.value, written)?;
                Ok((Position::Offset(offset), Some(length)))
            }),
            ast::Position::Last(bytes) if bytes.is_empty() => Err(self.error(
                Code::OutOfRange,
                self.here().draft.record[id].span,
                "`at last` needs some bytes to look for",
            )),
            ast::Position::Last(bytes) => Ok((Position::Last(bytes.clone()), None)),
        };
        let body = self.block_elsewhere(id, body);
        let (position, length) = place?;
        Ok(StatementKind::At(At { position, length, body, note: NOTE }))
    }

    /// The distance from an offset to the next in its list.
    fn span_of(&mut self, id: StatementId, offset: &Expr, written: &'m ast::Expr) -> Lowering<Expr> {
        let linear = self.linear(offset, true).filter(|linear| linear.scale > 0);
        let (element, scale) =
            linear.map_or((offset.clone(), 1), |linear| (linear.target.expr, linear.scale));
        let Expr::Index(list, index) = element else {
            let message = format!("`{written}` is not an element of a list, so it has no next");
            return Err(self.hinted(
                Code::Mismatch,
                written.span,
                message,
                "write `at offsets[i] until next`",
            ));
        };
        // All the distances are worked out once, before the loops that leave the list as it is.
        let work = self.here();
        let mut roots = Vec::new();
        lists_in(written, &mut roots);
        let leaves_alone = |open: &&StatementId| {
            let changes = |reach: &crate::check::scope::Reach| {
                reach.carried.contains(open)
                    || reach.defs.iter().any(|&def| work.draft.branch_of_def(def).loops.contains(open))
            };
            let keys = roots.iter().flat_map(|root| [root.to_string(), super::lookup::group_key(root)]);
            matches!(*list, Expr::Cell(_))
                && !roots.is_empty()
                && !keys.filter_map(|key| work.scope.get(&key)).any(changes)
        };
        let anchor = work.loops().iter().find(leaves_alone).copied().unwrap_or(id);
        let spans = self.draft().cell("spans", list_of(Type::Int(Prim::I128)));
        self.draft().record[anchor].before.push(Action::Assign(spans, Expr::Call(Function::Spans, list)));
        Ok(fold(BinaryOp::Mul, Expr::Index(Box::new(Expr::Cell(spans)), index), Expr::int(scale)))
    }

    pub fn bits(
        &mut self,
        id: StatementId,
        lsb: bool,
        written: Option<&'m ast::Type>,
        body: &'m [ast::Statement],
    ) -> Lowering<StatementKind> {
        let container = written.map(|ty| self.container(ty)).transpose();
        self.here_mut().in_bits = Some(if written.is_some() { BitsKind::Integer } else { BitsKind::Stream });
        let was_broken = std::mem::take(&mut self.draft().broken);
        let body = self.block(body);
        self.here_mut().in_bits = None;
        let draft = self.draft();
        let (is_whole, span) = (!draft.broken, draft.record[id].span);
        draft.broken |= was_broken;
        let widths = body.iter().filter_map(|&id| match draft.field(id)?.wire {
            Wire::Int(int) | Wire::Bool(int) | Wire::Enum(_, int) => Some(usize::from(int.bits)),
            _ => None,
        });
        let (filled, container) = (widths.sum::<usize>(), container?);
        if let Some(room) =
            container.map(|int| usize::from(int.bits)).filter(|&room| is_whole && room != filled)
        {
            let message = format!("these fields take {filled} bits, but their integer has {room}");
            let hint = if filled < room {
                format!("add a field such as `u{} unused`", room - filled)
            } else {
                "name a wider integer".to_owned()
            };
            return Err(self.hinted(Code::BitsDoNotFill, span, message, hint));
        }
        Ok(StatementKind::Bits(Bits { lsb, container, body, note: None }))
    }

    fn container(&mut self, ty: &'m ast::Type) -> Lowering<IntWire> {
        let int = match self.resolve(ty, &self.bindings())?.kind {
            TypeKind::Int(int) if int.bits <= 64 => Some(self.int_wire(int, ty.span)?),
            _ => None,
        };
        let int = int
            .filter(|int| matches!(int.encoding, IntEncoding::Bytes(_)))
            .map(|int| IntWire { signed: false, ..int });
        int.ok_or_else(|| {
            self.error(
                Code::Mismatch,
                ty.span,
                format!("bit fields fill an integer of 1 to 8 bytes, not `{ty}`"),
            )
        })
    }

    pub fn align(&mut self, written: &'m ast::Expr, fill: Option<&'m ast::Expr>) -> Lowering<StatementKind> {
        let fill = fill.map_or(Ok(0), |fill| self.constant_in(fill, Range::of_bits(8, false)));
        let to = self.int(written)?;
        if let Some(multiple) = to.as_int().filter(|&multiple| multiple <= 0) {
            return Err(self.error(
                Code::OutOfRange,
                written.span,
                format!("nothing can be aligned to {multiple}"),
            ));
        }
        Ok(StatementKind::Align { to, text: self.quote(written), fill: fill? as u8, note: NOTE })
    }
}

/// The names at the start of the paths that have an index.
fn lists_in<'m>(written: &'m ast::Expr, roots: &mut Vec<&'m str>) {
    match (&written.kind, super::access::root_of(written)) {
        (ExprKind::Index(..) | ExprKind::Member(..), ast::Expr { kind: ExprKind::Name(name), .. }) => {
            roots.push(name)
        }
        _ => super::names::operands(written).into_iter().for_each(|operand| lists_in(operand, roots)),
    }
}
