//! A checked spec that owns all that it needs.

use std::path::Path;
use std::sync::Arc;

use sniff_runtime::Limits;
use sniff_spec::diagnostic::render;
use sniff_spec::ir::Spec;
use sniff_spec::load::{self, Checked};

use crate::{Document, Error, Files, Interpreter, Memory, Paging};

/// A checked spec, with the record that files are read as. It is cheap to clone, and threads can share it.
#[derive(Clone, Debug)]
pub struct Format {
    spec: Arc<Spec>,
    warnings: Arc<str>,
    record: Option<String>,
    /// Kept as text, since values cannot cross threads.
    inputs: Vec<(String, String)>,
    limits: Limits,
    paging: Paging,
}

impl Format {
    /// Checks a spec that imports nothing. Messages call it `name`, whose extension says what kind of text it is.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Self::load(&Memory::default().with(name, text), name)
    }

    /// Checks the spec at `path` among `files`, with its imports. [`Disk`](crate::Disk) is the file system.
    pub fn load(files: &dyn Files, path: impl AsRef<Path>) -> Result<Self, Error> {
        let Checked { sources, spec, diagnostics, .. } = load::parse(files, path.as_ref(), &[]).check();
        let said = render(&diagnostics, &sources, false);
        match spec {
            Some(spec) => Ok(Self { warnings: said.into(), ..Self::of_spec(Arc::new(spec)) }),
            None => Err(Error::Spec(said)),
        }
    }

    /// The format of a spec that is checked already.
    #[doc(hidden)]
    pub fn of_spec(spec: Arc<Spec>) -> Self {
        Self {
            spec,
            warnings: Arc::default(),
            record: None,
            inputs: Vec::new(),
            limits: Limits::default(),
            paging: Paging::default(),
        }
    }

    /// The spec's warnings, as `sniff check` shows them; empty if it has none.
    pub fn warnings(&self) -> &str {
        &self.warnings
    }

    /// Takes files as this record, rather than as the spec's root.
    #[must_use]
    pub fn record(self, name: &str) -> Self {
        Self { record: Some(name.to_owned()), ..self }
    }

    /// Gives the record a parameter or a value of its context, spelled as for [`Document::set`].
    #[must_use]
    pub fn input(mut self, name: &str, value: &str) -> Self {
        self.inputs.push((name.to_owned(), value.to_owned()));
        self
    }

    /// Sets what a read or a write may spend.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// Sets which items of long lists are held.
    #[doc(hidden)]
    #[must_use]
    pub fn paging(self, paging: Paging) -> Self {
        Self { paging, ..self }
    }

    /// Reads all of `bytes`. The document shares them, so a `Vec` is not copied.
    pub fn read(&self, bytes: impl Into<Vec<u8>>) -> Result<Document, Error> {
        let interpreter = self.interpreter()?;
        Ok(Document::new(self, &interpreter, interpreter.read_shared(&bytes.into().into())?))
    }

    /// The document that JSON text spells, such as a dump.
    pub fn from_json(&self, text: &str) -> Result<Document, Error> {
        let interpreter = self.interpreter()?;
        Ok(Document::new(self, &interpreter, interpreter.from_json(text.as_bytes())?))
    }

    /// The IR.
    #[doc(hidden)]
    pub fn spec(&self) -> &Arc<Spec> {
        &self.spec
    }

    /// What reads and writes its values, and traces them.
    #[doc(hidden)]
    pub fn interpreter(&self) -> Result<Interpreter<'_>, Error> {
        let interpreter = Interpreter::named(&self.spec, self.record.as_deref(), &self.inputs)?;
        Ok(Interpreter { limits: self.limits, paging: self.paging, ..interpreter })
    }
}
