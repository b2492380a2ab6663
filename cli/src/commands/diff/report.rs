//! The result of `sniff diff`, as text and as JSON.

use std::fmt::{self, Display};

use serde::Serialize;
use serde_json::{Map, Value, json};
use sniff_diff::{NEW, OLD, RustChange, WireChange};
use sniff_spec::source::Sources;

use crate::terminal;

const UNPROVEN: &str = "no witness was found, but sameness could not be proved; this counts as a change";

pub struct Report<'a> {
    pub sources: [&'a Sources; 2],
    pub wire: Vec<WireChange>,
    /// None if they are not asked for.
    pub rust: Option<Vec<RustChange>>,
    pub files: Option<Files>,
}

/// How real files fare.
#[derive(Default)]
pub struct Files {
    pub changed: Vec<FileChange>,
    pub same: usize,
    /// How many neither spec reads.
    pub refused: usize,
}

#[derive(Serialize)]
pub struct FileChange {
    pub path: String,
    pub outcome: String,
}

impl Report<'_> {
    pub fn is_empty(&self) -> bool {
        self.wire.is_empty()
            && self.rust.as_ref().is_none_or(Vec::is_empty)
            && self.files.as_ref().is_none_or(|files| files.changed.is_empty())
    }

    pub fn json(&self) -> String {
        let wire: Vec<Value> = self.wire.iter().map(|change| self.wire_json(change)).collect();
        let mut all = json!({ "wire": wire, "rust": self.rust.as_deref().unwrap_or_default() });
        if let Some(files) = &self.files {
            all["files"] = json!(files.changed);
        }
        format!("{all:#}\n")
    }

    fn wire_json(&self, change: &WireChange) -> Value {
        let witness = change.witness.as_ref();
        let set = witness.iter().flat_map(|witness| &witness.set);
        json!({
            "type": change.names[NEW],
            "old_type": change.names[OLD],
            "when": if change.when.is_empty() { "always".into() } else { change.when.join(" and ") },
            "change": change.what,
            "old": self.place(change, OLD),
            "new": self.place(change, NEW),
            "witness": witness.map(|witness| hex::encode(&witness.bytes)),
            "set": set.map(|(name, value)| (name.clone(), json!(value))).collect::<Map<_, _>>(),
            "outcome": witness.map_or(UNPROVEN, |witness| &witness.outcome),
        })
    }

    /// `file:line`
    fn place(&self, change: &WireChange, side: usize) -> Option<String> {
        let (sources, span) = (self.sources[side], change.spans[side]?);
        Some(format!("{}:{}", sources.files[span.file as usize].path.display(), sources.line_column(span).0))
    }

    fn wire_text(&self, f: &mut fmt::Formatter<'_>, change: &WireChange) -> fmt::Result {
        write!(f, "  `{}`", change.names[NEW])?;
        if !change.when.is_empty() {
            write!(f, ", when {}", change.when.join(" and "))?;
        }
        writeln!(f, ": {}", change.what)?;
        let places: Vec<String> =
            [OLD, NEW].into_iter().filter_map(|side| self.place(change, side)).collect();
        if !places.is_empty() {
            writeln!(f, "    at {}", places.join(" and "))?;
        }
        let Some(witness) = &change.witness else { return writeln!(f, "    {UNPROVEN}") };
        let bytes = if witness.bytes.is_empty() { "no bytes".into() } else { hex::encode(&witness.bytes) };
        let set: String = witness.set.iter().map(|(name, value)| format!(" --set {name}={value}")).collect();
        writeln!(f, "    witness: {bytes}{}{set}", if set.is_empty() { "" } else { " with" })?;
        writeln!(f, "    {}", witness.outcome)
    }
}

impl Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "On the wire: {}", count(self.wire.len()))?;
        self.wire.iter().try_for_each(|change| self.wire_text(f, change))?;
        if let Some(rust) = &self.rust {
            writeln!(f, "In Rust: {}", count(rust.len()))?;
            rust.iter().try_for_each(|change| writeln!(f, "  {change}"))?;
        }
        if let Some(Files { changed, same, refused }) = &self.files {
            writeln!(
                f,
                "Files: {} read differently, {same} alike, {refused} refused by both",
                changed.len()
            )?;
            changed
                .iter()
                .try_for_each(|file| writeln!(f, "  {}: {}", terminal::line(&file.path), file.outcome))?;
        }
        Ok(())
    }
}

fn count(changes: usize) -> String {
    match changes {
        0 => "no change".into(),
        1 => "1 change".into(),
        _ => format!("{changes} changes"),
    }
}
