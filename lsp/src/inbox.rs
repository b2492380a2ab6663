//! Reads messages ahead of the server, so that it can tell when its work is stale.

use std::collections::HashSet;
use std::io::{BufRead, ErrorKind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use lsp_server::{Message, RequestId};

pub struct Inbox {
    messages: Receiver<Message>,
    pub ahead: Arc<Ahead>,
}

/// What is known of the messages that are still waiting.
#[derive(Default)]
pub struct Ahead {
    edits: AtomicUsize,
    /// The requests that have not been taken back.
    wanted: Mutex<HashSet<RequestId>>,
}

impl Ahead {
    pub fn has_edit(&self) -> bool {
        self.edits.load(Ordering::Relaxed) > 0
    }

    /// Whether a request whose turn has come is still wanted.
    pub fn take(&self, id: &RequestId) -> bool {
        self.wanted().remove(id)
    }

    fn wanted(&self) -> MutexGuard<'_, HashSet<RequestId>> {
        self.wanted.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn note(&self, message: &Message) {
        self.edits.fetch_add(is_edit(message).into(), Ordering::Relaxed);
        match message {
            Message::Request(request) => _ = self.wanted().insert(request.id.clone()),
            Message::Notification(note) if note.method == "$/cancelRequest" => {
                if let Ok(id) = serde_json::from_value(note.params["id"].clone()) {
                    self.take(&id);
                }
            }
            _ => {}
        }
    }
}

fn is_edit(message: &Message) -> bool {
    matches!(message, Message::Notification(note) if note.method == "textDocument/didChange")
}

impl Inbox {
    pub fn open(mut input: impl BufRead + Send + 'static) -> Self {
        let ((sender, messages), ahead) = (mpsc::channel(), Arc::<Ahead>::default());
        let inbox = Self { messages, ahead: ahead.clone() };
        thread::spawn(move || {
            loop {
                match Message::read(&mut input) {
                    Ok(Some(message)) => {
                        ahead.note(&message);
                        _ = sender.send(message);
                    }
                    // It has no id that an answer could go to.
                    Err(error) if error.kind() == ErrorKind::InvalidData => {
                        eprintln!("sniff lsp: a message is skipped: {error}")
                    }
                    Ok(None) | Err(_) => return,
                }
            }
        });
        inbox
    }

    /// The next message, if there is one by now or, if it `waits`, ever.
    pub fn next(&self, waits: bool) -> Option<Message> {
        let message = if waits { self.messages.recv().ok() } else { self.messages.try_recv().ok() }?;
        self.ahead.edits.fetch_sub(is_edit(&message).into(), Ordering::Relaxed);
        Some(message)
    }
}
