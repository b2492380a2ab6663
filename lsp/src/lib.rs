//! The language server behind `sniff lsp`.
//!
//! It has no parser or checker of its own: every answer comes from the index and the tokens of `sniff-spec`.

mod analysis;
mod document;
mod features;
mod inbox;
mod server;
mod workspace;

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

/// Serves one client until it says `exit` or closes `input`. Returns whether it had asked for a shutdown first.
///
/// Imports are looked for beside their importer, and then in the `include` folders.
pub fn serve(
    input: impl BufRead + Send + 'static,
    output: impl Write + Send,
    include: Vec<PathBuf>,
) -> io::Result<bool> {
    let inbox = inbox::Inbox::open(input);
    sniff_spec::stack::with_room(|| server::Server::new(output, include).run(inbox))
}
