//! A value with its format, to look into, edit and write.

use std::fmt;

use sniff_runtime::Limits;
use sniff_spec::ir::{Encoding, Type};

use crate::edit::{Change, Editor, Make};
use crate::near::nearest_path;
use crate::{Error, Format, Interpreter, Json, JsonError, Value, Written, parse_setting};

/// The content of one file. A clone is cheap, and shares all that neither edits.
///
/// A path is spelled as in errors and dumps: `frames[2].riff`. An arm of a `match` is a step with its label, and the
/// empty path is the whole value. An edit that fails changes nothing.
#[derive(Clone)]
pub struct Document {
    format: Format,
    ty: Type,
    limits: Limits,
    value: Value,
}

impl Document {
    /// A value that `interpreter`, which is the format's, has read.
    #[doc(hidden)]
    pub fn new(format: &Format, interpreter: &Interpreter<'_>, value: Value) -> Self {
        Self { format: format.clone(), ty: interpreter.ty(), limits: interpreter.limits, value }
    }

    /// The value.
    #[doc(hidden)]
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// All of it as JSON, with the layout that gives its bytes back.
    pub fn json(&self) -> Json<'_> {
        Json::new(self.format.spec(), &self.ty, &self.value)
    }

    /// The part at `path`, if there is one.
    pub fn get(&self, path: &str) -> Option<Json<'_>> {
        self.json().select(path)
    }

    /// Gives a field or an item a new value, or a `match` another arm.
    ///
    /// The value is JSON, but a string needs no quotes, and an integer may be in hex.
    pub fn set(&mut self, path: &str, value: &str) -> Result<(), Error> {
        self.spelled(path, value, Change::Set)
    }

    /// Gives a field or an item these bytes, if it is bytes or text.
    pub fn set_bytes(&mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Result<(), Error> {
        let (bytes, refuse) = (bytes.into(), |reason: String| Error::Path { path: path.to_owned(), reason });
        let make = Box::new(|ty: &Type| match *ty {
            Type::Bytes(Some(wanted)) if wanted != bytes.len() => {
                Err(refuse(format!("it has {wanted} bytes, not {}", bytes.len())))
            }
            Type::Bytes(_) | Type::Text(Encoding::Char) => Ok(Value::Bytes(bytes.into())),
            Type::Text(_) => match str::from_utf8(&bytes) {
                Ok(text) => Ok(Value::Text(text.into())),
                Err(error) => Err(refuse(format!("it is text, and the bytes are not: {error}"))),
            },
            _ => Err(refuse("it is neither bytes nor text".to_owned())),
        });
        self.change(path, Change::Set(make))
    }

    /// Adds an item to a list, before the one that `path` names. One past the last appends.
    pub fn insert(&mut self, path: &str, value: &str) -> Result<(), Error> {
        self.spelled(path, value, Change::Insert)
    }

    /// Takes out an item of a list, or an optional field.
    pub fn remove(&mut self, path: &str) -> Result<(), Error> {
        self.change(path, Change::Remove)
    }

    /// Adds an item with its type's default value, as [`insert`](Self::insert) does.
    pub fn insert_initial(&mut self, path: &str) -> Result<(), Error> {
        let spec = self.format.spec().clone();
        self.change(path, Change::Insert(Box::new(move |ty| Ok(Value::initial(&spec, ty)))))
    }

    /// Puts a copy of an item after it.
    pub fn duplicate(&mut self, path: &str) -> Result<(), Error> {
        self.change(path, Change::Duplicate)
    }

    /// Gives an item the index `to` in its list, or else the last.
    pub fn move_item(&mut self, path: &str, to: usize) -> Result<(), Error> {
        self.change(path, Change::Move(to))
    }

    /// Gives a `match` the arm with this label, and that arm's default value.
    pub fn choose_arm(&mut self, path: &str, label: &str) -> Result<(), Error> {
        self.change(path, Change::Arm(label))
    }

    /// The path that is most like one which leads nowhere, if any is much like it.
    pub fn nearest_path(&self, path: &str) -> Option<String> {
        nearest_path(self.format.spec(), &self.ty, &self.value, path)
    }

    /// As `to_bytes`, with all that there is to tell of them.
    #[doc(hidden)]
    pub fn write(&self) -> Result<Written, Error> {
        Ok(self.format.interpreter()?.write_in_full(&self.value)?)
    }

    /// Drops each field whose condition is false, as after a change of version, and gives each missing one its initial
    /// value. It returns what it changed.
    pub fn conform(&mut self) -> Result<Vec<crate::Change>, Error> {
        Ok(self.format.interpreter()?.conform(&mut self.value)?)
    }

    /// Its bytes, with counts, sizes, offsets and checksums worked out. A value that would not read back equal is refused.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        Ok(self.write()?.bytes)
    }

    fn spelled<'t>(
        &mut self,
        path: &'t str,
        text: &'t str,
        change: fn(Make<'t>) -> Change<'t>,
    ) -> Result<(), Error> {
        let (spec, limits) = (self.format.spec().clone(), self.limits);
        let make = Box::new(move |ty: &Type| {
            parse_setting(&spec, ty, text, limits).map_err(|error| {
                let dot = if path.is_empty() || error.path.is_empty() || error.path.starts_with('[') {
                    ""
                } else {
                    "."
                };
                JsonError { path: format!("{path}{dot}{}", error.path), ..error }.into()
            })
        });
        self.change(path, change(make))
    }

    fn change(&mut self, path: &str, change: Change<'_>) -> Result<(), Error> {
        Editor { spec: self.format.spec(), path, lost: Default::default() }.apply(
            &self.ty,
            &mut self.value,
            change,
        )
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.json(), f)
    }
}
