//! The laws, on the interpreter: lossless, faithful and total.

use sniff_engine::{Interpreter, Paging, Value};
use sniff_runtime::ErrorKind;
use sniff_spec::ir::Spec;

use crate::generate;
use crate::tree::{Line, Notation, print};
use crate::trial::{Fault, Findings, check, fault, guarded, seeds, valid, without_specifics};
use crate::values::{Editor, inputs, interpreter, is_faithful};

/// What a spec is tried on.
pub struct Cases {
    pub inputs: Vec<Vec<u8>>,
    /// How many of them read.
    pub read: usize,
    /// What they read as, with no layout and with edits.
    pub values: Vec<Value>,
}

pub fn cases(spec: &Spec) -> Cases {
    let (engine, inputs) = (interpreter(spec), inputs(spec, 10));
    let read: Vec<Value> = inputs.iter().filter_map(|bytes| engine.read(bytes).ok()).collect();
    let (mut editor, mut values) = (Editor::new(spec, &engine.ty(), &read), Vec::new());
    for value in read.iter().step_by(2) {
        let mut edited = value.clone();
        values.push(value.without_layout());
        for _ in 0..2 {
            editor.edit(&engine.ty(), &mut edited);
            values.push(edited.clone());
        }
    }
    Cases { inputs, read: read.len(), values }
}

pub fn json(engine: &Interpreter<'_>, value: &Value) -> String {
    serde_json::to_string(&engine.to_json(value)).unwrap()
}

fn lossless(engine: &Interpreter<'_>, bytes: &[u8]) -> Result<(), Fault> {
    let Ok(value) = engine.read(bytes) else { return Ok(()) };
    let text = json(engine, &value);
    let about = |rest: &dyn std::fmt::Display| format!("input {}\nvalue {text}\n{rest}", hex::encode(bytes));
    let parsed = match engine.from_json(text.as_bytes()) {
        Ok(parsed) if parsed == value => parsed,
        // JSON with no label may fit several arms.
        Ok(parsed)
            if engine.spec.keeps_derived && is_faithful(engine.spec, &engine.ty(), &parsed, &value) =>
        {
            parsed
        }
        Ok(parsed) => return fault("JSON changes a value", about(&json(engine, &parsed))),
        Err(error) => return fault("its own JSON is refused", about(&error)),
    };
    match (Interpreter { paging: Paging::EACH_ITEM, ..engine.clone() }).read_shared(&bytes.into()) {
        Ok(paged) if json(engine, &paged) != text => {
            return fault("paging changes a value", about(&json(engine, &paged)));
        }
        Ok(paged) if engine.write(&paged).ok() != engine.write(&value).ok() => {
            return fault("paging changes what is written", about(&""));
        }
        Err(failure) if failure.error.kind() != ErrorKind::Limit => {
            return fault("paging fails", about(&failure));
        }
        _ => {}
    }
    match engine.write(&parsed) {
        Ok(written) if written == bytes => Ok(()),
        Ok(written) => fault("law 1: other bytes come back", about(&hex::encode(written))),
        Err(failure) => {
            fault(format!("law 1: refused: {}", without_specifics(failure.error.message())), about(&failure))
        }
    }
}

/// Whether the value is written.
fn faithful(engine: &Interpreter<'_>, value: &Value) -> Result<bool, Fault> {
    let Ok(bytes) = engine.write(value) else { return Ok(false) };
    let about = |rest: &dyn std::fmt::Display| {
        format!("value {}\nbytes {}\n{rest}", json(engine, value), hex::encode(&bytes))
    };
    match engine.read(&bytes) {
        Ok(read) if is_faithful(engine.spec, &engine.ty(), value, &read) => Ok(true),
        Ok(read) => fault("law 2: another value comes back", about(&json(engine, &read))),
        Err(failure) if failure.error.kind() == ErrorKind::Limit => Ok(true),
        Err(failure) => fault(
            format!("law 2: unreadable: {}", without_specifics(failure.error.message())),
            about(&failure),
        ),
    }
}

/// Counts of specs that are valid, inputs, inputs that read, values, and values that write.
type Tally = [usize; 5];

fn try_spec(lines: &[Line]) -> Result<Tally, Fault> {
    let Some(spec) = check(lines, Notation::Indented)? else { return Ok([0; 5]) };
    guarded("the reference", || Ok(sniff_codegen::doc::markdown(&spec)))?;
    guarded("the export", || Ok(sniff_codegen::ksy::export(&spec)))?;
    guarded("the interpreter", || {
        let (engine, cases) = (interpreter(&spec), cases(&spec));
        cases.inputs.iter().try_for_each(|bytes| lossless(&engine, bytes))?;
        let written = cases.values.iter().map(|value| faithful(&engine, value).map(usize::from));
        Ok([1, cases.inputs.len(), cases.read, cases.values.len(), written.sum::<Result<_, _>>()?])
    })
}

/// A rule that only made specs which `check` refuses, or which read nothing, would try nothing.
#[test]
fn are_tried_on_each_construct() {
    let mut words = vec![
        "implied<",
        "usually(",
        "apart(",
        "as_before(",
        "last(",
        "rank(",
        "same(",
        "from mark",
        "in pool",
        "piece[",
        "blocks(",
        "stuffed(",
        "md5(",
        "sha1(",
        "octal(",
        "Length ",
        "try as",
        "try match",
        "readable(",
        "uint(",
    ];
    for lines in (0..3000).map(generate::spec) {
        let text = print(&lines, Notation::Indented);
        let is_wanted = words.iter().any(|word| text.contains(word));
        if is_wanted && valid(&lines).is_some_and(|spec| cases(&spec).read > 0) {
            words.retain(|word| !text.contains(word));
        }
    }
    assert_eq!(words, [""; 0]);
}

#[test]
fn hold_in_the_interpreter() {
    hold_for(generate::spec);
}

#[test]
fn hold_for_kaitai() {
    hold_for(generate::ksy);
}

#[test]
fn hold_for_imported_specs() {
    hold_for(generate::imported);
}

#[test]
fn hold_for_plain_values() {
    hold_for(generate::plain);
}

fn hold_for(generate: fn(u64) -> Vec<Line>) {
    let (mut findings, mut total) = (Findings::of(generate), [0; 5]);
    for seed in seeds(150) {
        match try_spec(&generate(seed)) {
            Ok(tally) => total.iter_mut().zip(tally).for_each(|(sum, count)| *sum += count),
            Err(fault) => findings.add(seed, fault),
        }
    }
    let [specs, inputs, read, values, written] = total;
    println!("{specs} valid specs; {read} of {inputs} inputs read; {written} of {values} values written");
    findings.conclude_with(|_, lines| try_spec(lines).map(drop));
    assert!(
        specs * 2 > seeds(150).count() && read * 5 > inputs && written * 3 > values,
        "too little was tried"
    );
}
