//! The life of a session: messages in turn, and diagnostics whenever none is waiting.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::document::{Document, identity, path_of};
use crate::features::{self, Refusal, diagnostics};
use crate::inbox::{Ahead, Inbox};
use crate::workspace::Workspace;

#[derive(PartialEq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

pub struct Server<W> {
    output: W,
    phase: Phase,
    workspace: Workspace,
    /// Whether the client can be asked to report changes on the disk.
    can_watch: bool,
    /// Whether diagnostics are due.
    is_stale: bool,
    /// What the client has been told of each file, by its address.
    published: BTreeMap<String, Value>,
}

/// A fault in one answer must not take the user's session along.
fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Refusal> {
    let fault =
        |_| Refusal(ErrorCode::InternalError, "sniff has a fault; its standard error has the details".into());
    catch_unwind(AssertUnwindSafe(work)).map_err(fault)
}

fn paths(values: &Value, path: impl Fn(&Value) -> Option<PathBuf>) -> Vec<PathBuf> {
    values.as_array().into_iter().flatten().filter_map(path).collect()
}

fn folder(value: &Value) -> Option<PathBuf> {
    value["uri"].as_str().map(path_of)
}

impl<W: Write> Server<W> {
    pub fn new(output: W, include: Vec<PathBuf>) -> Self {
        let mut workspace = Workspace::default();
        workspace.include = include;
        Self {
            output,
            phase: Phase::Starting,
            workspace,
            can_watch: false,
            is_stale: false,
            published: BTreeMap::new(),
        }
    }

    pub fn run(mut self, inbox: Inbox) -> io::Result<bool> {
        loop {
            match inbox.next(!self.is_stale) {
                Some(Message::Notification(note)) if note.method == "exit" => break,
                Some(Message::Notification(note)) if self.phase == Phase::Running => {
                    self.notification(&note)?
                }
                Some(Message::Request(request)) => {
                    // An edit's diagnostics come before the requests that follow it, which need the same work.
                    self.publish(&inbox.ahead)?;
                    let response = match self.request(&request, &inbox.ahead) {
                        Ok(result) => Response::new_ok(request.id, result),
                        Err(Refusal(code, message)) => Response::new_err(request.id, code as i32, message),
                    };
                    Message::from(response).write(&mut self.output)?;
                }
                Some(_) => {}
                None if self.is_stale => self.publish(&inbox.ahead)?,
                None => break,
            }
        }
        Ok(self.phase == Phase::ShutDown)
    }

    fn notify(&mut self, method: &str, params: Value) -> io::Result<()> {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.output)
    }

    fn request(&mut self, Request { id, method, params }: &Request, ahead: &Ahead) -> Result<Value, Refusal> {
        let refuse = |code, message: &str| Err(Refusal(code, message.to_owned()));
        match (&self.phase, &**method) {
            _ if !ahead.take(id) => refuse(ErrorCode::RequestCanceled, "the request was cancelled"),
            (Phase::Starting, "initialize") => Ok(self.initialize(params)),
            (Phase::Starting, _) => refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first"),
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server has shut down"),
            (Phase::Running, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Value::Null)
            }
            (Phase::Running, _) => guarded(|| features::answer(&mut self.workspace, method, params))?,
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        let Workspace { folders, include, .. } = &mut self.workspace;
        *folders = paths(&params["workspaceFolders"], folder);
        folders.extend(params["rootUri"].as_str().filter(|_| folders.is_empty()).map(path_of));
        let base = folders.first().cloned().unwrap_or_default();
        include.extend(paths(&params["initializationOptions"]["include"], |path| {
            Some(base.join(path.as_str()?))
        }));
        self.can_watch =
            params["capabilities"]["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true;
        self.phase = Phase::Running;
        json!({"capabilities": features::capabilities(), "serverInfo": {"name": "sniff", "version": env!("CARGO_PKG_VERSION")}})
    }

    fn notification(&mut self, Notification { method, params }: &Notification) -> io::Result<()> {
        let (workspace, document) = (&mut self.workspace, &params["textDocument"]);
        let (uri, version) = (document["uri"].as_str().unwrap_or_default(), document["version"].clone());
        let path = path_of(uri);
        let open = workspace.documents.iter().find(|(_, open)| open.uri == uri).map(|(file, _)| file.clone());
        match (&**method, open, document["text"].as_str()) {
            ("initialized", ..) if self.can_watch => {
                let options = json!({"watchers": [{"globPattern": "**/*.{sniff,ksy,md,rs,wiki}"}]});
                let watch = json!({"id": "specs", "method": "workspace/didChangeWatchedFiles", "registerOptions": options});
                let request = Request::new(
                    0.into(),
                    "client/registerCapability".into(),
                    json!({"registrations": [watch]}),
                );
                return Message::from(request).write(&mut self.output);
            }
            ("textDocument/didChange", Some(file), _) => {
                workspace.edit(&file, |open| {
                    params["contentChanges"]
                        .as_array()
                        .into_iter()
                        .flatten()
                        .try_for_each(|change| open.change(change));
                    open.version = version;
                });
                self.published.remove(uri);
                self.is_stale = true;
                return Ok(());
            }
            ("textDocument/didOpen", _, Some(text)) => {
                workspace.documents.insert(
                    identity(&path),
                    Document { uri: uri.to_owned(), path, version, text: text.to_owned() },
                );
                self.published.remove(uri);
            }
            ("textDocument/didClose", Some(file), _) => _ = workspace.documents.remove(&file),
            ("workspace/didChangeWorkspaceFolders", ..) => {
                let removed = paths(&params["event"]["removed"], folder);
                workspace.folders.retain(|known| !removed.contains(known));
                workspace.folders.extend(paths(&params["event"]["added"], folder));
            }
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", ..) => {}
            _ => return Ok(()),
        }
        // A file that has just been saved for the first time may lie behind a link.
        let documents = std::mem::take(&mut workspace.documents).into_values();
        workspace.documents = documents.map(|open| (identity(&open.path), open)).collect();
        workspace.refresh();
        self.is_stale = true;
        Ok(())
    }

    /// Tells the client what has changed, unless another edit overtakes the work.
    fn publish(&mut self, ahead: &Ahead) -> io::Result<()> {
        if !self.is_stale || ahead.has_edit() {
            return Ok(());
        }
        let found = guarded(|| diagnostics::all(&mut self.workspace, &|| ahead.has_edit()));
        self.is_stale = matches!(found, Ok(None));
        let found = match found {
            Ok(Some(found)) => found,
            Ok(None) => return Ok(()),
            Err(Refusal(_, message)) => {
                return self.notify("window/logMessage", json!({"type": 1, "message": message}));
            }
        };
        let before = std::mem::replace(&mut self.published, found.clone());
        let cleared = before
            .keys()
            .filter(|uri| !found.contains_key(*uri))
            .map(|uri| json!({"uri": uri, "diagnostics": []}));
        let changed = found
            .iter()
            .filter(|(uri, params)| before.get(*uri) != Some(params))
            .map(|(_, params)| params.clone());
        cleared.chain(changed).try_for_each(|params| self.notify("textDocument/publishDiagnostics", params))
    }
}
