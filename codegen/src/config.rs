//! Compiling a spec from a build script.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use sniff_spec::diagnostic::render;
use sniff_spec::ir::Spec;
use sniff_spec::load;

use crate::error::{Cause, Error};
use crate::{doc, rust};

/// Compiles a spec with the default [`Config`].
pub fn compile(spec: impl AsRef<Path>) -> Result<(), Error> {
    Config::new().compile(spec)
}

/// The options of a build script. Relative paths start at the package's folder, where Cargo runs it.
///
/// ```no_run
/// # fn main() -> Result<(), sniff_codegen::Error> {
/// let config = sniff_codegen::Config::new().serde(true).include("formats/common").docs("docs");
/// config.compile("formats/map.sniff")?;
/// config.compile("formats/replay.sniff")
/// # }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Config {
    options: rust::Options,
    fit: rust::Fit,
    include: Vec<PathBuf>,
    docs: Option<PathBuf>,
    out_dir: Option<PathBuf>,
}

impl Config {
    /// No serde, no folders of imports and no document.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the types get `Serialize` and `Deserialize`, with the JSON of `sniff dump`. They need the
    /// `serde` feature of `sniff-runtime`.
    pub fn serde(mut self, serde: bool) -> Self {
        self.options.serde = serde;
        self
    }

    /// Whether there is a module `lazy` too, whose types read `at` blocks and lists to the end on demand.
    pub fn lazy(mut self, lazy: bool) -> Self {
        self.options.lazy = lazy;
        self
    }

    /// Derives more traits, such as `"Eq, Hash"`, for the type at `path` and those of the loops and matches in it.
    ///
    /// A path is `"."` for every type, `"Header"`, `"Header.cost"` or `"Action.Jump"`, as the spec or Rust spells
    /// them. Cargo gets a warning about one that names nothing in a spec that is compiled.
    pub fn derive(mut self, path: impl Into<String>, traits: impl Into<String>) -> Self {
        self.fit.derives.push((path.into(), traits.into()));
        self
    }

    /// Puts an attribute, such as `"#[non_exhaustive]"`, on the type, the field or the variant at `path`.
    pub fn attribute(mut self, path: impl Into<String>, text: impl Into<String>) -> Self {
        self.fit.attributes.push((path.into(), text.into()));
        self
    }

    /// Gives the field at `path`, or every field that holds the type at `path`, your own type.
    ///
    /// That needs `From` or `TryFrom` to and from the generated type, with `String` for text and `Vec<u8>` for bytes,
    /// and the traits that generated types have.
    pub fn map_type(mut self, path: impl Into<String>, rust_type: impl Into<String>) -> Self {
        self.fit.types.push((path.into(), rust_type.into()));
        self
    }

    /// Takes the types of an imported spec, such as `"common.sniff"`, from the module that has them, such as
    /// `"crate::common"`. All the specs that import it then share one Rust type for each of its records.
    pub fn extern_path(mut self, spec: impl AsRef<Path>, module: impl Into<String>) -> Self {
        self.fit.externs.push((spec.as_ref().to_string_lossy().into_owned(), module.into()));
        self
    }

    /// Adds a folder in which to look for imports that are not beside their importer.
    ///
    /// Cargo cannot watch for a file that does not exist yet. After adding one that hides an import found in a
    /// later folder, touch the spec.
    pub fn include(mut self, dir: impl AsRef<Path>) -> Self {
        self.include.push(dir.as_ref().into());
        self
    }

    /// Writes the reference document too, as `STEM.md` in this folder.
    ///
    /// A published or vendored copy of a package must not change, so there only a folder under `OUT_DIR` is written.
    pub fn docs(self, dir: impl AsRef<Path>) -> Self {
        Self { docs: Some(dir.as_ref().into()), ..self }
    }

    /// Writes the Rust to this folder, rather than to `OUT_DIR`, where `include_spec!` looks.
    pub fn out_dir(self, dir: impl AsRef<Path>) -> Self {
        Self { out_dir: Some(dir.as_ref().into()), ..self }
    }

    /// Writes `STEM.rs` for the spec at `STEM.sniff`. Cargo is given its warnings, and is told to run the script
    /// again when the spec or one of its imports changes. It then stops watching the rest of the package, so a
    /// script that reads other files must name them with `cargo::rerun-if-changed` itself.
    ///
    /// It is an error if an output would replace a file that sniff did not write.
    pub fn compile(&self, spec: impl AsRef<Path>) -> Result<(), Error> {
        let path = spec.as_ref();
        // The front end, the checker and the back ends all recurse, and share this one thread.
        sniff_spec::stack::with_room(|| self.write_outputs(path))
    }

    fn write_outputs(&self, path: &Path) -> Result<(), Error> {
        let spec = self.load(path)?;
        let out_dir = self.out_dir.clone().or_else(|| env::var_os("OUT_DIR").map(PathBuf::from));
        let name = Path::new(path.file_name().unwrap_or_default());
        let output = out_dir.ok_or(Error(Cause::NoOutDir))?.join(name.with_extension("rs"));
        let page =
            self.docs.as_ref().filter(|dir| !is_frozen(dir)).map(|dir| dir.join(name.with_extension("md")));
        page.iter().chain([&output]).try_for_each(|output| claim(output, path))?;
        // The options may serve several specs, and the one that the others import has no imports itself.
        let own = |(file, _): &(String, String)| Path::new(file).file_stem() == path.file_stem();
        let mut fit = self.fit.clone();
        fit.externs.retain(|request| !own(request));
        for problem in fit.unmatched(&spec) {
            instruct("warning", &format!("{}: {problem}", path.display()));
        }
        let source = rust::fitted_source(&spec, self.options, &fit);
        update(&output, &source.map_err(|reason| Error(Cause::Unfit(path.into(), reason)))?)?;
        page.map_or(Ok(()), |page| update(&page, &doc::markdown(&spec)))
    }

    fn load(&self, path: &Path) -> Result<Spec, Error> {
        let checked = load::parse_file(path, &self.include).check();
        for file in &checked.sources.files {
            instruct("rerun-if-changed", &file.path.to_string_lossy());
        }
        let diagnostics = render(&checked.diagnostics, &checked.sources, false);
        let Some(spec) = checked.spec else { return Err(Error(Cause::Spec(path.into(), diagnostics))) };
        for line in diagnostics.lines() {
            instruct("warning", line);
        }
        Ok(spec)
    }
}

/// Gives Cargo an instruction. It refuses the form with two colons from a package whose `rust-version` is below 1.77.
fn instruct(key: &str, value: &str) {
    // A second line would be an instruction of its own. A path changed here is missing, which counts as changed.
    println!("cargo:{key}={}", value.replace('\n', " "));
}

/// Whether the script runs in a copy made by `cargo package` or `cargo vendor`, and `dir` is outside `OUT_DIR`.
fn is_frozen(dir: &Path) -> bool {
    let (Some(package), Some(out_dir)) = (env::var_os("CARGO_MANIFEST_DIR"), env::var_os("OUT_DIR")) else {
        return false;
    };
    let has = |name: &str| Path::new(&package).join(name).exists();
    (has("Cargo.toml.orig") || has(".cargo-checksum.json")) && !dir.starts_with(out_dir)
}

/// Keeps a spec from replacing a file of the user's, or the output of another spec.
fn claim(output: &Path, spec: &Path) -> Result<(), Error> {
    static SPECS: Mutex<BTreeMap<PathBuf, PathBuf>> = Mutex::new(BTreeMap::new());
    if crate::is_foreign(output) {
        return Err(Error(Cause::Foreign(output.into())));
    }
    // One file has many spellings, and only a folder that exists has a canonical one.
    let folder = Path::new(".").join(output.parent().unwrap_or(output));
    let folder = fs::create_dir_all(&folder).and_then(|()| fs::canonicalize(&folder));
    let output =
        folder.map_err(|cause| Error::writing(output, cause))?.join(output.file_name().unwrap_or_default());
    let mut specs = SPECS.lock().unwrap_or_else(PoisonError::into_inner);
    let first = specs.entry(output).or_insert_with(|| spec.into());
    let is_same = fs::canonicalize(&*first).ok() == fs::canonicalize(spec).ok();
    if is_same { Ok(()) } else { Err(Error(Cause::SameName(first.clone(), spec.into()))) }
}

/// Leaves a file alone if it has this text, so that nothing that depends on it is built again.
fn update(path: &Path, text: &str) -> Result<(), Error> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    fs::write(path, text).map_err(|cause| Error::writing(path, cause))
}
