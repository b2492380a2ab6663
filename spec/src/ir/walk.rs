//! Reaching the expressions and amounts of a statement.

use std::collections::HashMap;

use super::{
    Action, Amount, ByteOrder, CodecKind, Duty, Encoding, Expr, IntWire, Length, Lookahead, LoopKind,
    Position, Role, Solve, Statement, StatementKind, Wire,
};

impl Length {
    /// Its amount, if an expression gives it.
    pub fn amount_mut(&mut self) -> Option<&mut Amount> {
        match self {
            Self::Exact(amount) => Some(amount),
            _ => None,
        }
    }
}

impl Wire {
    /// The lengths of its arrays and its run, outermost first, and the arguments of its record.
    pub fn parts_mut(&mut self) -> (Vec<&mut Length>, &mut [Expr]) {
        match self {
            Self::Run { length, .. } => (vec![length], &mut []),
            Self::Array { element, length, .. } => {
                let (mut lengths, arguments) = element.parts_mut();
                lengths.insert(0, length);
                (lengths, arguments)
            }
            Self::Record(_, arguments) | Self::Extern(_, arguments, _) => (Vec::new(), arguments),
            Self::Computed(value) => (Vec::new(), std::slice::from_mut(value)),
            _ => (Vec::new(), &mut []),
        }
    }
}

impl Action {
    /// The cell that it changes.
    pub fn cell(&self) -> Option<super::CellId> {
        match self {
            Self::Assign(cell, _) | Self::Push(cell, _) | Self::Clear(cell) => Some(*cell),
            Self::Settle(_) => None,
        }
    }

    /// The expression that it evaluates itself.
    pub fn value_mut(&mut self) -> Option<&mut Expr> {
        match self {
            Self::Assign(_, value) | Self::Push(_, value) => Some(value),
            Self::Clear(_) | Self::Settle(_) => None,
        }
    }
}

impl Solve {
    fn exprs_mut(&mut self) -> [&mut Expr; 2] {
        [&mut self.target, &mut self.rest]
    }
}

impl Amount {
    /// Its value, and the expressions of its duty.
    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        let mut exprs = vec![&mut self.value];
        if let Duty::Solve(solve) = &mut self.duty {
            exprs.extend(solve.exprs_mut());
        }
        exprs
    }
}

impl StatementKind {
    /// Its amounts, and its other expressions but for those of actions and of the statements in it.
    pub fn parts_mut(&mut self) -> (Vec<&mut Amount>, Vec<&mut Expr>) {
        let (mut amounts, mut exprs) = (Vec::new(), Vec::new());
        match self {
            Self::Field(field) => {
                let (lengths, arguments) = field.wire.parts_mut();
                for length in lengths {
                    amounts.extend(length.amount_mut());
                }
                exprs.extend(arguments);
                match &mut field.role {
                    Role::Computed(value) | Role::Default(_, value) => exprs.push(value),
                    Role::Deferred { captures, value, .. } => {
                        exprs.extend(&mut captures[..]);
                        exprs.push(value);
                    }
                    _ => {}
                }
            }
            Self::If(branch) => {
                exprs.push(&mut branch.condition.test);
                for (_, offset) in &mut branch.nulls {
                    exprs.push(offset);
                }
            }
            Self::Loop(repeat) => match &mut repeat.kind {
                LoopKind::Count { count, start, .. } => {
                    amounts.push(count);
                    exprs.push(start);
                }
                LoopKind::Until(condition) | LoopKind::While(condition) => exprs.push(&mut condition.test),
                LoopKind::ToEnd => {}
            },
            Self::Match(choice) => {
                exprs.push(&mut choice.subject);
                if let Some(tag) = &mut choice.tag {
                    exprs.push(&mut tag.value);
                    if let Some(solve) = &mut tag.solve {
                        exprs.extend(solve.exprs_mut());
                    }
                }
            }
            Self::Within(region) => {
                amounts.extend(region.size.as_mut().and_then(Length::amount_mut));
                if let Some(codec) = &mut region.codec {
                    amounts.extend(codec.size.as_mut());
                    if let CodecKind::Extern(_, arguments) | CodecKind::Transform(_, arguments) =
                        &mut codec.kind
                    {
                        exprs.extend(&mut arguments[..]);
                    }
                }
            }
            Self::At(placed) => {
                if let Position::Offset(offset) = &mut placed.position {
                    amounts.push(offset);
                }
                exprs.extend(placed.length.as_mut());
                exprs.extend(placed.inside.iter_mut().flat_map(|inside| &mut inside.bounds));
                exprs.extend(placed.align.as_mut().map(|(multiple, _)| multiple));
            }
            Self::Shared(shared) => {
                amounts.push(&mut shared.key);
                exprs.extend(&mut shared.by[..]);
            }
            Self::Align { to: value, .. } | Self::Let { value, .. } => exprs.push(value),
            Self::Unread { count, .. } => exprs.extend(count.as_mut()),
            Self::Assert(condition) => exprs.push(&mut condition.test),
            Self::Remember { key, value, .. } => exprs.extend([key, value]),
            Self::Bits(_) | Self::Scope(..) | Self::ReadOnly(_) | Self::Mark(_) => {}
        }
        (amounts, exprs)
    }

    /// All its expressions, but for those of actions and of the statements in it.
    pub fn exprs_mut(&mut self) -> Vec<&mut Expr> {
        let ((amounts, mut others), mut exprs) = (self.parts_mut(), Vec::new());
        for amount in amounts {
            exprs.append(&mut amount.exprs_mut());
        }
        exprs.append(&mut others);
        exprs
    }
}

impl Wire {
    /// Adds the integers in it to `ints`, and its other byte orders to `orders`.
    fn layouts<'w>(&'w mut self, ints: &mut Vec<&'w mut IntWire>, orders: &mut Vec<&'w mut ByteOrder>) {
        let length = match self {
            Self::Int(int) | Self::Bool(int) | Self::Enum(_, int) => return ints.push(int),
            Self::Float(_, order)
            | Self::Half(_, order)
            | Self::Param(_, order)
            | Self::Extern(.., order) => {
                return orders.push(order);
            }
            Self::Record(..) | Self::Computed(_) => return,
            Self::Run { encoding, length, .. } => {
                if let Encoding::Utf16(order) = encoding {
                    orders.push(order);
                }
                length
            }
            Self::Array { element, length, .. } => {
                element.layouts(ints, orders);
                length
            }
        };
        if let Length::Prefix(int) = length {
            ints.push(int);
        }
    }
}

impl StatementKind {
    fn layouts(&mut self) -> (Vec<&mut IntWire>, Vec<&mut ByteOrder>) {
        let (mut ints, mut orders) = (Vec::new(), Vec::new());
        match self {
            Self::Field(field) => field.wire.layouts(&mut ints, &mut orders),
            Self::Bits(bits) => ints.extend(&mut bits.container),
            _ => {}
        }
        (ints, orders)
    }

    /// The byte orders of its own bytes.
    pub fn orders_mut(&mut self) -> Vec<&mut ByteOrder> {
        let (ints, orders) = self.layouts();
        ints.into_iter().filter_map(IntWire::order_mut).chain(orders).collect()
    }

    /// The cells that the layout of its own bytes depends on. Both engines read them, as they do its expressions.
    pub fn layout_cells(&mut self) -> Vec<super::CellId> {
        let (ints, orders) = self.layouts();
        let cells =
            ints.into_iter().map(IntWire::cell_mut).chain(orders.into_iter().map(ByteOrder::cell_mut));
        cells.flatten().map(|cell| *cell).collect()
    }
}

impl Statement {
    /// Its actions, and those of its iterations.
    pub fn actions_mut(&mut self) -> impl Iterator<Item = &mut Action> {
        let mut actions = Vec::from_iter(&mut self.before);
        if let StatementKind::Loop(repeat) = &mut self.kind {
            actions.extend(&mut repeat.each_before);
            actions.extend(&mut repeat.each_after);
        }
        actions.extend(&mut self.after);
        actions.into_iter()
    }

    /// Whether `test` holds for any part of an expression of it or of its actions.
    pub fn evaluates(&mut self, mut test: &mut dyn FnMut(&Expr) -> bool) -> bool {
        self.kind.exprs_mut().into_iter().any(|expr| expr.any(&mut test))
            || self.actions_mut().filter_map(Action::value_mut).any(|expr| expr.any(&mut test))
    }
}

impl super::Spec {
    /// If a computed value is that of a `same`: the text of each copy that it states, and a list of the others.
    pub fn copies_in(&self, value: &Expr) -> Vec<(String, String)> {
        let stated_in = |whole: &Expr| {
            let mut found = Vec::new();
            whole.any(&mut |part| {
                if let Expr::Apply(super::Operation::Table(table, super::Query::Differs { fact, text }), _) =
                    part
                {
                    found.push(((*table, fact.clone()), text.clone()));
                }
                false
            });
            found
        };
        let (own, mut all) = (stated_in(value), Vec::new());
        for record in self.records.iter().filter(|_| !own.is_empty()) {
            for statement in &record.statements {
                if let StatementKind::Field(super::Field { wire: Wire::Computed(other), .. }) =
                    &statement.kind
                {
                    let stated = stated_in(other)
                        .into_iter()
                        .map(|(fact, text)| (fact, text, std::ptr::eq(other, value)));
                    all.extend(stated.map(|(fact, text, is_own)| (fact, text, is_own, &record.name)));
                }
            }
        }
        let with_others = |(fact, text): (_, String)| {
            let others =
                all.iter().filter(|(other, said, is_own, _)| *other == fact && !(*is_own && *said == text));
            let mut others: Vec<_> =
                others.map(|(_, said, _, record)| format!("`{said}` in {record}")).collect();
            others.dedup();
            (text, if others.is_empty() { "it was before".into() } else { others.join(", ") })
        };
        own.into_iter().map(with_others).collect()
    }

    /// For each slot of a shape that is always there, what its field's `initial` says: its value in a `Default`.
    pub fn initials(&self, id: super::ShapeId) -> Vec<Option<&super::Constant>> {
        let statements = self[self[id].record].statements.iter();
        let given: HashMap<_, _> = statements
            .filter_map(|statement| match &statement.kind {
                StatementKind::Field(field) => Some((statement.span, field.initial.as_ref()?)),
                _ => None,
            })
            .collect();
        self[id].slots.iter().map(|slot| given.get(&slot.span).copied().filter(|_| !slot.optional)).collect()
    }
}

impl super::Record {
    /// Calls `visit` with each of its actions.
    pub fn visit_actions(&mut self, visit: &mut dyn FnMut(&mut Action)) {
        self.before.iter_mut().for_each(&mut *visit);
        for statement in &mut self.statements {
            for action in statement.actions_mut() {
                visit(action);
            }
        }
        self.after.iter_mut().for_each(&mut *visit);
    }

    /// Calls `visit` with each of its whole expressions.
    pub fn visit_exprs(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        self.visit_actions(&mut |action| {
            if let Some(value) = action.value_mut() {
                visit(value);
            }
        });
        for statement in &mut self.statements {
            for expr in statement.kind.exprs_mut() {
                visit(expr);
            }
        }
    }
}

impl Expr {
    /// Calls `visit` with each part of it, operands first.
    pub fn visit_mut(&mut self, visit: &mut dyn FnMut(&mut Expr)) {
        for operand in self.operands_mut() {
            operand.visit_mut(visit);
        }
        visit(self);
    }

    /// The cells that it reads.
    pub fn cells(&self) -> Vec<super::CellId> {
        let mut cells = Vec::new();
        self.any(&mut |part| {
            match *part {
                Self::Cell(cell) => cells.push(cell),
                Self::Lookahead(Lookahead::Peek(mut int, _), _) => cells.extend(int.cell_mut().copied()),
                _ => {}
            }
            false
        });
        cells
    }

    /// The cell that it is, or is an element of.
    pub fn source(&self) -> Option<super::CellId> {
        match self {
            Self::Cell(cell) => Some(*cell),
            Self::Index(list, _) if matches!(**list, Self::Cell(_)) => list.source(),
            _ => None,
        }
    }
}
