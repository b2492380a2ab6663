//! Editing the value. Each edit is written at once and read back, so the panes always show a real file.

use std::rc::Rc;

use sniff_engine::{Document, Error, show};

use crate::history::{Refused, Step};
use crate::reading::Reading;
use crate::report::{Finding, Report};
use crate::request::{Edit, Target};
use crate::{Refusal, Workbench};

/// How much of a new value the title of an edit quotes.
const MOST_QUOTED: usize = 40;

impl Edit {
    /// The list whose items it renumbers.
    pub fn list(&self) -> Option<&str> {
        match self {
            Self::Insert { list, .. }
            | Self::Duplicate { list, .. }
            | Self::Remove { list, .. }
            | Self::Move { list, .. } => Some(list),
            _ => None,
        }
    }

    pub fn path(&self) -> String {
        match self {
            Self::Set { path, .. } | Self::Bytes { path } | Self::Arm { path, .. } | Self::Omit { path } => {
                path.clone()
            }
            Self::Insert { list, index }
            | Self::Duplicate { list, index }
            | Self::Remove { list, index }
            | Self::Move { list, index, .. } => {
                format!("{list}[{index}]")
            }
            Self::Conform => String::new(),
        }
    }

    pub fn title(&self) -> String {
        let path = self.path();
        match self {
            Self::Set { value, .. } if value.len() <= MOST_QUOTED && !value.contains('\n') => {
                format!("Set {path} to {value}")
            }
            Self::Set { .. } | Self::Bytes { .. } => format!("Set {path}"),
            Self::Arm { label, .. } => format!("Set {path} to {label}"),
            Self::Insert { .. } => format!("Insert {path}"),
            Self::Duplicate { .. } => format!("Duplicate {path}"),
            Self::Remove { .. } | Self::Omit { .. } => format!("Remove {path}"),
            Self::Move { to, .. } => format!("Move {path} to [{to}]"),
            Self::Conform => "Conform".into(),
        }
    }

    fn apply(&self, document: &mut Document, attached: &[u8]) -> Result<(), Error> {
        let path = self.path();
        match self {
            Self::Set { value, .. } => document.set(&path, value),
            Self::Bytes { .. } => document.set_bytes(&path, attached),
            Self::Arm { label, .. } => document.choose_arm(&path, label),
            Self::Insert { .. } => document.insert_initial(&path),
            Self::Duplicate { .. } => document.duplicate(&path),
            Self::Remove { .. } | Self::Omit { .. } => document.remove(&path),
            Self::Move { to, .. } => document.move_item(&path, *to),
            Self::Conform => document.conform().map(drop),
        }
    }

    /// What to select once it is written.
    fn outcome(&self) -> Option<String> {
        match self {
            Self::Insert { .. } => Some(self.path()),
            Self::Duplicate { list, index } => Some(format!("{list}[{}]", index + 1)),
            Self::Move { list, to, .. } => Some(format!("{list}[{to}]")),
            _ => None,
        }
    }
}

impl Workbench {
    fn edited(&self, edits: &[(Edit, Rc<[u8]>)]) -> Result<Document, Refusal> {
        let mut document = self.reading.document()?.clone();
        edits
            .iter()
            .try_for_each(|(edit, attached)| edit.apply(&mut document, attached))
            .map_err(|error| error.to_string())?;
        Ok(document)
    }

    pub(crate) fn edit(&mut self, edit: Edit, attached: &[u8]) -> Result<(), Refusal> {
        let mut step = Step { title: edit.title(), ..self.history.present().clone() };
        if let Some(list) = step.renumbered(&edit) {
            return Err(format!("an edit that is not written yet has renumbered `{list}`; undo it"));
        }
        let outcome = edit.outcome();
        step.waiting.push((edit, attached.into()));
        let document = self.edited(&step.waiting)?;
        let report = self.write(&mut step, &document);
        let is_unchanged = step.waiting.is_empty()
            && self.history.present().waiting.is_empty()
            && step.bytes == self.history.present().bytes;
        if let Some(path) = outcome.filter(|_| report.is_some()) {
            self.select(Target::Path { path }).ok();
        }
        if !is_unchanged {
            self.history.push(step);
        }
        self.report = report;
        Ok(())
    }

    /// Shows the file that a value gives, or else keeps the step waiting, with the reason.
    fn write(&mut self, step: &mut Step, document: &Document) -> Option<Report> {
        let refused = |error: Error| {
            let span = if let Error::Data(failure) = &error { failure.span } else { None };
            Refused { message: error.to_string(), span }
        };
        self.revision += 1;
        let written = document.write().map_err(|error| step.refusal = Some(refused(error))).ok()?;
        let unwritten = written
            .unwritten
            .map(|path| format!("`{path}` is only read, so it follows the rest of the file"));
        let warnings =
            show::moved_gaps(&written.moved).into_iter().chain(unwritten).map(Finding::warning).collect();
        let reading = Reading::of(self.reading.format.clone(), written.bytes.into());
        let report = self.reading.changes(&reading, &step.title, warnings);
        (step.bytes, step.refusal) = (reading.bytes.clone(), None);
        step.waiting.clear();
        self.show(reading);
        Some(report)
    }

    /// Tries the waiting edits again, as after a change of the spec.
    pub(crate) fn replay(&mut self) {
        let mut step = self.history.present().clone();
        if !step.waiting.is_empty() {
            match self.edited(&step.waiting) {
                Ok(document) => self.report = self.write(&mut step, &document),
                Err(message) => step.refusal = Some(Refused { message, span: None }),
            }
            *self.history.present_mut() = step;
        }
    }

    pub(crate) fn travel(&mut self, forwards: bool) {
        let Some(title) = self.history.travel(forwards) else { return };
        let reading = Reading::of(self.reading.format.clone(), self.history.present().bytes.clone());
        let title = format!("{}: {title}", if forwards { "Redo" } else { "Undo" });
        self.report = Some(self.reading.changes(&reading, &title, Vec::new()));
        self.show(reading);
        self.replay();
    }

    pub(crate) fn fix(&mut self) -> Result<(), Refusal> {
        let interpreter = self.reading.format.interpreter().map_err(|error| error.to_string())?;
        let (written, renewed) = interpreter
            .with_right_checksums(&self.reading.bytes)
            .map_err(|failure| format!("this is more than a wrong checksum: {failure}"))?;
        let title = "Renew checksums";
        let report = Report::of_differences(title, self.reading.spec(), &renewed, Vec::new());
        self.history.push(Step { title: title.into(), bytes: written.bytes.into(), ..Step::default() });
        self.read_again();
        self.report = Some(report);
        Ok(())
    }
}
