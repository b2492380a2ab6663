//! `sniff view`: what its server admits. `workbench/tests` has what is behind it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use crate::support::{Folder, SNIFF};

struct Running {
    child: Child,
    host: String,
    token: String,
}

impl Running {
    fn start(folder: &Folder) -> Self {
        let mut command = folder.command(SNIFF);
        command.args(["view", "a.sniff", "a.bin", "--no-open"]).stdout(Stdio::piped()).stderr(Stdio::null());
        let (mut child, mut address) = (command.spawn().unwrap(), String::new());
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let parts: Vec<_> = address.split('/').collect();
        Self { child, host: parts[2].into(), token: parts[3].into() }
    }

    fn send(&self, line: &str, headers: &str, body: &str) -> String {
        let (mut stream, mut response) = (TcpStream::connect(&self.host).unwrap(), String::new());
        let size = body.len();
        let request = format!(
            "{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\nContent-Length: {size}\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        stream.read_to_string(&mut response).unwrap();
        response
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.child.kill(), self.child.wait());
    }
}

fn folder() -> Folder {
    let folder = Folder::with_spec("u8 a");
    folder.put("a.bin", "A");
    folder
}

#[test]
fn the_page_edits_and_saves_the_file() {
    let folder = folder();
    let server = Running::start(&folder);
    let Running { host, token, .. } = &server;
    assert!(host.starts_with("127.0.0.1:") && token.len() == 32 && *token != Running::start(&folder).token);
    let own = format!("Host: {host}\r\nOrigin: http://{host}");
    for (name, text) in [("", "<title>sniff"), ("page.js", "javascript"), ("reference", "Format reference")] {
        let response = server.send(&format!("GET /{token}/{name}"), &own, "");
        assert!(response.contains(text) && response.contains("content-security-policy"), "{name}");
    }
    let post = |body| server.send(&format!("POST /{token}/api"), &own, body);
    assert!(post(r#"{"do": "edit", "how": "set", "path": "a", "value": "66"}"#).contains(r#""dirty":true"#));
    assert_eq!(folder.get("a.bin"), b"A");
    post(r#"{"do": "save", "overwrite": false}"#);
    assert_eq!(folder.get("a.bin"), b"B");
    let port = host.split(':').nth(1).unwrap();
    folder
        .sniff(&format!("view a.sniff a.bin --no-open --port {port}"))
        .exits(1, &["cannot listen", "--port"]);
}

#[test]
fn other_tokens_hosts_and_origins_are_refused() {
    let folder = folder();
    let server = Running::start(&folder);
    let Running { host, token, .. } = &server;
    let (own, api) = (format!("Host: {host}"), format!("POST /{token}/api"));
    let refused = [
        ("GET /".to_owned(), own.clone()),
        (format!("POST /{}/api", "0".repeat(32)), own.clone()),
        (api.clone(), "Host: other.example".to_owned()),
        (api.clone(), format!("{own}\r\nOrigin: http://other.example")),
        (api.clone(), format!("{own}\r\nOrigin: null")),
    ];
    for (line, headers) in refused {
        assert!(
            server.send(&line, &headers, r#"{"do": "poll"}"#).starts_with("HTTP/1.1 403"),
            "{line} {headers}"
        );
    }
    for name in ["a.bin", "../a.bin", "api"] {
        assert!(server.send(&format!("GET /{token}/{name}"), &own, "").starts_with("HTTP/1.1 404"), "{name}");
    }
    assert!(server.send(&api, &own, "no JSON").contains("bad request"));
}

#[test]
fn it_needs_a_file() {
    folder().sniff("view a.sniff missing --no-open").exits(1, &["cannot read missing"]);
    folder().sniff("view a.sniff - --no-open").exits(2, &["`-`"]);
}
