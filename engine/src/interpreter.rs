//! Reads and writes values by walking the checked IR, through the same runtime calls as generated code.

use sniff_runtime::__private::{Budget, MovedGap};
use sniff_runtime::Limits;
use sniff_spec::ir::{RecordId, Spec, Type};

use crate::{
    Blob, Coverage, Failure, Json, JsonError, Misses, Outline, Paging, Shorten, Trace, Value, parse_json,
    read, trace, write,
};

/// A file that has been written.
pub struct Written {
    /// Its bytes.
    pub bytes: Vec<u8>,
    /// The path of the first part that the writer has skipped, and that they hold another value for.
    pub unwritten: Option<String>,
    /// The bytes that the spec does not explain, and that had to move.
    pub moved: Vec<MovedGap>,
}

/// Reads and writes one record of a spec as a whole file.
#[derive(Clone)]
pub struct Interpreter<'s> {
    /// The spec.
    pub spec: &'s Spec,
    /// The record.
    pub record: RecordId,
    /// A value for each of its inputs. Those left out are zero.
    pub inputs: Vec<Value>,
    /// What a read or a write may spend.
    pub limits: Limits,
    /// Which items of long lists are held.
    pub paging: Paging,
}

impl<'s> Interpreter<'s> {
    /// An interpreter with no context and the default limits.
    pub fn new(spec: &'s Spec, record: RecordId) -> Self {
        Self { spec, record, inputs: Vec::new(), limits: Limits::default(), paging: Paging::default() }
    }

    /// The type of its values.
    pub fn ty(&self) -> Type {
        Type::Struct(self.spec[self.record].shape)
    }

    fn reading(&self, bytes: &Blob, compact: bool) -> read::Reading<'s> {
        let mut reading = read::Reading::new(self.spec, bytes, self.limits, self.paging);
        reading.compact = compact;
        reading
    }

    /// Reads all of `bytes`. A long list may be a [`Value::Paged`].
    pub fn read(&self, bytes: &[u8]) -> Result<Value, Failure> {
        self.reading(&bytes.into(), false).file(self)
    }

    /// As `read`, but faster: the input is not copied, and the value may have [`Value::Numbers`] for lists.
    pub fn read_shared(&self, bytes: &Blob) -> Result<Value, Failure> {
        self.reading(bytes, true).file(self)
    }

    /// As `read_shared`, and says why parts were left unread.
    pub fn read_with_misses(&self, bytes: &Blob) -> Result<(Value, Misses), Failure> {
        let mut reading = self.reading(bytes, true);
        Ok((reading.file(self)?, reading.misses))
    }

    /// Reads from the start of `bytes`, and says how many it took.
    pub fn read_prefix(&self, bytes: &[u8]) -> Result<(Value, usize), Failure> {
        self.reading(&bytes.into(), false).prefix(self)
    }

    /// Reads all of `bytes`, and tells where each field lay, as far as reading got.
    pub fn trace(&self, bytes: &[u8], shorten: &Shorten) -> Trace<'s> {
        self.trace_with(&bytes.into(), shorten, false)
    }

    /// As `trace`, in the way of `read_shared`.
    pub fn trace_shared(&self, bytes: &Blob, shorten: &Shorten) -> Trace<'s> {
        self.trace_with(bytes, shorten, true)
    }

    /// Reads all of `bytes`, and tells where every field lay, however many there are.
    pub fn outline(&self, bytes: &Blob) -> Outline {
        let tracer = trace::Tracer::outlining(Budget::new(self.limits, bytes.len()));
        let mut reading = self.reading(bytes, true);
        reading.tracer = Some(tracer);
        let result = reading.file(self);
        let mut tracer = reading.tracer.unwrap_or_default();
        let trace = tracer.finish(result, reading.misses);
        tracer.outliner.unwrap_or_default().finish(self.spec, trace, bytes.len())
    }

    fn trace_with(&self, bytes: &Blob, shorten: &Shorten, compact: bool) -> Trace<'s> {
        let attempt = |shorten: Shorten| {
            let mut reading = self.reading(bytes, compact);
            reading.tracer = Some(trace::Tracer::new(shorten, Budget::new(self.limits, bytes.len())));
            let result = reading.file(self);
            reading.tracer.unwrap_or_default().finish(result, reading.misses)
        };
        // Only after a failure is it known which items lead to it.
        let way = match attempt(shorten.clone()) {
            Trace { result: Err(failure), failed_unseen: true, cut_short: false, .. } => failure,
            trace => return trace,
        };
        attempt(shorten.clone().keeping(way.error.path()))
    }

    /// As `read_shared`, and adds what that took of the spec to `coverage`.
    pub fn cover(&self, bytes: &Blob, coverage: &mut Coverage) -> Result<Value, Failure> {
        let mut reading = self.reading(bytes, true);
        reading.coverage = Some(Coverage::of_file(bytes.len()));
        let result = reading.file(self);
        coverage.add_file(
            Coverage { misses: reading.misses, ..reading.coverage.unwrap_or_default() },
            result.is_ok(),
        );
        result
    }

    /// Drops each field whose condition is false, and gives each missing one its initial value. After a failure the
    /// value is as it was.
    pub fn conform(&self, value: &mut Value) -> Result<Vec<sniff_runtime::Change>, Failure> {
        crate::conform::value(self, value)
    }

    /// The bytes of a value. One that would not read back equal is refused.
    pub fn write(&self, value: &Value) -> Result<Vec<u8>, Failure> {
        Ok(self.write_in_full(value)?.bytes)
    }

    /// The same, with all that there is to tell of them.
    pub fn write_in_full(&self, value: &Value) -> Result<Written, Failure> {
        let write::Output { bytes, arms, moved } = write::file(self, value)?;
        let Some(arms) = arms else { return Ok(Written { bytes, unwritten: None, moved }) };
        let bytes = Blob::from(bytes);
        let unwritten = self.read_back(value, &bytes, arms)?;
        Ok(Written { bytes: bytes.into(), unwritten, moved })
    }

    /// Checks what the writer has skipped, or what only the reader can tell. It returns [`Written::unwritten`].
    fn read_back(&self, value: &Value, bytes: &Blob, arms: Vec<usize>) -> Result<Option<String>, Failure> {
        let mut reading = self.reading(bytes, true);
        reading.written_arms = Some(arms);
        let back = if self.spec[self.record].places { reading.file(self)? } else { reading.prefix(self)?.0 };
        self.check_skipped(value, &back)?;
        Ok(self.first_unwritten(value, &back))
    }

    /// The JSON of a value, ready for `serde_json`.
    pub fn to_json(&self, value: &Value) -> Json<'s> {
        Json::of_shape(self.spec, self.spec[self.record].shape, value)
    }

    /// The value that JSON text spells.
    pub fn from_json(&self, mut text: &[u8]) -> Result<Value, JsonError> {
        self.read_json(&mut text)
    }

    /// The same, as the text arrives.
    pub fn read_json(&self, text: &mut dyn std::io::Read) -> Result<Value, JsonError> {
        parse_json(self.spec, &self.ty(), text, self.limits)
    }
}
