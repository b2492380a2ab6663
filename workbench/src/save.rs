//! Saving the file, and reading it again.

use std::io::{self, ErrorKind};
use std::path::Path;

use sniff_engine::Blob;

use crate::history::Step;
use crate::{Host, Refusal, Workbench};

/// A file, with its stamp from before it was read.
pub fn load(host: &dyn Host, path: &Path) -> io::Result<(Blob, Option<u64>)> {
    let (stamp, bytes) = (host.stamp(path), host.read(path)?);
    u32::try_from(bytes.len())
        .map_err(|_| io::Error::other("the workbench opens files of less than 4 GiB"))?;
    Ok((bytes.into(), stamp))
}

impl Workbench {
    pub(crate) fn is_dirty(&self) -> bool {
        let (step, saved) = (self.history.present(), &self.saved.0);
        !step.waiting.is_empty() || !std::ptr::eq::<[u8]>(&*step.bytes, &**saved) && step.bytes != *saved
    }

    /// Saves to the file itself, or to another name in its folder, which is the file from then on.
    pub(crate) fn save(&mut self, name: Option<&str>, overwrite: bool) -> Result<(), Refusal> {
        let (step, own) = (self.history.present(), &self.settings.file);
        if let Some(refusal) = &step.refusal {
            return Err(format!("the edits cannot be written: {}", refusal.message));
        }
        if name.is_some_and(|name| Path::new(name).file_name() != Some(name.as_ref())) {
            return Err("give a name with no folder: the file is saved beside the open one".into());
        }
        let path = name.map_or(own.clone(), |name| own.with_file_name(name));
        let (identity, shown) = (|path: &Path| self.host.specs().identity(path), path.display());
        let is = |other: &Path| {
            *other == path || identity(other).is_some_and(|other| Some(other) == identity(&path))
        };
        if self.specs.paths().any(|spec| is(spec)) {
            return Err(format!("{shown} is a part of the spec, so choose another name"));
        }
        if is(own) {
            match self.host.read(&path) {
                Ok(now) if now == *self.saved.0 => {}
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                _ => {
                    return Err(format!(
                        "{shown} has changed on disk, so it is left as it is; save to another name, or reload"
                    ));
                }
            }
        } else if self.host.stamp(&path).is_some() && !overwrite {
            return Err(format!("{shown} exists already"));
        }
        self.host.write(&path, &step.bytes).map_err(|error| error.to_string())?;
        (self.saved, self.settings.file) = ((step.bytes.clone(), self.host.stamp(&path)), path);
        Ok(())
    }

    /// Takes the file as it is on the disk. Undo brings back what was there before.
    pub(crate) fn reload(&mut self) -> Result<(), Refusal> {
        self.saved = load(&*self.host, &self.settings.file)
            .map_err(|error| format!("cannot read the file: {error}"))?;
        let reading = crate::Reading::of(self.reading.format.clone(), self.saved.0.clone());
        self.history.push(Step { title: "Reload".into(), bytes: self.saved.0.clone(), ..Step::default() });
        self.report = Some(self.reading.changes(&reading, "Reload", Vec::new()));
        self.show(reading);
        Ok(())
    }
}
