//! Gives each language case a module of generated code, and a test that runs it.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use heck::ToSnakeCase;
use sniff_codegen::rust::{self, Names, Options};
use sniff_spec::ir::{RecordId, Spec};
use sniff_spec::load;
use toml::{Table, Value};

use crate::{Result, files_in, stem};

/// Writes the code of the cases and `case_tests.rs` under `out`, and returns the module that includes that code.
pub fn compile(out: &Path) -> Result<String> {
    let (mut modules, mut tests, mut names) = (String::new(), String::new(), HashSet::new());
    for file in chosen_files()? {
        writeln!(tests, "mod r#{} {{", stem(&file).to_snake_case())?;
        for (name, case) in fs::read_to_string(&file)?.parse::<Table>()? {
            let (module, folder) = (name.to_snake_case(), out.join("cases").join(&name));
            if !names.insert(module.clone()) {
                return Err(format!("two cases are called `{name}`").into());
            }
            let path = write_spec(&folder, &case)?;
            let mut test = format!("crate::run({file:?}, {name:?}, None)");
            // A spec that `check` refuses fails its own test, rather than the whole build.
            let is_sound = case.get("error_lines").is_none();
            if let Some(spec) = is_sound.then(|| load::parse_file(&path, &[]).check().spec).flatten() {
                fs::write(folder.join("case.rs"), rust::source(&spec, Options { serde: true, lazy: true }))?;
                let include = format!("sniff_runtime::include_spec!(\"cases/{name}/case\");");
                writeln!(modules, "/// The case `{name}`.\npub mod r#{module} {{ {include} }}")?;
                if let Some((ty, context)) = target(&spec, &case, &module) {
                    test = format!("run_case!({file:?}, {name:?}, r#{module}::{ty}, {context})");
                }
            }
            writeln!(tests, "#[test] fn r#{module}() {{ {test}; }}")?;
        }
        writeln!(tests, "}}")?;
    }
    fs::write(out.join("case_tests.rs"), tests)?;
    Ok(format!("/// The language cases.\npub mod cases {{\n{modules}}}\n"))
}

/// The files that `SNIFF_CASES` names, or else all.
fn chosen_files() -> Result<Vec<PathBuf>> {
    println!("cargo::rerun-if-env-changed=SNIFF_CASES");
    let all = files_in("../cases", "toml")?;
    let Ok(names) = env::var("SNIFF_CASES") else { return Ok(all) };
    let find = |name: &str| {
        let file = all.iter().find(|file| stem(file) == name).cloned();
        file.ok_or_else(|| format!("SNIFF_CASES: there is no `cases/{name}.toml`").into())
    };
    names.split(',').map(find).collect()
}

/// Saves a case's files in `folder`, and returns the path of its spec.
fn write_spec(folder: &Path, case: &Value) -> Result<PathBuf> {
    fs::create_dir_all(folder)?;
    let own = case.get("ksy").map_or_else(|| ("case.sniff", &case["spec"]), |text| ("case.ksy", text));
    let imports = case.get("files").and_then(Value::as_table).into_iter().flatten();
    for (name, text) in imports.map(|(name, text)| (name.as_str(), text)).chain([own]) {
        fs::write(folder.join(name), text.as_str().ok_or("a spec is a string")?)?;
    }
    Ok(folder.join(own.0))
}

/// The type that a case reads and its context, as `--type` and `--set` give them.
fn target(spec: &Spec, case: &Value, module: &str) -> Option<(String, String)> {
    let args = case.get("args").and_then(Value::as_array).into_iter().flatten();
    let args: Vec<_> = args.filter_map(Value::as_str).collect();
    let values =
        |option: &'static str| args.chunks(2).filter(move |pair| pair[0] == option).map(|pair| pair[1]);
    let id = match values("--type").next() {
        Some(name) => RecordId(spec.records.iter().position(|record| record.name == name)?),
        None => spec.root?,
    };
    let names = Names::new(spec);
    let context = names.context(id).map_or("()".into(), |context| {
        let settings = values("--set").filter_map(|setting| setting.split_once('='));
        let fields: String =
            settings.map(|(name, value)| format!("{}: {value},", name.to_snake_case())).collect();
        format!("generated_tests::cases::r#{module}::{context} {{ {fields} }}")
    });
    Some((names.shape(spec[id].shape).to_string(), context))
}
