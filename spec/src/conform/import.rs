//! Finding an imported integer, such as `head.version`, in the value that exports it.
//!
//! The record that exports it is followed backwards from its end, until the cell is an expression of stored fields.

use std::cell::Cell;

use super::IsOpaque;
use crate::ir::{
    Action, CellId, Constant, Early, Expr, Field, Function, If, Import, Operation, Record, Role, Source,
    Spec, StatementId, StatementKind, Type, Wire,
};
use crate::types::in_cell;

/// How many cells are followed for one import. It bounds the time, the stack and the size of the result.
const MOST_CELLS: usize = 48;

/// What `import` copies, in terms of the field's value; none if the value alone does not say.
pub(super) fn member(spec: &Spec, is_opaque: IsOpaque<'_>, field: &Field, import: &Import) -> Option<Expr> {
    let found = exported(spec, Expr::Cell(field.cell), &field.wire, import.export, &Cell::new(MOST_CELLS))?;
    let is_hidden = |part: &Expr| match part {
        Expr::Member { shape, name, .. } => is_opaque(*shape, spec.member(*shape, name).0),
        _ => false,
    };
    (!found.any(&mut |part| is_hidden(part))).then_some(found)
}

fn exported(spec: &Spec, base: Expr, wire: &Wire, export: usize, fuel: &Cell<usize>) -> Option<Expr> {
    let Wire::Record(id, _) = wire else { return None };
    let record = &spec[*id];
    let search = Search { spec, record, base, fuel };
    let unset = |cell: CellId| match record[cell].ty {
        _ if record.inputs.iter().any(|input| input.cell == cell) => None,
        Type::Int(_) => Some(Expr::int(0)),
        Type::Bool => Some(Expr::Const(Constant::Bool(false))),
        _ => None,
    };
    let start = |cell| search.actions(&record.before, cell, &unset);
    search.actions(&record.after, *record.exports.get(export)?, &|cell| {
        search.block(&record.body, cell, &start)
    })
}

/// What each cell holds before some part of the record.
type Before<'b> = &'b dyn Fn(CellId) -> Option<Expr>;

/// Its methods give what a cell holds after a part of the record.
struct Search<'s> {
    spec: &'s Spec,
    record: &'s Record,
    /// The record's value.
    base: Expr,
    fuel: &'s Cell<usize>,
}

impl Search<'_> {
    fn block(&self, block: &[StatementId], cell: CellId, before: Before) -> Option<Expr> {
        let Some(last) = block.iter().rposition(|&id| self.sets(id, cell)) else { return before(cell) };
        self.fuel.set(self.fuel.get().checked_sub(1)?);
        let statement = &self.record[block[last]];
        let start =
            |cell| self.actions(&statement.before, cell, &|cell| self.block(&block[..last], cell, before));
        self.actions(&statement.after, cell, &|cell| self.statement(&statement.kind, cell, &start))
    }

    fn sets(&self, id: StatementId, cell: CellId) -> bool {
        let statement = &self.record[id];
        has(&statement.before, cell) || has(&statement.after, cell) || self.kind_sets(&statement.kind, cell)
    }

    fn kind_sets(&self, kind: &StatementKind, cell: CellId) -> bool {
        let is_own = match kind {
            StatementKind::Field(field) => field.cell == cell || import_of(field, cell).is_some(),
            StatementKind::Let { cell: own, .. } => *own == cell,
            StatementKind::Loop(repeat) => has(&repeat.each_before, cell) || has(&repeat.each_after, cell),
            _ => false,
        };
        is_own || kind.blocks().iter().any(|block| block.iter().any(|&id| self.sets(id, cell)))
    }

    fn actions(&self, actions: &[Action], cell: CellId, before: Before) -> Option<Expr> {
        let Some(last) = actions.iter().rposition(|action| action.cell() == Some(cell)) else {
            return before(cell);
        };
        let Action::Assign(_, value) = &actions[last] else { return None };
        self.put_in(value, &|cell| self.actions(&actions[..last], cell, before))
    }

    fn statement(&self, kind: &StatementKind, cell: CellId, before: Before) -> Option<Expr> {
        match kind {
            _ if !self.kind_sets(kind, cell) => before(cell),
            StatementKind::Field(field) => self.field(field, cell, before),
            StatementKind::Let { value, .. } => self.put_in(value, before),
            StatementKind::If(branch) => self.branch(branch, cell, before),
            StatementKind::Within(_)
            | StatementKind::At(_)
            | StatementKind::Bits(_)
            | StatementKind::Scope(..) => self.block(kind.blocks()[0], cell, before),
            _ => None,
        }
    }

    fn branch(&self, branch: &If, cell: CellId, before: Before) -> Option<Expr> {
        let (then, otherwise) =
            (self.block(&branch.then, cell, before)?, self.block(&branch.otherwise, cell, before)?);
        // An absent field counts as 0 anyway.
        let is_stored = |slots: &[usize], value: &Expr| slots.iter().any(|&slot| self.slot(slot) == *value);
        let is_zero = matches!(otherwise, Expr::Const(Constant::Int(0) | Constant::Bool(false)));
        if then == otherwise || is_zero && is_stored(&branch.then_only, &then) {
            return Some(then);
        }
        let test = self.put_in(&branch.condition.test, before)?;
        let is_number = matches!(self.record[cell].ty, Type::Int(_) | Type::Bool | Type::Float(_));
        is_number.then(|| Expr::If(test.into(), then.into(), otherwise.into()))
    }

    fn field(&self, field: &Field, cell: CellId, before: Before) -> Option<Expr> {
        let is_optional = |slot: usize| self.spec[self.record.shape].slots[slot].optional;
        match (&field.role, import_of(field, cell)) {
            (Role::Stored(slot), Some(import)) => {
                exported(self.spec, self.slot(*slot), &field.wire, import.export, self.fuel)
            }
            (_, Some(_)) => None,
            (Role::Stored(slot), _) => Some(self.slot(*slot)),
            (Role::Computed(value), _) => self.put_in(value, before),
            (Role::Default(slot, value), _) => {
                let is_given = Expr::Apply(Operation::Has, vec![self.slot(*slot)]);
                Some(Expr::If(is_given.into(), self.slot(*slot).into(), self.put_in(value, before)?.into()))
            }
            (&Role::Early(Early { slot, source: Source::Length { scale: 1, offset: 0, .. }, .. }), _) => {
                (!is_optional(slot)).then(|| Expr::Call(Function::Len, self.slot(slot).into()))
            }
            _ => None,
        }
    }

    fn slot(&self, slot: usize) -> Expr {
        let (shape, slot) = (self.record.shape, &self.spec[self.record.shape].slots[slot]);
        Expr::Member {
            base: self.base.clone().into(),
            shape,
            name: slot.name.clone(),
            ty: in_cell(&slot.ty, self.spec),
        }
    }

    /// An expression with what its cells hold in their place.
    fn put_in(&self, value: &Expr, cells: Before) -> Option<Expr> {
        if let Expr::Cell(cell) = value {
            self.fuel.set(self.fuel.get().checked_sub(1)?);
            return cells(*cell);
        }
        let mut whole = Some(value).filter(|value| super::known::is_pure(value))?.clone();
        for operand in whole.operands_mut() {
            *operand = self.put_in(operand, cells)?;
        }
        Some(whole)
    }
}

fn has(actions: &[Action], cell: CellId) -> bool {
    actions.iter().any(|action| action.cell() == Some(cell))
}

fn import_of(field: &Field, cell: CellId) -> Option<&Import> {
    field.imports.iter().find(|import| import.cell == cell)
}
