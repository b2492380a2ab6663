//! The `.sniff` front end.
//!
//! Text is cut into flat pieces, which are nested by their braces and indentation. Only then does
//! the grammar see each piece, so one mistake never hides the next.

mod block;
mod c_habits;
mod comments;
mod declaration;
mod expr;
pub mod format;
mod grammar;
mod literal;
mod mistake;
mod nest;
pub mod page;
mod scan;
mod split;
mod statement;
pub mod tokens;
mod types;

use std::cell::RefCell;
use std::collections::HashMap;
use std::iter;
use std::path::{Path, PathBuf};

use crate::ast;
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::files::Files;
use crate::front_end::FrontEnd;
use crate::source::{Source, Sources, Span};
use page::{Kind, Page};
use tokens::{Leaves, Tokens};

/// How deeply blocks nest. This and the other limits keep every later recursion within the stack.
const MAX_BLOCK_DEPTH: usize = 100;
/// How many `else if` lead to one block, each of which is a level of the tree.
const MAX_ELSE_IFS: usize = 500;
/// How deep the tree of one expression or type is.
const MAX_TREE_DEPTH: usize = ast::Expr::MOST_LEVELS;
/// How deeply brackets nest in one statement.
const MAX_BRACKET_DEPTH: usize = 64;

type Result<T> = std::result::Result<T, Diagnostic>;

/// The files read so far, without the statements that hold mistakes.
pub struct Sniff<'c> {
    pub module: ast::Module,
    pub cache: Option<&'c mut Cache>,
}

/// The trees of files that were parsed before, for whoever parses one spec again after each edit.
#[derive(Default)]
pub struct Cache(HashMap<(PathBuf, u32), (String, ParsedFile)>);

#[derive(Clone)]
struct ParsedFile {
    file: ast::File,
    imports: Vec<ast::Name>,
    diagnostics: Vec<Diagnostic>,
}

impl Cache {
    fn parse(&mut self, file: u32, source: &Source) -> ParsedFile {
        let key = (source.path.clone(), file);
        let known = self.0.remove(&key).filter(|(text, _)| *text == source.text);
        let known = known.unwrap_or_else(|| (source.text.clone(), parse(file, source, None)));
        self.0.entry(key).or_insert(known).1.clone()
    }
}

impl FrontEnd for Sniff<'_> {
    fn add(
        &mut self,
        file: u32,
        source: &Source,
        importer: Option<u32>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<ast::Name> {
        let parsed =
            self.cache.as_mut().map_or_else(|| parse(file, source, None), |cache| cache.parse(file, source));
        diagnostics.extend(parsed.diagnostics);
        let stem = source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let endian =
            parsed.file.endian.or(importer.and_then(|importer| self.module.files[importer as usize].endian));
        self.module.files.push(ast::File { stem, endian, ..parsed.file });
        parsed.imports
    }

    fn candidates(import: &str, beside: &Path, include: &[PathBuf]) -> Vec<PathBuf> {
        iter::once(beside)
            .chain(include.iter().map(PathBuf::as_path))
            .map(|folder| folder.join(import))
            .collect()
    }

    fn not_found(mistake: Diagnostic, import: &str, candidates: &[PathBuf], files: &dyn Files) -> Diagnostic {
        let names: Vec<_> = candidates
            .iter()
            .filter_map(|path| path.parent())
            .flat_map(|folder| files.list(folder))
            .collect();
        let wanted = Path::new(import).file_name().unwrap_or_default().to_string_lossy();
        let names = names.iter().map(String::as_str);
        let with_extension = names.clone().find(|name| name.strip_suffix(".sniff") == Some(&wanted));
        match with_extension.or_else(|| nearest(&wanted, names)) {
            meant @ Some(_) => mistake.suggest(&wanted, meant),
            None => {
                let tried: Vec<String> =
                    candidates.iter().map(|path| format!("`{}`", path.display())).collect();
                mistake.hint(format!(
                    "looked for {}; `-I DIR` or `Config::include` adds a folder",
                    tried.join(" and ")
                ))
            }
        }
    }

    fn finish(self, _: &Sources, _: &mut Vec<Diagnostic>) -> ast::Module {
        self.module
    }
}

/// The tree of file number `file`, which may be a page. `tokens` are filled in if they are wanted.
fn parse(file: u32, source: &Source, tokens: Option<&mut Tokens>) -> ParsedFile {
    let kind = Kind::of(&source.path);
    let page = kind.map(|kind| Page::read(kind, &source.text));
    let (text, prose) =
        page.map_or_else(|| (source.text.clone(), Vec::new()), |page| (page.code, page.prose));
    let mut diagnostics = Vec::new();
    let mut split = split::split(file, &text, &mut diagnostics);
    diagnostics.extend(kind.filter(|_| split.pieces.is_empty()).map(|kind| kind.no_spec(file)));
    let as_markdown = if kind == Some(Kind::Wiki) { page::wiki::markdown } else { str::to_owned };
    let mut doc = comments::attach(&mut split.pieces, &mut split.comments, &text, as_markdown);
    comments::attach_prose(&mut split.pieces, &prose, &split.code, &mut doc);
    let nodes = nest::nest(&split.pieces, &mut diagnostics);
    let leaves = tokens.is_some().then(RefCell::default);
    let mut builder = Builder { code: &split.code, diagnostics, else_ifs: 0, leaves };
    let (parsed, imports) = builder.file(&nodes, doc);
    if let Some((tokens, leaves)) = tokens.zip(builder.leaves) {
        tokens.fill(&split, &nodes, &leaves.into_inner());
    }
    let diagnostics = first_of_each_line(builder.diagnostics, &text);
    ParsedFile { file: ast::File { text, ..parsed }, imports, diagnostics }
}

/// Turns nested pieces into the syntax tree.
struct Builder<'a> {
    /// The text, with comments and remarks blanked out.
    code: &'a str,
    diagnostics: Vec<Diagnostic>,
    /// How many `else if` lead to the current block.
    else_ifs: usize,
    /// Kept only for whoever wants the tokens.
    leaves: Option<RefCell<Leaves>>,
}

impl Builder<'_> {
    /// Keeps a mistake and goes on.
    fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|mistake| self.diagnostics.push(mistake)).ok()
    }
}

/// Sorts by place. A line's later mistakes mostly follow from its first, so they are dropped.
fn first_of_each_line(mut diagnostics: Vec<Diagnostic>, text: &str) -> Vec<Diagnostic> {
    diagnostics.sort_by_key(|diagnostic| diagnostic.span.start);
    let mut next_line = 0;
    diagnostics.retain(|diagnostic| {
        let start = diagnostic.span.start as usize;
        let first = start >= next_line;
        if first {
            next_line = scan::line_end(text, start) + 1;
        }
        first
    });
    diagnostics
}

fn too_deep(span: Span, what: &str, limit: usize) -> Diagnostic {
    Diagnostic::new(Code::TooDeep, span, format!("{what} more than {limit} levels deep"))
        .hint("move a part into a record, an alias or a `let` of its own")
}
