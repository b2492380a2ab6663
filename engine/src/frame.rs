//! What the reader and the writer both keep about the records that they are in.

use sniff_runtime::__private::transform::Transform;
use sniff_runtime::__private::{self as runtime, Forms, IntFormat, Numbering, Order};
use sniff_runtime::codec::{self, Codec};
use sniff_runtime::{Error, ErrorKind};
use sniff_spec::ir::{
    Align, ByteOrder, CellId, CodecKind, Encoding, Extent, Fill, Half, Import, IntEncoding, IntWire, Path,
    Record, RecordId, Spec, Spelling, StatementId, Table, Type, Varint,
};
use sniff_spec::source::Span;

use super::failure::{Failure, extern_refusal};
use super::undo::{self, Undo};
use super::value::Value;

/// The stack of records. Their cells, iterations and deferred fields share one list each.
pub(super) struct Frames<'s> {
    pub spec: &'s Spec,
    pub top: Frame<'s>,
    forms: Vec<&'static Forms>,
    /// An absent cell is zero.
    pub cells: Vec<Value>,
    undo: Undo,
    /// The loops that are running, each with its iteration.
    pub iterations: Vec<(StatementId, usize)>,
    pending: Vec<(StatementId, Vec<Deferred>)>,
    /// The captures of the run that is being settled.
    pub captured: Vec<Value>,
    exports: Vec<Value>,
    /// Counts the uses of tables, marks and pieces, which tie what is read to all that came before.
    pub ties: usize,
    /// Counts the looks at a position, and at bytes that are not taken where they stand.
    pub looks: usize,
    /// Whether the error on its way out has the part of its path that this record gives.
    placed: bool,
    blamed: Option<Span>,
    needs_rust: bool,
}

/// One record, and where its parts of the shared lists start.
#[derive(Clone, Copy)]
pub(super) struct Frame<'s> {
    pub id: RecordId,
    pub record: &'s Record,
    cells: usize,
    iterations: usize,
    pending: usize,
}

/// The current record as it was before an arm of a `try`.
pub(super) struct Mark {
    cells: undo::Mark,
    iterations: usize,
    pending: usize,
}

/// One run of a deferred field.
pub(super) struct Deferred {
    /// What was read, or the writer's late value; absent if the value gives it.
    pub value: Value,
    pub at: u64,
    pub captures: Vec<Value>,
}

impl<'s> Frames<'s> {
    pub fn new(spec: &'s Spec) -> Self {
        Self {
            spec,
            top: Frame { id: RecordId(0), record: &spec.records[0], cells: 0, iterations: 0, pending: 0 },
            forms: crate::forms_of(spec),
            cells: Vec::new(),
            undo: Undo::default(),
            iterations: Vec::new(),
            pending: Vec::new(),
            captured: Vec::new(),
            exports: Vec::new(),
            ties: 0,
            looks: 0,
            placed: false,
            blamed: None,
            needs_rust: false,
        }
    }

    /// Starts a record whose arguments are the last `arguments` cells, and returns the one around it.
    #[inline]
    pub fn enter(&mut self, id: RecordId, arguments: usize) -> Frame<'s> {
        let (record, cells) = (&self.spec[id], self.cells.len());
        self.cells.resize_with(cells + record.cells.len(), Value::default);
        for (place, input) in (cells - arguments..cells).zip(&record.inputs) {
            self.cells.swap(place, cells + input.cell.0);
        }
        let frame =
            Frame { id, record, cells, iterations: self.iterations.len(), pending: self.pending.len() };
        std::mem::replace(&mut self.top, frame)
    }

    /// Ends it, whether or not it failed, and keeps its exports.
    #[inline]
    pub fn leave(&mut self, outer: Frame<'s>, arguments: usize) {
        let inner = std::mem::replace(&mut self.top, outer);
        if !inner.record.exports.is_empty() {
            self.exports.clear();
            self.exports.extend(inner.record.exports.iter().map(|id| self.cells[inner.cells + id.0].clone()));
        }
        self.cells.truncate(inner.cells - arguments);
        self.iterations.truncate(inner.iterations);
        self.pending.truncate(inner.pending);
        self.placed = false;
    }

    #[inline]
    pub fn cell(&self, id: CellId) -> &Value {
        &self.cells[self.top.cells + id.0]
    }

    #[inline]
    pub fn cell_mut(&mut self, id: CellId) -> &mut Value {
        self.undo.before_change(&self.cells, self.top.cells + id.0);
        &mut self.cells[self.top.cells + id.0]
    }

    /// Gives a field's value to its cell, if anything reads that.
    #[inline]
    pub fn offer(&mut self, id: CellId, value: &Value) {
        if self.top.record[id].read {
            *self.cell_mut(id) = value.clone();
        }
    }

    /// Copies the exports of the record that has just ended, to lists if it is an element.
    pub fn import(&mut self, imports: &[Import], is_element: bool) {
        for import in imports {
            let export = self.exports[import.export].clone();
            match self.cell_mut(import.cell) {
                cell if is_element => cell.items_mut().push(export),
                cell => *cell = export,
            }
        }
    }

    pub fn clear_imports(&mut self, imports: &[Import]) {
        for import in imports {
            *self.cell_mut(import.cell) = Value::Absent;
        }
    }

    pub fn defer(&mut self, field: StatementId, run: Deferred) {
        match self.pending[self.top.pending..].iter_mut().find(|(id, _)| *id == field) {
            Some((_, runs)) => runs.push(run),
            None => self.pending.push((field, vec![run])),
        }
    }

    /// Takes the runs of a deferred field since it was last settled.
    pub fn take_deferred(&mut self, field: StatementId) -> Vec<Deferred> {
        let found = self.pending[self.top.pending..].iter().position(|(id, _)| *id == field);
        found.map(|place| self.pending.swap_remove(self.top.pending + place).1).unwrap_or_default()
    }

    #[inline]
    pub fn set_iteration(&mut self, iteration: usize) {
        if let Some((_, current)) = self.iterations.last_mut() {
            *current = iteration;
        }
    }

    /// The loops that are running in the current record.
    pub fn running(&self) -> &[(StatementId, usize)] {
        &self.iterations[self.top.iterations..]
    }

    /// The passes that go in the brackets of a path.
    pub fn indexes<'p>(&'p self, path: &'p Path) -> impl Iterator<Item = usize> + 'p {
        let running = self.running();
        path.loops
            .iter()
            .map(|of| running.iter().rfind(|(id, _)| id == of).map_or(0, |&(_, iteration)| iteration))
    }

    /// Gives an error this path, unless a statement further in has given it one.
    #[cold]
    #[inline(never)]
    pub fn blame(&mut self, error: Error, path: &Path, span: Span) -> Error {
        self.blamed.get_or_insert(span);
        if std::mem::replace(&mut self.placed, true) {
            return error;
        }
        error.inside(&path.pattern, &self.indexes(path).collect::<Vec<_>>())
    }

    /// Starts an arm, which `keep` or `rewind` must end.
    pub fn mark(&mut self) -> Mark {
        Mark {
            cells: self.undo.mark(&self.cells),
            iterations: self.iterations.len(),
            pending: self.pending.len(),
        }
    }

    /// Ends an arm that has read.
    pub fn keep(&mut self, mark: Mark) {
        self.undo.keep(mark.cells);
    }

    /// Takes back an arm that did not read, and returns the statement that failed.
    pub fn rewind(&mut self, mark: Mark) -> Option<Span> {
        self.undo.rewind(&mut self.cells, mark.cells);
        self.iterations.truncate(mark.iterations);
        self.pending.truncate(mark.pending);
        self.placed = false;
        self.blamed.take()
    }

    /// Goes on with an error that was taken back. It has its path if a statement was blamed.
    pub fn resume_blame(&mut self, span: Option<Span>) {
        (self.placed, self.blamed) = (span.is_some(), span);
    }

    pub fn needs_rust(&self) -> bool {
        self.needs_rust
    }

    /// The error for what needs the user's Rust code.
    #[cold]
    pub fn refuse_extern(&mut self, name: &str, at: u64) -> Error {
        self.needs_rust = true;
        Error::new(ErrorKind::Invalid, at, extern_refusal(name))
    }

    /// The error for a type parameter that has no argument.
    #[cold]
    pub fn refuse_parameter(&mut self, place: usize, at: u64) -> Error {
        self.needs_rust = true;
        let name = &self.top.record.generics[place].name;
        Error::new(ErrorKind::Invalid, at, format_args!("no use in the spec says what type `{name}` is"))
    }

    pub fn codec<'c>(
        &mut self,
        kind: &CodecKind,
        made: Option<&'c Transform>,
        at: u64,
    ) -> Result<&'c dyn Codec, Error> {
        match kind {
            CodecKind::Transform(signature, _) => {
                Ok(made.ok_or_else(|| self.refuse_extern(signature.name, at))?)
            }
            CodecKind::Builtin(name) => codec::by_name(name).ok_or_else(|| self.refuse_extern(name, at)),
            CodecKind::Extern(id, _) => Err(self.refuse_extern(&self.spec[*id].name, at)),
        }
    }

    pub fn failure(&self, error: Error) -> Failure {
        Failure { error, span: self.blamed, needs_rust: self.needs_rust }
    }
}

impl Frames<'_> {
    #[inline]
    pub fn is_big(&self, order: ByteOrder) -> bool {
        order.is_big(|cell| self.cell(cell).as_int())
    }

    #[inline]
    pub fn format(&self, wire: IntWire) -> IntFormat {
        int_format(wire, &self.forms, |cell| self.cell(cell).as_int())
    }

    #[inline]
    pub fn encoding(&self, text: Encoding) -> runtime::Encoding {
        match text {
            Encoding::Utf16(order) if self.is_big(order) => runtime::Encoding::Utf16Be,
            _ => units(text),
        }
    }
}

/// The runtime's description of an integer, given those of the spec's `number`s and the value of any cell.
#[inline]
pub fn int_format(wire: IntWire, forms: &[&'static Forms], cell: impl FnOnce(CellId) -> i128) -> IntFormat {
    let order = match wire.encoding {
        IntEncoding::Bytes(order) => Order::of(order.is_big(cell)),
        IntEncoding::From(offset) => return int_format(offset.absolute(), forms, cell),
        IntEncoding::Bits => Order::Bits,
        IntEncoding::SizedBits(width) => {
            return IntFormat { bits: cell(width) as u8, signed: wire.signed, order: Order::Bits };
        }
        IntEncoding::Spelled(Spelling::Forms(id, order, _), _) => {
            Order::Forms(forms[id.0], order.is_big(cell))
        }
        IntEncoding::Spelled(Spelling::Digits(digits), _) => {
            let align = match digits.align {
                Align::Zeros => runtime::Align::Zeros,
                Align::Left => runtime::Align::Left,
                Align::Right => runtime::Align::Right,
            };
            Order::Digits(runtime::Digits::new(
                digits.radix,
                digits.width,
                align,
                digits.upper,
                digits.ending(),
            ))
        }
        IntEncoding::Spelled(Spelling::Varint(varint), _) => Order::Varint(match varint {
            Varint::Uleb128 => runtime::Varint::Uleb128,
            Varint::Sleb128 => runtime::Varint::Sleb128,
            Varint::Vlq => runtime::Varint::Vlq,
            Varint::Zigzag => runtime::Varint::Zigzag,
            Varint::Lacing => runtime::Varint::Lacing,
        }),
    };
    IntFormat { bits: wire.bits, signed: wire.signed, order }
}

/// The runtime's description of a float of 16 bits.
pub fn half(half: Half) -> runtime::Half {
    match half {
        Half::F16 => runtime::Half::F16,
        Half::Bf16 => runtime::Half::Bf16,
    }
}

/// An encoding that has the same code units.
#[inline]
pub(super) fn units(encoding: Encoding) -> runtime::Encoding {
    match encoding {
        Encoding::Bytes | Encoding::Char => runtime::Encoding::Raw,
        Encoding::Utf8 => runtime::Encoding::Utf8,
        Encoding::Utf16(_) => runtime::Encoding::Utf16Le,
        Encoding::Latin1 => runtime::Encoding::Latin1,
    }
}

/// The encoding of a type that is text.
pub(super) fn encoding_of(ty: &Type) -> Option<Encoding> {
    if let Type::Text(encoding) = ty { Some(*encoding) } else { None }
}

pub(super) fn fill(fill: Fill) -> runtime::Fill {
    if fill.until { runtime::Fill::Until(fill.unit) } else { runtime::Fill::Pad(fill.unit) }
}

pub(super) fn extent(extent: Extent) -> runtime::Extent {
    match extent {
        Extent::Region => runtime::Extent::Region,
        Extent::Stream => runtime::Extent::Stream,
        Extent::LastStream => runtime::Extent::LastStream,
    }
}

pub(super) fn numbering(table: &Table) -> Numbering<'_> {
    Numbering { name: &table.name, first: table.first, new: table.new.unwrap_or_default() }
}
