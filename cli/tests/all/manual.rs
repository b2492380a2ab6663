//! The examples and links of README.md and docs/. `docs/architecture.md` says what each label of a block means.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use sniff_spec::diagnostic::Code;
use walkdir::WalkDir;

use crate::support::{Folder, Outcome, SNIFF, repository};

/// Not `formats`, which examples also use for a folder of the user's.
const TOP_FOLDERS: [&str; 17] = [
    ".ci",
    "benchmarks",
    "cases",
    "cli",
    "codegen",
    "core",
    "diff",
    "docs",
    "editors",
    "engine",
    "fuzz",
    "generated-tests",
    "lsp",
    "macros",
    "runtime",
    "spec",
    "workbench",
];

#[derive(Default)]
struct Page {
    /// From the root of the repository.
    name: String,
    examples: Vec<Example>,
    links: Vec<String>,
    /// What is in code type, outside blocks.
    code: Vec<String>,
    anchors: BTreeSet<String>,
}

struct Example {
    line: usize,
    language: String,
    /// A diagnostic's code or a file's name.
    label: String,
    text: String,
}

impl Page {
    fn read(name: &str) -> Self {
        let source = fs::read_to_string(repository(name)).unwrap();
        let mut page = Self { name: name.into(), ..Self::default() };
        let mut events = Parser::new_ext(&source, Options::ENABLE_TABLES).into_offset_iter();
        while let Some((event, span)) = events.next() {
            if let Event::Code(code) = &event {
                page.code.push(code.to_string());
            }
            let Event::Start(tag) = event else { continue };
            let inside =
                events.by_ref().map(|(event, _)| event).take_while(|e| *e != Event::End(tag.to_end()));
            let words = inside.filter_map(|event| match event {
                Event::Text(text) | Event::Code(text) => Some(text.into_string()),
                _ => None,
            });
            match &tag {
                Tag::CodeBlock(kind) => {
                    let info = if let CodeBlockKind::Fenced(info) = kind { &**info } else { "" };
                    let (language, label) = info.split_once(' ').unwrap_or((info, ""));
                    let (line, text) = (source[..span.start].lines().count() + 1, words.collect());
                    page.examples.push(Example {
                        line,
                        language: language.into(),
                        label: label.into(),
                        text,
                    });
                }
                Tag::Heading { .. } => _ = page.anchors.insert(anchor(&words.collect::<String>())),
                Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                    page.links.push(dest_url.to_string())
                }
                _ => {}
            }
        }
        page
    }

    fn all() -> Vec<Self> {
        let names = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().file_name());
        let names = names.map(|name| format!("docs/{}", name.display())).filter(|name| name.ends_with(".md"));
        names.chain(["README.md".into()]).map(|name| Self::read(&name)).collect()
    }

    /// Those, and the pages that are no part of the manual.
    fn with_notes() -> impl Iterator<Item = Self> {
        Self::all().into_iter().chain(["CHANGELOG.md", "cases/README.md"].map(Self::read))
    }
}

/// What GitHub makes of a heading.
fn anchor(heading: &str) -> String {
    heading.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !"-_ ".contains(c), "").replace(' ', "-")
}

impl Example {
    fn code(&self) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| code.as_str() == self.label)
    }

    fn run(&self, folder: &Folder) -> Result<(), String> {
        let name = match &*self.language {
            "" => return Err("the block has no language".into()),
            "console" if cfg!(unix) => return self.replay(folder),
            _ if self.label.contains('.') => &*self.label,
            "sniff" => "example.sniff",
            "yaml" if self.code().is_some() => "example.ksy",
            "c" if self.code().is_some() => "example.h",
            "markdown" if self.code().is_some() => "example.md",
            _ => return Ok(()),
        };
        if fs::read_to_string(repository(name)).is_ok_and(|file| file != self.text) {
            return Err(format!("the block differs from {name}"));
        }
        folder.put(name, &self.text);
        let is_spec = name.ends_with(".sniff") || name.ends_with(".ksy") || self.code().is_some();
        if is_spec { self.check(folder, name) } else { Ok(()) }
    }

    fn check(&self, folder: &Folder, name: &str) -> Result<(), String> {
        let command = match self.code() {
            Some(Code::NotExported) => "export",
            Some(Code::NotConverted | Code::Assumed | Code::Disagrees) => "import",
            _ => "check",
        };
        let Outcome { status, stderr, .. } = folder.sniff(&format!("{command} {name}"));
        let given = Code::ALL.iter().copied().filter(|code| stderr.contains(&format!("[{}]", code.as_str())));
        let is_error = self.code().is_some_and(|code| code.as_str().starts_with('E'));
        if given.eq(self.code()) && status == Some(is_error.into()) {
            return Ok(());
        }
        Err(format!("wanted {:?}, but `sniff {command}` exits with {status:?}:\n{stderr}", self.code()))
    }

    fn replay(&self, folder: &Folder) -> Result<(), String> {
        let mut path = vec![Path::new(SNIFF).with_file_name("")];
        path.extend(env::split_paths(&env::var_os("PATH").unwrap_or_default()));
        let path = env::join_paths(path).unwrap();
        let lines: Vec<_> = self.text.lines().map(str::trim_end).collect();
        for step in lines.chunk_by(|_, next| !next.starts_with("$ ")) {
            let command = step[0].strip_prefix("$ ").ok_or("the block does not start with `$ `")?;
            let script = format!("exec 2>&1; {command}");
            let outcome = Outcome::of(folder.command("sh").env("PATH", &path).args(["-c", &script]));
            let printed: Vec<_> = outcome.text().trim_end().lines().map(str::trim_end).collect();
            let end = step.iter().rposition(|line| !line.is_empty()).unwrap_or(0);
            if !matches(&step[1..=end], &printed) {
                return Err(format!("`{command}` prints:\n{}", outcome.text()));
            }
        }
        Ok(())
    }
}

fn matches(wanted: &[&str], printed: &[&str]) -> bool {
    match (wanted, printed) {
        ([first, rest @ ..], _) if first.trim() == "..." => {
            (0..=printed.len()).any(|n| matches(rest, &printed[n..]))
        }
        ([first, rest @ ..], [line, others @ ..]) => first == line && matches(rest, others),
        _ => wanted.is_empty() && printed.is_empty(),
    }
}

/// A scratch folder with copies of what examples may name.
fn scratch() -> Folder {
    let (folder, root) = (Folder::new(), repository(""));
    let entries = ["formats", "docs"].into_iter().flat_map(|name| WalkDir::new(root.join(name)));
    for file in entries.map(|entry| entry.unwrap().into_path()).filter(|path: &PathBuf| path.is_file()) {
        folder.put(file.strip_prefix(&root).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
    }
    folder
}

#[test]
fn examples_do_what_they_say() {
    let mut failures = Vec::new();
    for page in Page::all() {
        let folder = scratch();
        for example in &page.examples {
            let failure = example.run(&folder).err();
            failures.extend(failure.map(|why| format!("{}:{}: {why}", page.name, example.line)));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_code_has_a_section_and_an_example() {
    let page = Page::read("docs/errors.md");
    for &code in Code::ALL {
        assert!(page.anchors.contains(&anchor(code.as_str())), "{} has no section", code.as_str());
        assert!(page.examples.iter().any(|e| e.code() == Some(code)), "{} has no example", code.as_str());
    }
}

#[test]
fn rust_examples_are_doctests() {
    let list = fs::read_to_string(repository("generated-tests/src/manual.rs")).unwrap();
    for Page { name, examples, .. } in Page::all() {
        let has_rust = examples.iter().any(|example| example.language.starts_with("rust"));
        assert!(!has_rust || list.contains(&name), "add {name} to generated-tests/src/manual.rs");
    }
}

/// A path in code type counts if it starts with a folder at the top of the repository.
#[test]
fn paths_that_are_named_exist() {
    let mut missing = Vec::new();
    for page in Page::with_notes() {
        for word in page.code.iter().flat_map(|code| code.split_whitespace()) {
            let Some((top, _)) = word.split_once('/') else { continue };
            let is_ours =
                TOP_FOLDERS.contains(&top) && !word.contains(['*', '{', '<']) && !word.contains("NAME");
            if is_ours && !repository(word).exists() || word.starts_with("../shared") {
                missing.push(format!("{}: {word}", page.name));
            }
        }
    }
    assert!(missing.is_empty(), "{missing:#?}");
}

#[test]
fn links_lead_somewhere() {
    let mut broken = Vec::new();
    for page in Page::with_notes() {
        for link in page.links.iter().filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let beside = Path::new(&page.name).with_file_name(file);
            let target = if file.is_empty() { &page.name } else { beside.to_str().unwrap() };
            if !repository(target).exists()
                || !anchor.is_empty() && !Page::read(target).anchors.contains(anchor)
            {
                broken.push(format!("{}: {link}", page.name));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_every_page() {
    let links = Page::read("README.md").links;
    for Page { name, .. } in Page::all() {
        assert!(name == "README.md" || links.contains(&name), "README.md does not link {name}");
    }
}

#[test]
fn every_varint_is_in_the_reference_and_the_editors_grammar() {
    for page in ["docs/language.md", "editors/sniff.tmLanguage.json"] {
        let text = fs::read_to_string(repository(page)).unwrap();
        for varint in sniff_spec::ir::Varint::ALL {
            assert!(text.contains(varint.name()), "{page} lacks `{}`", varint.name());
        }
    }
}
