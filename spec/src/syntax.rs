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
mod scan;
mod split;
mod statement;
mod types;

use crate::ast;
use crate::diagnostic::{Code, Diagnostic};
use crate::source::Span;

/// How deeply blocks nest. This and the other limits keep every later recursion within the stack.
const MAX_BLOCK_DEPTH: usize = 100;
/// How many `else if` lead to one block, each of which is a level of the tree.
const MAX_ELSE_IFS: usize = 500;
/// How deep the tree of one expression or type is.
const MAX_TREE_DEPTH: usize = ast::Expr::MOST_LEVELS;
/// How deeply brackets nest in one statement.
const MAX_BRACKET_DEPTH: usize = 64;

type Result<T> = std::result::Result<T, Diagnostic>;

/// One file's tree, without the statements that hold mistakes.
pub(crate) struct ParsedFile {
    pub file: ast::File,
    /// The paths after `import`.
    pub imports: Vec<ast::Name>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses the text of file number `file`, whose lines end in `\n`.
pub(crate) fn parse(file: u32, text: &str) -> ParsedFile {
    let mut diagnostics = Vec::new();
    let mut split = split::split(file, text, &mut diagnostics);
    let doc = comments::attach(&mut split.pieces, &split.comments, text);
    let nodes = nest::nest(&split.pieces, &mut diagnostics);
    let mut builder = Builder { code: &split.code, diagnostics, else_ifs: 0 };
    let (file, imports) = builder.file(&nodes, doc);
    ParsedFile { file, imports, diagnostics: first_of_each_line(builder.diagnostics, text) }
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
