//! The steps that undo and redo go through.

use std::rc::Rc;

use sniff_engine::{Blob, is_within};
use sniff_spec::source::Span;

use crate::request::Edit;

/// The oldest steps are dropped while there are more than this many, and they hold more than this many bytes.
const FEWEST_STEPS: usize = 10;
const MOST_BYTES: usize = 512 << 20;

/// A file that has been written, and the edits of it that cannot be written yet.
#[derive(Clone, Default)]
pub struct Step {
    /// What led to it.
    pub title: String,
    pub bytes: Blob,
    /// Each edit with its attached bytes. They wait for another that makes the value valid again.
    pub waiting: Vec<(Edit, Rc<[u8]>)>,
    pub refusal: Option<Refused>,
}

/// Why the waiting edits are not written.
#[derive(Clone)]
pub struct Refused {
    pub message: String,
    pub span: Option<Span>,
}

impl Step {
    /// The title of the last waiting edit at a path.
    pub fn waits_at(&self, path: impl FnOnce() -> String) -> Option<String> {
        let path = (!self.waiting.is_empty()).then(path)?;
        self.waiting.iter().rfind(|(edit, _)| edit.path() == path).map(|(edit, _)| edit.title())
    }

    /// The list that a waiting edit has renumbered, if `edit` names an item of it. The tree still shows its old numbers.
    pub fn renumbered(&self, edit: &Edit) -> Option<&str> {
        let mut lists = self.waiting.iter().filter_map(|(waiting, _)| waiting.list());
        lists.find(|list| is_within(&edit.path(), list))
    }
}

pub struct History {
    steps: Vec<Step>,
    present: usize,
}

impl History {
    pub fn new(bytes: Blob) -> Self {
        Self { steps: vec![Step { bytes, ..Step::default() }], present: 0 }
    }

    pub fn present(&self) -> &Step {
        &self.steps[self.present]
    }

    pub fn present_mut(&mut self) -> &mut Step {
        &mut self.steps[self.present]
    }

    pub fn push(&mut self, step: Step) {
        self.steps.truncate(self.present + 1);
        self.steps.push(step);
        while self.steps.len() > FEWEST_STEPS
            && self.steps.iter().map(|step| step.bytes.len()).sum::<usize>() > MOST_BYTES
        {
            self.steps.remove(0);
        }
        self.present = self.steps.len() - 1;
    }

    /// The title of what redo would do, or of what undo would take back.
    pub fn next(&self, forwards: bool) -> Option<&str> {
        let place = Some(self.present + usize::from(forwards)).filter(|&place| place > 0)?;
        self.steps.get(place).map(|step| &*step.title)
    }

    /// Goes one step on or back, and gives the title of that.
    pub fn travel(&mut self, forwards: bool) -> Option<String> {
        let title = self.next(forwards)?.to_owned();
        self.present = if forwards { self.present + 1 } else { self.present - 1 };
        Some(title)
    }
}
