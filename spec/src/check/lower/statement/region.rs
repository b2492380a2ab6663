//! `within`, `through`, `at`, `bits` and `align`.

use crate::ast::{self, ExprKind};
use crate::check::body::{AccessPath, Construct, UseKind};
use crate::check::declare::Declared;
use crate::check::lower::Lowerer;
use crate::check::lower::builder::BitsKind;
use crate::check::lower::fold::fold;
use crate::check::lower::lookup::Purpose;
use crate::check::report::{Lowering, Reported};
use crate::check::resolve::TypeKind;
use crate::check::scope::{Key, PREFIX, ReachingDefs};
use crate::check::{builtin, outline};
use crate::diagnostic::Code;
use crate::functions::Transform;
use crate::ir::{
    self, Action, Amount, At, BinaryOp, Bits, Block, Codec, CodecKind, Duty, Expr, Function, IntEncoding,
    IntWire, Length, Position, Prim, Range, StatementId, StatementKind, Type, Wire, Within,
};
use crate::types::list_of;

impl<'m> Lowerer<'m> {
    /// The field before `within u32` or `pool names[u32]`.
    pub fn size_prefix(&mut self, written: &'m ast::Statement) -> Option<StatementId> {
        let size = match &written.kind {
            ast::StatementKind::Within { size, .. } => size.as_ref()?,
            ast::StatementKind::Field(field) if self.piece_length(field).is_some() => {
                self.piece_length(field)?
            }
            _ => self.pool_in(written)?.1,
        };
        let (int, span) = self.types(|types, bindings| types.prefix(size, bindings)).ok()??;
        let id = self.body.open(written);
        self.body[id].doc.clear();
        let field = self.int_wire(int, span).map(|int| {
            let (wire, ty) = (Wire::Int(int), Type::Int(int.prim()));
            Construct::Field(self.plain_field(id, String::new(), size.to_string(), wire, ty))
        });
        self.close(id, written, field);
        self.define_field(id, Some(PREFIX));
        Some(id)
    }

    pub fn within(
        &mut self,
        id: StatementId,
        size: Option<&'m ast::Length>,
        codec: Option<&'m ast::Call>,
        body: &'m [ast::Statement],
    ) -> Lowering<Construct> {
        let size = size.map(|size| self.region_size(size)).transpose();
        let lowered = codec.map(|codec| self.codec(id, codec, !matches!(size, Ok(None)))).transpose();
        let body = if codec.is_some() { self.block_elsewhere(id, body) } else { self.block(body) };
        Ok(Construct::Ready(StatementKind::Within(Within { size: size?, codec: lowered?, body })))
    }

    /// Lowers a block whose bytes do not lie among those around it.
    pub fn block_elsewhere(&mut self, id: StatementId, written: &'m [ast::Statement]) -> Block {
        let outer = self.body.space.replace(id);
        let block = self.block(written);
        self.body.space = outer;
        block
    }

    pub fn region_size(&mut self, size: &'m ast::Length) -> Lowering<Length> {
        match size {
            ast::Length::ToEnd => Ok(Length::ToEnd),
            ast::Length::Until(end) => {
                Err(self.report.error(Code::Misplaced, end.span, "a region has a size, not a terminator"))
            }
            ast::Length::Expr(written)
                if self.types(|types, bindings| types.prefix(size, bindings))?.is_some() =>
            {
                let path = AccessPath::new(PREFIX, &[]);
                let found = self.lookup(&path, written.span, Purpose::Read)?.ok_or(Reported)?;
                let value = self.indexed(found, &path, Vec::new(), written.span)?.expr;
                self.facts.note_use(&mut self.body, &value, UseKind::Size);
                Ok(Length::Exact(Amount { value, text: written.to_string(), duty: Duty::Check }))
            }
            ast::Length::Expr(written) => self.amount(written, UseKind::Size).map(Length::Exact),
        }
    }

    fn codec(
        &mut self,
        id: StatementId,
        ast::Call { name, arguments }: &'m ast::Call,
        is_sized: bool,
    ) -> Lowering<Codec> {
        let text = ast::Call { name: name.clone(), arguments: arguments.clone() }.to_string();
        let extent = if is_sized { ir::Extent::Region } else { ir::Extent::Stream };
        let codec = |kind, size| Ok(Codec { kind, text, size, order: None, extent, note: None, gaps: None });
        if let Some(Declared::Extern(id)) = self.declared.get(&name.text) {
            return codec(CodecKind::Extern(id, self.values(arguments)?), None);
        }
        if let Some(kind) = Transform::named(&name.text).filter(|&kind| kind != Transform::Piece) {
            let operands = match kind {
                Transform::Blocks => {
                    let (kind, order) = self.blocks(name, arguments)?;
                    return codec(kind, None).map(|codec| Codec { order: Some(order), ..codec });
                }
                Transform::Stuffed => self.stuffed(name, arguments),
                Transform::Joined => self.joined(id, name, arguments, is_sized),
                _ => self.operands(&kind, name.span, arguments),
            };
            return codec(CodecKind::Transform(kind, operands?), None);
        }
        let Some(&(known, needs_size)) = builtin::CODECS.iter().find(|(known, _)| *known == name.text) else {
            let known = builtin::codecs();
            let message = format!("there is no codec `{0}`; `extern {0}` declares your own", name.text);
            return Err(self.report.unknown(Code::UnknownType, (&name.text, name.span), message, known));
        };
        if needs_size && (arguments.is_empty() || !is_sized) {
            let hint = format!("write `within packed_size through {known}(plain_size)`");
            let message = format!("`{known}` data does not tell its own sizes");
            return Err(self.report.hinted(Code::Arguments, name.span, message, hint));
        }
        self.report.count_arguments(known, name.span, "argument", arguments.len().min(1), arguments.len())?;
        let size = arguments.first().map(|size| self.amount(size, UseKind::DecodedSize)).transpose()?;
        codec(CodecKind::Builtin(known), size)
    }

    pub fn at(
        &mut self,
        id: StatementId,
        written: &'m ast::Position,
        body: &'m [ast::Statement],
    ) -> Lowering<Construct> {
        let mut is_apart = false;
        let place = match written {
            ast::Position::Offset(call) if self.arguments_of(call, "last").is_some() => self.needles(call),
            ast::Position::Offset(offset) | ast::Position::Constrained { offset, .. } => {
                let inner = self.arguments_of(offset, "apart").filter(|arguments| arguments.len() == 1);
                is_apart = inner.is_some();
                let offset = inner.map_or(offset, |arguments| &arguments[0]);
                self.amount(offset, UseKind::Offset).map(|offset| (Position::Offset(offset), None))
            }
            ast::Position::UntilNext(written) => self.amount(written, UseKind::Offset).and_then(|offset| {
                let length = self.span_of(id, &offset.value, written)?;
                Ok((Position::Offset(offset), Some(length)))
            }),
            ast::Position::Last(bytes) if bytes.is_empty() => Err(self.report.error(
                Code::OutOfRange,
                self.body[id].span,
                "`at last` needs some bytes to look for",
            )),
            ast::Position::Last(bytes) => Ok((Position::Last(vec![bytes.clone()]), None)),
        };
        let (inside, align) = match written {
            ast::Position::Constrained { inside, align, .. } if place.is_ok() => {
                (inside.as_deref(), align.as_ref())
            }
            _ => (None, None),
        };
        let inside = inside.map(|[place, start, end]| {
            Ok(ir::Inside { bounds: [self.int(start)?, self.int(end)?], text: self.declared.quote(place) })
        });
        let align = align.map(|written| {
            Ok((self.int(written).and_then(|to| self.positive(to, written))?, self.declared.quote(written)))
        });
        let body = self.block_elsewhere(id, body);
        let ((position, length), inside, align) = (place?, inside.transpose()?, align.transpose()?);
        let placed = At { position, length, inside, align, is_apart, body, note: None };
        Ok(Construct::Ready(StatementKind::At(placed)))
    }

    /// `at last(a, b)`
    fn needles(&mut self, call: &'m ast::Expr) -> Lowering<(Position, Option<Expr>)> {
        let written = self.arguments_of(call, "last").unwrap_or_default();
        let message = "`at last` needs some constant bytes to look for";
        let needles = self.all(written, |this, written| match this.value(written)?.expr {
            Expr::Const(ir::Constant::Bytes(bytes)) if !bytes.is_empty() => Ok(bytes),
            _ => Err(this.report.error(Code::Mismatch, written.span, message)),
        });
        Ok((Position::Last(needles?), None))
    }

    /// The distance from an offset to the next in its list.
    fn span_of(&mut self, id: StatementId, offset: &Expr, written: &'m ast::Expr) -> Lowering<Expr> {
        let linear = self.facts.linear(&self.body, offset, true).filter(|linear| linear.scale > 0);
        let (element, scale) =
            linear.map_or((offset.clone(), 1), |linear| (linear.target.expr, linear.scale));
        let Expr::Index(list, index) = element else {
            let message = format!("`{written}` is not an element of a list, so it has no next");
            let hint = "write `at offsets[i] until next`";
            return Err(self.report.hinted(Code::Mismatch, written.span, message, hint));
        };
        // All the distances are worked out once, before the loops that leave the list as it is.
        let mut roots = Vec::new();
        lists_in(written, &mut roots);
        let leaves_alone = |open: &&StatementId| {
            let changes = |reach: &ReachingDefs| {
                reach.carried.contains(open)
                    || reach.defs.iter().any(|&def| self.body.branch_of_def(def).loops.contains(open))
            };
            let keys = roots.iter().flat_map(|root| [Key::value(root), Key::group(root)]);
            matches!(*list, Expr::Cell(_))
                && !roots.is_empty()
                && !keys.filter_map(|key| self.names.scope.get(&key)).any(changes)
        };
        let anchor = self.body.open_loops().iter().find(leaves_alone).copied().unwrap_or(id);
        let spans = self.body.cell("spans", list_of(Type::Int(Prim::I128)));
        self.body[anchor].before.push(Action::Assign(spans, Expr::Call(Function::Spans, list)));
        Ok(fold(BinaryOp::Mul, Expr::Index(Box::new(Expr::Cell(spans)), index), Expr::int(scale)))
    }

    pub fn bits(
        &mut self,
        id: StatementId,
        lsb: bool,
        written: Option<&'m ast::Type>,
        body: &'m [ast::Statement],
    ) -> Lowering<Construct> {
        let is_shared =
            written.is_some_and(|ty| ty.to_string() == "shared") && self.declared.get("shared").is_none();
        let written = written.filter(|_| !is_shared);
        let container = written.map(|ty| self.container(ty)).transpose();
        self.body.in_bits = Some(if written.is_some() { BitsKind::Integer } else { BitsKind::Stream });
        let was_broken = std::mem::take(&mut self.report.has_failed);
        let body = self.block(body);
        self.body.in_bits = None;
        let (is_whole, span) = (!self.report.has_failed, self.body[id].span);
        self.report.has_failed |= was_broken;
        let widths = body.iter().filter_map(|&id| match self.body.field(id)?.wire {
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
            return Err(self.report.hinted(Code::BitsDoNotFill, span, message, hint));
        }
        Ok(Construct::Ready(StatementKind::Bits(Bits { lsb, container, is_shared, body, note: None })))
    }

    pub fn container(&mut self, ty: &'m ast::Type) -> Lowering<IntWire> {
        let int = match self.resolve(ty)?.kind {
            TypeKind::Int(int) if int.bits <= 64 => Some(self.int_wire(int, ty.span)?),
            _ => None,
        };
        let int = int
            .filter(|int| matches!(int.encoding, IntEncoding::Bytes(_)))
            .map(|int| IntWire { signed: false, ..int });
        int.ok_or_else(|| {
            let message = format!("bit fields fill an integer of 1 to 8 bytes, not `{ty}`");
            self.report.error(Code::Mismatch, ty.span, message)
        })
    }

    /// What something is aligned to, unless that is a constant below 1.
    fn positive(&mut self, to: Expr, written: &'m ast::Expr) -> Lowering<Expr> {
        if let Some(multiple) = to.as_int().filter(|&multiple| multiple <= 0) {
            let message = format!("nothing can be aligned to {multiple}");
            return Err(self.report.error(Code::OutOfRange, written.span, message));
        }
        Ok(to)
    }

    /// `pool names[size]`, which is a region with nothing else in it.
    pub fn pool(&mut self, written: &'m ast::Statement, size: &'m ast::Length) -> Lowering<Construct> {
        if self.body.in_bits.is_some() {
            let message = "a pool cannot stand among bit fields";
            return Err(self.report.error(Code::Misplaced, written.span, message));
        }
        let (size, inner) = (self.region_size(size), self.body.open(written));
        let text =
            outline::pool_in(written).map(|(name, _)| format!("pool {}", name.text)).unwrap_or_default();
        self.body[inner].doc.clear();
        let pool = StatementKind::Unread { count: None, is_pool: true, text, note: None };
        self.close(inner, written, Ok(Construct::Ready(pool)));
        let region = Within { size: Some(size?), codec: None, body: vec![inner] };
        Ok(Construct::Ready(StatementKind::Within(region)))
    }

    /// The name and the size of a pool, unless the statement is none or the spec has a type called `pool`.
    pub fn pool_in(&self, written: &'m ast::Statement) -> Option<(&'m ast::Name, &'m ast::Length)> {
        outline::pool_in(written).filter(|_| !self.is_declared("pool"))
    }

    pub fn align(&mut self, written: &'m ast::Expr, fill: Option<&'m ast::Expr>) -> Lowering<Construct> {
        let fill = fill.map_or(Ok(0), |fill| self.constant_in(fill, Range::of_bits(8, false)));
        let to = self.multiple(written).and_then(|to| self.positive(to, written))?;
        let (text, fill) = (self.declared.quote(written), fill? as u8);
        Ok(Construct::Ready(StatementKind::Align { to, text, fill, note: None }))
    }
}

/// The names at the start of the paths that have an index.
fn lists_in<'m>(written: &'m ast::Expr, roots: &mut Vec<&'m str>) {
    match (&written.kind, outline::root_of(written)) {
        (ExprKind::Index(..) | ExprKind::Member(..), ast::Expr { kind: ExprKind::Name(name), .. }) => {
            roots.push(name)
        }
        _ => outline::operands(written).into_iter().for_each(|operand| lists_in(operand, roots)),
    }
}
