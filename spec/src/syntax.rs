//! The `.sniff` front end.
//!
//! Text is cut into flat pieces, which are nested by their braces and indentation. Only then does
//! the grammar see each piece, so one mistake never hides the next.

mod block;
mod comments;
mod declaration;
mod expr;
mod grammar;
mod literal;
mod mistake;
mod nest;
pub mod page;
mod scan;
mod split;
mod statement;
mod types;

use std::iter;
use std::path::{Path, PathBuf};

use crate::ast;
use crate::diagnostic::{Code, Diagnostic, nearest};
use crate::files::Files;
use crate::front_end::FrontEnd;
use crate::source::{Source, Sources, Span};
use page::{Kind, Page};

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
#[derive(Default)]
pub struct Sniff(ast::Module);

impl FrontEnd for Sniff {
    fn add(
        &mut self,
        file: u32,
        source: &Source,
        importer: Option<u32>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<ast::Name> {
        let (parsed, imports) = parse(file, source, diagnostics);
        let stem = source.path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let endian = parsed.endian.or(importer.and_then(|importer| self.0.files[importer as usize].endian));
        self.0.files.push(ast::File { stem, endian, ..parsed });
        imports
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
        self.0
    }
}

/// The tree of file number `file`, which may be a page, and the paths that it imports.
fn parse(file: u32, source: &Source, reported: &mut Vec<Diagnostic>) -> (ast::File, Vec<ast::Name>) {
    let kind = Kind::of(&source.path);
    let page = kind.map(|kind| Page::read(kind, &source.text));
    let (text, prose) =
        page.map_or_else(|| (source.text.clone(), Vec::new()), |page| (page.code, page.prose));
    let mut diagnostics = Vec::new();
    let mut split = split::split(file, &text, &mut diagnostics);
    diagnostics.extend(kind.filter(|_| split.pieces.is_empty()).map(|kind| kind.no_spec(file)));
    let as_markdown = if kind == Some(Kind::Wiki) { page::wiki::markdown } else { str::to_owned };
    let mut doc = comments::attach(&mut split.pieces, &split.comments, &text, as_markdown);
    comments::attach_prose(&mut split.pieces, &prose, &split.code, &mut doc);
    let nodes = nest::nest(&split.pieces, &mut diagnostics);
    let mut builder = Builder { code: &split.code, diagnostics, else_ifs: 0 };
    let (parsed, imports) = builder.file(&nodes, doc);
    reported.extend(first_of_each_line(builder.diagnostics, &text));
    (ast::File { text, ..parsed }, imports)
}

/// Turns nested pieces into the syntax tree.
struct Builder<'a> {
    /// The text, with comments and remarks blanked out.
    code: &'a str,
    diagnostics: Vec<Diagnostic>,
    /// How many `else if` lead to the current block.
    else_ifs: usize,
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
