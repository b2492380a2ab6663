//! Every language case, through generated code and the interpreter at once. `cases/README.md` has the keys.

mod diagnostics;
mod engines;
mod laws;

use serde_json::Value as Json;
use toml::Value as Toml;

use engines::{Engines, Generated, bare};

/// The build script makes one call of this for each case that has a type to read.
#[allow(unused_macros, reason = "the chosen cases may all be errors")]
macro_rules! run_case {
    ($file:literal, $name:literal, $module:ident::$ty:ident, $context:expr) => {{
        use generated_tests::cases::$module::$ty as Root;
        use sniff_runtime::{IntoOwned, Limits, SniffBlock};

        let generated = crate::Generated {
            dump: |bytes| {
                let value = Root::from_bytes_with(bytes, &$context, Limits::default())?;
                let owned = value.clone().into_owned();
                assert_eq!(owned, value);
                Ok(serde_json::to_string(&owned).unwrap())
            },
            pack: |json| {
                let value: Root = crate::engines::parse(json)?;
                Ok(value.to_bytes_with(&$context, Limits::default()))
            },
        };
        assert_eq!(Root::default(), Root::default());
        crate::run($file, $name, Some(generated))
    }};
}

/// A module for each file of cases.
mod of {
    include!(concat!(env!("OUT_DIR"), "/case_tests.rs"));
}

const STEPS: [&str; 6] = ["same", "edit", "bad_edit", "stored", "bad_bytes", "bad_value"];
const OTHER_KEYS: [&str; 7] = ["spec", "ksy", "files", "args", "error_lines", "says", "warns"];

fn run(file: &str, name: &str, generated: Option<Generated>) {
    let cases: toml::Table = std::fs::read_to_string(file).unwrap().parse().unwrap();
    let case = &cases[name];
    for key in case.as_table().unwrap().keys().map(String::as_str) {
        assert!(STEPS.contains(&key) || OTHER_KEYS.contains(&key), "a case has no key `{key}`");
    }
    let steps = |key: &str| case.get(key).and_then(Toml::as_array).into_iter().flatten();
    let (Some(spec), Some(generated)) = (diagnostics::check(name, case), generated) else {
        return assert_eq!(STEPS.into_iter().flat_map(steps).count(), 0, "there is no type to read");
    };
    let engines = Engines::new(generated, &spec, &strings(case, "args"));
    steps("same").for_each(|step| same(&engines, step));
    steps("edit").for_each(|step| edit(&engines, step));
    for step in steps("bad_edit") {
        refused(step, engines.pack(&edited(&engines, step)).map(drop));
    }
    for step in steps("stored") {
        let packed = engines.pack(&json(&step["dump"])).unwrap();
        assert_eq!(hex::encode(packed), hex::encode(bytes(&step["bytes"])), "{step}");
    }
    for step in steps("bad_bytes") {
        refused(step, engines.dump(&bytes(&step["bytes"])).map(drop));
    }
    for step in steps("bad_value") {
        refused(step, engines.pack(&json(&step["json"])).map(drop));
    }
    for step in steps("same") {
        laws::hold_near(&engines, &bytes(&step["bytes"]));
    }
}

fn same(engines: &Engines<'_>, step: &Toml) {
    let (data, wanted) = (bytes(&step["bytes"]), json(&step["json"]));
    let value = engines.dump(&data).unwrap();
    assert_eq!(bare(&value), wanted);
    assert_eq!(hex::encode(engines.pack(&value).unwrap()), hex::encode(&data), "{value}");
    let fresh = engines.pack(&wanted).unwrap();
    match step.get("fresh") {
        Some(any) if any.as_str() == Some("any") => assert_eq!(bare(&engines.dump(&fresh).unwrap()), wanted),
        given => assert_eq!(hex::encode(fresh), hex::encode(given.map_or(data, bytes)), "{wanted}"),
    }
}

fn edited(engines: &Engines<'_>, step: &Toml) -> Json {
    let mut value = engines.dump(&bytes(&step["bytes"])).unwrap();
    for (path, text) in step["set"].as_table().unwrap() {
        let pointer = format!("/{}", path.replace('.', "/"));
        let (parent, last) = pointer.rsplit_once('/').unwrap();
        match (value.pointer_mut(parent).unwrap(), text.as_str() == Some("remove")) {
            (Json::Array(items), true) => drop(items.remove(last.parse().unwrap())),
            (Json::Array(items), false) => items[last.parse::<usize>().unwrap()] = json(text),
            (object, true) => drop(object.as_object_mut().unwrap().remove(last).unwrap()),
            (object, false) => object[last] = json(text),
        }
    }
    value
}

fn edit(engines: &Engines<'_>, step: &Toml) {
    let value = edited(engines, step);
    let data = engines.pack(&value).unwrap();
    if let Some(wanted) = step.get("gives") {
        assert_eq!(hex::encode(&data), hex::encode(bytes(wanted)), "{value}");
    }
    let back = engines.dump(&data).unwrap();
    assert!(engines.are_equal(&back, &value), "{value} reads back as {back}");
}

fn refused(step: &Toml, result: Result<(), String>) {
    let Err(message) = result else { panic!("{step} is accepted") };
    for word in strings(step, "says") {
        assert!(message.contains(word), "{step} is refused with: {message}");
    }
}

fn strings<'t>(table: &'t Toml, key: &str) -> Vec<&'t str> {
    table.get(key).and_then(Toml::as_array).into_iter().flatten().filter_map(Toml::as_str).collect()
}

fn json(text: &Toml) -> Json {
    serde_json::from_str(text.as_str().unwrap()).unwrap()
}

/// Bytes written as hex, `'text'` and `00*8`.
fn bytes(text: &Toml) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, part) in text.as_str().unwrap().split('\'').enumerate() {
        if index % 2 == 1 {
            bytes.extend(part.bytes());
            continue;
        }
        for word in part.split_whitespace() {
            let (digits, times) = word.split_once('*').unwrap_or((word, "1"));
            bytes.extend(hex::decode(digits).unwrap().repeat(times.parse().unwrap()));
        }
    }
    bytes
}
