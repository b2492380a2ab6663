//! Lists of findings: what an edit has changed, how two files differ, and what a search has found.

use serde::Serialize;
use sniff_engine::{Comparison, Difference, show};
use sniff_spec::ir::Spec;

use crate::Refusal;
use crate::reading::Reading;
use crate::request::Target;

/// How many findings of one kind a report lists.
pub const MOST_FINDINGS: usize = 200;

#[derive(Serialize)]
pub struct Report {
    pub title: String,
    /// A sentence on all the findings.
    pub summary: String,
    pub findings: Vec<Finding>,
}

#[derive(Default, Serialize)]
pub struct Finding {
    /// `changed`, `added`, `removed`, `moved`, `derived`, `warning` or `found`.
    pub kind: &'static str,
    pub label: String,
    pub old: Option<String>,
    pub new: Option<String>,
    /// What a click on it selects.
    pub target: Option<Target>,
}

impl Finding {
    pub fn warning(label: String) -> Self {
        Self { kind: "warning", label, ..Self::default() }
    }
}

/// `3 things`, or `200 or more things` where the list has been cut.
pub fn counted(count: usize, noun: &str) -> String {
    if count >= MOST_FINDINGS { format!("{count} or more {noun}s") } else { show::counted(count, noun) }
}

impl Report {
    /// The differences after these warnings. They lead to their places in the new file.
    pub fn of_differences(
        title: &str,
        spec: &Spec,
        differences: &[Difference],
        mut findings: Vec<Finding>,
    ) -> Self {
        findings.extend(differences.iter().map(|difference| finding(spec, difference, 1)));
        let derived = differences.iter().filter(|difference| difference.is_derived).count();
        let summary = match derived {
            _ if differences.is_empty() => "No value has changed.".into(),
            0 => "The writer had nothing else to change.".into(),
            _ => format!("The writer changed {}.", counted(derived, "derived field")),
        };
        Self { title: title.into(), summary, findings }
    }
}

/// `own` is the side that the workbench shows.
fn finding(spec: &Spec, difference: &Difference, own: usize) -> Finding {
    let kind = if difference.is_derived { "derived" } else { difference.change() };
    let path = difference.sides[own].as_ref().map(|side| &*side.path);
    let [old, new] = match kind {
        "moved" => difference.sides.each_ref().map(|side| side.as_ref().map(|side| side.path.clone())),
        _ => difference.shown(spec),
    };
    let target =
        path.map(|path| path.strip_prefix("len(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(path));
    let target = target.map(|path| Target::Path { path: path.into() });
    Finding { kind, label: path.unwrap_or(difference.path()).into(), old, new, target }
}

impl Reading {
    fn differences(&self, new: &Self, with_derived: bool) -> Option<Vec<Difference>> {
        let values = [self.document.as_ref()?.value(), new.document.as_ref()?.value()];
        let mut comparison =
            Comparison::new(self.spec(), &self.format.interpreter().ok()?.ty(), values, MOST_FINDINGS);
        if with_derived {
            comparison.add_derived([&self.outline, &new.outline]);
        }
        Some(comparison.found)
    }

    /// What an edit that led to `new` has changed.
    pub(crate) fn changes(&self, new: &Self, title: &str, warnings: Vec<Finding>) -> Report {
        Report::of_differences(title, self.spec(), &self.differences(new, true).unwrap_or_default(), warnings)
    }

    pub(crate) fn compare(&self, name: &str, bytes: &[u8], with_derived: bool) -> Result<Report, Refusal> {
        self.document()?;
        let other = Self::of(self.format.clone(), bytes.into());
        other.outline.result.as_ref().map_err(|failure| format!("{name} does not read: {failure}"))?;
        let differences = self.differences(&other, with_derived).unwrap_or_default();
        let summary = match differences.len() {
            0 if other.bytes == self.bytes => "The files are identical.".into(),
            0 => "The values are equal, but the files lay them out differently.".into(),
            count => format!("{}, from this file to that one.", counted(count, "difference")),
        };
        let findings = differences.iter().map(|difference| finding(self.spec(), difference, 0)).collect();
        Ok(Report { title: format!("Compared with {name}"), summary, findings })
    }
}
