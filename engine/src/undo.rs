//! Taking back what an arm of a `try` has done to cells, at a cost in proportion to what it did.

use crate::Value;

/// What the cells were before the arms that are being read changed them.
#[derive(Default)]
pub(crate) struct Undo {
    /// The innermost of those arms.
    arm: Arm,
    /// How many arms there have been.
    arms: u64,
    saved: Vec<Saved>,
    /// For each cell, the number of the arm that has last saved it.
    saved_by: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Arm {
    number: u64,
    /// How many cells there were when it started. Later ones end with it.
    cells: usize,
}

struct Saved {
    cell: usize,
    value: Value,
    saved_by: u64,
}

/// The start of an arm.
pub(crate) struct Mark {
    outer: Arm,
    saved: usize,
}

impl Undo {
    pub fn mark(&mut self, cells: &[Value]) -> Mark {
        self.arms += 1;
        self.saved_by.resize(self.saved_by.len().max(cells.len()), 0);
        let outer = std::mem::replace(&mut self.arm, Arm { number: self.arms, cells: cells.len() });
        Mark { outer, saved: self.saved.len() }
    }

    #[inline]
    pub fn before_change(&mut self, cells: &[Value], cell: usize) {
        if cell < self.arm.cells && self.saved_by[cell] != self.arm.number {
            let saved_by = std::mem::replace(&mut self.saved_by[cell], self.arm.number);
            self.saved.push(Saved { cell, value: cells[cell].clone(), saved_by });
        }
    }

    /// Ends an arm that has read. The one around it takes over what it lacks.
    pub fn keep(&mut self, Mark { outer, saved }: Mark) {
        self.saved[saved..].iter().for_each(|old| self.saved_by[old.cell] = outer.number);
        let is_needless = |old: &mut Saved| old.cell >= outer.cells || old.saved_by == outer.number;
        self.saved.extract_if(saved.., is_needless).for_each(drop);
        self.arm = outer;
    }

    /// Ends one that has not.
    pub fn rewind(&mut self, cells: &mut Vec<Value>, mark: Mark) {
        cells.truncate(self.arm.cells);
        for Saved { cell, value, saved_by } in self.saved.drain(mark.saved..) {
            (cells[cell], self.saved_by[cell]) = (value, saved_by);
        }
        self.arm = mark.outer;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(undo: &mut Undo, cells: &mut [Value], cell: usize, number: i128) {
        undo.before_change(cells, cell);
        cells[cell] = Value::int(number);
    }

    #[test]
    fn an_outer_arm_takes_back_what_inner_ones_have_kept() {
        let (mut undo, mut cells) = (Undo::default(), vec![Value::int(1), Value::int(2)]);
        let outer = undo.mark(&cells);
        set(&mut undo, &mut cells, 0, 10);
        cells.push(Value::int(3));
        for number in 20..30 {
            let inner = undo.mark(&cells);
            (0..3).for_each(|cell| set(&mut undo, &mut cells, cell, number));
            undo.keep(inner);
        }
        assert_eq!(undo.saved.len(), 2);

        let inner = undo.mark(&cells);
        set(&mut undo, &mut cells, 1, 99);
        undo.rewind(&mut cells, inner);
        assert_eq!(cells, [29; 3].map(Value::int));
        undo.rewind(&mut cells, outer);
        assert_eq!(cells, [1, 2].map(Value::int));
    }
}
