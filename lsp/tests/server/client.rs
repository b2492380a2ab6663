//! A client that talks to the server through pipes.

use std::collections::HashMap;
use std::io::{BufReader, PipeReader, PipeWriter, Write, pipe};
use std::thread::{self, JoinHandle};
use std::{fs, io};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use tempfile::TempDir;

pub struct Client {
    pub input: PipeWriter,
    output: BufReader<PipeReader>,
    server: JoinHandle<io::Result<bool>>,
    folder: TempDir,
    next: i32,
    texts: HashMap<String, String>,
    /// Every `publishDiagnostics` so far.
    pub published: Vec<Value>,
}

impl Client {
    /// A session in a workspace with these files on the disk.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::with_prefix("spec é ").unwrap();
        for (name, text) in files {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), text).unwrap();
        }
        let ((server_input, input), (output, server_output)) = (pipe().unwrap(), pipe().unwrap());
        let server =
            thread::spawn(|| sniff_lsp::serve(BufReader::new(server_input), server_output, Vec::new()));
        let texts = files.iter().map(|(name, text)| (name.to_string(), text.to_string())).collect();
        let mut client = Self {
            input,
            output: BufReader::new(output),
            server,
            folder,
            next: 0,
            texts,
            published: Vec::new(),
        };
        client.request("initialize", json!({"rootUri": client.uri(""), "capabilities": {}})).unwrap();
        client
    }

    /// A session with `a.sniff` open.
    pub fn with(text: &str) -> Self {
        let mut client = Self::new(&[]);
        client.open("a.sniff", text);
        client
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path().join(name).display().to_string();
        format!(
            "file:///{}",
            path.trim_start_matches('/').replace('\\', "/").replace(' ', "%20").replace('é', "%C3%A9")
        )
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.input).unwrap();
    }

    pub fn raw(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    /// The result, or the code and the message of the error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, (i32, String)> {
        self.next += 1;
        Message::from(Request::new(self.next.into(), method.into(), params)).write(&mut self.input).unwrap();
        loop {
            match Message::read(&mut self.output).unwrap().expect("the server runs") {
                Message::Response(response) => {
                    return response.response_result.map_err(|error| (error.code, error.message));
                }
                Message::Notification(note) if note.method == "textDocument/publishDiagnostics" => {
                    self.published.push(note.params)
                }
                other => panic!("{other:?}"),
            }
        }
    }

    pub fn open(&mut self, name: &str, text: &str) {
        self.texts.insert(name.into(), text.into());
        self.notify(
            "textDocument/didOpen",
            json!({"textDocument": {"uri": self.uri(name), "version": 0, "text": text}}),
        );
    }

    pub fn change(&mut self, name: &str, text: &str) {
        self.texts.insert(name.into(), text.into());
        let document = json!({"uri": self.uri(name), "version": text.len()});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [{"text": text}]}),
        );
    }

    /// The latest diagnostics of a file. Those that are due come before the answer to any request.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        self.request("nothing", Value::Null).unwrap_err();
        let latest = self.published.iter().rfind(|params| params["uri"] == self.uri(name));
        latest.map_or(Vec::new(), |params| params["diagnostics"].as_array().unwrap().clone())
    }

    /// The parameters for the place that `^` marks in `marked`, the first such part of a file.
    pub fn at(&self, name: &str, marked: &str) -> Value {
        self.at_byte(
            name,
            self.texts[name].find(&marked.replace('^', "")).expect(marked) + marked.find('^').unwrap(),
        )
    }

    pub fn at_byte(&self, name: &str, offset: usize) -> Value {
        let before = &self.texts[name][..offset];
        let position = json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count()});
        let whole = json!({"start": {"line": 0, "character": 0}, "end": {"line": 1_000_000, "character": 0}});
        json!({"textDocument": {"uri": self.uri(name)}, "position": position, "range": whole})
    }

    pub fn ask(&mut self, method: &str, name: &str, marked: &str) -> Value {
        self.request(&format!("textDocument/{method}"), self.at(name, marked)).unwrap()
    }

    fn bytes(&self, name: &str, range: &Value) -> std::ops::Range<usize> {
        let offset = |position: &Value| {
            let text = &self.texts[name];
            let start: usize = text
                .split_inclusive('\n')
                .take(position["line"].as_u64().unwrap() as usize)
                .map(str::len)
                .sum();
            let units: Vec<_> =
                text[start..].encode_utf16().take(position["character"].as_u64().unwrap() as usize).collect();
            start + String::from_utf16(&units).unwrap().len()
        };
        offset(&range["start"])..offset(&range["end"])
    }

    /// What a range covers.
    pub fn text(&self, name: &str, range: &Value) -> &str {
        &self.texts[name][self.bytes(name, range)]
    }

    /// A file's text after some edits.
    pub fn edited(&self, name: &str, edits: &Value) -> String {
        let mut text = self.texts[name].clone();
        for edit in edits.as_array().into_iter().flatten().rev() {
            text.replace_range(self.bytes(name, &edit["range"]), edit["newText"].as_str().unwrap());
        }
        text
    }

    /// Locations as `name:line`, with lines from 1.
    pub fn lines(&self, locations: &Value) -> Vec<String> {
        let line = |location: &Value| {
            let name = location["uri"].as_str().unwrap().strip_prefix(&self.uri("")).unwrap().to_owned();
            format!("{name}:{}", location["range"]["start"]["line"].as_u64().unwrap() + 1)
        };
        locations.as_array().unwrap().iter().map(line).collect()
    }

    /// Says `exit`, and returns whether the server took that for an orderly end.
    pub fn exit(mut self) -> bool {
        self.notify("exit", Value::Null);
        self.server.join().unwrap().unwrap()
    }
}

/// One key of each item of a list.
pub fn each<'v>(list: impl IntoIterator<Item = &'v Value>, key: &str) -> Vec<&'v str> {
    list.into_iter().map(|item| item[key].as_str().unwrap()).collect()
}
