//! Fields as events.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use sniff_spec::ir::{
    BinaryOp, ByteOrder, CellId, Constant, Encoding, Endian, Expr, Field, IntEncoding, IntWire, Length,
    NumberId, Progress, Record, RecordId, Role, Spec, Spelling, StatementId, StatementKind, Wire,
};

use super::flow::few;
use super::{Lowering, term};
use crate::proof::program::{Expansion, Kind, Opaque, Term, Var};
use crate::proof::word::Width;

/// The fields whose values name later ones.
pub fn deferred(record: &Record) -> impl Iterator<Item = StatementId> {
    (0..record.statements.len()).map(StatementId).filter(|&id| {
        matches!(record[id].kind, StatementKind::Field(Field { role: Role::Deferred { .. }, .. }))
    })
}

/// A field, or an element of it.
#[derive(Clone)]
struct Part<'f> {
    field: &'f Field,
    /// Where it is stored.
    path: Option<String>,
    /// Whether an expression needs its value.
    needed: bool,
    is_element: bool,
    /// What spells out the field's arrays.
    expansion: Expansion,
}

impl Part<'_> {
    fn element(&self, index: &str) -> Self {
        Self {
            path: self.path.as_ref().map(|path| format!("{path}[{index}]")),
            is_element: true,
            ..self.clone()
        }
    }
}

impl Lowering<'_> {
    pub(super) fn field(&mut self, id: StatementId, field: &Field) {
        let expansion = Expansion::Statement((self.frame().record, id));
        let cell = self.frame().cells[field.cell.0];
        let slot = field.role.slot();
        let literal = literal(field);
        if let Some((bytes, value)) = literal.as_ref().filter(|_| self.is_expanded(expansion)) {
            for &expected in bytes {
                let byte = self.integer(IntWire::BYTE, Kind::Int);
                self.require(Term::binary(BinaryOp::Eq, Term::Var(byte), Term::int(expected.into())));
            }
            return self.set(cell, Term::Const((*value).clone()));
        }
        for &(table, _) in &field.uses {
            self.event(Kind::Uses(self.table(table)), Vec::new());
        }
        if matches!(field.wire, Wire::Array { .. }) {
            for import in &field.imports {
                let list = self.frame().cells[import.cell.0];
                self.program.variables[list].depth = self.program.variables[list].depth.min(self.depth);
                self.set(list, Term::int(0));
            }
        }
        let expected = self.expected(field);
        let needed = self.record()[field.cell].read || expected.is_some() || self.frame().handle.is_some();
        let path = slot.map(|slot| self.slot_path(slot));
        let value = self.wire(&field.wire, &Part { field, path, needed, is_element: false, expansion });
        if literal.is_some() {
            self.offer(expansion);
        }
        self.set(cell, Term::Var(value));
        self.role(id, field, value, expected);
    }

    /// What a field's value is compared with, or what it captures.
    fn expected(&mut self, field: &Field) -> Option<Vec<Term>> {
        let exprs = match &field.role {
            Role::Computed(value) | Role::Default(_, value) => std::slice::from_ref(value),
            Role::Deferred { captures, .. } => captures,
            _ => return None,
        };
        let mut keep = |expr| {
            let value = self.term(expr);
            Term::Var(self.keep(Width::ANY, value))
        };
        Some(exprs.iter().map(&mut keep).collect())
    }

    /// Lets the latest event be spelled out.
    fn offer(&mut self, expansion: Expansion) {
        let latest = self.steps.iter_mut().rev().find_map(|step| match step {
            super::Step::Event(event) => Some(event),
            _ => None,
        });
        if let Some(event) = latest {
            event.expansion = Some(expansion);
        }
    }

    fn role(&mut self, id: StatementId, field: &Field, value: Var, expected: Option<Vec<Term>>) {
        let mut expected = expected.unwrap_or_default();
        match &field.role {
            Role::Computed(_) => {
                self.require(Term::binary(BinaryOp::Eq, Term::Var(value), expected.remove(0)))
            }
            Role::Default(..) => self.event(Kind::Default, expected).operands.push(Term::Var(value)),
            Role::Deferred { .. } => {
                let runs = self.frame().unsettled[&id];
                expected.insert(0, Term::Var(value));
                self.set(runs, term::push(runs, expected));
            }
            Role::Stored(slot) => {
                let (shape, record) = (self.frame().shape.0, self.record());
                if let Some(handle) = self.frame().handle.filter(|_| shape == record.shape) {
                    let member = Opaque::Member(self.side.slot(shape, *slot).into(), false);
                    self.define(member, term::width(&record[field.cell].ty), handle, value);
                }
            }
            _ => {}
        }
    }

    /// Checks any one of a deferred field's runs, which stands for all of them.
    pub(super) fn settle(&mut self, id: StatementId) {
        let StatementKind::Field(Field { role: Role::Deferred { slot, captures, value, .. }, .. }) =
            &self.record()[id].kind
        else {
            return;
        };
        let runs = self.frame().unsettled[&id];
        let outer = self.frame().statement.replace(id);
        let part = |place| {
            Term::Apply(Opaque::AnyEntry(place), Width { bits: 128, signed: true }, vec![Term::Var(runs)])
        };
        self.frame().captured = (1..=captures.len()).map(part).collect();
        let end = self.branch(Term::Var(runs), "", |this| {
            let value = this.term(value);
            match slot {
                Some(_) => drop(this.event(Kind::Default, vec![value, part(0)])),
                None => this.require(Term::binary(BinaryOp::Eq, part(0), value)),
            }
        });
        self.land(end);
        self.set(runs, Term::int(0));
        self.frame().statement = outer;
    }

    fn read(&mut self, kind: Kind, operands: Vec<Term>, width: Width) -> Var {
        let value = self.variable(width);
        self.event(kind, operands).target = Some(value);
        value
    }

    pub(super) fn integer(&mut self, mut wire: IntWire, kind: fn(IntWire) -> Kind) -> Var {
        if let Some(note) = wire.note_mut() {
            *note = None;
        }
        let kind = match wire.encoding {
            IntEncoding::Spelled(Spelling::Forms(id, order, _), _) => {
                Kind::Number(forms(self.spec(), id), order)
            }
            _ => kind(wire),
        };
        let width = if matches!(kind, Kind::Bool(_)) {
            Width::BOOL
        } else {
            Width { bits: wire.bits, signed: wire.signed }
        };
        self.read(kind, Vec::new(), width)
    }

    /// Reads a value, and returns the variable that holds it.
    fn wire(&mut self, wire: &Wire, part: &Part<'_>) -> Var {
        self.program.paths.extend(part.path.clone());
        let value = match wire {
            Wire::Int(int) => self.integer(*int, Kind::Int),
            Wire::Bool(int) => self.integer(*int, Kind::Bool),
            Wire::Enum(names, int) => {
                let value = self.integer(*int, Kind::Int);
                self.last_event().names = Some(*names);
                value
            }
            Wire::Half(half, order) => self.read(Kind::Half(*half, *order), Vec::new(), Width::HANDLE),
            Wire::Float(bits, order) => self.read(Kind::Float(*bits, *order), Vec::new(), Width::HANDLE),
            Wire::Run { encoding, length, fill: None } if encoding.is_raw() => {
                return self.array(&Wire::Int(IntWire::BYTE), length, Progress::Sure, part);
            }
            Wire::Run { encoding, length, fill } => {
                let (ending, count) = self.length(length);
                let encoding = if encoding.is_raw() { Encoding::Bytes } else { *encoding };
                let kind = Kind::Run(encoding, ending, fill.map(|fill| (fill.unit, fill.until)));
                self.read(kind, count.into_iter().collect(), Width::HANDLE)
            }
            Wire::Array { element, length, progress, .. } => {
                return self.array(element, length, *progress, part);
            }
            Wire::Record(id, arguments) => return self.call(*id, arguments, part),
            Wire::Extern(id, arguments, _) => {
                let operands = arguments.iter().map(|argument| self.term(argument)).collect();
                self.read(Kind::Extern(self.spec()[*id].name.clone()), operands, Width::HANDLE)
            }
            Wire::Computed(expr) => {
                let (value, width) = (self.term(expr), super::term::width(&self.record().type_of(expr)));
                self.read(Kind::Extern("computed".into()), vec![value], width)
            }
            Wire::Param(place, order) => self.read(Kind::Param(*place, *order), Vec::new(), Width::HANDLE),
        };
        self.name_event(part);
        value
    }

    fn name_event(&mut self, part: &Part<'_>) {
        let event = self.last_event();
        event.path.clone_from(&part.path);
        event.label = part.path.clone().unwrap_or_else(|| part.field.name.clone());
    }

    fn array(&mut self, element: &Wire, length: &Length, progress: Progress, part: &Part<'_>) -> Var {
        let (ending, count) = self.length(length);
        if let Some(path) = &part.path {
            self.mark(path.clone(), Term::int(1));
        }
        let list = self.keep(Width::HANDLE, Term::int(0));
        let read = |this: &mut Self, index: &str| {
            let value = this.wire(element, &part.element(index));
            if part.needed {
                this.set(list, term::push(list, vec![Term::Var(value)]));
            }
        };
        let elements = count.as_ref().and_then(|count| few(count, progress));
        if let Some(elements) = elements.filter(|_| self.is_expanded(part.expansion)) {
            (0..elements).for_each(|index| read(self, &index.to_string()));
            return list;
        }
        let count = count.map(|count| self.keep(Width::ANY, count));
        let event = self.looping(ending, count.map(Term::Var), |this, _| read(this, ""));
        (event.progress, event.expansion) = (progress, elements.map(|_| part.expansion));
        self.name_event(part);
        if let Some(count) = count.filter(|_| part.needed) {
            self.define(Opaque::Len(None), Width::OFFSET, list, count);
        }
        list
    }

    fn call(&mut self, id: RecordId, arguments: &[Expr], part: &Part<'_>) -> Var {
        let callee = &self.spec()[id];
        let mut keep = |argument| {
            let value = self.term(argument);
            self.keep(Width::ANY, value)
        };
        let arguments: Vec<Var> = arguments.iter().map(&mut keep).collect();
        if let Some(path) = &part.path {
            self.mark(path.clone(), Term::int(1));
        }
        let partner = self.side.call(id);
        let is_open = self.frames.iter().any(|frame| frame.record == id);
        let has_room = self.program.variables.len() < super::MOST_VARIABLES;
        if !is_open && has_room && (partner.is_none() || self.is_expanded(Expansion::Record(id))) {
            return self.spell_out(id, &arguments, part);
        }
        let (kind, passed) =
            partner.map_or((Kind::Unpaired, Vec::new()), |(new, passed)| (Kind::Call(new), passed));
        let operands = passed.into_iter().map(|input| Term::Var(arguments[input])).collect();
        let value = self.read(kind, operands, Width::HANDLE);
        self.last_event().expansion = Some(Expansion::Record(id));
        self.name_event(part);
        let export = |(name, &cell): (String, &CellId)| {
            Term::Apply(Opaque::Export(name), term::width(&callee[cell].ty), vec![Term::Var(value)])
        };
        let exports: Vec<Term> = self.side.exports(id).into_iter().zip(&callee.exports).map(export).collect();
        self.import(&exports, part);
        value
    }

    fn spell_out(&mut self, id: RecordId, arguments: &[Var], part: &Part<'_>) -> Var {
        let callee = &self.spec()[id];
        let handle = self.variable(Width::HANDLE);
        if part.needed {
            self.steps.push(super::Step::Unknown(handle));
        }
        self.enter(id, part.path.clone().unwrap_or_default(), part.needed.then_some(handle));
        let cells = self.frame().cells.clone();
        for (input, &argument) in callee.inputs.iter().zip(arguments) {
            self.set(cells[input.cell.0], Term::Var(argument));
        }
        self.record_body();
        self.frames.pop();
        let exports: Vec<Term> = callee.exports.iter().map(|cell| Term::Var(cells[cell.0])).collect();
        self.import(&exports, part);
        handle
    }

    fn import(&mut self, exports: &[Term], part: &Part<'_>) {
        for import in &part.field.imports {
            let (cell, value) = (self.frame().cells[import.cell.0], exports[import.export].clone());
            self.set(cell, if part.is_element { term::push(cell, vec![value]) } else { value });
        }
    }
}

/// All that a `number`'s forms say, as text that can be compared.
fn forms(spec: &Spec, id: NumberId) -> String {
    let each = spec[id].forms.iter().map(|form| {
        let words = form.words.iter().map(|word| match word.int.encoding {
            IntEncoding::Spelled(Spelling::Forms(inner, order, _), _) => {
                let inner = BuildHasherDefault::<DefaultHasher>::default().hash_one(forms(spec, inner));
                format!("{:?}", (inner, order, word.inherits, word.mask, word.literal))
            }
            _ => format!("{word:?}"),
        });
        (words.collect::<Vec<_>>(), &form.pieces, form.offset, form.range)
    });
    format!("{:?}", each.collect::<Vec<_>>())
}

/// The bytes and the value of a field that is a constant.
fn literal(field: &Field) -> Option<(Vec<u8>, &Constant)> {
    let Role::Computed(Expr::Const(constant)) = &field.role else { return None };
    let bytes = match (&field.wire, constant) {
        (Wire::Run { length, fill: None, .. }, Constant::Bytes(bytes)) => {
            Some(bytes.clone()).filter(|bytes| length.constant() == Some(bytes.len() as u64))?
        }
        (wire, Constant::Int(value)) => {
            let int = wire.int().filter(|int| int.range().contains(*value))?;
            let IntEncoding::Bytes(ByteOrder::Fixed(endian)) = int.encoding else { return None };
            let mut bytes = value.to_le_bytes()[..usize::from(int.bits / 8)].to_vec();
            if endian == Endian::Big {
                bytes.reverse();
            }
            bytes
        }
        _ => return None,
    };
    Some((bytes, constant))
}
