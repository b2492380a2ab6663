//! What `check` must say of a case's spec.

use std::path::Path;

use sniff_spec::diagnostic::render;
use sniff_spec::ir::Spec;
use toml::Value as Toml;

use super::strings;

/// Checks the spec where the build script left it, and gives it unless the case wants it refused.
pub fn check(name: &str, case: &Toml) -> Option<Spec> {
    let file = if case.get("ksy").is_some() { "case.ksy" } else { "case.sniff" };
    let folder = Path::new(env!("OUT_DIR")).join("cases").join(name);
    let checked = sniff_spec::load::parse_file(&folder.join(file), &[]).check();
    let shown = render(&checked.diagnostics, &checked.sources, false).replace(&*folder.to_string_lossy(), "");
    let quoted: Vec<_> =
        checked.sources.files.iter().flat_map(|file| file.text.lines()).map(str::trim).collect();
    let is_quote = |line: &str| line.split_once('|').is_some_and(|(_, rest)| quoted.contains(&rest.trim()));
    let said = shown.lines().filter(|line| !is_quote(line)).collect::<Vec<_>>().join("\n");
    let says = |word: &str| assert!(said.contains(word), "{word:?} is not in:\n{shown}");

    let Some(lines) = case.get("error_lines").and_then(Toml::as_array) else {
        assert!(checked.spec.is_some(), "{shown}");
        match case.get("warns").and_then(Toml::as_str) {
            Some(word) => ["warning", word].into_iter().for_each(says),
            None => assert!(shown.is_empty(), "{shown}"),
        }
        return checked.spec;
    };
    assert!(checked.spec.is_none(), "the spec is accepted\n{shown}");
    lines.iter().for_each(|line| says(&format!("{file}:{line}:")));
    strings(case, "says").into_iter().for_each(says);
    None
}
