//! One meaning: generated code compiles, and answers as the interpreter does.

use std::collections::BTreeMap;
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::{Value as Json, json};
use sniff_codegen::rust::{Options, source};
use sniff_engine::{Failure, Interpreter, Value};
use sniff_spec::ir::Spec;

use crate::generate;
use crate::laws::{cases, json};
use crate::tree::{Line, shrink};
use crate::trial::{Fault, Findings, fault, guarded, seeds, valid, without_specifics};
use crate::values::{DEPTH, MEMORY, interpreter};

/// The most specs in one compile.
const BATCH: usize = 60;

/// How many cuts of a faulty spec are tried in one compile.
const CUTS: usize = 12;

/// A spec's code, and the interpreter's answer to each question.
struct Module {
    code: String,
    questions: Vec<(String, Json)>,
}

fn describe(Failure { error, .. }: Failure) -> Json {
    json!({ "kind": format!("{:?}", error.kind()), "path": error.path(), "offset": error.offset(), "message": error.message() })
}

fn answer(engine: &Interpreter<'_>, value: &Value) -> Json {
    match engine.write(value) {
        Ok(bytes) => {
            // In generated code, `==` ignores what a `.ksy` shows of derived fields.
            let is_same = |again| again == *value || engine.spec.keeps_derived;
            let is_equal = engine.read(&bytes).is_ok_and(is_same);
            json!({ "value": json(engine, value), "bytes": hex::encode(bytes), "reads back equal": is_equal })
        }
        Err(failure) => json!({ "value": json(engine, value), "write error": describe(failure) }),
    }
}

fn module(spec: &Spec) -> Result<Module, Fault> {
    let code = guarded("the emitter", || Ok(source(spec, Options { serde: true, lazy: true })))?;
    guarded("the interpreter", || {
        let (engine, cases) = (interpreter(spec), cases(spec));
        let reads = cases.inputs.iter().map(|bytes| {
            let answer = engine.read(bytes).map(|value| answer(&engine, &value));
            let answer = answer.unwrap_or_else(|failure| json!({ "read error": describe(failure) }));
            (format!("read {}", hex::encode(bytes)), answer)
        });
        let marked = crate::markers::edits(spec);
        let values = cases.values.iter().chain(marked.iter().map(|edit| &edit.value));
        // `Deserialize` cannot evaluate every subject of a switch, so there the engines may get different values.
        let is_ambiguous = spec.keeps_derived && !spec.unions.is_empty();
        let writes = values
            .filter(|_| !is_ambiguous)
            .map(|value| (format!("write {}", json(&engine, value)), answer(&engine, value)));
        Ok(Module { code, questions: reads.chain(writes).collect() })
    })
}

/// What differs between two answers.
fn difference(expected: &Json, found: &Json) -> Option<String> {
    // Values take another amount of memory in each engine, so each meets the budget at another place.
    let errors = ["read error", "write error"];
    if errors.iter().any(|error| [expected, found].iter().any(|answer| answer[error]["kind"] == "Limit")) {
        return None;
    }
    let keys = ["panic", "bad JSON", "read error", "value", "write error", "bytes", "reads back equal"];
    keys.into_iter().find_map(|key| match (&expected[key], &found[key]) {
        (Json::Object(a), Json::Object(b)) => {
            let part = ["kind", "path", "offset"].into_iter().find(|part| a[*part] != b[*part])?;
            Some(format!("the {part} of the {key}: {}", without_specifics(a["message"].as_str()?)))
        }
        (a, b) => (a != b).then(|| key.into()),
    })
}

/// A crate that uses the runtime as a user's would.
struct Project(PathBuf);

impl Project {
    fn new() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("random");
        let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
        let runtime = workspace.join("runtime");
        let features =
            ["std", "serde", "deflate", "gzip", "lz4", "lzo", "md5", "sha1", "sha256", "zlib", "zstd"];
        let manifest = format!(
            "[workspace]\n[package]\nname = \"random-batch\"\nedition = \"2024\"\n\
             [profile.dev]\ndebug = false\nincremental = false\n\
             [dependencies]\nhex = \"*\"\nserde = \"*\"\nserde_json = {{ version = \"*\", features = [\"float_roundtrip\"] }}\n\
             sniff-runtime = {{ path = {runtime:?}, default-features = false, features = {features:?} }}\n"
        );
        fs::create_dir_all(folder.join("src")).unwrap();
        fs::write(folder.join("Cargo.toml"), manifest).unwrap();
        fs::copy(workspace.join("Cargo.lock"), folder.join("Cargo.lock")).unwrap();
        Self(folder)
    }

    /// Compiles the modules, and puts their questions to them.
    fn run(&self, modules: &BTreeMap<usize, Module>) -> Output {
        let (mut main, mut arms, mut questions) =
            (include_str!("batch/main.rs").to_owned(), String::new(), String::new());
        for (n, module) in modules {
            fs::write(self.0.join(format!("src/spec{n}.rs")), &module.code).unwrap();
            main += &format!("mod spec{n};\n");
            arms += &format!("{n} => run::<spec{n}::Random>(verb, data, limits),\n");
            questions.extend(module.questions.iter().map(|(question, _)| format!("{n} {question}\n")));
        }
        main += &format!(
            "fn answer(module: usize, verb: &str, data: &str) -> serde_json::Value {{\n\
             let limits = Limits::default().memory({MEMORY}).depth({DEPTH});\n\
             match module {{\n{arms}_ => unreachable!(),\n}}\n}}\n"
        );
        fs::write(self.0.join("src/main.rs"), main).unwrap();
        fs::write(self.0.join("questions"), questions).unwrap();
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--quiet", "--offline", "--message-format=short", "--target-dir"]);
        cargo.arg(Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap()).args(["--", "questions"]);
        cargo.current_dir(&self.0).output().unwrap()
    }

    /// The faults of a batch, by the index of their spec.
    fn faults<'s>(&self, specs: impl IntoIterator<Item = &'s Spec>) -> BTreeMap<usize, Fault> {
        let (mut modules, mut faults) = (BTreeMap::new(), BTreeMap::new());
        for (n, spec) in specs.into_iter().enumerate() {
            match module(spec) {
                Ok(module) => drop(modules.insert(n, module)),
                Err(fault) => drop(faults.insert(n, fault)),
            }
        }
        while !modules.is_empty() {
            let output = self.run(&modules);
            let [answers, messages] =
                [&output.stdout, &output.stderr].map(|text| String::from_utf8_lossy(text));
            let mut complaints = BTreeMap::new();
            messages
                .lines()
                .rev()
                .filter_map(complaint)
                .for_each(|(n, fault)| drop(complaints.insert(n, fault)));
            modules.retain(|n, _| !complaints.contains_key(n));
            if complaints.is_empty() {
                assert!(output.status.success(), "the batch in {:?} fails:\n{messages}", self.0);
                let mut answers = answers.lines();
                let wrong = modules.iter().filter_map(|(n, module)| {
                    let own: Vec<&str> = answers.by_ref().take(module.questions.len()).collect();
                    Some((*n, compare(module, &own).err()?))
                });
                faults.extend(wrong);
                break;
            }
            faults.extend(complaints);
        }
        faults
    }
}

/// The module that an error or a warning of the compiler is about.
fn complaint(message: &str) -> Option<(usize, Fault)> {
    let (n, rest) = message.strip_prefix("src/spec")?.split_once(".rs:")?;
    let kind = format!("law 4: rustc says {}", without_specifics(rest.split_once(' ')?.1));
    Some((n.parse().ok()?, Fault { kind, details: message.into() }))
}

fn compare(module: &Module, answers: &[&str]) -> Result<(), Fault> {
    assert_eq!(module.questions.len(), answers.len());
    for ((question, expected), found) in module.questions.iter().zip(answers) {
        let found: Json = serde_json::from_str(found).unwrap();
        if let Some(part) = difference(expected, &found) {
            let details = format!("{question}\ninterpreter {expected}\ngenerated   {found}");
            return fault(format!("the engines differ in {part}"), details);
        }
    }
    Ok(())
}

#[test]
fn agree() {
    // One test for both, since they share a project.
    agree_on(generate::spec, seeds(24));
    agree_on(generate::ksy, seeds(8));
}

fn agree_on(generate: fn(u64) -> Vec<Line>, seeds: Range<u64>) {
    let (project, mut findings, mut known) = (Project::new(), Findings::of(generate), BTreeMap::new());
    let all: Vec<(u64, Spec)> = seeds.filter_map(|seed| Some((seed, valid(&generate(seed))?))).collect();
    for batch in all.chunks(BATCH) {
        println!("compiling {} specs from seed {}", batch.len(), batch[0].0);
        for (n, fault) in project.faults(batch.iter().map(|(_, spec)| spec)) {
            known.insert(batch[n].0, fault.clone());
            findings.add(batch[n].0, fault);
        }
    }
    println!("{} specs went through both engines", all.len());
    findings.conclude(|seed, kind| {
        let mut last = known[&seed].clone();
        // Each step takes a compile.
        if std::env::var_os("SNIFF_SHRINK").is_none() {
            return (generate(seed), last);
        }
        let first_bad = |candidates: &[Vec<Line>]| {
            let cuts: Vec<_> =
                candidates.iter().enumerate().filter_map(|(n, cut)| Some((n, valid(cut)?))).collect();
            cuts.chunks(CUTS).find_map(|batch| {
                let faults = project.faults(batch.iter().map(|(_, spec)| spec));
                let (n, fault) = faults.into_iter().find(|(_, fault)| fault.kind == kind)?;
                last = fault;
                Some(batch[n].0)
            })
        };
        (shrink(generate(seed), first_bad), last)
    });
    assert!(!all.is_empty());
}
