//! What the server answers.

mod completion;
pub mod diagnostics;
mod hover;
mod layout;
mod navigation;
mod rename;

use std::rc::Rc;

use lsp_server::ErrorCode;
use serde_json::{Value, json};
use sniff_spec::index::Index;
use sniff_spec::load::is_ksy;
use sniff_spec::tokens::Tokens;

use crate::analysis::Analysis;
use crate::document::{File, identity, path_of};
use crate::workspace::Workspace;

/// Why a request gets no result.
pub struct Refusal(pub ErrorCode, pub String);

type Answer = Result<Value, Refusal>;

/// A request about one file.
struct Query<'q> {
    workspace: &'q mut Workspace,
    params: &'q Value,
    /// The first spec that the file is a part of, and its number there.
    analysis: Rc<Analysis>,
    number: u32,
}

pub fn capabilities() -> Value {
    json!({
        // Whole texts, so that one lost message does not leave the two sides apart.
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "completionProvider": {"triggerCharacters": [".", ":"]},
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentSymbolProvider": true,
        "foldingRangeProvider": true,
        "hoverProvider": true,
        "inlayHintProvider": true,
        "referencesProvider": true,
        "renameProvider": {"prepareProvider": true},
        "semanticTokensProvider": {"legend": {"tokenTypes": layout::TYPES, "tokenModifiers": layout::MODIFIERS}, "full": true},
        "workspaceSymbolProvider": true,
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
    })
}

pub fn answer(workspace: &mut Workspace, method: &str, params: &Value) -> Answer {
    let feature: fn(&mut Query) -> Answer = match method {
        "workspace/symbol" => {
            return Ok(navigation::workspace_symbols(
                workspace,
                params["query"].as_str().unwrap_or_default(),
            ));
        }
        "textDocument/codeAction" => diagnostics::fixes,
        "textDocument/completion" => completion::complete,
        "textDocument/definition" => navigation::definition,
        "textDocument/documentSymbol" => navigation::document_symbols,
        "textDocument/foldingRange" => layout::folds,
        "textDocument/formatting" => layout::format,
        "textDocument/hover" => hover::hover,
        "textDocument/inlayHint" => hover::inlay_hints,
        "textDocument/prepareRename" => rename::prepare,
        "textDocument/references" => rename::references,
        "textDocument/rename" => rename::rename,
        "textDocument/semanticTokens/full" => layout::semantic_tokens,
        _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    };
    let path = path_of(params["textDocument"]["uri"].as_str().ok_or_else(|| missing("textDocument.uri"))?);
    let analyses = workspace.analyses_of(&path, &|| false).unwrap_or_default();
    let found =
        analyses.into_iter().find_map(|analysis| Some((analysis.number_of(&identity(&path))?, analysis)));
    match found.filter(|_| !is_ksy(&path) || method == "textDocument/codeAction") {
        Some((number, analysis)) => feature(&mut Query { workspace, params, analysis, number }),
        None => Ok(Value::Null),
    }
}

fn missing(key: &str) -> Refusal {
    Refusal(ErrorCode::InvalidParams, format!("the request lacks a valid `{key}`"))
}

impl Query<'_> {
    fn file(&self) -> &File {
        &self.analysis.files[self.number as usize]
    }

    fn index(&self) -> &Index {
        &self.analysis.index
    }

    fn tokens(&self) -> Tokens {
        Tokens::of(&self.file().source)
    }

    fn cursor(&self) -> Result<usize, Refusal> {
        self.file().offset(&self.params["position"]).ok_or_else(|| missing("position"))
    }

    /// The bytes that the request is about, with both ends.
    fn range(&self) -> Result<std::ops::RangeInclusive<usize>, Refusal> {
        let bytes = self.file().bytes(&self.params["range"]).ok_or_else(|| missing("range"))?;
        Ok(bytes.start..=bytes.end)
    }
}
