//! The files of the spec as they are in the editor, and what the checker says of them.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value as Json, json};
use sniff_engine::Memory;
use sniff_spec::diagnostic::Diagnostic;
use sniff_spec::ir::Spec;
use sniff_spec::load;
use sniff_spec::source::{Source, Sources, Span};

use crate::{Host, Refusal, Settings};

#[derive(Default)]
pub struct Specs {
    /// The spec, then each file that it has imported at any time. The page knows them by their places.
    buffers: Vec<Buffer>,
    sources: Sources,
    diagnostics: Vec<Diagnostic>,
    /// The last text that had no mistakes.
    pub sound: Option<Sound>,
}

pub struct Sound {
    pub spec: Arc<Spec>,
    pub sources: Sources,
}

struct Buffer {
    path: PathBuf,
    /// The text on the disk that the buffer started from; none if there was none to read.
    saved: Option<String>,
    /// The text in the editor, if that is another.
    edited: Option<String>,
    /// Whether the disk has changed under an edit.
    has_conflict: bool,
    /// Counts the changes that did not come from the page.
    version: u32,
}

impl Buffer {
    /// With `\n` for line breaks, and no byte-order mark.
    fn saved_text(&self) -> String {
        Source::new(&self.path, self.saved.as_deref().unwrap_or_default()).text
    }
}

impl Specs {
    pub fn new(host: &dyn Host, settings: &Settings) -> Self {
        let mut specs = Self::default();
        specs.track(host, settings.spec.clone());
        specs.check(host, settings);
        specs
    }

    fn track(&mut self, host: &dyn Host, path: PathBuf) {
        if self.buffers.iter().all(|buffer| buffer.path != path) {
            let saved = host.specs().read(&path).ok();
            self.buffers.push(Buffer { path, saved, edited: None, has_conflict: false, version: 0 });
        }
    }

    /// Checks the present texts, and says whether they have no mistakes.
    pub fn check(&mut self, host: &dyn Host, settings: &Settings) -> bool {
        let mut files = Memory::over(host.specs());
        if host.specs().identity(&settings.spec).is_none() {
            files = files.with(&settings.spec, "");
        }
        for buffer in &self.buffers {
            files = buffer.edited.iter().fold(files, |files, text| files.with(&buffer.path, text));
        }
        let load::Checked { sources, spec, diagnostics, .. } =
            load::parse(&files, &settings.spec, &settings.includes).check();
        sources.files.iter().for_each(|source| self.track(host, source.path.clone()));
        let sound = spec.map(|spec| Sound { spec: Arc::new(spec), sources: sources.clone() });
        (self.sources, self.diagnostics) = (sources, diagnostics);
        sound.map(|sound| self.sound = Some(sound)).is_some()
    }

    pub fn has_mistakes(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.buffers.iter().map(|buffer| &buffer.path)
    }

    fn buffer(&mut self, file: usize) -> Result<&mut Buffer, Refusal> {
        self.buffers.get_mut(file).ok_or_else(|| "the spec has no such file".into())
    }

    pub fn text(&mut self, file: usize) -> Result<String, Refusal> {
        self.buffer(file).map(|buffer| buffer.edited.clone().unwrap_or_else(|| buffer.saved_text()))
    }

    pub fn edit(&mut self, file: usize, text: String) -> Result<(), Refusal> {
        self.buffer(file).map(|buffer| buffer.edited = (text != buffer.saved_text()).then_some(text))
    }

    /// Drops the edits of a file.
    pub fn discard(&mut self, file: usize) {
        if let Ok(buffer) = self.buffer(file) {
            (buffer.edited, buffer.has_conflict) = (None, false);
            buffer.version += 1;
        }
    }

    /// Takes each text that has changed on the disk and is not being edited, and says whether there was one.
    pub fn take_changes(&mut self, host: &dyn Host) -> bool {
        let mut has_changed = false;
        for buffer in &mut self.buffers {
            let now = host.specs().read(&buffer.path).ok();
            buffer.has_conflict = now != buffer.saved && buffer.edited.is_some();
            if now != buffer.saved && buffer.edited.is_none() {
                (buffer.saved, has_changed) = (now, true);
                buffer.version += 1;
            }
        }
        has_changed
    }

    /// Writes a file with the line breaks and the byte-order mark that it had.
    pub fn save(&mut self, host: &dyn Host, file: usize) -> Result<(), Refusal> {
        let buffer = self.buffer(file)?;
        let (Some(text), name) = (&buffer.edited, buffer.path.display()) else { return Ok(()) };
        let now = match host.specs().read(&buffer.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            result => Some(
                result
                    .map_err(|error| format!("{name} is left as it is, since it cannot be read: {error}"))?,
            ),
        };
        if now.is_some() && now != buffer.saved {
            return Err(format!(
                "{name} has changed on disk, so it is left as it is; copy your edits, and reload it"
            ));
        }
        let old = now.unwrap_or_default();
        let mark = if old.starts_with('\u{FEFF}') { "\u{FEFF}" } else { "" };
        let text = mark.to_owned() + &text.replace('\n', if old.contains("\r\n") { "\r\n" } else { "\n" });
        host.write(&buffer.path, text.as_bytes()).map_err(|error| error.to_string())?;
        (buffer.saved, buffer.edited, buffer.has_conflict) = (Some(text), None, false);
        Ok(())
    }

    fn place_of(&self, source: &Source) -> Option<usize> {
        self.buffers.iter().position(|buffer| buffer.path == source.path)
    }

    /// The file and the line of a statement, unless the text has changed since it was sound.
    pub fn line(&self, span: Span) -> Option<(usize, usize)> {
        let (source, line) = self.sound.as_ref().filter(|_| !self.has_mistakes())?.sources.line_of(span)?;
        Some((self.place_of(source)?, line))
    }

    pub fn state(&self) -> Json {
        let file = |buffer: &Buffer| {
            let is_used = self.sources.files.iter().any(|source| source.path == buffer.path);
            json!({
                "name": buffer.path.to_string_lossy(),
                "used": is_used,
                "dirty": buffer.edited.is_some(),
                "conflict": buffer.has_conflict,
                "version": buffer.version,
            })
        };
        let problem = |diagnostic: &Diagnostic| {
            let source = self.sources.files.get(diagnostic.span.file as usize)?;
            let [from, to] = [diagnostic.span.start, diagnostic.span.end].map(|at| {
                let position = source.position(at as usize);
                [position.line, position.column]
            });
            Some(json!({
                "file": self.place_of(source)?,
                "from": from,
                "to": to,
                "error": diagnostic.is_error(),
                "code": diagnostic.code.as_str(),
                "message": diagnostic.message,
                "hint": diagnostic.hint,
            }))
        };
        json!({
            "files": self.buffers.iter().map(file).collect::<Json>(),
            "problems": self.diagnostics.iter().filter_map(problem).collect::<Json>(),
        })
    }
}
