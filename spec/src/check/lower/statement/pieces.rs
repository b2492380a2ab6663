//! Content that the file breaks up: `piece` with `through joined`, `through blocks` and `through stuffed`.

use crate::ast::{self, ExprKind, TypeKind};
use crate::check::body::{Construct, DefKind, Given};
use crate::check::lower::Lowerer;
use crate::check::orders;
use crate::check::report::Lowering;
use crate::diagnostic::Code;
use crate::functions::Transform;
use crate::ir::{
    Action, ByteOrder, Codec, CodecKind, Constant, Expr, Extent, IntEncoding, Length, LoopKind, Pieces,
    Range, StatementId, StatementKind, Type, Within,
};

const SIZES: Range = Range { min: 1, max: u32::MAX as i128 };

impl<'m> Lowerer<'m> {
    /// The length of a field that is a `piece`.
    pub fn piece_length(&self, field: &'m ast::Field) -> Option<&'m ast::Length> {
        let TypeKind::Array { element, length, .. } = &field.ty.kind else { return None };
        self.is_word(element, "piece").then_some(length)
    }

    pub fn piece(&mut self, id: StatementId, length: &'m ast::Length, ty: &ast::Type) -> Lowering<Construct> {
        let started = self.names.started.unwrap_or_else(|| self.body.cell("started", Type::Bool));
        self.names.started = Some(started);
        self.names.pieces.push(id);
        if self.body.in_bits.is_some() || self.body.in_view {
            let message = "a `piece` cannot stand among bit fields or under `if reading()`";
            return Err(self.report.error(Code::Misplaced, ty.span, message));
        }
        let size = self.region_size(length)?;
        let (most, step) = self.capacity(&size).unwrap_or((SIZES.max, 1));
        self.body[id].after.push(Action::Assign(started, Expr::Const(Constant::Bool(true))));
        let operands = vec![Expr::Cell(started), Expr::int(most), Expr::int(step)];
        let (kind, text) = (CodecKind::Transform(Transform::Piece, operands), ty.to_string());
        let codec =
            Codec { kind, text, size: None, order: None, extent: Extent::Region, note: None, gaps: None };
        let region = Within { size: Some(size), codec: Some(codec), body: Vec::new() };
        Ok(Construct::Ready(StatementKind::Within(region)))
    }

    /// The most that a size can say, and what it counts in steps of.
    fn capacity(&self, size: &Length) -> Option<(i128, i128)> {
        let Length::Exact(amount) = size else { return None };
        if let Some(size) = amount.value.as_int() {
            return Some((size.min(SIZES.max), 1));
        }
        let linear = self.facts.linear(&self.body, &amount.value, false)?;
        let most = linear.target.sources.iter().filter_map(|(def, _)| {
            let DefKind::Field(id) = self.body.def(*def).kind else { return None };
            let Range { min, max } = self.body.field(id)?.wire.leaf().int()?.range();
            (if linear.scale > 0 { max } else { min })
                .checked_mul(linear.scale)?
                .checked_add(linear.rest.as_int()?)
        });
        let step = linear
            .scale
            .checked_abs()
            .filter(|step| linear.rest.as_int().is_some_and(|rest| rest % step == 0));
        Some((most.min()?.clamp(0, SIZES.max), step.unwrap_or(1)))
    }

    /// Takes the pieces so far, and gives the operands of their codec.
    pub fn joined(
        &mut self,
        id: StatementId,
        name: &ast::Name,
        arguments: &'m [ast::Expr],
        is_sized: bool,
    ) -> Lowering<Vec<Expr>> {
        let (pieces, started) = (std::mem::take(&mut self.names.pieces), self.names.started.take());
        let Some(started) = started.filter(|_| !is_sized) else {
            let message = "`through joined` stands by itself, after a `piece` of its own record";
            let hint = "write `piece[size]` where the bytes lie, and `through joined:` after the last";
            return Err(self.report.hinted(Code::Misplaced, name.span, message, hint));
        };
        if let Some(&piece) =
            pieces.iter().find(|&&piece| !self.body.encloses(self.body.branch, self.body[piece].branch))
        {
            let message = "this `piece` may be read without the `through joined` that follows it";
            let hint = "move that out of its condition, loop or arm";
            return Err(self.report.hinted(Code::Misplaced, self.body[piece].span, message, hint));
        }
        let wanted = arguments.len().min(1);
        self.report.count_arguments("joined", name.span, "argument", wanted, arguments.len())?;
        let limit = arguments.first().map_or(Ok(SIZES.max), |most| self.constant_in(most, SIZES))?;
        let sizes: Vec<_> = pieces.iter().map(|&piece| (piece, self.limit(piece, limit))).collect();
        for &piece in &pieces {
            let loops = self.body.branch_of(piece).loops[self.body.open_loops().len()..].to_vec();
            for of in loops {
                let follows =
                    |other: StatementId| other > of && self.body[other].branch == self.body[of].branch;
                let reserve: i128 =
                    sizes.iter().filter(|(other, _)| follows(*other)).map(|(_, most)| most).sum();
                let (reserve, may_end_empty) = (reserve.min(SIZES.max) as usize, !self.ends_on_a_guess(of));
                self.body.facts(of).pieces =
                    Some(Pieces { started: Expr::Cell(started), reserve, may_end_empty });
            }
        }
        self.body[id].after.push(Action::Clear(started));
        Ok(vec![Expr::Cell(started)])
    }

    /// Keeps a fresh piece within `limit`, and returns its most bytes.
    fn limit(&mut self, piece: StatementId, limit: i128) -> i128 {
        let Construct::Ready(StatementKind::Within(Within { codec: Some(codec), .. })) =
            &mut self.body[piece].kind
        else {
            return 0;
        };
        let CodecKind::Transform(_, operands) = &mut codec.kind else { return 0 };
        let most = operands[1].as_int().unwrap_or(0).min(limit);
        operands[1] = Expr::int(most);
        most
    }

    /// Whether the condition of a loop looks ahead, or reads a field that waits for later ones.
    fn ends_on_a_guess(&self, id: StatementId) -> bool {
        let Construct::Loop(repeat) = &self.body[id].kind else { return false };
        let LoopKind::Until(condition) = &repeat.kind else { return false };
        let mut fields = (id.0..self.body[id].end).filter_map(|inner| self.body.field(StatementId(inner)));
        let cells = condition.test.cells();
        condition.test.any(&mut |part| matches!(part, Expr::Lookahead(..)))
            || fields
                .any(|field| matches!(field.given, Given::Deferred { .. }) && cells.contains(&field.cell))
    }

    /// Reports a piece that the record leaves over.
    pub fn refuse_loose_pieces(&mut self) {
        if let Some(&piece) = self.names.pieces.first() {
            let (message, hint) =
                ("nothing reads this `piece`", "write `through joined:` after the last one");
            self.report.hinted(Code::Misplaced, self.body[piece].span, message, hint);
        }
    }

    /// `blocks(u8)` and its byte order. The operands are the bits of a size, and whether it is big-endian.
    pub fn blocks(
        &mut self,
        name: &ast::Name,
        arguments: &'m [ast::Expr],
    ) -> Lowering<(CodecKind, ByteOrder)> {
        if let [ast::Expr { kind: ExprKind::Name(ty), span }] = arguments {
            let int = self.types(|types, bindings| types.int_named(ty, *span, bindings))?;
            let int = self.int_wire(int, *span)?;
            if let (IntEncoding::Bytes(order), false, ..=64) = (int.encoding, int.signed, int.bits) {
                let operands = vec![Expr::int(int.bits.into()), orders::as_bool(order)];
                return Ok((CodecKind::Transform(Transform::Blocks, operands), order));
            }
        }
        let message = "`blocks` takes the type of each block's size, which is unsigned and has a fixed width";
        let hint = "write `blocks(u8)`, or spell the blocks out with `piece` and `through joined`";
        Err(self.report.hinted(Code::Arguments, name.span, message, hint))
    }

    pub fn stuffed(&mut self, name: &ast::Name, arguments: &'m [ast::Expr]) -> Lowering<Vec<Expr>> {
        let forms = self.values(arguments)?;
        let is_form = |form: &Expr| matches!(form, Expr::Const(Constant::Bytes(bytes)) if !bytes.is_empty());
        if !forms.is_empty() && forms.len() % 2 == 0 && forms.iter().all(is_form) {
            return Ok(forms);
        }
        let message = "`stuffed` takes pairs of byte literals: some bytes, and how the file spells them";
        let hint = r#"write `stuffed(b"\xFF", b"\xFF\x00")`"#;
        Err(self.report.hinted(Code::Arguments, name.span, message, hint))
    }
}
