//! The workbench, through the messages of its page and on files in memory.

mod editing;
mod files;
mod looking;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use sniff_engine::{Files, Paging};
use sniff_workbench::{Answer, Host, Settings, Workbench};

const LAPS: &str = "u8 version
u8 numLaps
for each lap:
    utf8 driver[u8]
    if version >= 2: u8 respawns
u8 sum = sum8(version..=laps)
";
const RACE: &[u8] = b"\x02\x02\x01A\x00\x01B\x01\x8a";

#[derive(Clone, Default)]
struct Folder(Arc<Mutex<BTreeMap<PathBuf, Vec<u8>>>>);

impl Folder {
    fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        self.write(name.as_ref(), content.as_ref()).unwrap();
    }

    fn get(&self, name: &str) -> Vec<u8> {
        Host::read(self, name.as_ref()).unwrap()
    }
}

impl Files for Folder {
    fn read(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(Host::read(self, path)?).map_err(io::Error::other)
    }

    fn identity(&self, path: &Path) -> Option<PathBuf> {
        self.stamp(path).map(|_| path.into())
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }
}

impl Host for Folder {
    fn specs(&self) -> &dyn Files {
        self
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.lock().unwrap().get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn stamp(&self, path: &Path) -> Option<u64> {
        Host::read(self, path).ok().map(|bytes| bytes.len() as u64)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        self.0.lock().unwrap().insert(path.into(), bytes.into());
        Ok(())
    }
}

/// A workbench on `a.sniff` and `a.bin`. Another, which holds no item that it can drop, must answer the same.
struct Bench(Workbench, Folder, Workbench, Folder);

impl Bench {
    fn new(spec: &str, file: &[u8]) -> Self {
        let folder = Folder::default();
        folder.put("a.sniff", spec);
        Self::open(folder, file)
    }

    fn open(folder: Folder, file: &[u8]) -> Self {
        folder.put("a.bin", file);
        let open = |folder: &Folder, paging| {
            let settings =
                Settings { spec: "a.sniff".into(), file: "a.bin".into(), paging, ..Settings::default() };
            Workbench::open(Box::new(folder.clone()), settings).unwrap()
        };
        let copy = Folder(Arc::new(folder.0.lock().unwrap().clone().into()));
        Self(open(&folder, Paging::NONE), folder, open(&copy, Paging::EACH_ITEM), copy)
    }

    fn send(&mut self, request: Value, attached: &[u8]) -> Value {
        self.3.0.lock().unwrap().clone_from(&self.1.0.lock().unwrap());
        let message = [format!("{request}\n").as_bytes(), attached].concat();
        let [answer, paged] = [&mut self.0, &mut self.2].map(|workbench| match workbench.answer(&message) {
            Answer::Json(text) => text.parse::<Value>().unwrap(),
            Answer::Bytes(bytes) => bytes.into(),
        });
        assert_eq!(answer, paged, "{request}");
        answer
    }

    #[track_caller]
    fn ask(&mut self, request: Value) -> Value {
        let answer = self.send(request, &[]);
        assert!(answer.get("error").is_none(), "{answer}");
        answer
    }

    #[track_caller]
    fn refuses(&mut self, request: Value, words: &str) {
        let answer = self.send(request, &[]);
        assert!(answer["error"].as_str().is_some_and(|error| error.contains(words)), "{answer}");
    }

    #[track_caller]
    fn set(&mut self, path: &str, value: &str) -> Value {
        self.ask(json!({"do": "edit", "how": "set", "path": path, "value": value}))
    }

    /// The file as it is shown, in hex.
    fn bytes(&mut self) -> String {
        self.ask(json!({"do": "bytes", "space": 0, "from": 0, "count": 999}))["hex"].as_str().unwrap().into()
    }
}

/// Each object of a list as some of its values, between spaces.
fn lines(list: &Value, keys: &[&str]) -> Vec<String> {
    let word = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let words = |item: &Value| {
        keys.iter().map(|key| &item[key]).filter(|value| !value.is_null()).map(word).collect::<Vec<_>>()
    };
    list.as_array().unwrap().iter().map(|item| words(item).join(" ").trim_end().to_owned()).collect()
}

fn findings(state: &Value) -> Vec<String> {
    lines(&state["report"]["findings"], &["kind", "label", "old", "new"])
}
