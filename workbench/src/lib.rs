//! The workbench behind `sniff view`: a spec, a file and the edits of both, answering the requests of one page.
//!
//! It knows no socket, thread or disk. A host gives it files through [`Host`], serves its [`ASSETS`], and passes each
//! message of the page to [`Workbench::answer`]. The messages may change in any release.

mod bytes;
mod edit;
mod history;
mod reading;
mod report;
mod request;
mod save;
mod search;
mod selection;
mod specs;
mod state;
mod tree;

use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};
use sniff_codegen::doc;
use sniff_engine::{Blob, Files, Limits, Paging};

use self::history::History;
use self::reading::Reading;
use self::report::Report;
use self::request::Request;
use self::selection::Selection;
use self::specs::Specs;
use self::tree::Tree;

/// The files of the page: a name, a media type and the content of each. The first is the page itself.
pub const ASSETS: [(&str, &str, &str); 3] = [
    ("", "text/html; charset=utf-8", include_str!("../assets/index.html")),
    ("page.js", "text/javascript; charset=utf-8", include_str!("../assets/page.js")),
    ("page.css", "text/css; charset=utf-8", include_str!("../assets/page.css")),
];

/// Where a workbench's files are.
pub trait Host {
    /// The texts of specs.
    fn specs(&self) -> &dyn Files;

    /// The bytes of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A number that changes when the file does, and is cheap to get; none if there is no file.
    fn stamp(&self, path: &Path) -> Option<u64>;

    /// Replaces a file, all at once or not at all.
    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()>;
}

/// What a workbench opens, and how it reads.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The spec, which need not exist yet.
    pub spec: PathBuf,
    /// The folders of its imports.
    pub includes: Vec<PathBuf>,
    /// The file.
    pub file: PathBuf,
    /// The record that the file is, if not the root.
    pub record: Option<String>,
    /// A name and a value for each input of that record.
    pub inputs: Vec<(String, String)>,
    /// What a read or a write may spend.
    pub limits: Limits,
    /// Which items of long lists are held.
    #[doc(hidden)]
    pub paging: Paging,
}

/// The answer to a message.
#[derive(Debug)]
pub enum Answer {
    /// JSON. That of a request which is refused has the key `error`.
    Json(String),
    /// Bytes of the file.
    Bytes(Vec<u8>),
}

/// Why a request is refused, in words for the user.
type Refusal = String;

/// One spec and one file, with all that the user has done to them.
pub struct Workbench {
    host: Box<dyn Host>,
    settings: Settings,
    specs: Specs,
    /// The file as it was last read or saved, and its stamp then.
    saved: (Blob, Option<u64>),
    history: History,
    reading: Reading,
    tree: Tree,
    selection: Selection,
    report: Option<Report>,
    /// Counts the changes of all but the selection, so that the page knows when to draw again.
    revision: u64,
}

impl Workbench {
    /// Reads the spec and the file. Only a file that cannot be read at all is an error.
    pub fn open(host: Box<dyn Host>, settings: Settings) -> io::Result<Self> {
        let (specs, saved) = (Specs::new(&*host, &settings), save::load(&*host, &settings.file)?);
        let (history, reading) =
            (History::new(saved.0.clone()), Reading::new(&specs, &settings, saved.0.clone()));
        let (tree, selection) = (Tree::opening(&reading), Selection::first(&reading));
        let mut opened = Self {
            host,
            settings,
            specs,
            saved,
            history,
            reading,
            tree,
            selection,
            report: None,
            revision: 0,
        };
        opened.reveal();
        Ok(opened)
    }

    /// Answers a message: a request as one line of JSON, and after it any bytes that come with that.
    pub fn answer(&mut self, message: &[u8]) -> Answer {
        let (request, attached) = message.split_at(memchr::memchr(b'\n', message).unwrap_or(message.len()));
        let request = serde_json::from_slice(request).map_err(|error| format!("bad request: {error}"));
        let answer = request.and_then(|request| self.serve(request, attached.get(1..).unwrap_or_default()));
        answer.unwrap_or_else(|refusal| Answer::Json(json!({ "error": refusal }).to_string()))
    }

    /// The reference document of the spec as it last was without mistakes, as one page of HTML.
    pub fn reference(&self) -> Option<String> {
        self.specs.sound.as_ref().map(|sound| doc::document(&sound.spec, doc::Format::Html, None))
    }

    fn serve(&mut self, request: Request, attached: &[u8]) -> Result<Answer, Refusal> {
        let json = |json: Json| Ok(Answer::Json(json.to_string()));
        match request {
            Request::Rows { from, count } => return json(self.rows(from, count)),
            Request::Bytes { space, from, count } => return json(self.reading.window(space, from, count)),
            Request::Text { file } => return json(self.specs.text(file)?.into()),
            Request::Json { path } => return json(self.reading.json(&path)?.into()),
            Request::Content => {
                return Ok(Answer::Bytes(self.selection.with_content(&self.reading, <[u8]>::to_vec)));
            }
            Request::Poll => self.poll(),
            Request::Select(target) => self.select(target)?,
            Request::Fold { row, open } => self.fold(row, open),
            Request::Spec { file, text } => {
                self.specs.edit(file, text)?;
                self.check_again();
            }
            Request::Edit(edit) => self.edit(edit, attached)?,
            Request::Undo => self.travel(false),
            Request::Redo => self.travel(true),
            Request::Fix => self.fix()?,
            Request::Search { by, query } => self.report = Some(self.reading.search(by, &query)?),
            Request::Compare { name, derived } => {
                self.report = Some(self.reading.compare(&name, attached, derived)?)
            }
            Request::Save { name, overwrite } => self.save(name.as_deref(), overwrite)?,
            Request::SaveSpec { file } => self.specs.save(&*self.host, file)?,
            Request::Reload => self.reload()?,
            Request::ReloadSpec { file } => {
                self.specs.discard(file);
                self.specs.take_changes(&*self.host);
                self.check_again();
            }
        }
        json(self.state())
    }

    fn poll(&mut self) {
        if self.specs.take_changes(&*self.host) {
            self.check_again();
        }
    }

    /// Reads the file again, unless the spec now has mistakes.
    fn check_again(&mut self) {
        if self.specs.check(&*self.host, &self.settings) {
            self.report = None;
            self.read_again();
        }
    }

    /// Shows the present step of the history.
    fn read_again(&mut self) {
        self.show(Reading::new(&self.specs, &self.settings, self.history.present().bytes.clone()));
        self.replay();
    }

    /// Shows another reading, with the same things open and selected as far as it has them.
    fn show(&mut self, reading: Reading) {
        self.tree = self.tree.carried(&self.reading, &reading);
        self.selection = self.selection.carried(&self.reading, &reading);
        self.reading = reading;
        self.revision += 1;
        self.reveal();
    }
}
