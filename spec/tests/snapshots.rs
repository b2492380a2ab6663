//! Shapes, roles and note sites, which generated types and saved dumps rest on.
//!
//! Each shipped format and each file of cases has a file in `snapshots`, with a section for each spec. A spec with no
//! section yet passes. `UPDATE_EXPECT=1 cargo test -p sniff-spec --features kaitai --test snapshots` renews them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use sniff_spec::files::Memory;
use sniff_spec::ir::{Spec, StatementKind};
use sniff_spec::load::{parse, parse_file};

fn files_in(folder: &str, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|found| found == extension)).collect()
}

/// `Debug` text without its noise.
fn brief(value: &impl std::fmt::Debug) -> String {
    let mut text = format!("{value:?}");
    for (long, short) in [
        ("Int(Prim { bits: ", "int"),
        (", signed: false })", "u"),
        (", signed: true })", "s"),
        ("Struct(ShapeId(", "(s"),
        ("Union(UnionId(", "(m"),
    ] {
        text = text.replace(long, short);
    }
    text.replace('(', " ").replace(')', "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The notes in a statement, wherever the IR keeps them, as `@shape.site`.
fn notes(statement: &impl std::fmt::Debug) -> String {
    let text = format!("{statement:?}");
    let found = text.split("Note { shape: ShapeId(").skip(1).map(|rest| rest.split(" }").next().unwrap());
    let found: BTreeSet<_> = found.map(|note| format!(" @{}", note.replace("), site: ", "."))).collect();
    found.into_iter().collect()
}

fn first_word(value: &impl std::fmt::Debug) -> String {
    format!("{value:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

/// What a later pass settles must not reach a back end as lowering left it.
fn assert_finished(spec: &Spec) {
    let text = format!("{:?}", spec.records);
    for stand_in in ["Declared(".to_owned(), format!("Id({})", usize::MAX)] {
        let before = text.split_once(&stand_in).map(|(before, _)| before.rsplit("Statement {").next());
        assert!(before.is_none(), "`{}` has `{stand_in}` after {before:?}", spec.name);
    }
}

fn describe(spec: &Spec) -> String {
    assert_finished(spec);
    let mut out = String::new();
    let mark = |is_so: bool, mark: &'static str| if is_so { mark } else { "" };
    for (id, shape) in spec.shapes.iter().enumerate() {
        let slots = shape.slots.iter().map(|slot| {
            let marks = [mark(slot.optional, "?"), mark(slot.shown, "~"), mark(slot.boxed, "*")].concat();
            format!("{}{marks}: {}", slot.name, brief(&slot.ty))
        });
        let (slots, layout) = (slots.collect::<Vec<_>>().join(", "), mark(shape.layout, " +layout"));
        writeln!(out, "s{id} {:?}{layout} {{{slots}}}", shape.form).unwrap();
    }
    for (id, union) in spec.unions.iter().enumerate() {
        let variants =
            union.variants.iter().map(|variant| format!("{}: s{}", variant.label, variant.shape.0));
        writeln!(out, "m{id} {{{}}}", variants.collect::<Vec<_>>().join(", ")).unwrap();
    }
    for record in &spec.records {
        // A stored field with no note shows in its shape.
        let facts = record.statements.iter().filter_map(|statement| {
            let notes = notes(statement);
            match &statement.kind {
                StatementKind::Field(field) => Some(first_word(&field.role))
                    .filter(|role| role != "Stored" || !notes.is_empty())
                    .map(|role| format!("{}={role}{notes}", field.name)),
                other => (!notes.is_empty()).then(|| first_word(other) + &notes),
            }
        });
        let facts: Vec<_> = facts.chain(Some(notes(&(&record.before, &record.after)))).collect();
        let facts = facts.join(", ");
        if !facts.is_empty() {
            writeln!(out, "{}: {}", record.full_name(), facts.trim_end_matches(", ")).unwrap();
        }
    }
    out
}

/// Returns the sections that differ from those saved for the file at `path`.
fn compare(kind: &str, path: &Path, found: BTreeMap<String, String>) -> Vec<String> {
    let name = format!("tests/snapshots/{kind}/{}.txt", path.file_stem().unwrap().display());
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(&name);
    if env::var_os("UPDATE_EXPECT").is_some() && !found.is_empty() {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, found.iter().map(|(name, text)| format!("# {name}\n{text}")).collect::<String>())
            .unwrap();
    }
    let saved = format!("\n{}", fs::read_to_string(path).unwrap_or_default().replace("\r\n", "\n"));
    let sections = saved.split("\n# ").filter_map(|section| section.split_once('\n'));
    let differences = sections.filter_map(|(section, was)| {
        let (was, is) = (was.lines().chain([""]), found.get(section)?.lines().chain([""]));
        let (was, is) = was.zip(is).find(|(was, is)| was != is)?;
        Some(format!("{name}, {section}:\n  was {was}\n  is  {is}"))
    });
    differences.collect()
}

#[test]
fn shipped_formats_keep_their_shapes() {
    let differences = files_in("../formats", "sniff").into_iter().flat_map(|path| {
        let spec = parse_file(&path, &[]).check().spec.unwrap_or_else(|| panic!("{path:?} is refused"));
        compare("formats", &path, BTreeMap::from([(spec.name.clone(), describe(&spec))]))
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn cases_keep_their_shapes() {
    let paths = files_in("../cases", "toml");
    assert!(!paths.is_empty());
    let differences = paths.into_iter().flat_map(|path| {
        let cases: toml::Table = fs::read_to_string(&path).unwrap().parse().unwrap();
        let found = cases.iter().filter(|(_, case)| case.get("error_lines").is_none()).map(|(name, case)| {
            let own =
                case.get("ksy").map_or_else(|| ("case.sniff", &case["spec"]), |text| ("case.ksy", text));
            let imports = case.get("files").and_then(toml::Value::as_table).into_iter().flatten();
            let texts = imports.map(|(name, text)| (name.as_str(), text)).chain([own]);
            let files =
                texts.fold(Memory::default(), |files, (name, text)| files.with(name, text.as_str().unwrap()));
            let spec = parse(&files, Path::new(own.0), &[]).check().spec;
            (name.clone(), spec.as_ref().map_or("refused\n".to_owned(), describe))
        });
        compare("cases", &path, found.collect())
    });
    let differences: Vec<_> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}
