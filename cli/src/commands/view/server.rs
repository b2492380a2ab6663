//! Serves the workbench to one user: on loopback, under a secret path, and to no other site.

use std::io::Read;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::Context;
use oxhttp::model::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, ORIGIN, REFERRER_POLICY,
    X_CONTENT_TYPE_OPTIONS,
};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};
use sniff_workbench::{ASSETS, Answer, Workbench};

/// The page may load and reach only this server. The editor of specs brings styles of its own.
const PAGE_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; \
    img-src blob: data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
/// The reference has its own policy too. This gives it an origin that cannot use the workbench.
const REFERENCE_POLICY: &str = "sandbox allow-scripts; frame-ancestors 'none'";

/// A workbench stays on its thread, so the threads of connections send it their work.
type Job = Box<dyn FnOnce(&mut Workbench) + Send>;

pub struct Server {
    pub address: String,
    jobs: Receiver<Job>,
}

struct Gate {
    /// The names by which this server may be reached. Any other is a site that resolves to this machine.
    hosts: [String; 2],
    /// `/TOKEN/`
    prefix: String,
    jobs: Sender<Job>,
}

impl Server {
    /// Listens at a port, or with 0 at a free one.
    pub fn start(port: u16) -> anyhow::Result<Self> {
        let failed = || format!("cannot listen at port {port}; choose another with `--port`");
        // The library does not tell which port it has got.
        let socket = TcpListener::bind((Ipv4Addr::LOCALHOST, port))
            .and_then(|trial| trial.local_addr())
            .with_context(failed)?;
        let mut token = [0; 16];
        getrandom::fill(&mut token).map_err(anyhow::Error::msg).context("cannot make a token")?;
        let (sender, jobs) = mpsc::channel();
        let hosts = [socket.to_string(), format!("localhost:{}", socket.port())];
        let gate = Gate { hosts, prefix: format!("/{}/", hex::encode(token)), jobs: sender };
        let address = format!("http://{socket}{}", gate.prefix);
        oxhttp::Server::new(move |request| gate.respond(request))
            .bind(socket)
            .spawn()
            .with_context(failed)?;
        Ok(Self { address, jobs })
    }

    /// Runs until the process is ended.
    pub fn serve(self, workbench: &mut Workbench) {
        self.jobs.into_iter().for_each(|job| job(workbench));
    }
}

impl Gate {
    fn respond(&self, request: &mut Request<Body>) -> Response<Body> {
        let Some(name) = self.admit(request) else {
            return refusal(StatusCode::FORBIDDEN, "Open the address that `sniff view` has printed.");
        };
        let response = match (request.method(), &*name) {
            (&Method::POST, "api") => self.message(request.body_mut()),
            (&Method::GET, "reference") => self
                .ask(|workbench| workbench.reference())
                .flatten()
                .map(|page| response("text/html; charset=utf-8", REFERENCE_POLICY, page)),
            (&Method::GET, _) => ASSETS
                .iter()
                .find(|asset| asset.0 == name)
                .map(|&(_, kind, text)| response(kind, PAGE_POLICY, text)),
            _ => None,
        };
        response.unwrap_or_else(|| refusal(StatusCode::NOT_FOUND, "There is nothing here."))
    }

    /// What a request asks for, if it has the token and comes from no other site.
    fn admit(&self, request: &Request<Body>) -> Option<String> {
        let host = request
            .headers()
            .get(HOST)?
            .to_str()
            .ok()
            .filter(|host| self.hosts.iter().any(|own| own == host))?;
        let is_own =
            request.headers().get_all(ORIGIN).iter().all(|origin| *origin == format!("http://{host}"));
        let (prefix, name) = request.uri().path().split_at_checked(self.prefix.len())?;
        // All of it is compared, so that the time does not tell how much was right.
        let wrong_bits = prefix.bytes().zip(self.prefix.bytes()).fold(0, |bits, (a, b)| bits | a ^ b);
        (is_own && wrong_bits == 0).then(|| name.to_owned())
    }

    fn message(&self, body: &mut Body) -> Option<Response<Body>> {
        let mut message = Vec::new();
        body.read_to_end(&mut message).ok()?;
        Some(match self.ask(move |workbench| workbench.answer(&message))? {
            Answer::Json(text) => response("application/json", PAGE_POLICY, text),
            Answer::Bytes(bytes) => response("application/octet-stream", PAGE_POLICY, bytes),
        })
    }

    fn ask<T: Send + 'static>(&self, work: impl FnOnce(&mut Workbench) -> T + Send + 'static) -> Option<T> {
        let (sender, result) = mpsc::channel();
        self.jobs.send(Box::new(move |workbench| drop(sender.send(work(workbench))))).ok()?;
        result.recv().ok()
    }
}

fn response(kind: &'static str, policy: &'static str, body: impl Into<Body>) -> Response<Body> {
    let mut response = Response::new(body.into());
    let headers = [
        (CONTENT_TYPE, kind),
        (CONTENT_SECURITY_POLICY, policy),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, oxhttp::model::HeaderValue::from_static(value))));
    response
}

fn refusal(status: StatusCode, text: &'static str) -> Response<Body> {
    let mut response = response("text/plain; charset=utf-8", PAGE_POLICY, text);
    *response.status_mut() = status;
    response
}
