//! The language cases, through the command line. `cases/README.md` says what their keys mean.

use serde_json::Value as Json;
use toml::{Table, Value as Toml};

use crate::support::{Folder, Outcome, bytes, repository};

#[test]
fn notation() {
    run_all("cases/notation.toml");
}

#[test]
fn placement() {
    run_all("cases/placement.toml");
}

#[test]
fn diagnostics() {
    run_all("cases/diagnostics.toml");
}

fn run_all(file: &str) {
    let cases: Table = std::fs::read_to_string(repository(file)).unwrap().parse().unwrap();
    assert!(!cases.is_empty());
    let fails = |(_, case): &(&String, &Toml)| std::panic::catch_unwind(|| Case::new(case).run()).is_err();
    let failed: Vec<_> = cases.iter().filter(fails).map(|(name, _)| name).collect();
    assert!(failed.is_empty(), "failed: {failed:?}");
}

fn list<'t>(table: &'t Toml, key: &str) -> &'t [Toml] {
    table.get(key).map_or(&[], |list| list.as_array().unwrap())
}

fn text<'t>(table: &'t Toml, key: &str) -> Option<&'t str> {
    table.get(key).map(|text| text.as_str().unwrap())
}

fn words<'t>(table: &'t Toml, key: &str) -> impl Iterator<Item = &'t str> {
    list(table, key).iter().map(|word| word.as_str().unwrap())
}

fn data(step: &Toml) -> Vec<u8> {
    bytes(text(step, "bytes").unwrap())
}

fn json(step: &Toml) -> Json {
    text(step, "json").unwrap().parse().unwrap()
}

/// A dump without its layout, and with `1.0` as `1`, as the cases may spell it.
fn bare(value: &Json) -> Json {
    let is_kept = |key: &str| !key.starts_with('$') || ["$hex", "$bits"].contains(&key);
    match value {
        Json::Object(map) => map
            .iter()
            .filter(|(key, _)| is_kept(key))
            .map(|(key, value)| (key.clone(), bare(value)))
            .collect(),
        Json::Array(items) => items.iter().map(bare).collect(),
        _ => value.to_string().strip_suffix(".0").map_or(value.clone(), |whole| whole.parse().unwrap()),
    }
}

struct Case<'t> {
    table: &'t Toml,
    folder: Folder,
}

impl<'t> Case<'t> {
    fn new(table: &'t Toml) -> Self {
        let folder = Folder::new();
        folder.put("case.sniff", text(table, "spec").unwrap());
        for (name, text) in table.get("files").and_then(Toml::as_table).into_iter().flatten() {
            folder.put(name, text.as_str().unwrap());
        }
        Self { table, folder }
    }

    fn run(&self) {
        self.check();
        list(self.table, "same").iter().for_each(|step| self.same(step));
        list(self.table, "edit").iter().for_each(|step| self.edit(step));
        for step in list(self.table, "bad_bytes") {
            assert_eq!(self.refused(self.try_dump(&data(step)), step).text(), "");
        }
        for step in list(self.table, "bad_value") {
            self.refused(self.try_pack(&json(step)), step);
            assert_eq!(self.folder.get("out.bin"), b"before");
        }
    }

    fn check(&self) {
        let (outcome, lines) = (self.folder.sniff("check case.sniff"), list(self.table, "error_lines"));
        if lines.is_empty() {
            let (said, word) = (self.own_words(outcome.succeeds()).stderr, text(self.table, "warns"));
            assert!(
                word.map_or(said.is_empty(), |word| said.contains("warning") && said.contains(word)),
                "{said}"
            );
        } else {
            let said = self.refused(outcome, self.table).stderr;
            assert!(lines.iter().all(|line| said.contains(&format!("case.sniff:{line}:"))), "{said}");
        }
    }

    fn same(&self, step: &Toml) {
        let (data, wanted) = (data(step), json(step));
        let dumped = self.dump(&data);
        assert_eq!(bare(&dumped), bare(&wanted));
        assert_eq!(self.pack(&dumped), data);
        let fresh = self.pack(&wanted);
        match text(step, "fresh") {
            Some("any") => assert_eq!(bare(&self.dump(&fresh)), bare(&wanted)),
            other => assert_eq!(fresh, other.map_or(data, bytes)),
        }
    }

    fn edit(&self, step: &Toml) {
        let mut value = self.dump(&data(step));
        for (path, new) in step["set"].as_table().unwrap() {
            let pointer = format!("/{}", path.replace('.', "/"));
            let (parent, last) = pointer.rsplit_once('/').unwrap();
            match (value.pointer_mut(parent).unwrap(), new.as_str().unwrap()) {
                (Json::Array(items), "remove") => drop(items.remove(last.parse().unwrap())),
                (Json::Array(items), new) => items[last.parse::<usize>().unwrap()] = new.parse().unwrap(),
                (object, "remove") => drop(object.as_object_mut().unwrap().remove(last).unwrap()),
                (object, new) => object[last] = new.parse().unwrap(),
            }
        }
        let packed = self.pack(&value);
        if let Some(wanted) = text(step, "gives") {
            assert_eq!(packed, bytes(wanted));
        }
        assert_eq!(bare(&self.dump(&packed)), bare(&value));
    }

    /// The outcome without the lines that only quote the spec.
    fn own_words(&self, outcome: Outcome) -> Outcome {
        let spec = text(self.table, "spec").unwrap();
        let quotes = |line: &str| {
            line.split_once('|')
                .is_some_and(|(_, rest)| spec.lines().any(|quoted| quoted.trim() == rest.trim()))
        };
        let stderr = outcome.stderr.lines().filter(|line| !quotes(line)).collect::<Vec<_>>().join("\n");
        Outcome { stderr, ..outcome }
    }

    fn refused(&self, outcome: Outcome, step: &Toml) -> Outcome {
        self.own_words(outcome).exits(1, &words(step, "says").chain(["error"]).collect::<Vec<_>>())
    }

    fn sniff(&self, line: &str) -> Outcome {
        self.folder.sniff(&words(self.table, "args").fold(line.to_owned(), |line, word| line + " " + word))
    }

    fn try_dump(&self, data: &[u8]) -> Outcome {
        self.folder.put("in.bin", data);
        self.sniff("dump case.sniff in.bin --json")
    }

    fn try_pack(&self, value: &Json) -> Outcome {
        self.folder.put("in.json", value.to_string()).put("out.bin", "before");
        self.sniff("pack case.sniff in.json -o out.bin")
    }

    fn dump(&self, data: &[u8]) -> Json {
        self.try_dump(data).succeeds().json()
    }

    fn pack(&self, value: &Json) -> Vec<u8> {
        self.try_pack(value).succeeds();
        self.folder.get("out.bin")
    }
}
