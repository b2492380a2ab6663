//! The laws, as assertions on any input.

#[path = "../../cli/tests/random/agree.rs"]
mod agree;
pub mod json;
pub mod text;

use std::path::Path;
use std::sync::LazyLock;

use sniff_engine::{Failure, Interpreter, Paging, Shorten, Value};
use sniff_runtime::{ErrorKind, Limits};
use sniff_spec::ir::{Expr, Operation, Query, Role, Spec};
use sniff_spec::load;

use crate::agree::Equality;

/// What the running target is about: a shipped format, or the extension of a spec.
pub static SUBJECT: LazyLock<String> =
    LazyLock::new(|| std::env::var("SNIFF_FUZZ").expect("start the targets with fuzz/run"));

/// The shipped spec that [`SUBJECT`] names.
pub static FORMAT: LazyLock<Spec> = LazyLock::new(|| {
    let path = format!("{}/../formats/{}.sniff", env!("CARGO_MANIFEST_DIR"), *SUBJECT);
    load::parse_file(Path::new(&path), &[]).check().spec.expect("a shipped spec is valid")
});

/// Hands libFuzzer an input, if there is one and it fits, and gives its size.
pub fn offer(input: Option<Vec<u8>>, room: &mut [u8]) -> Option<usize> {
    let input = input?;
    room.get_mut(..input.len())?.copy_from_slice(&input);
    Some(input.len())
}

/// A small budget, so that no run takes long.
pub fn limits() -> Limits {
    Limits::default().memory(1 << 20)
}

/// The interpreter of a spec's root, if it has one.
pub fn interpreter(spec: &Spec) -> Option<Interpreter<'_>> {
    Some(Interpreter { limits: limits(), ..Interpreter::new(spec, spec.root?) })
}

/// Whether a failure says nothing about the input.
pub fn is_limit(failure: &Failure) -> bool {
    failure.error.kind() == ErrorKind::Limit
}

/// Asserts that bytes which read are written back identically, also from their JSON, and that their value is
/// written faithfully without its layout.
pub fn lossless(interpreter: &Interpreter, bytes: &[u8]) -> Result<Value, Failure> {
    let trace = interpreter.trace(bytes, &Shorten { items: Some(2), paths: Vec::new() });
    let value = trace.result?;
    let json = serde_json::to_vec(&interpreter.to_json(&value)).unwrap();
    let parsed = interpreter.from_json(&json).expect("a dump can be packed");
    assert!(agrees(interpreter, &parsed, &value), "{value:?}\nis parsed as\n{parsed:?}");
    let paging = Interpreter { paging: Paging::EACH_ITEM, ..interpreter.clone() };
    let compact = match paging.read_shared(&bytes.into()) {
        Err(failure) if is_limit(&failure) => return Err(failure),
        compact => compact.expect("the commands read it too"),
    };
    assert!(serde_json::to_vec(&interpreter.to_json(&compact)).unwrap() == json);
    for value in [&parsed, &compact] {
        match interpreter.write(value) {
            Err(failure) if is_limit(&failure) => {}
            written => assert!(written.expect("what reads can be written") == bytes, "the bytes differ"),
        }
    }
    faithful(interpreter, &value.without_layout());
    Ok(value)
}

/// Asserts that a value which writes reads back equal.
pub fn faithful(interpreter: &Interpreter, value: &Value) {
    let Ok(bytes) = interpreter.write(value) else { return };
    match interpreter.read(&bytes) {
        Err(failure) if is_limit(&failure) => {}
        back => {
            let back = back.expect("what writes can be read");
            assert!(agrees(interpreter, value, &back), "{value:?}\nreads back as\n{back:?}");
        }
    }
}

fn agrees(interpreter: &Interpreter, given: &Value, back: &Value) -> bool {
    Equality { spec: interpreter.spec, is_filled_in: takes_key }.holds(&interpreter.ty(), given, back)
}

fn takes_key(role: &Role) -> bool {
    let mut is_new_key = |expr: &Expr| matches!(expr, Expr::Apply(Operation::Table(_, Query::NewKey), _));
    matches!(role, Role::Default(_, value) if value.any(&mut is_new_key))
}
