//! The open buffers, and the specs that they are parts of.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use sniff_spec::diagnostic::Code;
use sniff_spec::files::{Disk, Files, Memory};
use sniff_spec::load::{self, Cache, Checked};
use sniff_spec::page::Kind;
use walkdir::WalkDir;

use crate::analysis::Analysis;
use crate::document::{Document, File, identity};

/// The search for specs looks at no more entries of one folder tree than this.
const MOST_ENTRIES: usize = 50_000;

#[derive(Default)]
pub struct Workspace {
    pub folders: Vec<PathBuf>,
    pub include: Vec<PathBuf>,
    /// By their identity.
    pub documents: BTreeMap<PathBuf, Document>,
    /// The files of the folders that may hold specs.
    specs: OnceCell<Vec<PathBuf>>,
    /// For each file, the specs that it is checked as a part of.
    roots: HashMap<PathBuf, Vec<PathBuf>>,
    /// By the identity of their root.
    analyses: HashMap<PathBuf, Rc<Analysis>>,
    cache: Cache,
}

impl Workspace {
    /// Forgets all that rests on which files there are, or on those that are not open.
    pub fn refresh(&mut self) {
        (self.specs, self.roots, self.analyses, self.cache) = Default::default();
    }

    /// Changes a buffer, and forgets what rests on it.
    pub fn edit(&mut self, file: &Path, edit: impl FnOnce(&mut Document)) {
        let Some(document) = self.documents.get_mut(file) else { return };
        let imports = |text: &str| text.lines().filter(|line| line.contains("import")).collect::<String>();
        let before = imports(&document.text);
        edit(document);
        if imports(&document.text) != before {
            self.roots.clear();
        }
        self.analyses.retain(|_, analysis| analysis.number_of(file).is_none());
    }

    /// The buffers in front of the disk.
    pub fn files(&self) -> Memory<'static> {
        self.documents.values().fold(Memory::over(&Disk), |files, open| files.with(&open.path, &*open.text))
    }

    /// Every file that may hold a spec.
    pub fn specs(&self) -> impl Iterator<Item = &PathBuf> {
        let found = self.specs.get_or_init(|| {
            let beside = self.documents.values().filter_map(|open| open.path.parent());
            // Without a workspace, an importer is most often beside a file or one folder up.
            let near = beside.flat_map(|folder| folder.ancestors().take(2)).map(|folder| (folder, 1));
            let folders: BTreeSet<_> =
                self.folders.iter().map(|folder| (&**folder, usize::MAX)).chain(near).collect();
            let paths = folders.into_iter().flat_map(|(folder, depth)| specs_in(folder, depth));
            let by_identity: BTreeMap<_, _> = paths.map(|path| (identity(&path), path)).collect();
            by_identity
                .into_iter()
                .filter(|(file, _)| !self.documents.contains_key(file))
                .map(|(_, path)| path)
                .collect()
        });
        self.documents.values().map(|open| &open.path).chain(found)
    }

    /// A file that others import may lean on them, so it is checked as a part of the outermost of those.
    fn roots_of(&mut self, path: &Path) -> Vec<PathBuf> {
        if let Some(known) = self.roots.get(path) {
            return known.clone();
        }
        let files = self.files();
        let has_imports = |other: &PathBuf| {
            Some((other.clone(), files.read(other).ok().filter(|text| text.contains("import"))?))
        };
        let mut others: Vec<_> =
            self.specs().filter(|other| *other != path).filter_map(has_imports).collect();
        // The file and its importers at any distance, each with all that it imports.
        let (mut chain, mut next) = (vec![(path.to_owned(), self.parts(&files, path))], 0);
        while let Some((imported, _)) = chain.get(next).cloned() {
            let name = if load::is_ksy(&imported) { imported.file_stem() } else { imported.file_name() };
            let name = name.unwrap_or_default().to_string_lossy();
            for (other, _) in others.extract_if(.., |(_, text)| text.contains(&*name)) {
                let parts = self.parts(&files, &other);
                chain.extend(parts.contains(&identity(path)).then_some((other, parts)));
            }
            next += 1;
        }
        // Of several that import one another, the first stands for all.
        let is_inside = |own: usize, other: usize| {
            let holds = |outer: usize, inner: usize| chain[outer].1.contains(&identity(&chain[inner].0));
            own != other && holds(other, own) && (other < own || !holds(own, other))
        };
        let outermost = (0..chain.len()).filter(|&own| !(0..chain.len()).any(|other| is_inside(own, other)));
        let roots: Vec<_> = outermost.map(|own| chain[own].0.clone()).collect();
        self.roots.insert(path.to_owned(), roots.clone());
        roots
    }

    fn parts(&mut self, files: &Memory, path: &Path) -> BTreeSet<PathBuf> {
        let parsed = load::parse_again(files, path, &self.include, Some(&mut self.cache));
        parsed.sources.files.iter().filter_map(|file| files.identity(&file.path)).collect()
    }

    /// The specs that a file is a part of; none if the work was cancelled.
    pub fn analyses_of(
        &mut self,
        path: &Path,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Option<Vec<Rc<Analysis>>> {
        let mut found = Vec::new();
        for root in self.roots_of(path) {
            let key = identity(&root);
            if !self.analyses.contains_key(&key) {
                let analysis = self.analyze(&self.files(), &root, is_cancelled);
                self.analyses.insert(key.clone(), Rc::new(Some(analysis).filter(|_| !is_cancelled())?));
            }
            found.push(self.analyses[&key].clone());
        }
        Some(found)
    }

    pub fn analyze(
        &mut self,
        files: &Memory,
        root: &Path,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Analysis {
        let parsed = load::parse_again(files, root, &self.include, Some(&mut self.cache));
        let (Checked { sources, spec, mut diagnostics }, index) = parsed.analyze(is_cancelled);
        // Most pages that an editor opens are not meant to hold a spec.
        diagnostics.retain(|diagnostic| diagnostic.code != Code::NoSpec || diagnostic.span.file != 0);
        // The tree of a `.ksy` file is made up by its front end, so its names are not those of the text.
        let index = if load::is_ksy(root) { Default::default() } else { index };
        let files = sources.files.into_iter().map(|source| {
            let identity = files.identity(&source.path).unwrap_or_else(|| source.path.clone());
            let open = self.documents.get(&identity);
            File::new(source, identity, open)
        });
        Analysis { files: files.collect(), spec, diagnostics, index, rust: OnceCell::new() }
    }
}

fn specs_in(folder: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
    let is_skipped = |name: &str| name.starts_with('.') || ["target", "node_modules"].contains(&name);
    let walk = WalkDir::new(folder).max_depth(depth).into_iter();
    let entries = walk
        .filter_entry(move |entry| entry.depth() == 0 || !entry.file_name().to_str().is_none_or(is_skipped));
    let paths = entries.take(MOST_ENTRIES).flatten().map(|entry| entry.into_path());
    paths.filter(|path| {
        let holds =
            |marks: &[&str]| Disk.read(path).is_ok_and(|text| marks.iter().any(|mark| text.contains(mark)));
        match Kind::of(path) {
            _ if !path.is_file() => false,
            Some(Kind::Markdown) => holds(&["```sniff", "~~~sniff"]),
            Some(Kind::Rust) => holds(&["/* spec", "/*spec"]),
            Some(Kind::Wiki) => true,
            None => load::is_ksy(path) || path.extension().is_some_and(|extension| extension == "sniff"),
        }
    })
}
