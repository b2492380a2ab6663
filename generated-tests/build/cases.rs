//! Gives each language case a module of generated code, and a test that runs it.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use heck::ToSnakeCase;
use sniff_codegen::rust::{self, Names, Options};
use sniff_spec::diagnostic::render;
use sniff_spec::ir::{RecordId, Spec};
use sniff_spec::load;
use toml::{Table, Value};

use crate::{Result, files_in, stem};

/// Writes the code of the cases and `case_tests.rs` under `out`, and returns the module that includes that code.
pub fn compile(out: &Path) -> Result<String> {
    let (mut modules, mut tests) = (String::new(), String::new());
    for file in [files_in("../cases", "toml")?, files_in("cases", "toml")?].concat() {
        writeln!(tests, "mod {} {{", stem(&file))?;
        for (name, case) in fs::read_to_string(&file)?.parse::<Table>()? {
            if case.get("error_lines").is_some() {
                continue;
            }
            let (module, folder) = (name.to_snake_case(), out.join("cases").join(&name));
            // A spec that `check` refuses fails its own test, rather than the whole build.
            let test = match check(&folder, &case)? {
                Ok(spec) => {
                    fs::write(
                        folder.join("case.rs"),
                        rust::source(&spec, Options { serde: true, lazy: true }),
                    )?;
                    let include = format!("sniff_runtime::include_spec!(\"cases/{name}/case\");");
                    writeln!(modules, "/// The case `{name}`.\npub mod r#{module} {{ {include} }}")?;
                    let call =
                        |(ty, context)| format!("run_case!({file:?}, {name:?}, r#{module}::{ty}, {context})");
                    target(&spec, &case, &module).map(call)
                }
                Err(diagnostics) => Some(format!("panic!(\"{{}}\", {diagnostics:?})")),
            };
            tests.extend(test.map(|test| format!("#[test] fn r#{module}() {{ {test}; }}\n")));
        }
        writeln!(tests, "}}")?;
    }
    fs::write(out.join("case_tests.rs"), tests)?;
    Ok(format!("/// The language cases.\npub mod cases {{\n{modules}}}\n"))
}

fn check(folder: &Path, case: &Value) -> Result<std::result::Result<Spec, String>> {
    fs::create_dir_all(folder)?;
    let own = case.get("ksy").map_or_else(|| ("case.sniff", &case["spec"]), |text| ("case.ksy", text));
    let imports = case.get("files").and_then(Value::as_table).into_iter().flatten();
    for (name, text) in imports.map(|(name, text)| (name.as_str(), text)).chain([own]) {
        fs::write(folder.join(name), text.as_str().ok_or("a spec is a string")?)?;
    }
    let checked = load::parse_file(&folder.join(own.0), &[]).check();
    Ok(checked.spec.ok_or_else(|| render(&checked.diagnostics, &checked.sources, false)))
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
